"""Formats values for messages and for the JSON report."""

import math

import numpy as np
from flint import arb, fmpq

from deckproof.expr.numbers import Number, get_sign, is_exact_integer, is_infinite
from deckproof.expr.values import FLOAT_DIGIT_COUNT, MAX_EXACT_FLOAT, Value

type JsonValue = int | float | list[JsonValue] | None

_MAX_REPORTED_CELLS, _MAX_FORMATTED_CELLS = 100, 10
# A longer integer is formatted in scientific notation.
_MAX_DIGIT_COUNT = 30


def to_json_value(value: Value | None) -> JsonValue:
    """Return `value` for the report, or None if it is too large for that."""
    if isinstance(value, np.ndarray):
        cells: JsonValue = value.squeeze().tolist()
        return cells if value.size <= _MAX_REPORTED_CELLS else None
    if is_exact_integer(value):
        return int(value.p)
    nearest = math.nan if value is None else _get_nearest_float(value)
    return float(f"{nearest:.{FLOAT_DIGIT_COUNT}g}") if math.isfinite(nearest) else None


def format_value(value: Value | float, digit_count: int = 6, *, as_percent: bool = False) -> str:
    """Return `value` with `digit_count` significant digits, or more if they precede the point."""
    if isinstance(value, np.ndarray):
        rows = value.squeeze()
        shown = rows[:_MAX_FORMATTED_CELLS]
        cells = ", ".join(format_value(row if row.ndim else float(row)) for row in shown)
        return f"({cells}, …)" if len(shown) < len(rows) else f"({cells})"
    if is_exact_integer(value) and not as_percent:
        is_short = abs(value) < 10**_MAX_DIGIT_COUNT
        return str(value) if is_short else arb(value).str(digit_count, radius=False)
    if isinstance(value, arb) and is_infinite(value):
        return "∞" if value > 0 else "-∞"
    nearest = _get_nearest_float(value) if isinstance(value, fmpq | arb) else value
    if math.isinf(nearest):
        return arb(value).str(digit_count, radius=False)
    if as_percent and abs(nearest) < MAX_EXACT_FLOAT:
        return f"{nearest * 100:.{digit_count}g}%"
    count_with_cents = min(FLOAT_DIGIT_COUNT, len(str(int(abs(nearest)))) + 2)
    return f"{nearest:.{max(digit_count, count_with_cents)}g}"


def _get_nearest_float(number: Number) -> float:
    return float(arb(number)) if get_sign(number) else 0.0
