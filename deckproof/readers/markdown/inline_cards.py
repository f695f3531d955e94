"""One-line cards, `Q::A` and the reversed `Q:::A`, which two of Obsidian's plugins share."""

import re

from deckproof.core.model import Data
from deckproof.markup.cloze import OPENER
from deckproof.readers.markdown import inline
from deckproof.readers.markdown.lines import Line
from deckproof.readers.markdown.parser import ParseResult

_COLONS = re.compile(r"(?<!:):::?(?!:)")
# `;;` is a common setting for the separator. In `x;; and`, it may also be OCaml.
_SEMICOLONS = re.compile(r"(?<![;(]);;;?(?![;)])")
_CERTAIN_SEMICOLONS = re.compile(r"(?<=[\s?]);;;?(?=\s)|(?<![;(]);;;?(?=[^\s;)])")
_CURLY_CLOZE = re.compile(r"\{\{[^{}]*\}\}")
_LINE_PREFIX = re.compile(
    r"[ \t]*(?:[-*+]|\d+[.)])[ \t]+(?:\[[ x]\] )?|[ \t]*> ?(?:\[![\w-]+\][-+]? *)?"
)


def find_separator(line: Line, *, uses_semicolons: bool = False) -> re.Match[str] | None:
    """Return the separator between the sides of a card on `line`, or None.

    If the file `uses_semicolons`, any `;;` is one, and takes precedence over `::`.
    """
    text = line.text
    if line.in_code_or_math or not ("::" in text or ";;" in text) or OPENER.search(text):
        return None
    masked = outside_clozes = inline.mask_non_prose(text)
    for pattern in (inline.HIGHLIGHT, _CURLY_CLOZE) if ";;" in text else ():
        outside_clozes = pattern.sub(lambda match: "x" * len(match[0]), outside_clozes)
    if uses_semicolons:
        separator = _SEMICOLONS.search(outside_clozes) or _COLONS.search(masked)
    else:
        separator = _COLONS.search(masked) or _CERTAIN_SEMICOLONS.search(outside_clozes)
    return separator if separator and text[: separator.start()].strip() else None


def add_inline_card(
    result: ParseResult, line: Line, keys: dict[str, Data], *, uses_semicolons: bool = False
) -> bool:
    """Add `line` to `result` as a card with `keys` if it has the form `Q::A`; return if it has."""
    card = line.title.remove_prefix(_LINE_PREFIX)
    separator = find_separator(card, uses_semicolons=uses_semicolons)
    if not separator or not card.text[separator.end() :].strip():
        return False
    front, back = card.slice_range(0, separator.start()), card.slice_from(separator.end())
    result.add_card([front], [back], keys | ({"reverse": "true"} if len(separator[0]) == 3 else {}))
    return True
