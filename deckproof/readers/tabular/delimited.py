"""Reader for CSV, TSV and other delimited text, with or without a header."""

from collections import Counter

from deckproof.core.diagnostics import InputError
from deckproof.core.text import Row, rank_separators
from deckproof.markup.cloze import OPENER
from deckproof.readers import columns
from deckproof.readers.columns import SAMPLE_ROW_COUNT, ColumnSelection, get_key_name
from deckproof.readers.field_mapping import FieldMappingResult, apply_field_mapping
from deckproof.readers.first_row import check_first_row
from deckproof.readers.source import ParsedFile, Record, SourceFile, TextRange, make_empty_record
from deckproof.readers.tabular import headers, line_pairs
from deckproof.readers.tabular.rows import collect_rows, create_record, locate_cell, read_rows

type _Table = tuple[list[Record], FieldMappingResult]

_FIRST_ROW_HINT = (
    "if it is a header, rename its cells to `front` and `back`, or pass --front {front} --back"
    " {back}; if it is a card, add such a header above it, or pass --front 1 --back 2"
)


def read_table(source: SourceFile, selection: ColumnSelection, separator: str = "") -> ParsedFile:
    """Parse `source` as a table with the sides in `selection`. An empty `separator` is detected."""
    separators, start = ([separator], 0) if separator else rank_separators(source.text)
    if not separator and (delimiter := line_pairs.detect_delimiter(source, separators[0], start)):
        records, mapping = _read_line_pairs(source, delimiter, start, selection)
    else:
        records, mapping = _read_columns(source, separators, start, selection)
    return ParsedFile(
        make_empty_record(source),
        records,
        format_guess=mapping.description,
        is_implicit=mapping.is_implicit,
        column_names=mapping.column_names,
    )


def _read_line_pairs(
    source: SourceFile, delimiter: str, start: int, selection: ColumnSelection
) -> _Table:
    rows = collect_rows(source, line_pairs.split_rows(source.text, delimiter, start))
    rows = _skip_title_rows(source, rows)
    headings = [cell.strip() for cell in rows[0].cells[::2]] if rows else []
    has_header = columns.is_header_row(headings) or selection.matches_headings(headings)
    if has_header:
        del rows[0]
    else:
        headings = ["", ""]
    names = ["front", "", "back"]
    description = f"lines with `{delimiter.strip()}` between their sides"
    if selection.is_reversed(headings):
        names, description = names[::-1], f"{description}, the back first"
    records = [create_record(source, row, names) for row in rows]
    if not has_header:
        check_first_row(records, selection, _FIRST_ROW_HINT)
    return records, FieldMappingResult(headings, description, is_implicit=True)


def _read_columns(
    source: SourceFile, separators: list[str], start: int, selection: ColumnSelection
) -> _Table:
    separator, header_index = headers.find_key_header(source.text, separators, start, selection)
    rows = read_rows(source, separator, start)
    if header_index is None or _continues_card_list(source, rows[: header_index + 1]):
        rows, header_index = _skip_title_rows(source, rows), 0
        if not headers.starts_with_custom_header(rows):
            return _read_headerless_rows(source, rows, selection)
    header, *body = rows[header_index:]
    names = _make_unique_names(source, header)
    # A row with several cells is more likely a card than a title.
    for row in rows[:header_index]:
        if _is_card_row(row):
            message, hint = "this row is above the header", "if it is a card, move the header up"
            _report_ignored_text(source, (row.start, row.end), message, hint)
    body = [row for row in body if row.cells != header.cells]
    records = [create_record(source, row, names, header) for row in body]
    mapping = apply_field_mapping(records, selection)
    description = mapping.description and f"a table with {mapping.description}"
    return records, mapping._replace(description=description)


