"""The `publish` command."""

import hashlib
from pathlib import Path

from deckproof.anki.collection import read_package_media
from deckproof.commands import output, pipeline
from deckproof.commands.publish.directory import replace_own_files
from deckproof.commands.report import Report
from deckproof.compiler.deck import ProgressCallback, ignore_progress
from deckproof.compiler.figure_cache import load_or_render_figures
from deckproof.core.diagnostics import InputError
from deckproof.core.model import Deck
from deckproof.release.build_plan import BuildPlan
from deckproof.release.deck_names import get_package_name
from deckproof.release.identity.questions import Answers
from deckproof.release.lockfile.model import ADOPTED_VERSION
from deckproof.release.publish import is_rebuild
from deckproof.web.media import read_media_files
from deckproof.web.site.files import build_site_files
from deckproof.web.site.home import Download

_RELEASE_HINT = "run `deckproof release VERSION` first"


@pipeline.suppress_gc()
def publish(
    path: pipeline.PathLike = ".",
    out: pipeline.PathLike | None = None,
    *,
    front: str = "",
    back: str = "",
    progress: ProgressCallback = ignore_progress,
) -> Report:
    """Write the site for the last release of the deck at `path` to `out` (default: dist/site).

    Nothing is written if the deck has errors, or has changed since that release.
    """
    report = pipeline.check_sources(path, front, back, progress)
    with pipeline.capture_errors(report):
        pipeline.require_whole_deck(report)
        if plan := pipeline.match_notes(report, Answers()):
            _require_release(plan)
            download, media = _load_release(report, plan, progress)
            files = build_site_files(plan, report.compiled_cards, download, media)
            directory = Path(out or report.deck.root / "dist" / "site")
            with pipeline.capture_errors(report, directory):
                _validate_directory(directory, report.deck)
                replace_own_files(directory, files)
                report.written = [directory / "index.html"]
    return report


def _require_release(plan: BuildPlan) -> None:
    """Raise `InputError` unless `plan` has exactly the content of its latest release."""
    releases = plan.lock.releases
    if not releases or (version := releases[-1].version) == ADOPTED_VERSION:
        raise InputError("bad-version", "this deck has no release to publish", _RELEASE_HINT)
    try:
        is_rebuild(plan, version)
    except InputError as error:
        message = f"the deck has changed since release {version}"
        hint = f"`deckproof diff` lists the changes; {_RELEASE_HINT}, or check out that release"
        raise InputError(error.code, message, hint) from None


def _load_release(
    report: Report, plan: BuildPlan, progress: ProgressCallback
) -> tuple[Download, dict[str, bytes]]:
    """Return the released package from dist/, or else rebuild it, and the media by name."""
    deck, release = plan.deck, plan.lock.releases[-1]
    path = deck.root / "dist" / get_package_name(release.name, release.version)
    figures = load_or_render_figures(deck, report.compiled_cards, progress)
    media = read_media_files(deck, report.compiled_cards) | figures
    content = path.read_bytes() if path.is_file() else b""
    if hashlib.sha256(content).hexdigest() == release.sha256:
        # The lock does not record the bytes of a figure, so its file may have changed since.
        return Download(path.name, content), media | dict(read_package_media(path))
    return Download(path.name, output.rebuild_release(report, plan, figures)), media


def _validate_directory(directory: Path, deck: Deck) -> None:
    """Raise `InputError` if files in `directory` would be read as sources of `deck`."""
    target, sources = directory.resolve(), deck.lock_path.parent.resolve()
    is_source = deck.is_project and target.is_relative_to(sources)
    if is_source and not target.is_relative_to(deck.root.resolve() / "dist"):
        message = f"{directory} is among the deck's sources"
        raise InputError("bad-output", message, "choose a directory in dist/, or outside the deck")
