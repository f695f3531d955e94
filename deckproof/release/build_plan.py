"""Resolves a deck against its lock: the note and the timestamp of each card."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from deckproof.anki import built_in
from deckproof.compiler.compiled import CompiledCard
from deckproof.core.diagnostics import FieldSpan
from deckproof.core.model import Card, CardContent, Deck
from deckproof.core.note_types import NoteType
from deckproof.markup import cloze
from deckproof.release.deck_names import assign_subdeck_names
from deckproof.release.identity.clozes import describe_moved_clozes
from deckproof.release.identity.matching import AmbiguousMatch, NoteMatcher
from deckproof.release.identity.questions import Answers, Question, format_note_pair
from deckproof.release.lockfile import clock, fingerprints, ids, migration, model
from deckproof.release.lockfile.model import UNKNOWN_FINGERPRINT, Lock, NoteEntry, TypeEntry
from deckproof.release.static_media import StaticMedia, load_static_media


class ResolvedNote(NamedTuple):
    """A card with its compiled form and its lock entry."""

    card: Card
    compiled: CompiledCard
    entry: NoteEntry
    # The name of its deck relative to the top deck: "" or "::Sub".
    subdeck: str


@dataclass(frozen=True)
class BuildPlan:
    """Everything that a build writes: the updated lock, and the contents of the package."""

    deck: Deck
    lock: Lock
    notes: list[ResolvedNote]
    # By kind.
    types: dict[str, NoteType]
    static_media: StaticMedia
    # Markdown, by deck name relative to the top deck.
    descriptions: dict[str, str]
    # The figure files that an earlier build generated and that no card uses now.
    stale_figures: set[str]
    # The entries that were active in the previous lock and now have no card.
    dropped: list[NoteEntry]
    # The plan must not be written while there are any.
    questions: list[Question]

    def get_deck_name(self, subdeck: str) -> str:
        """Return the full name in Anki of `subdeck`, which is relative to the top deck."""
        is_under_top = self.deck.settings.has_top_deck or not subdeck
        return self.lock.header.name + subdeck if is_under_top else subdeck.removeprefix("::")

    @cached_property
    def retired(self) -> list[NoteEntry]:
        """The notes that were in some release and are no longer in the source, by GUID."""
        entries = (entry for entry in self.lock.entries if entry.retired and entry.shipped)
        return sorted(entries, key=lambda entry: entry.guid)

    @property
    def newly_retired(self) -> list[NoteEntry]:
        """The retired notes that are in the latest release."""
        return [entry for entry in self.retired if not entry.is_added]

    @cached_property
    def content_digest(self) -> str:
        """A digest of everything that a release of this plan would contain."""
        return ids.compute_digest(
            self.lock.header.name,
            self.deck.exam_code,
            *map(repr, sorted(self.descriptions.items())),
            *sorted({entry.fingerprint for entry in self.lock.types}),
            *(f"{note.entry.guid} {note.entry.fingerprint} {note.subdeck}" for note in self.notes),
            *(entry.guid for entry in self.retired),
        )


def create_lock(deck: Deck) -> Lock:
    """Return an empty lock for `deck`, with a new identity."""
    name = deck.name or deck.directory_name
    return Lock(model.Header(model.LOCK_FORMAT, ids.generate_identity(), name))


def create_entry(card: Card, compiled: CompiledCard) -> NoteEntry:
    """Return the entry by which `card` is matched, without a GUID or a time."""
    return replace(
        create_text_entry(card.content, compiled.kind),
        fingerprint=compiled.fingerprint,
        id=card.id,
        subdeck="::".join(card.subdeck),
        image_digest=compiled.front_image_digest,
    )


def create_text_entry(content: CardContent, kind: str) -> NoteEntry:
    """Return an entry for a note of type `kind` of which only the text `content` is known."""
    front, back, hidden = "\n".join((content.front, *content.options)), content.back, {}
    if kind == "cloze" or (content.kind and cloze.OPENER.search(front)):
        marked = cloze.insert_markers(front, allow_hints=True)
        front = cloze.MARKER.sub("", cloze.render_side(marked))
        hidden = cloze.extract_deletions(marked)
        back = " ".join([*hidden.values(), back]).strip()
    return NoteEntry(
        "", kind, UNKNOWN_FINGERPRINT, 0, front, back, content.extra, cloze_texts=hidden
    )


def create_build_plan(
    deck: Deck, compiled: Sequence[CompiledCard], old_lock: Lock, answers: Answers, *, restamp: bool
) -> BuildPlan:
    """Match the cards of `deck` to `old_lock` with `answers`, and return the resulting plan.

    If `restamp` is set, every note gets a new timestamp.
    """
    static_media = load_static_media(deck, old_lock)
    if static_media.new_names:
        compiled = list(map(static_media.rewrite_card, compiled))
    cards = list(map(create_entry, deck.cards, compiled, strict=True))
    matcher = NoteMatcher(cards, old_lock, answers, [card.ordinals for card in compiled])
    entries = list(_resolve_note_entries(matcher, compiled, restamp))
    unmatched = matcher.unmatched_notes.values()
    name = deck.name or old_lock.header.name
    paths = dict.fromkeys([*(card.subdeck for card in deck.cards), *deck.descriptions])
    subdecks, padded_names = assign_subdeck_names(paths, old_lock.header.padded_names)
    types = built_in.create_deck_types(name, deck) | deck.settings.types
    types = {kind: static_media.rewrite_note_type(note_type) for kind, note_type in types.items()}
    lock = replace(
        old_lock,
        header=replace(old_lock.header, name=name, padded_names=padded_names),
        types=tuple(_resolve_type_entries(name, types, old_lock)),
        media=static_media.digests,
        sources=tuple(file.name for file in deck.files if file.card_count),
        figures=tuple({plot.file_name for result in compiled for plot in result.plots}),
        entries=(*entries, *(replace(entry, retired=True) for entry in unmatched)),
    )
    card_subdecks = (subdecks[card.subdeck] for card in deck.cards)
    return BuildPlan(
        deck=deck,
        lock=lock,
        notes=list(map(ResolvedNote, deck.cards, compiled, entries, card_subdecks, strict=True)),
        types=types,
        static_media=static_media,
        descriptions={subdecks[path]: text for path, text in deck.descriptions.items() if text},
        stale_figures=set(old_lock.figures) - set(lock.figures),
        dropped=[entry for entry in unmatched if not entry.retired],
        questions=[_create_question(match, deck, cards) for match in matcher.ambiguous],
    )


def _resolve_note_entries(
    matcher: NoteMatcher, compiled: Sequence[CompiledCard], restamp: bool
) -> Iterator[NoteEntry]:
    lock = matcher.lock
    used_guids = {entry.guid for entry in lock.entries}
    now = clock.get_current_time() if matcher.unmatched_cards else 0
    # Anki interprets a note id as the creation time in milliseconds.
    note_ids = count(max([1000 * now, *(entry.note_id + 1 for entry in lock.entries)]))
    for index, card in enumerate(matcher.cards):
        if old := matcher.matches.get(index):
            if old.fingerprint == compiled[index].format1_fingerprint:
                old = migration.replace_fingerprint(old, card.fingerprint)
            yield _update_entry(old, card, restamp)
        else:
            guid = ids.derive_guid(lock.header.identity, card.kind, card.id, card.front, card.back)
            guid = ids.reserve_guid(guid, card.fingerprint, used_guids)
            note_id = 0 if card.kind in built_in.BUILT_IN_TYPES else next(note_ids)
            yield replace(card, guid=guid, time=now, note_id=note_id)


def _update_entry(old: NoteEntry, card: NoteEntry, restamp: bool) -> NoteEntry:
    shipped = old.shipped
    time = clock.get_next_timestamp(old.time) if restamp else _choose_time(old, card.fingerprint)
    # The released text is stored only while the note differs from its release.
    if shipped and shipped.fingerprint == card.fingerprint and not restamp:
        shipped = replace(shipped, text=None) if shipped.text else shipped
    elif shipped and not old.is_changed:
        shipped = replace(shipped, text=shipped.text or old.text)
    if shipped and restamp:
        shipped = replace(shipped, fingerprint=UNKNOWN_FINGERPRINT)
    return replace(card, guid=old.guid, time=time, shipped=shipped, note_id=old.note_id)


def _choose_time(old: NoteEntry | TypeEntry, new_fingerprint: str) -> int:
    if new_fingerprint == old.fingerprint:
        return old.time
    if old.shipped and new_fingerprint == old.shipped.fingerprint:
        # Reverted to the release: just late enough to replace the draft, but not learners' edits.
        return old.time + 1
    return clock.get_next_timestamp(old.time)


def _resolve_type_entries(
    deck_name: str, types: Mapping[str, NoteType], lock: Lock
) -> Iterator[TypeEntry]:
    old_entries = {entry.kind: entry for entry in lock.types}
    type_ids = ids.derive_type_ids(lock.header.identity)
    built_in_types = {kind: types[kind] for kind in built_in.BUILT_IN_TYPES}
    built_in_fingerprint = fingerprints.hash_built_in_types(deck_name, built_in_types)
    for kind, note_type in types.items():
        fingerprint, schema = built_in_fingerprint, None
        if kind not in built_in_types:
            type_ids[kind] = ids.derive_custom_type_id(lock.header.identity, note_type)
            fingerprint = fingerprints.hash_custom_type(note_type)
            schema = model.TypeSchema.from_note_type(note_type)
        if old := old_entries.pop(kind, None):
            time = _choose_time(old, fingerprint)
            yield replace(old, fingerprint=fingerprint, time=time, schema=schema)
        else:
            yield TypeEntry(
                kind, type_ids[kind], fingerprint, clock.get_current_time(), None, schema
            )
    # Learners still have the types that were removed from the source.
    yield from old_entries.values()


def _create_question(match: AmbiguousMatch, deck: Deck, cards: Sequence[NoteEntry]) -> Question:
    name, (_, index, note), is_note_known = match
    location = deck.cards[index].origin.resolve_span(FieldSpan())
    old, new = format_note_pair(note, cards[index])
    moved = ", ".join(describe_moved_clozes(note, cards[index]))
    return Question(name, location, old, new, cards[index].id, note.guid, moved, is_note_known)
