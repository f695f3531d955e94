"""Reader for .xlsx workbooks. Each visible sheet is a table, and a subdeck if there are several."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

lazy from openpyxl import load_workbook

from deckproof.core import limits
from deckproof.core.diagnostics import InputError
from deckproof.core.model import Data
from deckproof.markup.cloze import OPENER
from deckproof.readers.columns import SIDES, ColumnSelection, get_key_name
from deckproof.readers.source import ParsedFile, Record, SourceFile, make_empty_record
from deckproof.readers.tabular.delimited import read_table
from deckproof.readers.tabular.sheet_cells import SheetReader, SheetRows

# Replaces a newline within a cell, so that line numbers in the CSV text equal row numbers.
_CELL_NEWLINE = "\u2028"
_README_TITLE = re.compile(r"\W*(?:read[\W_]*me(?:\W+first)?|licen[cs]e|change ?log)\W*", re.I)
# These may also be the topics of cards.
_DOCUMENTATION_TITLE = re.compile(r"\W*(?:about|help|how to|info|instruction|intro|notes)", re.I)
# In a sheet's XML, the end of a formula element that no cached value follows.
_NO_CACHED_VALUE = re.compile(rb"(?:</(?:\w+:)?f>|<(?:\w+:)?f\b[^<>]*/>)(?!\s*<(?:\w+:)?v>[^<])")


def read_workbook(source: SourceFile, selection: ColumnSelection) -> ParsedFile:
    """Parse the workbook at `source.file` with the sides in `selection`. The text is not used."""
    try:
        sheets = _load_sheets(source)
    except InputError, MemoryError:
        raise
    except Exception as error:  # openpyxl raises arbitrary exceptions for a corrupt file.
        message = f"cannot read this workbook: {error}"
        raise InputError("unreadable", message, "save it as .xlsx without a password") from None
    sheets = _skip_documentation(source, sheets)
    records: list[Record] = []
    tables: list[ParsedFile] = []
    names: Sequence[str] = ()
    for title, rows in sheets.items():
        file = f"{source.file}[{title}]" if len(sheets) > 1 else source.file
        table = read_table(SourceFile(file, _rows_to_csv(rows), source.diagnostics), selection, ",")
        tables.append(table)
        if not names or selection.find_indices(table.column_names):
            names = table.column_names
        for record in table.cards:
            record.data = {key: _restore_newlines(value) for key, value in record.data.items()}
            if len(sheets) > 1:
                deck_key = next((key for key in record.data if get_key_name(key) == "deck"), "deck")
                record.data[deck_key] = f"{title}::{record.data.get(deck_key, '')}"
        records += table.cards
    return ParsedFile(
        make_empty_record(source),
        records,
        format_guess="; ".join(dict.fromkeys(t.format_guess for t in tables if t.format_guess)),
        is_implicit=all(table.is_implicit for table in tables),
        column_names=names,
    )


def _skip_documentation(source: SourceFile, sheets: dict[str, SheetRows]) -> dict[str, SheetRows]:
    """Return `sheets` without those that describe the others, each of which gets a note."""
    card_sheets = {title: rows for title, rows in sheets.items() if _contains_cards(title, rows)}
    if not card_sheets:
        return sheets
    for title in (title for title in sheets if title not in card_sheets):
        message = f"the sheet `{title}` is not a table of cards, so it is skipped"
        source.add_diagnostic(
            "note", "no-cards", (0, 0), message, "if it is, add a header: front,back"
        )
    return card_sheets


def _contains_cards(title: str, rows: SheetRows) -> bool:
    filled_rows = [[text for cell in row if (text := cell.strip())] for row in rows.values()]
    has_header = any(set(SIDES) <= set(map(get_key_name, row)) for row in filled_rows[:12])
    if has_header or get_key_name(filled_rows[0][0]) == "front":
        return True
    card_count = sum(len(row) > 1 or bool(OPENER.search(row[0])) for row in filled_rows)
    if _DOCUMENTATION_TITLE.match(title):
        return 2 * card_count > len(rows)
    return card_count > 0 and not _README_TITLE.fullmatch(title)


def _rows_to_csv(rows: SheetRows) -> str:
    text, previous_number = io.StringIO(), 0
    writer = csv.writer(text, lineterminator="\n")
    # A long row is an error in CSV, where it may have an unquoted separator, but not in a sheet.
    filled_indices = (index for row in rows.values() for index, cell in enumerate(row) if cell)
    width = min(max(filled_indices, default=0) + 1, limits.MAX_WORKBOOK_CELLS // len(rows))
    for number, row in sorted(rows.items()):
        text.write("\n" * (number - previous_number - 1))
        writer.writerow(
            cell.replace("\n", _CELL_NEWLINE) for cell in [*row, *[""] * (width - len(row))]
        )
        previous_number = number
    return text.getvalue()


def _restore_newlines(value: Data) -> Data:
    if isinstance(value, list):
        return list(map(_restore_newlines, value))
    return value.replace(_CELL_NEWLINE, "\n") if isinstance(value, str) else value


def _load_sheets(source: SourceFile) -> dict[str, SheetRows]:
    """Return the rows of each visible, non-empty sheet of the workbook `source`, by title."""
    path = Path(source.file)
    with zipfile.ZipFile(path) as archive:
        entries = (entry for entry in archive.infolist() if "/media/" not in entry.filename)
        if sum(entry.file_size for entry in entries) > limits.MAX_WORKBOOK_BYTES:
            subject = "this workbook, uncompressed,"
            raise limits.make_size_error(subject, limits.MAX_WORKBOOK_BYTES, "save it as CSV")
        names = (name for name in archive.namelist() if "/worksheets/" in name)
        may_lack_values = any(_NO_CACHED_VALUE.search(archive.read(name)) for name in names)
        if any("/media/" in name for name in archive.namelist()):
            message = "the images in this workbook are ignored"
            hint = "save each in media/, and write ![](name.png) in its cell"
            source.add_diagnostic("warning", "stray-text", (0, 0), message, hint)
    # openpyxl warns of every feature that it does not support.
    with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
        workbook = load_workbook(
            stream, read_only=True, data_only=True, keep_links=False, rich_text=True
        )
        sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        reader = SheetReader()
        rows_by_title = {sheet.title: rows for sheet in sheets if (rows := reader.read_rows(sheet))}
        if may_lack_values:
            formulas = load_workbook(stream, read_only=True, keep_links=False)
            for sheet in sheets:
                _check_cached_values(sheet, formulas[sheet.title])
    return rows_by_title


def _check_cached_values(value_sheet: Any, formula_sheet: Any) -> None:
    """Raise `InputError` if a formula in `formula_sheet` has no result in `value_sheet`.

    A program that writes formulas does not necessarily evaluate them.
    """
    for sheet in (value_sheet, formula_sheet):
        sheet.reset_dimensions()  # The declared dimensions are not reliable.
    for rows in zip(value_sheet.iter_rows(), formula_sheet.iter_rows(), strict=True):
        for cell, formula in zip(*rows, strict=True):
            # A formula that evaluates to an empty string has the type "str".
            if formula.data_type == "f" and cell.value is None and cell.data_type != "str":
                name = f"cell {formula.coordinate} of {value_sheet.title}"
                hint = "open the workbook in Excel or LibreOffice, and save it again"
                raise InputError("bad-value", f"{name} has a formula but no cached value", hint)
