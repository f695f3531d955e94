"""Whether the sides of a failed link are too different to be meant as one number.

An error in arithmetic usually leaves the result near the right value, or is one typo. Text that
is misread gives unrelated values.
"""

from flint import fmpq

from deckproof.claims.compare.comparison import Comparison
from deckproof.claims.compare.conversion import has_scale
from deckproof.claims.compare.repairs import can_repair_operand, can_repair_operator
from deckproof.claims.extract.chains import Side
from deckproof.claims.extract.units import CURRENCY_UNITS
from deckproof.claims.suppress.link import Link
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.numbers import get_sign

_MAX_RELATED_RATIO = 10
# What a wrong sign, point or percent sign does to a result.
_RESULT_FACTORS = tuple(map(fmpq, ("-1", "10", "1/10", "100", "1/100")))


def has_unrelated_sides(link: Link) -> bool:
    """Return whether `link` is like `336 × 336 = 576 tokens`, where words may give the relation."""
    if not link.numbers or not _may_be_name(link):
        return False
    computed, stated = link.numbers
    if not get_sign(computed) or not get_sign(stated):
        return False
    if computed / stated * _MAX_RELATED_RATIO > 1 and stated / computed * _MAX_RELATED_RATIO > 1:
        return False
    if any(link.is_plausible_with(computed * factor) for factor in _RESULT_FACTORS):
        return False
    calculation, result = sorted((link.left, link.right), key=lambda side: -len(side.literals))
    comparison = Comparison(calculation, link.relation, result, link.operands)
    return not (can_repair_operator(comparison) or can_repair_operand(comparison))


def _may_be_name(link: Link) -> bool:
    """Return whether the left side is prose that has labels, or is only a pair of short numbers."""
    side, literals = link.sides[0], link.left.literals
    if not side.in_prose or (link.left.quantity and link.right.quantity):
        return False
    # A scale or a percent sign on the result may apply to the operands too.
    printed = find_printed_number(link.right)
    if has_scale(link.right) or (printed and printed.is_percent):
        return False
    is_pair = len(literals) <= 2 and not any(n.numeral.is_grouped for n in literals)
    follows_word = link.text_before.rstrip(" ")[-1:].isalpha()
    return _has_label(side) or (is_pair and (follows_word or _has_label(link.sides[1])))


def _has_label(side: Side) -> bool:
    return any(label and label not in CURRENCY_UNITS for label in side.labels)
