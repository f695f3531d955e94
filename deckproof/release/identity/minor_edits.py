"""Distinguishes a minor edit of a card from a different card with similar text."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePosixPath

from deckproof.release.identity.rewording import TextPair, is_reworded
from deckproof.release.identity.sides import has_emphasis_moved
from deckproof.release.identity.text_diff import EditSize, TextDiff, diff_texts, tokenize_text
from deckproof.release.identity.word_lists import GENERIC_ANSWERS
from deckproof.release.lockfile.model import NoteEntry

_MIN_SENTENCE_TOKENS = 4
_MIN_KEPT_RATIO = 0.6
_WORD = re.compile(r"\w+")


class DeckTextIndex:
    """Counts the sides and words of the lock's active notes and of the current cards."""

    def __init__(self, notes: Sequence[NoteEntry], cards: Sequence[NoteEntry]) -> None:
        self._versions = notes, cards
        self._old_fronts, self._new_fronts = (Counter(e.front for e in v) for v in self._versions)
        self._old_backs, self._new_backs = (Counter(e.back for e in v) for v in self._versions)

    def is_front_unique(self, old: NoteEntry, new: NoteEntry) -> bool:
        """Return whether no other note has the front of `old`, and no other card that of `new`."""
        return self._old_fronts[old.front] <= 1 and self._new_fronts[new.front] <= 1

    def is_back_unique(self, old: NoteEntry, new: NoteEntry) -> bool:
        """Return whether no other note has the back of `old`, and no other card that of `new`."""
        return self._old_backs[old.back] <= 1 and self._new_backs[new.back] <= 1

    def is_old_front(self, card: NoteEntry) -> bool:
        """Return whether a note in the lock has the front of `card`."""
        return card.front in self._old_fronts

    def is_misspelling(self, old_word: str, new_word: str) -> bool:
        """Return whether no other front had `old_word`, and several now have `new_word`."""
        old_counts, new_counts = self._word_counts
        return old_counts[old_word] <= 1 and not new_counts[old_word] and new_counts[new_word] > 2

    @cached_property
    def _word_counts(self) -> list[Counter[str]]:
        return [
            Counter(word for entry in entries for word in {*_WORD.findall(entry.front.lower())})
            for entries in self._versions
        ]


def is_typo_edit(old: NoteEntry, new: NoteEntry) -> bool:
    """Return whether neither side changed by more than a typo from `old` to `new`."""
    diffs = diff_texts(old.front, new.front), diff_texts(old.back, new.back)
    return all(diff.size <= EditSize.TYPO for diff in diffs)


def is_minor_edit(old: NoteEntry, new: NoteEntry, index: DeckTextIndex) -> bool:
    """Return whether the card `new` is certainly an edit of the note `old`."""
    if old.kind == "cloze" or (old.cloze_texts and new.cloze_texts):
        return _is_minor_cloze_edit(old, new, index)
    return _are_sides_equivalent(old, new, (old.front, new.front), (old.back, new.back), index)


def _are_sides_equivalent(
    old: NoteEntry, new: NoteEntry, fronts: TextPair, backs: TextPair, index: DeckTextIndex
) -> bool:
    if has_emphasis_moved(*fronts):
        return False
    question, answer = diff_texts(*fronts, index.is_misspelling), diff_texts(*backs)
    is_sentence = answer.length >= _MIN_SENTENCE_TOKENS
    # "cantar" and "canto" to "contar" and "conto" is one change of word, not two typos.
    if question.letter_changes & answer.letter_changes and not is_sentence:
        return False
    if answer.size <= EditSize.TYPO and _has_same_question(old, new, question, answer, index):
        return True
    if _has_different_images(old, new):
        return False
    is_answer_kept = is_sentence and answer.kept_ratio >= _MIN_KEPT_RATIO
    if question.size is EditSize.NONE:
        # The question alone identifies the card, unless it is shared, moved or retired.
        is_moved = old.subdeck is not None and old.subdeck != new.subdeck
        is_identifying = index.is_front_unique(old, new) and not is_moved and not old.retired
        # Markup or punctuation can be what a card asks about, if its answer changed too.
        old_words, new_words = (front.rstrip(" .?:").split() for front in fronts)
        is_same = old_words == new_words and question.length > 2
        is_same = is_same or fronts[0] == fronts[1] or answer.is_only_numbers
        is_respelled = answer.size <= EditSize.LIKELY_TYPO and fronts[0] == fronts[1]
        return (is_identifying and is_same) or is_respelled or is_answer_kept
    has_question_typo = EditSize.FILLER < question.size <= EditSize.LIKELY_TYPO
    if has_question_typo and answer.size <= EditSize.NEAR_WORD:
        is_grammar_edit = question.is_inflected or question.filler_count
        return (question.length > 1 and not is_grammar_edit) or is_sentence
    if question.size <= EditSize.TYPO:
        return is_answer_kept or (answer.is_only_numbers and not question.letter_changes)
    return is_reworded(fronts, backs, question, answer)


