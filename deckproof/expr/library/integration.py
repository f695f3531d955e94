"""Definite integrals by adaptive quadrature, with an estimate of the error."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress

from flint import arb
lazy from scipy.integrate import quad

from deckproof.expr.errors import EvaluationError
from deckproof.expr.library.calculus import RealFunction
from deckproof.expr.numbers import FLOAT_ERROR, ZERO, Number, is_infinite, to_ball, to_float

type _FloatFunction = Callable[[float], float]

_TARGET_ERROR, _MAX_RELATIVE_ERROR = 1e-9, 1e-7
_DIVERGENT = "the integral does not converge"


def estimate_integral(function: RealFunction, low: Number, high: Number) -> Number | None:
    """Return the integral of `function` from `low` to `high`, or None if every sample is zero."""
    start, end = (float(x) if is_infinite(x) else to_float(x) for x in (low, high))
    if start == end:
        return ZERO
    if start > end:
        integral = estimate_integral(function, high, low)
        return None if integral is None else -integral

    def evaluate_integrand(x: float) -> float:
        if math.isinf(value := float(arb(function(arb(x))))):
            raise EvaluationError(_DIVERGENT)
        return value

    parts = []
    if math.isfinite(start) and math.isfinite(end):
        parts.append(_integrate_interval(evaluate_integrand, start, end))
    if math.isinf(end):
        parts += _integrate_tail(evaluate_integrand, 0.0 if math.isinf(start) else start)
    if math.isinf(start):
        parts += _integrate_tail(lambda x: evaluate_integrand(-x), 0.0 if math.isinf(end) else -end)
    return None if all(part.is_zero() for part in parts) else sum(parts, arb(0))


def _integrate_tail(function: _FloatFunction, start: float) -> list[arb]:
    """Integrate from `start` to ∞, split where the mass is, which quadrature alone may miss."""
    masses = _sample_masses(function, start, (4.0**power for power in range(-16, 17)))
    if not any(masses.values()):
        return []
    width = max(masses, key=masses.__getitem__)
    if width == max(masses):
        raise EvaluationError(_DIVERGENT)
    if masses.get(width / 4, 0) < 1e-3 * masses[width]:  # a narrow peak
        masses = _sample_masses(function, start, [width * 1.02**power for power in range(-70, 71)])
        width = max(masses, key=masses.__getitem__)
    tail = _integrate_interval(lambda u: width * function(start + width * u), 1, math.inf)
    return [_integrate_interval(function, start, start + width), tail]


def _sample_masses(
    function: _FloatFunction, start: float, widths: Iterable[float]
) -> dict[float, float]:
    masses = {}
    for width in widths:
        with suppress(EvaluationError):
            masses[width] = width * abs(function(start + width))
    if not masses:
        function(start + 1)  # raises the cause
    return masses


def _integrate_interval(function: _FloatFunction, low: float, high: float) -> arb:
    magnitudes = [0.0]

    def record_sample(x: float) -> float:
        magnitudes.append(abs(value := function(x)))
        return value

    result = quad(record_sample, low, high, epsabs=0, epsrel=_TARGET_ERROR, full_output=True)
    value, error, _, *warnings = result
    # Where positive and negative parts cancel, the error is measured against a typical part.
    typical = sorted(magnitudes)[len(magnitudes) // 2] * (high - low if high < math.inf else 1)
    is_cancelled = max(abs(value), error) <= FLOAT_ERROR * typical
    if not is_cancelled and (warnings or not error <= _MAX_RELATIVE_ERROR * abs(value)):
        raise EvaluationError(_DIVERGENT)
    return to_ball(value, 10 * error + (abs(value) if is_cancelled else 0))
