"""Checks a result that is said again: `0.625 (62.5%)`, or "so PC1 explains about 66.7%".

A number in prose may be anything, so it fails only if it is one typo away from the result, it
stands beside that result or reads as a conclusion, and nothing else on the card accounts for it.
"""

import re
from itertools import combinations, islice
from typing import NamedTuple

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.compare.operands import Result
from deckproof.claims.compare.rounding import is_digit_typo
from deckproof.claims.extract import words
from deckproof.claims.extract.mentions import Mention, find_mentions, find_mentions_outside
from deckproof.claims.extract.units import CURRENCY_UNITS
from deckproof.claims.log import ClaimLog, FailureDetails
from deckproof.claims.report.messages import format_like
from deckproof.claims.rules.answers import compare_with_result
from deckproof.claims.verdict import Evidence, Outcome
from deckproof.expr.evaluate import Evaluation, evaluate_constant
from deckproof.expr.intervals import PrintedNumber, find_printed_number
from deckproof.expr.numbers import HALF, ONE, Number, absolute
from deckproof.expr.scope import Scope
from deckproof.expr.syntax.lexer import MATH_END, MATH_START

_CLOSING_BRACKET = re.compile(rf"{words.FILLER}\)")
# How far a restatement may be from its result: in characters, in results and in other numbers.
_MAX_DISTANCE, _MAX_RESULT_COUNT, _MAX_UNMATCHED_COUNT = 300, 20, 5
_MAX_MENTION_COUNT = 200
# Numbers with fewer digits often agree, or differ in one digit, by chance.
_MIN_DISTINCTIVE_DIGIT_COUNT = 3


class _Number(NamedTuple):
    """A decimal or a percentage that stands on its own."""

    mention: Mention
    evaluation: Evaluation
    value: Number
    printed: PrintedNumber

    @property
    def is_long(self) -> bool:
        return len(self.printed.numeral.digits) >= _MIN_DISTINCTIVE_DIGIT_COUNT

    @property
    def is_distinctive(self) -> bool:
        """Whether it is long without its trailing zeros."""
        return self.printed.numeral.significant_count >= _MIN_DISTINCTIVE_DIGIT_COUNT

    @property
    def is_qualified(self) -> bool:
        """Whether the words after it make it another quantity, as in "5% level"."""
        return bool(words.QUALIFIER_SUFFIX.match(self.mention.field.text, self.mention.end))

    def matches(self, value: Number) -> bool:
        return self.printed.get_interval().may_contain(value)

    def matches_result(self, result: Result) -> bool:
        return self.matches(result.stated) or self.matches(result.unrounded)

    def is_typo_of(self, value: Number) -> bool:
        numeral = self.printed.numeral
        # Round amounts such as 3,000 and 6,000 differ in one digit without being typos.
        is_round = not (numeral.is_decimal or self.printed.is_percent or self.is_distinctive)
        return not is_round and is_digit_typo(numeral, value / self.printed.scale)

    def is_beside(self, position: int, *, has_plus_sign: bool = False) -> bool:
        """Return whether only "(" or "or" stands between `position` and this number."""
        field, start, end, _ = self.mention
        separator_end = start - 1 if has_plus_sign else start
        separator = words.RESTATEMENT_SEPARATOR.fullmatch(field.text, position, separator_end)
        if separator and separator["bracket"]:
            return bool(_CLOSING_BRACKET.match(field.text, end))
        return bool(separator) and not self.is_qualified

    def is_conclusion_of(self, result: Result) -> bool:
        field, start, end, _ = self.mention
        between = field.text[result.range.end : start]
        if len(between) > _MAX_DISTANCE or self.is_qualified:
            return False
        # A new paragraph may be about something else.
        is_new_topic = "\n\n" in between and not words.CONCLUSION_LINE.search(between)
        if is_new_topic or words.COMPARISON_PREFIX.search(between):
            return False
        follows_delimiter = self.mention.previous_character == MATH_START
        is_whole_formula = follows_delimiter and field.text.startswith(MATH_END, end)
        is_alone = is_whole_formula or not field.is_in_math(start)
        return is_alone and bool(words.CONCLUSION_PREFIX.search(between))

    def to_result(self, unrounded: Number) -> Result:
        evidence = Evidence(Outcome.HOLDS)
        text_range = self.mention.range
        return Result(text_range, self.evaluation, self.printed, unrounded, evidence, is_exact=True)


