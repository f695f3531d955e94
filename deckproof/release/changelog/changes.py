"""The changes that learners receive with a release."""

from collections.abc import Iterator
from dataclasses import dataclass
lazy from difflib import SequenceMatcher

from deckproof.release.build_plan import BuildPlan
from deckproof.release.changelog.compatibility import find_release_caveats
from deckproof.release.lockfile.model import NoteChange
lazy from deckproof.markup.plain_text import to_plain_text, truncate_text
lazy from deckproof.release.identity.text_diff import is_correction

# A longer text is reduced to its changed passages.
_MAX_FULL_TEXT_CHARS = 120
_CONTEXT_WORDS = 4


@dataclass(frozen=True, slots=True)
class Changes:
    """The differences between a deck and a release of it."""

    # The version of that release, or None if there is none.
    since: str | None
    # The fronts of the notes.
    added: list[str]
    changed: list[str]
    retired: list[str]
    # One for each changed note and each new erratum.
    details: list[NoteChange]
    style_changed: bool
    # The changes that Anki cannot apply on import.
    caveats: list[str]


def get_pending_changes(plan: BuildPlan, version: str = "") -> Changes:
    """Return the changes in `plan` since its latest release, to be released as `version`."""
    releases, entries = plan.lock.releases, [note.entry for note in plan.notes]
    return Changes(
        since=releases[-1].version if releases else None,
        added=[entry.front for entry in entries if entry.is_added],
        changed=[entry.front for entry in entries if entry.is_changed and not entry.is_added],
        retired=[entry.front for entry in plan.newly_retired],
        details=list(_describe_note_changes(plan, version)) if releases else [],
        style_changed=any(entry.is_changed for entry in plan.lock.types),
        caveats=list(find_release_caveats(plan)),
    )


def get_released_changes(plan: BuildPlan) -> Changes:
    """Return the changes in the latest release, from the lock alone so that a rebuild agrees."""
    *earlier, release = plan.lock.releases
    version = release.version
    shipped = [(note.entry.front, note.entry.shipped) for note in plan.notes if note.entry.shipped]
    return Changes(
        since=earlier[-1].version if earlier else None,
        added=[front for front, state in shipped if state.added_in == version],
        changed=[
            front for front, state in shipped if state.changed_in == version != state.added_in
        ],
        retired=[e.front for e in plan.retired if e.shipped and e.shipped.retired_in == version],
        details=[change for change in plan.lock.changes if change.version == version],
        style_changed=release.style_changed,
        caveats=list(release.caveats),
    )


def _describe_note_changes(plan: BuildPlan, version: str) -> Iterator[NoteChange]:
    macros = plan.deck.settings.macros
    old_macros = macros | plan.lock.releases[-1].macros
    for card, _, entry, _ in plan.notes:
        if not entry.shipped:
            continue
        is_corrected = card.erratum not in ("", entry.shipped.erratum)
        if not (entry.is_changed or is_corrected):
            continue
        edits: list[tuple[str, str]] = []
        for part in ("front", "back", "extra"):
            old = to_plain_text(getattr(entry.shipped.text or entry, part), old_macros)
            new = to_plain_text(getattr(entry, part), macros)
            if old and old != new:
                is_corrected |= is_correction(old, new, is_answer=part != "front")
                # The back of a cloze entry starts with the hidden text, which the front shows.
                if part != "back" or entry.kind != "cloze" or card.content.back:
                    edits += _find_changed_passages(old, new)
        question = truncate_text(to_plain_text(entry.front, macros), _MAX_FULL_TEXT_CHARS)
        erratum = to_plain_text(card.erratum, macros) if is_corrected else ""
        yield NoteChange(version, entry.guid, question, tuple(edits), is_corrected, erratum)


def _find_changed_passages(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Yield `old` and `new` whole if they are short, and otherwise each change with context."""
    if max(len(old), len(new)) <= _MAX_FULL_TEXT_CHARS:
        yield old, new
        return
    old_words, new_words = old.split(), new.split()
    for group in SequenceMatcher(None, old_words, new_words).get_grouped_opcodes(_CONTEXT_WORDS):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
        yield _join_words(old_words, old_start, old_end), _join_words(new_words, new_start, new_end)


def _join_words(words: list[str], start: int, end: int) -> str:
    return ("…" if start else "") + " ".join(words[start:end]) + ("…" if end < len(words) else "")
