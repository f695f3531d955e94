"""Whether a failed link holds in another notation: other units, scales, bases or moduli."""

import re
import string
from collections.abc import Iterator, Sequence
from itertools import product

from flint import fmpq

from deckproof.claims.compare.comparison import Comparison
from deckproof.claims.compare.conversion import METRIC_FACTORS, has_scale
from deckproof.claims.conventions import get_scales
from deckproof.claims.extract import words
from deckproof.claims.suppress.link import Link
from deckproof.expr.evaluate import Evaluation, try_evaluate
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.numbers import HALF, Number, from_ratio, is_exact_integer, is_near
from deckproof.expr.syntax.tokens import Relation
from deckproof.expr.syntax.tree import Operator, contains_call, find_literals, get_children, is_call
from deckproof.expr.units import CURRENCIES, get_base_unit_factor

# How many of a unit make the larger one that a bare quotient may be in.
_UNITS_PER_LARGER = {
    "second": (60, 3600),
    "minute": (60,),
    "hour": (24,),
    "day": (360, 365),
    "week": (52,),
    "month": (12,),
    "cent": (100,),
    "penny": (100,),
}
# Chemists work in grams and litres, not in kilograms and cubic metres.
_BASE_UNIT_FACTORS = fmpq(1), fmpq(1000), fmpq(1, 1000)
# In characters: where a modulus is looked for, and how near a `\pmod` is part of the link.
_MODULUS_LOOKBEHIND, _MODULUS_LOOKAHEAD, _MAX_MODULUS_GAP = 300, 100, 10
# A larger share than this is no misreading of a table of Φ.
_MAX_TABLE_ERROR = fmpq(1, 3)
_THOUSANDS = tuple(fmpq(1000) ** power for power in (-2, -1, 1, 2))
# Amounts in thousands are rounded, so they agree with the full amount only this closely.
_SCALED_SHARE = fmpq(1, 200)
_PMOD = re.compile(r"(?:\s|\\[,; ])*\\pmod")
_PERCENTAGE = re.compile(r"([\d.]++)\x03? ?\\?%")
_ARITHMETIC = Operator.ADD, Operator.MULTIPLY, Operator.CROSS, Operator.DIVIDE


def is_running_calculation(link: Link) -> bool:
    """Return whether `link` is the first of `3 + 4 = 7 × 2 = 14`, typed as on a calculator."""
    # `2 × 3 × 4 = 2 × 3 = 6; 6 × 4 = 24` starts on a part of the calculation.
    left, right = link.excerpts
    if left.startswith(f"{right} ") and len(link.right.literals) > 1:
        return True
    if link.is_last or find_printed_number(link.left):
        return False
    node = link.right.tree
    while is_call(node, *_ARITHMETIC):
        node = get_children(node)[0]
    start = try_evaluate(node, link.right.scope)
    if not start or node is link.right.tree or not find_printed_number(start):
        return False
    # In `4 × 3 = 12 + 1 = 13` nothing else accounts for the 12; in `a = (12 + 1) × 2` brackets do.
    if link.field.text[link.sides[1].start] in "([\\":
        return False
    return Comparison(link.left, Relation.EQUAL, start, link.operands).is_satisfied()


def has_other_unit(link: Link) -> bool:
    """Return whether `link` is like `12/4000 = 3 mA` or `300/1200 = 3 months`."""
    source, target = link.left.quantity, link.right.quantity
    if not link.numbers or (source and target and not _has_operand_without_unit(link)):
        return False
    factors: list[Number] = [fmpq(10**6)] if link.sides[1].labels[-1:] == ("ppm",) else []
    factors += (1 / factor for factor in _find_unit_factors(link.right))
    factors += _find_unit_factors(link.left)
    computed = link.numbers[0]
    return any(factor != 1 and link.is_plausible_with(computed * factor) for factor in factors)


def has_mixed_unknown_units(link: Link) -> bool:
    """Return whether `link` is like `2 Mpc + 3 kpc = 5 Mpc`, whose units cannot be converted."""
    first, second = link.sides
    return len(first.unknown_units | second.unknown_units) > 1


def _has_operand_without_unit(link: Link) -> bool:
    """Return whether `link` is like `5 / 250 Ω = 20 mA`, where the 5 must have a unit too."""
    comparison = link.compare_left(link.left)
    has_bare_factor = any(
        q and q.has_bare_factor for q in (link.left.quantity, link.right.quantity)
    )
    return has_bare_factor and not comparison.find_conversions(link.left)


def _find_unit_factors(side: Evaluation) -> Iterator[Number]:
    """Yield the factors from each unit of `side` to those that a bare number may be in."""
    for name, power in {pair for unit in side.printed_units for pair in unit}:
        if name in _UNITS_PER_LARGER:
            yield from (fmpq(count) ** int(-power) for count in _UNITS_PER_LARGER[name])
        elif name not in CURRENCIES:
            if (size := get_base_unit_factor(((name, power),))) in METRIC_FACTORS:
                yield from (size * factor for factor in _BASE_UNIT_FACTORS)


def omits_stated_scale(link: Link) -> bool:
    """Return whether `link` holds with a scale or a percent sign that is used elsewhere."""
    if not link.numbers or (has_scale(link.left) and has_scale(link.right)):
        return False
    own_text = link.field.text[link.start : link.unit_end]
    factors = [fmpq(scale) ** sign for scale in _find_scales(link, own_text) for sign in (1, -1)]
    if any(link.compare_left(left).is_plausible() for left in _scale_terms(link.left, factors)):
        return True
    if _omits_percent_sign(link, own_text):
        factors += fmpq(100), fmpq(1, 100)
    return any(link.is_plausible_with(link.numbers[0] * factor) for factor in factors)


