"""Checks a decision, such as "we reject" or "it has high leverage", against the card's numbers."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.stated_values import StatedValue
from deckproof.claims.extract import conclusion_words as vocabulary
from deckproof.claims.extract.answers import find_request, get_clause, get_sentence
from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.claims.extract.keywords import KeywordPattern
from deckproof.claims.log import ClaimLog
from deckproof.claims.rules.comparisons import Inequality, find_inequalities, find_intervals
from deckproof.claims.rules.quantiles import find_normal_quantiles
from deckproof.claims.rules.roles import Role, assign_roles
from deckproof.claims.verdict import Evidence, Outcome
from deckproof.expr.values import to_cells

_MAX_DECISION_COUNT = 30


class _Decision(NamedTuple):
    range: TextRange
    keyword: str
    # The null is rejected, or the finding is present.
    is_positive: bool
    # Its clause up to the keyword, and its sentence with any before it that have no decision.
    subject: str
    passage: TextRange


class _Basis(NamedTuple):
    """A comparison in words, and the decision that follows from it; None if neither follows."""

    reason: str
    is_positive: bool | None


def check_test_decisions(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on each decision of a hypothesis test in `card` to `log`."""
    if not vocabulary.TEST_KEYWORDS.search(card.text) or vocabulary.TEST_DESIGN.search(card.text):
        return
    for field in card.answers:
        decisions = [*_find_decisions(card, field, vocabulary.TEST_DECISION)]
        roles = assign_roles(card, field) if decisions else {}
        is_unanimous = len({decision.is_positive for decision in decisions}) == 1
        for decision in decisions:
            bases = [*_find_test_bases(decision, roles, card, is_unanimous=is_unanimous)]
            nulls = _find_null_values(field) or _find_implied_null(card)
            _add_decision(decision, bases or [*_find_interval_bases(card, field, nulls)], log)