def _read_headerless_rows(
    source: SourceFile, rows: list[Row], selection: ColumnSelection
) -> _Table:
    """Read `rows`, whose sides default to the first two non-empty columns after a row number."""
    answers = {row.cells[1].strip() if len(row.cells) > 2 else "" for row in rows}
    if len(rows) > 4 and answers <= set("ABCDEabcde"):
        message = "this table has no header, and every cell in column 2 is an option letter"
        raise InputError("misread", message, "for a quiz, add a header: Question,Answer,A,B,C,D")
    width_counts = Counter(len(row.cells) for row in rows)
    modal_width = max(2, max(sorted(width_counts), key=width_counts.__getitem__, default=2))
    headings = [""] * max(width_counts, default=0)
    usable = sorted({index for row in rows for index, cell in enumerate(row.cells) if cell.strip()})
    first_cells = [row.cells[0] for row in rows[:SAMPLE_ROW_COUNT]]
    if len(usable) > 2 and columns.is_row_number_column("", first_cells):
        del usable[0]
        _report_ignored_column(source, [row for row in rows if not _has_row_number(row)], 0)
    if selected_indices := selection.find_indices(headings):
        usable += [0, 1]
    else:
        for index in (index for index in usable[2:] if index < modal_width):
            _report_ignored_column(source, rows, index)
    indices = columns.assign_columns(dict.fromkeys(usable, ""), selected_indices)
    front, back = indices.get("front", -1), indices.get("back", 1)
    names = [""] * max(modal_width, front + 1, back + 1)
    for side, index in indices.items():
        names[index] = side
    sides = f"column {front + 1} as the front and {back + 1} as the back"
    mapping = FieldMappingResult(headings, f"a table with no header, with {sides}", True)
    records = [create_record(source, row, names) for row in rows]
    check_first_row(records, selection, _FIRST_ROW_HINT)
    return records, mapping


def _has_row_number(row: Row) -> bool:
    return not any(map(str.isalpha, row.cells[0]))


def _report_ignored_column(source: SourceFile, rows: list[Row], index: int) -> None:
    """Report the column at `index` at its first cloze in `rows`, or else at its first text."""
    rows = [row for row in rows if index < len(row.cells) and row.cells[index].strip()]
    if row := min(rows, key=lambda row: not OPENER.search(row.cells[index]), default=None):
        message = f"column {index + 1} is not a side of this table, which has no header"
        hint = "add a header row, such as front,back,tags"
        _report_ignored_text(source, locate_cell(source, row, index)[:2], message, hint)


def _report_ignored_text(source: SourceFile, text_range: TextRange, reason: str, hint: str) -> None:
    """Report that `text_range` is ignored for `reason`. It is an error if it contains a cloze."""
    if OPENER.search(source.text, *text_range):
        message = f"{reason}, so its cloze yields no card"
        source.add_diagnostic("error", "misread", text_range, message, hint)
    else:
        message = f"{reason}, so it is ignored"
        source.add_diagnostic("warning", "stray-text", text_range, message, hint)


def _continues_card_list(source: SourceFile, rows: list[Row]) -> bool:
    """Return whether the last of `rows` is a card, as `front,back` is in a list of antonyms."""
    if len(rows) < 2 or source.text.startswith("\n\n", rows[-2].end):
        return False
    previous, header = rows[-2:]
    is_pair = len(header.cells) == len(previous.cells) == _count_filled_cells(previous) == 2
    return is_pair and not previous.cells[0].endswith(":")


def _make_unique_names(source: SourceFile, header: Row) -> list[str]:
    """Return a distinct name for each column: `Wrong,Wrong` gives `Wrong` and `Wrong 2`."""
    headings = [cell.strip() for cell in header.cells]
    names, heading_set, counts = [], set(headings), Counter[str]()
    for index, heading in enumerate(headings):
        counts[heading] += 1
        name = heading or f"column {index + 1}"
        if counts[heading] > 1 and get_key_name(heading):
            first_start = locate_cell(source, header, headings.index(heading)).start
            source.report_duplicate_key(name, locate_cell(source, header, index)[:2], first_start)
        elif heading and counts[heading] > 1:
            while (name := f"{heading} {counts[heading]}") in heading_set:
                counts[heading] += 1
        elif heading.casefold() in ("option", "choice") and headings.count(heading) > 1:
            name = f"{heading} 1"  # Quiz detection requires a number on every option column.
        names.append(name)
    return names


def _skip_title_rows(source: SourceFile, rows: list[Row]) -> list[Row]:
    """Return `rows` without leading one-cell rows. Warn of each: it may be an incomplete card."""
    message = "this row has only one cell, so it is ignored as a title"
    hint = "if it is a card, add its back; otherwise add a header row: front,back"
    for index, row in enumerate(rows[:5]):
        if _is_card_row(row):
            for title in rows[:index]:
                text_range = title.start, title.end
                source.add_diagnostic("warning", "stray-text", text_range, message, hint)
            return rows[index:]
    return rows


def _is_card_row(row: Row) -> bool:
    return _count_filled_cells(row) > 1 or any(map(OPENER.search, row.cells))


def _count_filled_cells(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)
