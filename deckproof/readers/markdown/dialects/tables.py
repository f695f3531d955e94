"""Tables with one card per row."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from deckproof.readers import columns
from deckproof.readers.markdown import inline
from deckproof.readers.markdown.lines import Line, count_characters
from deckproof.readers.markdown.parser import Dialect, Document, ParseResult, Score

_DELIMITER_ROW = re.compile(r"(?=.*\|)[ |:]*-[- |:]*$")
_CELL = re.compile(r"(?:\\\||\[\[[^\]]*\]\]|[^|])*")


class _Table(NamedTuple):
    """A table that occupies the line indices `start:end`, with the column `names`."""

    start: int
    end: int
    names: list[str]


def _find_tables(lines: list[Line]) -> Iterator[_Table]:
    """Yield the tables in `lines` that have at least two columns."""
    for index, line in enumerate(lines):
        if index and "|" in line.text and line.match_marker(_DELIMITER_ROW):
            end = index + 1
            while end < len(lines) and "|" in lines[end].text:
                end += 1
            names = [cell.text.strip("* ") for cell in _split_cells(lines[index - 1])]
            if len(names) > 1:
                yield _Table(index - 1, end, names)


def _split_cells(line: Line) -> list[Line]:
    text = inline.mask_non_prose(line.text.replace("\\|", "xx")).rstrip().removesuffix("|")
    start, cells = len(text) - len(text.lstrip().removeprefix("|")), []
    while start <= len(text) and (cell := _CELL.match(text, start)):
        cells.append(line.slice_range(*cell.span()))
        start = cell.end() + 1
    return cells


def _score_document(document: Document) -> Score:
    lines, tables = document.lines, list(_find_tables(document.lines))
    if not tables or any("?" in line.text for line in lines if line.heading_level):
        return Score.NONE
    is_selected = document.selected_columns.matches_headings
    if all(columns.is_header_row(table.names) or is_selected(table.names) for table in tables):
        return Score.LAYOUT
    # Tables with different columns, or a single table under a heading, are answers.
    is_uniform = all(table.names == tables[0].names for table in tables)
    is_answer = not is_uniform or (len(tables) == 1 and any(line.heading_level for line in lines))
    size = sum(count_characters(lines[table.start : table.end]) for table in tables)
    return Score.LAYOUT if not is_answer and size > 0.7 * count_characters(lines) else Score.NONE


def get_column_names(document: Document) -> list[str]:
    """Return the column names of the first table with the selected columns, or else the first."""
    all_names = [table.names for table in _find_tables(document.lines)]
    return next(filter(document.selected_columns.find_indices, all_names), all_names[0])


def _collect_cards(document: Document, result: ParseResult) -> None:
    lines = document.lines
    for start, end, names in _find_tables(lines):
        result.skip_markup(*lines[start : start + 2])
        rows = [_split_cells(line) for line in lines[start + 2 : end]]
        texts = [[cell.text.strip() for cell in row] for row in rows]
        selected_indices = document.selected_columns.find_indices(names)
        front, back = columns.infer_side_indices(names, texts, selected_indices)
        # The remaining columns are shown under the answer, except leading row numbers and ids.
        excluded = {front, back} | columns.find_row_id_indices(names[: min(front, back)], texts)
        for line, row in zip(lines[start + 2 : end], rows, strict=True):
            result.skip_markup(*(row[index] for index in excluded if index < len(row)))
            if not any(cell.text.strip() for cell in row):
                result.skip_markup(line)
            else:
                result.add_card(row[front : front + 1] or row[:1], row[back : back + 1])
            for index, cell in enumerate(row):
                if index not in excluded and cell.text.strip():
                    result.add_line(cell, "extra")


DIALECT = Dialect(
    "a table with one card per row", _score_document, _collect_cards, is_implicit=True
)
