"""Rewrite the cloze deletions of any dialect in Anki's syntax."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from deckproof.core.source_map import Edit, SourceMappedText
from deckproof.markup.cloze import OPENER
from deckproof.readers.source import TextRange


class Deletion(NamedTuple):
    """The ranges of a deletion, its hidden text and its hint, with its explicit `number` or 0."""

    span: TextRange
    hidden: TextRange
    hint: TextRange | None = None
    number: int = 0

    @classmethod
    def from_match(cls, match: re.Match[str]) -> Deletion:
        """Return the deletion for the group `hidden`, and the optional `number` and `hint`."""
        groups = match.groupdict()
        hint = match.span("hint") if groups.get("hint") else None
        return cls(match.span(), match.span("hidden"), hint, int(groups.get("number") or 0))


# Takes each deletion's explicit number or 0, and yields its final number.
type Numbering = Callable[[Sequence[int]], Iterable[int]]


def assign_numbers_by_position(explicit_numbers: Sequence[int]) -> Iterator[int]:
    """Number a deletion by its position or, if another has that number, with an unused one."""
    taken = set(explicit_numbers)
    unused = count(max([len(explicit_numbers), *taken]) + 1)
    for position, number in enumerate(explicit_numbers, 1):
        yield number or (next(unused) if position in taken else position)


def convert_deletions(
    source: SourceMappedText,
    deletions: Iterable[Deletion],
    assign_numbers: Numbering = assign_numbers_by_position,
) -> SourceMappedText:
    """Return `source` with `deletions` as Anki clozes, unless it already has one.

    A deletion that starts inside an earlier one is ignored.
    """
    if OPENER.search(source.text):
        return source
    outermost: list[Deletion] = []
    for deletion in sorted(deletions, key=lambda deletion: deletion.span):
        if not outermost or outermost[-1].span[1] <= deletion.span[0]:
            outermost.append(deletion)
    numbers = assign_numbers([deletion.number for deletion in outermost])
    edits: list[Edit] = []
    for (span, hidden, hint, _), number in zip(outermost, numbers, strict=True):
        edits.append((span[0], hidden[0], f"{{{{c{number}::"))
        if hint:
            edits.append((hidden[1], hint[0], "::"))
        edits.append(((hint or hidden)[1], span[1], "}}"))
    return source.apply_edits(edits)
