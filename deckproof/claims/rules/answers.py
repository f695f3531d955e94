"""Checks that a final answer agrees with the working."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np
from flint import fmpq
from msgspec.structs import replace

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.stated_values import StatedValue
from deckproof.claims.compare.comparison import Comparison
from deckproof.claims.compare.evidence import gather_evidence
from deckproof.claims.compare.operands import Result
from deckproof.claims.compare.rounding import is_digit_typo
from deckproof.claims.extract import conclusion_words as vocabulary
from deckproof.claims.extract import words
from deckproof.claims.extract.answers import find_final_answers, find_request, get_sentence
from deckproof.claims.extract.chains import parse_side
from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.claims.extract.mentions import find_mentions
from deckproof.claims.log import ClaimLog, FailureDetails
from deckproof.claims.report.messages import format_like
from deckproof.claims.verdict import Evidence, Outcome
from deckproof.expr.evaluate import Evaluation, evaluate_constant, try_evaluate
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.library.operators import compute_power
from deckproof.expr.numbers import HALF, ZERO, Number, absolute, get_sign
from deckproof.expr.syntax.tokens import Relation
from deckproof.expr.syntax.tree import Node, get_symbol
from deckproof.expr.values import as_number

_MAX_NUMBER_COUNT = 90
_COMMON_FACTORS = [*map(fmpq, (1, 2, 12, 60, 100, 1000))]
_WORD = re.compile(r"\w{3,}")


def check_final_answers(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on each final answer of `card` to `log`."""
    if not (results := find_answer_results(card, log)):
        return
    last = results[-1]
    for field in card.answers:
        for text_range, is_explicit in find_final_answers(field):
            if not log.is_checked(text_range) and (answer := parse_constant(text_range, card)):
                evidence = compare_with_result(last, answer.evaluation, log)
                if evidence.outcome is Outcome.HOLDS:
                    _add_repetition(answer, last, evidence, card, log)
                elif is_explicit and evidence.is_refutation and last.evidence.is_proof:
                    caveat = _find_missing_step(answer, last, card)
                    _add_mismatch(answer, last, evidence.add_caveat(caveat), log)


