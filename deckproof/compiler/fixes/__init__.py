"""Turns the fixes that findings carry into verified edits of the source files."""
