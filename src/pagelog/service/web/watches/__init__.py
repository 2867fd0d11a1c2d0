"""Making, changing and showing watches."""
