"""A first row that may be a header, and a front that may be another column, stop the build."""

import json
import re
import shlex

import pytest

import deckproof
from deckproof.readers import read_deck
from deckproof.readers.columns import ColumnSelection

DRUGS = "Drug,Indication\nAspirin,Pain\nInsulin,Diabetes"
TIPS = "Title,Tip,Example,Answer\nSums,Add one and one,Like 2+2,Two"


def read_text(directory, text, name="a.csv", selection=(), built_fronts=()):
    (directory / name).write_text(text, "utf-8")
    deck, diagnostics = read_deck(
        directory / name, ColumnSelection(*selection), lambda _: built_fronts
    )
    errors = [item for item in diagnostics if item.severity == "error"]
    return [card.content[:2] for card in deck.cards], errors


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", DRUGS),
        ("a.csv", DRUGS.lower()),
        ("a.txt", DRUGS.replace(",", " - ")),
        ("a.json", '[["Drug", "Indication"], ["Aspirin", "Pain"]]'),
        ("a.csv", "english,inuktitut\ndog,qimmiq"),
        ("a.csv", "Painting,Artist\nGuernica,Picasso"),
        ("a.csv", "Trade name,Chemical class\nAdvil,Propionate"),
        ("a.csv", "Peak,Height (m)\nEverest,8849\nK2,8611"),
        ("a.csv", "Kysymys,Vastaus\nKuka?,Minä\nMissä?,Täällä"),
        ("a.csv", "Begrepp,Svar\nIP,Adressering\n" + "TCP,Ett protokoll som ordnar paket\n" * 5),
        ("a.csv", "Figur,Formel\nKreis,$2r$\nKugel,$4r$"),
        ("a.csv", "Georgian,Gloss\nკატა,cat\nძაღლი,dog"),
        ("a.csv", "Suomi,Svenska\nkoira,hund\nkissa,katt\ntalo,hus\npuu,träd"),
        (
            "a.csv",
            "Organelle,Job\n" + "".join(f"Part {n},It does one of the jobs\n" for n in "ABCD"),
        ),
    ],
)
def test_possible_header_is_an_error(tmp_path, name, text):
    _, (error,) = read_text(tmp_path, text, name)
    assert (error.code, error.location.line) == ("misread", 1)
    assert "may be a header" in error.message


@pytest.mark.parametrize(
    "text",
    [
        "dog,perro\ncat,gato",
        "Dog,Perro\nCat,Gato\nCow,Vaca\nHen,Gallina\nFox,Zorro",
        "city,ciudad\ndog,perro",
        "Madrid,Madrid\nel perro,Hund\nel gato,Katze\nla casa,Haus\nel pan,Brot",
        "de,of\nla,the",
        "No,Nein\nYes,Ja",
        "Largest country,Russia\nLongest river,Nile",
        "Function,A mapping from inputs to outputs\nSet,A collection",
        "Spain,Spanish\nBrazil,Portuguese",
        "Hydrogen,1\nHelium,2\nLithium,3",
        "собака,dog\nкошка,cat\nдом,house",
        "Who wrote it?,Author\nWhere?,Lima",
        "Drug,Indication",
    ],
)
def test_ordinary_first_row_is_a_card(tmp_path, text):
    expected = [tuple(line.split(",")) for line in text.split("\n")]
    assert read_text(tmp_path, text) == (expected, [])


def test_each_choice_in_the_hint_resolves_a_possible_header(tmp_path):
    all_cards, (error,) = read_text(tmp_path, DRUGS)
    as_header, as_card = re.findall(r"--front (\w+) --back (\w+)", error.hint)
    assert read_text(tmp_path, DRUGS, selection=as_header) == (all_cards[1:], [])
    assert read_text(tmp_path, DRUGS, selection=as_card) == (all_cards, [])
    assert read_text(tmp_path, f"front,back\n{DRUGS}") == (all_cards, [])


@pytest.mark.parametrize(
    ("text", "built_fronts", "error_count"),
    [(DRUGS, {"Drug"}, 0), (DRUGS, {"Aspirin"}, 1), (TIPS, {"Sums"}, 0), (TIPS, {"Like 2+2"}, 1)],
)
def test_earlier_build_confirms_only_the_same_front(tmp_path, text, built_fronts, error_count):
    assert len(read_text(tmp_path, text, built_fronts=built_fronts)[1]) == error_count


@pytest.mark.parametrize(
    ("text", "front"),
    [(DRUGS, "1"), (TIPS, "Title"), ("Concept,Task,A,B,Key\nMean,Pick one,x,y,A", "Concept")],
)
def test_lock_settles_an_assumption(project, learner, text, front):
    project.write_file("source/a.csv", text)
    assert not deckproof.build(project.root).ok
    learner.import_package(project.build(front=front))
    log = learner.import_package(project.build())
    assert (len(log.new), len(log.updated)) == (0, 0)


def test_stock_field_names_in_any_language_are_a_header(tmp_path):
    assert read_text(tmp_path, "Achterkant,Voorkant\nhond,dog") == ([("dog", "hond")], [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TIPS, "`Title` or `Tip` or `Example`"),
        ("English,Question Text,Term\nB,1,1", "`Term` or `Question Text`"),
        ("Term,Question,Answer\nMean,Define it,A sum over a count", "`Term` or `Question`"),
        ("Term,Body,Answer\nMean,What is it?,A sum over a count", "`Term` or `Body`"),
        ("Concept,Task,A,B,Key\nMean,Pick one,x,y,A", "`Concept` or `Task`"),
        ("Chapter,Spanish,English\n" + "One,perro,dog\n" * 4, "`Chapter` or `English`"),
    ],
)
def test_unclear_front_is_an_error(tmp_path, text, message):
    _, (error,) = read_text(tmp_path, text)
    assert (error.code, error.message) == ("misread", f"the front may be {message}")
    (name,) = shlex.split(re.search("--front (.*), or", error.hint)[1])
    cards, errors = read_text(tmp_path, text, selection=[name])
    header, row = (line.split(",") for line in text.split("\n")[:2])
    assert (cards[0][0], errors) == (row[header.index(name)], [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Kanji,Reading,Meaning\n猫,ねこ,cat", ("猫", "cat")),
        ("Verb,Stem,Meaning\nhablar,habl,speak", ("hablar", "speak")),
        ("Riddle,Answer,Source\nIt ticks,A clock,Mine", ("It ticks", "A clock")),
        ("Clue,Hint,Answer\nWhat ticks?,Time,A clock", ("What ticks?", "A clock")),
        ("Description,Answer\nIt ticks,A clock", ("It ticks", "A clock")),
        ("Concept,Stem,Answer\nTime,It ticks,A clock", ("It ticks", "A clock")),
    ],
)
def test_clear_front_is_read(tmp_path, text, expected):
    assert read_text(tmp_path, text) == ([expected], [])


def test_stem_is_the_front_of_a_quiz(tmp_path):
    question = {"concept": "Time", "stem": "It ticks", "options": ["cat", "clock"], "answer": "B"}
    assert read_text(tmp_path, json.dumps([question]), "a.json") == ([("It ticks", "B")], [])


def test_capitalized_first_row_without_evidence_is_noted_until_built(project):
    project.write_file("source/a.csv", "Painter,Movement\nMonet,Impressionism\nDalí,Surrealism")
    assert [(item.severity, item.code) for item in project.check().diagnostics] == [
        ("note", "misread")
    ]
    project.build()
    assert project.check().diagnostics == []
