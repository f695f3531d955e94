"""Units of measure. Only a conversion between two different units loads pint."""

from fractions import Fraction
from functools import cache, lru_cache

from flint import arb, fmpq
lazy from pint import UnitRegistry
lazy from pint.util import UnitsContainer

from deckproof.expr.errors import EvaluationError
from deckproof.expr.numbers import ONE, Number, to_ball, to_rational
from deckproof.expr.syntax.tree import Unit

# Each currency has a dimension of its own, since exchange rates are not constants.
_CURRENCY_DEFINITIONS = {
    "dollar": "[dollars]",
    "cent": "dollar / 100",
    "nickel": "dollar / 20",
    "dime": "dollar / 10",
    "sterling": "[sterling]",
    "penny": "sterling / 100",
    "euro": "[euros]",
    "yen": "[yen]",
    "rupee": "[rupees]",
}
CURRENCIES = frozenset(_CURRENCY_DEFINITIONS)
# In arithmetic a temperature is a difference. These are the scales that it can be a point on.
_TEMPERATURE_SCALES: dict[Unit, str] = {
    ((name, 1),): name.removeprefix("delta_") for name in ("delta_degC", "delta_degF", "kelvin")
}


class UnitMismatchError(EvaluationError):
    """Raised when `source` and `target` have different dimensions."""

    def __init__(self, source: Unit, target: Unit) -> None:
        super().__init__(f"{format_unit(source)} cannot be converted to {format_unit(target)}")


def multiply_units(first: Unit, second: Unit, power: float = 1) -> Unit:
    """Return `first` times `second` raised to `power`."""
    exponents = dict(first)
    for name, exponent in second:
        exponents[name] = exponents.get(name, 0) + exponent * power
    return tuple(sorted(pair for pair in exponents.items() if pair[1]))


@lru_cache(maxsize=1024)
def find_conversion_factor(source: Unit, target: Unit) -> Number | None:
    """Return how many of `target` make one of `source`, or None if their dimensions differ."""
    if source == target:
        return ONE
    ratio = multiply_units(source, target, -1)
    if all(name in ("degree", "radian") for name, _ in ratio):
        return (arb.pi() / 180) ** dict(ratio).get("degree", 0)
    is_dimensionless = not _load_registry().get_dimensionality(_to_pint(ratio))
    return get_base_unit_factor(ratio) if is_dimensionless else None


def get_conversion_factor(source: Unit, target: Unit) -> Number:
    """Return how many of `target` make one of `source`, or raise `UnitMismatchError`."""
    if (factor := find_conversion_factor(source, target)) is None:
        raise UnitMismatchError(source, target)
    return factor


@lru_cache(maxsize=1024)
def get_base_unit_factor(unit: Unit) -> Number:
    """Return the size of `unit` in SI base units."""
    size = _load_registry().get_base_units(_to_pint(unit))[0]
    return to_ball(size) if isinstance(size, float) else to_rational(size)


def find_temperature_offset(source: Unit, target: Unit) -> fmpq | None:
    """Return the zero of the scale `source` on the scale `target`, or None for other units."""
    if source == target or not _TEMPERATURE_SCALES.keys() >= {source, target}:
        return None
    scales = _TEMPERATURE_SCALES[source], _TEMPERATURE_SCALES[target]
    return to_rational(_load_registry().convert(Fraction(0), *scales))


def simplify_unit(unit: Unit) -> Unit:
    """Return `unit` with one name for each dimension: km/h × min becomes km."""
    simplified: Unit = ()
    for name, exponent in unit:
        alike = (n for n, _ in simplified if find_conversion_factor(((name, 1),), ((n, 1),)))
        simplified = multiply_units(simplified, ((next(alike, name), exponent),))
    return simplified


def format_unit(unit: Unit) -> str:
    """Return `unit` in symbols, such as `km/h`."""
    if not unit:
        return "a pure number"
    registry = _load_registry()
    return f"{registry.Unit(UnitsContainer({registry.get_name(n): e for n, e in unit})):~P}"


def _to_pint(unit: Unit) -> UnitsContainer:
    registry = _load_registry()
    return registry.UnitsContainer(
        {registry.get_name(name): Fraction(power).limit_denominator(100) for name, power in unit}
    )


@cache
def _load_registry() -> UnitRegistry[Fraction]:
    registry: UnitRegistry[Fraction] = UnitRegistry(on_redefinition="ignore", non_int_type=Fraction)
    for name, definition in _CURRENCY_DEFINITIONS.items():
        registry.define(f"{name} = {definition}")
    return registry
