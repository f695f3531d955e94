"""Figures, planned from a card's values and then rendered. Planning does not import matplotlib."""
