"""Resolution of a multiple-choice card's back to an option."""

import re

import pytest

from tests.project import compile_test_card, get_codes, get_fields

CELLS, VITAMINS = ("T-cells", "NK-cells", "B-cells"), ("B", "C", "D")


@pytest.mark.parametrize(
    ("options", "back", "expected_letter"),
    [
        (("Co", "CO", "CO2"), "CO", "B"),
        (("Co", "CO", "CO2"), "**CO**.", "B"),
        (("Co", "CO", "CO2"), "co2", "C"),
        (("int", "int*"), "int*", "B"),
        (CELLS, "B-cells make antibodies.", "C"),
        (CELLS, "B - they kill", "B"),
        (("C. elegans", "E. coli", "D. rerio"), "C. elegans, a nematode", "A"),
        (VITAMINS, "(B)", "B"),
        (VITAMINS, "A. B", "A"),
        (VITAMINS, "D", "C"),
        (("A", "B"), "B", "B"),
        (("x", "y", "A and B"), "A and B", "C"),
        (("5", "-5"), "B. -5", "B"),
    ],
)
def test_correct_option_is_marked(options, back, expected_letter):
    card = compile_test_card(back, options=options)
    marked_letters = re.findall(r'class="choice"><strong>(\w)', get_fields(card)["Back"])
    assert (get_codes(card), marked_letters) == ([], [expected_letter])


@pytest.mark.parametrize(
    ("options", "back", "message"),
    [
        (VITAMINS, "B", "the back may name option A (`B`) or option B (`C`)"),
        (("Co", "CO"), "co", "the back may name option A (`Co`) or option B (`CO`)"),
        (("Lima", "Bern"), "B. Lima", "the back may name option B (`Bern`) or option A (`Lima`)"),
        (("Lima", "Bern"), "Lima is wrong: Bern", "the back names none of the options"),
        (("x", "y"), "B-cells", "the back names none of the options"),
        (("x", "y"), "İ.", "the back names none of the options"),
    ],
)
def test_ambiguous_or_unmatched_back_is_an_error(options, back, message):
    assert [
        diagnostic.message for diagnostic in compile_test_card(back, options=options).findings
    ] == [message]


def test_summary_reports_inferred_zero_based_answers(project):
    project.write_cards({"question": "Q", "options": ["x", "y", "z"], "answerIndex": 1})
    assert "`answerIndex` counted from 0" in project.run_cli("check").stdout


def test_one_out_of_range_answer_gives_one_error(project):
    quiz = ({"q": f"Q{n}", "options": ["x", "y"], "answer": n} for n in (0, 1, 7))
    assert get_codes(project.write_cards(*quiz).check()) == ["bad-value"]


@pytest.mark.parametrize(
    ("back", "explanation"),
    [
        ("B. $3/4=0.75$", r"\(3/4=0.75\)"),
        ("**B.** It is *larger*", "It is <em>larger</em>"),
        ("**The answer is (b) — it is** larger", "<strong>it is</strong> larger"),
        ("B\nIt is larger", "It is larger"),
        ("B\n\nIt is larger", "<p>It is larger</p>"),
        ("A & B: both", "both"),
        ("B. $3/4$", ""),
    ],
)
def test_answer_shows_its_letter_once(back, explanation):
    card = compile_test_card(back, options=("$1/2$", "$3/4$"))
    assert (
        get_fields(card)["Back"].rpartition(r"<strong>B.</strong> \(3/4\)</div>")[2] == explanation
    )


def test_key_that_fits_as_text_and_as_letter_gives_one_error(project):
    project.write_cards({"question": "Vitamin?", "options": VITAMINS, "answer": "B"})
    assert get_codes(project.check()) == ["misread"]


def test_explained_letter_after_an_empty_option_is_an_error(project):
    project.write_file("source/a.csv", "Question,A,B,C,D,Answer\nQ,w,,y,z,C. It is third")
    assert get_codes(project.check()) == ["bad-value"]


@pytest.mark.parametrize(
    ("keys", "ignored_keys"),
    [
        ({"options": [{"why": "no", "text": "Bern"}, {"why": "yes", "text": "Lima"}]}, ["why"]),
        ({"options": [{"value": "a", "label": "Bern"}, {"value": "b", "label": "Lima"}]}, []),
        ({"options": [{"label": "Option A", "value": "Bern"}, {"value": "Lima"}]}, []),
        ({"options": [{"label": "Swiss", "value": "Bern"}, {"value": "Lima"}]}, ["label"]),
        ({"options": ["Bern", "Lima"], "back": "It is in Peru"}, ["back"]),
    ],
)
def test_values_that_a_quiz_drops_are_reported(project, keys, ignored_keys):
    report = project.write_cards({"question": "Q", "correct": "b"} | keys).check()
    (card,) = report.deck.cards
    assert (card.content.options, card.content.back) == (("Bern", "Lima"), "B")
    assert [item.location.text.strip('"') for item in report.diagnostics] == ignored_keys


def test_ordinary_card_in_a_quiz_keeps_its_back(project):
    report = project.write_cards(
        {"q": "Q", "options": ["x", "y"], "correct": "x"}, ("R", "z")
    ).check()
    assert (report.diagnostics, report.deck.cards[1].content.back) == ([], "z")
