"""Random cards, written as each format allows, are read back exactly."""

import csv
import io
import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from deckproof.core.choices import find_choice_matches
from deckproof.readers import read_deck
from deckproof.readers.source import normalize_text
from tests.learner import Learner

WORDS = ["dog", "Größe", "猫", "7", "1.10", "no", "null", "x_1"]
PUNCTUATION = [*",;|\t\n\"'#:-*&<>[]{}\\= ", '" ', '""', ": ", " - ", " #", "\n\n"]


def make_texts(fragments):
    texts = st.lists(st.sampled_from(fragments), min_size=1, max_size=6).map("".join)
    return texts.map(normalize_text).filter(bool)


def make_card_lists(texts, *optional_keys):
    keys = dict.fromkeys(("front", "back"), texts) | dict.fromkeys(
        optional_keys, st.just("") | texts
    )
    cards = st.tuples(*keys.values()).map(lambda values: dict(zip(keys, values, strict=True)))
    return st.lists(cards, min_size=1, max_size=5, unique_by=lambda card: card["front"])


TEXTS = make_texts(WORDS + PUNCTUATION)
PHRASES = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join)
CARD_LISTS = make_card_lists(TEXTS, "extra")


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("round_trips")


def read_cards(path, text=None):
    if text is not None:
        path.write_text(text, "utf-8", newline="")
    deck, diagnostics = read_deck(path)
    assert diagnostics == []
    return deck.cards


def assert_same_cards(actual, expected):
    assert [{key: getattr(card.content, key) for key in expected[0]} for card in actual] == expected


