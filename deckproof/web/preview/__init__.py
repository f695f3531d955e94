"""The preview page: every card as Anki renders it, with its claims and diagnostics."""
