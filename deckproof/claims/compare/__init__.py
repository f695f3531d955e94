"""Compares two values as they are printed, and returns `Evidence`."""
