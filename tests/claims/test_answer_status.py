import math
import re

import pytest
from flint import arb

from deckproof.claims.bind.stated_values import to_size_limited_float
from deckproof.claims.rules import RULES
from deckproof.expr.errors import EvaluationError
from tests.project import compile_test_card, get_codes

QUESTION = "With $s=6$ and $n=81$, find the margin of safety."
PROVED = {"id": "drill", "front": "What is 12 × 7?", "back": "84"}
CONSISTENT = {"id": "working", "front": QUESTION, "back": r"$6/\sqrt{81}=0.667$"}
UNPROVED = {"id": "bare", "front": "Find the mean of 14 claims.", "back": "It is 3.7."}
RECALL = {"front": "What does PCA stand for?", "back": "Principal components analysis"}


@pytest.mark.parametrize(
    ("back", "keys", "status", "missing"),
    [
        (r"$6/\sqrt{81}=0.667$", {}, "consistent", "recomputes `0.667`"),
        (r"$6/81=0.0741$", {}, "consistent", "recomputes `0.0741`"),
        (r"$s/\sqrt n=0.667$, or 66.7%", {}, "consistent", "recomputes `0.667`"),
        (r"$6/\sqrt{81}=0.667$", {"checks": {"0.667": "s/sqrt(n)"}}, "proved", ""),
        (r"$Q=6/9=0.667$", {"given": {"Q": "s/sqrt(n)"}}, "proved", ""),
        (r"It is \val{s/sqrt(n)}.", {}, "proved", ""),
        (r"Keep \val[words]{s/2} of them.", {}, "proved", ""),
        ("It is 0.667.", {}, "unproved", "that gives `0.667`"),
        (r"$6/\sqrt{81}=0.777$", {}, "unproved", "a correction of `0.777`"),
        (r"$6/\sqrt{81}\times1.37=0.913$", {}, "unproved", "a source for `1.37`"),
        (r"$6/\sqrt{81}=0.667$, so it is precise.", {}, "unproved", "for `so it is precise`"),
        (r"It is \val{s/sqrt(n)}, so we reject.", {}, "unproved", "for `we reject`"),
        (r"It is \val{s/sqrt(n)}, as $2+2=5$.", {}, "unproved", "a correction of `5`"),
        (r"$Q=0.667$, and $3Q=2$", {"given": {"Q": "s/sqrt(n)"}}, "consistent", "recomputes `2`"),
        ("It is 0.667.", {"checks": {"0.667": "s/sqrt(n)", "x": "1"}}, "unproved", "`checks`"),
    ],
)
def test_status_and_what_is_missing(back, keys, status, missing):
    answer = compile_test_card(back, QUESTION, **keys).answer
    assert answer.status == status
    assert missing in answer.missing
    assert bool(answer.missing) == bool(missing)


@pytest.mark.parametrize(
    ("front", "back"),
    [
        ("What does PCA stand for?", "Principal components analysis"),
        ("When did the war end?", "In 1945."),
        ("Who won the 1966 World Cup?", "England"),
        (r"A unit vector has $\sum_j w_j^2={{c1::1}}$.", ""),
        ("Can a scree plot go up?", r"**No**, as $\lambda_1\ge\lambda_2\ge\dots$"),
        ("Name four ways to decide how many to keep.", "1. Elbow\n2. Threshold"),
        ("Why does a 95% interval widen?", "It covers 95% of new observations."),
    ],
)
def test_card_that_asks_for_no_result_has_no_status(front, back):
    assert compile_test_card(back, front).answer is None


@pytest.mark.parametrize(
    ("task", "status"),
    [("Find $R^2$.", "proved"), ("Find the grade.", "consistent"), ("Is $R^2$ good?", "unproved")],
)
def test_recomputed_value_proves_only_what_is_asked(task, status):
    front = f"A regression has RSS = 180 and TSS = 720. {task}"
    assert compile_test_card("$R^2=1-180/720=0.75$", front).answer.status == status


