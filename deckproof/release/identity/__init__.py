"""Matches source cards to the notes in the lock, and reports ambiguous matches."""
