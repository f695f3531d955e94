"""Whether a number or a word in a link is a name: a reference, a date, a range or a label."""

import re

from deckproof.claims.compare.comparison import Comparison
from deckproof.claims.extract import words
from deckproof.claims.extract.chains import parse_expression
from deckproof.claims.extract.units import CURRENCY_UNITS
from deckproof.claims.suppress.link import Link
from deckproof.expr.evaluate import try_evaluate
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.syntax.tree import Operator, is_call

_REFERENCE = re.compile(r"(?<![\w{}])\((\d\d?)\)")
# In brackets that no arithmetic needs, since no factor or exponent touches them.
_ISOLATED_REFERENCE = re.compile(r"(?<![\w)\]}])\(\d\d?\)(?![\w(\[^!\\]|\.\d)")
_SQUARE_REFERENCE = re.compile(r"(?<![\w)\]])\[\d\d?\]")
# Permutations: the result is in brackets too, or is the same digits without brackets.
_CYCLES = re.compile(r"(?:\(\d+\) ?)+ *&? *= ?(?:\(\d+\) ?)+")
_BRACKETED_NUMBERS = re.compile(r"(?:\(\d+\))+")
_DATE = re.compile(
    r"(?<![\d/.])(?:[0-3]?\d/[0-3]?\d/(?:19|20)\d\d|(?:19|20)\d\d-[01]\d-[0-3]\d)(?!\d)"
)
_SHORT_DATE = re.compile(r"(?<![\d/.])[0-3]?\d/[0-3]?\d/\d\d(?![\d.])")
_DAY_OR_FRACTION = re.compile(r"(?P<numerator>\d\d?)/(?P<denominator>\d\d?)")
_RANGE = re.compile(r"\d{1,4}[-–]\d{1,4}|(?P<bracketed>\(\d{1,4} ?[-–] ?\d{1,4}\))")
_YEAR = re.compile(r"(?:19|20)\d\d(?:/(?:19|20)\d\d|[-–]\d\d)?")
# A year that qualifies a noun, or that is followed by another number.
_YEAR_IN_SIDE = re.compile(r"(?<![\d.,$£€])(?:19[5-9]|20[0-4])\d +(?:[A-Za-z]{2}|-?\d)")
_NUMBERED = re.compile(r"\d{1,4} [-–] (?P<calculation>.*\d.*[-+×*/(].+)", re.S)
_LAST_WORD = re.compile(r"([^\W\d]+)[ .#*]*$")
# Enough characters for the "p.m." after a time.
_TIME_SUFFIX_LENGTH = 6
# After one of these, `55-65 = 10 years` is the length of a range.
_DURATION_UNITS = frozenset(("year", "month", "week", "day", "hour"))
_MAX_ROW_NUMBER = 40


def has_column_references(link: Link) -> bool:
    """Return whether `link` is like `(3) = (1)(2)` or `(1) + (7) = 766.80`."""
    if _SQUARE_REFERENCE.search(link.text):
        return True
    if "(" not in link.text:
        return False
    if _CYCLES.fullmatch(link.field.get_excerpt(link.start, link.end)):
        return True
    if any(map(_BRACKETED_NUMBERS.fullmatch, link.excerpts)):
        first, second = (sorted(filter(str.isdigit, text)) for text in link.excerpts)
        if len(first) > 2 and first == second:
            return True
    if not (references := _REFERENCE.findall(link.text)):
        return False
    if _REFERENCE.fullmatch(link.chain.get_side_range(0).excerpt.strip()):
        return True
    if len(references) == len(link.left.literals) and _ISOLATED_REFERENCE.search(link.text):
        return True
    # A column's heading starts with its number.
    return any(re.search(rf"\| ?\({number}\)", link.card.text) for number in references)


def has_date_or_time(link: Link) -> bool:
    """Return whether `link` contains dates such as 3/1/2031, or times such as 0815."""
    text = link.field.text[link.start : link.unit_end + _TIME_SUFFIX_LENGTH]
    # One of these may be a quotient, unless it is a whole side.
    has_short_dates = len(_SHORT_DATE.findall(link.text)) > 1
    has_short_dates |= any(map(_SHORT_DATE.fullmatch, link.excerpts))
    return bool(has_short_dates or _DATE.search(link.text) or words.CLOCK_TIME.search(text))


