"""Each cell or value ends on a card or is reported, and card syntax without a card is an error."""

import json
import re
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

import deckproof
from deckproof.core import limits
from deckproof.readers import read_deck

CARD = {"front": "a", "back": "b"}
CLOZE = "{{c1::x}}"
HEADINGS = "front back Question Answer Term Spanish English Title Hint tags extra A B Wrong".split()
KEYS = "front back question answer cards decks name options correct text hint more".split()


def read_text(directory, name, text):
    (directory / name).write_text(text if isinstance(text, str) else json.dumps(text), "utf-8")
    return read_deck(directory / name)


def list_findings(diagnostics):
    return [(item.severity, item.code) for item in diagnostics]


def find_visible_values(deck):
    """Return the generated values, such as `v12`, that are anywhere in `deck`."""
    cards = [(card.content, card.subdeck) for card in deck.cards]
    return set(re.findall(r"v\d+", repr((deck.name, deck.descriptions, cards))))


@given(
    st.lists(st.sampled_from(HEADINGS), max_size=5, unique=True),
    st.lists(st.lists(st.booleans(), min_size=2, max_size=5), min_size=1, max_size=4),
)
def test_each_cell_is_on_a_card_or_reported(tmp_path_factory, header, filled_rows):
    numbers = count()
    rows = [[f"v{next(numbers)}" * is_filled for is_filled in row] for row in filled_rows]
    lines = [",".join(row) for row in (header, *rows)]
    deck, diagnostics = read_text(tmp_path_factory.getbasetemp(), "a.csv", "\n".join(lines))
    visible_values = find_visible_values(deck)
    messages = " ".join(item.message for item in diagnostics)
    reported_lines = {item.location.line for item in diagnostics}
    for line, row in enumerate(rows, 2):
        for index, value in enumerate(row):
            names = [f"column {index + 1}", *(f"`{name}`" for name in header[index : index + 1])]
            is_reported = line in reported_lines or any(name in messages for name in names)
            assert not value or value in visible_values or is_reported, lines


def number_values(data, numbers, keys=()):
    """Return `data` with distinct texts, and record the keys above each one in `numbers`."""
    if isinstance(data, list):
        return [number_values(item, numbers, keys) for item in data]
    if isinstance(data, dict):
        return {key: number_values(item, numbers, (*keys, key)) for key, item in data.items()}
    numbers[value := f"v{len(numbers)}"] = keys
    return value


def make_mappings(values, required=frozendict()):
    extra_keys = st.dictionaries(st.sampled_from(KEYS), values, max_size=2)
    return st.builds(dict.__or__, extra_keys, st.fixed_dictionaries(dict(required)))


TEXT = st.just("")
VALUES = st.recursive(TEXT, lambda inner: st.lists(inner, max_size=2) | make_mappings(inner))
CARD_LISTS = st.lists(make_mappings(VALUES, dict.fromkeys(CARD, TEXT)), min_size=1, max_size=2)
GROUPS = make_mappings(VALUES, {"cards": CARD_LISTS})
DOCUMENTS = CARD_LISTS | GROUPS | make_mappings(VALUES, {"decks": st.lists(GROUPS, max_size=2)})


@given(DOCUMENTS)
def test_each_value_is_on_a_card_or_reported(tmp_path_factory, document):
    keys_by_value = {}
    document = number_values(document, keys_by_value)
    (path := tmp_path_factory.getbasetemp() / "a.json").write_text(json.dumps(document))
    report = deckproof.check(path)
    deck, diagnostics = report.deck, report.diagnostics
    reports = " ".join(f"{item.message} {item.location.text}" for item in diagnostics)
    for value in keys_by_value.keys() - find_visible_values(deck):
        is_reported = any(f"`{key}`" in reports for key in keys_by_value[value])
        assert is_reported or value in reports or not deck.cards, document


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", {"cards": [CARD], "more": [{"question": "c", "answer": "d"}]}),
        ("a.json", {"cards": [CARD], "questions": [{"text": CLOZE}]}),
        ("a.json", {"cards": [CARD], "byId": {"1": CARD, "2": CARD}}),
        ("a.json", [CARD | {"children": [CARD]}]),
        ("a.json", [CARD | {"sentence": CLOZE}]),
        ("a.yaml", "cards: [{front: a, back: b}]\nold:\n  deeper: [{q: c, a: d}]"),
        ("a.csv", f"front,back,Sentence\na,b,\nc,d,{CLOZE}"),
        ("a.csv", f"{CLOZE}\nfront,back\na,b"),
        ("a.csv", f"a,b,first\nc,d,{CLOZE}"),
    ],
)
def test_card_syntax_without_a_card_is_an_error(tmp_path, name, content):
    _, diagnostics = read_text(tmp_path, name, content)
    assert [item.code for item in diagnostics if item.severity == "error"] == ["misread"]


