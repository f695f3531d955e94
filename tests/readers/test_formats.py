import csv
import io
import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import deckproof
from deckproof.readers import read_deck
from tests.project import get_codes

CARDS = [
    {
        "front": 'Say "café", twice; or not',
        "back": "Two lines,\nthen $\\frac{1}{4}=0.25$",
        "tags": "a",
    },
    {"front": "Half of 7?", "back": "- $7/2=3.5$\n- **not** 4", "tags": "b::c d"},
]


def render_table(separator=",", header=("front", "back", "tags"), prefix=""):
    text = io.StringIO(prefix)
    text.seek(len(prefix))
    rows = [[*card.values()] for card in CARDS]
    csv.writer(text, delimiter=separator).writerows([header, *rows] if header else rows)
    return text.getvalue()


def rename_keys(front, back):
    return [{front: card["front"], back: card["back"], "Tags": card["tags"]} for card in CARDS]


SOURCES = {
    "cards.json": json.dumps({"deckName": "cards", "cards": CARDS}),
    "list.json": json.dumps(rename_keys("question", "answer"), indent=2, ensure_ascii=False),
    "lines.jsonl": "\n".join(map(json.dumps, rename_keys("term", "definition"))),
    "cards.yaml": yaml.dump({"cards": CARDS}, allow_unicode=True),
    "blocks.md": "".join(
        f"Q: {card['front']}\nA: {card['back']}\n<!-- tags: {card['tags']} -->\n\n---\n\n"
        for card in CARDS
    ),
    "headings.md": "+++\nname = 'x'\n+++\n# Title\n\n"
    + "".join(
        f"## {card['front']}\n<!-- tags: {card['tags']} -->\n{card['back']}\n\n" for card in CARDS
    ),
    "comma.csv": render_table(),
    "semicolon.csv": render_table(";", ("Question", "ANSWER", " Tags "), "My deck;;\n;;\n"),
    "excel.csv": render_table(";", prefix="sep=;\n") + ";;\n\n",
    "pasted.csv": f"```csv\n{render_table()}```\n",
    "tab.tsv": render_table("\t"),
    "export.txt": render_table("\t", None, "#separator:tab\n#tags column:3\n"),
}
ENCODERS = {
    "plain": lambda text: text.encode(),
    "bom and crlf": lambda text: (
        text.replace("\r\n", "\n").replace("\n", "\r\n").encode("utf-8-sig")
    ),
    "trailing spaces": lambda text: text.replace("Two lines,\nthen", "Two lines,  \nthen").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "decomposed": lambda text: text.replace("é", "e\u0301").encode(),
}


@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize("file", SOURCES)
def test_every_format_gives_the_same_cards(project, file, encoder):
    report = deckproof.check(project.write_file(file, ENCODERS[encoder](SOURCES[file])))
    assert report.diagnostics == []
    assert [
        (card.content.front, card.content.back, card.content.tags) for card in report.deck.cards
    ] == [(card["front"], card["back"], tuple(card["tags"].split())) for card in CARDS]


@pytest.mark.parametrize("file", SOURCES)
def test_every_format_locates_a_wrong_number(project, file):
    text = SOURCES[file].replace("0.25", "0.52")
    (diagnostic,) = deckproof.check(project.write_file(file, text)).diagnostics
    line = text.split("\n")[diagnostic.location.line - 1]
    assert line[diagnostic.location.column - 1 :].startswith("0.52")


def test_converting_a_deck_updates_no_note(project, learner):
    for number, (file, text) in enumerate(SOURCES.items()):
        path = project.write_file(f"source/{file}", text)
        log = learner.import_package(project.build())
        assert (len(log.new), len(log.updated)) == (0 if number else 2, 0)
        path.unlink()


def read_cards(project, file, text):
    report = deckproof.check(project.write_file(file, text))
    assert report.ok, report.diagnostics
    return report.deck.cards


def test_a_table_needs_no_header(project):
    cards = read_cards(project, "d.csv", "two;1,5\nthree;4,5\n")
    assert [(card.content.front, card.content.back) for card in cards] == [
        ("two", "1,5"),
        ("three", "4,5"),
    ]


def test_a_cell_can_contain_yaml(project):
    text = 'front,back,checks,notes\nQ,It is 4.,"{4: 2 + 3}",mine\n'
    assert get_codes(deckproof.check(project.write_file("d.csv", text))) == [
        "unknown-key",
        "wrong-number",
    ]


def test_markers_inside_code_and_math_are_text(project):
    back = "```\nQ: no\n# no\n```\n$$\nA: no\n$$"
    (card,) = read_cards(project, "d.md", f"Q: yes\nA:\n{back}\n")
    assert card.content.back == back


def test_lines_of_an_answer_that_look_like_markers_are_text(project):
    back = "Quartiles\nQ1: 25%\nc: light\nBack: spine\nProblem 2: x\nSolution: y"
    (card,) = read_cards(project, "d.md", f"Q: yes\nA: {back}\n")
    assert card.content.back == back


