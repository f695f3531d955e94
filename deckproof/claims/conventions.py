"""Resolves a card's conventions: from its text, then from `conventions` in deck.yaml.

A convention that neither states is open. `card.check_card` then adopts, for the whole card, the
meaning under which most claims hold.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from deckproof.claims.extract import words
from deckproof.expr.syntax.interpretations import Interpretation

# These change a value so much that a match with few digits may be a coincidence.
NUMERIC_CONVENTIONS = frozenset(
    (
        Interpretation.COMMON_LOG,
        Interpretation.BINARY_LOG,
        Interpretation.DEGREES,
        Interpretation.POPULATION,
        Interpretation.OTHER_TAIL,
        Interpretation.TWO_TAILS,
        Interpretation.NORMAL_SD,
        Interpretation.SCALE_PARAMETER,
        Interpretation.COUNT_FAILURES,
    )
)
_ADOPTABLE_CONVENTIONS = NUMERIC_CONVENTIONS | {
    Interpretation.DESCENDING,
    Interpretation.LOSS,
    Interpretation.OPPOSITE_SIGN,
    Interpretation.STATED_CONSTANT,
    Interpretation.UNIT,
    Interpretation.UPPER_FIRST,
}
# By a key of `conventions` in deck.yaml and its value.
_INTERPRETATIONS: dict[tuple[str, str], dict[str, bool]] = {
    ("angle", "radians"): {Interpretation.DEGREES: False},
    ("angle", "degrees"): {Interpretation.DEGREES: True},
    ("log", "e"): {Interpretation.COMMON_LOG: False},
    ("log", "10"): {Interpretation.COMMON_LOG: True, Interpretation.BINARY_LOG: False},
    ("log", "2"): {Interpretation.COMMON_LOG: True, Interpretation.BINARY_LOG: True},
    ("decimal", "point"): {Interpretation.DECIMAL_COMMA: False},
    ("decimal", "comma"): {Interpretation.DECIMAL_COMMA: True},
    ("variance", "sample"): {Interpretation.POPULATION: False},
    ("variance", "population"): {Interpretation.POPULATION: True},
    ("normal", "variance"): {Interpretation.NORMAL_SD: False},
    ("normal", "sd"): {Interpretation.NORMAL_SD: True},
    ("exponential", "rate"): {Interpretation.SCALE_PARAMETER: False},
    ("exponential", "mean"): {Interpretation.SCALE_PARAMETER: True},
    ("geometric", "trials"): {Interpretation.COUNT_FAILURES: False},
    ("geometric", "failures"): {Interpretation.COUNT_FAILURES: True},
}
_DEGREE_SIGN = r"(?:°|\^\{?\\circ)"
_TRIGONOMETRIC_DEGREES = re.compile(rf"(?:sin|cos|tan)[^=\x03]{{0,30}}?{_DEGREE_SIGN}")
_RADIAN_NOTATION = re.compile(
    r"(?:sin|cos|tan)[^=\x03]{0,30}?(?:\\pi|π)|\\int|∫|\\lim|d/d|\{d\}\{d"
)
_EXPLICIT_LOG_BASE = re.compile(r"log(?:_\{?|(?=[₁₂]))(10|₁₀|2|₂|e)(?!\d)")
_DECIMAL_COMMA = re.compile(
    r"""\d\.\d{3} (?:,|\{,\}) \d                                     # 1.200,50
    | \d\{,\} (?:\d{1,2}|\d{4,}) (?![\d{])                           # 0{,}5
    | [\d)€%][ ]?=[ ]? \d+,(?:\d{1,2}|\d{4,}) (?!,?\d)               # 2 + 7,9 = 9,9
    | \d,(?:\d{1,2}|\d{4,}) [ ] (?:%|[-+−×/]\s\d+,\d)                 # 7,5 % or 2,50 × 1,03
    """,
    re.X,
)
# A quick test that most text fails.
_COMMA_BEFORE_DECIMALS = re.compile(r",(?:\}?\d(?!\d\d(?!\d))|(?<=\.\d{3},)|(?<=\.\d{3}\{,))")
_DECIMAL_POINT = re.compile(r"\d\.(?:\d{1,2}|\d{4,})(?!\d)|(?<![\d.])0\.\d|\d,\d{3},\d{3}")


class Conventions:
    """The conventions of the card whose text is `text`, given the deck's `defaults`."""

    def __init__(self, text: str, defaults: Mapping[str, str]) -> None:
        self._text, self._defaults = text, defaults
        # Each stated interpretation, and whether it applies.
        self.interpretations: dict[str, bool] = {}
        for choice in {**defaults, **dict(_find_stated_choices(text))}.items():
            self.interpretations |= _INTERPRETATIONS.get(choice, {})

    @property
    def has_decimal_comma(self) -> bool:
        """Whether `1,500` is one and a half."""
        return self.interpretations.get(Interpretation.DECIMAL_COMMA, False)

    @cached_property
    def declared_scales(self) -> set[int]:
        """The scales, such as 1000, that the card or else the deck says amounts are in."""
        if scales := get_scales(words.SCALE_DECLARATION.find_matches(self._text)):
            return scales
        default = words.SCALES.get(self._defaults.get("scale", "").removesuffix("s"))
        return {default} if default else set()

    @cached_property
    def scale_suffixes(self) -> list[re.Match[str]]:
        """Each suffix, such as that of `3M`, on the card."""
        return [*words.SCALE_SUFFIX.finditer(self._text)]

    @property
    def scale(self) -> int:
        """The scale of bare amounts, if exactly one is declared; otherwise 1."""
        return max(self.declared_scales) if len(self.declared_scales) == 1 else 1

    @cached_property
    def number_bases(self) -> set[int]:
        """The bases other than ten that whole numbers on the card may be written in."""
        matches = words.BASE.find_matches(self._text)
        bases = {int(match[1] or words.BASES[match[2].lower()]) for match in matches}
        return {base for base in (*bases, int(self._defaults.get("base", 10))) if 1 < base < 10}


