"""Find the Markdown and HTML tables in a field, and parse the amounts in their cells."""

import re
from functools import lru_cache
from typing import NamedTuple

from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.expr.errors import EvaluationError
from deckproof.expr.syntax.numerals import NUMERAL_PATTERN, Numeral, parse_numeral
from deckproof.markup.segments import CELL_END, ROW_START

_MARKDOWN_TABLE = re.compile(r"^.*\|.*\n[ |:]*-[- |:]*(?:\n.*\|.*)+", re.M)
_MARKDOWN_ROW = re.compile(".+")
_MARKDOWN_CELL = re.compile(r"(?:\x02[^\x03]*\x03|\\\||[^|])*")
_HTML_TABLE = re.compile(f"(?:{ROW_START}(?:[^{ROW_START}{CELL_END}]*{CELL_END})+[\n ]*)+")
_HTML_ROW = re.compile(f"{ROW_START}[^{ROW_START}]*")
_HTML_CELL = re.compile(f"[^{ROW_START}{CELL_END}]+(?={CELL_END})")
_CELL_PADDING = " \n*\x02\x03"
_AMOUNT = re.compile(
    rf"""(?: .*= )? [ ]* (?:\\(?:mathbf|textbf)\{{)? (?P<open>\()? (?P<sign>[-−–+]?)
    (?:\\?[$£€¥₹])? [ ]? (?P<minus>[-−]?) (?P<number>{NUMERAL_PATTERN}) [ ]? (?P<percent>\\?%)?
    (?(open)\)) \}}? (?P<unit> [ ]?(?:°?[A-Za-zµ]+(?:/[A-Za-z]+)?|[€£$]) )?""",
    re.X | re.S,
)


class Amount(NamedTuple):
    """The number in a table cell, with its precision and unit."""

    value: float
    # One unit in the last decimal place; zero for an integer, which is exact.
    step: float
    # "%", the word or currency symbol after the number, or "".
    unit: str
    # The digits, without the sign.
    numeral: Numeral


class TextTable(NamedTuple):
    """A rectangular table of cell ranges, whose first row is the header."""

    rows: list[list[TextRange]]

    @property
    def columns(self) -> list[list[TextRange]]:
        """The cells by column, each starting with its header cell."""
        return [list(cells) for cells in zip(*self.rows, strict=True)]


@lru_cache(maxsize=32)
def find_tables(field: FieldText) -> list[TextTable]:
    """Return each table in `field` that is rectangular and has a row below its header."""
    text, tables = field.text, []
    for table in _MARKDOWN_TABLE.finditer(text) if "|" in text and "-" in text else ():
        header, _delimiter, *body = _MARKDOWN_ROW.finditer(text, *table.span())
        tables.append([_split_markdown_row(line) for line in (header, *body)])
    for table in _HTML_TABLE.finditer(text) if ROW_START in text else ():
        html_rows = _HTML_ROW.finditer(text, *table.span())
        tables.append([list(_HTML_CELL.finditer(text, *row.span())) for row in html_rows])
    return [
        TextTable([[_trim_cell(field, cell) for cell in row] for row in rows])
        for rows in tables
        if len(rows) > 1 and len(set(map(len, rows))) == 1
    ]


def _split_markdown_row(line: re.Match[str]) -> list[re.Match[str]]:
    start = line.end() - len(line[0].lstrip().removeprefix("|"))
    end = line.start() + len(line[0].rstrip().removesuffix("|"))
    cells = []
    while start <= end and (cell := _MARKDOWN_CELL.match(line.string, start, end)):
        cells.append(cell)
        start = cell.end() + 1
    return cells


def _trim_cell(field: FieldText, cell: re.Match[str]) -> TextRange:
    start = cell.end() - len(cell[0].lstrip(_CELL_PADDING))
    return TextRange(field, start, start + len(cell[0].strip(_CELL_PADDING)))


def parse_cell_amount(cell: TextRange) -> Amount | None:
    """Return the amount in `cell`, ignoring emphasis markers, or None if it is not an amount."""
    return parse_amount(cell.excerpt.replace("*", ""))


@lru_cache(maxsize=4096)
def parse_amount(text: str, *, has_decimal_comma: bool = False) -> Amount | None:
    """Return `text` as an amount, or None. A percentage is not scaled: 33% has the value 33."""
    if not (match := _AMOUNT.fullmatch(text)):
        return None
    try:
        numeral = parse_numeral(match["number"], has_decimal_comma)
        value = float(numeral.value)
    except EvaluationError, OverflowError:
        return None
    is_negative = match["open"] or match["minus"] or match["sign"] not in ("", "+")
    unit = "%" if match["percent"] else (match["unit"] or "").strip()
    step = numeral.step if numeral.is_decimal or unit == "%" else 0.0
    return None if value > 1e100 else Amount(-value if is_negative else value, step, unit, numeral)