def test_cloze_card_has_a_status():
    assert compile_test_card("", r"$3\times4={{c1::13}}$").answer.status == "unproved"


@pytest.mark.parametrize(("values", "status"), [([2, 3], "proved"), ([2, 9], "unproved")])
def test_varied_card_has_the_lowest_status_of_its_variants(project, values, status):
    card = {"front": r"Double \val{a}.", "back": r"\val{2a}, as $\val{a}<5$", "vary": {"a": values}}
    assert [answer.status for answer in project.write_cards(card).check().answers] == [status]


def test_report_lists_each_answer(project):
    report = project.write_cards(PROVED, RECALL, CONSISTENT, UNPROVED).check()
    assert report.ok
    assert "answers: 1 proved, 1 consistent, 1 unproved;" in report.summary
    answers = report.as_json()["answers"]
    assert [(answer["card"], answer["line"], answer["status"]) for answer in answers] == [
        ("drill", 6, "proved"),
        ("working", 15, "consistent"),
        ("bare", 20, "unproved"),
    ]
    assert answers[2]["file"].endswith("cards.json")
    assert answers[2]["missing"] == report.answers[2].missing != ""


@pytest.mark.parametrize(
    ("required", "cards"), [("consistent", ["bare"]), ("proved", ["working", "bare"])]
)
def test_require_answers_makes_a_lower_status_an_error(project, required, cards):
    project.write_cards(PROVED, RECALL, CONSISTENT, UNPROVED)
    project.write_file("source/deck.yaml", f"require_answers: {required}")
    diagnostics = project.check().diagnostics
    assert [(item.severity, item.code, item.card) for item in diagnostics] == [
        ("error", "unproved-answer", card) for card in cards
    ]


def test_require_answers_rejects_another_value(project):
    project.write_cards(PROVED).write_file("source/deck.yaml", "require_answers: yes")
    assert get_codes(project.check()) == ["bad-value"]


def test_coverage_lists_unproved_answers_first(project):
    output = project.write_cards(CONSISTENT, UNPROVED).run_cli("check", "--coverage").stdout
    first, second, *_ = output.splitlines()
    assert first.endswith(
        "unproved: bare needs a calculation, or an entry under `checks`, that gives `3.7`"
    )
    assert "consistent: working needs a notation" in second


def test_missing_lists_every_gap():
    answer = compile_test_card("It is 0.667, with 3.7 left, so we reject.", QUESTION).answer
    assert re.findall("`([^`]*)`(?:;|$)", answer.missing) == ["we reject", "3.7", "0.667"]


def test_missing_quotes_a_cloze_without_braces():
    answer = compile_test_card("", r"$3\times4={{c1::12}}$").answer
    assert answer.missing.endswith("recomputes `12`")


def test_rule_that_cannot_evaluate_leaves_the_answer_unproved(monkeypatch):
    def raise_error(card, log):
        raise EvaluationError("it divides by zero")

    monkeypatch.setattr("deckproof.claims.card.RULES", (*RULES, raise_error))
    card = compile_test_card("It is 12 × 7 = 84.", "What is 12 × 7?")
    assert card.answer.status == "unproved"
    assert "a check stopped: it divides by zero" in [claim.reason for claim in card.claims]


def test_imprecise_result_is_no_source_of_an_operand():
    assert math.isnan(to_size_limited_float(arb(1, 0.5)))


@pytest.mark.parametrize("choice", ["The correct option is (b).", "Pick (b).", "We take B."])
def test_option_that_is_not_verified_prevents_a_proof(choice):
    front = "What is 1 − 84/120?\n\n(a) 0.30\n(b) 0.70"
    card = compile_test_card(f"1 − 84/120 = 0.30. {choice}", front, checks={"0.30": "1 - 84/120"})
    assert card.answer.status == "unproved"
