"""The visual builder: make and debug a wrapper by clicking."""
