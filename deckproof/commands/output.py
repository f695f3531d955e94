"""Writes the output of a build: the figures, then the lock, then the package.

With this order, an interrupted build at worst leaves a lock that is newer than the package, and
the next build produces the same package from it.
"""

import hashlib
import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from deckproof.anki.package import serialize_package
from deckproof.commands.report import Report
from deckproof.compiler.cache import get_or_compute
from deckproof.compiler.compiled import collect_media_paths
from deckproof.compiler.figure_cache import get_figure_directory
from deckproof.core.diagnostics import Diagnostic, InputError, Location
from deckproof.core.files import validate_output_path, write_files_atomically
from deckproof.release import package_contents, publish
from deckproof.release.build_plan import BuildPlan
from deckproof.release.changelog.changes import get_released_changes
from deckproof.release.deck_names import get_package_name
from deckproof.release.lockfile.model import Lock
lazy from deckproof.release.changelog.release_notes import render_release_notes


def write_build_output(
    report: Report,
    plan: BuildPlan,
    old_lock: Lock,
    figures: Mapping[str, bytes],
    output_path: Path | None,
    version: str | None,
) -> None:
    """Write `figures` (name → SVG) and the lock and package of `plan`, and update `report`.

    The package goes to `output_path` (default: in dist/), and is a release if `version` is given.
    """
    deck = plan.deck
    path = output_path or deck.root / "dist" / get_package_name(plan.lock.header.name, version)
    validate_output_path(path, ".apkg")
    if version is None:
        _reject_released_path(plan, path)
        files = {path: _serialize_plan(plan, figures, is_release=False)}
    else:
        plan, files = _prepare_release(report, plan, figures, path, version)
    figure_files = {get_figure_directory(deck) / name: svg for name, svg in figures.items()}
    is_first_build = not deck.lock_path.exists()
    is_replaced = not is_first_build and old_lock.header.identity != plan.lock.header.identity
    backup = _prepare_backup(deck.lock_path) if is_replaced else {}
    write_files_atomically(figure_files | backup | {deck.lock_path: plan.lock.to_bytes()} | files)
    _remove_stale_figures(plan)
    # Touch the package last, so that make sees it as newer than the lock and the directories.
    os.utime(path)
    report.written = list(files)
    report.is_new_deck, report.old_lock = is_first_build or is_replaced, next(iter(backup), None)
    if version is not None:
        report.changes = get_released_changes(plan)


def rebuild_release(report: Report, plan: BuildPlan, figures: Mapping[str, bytes]) -> bytes:
    """Return the package of the latest release of `plan`; add a note if its checksum differs."""
    data, release = _serialize_plan(plan, figures, is_release=True), plan.lock.releases[-1]
    if hashlib.sha256(data).hexdigest() != release.sha256:
        message = f"the notes match version {release.version}, but the package's checksum differs"
        hint = "use the Python and library versions that built it, and commit media/figures/"
        location = Location(plan.deck.lock_path.as_posix())
        report.add_diagnostics([Diagnostic("note", "other-bytes", location, message, hint)])
    return data


def _prepare_backup(path: Path) -> dict[Path, bytes]:
    """Return a copy of `path`, named by its content hash so that backups never collide."""
    data = path.read_bytes()
    return {path.with_name(f"{path.name}.{hashlib.sha256(data).hexdigest()[:8]}.old"): data}


def _serialize_plan(plan: BuildPlan, figures: Mapping[str, bytes], *, is_release: bool) -> bytes:
    package = package_contents.build_package(plan, as_released=is_release)
    memoize = partial(get_or_compute, plan.deck.lock_path)
    return serialize_package(package, package_contents.read_media_files(plan, figures), memoize)


def _reject_released_path(plan: BuildPlan, path: Path) -> None:
    target = Path(os.path.realpath(path))
    names = {get_package_name(r.name, r.version).casefold() for r in plan.lock.releases}
    if target.name.casefold() in names or target.with_name(f"{target.name}.sha256").exists():
        message = f"{path} is a released package, and this build would overwrite it"
        raise InputError("bad-output", message, "pass a different file name to -o")


def _prepare_release(
    report: Report, plan: BuildPlan, figures: Mapping[str, bytes], path: Path, version: str
) -> tuple[BuildPlan, dict[Path, bytes]]:
    """Return `plan` with `version` recorded, and the package, checksum and release notes files."""
    if publish.is_rebuild(plan, version):
        data = rebuild_release(report, plan, figures)
        sha256 = hashlib.sha256(data).hexdigest()
    else:
        plan = publish.record_release(plan, version)
        data = _serialize_plan(plan, figures, is_release=True)
        if path.exists() and path.read_bytes() != data:
            hint = "restore the lock, or delete that file if it was never published"
            raise InputError("version-reused", f"the lock does not record the release {path}", hint)
        sha256 = hashlib.sha256(data).hexdigest()
        plan = publish.record_checksum(plan, sha256)
    return plan, {
        path: data,
        path.with_name(f"{path.name}.sha256"): f"{sha256}  {path.name}\n".encode(),
        path.with_suffix(".md"): render_release_notes(plan, path.name, sha256).encode(),
    }


def _remove_stale_figures(plan: BuildPlan) -> None:
    """Delete the unused figures that the lock records, unless a card uses one as an image."""
    if plan.stale_figures:
        paths = collect_media_paths(note.compiled for note in plan.notes)
        for name in plan.stale_figures - {Path(path).name for path in paths.values()}:
            (get_figure_directory(plan.deck) / name).unlink(missing_ok=True)
