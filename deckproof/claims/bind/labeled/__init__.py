"""Reads a card under a notation: the values that it labels, and its unnamed data."""
