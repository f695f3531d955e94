"""Arithmetic on values that have units. It converts, or raises `UnitMismatchError`."""

from collections.abc import Callable, Sequence

from flint import arb, fmpq
from msgspec import Struct

from deckproof.expr import units
from deckproof.expr.library.operators import multiply_values
from deckproof.expr.syntax.tokens import Relation
from deckproof.expr.syntax.tree import Operator, Unit
from deckproof.expr.values import Value, as_float

_SAME_UNIT_FUNCTIONS = frozenset(
    (Operator.ADD, Operator.PLUS_MINUS, Operator.VECTOR, *"min max sum mean median std".split())
) | {"if"}
# The arguments have one unit, and the result has none.
_COMPARING_FUNCTIONS = frozenset((*Relation, "argmin", "argmax"))
_QUOTIENTS = frozenset((Operator.DIVIDE, Operator.ELEMENTWISE_DIVIDE))
_PRODUCTS = _QUOTIENTS | frozenset(
    (Operator.MULTIPLY, Operator.ELEMENTWISE_MULTIPLY, Operator.CROSS, Operator.OUTER_PRODUCT)
)
_POWERS = Operator.POWER, Operator.ELEMENTWISE_POWER
# The result has the unit of the first argument.
_UNIT_PRESERVING_FUNCTIONS = frozenset(
    (Operator.NEGATE, Operator.REVERSE, Operator.BARS, Operator.TRANSPOSE, "abs", "norm", "round")
) | {Operator.TRUNCATED_DECIMAL, Operator.PARTS_PER, Operator.SCALE, "floor", "ceil", "pstd"}
_ROOT_DEGREES = {"sqrt": 2, "cbrt": 3}
# As in ½mv² and ⁴⁄₃πr³. Unlike other factors, these are never a measurement.
_FORMULA_COEFFICIENTS = frozenset(fmpq(*pair) for pair in ((1, 2), (1, 3), (2, 3), (4, 3), (1, 12)))


class Quantity(Struct, frozen=True):
    """A value with a unit, which is `()` once all units have cancelled."""

    value: Value
    unit: Unit
    # A unit was a word or a currency, as in school arithmetic, where rates omit their "per".
    is_informal: bool = False
    # A factor had no unit, and may be a measurement whose unit is omitted: (2 kg)(9.8).
    has_bare_factor: bool = False

    def convert_to(self, target: Unit) -> Value:
        """Return the value in the unit `target`."""
        if target == self.unit:
            return self.value
        return multiply_values(self.value, units.get_conversion_factor(self.unit, target))


type Operand = Value | Quantity


def get_magnitude(operand: Operand) -> Value:
    """Return the value of `operand` in its own unit."""
    return operand.value if isinstance(operand, Quantity) else operand


def attach_unit(operand: Operand, unit: Unit, *, is_informal: bool) -> Quantity:
    """Return `operand` multiplied by `unit`."""
    if not isinstance(operand, Quantity):
        return Quantity(operand, unit, is_informal)
    product = units.multiply_units(operand.unit, unit)
    is_informal |= operand.is_informal
    return Quantity(operand.value, product, is_informal, operand.has_bare_factor)


def apply_to_quantities(
    name: str, arguments: Sequence[Operand], apply_function: Callable[[str, list[Value]], Value]
) -> Operand:
    """Return the function `name` of `arguments`, using `apply_function` for their magnitudes."""
    quantities = [argument for argument in arguments if isinstance(argument, Quantity)]
    magnitudes = [*map(get_magnitude, arguments)]
    has_bare_factor = any(quantity.has_bare_factor for quantity in quantities)
    unit, is_first_only = quantities[0].unit, len(quantities) == 1 and quantities[0] is arguments[0]
    if name in _COMPARING_FUNCTIONS:
        return apply_function(name, _convert_arguments(arguments, units.simplify_unit(unit)))
    if name in _SAME_UNIT_FUNCTIONS:
        # A term without a unit is in the unit of the first term that has one.
        magnitudes = _convert_arguments(arguments, unit)
    elif name in _PRODUCTS:
        unit = _get_product_unit(name, *arguments)
        has_bare_factor |= any(map(_may_omit_unit, arguments))
    elif is_first_only and name in (*_POWERS, Operator.ROOT, *_ROOT_DEGREES):
        degree = _ROOT_DEGREES.get(name) or as_float(magnitudes[1])
        unit = units.multiply_units((), unit, degree if name in _POWERS else 1 / degree)
    elif name == "radians":
        return quantities[0].convert_to(())  # its own unit overrides the card's convention
    elif not (is_first_only and name in _UNIT_PRESERVING_FUNCTIONS):
        return apply_function(name, _convert_arguments(arguments, ()))
    is_informal = any(quantity.is_informal for quantity in quantities)
    return Quantity(apply_function(name, magnitudes), unit, is_informal, has_bare_factor)


def _convert_arguments(arguments: Sequence[Operand], unit: Unit) -> list[Value]:
    return [item.convert_to(unit) if isinstance(item, Quantity) else item for item in arguments]


def _get_product_unit(operator: str, left: Operand, right: Operand) -> Unit:
    first, second = (item.unit if isinstance(item, Quantity) else () for item in (left, right))
    if operator in _QUOTIENTS:
        return units.multiply_units(first, second, -1)
    # In 4 hours × $15 the price is per hour.
    for price, amount in ((first, second), (second, first)):
        is_price = len(price) == 1 and price[0][0] in units.CURRENCIES
        if is_price and all(name not in units.CURRENCIES and power > 0 for name, power in amount):
            return price
    return units.multiply_units(first, second)


def _may_omit_unit(factor: Operand) -> bool:
    if isinstance(factor, fmpq):
        return factor not in _FORMULA_COEFFICIENTS
    return not isinstance(factor, Quantity | arb)
