"""Reads the data that a question gives without naming it: a list, points, class counts."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from deckproof.claims.bind.labeled.labels import get_prefix, is_label_number
from deckproof.claims.extract.chains import parse_side
from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.extract.tables import TextTable, find_tables, parse_amount, parse_cell_amount
from deckproof.claims.extract.words import TOTAL
from deckproof.claims.notations import words
from deckproof.claims.notations.plain_text import PlainText, to_plain_spelling
from deckproof.claims.notations.schema import Source
from deckproof.expr.evaluate import try_evaluate
from deckproof.expr.scope import Scope
from deckproof.expr.values import Array, is_matrix

_POINT = re.compile(
    rf"(?:\b([A-Za-z]_?\d?) ?[=:]? ?)?\(\s*({words.NUMBER}(?:,\s*{words.NUMBER})+)\s*\)"
)
_BRACKETS = re.compile(r"\([^()]*\)")
_SET = re.compile(r"\{([^{}]+)\}")
_MATRIX = re.compile(r"\\begin\{([pb]?matrix)\}.*?\\end\{\1\}|\[\s*\[[^a-z]*?\]\s*\]", re.S)
# A hyphen at the start of a line is a list marker, and not a sign.
_TERM = rf" *([-+])\s*({words.NUMBER})?\s*[·×*]?\s*\(?[^\W\d]\w*\)?"
_LINEAR_EQUATION = re.compile(rf"(?:=|:|\bis)\s*({words.NUMBER})((?:{_TERM})+)(?![\w²^(·×*/])")


class Data(NamedTuple):
    """A value, with the ranges of the question that it was read from."""

    value: Array
    ranges: Sequence[TextRange]
    # Of its rows.
    labels: Sequence[str] = ()


def _parse_number(text: str) -> float:
    amount = parse_amount(text)
    return amount.value / (100 if amount.unit == "%" else 1) if amount else np.nan


def parse_numbers(text: str) -> list[float]:
    """Return the numbers in the plain `text`, with each percentage as a share."""
    return [*map(_parse_number, words.DATA_NUMBER.findall(text))]


def find_only_table(plain: PlainText) -> TextTable | None:
    """Return the table in `plain`, or None unless it has exactly one."""
    tables = find_tables(plain.field)
    return tables[0] if len(tables) == 1 else None


def _stack_rows(rows: Sequence[Sequence[float]]) -> Array | None:
    return np.array(rows) if len({*map(len, rows)}) == 1 and len(rows[0]) else None


def _read_bracketed_counts(text: str, number_count: int) -> Array | None:
    """Return the rows of "40 go left (30 Yes, 10 No) and …", if every other number is a total."""
    matrix = _stack_rows([*filter(None, map(parse_numbers, _BRACKETS.findall(text)))])
    if matrix is None or matrix.shape[1] < 2 or number_count == matrix.size:
        return None
    totals = {*matrix.sum(axis=1), matrix.sum()}
    others = parse_numbers(_BRACKETS.sub("", text))[: number_count - matrix.size]
    return matrix if totals.issuperset(others) else None


class SourceReader:
    """The data in the question `plain`, outside `option_ranges` and the labeled `used_ranges`."""

    def __init__(
        self, plain: PlainText, used_ranges: Sequence[TextRange], option_ranges: Sequence[TextRange]
    ) -> None:
        self._plain, self._option_ranges = plain, option_ranges
        self._used_offsets: set[int] = set()
        self._mark_used([*used_ranges, *option_ranges])
        self._table = find_only_table(plain)

    def read_source(self, source: Source) -> Data | None:
        """Return the data of the kind `source`, if the question has exactly one such item."""
        if data := _READERS[source](self):
            self._mark_used(data.ranges)
        return data

    def find_unused_numbers(self) -> list[tuple[float, TextRange]]:
        """Return the numbers of the question that are neither labels nor read so far."""
        return [
            (_parse_number(match[0]), text_range)
            for match, text_range in self._numbers
            if not self._is_used(text_range)
        ]

    @cached_property
    def _numbers(self) -> list[tuple[re.Match[str], TextRange]]:
        """The numbers that are neither labels nor in an option."""
        text = self._plain.text
        return [
            (match, text_range)
            for match in words.DATA_NUMBER.finditer(text)
            for text_range in [self._plain.get_range(*match.span())]
            if not (
                is_label_number(text, match.start())
                or any(map(text_range.overlaps, self._option_ranges))
            )
        ]

    def _mark_used(self, ranges: Sequence[TextRange]) -> None:
        for field, start, end in ranges:
            if field is self._plain.field:
                self._used_offsets.update(range(start, end))

    def _is_used(self, text_range: TextRange) -> bool:
        return not self._used_offsets.isdisjoint(range(text_range.start, text_range.end))

    def _read_list(self) -> Data | None:
        lists = [
            Data(np.array(numbers), [text_range])
            for match in words.NUMBER_LIST.finditer(self._plain.text)
            if len(numbers := parse_numbers(match[0])) > 2
            and not self._is_used(text_range := self._plain.get_range(*match.span()))
        ]
        if not lists and (table := self._numeric_table) and table.value.shape[1] == 1:
            return table._replace(value=table.value[:, 0])
        return lists[0] if len(lists) == 1 else None

    def _read_matrix(self) -> Data | None:
        if self._square_table:
            return self._square_table
        field = self._plain.field
        if len(matches := [*_MATRIX.finditer(field.text)]) != 1:
            return None
        text_range = TextRange(field, *matches[0].span())
        side = parse_side(text_range)
        evaluation = try_evaluate(side.tree if side else None, Scope())
        # A factor before the matrix would change it.
        prefix = get_prefix(self._plain.text, self._plain.get_position(text_range.start))
        if not evaluation or not is_matrix(evaluation.value) or prefix.rstrip()[-1:].isdigit():
            return None
        return Data(np.asarray(evaluation.value), [text_range])

    @cached_property
    def _square_table(self) -> Data | None:
        """A symmetric table with the same headings on both axes. One triangle may be empty."""
        if not self._table:
            return None
        header, *body = self._table.rows
        labels = [to_plain_spelling(cell.excerpt) for cell in header[1:]]
        if labels != [to_plain_spelling(row[0].excerpt) for row in body] or len(body) < 2:
            return None
        cells = np.array([[_parse_number(cell.excerpt) for cell in row[1:]] for row in body])
        matrix = np.where(np.isnan(cells), cells.T, cells)
        np.fill_diagonal(matrix, np.nan_to_num(matrix.diagonal()))
        ranges = [cell for row in self._table.rows for cell in row]
        return Data(matrix, ranges, labels) if np.array_equal(matrix, matrix.T) else None

    @cached_property
    def _numeric_table(self) -> Data | None:
        """The columns of numbers, without those that index, group or total the rows."""
        if not self._table or self._square_table:
            return None
        rows = [row for row in self._table.rows if not TOTAL.match(row[0].excerpt)]
        columns = [
            [_parse_number(cell.excerpt) for cell in cells]
            for heading, *cells in zip(*rows, strict=True)
            if all(map(parse_cell_amount, cells))
            and not words.INDEX_HEADING.fullmatch(text := to_plain_spelling(heading.excerpt))
            and not (words.GROUP_HEADING.match(text) or TOTAL.match(text))
        ]
        if (matrix := _stack_rows(columns)) is None:
            return None
        labels = [to_plain_spelling(row[0].excerpt) for row in rows[1:]]
        return Data(matrix.T, [cell for row in self._table.rows for cell in row], labels)

    @cached_property
    def _point_matches(self) -> list[re.Match[str]]:
        matches = _POINT.finditer(self._plain.text)
        return [m for m in matches if not self._is_used(self._plain.get_range(*m.span(2)))]

    def _read_points(self) -> Data | None:
        matches = self._point_matches
        if self._table:
            return None if matches else self._numeric_table
        if not matches:
            # Points on a line are numbers in braces.
            matches = [*_SET.finditer(self._plain.text)]
            rows = [[number] for match in matches for number in parse_numbers(match[1])]
        else:
            rows = [parse_numbers(match[2].replace(",", ", ")) for match in matches]
        if (matrix := _stack_rows(rows)) is None or len(rows) < 2:
            return None
        ranges = [self._plain.get_range(*match.span()) for match in matches]
        return Data(matrix, ranges, [match[1] or "" for match in self._point_matches])

    def _read_groups(self) -> Data | None:
        """Return the number of each point's group, from 1, or 0 if it is in none."""
        text, points = self._plain.text, self._square_table or self._read_points()
        if not points:
            return None
        for heading, *cells in self._table.columns if self._table else ():
            if words.GROUP_HEADING.match(heading.excerpt):
                names = sorted({cell.excerpt for cell in cells})
                return Data(np.array([names.index(cell.excerpt) + 1.0 for cell in cells]), [])
        matches = [*_SET.finditer(text)]
        sets = [*dict.fromkeys(frozenset(re.findall(r"\w+", match[1])) for match in matches)]
        if sets and all(members <= {*points.labels} for members in sets):
            if len(sets) == 1:
                # A cluster is compared with single points.
                sets += (frozenset([label]) for label in points.labels if label not in sets[0])
            numbers = {label: n for n, members in enumerate(sets, 1) for label in members}
            if len(numbers) < sum(map(len, sets)):
                return None
            ranges = [self._plain.get_range(*match.span()) for match in matches]
            return Data(np.array([numbers.get(label, 0.0) for label in points.labels]), ranges)
        if not self._point_matches:
            sizes = [len(parse_numbers(match[1])) for match in matches]
            return None if self._table else Data(np.repeat(np.arange(len(sizes)) + 1.0, sizes), [])
        # Any other word between two points starts a new group.
        gaps = ((a.end(), b.start()) for a, b in pairwise(self._point_matches))
        starts = [True, *(not words.POINT_SEPARATOR.fullmatch(text, *gap) for gap in gaps)]
        return Data(np.cumsum(starts, dtype=float), [])

    def _read_counts(self) -> Data | None:
        """Return the count or the proportion of each class, with a row for each node."""
        if self._table:
            table = self._numeric_table
            is_by_class = "class" in self._table.rows[0][0].excerpt.lower()
            return table and table._replace(value=table.value.T if is_by_class else table.value)
        text, matches = self._plain.text, [match for match, _ in self._numbers]
        ranges = [text_range for _, text_range in self._numbers]
        if (bracketed := _read_bracketed_counts(text, len(matches))) is not None:
            return Data(bracketed, ranges)
        rows = []
        for _, group in groupby(matches, lambda m: len(words.NODE.findall(text, 0, m.start()))):
            first, *rest = group
            total, counts = _parse_number(first[0]), [_parse_number(match[0]) for match in rest]
            if not words.TOTAL_SUFFIX.match(text, first.end()):
                counts.insert(0, total)
                total = 1 if total < 1 else sum(counts)
            elif counts and max(counts) < 1:
                counts = [total * share for share in counts]
            if len(counts) == 1 and counts[0] < total:
                counts.append(total - counts[0])
            if counts and (len(counts) < 2 or not np.isclose(sum(counts), total)):
                return None
            rows += [counts] if counts else []
        if (matrix := _stack_rows(rows)) is None:
            return None
        return Data(matrix, ranges)

    def _read_coefficients(self) -> Data | None:
        """Return the intercept and the slopes of an equation such as `y = 2 + 0.5 x_1 - 3 x_2`."""
        if len(matches := [*_LINEAR_EQUATION.finditer(self._plain.text)]) != 1:
            return None
        terms = re.findall(_TERM, matches[0][2])
        slopes = [_parse_number(sign + (number or "1")) for sign, number in terms]
        coefficients = np.array([_parse_number(matches[0][1]), *slopes])
        return Data(coefficients, [self._plain.get_range(*matches[0].span())])

    def _read_rest(self) -> Data | None:
        unused = self.find_unused_numbers()
        numbers, ranges = [number for number, _ in unused], [text_range for _, text_range in unused]
        return Data(np.array(numbers), ranges) if unused else None


# `rest` is last, since it is whatever the others leave.
_READERS: dict[Source, Callable[[SourceReader], Data | None]] = {
    "matrix": SourceReader._read_matrix,
    "points": SourceReader._read_points,
    "groups": SourceReader._read_groups,
    "counts": SourceReader._read_counts,
    "coefficients": SourceReader._read_coefficients,
    "list": SourceReader._read_list,
    "rest": SourceReader._read_rest,
}
SOURCE_ORDER = [*_READERS]
