"""Tests for `adopt`, using packages that Anki's engine exports and imports."""

import json
import re
import shlex
import subprocess
import sys
import zipfile

import pytest
from anki.collection import ExportAnkiPackageOptions
from hypothesis import given
from hypothesis import strategies as st

import deckproof
from deckproof.commands.adopt.yaml_writer import format_entry
from deckproof.core import limits
from deckproof.readers import yaml_parser
from deckproof.readers.source import SourceFile
from tests.learner import Learner
from tests.project import SAMPLE_SVG, get_codes


def add_note(col, type_name, fields, deck="Zoo", tags=()):
    note = col.new_note(col.models.by_name(type_name))
    note.fields[: len(fields)] = fields
    note.tags = list(tags)
    col.add_note(note, col.decks.id(deck))
    return note


def export_package(col, path, legacy=False):
    options = ExportAnkiPackageOptions(
        with_media=True, with_scheduling=True, with_deck_configs=True, legacy=legacy
    )
    col.export_anki_package(out_path=str(path), options=options, limit=None)
    return path


@pytest.fixture
def author(learner):
    col, models = learner.col, learner.col.models
    word = models.new("Word: five/fields")
    for name in ("Word", "Meaning", "Sound", "Macros", "Unused"):
        models.add_field(word, models.new_field(name))
    word["flds"][0] |= {"rtl": True, "font": "Noto"}
    for name, front, back in (
        ("Read", "{{Macros}}{{Word}}", "{{FrontSide}}<hr>{{Meaning}}{{Sound}}{{Tags}}"),
        ("Hear?", "{{#Sound}}{{Sound}}{{type:Word}}{{/Sound}}", "{{Word}} {{Deck}}"),
    ):
        models.add_template(word, models.new_template(name) | {"qfmt": front, "afmt": back})
    word |= {"css": "@font-face { font-family: x; src: url(_x.woff) }", "sortf": 1}
    models.add(word)
    for name in ("a b.svg", "_x.woff", "hund.mp3", "io.svg"):
        col.media.write_data(name, SAMPLE_SVG + name.encode())
    for latex in col._backend.extract_latex(
        text="[$]x^2[/$]", svg=False, expand_clozes=False
    ).latex:
        col.media.write_data(latex.filename, b"png")
    add_note(
        col, "Basic", ["6 &times; 7? ", '6 × 7 = 42<br><img src="a b.svg">'], tags=["maths", "a::b"]
    )
    add_note(col, "Basic", ["[$]x^2[/$]", " two\n  lines: 'a' \\n # b\n"], "Zoo::2 Birds")
    add_note(col, "Basic (and reversed card)", ["dog", "perro"], "Zoo::10 Words")
    add_note(col, "Basic (type in the answer)", ["cat", "gato"], "Zoo::10 Words")
    add_note(col, "Cloze", ["{{c1::Oslo}} is in {{c3::Norway}}", "more"])
    shape = "{{c1::image-occlusion:rect:left=.1:top=.1:width=.2:height=.2}}"
    add_note(col, "Image Occlusion", [shape, '<img src="io.svg">'])
    macros = r"\(\newcommand{\R}{\mathbb{R}}\)"
    add_note(col, word["name"], ["Hund", r"\(\R\)", "[sound:hund.mp3]", macros, r"\(\broken"])
    emptied = add_note(col, word["name"], ["Katze", "cat", "[sound:hund.mp3]"])
    emptied["Sound"] = ""
    col.update_note(emptied)
    col.db.execute("update notes set mod = mod - 100")
    learner.review_all_cards()
    return learner


def render_cards(col):
    cards = map(col.get_card, col.find_cards(""))
    return {
        (c.note().guid, c.ord): (c.question(), c.answer(), col.decks.name(c.did)) for c in cards
    }


def get_note_types(col):
    used = {col.get_note(note).mid for note in col.find_notes("")}
    ignored = ("usn", "mod", "did", "req", "tags", "vers", "originalId")

    def drop_volatile_keys(part):
        return {key: value for key, value in part.items() if key not in (*ignored, "media")}

    return [
        drop_volatile_keys(model)
        | {key: [*map(drop_volatile_keys, model[key])] for key in ("flds", "tmpls")}
        for model in map(col.models.get, sorted(used))
    ]


