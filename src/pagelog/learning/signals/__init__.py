"""What a page tells about its parts: headers, labels, stable names and similarity. Each is defined once."""
