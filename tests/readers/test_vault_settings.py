"""A vault's own settings and naming habits decide which of its text is cards."""

import json

import pytest

import deckproof
from tests.project import get_codes

CARD = "#flashcards\nLightest gas::Hydrogen\n"
TEMPLATE = "#flashcards\n# {{title}}\n?\n"
ANKI_SETTINGS = ".obsidian/plugins/obsidian-to-anki-plugin/data.json"
CUSTOM_NOTE = "START\nLecture\nDefine: inertia\nBack: Resistance\nExample: a flywheel\nEND\n"


@pytest.fixture
def check_vault(tmp_path):
    def check_files(files, directory="."):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return deckproof.check(tmp_path / directory)

    return check_files


@pytest.mark.parametrize(
    ("settings_file", "key"),
    [("templates.json", "folder"), ("plugins/templater-obsidian/data.json", "templates_folder")],
)
def test_template_directory_is_skipped(check_vault, settings_file, key):
    settings = {f".obsidian/{settings_file}": json.dumps({key: "meta/forms/"})}
    report = check_vault({"meta/a.md": CARD, "meta/forms/new.md": TEMPLATE} | settings)
    assert (get_codes(report), report.cards) == ([], 1)


@pytest.mark.parametrize("settings", ["{", "[]", '{"folder": 1}', '{"folder": "/"}'])
def test_invalid_template_settings_skip_nothing(check_vault, settings):
    report = check_vault({"a.md": CARD, ".obsidian/templates.json": settings})
    assert (get_codes(report), report.cards) == ([], 1)


@pytest.mark.parametrize("name", ["_Index.md", "_Physics/Gases/b.md"])
def test_plugin_cards_excluded_by_underscore_are_reported(check_vault, name):
    report = check_vault({"a.md": CARD, name: CARD, "_notes.md": "No cards here."})
    assert (get_codes(report), report.cards) == (["no-cards"], 1)
    assert report.diagnostics[0].location.file.endswith(name)


def test_label_that_is_not_a_recorded_field_is_text(check_vault):
    settings = json.dumps({"fields_dict": {"Lecture": ["Front", "Back"]}})
    report = check_vault({"term/a.md": CUSTOM_NOTE, ANKI_SETTINGS: settings}, "term")
    (content,) = (card.content for card in report.deck.cards)
    assert get_codes(report) == []
    assert (content.front, content.back) == ("Define: inertia", "Resistance\nExample: a flywheel")


@pytest.mark.parametrize(
    ("fields_by_type", "expected_lines"),
    [({"Lecture": ["Front", "Back", "Example"]}, [5]), ({"Other": ["Front"]}, [3, 5])],
)
def test_label_that_may_be_a_field_is_an_error(check_vault, fields_by_type, expected_lines):
    settings = json.dumps({"fields_dict": fields_by_type})
    report = check_vault({"a.md": CUSTOM_NOTE, ANKI_SETTINGS: settings})
    assert set(get_codes(report)) == {"misread"}
    assert [diagnostic.location.line for diagnostic in report.diagnostics] == expected_lines
