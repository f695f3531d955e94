"""Converts a build plan to the notes, note types and media files of a package."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from deckproof.anki.duplicate_guids import get_anki_guid
from deckproof.anki.package import Note, Package
from deckproof.compiler.compiled import collect_media_paths, find_template_media
from deckproof.core.file_resolver import read_normalized_bytes
from deckproof.release.build_plan import BuildPlan
from deckproof.release.description import render_footer
from deckproof.release.lockfile.model import NoteEntry, TypeEntry
lazy from deckproof.markup.field import markdown_to_html

# A description that starts with this is HTML, and is packaged verbatim. Others are Markdown.
HTML_MARKER = "<!-- html -->"


def build_package(plan: BuildPlan, *, as_released: bool) -> Package:
    """Return the package for `plan`; if `as_released`, with the timestamps of the last release."""

    def get_time(entry: NoteEntry | TypeEntry) -> int:
        return entry.shipped.time if as_released and entry.shipped else entry.time

    # Anki applies every note that shares a GUID to the last one. With equal times, that one is
    # either skipped or applied last.
    times = {note.entry.guid: get_time(note.entry) for note in plan.notes}
    notes = [
        Note(
            guid=(guid := get_anki_guid(entry.guid)),
            kind=compiled.kind,
            fields=compiled.fields if entry.note_id else f"{compiled.fields}\x1f{entry.guid}",
            tags=compiled.tags,
            ordinals=compiled.ordinals,
            deck=plan.get_deck_name(subdeck),
            modified=times.get(guid, 1),
            id=entry.note_id,
        )
        for _, compiled, entry, subdeck in plan.notes
    ]
    descriptions = {
        plan.get_deck_name(subdeck): render_description(text)
        for subdeck, text in plan.descriptions.items()
    }
    header, has_top_deck = plan.lock.header, plan.deck.settings.has_top_deck
    top_deck = header.name if has_top_deck else notes[0].deck.partition("::")[0]
    descriptions[top_deck] = descriptions.get(top_deck, "") + render_footer(plan)
    types = {
        entry.kind: replace(plan.types[entry.kind], id=entry.id, modified=get_time(entry))
        for entry in plan.lock.types
        if entry.kind in plan.types
    }
    return Package(header.identity, top_deck, descriptions, types, notes)


def read_media_files(plan: BuildPlan, figures: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """Yield the name and bytes of each media file of `plan` and each of `figures`, by name."""
    root, paths = plan.deck.root, collect_media_paths(note.compiled for note in plan.notes)
    if plan.deck.settings.types:
        paths |= find_template_media(plan.deck)
    generated = {**figures, **dict(plan.static_media.iter_renamed_files())}
    for name in sorted(paths.keys() | generated.keys()):
        is_generated = name in generated
        yield name, generated[name] if is_generated else read_normalized_bytes(root / paths[name])


def render_description(text: str) -> str:
    """Return the HTML of the deck description `text`."""
    if text.startswith(HTML_MARKER):
        return text.removeprefix(HTML_MARKER).strip()
    return f"<div>{markdown_to_html(text)}</div>"
