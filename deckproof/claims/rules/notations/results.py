"""Recomputes the results that an answer names, or that its question asks for."""

from collections import defaultdict
from collections.abc import Iterator

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.labeled.question import Question
from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.log import ClaimLog
from deckproof.claims.notations.plain_text import PlainText
from deckproof.claims.notations.selection import is_suggested
from deckproof.claims.notations.solver import find_inputs
from deckproof.claims.rules.notations.answer import Answer, Finding
from deckproof.claims.rules.notations.named import check_named_values
from deckproof.claims.rules.notations.requested import check_requests
from deckproof.claims.rules.notations.search import search_readings
from deckproof.claims.verdict import Evidence, Outcome, decide_verdict
from deckproof.expr.scope import BindingSource, SymbolKind
from deckproof.expr.syntax.tree import Indexed, get_symbol

# Of the evidence on one value from several notations.
_PRECEDENCE = Outcome.HOLDS, Outcome.UNDECIDED, Outcome.FAILS
# A longer card has several problems, or a story that a few stems do not capture.
_MAX_SHORT_LENGTH = 1_500


def check_results(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on each result of `card` that one of its notations can recompute."""
    if not (card.given_names or any(map(str.isdigit, card.question_text))):
        return
    is_short = len(card.text) <= _MAX_SHORT_LENGTH
    answers = [*_read_answers(card, log, is_short=is_short)]
    by_position: dict[tuple[str, int], list[Finding]] = defaultdict(list)
    is_answered = False
    for answer in (answer for answer in answers if answer.question.solver.has_results):
        named = [*check_named_values(answer)]
        requested = [*check_requests(answer, named)]
        if any(item.evidence.is_proof for item in requested) or _has_requested_value(answer):
            is_answered |= answer.source is BindingSource.STATED or answer.question.is_fully_read
        for finding in (*named, *requested):
            by_position[finding.range.field.name, finding.range.end].append(finding)
    # A value gets no second diagnostic, and no second verdict from the same definition.
    reported = [c.details.range for c in log.claims if c.details and _is_alarm(c.evidence)]
    reported_ends = {(text_range.field.name, text_range.end) for text_range in reported}
    defined_ends = {(chain.field.name, chain.end) for chain in _find_defined_chains(card, log)}
    for position, findings in by_position.items():
        best = min(findings, key=lambda item: _PRECEDENCE.index(item.evidence.outcome))
        if position in reported_ends:
            continue
        if position in defined_ends:
            log.recomputed_ranges += [best.range] * (is_answered and best.evidence.is_proof)
        elif log.add_claim(*best, is_recomputed=is_answered).is_conclusive:
            _drop_unchecked_links(best.range, card, log)
    if is_short and not any(_is_alarm(c.evidence) for c in log.claims):
        mismatch = search_readings(answers)
        if mismatch and not log.is_recomputed(mismatch.range):
            log.add_claim(*mismatch)


def _read_answers(card: BoundCard, log: ClaimLog, *, is_short: bool) -> Iterator[Answer]:
    """Yield the answer of `card` under each notation whose formulas apply to its question."""
    # A long answer mentions many subjects in passing.
    notations = [
        (notation, source)
        for notation, source in card.notations
        if is_short or source is BindingSource.STATED or is_suggested(notation, card.question_text)
    ]
    texts = [*map(PlainText, card.questions)] if notations else []
    for notation, source in notations:
        if not (question := Question(card, texts, notation)).is_qualified:
            yield Answer(card, question, source, log.operands)


def _has_requested_value(answer: Answer) -> bool:
    """A right value of something that the question does not ask for proves no answer."""
    labels = *answer.question.requests, *answer.question.topics
    stated = {item.symbol for item in answer.labeled}
    symbols = answer.question.notation.symbols
    formulas = (item.forms for label in labels for item in symbols[label.symbol].formulas)
    # A vector such as `[intercept, slope]` is stated by its elements.
    if any(forms[0].startswith("[") and find_inputs(forms) <= stated for forms in formulas):
        return True
    return any(
        item.symbol == label.symbol and label.element_index in (None, item.element_index)
        for item in answer.labeled
        for label in labels
    )


def _drop_unchecked_links(result: TextRange, card: BoundCard, log: ClaimLog) -> None:
    """`R^2 = …` no longer counts as unchecked once the `result` of its chain has a verdict."""
    chains = (statement.chain for statement in card.statements)
    heads = [
        chain.get_range(0, 1)
        for chain in chains
        if chain.get_range().overlaps(result)
        and chain.last_equal_index
        and chain.sides[0].has_names
    ]
    for claim in log.claims:
        is_last = claim.range.field is result.field and claim.range.end == result.end
        if (is_last or claim.range in heads) and not claim.evidence.is_conclusive:
            log.mark_premise(claim.range)


def _is_alarm(evidence: Evidence) -> bool:
    return decide_verdict(evidence, is_asserted=True).severity in ("warning", "error")


def _find_defined_chains(card: BoundCard, log: ClaimLog) -> Iterator[TextRange]:
    """Yield each chain that starts with a symbol whose definition in the scope has been checked."""
    for chain in (statement.chain for statement in card.statements):
        head = chain.sides[0].tree
        name = get_symbol(head.base) if isinstance(head, Indexed) else ""
        sequence = card.scope.get_definition(name, SymbolKind.SEQUENCE)
        is_defined = sequence or card.scope.get_definition(get_symbol(head))
        if is_defined and log.is_checked(chain.get_range(0, 0)):
            yield chain.get_range(0, chain.last_equal_index)
