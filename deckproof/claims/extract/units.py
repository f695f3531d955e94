"""Parse the unit after a number. A word that is not listed here is only a label."""

import re
from functools import lru_cache, reduce
from typing import NamedTuple

from deckproof.expr.syntax.tree import Unit
from deckproof.expr.units import multiply_units

CURRENCY_UNITS = {"$": "dollar", "£": "sterling", "€": "euro", "¥": "yen", "₹": "rupee"}
# Each entry is `spelling,…:pint name`. A word is case-insensitive and may have a plural s.
_WORDS = """
    sec,second:second min,minute:minute hr,hour:hour day:day wk,week:week month,mth:month
    yr,year:year century,centuries:century
    meter,metre:meter centimeter,centimetre:centimeter millimeter,millimetre:millimeter
    kilometer,kilometre:kilometer inch,inches:inch foot,feet:foot yard:yard mile:mile
    gram:gram kilogram,kilo:kilogram milligram:milligram ounce:ounce pound,lb:pound tonne:tonne
    ton:ton liter,litre:liter milliliter,millilitre:milliliter cup:cup pint:pint quart:quart
    gallon,gal:gallon teaspoon,tsp:teaspoon tablespoon,tbsp:tablespoon acre:acre hectare:hectare
    dollar:dollar cent:cent nickel:nickel dime:dime pence:penny euro:euro
    joule:joule watt:watt kilowatt:kilowatt newton:newton volt:volt amp,ampere:ampere ohm:ohm
    mole:mole kelvin:kelvin calorie:calorie byte:byte bit:bit
    microgram:microgram millisecond:millisecond radian:radian megabit:megabit megabyte:megabyte
    mph:mile_per_hour kg:kilogram km:kilometer ml:milliliter kwh:kilowatt_hour kb:kilobyte
    mb:megabyte gb:gigabyte tb:terabyte
    """
_PREFIXABLE_SYMBOLS = "m g s L N J W V A Ω Hz Pa mol Wh eV cal C F M T Wb bar".split()
_PREFIXES = "p:pico n:nano µ,u:micro m:milli c:centi k:kilo M:mega G:giga"
_SYMBOLS = """
    m:meter g:gram s:second L,l:liter N:newton J:joule W:watt V:volt A:ampere Ω:ohm Hz:hertz
    Pa:pascal mol:mole Wh:watt_hour eV:electron_volt cal:calorie C:coulomb F:farad M:molar T:tesla
    Wb:weber bar:bar K:kelvin h:hour ft:foot yd:yard mi:mile oz:ounce atm:atmosphere mmHg:mmHg
    torr,Torr:torr psi:psi amu,u:dalton Å:angstrom ml:milliliter dm:decimeter dL:deciliter
    mph:mile_per_hour kph:kilometer_per_hour °C:delta_degC °F:delta_degF ¢:cent rad:radian
    mcg:microgram kb,Kb,kbit:kilobit Mb,Mbit:megabit Gb,Gbit:gigabit kB,KB:kilobyte MB:megabyte
    GB:gigabyte TB:terabyte
    """
# Units without one conversion factor: sizes vary by country or convention (a 30-day month).
INEXACT_UNITS = frozenset(
    "day week month year century ounce ton cup pint quart gallon teaspoon tablespoon calorie"
    " kilobyte megabyte gigabyte terabyte pound hertz".split()
)


def _parse_spellings(table: str) -> dict[str, str]:
    """Return the name for each spelling in `table`, whose entries are `spelling,…:name`."""
    pairs = (entry.split(":") for entry in table.split())
    return {spelling: name for spellings, name in pairs for spelling in spellings.split(",")}


_NAMES_BY_WORD = _parse_spellings(_WORDS)
_NAMES_BY_SYMBOL = _parse_spellings(_SYMBOLS)
_NAMES_BY_SYMBOL |= {
    letter + symbol: prefix + _NAMES_BY_SYMBOL[symbol]
    for letter, prefix in _parse_spellings(_PREFIXES).items()
    for symbol in _PREFIXABLE_SYMBOLS
    if letter + symbol not in ("pm", "us", "um", "Ms", "MM", "Mm", "Gs", "ps", "cs")
}
_DIVISION_WORDS = ("/", "per", "a", "an", "each", "every")
_PREFIX_POWERS = {"square": 2, "sq": 2, "cubic": 3}
_SUFFIX_POWERS = {"squared": 2, "cubed": 3}
_SUBUNITS = _parse_spellings("hour:minute minute:second day:hour year:month foot:inch pound:ounce")