@pytest.fixture
def adopted(author, project, tmp_path, request):
    project.root = tmp_path / "adopted"
    project.lock = project.root / "source" / "deck.lock"
    package = export_package(author.col, tmp_path / "zoo.apkg", getattr(request, "param", False))
    assert deckproof.check(package).diagnostics == []
    report = deckproof.adopt(package, project.root)
    assert (report.diagnostics, report.written) == ([], [project.root])
    return project


def replace_in_source(project, file, old, new):
    path = project.root / "source" / file
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


@pytest.mark.parametrize("adopted", [True, False], indirect=True)
def test_rebuild_updates_no_note_and_renders_identically(adopted, author, tmp_path):
    before, package = (render_cards(author.col), get_note_types(author.col)), adopted.build()
    log = author.import_package(package)
    assert (len(log.new), len(log.updated), len(log.duplicate)) == (0, 0, 8)
    assert (render_cards(author.col), get_note_types(author.col)) == before
    with Learner(tmp_path / "new") as new_learner:
        new_learner.import_package(package)
        assert render_cards(new_learner.col) == before[0]
        for actual, expected in zip(get_note_types(new_learner.col), before[1], strict=True):
            assert actual | {"name": expected["name"]} == expected
        assert list(new_learner.col.media.check().missing) == []
        assert new_learner.col.media.have("_x.woff")


@pytest.mark.parametrize("adopted", [True, False], indirect=True)
def test_edit_updates_only_that_note_and_retired_note_is_searchable(adopted, author):
    review_history = author.get_review_history()
    replace_in_source(adopted, "Zoo.yaml", "= 42", "= 43")
    assert get_codes(adopted.check()) == ["wrong-number"]
    replace_in_source(adopted, "Zoo.yaml", "6 × 7 = 43", "7 × 6 = 42")
    text = (adopted.root / "source" / "10 Words.yaml").read_text()
    replace_in_source(adopted, "10 Words.yaml", text[text.rindex("  - type") :], "")
    changes = deckproof.diff(adopted.root).changes
    assert (changes.added, len(changes.changed), changes.retired) == ([], 1, ["cat"])
    log = author.import_package(adopted.build(version="2"))
    assert (len(log.new), len(log.updated), author.get_review_history()) == (0, 1, review_history)
    assert author.find_note(author.get_retired_notes_query("Zoo")).fields[0] == "cat"


def test_relock_recovers_lock_from_original_package(adopted, author, tmp_path):
    adopted.lock.unlink()
    assert get_codes(deckproof.build(adopted.root)) == ["uncertain-identity"]
    assert deckproof.relock(tmp_path / "zoo.apkg", adopted.root).ok
    assert len(author.import_package(adopted.build()).duplicate) == 8


@pytest.mark.parametrize("is_exported", [False, True])
def test_relock_recovers_lock_after_cards_were_added(adopted, author, tmp_path, is_exported):
    adopted.write_cards(
        ("plain", "card"), {"type": "Basic", "fields": {"Front": "new", "Back": "one"}}
    )
    text = (adopted.root / "source" / "10 Words.yaml").read_text()
    replace_in_source(adopted, "10 Words.yaml", text[text.rindex("  - type") :], "")
    package = adopted.build(version="2.0")
    author.import_package(package)
    if is_exported:
        author.col.remove_notes(author.col.find_notes(author.get_retired_notes_query("Zoo")))
        package = export_package(author.col, tmp_path / "again.apkg")
    before = author.get_retired_notes_query("Zoo"), author.get_deck_names()
    adopted.lock.unlink()
    assert deckproof.relock(package, adopted.root).ok
    changes = deckproof.diff(adopted.root).changes
    assert (changes.since, changes.added, changes.changed, changes.caveats) == ("2.0", [], [], [])
    log = author.import_package(adopted.build(version="2.1"))
    assert (len(log.new), len(log.updated), len(log.duplicate)) == (0, 0, 9)
    assert (author.get_retired_notes_query("Zoo"), author.get_deck_names()) == before