def test_square_brackets_make_clozes(project):
    (card,) = read_cards(
        project, "d.md", "C: [Oslo] is in [$N_{[1]}$], `a[0]`, [x](https://a.org)."
    )
    expected = "{{c1::Oslo}} is in {{c2::$N_{[1]}$}}, `a[0]`, [x](https://a.org)."
    assert card.content.front == expected


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("d.md", "## a\nb\n\n<!-- id: x -->\n## c\nd"),
        ("d.md", "Q: a\nA: b\n\n<!-- id: x -->\nQ: c\nA: d"),
        ("d.md", "**Q1**: a\n**A1**: b\n\n  Q2: c\n  A2: d\n\n<!-- id: x -->\n"),
        ("d.md", "## One\n**Front:** a\n**Back:** b\n## Two\nFront: c\nBack: d\n<!-- id: x -->"),
        (
            "d.md",
            "# T\n## Exercise 1\na\n> [!answer]- b\n\n"
            "<!-- id: x -->\n## Exercise 2\nc\n> [!answer] d",
        ),
        (
            "d.md",
            "# T\n## Exercise 1\na\n## Exercise 2\nc\n<!-- id: x -->\n## Other\n"
            "# Solutions\n## Exercise 1\nb\n## Exercise 2\nd",
        ),
        ("d.csv", "Question,A,Answer,id\na,,b,\nc,,d,x"),
    ],
)
def test_sides_and_ids_are_assigned_to_the_right_card(project, file, text):
    actual = [
        (card.content.front, card.content.back, card.id) for card in read_cards(project, file, text)
    ]
    assert actual == [("a", "b", None), ("c", "d", "x")]


def test_quotes_in_handwritten_tsv_are_literal(project):
    (card,) = read_cards(project, "d.tsv", '"Hi" in French\tsalut')
    assert card.content.front == '"Hi" in French'


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ('"a, b" ,"c" ', ("a, b", "c")),
        ('"Hi" in French,salut', ('"Hi" in French', "salut")),
        ('"Hi" in French, "salut, ""you""" ', ('"Hi" in French', 'salut, "you"')),
    ],
)
@pytest.mark.parametrize("header", ["", "front,back\n"])
def test_space_after_a_closing_quote_is_read(project, header, row, expected):
    (card,) = read_cards(project, "d.csv", header + row)
    assert card.content[:2] == expected


def test_cell_after_literal_quotes_is_located(project):
    path = project.write_file("d.csv", 'front,back\n"Two" and two,"So" 2+2=5')
    assert [item.location.text for item in deckproof.check(path).diagnostics] == ["5"]


def test_undoubled_quote_in_a_quoted_cell_is_an_error(project):
    path = project.write_file("d.csv", 'front,back,extra\n"5" nail, long",x')
    assert get_codes(deckproof.check(path)) == ["syntax"]


def test_sections_group_heading_cards(project):
    text = "# Deck\n## Part\n### One?\nYes.\n#### Why\nBecause.\n### Two?\nNo.\n"
    first, second = read_cards(project, "d.md", text)
    assert (first.content.back, second.content.front) == ("Yes.\n#### Why\nBecause.", "Two?")


def test_an_anki_text_export_is_read_without_loss(project, learner, tmp_path):
    collection = learner.col
    for model, deck, values in [
        ("Basic (and reversed card)", "Top::One", ['<b>a</b>\t"b"', r"\(1+1=2\)<br>*c*"]),
        ("Cloze", "Top::Two", ["{{c1::d}}", ""]),
    ]:
        note = collection.new_note(collection.models.by_name(model))
        note.fields, note.tags = values, ["x::y", "z"]
        collection.add_note(note, collection.decks.id(deck))
    options = dict.fromkeys(
        ("with_html", "with_tags", "with_deck", "with_notetype", "with_guid"), True
    )
    collection.export_note_csv(out_path=str(tmp_path / "e.txt"), limit=None, **options)
    report = deckproof.check(tmp_path / "e.txt")
    assert (report.diagnostics, report.deck.name, report.tally.verified) == ([], "Top", 1)
    assert [card.subdeck for card in report.deck.cards] == [("One",), ("Two",)]
    basic, cloze = report.compiled_cards
    assert basic.fields.split("\x1f")[:2] == ['<b>a</b>\t"b"', r"\(1+1=2\)<br>*c*"]
    assert (basic.ordinals, basic.tags, cloze.kind) == ((0, 1), ("x::y", "z"), "cloze")


def test_a_project_reads_its_files_in_order_and_skips_data(project):
    project.write_cards(("b", "B"), file="10.json").write_cards(("a", "A"), file="9.json")
    card = {"front": "c", "back": "C", "deck": "Deep", "given": {"X": {"csv": "x.csv"}}}
    project.write_cards(card, file="sub/more.json")
    for name in ("sub/x.csv", "data/y.csv", "_draft.csv", "README.md"):
        project.write_file(f"source/{name}", "a,b\n1,2\n3,4\n")
    report = project.check()
    assert report.diagnostics == []
    assert [card.subdeck for card in report.deck.cards] == [
        ("9",),
        ("10",),
        ("sub", "more", "Deep"),
    ]


FUZZ_TOKENS = [
    *'{}[]",:;-#>|&*!\\\n\t `$',
    "front",
    "back",
    "cards",
    "\nQ: ",
    "\nA: ",
    "\nC: ",
    "\n## ",
]
FUZZ_TOKENS += [
    "---\n",
    "+++\n",
    "<!-- id:",
    "-->",
    "\nExercise 1.1\n",
    "\nSolution\n",
    "\nLevel 1\n",
]
FUZZ_TOKENS += [
    "#separator:",
    "#tags column:",
    "2",
    '"front": ',
    "levels: ",
    "exercises: ",
    "\x1f",
    "\0",
]


@given(st.lists(st.sampled_from(FUZZ_TOKENS), max_size=25).map("".join), st.integers(0, 400))
def test_fuzzed_input_never_crashes_a_reader(tmp_path_factory, noise, offset):
    directory = tmp_path_factory.getbasetemp()
    for name, text in SOURCES.items():
        for content in (noise, text[:offset] + noise + text[offset:]):
            (directory / name).write_text(content, "utf-8")
            deck, diagnostics = read_deck(directory / name)
            assert deck.cards or diagnostics


def test_a_quote_cannot_be_the_separator(project):
    project.write_file("source/cards.csv", 'sep="\nfront"back\n')
    assert get_codes(project.check()) == ["syntax"]
