"""Decides which row of a table, if any, is its header."""

from contextlib import suppress
from itertools import islice

from deckproof.core import limits
from deckproof.core.text import Row, TextError, parse_rows
from deckproof.readers import columns
from deckproof.readers.columns import SAMPLE_ROW_COUNT, SIDES, ColumnSelection, get_key_name
from deckproof.readers.keys import CARD_KEYS


def find_key_header(
    text: str, separators: list[str], start: int, selection: ColumnSelection
) -> tuple[str, int | None]:
    """Return the separator and index of a leading row that has card keys or selected names."""
    for separator in separators:
        with suppress(TextError):
            for index, row in enumerate(islice(parse_rows(text[:100_000], separator, start), 12)):
                names = list(filter(None, map(str.strip, row.cells[: limits.MAX_COLUMN_COUNT])))
                if selection.matches_headings(names) or has_card_keys(names):
                    return separator, index
    return separators[0], None


def has_card_keys(names: list[str]) -> bool:
    """Return whether `names` include a side and a second card key, which may be misspelled."""
    keys = set(map(get_key_name, names)) - {""}
    if keys.isdisjoint(SIDES):
        return False
    if len(keys) == 1 and min(map(len, names)) > 1:
        keys |= {key.name for key in map(CARD_KEYS.suggest_key, names) if key}
    return len(keys) > 1


def starts_with_custom_header(rows: list[Row]) -> bool:
    """Return whether the first of `rows` is certainly a header, although it has no card keys."""
    if len(rows) < 2:
        return False
    names = [cell.strip() for cell in rows[0].cells]
    body = [row.cells for row in rows[1:SAMPLE_ROW_COUNT]]
    for name, *cells in zip(names, *body, strict=False):
        if len(names) > 2 and columns.is_number_column_heading(name, cells):
            return True
    # A deck of language names has heading words in every row.
    if len(body) > 1 and 3 * sum(map(columns.is_header_row, body)) >= len(body):
        return False
    # "Side A" and "Side B", in any language.
    is_enumerated = len(names) > 1 and any(
        names[0].endswith(first) and names[1] == names[0].removesuffix(first) + second
        for first, second in ((" A", " B"), (" 1", " 2"))
    )
    return not any("?" in name or len(name) > 40 for name in names) and (
        is_enumerated
        or any(get_key_name(name) in ("tag", "tags", "deck") for name in names[2:])
        or columns.is_header_row(names)
        or set(SIDES) <= set(map(columns.classify_side, names))
        or bool(columns.find_stock_side_indices(names))
    )
