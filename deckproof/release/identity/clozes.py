"""Detects cloze numbers that now hide different text. Anki keeps reviews with the number."""

import re
from collections.abc import Iterator

from deckproof.release.lockfile.fingerprints import hash_cloze_texts
from deckproof.release.lockfile.model import NoteEntry
lazy from deckproof.markup.plain_text import to_plain_text, truncate_text

_WORD = re.compile(r"\w+")


def describe_moved_clozes(old: NoteEntry, new: NoteEntry) -> Iterator[str]:
    """Yield a description of each cloze number that hides another span in `new` than in `old`.

    A cloze that was only corrected, widened or narrowed has not moved.
    """
    released = old.shipped.cloze_digests if old.shipped and old.cloze_texts else {}
    digests = hash_cloze_texts(new.cloze_texts)
    for number, text in new.cloze_texts.items():
        if (old_text := old.cloze_texts.get(number)) is not None:
            if old_text != text and _has_moved(old, old_text, new, text):
                yield f"c{number} hid {_quote_text(old_text)} and now hides {_quote_text(text)}"
        elif number in released and released[number] != digests[number]:
            # An earlier build dropped this number, but learners still have its card.
            quoted = _quote_text(text)
            yield f"c{number} hid other words in the last release, and now hides {quoted}"


def _has_moved(old: NoteEntry, old_text: str, new: NoteEntry, new_text: str) -> bool:
    if old_text in new.cloze_texts.values() and new_text in old.cloze_texts.values():
        return True
    old_words, new_words = (set(_WORD.findall(text.casefold())) for text in (old_text, new_text))
    if old_words and new_words and (old_words <= new_words or new_words <= old_words):
        return False
    shorter, longer = sorted((old_text, new_text), key=len)
    if shorter in longer and max(old.front.count(shorter), new.front.count(shorter)) == 1:
        return False  # {{c1::kidney}}s → {{c1::kidneys}}

    def count_revealed(text: str) -> int:
        """Return how many more visible occurrences of `text` there are in `new` than in `old`."""
        return _count_visible(text, new.front, new_text) - _count_visible(text, old.front, old_text)

    return old.front == new.front or count_revealed(old_text) > 0 or count_revealed(new_text) < 0


def _count_visible(phrase: str, front: str, hidden_text: str) -> int:
    pattern = re.compile(rf"(?<![A-Za-z\d]){re.escape(phrase)}(?![A-Za-z\d])")
    return max(0, len(pattern.findall(front)) - len(pattern.findall(hidden_text)))


def _quote_text(text: str) -> str:
    return f'"{truncate_text(to_plain_text(text), 40)}"'
