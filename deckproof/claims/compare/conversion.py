"""Expresses the value of a calculation in the unit of its printed result."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

from flint import fmpq

from deckproof.claims.extract.field_text import FieldText
from deckproof.claims.extract.units import find_unit_names
from deckproof.expr import units
from deckproof.expr.errors import EvaluationError
from deckproof.expr.evaluate import Evaluation
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.library.operators import add_values, multiply_values
from deckproof.expr.numbers import ONE, ZERO, Number, compare_numbers
from deckproof.expr.quantities import Quantity
from deckproof.expr.syntax.interpretations import (
    DEGREE,
    INVERSE_TRIGONOMETRIC_FUNCTIONS,
    Interpretation,
    contains_pi,
)
from deckproof.expr.syntax.tree import Unit, UnitNode, contains_call, find_literals, walk_tree
from deckproof.expr.values import Value, as_number

METRIC_FACTORS = [fmpq(10) ** power for power in range(-24, 25) if power]
_MAX_FACTOR_CANDIDATES = 5
_RADIAN: Unit = (("radian", 1),)


class Conversion(NamedTuple):
    """The map from one unit to another."""

    factor: Number = ONE
    offset: Number = ZERO

    def apply(self, value: Value) -> Value:
        """Return `value` in the target unit."""
        scaled = value if self.factor == 1 else multiply_values(value, self.factor)
        return scaled if self.offset == 0 else add_values(scaled, self.offset)


IDENTITY = Conversion()


def has_unit_error(evaluation: Evaluation) -> bool:
    """Return whether `evaluation` has a value only because its units were ignored."""
    return Interpretation.WITHOUT_UNITS in evaluation.toggled


def has_scale(side: Evaluation, scale: int | None = None) -> bool:
    """Return whether `side` has a word such as "million": that of `scale`, if it is given."""
    if scale is None:
        return any(map(is_scale_interpretation, side.open_interpretations))
    return f"{Interpretation.SCALE_AS_UNIT} {scale}" in side.open_interpretations


def is_scale_interpretation(interpretation: str) -> bool:
    """Return whether `interpretation` ignores a word such as "million"."""
    return interpretation.startswith(Interpretation.SCALE_AS_UNIT)


def find_conversions(
    left: Evaluation, right: Evaluation, questions: Sequence[FieldText]
) -> list[Conversion]:
    """Return the conversions from the unit of `left` to that of `right`, if any are valid.

    There are several only if `right` omits its unit, or a bare number may be a conversion factor.
    """
    source, target = left.quantity, right.quantity
    if has_unit_error(left) or has_unit_error(right):
        return []
    if source is None:
        if target and target.unit in (DEGREE, _RADIAN):
            angle_unit = _find_angle_unit(left) or target.unit
            return [Conversion(units.get_conversion_factor(angle_unit, target.unit))]
        return [IDENTITY]
    if target is None:
        return [Conversion(factor) for factor in _find_implied_factors(source, left, right)]
    if source.unit == target.unit:
        return [IDENTITY]
    if (factor := units.find_conversion_factor(source.unit, target.unit)) is None:
        return [IDENTITY] if _omits_rate_unit(source, target, left, questions) else []
    # A lone temperature is a point on its scale. In a calculation it is a difference.
    offset = units.find_temperature_offset(source.unit, target.unit)
    if offset is not None and find_printed_number(left):
        return [Conversion(factor, offset)]
    return [Conversion(factor), IDENTITY] if _shows_factor(left, factor) else [Conversion(factor)]


def _find_angle_unit(side: Evaluation) -> Unit | None:
    """Return the unit of the bare angle `side`, if its notation implies one."""
    if contains_call(side.tree, *INVERSE_TRIGONOMETRIC_FUNCTIONS):
        return DEGREE if side.uses_interpretation(Interpretation.DEGREES) else _RADIAN
    return _RADIAN if contains_pi(side.tree) else None


def _find_implied_factors(
    source: Quantity, left: Evaluation, right: Evaluation
) -> Iterator[Number]:
    """Yield the factor to each unit of `left` that the bare result `right` may be in."""
    targets: list[Unit] = [*left.printed_units]
    if source.unit == DEGREE:
        targets = [()] if contains_pi(right.tree) else [DEGREE, ()]
    elif len(left.unit_names) == 1:
        targets = [source.unit]
    else:
        targets.insert(0, source.unit if source.is_informal else units.simplify_unit(source.unit))
    for target in dict.fromkeys(targets):
        if (factor := units.find_conversion_factor(source.unit, target)) is not None:
            yield factor


def _omits_rate_unit(
    source: Quantity, target: Quantity, left: Evaluation, questions: Sequence[FieldText]
) -> bool:
    """Return whether an operand that omits its unit, or its "per", accounts for the dimensions."""
    is_informal = source.is_informal or target.is_informal
    vouched = {name for field in questions for name in find_unit_names(field.text)}
    if set(target.unit) < set(source.unit):  # 60 miles × 2 hours = 120 miles
        is_price = any(name in units.CURRENCIES for name, _ in target.unit)
        return is_informal and (is_price or any(name in vouched for name, _ in source.unit))
    if set(source.unit) < set(target.unit) and source.unit in left.printed_units:
        # $600 − $200 = $400 per month
        if is_informal and all(power < 0 for _, power in {*target.unit} - {*source.unit}):
            return not find_printed_number(left)
    # In 3 hours × 60 = 180 miles, only the question can vouch for the miles.
    new_names = {name for name, _ in target.unit} - left.unit_names
    is_product = source.has_bare_factor or (is_informal and source.unit not in left.printed_units)
    if not is_product or not new_names or has_convertible_pair(left.unit_names | new_names):
        return False
    return new_names <= vouched


def _shows_factor(left: Evaluation, factor: Number) -> bool:
    """Return whether bare numbers in `left` apply `factor`, as the 60 does in `2 hours × 60`."""
    measured = {id(node.amount) for node in walk_tree(left.tree) if isinstance(node, UnitNode)}
    # The first number is the amount that is converted.
    starts = [n.start for n in find_literals(left.tree)[1:] if id(n) not in measured]
    starts = starts[-_MAX_FACTOR_CANDIDATES:]
    for chosen in (*combinations(starts, 1), *combinations(starts, 2)):
        with suppress(EvaluationError):
            unconverted = as_number(left.override(dict.fromkeys(chosen, ONE)).value)
            if compare_numbers(unconverted * factor, as_number(left.value)) == 0:
                return True
    return False


def has_convertible_pair(names: set[str]) -> bool:
    """Return whether two of the units in `names` can be converted to each other."""
    pairs = combinations([((name, 1.0),) for name in sorted(names)], 2)
    return any(units.find_conversion_factor(*pair) is not None for pair in pairs)
