"""Binds a card's symbols to values and definitions, each with its source."""
