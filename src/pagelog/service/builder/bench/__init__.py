"""What commands work on, in a process apart from the server, which keeps its pages parsed. No Django runs there."""
