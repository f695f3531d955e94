"""Reports an answer that no reading of its question gives. It never verifies one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from deckproof.claims.bind.labeled.cues import find_cues, find_requests, find_targets
from deckproof.claims.bind.labeled.labels import Label, LabeledValue, find_labels
from deckproof.claims.bind.labeled.readings import Reading, find_completed_readings, find_readings
from deckproof.claims.compare.recomputed import Candidate, find_candidates
from deckproof.claims.extract.answers import get_clause
from deckproof.claims.extract.conclusion_words import MAGNITUDE, NEGATION
from deckproof.claims.notations import words
from deckproof.claims.notations.schema import Notation
from deckproof.claims.notations.solver import Solution, strip_suffix
from deckproof.claims.rules.notations.answer import Answer, Finding
from deckproof.claims.rules.notations.lookups import check_lookups
from deckproof.expr.evaluate import evaluate_constant, try_evaluate
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.syntax.tree import Call, walk_tree
from deckproof.expr.values import to_floats

_BOLD_END = re.compile(r"\x03?\*\*\.?\s*$")
_MAX_PART_COUNT = 60


class _Search(NamedTuple):
    """One result under one notation."""

    answer: Answer
    # The symbols that it may be.
    labels: Sequence[Label]
    readings: Sequence[Reading]
    # The question asks for it. Otherwise the answer labels it.
    is_requested: bool

    def iter_candidates(self) -> Iterator[tuple[Reading, Label, Candidate]]:
        for reading in self.readings:
            for label in self.labels:
                symbol = self.answer.question.notation.symbols[label.symbol]
                solutions = reading.solver.solve_symbol(label.symbol)
                for candidate in find_candidates(solutions, symbol, label.element_index, None):
                    yield reading, label, candidate


def search_readings(answers: Sequence[Answer]) -> Finding | None:
    """Return the finding on a requested or labeled result that no reading gives.

    `answers` has the card's answer under each of its notations.
    """
    by_result: dict[object, list[_Search]] = defaultdict(list)
    lookups: list[Finding] = []
    for answer in filter(_is_searchable, answers):
        question = answer.question
        targets = find_targets(question.front.text, question.front_labels, question.notation)
        readings = find_readings(question, _find_certain_targets(targets.values()))
        for position, labels in targets.items():
            by_result[position].append(_Search(answer, labels, readings, is_requested=True))
        label_counts = Counter(item.range for item in answer.labeled)
        for item in (x for x in answer.labeled if x.steps and label_counts[x.range] == 1):
            label = Label(item.symbol, item.element_index, 0, 0, is_in_words=False)
            by_result[item.range].append(_Search(answer, [label], readings, is_requested=False))
        lookups += check_lookups(answer, readings)
    for group in by_result.values():
        has_value = any(next(search.iter_candidates(), None) for search in group)
        searches = group if has_value else [*map(_complete_search, group)]
        finding = next(filter(None, map(_describe_expected, searches)), None)
        if finding and not any(map(_is_reproduced, searches)):
            return finding
    return lookups[0] if lookups else None


def _complete_search(search: _Search) -> _Search:
    """Return `search` with the readings in which a number with no cue is the missing input."""
    targets = {label.symbol for label in search.labels}
    has_working = _find_given_operands(search.answer)
    readings = find_completed_readings(search.answer.question, targets) if has_working else ()
    return search._replace(readings=[*readings])


def _is_searchable(answer: Answer) -> bool:
    """A notation without cues, such as that of a mean, has names that are too common to search."""
    question = answer.question
    has_cues = any(symbol.cues for symbol in question.notation.symbols.values())
    return bool(has_cues and question.is_applicable and question.text and answer.results)


def _find_certain_targets(groups: Iterable[Sequence[Label]]) -> set[str]:
    """Return the symbols that are the only meaning of a request, and so are not givens."""
    names = ({label.symbol for label in labels} for labels in groups)
    return {name for group in names if len(group) == 1 for name in group}


def _describe_expected(search: _Search) -> Finding | None:
    """Return the finding that the reply is not the value under the likeliest reading."""
    answer = search.answer
    calculations = [item for item in answer.results if item.steps]
    # With no working, a right value that has another label is not a wrong reply.
    if not calculations and any(map(answer.is_plausible, answer.labeled)):
        return None
    for reading, label, candidate in search.iter_candidates():
        is_usual = _is_calculation(candidate.solution, answer.question.notation)
        if is_usual and _is_same_problem(reading, candidate, calculations):
            labeled = [item for item in answer.labeled if item.symbol == label.symbol]
            reply = _find_conclusion(search) or (labeled or calculations or answer.results)[-1]
            reply = reply._replace(symbol=label.symbol, is_loose=True)
            return answer.describe_failure(reply, [candidate])
    return None


def _is_calculation(solution: Solution, notation: Notation) -> bool:
    """Return whether `solution` has a usual form, and is not a given under another name."""
    stated = (
        x for name, x in solution.givens.items() if not notation.symbols[strip_suffix(name)].source
    )
    is_copy = any(np.array_equal(to_floats(solution.value), to_floats(x)) for x in stated)
    return not (solution.is_tolerated or is_copy)


def _is_same_problem(
    reading: Reading, expected: Candidate, calculations: Sequence[LabeledValue]
) -> bool:
    """Return whether `reading` accounts for the question's numbers in `calculations`.

    A number that `expected` does not need may only stand in the place of one that it does.
    """
    givens = {name: np.ravel(to_floats(value)) for name, value in expected.solution.givens.items()}
    inputs = {abs(x) for values in givens.values() for x in values.round(12).tolist()}
    inputs.update(*(reading.numbers.get(strip_suffix(name), ()) for name in givens))
    operands, results = set[float](), {0.0, 1.0, *map(len, givens.values())}
    for item in calculations:
        operands |= {literal.numeral.value for literal in item.steps[0].literals} - results
        results |= {literal.numeral.value for literal in item.evaluation.literals}
    others = set[float]().union(*reading.numbers.values()) - inputs
    if operands.isdisjoint(inputs):
        return not others
    unassigned = others.difference(*(numbers for name, numbers in reading.numbers.items() if name))
    is_replacement = len(operands & others) <= len(inputs - operands - {0, 1})
    return is_replacement and operands.isdisjoint(unassigned)


def _is_reproduced(search: _Search) -> bool:
    """Return whether the answer has the value that `search` is for, under any reading."""
    answer, conclusion = search.answer, _find_conclusion(search)
    symbols = {label.symbol for label in search.labels}
    labeled = (item for item in answer.labeled if item.symbol in symbols)
    if not conclusion and any(map(answer.is_plausible, labeled)):
        return True
    values = [conclusion] if conclusion else [*answer.results, *_find_parts(answer)]
    signs = (1, -1) if MAGNITUDE.search(answer.question.text) else (1,)
    return any(
        answer.has_value(candidate.value * sign, values, includes_words=not conclusion)
        for _, _, candidate in search.iter_candidates()
        for sign in signs
    )


def _find_given_operands(answer: Answer) -> set[float]:
    """Return the question's numbers in the calculations, except those that any formula has."""
    literals = (n for item in answer.results for step in item.steps[:1] for n in step.literals)
    return {*filter(answer.operands.is_in_question, (n.numeral.value for n in literals))} - {1, 2}


