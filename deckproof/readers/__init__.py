"""Readers for every source format. `read_deck` is the entry point."""

from deckproof.readers.deck import read_deck

__all__ = ["read_deck"]