def check_containment(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on each statement such as "the interval contains 0" in `card` to `log`."""
    for field in (f for f in card.answers if vocabulary.CONTAINMENT_KEYWORDS.search(f.text)):
        for match in islice(vocabulary.CONTAINMENT.find_matches(field.text), _MAX_DECISION_COUNT):
            text_range = TextRange(field, *match.span())
            if not vocabulary.HYPOTHETICAL.search(get_sentence(*text_range[:2]).excerpt):
                excludes = bool(match["not"]) != bool(match["excludes"])
                decision = _Decision(text_range, match[0], excludes, "", text_range)
                bases = _find_interval_bases(card, field, _find_null_values(field))
                _add_decision(decision, [*bases], log)


def _find_null_values(field: FieldText) -> set[int]:
    """Return the values, 0 or 1, that `field` looks for in an interval."""
    return {int(match["value"] == "1") for match in vocabulary.CONTAINMENT.find_matches(field.text)}


def _find_implied_null(card: BoundCard) -> set[int]:
    """Return the null value of a question that has no numbers but a 95% interval and its level."""
    intervals = [interval.range for interval in find_intervals(card, *card.questions)]
    values = card.get_values(*card.questions)
    others = {v.number for v in values if not any(map(v.range.overlaps, intervals))}
    if len(intervals) != 1 or others != {0.95, 0.05} or vocabulary.ONE_SIDED.search(card.text):
        return set()
    return {int(bool(vocabulary.RATIO.search(card.question_text)))}


def _find_interval_bases(card: BoundCard, field: FieldText, nulls: set[int]) -> Iterator[_Basis]:
    """Yield whether each interval in `field`, or else in the question, excludes each of `nulls`."""
    for null in nulls:
        for interval in [*find_intervals(card, field)] or find_intervals(card, *card.questions):
            low, high = sorted(map(float, to_cells(interval.evaluation.value)))
            is_outside = not low <= null <= high
            reason = f"{null} is {'outside' if is_outside else 'inside'} {interval.range.excerpt}"
            yield _Basis(reason, None if null in (low, high) else is_outside)


def check_findings(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on each finding that a threshold decides in `card` to `log`."""
    if not vocabulary.FINDING_KEYWORDS.search(card.text):
        return
    for field in card.answers:
        decisions = [*_find_decisions(card, field, vocabulary.FINDING)]
        inequalities = [*find_inequalities(card, field)] if decisions else []
        is_unanimous = len({decision.is_positive for decision in decisions}) == 1
        for decision in decisions:
            near = [pair for pair in inequalities if pair.right.range.overlaps(decision.passage)]
            pairs = near or inequalities * is_unanimous
            bases = [_compare_with_threshold(pair, decision.keyword, card) for pair in pairs]
            _add_decision(decision, bases, log)


def _find_decisions(
    card: BoundCard, field: FieldText, keyword: KeywordPattern
) -> Iterator[_Decision]:
    reply = vocabulary.YES_OR_NO.match(field.text)
    request = find_request(card.question_text)
    if reply and (asked := keyword.search(request)):
        is_positive = _is_positive(asked, request[: asked.start()]) == bool(reply["yes"])
        word = TextRange(field, *reply.span("word"))
        yield _Decision(word, asked[0].lower(), is_positive, "", word)
    passage = TextRange(field, 0, 0)
    for match in islice(keyword.find_matches(field.text), _MAX_DECISION_COUNT):
        sentence = get_sentence(field, match.start())
        if sentence.end > passage.end:
            passage = TextRange(field, passage.end, sentence.end)
        word = TextRange(field, *match.span())
        subject = get_clause(word)._replace(end=word.start).excerpt
        is_rule = vocabulary.HYPOTHETICAL.search(sentence.excerpt) or vocabulary.PURPOSE.search(
            subject
        )
        # A decision after "but" does not follow from the comparison before it.
        if not (is_rule or vocabulary.CONTRAST.search(field.text, sentence.start, word.start)):
            yield _Decision(word, match[0].lower(), _is_positive(match, subject), subject, passage)


def _is_positive(match: re.Match[str], clause: str) -> bool:
    negations = [*filter(None, map(match.groupdict().get, ("negated", "retained", "zero")))]
    return len(negations + vocabulary.NEGATION.findall(clause)[:1]) % 2 == 0


def _add_decision(decision: _Decision, bases: Sequence[_Basis], log: ClaimLog) -> None:
    outcomes = {basis.is_positive for basis in bases}
    if len(outcomes) != 1 or None in outcomes or log.is_checked(decision.range):
        return
    outcome = Outcome.HOLDS if outcomes == {decision.is_positive} else Outcome.FAILS
    message = f"{bases[0].reason}, which gives the opposite conclusion"
    log.add_conclusion(decision.range, Evidence(outcome).add_explanation(), message)


def _make_basis(value: StatedValue, threshold: float, is_positive: bool | None) -> _Basis:
    order = "above" if abs(value.number) > abs(threshold) else "below"
    suffix = " in absolute value" * (min(value.number, threshold) < 0)
    reason = f"{value.range.excerpt} is {order} {threshold:.5g}{suffix}"
    return _Basis(reason, None if abs(value.number) == abs(threshold) else is_positive)


def _compare_with_threshold(inequality: Inequality, finding: str, card: BoundCard) -> _Basis:
    """Return the basis for the `finding` of `card`. The threshold is on the right by default."""
    value, threshold, _ = inequality
    is_stationarity, is_class = "stationary" in finding, finding.startswith(("classif", "predict"))
    usual = 1 if is_stationarity else 0.5 if is_class else None
    labels = (v.label for v in card.get_values(*card.questions) if v.number == threshold.number)
    is_subject = any(map(_is_subject_label, labels))
    if is_subject or vocabulary.THRESHOLD_LABEL.search(value.label) or value.number == usual:
        value, threshold = threshold, value
    # An outlier of raw data may be below a fence.
    is_fence = "outlier" in finding and "residual" not in card.text
    is_decided = threshold.number > 0 and usual in (None, threshold.number) and not is_fence
    is_positive = (abs(value.number) > threshold.number) != is_stationarity
    return _make_basis(value, threshold.number, is_positive if is_decided else None)


def _is_subject_label(label: str) -> bool:
    is_threshold = vocabulary.THRESHOLD_LABEL.search(label)
    return bool(vocabulary.FINDING_KEYWORDS.search(label)) and not is_threshold


def _find_test_bases(
    decision: _Decision,
    roles: dict[Role, list[StatedValue]],
    card: BoundCard,
    *,
    is_unanimous: bool,
) -> Iterator[_Basis]:
    def select_values(role: Role, *, is_shared: bool) -> list[StatedValue]:
        """Return the values that are nearest to the decision, or any if they are shared."""
        values, subject = roles[role], re.findall(r"\w+", decision.subject)
        named = [v for v in values if v.row_heading and v.row_heading in subject]
        near = [v for v in values if v.range.overlaps(decision.passage)]
        own = [v for v in values if v.range.field is decision.range.field]
        return named or near or (own or values) * is_shared

    levels = [level.number for level in select_values(Role.LEVEL, is_shared=True)]
    # With no level stated, a p-value decides only if every usual level agrees.
    p_values = select_values(Role.P_VALUE, is_shared=is_unanimous)
    for value, level in product(p_values, levels or (0.1, 0.01)):
        yield _make_basis(value, level, value.number < level)
    criticals = [value.number for value in select_values(Role.CRITICAL_VALUE, is_shared=True)]
    for value in select_values(Role.STATISTIC, is_shared=is_unanimous):
        is_normal = vocabulary.NORMAL_STATISTIC.search(value.label) and len(set(levels)) == 1
        for critical in criticals or (
            find_normal_quantiles(card) if is_normal and not p_values else ()
        ):
            yield _make_basis(value, critical, _is_rejected(value.number, critical, card.text))


def _is_rejected(statistic: float, critical: float, text: str) -> bool | None:
    """Return whether `statistic` is beyond `critical`, or None if that depends on the tail."""
    if critical > 0 and vocabulary.LOWER_TAIL_TEST.search(text):
        return None
    if abs(statistic) < abs(critical) or statistic * critical > 0:
        return abs(statistic) > abs(critical)
    return True if vocabulary.TWO_SIDED.search(text) else None
