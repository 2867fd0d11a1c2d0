"""`pagelog serve --demo`: the practice shop, watched, with a past and with prices that move."""
