"""Present values of annuities: n periods at an effective rate i, with m payments a period."""

from flint import arb

from deckproof.expr.library.function import NUMBER, Function, make_optional
from deckproof.expr.library.operators import compute_power
from deckproof.expr.numbers import ONE, Number


def _compute_immediate(n: Number, i: Number, m: Number = ONE) -> Number:
    if i == 0:
        return n
    return (1 - compute_power(1 + i, -n)) / (m * (compute_power(1 + i, 1 / m) - 1))


def _compute_due(n: Number, i: Number, m: Number = ONE) -> Number:
    return _compute_immediate(n, i, m) * compute_power(1 + i, 1 / m)


def _compute_continuous(n: Number, i: Number) -> Number:
    return n if i == 0 else _compute_immediate(n, i) * i / arb(i).log1p()


def _compute_increasing(n: Number, i: Number) -> Number:
    return n * (n + 1) / 2 if i == 0 else (_compute_due(n, i) - n * compute_power(1 + i, -n)) / i


def _compute_decreasing(n: Number, i: Number) -> Number:
    return (n + 1) * _compute_immediate(n, i) - _compute_increasing(n, i)


_TERM = {"n": NUMBER, "i": NUMBER}
_TERM_IN_PARTS = _TERM | {"m": make_optional(NUMBER)}
FUNCTIONS = (
    Function(
        "annuity", "1 at the end of each period, in m parts", _compute_immediate, **_TERM_IN_PARTS
    ),
    Function("annuity_due", "1 at the start of each", _compute_due, **_TERM_IN_PARTS),
    Function("annuity_continuous", "1 a period, paid continuously", _compute_continuous, **_TERM),
    Function("annuity_increasing", "1, 2, …, n at the ends", _compute_increasing, **_TERM),
    Function("annuity_decreasing", "n, n − 1, …, 1 at the ends", _compute_decreasing, **_TERM),
)
