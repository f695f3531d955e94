"""Checks each value that an answer labels, as in `R^2 = 0.75` or "the slope is 1.8"."""

from collections import defaultdict
from collections.abc import Iterator

from deckproof.claims.bind.labeled.labels import LabeledValue
from deckproof.claims.rules.notations.answer import Answer, Finding
from deckproof.claims.verdict import Evidence, Outcome


def check_named_values(answer: Answer) -> Iterator[Finding]:
    """Yield the findings on the labeled values of `answer`."""
    by_position: dict[tuple[str, int], list[LabeledValue]] = defaultdict(list)
    for item in answer.labeled:
        by_position[item.range.field.name, item.range.end].append(item)
    for items in by_position.values():
        findings = [finding for item in items if (finding := _check_value(item, answer))]
        # A value with several labels fails only if it fails for each of them.
        is_complete = len(findings) == len(items)
        yield from (f for f in findings if is_complete or f.evidence.outcome is not Outcome.FAILS)


def _check_value(item: LabeledValue, answer: Answer) -> Finding | None:
    if not (candidates := answer.find_candidates(item)):
        return None
    positions = sorted({candidate.position for candidate in candidates})
    # As many values as there are cases or elements are taken to be in the same order.
    peers = [*dict.fromkeys(x.range for x in answer.labeled if x.has_label_of(item))]
    position = positions[peers.index(item.range)] if len(peers) == len(positions) else None
    if matches := answer.find_matches(item):
        is_identified = len(positions) == 1 or any(match.position == position for match in matches)
        caveat = "" if is_identified else "it is one of several values, and does not say which"
        return answer.report_match(item, matches[0], caveat)
    if answer.is_plausible(item):
        caveat = "it is the recomputed value only with rounded steps or under another convention"
        return Finding(item.range, Evidence.from_caveat(caveat))
    if (
        _is_stated_elsewhere(item, answer)
        if len(positions) == 1
        else item.is_loose and not position
    ):
        return None
    return answer.report_failure(item, [c for c in candidates if position in (None, c.position)])


def _is_stated_elsewhere(item: LabeledValue, answer: Answer) -> bool:
    """If `answer` also has the right value, `item` is a step or is about something else."""
    if _is_conclusion(item, answer):
        return False
    peers = [x for x in answer.labeled if x.has_label_of(item)]
    labeled_ends = {x.range.end for x in answer.labeled}
    unlabeled = (
        x._replace(symbol=item.symbol, element_index=item.element_index)
        for x in answer.results
        # In prose, one digit is too often a count of something.
        if x.range.end not in labeled_ends
        and (x.steps or item.is_loose or len(x.range.excerpt) > 1)
    )
    return any(map(answer.is_plausible, (*peers, *unlabeled)))


def _is_conclusion(item: LabeledValue, answer: Answer) -> bool:
    """Return whether `item` ends `answer` by stating, in a phrase, what the question asks for."""
    is_last = any(item.range.overlaps(result.range) for result in answer.results[-1:])
    is_requested = any(label.symbol == item.symbol for label in answer.question.requests)
    return is_last and is_requested and item.rank == 0 and not item.is_vague
