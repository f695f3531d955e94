r"""Formats a `\val` result, with the sign and brackets that its context requires."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import batched
from typing import NamedTuple

import numpy as np
from flint import fmpq

from deckproof.expr import units
from deckproof.expr.errors import EvaluationError
from deckproof.expr.numbers import Number, to_float
from deckproof.expr.quantities import Quantity
from deckproof.expr.syntax.spellings import GREEK_LETTERS
from deckproof.expr.values import Value, to_cells

FORMAT_SPEC_PATTERN = re.compile(r"(?P<decimals>1[0-5]|\d)? ?(?P<percent>\\?%)?")
_MAX_EXACT_DIGITS, _SIGNIFICANT_DIGITS, _MAX_CELL_COUNT = 6, 4, 400
# An element of a vector is a float, so fewer of its digits are known to be exact.
_MAX_INPUT_DIGITS, _MAX_INPUT_CELL_DIGITS, _FLOAT_EPSILON = 20, 12, Decimal("4e-16")
_BALL_DIGITS = 70
_CONTEXT = Context(prec=400, rounding=ROUND_HALF_UP)

# A pattern that ends in \Z is matched against the text before a value.
_SPACE = r"(?:\s|\\[,;:! ])*"
_PLUS = re.compile(rf"(?<=[\w)\]}}%])({_SPACE})\+({_SPACE})\Z")
_OPERATOR = re.compile(rf"(?:[-+−*×·÷]|\\(?:times|cdot|div|pm|mp|sin|cos|tan|ln|log)){_SPACE}\Z")
_PROSE_OPERATOR = re.compile(r"[\d)%] ?[-+−*×·÷] ?\Z")
_SLASH = re.compile(rf"/{_SPACE}\Z")
_SCRIPT = re.compile(r"(?:[\^_]|\\sqrt|\\[dt]?frac(?:\{[^{}]*\})?)\s*\Z")
_FACTOR = re.compile(
    rf"(?:[\d)\]}}!']|(?<![\\A-Za-z])[A-Za-z]+|\\(?:{'|'.join(GREEK_LETTERS)})|[α-ω]){_SPACE}\Z"
)
# These match `_FACTOR` but do not multiply the value.
_NON_FACTOR = re.compile(
    rf"\\(?:text|textbf|mbox|begin|color|hspace)\{{[^{{}}]*\}}(?:\{{[lcr| ]+\}})?{_SPACE}\Z|\\\[\Z"
)
_POSTFIX_AFTER = re.compile(r"[\s}]*[\^²³]|!(?!=)")
_NUMBER_AFTER = re.compile(r"\s*(?:\d|\\[dt]?frac)")


class NumberFormat(NamedTuple):
    r"""How a `\val` prints each number."""

    # None for the default: at most six digits exactly, and otherwise four significant digits.
    decimals: int | None = None
    is_percent: bool = False
    # The value is an input of the card, so the default must not round it if it terminates.
    is_input: bool = False
    # It is computed from integers alone, so 2^60 is printed in full, unlike 6.02e23.
    is_integer_arithmetic: bool = False
    has_decimal_comma: bool = False


def _to_decimal(number: Number) -> tuple[Decimal, Decimal]:
    """Return the midpoint of `number` and its error bound."""
    if isinstance(number, fmpq):
        return _CONTEXT.divide(int(number.p), int(number.q)), Decimal(0)
    if not to_float(number):
        return Decimal(0), Decimal(0)
    return Decimal(number.mid().str(_BALL_DIGITS, radius=False)), Decimal(float(number.rad()))


def _find_short_decimal(number: Decimal, error_bound: Decimal, digit_count: int) -> Decimal | None:
    """Return the decimal of at most `digit_count` digits that `number` equals, if there is one."""
    short = number.normalize(Context(prec=digit_count))
    return short if abs(short - number) <= error_bound else None


def format_number(value: Number, number_format: NumberFormat) -> str:
    """Return `value` as TeX, rounded half away from zero."""
    decimals, exponent = number_format.decimals, ""
    number, error_bound = (
        part.scaleb(2 * number_format.is_percent, _CONTEXT) for part in _to_decimal(value)
    )
    if abs(number.adjusted()) > 310:
        raise EvaluationError("the value has too many digits to print")
    if decimals is None:
        short = _find_short_decimal(number, error_bound, _MAX_EXACT_DIGITS)
        if number_format.is_input:
            float_error = min(error_bound, abs(number) * _FLOAT_EPSILON)
            digit_count = _MAX_INPUT_CELL_DIGITS if error_bound else _MAX_INPUT_DIGITS
            short = _find_short_decimal(number, float_error, digit_count) or short
        number = number if short is None else short
        is_integer = (
            number_format.is_integer_arithmetic and isinstance(value, fmpq) and value.q == 1
        )
        if not is_integer and not -5 < (power := number.adjusted()) < 13:
            number, error_bound = number.scaleb(-power, _CONTEXT), error_bound.scaleb(-power)
            exponent = rf"\times10^{{{power}}}"
        if short is None:
            decimals = max(0, _SIGNIFICANT_DIGITS - 1 - number.adjusted())
    elif number.adjusted() + decimals > 12 and 10 * error_bound.scaleb(decimals) > 1:
        raise EvaluationError(f"{decimals} decimal places exceed floating-point precision")
    if decimals is not None:
        step = Decimal(1).scaleb(-decimals)
        # A value within its error bound of a half is that half, on every machine.
        offset = min(error_bound, step / 1000).copy_sign(number)
        number = _CONTEXT.add(number, offset).quantize(step, context=_CONTEXT)
    # `z` prints a negative zero without its sign.
    text = f"{number:zf}{exponent}" + (r"\%" if number_format.is_percent else "")
    return text.replace(".", "{,}") if number_format.has_decimal_comma else text


def _format_value(value: Value, number_format: NumberFormat) -> str:
    if not isinstance(value, np.ndarray):
        return format_number(value, number_format)
    if value.size > _MAX_CELL_COUNT:
        raise EvaluationError(f"{value.size} cells exceed the print limit of {_MAX_CELL_COUNT}")
    cells = [format_number(cell, number_format) for cell in to_cells(value)]
    if value.ndim == 1:
        return f"({', '.join(cells)})"
    rows = r" \\ ".join(map(" & ".join, batched(cells, value.shape[1], strict=True)))
    return rf"\begin{{pmatrix}}{rows}\end{{pmatrix}}"


def format_quantity(quantity: Quantity, number_format: NumberFormat) -> str:
    """Return `quantity` and its unit as TeX."""
    text = _format_value(quantity.value, number_format)
    unit = quantity.unit and units.format_unit(quantity.unit)
    if unit == "dollar":
        return re.sub(r"^(-?)", r"\1\\$", text)
    return rf"{text}\,\text{{{unit.replace('Δ', '')}}}" if unit else text


def embed_in_math(text: str, before: str, after: str) -> tuple[str, str]:
    """Return `before` and the TeX `text`, adjusted for insertion between `before` and `after`.

    `text` may gain brackets, or its minus sign may replace a plus sign at the end of `before`.
    """
    if text.startswith(("(", r"\begin")):
        return before, text
    if _SCRIPT.search(before):
        return before, f"{{{text}}}"
    is_negative, is_compound = text[0] == "-", "\\" in text
    follows_factor = _FACTOR.search(before) and not _NON_FACTOR.search(before)
    is_compound_base = (is_negative or is_compound) and _POSTFIX_AFTER.match(after)
    if follows_factor or is_compound_base or _NUMBER_AFTER.match(after):
        return before, f"({text})"
    if is_negative and _PLUS.search(before):
        return _PLUS.sub(r"\1-\2", before), text[1:]
    if _SLASH.search(before) and (is_negative or r"\times" in text):
        return before, f"({text})"
    return before, f"({text})" if is_negative and _OPERATOR.search(before) else text


def embed_in_prose(text: str, before: str, after: str) -> tuple[str, str]:
    """Like `embed_in_math`, but convert the TeX `text` to plain text or else to inline math."""
    if r"\begin" in text or r"\times" in text:
        return before, rf"\({text}\)"
    plain = re.sub(r"\\,\\text\{(.*)\}", r" \1", text).replace(r"\%", "%").replace("-", "−")
    plain = plain.replace("{,}", ",")
    is_negative, has_exponent = plain[0] == "−", after.startswith(("^", "²", "³"))
    if before[-1:].isdigit() or after[:1].isdigit() or (is_negative and has_exponent):
        return before, f"({plain})"
    if not is_negative or not _PROSE_OPERATOR.search(before):
        return before, plain
    if _PLUS.search(before):
        return _PLUS.sub(r"\1−\2", before), plain[1:]
    return before, f"({plain})"
