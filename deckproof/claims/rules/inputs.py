r"""Traces the inputs of each check and `\val` to the question.

An expression that holds proves an answer only if a change to the question would change it too.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from deckproof.claims.bind.assignments import Assignment
from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.givens import is_typed_number
from deckproof.claims.bind.implied.context import make_name
from deckproof.claims.bind.stated_values import StatedValue, to_size_limited_float
from deckproof.claims.extract import words
from deckproof.claims.extract.answers import is_outside_clozes
from deckproof.claims.extract.chains import parse_expression
from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.extract.mentions import find_mentions
from deckproof.claims.log import ClaimLog, Recomputation
from deckproof.claims.rules.columns import find_columns
from deckproof.claims.rules.substitutions import is_constant
from deckproof.expr.evaluate import try_evaluate
from deckproof.expr.library.distributions import DISTRIBUTION_FAMILIES
from deckproof.expr.quantities import get_magnitude
from deckproof.expr.scope import BindingSource, walk_definitions
from deckproof.expr.syntax.spellings import normalize_symbol
from deckproof.expr.syntax.tree import (
    ElementOrProduct,
    Indexed,
    Literal,
    Node,
    Operator,
    get_children,
    get_symbol,
    is_call,
)
from deckproof.expr.values import Value, to_cells
from deckproof.markup import cloze

_QUANTILES = [f"q{name}" for name in DISTRIBUTION_FAMILIES]
_IMAGE = re.compile(r"!\[|<img\b", re.I)
_DECIMAL = re.compile(r"\d*\.?\d+")
_WORD = re.compile(r"\\?\w+")


def trace_inputs(card: BoundCard, log: ClaimLog) -> None:
    """Record in `log` what the expressions of `card` recompute, or the input that has no source."""
    if not (log.recomputations or card.content.computed_ranges or card.given_names):
        return
    shown: list[Recomputation] = []
    pending = [*log.recomputations]
    for item in _find_computed_values(card):
        (shown if _is_shown(item.range, card) else pending).append(item)
    tracer = _Tracer(card, log, shown, pending)
    pending += tracer.find_used_givens()
    # One expression may use the result of another.
    while traced := [item for item in pending if not tracer.describe_missing_source(item)]:
        for item in traced:
            pending.remove(item)
            log.recomputed_ranges += item.results
            log.condition_ranges += [item.range] * item.is_condition
    log.untraced_inputs += ((item.range, tracer.describe_missing_source(item)) for item in pending)


def _find_computed_values(card: BoundCard) -> Iterator[Recomputation]:
    r"""Yield each text that `\val` has substituted."""
    for name, start, end, expression in card.content.computed_ranges:
        if (field := card.fields.get(name)) and (text_range := field.find_text_range(start, end)):
            yield Recomputation(text_range, parse_expression(expression), [text_range])


def _is_shown(text_range: TextRange, card: BoundCard) -> bool:
    """Return whether the learner sees `text_range` before answering."""
    return not text_range.field.is_answer or is_outside_clozes(text_range, card.texts)


class _Tracer:
    """The question of `card`, which displays the expressions `shown`, as the source of `items`."""

    def __init__(
        self, card: BoundCard, log: ClaimLog, shown: list[Recomputation], items: list[Recomputation]
    ) -> None:
        self.card, self.log, self.shown, self.items = card, log, shown, [*items]
        source = card.texts.get("front", "")
        # The numbers in an image cannot be compared.
        pictured = card.given_names if _IMAGE.search(source) else _find_figure_names(card, "front")
        trees = *(item.tree for item in shown), *map(make_name, pictured)
        self.shown_givens = self._find_symbols(trees) & card.given_names
        spelled = map(words.NUMBERS.get, _WORD.findall(card.question_text.lower()))
        printed = (n.numeral.value for v in self.question_values for n in v.evaluation.literals)
        # `source` also has the numbers in code, such as a program's output.
        in_source = () if cloze.OPENER.search(source) else _parse_numbers(source)
        self.numbers = {*printed, *in_source, *filter(None, spelled)}

    def find_used_givens(self) -> Iterator[Recomputation]:
        """Yield the givens that the answer's equations or a notation can take a value from."""
        card = self.card
        if not card.answers:
            return
        whole = TextRange(answer := card.answers[0], 0, len(answer.text))
        sides = (v for s in card.statements if s.chain.field is answer for v in s.values if v)
        names = {name for side in sides for name in side.symbols}
        if card.notations:
            others = (*map(make_name, _find_figure_names(card)), *(x.tree for x in self.items))
            names |= card.given_names - self._find_symbols(others)
        for name in sorted(names & card.given_names):
            yield Recomputation(whole, make_name(name), [])

    def describe_missing_source(self, item: Recomputation) -> str:
        """Return what an input of `item` needs in order to come from the question, or ""."""
        scope, givens = self.card.scope, self.card.given_names
        symbols = self._find_symbols([item.tree], item.row_names) - item.row_names
        if name := next(filter(self._is_taken_from_answer, sorted(symbols)), ""):
            return f"a proof of `{name}`, which an expression takes from the answer"
        for cell in item.cells:
            if not (self.log.is_recomputed(cell) or self._is_copied_cell(cell)):
                return f"a proof of the cell `{cell.excerpt}`, which a column's check uses"
        hidden = sorted((symbols & givens) - self.shown_givens)
        trees = {name: x.tree for name in hidden if (x := scope.get_definition(name))}
        typed = [name for name, tree in trees.items() if is_typed_number(tree)]
        if name := next((name for name in typed if not self._is_stated(trees[name])), ""):
            return rf"a question that states the given `{name}`, or shows it with `\val`"
        formulas = [item.tree, *(tree for name, tree in trees.items() if name not in typed)]
        is_linked = bool(typed or item.cells or symbols & self.question_symbols)
        return self._describe_stray_literal(item, formulas, is_linked=is_linked)

    def _describe_stray_literal(
        self, item: Recomputation, formulas: list[Node], *, is_linked: bool
    ) -> str:
        """Return what `item` needs if its `formulas` have other numbers than the question, or "".

        It `is_linked` if it has a symbol from the question.
        """
        literals = _find_data_literals(formulas)
        sourced = [
            n for n in literals if self._is_in_question(n.numeral.value) or self._is_result(n)
        ]
        stray = [n for n in literals if n not in sourced and not is_constant(n.numeral, self.card)]
        is_linked = is_linked or bool(sourced)
        # Formulas have constants and questions have distractors, so one of these is no evidence.
        signs = bool(stray), bool(self.question_values) and not is_linked, self.has_unused_number
        is_retyped = is_typed_number(item.tree) and not self._is_stated(item.tree)
        if not (is_retyped or (sum(signs) > 1 and (item.results or item.is_condition or stray))):
            return ""
        number = f", and not {stray[0].text}" if stray else ""
        return f"an expression that uses the question's numbers{number}, for `{{}}`"

    def _find_symbols(self, trees: Iterable[Node], excluded: Iterable[str] = ()) -> set[str]:
        nodes = (n for tree in trees for n in walk_definitions(tree, self.card.scope, excluded))
        return {*map(get_symbol, nodes)} - {""}

    @cached_property
    def question_symbols(self) -> set[str]:
        """The symbols whose values are from the question, once the answer's own are traced."""
        return {*self.card.scope.bindings, *self.card.scope.tables, *self.shown_givens}

    @cached_property
    def question_values(self) -> list[StatedValue]:
        """The values that the question states, except confidence levels."""
        values = self.card.get_values(*self.card.fields.values())
        return [v for v in values if _is_shown(v.range, self.card) and not v.is_level]

    @cached_property
    def has_unused_number(self) -> bool:
        """Whether the question has a number that no expression depends on."""
        scope = self.card.scope
        trees = [*(x.tree for x in self.items), *map(make_name, self.shown_givens)]
        nodes = [node for tree in trees for node in walk_definitions(tree, scope)]
        used = {node.numeral.value for node in nodes if isinstance(node, Literal)}
        for name in scope.bindings.keys() & map(get_symbol, nodes):
            binding = scope.bindings[name]
            if binding.source is BindingSource.STATED and not self._get_assignment(name):
                return False  # A notation has derived it, perhaps from all of them.
            used.update(map(abs, _list_cells(get_magnitude(binding.value))))
        forms = {round(x * scale, 9) for x in used for scale in (1, 100)}
        typed = (
            v
            for v in self.question_values
            if not any(v.range.overlaps(x.range) for x in self.shown)
        )
        return any(
            round(n.numeral.value, 9) not in forms for v in typed for n in v.evaluation.literals
        )

    def _is_stated(self, tree: Node) -> bool:
        """Return whether the question has the numbers of `tree`, with their signs and order."""
        if not (given := try_evaluate(tree, self.card.formula_scope)):
            return True  # `validate_givens` reports it.
        cells = _list_cells(given.value)
        for table in find_columns(self.card, *self.card.questions):
            columns = [_list_cells(column.values) for column in table]
            if cells not in columns and sorted(cells) in map(sorted, columns):
                return False
        stated = {x for value in self.question_values for x in _list_cells(value.evaluation.value)}
        others = {*cells} - stated
        # A sign may be in words, as in "a loss of 3".
        return not any(x > 0 and -x in stated for x in others) and (
            all(self._is_in_question(abs(x)) for x in others)
            or all(self._is_in_question(n.numeral.value) for n in given.literals)
        )

    def _is_in_question(self, value: float) -> bool:
        return value in self.numbers or self.log.operands.is_in_question(value)

    def _is_result(self, literal: Literal) -> bool:
        """Return whether `literal` is a number of the answer that is recomputed."""
        mentions = (m for field in self.card.answers for m in find_mentions(field))
        return any(
            self.log.is_recomputed(m.range) for m in mentions if m.text.lstrip("-−") == literal.text
        )

    def _is_copied_cell(self, cell: TextRange) -> bool:
        return _is_shown(cell, self.card) or self.numbers >= _parse_numbers(cell.excerpt)

    def _get_assignment(self, symbol: str) -> Assignment | None:
        """Return the equation of the card that gives `symbol` its final value, if one does."""
        origin = self.card.origins.get(symbol)
        return origin if origin and self.card.scope.bindings.get(symbol) is origin.binding else None

    def _is_unproved_column(self, symbol: str) -> bool:
        """Return whether `symbol` is a table's heading, over a cell that only the answer states."""
        binding = self.card.scope.bindings.get(symbol)
        if not binding or binding.source is not BindingSource.INFERRED:
            return False
        values = self.card.get_values(*self.card.answers)
        unproved = {round(v.number, 12) for v in values if not self.log.is_recomputed(v.range)}
        cells = unproved.intersection(_list_cells(get_magnitude(binding.value)))
        return not all(self._is_in_question(abs(cell)) for cell in cells)

    def _is_taken_from_answer(self, symbol: str) -> bool:
        """Return whether `symbol` has its value from a line of the answer that is not proved."""
        card = self.card
        if not (origin := self._get_assignment(symbol)):
            return self._is_unproved_column(symbol)
        chains = (statement.chain for statement in card.statements)
        lines = (c.get_range() for c in chains if get_symbol(c.sides[0].tree) == symbol)
        is_proved = any(_is_shown(line, card) or self.log.is_recomputed(line) for line in lines)
        return origin.field.is_answer and not is_proved


def _parse_numbers(text: str) -> set[float]:
    return {*map(float, _DECIMAL.findall(text))}


def _list_cells(value: Value) -> list[float]:
    return [round(to_size_limited_float(cell), 12) for cell in to_cells(value)]


def _find_figure_names(card: BoundCard, side: str = "") -> set[str]:
    """Return the symbols that the figures of `card` may name, on `side` or on either side."""
    figure = card.content.figure
    names: set[str] = set()
    for options in figure if isinstance(figure, (list, tuple)) else [figure]:
        if isinstance(options, dict) and side in ("", str(options.get("side")).casefold()):
            names.update(map(normalize_symbol, _WORD.findall(str([*options.values()]))))
    return names


def _find_data_literals(trees: list[Node]) -> list[Literal]:
    """Return the literals in `trees`, except indices and the parameters of quantiles."""
    literals = []
    for node in (stack := [*trees]):
        if isinstance(node, Literal):
            literals.append(node)
        elif isinstance(node, (Indexed, ElementOrProduct)):
            stack.append(node.base)
        elif is_call(node, Operator.SELECT):
            stack += get_children(node)[:1]
        elif not is_call(node, *_QUANTILES):
            stack += get_children(node)
    return literals
