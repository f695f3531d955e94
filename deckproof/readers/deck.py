"""Read a deck: find its source files, parse each one, and assemble the validated cards."""

import os
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from deckproof.anki.names import split_deck_name
from deckproof.core import limits
from deckproof.core.diagnostics import Diagnostic, FieldSpan, InputError, Location
from deckproof.core.file_resolver import FileResolver
from deckproof.core.model import Card, CardFile, Deck, Settings
from deckproof.core.note_types import NoteType
from deckproof.readers import formats
from deckproof.readers.columns import ColumnSelection
from deckproof.readers.custom_note_types import read_note_types
from deckproof.readers.keys import FILE_KEYS
from deckproof.readers.layout import detect_layout, find_source_files, find_underscored_notes
from deckproof.readers.normalization import RecordNormalizer
from deckproof.readers.settings import parse_column_selection, parse_settings
from deckproof.readers.source import (
    ParsedFile,
    Record,
    SourceFile,
    make_card_count_error,
    make_empty_record,
)
from deckproof.readers.validation import FileContext, build_cards, find_duplicates, strip_prefix
lazy from deckproof.readers.package import read_package

_NO_SELECTION = ColumnSelection()

# Returns the fronts of the notes in the lock at a path; empty if there is no readable lock.
type FrontLoader = Callable[[Path], Container[str]]


def read_deck(
    path: Path,
    selected_columns: ColumnSelection = _NO_SELECTION,
    load_built_fronts: FrontLoader = lambda _: (),
) -> tuple[Deck, list[Diagnostic]]:
    """Return the deck at `path` (a directory, source file or package) and its diagnostics.

    `selected_columns` names the front and the back in formats that have columns.
    `load_built_fronts` is called only if a reader had to guess, which an earlier build confirms.
    """
    if path.suffix.lower() in formats.PACKAGE_SUFFIXES and path.is_file():
        return read_package(path)
    deck, diagnostics = _DeckReader(path, selected_columns).read()
    return deck, [*diagnostics, *_find_unconfirmed_assumptions(deck, load_built_fronts)]


def _find_unconfirmed_assumptions(deck: Deck, load_built_fronts: FrontLoader) -> list[Diagnostic]:
    """Return each `assumption` under which no card was read that an earlier build also had."""
    fronts_by_assumption: dict[Diagnostic, list[str]] = {}
    for card in deck.cards:
        if isinstance(card.origin, Record) and card.origin.assumption:
            front = "\n".join((card.content.front, *card.content.options))  # as in the lock
            fronts_by_assumption.setdefault(card.origin.assumption, []).append(front)
    built_fronts = load_built_fronts(deck.lock_path) if fronts_by_assumption else ()
    return [
        assumption
        for assumption, fronts in fronts_by_assumption.items()
        if not any(front in built_fronts for front in fronts)
    ]


class _LoadedFile(NamedTuple):
    path: Path
    source: SourceFile
    parsed: ParsedFile
    header_values: dict[str, Any]
    context: FileContext
    cards: list[Card]


