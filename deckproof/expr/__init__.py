"""The expression language: syntax, exact and ball arithmetic, and units. It has no card logic."""
