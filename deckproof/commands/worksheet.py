"""The `worksheet` command."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from deckproof.commands import pipeline
from deckproof.commands.report import Report
from deckproof.compiler.deck import ProgressCallback, ignore_progress
from deckproof.compiler.figure_cache import load_or_render_figures
from deckproof.core.diagnostics import Diagnostic, FieldSpan, InputError, Location
from deckproof.core.files import validate_output_path, write_files_atomically
from deckproof.release.deck_names import to_file_stem
from deckproof.web.cards.renderer import CardRenderer
from deckproof.web.media import read_media_files
from deckproof.web.worksheet.pages import Worksheet
from deckproof.web.worksheet.selection import Question, SheetOptions, select_questions


@pipeline.suppress_gc()
def worksheet(
    path: pipeline.PathLike = ".",
    out: pipeline.PathLike | None = None,
    *,
    deck: str = "",
    tag: str = "",
    count: int | None = None,
    versions: int = 1,
    seed: int = 1,
    front: str = "",
    back: str = "",
    progress: ProgressCallback = ignore_progress,
) -> Report:
    """Check the deck at `path` and, if it passes, write problem sheets to `out`, and their key.

    The sheet has `count` (default: all) of the cards in the subdeck `deck` that have `tag`. Each of
    its `versions` has other variants of them, drawn with `seed`.
    """
    report = pipeline.check_sources(path, front, back, progress)
    with pipeline.capture_errors(report, path):
        pipeline.require_sources(report)
        if not report.ok:
            return report
        if versions < 1 or (count is not None and count < 1):
            raise InputError("bad-value", "`count` and `versions` must be at least 1")
        options = SheetOptions(deck, tag, count, versions, seed)
        questions = select_questions(report.name, report.deck, report.compiled_cards, options)
        report.add_diagnostics(_check_repeats(questions, versions, Path(path)))
        notes = [question.note for question in questions]
        media = read_media_files(report.deck, notes)
        media |= load_or_render_figures(report.deck, notes, progress)
        renderer = CardRenderer.from_deck(report.name, report.deck)
        sheet = Worksheet(report.name, questions, options, renderer, media)
        default_path = report.deck.root / "dist" / f"{to_file_stem(report.name)}-worksheet.html"
        _write_pages(report, sheet, Path(out or default_path))
    return report


def _write_pages(report: Report, sheet: Worksheet, path: Path) -> None:
    with pipeline.capture_errors(report, path):
        validate_output_path(path, ".html")
        key_path = path.with_stem(f"{path.stem}-key")
        validate_output_path(key_path, ".html")
        pages = {path: sheet.render(is_key=False), key_path: sheet.render(is_key=True)}
        write_files_atomically({target: page.encode() for target, page in pages.items()})
        report.written = list(pages)


def _check_repeats(
    questions: Sequence[Question], version_count: int, path: Path
) -> Iterator[Diagnostic]:
    """Yield a warning for each reason that two of the versions share a varied question."""
    if version_count > 1 and all(question.variant_count == 1 for question in questions):
        message = f"no selected card has variants, so the {version_count} versions are identical"
        hint = "add `vary` to a card"
        yield Diagnostic("warning", "bad-vary", Location(path.as_posix()), message, hint)
    for question in questions:
        if 1 < (count := question.variant_count) < version_count:
            message = f"this card has {count} variants, so the {version_count} versions repeat some"
            span, hint = FieldSpan.from_key("vary"), "raise `variants`, or add values to `vary`"
            diagnostic = Diagnostic("warning", "bad-vary", span, message, hint)
            yield diagnostic.resolve(question.card.origin, question.card.id)
