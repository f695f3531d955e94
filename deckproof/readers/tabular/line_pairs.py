"""Splitting of lines such as `dog - perro` at the delimiter between their sides."""

import re
from collections.abc import Iterator
from itertools import islice

from deckproof.core.text import Row, score_separator
from deckproof.readers.source import SourceFile

_TO_ASCII = str.maketrans("\xa0–—", " --")
_NONBLANK_LINE = re.compile(r"^[^\S\n]*+\S.*", re.M)
_WORD = re.compile(r"[^\W\d]{2}")
_QUOTED_CELLS = re.compile(r'^ *".*" *[,;] *".*" *$')
# These do not occur in prose or arithmetic, so they come first and win a tie.
_UNAMBIGUOUS_DELIMITERS = (" :: ", "::", " --- ", "---")
_DELIMITERS = (*_UNAMBIGUOUS_DELIMITERS, " -- ", " - ", " -> ", " → ", " = ", " : ", ": ", "：")


def detect_delimiter(source: SourceFile, separator: str, start: int) -> str:
    """Return a delimiter that splits `source` from `start` better than `separator`, or ""."""
    lines = list(islice(_NONBLANK_LINE.finditer(source.text, start), 100))
    sample = [line[0].translate(_TO_ASCII) for line in lines]
    counts = {delimiter: sum(delimiter in line for line in sample) for delimiter in _DELIMITERS}
    delimiter = max(_DELIMITERS, key=counts.__getitem__)
    score = counts[delimiter] / max(1, len(sample))
    separator_score = score_separator(source.text[:100_000], separator)
    is_punctuation = separator in ",;" and all(
        f"{separator} " in line and not _QUOTED_CELLS.search(line)
        for line in sample
        if separator in line
    )
    if score < max(0.6, separator_score) or (score == separator_score and not is_punctuation):
        return ""
    if "{{c" in source.text and delimiter.strip() in (":", "::"):
        return ""
    if delimiter not in _UNAMBIGUOUS_DELIMITERS:
        tied_delimiters = [other for other in _DELIMITERS if counts[other] == counts[delimiter]]
        _report_ambiguous_line(source, lines, tied_delimiters)
    return delimiter


def _report_ambiguous_line(
    source: SourceFile, lines: list[re.Match[str]], delimiters: list[str]
) -> None:
    """Report the first of `lines` that `delimiters` split differently, such as `9 - 4 = 5`.

    A line is unambiguous if the preferred delimiter comes first in it and follows a word.
    """
    for line in lines:
        splits = (_split_line(line[0], delimiter) for delimiter in delimiters)
        pairs = dict.fromkeys((cells[0].strip(), cells[2].strip()) for cells in splits if cells[1:])
        fronts = [front for front, _ in pairs]
        if len(pairs) > 1 and not (fronts[0] == min(fronts, key=len) and _WORD.search(fronts[0])):
            first, second, *_ = (f'"{front[:40]}" → "{back[:40]}"' for front, back in pairs)
            message = f"this line is ambiguous: it may be {first} or {second}"
            hint = "put a tab or ` :: ` between the sides of each line"
            source.add_diagnostic("error", "misread", line.span(), message, hint)
            return


def split_rows(text: str, delimiter: str, start: int) -> Iterator[Row]:
    """Yield a row for each line of `text` from offset `start`; `delimiter` is the middle cell."""
    for line in _NONBLANK_LINE.finditer(text, start):
        yield Row(_split_line(line[0], delimiter), *line.span(), False, 0)


def _split_line(line: str, delimiter: str) -> list[str]:
    index = line.translate(_TO_ASCII).find(delimiter)
    return [line] if index < 0 else [line[:index], delimiter, line[index + len(delimiter) :]]
