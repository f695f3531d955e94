"""Explains a result that is not right as printed by rounding, or recognizes it as a typo."""

from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq
lazy from rapidfuzz.distance import OSA

from deckproof.claims.compare.conversion import Conversion, has_scale
from deckproof.claims.compare.operands import OperandIndex
from deckproof.claims.verdict import Explanation
from deckproof.expr.evaluate import Evaluation
from deckproof.expr.intervals import (
    Interval,
    PrintedNumber,
    find_printed_number,
    perturb_literal,
    perturb_symbols,
    propagate_uncertainty,
)
from deckproof.expr.numbers import (
    HALF,
    ZERO,
    Number,
    absolute,
    find_integer,
    from_ratio,
    get_sign,
    is_near,
    may_be_within,
    round_down,
    to_rational,
)
from deckproof.expr.syntax.numerals import Numeral
from deckproof.expr.syntax.tokens import EQUALITIES, Relation
from deckproof.expr.syntax.tree import Call, Literal, Operator, is_call, walk_tree
from deckproof.expr.values import as_number, to_cells

# The largest relative differences of a note and of an estimate.
_MINOR_DIFFERENCE, _ROUGH_DIFFERENCE = fmpq(1, 100), fmpq(15, 100)
# About √10: the largest ratio in an estimate such as 2^127 ≈ 10^38.
_ORDER_RATIO = fmpq(16, 5)
# What rounding in steps that are not shown can add up to.
_NEGLIGIBLE_DIFFERENCE = fmpq(1, 5000)
# Within this, the trailing zeros of a result that needs no rounding may still be placeholders.
_PLACEHOLDER_DIFFERENCE = fmpq(1, 250)
# In units of the last printed digit.
_MINOR_STEP_COUNT, _MAX_STEP_COUNT = 5, 10
# A number with this many digits is seldom exact, and a shorter one often is.
_LONG_DIGIT_COUNT = 4
_MAX_NAMED_OPERAND_COUNT, _MAX_DIGIT_COUNT = 3, 40


class _Difference(NamedTuple):
    """The cells of the two sides, in the unit of the result."""

    computed: list[Number]
    stated: list[Number]

    @property
    def gaps(self) -> list[Number]:
        return [absolute(a - b) for a, b in zip(self.computed, self.stated, strict=True)]

    def is_within(self, share: Number) -> bool:
        return all(
            gap <= share * absolute(x) for gap, x in zip(self.gaps, self.stated, strict=True)
        )

    def has_same_order(self) -> bool:
        pairs = zip(self.computed, self.stated, strict=True)
        return all(a * _ORDER_RATIO > b and b * _ORDER_RATIO > a for a, b in pairs)


def explain_rounding(
    left: Evaluation,
    relation: Relation,
    right: Evaluation,
    conversion: Conversion,
    operands: OperandIndex,
) -> Explanation | None:
    """Return the simplest rounding that accounts for the difference between the sides, if any."""
    difference = _Difference(to_cells(conversion.apply(left.value)), to_cells(right.value))
    if relation is Relation.NOT_EQUAL or not any(gap > 0 for gap in difference.gaps):
        return None
    if relation in EQUALITIES and (printed := find_printed_number(right)):
        return _explain_number(left, relation, printed, difference, conversion, operands)
    is_minor = difference.is_within(_MINOR_DIFFERENCE)
    results = _find_rounded_results(right, left, operands)
    rounded = _find_rounded_operands(left, operands, is_step=len(difference.stated) == 1)
    ranges = _propagate_rounding(right, results, may_be_truncated=True)
    if _can_reach_ranges(left, rounded, conversion, ranges):
        return Explanation(_describe_rounded_operands(rounded + results), is_minor)
    if difference.is_within(_NEGLIGIBLE_DIFFERENCE) and any(n.numeral.is_decimal for n in results):
        return Explanation("only its last digits differ", is_minor=True)
    if relation is not Relation.APPROXIMATELY_EQUAL:
        return None
    if is_call(right.tree, Operator.POWER) and difference.has_same_order():
        return Explanation("it is only an order of magnitude", is_minor=True)
    is_estimate = difference.is_within(_ROUGH_DIFFERENCE)
    return Explanation("it is only a rough estimate", is_minor) if is_estimate else None


