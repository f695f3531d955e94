"""Writes the correct value in the format of the wrong one."""

import math
import re
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

import numpy as np
lazy from rapidfuzz.distance import OSA

from deckproof.claims.extract.field_text import TextRange
from deckproof.core.source_map import Edit
from deckproof.expr.errors import EvaluationError
from deckproof.expr.intervals import PrintedNumber
from deckproof.expr.numbers import FLOAT_ERROR, absolute, to_float
from deckproof.expr.syntax.numerals import NUMERAL_PATTERN, Numeral, parse_numeral
from deckproof.expr.values import MAX_EXACT_FLOAT, Value

NUMBER = re.compile(NUMERAL_PATTERN)
_DIGIT = re.compile(r"\d")
_SIGN = re.compile(r"[-−–](?=(?:\\?[$£€]|\x02)?\Z)")
_FRACTION = re.compile(r"[\s\x02]*(?:\\[dt]?frac\{(\d+)\}\{(\d+)\}|(\d+) ?/ ?(\d+))[\s\x03]*")
_GROUP_SEPARATOR = re.compile(r"\d{1,3}(\D+)(?=\d{3})")
_MAX_SHORT_DIGIT_COUNT, _MAX_DECIMAL_COUNT = 6, 12
_MAX_DENOMINATOR, _MAX_FRACTION_LENGTH = 10_000, 40


def build_replacement(
    target: TextRange, correct: Value | None, printed: PrintedNumber | None
) -> list[Edit]:
    """Return the edits that make `target`, if it is one number or fraction, state `correct`."""
    if correct is None or isinstance(correct, np.ndarray):
        return []
    text = target.field.text
    numbers = [*NUMBER.finditer(text, target.start, target.end)]
    try:
        value = to_float(correct / absolute(printed.scale) if printed else correct)
        if not numbers or not abs(value) < MAX_EXACT_FLOAT:
            return []
        numeral = printed.numeral if printed else parse_numeral(numbers[0][0])
    except EvaluationError:
        return []
    if fraction := _FRACTION.fullmatch(text, target.start, target.end):
        return _replace_fraction(fraction, value)
    typed = numbers[0]
    if (len(numbers) > 1 and not printed) or not numeral.step or "e" in typed[0].lower():
        return []
    replacement = _format_in_style(abs(value), typed[0], numeral)
    sign = _SIGN.search(text, target.start, typed.start())
    is_typed_negative = bool(sign or (printed and printed.scale < 0))
    if is_typed_negative == (value < 0):
        return [(*typed.span(), replacement)]
    if sign:
        return [(*sign.span(), ""), (*typed.span(), replacement)]
    return [(*typed.span(), f"-{replacement}")] if value < 0 else []


def is_typo(typed: str, correct: str) -> bool:
    """Return whether one digit of `correct` was changed, or two were swapped, to give `typed`."""
    has_same_layout = _DIGIT.sub("0", typed) == _DIGIT.sub("0", correct)
    return has_same_layout and OSA.distance(_DIGIT.findall(typed), _DIGIT.findall(correct)) == 1


def _replace_fraction(match: re.Match[str], correct: float) -> list[Edit]:
    top, bottom = (1, 2) if match[1] else (3, 4)
    exact = Fraction(correct).limit_denominator(_MAX_DENOMINATOR)
    is_fraction = correct > 0 and math.isclose(exact, correct, rel_tol=FLOAT_ERROR)
    if not is_fraction or len(match[0]) > _MAX_FRACTION_LENGTH:
        return []
    # The author's denominator is kept if possible, and otherwise the numerator.
    ratios = (
        Fraction(int(match[bottom]), exact.denominator),
        Fraction(int(match[top]), exact.numerator),
    )
    factor = next((int(ratio) for ratio in ratios if ratio and ratio.is_integer()), 1)
    parts = {top: str(exact.numerator * factor), bottom: str(exact.denominator * factor)}
    return [(*match.span(group), text) for group, text in parts.items() if text != match[group]]


def _format_in_style(value: float, typed: str, numeral: Numeral) -> str:
    """Return `value` with the separators of `typed`, whose parsed form is `numeral`."""
    exact = Decimal(f"{value:.15g}").quantize(Decimal(1).scaleb(-_MAX_DECIMAL_COUNT))
    decimal_count = min(max(_choose_decimal_count(exact, numeral), 0), _MAX_DECIMAL_COUNT)
    digits = f"{exact.quantize(Decimal(1).scaleb(-decimal_count), ROUND_HALF_UP):,f}"
    integer, _, decimals = digits.partition(".")
    comma = "{,}" if "{,}" in typed else ","
    point = comma if numeral.has_decimal_comma else "."
    typed_integer = typed.rpartition(point)[0] if numeral.is_decimal else typed
    separator = _GROUP_SEPARATOR.match(typed_integer)
    integer = integer.replace(",", separator[1] if separator else "")
    if integer == "0" and not typed_integer:  # .25
        integer = ""
    return integer + point + decimals if decimals else integer


def _choose_decimal_count(exact: Decimal, numeral: Numeral) -> int:
    typed_count = round(-math.log10(numeral.step))
    _, digits, exponent = exact.normalize().as_tuple()
    exact_count = max(0, -int(exponent))
    same_digits_count = len(numeral.digits) - 1 - exact.adjusted()
    if same_digits_count >= 0 and str(round(exact.scaleb(same_digits_count))) == numeral.digits:
        return same_digits_count  # only the point had moved
    is_short = len(digits) <= _MAX_SHORT_DIGIT_COUNT
    if not exact or (is_short and (not typed_count or exact_count <= typed_count + 1)):
        is_coarse = not typed_count or exact < numeral.step * 50
        return max(typed_count, exact_count) if is_coarse else typed_count
    if not typed_count and exact < 100 and round(exact, 2) != round(exact):
        return 2
    return same_digits_count if exact < numeral.step * 5 else typed_count
