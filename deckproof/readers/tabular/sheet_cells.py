"""Reads the cells of a worksheet as the text that Excel displays."""

import re
from typing import Any

lazy from openpyxl.cell.read_only import ReadOnlyCell
lazy from openpyxl.utils.escape import unescape
lazy from openpyxl.worksheet._reader import WorkSheetParser

from deckproof.core import limits
from deckproof.core.diagnostics import InputError
from deckproof.readers.tabular.cell_formats import format_cell_value

# The texts of the non-empty rows, by 1-based row number.
type SheetRows = dict[int, list[str]]

_SCRIPT_CHARACTERS = "0123456789+-−=() "
# By a font's `vertAlign`: the HTML tag, and the Unicode forms of `_SCRIPT_CHARACTERS`.
_SCRIPTS = frozendict(
    superscript=("sup", str.maketrans(_SCRIPT_CHARACTERS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ ")),
    subscript=("sub", str.maketrans(_SCRIPT_CHARACTERS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ ")),
)


class SheetReader:
    """Reads the read-only worksheets of one workbook. The cell limit applies to their total."""

    def __init__(self) -> None:
        self._cell_count = 0

    def read_rows(self, sheet: Any) -> SheetRows:
        """Return the rows of `sheet`. Raise `InputError` for an unreadable cell or over a limit."""
        rows: SheetRows = {}
        with sheet._get_source() as stream:
            parser = _create_parser(sheet, stream)
            for row_number, attributes in parser.parse():
                cells = [ReadOnlyCell(sheet, **item) for item in attributes]
                width = max((cell.column for cell in cells), default=0)
                self._count_cells(sheet.title, row_number, width)
                if width > limits.MAX_COLUMN_COUNT:
                    raise limits.make_column_count_error()
                texts = {cell.column: _format_cell(sheet.title, cell) for cell in cells}
                if any(map(str.strip, texts.values())):
                    rows[row_number] = [texts.get(column, "") for column in range(1, width + 1)]
        for merged_range in parser.merged_cells.mergeCell if parser.merged_cells else ():
            self._fill_merged_range(sheet.title, rows, merged_range)
        return rows

    def _fill_merged_range(self, title: str, rows: SheetRows, merged_range: Any) -> None:
        """Copy the text of `merged_range` to its first column in each of its non-empty `rows`.

        An empty row stays empty, because a tall card may be merged in all its columns.
        """
        column, first_number, _, last_number = merged_range.bounds
        text = "".join(rows.get(first_number, [])[column - 1 : column])
        for number in range(first_number + 1, last_number + 1) if text else ():
            self._count_cells(title, number, 1)
            if row := rows.get(number):
                row += [""] * (column - len(row))
                row[column - 1] = text

    def _count_cells(self, title: str, row_number: int, count: int) -> None:
        self._cell_count += count
        if row_number > limits.MAX_SOURCE_LINES or self._cell_count > limits.MAX_WORKBOOK_CELLS:
            limit = f"{limits.MAX_WORKBOOK_CELLS:,} cells in a workbook"
            message = f"row {row_number} of {title} exceeds the limit of {limit}"
            raise InputError("limit", message, "save it as CSV")


def _create_parser(sheet: Any, stream: Any) -> Any:
    """Return the parser behind `sheet.iter_rows`, which drops inline rich text and merged ranges.

    openpyxl's normal mode has both, but allocates every cell of a range before a limit can apply.
    """
    workbook = sheet.parent
    return WorkSheetParser(
        stream,
        sheet._shared_strings,
        data_only=True,
        epoch=workbook.epoch,
        date_formats=workbook._date_formats,
        timedelta_formats=workbook._timedelta_formats,
        rich_text=True,
    )


def _format_cell(sheet_title: str, cell: Any) -> str:
    if cell.value is None:
        return ""
    if cell.data_type == "e":
        reason = f"contains the error {cell.value}"
    elif cell.data_type == "s":
        return _format_text(cell)
    elif (text := format_cell_value(cell.value, cell.number_format)) is None:
        reason = f"has the unsupported format {cell.number_format}"
    else:
        return text
    message = f"cell {cell.coordinate} of {sheet_title} {reason}"
    raise InputError("bad-value", message, "fix the cell, or format it as text")


def _format_text(cell: Any) -> str:
    if isinstance(cell.value, str):
        text = cell.value
    else:
        # A run without its own font is a plain string, and has the font of the cell.
        runs = ((str(run), getattr(run, "font", cell.font)) for run in cell.value)
        text = "".join(_format_run(text, font) for text, font in runs)
    # The format escapes a control character as in `_x000D_`.
    return re.sub(r"\r\n?", "\n", unescape(text))


def _format_run(text: str, font: Any) -> str:
    """Return `text` with the parts of its `font` that change its meaning."""
    if font.vertAlign in _SCRIPTS:
        tag, table = _SCRIPTS[font.vertAlign]
        text = f"<{tag}>{text}</{tag}>" if text.strip(_SCRIPT_CHARACTERS) else text.translate(table)
    return f"<del>{text}</del>" if font.strike and text.strip() else text
