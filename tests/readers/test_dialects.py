"""Reading each supported file format and Markdown dialect, and directories of such files."""

import json
import re
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from openpyxl import Workbook

import deckproof
from deckproof.core import limits
from deckproof.readers import read_deck
from deckproof.readers.tabular.cell_formats import format_cell_value
from tests.project import SAMPLE_SVG, get_codes


def load_cases():
    text = Path(__file__).with_name("dialects.txt").read_text("utf-8")
    for case in text.split("\n@@ ")[1:]:
        name, _, rest = case.partition("\n")
        file = re.split(r"^(?:=>|!!) ", rest, flags=re.M)[0].replace("⇥", "\t")
        expected = (re.findall(f"^{sign} (.*)", rest, re.M) for sign in ("=>", "!!"))
        yield pytest.param(name, file, *expected, id=name)


def describe_card(card):
    content = card.content
    keys = {"deck": "::".join(card.subdeck), "id": card.id, "tags": ",".join(content.tags)}
    keys |= {"extra": content.extra, "options": ",".join(content.options)}
    keys["context"] = content.context
    parts = [
        content.front,
        "|",
        content.back,
        *(f"{key}={value}" for key, value in keys.items() if value),
    ]
    return " ".join(filter(None, [*parts, content.reverse and "reverse"])).replace("\n", "⏎")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("name", "text", "cards", "expected"), list(load_cases()))
def test_file_parses_to_expected_cards_and_codes(tmp_path, name, text, cards, expected, line_end):
    (tmp_path / name).write_text(text, "utf-8", newline=line_end)
    deck, diagnostics = read_deck(tmp_path / name)
    codes = [diagnostic.code for diagnostic in diagnostics]
    assert ([*map(describe_card, deck.cards)], codes) == (cards, expected)


@pytest.mark.parametrize(
    "text",
    [
        "#flashcards\n## Sums\n- Two and two %%x%%::[[Sum|It]] is 2+2=5 <!--SR:!2026-01-01,1,2-->",
        "- Sum #card #maths\n  id:: 1\n\t- so 2+2=5",
        "STARTI [Basic] Sum Back: 2+2=5 ENDI",
        "| Front | Back |\n|-|-|\n| Sum | 2+2=5 |",
        "> [!question]- Sum?\n> so\n> 2+2=5",
        "<details><summary>Sum?</summary>so\n2+2=5</details>",
    ],
)
def test_diagnostic_has_source_location_in_each_dialect(project, text):
    project.write_file("source/cards.md", text)
    (diagnostic,) = project.check().diagnostics
    before = text[: text.index("=5") + 1].split("\n")
    assert (diagnostic.location.line, diagnostic.location.column) == (
        len(before),
        len(before[-1]) + 1,
    )


def test_mostly_stray_text_is_misread_error(project):
    project.write_file("source/cards.md", "Lecture notes, at length. " * 30 + "\n\nQ: One?\nA: 1")
    assert get_codes(project.check()) == ["misread"]


def test_summary_reports_detected_format(project):
    project.write_file("source/a.csv", "dog,perro\ncat,gato")
    project.write_file("source/b.md", "Q: One?\nA: 1")
    assert project.run_cli("check").stdout.splitlines()[:-1] == [
        "Read source/a.csv as a table with no header, with column 1 as the front and 2 as the back:"
        ' 2 cards, from "dog" → "perro"'
    ]
    (reading,) = json.loads(project.run_cli("check", "--format", "json").stdout)["readings"]
    assert (reading["cards"], reading["front"]) == (2, "dog")


def test_columns_are_selected_by_name(project):
    file = project.write_file("source/a.csv", "Planet,Answer,Moon\nMars,red,Phobos")

    def get_sides(report):
        return [card.content[:2] for card in report.deck.cards]

    assert get_sides(deckproof.check(file, front="moon", back="Planet")) == [("Phobos", "Mars")]
    assert get_codes(deckproof.check(file, front="Mon"))[0] == "unknown-key"
    project.write_file("source/deck.yaml", "columns: {front: Planet, back: Moon}")
    assert get_sides(project.check()) == [("Mars", "Phobos")]
    assert '"cards": 1' in project.run_cli("check", "--front", "Moon", "--format", "json").stdout


def test_obsidian_vault_builds_unmodified(tmp_path, learner):
    files = {
        ".obsidian/app.json": "{}",
        "Zoo/Cats.md": "#flashcards/big\nWhat is this? ![[Pasted image.svg|120]]::A tiger",
        "Zoo/Dogs.md": "#flashcards\ndog::perro\n<!--SR:!2026-01-05,3,250-->",
        "Zoo/Diary.md": "## Monday\nWent to the zoo.\n## Tuesday\nRested.",
        "Files/Old/Pasted image.svg": SAMPLE_SVG.decode(),
    }
    vault = tmp_path / "Vault"
    for name, text in files.items():
        (vault / name).parent.mkdir(parents=True, exist_ok=True)
        (vault / name).write_text(text)
    report = deckproof.build(vault)
    assert (report.diagnostics, len(report.deck.skipped_files)) == ([], 1)
    learner.import_package(report.written[0])
    learner.assert_integrity()
    assert learner.get_deck_names() == ["Vault", "Vault::big", "Vault::Zoo", "Vault::Zoo::Dogs"]
    assert 'width="120"' in learner.find_note("tiger").fields[0]
    assert deckproof.check(vault / "Zoo" / "Cats.md").ok
    assert get_codes(deckproof.build(vault / "Zoo" / "Cats.md")) == ["part-of-project"]

    # A review in Obsidian rewrites the schedule, which does not change the card.
    (vault / "Zoo/Dogs.md").write_text(files["Zoo/Dogs.md"].replace("01-05,3", "02-09,35"))
    assert not learner.import_package(deckproof.build(vault).written[0]).updated


