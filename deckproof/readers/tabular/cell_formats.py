"""Formatting of cell values with Excel number format codes, in an English locale."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

# Quoted text, an escaped character, a currency symbol, or a color or padding directive.
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[(?:[A-Za-z]{3,}\d*)\]|[_*].')
_LITERAL_PLACEHOLDER = "\x00"
_SECTION = re.compile(r'((?:"[^"]*"|\\.|[^;])*);')
_DECORATION = re.compile(r"\[[A-Za-z]{3,}\d*\]|[_*].|\\? ")
_NUMBER = re.compile(
    r"(?P<integer>[#0?,]*)(?:\.(?P<decimals>[#0?]*)(?P<scale>,*))?(?P<exponent>[eE][-+]0+)?"
)
_FRACTION = re.compile(r"(?P<integer>[#0] +)?\?+/(?P<denominator>\?+|\d+)")
_DATE_TOKEN = re.compile(r"yyyy|yy|m{1,4}|d{1,4}|h{1,2}|s{1,2}|AM/PM", re.I)
_STRFTIME_CODES = frozendict(
    {"yyyy": "%Y", "yy": "%y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "am/pm": "%p"}
)
# openpyxl's code for the short date, whose field order in Excel depends on the locale.
_SHORT_DATE = "mm-dd-yy"


def format_cell_value(value: object, format_code: str) -> str | None:
    """Return `value` as Excel displays it with `format_code`, or None if that is unsupported."""
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float | date | time | timedelta):
        return str(value)
    section, is_negative_section = _select_section(value, format_code)
    # Mask literal text, so that its letters are not parsed as format tokens.
    pattern = _LITERAL.sub(_LITERAL_PLACEHOLDER, section)
    if isinstance(value, int | float):
        text = _format_number(abs(value) if is_negative_section else value, pattern)
    elif isinstance(value, timedelta):
        text = _format_duration(value, pattern)
    else:
        text = _format_datetime(value, pattern)
    if text is None:
        return None
    for groups in _LITERAL.findall(section):
        text = text.replace(_LITERAL_PLACEHOLDER, "".join(groups), 1)
    return text.strip()


def _select_section(value: object, format_code: str) -> tuple[str, bool]:
    """Return the section of `format_code` for `value`, and whether it marks a negative number.

    The sections are for positive numbers, negative numbers and zero. One that hides the value is
    replaced by the first, and so is one that marks a negative number only by its color.
    """
    positive, negative, zero, *_ = *_SECTION.findall(f"{format_code};"), "", ""
    positive = positive or "General"
    if isinstance(value, int | float) and value < 0 and negative:
        if _strip_decoration(negative) != _strip_decoration(positive):
            return negative, True
    return (value == 0 and zero) or positive, False


def _strip_decoration(section: str) -> str:
    """Return `section` without its colors, padding and spaces."""
    return _DECORATION.sub("", section)


def _format_number(value: float, pattern: str) -> str | None:
    sign, magnitude = "-" if value < 0 else "", Decimal(f"{abs(value):.15g}")
    if general := re.search("General|@", pattern, re.I):
        # The General format displays at most eleven characters, however wide the cell is.
        precision = max(10, len(str(int(abs(value))))) if magnitude < 10**15 else 6
        text = f"{abs(value):.{precision}G}"
        text = f"{Decimal(text):f}" if Decimal("1e-9") <= magnitude < 1 else text
        return sign + pattern.replace(general[0], text)
    if fraction := _FRACTION.search(pattern):
        return sign + pattern.replace(fraction[0], _format_fraction(magnitude, fraction))
    tokens = [match for match in _NUMBER.finditer(pattern) if match[0].strip(",.")]
    if len(tokens) > 1 or "[" in pattern:
        return None
    if not tokens or not (value or tokens[0][0].strip("?")):
        return pattern.replace("?", "")
    digits = _format_decimal(magnitude * 100 ** pattern.count("%"), tokens[0])
    return (sign if digits.strip("0.,") else "") + pattern.replace(tokens[0][0], digits)


def _format_decimal(magnitude: Decimal, token: re.Match[str]) -> str:
    integer_code, decimal_code = token["integer"].rstrip(","), token["decimals"] or ""
    precision, suffix = len(decimal_code), ""
    # Each trailing comma divides by 1000.
    magnitude /= 1000 ** (len(token["integer"]) - len(integer_code) + len(token["scale"] or ""))
    if token["exponent"]:
        exponent = Decimal(f"{magnitude:.{precision}e}").adjusted() if magnitude else 0
        magnitude = magnitude.scaleb(-exponent)
        suffix = f"E{exponent:+0{len(token['exponent']) - 1}d}"
    rounded = magnitude.scaleb(precision).to_integral_value(ROUND_HALF_UP).scaleb(-precision)
    grouping = "," if "," in integer_code else ""
    integer, _, decimals = f"{rounded:{grouping}.{precision}f}".partition(".")
    integer = integer.lstrip("0").zfill(integer_code.count("0"))
    decimals = decimals.rstrip("0").ljust(decimal_code.count("0"), "0")
    return integer + (f".{decimals}" if token["decimals"] is not None else "") + suffix


def _format_fraction(magnitude: Decimal, token: re.Match[str]) -> str:
    integer = int(magnitude) if token["integer"] else 0
    if token["denominator"].isdigit():
        denominator = int(token["denominator"]) or 1
        numerator = int(((magnitude - integer) * denominator).to_integral_value(ROUND_HALF_UP))
    else:
        ratio = Fraction(magnitude - integer).limit_denominator(10 ** len(token["denominator"]) - 1)
        numerator, denominator = ratio.as_integer_ratio()
    if token["integer"] and numerator in (0, denominator):
        return str(integer + numerator // denominator)
    return f"{integer or ''} {numerator}/{denominator}".strip()


def _format_duration(value: timedelta, pattern: str) -> str | None:
    if not pattern.startswith("[h"):
        return None
    minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
    text = f"{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if "s" in pattern else "")
    return f"-{text}" if value < timedelta() else text


def _format_datetime(value: date | time, pattern: str) -> str | None:
    if isinstance(value, time):
        value = datetime.combine(date.min, value)
    timestamp = value if isinstance(value, datetime) else datetime.combine(value, time.min)
    # ISO order is unambiguous in every locale.
    pattern = "yyyy-mm-dd" if pattern == _SHORT_DATE else pattern
    hour = timestamp.hour % 12 or 12 if "AM/PM" in pattern.upper() else timestamp.hour
    fields = {"m": timestamp.month, "d": timestamp.day, "h": hour, "s": timestamp.second}

    def format_token(token: re.Match[str]) -> str:
        code, before, after = token[0].lower(), pattern[: token.start()], pattern[token.end() :]
        if code in _STRFTIME_CODES:
            return timestamp.strftime(_STRFTIME_CODES[code])
        # `m` means minutes after an hour or before seconds, and otherwise the month.
        is_minute = "m" in code and (re.search(r"[hH]\W*$", before) or re.match(r"\W*[sS]", after))
        return str(timestamp.minute if is_minute else fields[code[0]]).zfill(len(code))

    return None if re.search(r"[\[0#]", pattern) else _DATE_TOKEN.sub(format_token, pattern)
