"""Extracts the numeric claims on a card and recomputes them. `card.check_card` is the entry."""
