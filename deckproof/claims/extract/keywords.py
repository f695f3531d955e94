"""Search text quickly for keywords that most cards do not contain."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from re import _parser  # type: ignore[attr-defined]
from typing import Any

# Longer stems are more numerous, and hardly more selective.
_MAX_STEM_LENGTH = 6
# The stem of an alternative that matches only at the start of the text.
_TEXT_START = "\0"


@lru_cache(maxsize=32)
def _fold_text(text: str) -> str:
    """Return `text` in lowercase ASCII, which is quick to search, with `?` for other characters."""
    return text.encode("ascii", "replace").decode().lower()


def _find_stems(nodes: Sequence[tuple[Any, Any]], flags: int, prefix: str = "") -> Iterator[str]:
    """Yield `prefix` plus each literal that a match of the parsed regex `nodes` may start with."""
    if not nodes or len(prefix) == _MAX_STEM_LENGTH:
        yield prefix
        return
    node, *rest = nodes
    match node:
        case _parser.LITERAL, code_point:
            yield from _find_stems(rest, flags, prefix + chr(code_point))
        case _parser.AT, _parser.AT_BEGINNING if not flags & re.M:
            yield _TEXT_START
        case _parser.AT | _parser.ASSERT | _parser.ASSERT_NOT, _:
            yield from _find_stems(rest, flags, prefix)
        case _parser.SUBPATTERN, (_, added_flags, _, body):
            yield from _find_stems([*body, *rest], flags | added_flags, prefix)
        case _parser.BRANCH, (_, branches):
            for branch in branches:
                yield from _find_stems([*branch, *rest], flags, prefix)
        case _parser.IN, members:
            for member in members:
                yield from _find_stems([member, *rest], flags, prefix)
        case _parser.MAX_REPEAT, (0, 1, body):
            yield from _find_stems([*body, *rest], flags, prefix)
            yield from _find_stems(rest, flags, prefix)
        case _:  # Any other node ends the stem, which is never wrong and at worst slow.
            yield prefix


class KeywordPattern:
    r"""The union of the regex `alternatives`, for those that start with a literal: `\bloan`.

    `re` tries every alternative at every position. This finds the literals with a substring
    search, and tries the alternatives only there.
    """

    def __init__(self, *alternatives: str, flags: int = re.I) -> None:
        self._source, self._flags = "|".join(alternatives), flags
        self._last_search: tuple[str | None, re.Match[str] | None] = None, None

    @cached_property
    def _stems(self) -> set[str]:
        nodes = _parser.parse(self._source, self._flags)
        stems = {*map(_fold_text, _find_stems([*nodes], nodes.state.flags))}
        return {stem for stem in stems if stems.isdisjoint(stem[:end] for end in range(len(stem)))}

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self._source, self._flags)

    def search(self, text: str) -> re.Match[str] | None:
        """Return the first match of any alternative in `text`, or None."""
        # Several rules search the same text, some of them once for each claim.
        if (last := self._last_search)[0] != text:
            self._last_search = last = text, next(self.find_matches(text), None)
        return last[1]

    def find_matches(self, text: str) -> Iterator[re.Match[str]]:
        """Yield the matches in `text` that `re.finditer` would."""
        if "" in self._stems:
            yield from self._pattern.finditer(text)
            return
        folded, end = _fold_text(text), 0
        starts = [0] if _TEXT_START in self._stems else []
        for stem in filter(folded.__contains__, self._stems):
            start = -1
            while (start := folded.find(stem, start + 1)) >= 0:
                starts.append(start)
        for start in sorted(starts):
            if start >= end and (match := self._pattern.match(text, start)):
                end = match.end()
                yield match
