"""The values that a field states, in equations, tables and prose, each with its label."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from deckproof.claims.bind.scopes import Statement
from deckproof.claims.extract import conclusion_words
from deckproof.claims.extract.chains import parse_expression, parse_side
from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.claims.extract.mentions import Mention, find_mentions
from deckproof.claims.extract.tables import find_tables
from deckproof.expr.errors import EvaluationError
from deckproof.expr.evaluate import Evaluation, evaluate_tree, try_evaluate
from deckproof.expr.numbers import Number, to_float
from deckproof.expr.scope import Scope
from deckproof.expr.syntax.tokens import EQUALITIES
from deckproof.expr.values import MAX_EXACT_FLOAT

# A formula such as `\frac34` or `(7, 13)`, which is one value and not several numbers.
_COMPOUND_FORMULA = re.compile(r"\x02(?=[^\x03]*(?:frac|sqrt|pm|[,/^±]))[^\x03=<>]{1,80}\x03")
_LABEL_BOUNDARY = re.compile(r"(?s:.*)(?:\n|[.;?] )")
_MAX_LABEL_LENGTH, _MAX_VALUE_COUNT = 80, 400


@dataclass(eq=False)
class StatedValue:
    """A number on its own, or the last side that has a value in a run of equalities."""

    range: TextRange
    evaluation: Evaluation
    # The position at which its run starts.
    start: int
    # The words and symbols that name it. For a table's cell, its column's heading.
    label: str = ""
    # The chain that it is a side of, and the indices of the sides in its run.
    statement: Statement | None = None
    side_indices: tuple[int, ...] = ()
    # For a table's cell, the first cell of its row.
    row_heading: str = ""

    @cached_property
    def number(self) -> float:
        """Its value as a float, or NaN for a list or a huge number."""
        value = self.evaluation.value
        return math.nan if isinstance(value, np.ndarray) else to_size_limited_float(value)

    @property
    def is_pair(self) -> bool:
        """Whether it is a list of two numbers."""
        value = self.evaluation.value
        return isinstance(value, np.ndarray) and value.shape == (2,)

    @property
    def is_bound(self) -> bool:
        """Whether it follows an inequality in its chain."""
        return bool(self.side_indices and self.side_indices[0])

    @property
    def is_calculated(self) -> bool:
        """Whether an earlier side of its run has a value."""
        values = self.statement.values if self.statement else []
        return sum(bool(values[index]) for index in self.side_indices) > 1

    @property
    def is_level(self) -> bool:
        """Whether the words after it make it a confidence or a significance level."""
        suffixes = conclusion_words.LEVEL_SUFFIX, conclusion_words.LEVEL_NOUN
        return any(map(self.is_followed_by, suffixes))

    def is_followed_by(self, pattern: re.Pattern[str]) -> bool:
        """Return whether `pattern` matches directly after the value."""
        return bool(pattern.match(self.range.field.text, self.range.end))


def to_size_limited_float(number: Number) -> float:
    """Return `number` as a float, or NaN if it is out of range or too imprecise."""
    try:
        value = to_float(number)
    except EvaluationError:
        return math.nan
    return value if abs(value) < MAX_EXACT_FLOAT else math.nan


def try_evaluate_text(source: str, scope: Scope) -> Evaluation | None:
    """Return the value of the formula `source` in `scope`, or None if it has none."""
    with suppress(EvaluationError):
        return evaluate_tree(parse_expression(source), scope)
    return None


def find_stated_values(
    field: FieldText, statements: Sequence[Statement], scope: Scope
) -> list[StatedValue]:
    """Return the values in `field` in order, given the card's `statements` and final `scope`."""
    own = (statement for statement in statements if statement.chain.field is field)
    in_chains = [value for statement in own for value in _find_runs(statement)]
    values: list[StatedValue] = []
    position = 0
    for value in sorted(in_chains, key=lambda value: value.start):
        values += (*_find_bare_values(TextRange(field, position, value.start), scope), value)
        position = value.range.end
    values += _find_bare_values(TextRange(field, position, len(field.text)), scope)
    del values[:-_MAX_VALUE_COUNT]
    _set_labels(field, values)
    return values


def group_lists(values: Sequence[StatedValue]) -> list[list[StatedValue]]:
    """Return `values` in groups whose members only commas and "and" separate."""
    groups: list[list[StatedValue]] = []
    for value in values:
        gap = groups[-1][-1].range.end if groups else 0, value.start
        if groups and conclusion_words.LIST_SEPARATOR.fullmatch(value.range.field.text, *gap):
            groups[-1].append(value)
        else:
            groups.append([value])
    return groups


def _find_runs(statement: Statement) -> Iterator[StatedValue]:
    chain = statement.chain
    starts = (i + 1 for i, relation in enumerate(chain.relations) if relation not in EQUALITIES)
    for first, stop in pairwise((0, *starts, len(chain.sides))):
        run = tuple(range(first, stop))
        evaluated = [(index, value) for index in run if (value := statement.values[index])]
        if evaluated:
            # In `2.1 = t^*` the number comes first.
            index, evaluation = max(evaluated, key=lambda pair: (not pair[1].symbols, pair[0]))
            names = " ".join(chain.get_range(i, i).excerpt for i in run if chain.sides[i].has_names)
            start = next(chain.sides[i].start for i in run if chain.sides[i].end)
            yield StatedValue(
                chain.get_range(index, index), evaluation, start, names, statement, run
            )


def _find_bare_values(text_range: TextRange, scope: Scope) -> Iterator[StatedValue]:
    field, position, end = text_range
    for formula in _COMPOUND_FORMULA.finditer(field.text, position, end):
        side = parse_side(TextRange(field, *formula.span()))
        if side and not side.has_names and (evaluation := try_evaluate(side.tree, scope)):
            yield from _find_numbers(TextRange(field, position, formula.start()), scope)
            yield StatedValue(TextRange(field, side.start, side.end), evaluation, side.start)
            position = formula.end()
    yield from _find_numbers(TextRange(field, position, end), scope)


def _is_name(mention: Mention) -> bool:
    """Return whether `mention` is like the 2 of "Model 2"."""
    if not mention.is_integer:
        return False
    before = mention.field.get_text_before(mention.start).removesuffix("\x02")
    noun = before[:-1].rpartition(" ")[2]
    return before.endswith(" ") and bool(conclusion_words.NUMBERED_NOUN.search(noun))


def _find_numbers(text_range: TextRange, scope: Scope) -> Iterator[StatedValue]:
    for mention in find_mentions(*text_range):
        if not (mention.is_part_of_formula or _is_name(mention)):
            if evaluation := mention.try_evaluate(scope, with_suffix=True):
                yield StatedValue(mention.range, evaluation, mention.start)


def _set_labels(field: FieldText, values: Sequence[StatedValue]) -> None:
    headings = {
        cell.end: (heading, row[0])
        for table in find_tables(field)
        for row in table.rows[1:]
        for heading, cell in zip(table.rows[0], row, strict=True)
    }
    position = 0
    for value in values:
        if cell_headings := headings.get(value.range.end):
            value.label, value.row_heading = (heading.excerpt for heading in cell_headings)
        else:
            start = max(position, value.start - _MAX_LABEL_LENGTH)
            boundary = _LABEL_BOUNDARY.match(field.text, start, value.start)
            prefix = field.get_excerpt(boundary.end() if boundary else start, value.start)
            value.label = (prefix + value.label).replace("*", "").strip()
        # The 5% of "the 5% critical value" is part of the next label.
        if not value.is_level:
            position = value.range.end
