"""A workbook's cells are read as Excel displays them, and its other sheets are skipped."""

import re
import zipfile
from datetime import timedelta

import pytest
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

import deckproof
from tests.project import get_codes

HEADER = ["front", "back"]


def create_workbook(**sheets):
    workbook = Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return workbook


@pytest.fixture
def check_workbook(tmp_path):
    def save_and_check(workbook, edit_members=lambda members: None):
        workbook.save(path := tmp_path / "a.xlsx")
        with zipfile.ZipFile(path) as archive:
            members = {name: archive.read(name).decode() for name in archive.namelist()}
        edit_members(members)
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return deckproof.check(path)

    return save_and_check


def move_to_shared_strings(members):
    """Store the texts as Excel does. openpyxl stores them inline."""
    items, sheet = [], "xl/worksheets/sheet2.xml"

    def replace_cell(match):
        items.append(f"<si>{match[1]}</si>")
        return f't="s"><v>{len(items) - 1}</v>'

    members[sheet] = re.sub('(?s)t="inlineStr"><is>(.*?)</is>', replace_cell, members[sheet])
    namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    members["xl/sharedStrings.xml"] = f'<sst xmlns="{namespace}">{"".join(items)}</sst>'
    content_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    override = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{content_type}"/></Types>'
    members["[Content_Types].xml"] = members["[Content_Types].xml"].replace("</Types>", override)


def make_run(text, **font):
    return TextBlock(InlineFont(**font), text)


@pytest.mark.parametrize("edit_members", [lambda members: None, move_to_shared_strings])
@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (CellRichText("10", make_run("3", vertAlign="superscript")), "10³"),
        (CellRichText("10", make_run("-12", vertAlign="superscript"), " m"), "10⁻¹² m"),
        (CellRichText("H", make_run("2", vertAlign="subscript"), "O"), "H₂O"),
        (CellRichText("e", make_run("0.5x", vertAlign="superscript")), "e<sup>0.5x</sup>"),
        (CellRichText(make_run("Cusco", strike=True), " Lima"), "<del>Cusco</del> Lima"),
        (CellRichText("not ", make_run("bold", b=True)), "not bold"),
        ("one_x000D_\ntwo_x000D_three_x0009_four", "one\ntwo\nthree\tfour"),
    ],
)
def test_text_is_read_as_displayed(check_workbook, edit_members, value, expected):
    report = check_workbook(create_workbook(Cards=[HEADER, ["Q", value]]), edit_members)
    assert (report.diagnostics, report.deck.cards[0].content.back) == ([], expected)


def test_first_run_has_the_font_of_its_cell(check_workbook):
    workbook = create_workbook(Cards=[HEADER, ["Q", CellRichText("14", make_run("C"))]])
    workbook["Cards"]["B2"].font = Font(vertAlign="superscript")
    assert check_workbook(workbook).deck.cards[0].content.back == "¹⁴C"


def test_merged_cell_applies_to_each_row_of_its_range(check_workbook):
    rows = [
        ["Title"],
        [*HEADER, "Deck"],
        ["a", "1", "X"],
        ["b", "2"],
        [],
        ["c", "3"],
        [],
        ["d", "4"],
    ]
    workbook = create_workbook(Cards=rows)
    for cell_range in ("A1:C1", "C3:C7", "A6:A7", "B6:B7"):
        workbook["Cards"].merge_cells(cell_range)
    report = check_workbook(workbook)
    assert report.diagnostics == []
    assert [card.subdeck for card in report.deck.cards] == [("X",), ("X",), ("X",), ()]


def test_line_break_in_an_option_is_kept(check_workbook):
    rows = [["Question", "A", "B", "Answer"], ["Q", "one\ntwo", "three", "A"]]
    (card,) = check_workbook(create_workbook(Quiz=rows)).deck.cards
    assert card.content.options == ("one\ntwo", "three")


@pytest.mark.parametrize(
    ("title", "rows"),
    [
        ("Read me", [["Author", "Ana"], ["Version", "2"]]),
        ("Instructions", [["Study daily."], ["Rest."], ["Contact", "Ana"]]),
        ("Liesmich", [["Täglich lernen."], ["Viel Erfolg!"]]),
    ],
)
def test_documentation_sheet_is_skipped_with_a_note(check_workbook, title, rows):
    report = check_workbook(create_workbook(**{title: rows}, Cards=[HEADER, ["Q", "A"]]))
    assert [(item.severity, f"`{title}`" in item.message) for item in report.diagnostics] == [
        ("note", True)
    ]
    assert [(card.content.front, card.subdeck) for card in report.deck.cards] == [("Q", ())]


@pytest.mark.parametrize(
    ("title", "rows"),
    [
        ("Instructions", [["MOV", "Copies a value"]]),
        ("Read me", [HEADER, ["a", "b"]]),
        ("Notes", [["{{c1::Lima}} is in Peru"]]),
    ],
)
def test_sheet_of_cards_is_read_under_any_title(check_workbook, title, rows):
    report = check_workbook(create_workbook(**{title: rows}, Cards=[HEADER, ["Q", "A"]]))
    assert (report.diagnostics, report.cards) == ([], 2)


def test_images_are_reported(check_workbook):
    workbook = create_workbook(Cards=[HEADER, ["Q", "A"]])
    report = check_workbook(workbook, lambda members: members.update({"xl/media/image1.png": ""}))
    assert get_codes(report) == ["stray-text"]


@pytest.mark.parametrize(("header", "code"), [([HEADER], "unknown-key"), ([], "stray-text")])
def test_cell_beside_the_table_is_reported_as_an_ignored_column(check_workbook, header, code):
    rows = [*header, ["2+2", "4"], ["2+3", "5", None, "revise"], ["2+4", "6"]]
    report = check_workbook(create_workbook(Cards=rows))
    assert ([diagnostic.code for diagnostic in report.diagnostics], report.cards) == ([code], 3)


@pytest.mark.parametrize(
    ("value", "format_code", "expected"),
    [
        (-1234, "#,##0;[Red]#,##0", "-1,234"),
        (-1.5, "0.00_);[Red]0.00", "-1.50"),
        (-5, "$#,##0_);[Red]($#,##0)", "($5)"),
        (-5, '0" Cr";0" Dr"', "5 Dr"),
        (-3, '0;;"zero"', "-3"),
        (0, '0;;"zero"', "zero"),
        (3, ";;;", "3"),
        (123, "???", "123"),
        (0, '#,##0;(#,##0);"-"??', "-"),
        (0.125, "# ?/4", "1/4"),
        (timedelta(hours=-1.5), "[h]:mm", "-1:30"),
    ],
)
def test_format_preserves_sign_and_digits(check_workbook, value, format_code, expected):
    workbook = create_workbook(Cards=[HEADER, ["Q", value]])
    workbook["Cards"]["B2"].number_format = format_code
    assert check_workbook(workbook).deck.cards[0].content.back == expected


@pytest.mark.parametrize(("header", "card_count"), [(["Item", "Cost"], 1), (HEADER, 2)])
def test_vault_reads_only_workbooks_with_card_keys(tmp_path, header, card_count):
    (tmp_path / "notes.md").write_text("#flashcards\nQ::A")
    create_workbook(Budget=[header, ["Rent", 500]]).save(tmp_path / "budget.xlsx")
    report = deckproof.check(tmp_path)
    assert (report.cards, report.diagnostics) == (card_count, [])
