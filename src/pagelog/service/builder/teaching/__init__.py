"""From clicks to rules."""
