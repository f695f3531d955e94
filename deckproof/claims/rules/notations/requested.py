"""Checks that the value which a question asks for is in its answer, with or without a label."""

from collections.abc import Iterator, Sequence

import numpy as np

from deckproof.claims.bind.labeled.labels import Label, LabeledValue
from deckproof.claims.compare.recomputed import find_candidates
from deckproof.claims.rules.notations.answer import Answer, Finding
from deckproof.claims.verdict import Outcome
from deckproof.expr.numbers import absolute
from deckproof.expr.values import to_cells


def check_requests(answer: Answer, named: Sequence[Finding]) -> Iterator[Finding]:
    """Yield the findings on what the question asks for, given those on the `named` values."""
    # One error is reported once, and not again in each result that follows from it.
    if any(finding.evidence.outcome is Outcome.FAILS for finding in named):
        return
    question, is_calculated = answer.question, any(item.steps for item in answer.results)
    for request in question.requests or (
        question.find_implicit_requests() if is_calculated else ()
    ):
        finding = _check_request(request, answer)
        if finding and finding.evidence.outcome is Outcome.HOLDS:
            yield finding
        elif finding and not any(finding.range.overlaps(other.range) for other in named):
            yield finding
            return


def _check_request(request: Label, answer: Answer) -> Finding | None:
    symbol = answer.question.notation.symbols[request.symbol]
    solutions = answer.question.solver.solve_symbol(request.symbol)
    candidates = [*find_candidates(solutions, symbol, request.element_index, None)]
    # Which number is the reply is a guess, so its label is loose.
    results = [
        item._replace(symbol=request.symbol, element_index=request.element_index, is_loose=True)
        for item in answer.results
        if item.steps or len(answer.results) == 1 or not _is_in_question(item, answer)
    ]
    if not candidates or not results:
        return None
    positions = sorted({candidate.position for candidate in candidates})
    for item in (results[-1], results[0]) if len(positions) == 1 else ():
        if matches := answer.find_matches(item):
            return answer.report_match(item, matches[0])
    is_vector = symbol.shape == "vector"
    peers = [x for x in results if (_is_vector(x) if is_vector else x.steps and not _is_vector(x))]
    found = {c.position for c in candidates if answer.has_value(c.value, answer.results)}
    if not found:
        final = peers[-1] if peers else results[0]
        is_other = any(map(answer.is_plausible, results)) or (_is_vector(final) and not is_vector)
        return None if is_other else answer.report_failure(final, candidates)
    # With one result for each case or for each vector, each must have its value.
    if len(peers) == len(positions) and (
        is_vector or len(answer.question.solver.cases) == len(peers)
    ):
        for item, position in zip(peers, positions, strict=True):
            if position not in found:
                return answer.report_failure(
                    item, [c for c in candidates if c.position == position]
                )
    return None


def _is_vector(item: LabeledValue) -> bool:
    return isinstance(item.evaluation.value, np.ndarray)


def _is_in_question(item: LabeledValue, answer: Answer) -> bool:
    """Such a number is only a remark in the answer, unless it is calculated."""
    return all(answer.operands.is_in_question(absolute(x)) for x in to_cells(item.evaluation.value))