def differs_by_thousands(link: Link) -> bool:
    """Return whether the sides of `link` have no scale or unit, and one is in thousands."""
    if not link.numbers or has_scale(link.left) or has_scale(link.right):
        return False
    if link.left.unit_names - CURRENCIES and link.right.unit_names - CURRENCIES:
        return False
    computed, stated = link.numbers
    return any(is_near(computed * scale, stated, _SCALED_SHARE) for scale in _THOUSANDS)


def _find_scales(link: Link, own_text: str) -> set[int]:
    """Return the scales that the card uses. A suffix in `own_text` alone is no evidence."""
    conventions, literals = link.card.conventions, link.left.literals
    scales = set(conventions.declared_scales)
    if len(conventions.scale_suffixes) > len(words.SCALE_SUFFIX.findall(own_text)):
        scales |= get_scales(conventions.scale_suffixes)
    if literals and link.operands.is_in_question(1000 * literals[0].numeral.value):
        scales.add(1000)
    return scales


def _scale_terms(side: Evaluation, factors: Sequence[Number]) -> Iterator[Evaluation]:
    """Yield the sum `side` with one term rescaled, as for dollars beside totals in thousands."""
    for term in get_children(side.tree) if is_call(side.tree, Operator.ADD) else ():
        for literal, factor in product(find_literals(term)[:1], factors):
            yield side.override({literal.start: from_ratio(literal.numeral.ratio) * factor})


def _omits_percent_sign(link: Link, own_text: str) -> bool:
    """Return whether an operand of `link` is a percentage on the card outside `own_text`."""
    operands = {literal.text for literal in link.left.literals}
    percentages = {*_PERCENTAGE.findall(link.card.text.replace(own_text, ""))}
    percentages |= {text.rstrip("0") for text in percentages}
    return "100" not in operands and not operands.isdisjoint(percentages)


def has_other_phi(link: Link) -> bool:
    """Return whether `link` calculates a Φ that may not be the normal distribution function."""
    has_phi = any(contains_call(side.tree, "Φ", "Phi") for side in (link.left, link.right))
    if not has_phi or not link.numbers or words.NORMAL_CDF.search(link.card.text):
        return False
    is_number = find_printed_number(link.right) or find_printed_number(link.left)
    return not (is_number and is_near(*link.numbers, _MAX_TABLE_ERROR))


def is_relative_change(link: Link) -> bool:
    """Return whether `link` is like `24,261 / 22,929 = 5.8%`, which gives a ratio as a change."""
    printed = find_printed_number(link.right)
    if not (printed and printed.is_percent and is_call(link.left.tree, Operator.DIVIDE)):
        return False
    return (
        link.numbers is not None
        and link.numbers[0] > HALF
        and link.is_plausible_with(link.numbers[0] - 1)
    )


def may_be_in_other_base(link: Link) -> bool:
    """Return whether the card names a base in which the operands of `link` have other values."""
    bases = link.card.conventions.number_bases
    if not (bases and link.numbers) or find_printed_number(link.left):
        return False
    others = (_evaluate_in_base(link.left, base) for base in bases)
    return any(other and other.value != link.left.value for other in others)


def is_modular_or_in_other_base(link: Link) -> bool:
    """Return whether `link` holds on a clock, or with a modulus or a base that the card names."""
    left, right = link.left.value, link.right.value
    if not (is_exact_integer(left) and is_exact_integer(right)):
        return bool(_PMOD.match(link.field.text, link.end))
    difference = int(left - right)
    is_hour = 0 <= right <= 24 and difference % 12 == 0
    if 0 <= right < 10 and difference % 10 == 0 and words.LAST_DIGIT.search(link.card.text):
        return True
    if (is_hour and words.TIME_OF_DAY.search(link.card.text)) or _has_modulus(link, difference):
        return True
    return any(_is_true_in_base(link, base) for base in link.card.conventions.number_bases)


def _has_modulus(link: Link, difference: int) -> bool:
    r"""Return whether a stated modulus divides `difference`, or `link` has a `\pmod{n}`."""
    window = max(0, link.start - _MODULUS_LOOKBEHIND), link.end + _MODULUS_LOOKAHEAD
    nearby = [*words.MODULUS.finditer(link.field.text, *window)]
    symbolic = (match for match in nearby if not match[1] and match[0].startswith("\\"))
    if any(link.start < match.start() < link.end + _MAX_MODULUS_GAP for match in symbolic):
        return True
    matches = (*nearby, *words.MODULUS.finditer(link.card.question_text))
    moduli = (int(match[1]) for match in matches if match[1])
    return any(modulus > 1 and difference % modulus == 0 for modulus in moduli)


def _is_true_in_base(link: Link, base: int) -> bool:
    """Return whether the sides are equal if either or both are written in `base`."""
    lefts, rights = ([side, _evaluate_in_base(side, base)] for side in (link.left, link.right))
    return any(
        left and right and left.value == right.value for left, right in product(lefts, rights)
    )


def _evaluate_in_base(side: Evaluation, base: int) -> Evaluation | None:
    digits = set(string.digits[:base])
    if not all(digits.issuperset(literal.text) for literal in side.literals):
        return None
    return side.override({n.start: fmpq(int(n.text, base)) for n in side.literals})
