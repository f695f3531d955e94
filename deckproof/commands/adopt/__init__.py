"""The `adopt` command."""

import os
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from deckproof.anki.collection import read_collection, read_package_media
from deckproof.commands import init, pipeline
from deckproof.commands.adopt.sources import generate_source_files
from deckproof.commands.adopt.warnings import find_adoption_warnings
from deckproof.commands.report import Report
from deckproof.compiler.deck import ProgressCallback, ignore_progress
from deckproof.core.diagnostics import InputError, Location
from deckproof.core.model import Deck, Settings
from deckproof.readers.package import validate_collection
from deckproof.readers.source import SourceFile, make_empty_record
from deckproof.release.from_package import create_adopted_lock

_UNSAFE_FILE_NAME = re.compile(r"[/\\:\x00-\x1f]|^\.*$")
_EXPORT_HINT = "export the deck from Anki again"


def adopt(
    package: pipeline.PathLike,
    folder: pipeline.PathLike | None = None,
    *,
    progress: ProgressCallback = ignore_progress,
) -> Report:
    """Create a project in `folder` (default: the package's stem) whose builds update `package`.

    Return the new project's report. On failure, `written` is empty and a diagnostic says why.
    """
    root = Path(folder or Path(package).stem)
    is_new_directory = not os.path.lexists(root)
    empty_deck = Deck(None, (), Settings(), make_empty_record(SourceFile("", "")), root, root)
    failure = Report(empty_deck, [])
    with pipeline.capture_errors(failure, package, "correct this and adopt into a new directory"):
        return _create_project(Path(package), root, progress)
    if is_new_directory:
        with suppress(OSError):
            root.rmdir()
    return failure


def _create_project(package: Path, root: Path, progress: ProgressCallback) -> Report:
    for path in (root / "source", root / "media"):
        if os.path.lexists(path):
            raise InputError("bad-output", f"{path} already exists", "specify a new directory")
    init.require_no_in_place_deck(root)
    collection = validate_collection(read_collection(package))
    if not collection.notes:
        raise InputError("no-cards", f"{package.name} contains no notes", _EXPORT_HINT)
    root.mkdir(parents=True, exist_ok=True)
    # Stage the files, so that a package that is rejected midway leaves nothing behind.
    with tempfile.TemporaryDirectory(prefix=".adopt-", dir=root) as staging:
        for name, text in generate_source_files(collection, package.stem):
            _create_file(Path(staging, "source", name), text.encode(errors="replace"))
        Path(staging, "media").mkdir()
        for name, data in read_package_media(package):
            if _UNSAFE_FILE_NAME.search(name):
                raise InputError("bad-package", f"unsafe media file name {name!r}", _EXPORT_HINT)
            _create_file(Path(staging, "media", name), data)
        for name in ("media", "source"):
            shutil.move(Path(staging, name), root / name)
    report = pipeline.check_sources(root, front="", back="", progress=progress)
    lock = create_adopted_lock(package, collection, report.deck, report.compiled_cards)
    _create_file(report.deck.lock_path, lock.to_bytes())
    init.init_project(root)
    report.add_diagnostics(find_adoption_warnings(collection, Location(package.as_posix())))
    report.written = [root]
    return report


def _create_file(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as stream:
        stream.write(data)
