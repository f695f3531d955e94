"""Checks a table's column against the formula that its heading, an equation or a check gives."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from msgspec.structs import replace

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.compare.comparison import Comparison
from deckproof.claims.compare.evidence import gather_evidence
from deckproof.claims.compare.operands import EXACT_OPERANDS
from deckproof.claims.extract import conclusion_words as vocabulary
from deckproof.claims.extract import words
from deckproof.claims.extract.chains import parse_chain, parse_expression
from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.claims.extract.tables import find_tables, parse_amount
from deckproof.claims.log import ClaimLog, FailureDetails
from deckproof.claims.report.messages import format_like
from deckproof.claims.verdict import Evidence, Explanation, Outcome
from deckproof.expr.errors import EvaluationError
from deckproof.expr.evaluate import evaluate_constant, evaluate_tree
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.scope import Scope
from deckproof.expr.syntax.spellings import normalize_symbol
from deckproof.expr.syntax.tokens import Relation
from deckproof.expr.syntax.tree import Call, Name, Node, Operator, get_symbol, make_call
from deckproof.expr.values import Array, as_vector, to_cells

_ELEMENTWISE: dict[str, Operator] = {
    Operator.MULTIPLY: Operator.ELEMENTWISE_MULTIPLY,
    Operator.CROSS: Operator.ELEMENTWISE_MULTIPLY,
    Operator.DIVIDE: Operator.ELEMENTWISE_DIVIDE,
    Operator.POWER: Operator.ELEMENTWISE_POWER,
}
_WORDS = re.compile(r"[A-Za-z]{2,}(?: [A-Za-z]{2,})*")
_MAX_ROW_COUNT = 200


@dataclass(frozen=True, eq=False)
class Column:
    """A column of numbers, without its total."""

    heading: TextRange
    cells: list[TextRange]
    values: Array
    # Half a unit in the last digit of each cell that may be rounded.
    uncertainties: Array
    # The conventions that its cells are written in.
    scope: Scope

    @cached_property
    def names(self) -> set[str]:
        """`Unit price` is `Unit_price` or `unit_price`, and `x_i` is also `x`."""
        trees = _parse_heading(self.heading)
        symbols = {get_symbol(tree) for tree in trees}
        if title := _WORDS.match(self.heading.excerpt):
            symbols |= {normalize_symbol(t.replace(" ", "_")) for t in (title[0], title[0].lower())}
        return {name for s in symbols - {""} for name in (s, s.removesuffix("_i"), f"{s}_i")}


def find_columns(card: BoundCard, *fields: FieldText) -> Iterator[list[Column]]:
    """Yield the numeric columns of each table in the `fields` of `card`."""
    parse_cell = partial(parse_amount, has_decimal_comma=card.conventions.has_decimal_comma)
    for table in (table for field in fields for table in find_tables(field)):
        header, *body = table.rows
        body = [row for row in body if not words.SUMMARY_ROW.fullmatch(row[0].excerpt)]
        columns = []
        for heading, *cells in zip(header, *body[:_MAX_ROW_COUNT], strict=True):
            amounts = [*filter(None, (parse_cell(c.excerpt.replace("*", "")) for c in cells))]
            if len(amounts) == len(cells) > 1:
                scales = np.array([0.01 if amount.unit == "%" else 1 for amount in amounts])
                values, steps = np.array([amount[:2] for amount in amounts]).T * scales
                columns.append(Column(heading, cells, values, steps / 2, card.scope))
        yield columns


def check_columns(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on each column that a formula defines in the answers of `card` to `log`."""
    for table in find_columns(card, *card.answers):
        for column in table:
            with suppress(EvaluationError):
                _check_column(column, table, card, log)


def _check_column(column: Column, table: Sequence[Column], card: BoundCard, log: ClaimLog) -> None:
    if any(map(log.is_checked, column.cells)) or not (tree := _find_formula(column, table, card)):
        return
    results = [*compare_column(column, tree, table, card.scope, "its formula")]
    # The heading is taken for a formula only if most cells agree with it.
    failure_count = sum(evidence.is_refutation for evidence, _ in results)
    for evidence, details in results if 2 * failure_count < len(results) else ():
        log.add_claim(details.range, evidence.add_explanation(), details)