def test_moved_cloze_reports_uncertain_identity(adopted):
    replace_in_source(
        adopted, "Zoo.yaml", "{{c1::Oslo}} is in {{c3::Norway}}", "Oslo is in {{c1::Norway}}"
    )
    assert get_codes(adopted.check()) == ["uncertain-identity"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('<img src="_logo.png"> 2 *x* 3<br>\n<font color=red># a</font>',) * 2,
        ("a **x** &amp; b",) * 2,
        ("In **Markdown**", "<div>In <strong>Markdown</strong></div>"),
    ],
)
@pytest.mark.parametrize("legacy", [False, True])
def test_deck_description_is_preserved(learner, tmp_path, text, expected, legacy):
    for name in ("Zoo", "Zoo::Birds"):
        add_note(learner.col, "Basic", [name, "x"], name)
        learner.col.decks.save(
            learner.col.decks.by_name(name) | {"desc": text, "md": text != expected}
        )
    deckproof.adopt(export_package(learner.col, tmp_path / "d.apkg", legacy), tmp_path / "p")
    learner.import_package(deckproof.build(tmp_path / "p").written[0])
    assert [learner.col.decks.by_name(n)["desc"] for n in ("Zoo", "Zoo::Birds")] == [expected] * 2


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("templates:", "  - name: More\ntemplates:", ["type-changed"]),
        ("sortf: 1", "sortf: 0", ["type-changed"]),
        ("\nid: ", "\nid: 1", ["type-changed"]),
        ("name: Read", "name: Reading\n    file: Read", []),
    ],
)
def test_incompatible_note_type_change_is_an_error(adopted, author, old, new, expected):
    replace_in_source(adopted, "_types/Word-five-fields/type.yaml", old, new)
    report = deckproof.build(adopted.root)
    assert get_codes(report) == expected
    for package in report.written:
        assert not author.import_package(package).updated


def test_decks_without_common_parent_keep_their_names(learner, tmp_path):
    for deck in ("A", "B::1 x"):
        add_note(learner.col, "Basic", [deck, "x"], deck)
    deckproof.adopt(export_package(learner.col, tmp_path / "all.apkg"), tmp_path / "p")
    learner.import_package(deckproof.build(tmp_path / "p").written[0])
    assert learner.get_deck_names() == ["A", "B", "B::1 x"]


def test_custom_note_type_is_validated_and_built(project, learner):
    project.write_file("source/_types/Vocabulary/type.yaml", "fields: [Word, Meaning, Gender]")
    project.write_file("source/_types/Vocabulary/front.html", "{{Word}}{{type:Meaning}}")
    back = project.write_file("source/_types/Vocabulary/back.html", "{{#Gender}}{{Gendr}}")
    card = {"type": "Vocabulary", "fields": {"Word": "**2+2**", "Meaning": "$2+2=5$"}}
    assert get_codes(project.write_cards(card).check()) == [
        "bad-template",
        "bad-template",
        "wrong-number",
    ]
    back.write_text("{{FrontSide}}{{Meaning}}")
    card["fields"]["Meaning"] = "$2+2=4$"
    learner.import_package(project.write_cards(card).build())
    assert learner.find_note("").fields == ["<strong>2+2</strong>", r"\(2+2=4\)", ""]
    project.write_file("source/_types/Vocabulary/type.yaml", "fields: [Word, Meaning, Article]")
    assert not learner.import_package(project.build()).updated
    assert learner.find_note("").keys() == ["Word", "Meaning", "Article"]


def replace_media_index(package, media):
    with zipfile.ZipFile(package) as old:
        members = {name: old.read(name) for name in old.namelist()}
    with zipfile.ZipFile(package, "w") as new:
        for name, data in (members | {"0": b"x" * 99, "media": json.dumps(media)}).items():
            new.writestr(name, data)
    return package


