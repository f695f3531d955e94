"""A card's answer under one notation, and the findings that its values can give."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.labeled import labels
from deckproof.claims.bind.labeled.labels import LabeledValue
from deckproof.claims.bind.labeled.question import Question
from deckproof.claims.compare import recomputed
from deckproof.claims.compare.operands import OperandIndex
from deckproof.claims.compare.recomputed import Candidate
from deckproof.claims.extract.answers import get_sentence
from deckproof.claims.extract.conclusion_words import MAGNITUDE, NEGATION_PREFIX
from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.extract.words import CARDINALS, NEGATION_SUFFIX
from deckproof.claims.log import FailureDetails
from deckproof.claims.notations import words
from deckproof.claims.notations.plain_text import PlainText, to_plain_spelling
from deckproof.claims.notations.solver import strip_suffix
from deckproof.claims.report.messages import format_like
from deckproof.claims.verdict import Evidence, Outcome
from deckproof.expr.formatting import format_value
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.scope import BindingSource
from deckproof.expr.values import Value, to_cells, to_floats, to_value

_SIGNED_NUMBER = re.compile(rf"(?:- ?)?{words.NUMBER}")
_MAX_VALUE_COUNT = 100
# Of the values in a message, and of the elements of each.
_MAX_LISTED_COUNT = 5


class Finding(NamedTuple):
    """The arguments of `ClaimLog.add_claim`."""

    range: TextRange
    evidence: Evidence
    details: FailureDetails | None = None


class Answer:
    """The values in the answers of `card`, for `question`, whose notation has `source`."""

    def __init__(
        self, card: BoundCard, question: Question, source: BindingSource, operands: OperandIndex
    ) -> None:
        self.question, self.source, self.operands = question, source, operands
        self._statements, self._fields = card.statements, card.answers

    @cached_property
    def texts(self) -> list[PlainText]:
        """Its fields in the plain spelling."""
        return [*map(PlainText, self._fields)]

    @cached_property
    def results(self) -> list[LabeledValue]:
        """Its values that end a chain or are outside chains."""
        by_field = (labels.find_results(plain, self._statements) for plain in self.texts)
        return [item for items in by_field for item in items[:_MAX_VALUE_COUNT]]

    @cached_property
    def labeled(self) -> list[LabeledValue]:
        """Its values that have a label."""
        notation, items = self.question.notation, []
        for plain in self.texts:
            found = labels.find_labels(plain.text, notation)
            values = labels.find_labeled_values(plain, found, self._statements, notation)
            items += values[:_MAX_VALUE_COUNT]
        return items

    @cached_property
    def _coefficients(self) -> list[LabeledValue]:
        """The numbers in its formulas that have no value, such as `y = 2 - 3 x`."""
        sides = (
            statement.chain.get_range(index, index)
            for statement in self._statements
            for index, value in enumerate(statement.values)
            if statement.chain.field.is_answer and (not value or value.symbols)
        )
        return [
            LabeledValue("", None, side, evaluation)
            for side in islice(sides, _MAX_VALUE_COUNT)
            for text in _SIGNED_NUMBER.findall(to_plain_spelling(side.excerpt))
            if (evaluation := labels.evaluate_numbers(text))
        ]

    @cached_property
    def _spelled_numbers(self) -> set[float]:
        found = (re.findall("[a-z]+", plain.text.lower()) for plain in self.texts)
        return {CARDINALS[word] for group in found for word in group if word in CARDINALS}

    def find_candidates(self, item: LabeledValue) -> list[Candidate]:
        """Return the recomputed values that the label of `item` may refer to."""
        solutions = self.question.solver.solve_symbol(item.symbol)
        symbol, stated = self.question.notation.symbols[item.symbol], item.evaluation.value
        return [*recomputed.find_candidates(solutions, symbol, item.element_index, stated)]

    def find_matches(self, item: LabeledValue) -> list[Candidate]:
        """Return the candidates that prove `item`."""
        candidates = (c for c in self.find_candidates(item) if not c.solution.is_tolerated)
        return [c for c in candidates if recomputed.is_exact_match(c.value, item, self.operands)]

    def is_plausible(self, item: LabeledValue) -> bool:
        """Return whether `item` is a candidate, allowing for rounding and for every convention."""
        return any(
            is_match(candidate.value, item, self.operands)
            for candidate in self.find_candidates(item)
            for is_match in (recomputed.is_near_match, recomputed.is_exact_match)
        )

    def has_value(
        self, value: Value, items: Sequence[LabeledValue], *, includes_words: bool = True
    ) -> bool:
        """Return whether `items`, or else the answer's words, have `value` or each number in it."""
        spelled = self._spelled_numbers if includes_words else ()

        def is_stated(part: Value) -> bool:
            is_spelled = not isinstance(part, np.ndarray) and float(part) in spelled
            return is_spelled or any(
                recomputed.is_near_match(part, x, self.operands) for x in items
            )

        if not isinstance(value, np.ndarray):
            return is_stated(value)
        items = [*items, *self._coefficients]
        # An interval may be written as its center ± its margin.
        has_margin = value.shape == (2,) and any("±" in plain.text for plain in self.texts)
        if (
            has_margin
            and is_stated(to_value(np.ptp(value) / 2))
            and is_stated(to_value(value.mean()))
        ):
            return True
        return is_stated(value) or all(map(is_stated, to_cells(value)))

    def report_match(self, item: LabeledValue, match: Candidate, caveat: str = "") -> Finding:
        """Return the finding that `item` is `match`."""
        field, start, _ = item.range
        if NEGATION_PREFIX.search(field.get_text_before(start)):
            caveat = "the answer denies it"
        elif self.question.is_changed:
            caveat = "the question changes its data, and this is the value before the change"
        evidence = Evidence(Outcome.HOLDS, match.value, caveat=caveat, source=self.source)
        return Finding(item.range, evidence)

    def report_failure(self, item: LabeledValue, expected: Sequence[Candidate]) -> Finding | None:
        """Return the finding that `item` is none of `expected`, unless it may be unrelated."""
        if self._may_be_other_quantity(item, expected[0]):
            return None
        return self.describe_failure(item, expected)

    def describe_failure(self, item: LabeledValue, expected: Sequence[Candidate]) -> Finding:
        """Return the finding that `item` is none of `expected`."""
        printed = find_printed_number(item.evaluation)
        usual = (candidate for candidate in expected if not candidate.solution.is_tolerated)
        values = [*dict.fromkeys(format_like(candidate.value, printed) for candidate in usual)]
        givens = ", ".join(
            f"{strip_suffix(name)} = {format_value(value)}"
            for name, value in expected[0].solution.givens.items()
            if len(to_cells(value)) <= _MAX_LISTED_COUNT
        )
        meaning = self.question.notation.symbols[item.symbol].meaning
        message = (
            f"{meaning} is {' or '.join(values[:_MAX_LISTED_COUNT])}, not {item.range.excerpt}"
        )
        message += f" (with {givens})" if givens else ""
        source = BindingSource.INFERRED if item.is_loose else self.source
        computed = expected[0].value if len(values) == 1 else None
        # Replacing the result of a wrong formula would leave a false equation.
        is_replaceable = bool(printed) and not (item.is_loose or item.steps)
        details = FailureDetails(
            item.range, message, printed, is_replaceable, unsafe_reason="a given may be the error"
        )
        return Finding(item.range, Evidence(Outcome.FAILS, computed, source=source), details)

    def _uses_only_givens(self, item: LabeledValue) -> bool:
        """Return whether `item` is calculated, and from nothing but the question's numbers."""
        operands = {n.numeral.value for step in item.steps[:1] for n in step.literals} - {1, 2}
        return bool(operands) and all(map(self.operands.is_in_question, operands))

    def _is_rescaled(self, item: LabeledValue, expected: Candidate) -> bool:
        """Return whether `item` is `expected`, converted from hundreds, thousands or millions."""
        values = (expected.value * 10**power for power in (2, 3, 6))
        return any(recomputed.is_near_match(value, item, self.operands) for value in values)

    def _may_be_other_quantity(self, item: LabeledValue, expected: Candidate) -> bool:
        """Return whether the card gives a reason why `item` need not be `expected`."""
        question, (field, start, end) = self.question, item.range
        if words.DENIAL.search(field.text, get_sentence(field, start).start, start):
            return True
        # An uncalculated `t = 2.086` may be a critical value.
        is_asked = any(x.symbol == item.symbol for x in (*question.requests, *question.topics))
        if item.is_vague and not (item.steps or is_asked or self.source is BindingSource.STATED):
            return True
        if MAGNITUDE.search(question.text) and np.min(to_floats(expected.value)) < 0:
            return True
        if words.SCALED_UNIT.search(question.text) and self._is_rescaled(item, expected):
            return True
        if question.is_changed or NEGATION_SUFFIX.match(field.text, end):
            return True
        # The question may depend on numbers that the notation knows nothing of.
        if question.unused_numbers and not (question.topics or self._uses_only_givens(item)):
            return True
        literals = (
            n for result in self.results for step in result.steps[:1] for n in step.literals
        )
        return not question.unused_numbers.isdisjoint({n.numeral.value for n in literals} - {1})
