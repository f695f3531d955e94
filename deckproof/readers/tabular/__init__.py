"""Readers for tables: CSV, TSV, workbooks, Anki text exports and lines of delimited pairs."""
