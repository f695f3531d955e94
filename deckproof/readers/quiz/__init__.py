"""Conversion of quiz files to multiple-choice cards."""
