"""The message for a comparison that does not hold."""

from deckproof.claims.compare.comparison import Comparison
from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.log import FailureDetails
from deckproof.claims.verdict import Evidence
from deckproof.expr import units
from deckproof.expr.formatting import format_value
from deckproof.expr.intervals import PrintedNumber, find_printed_number
from deckproof.expr.quantities import get_magnitude
from deckproof.expr.syntax.spellings import normalize_symbol
from deckproof.expr.syntax.tokens import EQUALITIES, Relation
from deckproof.expr.syntax.tree import Operator, is_call
from deckproof.expr.values import Value

_RELATION_WORDS = {
    Relation.LESS: "less than ",
    Relation.GREATER: "greater than ",
    Relation.LESS_EQUAL: "at most ",
    Relation.GREATER_EQUAL: "at least ",
}
_MAX_GIVEN_COUNT = 4
_MIN_DIGIT_COUNT, _MAX_DIGIT_COUNT = 6, 15


def format_like(value: Value | None, printed: PrintedNumber | None) -> str:
    """Return `value` in the style of `printed`, the number that should have been it."""
    if value is None:
        return ""
    if printed is None:
        return format_value(value)
    # Two more digits than are printed show which way the value rounds.
    digit_count = min(_MAX_DIGIT_COUNT, max(_MIN_DIGIT_COUNT, len(printed.numeral.digits) + 2))
    return format_value(value, digit_count, as_percent=printed.is_percent)


def build_failure_details(
    calculation: TextRange, result: TextRange, comparison: Comparison, evidence: Evidence
) -> FailureDetails:
    """Return the details that point at `result`. `describe_failure` takes the same arguments."""
    printed = find_printed_number(comparison.right)
    is_number = bool(printed) or is_call(comparison.right.tree, Operator.DIVIDE)
    message = describe_failure(calculation, result, comparison, evidence)
    return FailureDetails(result, message, printed, is_number and comparison.relation in EQUALITIES)


def describe_failure(
    calculation: TextRange, result: TextRange, comparison: Comparison, evidence: Evidence
) -> str:
    """Return what is wrong with `comparison`, whose sides are at `calculation` and `result`."""
    left, relation, right = comparison.left, comparison.relation, comparison.right
    subject, stated = calculation.excerpt, result.excerpt
    if evidence.computed is None:
        return f"{subject} cannot be {stated}: {evidence.discrepancy}"
    if not (printed := find_printed_number(right)) and right.number is not None:
        stated += f", which is {format_value(right.value)}"
    value = format_like(evidence.computed, printed)
    if left.quantity and right.quantity and len({*left.printed_units, *right.printed_units}) > 1:
        value += f" {units.format_unit(right.quantity.unit)}"
    order = _RELATION_WORDS.get(relation, "")
    if value == subject:
        message = f"{subject} is not {order}{stated}"
    else:
        message = f"{subject} is {value}, {'which is ' if order else ''}not {order}{stated}"
    bindings = left.scope.bindings
    names = [name for name in left.symbols if name in bindings][:_MAX_GIVEN_COUNT]
    if names and names != [normalize_symbol(subject)]:
        givens = (f"{name} = {format_value(get_magnitude(bindings[name].value))}" for name in names)
        message += f" (with {', '.join(givens)})"
    return message
