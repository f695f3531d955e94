"""In a directory, no file's cards are dropped silently, and images resolve to the right file."""

import os

import pytest

import deckproof
from tests.project import SAMPLE_SVG, get_codes

CARD = "Q: One?\nA: 1\n"


@pytest.fixture
def check_notes(tmp_path):
    def check_files(files):
        for name, text in ({"a.md": CARD} | files).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return deckproof.check(tmp_path)

    return check_files


@pytest.mark.parametrize("vault", [{}, {".obsidian/app.json": "{}"}])
@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("b.json", '[{"front": "a", "back": "b"},]', "syntax"),
        ("b.yaml", "- front: a\n  back: b: c", "syntax"),
        ("b.md", b"Q: Caf\xe9?\nA: Coffee", "encoding"),
        ("b.csv", b"caf\xe9,coffee", "encoding"),
        ("b.md", "<!-- todo\n\nQ: Two?\nA: 2\n<!-- tag: x -->", "syntax"),
    ],
)
def test_a_file_with_a_read_error_is_never_skipped(check_notes, vault, name, text, code):
    report = check_notes({name: text} | vault)
    assert (get_codes(report), report.deck.skipped_files) == ([code], ())


def test_a_file_without_card_syntax_is_skipped(check_notes):
    report = check_notes(
        {"t.md": "---\nday: {{date}}\n---\nA template.", "b.yml": "x: [!!python/n y]"}
    )
    assert (get_codes(report), len(report.deck.skipped_files)) == ([], 2)


def test_marked_cards_are_read_in_a_directory_named_media(check_notes):
    files = {"Media/tv.md": "Q: Two?\nA: 2", "Media/credits.md": "## By\nMe", "Media/x.csv": "a,b"}
    report = check_notes(files)
    assert (get_codes(report), report.cards) == ([], 2)


def test_a_directory_that_cannot_be_listed_is_an_error(project, monkeypatch):
    project.write_cards(("Q", "A")).write_file("source/denied/a.md", CARD)
    scandir = os.scandir

    def scandir_or_raise(path):
        if str(path).endswith("denied"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", scandir_or_raise)
    (diagnostic,) = project.check().diagnostics
    assert (diagnostic.code, diagnostic.message) == (
        "unreadable",
        "cannot list the directory `denied`",
    )


@pytest.mark.parametrize("name", ["missing", "missing.json", "missing.xlsx"])
def test_a_missing_path_is_reported(tmp_path, name):
    (diagnostic,) = deckproof.check(tmp_path / name).diagnostics
    assert diagnostic.message == f"no such file or directory: {tmp_path / name}"


@pytest.mark.parametrize(
    ("image_path", "expected"),
    [
        ("source/ch2/fig1.svg", ["missing-file"]),
        ("source/ch2/images/fig1.svg", ["missing-file"]),
        ("source/ch1/images/fig1.svg", []),
        ("source/Attachments/old/fig1.svg", []),
        ("media/ch1/fig1.svg", []),
    ],
)
def test_another_chapters_image_resolves_only_in_a_vault(project, image_path, expected):
    project.write_file(image_path, SAMPLE_SVG)
    project.write_cards(("Q", "![](fig1.svg)"), file="ch1/a.json")
    assert get_codes(project.check()) == expected
    project.write_file(".obsidian/app.json", "{}")
    assert get_codes(project.check()) == []


def test_templates_and_configuration_files_in_a_vault_are_skipped(check_notes):
    template = "---\ncreated: {{date}}\ntags: [flashcards]\n---\n# {{title}}"
    report = check_notes(
        {
            ".obsidian/app.json": "{}",
            "t.md": template,
            "tsconfig.json": '{\n  // strict\n  "include": ["src"]}',
        }
    )
    assert (get_codes(report), len(report.deck.skipped_files)) == ([], 2)
