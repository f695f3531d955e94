"""A calculation and its result, and whether the one gives the other."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from deckproof.claims.compare.conversion import (
    IDENTITY,
    Conversion,
    find_conversions,
    has_scale,
    has_unit_error,
)
from deckproof.claims.compare.operands import OperandIndex
from deckproof.claims.compare.relations import apply_percentage_rule, satisfies_relation
from deckproof.claims.compare.rounding import explain_rounding
from deckproof.claims.verdict import Explanation
from deckproof.expr.errors import EvaluationError
from deckproof.expr.evaluate import Evaluation
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.syntax.interpretations import Interpretation
from deckproof.expr.syntax.tokens import Relation
from deckproof.expr.syntax.tree import Operator, is_call
from deckproof.expr.values import Value


class Comparison(NamedTuple):
    """The claim that the calculation `left` stands in `relation` to the result `right`."""

    left: Evaluation
    relation: Relation
    right: Evaluation
    operands: OperandIndex
    # The exact value that `left` stands for, if it is a rounded step of a chain.
    carried: Evaluation | None = None
    # The scale that the card states for its bare amounts.
    scale: int = 1
    ignores_units: bool = False

    @property
    def open_interpretations(self) -> set[str]:
        """The interpretations that either side depends on, and that the card does not fix."""
        return self.left.open_interpretations | self.right.open_interpretations

    def find_match(self) -> Value | None:
        """Return the value of `left` in the unit of `right` if the claim holds, else None."""
        for candidate in self._iter_left_values():
            left = apply_percentage_rule(candidate, self.right)
            for conversion in self.find_conversions(left):
                value = conversion.apply(left.value)
                if satisfies_relation(value, self.relation, self.right, left):
                    return value
        return None

    def is_satisfied(self) -> bool:
        """Return whether the claim holds. It does not if it cannot be evaluated."""
        with suppress(EvaluationError):
            return self.find_match() is not None
        return False

    def explain_rounding(self) -> Explanation | None:
        """Return the rounding that would account for the claim, if any would."""
        # The 0.6 of `9/15 = 0.6 = 65%` is known not to be rounded.
        calculation = self.carried if self.carried and find_printed_number(self.left) else self.left
        left = apply_percentage_rule(calculation, self.right)
        explanations = (
            explain_rounding(left, self.relation, self.right, conversion, self.operands)
            for conversion in self.find_conversions(left)
        )
        return next(filter(None, explanations), None)

    def is_plausible(self) -> bool:
        """Return whether the claim holds, or rounding would account for it."""
        with suppress(EvaluationError):
            return self.find_match() is not None or self.explain_rounding() is not None
        return False

    def find_conversions(self, left: Evaluation) -> list[Conversion]:
        """Return the valid conversions from the unit of `left` to that of the result."""
        if self.ignores_units:
            return [IDENTITY]
        conversions = find_conversions(left, self.right, self.operands.questions)
        # A quotient of two bare amounts has no scale.
        is_bare_amount = not has_scale(left) and not is_call(left.tree, Operator.DIVIDE)
        if is_bare_amount and has_scale(self.right, self.scale):
            conversions += [Conversion(factor * self.scale) for factor, _ in conversions]
        return conversions

    def toggle(self, *interpretations: str) -> Comparison:
        """Return the claim with `interpretations` switched on or off on both sides."""
        left, right = self.left.toggle(*interpretations), self.right.toggle(*interpretations)
        return self._replace(left=left, right=right, carried=None)

    def drop_units(self) -> Comparison:
        """Return the claim about the bare numbers."""
        left, right = (
            side if has_unit_error(side) else side.toggle(Interpretation.WITHOUT_UNITS)
            for side in (self.left, self.right)
        )
        return self._replace(left=left, right=right, carried=None, ignores_units=True)

    def _iter_left_values(self) -> Iterator[Evaluation]:
        """An operand that is an earlier result stands for its printed or its unrounded value."""
        yield self.left
        if overrides := self.operands.find_unrounded_values(self.left):
            with suppress(EvaluationError):
                yield self.left.override(overrides)
        if self.carried:
            yield self.carried