def render_rows(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


CSV_DIALECTS = st.fixed_dictionaries(
    {
        "delimiter": st.sampled_from(",;\t|"),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "lineterminator": st.sampled_from(["\n", "\r\n"]),
    }
)


@given(CARD_LISTS, st.permutations(["front", "back", "extra"]), CSV_DIALECTS, st.booleans())
def test_table_with_header(directory, cards, keys, dialect, has_title):
    rows = [["Title"], []] * has_title + [keys, *([card[key] for key in keys] for card in cards)]
    assert_same_cards(read_cards(directory / "a.csv", render_rows(rows, **dialect)), cards)


@given(make_card_lists(TEXTS), CSV_DIALECTS)
def test_table_without_header(directory, cards, dialect):
    cards = [{"front": "What is 1+1?", "back": "Two"}, *cards]
    text = render_rows((card.values() for card in cards), **dialect | {"quoting": csv.QUOTE_ALL})
    assert_same_cards(read_cards(directory / "a.csv", text), cards)


@settings(max_examples=40)
@given(st.lists(CARD_LISTS, min_size=1, max_size=2), st.integers(1, 3), st.integers(1, 3))
def test_workbook(directory, sheets, first_row, first_column):
    workbook, expected = Workbook(), []
    for index, cards in enumerate(sheets):
        sheet = workbook.create_sheet()
        expected += (cards := [card | {"front": f"{card['front']} ({index})"} for card in cards])
        for row, texts in enumerate([cards[0], *map(dict.values, cards)], first_row):
            for column, text in enumerate(texts, first_column):
                sheet.cell(row, column, text).data_type = "s"
    workbook.save(directory / "a.xlsx")
    assert_same_cards(read_cards(directory / "a.xlsx"), expected)


@given(
    make_card_lists(PHRASES),
    st.sampled_from([" - ", " – ", " :: ", "::", "---", " = ", " -> ", " → ", ": ", "\t"]),
    st.sampled_from(["\n", "\n\n", "\r\n"]),
)
def test_line_pairs(directory, cards, delimiter, line_end):
    cards = [{"front": "the cat", "back": "el gato 2"}, *cards]
    text = line_end.join(delimiter.join(card.values()) for card in cards)
    assert_same_cards(read_cards(directory / "a.txt", text), cards)


@pytest.fixture(scope="module")
def author(directory):
    with Learner(directory / "anki") as author:
        yield author


STOCK_TYPES = ["Basic", "Basic (and reversed card)", "Basic (type in the answer)"]
EXPORT_OPTIONS = st.fixed_dictionaries(
    dict.fromkeys(("with_tags", "with_deck", "with_guid"), st.booleans())
)


@settings(max_examples=100)
@given(make_card_lists(TEXTS), st.sampled_from(STOCK_TYPES), EXPORT_OPTIONS)
def test_anki_export(directory, author, cards, type_name, options):
    collection, path = author.col, directory / "export.txt"
    collection.remove_notes(collection.find_notes(""))
    for card in cards:
        note = collection.new_note(collection.models.by_name(type_name))
        note.fields, note.tags = [*card.values()], ["a::b"]
        collection.add_note(note, 1)
    options |= {"with_html": True, "with_notetype": True}
    collection.export_note_csv(out_path=str(path), limit=None, **options)
    shared = {"reverse": "reversed" in type_name, "tags": ("a::b",) * options["with_tags"]}
    assert_same_cards(read_cards(path), [card | shared for card in cards])


SERIALIZERS = {
    "compact.json": json.dumps,
    "indented.json": lambda data: json.dumps(data, indent="\t", ensure_ascii=False),
    "block.yaml": lambda data: yaml.dump(data, sort_keys=False, allow_unicode=True, width=20),
    "flow.yaml": lambda data: yaml.dump(data, sort_keys=False, default_flow_style=True),
    "literal.yaml": lambda data: yaml.dump(data, sort_keys=False, default_style="|"),
}
# Each returns a document for a list of cards, and the subdeck of those cards.
LAYOUTS = [
    lambda cards: (cards, ()),
    lambda cards: ({"cards": cards}, ()),
    lambda cards: ({"data": {"entries": cards}}, ()),
    lambda cards: ([{"title": "A", "units": [{"name": "B", "cards": cards}]}], ("A", "B")),
]


@settings(max_examples=100)
@pytest.mark.parametrize("file", SERIALIZERS)
@given(CARD_LISTS, st.sampled_from(LAYOUTS))
def test_json_and_yaml(directory, file, cards, make_document):
    document, subdeck = make_document(cards)
    actual = read_cards(directory / file, SERIALIZERS[file](document))
    assert_same_cards(actual, cards)
    assert {card.subdeck for card in actual} == {subdeck}


@given(CARD_LISTS)
def test_json_lines(directory, cards):
    assert_same_cards(read_cards(directory / "a.jsonl", "\n".join(map(json.dumps, cards))), cards)


def render_columns(headings, options):
    return dict(zip(headings, [*options, "", ""], strict=False))


# Each returns the keys of a question, given its options and the index of the correct one.
QUIZ_NOTATIONS = [
    lambda options, index: {"options": options, "answer": options[index]},
    lambda options, index: {"choices": options, "correct": "ABCD"[index]},
    lambda options, index: {"options": options, "answerIndex": index},
    lambda options, index: {"options": render_columns("abcd", options), "answer": "abcd"[index]},
    lambda options, index: {
        "answers": [{"text": text, "isCorrect": text == options[index]} for text in options]
    },
    lambda options, index: {
        "correct_answer": options[index],
        "incorrect_answers": options[:index] + options[index + 1 :],
    },
    lambda options, index: render_columns("ABCD", options) | {"Answer": "ABCD"[index]},
    lambda options, index: (
        render_columns([f"Option {number}" for number in "1234"], options) | {"Correct": index + 1}
    ),
]


@st.composite
def draw_question(draw):
    """Return two to four options, of which one may be empty, and the index of the correct one."""
    texts = st.lists(TEXTS.map("item {}.x".format), min_size=2, max_size=3, unique=True)
    options = draw(texts)
    correct = draw(st.sampled_from(options))
    if draw(st.booleans()):
        options.insert(draw(st.integers(0, len(options))), "")
    return options, options.index(correct)


@given(st.lists(draw_question(), min_size=1, max_size=4), st.sampled_from(QUIZ_NOTATIONS))
def test_quiz(directory, questions, render_keys):
    records = [{"question": f"Q{n}"} | render_keys(*item) for n, item in enumerate(questions)]
    if "A" in records[0] or "Option 1" in records[0]:
        cards = read_cards(
            directory / "a.csv", render_rows([records[0], *map(dict.values, records)])
        )
    else:
        cards = read_cards(directory / "a.json", json.dumps(records))
    for card, (options, index) in zip(cards, questions, strict=True):
        (match,) = find_choice_matches(card.content.back, card.content.options)
        assert sorted(card.content.options) == sorted(filter(None, options))
        assert [card.content.options[index] for index in match.indices] == [options[index]]