def get_scales(matches: Iterable[re.Match[str]]) -> set[int]:
    """Return the scales that `matches` of `SCALE_DECLARATION` or `SCALE_SUFFIX` name."""
    return {words.SCALES_BY_INITIAL[match[0].lstrip("$£€( ")[0].lower()] for match in matches}


def is_adoptable(interpretation: str) -> bool:
    """Return whether `interpretation` is a convention that a card may follow without saying so."""
    return interpretation.partition(" ")[0] in _ADOPTABLE_CONVENTIONS


def _find_stated_choices(text: str) -> Iterator[tuple[str, str]]:
    """Yield each convention for which `text` has signs of exactly one choice."""
    signs: dict[str, dict[str, object]] = {}
    if "log" in text:
        subscripts = {*_EXPLICIT_LOG_BASE.findall(text)}
        signs["log"] = {
            "e": words.NATURAL_LOG.search(text) or "e" in subscripts,
            "10": words.COMMON_LOG.search(text) or subscripts & {"10", "₁₀"},
            "2": words.BINARY_LOG.search(text) or subscripts & {"2", "₂"},
        }
    if words.TRIGONOMETRY.search(text):
        # A card that writes the degree sign in one sine may mean its absence in another.
        has_degrees = words.DEGREE_HINT.search(text) and not _TRIGONOMETRIC_DEGREES.search(text)
        is_degree_mode = words.DEGREE_MODE.search(text)
        has_radians = words.RADIAN_HINT.search(text) or _RADIAN_NOTATION.search(text)
        signs["angle"] = {
            "degrees": is_degree_mode or has_degrees,
            "radians": words.RADIAN_MODE.search(text) or (has_radians and not is_degree_mode),
        }
    if "var" in text or "std" in text or "deviation" in text:
        signs["variance"] = {
            "population": words.POPULATION.search(text),
            "sample": words.SAMPLE.search(text),
        }
    if _COMMA_BEFORE_DECIMALS.search(text) and _DECIMAL_COMMA.search(text):
        # A card may quote a few numbers in the other style.
        comma_count = len(_DECIMAL_COMMA.findall(text))
        signs["decimal"] = {"comma": comma_count > 2 * len(_DECIMAL_POINT.findall(text))}
    for name, choices in signs.items():
        if len(stated := [choice for choice, sign in choices.items() if sign]) == 1:
            yield name, stated[0]