def test_single_note_file_uses_directory_as_subdeck(project):
    project.write_file("source/Cats/tiger.md", "Largest?\n\n---\n\nTiger")
    project.write_file("source/Cats/cheetah.md", "# Front\nFastest?\n# Back\nCheetah")
    assert [card.subdeck for card in project.check().deck.cards] == [("Cats",), ("Cats",)]


def write_workbook(path, **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_worksheets_are_subdecks_with_formatted_cells(project):
    path = project.root / "source" / "Book.xlsx"
    rates = [["Question", "Answer"], [], ["Two\nlines", 0.125], ["Sum", "2+2=5"]]
    book = write_workbook(path, Rates=rates, Words=[["dog", "perro"]], Empty=[], Notes=[["a", "b"]])
    book["Rates"]["B3"].number_format = "0.0%"
    book["Notes"].sheet_state = "hidden"
    book.save(path)
    report = project.check()
    assert [*map(describe_card, report.deck.cards)] == [
        "Two⏎lines | 12.5% deck=Book::Rates",
        "Sum | 2+2=5 deck=Book::Rates",
        "dog | perro deck=Book::Words",
    ]
    (diagnostic,) = report.diagnostics
    assert (diagnostic.location.file.endswith("Book.xlsx[Rates]"), diagnostic.location.line) == (
        True,
        4,
    )


@pytest.mark.parametrize("limit", ["MAX_WORKBOOK_CELLS", "MAX_WORKBOOK_BYTES", "MAX_COLUMN_COUNT"])
def test_workbook_over_limit_is_rejected(project, monkeypatch, limit):
    write_workbook(project.root / "source" / "b.xlsx", Sheet=[["a", "b", "c"]] * 2)
    monkeypatch.setattr(limits, limit, 2)
    assert get_codes(project.check()) == ["limit"]


def test_corrupt_workbook_and_error_cell_are_rejected(project):
    write_workbook(project.root / "source" / "a.xlsx", Sheet=[["a", "#DIV/0!"]])
    project.write_file("source/b.xlsx", "no zip")
    assert get_codes(project.check()) == ["bad-value", "unreadable"]


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (1914, "General", "1914"),
        (0.00001, "General", "0.00001"),
        (2.675, "0.00", "2.68"),
        (7, "000", "007"),
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (-1234, "#,##0_);[Red](#,##0)", "(1,234)"),
        (-5, "[$€-407] 0.0", "-€ 5.0"),
        (0, '_("$"* #,##0.00_);_("$"* (#,##0.00);_("$"* "-"??_)', "$-"),
        (2500000, '0.0,," m"', "2.5 m"),
        (2500000, '#,##0,"k"', "2,500k"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.75, "# ?/?", "1 3/4"),
        (True, "General", "TRUE"),
        (datetime(1969, 7, 20, 20, 17), "d mmm yyyy h:mm AM/PM", "20 Jul 1969 8:17 PM"),
        (datetime(1969, 7, 20), "mm-dd-yy", "1969-07-20"),
        (timedelta(hours=26, minutes=5), "[h]:mm", "26:05"),
        (5, "[>3]0.0;0", None),
    ],
)
def test_cell_format_matches_excel(value, code, text):
    assert format_cell_value(value, code) == text


def test_only_referenced_data_file_is_skipped(project):
    project.write_file("source/data/cars.csv", "a,b\n1,2\n3,4")
    project.write_file("source/vocab/cars.csv", "front,back\nAuto,car")
    project.write_cards({"front": "Q", "back": "A", "given": {"X": {"csv": "data/cars.csv"}}})
    assert project.check().cards == 2


def test_symlinked_directory_is_reported(project):
    project.write_cards(("Q", "A")).write_file("elsewhere/more.md", "Q: One?\nA: 1")
    (project.root / "source" / "more").symlink_to(project.root / "elsewhere")
    assert get_codes(project.check()) == ["unreadable"]


@pytest.mark.parametrize("name", ["caf\udce9", "n" * 241])
def test_any_file_name_builds(project, name):
    file = project.write_file(f"{name}.csv", "front,back\nQ,A")
    run = project.run_cli("build", file.name)
    assert (run.returncode, run.stderr) == (0, "")


def test_symlink_loop_is_file_system_error(project):
    (project.write_cards(("Q", "A")).root / "dist").symlink_to("dist")
    assert get_codes(deckproof.build(project.root)) == ["file-system"]


def test_the_schema_is_utf_8_under_any_code_page(project, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "…" in project.run_cli("schema", encoding="utf-8").stdout


def test_single_file_check_ignores_min_coverage(project):
    project.write_cards(("Q", "1+1=2")).write_file("source/b.md", "Q: When?\nA: 1914")
    project.write_file("source/deck.yaml", "min_coverage: 70%")
    project.build()
    assert deckproof.check(project.root / "source" / "b.md").ok


def test_formula_in_context_heading_is_validated(project):
    project.write_file("source/cards.md", "#flashcards\n## The $\\frca{1}{2}$ rule\nQ::A")
    (diagnostic,) = project.check().diagnostics
    assert (diagnostic.code, diagnostic.location.text) == ("unknown-macro", r"\frca")
