"""Built packages, as imported by Anki."""

import json
import shutil
import zipfile

import pytest

import deckproof
from deckproof.anki.built_in import BUILT_IN_FIELDS, BUILT_IN_TYPES
from tests.project import REPOSITORY


def test_the_note_types_are_frozen():
    assert " ".join(BUILT_IN_FIELDS) == (
        "Front Back Extra Figure Context BackContext Reminder Topic Level Citation Reverse Spare1"
        " Spare2 ProofId"
    )
    names = {
        kind: [template.name for template in BUILT_IN_TYPES[kind].templates]
        for kind in BUILT_IN_TYPES
    }
    assert names == {"basic": ["Forward", "Reverse"], "cloze": ["Cloze"]}


def test_cards_are_studied_in_source_order(project, learner):
    reverse = {"front": "m", "back": "M", "reverse": True}
    learner.import_package(project.write_cards(("z", "Z"), ("a", "A"), reverse).build())
    learner.col.decks.select(learner.col.decks.id("Deck"))
    queue = learner.col.sched.get_queued_cards(fetch_limit=9).cards
    cards = [learner.col.get_card(queued.card.id) for queued in queue]
    assert [(c.note()["Front"], c.ord) for c in cards] == [("z", 0), ("a", 0), ("m", 0), ("m", 1)]
    learner.assert_integrity()


@pytest.mark.parametrize(
    ("name", "file", "decks"),
    [
        ("Zoo::Birds", "Zoo-Birds", ["Zoo", "Zoo::Birds"]),
        ("In/Out?", "In-Out", ["In/Out?"]),
        ("CON", "_CON", ["CON"]),
    ],
)
def test_deck_name_determines_anki_decks_and_file_name(project, learner, name, file, decks):
    text = json.dumps({"deckName": name, "cards": [{"front": "Q", "back": "A"}]})
    (package,) = deckproof.build(project.write_file("one.json", text)).written
    learner.import_package(package)
    assert (package.stem, learner.get_deck_names()) == (file, decks)
    assert (project.root / "one.lock").exists()


def test_one_card_in_two_decks_is_two_notes(project, learner):
    for name in ("one", "two"):
        learner.import_package(
            deckproof.build(project.write_file(f"{name}.csv", "cat,gato")).written[0]
        )
    assert len(learner.find_notes()) == 2


def test_numbered_subdecks_sort_as_numbers_and_keep_their_names(project, learner):
    def make_card(number):
        return {"front": f"Q{number}", "back": "A", "deck": f"Part {number}"}

    learner.import_package(project.write_cards(make_card(2), make_card(10)).build())
    learner.import_package(project.write_cards(make_card(2), make_card(10), make_card(100)).build())
    names = [name.removeprefix("Deck::cards::") for name in learner.get_deck_names()[2:]]
    assert names == ["Part 02", "Part 10", "Part 100"]


def test_the_same_sources_and_lock_give_the_same_bytes(project, tmp_path):
    first = project.write_cards(("Q", "A"), {"front": "{{c1::x}}"}).build().read_bytes()
    shutil.copytree(project.root / "source", tmp_path / "clone" / "source")
    assert deckproof.build(tmp_path / "clone").written[0].read_bytes() == first
    with zipfile.ZipFile(project.package) as archive:
        assert {entry.compress_type for entry in archive.infolist()} == {zipfile.ZIP_DEFLATED}


def test_repository_deck_imports_and_its_lock_is_current(tmp_path, learner):
    for name in ("source", "media"):
        shutil.copytree(REPOSITORY / name, tmp_path / name)
    report = deckproof.build(tmp_path, strict=True)
    assert report.diagnostics == []
    assert all(card.id for card in report.deck.cards)
    learner.import_package(report.written[0])
    assert len(learner.find_notes()) == report.cards
    assert len(learner.find_notes('class=\\"figure')) >= 10
    learner.assert_integrity()
    lock = "source/deck.lock"
    assert (tmp_path / lock).read_bytes() == (REPOSITORY / lock).read_bytes()