def starts_with_label(link: Link) -> bool:
    """Return whether the left side names something: `Day 3`, `36-48 LDF`, `2031 sales`."""
    if _is_name_of_later_result(link):
        return True
    side = link.sides[0]
    if not (side.in_prose and link.numbers):
        return False
    if _YEAR_IN_SIDE.search(link.field.text, side.start, side.unit_end + 1):
        return True
    if _is_sum_of_row_numbers(link):
        return True
    if not link.is_first:
        return link.text_before.rstrip().endswith(("<", ">")) and not link.follows_value
    text, (computed, stated) = link.field.text[side.start : side.end], link.numbers
    if (match := _DAY_OR_FRACTION.fullmatch(text)) and computed < 1 < stated:
        is_upside_down = int(match["numerator"]) * stated == int(match["denominator"])
        starts_with_decimal = any(n.numeral.is_decimal for n in link.right.literals[:1])
        return not (is_upside_down or starts_with_decimal)
    if _YEAR.fullmatch(text):
        return True
    follows_noun = _ends_with_noun(link.text_before)
    if (match := _RANGE.fullmatch(text)) and (computed < 0 or match["bracketed"]):
        # A subtraction of whole numbers has a whole result, and at worst the wrong sign.
        is_duration = bool(link.right.unit_names & _DURATION_UNITS)
        is_sign_error = computed == -stated and not (match["bracketed"] or is_duration)
        is_named = is_duration or follows_noun or bool(side.labels) or len(link.right.literals) > 1
        return link.right.has_decimals or (is_named and not is_sign_error)
    if follows_noun and (match := _NUMBERED.fullmatch(text)):
        rest = try_evaluate(parse_expression(match["calculation"]), link.left.scope)
        return rest is not None and link.compare_left(rest).is_plausible()
    is_attributive = link.field.text.startswith("-", side.end)  # 90-day cost
    is_attached = link.text_before[-1:].isalpha() or link.text_before.endswith(("<", ">", "&"))
    return (follows_noun or is_attributive or is_attached) and bool(find_printed_number(link.left))


def _is_sum_of_row_numbers(link: Link) -> bool:
    """Return whether `link` is like `1 + 2 − 3 + 4 = 292.5`, which adds the items of a list."""
    terms = [literal.numeral.value for literal in link.left.literals]
    is_ascending = len(terms) > 2 and terms == sorted(set(terms)) and terms[-1] < _MAX_ROW_NUMBER
    if not (is_ascending and is_call(link.left.tree, Operator.ADD)) or link.left.has_decimals:
        return False
    return link.numbers is not None and link.numbers[1] > 10 * int(sum(terms))


def _ends_with_noun(text: str) -> bool:
    """Return whether the last word of `text` can take a number as a label, as "Day" or "in" can."""
    if not (match := _LAST_WORD.search(text)):
        return False
    word = match[1].lower()
    return word in words.LABEL_PREPOSITIONS or word not in words.STOP_WORDS


def _is_name_of_later_result(link: Link) -> bool:
    """Return whether `link` is the first of `$25K = 6,500 / 4,000 = 1.625`."""
    if not link.is_first or link.is_last or not find_printed_number(link.left):
        return False
    relation, result = link.chain.relations[1], link.statement.values[2]
    return (
        result is not None
        and Comparison(link.right, relation, result, link.operands).is_satisfied()
    )


def has_name_of_next_chain(link: Link) -> bool:
    """Return whether `link` is the second of `3 + 4 = 7 and for firm B = 5 + 6`."""
    is_result = link.follows_value and find_printed_number(link.left)
    side = link.sides[0]
    word_count = len(link.field.text[side.end : side.unit_end].split())
    return bool(is_result and side.in_prose) and word_count > 1 and len(link.right.literals) > 1


def has_symbol_as_label(link: Link) -> bool:
    """Return whether the right side puts a number in place of a label: `1.8 °C = 1.8 × 20`."""
    labels, later_labels = (set(filter(None, side.labels)) for side in link.sides)
    is_substitution = len(link.right.literals) > len(link.left.literals) > 1
    return is_substitution and bool(labels - CURRENCY_UNITS.keys()) and not later_labels
