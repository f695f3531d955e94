"""Distinguishes a reworded card from one that uses the same phrasing for another subject."""

import re

from deckproof.release.identity import word_lists
from deckproof.release.identity.text_diff import TextDiff, is_contrast, tokenize_text
from deckproof.release.identity.word_lists import ANTONYM_PAIRS, CANONICAL_SYNONYMS, NEGATIONS

# An old and a new version of one side of a card.
type TextPair = tuple[str, str]

_MIN_FRONT_TOKENS, _MIN_CARD_TOKENS, _LONG_ANSWER_TOKENS = 6, 14, 8
_SUFFIX = re.compile(r"(?:ing|ed|es|ly|s|e)$")


def is_reworded(fronts: TextPair, backs: TextPair, question: TextDiff, answer: TextDiff) -> bool:
    """Return whether a card was only reworded, given its old and new sides and their diffs."""
    if question.length < _MIN_FRONT_TOKENS or question.length + answer.length < _MIN_CARD_TOKENS:
        return False
    has_shared_substitution = question.substitutions & answer.substitutions
    if _is_contradiction(question) or _is_contradiction(answer) or has_shared_substitution:
        return False
    # A formula, an image or a negation is never only wording.
    for token in set(question.removed) ^ set(question.added):
        if token.kind not in ("word", "name") or token.text in NEGATIONS:
            return False
    old_front, new_front, old_back, new_back = map(_extract_keywords, fronts + backs)
    if min(_compute_overlap(old_front, new_front), _compute_overlap(old_back, new_back)) < 0.5:
        return False
    old_keywords, new_keywords = old_front | old_back, new_front | new_back
    lost, gained = old_front - new_keywords, new_front - old_keywords
    if not lost and not gained:
        return True
    if any(token.kind in ("symbol", "number") for token in answer.removed + answer.added):
        return False
    if lost and gained:
        if old_back == new_back and answer.length >= _LONG_ANSWER_TOKENS:
            return question.kept_ratio >= 0.7
        # Cards with the same phrasing differ only in keywords; a rewording changes filler too.
        filler_count = question.filler_count + answer.filler_count
        return min(question.kept_ratio, answer.kept_ratio) >= 0.7 and filler_count > 1
    is_answer_replaced = old_back - new_keywords and new_back - old_keywords
    return not is_answer_replaced or question.filler_count > 0


def _is_contradiction(diff: TextDiff) -> bool:
    """Return whether `diff` replaces one contrast token with another, or a word with an antonym."""
    removed, added = set(diff.removed) - set(diff.added), set(diff.added) - set(diff.removed)
    if any(map(is_contrast, removed)) and any(map(is_contrast, added)):
        return True
    old, new = ({CANONICAL_SYNONYMS.get(t.text, t.text) for t in side} for side in (removed, added))
    return any(old_word in old and new_word in new for old_word, new_word in ANTONYM_PAIRS)


def _extract_keywords(text: str) -> set[str]:
    """Return the stems of the words that identify the topic of `text`."""
    words = {token.text.lower() for token in tokenize_text(text) if token.kind != "symbol"}
    stems = set(map(_get_stem, words - word_lists.FILLER_WORDS - CANONICAL_SYNONYMS.keys()))
    return stems - _GENERIC_STEMS


def _get_stem(word: str) -> str:
    return _SUFFIX.sub("", word)[:7] if len(word) > 3 else word


_GENERIC_STEMS = frozenset(map(_get_stem, word_lists.GENERIC_WORDS))


def _compute_overlap(old: set[str], new: set[str]) -> float:
    return len(old & new) / min(len(old), len(new)) if old and new else float(old == new)
