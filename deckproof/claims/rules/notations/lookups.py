"""Checks which of a question's tabulated values, such as critical values, its answer takes."""

import re
from collections.abc import Iterator, Sequence

from deckproof.claims.bind.labeled.labels import LabeledValue, evaluate_numbers
from deckproof.claims.bind.labeled.readings import Reading
from deckproof.claims.compare.recomputed import find_candidates
from deckproof.claims.rules.notations.answer import Answer, Finding

_DECIMAL_COUNT = 3
_ENTRY = re.compile(rf"(?<![\d.,_])[1-9]\d?\.\d{{{_DECIMAL_COUNT}}}(?!\d)")


def check_lookups(answer: Answer, readings: Sequence[Reading]) -> Iterator[Finding]:
    """Yield the finding that `answer` cites one entry, while its question needs another."""
    entries = {*_ENTRY.findall(answer.question.text)}
    matches = ((plain, match) for plain in answer.texts for match in _ENTRY.finditer(plain.text))
    cited = {m[0]: plain.get_range(*m.span()) for plain, m in matches if m[0] in entries}
    if len(entries) < 2 or len(cited) != 1:
        return
    ((text, text_range),) = cited.items()
    for name, symbol in answer.question.notation.symbols.items():
        if symbol.is_tabulated and (evaluation := evaluate_numbers(text)):
            guesses = (item for reading in readings for item in reading.solver.solve_symbol(name))
            solutions = answer.question.solver.solve_symbol(name) or [*guesses]
            candidates = [*find_candidates(solutions, symbol, None, evaluation.value)]
            expected = {f"{float(candidate.value):.{_DECIMAL_COUNT}f}" for candidate in candidates}
            if len(expected) == 1 and expected <= entries - {text}:
                item = LabeledValue(name, None, text_range, evaluation, is_loose=True)
                yield answer.describe_failure(item, candidates[:1])