class _DeckReader:
    def __init__(self, path: Path, selected_columns: ColumnSelection) -> None:
        self.path, self.selected_columns = path, selected_columns
        self.layout = detect_layout(path)
        self.root, self.source_directory, self.is_project = self.layout
        self.is_partial = self.layout.is_part_of_built_deck(path)
        self.resolver = FileResolver(self.root)
        # Columns selected in the settings or for a directory apply only to files that have them.
        self.require_columns = any(selected_columns) and not self.is_project
        self.sources: list[SourceFile] = []
        # The deck's `name`, `description` and `examCode`. The settings take precedence over files.
        self.metadata: dict[str, Any] = {}
        # Keyed by directory name.
        self.note_types: dict[str, NoteType] = {}
        self.skipped_files: list[str] = []

    @property
    def top_deck(self) -> tuple[str, ...]:
        return split_deck_name(self.metadata.get("name") or "")

    def read(self) -> tuple[Deck, list[Diagnostic]]:
        origin, settings = self.read_settings()
        type_locations = {}
        for name, note_type, location in read_note_types(self.source_directory, self.sources):
            self.note_types[name], type_locations[note_type.kind] = note_type, location
        types = {note_type.kind: note_type for note_type in self.note_types.values()}
        files = self.read_project_files() if self.is_project else [self.read_file(self.path)]
        descriptions: dict[tuple[str, ...], str] = {(): self.metadata.get("description") or ""}
        exam_code = self.metadata.get("examCode")
        for file in files:
            self.sources.append(file.source)
            exam_code = exam_code or file.header_values.get("examCode")
            for name, description in file.parsed.deck_descriptions.items():
                descriptions[file.context.resolve_subdeck(name)] = description
            if file.header_values.get("description"):
                descriptions[file.context.subdeck] = file.header_values["description"]
        cards = [card for file in files for card in file.cards]
        diagnostics = [diagnostic for source in self.sources for diagnostic in source.diagnostics]
        if len(cards) > limits.MAX_CARD_COUNT:
            location = cards[limits.MAX_CARD_COUNT].origin.resolve_span(FieldSpan())
            diagnostics.append(make_card_count_error(location).diagnostic)
            cards = []
        if not cards and not any(diagnostic.severity == "error" for diagnostic in diagnostics):
            name = (self.source_directory if self.is_project else self.path).as_posix()
            message = f"there are no cards in {name}"
            hint = "write cards as Q: and A: lines, or start with `deckproof init`"
            diagnostics.append(Diagnostic("error", "no-cards", Location(name), message, hint))
        lock_base = self.source_directory / "deck" if self.is_project else self.path
        deck = Deck(
            name="::".join(self.top_deck) or None,
            cards=tuple(cards),
            settings=replace(settings, types=types),
            origin=origin,
            root=self.root,
            lock_path=lock_base.with_suffix(".lock"),
            descriptions=descriptions,
            is_partial=self.is_partial,
            exam_code=exam_code or "",
            files=tuple(map(self.summarize_file, files)),
            type_locations=type_locations,
            referenced_files=tuple(self.resolver.requested_files),
            skipped_files=tuple(self.skipped_files),
            is_project=self.is_project,
        )
        return deck, [*diagnostics, *find_duplicates(cards)]

    def read_settings(self) -> tuple[Record, Settings]:
        path = self.layout.find_settings_file(excluded_path=self.path)
        if path is None:
            return make_empty_record(SourceFile(self.path.as_posix())), Settings()
        self.sources.append(source := formats.load_source(path))
        origin, values, settings = parse_settings(source, self.resolver, self.get_directory(path))
        if self.is_project:
            self.metadata = values
        if not any(self.selected_columns):
            self.selected_columns = parse_column_selection(origin, values)
        # The coverage threshold applies to the whole deck, not to one of its files.
        return origin, replace(settings, min_coverage=0) if self.is_partial else settings

    def read_project_files(self) -> list[_LoadedFile]:
        is_notes = self.layout.is_notes_directory
        paths = list(find_source_files(self.source_directory, is_notes_directory=is_notes))
        loaded: dict[Path, _LoadedFile] = {}
        data_paths: set[Path] = set()

        def is_data_file(path: Path) -> bool:
            return bool(data_paths) and path.resolve() in data_paths

        # Tables are read last, because a table that a card's `given` references is not a source.
        for path in sorted(paths, key=lambda path: path.suffix.lower() in formats.TABLE_SUFFIXES):
            if not is_data_file(path):
                loaded[path] = self.read_file(path)
                data_paths.update(_iter_data_paths(loaded[path].cards, self.resolver))
        files = [loaded[path] for path in paths if not is_data_file(path)]
        if not is_notes:
            return files
        self.report_underscored_notes()
        return self.filter_ordinary_notes(files)

    def report_underscored_notes(self) -> None:
        """Warn of a plugin's cards that `_` excludes: in a vault, it may be a sort prefix."""
        for path in find_underscored_notes(self.source_directory):
            source, parsed = formats.parse_file(path, self.selected_columns, require_columns=False)
            if parsed.is_plugin and parsed.cards:
                message = "this file has cards, but a leading _ in its path excludes it"
                hint = "to include them, remove the _"
                warning = Diagnostic("warning", "no-cards", Location(source.file), message, hint)
                self.sources.append(SourceFile(source.file, diagnostics=[warning]))

    def filter_ordinary_notes(self, files: list[_LoadedFile]) -> list[_LoadedFile]:
        """Return `files` without those that are ordinary notes, which go in `skipped_files`."""
        with_cards = [file.parsed for file in files if file.cards]
        has_markers = any(not parsed.is_implicit for parsed in with_cards)
        has_plugin = any(parsed.is_plugin for parsed in with_cards)
        is_vault = has_plugin or (has_markers and (self.source_directory / ".obsidian").is_dir())
        card_files, is_asset = [], self.layout.is_in_asset_directory
        for file in files:
            is_unmarked = file.parsed.is_implicit and not file.source.has_read_error
            if is_unmarked and (is_vault or not file.cards or is_asset(file.path)):
                self.skipped_files.append(file.source.file)
                continue
            card_files.append(file)
            if file.source.has_read_error and not file.cards:
                # The file may belong to another program.
                last = file.source.diagnostics[-1]
                hint = f"{last.hint}; {formats.EXCLUDE_HINT}"
                file.source.diagnostics[-1] = replace(last, hint=hint)
        return card_files

    def read_file(self, path: Path) -> _LoadedFile:
        if path.is_dir():
            source = formats.report_directory(path, is_root=path == self.source_directory)
            parsed = ParsedFile(make_empty_record(source), [])
        else:
            source, parsed = formats.parse_file(path, self.selected_columns, self.require_columns)
        header_values = RecordNormalizer().normalize_record(parsed.header, FILE_KEYS)
        subdeck = split_deck_name(header_values.get("deckName") or "")
        if not subdeck and not (self.is_project and parsed.is_one_card):
            subdeck = split_deck_name(_replace_surrogates(path.stem))
        if self.is_project:
            directories = path.relative_to(self.source_directory).parts[:-1]
            parents = split_deck_name(_replace_surrogates("::".join(directories)))
            subdeck = parents + strip_prefix(strip_prefix(subdeck, self.top_deck), parents)
        else:
            self.metadata["name"], subdeck = "::".join(subdeck), ()
        tags = header_values.get("tags") or []
        context = FileContext(self.top_deck, subdeck, tags, self.get_directory(path))
        cards = build_cards(parsed, context, self.note_types)
        return _LoadedFile(path, source, parsed, header_values, context, cards)

    def summarize_file(self, file: _LoadedFile) -> CardFile:
        base = self.source_directory if self.is_project else file.path.parent
        name = _replace_surrogates(file.path.relative_to(base).as_posix())
        has_guids, first_card = file.parsed.has_guids, ("", "")
        if file.cards:
            content = file.cards[0].content
            adopted = (note_type.kind for note_type in self.note_types.values() if note_type.id)
            has_guids |= content.kind in adopted
            first_card = content.front, content.back
        location, format_guess = Location(file.source.file), file.parsed.format_guess
        return CardFile(name, location, len(file.cards), has_guids, format_guess, first_card)

    def get_directory(self, path: Path) -> str:
        """Return the directory of `path`, relative to the deck's root."""
        return Path(os.path.relpath(path.parent, self.root)).as_posix()


def _replace_surrogates(name: str) -> str:
    """Return `name` as valid UTF-8, which a file name need not be."""
    return name.encode(errors="replace").decode()


def _iter_data_paths(cards: list[Card], resolver: FileResolver) -> Iterator[Path]:
    """Yield the resolved path of each CSV file that the `given` of a card references."""
    for content in (card.content for card in cards):
        for _, value in content.given:
            if isinstance(value, dict):
                with suppress(InputError):
                    file = resolver.resolve_file(str(value.get("csv")), content.source_directory)
                    yield (resolver.root / file.path).resolve()
