"""Tokenize a card's field, render it to HTML, extract its text for claims and validate its TeX."""
