"""What a value means on a page, such as an old price. The engine and every way of writing a wrapper ask here."""