def _explain_number(
    left: Evaluation,
    relation: Relation,
    printed: PrintedNumber,
    difference: _Difference,
    conversion: Conversion,
    operands: OperandIndex,
) -> Explanation | None:
    """Explain a result that is the one number `printed`."""
    computed, stated, gap = difference.computed[0], difference.stated[0], difference.gaps[0]
    if _is_sign_or_scale_error(computed, stated, printed.step):
        return None
    is_last_digit = len(printed.numeral.digits) > 1 and gap < _MINOR_STEP_COUNT * printed.step
    is_minor = is_last_digit or difference.is_within(_MINOR_DIFFERENCE)
    is_zero = not get_sign(stated) and printed.numeral.is_decimal
    margin: Number = ZERO
    for text, margin in _find_roundings(computed, stated, printed, relation):
        if may_be_within(computed, stated, margin):
            return Explanation(text, is_minor or is_zero or difference.is_within(_ROUGH_DIFFERENCE))
    rounded = _find_rounded_operands(left, operands, is_step=False)
    if _can_reach_ranges(left, rounded, conversion, [Interval.from_radius(stated, margin)]):
        return Explanation(_describe_rounded_operands(rounded), is_minor)
    return _explain_last_digit(left, computed, gap, printed, operands)


def _can_reach_ranges(
    side: Evaluation, rounded: list[Literal], conversion: Conversion, ranges: list[Interval]
) -> bool:
    """Return whether each cell of `side` can be in its range, if its `rounded` literals vary."""
    converted = [
        Interval(as_number(conversion.apply(low)), as_number(conversion.apply(high)))
        for low, high in _propagate_rounding(side, rounded)
    ]
    return all(map(Interval.overlaps, converted, ranges, strict=True))


def _describe_rounded_operands(literals: list[Literal]) -> str:
    texts = [*dict.fromkeys(literal.text.replace("{,}", ",") for literal in literals)]
    names = " or ".join(texts[:_MAX_NAMED_OPERAND_COUNT]) or "a number in it"
    return f"it holds if {names} was rounded"


def _find_rounded_operands(
    side: Evaluation, operands: OperandIndex, *, is_step: bool
) -> list[Literal]:
    # A lone number is a rounded result too, as in 0.85 = 85.3%.
    if (printed := find_printed_number(side)) and printed.numeral.is_decimal:
        return [] if operands.is_exact_result(printed.numeral) else side.literals
    # A step of the working has more digits than a short rounded operand would justify.
    literals = (n for n in side.literals if not is_step or len(n.numeral.digits) > 2)
    return [literal for literal in literals if operands.may_be_rounded(literal.numeral)]


def _find_rounded_results(
    step: Evaluation, calculation: Evaluation, operands: OperandIndex
) -> list[Literal]:
    """Return the numbers in `step`, a list or a partial result of `calculation`, that are new."""
    if _is_exact_fraction(step):
        return []
    old = {literal.numeral.ratio for literal in calculation.literals}
    new = [literal for literal in step.literals if literal.numeral.ratio not in old]
    if len(to_cells(step.value)) > 1:
        return new
    # An amount such as $139K is usually rounded.
    min_digit_count = _LONG_DIGIT_COUNT - 1 if has_scale(step) else _LONG_DIGIT_COUNT
    return [
        literal
        for literal in new
        if literal.numeral.significant_count >= min_digit_count
        or operands.may_be_rounded(literal.numeral)
    ]


def _is_exact_fraction(side: Evaluation) -> bool:
    is_fraction = is_call(side.tree, Operator.DIVIDE) and len(side.literals) == 2
    return is_fraction and not any(
        n.numeral.is_decimal or n.numeral.is_grouped for n in side.literals
    )


def _propagate_rounding(
    side: Evaluation, literals: list[Literal], *, may_be_truncated: bool = False
) -> list[Interval]:
    printed = (literal for literal in literals if literal.start not in side.overrides)
    perturbations = (perturb_literal(n, may_be_truncated=may_be_truncated) for n in printed)
    return propagate_uncertainty(side, [*perturbations, *perturb_symbols(side)])


