"""Finds the notes that are similar to an edited card, without comparing all pairs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

lazy from rapidfuzz.distance import Indel, Prefix

from deckproof.release.identity.word_lists import FILLER_WORDS, GENERIC_ANSWERS
from deckproof.release.lockfile.model import NoteEntry

# Above this number of pairs, candidates come from an inverted index.
_MAX_EXHAUSTIVE_PAIRS = 10_000
_MAX_POSTINGS = 300
_MAX_CANDIDATES = 10
_WORD = re.compile(r"(?<!\\)\b\w+")
# Thai and CJK, where a run of letters may be a whole sentence.
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0e7f\u2e80-\ud7ff]")
# Roughly what "It is in the" adds to an answer.
_ANSWER_PADDING_CHARS = 20


class TextProfile(NamedTuple):
    """The case-folded sides of a card, and the words of each side that are not filler."""

    front: str
    back: str
    front_words: frozenset[str]
    back_words: frozenset[str]


def build_profile(entry: NoteEntry) -> TextProfile:
    """Return the profile of `entry`."""
    sides = entry.front.casefold(), entry.back.casefold()
    front_words, back_words = (frozenset(_WORD.findall(side)) - FILLER_WORDS for side in sides)
    return TextProfile(*sides, front_words, back_words)


def compute_similarity(card: TextProfile, note: TextProfile) -> float:
    """Return a score from 0 to 1 for ranking `note` as a match for `card`."""
    front_score = Indel.normalized_similarity(card.front, note.front)
    return 0.6 * front_score + 0.4 * Indel.normalized_similarity(card.back, note.back)


def is_similar(card: TextProfile, note: TextProfile, *, strict: bool) -> bool:
    """Return whether `card` may be a rewrite of `note`; if `strict`, with one side nearly equal."""
    if card.front == note.back and card.back == note.front:
        return True
    front_score = Indel.normalized_similarity(card.front, note.front)
    back_score = Indel.normalized_similarity(card.back, note.back)
    is_short = len(card.back) < 3 and not _UNSPACED_SCRIPT.match(card.back)
    is_generic = card.back_words <= GENERIC_ANSWERS or is_short
    if back_score >= 0.85 and (not is_generic or card.front_words & note.front_words):
        return True
    if strict:
        is_front_kept = front_score >= 0.85 and len(card.front) > 15
        return card.front == note.front or (is_front_kept and back_score >= 0.6)
    if max(front_score, _compute_overlap(card.front_words, note.front_words)) >= 0.66:
        return True
    overlap = _compute_overlap(_get_all_words(card), _get_all_words(note))
    return overlap >= 0.5 or (not is_generic and _has_same_answer(card, note))


def has_shared_words(card: TextProfile, note: TextProfile) -> bool:
    """Return whether `card` and `note` have mostly the same words, on whichever side."""
    card_words, note_words = _get_all_words(card), _get_all_words(note)
    return len(card_words & note_words) >= 0.6 * len(card_words | note_words)


def _get_all_words(profile: TextProfile) -> frozenset[str]:
    return profile.front_words | profile.back_words


def _compute_overlap(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / max(min(len(first), len(second)), 1)


def _has_same_answer(card: TextProfile, note: TextProfile) -> bool:
    """Return whether the backs agree as "Paris" and "In Paris" do, in any language."""
    shorter, longer = sorted((card.back, note.back), key=len)
    if len(longer) > 2 * len(shorter) + _ANSWER_PADDING_CHARS:
        return False
    fewer, more = sorted(map(_drop_short_words, (card.back_words, note.back_words)), key=len)
    return bool(fewer) and all(any(_is_inflection(word, other) for other in more) for word in fewer)


def _drop_short_words(words: frozenset[str]) -> frozenset[str]:
    # Short words are mostly articles and prepositions, but next to a number they are units.
    if any(word.isdigit() for word in words):
        return words
    return frozenset(word for word in words if len(word) > 3) or words


def _is_inflection(word: str, other: str) -> bool:
    """Return whether `word` and `other` are equal, or differ only in their endings."""
    if word == other or not (word + other).isalpha():
        return word == other
    if _UNSPACED_SCRIPT.match(word):
        return min(len(word), len(other)) > 1 and (word in other or other in word)
    return Prefix.similarity(word, other) >= max(5, len(word) - 2, len(other) - 2)


def find_candidates(
    cards: Sequence[TextProfile], notes: Sequence[TextProfile]
) -> Iterator[Iterable[int]]:
    """Yield, for each of `cards`, the indexes of the `notes` to compare it with.

    For large inputs, these are the notes that share its rarest features or one of its sides.
    """
    if len(cards) * len(notes) <= _MAX_EXHAUSTIVE_PAIRS:
        yield from (range(len(notes)) for _ in cards)
        return
    postings: dict[str, list[int]] = defaultdict(list)
    for index, note in enumerate(notes):
        for feature in _extract_features(note):
            postings[feature].append(index)
    for card in cards:
        shared_counts: Counter[int] = Counter()
        posting_count = 0
        for indexes in sorted(filter(None, map(postings.get, _extract_features(card))), key=len):
            if posting_count >= _MAX_POSTINGS:
                break
            shared_counts.update(indexes[:_MAX_POSTINGS])
            posting_count += len(indexes)
        best = [index for index, _ in shared_counts.most_common(_MAX_CANDIDATES)]
        best += [*postings.get(side, [])[:_MAX_CANDIDATES] for side in (card.front, card.back)]
        yield dict.fromkeys(best)


def _extract_features(profile: TextProfile) -> Iterable[str]:
    """Return each side, its words and word bigrams, and the character trigrams of a short side."""
    features: list[str] = []
    for text in (profile.front, profile.back):
        words = text.split()
        features += text, *words, *map(" ".join, pairwise(words))
        if len(words) < 6:
            features += (text[start : start + 3] for start in range(min(len(text), 200)))
    return dict.fromkeys(features)
