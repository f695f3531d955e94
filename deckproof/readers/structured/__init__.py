"""Decks in JSON, JSON Lines and YAML. The YAML parser is in `readers`, since all formats use it."""
