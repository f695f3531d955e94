"""Finds whether something other than the result may be the error in a wrong equation."""

from contextlib import suppress

from deckproof.claims.compare.comparison import Comparison
from deckproof.claims.compare.relations import satisfies_exactly
from deckproof.claims.compare.repairs import can_repair_operator
from deckproof.expr.errors import EvaluationError
from deckproof.expr.syntax.tokens import Relation


def find_other_culprit(comparison: Comparison) -> str:
    """Return what else could be at fault in the failed `comparison`, or "" if only its result."""
    left = comparison.left
    if len({*left.printed_units, *comparison.right.printed_units}) > 1:
        return "the error may be in a unit"
    for interpretation in left.open_interpretations:
        with suppress(EvaluationError):
            if not satisfies_exactly(left.toggle(interpretation).value, Relation.EQUAL, left.value):
                return "its calculation can be read in more than one way"
    return "the error may be in an operator" if can_repair_operator(comparison) else ""
