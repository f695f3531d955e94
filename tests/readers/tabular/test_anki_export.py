"""Anki's text export gives the cards that Anki has, in each of its languages."""

import html
import re
import subprocess
import sys

import pytest
from anki import lang
from anki.collection import Collection
from hypothesis import given, settings
from hypothesis import strategies as st

import deckproof
from deckproof.readers import read_deck
from deckproof.readers.stock_note_types import NAMES_PATH
from tests.project import REPOSITORY, get_fields

PLAIN_HEADER = "#separator:tab\n#html:false\n"
# In Odia, Anki's own template misspells the field that adds the optional reversed card.
LANGUAGES = [code for _, code in lang.langs if code != "or_OR"]


@pytest.fixture
def restore_language():
    yield
    lang.set_lang("en_US")


@pytest.mark.usefixtures("restore_language")
@pytest.mark.parametrize("language", LANGUAGES)
def test_stock_note_types_give_the_cards_that_anki_has(tmp_path, language):
    lang.set_lang(lang.lang_to_disk_lang(language))
    collection, expected = Collection(str(tmp_path / "collection.anki2")), {}
    # The last stock type is image occlusion.
    for note_type in sorted(collection.models.all(), key=lambda item: item["id"])[:-1]:
        for third_field in ("", "y"):
            note = collection.new_note(note_type)
            front = f"{len(expected)} {'{{c1::x}}' * note_type['type']}".strip()
            note.fields = [front, "back", third_field][: len(note.fields)]
            collection.add_note(note, 1)
            expected[front] = len(note.card_ids())
    options = dict.fromkeys(("with_html", "with_tags", "with_deck", "with_notetype"), True)
    collection.export_note_csv(
        out_path=str(tmp_path / "e.txt"), limit=None, with_guid=False, **options
    )
    collection.close()
    deck, diagnostics = read_deck(tmp_path / "e.txt")
    assert (diagnostics, len(expected)) == ([], 10)
    assert {card.content.front: 1 + card.content.reverse for card in deck.cards} == expected


def test_stock_names_are_current():
    # In a new process, because Anki's language is global state.
    script = "from scripts.stock_names import *; print(ascii(render_names()))"
    run = subprocess.run([sys.executable, "-c", script], cwd=REPOSITORY, capture_output=True)
    expected = ascii(NAMES_PATH.read_text("utf-8")).encode()
    assert run.stdout.splitlines()[-1] == expected, "run: python -m scripts.stock_names"


@pytest.mark.parametrize(
    ("note_type", "is_reversed", "severities"),
    [
        ("Alap (mindkét irányban)-1f3a9", True, []),
        ("Basic+", False, []),
        ("Vocabulary (reversed)", True, ["note"]),
        ("Einfach (beide Richtungen)", False, ["warning"]),
    ],
)
def test_type_that_is_not_a_stock_type_is_reported(project, note_type, is_reversed, severities):
    path = project.write_file("e.txt", f"#separator:tab\n#notetype:{note_type}\na\tb")
    deck, diagnostics = read_deck(path)
    assert deck.cards[0].content.reverse == is_reversed
    assert [item.severity for item in diagnostics] == severities


def test_translated_field_names_select_the_sides(project):
    path = project.write_file("e.txt", "#separator:tab\n#columns:Hátlap\tElőlap\na\tb")
    assert read_deck(path)[0].cards[0].content[:2] == ("b", "a")


FRAGMENTS = ["__init__", "*a*", "`b`", "<b>", "&amp;", "~~c~~", "# ", "1. ", "- ", "> ", "\\*"]
FRAGMENTS += ["![d](e.png)", "$5 ", "|", "---", "\n", "f ", "<!--"]


@settings(max_examples=100)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=5).map(lambda parts: "".join(parts) + "z"))
def test_plain_text_is_shown_literally(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "plain.txt"
    path.write_text(f'{PLAIN_HEADER}Q\t"{text}"', "utf-8")
    report = deckproof.check(path)
    markup = re.sub("</?span>", "", get_fields(report.compiled_cards[0])["Back"])
    assert (report.diagnostics, "<" in markup.replace("<br>", "")) == ([], False)
    assert html.unescape(markup.replace("<br>", " ")).split() == text.split()


@pytest.mark.parametrize("formula", [r"\(1/4<1, 1/4=0.52\)", "$1/4<1, 1/4=0.52$"])
def test_formula_in_plain_text_is_checked_and_located(project, formula):
    path = project.write_file("e.txt", f'{PLAIN_HEADER}Q\t"__a__ & ""b""\n{formula}"\t<c>\t2+2=5')
    assert [item.location.text for item in deckproof.check(path).diagnostics] == ["0.52", "5"]


@pytest.mark.parametrize("text", ["dog", "R&D, a_b", r"$\frac{1}{4}$, \(x<1\)", "one\ntwo"])
def test_plain_text_without_markup_keeps_its_fingerprint(project, text):
    plain = deckproof.check(project.write_file("e.txt", f'{PLAIN_HEADER}Q\t"{text}"'))
    markdown = project.write_cards(("Q", text)).check()
    assert plain.compiled_cards[0].fingerprint == markdown.compiled_cards[0].fingerprint
