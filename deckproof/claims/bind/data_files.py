"""Reads the CSV file of numbers that a card's `given` names."""

import math
import re
from collections import Counter
from functools import lru_cache

import numpy as np

from deckproof.claims.extract import words
from deckproof.claims.extract.tables import Amount, parse_amount
from deckproof.claims.extract.units import parse_unit
from deckproof.core.diagnostics import InputError, find_closest_match
from deckproof.core.text import Row, TextError, decode_text, parse_rows, rank_separators
from deckproof.expr.values import MAX_CELL_COUNT, Table

_YEAR = re.compile(r"(?:19|20)\d\d")
_DECIMAL_COMMA = re.compile(
    r"\d,(?:\d{1,2}|\d{4,})(?![\d,.])|(?<![\d,.])0,\d|\d\.\d{3},\d|\d{4},\d"
)
_DECIMAL_POINT = re.compile(r"\d\.(?:\d{1,2}|\d{4,})(?![\d,.])|(?<![\d,.])0\.\d|,\d{3}[,.]\d")
_MAX_BYTES = 20 * MAX_CELL_COUNT


@lru_cache(maxsize=8)
def read_table(data: bytes, name: str, column_names: tuple[str, ...] = ()) -> Table:
    """Return the numeric columns, or those in `column_names`, of the file `name` with `data`."""
    size_error = InputError(
        "limit", f"{name} has more than {MAX_CELL_COUNT:,} cells", "use a sample of it"
    )
    if len(data) > _MAX_BYTES:
        raise size_error
    try:
        text = decode_text(data)
        candidates, start = rank_separators(text)
        if text.count(candidates[0]) + text.count("\n") > 1.1 * MAX_CELL_COUNT:
            raise size_error
        return _build_table(
            text, list(parse_rows(text, candidates[0], start)), column_names, candidates[0]
        )
    except TextError as error:
        message = f"{name}, line {error.line}: {error.message}"
        raise InputError("bad-data", message, error.hint) from None


def _build_table(
    text: str, table: list[Row], column_names: tuple[str, ...], separator: str
) -> Table:
    widths = Counter(len(row.cells) for row in table)
    width = widths.most_common(1)[0][0] if table else 0
    full_indices = [index for index, row in enumerate(table[:200]) if len(row.cells) == width]
    first_index = next(
        (index for index in full_indices if any(map(_parse_cell, table[index].cells))), None
    )
    if first_index is None:
        raise TextError("bad-data", "the file has no numbers", "add numeric columns", 1)
    first_index += _is_header_of_years(table[first_index : first_index + 50])
    header = table[first_index - 1].cells if first_index else []
    # R leaves out the name of the column of row names.
    header = [""] * (width - len(header)) + [cell.strip() for cell in header[:width]]
    body = [
        row for row in table[first_index:] if not words.SUMMARY_ROW.fullmatch(row.cells[0].strip())
    ]
    for row in body:
        if len(row.cells) != width:
            raise _make_row_error(text, row, f"this row has {len(row.cells)} cells, not {width}")
    if not body:
        raise TextError("bad-data", "the file has no data rows", "add rows below the header", 1)
    columns = list(zip(*(row.cells for row in body), strict=True))
    has_row_names = any(header) and not header[0]
    numeric_indices = [
        index
        for index, cells in enumerate(columns)
        if 2 * sum(bool(_parse_cell(cell)) for cell in cells[:100]) >= len(cells[:100])
        and not (has_row_names and index == 0)
    ]
    text_indices = [
        index for index in range(width) if index not in numeric_indices and any(columns[index])
    ]
    indices = [_find_column(header, name) for name in column_names] or numeric_indices
    has_decimal_comma = _has_decimal_comma(text, body, indices, separator)
    values = [_parse_column(text, body, index, has_decimal_comma) for index in indices]
    return Table(
        np.array(values, dtype=float).T.reshape(len(body), len(indices)),
        tuple(header[index] or f"X{position}" for position, index in enumerate(indices, 1)),
        tuple(cell.strip() for cell in columns[text_indices[0]]) if text_indices else (),
    )


def _parse_cell(cell: str, has_decimal_comma: bool = False) -> Amount | None:
    """Return the amount in `cell`, or None for a label such as `3a` or `n=5`."""
    amount = (
        None if "=" in cell else parse_amount(cell.strip(), has_decimal_comma=has_decimal_comma)
    )
    is_label = (
        amount and amount.unit.isalpha() and " " not in cell.strip() and not parse_unit(amount.unit)
    )
    return None if is_label else amount


def _is_header_of_years(table: list[Row]) -> bool:
    """Return whether the first row is like `name,2020,2021`, above rows that are not years."""

    def has_years(row: Row) -> bool:
        numbers = [cell.strip() for cell in row.cells if _parse_cell(cell)]
        is_ordered = numbers in (sorted(set(numbers)), sorted(set(numbers), reverse=True))
        return is_ordered and bool(numbers) and all(map(_YEAR.fullmatch, numbers))

    first, *rest = table
    has_word = (
        any(cell.strip() and not _parse_cell(cell) for cell in first.cells) or not first.cells[0]
    )
    is_named = words.LABEL_COLUMN.fullmatch(first.cells[0].strip())
    return bool(
        rest and has_word and (is_named or (has_years(first) and not any(map(has_years, rest))))
    )


def _has_decimal_comma(text: str, body: list[Row], indices: list[int], separator: str) -> bool:
    """Return whether commas are decimal separators, or raise if `1,500` is ambiguous."""
    cells = [(row, row.cells[index]) for row in body[:1000] for index in indices]
    if any(_DECIMAL_COMMA.search(cell) for _, cell in cells):
        return True
    if separator != ";" or any(_DECIMAL_POINT.search(cell) for _, cell in cells):
        return False
    for row, cell in cells:
        if re.search(r"\d,\d{3}", cell):
            message = f"the comma in {cell.strip()} may be a decimal or a thousands separator"
            line = text.count("\n", 0, row.start) + 1
            raise TextError("bad-data", message, "write 1.5 or 1500, with no comma", line)
    return False


def _find_column(header: list[str], name: str) -> int:
    folded = [title.casefold() for title in header]
    if name.casefold() not in folded:
        suggestion = find_closest_match(name, header)
        hint = (
            f"did you mean {suggestion}?"
            if suggestion
            else f"it has {', '.join(filter(None, header))}"
        )
        raise TextError("bad-data", f"there is no column {name}", hint, 1)
    return folded.index(name.casefold())


def _parse_column(text: str, body: list[Row], index: int, has_decimal_comma: bool) -> list[float]:
    numbers, unit = [], ""
    for row in body:
        cell = row.cells[index]
        if not (amount := _parse_cell(cell, has_decimal_comma)) or not math.isfinite(amount.value):
            raise _make_row_error(text, row, f"`{cell[:40]}` in column {index + 1} is not a number")
        if (unit := unit or amount.unit) != amount.unit and (amount.unit or unit == "%"):
            raise _make_row_error(
                text, row, f"`{cell[:40]}` in column {index + 1} is not in {unit}, as others are"
            )
        numbers.append(amount.value / (100 if amount.unit == "%" else 1))
    return numbers


def _make_row_error(text: str, row: Row, message: str) -> TextError:
    hint = "fill in or remove the row, or pick `columns` that are complete"
    return TextError("bad-data", message, hint, text.count("\n", 0, row.start) + 1)