def _has_different_images(old: NoteEntry, new: NoteEntry) -> bool:
    return bool(old.image_digest and new.image_digest) and old.image_digest != new.image_digest


def _has_same_question(
    old: NoteEntry, new: NoteEntry, question: TextDiff, answer: TextDiff, index: DeckTextIndex
) -> bool:
    """Return whether `new` asks what `old` did, given that `answer` is at most a typo."""
    if question.size is EditSize.NONE:
        return index.is_front_unique(old, new) or not _has_different_images(old, new)
    if question.size <= EditSize.LIKELY_TYPO:
        return True
    answer_words = [token.text.lower() for token in tokenize_text(new.back)]
    is_generic = len(answer_words) == 1 and answer_words[0] in GENERIC_ANSWERS
    if is_generic or not index.is_back_unique(old, new) or answer.size > EditSize.FILLER:
        return False
    changed = question.removed + question.added
    if changed and all(token.kind == "media" for token in changed):
        stems = {PurePosixPath(token.text.partition(" ")[2][:-1]).stem for token in changed}
        return len(stems) == 1 or old.image_digest == new.image_digest
    # The question was corrected to agree with its answer: "7 × 9?" to "7 × 8?" for "7 × 8 = 56".
    if len(question.substitutions) == 1 and len(changed) <= 2 and question.kept_ratio >= 0.5:
        ((old_word, new_word),) = question.substitutions
        if new_word in answer_words and old_word not in answer_words:
            return True
    if question.size is EditSize.NEAR_WORD:
        return question.length == 1 or len(answer_words) > _MIN_SENTENCE_TOKENS
    is_clarified = question.size is EditSize.WORDS and not question.substitutions
    return is_clarified and question.kept_ratio >= _MIN_KEPT_RATIO and len(answer_words) > 1


def _is_minor_cloze_edit(old: NoteEntry, new: NoteEntry, index: DeckTextIndex) -> bool:
    """Return whether each cloze number, which has its own reviews, still hides the same thing."""
    old_texts, new_texts = old.cloze_texts, new.cloze_texts
    if not old_texts:
        return is_typo_edit(old, new)  # lock format 1 does not record the hidden text
    pairs = [(text, new_texts[number]) for number, text in old_texts.items() if number in new_texts]
    # A renumbered card is the same note; `describe_moved_clozes` reports the effect on reviews.
    is_renumbered = sorted(old_texts.values()) == sorted(new_texts.values())
    changed = [] if is_renumbered else [pair for pair in pairs if pair[0] != pair[1]]
    diff = diff_texts(old.front, new.front, index.is_misspelling)
    if not changed:
        if diff.size <= EditSize.LIKELY_TYPO:
            return bool(pairs) or is_renumbered
        # The hidden text is often a word or two, which many sentences could share.
        fronts, backs = (old.front, new.front), (old.back, new.back)
        is_extended = new.front.startswith(old.front.rstrip(".")) and diff.kept_ratio >= 0.5
        # The front of a cloze is both question and answer.
        answer = TextDiff(length=diff.length, filler_count=diff.filler_count)
        is_back_kept = diff_texts(*backs).size <= EditSize.WORDS
        is_same = is_back_kept and is_reworded(fronts, backs, diff, answer)
        return bool(pairs) and (is_extended or is_same)
    if diff.size <= EditSize.TYPO:
        return all(diff_texts(*pair).size <= EditSize.TYPO for pair in changed)
    if len(changed) > 1 or old_texts.keys() != new_texts.keys():
        return False
    # One answer was corrected: with it masked, both fronts must ask the same question.
    (backs,) = changed
    masked = zip(_mask_text(old.front, backs[0]), _mask_text(new.front, backs[1]), strict=False)
    return any(_are_sides_equivalent(old, new, fronts, backs, index) for fronts in masked)


def _mask_text(front: str, text: str) -> list[str]:
    """Return a copy of `front` for each of the first three occurrences of `text`, masking it."""
    parts = front.split(text or "…", 3)
    return [f"{text.join(parts[:end])} ▢ {text.join(parts[end:])}" for end in range(1, len(parts))]