_SPACE = r"(?:\s|~|\\[,;:!\ ])"
_POWER = r"(?:\^\s*(?:[-−]?\d(?![\d.])|\{[-−]?\d\})|⁻?[¹²³⁴])"
_ABBREVIATIONS = sorted([*_NAMES_BY_SYMBOL, "min", "hr", "yr", "sec"], key=len, reverse=True)
_SYMBOL = rf"(?:{'|'.join(_ABBREVIATIONS)})(?![A-Za-z\d_₀-₉])"
_TEXT = r"\\(?:text|mathrm)\s*\{(?:[^{}]|\{[^{}]*\})*\}"
_SYMBOL_TEXT = rf"(?:\\(?:text|mathrm)\s*\{{{_SPACE}*{_SYMBOL}{_POWER}?\}}|\\Omega)"
# The rest of a compound unit, after its first word or its first \text{…}.
_UNIT_TAIL = re.compile(
    rf"""(?: {_POWER}
        | \s*/\s* {_TEXT} | \s*/\s* \( (?:{_SPACE}|{_TEXT}|{_SYMBOL}|{_POWER}|[·⋅]|\\cdot)+ \)
        | {_SPACE}* (?:[·⋅/]|\\cdot)? {_SPACE}* {_SYMBOL_TEXT}               # \cdot\text{{K}}
        | (?:[·⋅/]|[ ](?={_SYMBOL}(?:{_POWER}|/))) {_SYMBOL}                 # kg·m/s², m s⁻¹
        | [ ]per[ ](?:second|minute|hour)\b
    )*""",
    re.X,
)
_SYMBOL_UNIT_HEAD = re.compile(
    rf"""(?: (?:°|\^\s*\\circ|\^\s*\{{\\circ\}}) {_SPACE}* (?:\\(?:text|mathrm)\{{\ ?[CF]\}}|[CF]\b)
           | (?:\\mu{_SPACE}*|[µμ]) (?:{_SYMBOL_TEXT}|[mgsLFCAJM]\b|mol\b)
           | \\Omega | Ω | ¢ )""",
    re.X,
)
# Letters in a formula that are a unit and not a product of variables: `5\,kg`, `3\ m/s`.
_LETTERS = re.compile(rf"(?!mg|ms|mc|nm|pV|nV|kT|mT|nT|kA|cm_)(?:(?=\w\w){_SYMBOL}|[mJN](?=/[sK]))")
_UNIT_TOKEN = re.compile(
    r"\\(?:text\w*|math\w+|cdot|left|right|cancel)|(?P<word>°?[^\W\d²³¹⁴⁻]+|[/¢])"
    rf"|(?P<power>{_POWER})"
)
_AFTER_FORMULA = re.compile(r"\x03\**[ \xa0]?((?:per |/ ?|square |cubic )?°?[^\W\d²³¹⁴]+)")
_AFTER_NUMBER = re.compile(rf"[\x03*]*{_SPACE}*({_TEXT}|(?:square |cubic )?°?[^\W\d²³¹⁴]+)")
_SUPERSCRIPTS = str.maketrans("¹²³⁴⁻−", "1234--")


class ParsedUnit(NamedTuple):
    """A unit of measure, and how it was written."""

    unit: Unit
    # Whether it is in words, as in school arithmetic, rather than in symbols.
    is_spelled_out: bool


def _get_unit_name(word: str) -> str | None:
    """Return pint's name for the unit symbol or word `word`, or None."""
    name = _NAMES_BY_SYMBOL.get(word) or _NAMES_BY_WORD.get(word.lower())
    return name or _NAMES_BY_WORD.get(word.lower().removesuffix("s"))


