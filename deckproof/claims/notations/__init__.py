"""Notations as data: a TOML file for each subject, and the engine that applies them to a card."""
