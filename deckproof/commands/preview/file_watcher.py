"""Polls every file that a deck read, looked for, or would now read.

Polling by path keeps working when `git switch` replaces a directory.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from deckproof.commands.accepted import get_accepted_path
from deckproof.commands.report import Report
from deckproof.compiler.compiled import find_template_media
from deckproof.compiler.figure_cache import get_figure_directory
from deckproof.core.diagnostics import InputError
from deckproof.core.file_resolver import FileResolver
from deckproof.readers.custom_note_types import NOTE_TYPES_DIRECTORY
from deckproof.readers.layout import detect_layout, find_source_files
from deckproof.readers.settings import SETTINGS_FILE_NAMES

# Each file's modification time, change time, size and inode.
type FileSnapshot = dict[Path, tuple[int, ...]]
_MIN_POLL_INTERVAL_SECONDS = 0.03


def create_file_scanner(path: Path, report: Report) -> Callable[[], FileSnapshot]:
    """Return a function that takes a snapshot of the inputs of `report`, the deck at `path`."""
    deck = report.deck
    references = set(deck.referenced_files)
    for card, compiled in zip(deck.cards, report.compiled_cards, strict=True):
        for name, _ in compiled.file_dependencies:
            references.add((name, card.content.source_directory))
    figure_names = {plot.file_name for card in report.compiled_cards for plot in card.plots}

    def iter_inputs() -> Iterator[Path]:
        layout, resolver = detect_layout(path), FileResolver(deck.root)
        sources = layout.source_directory
        if layout.is_directory:
            yield from find_source_files(sources, is_notes_directory=layout.is_notes_directory)
        else:
            yield path
        yield from (base / name for base in (layout.root, sources) for name in SETTINGS_FILE_NAMES)
        yield from (sources / NOTE_TYPES_DIRECTORY).glob("*/*")
        yield from (deck.root / file for file in find_template_media(deck).values())
        yield from (get_figure_directory(deck) / name for name in figure_names)
        yield from (deck.lock_path, get_accepted_path(deck))
        for name, base_directory in references:
            with suppress(InputError):
                yield resolver.find_path(name, base_directory)

    def take_snapshot() -> FileSnapshot:
        snapshot: FileSnapshot = {}
        # A directory may be deleted while it is being listed.
        with suppress(OSError):
            for file in iter_inputs():
                with suppress(OSError):
                    stat = file.stat()
                    snapshot[file] = stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino
        return snapshot

    return take_snapshot


def wait_for_change(
    take_snapshot: Callable[[], FileSnapshot], previous: FileSnapshot, timeout: float
) -> FileSnapshot:
    """Poll until the snapshot differs from `previous` or `timeout` seconds pass, and return it."""
    deadline = time.monotonic() + timeout
    while True:
        start_time = time.monotonic()
        if (snapshot := take_snapshot()) != previous or start_time > deadline:
            return snapshot
        # Spend at most 10% of the time scanning, regardless of the deck's size.
        time.sleep(max(_MIN_POLL_INTERVAL_SECONDS, 9 * (time.monotonic() - start_time)))
