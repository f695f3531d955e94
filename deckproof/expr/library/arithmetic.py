"""Functions of numbers."""

import math
from collections.abc import Callable
from functools import partial, reduce

from flint import arb, fmpq

from deckproof.expr.errors import EvaluationError, LimitExceededError
from deckproof.expr.library.function import (
    EACH_BALL,
    EACH_NUMBER,
    INTEGER,
    NUMBER,
    VALUE,
    Function,
    make_optional,
    make_variadic,
)
from deckproof.expr.library.operators import compute_power
from deckproof.expr.numbers import (
    HALF,
    MAX_BIT_LENGTH,
    Number,
    absolute,
    get_sign,
    is_precise,
    require_finite,
    round_down,
)
from deckproof.expr.values import Value, as_integer, as_numbers

_MAX_FACTORIAL = 1_400


def _compute_factorial(n: Number) -> Number:
    if (count := as_integer(n)) < 0:
        raise EvaluationError("the factorial of a negative number is outside its domain")
    if count <= _MAX_FACTORIAL:
        return fmpq(math.factorial(count))
    if isinstance(n, fmpq):
        raise LimitExceededError(f"a factorial is larger than {_MAX_FACTORIAL:,}!")
    return n.fac()  # limits and series pass a ball


def _count_selections(count: Callable[[int, int], int], total: int, chosen: int) -> int:
    if min(total, chosen) < 0:
        raise EvaluationError("a count cannot be negative")
    factor_count = min(chosen, total - chosen) if count is math.comb else chosen
    if factor_count * total.bit_length() > 10 * MAX_BIT_LENGTH:
        raise LimitExceededError(f"a count has more than {MAX_BIT_LENGTH:,} bits")
    return count(total, chosen)


def _compute_lcm(*numbers: int) -> int:
    return reduce(lambda a, b: as_integer(require_finite(fmpq(math.lcm(a, b)))), numbers)


def _compute_logarithm(x: arb, base: Number | None = None) -> arb:
    return x.log() if base is None else x.log() / arb(base).log()


def _compute_arcsine(x: arb) -> arb:
    # A ball around ±1, such as sin(π/2), reaches outside the domain.
    if not get_sign(abs(x) - 1) and is_precise(x):
        return arb(get_sign(x) * arb.pi() / 2, 2 * x.rad().sqrt())
    return x.asin()


def _compute_arccosine(x: arb) -> arb:
    return arb.pi() / 2 - _compute_arcsine(x)


def _round_half_away(x: Number, decimal_count: int = 0) -> Number:
    scale = compute_power(fmpq(10), fmpq(decimal_count))
    return get_sign(x) * round_down(absolute(x) * scale + HALF) / scale


def _select_extreme(select: Callable[[list[Number]], Number], *items: Value) -> Number:
    return select(as_numbers(*items))


def _define_real_function(names: str, help: str, implementation: Callable[[arb], arb]) -> Function:
    return Function(names, help, implementation, x=EACH_BALL)


FUNCTIONS = (
    Function("sqrt", "Square root", lambda x: compute_power(x, HALF), x=EACH_NUMBER),
    Function("cbrt", "Cube root", lambda x: compute_power(x, fmpq(1, 3)), x=EACH_NUMBER),
    _define_real_function("exp", "e to the power x", arb.exp),
    _define_real_function("ln", "Natural logarithm", arb.log),
    Function("log", "Logarithm", _compute_logarithm, x=EACH_BALL, base=make_optional(NUMBER)),
    _define_real_function("lg", "Logarithm to base 10", lambda x: x.log() / arb(10).log()),
    _define_real_function("sin", "Sine", arb.sin),
    _define_real_function("cos", "Cosine", arb.cos),
    _define_real_function("tan", "Tangent", arb.tan),
    _define_real_function("cot", "Cotangent", arb.cot),
    _define_real_function("sec", "Secant", arb.sec),
    _define_real_function("csc", "Cosecant", arb.csc),
    _define_real_function("arcsin", "Inverse sine", _compute_arcsine),
    _define_real_function("arccos", "Inverse cosine", _compute_arccosine),
    _define_real_function("arctan", "Inverse tangent", arb.atan),
    _define_real_function("arccot", "Inverse cotangent", lambda x: arb.pi() / 2 - x.atan()),
    _define_real_function("arcsec", "Inverse secant", lambda x: _compute_arccosine(1 / x)),
    _define_real_function("arccsc", "Inverse cosecant", lambda x: _compute_arcsine(1 / x)),
    _define_real_function("sinh", "Hyperbolic sine", arb.sinh),
    _define_real_function("cosh", "Hyperbolic cosine", arb.cosh),
    _define_real_function("tanh", "Hyperbolic tangent", arb.tanh),
    _define_real_function("coth", "Hyperbolic cotangent", arb.coth),
    _define_real_function("sech", "Hyperbolic secant", arb.sech),
    _define_real_function("csch", "Hyperbolic cosecant", arb.csch),
    _define_real_function("arcsinh arsinh", "Inverse of sinh", arb.asinh),
    _define_real_function("arccosh arcosh", "Inverse of cosh", arb.acosh),
    _define_real_function("arctanh artanh", "Inverse of tanh", arb.atanh),
    _define_real_function("arccoth", "Inverse of coth", lambda x: (1 / x).atanh()),
    _define_real_function("arcsech", "Inverse of sech", lambda x: (1 / x).acosh()),
    _define_real_function("arccsch", "Inverse of csch", lambda x: (1 / x).asinh()),
    Function("abs", "Absolute value", abs, x=VALUE),
    Function("floor", "Rounds down", round_down, x=EACH_NUMBER),
    Function("ceil", "Rounds up", lambda x: -round_down(-x), x=EACH_NUMBER),
    Function(
        "round",
        "Rounds, with halves away from zero",
        _round_half_away,
        x=EACH_NUMBER,
        places=make_optional(INTEGER),
    ),
    Function("factorial", "n!", _compute_factorial, n=EACH_NUMBER),
    *(
        Function(name, help, partial(_count_selections, count), n=INTEGER, k=INTEGER)
        for name, help, count in (
            ("binom", "Ways to choose k of n", math.comb),
            ("perm", "Ways to order k of n", math.perm),
        )
    ),
    Function("gcd", "Greatest common divisor", math.gcd, n=make_variadic(INTEGER)),
    Function("lcm", "Least common multiple", _compute_lcm, n=make_variadic(INTEGER)),
    Function(
        "min",
        "The least, of numbers or a vector",
        partial(_select_extreme, min),
        x=make_variadic(VALUE),
    ),
    Function("max", "The greatest", partial(_select_extreme, max), x=make_variadic(VALUE)),
)
# Only notation reaches these.
INTERNAL_FUNCTIONS = (
    _define_real_function("radians", "30°", lambda x: x * arb.pi() / 180),
    _define_real_function("degrees", "An inverse sine in degrees", lambda x: x * 180 / arb.pi()),
)
