"""Decodes text files and parses delimited rows, for both card sources and data files."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from deckproof.core import limits
from deckproof.core.codes import Code
from deckproof.core.diagnostics import InputError

_SEPARATORS = "\t;,|"
_SAMPLE_ROW_COUNT = 100
_LITERAL_QUOTES = re.compile(r'"(?<![^\t\n]")[^"\t\n]+" *[^"\t\n ]')
# Replaces a quote that starts a cell but does not delimit it. Decoded text has no surrogates.
_LITERAL_QUOTE = "\ud800"
_EXCEL_SEPARATOR_DIRECTIVE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.I)


class TextError(InputError):
    """An input error at a known `line` and `column` of the text being parsed."""

    def __init__(self, code: Code, message: str, hint: str, line: int, column: int = 1) -> None:
        super().__init__(code, message, hint)
        self.line, self.column = line, column


class Row(NamedTuple):
    """The cells of one table row, and its `start` and `end` offsets in the text."""

    cells: list[str]
    start: int
    end: int
    # False if this table's quotes are literal characters, not cell delimiters.
    has_quoting: bool
    # The number of characters between two cells.
    separator_width: int = 1


def decode_text(data: bytes) -> str:
    """Return `data` decoded from UTF-8, UTF-16 or UTF-32, with LF line endings."""
    try:
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeDecodeError as error:
        prefix = error.object[: error.start]
        message = f"this file is not UTF-8: invalid byte 0x{error.object[error.start]:02X}"
        hint = 'save it as UTF-8 (in Excel, "CSV UTF-8")'
        line, column = prefix.count(b"\n") + 1, len(prefix) - prefix.rfind(b"\n")
        raise TextError("encoding", message, hint, line, column) from None


def parse_rows(text: str, separator: str, start: int = 0) -> Iterator[Row]:
    """Yield the non-blank rows of `text` from offset `start`, split at `separator`."""
    if separator == '"':
        raise TextError("syntax", "a quote cannot be the separator", "use , ; | or a tab", 1)
    csv.field_size_limit(limits.MAX_SOURCE_BYTES)
    is_masked = '" ' in text
    stream = io.StringIO(_mask_spaces_after_quotes(text, separator) if is_masked else text)
    stream.seek(start)
    # Hand-written tab-separated text often contains quotes that do not delimit a cell.
    quote = None if separator == "\t" and _LITERAL_QUOTES.search(text) else '"'
    try:
        for cells in csv.reader(
            stream, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True
        ):
            if any(cell.strip() for cell in cells):
                end = stream.tell() - text.endswith("\n", 0, stream.tell())
                if is_masked:
                    cells = [cell.replace(_LITERAL_QUOTE, '"') for cell in cells]
                yield Row(cells, start, end, quote is not None)
            start = stream.tell()
    except csv.Error:
        message = "a quoted cell in this row does not end at a separator"
        hint = 'put the whole cell in quotes, and double any quote inside it: "say ""hi"" now"'
        raise TextError("syntax", message, hint, text.count("\n", 0, start) + 1) from None


def _mask_spaces_after_quotes(text: str, separator: str) -> str:
    """Rewrite each cell with a space after its closing quote, which the csv module rejects.

    Trailing spaces move inside the quotes. In `"Hi" in French`, the quotes become literal.
    """
    escaped = re.escape(separator)
    # The next quote on the line, if any, must open another cell.
    phrase = rf'[^"\n{escaped}]+" +[^"\s{escaped}][^"\n]*?(?=$|{escaped} *")'
    cell = rf'(?:^|(?<={escaped}))( *+)"(?:({phrase})|((?:[^"]|"")*+)"( +(?={escaped}|$))?)'

    def rewrite_cell(match: re.Match[str]) -> str:
        indent, literal, content, spaces = match.groups("")
        return indent + (_LITERAL_QUOTE + literal if literal else f'"{content}{spaces}"')

    return re.sub(cell, rewrite_cell, text, flags=re.M)


def rank_separators(text: str) -> tuple[list[str], int]:
    """Return the candidate separators of `text`, best first, and the table's start offset."""
    if directive := _EXCEL_SEPARATOR_DIRECTIVE.match(text):
        return [directive[1]], directive.end()
    sample = text[:100_000]
    # In `dog,perro; can` both separators score equally, but only the semicolon is punctuation.
    is_punctuation = sample.count("; ") == sample.count(";") and ", " not in sample

    def get_sort_key(separator: str) -> tuple[float, bool]:
        return -score_separator(sample, separator), separator == ";" and is_punctuation

    return sorted(_SEPARATORS, key=get_sort_key), 0


def score_separator(text: str, separator: str) -> float:
    """Return the fraction of the first rows of `text` that `separator` splits to the same width."""
    width_counts: Counter[int] = Counter()
    try:
        for row in islice(parse_rows(text, separator), _SAMPLE_ROW_COUNT):
            width_counts[len(row.cells)] += 1
    except TextError:
        width_counts[1] += 1
    modal_count = max((count for width, count in width_counts.items() if width > 1), default=0)
    return modal_count / max(width_counts.total(), 1)


def format_count(count: int, noun: str) -> str:
    """Return `count` and `noun`, pluralized unless `count` is 1."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