@pytest.mark.parametrize(
    "document",
    [
        {"cards": [CARD], "_drafts": [CARD]},
        {"cards": [CARD], "languages": {"front": "es", "back": "en"}},
        {"cards": [CARD], "templates": [{"front": "{{Front}}", "back": "{{Back}}"}]},
        [CARD | {"examples": [{"text": "c", "translation": "d"}]}],
    ],
)
def test_other_nested_data_is_a_warning(tmp_path, document):
    deck, diagnostics = read_text(tmp_path, "a.json", document)
    assert (len(deck.cards), list_findings(diagnostics)) == (1, [("warning", "unknown-key")])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Title\nlost,card,\nfront,back,tags\na,b,c", ["lost,card,"]),
        ("a,b,c,d\ne,f,g,h", ["c", "d"]),
        ("".join(f"{n},a{n},b\n" for n in range(1, 202)) + "lost,c,d", ["lost"]),
        ("#separator:tab\na\tb\n#\tthe hash sign", ["#\tthe hash sign"]),
    ],
)
def test_ignored_cells_are_located(tmp_path, text, expected):
    _, diagnostics = read_text(tmp_path, "a.csv", text)
    assert [item.location.text for item in diagnostics if item.code == "stray-text"] == expected


def test_file_with_only_unread_cards_is_not_skipped(tmp_path):
    (tmp_path / "a.md").write_text("Q: One?\nA: 1")
    (tmp_path / "b.json").write_text(json.dumps({"first": CARD, "second": CARD}))
    assert ("error", "misread") in list_findings(read_deck(tmp_path)[1])


def test_values_of_card_keys_are_not_cards(tmp_path):
    symbols = {"q": "1", "a": "2"}
    assert read_text(tmp_path, "a.json", [CARD | {"given": symbols, "checks": symbols}])[1] == []


def test_metadata_of_groups_is_one_note(tmp_path):
    groups = [{"name": name, "icon": "cat", "cards": [CARD | {"front": name}]} for name in "AB"]
    _, diagnostics = read_text(tmp_path, "a.json", {"decks": groups})
    assert list_findings(diagnostics) == [("note", "unknown-key")]


def test_yaml_merge_of_text_is_an_error(tmp_path):
    _, diagnostics = read_text(tmp_path, "a.yaml", "- front: a\n  back: b\n  <<: [lost]")
    assert list_findings(diagnostics) == [("error", "syntax")]


ANKI_TYPE = {"name": "Basic", "flds": [{"name": "Front"}], "tmpls": [{"qfmt": "{{Front}}"}]}
INLINE_TYPE = {"fields": ["Word", "Sense"], "front": "{{Word}}", "back": "{{Sense}}"}


@pytest.mark.parametrize("directory", ["source", "notes"])
@pytest.mark.parametrize(
    "document",
    [ANKI_TYPE, [ANKI_TYPE], {"17": ANKI_TYPE}, {"version": 1, "models": {"Word": INLINE_TYPE}}],
)
def test_file_of_note_types_is_skipped_with_a_note(project, directory, document):
    project.write_file(f"{directory}/cards.json", json.dumps([CARD]))
    path = project.write_file(f"{directory}/models.json", json.dumps(document))
    deck, diagnostics = read_deck(path.parent)
    assert (len(deck.cards), list_findings(diagnostics)) == (1, [("note", "no-cards")])


def test_cards_beside_a_note_type_are_read(tmp_path):
    assert len(read_text(tmp_path, "a.json", ANKI_TYPE | {"cards": [CARD]})[0].cards) == 1


def test_field_over_the_limit_names_its_card(tmp_path):
    card = {"id": "peru", "Question": "Capital of\nPeru?", "Answer": "a" * 100_001}
    (diagnostic,) = read_text(tmp_path, "a.json", [CARD, card])[1]
    assert (diagnostic.code, diagnostic.card) == ("limit", "peru")
    assert diagnostic.message.endswith('in `back` of the card "Capital of Peru?"')


@pytest.mark.parametrize(
    ("name", "template", "card"),
    [
        ("a.csv", "front,back\n{}", "q#,a\n"),
        ("a.txt", "front - back\n{}", "q# - a\n"),
        ("a.txt", "#separator:comma\n{}", "q#,a\n"),
        ("a.jsonl", '{{"deckName": "D"}}\n{}', '{"q": "q#", "a": "a"}\n'),
        ("a.json", "[\n{}{{}}]", '{"q": "q#", "a": "a"},\n'),
        ("a.yaml", "cards:\n{}", "- {q: q#, a: a}\n"),
    ],
)
def test_card_past_the_count_limit_is_located(tmp_path, monkeypatch, name, template, card):
    monkeypatch.setattr(limits, "MAX_CARD_COUNT", 2)
    text = template.format("".join(card.replace("#", number) for number in "123"))
    (diagnostic,) = read_text(tmp_path, name, text)[1]
    assert (diagnostic.code, diagnostic.location.line) == ("limit", 4)
