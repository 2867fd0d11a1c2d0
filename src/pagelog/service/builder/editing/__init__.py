"""Changes to the Elog text, made in place."""
