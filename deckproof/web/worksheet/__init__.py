"""Printable problem sheets and their answer key."""
