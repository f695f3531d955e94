"""Matches each card to a note in the lock, and collects the matches that need confirmation.

A card matches a note by id, by being unchanged, or by being a minor edit of it, in that order.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from deckproof.anki.duplicate_guids import is_shadowed
from deckproof.release.identity import clozes, sides, similarity
from deckproof.release.identity.minor_edits import DeckTextIndex, is_minor_edit, is_typo_edit
from deckproof.release.identity.questions import ALL_QUESTIONS, Answers
from deckproof.release.lockfile.model import Lock, NoteEntry

# The number of notes that one card is diffed against, and the number that it is asked about.
_MAX_NOTES_PER_CARD = 3
_get_text = attrgetter("kind", "front", "back")
_get_fingerprint = attrgetter("fingerprint")
# The keys by which a card counts as unchanged, strictest first. The last ignores tags and `extra`.
_EQUALITY_KEYS = (
    attrgetter("fingerprint", "subdeck"),
    _get_fingerprint,
    attrgetter("kind", "front", "back", "image_digest"),
)


class Candidate(NamedTuple):
    """A possible match between a card and a note."""

    score: float
    card_index: int
    note: NoteEntry

    @property
    def keys(self) -> set[int | str]:
        """The card's index and the note's GUID. Candidates that share a key are exclusive."""
        return {self.card_index, self.note.guid}


class AmbiguousMatch(NamedTuple):
    """A candidate that the author must confirm or reject, under the question name `name`."""

    name: str
    candidate: Candidate
    # The match is certain, but the note's cards now ask other things.
    is_note_known: bool = False


class NoteMatcher:
    """Matches `cards`, which are entries without a GUID or time, to the notes of `lock`.

    `ordinals` has the Anki cards that each of `cards` generates. The results are the attributes
    `matches`, `ambiguous`, `unmatched_cards` and `unmatched_notes`.
    """

    def __init__(
        self,
        cards: Sequence[NoteEntry],
        lock: Lock,
        answers: Answers,
        ordinals: Sequence[tuple[int, ...]],
    ) -> None:
        self.cards, self.lock, self._answers, self._ordinals = cards, lock, answers, ordinals
        # By card index.
        self.matches: dict[int, NoteEntry] = {}
        self.ambiguous: list[AmbiguousMatch] = []
        self.unmatched_cards = dict(enumerate(cards))
        # By GUID. Active notes come first, so that they are preferred to retired ones.
        self.unmatched_notes = {e.guid: e for e in sorted(lock.entries, key=attrgetter("retired"))}
        # Candidates with equal ids but conflicting text. Only an answer matches their keys.
        self._conflicts: list[Candidate] = []
        self._conflict_keys: set[int | str] = set()
        # The indexes of the cards whose match the author has stated in this build.
        self._confirmed: set[int] = set()
        self._match_by_id()
        self._match_unchanged()
        if self.unmatched_cards and self.unmatched_notes:
            self._match_by_similarity()
        self._check_matches()

    @cached_property
    def _text_index(self) -> DeckTextIndex:
        return DeckTextIndex(self.lock.active_entries, self.cards)

    def _record_match(self, card_index: int, note: NoteEntry) -> None:
        self.matches[card_index] = self.unmatched_notes.pop(note.guid)
        del self.unmatched_cards[card_index]

    def _is_available(self, candidate: Candidate) -> bool:
        _, card_index, note = candidate
        return card_index in self.unmatched_cards and note.guid in self.unmatched_notes

    def _match_by_id(self) -> None:
        notes = self.unmatched_notes
        # Several notes have one id if it was reused, or if two merged branches both used it.
        by_id = defaultdict(list)
        for entry in notes.values():
            by_id[entry.kind, entry.id].append(entry)
        for index, card in enumerate(self.cards):
            if not card.id:
                continue
            owners = by_id.get((card.kind, card.id), [])
            if len(owners) > 1:
                owners = _select_id_owners(card, owners)
            note = owners[0] if owners else notes.get(card.id)
            if not note or note.kind != card.kind or note.guid not in notes:
                continue
            is_edited = card.id != note.guid and _get_text(card) != _get_text(note)
            if is_edited and (len(owners) > 1 or self._is_id_reassigned(card, note)):
                self._conflicts += (Candidate(0, index, owner) for owner in owners)
                self._conflict_keys |= {index, *(owner.guid for owner in owners)}
            else:
                self._record_match(index, note)
                if card.id != note.id:
                    self._confirmed.add(index)

    def _is_id_reassigned(self, card: NoteEntry, note: NoteEntry) -> bool:
        """Return whether the id of `note` moved to a different card, as a row number does."""
        old_texts, new_texts = self._reassigned_texts
        if _get_text(card) in old_texts or _get_text(note) in new_texts:
            return True
        if card.front == note.front:
            return False
        if card.front in old_texts or note.front in new_texts:
            return True
        return note.retired and not is_minor_edit(note, card, self._text_index)

    @cached_property
    def _reassigned_texts(self) -> tuple[set[Hashable], set[Hashable]]:
        """The fronts and full texts that lost their id, and those that gained a new one."""
        old, new = (
            {(text, entry.id) for entry in entries for text in (entry.front, _get_text(entry))}
            for entries in (self.lock.active_entries, self.cards)
        )
        return {text for text, _ in old - new}, {text for text, _ in new - old}

    def _match_unchanged(self) -> None:
        notes = self.unmatched_notes.values()
        for get_key in _EQUALITY_KEYS:
            self._match_by_key(get_key, ((get_key(note), note) for note in notes))
        # An edit that was reverted, or that a merge superseded.
        released = ((note.shipped.fingerprint, note) for note in notes if note.shipped)
        self._match_by_key(_get_fingerprint, released)
        self._match_by_key(_get_text, ((_get_text(e), e) for e in self.lock.superseded or ()))

    def _match_by_key(
        self, get_key: Callable[[NoteEntry], Hashable], notes: Iterable[tuple[Hashable, NoteEntry]]
    ) -> None:
        """Match each card to the first of `notes` that is paired with its key."""
        if not self.unmatched_cards:
            return
        stacks = defaultdict(list)
        for key, note in reversed(list(notes)):
            if note.guid not in self._conflict_keys:
                stacks[key].append(note)
        for index, card in list(self.unmatched_cards.items()) if stacks else ():
            stack = stacks.get(get_key(card)) if index not in self._conflict_keys else None
            if stack and (note := stack.pop()).guid in self.unmatched_notes:
                self._record_match(index, note)

    def _match_by_similarity(self) -> None:
        nearest, similar = self._rank_candidates()
        edits = list(filter(self._is_minor_edit, nearest))
        if len(_drop_competing(edits)) < len(edits):
            # A typo fix takes precedence over a larger edit that competes with it.
            typo_fixes = [c for c in edits if is_typo_edit(c.note, self.cards[c.card_index])]
            for _, index, note in _drop_competing(typo_fixes):
                self._record_match(index, note)
        for _, index, note in _drop_competing(list(filter(self._is_available, edits))):
            if not self._has_answer_moved(index, note):
                self._record_match(index, note)
        distinct = {(c.card_index, c.note.guid): c for c in (*self._conflicts, *edits, *similar)}
        self._apply_answers(list(filter(self._is_available, distinct.values())))

    def _is_minor_edit(self, candidate: Candidate) -> bool:
        card, note = self.cards[candidate.card_index], candidate.note
        if (card.id and note.id) or candidate.keys & self._conflict_keys:
            return False
        return is_minor_edit(note, card, self._text_index)

    def _rank_candidates(self) -> tuple[list[Candidate], list[Candidate]]:
        """Return the highest-scoring candidates of each card, and those that are similar."""
        notes, cards = list(self.unmatched_notes.values()), self.unmatched_cards
        old = list(map(similarity.build_profile, notes))
        new = list(map(similarity.build_profile, cards.values()))
        nearest: list[Candidate] = []
        similar: list[Candidate] = []
        rows = zip(cards.items(), new, similarity.find_candidates(new, old), strict=True)
        for (card_index, card), profile, note_indexes in rows:
            same_kind = (index for index in note_indexes if notes[index].kind == card.kind)
            scores = ((similarity.compute_similarity(profile, old[i]), i) for i in same_kind)
            ranked, similar_count = sorted(scores, reverse=True), 0
            for rank, (score, index) in enumerate(ranked):
                candidate = Candidate(score, card_index, note := notes[index])
                is_near = score > ranked[0][0] - 0.15 or card.front == note.front
                if rank < _MAX_NOTES_PER_CARD and is_near:
                    nearest.append(candidate)
                if similar_count == _MAX_NOTES_PER_CARD or self._has_distinct_ids(candidate):
                    continue
                if similarity.is_similar(profile, old[index], strict=note.retired):
                    similar.append(candidate)
                    similar_count += 1
        return nearest, similar

    def _has_distinct_ids(self, candidate: Candidate) -> bool:
        """Return whether two ids declare two different cards, and the fronts differ too."""
        card, note = self.cards[candidate.card_index], candidate.note
        is_distinct = bool(card.id and note.id) and card.front != note.front
        return is_distinct and not candidate.keys & self._conflict_keys

    def _has_answer_moved(self, card_index: int, note: NoteEntry) -> bool:
        """Return whether another card has the back of `note`, so that either card may be it."""
        other_index = self._unmatched_backs.get(note.back, card_index)
        other, text_index = self.cards[other_index], self._text_index
        is_evidence = text_index.is_back_unique(note, other) and not text_index.is_old_front(other)
        return other_index != card_index and is_evidence

    @cached_property
    def _unmatched_backs(self) -> dict[str, int]:
        return {card.back: index for index, card in self.unmatched_cards.items()}

    def _apply_answers(self, candidates: list[Candidate]) -> None:
        """Match the `candidates` answered "same", and record the unanswered ones as ambiguous."""
        # From here on, only an answer matches a card.
        self._confirmed.update(self.unmatched_cards)
        unanswered = []
        for match in _assign_names(candidates):
            _, index, note = match.candidate
            # The note's id is an alias for its first question.
            alias = note.id if match.name == note.guid else None
            answer = self._answers.get_answer(match.name, alias)
            if answer is None:
                unanswered.append(match)
            elif answer and self._is_available(match.candidate):
                self._record_match(index, note)
        if ALL_QUESTIONS in self._answers.same:
            self._match_best_first([match.candidate for match in unanswered])
        elif ALL_QUESTIONS in self._answers.new:
            return
        self.ambiguous = [match for match in unanswered if self._is_available(match.candidate)]

    def _match_best_first(self, candidates: list[Candidate]) -> None:
        """Match `candidates` by descending score. Ties stay ambiguous, even with `--same all`."""
        by_score = defaultdict(list)
        for candidate in candidates:
            by_score[round(candidate.score, 9)].append(candidate)
        claimed_keys: set[int | str] = set()
        for _, group in sorted(by_score.items(), reverse=True):
            tied = [c for c in group if self._is_available(c) and not c.keys & claimed_keys]
            claimed_keys.update(*(candidate.keys for candidate in tied))
            for _, index, note in _drop_competing(tied):
                self._record_match(index, note)

    def _check_matches(self) -> None:
        """Ask about each matched note whose Anki cards now ask other things.

        Each cloze number and each direction has its own reviews, which an id does not cover.
        """
        for index, note in list(self.matches.items()):
            card = self.cards[index]
            released = note.shipped.fingerprint if note.shipped else note.fingerprint
            if card.fingerprint == released:
                continue
            if is_shadowed(note.guid):
                self._remove_match(index)
            elif index not in self._confirmed and self._has_moved_cards(index, note):
                answer = self._answers.get_answer(note.guid, note.id)
                if answer is None:
                    answer = self._answers.get_answer(ALL_QUESTIONS)
                if answer is None:
                    candidate = Candidate(1, index, note)
                    self.ambiguous.append(AmbiguousMatch(note.guid, candidate, is_note_known=True))
                elif not answer:
                    self._remove_match(index)

    def _has_moved_cards(self, card_index: int, note: NoteEntry) -> bool:
        card = self.cards[card_index]
        if note.cloze_texts:
            is_edited = card.cloze_texts != note.cloze_texts
            return is_edited and any(clozes.describe_moved_clozes(note, card))
        released_ordinals = note.shipped.ordinals if note.shipped else ()
        has_directions = len({*released_ordinals, *self._ordinals[card_index]}) > 1
        return has_directions and sides.are_sides_swapped(note, card)

    def _remove_match(self, card_index: int) -> None:
        note = self.matches.pop(card_index)
        self.unmatched_notes[note.guid] = note
        self.unmatched_cards[card_index] = self.cards[card_index]


def _select_id_owners(card: NoteEntry, notes: list[NoteEntry]) -> list[NoteEntry]:
    """Return those of `notes`, which all have the id of `card`, that it can be."""
    active = [note for note in notes if not note.retired] or notes
    equal = [note for note in active if _get_text(note) == _get_text(card)]
    return equal or [note for note in active if note.front == card.front] or active


def _drop_competing(candidates: list[Candidate]) -> list[Candidate]:
    """Return the `candidates` whose card and note occur in no other candidate."""
    counts = Counter(key for candidate in candidates for key in candidate.keys)
    return [c for c in candidates if counts[c.card_index] == counts[c.note.guid] == 1]


def _assign_names(candidates: list[Candidate]) -> Iterator[AmbiguousMatch]:
    """Name a note's best candidate `GUID`, its second best `GUID:2`, and so on."""
    ranks: Counter[str] = Counter()
    for candidate in sorted(candidates, key=lambda c: (-c.score, c.card_index, c.note.guid)):
        ranks[guid := candidate.note.guid] += 1
        yield AmbiguousMatch(guid if ranks[guid] == 1 else f"{guid}:{ranks[guid]}", candidate)
