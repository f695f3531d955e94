"""Caveats: descriptions of the changes that Anki cannot apply to a learner's collection.

A release stores its caveats in the lock, so rewording one changes the bytes of new locks.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import quote

from msgspec.structs import replace

from deckproof.anki.duplicate_guids import is_shadowed
from deckproof.markup.plain_text import to_plain_text, truncate_text
from deckproof.release.build_plan import BuildPlan, ResolvedNote
from deckproof.release.identity import clozes, sides, similarity
from deckproof.release.lockfile.fingerprints import hash_cloze_texts
from deckproof.release.lockfile.model import Lock, NoteEntry, NoteText


def find_release_caveats(plan: BuildPlan) -> Iterator[str]:
    """Yield the caveats of `plan` relative to its latest release, if it has one."""
    if not plan.lock.releases:
        return
    name = plan.lock.header.name
    released = [(note, note.entry.shipped) for note in plan.notes if note.entry.shipped]
    yield from _describe_rename(plan.lock.releases[-1].name, name)
    yield from _describe_moves(name, ((old.subdeck, note.subdeck) for note, old in released))
    yield from _describe_unreferenced_media(plan)
    for note, old in released:
        if (entry := note.entry).is_changed:
            text = old.text or entry.text
            old_entry = replace(entry, front=text.front, cloze_texts=text.cloze_texts, shipped=None)
            yield from _describe_dropped_cards(note, old.ordinals, is_cloze=bool(old.cloze_digests))
            yield from _describe_cloze_changes(old_entry, old.cloze_digests, entry)
            yield from _describe_swapped_sides(text, note)
    if retired := plan.newly_retired:
        yield from _describe_type_changes(retired, [note.entry for note in plan.notes])
        yield from _describe_replaced_duplicates(retired, plan)


def find_build_caveats(plan: BuildPlan, old_lock: Lock) -> Iterator[str]:
    """Yield the caveats of `plan` for the unreleased notes of `old_lock`; builds get imported."""
    name = plan.lock.header.name
    if old_lock.entries and not old_lock.releases:
        yield from _describe_rename(old_lock.header.name, name)
    drafts = {entry.guid: entry for entry in old_lock.active_entries if not entry.shipped}
    moves, new_entries = [], []
    for note in plan.notes if drafts else ():
        entry, old = note.entry, drafts.pop(note.entry.guid, None)
        if old is None:
            new_entries.append(entry)
            continue
        if old.subdeck not in (None, entry.subdeck):
            moves.append((_to_name_suffix(old.subdeck), _to_name_suffix(entry.subdeck)))
        yield from _describe_swapped_sides(old.text, note)
        if old.cloze_texts and old.cloze_texts != entry.cloze_texts:
            ordinals = (int(number) - 1 for key in old.cloze_texts for number in key.split(","))
            yield from _describe_dropped_cards(note, ordinals, is_cloze=True)
            yield from _describe_cloze_changes(old, hash_cloze_texts(old.cloze_texts), entry)
    yield from _describe_moves(name, moves)
    if drafts:
        yield from _describe_type_changes(list(drafts.values()), new_entries)


def _to_name_suffix(subdeck: str | None) -> str:
    return f"::{subdeck}" if subdeck else ""


def _quote_front(entry: NoteEntry) -> str:
    return f'"{truncate_text(to_plain_text(entry.front))}"'


def _describe_rename(old_name: str, new_name: str) -> Iterator[str]:
    if old_name.casefold() != new_name.casefold():
        yield (
            f'The deck was renamed from "{old_name}" to "{new_name}". Anki leaves existing cards'
            " under the old name: rename the deck in Anki before importing."
        )


def _describe_moves(deck_name: str, subdecks: Iterable[tuple[str, str]]) -> Iterator[str]:
    moves = Counter((old, new) for old, new in subdecks if old.casefold() != new.casefold())
    for (old, new), count in moves.items():
        notes = "1 note" if count == 1 else f"{count} notes"
        yield (
            f'{notes} moved from "{deck_name}{old}" to "{deck_name}{new}". Anki never'
            " moves existing cards: rename that subdeck, or use Change Deck."
        )


def _describe_dropped_cards(
    note: ResolvedNote, old_ordinals: Iterable[int], *, is_cloze: bool
) -> Iterator[str]:
    advice = "Tools > Empty Cards removes what is left of it."
    for ordinal in sorted(set(old_ordinals) - set(note.compiled.ordinals)):
        card = "The reverse card" if note.entry.kind == "basic" else f"Card {ordinal + 1}"
        card = f"Cloze c{ordinal + 1}" if is_cloze or note.entry.kind == "cloze" else card
        yield f"{card} was dropped from {_quote_front(note.entry)}. {advice}"


def _describe_cloze_changes(
    old: NoteEntry, old_digests: Mapping[str, str], new: NoteEntry
) -> Iterator[str]:
    """Describe the renumbered clozes or else the moved ones. `old_digests` is by cloze number."""
    effect = "Review history stays with the number, not with the words."
    old_numbers = {digest: number for number, digest in old_digests.items()}
    renumbered = [
        f"Cloze c{old_numbers[digest]} was renumbered c{number} in {_quote_front(new)}. {effect}"
        for number, digest in hash_cloze_texts(new.cloze_texts).items()
        if digest in old_numbers and old_digests.get(number) != digest
    ]
    moves = clozes.describe_moved_clozes(old, new)
    yield from renumbered or (f"In {_quote_front(new)}, {move}. {effect}" for move in moves)


def _describe_swapped_sides(old: NoteText, note: ResolvedNote) -> Iterator[str]:
    if len(note.compiled.ordinals) > 1 and sides.are_sides_swapped(old, note.entry):
        yield (
            f"The sides of {_quote_front(note.entry)} were swapped, so its two directions exchange"
            " their review history."
        )


def _describe_replaced_duplicates(retired: list[NoteEntry], plan: BuildPlan) -> Iterator[str]:
    card_ids = {note.entry.id for note in plan.notes}
    for entry in retired:
        if is_shadowed(entry.guid) and entry.id in card_ids:
            yield (
                f"{_quote_front(entry)} shares its GUID with another note. Anki cannot update it,"
                " so it is retired and comes again as a new note."
            )


def _describe_unreferenced_media(plan: BuildPlan) -> Iterator[str]:
    """Yield a caveat for each changed static media file whose name occurs nowhere in `plan`."""
    media = plan.static_media
    if not media.new_names:
        return
    texts = [note.compiled.fields for note in plan.notes]
    texts += (note_type.css for note_type in plan.types.values())
    texts += (t.question + t.answer for item in plan.types.values() for t in item.templates)
    texts += (data.decode(errors="replace") for _, data in media.iter_renamed_files())
    reported = {caveat for release in plan.lock.releases for caveat in release.caveats}
    for name, new_name in media.new_names.items():
        caveat = (
            f"{name} changed, and no card or template names it, so its update {new_name} is unused."
            " Anki never replaces this file: delete it from collection.media before importing."
        )
        if caveat not in reported and not any(new_name in t or quote(new_name) in t for t in texts):
            yield caveat


def _describe_type_changes(retired: list[NoteEntry], entries: list[NoteEntry]) -> Iterator[str]:
    """Describe each `retired` note that reappears in `entries` as a new note of another type."""
    added = [entry for entry in entries if entry.is_added]
    if not added or len({entry.kind for entry in retired + added}) < 2:
        return
    by_id = {entry.id: entry for entry in retired if entry.id}
    new, old = (list(map(similarity.build_profile, group)) for group in (added, retired))
    candidates = similarity.find_candidates(new, old)
    for entry, profile, indexes in zip(added, new, candidates, strict=True):
        retyped = (index for index in indexes if retired[index].kind != entry.kind)
        similar = (retired[i] for i in retyped if similarity.has_shared_words(profile, old[i]))
        previous = by_id.get(entry.id or "") or next(similar, entry)
        if previous.kind != entry.kind:
            yield (
                f"{_quote_front(previous)} turned from {previous.kind} to {entry.kind}. Anki cannot"
                " change a note's type, so it is retired and comes again as a new note."
            )
