"""Detects edits that keep the words of a card but change what it asks."""

import re
from collections import Counter

from rapidfuzz.distance import Indel

from deckproof.markup.plain_text import to_plain_text
from deckproof.release.lockfile.model import NoteEntry, NoteText

_MIN_SWAPPED_SIMILARITY = 0.8
# A span that Markdown, HTML or TeX highlights. The last group that matches is its content.
_EMPHASIS = re.compile(
    r"""(\*{1,3}|==|~~|`|(?<![^\W_])_{1,3})(?=\S)(.+?)(?<=\S)\1
    | <(b|strong|i|em|u|ins|mark|span|font|code)\b[^<>]*>(.+?)</\3>
    | \\(?:underline|overline|boxed|mathbf|textbf|(?:text)?color\{\w+\})\{([^{}]+)\}
    """,
    re.X | re.S | re.I,
)
_WORD = re.compile(r"\w+")


def are_sides_swapped(old: NoteEntry | NoteText, new: NoteEntry) -> bool:
    """Return whether the front of `old` became the back of `new`, or the reverse."""
    if old.cloze_texts or old.front == new.front or old.back == new.back:
        return False
    old_sides, new_sides = (
        [to_plain_text(side).casefold() for side in (note.front, note.back)] for note in (old, new)
    )
    straight = list(map(Indel.normalized_similarity, old_sides, new_sides, strict=True))
    crossed = list(map(Indel.normalized_similarity, old_sides, new_sides[::-1], strict=True))
    return max(crossed) >= _MIN_SWAPPED_SIMILARITY and sum(crossed) > sum(straight)


def has_emphasis_moved(old: str, new: str) -> bool:
    """Return whether the source text `new` highlights other words than `old`, which it retains."""
    old_words, new_words = _index_words(old), _index_words(new)
    shared = old_words.keys() & new_words.keys()
    lost = any(old_words[word] and not new_words[word] for word in shared)
    return lost and any(new_words[word] and not old_words[word] for word in shared)


def _index_words(source: str) -> dict[tuple[str, int], bool]:
    """Return whether each word of `source` is highlighted, by its text and occurrence number."""
    counts: Counter[str] = Counter()
    spans: list[tuple[str, bool]] = []
    words, offset = {}, 0
    for match in _EMPHASIS.finditer(source):
        spans += (source[offset : match.start()], False), (match[match.lastindex or 0], True)
        offset = match.end()
    for text, is_highlighted in (*spans, (source[offset:], False)):
        for word in _WORD.findall(text.casefold()):
            counts[word] += 1
            words[word, counts[word]] = is_highlighted
    return words
