"""A compiler for Anki decks that checks every number and formula."""

lazy from deckproof.commands.accept import accept
lazy from deckproof.commands.adopt import adopt
lazy from deckproof.commands.build import build
lazy from deckproof.commands.check import check
lazy from deckproof.commands.diff import diff
lazy from deckproof.commands.fix import fix
lazy from deckproof.commands.publish import publish
lazy from deckproof.commands.relock import relock
lazy from deckproof.commands.report import Report
lazy from deckproof.commands.worksheet import worksheet

__all__ = [
    "Report",
    "accept",
    "adopt",
    "build",
    "check",
    "diff",
    "fix",
    "publish",
    "relock",
    "worksheet",
]
__version__ = "0.3.0"