def check_prose_answer(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on a number that opens or closes the back, as its answer, to `log`."""
    results = [r for r in find_answer_results(card, log) if r.range.field.name == "back"]
    answer = results and _find_prose_answer(results[-1], card)
    if not answer or log.is_checked(answer.range) or math.isnan(answer.number):
        return
    *earlier, last = results
    evidence = compare_with_result(last, answer.evaluation, log)
    if evidence.outcome is Outcome.HOLDS:
        _add_repetition(answer, last, evidence, card, log)
    elif evidence.is_refutation and last.evidence.is_proof:
        repeated = [r for r in earlier if compare_with_result(r, answer.evaluation, log).is_proof]
        if repeated and not _is_operand(repeated[-1], last, card):
            return
        sentence = get_sentence(*answer.range[:2])
        is_open = _has_later_working(last, card, sentence)
        if not is_open and (repeated or not _is_one_step_away(answer, last, card)):
            is_certain = _is_long_typo(answer, last) and not repeated
            _add_mismatch(answer, last, evidence if is_certain else evidence.add_explanation(), log)


def find_answer_results(card: BoundCard, log: ClaimLog) -> list[Result]:
    """Return the results in the answers, except those that only confirm a given number."""
    results = [result for result in log.operands.results if result.range.field.is_answer]
    if not results or card.options or not card.option_ranges:
        return [r for r in results if not log.operands.is_in_question(r.stated)]
    given = [value for _, value in _find_numbers(card, card.questions)]
    return [result for result in results if result.stated not in given]


def parse_constant(text_range: TextRange, card: BoundCard) -> StatedValue | None:
    """Return the number in `text_range`, or None unless it is one unambiguous constant."""
    side = parse_side(text_range)
    evaluation = try_evaluate(side.tree, card.scope) if side and not side.is_ambiguous else None
    if not side or not evaluation or evaluation.symbols or isinstance(evaluation.value, np.ndarray):
        return None
    return StatedValue(TextRange(text_range.field, side.start, side.end), evaluation, side.start)


def compare_with_result(
    result: Result, restatement: Evaluation, log: ClaimLog, relation: Relation = Relation.EQUAL
) -> Evidence:
    """Return the evidence that `result`, rounded or not, has `relation` to `restatement`."""
    quantity, scope = result.evaluation.quantity, restatement.scope
    unrounded, stated = (
        evaluate_constant(replace(quantity, value=value) if quantity else value, scope)
        for value in (result.unrounded, result.stated)
    )
    return gather_evidence(Comparison(unrounded, relation, restatement, log.operands, stated))


def is_intermediate_step(result: Result, card: BoundCard) -> bool:
    """Return whether `result` is like that of `2x = 11 − 3 = 8`, which is not the solution."""
    subject = _find_subject(result, card)
    return bool(subject and not get_symbol(subject) and words.SOLVE.search(card.question_text))


def may_follow_from(answer: StatedValue, last: Result, card: BoundCard) -> bool:
    """Return whether the card goes on after the result `last`, or one more step gives `answer`."""
    return _has_later_working(last, card, answer.range) or _is_one_step_away(answer, last, card)


def _is_one_step_away(answer: StatedValue, last: Result, card: BoundCard) -> bool:
    value, x = as_number(answer.evaluation.value), last.stated
    found = _find_numbers(card, card.fields.values())
    others = [number for r, number in found if not r.overlaps(answer.range)]
    if len(others) > _MAX_NUMBER_COUNT:
        return True
    numbers = [*_COMMON_FACTORS, *others]
    steps = [-x, x * x, compute_power(absolute(x), HALF), *others]
    for n, sign in product(numbers, (1, -1)):
        steps += x + sign * n, n - x, x * n, *((x / n, n / x) if get_sign(n * x) else ())
    # The answer may also be rounded up or down to a whole number.
    step = printed.step if (printed := find_printed_number(answer.evaluation)) else ZERO
    return absolute(x - value) < 1 <= step or any(
        not absolute(s - value) > step * HALF for s in steps
    )


def _has_later_working(last: Result, card: BoundCard, answer: TextRange) -> bool:
    """Return whether a number other than `answer` and the result `last` comes after that result."""
    field, _, end = last.range
    later = (
        number
        for r, number in _find_numbers(card, [field])
        if r.start >= end and not r.overlaps(answer)
    )
    return any(number != last.stated for number in later)


def _find_numbers(
    card: BoundCard, fields: Iterable[FieldText]
) -> Iterator[tuple[TextRange, Number]]:
    """Yield the numbers in the `fields` of `card` outside its options."""
    for field in fields:
        end = next((option.start for option in card.option_ranges if option.field is field), None)
        for mention in find_mentions(field, 0, end):
            if number := mention.try_evaluate(card.scope):
                yield mention.range, as_number(number.value)


def _find_subject(result: Result, card: BoundCard) -> Node | None:
    """Return the first side of the chain of `result`, if it has symbols and no value."""
    for statement in card.statements:
        if statement.chain.get_range().overlaps(result.range):
            first = statement.chain.sides[0]
            return first.tree if first.has_names and not statement.values[0] else None
    return None


def _is_long_typo(answer: StatedValue, last: Result) -> bool:
    printed = find_printed_number(answer.evaluation)
    if not printed or len(printed.numeral.digits.rstrip("0")) < 3:
        return False
    return is_digit_typo(printed.numeral, last.stated / printed.scale)


def _is_operand(result: Result, last: Result, card: BoundCard) -> bool:
    """Return whether the calculation of `last` uses `result`, for more than a check on it."""
    between = last.range.field.text[result.range.end : last.range.start]
    statement = next((s for s in card.statements if s.chain.get_range().overlaps(last.range)), None)
    sides = filter(None, statement.values if statement else ())
    numerals = [literal.numeral for side in sides for literal in side.literals]
    is_used = result.printed and result.printed.numeral in numerals
    return bool(is_used) and not vocabulary.VERIFICATION.search(between)


def _find_prose_answer(last: Result, card: BoundCard) -> StatedValue | None:
    """Return the number of a closing "So the slope is 1.8", or of an opening "**1.8.**"."""
    field, text = last.range.field, last.range.field.text
    for mention in find_mentions(field, last.range.end):
        sentence = get_sentence(field, mention.start)
        start = max(sentence.start, last.range.end)
        closing = vocabulary.CLOSING_STATEMENT.fullmatch(text, start, mention.start)
        if closing and vocabulary.VALUE_END.match(text, mention.end):
            nouns, request = _WORD.findall(closing[1].lower()), find_request(card.question_text)
            if nouns and set(nouns) <= set(_WORD.findall(request.lower())):
                return _find_value(mention.range, card)
    first = next(find_mentions(field, 0, min(last.range.start, 40)), None)
    if first and vocabulary.HEADLINE_PREFIX.fullmatch(text, 0, first.start):
        if text.startswith("**") and vocabulary.VALUE_END.match(text, first.end):
            return _find_value(first.range, card)
    return None


def _find_value(text_range: TextRange, card: BoundCard) -> StatedValue | None:
    return next(
        (v for v in card.get_values(text_range.field) if v.range.overlaps(text_range)), None
    )


def _add_repetition(
    answer: StatedValue, last: Result, evidence: Evidence, card: BoundCard, log: ClaimLog
) -> None:
    if not last.evidence.is_proof:
        log.add_claim(answer.range, evidence.add_caveat("it repeats a result that is not verified"))
    elif not is_intermediate_step(last, card):
        log.add_claim(answer.range, evidence)


def _add_mismatch(answer: StatedValue, last: Result, evidence: Evidence, log: ClaimLog) -> None:
    printed = find_printed_number(answer.evaluation)
    computed = format_like(evidence.computed, printed) or last.range.excerpt
    message = f"the working gives {computed}, not {answer.range.excerpt}"
    details = FailureDetails(
        answer.range, message, printed, True, unsafe_reason="the working may be the error"
    )
    log.add_claim(answer.range, evidence, details)


def _find_missing_step(answer: StatedValue, last: Result, card: BoundCard) -> str | None:
    """Return a caveat unless the explicit `answer` must be meant to repeat the result `last`."""
    printed, own = find_printed_number(answer.evaluation), last.printed
    if not printed or not _is_adjacent(answer.range, last.range):
        is_omitted = True
    elif own and printed.numeral.ratio == own.numeral.ratio and printed.scale * own.scale > 0:
        # With the same digits, the answer either omits the scale or the unit, or changes it.
        has_units = answer.evaluation.quantity and last.evaluation.quantity
        is_omitted = not (has_units if absolute(own.scale) == 1 else printed.scale != 1)
    else:
        # `df = 10 − 1 = 9` names a value on the way, unless the answer is a typo of it.
        is_typo = is_digit_typo(printed.numeral, last.stated / printed.scale)
        is_named = bool(_find_subject(last, card)) and not is_typo
        is_omitted = is_named or may_follow_from(answer, last, card)
    return "its last step is not shown" if is_omitted else None


def _is_adjacent(answer: TextRange, result: TextRange) -> bool:
    """Return whether `answer` has a line of its own, or nothing new is said after `result`."""
    text = answer.field.text
    if words.ANSWER_LINE.search(text, max(0, answer.start - 40), answer.start):
        return True
    is_after = answer.field is result.field and result.end <= answer.start
    between = words.ANSWER_MARKER.sub("", text[result.end : answer.start])
    return is_after and bool(words.IMPLICATION.fullmatch(between))
