"""Resolve the references between the exercises of a sheet, such as "the values from 1.1"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from deckproof.core import limits
from deckproof.core.diagnostics import FieldSpan
from deckproof.markup.tokenizer import tokenize_field
from deckproof.readers.keys import CARD_KEYS
from deckproof.readers.source import CONTROL_CHARACTER, Record, normalize_text

KEYWORD_PATTERN = r"(?:exercise|problem|question|ex\.)"
NUMBER_PATTERN = r"\d+(?:\.\d+)*[a-z]?"
_NUMBER_LIST = rf"{NUMBER_PATTERN}(?:(?:,? and |, |,? or | & ){NUMBER_PATTERN})*"
_REFERENCE = re.compile(
    rf"\b(?:{KEYWORD_PATTERN}s? +#?(?P<named>{_NUMBER_LIST})"
    r"|(?P<previous>(?:previous|preceding|last) (?:exercise|problem|question))"
    # Without a keyword, the number must not be a quantity: "from 2.1," but not "in 2.1 seconds".
    rf"|(?:from|in|see|cf\.|using|continuing) \(?(?P<bare>(?=\d+\.\d){_NUMBER_LIST})"
    r"(?= *(?:[,;:?!)'’]|\.(?!\d)|$)"
    r"| (?:to [a-z]|and |with |above|the |we |is |are |but |for |as )))"
    r"(?!\w|\.\d)",
    re.I | re.M,
)
# Rules out most text, which then need not be tokenized.
_PREFILTER = re.compile(r"exercise|problem|question|ex\.|(?:om|in|ee|cf\.|ing) \(?\d+\.\d")


class Exercise(NamedTuple):
    """The card record of an exercise, with its number and title ("" if it has none)."""

    record: Record
    number: str
    title: str

    def find_spelling(self, name: str) -> str:
        """Return the first key for the card key `name` that has a value, or else `name`."""
        spellings = self.record.find_spellings(CARD_KEYS, name)
        return next(filter(self.record.data.get, spellings), name)

    def get_text(self, name: str) -> str:
        """Return the first non-empty value of the card key `name` as text, or ""."""
        value = self.record.data.get(self.find_spelling(name)) or ""
        return normalize_text(value if isinstance(value, str) else repr(value))


class ReferenceGraph:
    """The references among `exercises`. Reports duplicate numbers and unresolved references."""

    def __init__(self, exercises: list[Exercise]) -> None:
        self._exercises = exercises
        self._indices: dict[str, int] = {}
        for index, (record, number, _) in enumerate(exercises):
            if number and self._indices.setdefault(number, index) != index:
                message = f"duplicate exercise number {number}"
                hint = "renumber one of the exercises, so that references are unambiguous"
                record.add_diagnostic("warning", "duplicate-number", FieldSpan(), message, hint)
        self._edges = [list(self._iter_targets(index, "front")) for index in range(len(exercises))]

    def format_contexts(self, index: int) -> tuple[str, str]:
        """Return the statements that exercise `index` needs on its front, and only on its back."""
        front = self._find_reachable(self._edges[index]) - {index}
        back = self._find_reachable(list(self._iter_targets(index, "back"))) - front - {index}
        return self._format_statements(front), self._format_statements(back)

    def _iter_targets(self, index: int, side: str) -> Iterator[int]:
        """Yield the index of each exercise that `side` of exercise `index` refers to."""
        exercise = self._exercises[index]
        record, text = exercise.record, exercise.get_text(side)
        for token in tokenize_field(text)[0] if _PREFILTER.search(text.lower()) else ():
            for match in _REFERENCE.finditer(token.text) if token.kind == "prose" else ():
                numbers = re.findall(NUMBER_PATTERN, match["named"] or match["bare"] or "")
                for number in numbers or [""]:
                    if match["previous"] and index:
                        yield index - 1
                    elif number in self._indices:
                        yield self._indices[number]
                    elif number[-1:].isalpha() and number[:-1] in self._indices:
                        yield self._indices[number[:-1]]  # "1.2b" is a part of exercise 1.2
                    else:
                        start, end = match.span(match.lastgroup or 0)
                        path = (exercise.find_spelling(side),)
                        span = FieldSpan(path, token.start + start, token.start + end)
                        target = f"exercise {number}" if number else "earlier exercise"
                        message = f"this sheet has no {target}"
                        hint = "correct the reference, or restate here what the learner needs"
                        record.add_diagnostic("warning", "dead-reference", span, message, hint)

    def _find_reachable(self, start_indices: list[int]) -> set[int]:
        reached: set[int] = set()
        pending = list(start_indices)
        while pending and len(reached) < limits.MAX_NESTING_DEPTH:
            if (index := pending.pop()) not in reached:
                reached.add(index)
                pending += self._edges[index]
        return reached

    def _format_statements(self, indices: set[int]) -> str:
        text = "\n\n".join(
            f"**{f'Exercise {exercise.number}'.strip()}**\n{exercise.get_text('front')}"
            for exercise in (self._exercises[index] for index in sorted(indices))
        )
        return CONTROL_CHARACTER.sub(" ", text)