def _find_formula(column: Column, table: Sequence[Column], card: BoundCard) -> Node | None:
    heading = column.heading
    if match := vocabulary.CUMULATIVE.fullmatch(heading.excerpt):
        earlier = [other for other in table if other.heading.start < heading.start]
        named = [other for other in earlier if normalize_symbol(match[1]) in other.names]
        names = (named or earlier or [column])[-1].names
        return make_call("cumsum", Name(min(names), 0, 0)) if names else None
    trees = _parse_heading(heading)
    symbols = {get_symbol(tree) for tree in trees} - {""}
    for chain in (statement.chain for statement in card.statements):
        if get_symbol(chain.sides[0].tree) in symbols and chain.relations[0] is Relation.EQUAL:
            trees += (side.tree for side in chain.sides[1:2] if side.has_names and side.tree)
    return next((tree for tree in trees if not get_symbol(tree)), None)


def _parse_heading(heading: TextRange) -> list[Node]:
    """Return the sides of the last formula in `heading`, or else its words as one expression."""
    field, start, end = heading
    if end > start and field.is_in_math(
        position := max(start, field.text.rfind("\x02", start, end))
    ):
        end = min(end, field.text.find("\x03", position))
        chain = parse_chain(TextRange(field, position + (field.text[position] == "\x02"), end))
        return [side.tree for side in chain.sides if side.tree] if chain else []
    source = _WORDS.sub(lambda title: title[0].replace(" ", "_"), heading.excerpt)
    with suppress(EvaluationError):
        return [parse_expression(side.strip()) for side in source.split("=")]
    return []


def compare_column(
    column: Column, tree: Node, table: Sequence[Column], scope: Scope, source: str
) -> Iterator[tuple[Evidence, FailureDetails]]:
    """Yield the evidence on each cell of `column`, which the formula `source` or `tree` gives.

    Raise `EvaluationError` unless the other columns of `table` give it one value for each row.
    """
    others = [(other, other.names) for other in table if other is not column]
    tree = _make_elementwise(tree)

    def evaluate_rows(shifted: Column | None = None) -> Array:
        variables = {
            name: other.values + other.uncertainties * (other is shifted)
            for other, names in others
            for name in names
        }
        evaluation = evaluate_tree(tree, scope, variables=variables)
        if not column.names.isdisjoint(evaluation.symbols):
            raise EvaluationError("it compares the column with itself")
        if len(values := as_vector(evaluation.value)) != len(column.cells):
            raise EvaluationError(
                f"it does not give one value for each of {len(column.cells)} rows"
            )
        return values

    expected = evaluate_rows()
    tolerances = sum((abs(evaluate_rows(c) - expected) for c, _ in others), column.uncertainties)
    is_near = abs(expected - column.values) <= tolerances * (1 + 1e-9)
    for cell, value, is_rounded in zip(column.cells, to_cells(expected), is_near, strict=True):
        number = cell.excerpt.rpartition("=")[2].strip("*$£€ ")
        stated = evaluate_tree(parse_expression(number), column.scope)
        comparison = Comparison(
            evaluate_constant(value, scope), Relation.EQUAL, stated, EXACT_OPERANDS
        )
        evidence = gather_evidence(comparison)
        if evidence.outcome is Outcome.FAILS and is_rounded:
            evidence = replace(
                evidence, explanation=Explanation("it holds if the cells were rounded", True)
            )
        printed = find_printed_number(stated)
        message = f"{source} gives {format_like(value, printed)} in this row, not {number}"
        yield evidence, FailureDetails(cell, message, printed)


def _make_elementwise(node: Node) -> Node:
    if not isinstance(node, Call):
        return node
    function = _ELEMENTWISE.get(node.function, node.function)
    return make_call(function, *map(_make_elementwise, node.arguments))
