"""Recognizes the standard table layouts of a notation by their headings."""

from collections.abc import Mapping, Sequence

from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.extract.tables import TextTable
from deckproof.claims.notations.patterns import compile_pattern
from deckproof.claims.notations.plain_text import to_plain_spelling
from deckproof.claims.notations.schema import TableLayout

# The name of a row, or "" if the layout does not name it, and its cells by column name.
type LayoutRow = tuple[str, dict[str, TextRange]]


def _match_heading(heading: TextRange, patterns: Mapping[str, str]) -> str:
    text = to_plain_spelling(heading.excerpt).strip()
    return next(
        (name for name, item in patterns.items() if compile_pattern(item).fullmatch(text)), ""
    )


def match_layout(table: TextTable, layout: TableLayout) -> list[LayoutRow]:
    """Return the rows of `layout` in `table`, which may be transposed if `layout` names rows."""
    return _match_rows(table.rows, layout) or (
        _match_rows(table.columns, layout) if layout.rows else []
    )


def _match_rows(lines: Sequence[Sequence[TextRange]], layout: TableLayout) -> list[LayoutRow]:
    """Return the rows of `lines` if two columns or two rows match `layout`, with no ambiguity."""
    header, *body = lines
    columns = [_match_heading(heading, layout.columns) for heading in header]
    column_names = [*filter(None, columns)]
    if not column_names:
        return []
    rows = [_match_heading(row[0], layout.rows) for row in body]
    row_names = [*filter(None, rows)]
    has_duplicates = any(len(set(names)) < len(names) for names in (column_names, row_names))
    is_partial = max(len(column_names), len(row_names)) < 2 or (layout.rows and not row_names)
    if has_duplicates or is_partial:
        return []
    return [
        (name, {column: cell for column, cell in zip(columns, row, strict=True) if column})
        for name, row in zip(rows, body, strict=True)
    ]
