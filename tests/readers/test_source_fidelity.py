"""Source content reaches the deck unchanged, or is rejected with an error."""

import json
import zipfile

import pytest
from openpyxl import Workbook

import deckproof
from tests.project import get_codes


def write_typed_note(project, note, keys="id: 7\nhtml: true\n"):
    project.write_file("source/_types/T/type.yaml", f"{keys}fields: [Front]")
    for side in ("front", "back"):
        project.write_file(f"source/_types/T/{side}.html", "{{Front}}")
    return project.write_cards({"type": "T", "fields": {"Front": "Q"}} | note)


def test_only_adopted_notes_skip_tag_normalization(project):
    note = {"tags": ["#AK_Step1::Cardio", "a::::b", "x"]}
    assert write_typed_note(project, note).check().compiled_cards[0].tags == tuple(note["tags"])
    report = write_typed_note(project, note, "").check()
    assert report.compiled_cards[0].tags == ("AK_Step1::Cardio", "a::b", "x")


@pytest.mark.parametrize("keys", ["id: 7\nhtml: true\n", ""])
def test_lone_surrogate_in_field_is_error(project, keys):
    report = write_typed_note(project, {"fields": {"Front": "a\ud83d"}}, keys).check()
    assert get_codes(report) == ["control-character"]


@pytest.mark.parametrize("number", [-1, 1])
def test_sort_field_index_must_be_in_range(project, number):
    diagnostics = write_typed_note(project, {}, f"sortf: {number}\n").check().diagnostics
    assert "`sortf` names no field" in [diagnostic.message for diagnostic in diagnostics]


def test_nested_deck_keeps_description(project):
    inner = {"name": "Cats", "description": "Big ones", "cards": [{"front": "Q", "back": "A"}]}
    project.write_file("source/zoo.json", json.dumps({"decks": [inner]}))
    assert project.check().deck.descriptions["zoo", "Cats"] == "Big ones"


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (b'<c r="C2"><f>A2</f><v></v></c>', ["bad-value"]),
        (b'<c r="C2"><f>A2</f></c>', ["bad-value"]),
        (b'<c r="C2" t="str"><f>""</f><v></v></c>', []),
        (b'<c r="C2"><f>1+1</f><v>2</v></c>', []),
    ],
)
def test_formula_cell_requires_cached_value(tmp_path, cell, expected):
    book = Workbook()
    book.active.append(["front", "back", "extra"])
    book.active.append(["Q", "A"])
    book.save(tmp_path / "plain.xlsx")
    path = tmp_path / "a.xlsx"
    with zipfile.ZipFile(tmp_path / "plain.xlsx") as plain, zipfile.ZipFile(path, "w") as edited:
        for name in plain.namelist():
            end = b"</row></sheetData>"
            edited.writestr(name, plain.read(name).replace(end, cell + end))
    assert get_codes(deckproof.check(path)) == expected


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("a.json", '[{"front": "2 and 2", "back": "$2+2=5$"}]'),
        ("a.yaml", "- front: 2 and 2\n  back: |\n    $2+2=5$"),
        ("a.csv", "front,back\n2 and 2,$2+2=5$"),
    ],
)
def test_fix_preserves_code_fence_around_file(project, name, body):
    text = f"```text\n{body}\n```\n"
    path = project.write_file(name, text)
    assert get_codes(deckproof.fix(path)) == []
    assert path.read_text() == text.replace("=5", "=4")
