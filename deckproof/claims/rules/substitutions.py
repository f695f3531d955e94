"""Reports an operand from nowhere that seems to stand in the place of a number that goes unused.

Solutions omit steps and look values up, and questions give more than is needed. So neither an
untraced operand nor an unused number is evidence alone: one must resemble the other, and no
omitted step may connect them.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from flint import fmpq

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.stated_values import StatedValue, group_lists, to_size_limited_float
from deckproof.claims.compare.rounding import is_digit_typo
from deckproof.claims.extract import conclusion_words as vocabulary
from deckproof.claims.extract import words
from deckproof.claims.extract.answers import find_request, get_sentence
from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.extract.mentions import find_mentions
from deckproof.claims.log import ClaimLog, FailureDetails
from deckproof.claims.rules.quantiles import USUAL_LEVELS, find_normal_quantiles, is_quantile
from deckproof.claims.verdict import Evidence, Outcome
from deckproof.expr.quantities import get_magnitude
from deckproof.expr.syntax.numerals import NUMERAL_PATTERN, Numeral, parse_numeral
from deckproof.expr.values import MAX_EXACT_FLOAT, Array, to_cells

_NUMERAL = re.compile(rf"(?=[\d.]){NUMERAL_PATTERN}")
_POINT = re.compile(r"\([\d. ]+(?:,[\d. ]+)+\)")
_NOUN = re.compile(r"[a-z]{4,}")
_FORMULA_CONSTANTS = frozenset((0, 0.5, 1, 2, 3, 4, *(10**power for power in range(2, 13))))
_UNIT_FACTORS = 4, 7, 12, 24, 52, 60, 90, 180, 360, 365, 3600
_MAX_NUMBER_COUNT, _MAX_PARAMETER_COUNT = 150, 10
# Mere similarity is evidence only on a short card that uses nearly all its numbers.
_MAX_SHORT_NUMBER_COUNT, _MAX_UNUSED_COUNT, _MAX_RATIO = 60, 2, 3
_MAX_SHORT_LENGTH = 800


class Operand(NamedTuple):
    """A number, without its sign, that a calculation or a question contains."""

    range: TextRange
    numeral: Numeral


def check_substitutions(operands: Sequence[Operand], card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence against those of the untraced `operands` that replace a number to `log`."""
    distinct = [*{operand.numeral.value: operand for operand in operands[::-1]}.values()][::-1]
    candidates = [operand for operand in distinct if _may_be_replacement(operand.numeral)]
    if not candidates or len(_NUMERAL.findall(card.text)) > _MAX_NUMBER_COUNT:
        return
    numerals = _parse_numerals(card.text)
    is_short = len(numerals) <= _MAX_SHORT_NUMBER_COUNT
    is_short = is_short and not vocabulary.EXTERNAL_DATA.search(card.text)
    if not (is_short or any(_is_typo(c.numeral, n) for c in candidates for n in numerals)):
        return
    unused = [*_find_unused_givens(card), *_find_unused_results(card, log)]
    suspects = []
    for operand in candidates if unused else ():
        earlier = [number for number in unused if _is_before(number, operand)]
        if (inputs := _find_inputs(operand, earlier, card)) is None:
            suspects.append(operand)
        else:
            unused = [number for number in unused if number not in inputs]
    for operand in suspects:
        earlier = [number for number in unused if _is_before(number, operand)]
        matches = [number for number in earlier if _is_typo(operand.numeral, number.numeral)]
        if is_short and len(suspects) == 1 and len(earlier) <= _MAX_UNUSED_COUNT:
            # Working that omits steps also leaves results for the reader to compare.
            is_complete = len(candidates) == 1 and not _is_quotient(operand, card)
            similar = (n for n in earlier if is_complete or not n.range.field.is_answer)
            matches += (number for number in similar if _is_similar(operand, number))
        if matches:
            owner = "the result" if matches[0].range.field.is_answer else "the question's"
            message = (
                f"{{}} is stated nowhere, while {owner} {matches[0].range.excerpt} is not used"
            )
            _add_warning(operand, message, log)


