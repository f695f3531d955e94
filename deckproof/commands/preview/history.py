"""Substitutes the last good cards for those that an unreadable file would drop or garble."""

import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from deckproof.commands.report import Report
from deckproof.core.diagnostics import Diagnostic, InputError, Location
from deckproof.core.file_resolver import FileResolver
from deckproof.readers.custom_note_types import NOTE_TYPES_DIRECTORY
from deckproof.readers.formats import TABLE_SUFFIXES
from deckproof.readers.settings import SETTINGS_FILE_NAMES
from deckproof.web.preview.data import DeckView

# How long a source file may be missing or empty, as it is while some editors save it.
_GRACE_PERIOD_SECONDS = 5.0
_READ_ERROR_CODES = ("syntax", "encoding", "unreadable")
# These are about the whole deck, so they mean nothing while a part of it cannot be read.
_DECK_WIDE_CODES = ("no-cards", "low-coverage")


class DeckHistory:
    """Remembers the cards last shown, and merges them into each new report."""

    def __init__(self) -> None:
        self._previous: DeckView[Report] | None = None
        self._data_paths: set[Path] = set()
        # When each source file within its grace period was first missing.
        self.missing_since: dict[str, float] = {}

    def create_view(self, report: Report) -> DeckView[Report]:
        """Return what to show for `report`. A file that yields any card is always current."""
        previous = self._previous or DeckView(_select_files(report, ()))
        old_report = replace(previous.report, diagnostics=_exclude_read_errors(previous))
        if errors := _find_settings_errors(report):
            # Every card depends on the settings, so every other diagnostic may be a consequence.
            old_files = _list_card_files(old_report)
            report = _select_files(old_report, old_files)
            report.add_diagnostics(errors)
            return DeckView(report, frozenset(old_files), errors)

        lost_files = set(_list_card_files(old_report)) - set(_list_card_files(report))
        errors = [
            item
            for item in report.diagnostics
            if item.severity == "error"
            and (item.code in _READ_ERROR_CODES or item.location.file in lost_files)
        ]
        missing_files = lost_files - {error.location.file for error in errors}
        errors += self._track_missing_files(missing_files, old_report, report)
        old_files = [e.location.file for e in errors if e.location.file in lost_files]
        if errors:
            report = self._exclude_consequences(report)
            report = _merge_reports(report, _select_files(old_report, old_files), old_report)
            report.add_diagnostics(errors)
        else:
            self._data_paths = set(_iter_data_paths(report))
        self._previous = DeckView(report, frozenset(old_files), errors)
        return self._previous

    def _track_missing_files(
        self, files: Iterable[str], old_report: Report, report: Report
    ) -> list[Diagnostic]:
        """Return a warning for each of `files` that may come back, and update `missing_since`."""
        now, missing_since = time.monotonic(), {}
        for file in filter(_is_missing_or_empty, files):
            fronts = {card.content.front for card in _select_files(old_report, [file]).deck.cards}
            is_renamed = any(card.content.front in fronts for card in report.deck.cards)
            start_time = self.missing_since.get(file, now)
            if not is_renamed and now - start_time < _GRACE_PERIOD_SECONDS:
                missing_since[file] = start_time
        self.missing_since = missing_since
        message, hint = "file is missing or empty", "its cards stay for a few seconds"
        return [
            Diagnostic("warning", "missing-file", Location(file), message, hint)
            for file in missing_since
        ]

    def _exclude_consequences(self, report: Report) -> Report:
        """Return `report` without the results that are due to a file that cannot be read."""
        files = {*_list_card_files(report), *(item.location.file for item in report.diagnostics)}
        # A table is read as cards once no card names it as data.
        files = {file for file in files if Path(file).resolve() not in self._data_paths}
        report = _select_files(report, files)
        report.diagnostics = [d for d in report.diagnostics if d.code not in _DECK_WIDE_CODES]
        return report


def _find_settings_errors(report: Report) -> list[Diagnostic]:
    """Return the errors that prevent the settings or a note type of `report` from being loaded."""
    loaded_types = {location.file for location in report.deck.type_locations.values()}

    def is_blocking(error: Diagnostic) -> bool:
        path = Path(error.location.file)
        if path.name == "type.yaml" and path.parent.parent.name == NOTE_TYPES_DIRECTORY:
            return error.location.file not in loaded_types
        return path.name in SETTINGS_FILE_NAMES and error.code in _READ_ERROR_CODES

    errors = [item for item in report.diagnostics if item.severity == "error" and is_blocking(item)]
    return [error for error in errors if error.code in _READ_ERROR_CODES] or errors


def _exclude_read_errors(view: DeckView[Report]) -> list[Diagnostic]:
    return [item for item in view.report.diagnostics if item not in view.read_errors]


def _list_card_files(report: Report) -> list[str]:
    return list(dict.fromkeys(card.origin.file for card in report.deck.cards))


def _is_missing_or_empty(file: str) -> bool:
    try:
        return not Path(file).stat().st_size
    except OSError:
        return True


def _select_files(report: Report, files: Collection[str]) -> Report:
    """Return `report` with only the cards and diagnostics of `files`."""
    indexes = [index for index, card in enumerate(report.deck.cards) if card.origin.file in files]
    return replace(
        report,
        deck=replace(report.deck, cards=tuple(report.deck.cards[index] for index in indexes)),
        compiled_cards=[report.compiled_cards[index] for index in indexes],
        diagnostics=[item for item in report.diagnostics if item.location.file in files],
        accepted=[item for item in report.accepted if item.location.file in files],
    )


def _merge_reports(current: Report, old: Report, previous: Report) -> Report:
    """Return the cards and diagnostics of `current` and `old`, in the file order of `previous`."""
    ranks = {file: rank for rank, file in enumerate(_list_card_files(previous))}
    notes = [
        (card, compiled)
        for report in (current, old)
        for card, compiled in zip(report.deck.cards, report.compiled_cards, strict=True)
    ]
    notes.sort(key=lambda note: ranks.get(note[0].origin.file, len(ranks)))
    settings = current.deck.settings
    # An old card may have a note type that has since been deleted.
    settings = replace(settings, types=old.deck.settings.types | settings.types)
    return replace(
        current,
        deck=replace(current.deck, cards=tuple(card for card, _ in notes), settings=settings),
        compiled_cards=[compiled for _, compiled in notes],
        diagnostics=[*current.diagnostics, *old.diagnostics],
        accepted=[*current.accepted, *old.accepted],
    )


def _iter_data_paths(report: Report) -> Iterator[Path]:
    """Yield the resolved path of each table that a card of `report` reads."""
    resolver = FileResolver(report.deck.root)
    for card, compiled in zip(report.deck.cards, report.compiled_cards, strict=True):
        for name, _ in compiled.file_dependencies:
            if name.lower().endswith(TABLE_SUFFIXES):
                with suppress(InputError):
                    yield resolver.find_path(name, card.content.source_directory).resolve()
