"""Decides how far a card's final answer is proved from its question."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.extract import conclusion_words as vocabulary
from deckproof.claims.extract import words
from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.claims.log import ClaimLog
from deckproof.claims.status import conclusions
from deckproof.claims.status.gap import Gap
from deckproof.claims.status.results import Results
from deckproof.claims.verdict import FieldAnswer, Outcome, decide_verdict
from deckproof.core.model import ANSWER_STATUSES
from deckproof.expr.errors import EvaluationError

_NUMBER = re.compile(r"(?<![\w^{.])\d|(?<=\{)\d")
_CARDINAL = re.compile(rf"\b(?:{'|'.join(words.CARDINALS)})\b", re.I)
_MAX_LISTED_COUNT = 5


def decide_status(card: BoundCard, log: ClaimLog) -> FieldAnswer | None:
    """Return the status of the answer of `card`, or None if it asks for no result or decision."""
    # `extra` is commentary, and a cloze card's answer is in its front.
    answer = card.answers[0] if card.answers else None
    if not answer or not answer.text or not _is_problem(card, answer, log):
        return None
    whole = TextRange(answer, 0, len(answer.text))
    gaps = [Gap(whole, "numbers that can be evaluated")]
    if not log.is_incomplete:
        with suppress(EvaluationError):
            gaps = [*_find_gaps(card, whole, log)] or [Gap(whole, "", "proved")]
    (field, start, end), _, status = min(gaps, key=lambda gap: ANSWER_STATUSES.index(gap.status))
    items = [*dict.fromkeys(gap.format_missing() for gap in _drop_overlapping(gaps))]
    if len(items) > _MAX_LISTED_COUNT:
        items[_MAX_LISTED_COUNT:] = [f"and {len(items) - _MAX_LISTED_COUNT} more"]
    return FieldAnswer(field.name, *field.get_source_range(start, end), status, "; ".join(items))


def _is_problem(card: BoundCard, answer: FieldText, log: ClaimLog) -> bool:
    if log.recomputed_ranges or log.untraced_inputs or card.content.checks:
        return True
    question = card.question_text
    asks_for_calculation = bool(vocabulary.CALCULATION_REQUEST.search(question))
    if not (_NUMBER.search(question) or card.given_names):
        evidence = [claim.evidence for claim in log.claims if claim.range.field is answer]
        if asks_for_calculation and _CARDINAL.search(question) and card.get_values(answer):
            return True
        # A formula that has no value here, such as `\sum_j w_j = 1`, is recalled.
        has_working = any(asks_for_calculation or item.is_conclusive for item in evidence)
        return has_working and bool(answer.name == "front" or vocabulary.REQUEST.match(question))
    if asks_for_calculation:
        return True
    if vocabulary.EXPLANATION_REQUEST.search(question):
        return any(result.range.field is answer for result in log.operands.results)
    return bool(_NUMBER.search(answer.text) or vocabulary.DECISION_REQUEST.search(question))


def _drop_overlapping(gaps: Iterable[Gap]) -> Iterator[Gap]:
    """Yield `gaps`, except one that quotes a part of the text that an earlier one quotes."""
    quoted: list[TextRange] = []
    for gap in gaps:
        if "{}" not in gap.missing:
            yield gap
        elif not any(map(gap.range.overlaps, quoted)):
            quoted.append(gap.range)
            yield gap


def _find_gaps(card: BoundCard, answer: TextRange, log: ClaimLog) -> Iterator[Gap]:
    """Yield what keeps `answer` from being proved, the most serious first."""
    yield from _find_failed_claims(answer.field, log)
    if log.check_errors:
        yield Gap(answer, "a correction of the card's `checks`")
    untraced = [Gap(*x, "consistent") for x in log.untraced_inputs if x[0].field is answer.field]
    yield from untraced
    yield from conclusions.find_unchecked_conclusions(card, answer, log)
    results = Results(card, answer.field, log)
    yield from results.find_unchecked_statements()
    evidence = *log.conclusion_ranges, *log.condition_ranges, *log.recomputed_ranges
    if not (results.finals or any(map(answer.overlaps, evidence))):
        yield Gap(answer, "a calculation, or an entry under `checks`, for the final answer")
    method_gaps = [*conclusions.find_inferred_conclusions(log), *results.find_open_results()]
    if method_gaps or untraced:
        yield from results.find_unchecked_steps()
    yield from method_gaps


def _find_failed_claims(answer: FieldText, log: ClaimLog) -> Iterator[Gap]:
    """A failure in `answer` that is not reported, as it may be harmless, also prevents a proof."""
    for text_range, evidence, details, _ in log.claims:
        if decide_verdict(evidence, is_asserted=True).severity in ("error", "warning"):
            yield Gap(details.range if details else text_range, "a correction of `{}`")
        elif evidence.outcome is Outcome.FAILS and not evidence.is_conclusive:
            if text_range.field is answer:
                yield Gap(text_range, "a correction of `{}`, or its quote under `unchecked`")
