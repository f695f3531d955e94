"""Detects a first row that was read as a card, but may be a header.

A header consists of short labels, and differs from the rows below it in its words or in its form.
"""

import re
import shlex
from collections.abc import Sequence

from deckproof.core.diagnostics import Diagnostic, FieldSpan, Severity
from deckproof.readers import columns
from deckproof.readers.columns import SAMPLE_ROW_COUNT, SIDES, ColumnSelection
from deckproof.readers.source import Record

# Up to three words, and optionally a unit in brackets.
_LABEL = re.compile(r"[^\W\d]+(?:[ /-][^\W\d]+){0,2}(?: ?\([^()]+\))?")
_NON_LATIN_TEXT = re.compile(r"(?=.*[^\W\d])[^A-Za-zÀ-ɏ]+")
# The highest share of cells with the form of a column's first cell at which that one stands out.
_MAX_SIMILAR_SHARE = 0.25


def check_first_row(records: Sequence[Record], selection: ColumnSelection, hint: str) -> None:
    """Set the `assumption` of the first of `records`, which have no header, if it may be one.

    `hint` says how to choose; its `{front}` and `{back}` are the cells of that row. A `selection`
    by column number confirms that there is no header.
    """
    if len(records) < 2 or any(name.isdecimal() for name in selection):
        return
    first, *body = (
        [str(record.data.get(side, "")).strip() for side in SIDES]
        for record in records[:SAMPLE_ROW_COUNT]
    )
    if not all(map(_LABEL.fullmatch, first)):
        return
    front, back = first
    severity: Severity
    if evidence := _find_header_evidence(first, body):
        severity = "error"
        message = f'this row may be a header or the card "{front}" → "{back}": {evidence}'
    elif front[0].isupper() and back[0].isupper():
        severity = "note"
        message = f'this row is read as the card "{front}" → "{back}", but may be a header'
    else:
        return
    hint = hint.format(front=shlex.quote(front), back=shlex.quote(back))
    finding = Diagnostic(severity, "misread", FieldSpan(), message, hint)
    records[0].assumption = finding.resolve(records[0])


def _find_header_evidence(labels: list[str], body: list[list[str]]) -> str:
    """Return how `labels` differ from the rows of `body` as a header would, or ""."""
    # A word list may start with a heading word, as in `city,ciudad`, and is usually in lowercase.
    is_plausible = not any(label[0].islower() for label in labels)
    if is_plausible and len(body) >= 4 and all(cell.islower() for row in body for cell in row):
        return "the rows below it are all in lowercase"
    is_plausible |= any(map(columns.is_language_name, labels))
    all_name_categories = all(map(_ends_with_heading_word, labels))
    for label, cells in zip(labels, zip(*body, strict=True), strict=True):
        is_heading = all_name_categories or (is_plausible and columns.is_category_name(label))
        if is_heading and 3 * sum(map(_ends_with_heading_word, cells)) < len(cells):
            return f"`{label}` is a common heading"
        similar_count = sum(_has_same_form(cell, label) for cell in cells)
        # Laplace's estimate of the share, so that one or two rows are weak evidence.
        if (similar_count + 1) / (len(cells) + 2) <= _MAX_SIMILAR_SHARE:
            return f"`{label}` differs in length, script or punctuation from the cells below it"
    return ""


def _has_same_form(cell: str, label: str) -> bool:
    """Return whether `cell` is a label too, in the script of `label`: Latin or not."""
    is_same_script = bool(_NON_LATIN_TEXT.fullmatch(cell)) == bool(_NON_LATIN_TEXT.fullmatch(label))
    return is_same_script and bool(_LABEL.fullmatch(cell))


def _ends_with_heading_word(cell: str) -> bool:
    return columns.is_category_name("".join(columns.split_words(cell.partition("(")[0])[-1:]))
