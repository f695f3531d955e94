"""Exercise sheets: a title, a preamble, levels, and numbered exercises with their solutions."""