def find_unit_names(text: str) -> set[str]:
    """Return the names of the units and currencies that `text` mentions."""
    spellings = re.findall(r"[^\W\d]{2,}|(?<=\d )[^\W\d]\b|[$£€¥₹]", text)
    return {*filter(None, (CURRENCY_UNITS.get(s) or _get_unit_name(s) for s in spellings))}


def is_subunit(smaller: str, larger: str) -> bool:
    """Return whether the unit `smaller` may follow `larger` in an amount like "5 feet 3 inches"."""
    return _get_unit_name(smaller) == _SUBUNITS.get(_get_unit_name(larger) or "", "")


@lru_cache(maxsize=4096)
def parse_unit(text: str) -> ParsedUnit | None:
    """Return the unit of measure in `text`, or None. "apples per day" has the unit 1/day."""
    text = re.sub(r"(?:\^\s*\{?\\circ\}?|°)[^CF]*", "°", text)
    text = re.sub(r"(?:\\mu|μ)(?:\W|text|mathrm)*", "µ", text).replace("\\Omega", "Ω")
    text = re.sub(r"(?<=[mkMG])\}[\s\\,]*Ω", "Ω", text)
    factors: list[tuple[str, float]] = []
    sign, power, is_spelled_out = 1, 1, False
    # What may come next. A symbol may follow a symbol, as in "N m"; any other word is a label.
    expected = "unit"
    for match in _UNIT_TOKEN.finditer(text):
        word = match["word"] or ""
        is_symbol = word in _ABBREVIATIONS
        can_be_unit = expected == "unit" or (expected == "symbol" and is_symbol)
        if match["power"] or word in _SUFFIX_POWERS:
            digits = match[0].translate(_SUPERSCRIPTS).strip("^{} ")
            if factors and expected != "label":
                base, exponent = factors[-1]
                factors[-1] = base, exponent * (_SUFFIX_POWERS.get(word) or int(digits))
        elif word in _DIVISION_WORDS:
            sign, expected = -1, "unit"
        elif word in _PREFIX_POWERS:
            power = _PREFIX_POWERS[word]
        elif can_be_unit and (name := _get_unit_name(word)):
            factors.append((name, sign * power))
            is_spelled_out |= not is_symbol
            power, expected = 1, "symbol" if is_symbol else "power"
        elif word:
            power, expected = 1, "label"
    unit: Unit = reduce(multiply_units, ((factor,) for factor in factors), ())
    return ParsedUnit(unit, is_spelled_out) if factors else None


def find_unit_end(text: str, position: int) -> int:
    r"""Return the end of the unit in `text` whose first word or `\text{…}` ends at `position`."""
    tail = _UNIT_TAIL.match(text, position)
    return tail.end() if tail else position


def find_symbol_unit_end(text: str, position: int, *, allow_letters: bool) -> int | None:
    """Return the end of a unit such as °C or Ω that starts at `text[position]`, or None.

    With `allow_letters`, plain letters in a formula, such as `kg`, also match.
    """
    head = _SYMBOL_UNIT_HEAD.match(text, position)
    head = head or (_LETTERS.match(text, position) if allow_letters else None)
    return find_unit_end(text, head.end()) if head else None


def find_following_unit(text: str, position: int) -> str | None:
    """Return the unit of measure that follows the number ending at `position`, in TeX."""
    if not (match := _AFTER_NUMBER.match(text, position)):
        return None
    unit = text[match.start(1) : find_unit_end(text, match.end())]
    if _is_article(unit, text, match.end()) or not parse_unit(unit):
        return None
    return unit if unit.startswith("\\") else rf"\text{{ {unit}}}"


def find_unit_after_formula(text: str, position: int) -> tuple[int, int] | None:
    """Return the range of the unit in `$T=6$ months`, where `position` is the end of the 6."""
    match = _AFTER_FORMULA.match(text, position)
    if not match or not parse_unit(match[1]) or _is_article(match[1], text, match.end()):
        return None
    return match.start(1), find_unit_end(text, match.end())


def _is_article(word: str, text: str, end: int) -> bool:
    """Return whether `word`, which ends at `end` in `text`, is the A that starts a sentence."""
    return word == "A" and text[end : end + 2].strip().islower()
