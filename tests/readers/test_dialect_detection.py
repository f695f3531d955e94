"""Scoring of Markdown dialects, and selection of the highest score."""

import pytest

from deckproof.readers.columns import ColumnSelection
from deckproof.readers.markdown import dialects, sheet
from deckproof.readers.markdown.detection import detect_dialect
from deckproof.readers.markdown.front_matter import parse_front_matter
from deckproof.readers.markdown.lines import split_lines
from deckproof.readers.markdown.parser import Document, Score
from deckproof.readers.source import SourceFile

TABLE = "| Front | Back |\n|-|-|\n| a | b |"
EXERCISE = "Problem 1\n2+2?\n\nSolution: 4"


def make_document(text):
    source = SourceFile("cards.md", text)
    header, start = parse_front_matter(source)
    lines = split_lines(source, start)
    return Document(source, header, ColumnSelection(), lines, lines)


@pytest.mark.parametrize(
    ("text", "dialect", "score"),
    [
        ("## One?\n1", dialects.headings.DIALECT, Score.DEFAULT),
        (TABLE, dialects.tables.DIALECT, Score.LAYOUT),
        (f"One?\n?\n{TABLE}", dialects.spaced_repetition.DIALECT, Score.SEPARATORS),
        (f"Q: One?\nA:\n{TABLE}", dialects.blocks.DIALECT, Score.SIDE_LABELS),
        (f"Q: One?\nA:\n{EXERCISE}", dialects.blocks.DIALECT, Score.SIDE_LABELS),
        ("Q: Logseq's tag?\nA: #card", dialects.blocks.DIALECT, Score.SIDE_LABELS),
        (f"{EXERCISE}\n\nQ: One?\nA: 1", sheet.DIALECT, Score.EXERCISE_LABELS),
        (f"One? #card\n{EXERCISE}", dialects.card_tags.DIALECT, Score.PLUGIN_MARKERS),
        ("#flashcards\na::b", dialects.spaced_repetition.DIALECT, Score.PLUGIN_MARKERS),
    ],
)
def test_highest_score_wins_in_any_dialect_order(monkeypatch, text, dialect, score):
    for order in (dialects.DIALECTS, dialects.DIALECTS[::-1]):
        monkeypatch.setattr("deckproof.readers.markdown.detection.DIALECTS", order)
        detection = detect_dialect(make_document(text))
        assert (detection.dialect, detection.score) == (dialect, score)


def test_equal_scores_select_earlier_dialect():
    document = make_document(f"{TABLE}\n\n---\n\nText")
    assert dialects.single_note.DIALECT.score_document(document) is Score.LAYOUT
    assert detect_dialect(document).dialect is dialects.tables.DIALECT


def test_card_of_rival_dialect_is_error_that_names_both_dialects(project):
    project.write_file("source/cards.md", "Two? #card\n2\n\nQ: One?\nA: 1")
    (diagnostic,) = project.check().diagnostics
    assert (diagnostic.code, diagnostic.location.text) == ("misread", "Q: One?")
    assert dialects.card_tags.DIALECT.name in diagnostic.message
    assert dialects.blocks.DIALECT.name in diagnostic.message


def test_rejected_dialect_reports_no_errors():
    document = make_document("Q: Syntax of a note?\nA: Like this\nSTART\nBasic\n\nQ: Two?\nA: 2")
    assert dialects.obsidian_to_anki.DIALECT.parse(document).errors
    assert detect_dialect(document).dialect is dialects.blocks.DIALECT
    assert document.source.diagnostics == []
