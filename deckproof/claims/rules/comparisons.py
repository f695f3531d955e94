"""Checks relations that prose states between numbers: comparisons, sums and intervals."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.stated_values import StatedValue, group_lists, try_evaluate_text
from deckproof.claims.compare.comparison import Comparison
from deckproof.claims.compare.evidence import gather_evidence
from deckproof.claims.extract import conclusion_words as vocabulary
from deckproof.claims.extract import words
from deckproof.claims.extract.answers import get_sentence
from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.claims.log import ClaimLog, FailureDetails
from deckproof.claims.report.messages import describe_failure
from deckproof.claims.verdict import Outcome
from deckproof.expr.evaluate import Evaluation, evaluate_constant
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.numbers import absolute
from deckproof.expr.syntax.tokens import Relation
from deckproof.expr.syntax.tree import Operator, is_call, walk_tree
from deckproof.expr.values import to_cells

_VALUE_END = re.compile(r"[\d%})\]](?=[ ,.)]\D)")
_OPPOSITES = {
    Relation.LESS: Relation.GREATER_EQUAL,
    Relation.GREATER: Relation.LESS_EQUAL,
    Relation.LESS_EQUAL: Relation.GREATER,
    Relation.GREATER_EQUAL: Relation.LESS,
}


class Inequality(NamedTuple):
    """Two values that a card compares, with a symbol or in words."""

    left: StatedValue
    right: StatedValue
    # The match of `COMPARISON`, if the relation is in words.
    wording: re.Match[str] | None = None


def get_order_relation(match: re.Match[str]) -> Relation:
    """Return the relation that the words in `match`, such as "at least", name."""
    relations = {
        "less": Relation.LESS,
        "least": Relation.GREATER_EQUAL,
        "most": Relation.LESS_EQUAL,
    }
    return next((relations[name] for name in relations if match[name]), Relation.GREATER)


def find_inequalities(card: BoundCard, field: FieldText) -> Iterator[Inequality]:
    """Yield each pair of neighboring values that `field` compares."""
    for left, right in pairwise(_get_compared_values(card, field)):
        between = field.get_excerpt(left.range.end, right.start).replace("*", "")
        if left.statement and left.statement is right.statement:
            if left.statement.chain.relations[left.side_indices[-1]] in _OPPOSITES:
                yield Inequality(left, right)
        elif wording := vocabulary.COMPARISON.fullmatch(between):
            is_subject = wording["relative"] or _is_subject(left)
            if is_subject and right.is_followed_by(vocabulary.CLAUSE_END):
                yield Inequality(left, right, wording)


def _is_subject(value: StatedValue) -> bool:
    position = max(0, value.start - 40)
    prefixes = vocabulary.SUBJECT_PREFIX.finditer(value.range.field.text, position, value.range.end)
    return any(prefix.end() == value.start for prefix in prefixes)


def _get_compared_values(card: BoundCard, field: FieldText) -> list[StatedValue]:
    """Return the values in `field`, except one such as the 95% of "the 95% interval"."""
    return [v for v in card.get_values(field) if not v.is_followed_by(vocabulary.LEVEL_SUFFIX)]


def check_comparisons(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on each comparison such as "1.87 exceeds 2.10" in `card` to `log`."""
    for field in filter(_has_comparison_wording, card.answers):
        for left, right, wording in find_inequalities(card, field):
            sentence = get_sentence(field, right.start).excerpt if wording else ""
            if wording and not vocabulary.HYPOTHETICAL.search(sentence):
                _check_comparison(left, right, wording, sentence, log)


def _has_comparison_wording(field: FieldText) -> bool:
    if not vocabulary.COMPARISON_KEYWORDS.search(field.text):
        return False
    text = field.get_excerpt(0, len(field.text)).replace("*", "")
    return any(vocabulary.COMPARISON.match(text, end.end()) for end in _VALUE_END.finditer(text))


def _check_comparison(
    left: StatedValue, right: StatedValue, wording: re.Match[str], sentence: str, log: ClaimLog
) -> None:
    relation = get_order_relation(wording)
    if wording["not"] or wording["does_not"]:
        relation = _OPPOSITES[relation]
    sides = left.evaluation, right.evaluation
    is_magnitude = bool(vocabulary.MAGNITUDE.search(sentence))
    if is_magnitude:
        sides = (_get_magnitude(left), _get_magnitude(right))
    comparison = Comparison(sides[0], relation, sides[1], log.operands)
    evidence = gather_evidence(comparison)
    text_range = left.range._replace(end=right.range.end)
    if evidence.outcome is Outcome.FAILS:
        if not is_magnitude and min(left.number, right.number) < 0:
            evidence = evidence.add_caveat("it may compare absolute values")
        elif _is_denied(text_range):
            evidence = evidence.add_caveat("the card calls it false")
        elif wording["relative"] or left.label.endswith(" of"):
            evidence = evidence.add_explanation()
    message = describe_failure(left.range, right.range, comparison, evidence)
    log.add_conclusion(text_range, evidence, message)


