"""Finds the final results of an answer, and those of them that nothing recomputes."""

import re
from collections.abc import Iterator, Sequence

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.stated_values import StatedValue, to_size_limited_float
from deckproof.claims.extract import words
from deckproof.claims.extract.answers import (
    ANY_SUBJECT,
    find_requested_formulas,
    find_result_statements,
    is_outside_clozes,
)
from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.claims.extract.mentions import find_mentions
from deckproof.claims.log import ClaimLog
from deckproof.claims.status.gap import Gap
from deckproof.expr.evaluate import Evaluation
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.scope import SymbolKind
from deckproof.expr.syntax.spellings import normalize_symbol
from deckproof.expr.syntax.tree import get_symbol

_MISSING_CALCULATION = "a calculation, or an entry under `checks`, that gives `{}`"
_MISSING_SOURCE = "a source for `{}`: the question, `given` or an earlier step"
_LAST_SIDE = re.compile(r"[\x02=]([^\x02\x03=]*)\x03[\s*.]*$")


class Results:
    """The values that the field `answer` of `card` states, with the evidence on them in `log`."""

    def __init__(self, card: BoundCard, answer: FieldText, log: ClaimLog) -> None:
        self.card, self.answer, self.log = card, answer, log
        self.requested_formulas = find_requested_formulas(card.question_text)
        self.statements = find_result_statements(answer, card.question_text)
        self.recomputed = [v for v in card.get_values(answer) if self._is_covered(v.range)]
        self.values = self._find_new_values()
        self.finals = [
            value
            for index, value in enumerate(self.values)
            if self._get_subject(value) not in ("", ANY_SUBJECT)
            or not _is_used(value, self.values[index + 1 :])
        ]
        # A boxed integer is no stated value, so the last step that gives it stands for it.
        if result := self.statements.get(ANY_SUBJECT):
            self.finals += [value for value in self.values if _is_printed_in(value, result)][-1:]

    def find_open_results(self) -> Iterator[Gap]:
        """Yield each final result that is not recomputed from the question."""
        missing = r"a notation, an entry under `checks` or `\val` that recomputes `{}`"
        for value in reversed(self.finals):
            if not self._is_recomputed(value):
                yield Gap(value.range, missing, "consistent")

    def find_unchecked_statements(self) -> Iterator[Gap]:
        """Yield the unchecked results in words or symbols, and the thresholds with no source."""
        values, log = self.card.get_values(self.answer), self.log
        ranges = *(value.range for value in values), *log.recomputed_ranges, *log.condition_ranges
        last_end = max((r.end for r in ranges if r.field is self.answer), default=0)
        for result in self.statements.values():
            is_repeat = any(_is_printed_in(value, result) for value in self.finals)
            if last_end <= result.start and not (is_repeat or log.is_suppressed(result)):
                yield Gap(result, _MISSING_CALCULATION)
        # A closing formula such as `8x + 3` has no value, so each coefficient is a result.
        if match := _LAST_SIDE.search(self.answer.text):
            if log.is_recomputed(side := TextRange(self.answer, *match.span(1))):
                for number in (m.range for m in find_mentions(*side) if m.is_part_of_formula):
                    if not (log.is_recomputed(number) or log.is_proved(number)):
                        yield Gap(number, _MISSING_CALCULATION)
        for operand in log.untraced_operands if log.condition_ranges else ():
            if any(value.is_bound and value.range.overlaps(operand) for value in values):
                yield Gap(operand, _MISSING_SOURCE)

    def find_unchecked_steps(self) -> Iterator[Gap]:
        """Yield what keeps the working from being `consistent`."""
        log = self.log
        for value in reversed(self.values):
            if not (log.is_proved(value.range) or self._is_covered(value.range)):
                yield Gap(value.range, _MISSING_CALCULATION)
        # A link to a formula in symbols states the method, which `consistent` does not cover.
        formulas = [
            statement.chain.get_range(index, index)
            for statement in self.card.statements
            for index, side in enumerate(statement.chain.sides)
            if side.has_names and not statement.values[index]
        ]
        for step in (claim.range for claim in log.claims if claim.range.field is self.answer):
            if not (
                log.is_proved(step) or log.is_suppressed(step) or any(map(step.overlaps, formulas))
            ):
                yield Gap(step, "a step that can be verified in place of `{}`")
        for operand in log.untraced_operands:
            if operand.field is self.answer:
                yield Gap(operand, _MISSING_SOURCE)

    def _is_covered(self, text_range: TextRange) -> bool:
        """Return whether every digit of the numbers in `text_range` is recomputed."""
        digits = (
            TextRange(self.answer, index, index + 1)
            for mention in find_mentions(*text_range)
            for index in range(mention.start, mention.end)
            if self.answer.text[index].isdigit()
        )
        return self.log.is_recomputed(text_range) and all(map(self.log.is_recomputed, digits))

    def _get_subject(self, value: StatedValue) -> str:
        """Return the requested noun or formula that `value` is stated to be, or else ""."""
        if value.statement and len(value.side_indices) > 1:
            head = value.statement.chain.get_side_range(value.side_indices[0])
            if (formula := normalize_symbol(head.excerpt)) in self.requested_formulas:
                return formula
        text_range = value.range._replace(start=value.start)
        nouns = (noun for noun, result in self.statements.items() if result.overlaps(text_range))
        return next(nouns, "")

    def _find_new_values(self) -> list[StatedValue]:
        """Return the values of the answer, except thresholds and repetitions."""
        answer, log = self.answer, self.log
        stated = [value for value in self.card.get_values(answer) if not value.evaluation.symbols]
        values: list[StatedValue] = []
        # Those of `values` that are not inputs.
        results: list[StatedValue] = []
        for index, value in enumerate(stated):
            if log.is_suppressed(value.range):
                continue
            is_given = log.operands.is_in_question(abs(value.number))
            is_given = is_given and not answer.text.count("**", 0, value.range.start) % 2
            is_bound = value.is_bound or value.is_followed_by(words.QUALIFIER_SUFFIX)
            is_reply = self._get_subject(value) and not _is_used(value, stated[index + 1 :])
            is_remark = ((is_given or is_bound) and not is_reply) or is_outside_clozes(
                value.range, self.card.texts
            )
            # A closing number that repeats an earlier step makes that step the answer.
            originals = results
            if value is stated[-1]:
                originals = [last for last in values[-1:] if not self._is_input(last)]
            is_result = value.is_calculated or log.is_recomputed(value.range)
            if is_result or not (is_remark or self._is_repeat(value, *originals)):
                values.append(value)
                if not self._is_input(value):
                    results.append(value)
        return values

    def _is_repeat(self, value: StatedValue, *originals: StatedValue) -> bool:
        """Return whether `value`, which no equation names, is among `originals`, or rounds one."""
        if len(value.side_indices) > 1:
            return False
        if printed := find_printed_number(value.evaluation):
            low, high = map(to_size_limited_float, printed.get_interval())
            equal = [other for other in originals if low <= other.number <= high]
        else:
            equal = [other for other in originals if other.range.excerpt == value.range.excerpt]
        subjects = ({self._get_subject(value), self._get_subject(other)} for other in equal)
        return any(len(pair - {"", ANY_SUBJECT}) < 2 for pair in subjects)

    def _is_input(self, value: StatedValue) -> bool:
        """Return whether `value` may only restate a number of the question."""
        is_result = value.is_calculated or self._get_subject(value)
        return not is_result and self.log.operands.is_in_question(abs(value.number))

    def _is_same_interval(self, first: StatedValue, second: StatedValue) -> bool:
        """Return whether one verified claim equates both, as in "10 ± 3, or (7, 13)"."""
        start, end = (
            min(first.range.start, second.range.start),
            max(first.range.end, second.range.end),
        )
        is_linked = self.log.is_proved(TextRange(self.answer, start, end))
        return first.is_pair and second.is_pair and is_linked

    def _is_recomputed(self, value: StatedValue) -> bool:
        """Return whether `value` is recomputed from the question, or restates one that is."""
        for other in self.recomputed:
            is_repeat = self._is_repeat(other, value) or self._is_repeat(value, other)
            is_repeat = is_repeat and not self._is_input(other)
            if other is value or is_repeat or self._is_same_interval(value, other):
                return True
        if not (statement := value.statement):
            return False
        chain, last = statement.chain, value.side_indices[-1]
        for index in value.side_indices[:-1]:
            side = statement.values[index]
            links = (chain.get_range(i, i + 1) for i in range(index, last))
            if not side or not all(map(self.log.is_proved, links)):
                continue
            origins = filter(None, map(statement.origins.get, side.symbols))
            formula = normalize_symbol(chain.get_range(index, index).excerpt)
            is_requested = formula in self.requested_formulas
            if (is_requested or _is_defined(side)) and not any(o.field.is_answer for o in origins):
                return True
        return False


