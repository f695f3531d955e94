"""Turns a claim that does not hold into a diagnostic: its message and its fix."""