def _get_magnitude(value: StatedValue) -> Evaluation:
    number, scope = value.evaluation.value, value.evaluation.scope
    return evaluate_constant(-number if value.number < 0 else number, scope)


def _is_denied(text_range: TextRange) -> bool:
    field, start, end = text_range
    prefix = words.NEGATION_PREFIX.search(field.get_text_before(start))
    return bool(prefix or words.NEGATION_SUFFIX.match(field.text, end))


def check_aggregates(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on each total such as "8, 4 and 4, which sum to 16" in `card` to `log`."""
    for field in (f for f in card.answers if vocabulary.AGGREGATE_AFTER_NUMBER.search(f.text)):
        for listed, (value, *_) in pairwise(group_lists(card.get_values(field))):
            wording = vocabulary.AGGREGATE.fullmatch(field.text, listed[-1].range.end, value.start)
            if len(listed) > 1 and wording and value.is_followed_by(vocabulary.CLAUSE_END):
                word, last = wording["word"].lower(), listed[-1]
                # In "α = 2 and θ = 5, mean 10", the list has the parameters of a distribution.
                is_parameter = last.start < last.range.start and not last.is_calculated
                if not (is_parameter and word == "mean"):
                    _check_aggregate(vocabulary.AGGREGATES[word], listed, value, log)


def _check_aggregate(
    function: str, listed: Sequence[StatedValue], result: StatedValue, log: ClaimLog
) -> None:
    terms = " + ".join(f"({value.range.excerpt})" for value in listed)
    source = terms if function == "sum" else f"({terms}) / {len(listed)}"
    calculation = listed[0].range._replace(end=listed[-1].range.end)
    if total := try_evaluate_text(source, result.evaluation.scope):
        comparison = Comparison(total, Relation.EQUAL, result.evaluation, log.operands)
        # The list may be longer than it seems, and its items may have signs or weights.
        evidence = gather_evidence(comparison).add_explanation()
        message = (
            f"the {function} of {describe_failure(calculation, result.range, comparison, evidence)}"
        )
        details = FailureDetails(result.range, message, find_printed_number(result.evaluation))
        log.add_claim(calculation._replace(end=result.range.end), evidence, details)


def check_intervals(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on each interval that restates one such as `10 ± 3` in `card` to `log`."""
    for field in (f for f in card.answers if "±" in f.text or "\\pm" in f.text):
        values = _get_compared_values(card, field)
        for index, value in enumerate(values):
            if _has_plus_minus(value):
                interval = _read_interval(values[index + 1 : index + 3])
                gap = value.range.end, interval.range.start if interval else 0
                if interval and vocabulary.INTERVAL_LINK.fullmatch(field.text, *gap):
                    _check_interval(value, interval, log)


def find_intervals(card: BoundCard, *fields: FieldText) -> Iterator[StatedValue]:
    """Yield each pair of numbers in `fields` that is called an interval or calculated with ±."""
    for values in (_get_compared_values(card, field) for field in fields):
        for index, value in enumerate(values):
            sentence = get_sentence(*value.range[:2])._replace(end=value.range.end)
            if vocabulary.INTERVAL_LABEL.search(sentence.excerpt):
                is_pair = value.is_pair
                yield from filter(
                    None, [value if is_pair else _read_interval(values[index : index + 2])]
                )


def _has_plus_minus(value: StatedValue) -> bool:
    return any(is_call(node, Operator.PLUS_MINUS) for node in walk_tree(value.evaluation.tree))


def _read_interval(values: Sequence[StatedValue]) -> StatedValue | None:
    """Return the two ends that `values` start with, as one value."""
    if not values:
        return None
    low, high, text = values[0], values[-1], values[0].range.field.text
    if low.is_pair:
        return None if _has_plus_minus(low) else low
    source = f"[{low.range.excerpt}, {high.range.excerpt}]"
    is_pair = vocabulary.INTERVAL_SEPARATOR.fullmatch(text, low.range.end, high.range.start)
    pair = try_evaluate_text(source, low.evaluation.scope) if is_pair else None
    return StatedValue(low.range._replace(end=high.range.end), pair, low.start) if pair else None


def _check_interval(value: StatedValue, interval: StatedValue, log: ClaimLog) -> None:
    text_range, stated = interval.range, interval.evaluation
    comparison = Comparison(value.evaluation, Relation.EQUAL, stated, log.operands)
    evidence = gather_evidence(comparison)
    if evidence.outcome is Outcome.FAILS:
        pairs = zip(to_cells(value.evaluation.value), to_cells(stated.value), strict=True)
        differing = [end for exact, end in pairs if absolute(exact - end) > absolute(exact) / 200]
        if any(absolute(end) in (0, 1) for end in differing):
            evidence = evidence.add_caveat("the interval may be cut off at 0 or 1")
        elif len(differing) != 1:
            evidence = evidence.add_explanation()
    message = describe_failure(value.range, text_range, comparison, evidence)
    log.add_claim(
        text_range._replace(start=value.range.start), evidence, FailureDetails(text_range, message)
    )
