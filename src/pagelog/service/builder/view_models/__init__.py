"""What the screen shows, as plain data for the templates and the browser code."""
