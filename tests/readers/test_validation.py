import json

import pytest

import deckproof
from deckproof.core import limits
from tests.project import get_codes


@pytest.fixture
def check_text(project):
    return lambda name, text: deckproof.check(project.write_file(name, text))


def get_contents(report):
    assert report.diagnostics == []
    return [card.content for card in report.deck.cards]


@pytest.mark.parametrize(
    "macro", "frac12 beta times nu rho alpha underline{x} theta to { ,".split()
)
@pytest.mark.parametrize("file", ["d.json", "d.yaml"])
def test_a_single_backslash_is_reported_at_its_column(check_text, file, macro):
    text = f'[{{"front": "Q", "back": "$a \\{macro} b$"}}]'
    (diagnostic,) = check_text(file, text).diagnostics
    assert (diagnostic.code, diagnostic.location.column) == ("single-backslash", 29)
    assert "double the backslash" in diagnostic.hint


@pytest.mark.parametrize("back", ["$$\\alpha\nu = 1$$", "$$\nu = 1\n$$", "a\nu b\ttab", "$5\ne $6"])
def test_an_escaped_newline_is_not_reported(check_text, back):
    assert (
        get_contents(check_text("d.json", json.dumps([{"front": "Q", "back": back}])))[0].back
        == back
    )


@pytest.mark.parametrize("scalar", ["no", "1.10", "010", "12:30", "null", "1e3", "2020-01-01"])
def test_yaml_scalars_keep_their_source_text(check_text, scalar):
    assert get_contents(check_text("d.yaml", f"- front: Q\n  back: {scalar}"))[0].back == scalar


def test_json_numbers_keep_their_source_text(check_text):
    assert get_contents(check_text("d.json", '[{"front": "Q", "back": 2.50}]'))[0].back == "2.50"


def test_every_error_is_reported_in_one_run(check_text):
    text = """{"cards": [
{"id": "a", "front": "one", "back": "x", "back": "y"},
{"fornt": "two", "back": "x", "difficulty": 1},
{"id": "a", "front": "three", "back": "", "difficulty": 2},
{"front": "one", "back": "a\\u001fb"},
{"front": ["five"], "back": "$\\\\frca{1}{2}$ and $2+2=5$", "reverse": "maybe"},
7
]}"""
    actual = [
        (diagnostic.location.line, diagnostic.location.column, diagnostic.severity, diagnostic.code)
        for diagnostic in check_text("d.json", text).diagnostics
    ]
    assert actual == [
        (2, 42, "error", "duplicate-key"),
        (3, 2, "error", "unknown-key"),
        (3, 31, "warning", "unknown-key"),
        (4, 9, "error", "duplicate-id"),
        (4, 40, "error", "empty-field"),
        (5, 12, "warning", "duplicate-front"),
        (5, 28, "error", "control-character"),
        (6, 11, "error", "bad-value"),
        (6, 31, "error", "unknown-macro"),
        (6, 54, "error", "wrong-number"),
        (6, 71, "error", "bad-value"),
        (7, 1, "error", "bad-value"),
    ]


@pytest.mark.parametrize(
    ("file", "text", "code", "line"),
    [
        ("d.json", '[{"front": "Q", "back": "A"},\n]', "syntax", 1),
        ("d.json", '[{"front": "Q",\n"back": "A"', "syntax", 2),
        ("d.json", '{"crads": [{"front": "Q", "back": "A"}]}', "unknown-key", 1),
        ("d.json", "", "no-cards", 1),
        ("d.jsonl", '{"q": "a", "a": "b"}\n{"q": oops}\n{"q": "c", "a": "d"}', "syntax", 2),
        ("d.yaml", "- front: Q\n  back: a: b", "syntax", 2),
        ("d.yaml", "- front: {{c1::a}}", "syntax", 1),
        ("d.yaml", "- front: Q\n  back: A\n  back: B", "duplicate-key", 3),
        ("d.yaml", "- front: Q\n  back: We are #1", "stray-text", 2),
        ("d.csv", "front,back\nQ,a, b", "syntax", 2),
        ("d.csv", 'front,back\nQ,A\nR,"open', "syntax", 3),
        ("d.csv", "front,back\nQ,caf\xe9".encode("cp1252"), "encoding", 2),
        ("d.md", "Loose words.\n\nQ: a\nA: b", "stray-text", 1),
        ("d.md", "Q: a\nA: b\nA: c", "syntax", 3),
        ("d.md", "Q: a\n\nQ: b\nA: c", "empty-field", 1),
        ("d.md", "Q: <br>\nA: c", "empty-field", 1),
        ("d.md", "# T\n## Part\nIntro.\n### a\nb\n### c\nd", "stray-text", 3),
        ("d.md", "Q: a\nA: $$ is\n\nQ: b\nA: $$", "stray-text", 4),
        ("d.csv", "dog,perro\n\nquestion,answer\nfish,pez", "stray-text", 1),
        ("d.ods", "PK", "unknown-format", 1),
        ("d.apkg", "PK", "bad-package", 1),
    ],
)
def test_invalid_input_gets_one_located_diagnostic(check_text, file, text, code, line):
    (diagnostic,) = check_text(file, text).diagnostics
    assert (diagnostic.code, diagnostic.location.line) == (code, line)
    assert diagnostic.hint


@pytest.mark.parametrize("space", [" ", "\t", "\u3000"])
def test_a_tag_with_whitespace_stays_one_tag(project, learner, space):
    card = {"front": "Q", "back": "A", "tag": f"plant{space}cells::Level 2"}
    learner.import_package(project.write_cards(card).build())
    assert learner.find_note("").tags == ["plant_cells::Level_2"]


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{depth}: &a{depth} [{', '.join([f'*a{depth - 1}'] * 9)}]\n" for depth in range(1, 12)
)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("d.json", "[" * 100_000),
        ("d.yaml", "[" * 200 + "]" * 200),
        ("d.yaml", ALIAS_BOMB),
        ("d.json", json.dumps([{"front": "Q", "back": "a" * 100_001}])),
        ("d.json", '[{"front": "Q", "back": "A", "figure": ' + "[" * 60 + "]" * 60 + "}]"),
    ],
    ids=range(5),
)
def test_input_over_a_limit_is_rejected(check_text, file, text):
    assert get_codes(check_text(file, text)) == ["limit"]


@pytest.mark.parametrize(("limit", "value"), [("MAX_CARD_COUNT", 2), ("MAX_SOURCE_BYTES", 10)])
@pytest.mark.parametrize(
    ("file", "card"),
    [("d.csv", "a,b\n"), ("d.md", "Q: a\nA: b\n"), ("d.jsonl", '{"q": "a", "a": "b"}\n')],
)
def test_card_count_and_file_size_limits_apply_to_each_format(
    check_text, monkeypatch, limit, value, file, card
):
    monkeypatch.setattr(limits, limit, value)
    assert get_codes(check_text(file, card * 3)) == ["limit"]


def test_invalid_settings_are_located(project):
    settings = "macros:\n  a1: x\ndefinitions:\n  - 2 + 2\nmin_coverage: lots\ncss: gone.css\n"
    project.write_cards(("Q", "A")).write_file("source/deck.yaml", settings)
    actual = [
        (diagnostic.location.line, diagnostic.code) for diagnostic in project.check().diagnostics
    ]
    assert actual == [
        (2, "bad-value"),
        (4, "bad-definition"),
        (5, "bad-value"),
        (6, "missing-file"),
    ]