@pytest.mark.parametrize(("name", "code"), [("../../x", "bad-package"), ("big.png", "limit")])
def test_unsafe_or_oversized_package_creates_no_files(learner, tmp_path, monkeypatch, name, code):
    add_note(learner.col, "Basic", ["Q", "A"])
    package = replace_media_index(
        export_package(learner.col, tmp_path / "d.apkg", True), {"0": name}
    )
    monkeypatch.setattr(limits, "MAX_MEDIA_BYTES", 50 if code == "limit" else 500)
    before = set(tmp_path.rglob("*"))
    assert get_codes(deckproof.adopt(package, tmp_path / "p")) == [code]
    assert set(tmp_path.rglob("*")) == before


def test_adopt_overwrites_nothing_and_prints_next_steps(project, learner, tmp_path):
    add_note(learner.col, "Basic", ["Q", "2 + 2 = 5"])
    package, before = export_package(learner.col, tmp_path / "d.apkg"), project.read_files()
    assert project.run_cli("adopt", package, ".").returncode == 1
    assert project.read_files() == before
    result = project.run_cli("adopt", package)
    assert result.returncode == 0
    assert re.search("1 wrong.*deckproof accept", result.stdout, re.S)


@given(
    st.text(
        st.one_of(
            st.sampled_from(" \n\t\\n'\":#-|&*!{[,?<"), st.characters(exclude_categories=["Cs"])
        )
    )
)
def test_yaml_writer_round_trips_any_text(text):
    source = SourceFile("", "a:\n" + format_entry("b", text, 2) + "c: d\n")
    assert yaml_parser.parse_yaml(source)[0] == [{"a": {"b": text}, "c": "d"}]
    assert source.diagnostics == []


def read_note_rows(learner):
    return learner.col.db.all("select id, guid, flds from notes order by id")


@pytest.fixture
def duplicates(learner, tmp_path):
    """The result of adopting two notes with one GUID, which `learner` has."""
    for front in ("first", "second"):
        add_note(learner.col, "Basic", [front, f"{front} answer"])
    # The first note is newer, so importing it with its own time would overwrite the second.
    learner.col.db.execute("update notes set guid = 'g', mod = mod - iif(sfld = 'first', 10, 20)")
    return deckproof.adopt(export_package(learner.col, tmp_path / "d.apkg"), tmp_path / "p")


@pytest.mark.parametrize("always", [False, True])
def test_notes_with_one_guid_are_adopted_and_named(duplicates, learner, tmp_path, always):
    (warning,) = duplicates.diagnostics
    rows = read_note_rows(learner)
    assert (warning.severity, warning.code) == ("warning", "duplicate-id")
    assert f'nid:{rows[0][0]} "first", nid:{rows[1][0]} "second"' in warning.message
    package = deckproof.build(tmp_path / "p", strict=True).written[0]
    with Learner(tmp_path / "new") as new_learner:
        for each in (learner, new_learner):
            each.import_package(package, always)
            assert read_note_rows(each) == rows
    replace_in_source(duplicates.deck, "Zoo.yaml", "second answer", "edited")
    learner.import_package(deckproof.build(tmp_path / "p").written[0], always)
    assert [note["Back"] for note in learner.find_notes()] == ["first answer", "edited"]


def test_edited_note_that_anki_cannot_update_is_replaced(duplicates, learner, tmp_path):
    replace_in_source(duplicates.deck, "Zoo.yaml", "first answer", "edited")
    report = deckproof.build(tmp_path / "p", version="2")
    assert get_codes(report) == ["not-carried-over"]
    learner.import_package(report.written[0])
    backs = [note["Back"] for note in learner.find_notes()]
    assert backs == ["first answer", "second answer", "edited"]
    assert learner.find_note(learner.get_retired_notes_query("Zoo"))["Back"] == "first answer"


@pytest.mark.parametrize("decks", [["Default"], ["Default", "Zoo"], ["Default::Sub"]])
def test_default_deck_is_not_duplicated(learner, tmp_path, decks):
    for deck in decks:
        add_note(learner.col, "Basic", [deck, "x"], deck)
    deckproof.adopt(export_package(learner.col, tmp_path / "d.apkg"), tmp_path / "p")
    with Learner(tmp_path / "new") as new_learner:
        new_learner.import_package(deckproof.build(tmp_path / "p").written[0])
        assert new_learner.get_deck_names() == learner.get_deck_names()
        assert render_cards(new_learner.col) == render_cards(learner.col)


