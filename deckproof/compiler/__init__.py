"""Checks and renders each card, in parallel and with a cache."""