def check_restatements(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on each number in the answers of `card` that restates a result to `log`."""
    for field in card.answers:
        results = (r for r in log.operands.results if r.range.field is field)
        upcoming = [result for result in results if result.evidence.is_conclusive][::-1]
        scanner = _Scanner(card.scope, log)
        for mention in find_mentions_outside(field, log.checked_ranges.get(field.name, [])):
            while upcoming and upcoming[-1].range.end <= mention.start:
                scanner.results.append(upcoming.pop())
            scanner.visit(mention)


class _Scanner:
    """Visits the numbers of one field that are in no claim, in order.

    Each `_check_` method returns whether it accounts for the number.
    """

    def __init__(self, scope: Scope, log: ClaimLog) -> None:
        self.scope, self.log = scope, log
        self.results: list[Result] = []
        self.restated_starts: set[int] = set()
        self.running_total: Result | None = None
        self.unmatched: list[Mention] = []

    @property
    def recent_results(self) -> list[Result]:
        """The results that a number may restate, the latest first."""
        return self.results[-_MAX_RESULT_COUNT:][::-1]

    def visit(self, mention: Mention) -> None:
        is_candidate = not mention.is_integer and (self.results or self.unmatched)
        number = self._parse_number(mention) if is_candidate else None
        if not (number and (self._check_pair(number) or self._check_against_results(number))):
            self.unmatched.append(mention)

    def _parse_number(self, mention: Mention) -> _Number | None:
        evaluation = mention.try_evaluate(self.scope, with_suffix=True)
        if not evaluation or (value := evaluation.number) is None:
            return None
        printed = find_printed_number(evaluation)
        return _Number(mention, evaluation, value, printed) if printed else None

    def _add_claim(self, number: _Number, start: int, result: Result) -> None:
        """Record `number`, in a claim from `start`, as a restatement of `result`."""
        evidence = compare_with_result(result, number.evaluation, self.log)
        may_be_right = number.matches(result.unrounded) and not result.evidence.is_refutation
        if number.matches(result.stated) and not (may_be_right or result.evidence.is_proof):
            evidence = evidence.add_caveat("it repeats a result that is not verified")
        text_range = number.mention.range
        expected = format_like(evidence.computed, number.printed) or result.range.excerpt
        details = FailureDetails(
            text_range,
            f"the result that this restates is {expected}, not {text_range.excerpt}",
            number.printed,
            is_replaceable=True,
            unsafe_reason="either number may be the error",
        )
        self.log.add_claim(text_range._replace(start=start), evidence, details)
        self.restated_starts.add(result.range.start)

    def _check_pair(self, number: _Number) -> bool:
        """Check `0.625 (62.5%)`, where no calculation leads to the first number."""
        if not self.unmatched or self.unmatched[-1].is_percent == number.mention.is_percent:
            return False
        mention = self.unmatched[-1]
        is_operand = mention.is_part_of_formula or mention.previous_character in ("/", "+", "^")
        if is_operand or not number.is_beside(mention.end):
            return False
        if not (first := self._parse_number(mention)):
            return False
        is_money = mention.previous_character in CURRENCY_UNITS
        may_be_typo = first.is_long and number.is_long and not is_money
        is_typo = may_be_typo and number.is_typo_of(first.value) and not first.matches(number.value)
        if not (is_typo or number.matches(first.value)):
            return False
        self.unmatched.pop()
        self._add_claim(number, mention.start, first.to_result(first.value))
        return True

    def _check_against_results(self, number: _Number) -> bool:
        return bool(self.results) and (
            self._check_percentage(number)
            or self._check_running_total(number)
            or self._check_repeat(number)
            or self._check_typo(number)
        )

    def _check_percentage(self, number: _Number) -> bool:
        """Check `= 0.625 (62.5%)`, and `= 1.08, or +8%`."""
        last, mention = self.results[-1], number.mention
        if not mention.is_percent or (last.printed and last.printed.is_percent):
            return False
        is_negative = mention.text[0] in "-−"
        has_plus_sign = mention.previous_character == "+" and not is_negative
        if not number.is_beside(last.range.end, has_plus_sign=has_plus_sign):
            return False
        if (has_plus_sign or is_negative) and _is_change(number, last.stated):
            last = self._shift_result(last, -ONE, -ONE)
        elif not number.matches_result(last):
            # Any other percentage beside a result may be a rate, a change or the remainder.
            if not number.is_typo_of(last.stated) or self.log.operands.is_in_question(number.value):
                return False
        self._add_claim(number, last.range.start, last)
        return True

    def _check_running_total(self, number: _Number) -> bool:
        """Check `= 0.250, cumulative 0.750`, in a list that has a total from its first row on."""
        mention, expected, previous = number.mention, self.results[-1], self.running_total
        if not words.RUNNING_TOTAL.fullmatch(mention.field.text, expected.range.end, mention.start):
            return False
        if previous and self.results[-2] is previous:
            expected = self._shift_result(expected, previous.stated, previous.unrounded)
        elif not number.matches(expected.unrounded):
            return False
        self.running_total = number.to_result(expected.unrounded)
        self.results.append(self.running_total)
        self._add_claim(number, mention.start, expected)
        return True

    def _shift_result(self, result: Result, stated: Number, unrounded: Number) -> Result:
        """Return `result` with `stated` and `unrounded` added to its values of those names."""
        evaluation = evaluate_constant(result.stated + stated, self.scope)
        return result._replace(evaluation=evaluation, unrounded=result.unrounded + unrounded)

    def _check_repeat(self, number: _Number) -> bool:
        """A short number may equal a result by chance, so its words must say that it is one."""
        if not number.is_distinctive and self.log.operands.is_in_question(number.value):
            return False
        if not (result := next(filter(number.matches_result, self.recent_results), None)):
            return False
        self.restated_starts.add(result.range.start)
        is_meant = (
            number.is_distinctive
            or number.is_beside(result.range.end)
            or number.is_conclusion_of(result)
        )
        # With another unit, it is another quantity that happens to have the same digits.
        evidence = compare_with_result(result, number.evaluation, self.log) if is_meant else None
        if evidence and evidence.outcome is Outcome.HOLDS:
            self._add_claim(number, number.mention.start, result)
        else:
            self.unmatched.append(number.mention)
        return True

    def _check_typo(self, number: _Number) -> bool:
        if not (number.is_long or number.mention.is_percent):
            return False
        # After a number that is no result, the text has moved on from the results before it.
        others = self.unmatched[-_MAX_UNMATCHED_COUNT:]
        topic_start = max((other.end for other in others if not other.is_integer), default=0)
        for result in self.recent_results:
            if result.range.start < topic_start or result.range.start in self.restated_starts:
                continue
            if number.is_typo_of(result.stated) and number.is_conclusion_of(result):
                if self._is_stated_elsewhere(number) or self._is_sum_of_results(number):
                    return False
                self._add_claim(number, number.mention.start, result)
                return True
        return False

    def _is_stated_elsewhere(self, number: _Number) -> bool:
        is_in_question = self.log.operands.is_in_question
        if is_in_question(number.value) or is_in_question(number.printed.numeral.value):
            return True
        mentions = islice(find_mentions(number.mention.field), _MAX_MENTION_COUNT)
        others = (
            self._parse_number(m) for m in mentions if not m.is_integer and m != number.mention
        )
        return any(other and number.matches(other.value) for other in others)

    def _is_sum_of_results(self, number: _Number) -> bool:
        """Return whether `number` is the sum or the difference of two results, or of one and 1."""
        pairs = combinations([ONE, *(result.stated for result in self.recent_results)], 2)
        return any(number.matches(absolute(x)) for a, b in pairs for x in (a + b, a - b))


def _is_change(percentage: _Number, factor: Number) -> bool:
    """Return whether the signed `percentage` is meant as the change that `factor` makes."""
    if percentage.matches(factor) or not HALF < factor < 2:
        return False
    return percentage.matches(factor - 1) or (factor > 1 and percentage.value > 0)
