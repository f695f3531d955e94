"""Parsing of printed numbers: digit groups, decimal commas, exponents and repeating decimals."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from deckproof.expr.errors import LimitExceededError

_COMMA = r"(?:\{,\}|,)"
_SEPARATOR = r"(?:\{,\}|,(?:\\!)?|\\[,;:\ ]|[\ \u202f\u2009\xa0'’])"
NUMERAL_PATTERN = rf"""(?x:
      \d++ (?:\.\d++)? (?! [{{\\eE] | [.,\ \u202f\u2009\xa0'’][\d\\] )               # fast path
    | (?<![\d.],) \d{{1,3}} (?:\.\d{{3}})+
      (?: {_COMMA}\d++ (?![.,]\d) | \.\d{{3}} (?!\.?\d) )                            # 1.200,50
    | \d*\.\d* \\(?:overline|bar) \{{\d+\}}                                          # 0.\overline 3
    | (?<!\d,) \d{{1,3}} (?: (?:,\d\d)* {_SEPARATOR} \d{{3}} )+
      (?: \.\d+ | \{{,\}}\d+ | (?!,?\d) )                                            # 1,200.50
    | (?: \d+\{{,\}}\d+ | (?<!\d,) \d+,\d++ (?![.,]\d) | \d+\.\d+ | (?<![\w.)]) \.\d+ | \d+ )
      (?: [eE][-+]?\d+ )?                                                            # 0,5 or 2e-3
    )"""
_REPEATING = re.compile(r"(\d*)\.(\d*)\\\w+\{(\d+)\}")
_DECIMAL_COMMA = re.compile(r"0,\d+|.*,(?:\d{1,2}|\d{4,})|.*[.\s'’].*,\d+")
_SCRIPT_DIGITS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", "-" + "0123456789" * 2)
_NORMALIZED_NUMBER = re.compile(r"-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?")
MAX_DIGIT_COUNT = 1000


class Numeral(NamedTuple):
    """The value of a printed number, with its precision and formatting."""

    # The exact value, as a numerator and a denominator.
    ratio: tuple[int, int]
    # The same in floating point, unless it is an integer.
    value: int | float
    # One unit in the last printed decimal place.
    step: float
    is_decimal: bool
    # The significant digits.
    digits: str
    has_decimal_comma: bool = False
    # The text may also be two numbers: `1,5` or `2 300`.
    may_be_list: bool = False
    is_grouped: bool = False

    @property
    def significant_count(self) -> int:
        """The number of its digits, without leading or trailing zeros."""
        return len(self.digits.rstrip("0"))


@lru_cache(maxsize=65536)
def parse_numeral(text: str, has_decimal_comma: bool = False) -> Numeral:
    """Parse `text`. With `has_decimal_comma`, `1,500` is 1.5 and `1.500` is 1500."""
    if len(text) > MAX_DIGIT_COUNT:
        raise LimitExceededError(f"a number is longer than {MAX_DIGIT_COUNT} characters")
    if repeating := "\\" in text and _REPEATING.fullmatch(text):
        integer, prefix, repetend = repeating.groups()
        digits = integer + prefix + repetend
        numerator = int(digits) - int(f"0{integer}{prefix}")
        denominator = (10 ** len(repetend) - 1) * 10 ** len(prefix)
        value = float(f"{integer}.{prefix}{repetend * 20}")
        return Numeral((numerator, denominator), value, 0.0, False, digits.lstrip("0"))
    if not text.isascii():
        text = text.translate(_SCRIPT_DIGITS)
    normalized, has_comma, may_be_list = text, False, False
    if has_decimal_comma or not text.replace(".", "", 1).isdigit():
        normalized, has_comma = _normalize_separators(text, has_decimal_comma)
        may_be_list = " " in text or (has_comma and "{" not in text)
        if not _NORMALIZED_NUMBER.fullmatch(normalized.lower()):
            raise LimitExceededError(f"the number `{text}` is malformed or out of range")
    mantissa, _, exponent = normalized.lower().partition("e")
    integer, point, decimals = mantissa.partition(".")
    digits = (integer + decimals).lstrip("0")
    significand, power = int(digits or 0), int(exponent or 0) - len(decimals)
    ratio = significand * 10 ** max(power, 0), 10 ** max(-power, 0)
    if not point and not exponent:
        is_grouped = normalized != text
        return Numeral(ratio, significand, 1, False, digits, has_comma, may_be_list, is_grouped)
    if not 0 < (step := float(f"1e{power}")) < math.inf:
        raise LimitExceededError(f"the number `{text}` is malformed or out of range")
    return Numeral(ratio, float(normalized), step, True, digits, has_comma, may_be_list)


def _normalize_separators(text: str, has_decimal_comma: bool) -> tuple[str, bool]:
    """Return `text` in Python's number syntax, and whether it had a decimal comma."""
    text = re.sub(r"\\[,;: ]", " ", text.replace("{,}", ",").replace("\\!", ""))
    has_comma = text.count(",") == 1 and (has_decimal_comma or bool(_DECIMAL_COMMA.fullmatch(text)))
    has_one_dot_group = has_decimal_comma and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text)
    if has_comma or has_one_dot_group or text.count(".") > 1:
        text = text.replace(".", "").replace(",", ".")
    return re.sub(r"[,\s'’]", "", text), has_comma