def _find_roundings(
    computed: Number, stated: Number, printed: PrintedNumber, relation: Relation
) -> Iterator[tuple[str, Number]]:
    """Yield each way in which `printed` may have been rounded, by the error that it allows."""
    step, numeral = printed.step, printed.numeral
    if get_sign(stated) and absolute(computed - stated) >= absolute(computed) * HALF:
        return
    yield "it is rounded coarsely", step * HALF
    needs_rounding = bool(get_sign(stated)) and _needs_rounding(computed, step)
    if needs_rounding and absolute(stated) < absolute(computed):
        yield "it is truncated, not rounded", step
    elif needs_rounding and (not numeral.is_decimal or len(numeral.digits) >= _LONG_DIGIT_COUNT):
        yield "it is rounded up", step
    if not (zero_count := len(numeral.digits) - numeral.significant_count):
        return
    is_close = needs_rounding or is_near(stated, computed, _PLACEHOLDER_DIFFERENCE)
    if (is_close and numeral.significant_count > 1) or relation is Relation.APPROXIMATELY_EQUAL:
        yield "it holds if its trailing zeros are not significant", step * 10**zero_count * HALF


def _explain_last_digit(
    left: Evaluation, computed: Number, gap: Number, printed: PrintedNumber, operands: OperandIndex
) -> Explanation | None:
    """Explain a long result that differs only as rounding that is not shown would make it."""
    calls = (node.function for node in walk_tree(left.tree) if isinstance(node, Call))
    is_sum = all(function in (Operator.ADD, Operator.NEGATE) for function in calls)
    digit_count = len(printed.numeral.digits)
    if is_sum and digit_count > 2 and gap == printed.step:
        if any(operands.is_derived(literal.numeral) for literal in left.literals):
            return Explanation("it holds if its terms were rounded", is_minor=True)
    if not _needs_rounding(computed, printed.step) and (is_sum or not printed.numeral.is_decimal):
        return None
    is_very_long = digit_count > _LONG_DIGIT_COUNT
    max_gap = printed.step * (_MAX_STEP_COUNT if is_very_long else _MINOR_STEP_COUNT)
    if digit_count < _LONG_DIGIT_COUNT or gap > max_gap:
        return None
    # Rounding does not swap digits: 1628.98 for 1628.89 is a typo.
    expected = _round_to_digits(absolute(computed), printed.step)
    if gap >= 2 * printed.step and sorted(expected) == sorted(printed.numeral.digits):
        return None
    return Explanation("only its last digit differs", is_very_long or gap < 2 * printed.step)


def _round_to_digits(value: Number, step: Number) -> str:
    """Return the digits of the positive `value`, printed to `step`."""
    return str(round_down(value / step + HALF))


def _needs_rounding(computed: Number, step: Number) -> bool:
    return step > 0 and find_integer(computed / step) is None


def is_digit_typo(numeral: Numeral, correct: Number) -> bool:
    """Return whether `numeral` is `correct` but for one digit, a swap of two, or the point."""
    step, digits = to_rational(numeral.step), numeral.digits
    if len(digits) < 2 or not (step > 0 and correct > 0) or correct > step * 10**_MAX_DIGIT_COUNT:
        return False
    value = from_ratio(numeral.ratio)
    expected = _round_to_digits(correct, step)
    if len(expected) != len(digits):
        return _has_shifted_point(correct, value, step, max_shift=1)
    return OSA.distance(digits, expected) == 1 and not absolute(correct - value) < step


def _is_sign_or_scale_error(computed: Number, stated: Number, step: Number) -> bool:
    """Return whether `stated`, printed to `step`, has only the wrong sign or power of ten."""
    if not get_sign(computed) or not get_sign(stated):
        return False
    if may_be_within(absolute(computed), absolute(stated), step * HALF):
        return get_sign(computed) != get_sign(stated)
    return _has_shifted_point(absolute(computed), absolute(stated), step, max_shift=3)


def _has_shifted_point(correct: Number, stated: Number, step: Number, *, max_shift: int) -> bool:
    shifts = (shift for shift in range(-max_shift, max_shift + 1) if shift)
    return any(absolute(correct * fmpq(10) ** shift - stated) <= step * HALF for shift in shifts)