def check_quantiles(operands: Sequence[Operand], card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence against a normal quantile in `operands` that is for another level."""
    for operand in (item for item in operands if is_quantile(item.numeral)):
        listed = {n.value for n in _parse_numerals(card.question_text) if is_quantile(n)}
        # If the question gives only this quantile, it prescribes it.
        if listed != {operand.numeral.value} and (z := _find_intended_quantile(card)):
            _add_warning(operand, f"the question's level gives {z:.4g}, not {{}}", log)
            return


def check_closing_number(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence against a number that ends an answer in the place of its last result."""
    if len(card.text) > _MAX_SHORT_LENGTH or not log.operands.results:
        return
    last = log.operands.results[-1]
    if not (last.printed and last.evidence.is_proof and last.range.field.is_answer):
        return
    later = [*islice(find_mentions(last.range.field, last.range.end), 2)]
    if len(later) != 1 or later[0].is_part_of_formula or log.is_checked(later[0].range):
        return
    sentence, numerals = get_sentence(*later[0].range[:2]), _parse_numerals(later[0].text)
    nouns = {*_NOUN.findall(find_request(card.question_text).lower())} - words.STOP_WORDS
    if not numerals or nouns.isdisjoint(_NOUN.findall(sentence.excerpt.lower())):
        return
    operand, result = (
        Operand(later[0].range, numerals[0]),
        Operand(last.range, last.printed.numeral),
    )
    if _is_similar(operand, result) and not _may_be_derived(operand, result, card):
        _add_warning(operand, f"the working gives {last.range.excerpt}, not {{}}", log)


def _may_be_derived(operand: Operand, result: Operand, card: BoundCard) -> bool:
    """Return whether `operand` is on `card` before, or is one step from `result` or the givens."""
    (field, start, end), x = operand.range, result.numeral.value
    if words.QUALIFIER_SUFFIX.match(field.text, end) or not _may_be_replacement(operand.numeral):
        return True
    if vocabulary.REFERENCE_PREFIX.search(field.text, result.range.end, start):
        return True
    givens = np.array(parse_numbers(card.question_text))
    earlier = np.array([1, 100, *givens, *parse_numbers(field.text[:start])])
    steps = [earlier, 2 * x, x / 2, x / (1 + x), *_list_steps(result, earlier)]
    steps += _combine_numbers(givens[:, None], givens)
    gaps = abs(np.concatenate([*map(np.ravel, steps)]) - operand.numeral.value)
    return bool((gaps < 0.6 * operand.numeral.step).any())


def is_constant(numeral: Numeral, card: BoundCard) -> bool:
    """Return whether formulas, the units of `card` or the level that it states supply `numeral`."""
    if numeral.value in _UNIT_FACTORS and vocabulary.UNIT_CONVERSION.search(card.text):
        return True
    is_critical = is_quantile(numeral) and is_quantile(numeral, find_normal_quantiles(card))
    return is_critical or numeral.value in _FORMULA_CONSTANTS


def _add_warning(operand: Operand, message: str, log: ClaimLog) -> None:
    evidence = Evidence(Outcome.FAILS).add_explanation("it may come from a step that is not shown")
    details = FailureDetails(operand.range, message.replace("{}", operand.range.excerpt, 1))
    log.add_claim(operand.range, evidence, details)


def _find_intended_quantile(card: BoundCard) -> float | None:
    """Return the quantile for the question's only level, if no answer of `card` has it."""
    expected = find_normal_quantiles(card)
    if not 1 <= len(expected) <= 2 or vocabulary.OTHER_QUANTILE.search(card.text):
        return None
    used = (x for field in card.answers for x in parse_numbers(field.text))
    return None if any(abs(x - z) < 0.006 for x in used for z in expected) else expected[-1]


def _may_be_replacement(numeral: Numeral) -> bool:
    is_usual = is_quantile(numeral) or numeral.value in USUAL_LEVELS
    return not is_usual and numeral.value < MAX_EXACT_FLOAT


@lru_cache(maxsize=16)
def _parse_numerals(text: str) -> list[Numeral]:
    return [
        parse_numeral(n) for n in _NUMERAL.findall(text) if len(n) < 20 and "e" not in n.lower()
    ]


def parse_numbers(text: str) -> list[float]:
    """Return the magnitude of each number in `text`."""
    return [numeral.value for numeral in _parse_numerals(text)]


def _is_used(numeral: Numeral, numbers: Iterable[float]) -> bool:
    """Return whether one of `numbers` is `numeral`, perhaps scaled, rounded or as a complement."""
    value = numeral.value
    shares = (value, value / 100)
    forms = [value * 10.0**power for power in (0, -2, 2, -3, 3, -6, 6)]
    forms += (1 + sign * share for share in shares for sign in (1, -1) if share < 1)
    forms += (round(value, digits) for digits in range(1, 6) if round(value, digits))
    return not {round(form, 12) for form in forms}.isdisjoint(numbers)


def _to_operands(value: StatedValue) -> Iterator[Operand]:
    """Yield the numbers in `value`, each with its own range if it has several."""
    literals = value.evaluation.literals
    for literal in (n for n in literals if n.numeral.value < MAX_EXACT_FLOAT):
        own_range = value.range._replace(start=literal.start, end=literal.end)
        yield Operand(own_range if len(literals) > 1 else value.range, literal.numeral)


def _find_unused_givens(card: BoundCard) -> list[Operand]:
    used = [x for field in card.answers for x in parse_numbers(field.text)]
    used += map(words.NUMBERS.__getitem__, words.NUMBERS.keys() & card.answers[0].text.split())
    for side in filter(
        None, (side for s in card.statements if s.chain.field.is_answer for side in s.values)
    ):
        for binding in filter(None, map(side.scope.bindings.get, side.symbols)):
            used += (abs(to_size_limited_float(x)) for x in to_cells(get_magnitude(binding.value)))
    givens = {
        operand.numeral.value: operand
        for value in card.get_values(*card.questions)
        if not any(map(value.range.overlaps, card.option_ranges))
        if not value.is_followed_by(words.QUALIFIER_SUFFIX)
        and not vocabulary.LEVEL_LABEL.search(value.label)
        for operand in _to_operands(value)
    }
    givens |= {item.numeral.value: item for item in _find_coefficients(card)}
    return [given for x, given in givens.items() if x > 0 and not _is_used(given.numeral, used)]


def _find_coefficients(card: BoundCard) -> Iterator[Operand]:
    """Yield the decimals in the question's formulas that have no value, such as `5 + 3.6 x`."""
    for statement in (item for item in card.statements if not item.chain.field.is_answer):
        for index in (i for i, value in enumerate(statement.values) if not value):
            for mention in find_mentions(*statement.chain.get_range(index, index)):
                numerals = (n for n in _parse_numerals(mention.text) if n.is_decimal)
                yield from (Operand(mention.range, numeral) for numeral in numerals)


def _find_unused_results(card: BoundCard, log: ClaimLog) -> list[Operand]:
    return [
        Operand(result.range, result.printed.numeral)
        for result in log.operands.results
        if result.printed and result.evidence.is_proof and result.range.field.is_answer
        if result.printed.numeral.value < MAX_EXACT_FLOAT
        if not _is_used(
            result.printed.numeral, parse_numbers(result.range.field.text[result.range.end :])
        )
    ]


def _is_before(number: Operand, operand: Operand) -> bool:
    return number.range.field is not operand.range.field or number.range.end < operand.range.start


def _find_inputs(
    operand: Operand, unused: Sequence[Operand], card: BoundCard
) -> list[Operand] | None:
    """Return those of `unused` that a step that is not shown turns into `operand`.

    Return None if no such step gives `operand`, whether from those or from other numbers.
    """
    (field, start, _), numeral = operand
    known = parse_numbers(f"{card.question_text}\n{field.text[:start]}")
    known += map(words.NUMBERS.__getitem__, words.NUMBERS.keys() & card.text.lower().split())
    known += _UNIT_FACTORS if vocabulary.UNIT_CONVERSION.search(card.text) else ()
    lists = group_lists(card.get_values(*card.questions))
    known += (sum(v.number for v in group) / len(group) for group in lists if len(group) > 2)
    cells = [value for value in card.get_values(*card.questions) if value.row_heading]
    totals = (sum(v.number for v in group) for group in (*lists, cells) if len(group) > 2)
    if any(math.isclose(x, numeral.value) for x in (*totals, *_sum_coordinates(card))):
        return []
    others = np.array([*{*known, 2} - {numeral.value}])
    tolerance = numeral.step * 0.6 if numeral.is_decimal and len(numeral.digits) > 2 else 1e-9
    scales = (1, 100, 0.01) if "%" in card.text else (1,)

    def has_operand(values: Sequence[float | Array]) -> bool:
        flat = np.concatenate([*map(np.ravel, values)])
        return any((abs(flat * scale - numeral.value) < tolerance).any() for scale in scales)

    if inputs := [number for number in unused if has_operand(_list_steps(number, others))]:
        return inputs
    values = [number.numeral.value for number in unused]
    if len(values) > 1 and has_operand([sum(values), sum(values) / len(values), len(values)]):
        return [*unused]
    # A short number is the sum of some two others by chance.
    is_long = len(numeral.digits.rstrip("0")) > 2
    return [] if is_long and has_operand(_combine_numbers(others[:, None], others)) else None


def _sum_coordinates(card: BoundCard) -> list[float]:
    """Return the total of each coordinate of the points in the question of `card`."""
    points = [parse_numbers(text) for text in _POINT.findall(card.question_text)]
    return [*map(sum, zip(*points, strict=False))]


def _list_steps(number: Operand, others: Array) -> list[float | Array]:
    """Return what one step makes of `number`, alone or with each of `others`."""
    x = np.float64(number.numeral.value)
    steps: list[float | Array] = [
        x**2,
        x**3,
        np.sqrt(x),
        1 / x,
        abs(np.log(x)),
        np.exp(x),
        np.exp(-x),
    ]
    if not number.numeral.is_decimal and _is_count(number):
        # Degrees of freedom such as n − p − 1, whose p the question may only describe.
        steps += (abs(x - np.append(others, 0)) + shift for shift in (1, -1))
        if number.range.field.text.startswith(" observations", number.range.end):
            steps.append(x - np.arange(_MAX_PARAMETER_COUNT))
    return [*steps, *_combine_numbers(x, others), (x - others) ** 2]


def _combine_numbers(first: float | Array, second: Array) -> list[Array]:
    return [first + second, abs(first - second), first * second, first / second, second / first]


def _is_quotient(operand: Operand, card: BoundCard) -> bool:
    """Return whether `operand` is one of the question's numbers divided by another."""
    numbers = np.array(parse_numbers(card.question_text))
    return bool(np.isclose(numbers[:, None] / numbers, operand.numeral.value).any())


def _is_count(number: Operand) -> bool:
    field, start, _ = number.range
    return not vocabulary.MEASURE_PREFIX.search(field.get_text_before(start))


def _is_typo(numeral: Numeral, original: Numeral) -> bool:
    """Return whether two digits are swapped, or one digit of several is changed."""
    # One unit in the last digit is another way to round.
    if numeral.step != original.step or abs(numeral.value - original.value) < 1.5 * numeral.step:
        return False
    is_swap = sorted(numeral.digits) == sorted(original.digits)
    is_long = len(numeral.digits.rstrip("0")) >= (3 - numeral.is_decimal if is_swap else 4)
    return is_long and is_digit_typo(numeral, fmpq(*original.ratio))


def _is_similar(operand: Operand, number: Operand) -> bool:
    numeral, original = operand.numeral, number.numeral
    is_near = original.value / _MAX_RATIO <= numeral.value <= original.value * _MAX_RATIO
    return is_near and numeral.step == original.step
