"""`worksheet`: the questions that it selects, and the printed pages."""

import json
import re

import pytest
from playwright.sync_api import expect

import deckproof
from tests.project import get_codes
from tests.web.decks import VARIED_SUM, create_svg

CARDS = [
    {"front": "Peru?", "back": "Lima", "deck": "Maps::South", "tag": "Big cities"},
    {"front": "Norway?", "back": "Oslo", "deck": "Maps", "reverse": True},
    {"front": "Pick one", "options": ["red", "green"], "back": "green", "tag": "Big cities"},
    {"front": "It is {{c1::hidden}}"},
    VARIED_SUM,
]


def write_sides(project, **options):
    """Write a worksheet, and return the HTML of each question and of each answer."""
    report = deckproof.worksheet(project.root, **options)
    assert report.diagnostics == []
    documents = (
        re.search('id="dp-data">(.*?)</script>', path.read_text("utf-8")) for path in report.written
    )
    return [[html for _, _, html in json.loads(data[1])["sides"]] for data in documents]


def find_questions(sides):
    return [re.search(r'class="question"[^>]*>([^<]*)', html)[1] for html in sides]


def test_sheet_has_no_answers_and_the_key_has_them(project):
    questions, answers = map("".join, write_sides(project.write_cards(*CARDS)))
    for answer in ("Lima", "Oslo", "hidden", 'class="right"', "+1="):
        assert answer in answers
        assert answer not in questions


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"deck": "maps"}, {"Peru?", "Norway?"}),
        ({"deck": "Deck::cards::Maps::South"}, {"Peru?"}),
        ({"tag": "big cities"}, {"Peru?", "Pick one"}),
        ({"deck": "Maps", "tag": "Big_cities"}, {"Peru?"}),
    ],
)
def test_deck_and_tag_select_the_questions(project, options, expected):
    assert set(find_questions(write_sides(project.write_cards(*CARDS), **options)[0])) == expected


def test_each_version_has_its_own_variant_and_figure_and_a_matching_key(project):
    figure = {"kind": "bar", "labels": ["a", "b"], "values": "(a, 1)"}
    project.write_cards(*CARDS[:-1], VARIED_SUM | {"figure": figure})
    questions, answers = write_sides(project, count=1, versions=4)
    values = [int(text.split()[2]) for text in find_questions(questions)]
    assert sorted(values) == [11, 22, 33, 44]
    assert all(f"{a}+1={a + 1}" in html for a, html in zip(values, answers, strict=True))
    assert len(set(re.findall(r"bar-\w+\.svg", "".join(answers)))) == 4


def test_seed_determines_the_sheet(project):
    project.write_cards(*((f"Question {number}?", "A") for number in range(30)), VARIED_SUM)
    outputs = []
    for seed in (7, 7, 8):
        assert (
            project.run_cli("worksheet", "--count", 5, "--versions", 2, "--seed", seed).returncode
            == 0
        )
        outputs.append(
            (project.root / "dist/Deck-worksheet.html")
            .read_text("utf-8")
            .replace(f"Seed {seed}", "")
        )
    assert outputs[0] == outputs[1] != outputs[2]


@pytest.mark.parametrize(
    ("card", "options", "code"),
    [
        (("Q", "$1+1=7$"), {"deck": "Maps"}, "wrong-number"),
        (("Q", "A"), {"deck": "Map"}, "no-cards"),
        (("Q", "A"), {"tag": "none"}, "no-cards"),
        (("Q", "A"), {"count": 7}, "no-cards"),
        (("Q", "A"), {"versions": 0}, "bad-value"),
        (("Q", "A"), {"versions": 10**9}, "limit"),
        (("Q", "A"), {"out": "cards.json"}, "bad-output"),
    ],
)
def test_error_writes_nothing(project, card, options, code):
    files = project.write_cards(*CARDS, card).read_files()
    assert get_codes(deckproof.worksheet(project.root, **options)) == [code]
    assert project.read_files() == files


@pytest.mark.parametrize(("card", "message"), [(VARIED_SUM, "4 variants"), (CARDS[0], "identical")])
def test_repeated_versions_get_a_warning(project, card, message):
    (warning,) = deckproof.worksheet(project.write_cards(card).root, versions=5).diagnostics
    assert message in warning.message


def test_oversized_questions_fit_a4_and_letter_without_breaking(project, page):
    project.write_file("media/wide.svg", create_svg(3000))
    cells = "|unbreakable" * 14
    wide = (
        f"${'+'.join('x' * 70)}$\n\n{cells}|\n{'|-' * 14}|\n{cells}|\n\n![](wide.svg) `{'y' * 200}`"
    )
    tall = "\n\n".join(f"Line {number}" for number in range(36))
    half_page = "\n\n".join(f"Part {number}" for number in range(14))
    project.write_cards(
        (tall, "A"), (wide + "\n\n" + half_page, "A"), *((f"{n} {half_page}", "A") for n in "ab")
    )
    page.goto(deckproof.worksheet(project.root).written[0].as_uri())
    expect(page.locator(".dp-number")).to_have_text(["1.", "2.", "3.", "4."])
    page.emulate_media(media="print")
    find_clipped = """() => [...document.querySelectorAll(".dp-frame, mjx-container, table")]
        .filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.tagName)"""
    assert page.evaluate(find_clipped) == []
    # No two of these questions fit on one page, and they would need fewer pages if they broke.
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 4


def test_question_limit_counts_only_selected_cards(project):
    project.write_cards(
        {"front": "Q", "back": "A", "tag": "one"}, *((f"Q{n}", "A") for n in range(99))
    )
    assert deckproof.worksheet(project.root, tag="one", versions=101).written
    assert get_codes(deckproof.worksheet(project.root, versions=101)) == ["limit"]