def _is_printed_in(value: StatedValue, text_range: TextRange) -> bool:
    """Return whether `text_range` has the same numbers as `value`, and has any."""
    own, other = ([m.text for m in find_mentions(*r)] for r in (value.range, text_range))
    return bool(own) and own == other


def _is_used(value: StatedValue, later: Sequence[StatedValue]) -> bool:
    """Return whether a `later` calculation has `value`, or its symbol, as an operand."""
    own = value.statement
    symbol = get_symbol(own.chain.sides[value.side_indices[0]].tree) if own else ""
    # These occur in formulas whatever the results are.
    numbers = {n.numeral.value for n in value.evaluation.literals} - {0, 1, 2}
    for other in later:
        sides = (other.statement.values[i] for i in other.side_indices[:-1] if other.statement)
        for side in filter(None, sides):
            if symbol in side.symbols or any(n.numeral.value in numbers for n in side.literals):
                return True
    return False


def _is_defined(side: Evaluation) -> bool:
    """Return whether `side` is one symbol that `given`, `definitions` or a notation defines."""
    name, scope = side.symbols[0] if side.symbols else "", side.scope
    definitions = filter(None, (scope.get_definition(name, kind) for kind in SymbolKind))
    is_symbol = bool(get_symbol(side.tree)) and name not in scope.bindings
    return is_symbol and any(not definition.is_implied for definition in definitions)
