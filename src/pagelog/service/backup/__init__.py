"""The service's whole database in one file, which any of the three databases can be filled from."""
