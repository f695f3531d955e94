"""Traces each operand to the question, a given or an earlier result."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.scopes import Statement
from deckproof.claims.bind.stated_values import StatedValue, to_size_limited_float
from deckproof.claims.compare.operands import Result
from deckproof.claims.extract import words
from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.log import ClaimLog
from deckproof.claims.rules.entries import check_entries
from deckproof.claims.rules.substitutions import (
    Operand,
    check_closing_number,
    check_quantiles,
    check_substitutions,
    is_constant,
)
from deckproof.expr.errors import EvaluationError
from deckproof.expr.evaluate import Evaluation, evaluate_tree
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.syntax.numerals import Numeral
from deckproof.expr.syntax.tokens import EQUALITIES
from deckproof.expr.syntax.tree import Name
from deckproof.expr.values import MAX_EXACT_FLOAT, to_floats

# Halves and doubles, the sizes of days, weeks, years and circles, and powers of ten.
_COMMON_CONSTANTS = frozenset((0, 0.5, 1, 2, 3, 4, 7, 12, 24, 52, 60, 90, 180, 360, 365, 3600)) | {
    10**power for power in range(13)
}
_WORD = re.compile(r"[a-z]+")
_MAX_CELL_COUNT, _MAX_RESULT_COUNT = 200, 50


def trace_operands(card: BoundCard, log: ClaimLog) -> None:
    """Record in `log` the operands of `card` that have no source, and report likely mix-ups."""
    all_operands = [item for s in card.statements for item in _find_operands(s, log)]
    sources, operands = None, []
    for operand in all_operands:
        sources = sources or _Sources(card, log)
        if sources.has_source(operand):
            continue
        if is_constant(operand.numeral, card):
            log.assumed_operands.append(operand.range)
        else:
            log.untraced_operands.append(operand.range)
            operands.append(operand)
    if all_operands:
        proved = _find_proved_chains(card, log)
        suspects = [item for item in all_operands if not any(map(item.range.overlaps, proved))]
        check_quantiles(suspects, card, log)
        check_substitutions([*filter({*suspects}.__contains__, operands)], card, log)
        check_entries(suspects, card, log)
        check_closing_number(card, log)


def _find_proved_chains(card: BoundCard, log: ClaimLog) -> list[TextRange]:
    """A result that is recomputed, or that a notation verifies, has no wrong operand."""
    verified = {claim.range for claim in log.claims if claim.evidence.is_proof}
    # A check may only repeat the working.
    verified -= {item.range for item in log.recomputations}
    return [
        chain.get_range()
        for chain in (statement.chain for statement in card.statements)
        if log.is_recomputed(chain.get_range()) or chain.get_side_range(-1) in verified
    ]


def _find_operands(statement: Statement, log: ClaimLog) -> Iterator[Operand]:
    """Yield the numbers in the checked sides of `statement` that no earlier side accounts for."""
    chain, values = statement.chain, statement.values
    for index, side in enumerate(values if chain.field.is_answer else ()):
        field, start, end = text_range = chain.get_range(index, index)
        if side and _is_initial(side, index, statement) and log.is_checked(text_range):
            for literal in (n for n in side.literals if start <= n.start < end):
                yield Operand(TextRange(field, literal.start, literal.end), literal.numeral)


def _is_initial(side: Evaluation, index: int, statement: Statement) -> bool:
    relations = statement.chain.relations
    if EQUALITIES.isdisjoint(relations[max(0, index - 1) : index + 1]):
        return True
    before = statement.values[index - 1] if index and relations[index - 1] in EQUALITIES else None
    # In `84 = 2 × 42` the calculation comes second.
    is_first = not before or (index == 1 and find_printed_number(before))
    return bool(is_first) and not find_printed_number(side)


class _Sources:
    """The numbers that the operands on `card` can come from."""

    def __init__(self, card: BoundCard, log: ClaimLog) -> None:
        self.card, self.log, self.fields = card, log, [*card.fields.values()]
        spelled = map(words.NUMBERS.get, _WORD.findall(card.question_text.lower()))
        self.numbers: set[float] = {*filter(None, spelled)}
        names = [name for name, origin in card.origins.items() if not origin.field.is_answer]
        for name in (*names, *card.given_names):
            with suppress(EvaluationError):
                cells = np.atleast_1d(to_floats(evaluate_tree(Name(name, 0, 0), card.scope).value))
                self.numbers.add(len(cells))
                self.numbers.update(np.abs(cells).ravel()[:_MAX_CELL_COUNT].round(12).tolist())

    def has_source(self, operand: Operand) -> bool:
        text_range, numeral = operand
        if (value := numeral.value) > MAX_EXACT_FLOAT:
            return False
        # The same number may be written as a share, a percentage, a growth factor or in thousands.
        forms = (value / 100, value * 100, value - 1, 1 - value, value * 1e3, value / 1e3)
        distinctive = (
            x
            for x in forms
            if (x != int(x) or value > 99) and round(x, 12) not in _COMMON_CONSTANTS
        )
        return (
            any(map(self._is_given, (value, *distinctive)))
            or self.log.is_recomputed(text_range)
            or any(_is_copy(numeral, result) for result in self._get_results_before(text_range))
            or self._is_stated_earlier(operand)
        )

    def _is_given(self, value: float) -> bool:
        return round(value, 12) in self.numbers or self.log.operands.is_in_question(value)

    def _get_results_before(self, text_range: TextRange) -> list[Result]:
        position = self.fields.index(text_range.field), text_range.start
        results = self.log.operands.results
        earlier = [
            r for r in results if (self.fields.index(r.range.field), r.range.end) <= position
        ]
        return earlier[-_MAX_RESULT_COUNT:]

    def _is_stated_earlier(self, operand: Operand) -> bool:
        """Return whether a question's list, or a verified cell or list, has `operand`."""
        (own, start, _), digits = operand.range, operand.range.excerpt
        # Reading a field's values is slow, and most operands are in no earlier text.
        questions = (field for field in self.card.questions if digits in field.text)

        def has_operand(value: StatedValue) -> bool:
            literals = value.evaluation.literals
            return any(literal.numeral.value == operand.numeral.value for literal in literals)

        if any(map(has_operand, self.card.get_values(*questions))):
            return True
        values = self.card.get_values(own) if digits in own.text[:start] else ()
        earlier = (v for v in values if v.range.end <= start and has_operand(v))
        return any(not v.is_bound and self.log.is_proved(v.range) for v in earlier)


def _is_copy(numeral: Numeral, result: Result) -> bool:
    """Return whether `numeral` is `result`, perhaps rounded or as a percentage."""
    if result.printed and result.printed.numeral.value == numeral.value:
        return True
    tolerance = numeral.step if numeral.is_decimal or numeral.value > 99 else 1e-9
    sizes = (abs(to_size_limited_float(x)) for x in (result.stated, result.unrounded))
    gaps = (numeral.value - scale * size for size in sizes for scale in (1, 100))
    return any(abs(gap) < tolerance * (1 - 1e-6) for gap in gaps)
