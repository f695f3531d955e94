"""Conversion of delimited rows to records, with the source span of each cell."""

import re
from collections.abc import Iterable
from functools import partial
from itertools import islice

from deckproof.core import limits
from deckproof.core.diagnostics import DiagnosticError
from deckproof.core.model import Data
from deckproof.core.source_map import SourceMappedText
from deckproof.core.text import Row, parse_rows
from deckproof.readers.source import DataPath, Record, SourceFile, SourceSpan, make_card_count_error

_SPACES = re.compile(" *")
_DOUBLED_QUOTE = re.compile('""')


def read_rows(source: SourceFile, separator: str, start: int) -> list[Row]:
    """Return the rows of `source` from offset `start`. Raise an error beyond a size limit."""
    rows = collect_rows(source, parse_rows(source.text, separator, start))
    for row in rows:
        if any(row.cells[limits.MAX_COLUMN_COUNT :]):
            location = source.get_location(row.start, row.end)
            raise DiagnosticError(limits.make_column_count_error().to_diagnostic(location))
        del row.cells[limits.MAX_COLUMN_COUNT :]
    return rows


def collect_rows(source: SourceFile, rows: Iterable[Row]) -> list[Row]:
    """Return `rows` as a list, unless they exceed the card limit even if one is a header."""
    collected = list(islice(rows, limits.MAX_CARD_COUNT + 2))
    if len(collected) > limits.MAX_CARD_COUNT + 1:
        raise make_card_count_error(source.get_location(collected[-1].start, collected[-1].end))
    return collected


def create_record(
    source: SourceFile, row: Row, names: list[str], header: Row | None = None
) -> Record:
    """Return a record of `row` keyed by `names`, skipping "". `header` locates the keys."""
    if any(cell.strip() for cell in row.cells[len(names) :]):
        message = f"this row has {len(row.cells)} cells, but the table has {len(names)} columns"
        hint = 'put "double quotes" around a cell that contains the separator'
        start = locate_cell(source, row, len(names)).start
        source.add_diagnostic("error", "syntax", (start, row.end), message, hint)
    data: dict[str, Data] = dict(zip(names, row.cells, strict=False))
    data.pop("", None)
    return Record(source, data, partial(_find_span, source, row, names, header))


def _find_span(
    source: SourceFile, row: Row, names: list[str], header: Row | None, path: DataPath
) -> SourceSpan | None:
    if not path:
        return SourceSpan(row.start, row.end)
    if len(path) == 1 and path[0] in names[: len(row.cells)]:
        index = names.index(str(path[0]))
        key_range = locate_cell(source, header, index)[:2] if header else None
        return locate_cell(source, row, index)._replace(key_range=key_range)
    return None


def locate_cell(source: SourceFile, row: Row, index: int) -> SourceSpan:
    """Return the span in `source` of the cell at `index` of `row`, without its quotes."""
    start, span = row.start, SourceSpan(row.start, row.start)
    for cell in row.cells[: index + 1]:
        if row.separator_width and (spaces := _SPACES.match(source.text, start)):
            start = spaces.end()
        # A cell such as `"Hi" in French` starts with a literal quote.
        is_literal = cell.strip('" ') and source.text.startswith(cell, start)
        if row.has_quoting and source.text.startswith('"', start) and not is_literal:
            end = start + len(cell) + cell.count('"') + 2
            span = SourceSpan(start + 1, end - 1, decode=_unescape_quotes)
        else:
            end = start + len(cell)
            span = SourceSpan(start, end)
        start = end + row.separator_width
    return span


def _unescape_quotes(cell: SourceMappedText) -> SourceMappedText:
    return cell.replace_matches(_DOUBLED_QUOTE, lambda _: '"')
