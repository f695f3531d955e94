"""Anki note types, card templates and the .apkg format."""