@pytest.mark.parametrize("legacy", [False, True])
def test_settings_that_are_not_adopted_are_named(project, learner, tmp_path, legacy):
    col = learner.col
    model = col.models.by_name("Basic (and reversed card)")
    model["tmpls"][1]["did"] = col.decks.id("Zoo::Recall")
    col.models.save(model)
    add_note(col, model["name"], ["dog", "perro"])
    cloze = add_note(col, "Cloze", ["{{c1::Oslo}} {{c2::Norway}}"])
    col.set_deck(cloze.card_ids()[1:], col.decks.id("Zoo::Recall"))
    options = {"conf": col.decks.add_config_returning_id("Intensive"), "newLimit": 5}
    col.decks.save(col.decks.by_name("Zoo") | options)
    result = project.run_cli("adopt", export_package(col, tmp_path / "d.apkg", legacy))
    assert (result.returncode, result.stdout.count("warning[not-carried-over]")) == (0, 4)
    for text in ("`Card 2`", '"Zoo::Recall"', '`Intensive` of "Zoo"', "limit", f"nid:{cloze.id}"):
        assert text in result.stdout


@pytest.mark.parametrize(
    ("front", "back"),
    [
        ("{{=<% %>=}}<%Front%> {{text}}", "{{=<% %>=}}<%FrontSide%><% Back %>"),
        ("\n{{=<% %>=}}<!-- <%x%> --><%#Back%><%text:Front%><%/Back%>", "{{Back}}"),
        ("{{:Front}}", "{{:Back}}"),
        ("{{text::Front}}", "{{::Back}}"),
    ],
)
def test_template_syntax_is_read_as_anki_reads_it(learner, tmp_path, front, back):
    model = learner.col.models.by_name("Basic")
    model["tmpls"][0] |= {"qfmt": front, "afmt": back}
    learner.col.models.save(model)
    add_note(learner.col, "Basic", ["Sum?", "2 + 2 = 4"])
    assert "2 + 2 = 4" in learner.get_cards()[0].answer()
    report = deckproof.adopt(export_package(learner.col, tmp_path / "d.apkg"), tmp_path / "p")
    assert (report.diagnostics, report.tally.verified) == ([], 1)
    with Learner(tmp_path / "new") as new_learner:
        new_learner.import_package(deckproof.build(tmp_path / "p").written[0])
        assert render_cards(new_learner.col) == render_cards(learner.col)


def test_swapped_fields_of_a_reversed_note_are_ambiguous(adopted):
    replace_in_source(adopted, "10 Words.yaml", "Front: dog", "Front: perro")
    replace_in_source(adopted, "10 Words.yaml", "Back: perro", "Back: dog")
    assert get_codes(adopted.check()) == ["uncertain-identity"]


@pytest.mark.parametrize("guid", ["AglCKgz?6;", "-x$(y)*", "#a'b\"&|"])
def test_hint_can_be_pasted_into_a_shell_and_a_source(learner, tmp_path, guid):
    add_note(learner.col, "Basic", ["Square of 4?", "16"])
    learner.col.db.execute("update notes set guid = ?", guid)
    deck = deckproof.adopt(export_package(learner.col, tmp_path / "d.apkg"), tmp_path / "p").deck
    id_line = format_entry("id", guid, 4)
    replace_in_source(deck, "Zoo.yaml", id_line, "")
    replace_in_source(deck, "Zoo.yaml", "of 4", "of -4")
    (error,) = deckproof.check(deck.root).diagnostics
    option, _, id_entry = re.findall(r"`(.*?)`", error.hint)
    command = f"{shlex.quote(sys.executable)} -m deckproof diff {option}"
    assert subprocess.run(command, shell=True, cwd=deck.root).returncode == 0
    replace_in_source(deck, "Zoo.yaml", "    fields:", f"    {id_entry}\n    fields:")
    assert len(learner.import_package(deckproof.build(deck.root).written[0]).updated) == 1