def _find_conclusion(search: _Search) -> LabeledValue | None:
    """Return the number that ends the answer, if the answer presents it as the requested result."""
    answer, last = search.answer, search.answer.results[-1]
    symbols, notation = {label.symbol for label in search.labels}, answer.question.notation
    is_vector = all(notation.symbols[name].shape == "vector" for name in symbols)
    if last.steps or is_vector or not search.is_requested:
        return None
    phrases = (item for item in answer.labeled if item.rank == 0 and not item.is_vague)
    if any(item.symbol in symbols and item.range.overlaps(last.range) for item in phrases):
        return last
    is_bold = _BOLD_END.match(last.range.field.text, last.range.end)
    # After a calculation, a bold number may be its result in another unit.
    has_working = any(item.steps for item in answer.results)
    if is_bold and not has_working and _has_one_request(answer.question.front.text):
        return last
    if all(notation.symbols[name].domain == "proportion" for name in symbols):
        if _is_requested_share(last, answer.question.front.text):
            return last
    plain = next(plain for plain in answer.texts if plain.field is last.range.field)
    position = plain.get_position(last.range.start)
    if not (subject := words.CLOSING_SUBJECT.search(plain.text, 0, position)):
        return None
    cues = find_cues(plain.text, subject.span(1), find_labels(plain.text, notation), notation)
    heads = (c for c in cues if c.label.end == subject.end(1) and not c.is_outranked(cues))
    return last if any(cue.label.symbol in symbols for cue in heads) else None


def _is_requested_share(item: LabeledValue, question: str) -> bool:
    """Return whether `item` is a percentage in a clause that has only the words of the request."""
    clause = get_clause(item.range).excerpt.lower()
    request = " ".join(question[start:end] for start, end in find_requests(question)).lower()
    stems = {*words.CLAUSE_STEM.findall(clause)}
    is_affirmed = item.range.excerpt.endswith("%") and not NEGATION.search(clause)
    is_echo = set() < stems <= {*words.CLAUSE_STEM.findall(request)}
    return is_affirmed and is_echo and _has_one_request(question)


def _has_one_request(text: str) -> bool:
    return sum(len(words.REQUEST_PART.findall(text, *span)) for span in find_requests(text)) == 1


def _find_parts(answer: Answer) -> Iterator[LabeledValue]:
    """Yield the subexpressions of the calculations, which may go on to use the requested value."""
    parts = [
        (item, step, node)
        for item in answer.results
        for step in item.steps[:1]
        for node in walk_tree(step.tree)[1:]
        if isinstance(node, Call)
    ]
    for item, step, node in parts[:_MAX_PART_COUNT]:
        if (part := try_evaluate(node, step.scope)) and not find_printed_number(part):
            # It is not printed, so its operands' decimals give it no rounding margin.
            yield item._replace(evaluation=evaluate_constant(part.value, part.scope), steps=[part])
