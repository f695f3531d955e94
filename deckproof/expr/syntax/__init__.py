"""Lexing and parsing of expressions. No module here evaluates a tree."""
