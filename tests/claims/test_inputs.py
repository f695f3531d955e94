r"""A check or a `\val` proves an answer only from the numbers of its question."""

import pytest

from tests.project import compile_test_card, get_codes

TABLE = "| k | c |\n|---|---|\n| 1 | {} |\n| 2 | {} |\n\nFind the gain."
GAIN = {"given": {"c": "[0.4, 0.9]"}, "checks": {"0.5": "c[2] - c[1]"}}
TOTAL = "There are 7 items with a mean of {}. Find the total."
FITTED = "| x | Fitted |\n|---|---|\n| 2 | 5 |\n| 6 | 13 |"


@pytest.mark.parametrize(
    ("template", "right", "wrong", "back", "keys"),
    [
        (TABLE, (0.4, 0.9), (0.4, 0.8), "It is 0.5.", GAIN),
        (TABLE, (0.4, 0.9), (0.9, 0.4), "It is 0.5.", GAIN),
        (TOTAL, [15], [14], r"\val{7 m}", {"given": {"m": "15"}}),
        (TOTAL, [3], [-3], r"\val{7 m}", {"given": {"m": "3"}}),
        (TOTAL, ["2.5 million"], ["2.6 million"], r"\val{7 m}", {"given": {"m": "2500000"}}),
        (TOTAL, [15], [14], r"\val{7 * 15}", {}),
        (TOTAL, [15], [14], r"$7\times15=105$", {"checks": {"105": "7 * 15"}}),
        (TOTAL, [15], [14], "$T=105$", {"given": {"m": "15", "T": "7 m"}}),
        (TOTAL, [15], [14], "$T=105$", {"given": {"T": "7 * 15"}}),
        ("With $t={}$, decide.", [3.2], [1.2], "Reject.", {"checks": {"Reject": "3.2 > 2.1"}}),
        (
            "Fit at 2 and {}.",
            [6],
            [8],
            FITTED,
            {"checks": {"Fitted": "1 + 2 x", "x": "1 * (2, 6)"}},
        ),
        ("The mean of {} is {{{{c1::\\val{{m}}}}}}.", [15], [14], "", {"given": {"m": "15"}}),
    ],
)
def test_changed_question_loses_its_proof(template, right, wrong, back, keys):
    assert compile_test_card(back, template.format(*right), **keys).answer.status == "proved"
    assert compile_test_card(back, template.format(*wrong), **keys).answer.status != "proved"


@pytest.mark.parametrize(
    ("back", "keys", "missing"),
    [
        (r"It is \val{8}.", {}, "uses the question's numbers, and not 8"),
        ("$F=8$", {"given": {"F": "8"}}, "states the given `F`"),
        ("It is 8.", {"given": {"F": "8"}, "checks": {"8": "F"}}, "states the given `F`"),
        (r"$F=4\times2=8$. Reject.", {"checks": {"Reject": "F > 3"}}, "a proof of `F`"),
        ("$F=8$, so 16.", {"given": {"G": "2 F"}, "checks": {"16": "G"}}, "a proof of `F`"),
        (FITTED + "\n\nIt is 18.", {"checks": {"18": "sum(Fitted)"}}, "a proof of `Fitted`"),
        ("It is not 8.", {"checks": {"8": "a b"}}, "that recomputes `8`"),
        (FITTED, {"checks": {"Fitted": "1 + 2 x", "x": "(Fitted - 1) / 2"}}, "the cell `6`"),
    ],
)
def test_answer_is_not_its_own_input(back, keys, missing):
    answer = compile_test_card(back, "A test has $a=4$ and $b=2$. Find $F$.", **keys).answer
    assert answer.status != "proved"
    assert missing in answer.missing


@pytest.mark.parametrize(
    ("front", "back", "keys"),
    [
        ("With $a=4$, find $F$.", "$F=8$. Reject.", {"checks": {"Reject": "F > 3", "8": "2 a"}}),
        ("With $n=20$, is $t=1.87$ high?", "No.", {"checks": {"No": "t < qt(0.975, 18)"}}),
        ("Find the weight of 3 kg.", r"\val{9.81 m} N", {"given": {"m": "3"}}),
        ("How many seconds has a day?", "86,400", {"checks": {"86,400": "24 * 60 * 60"}}),
        (
            "Find half of the 2nd value.\n\n```\n3.1 4.6\n```",
            r"\val{x / 2}",
            {"given": {"x": "4.6"}},
        ),
        (r"Find twice \val[0]{x}.", r"\val[0]{2 x}", {"given": {"x": "4.1"}}),
        ("With $a=5$ and $b=7$, the product is {{c1::35}}.", "", {"checks": {"35": "a b"}}),
    ],
)
def test_input_from_the_question_gives_a_proof(front, back, keys):
    assert compile_test_card(back, front, **keys).answer.status == "proved"


@pytest.mark.parametrize(("side", "is_proved"), [("front", True), ("back", False)])
def test_figure_shows_a_given_only_on_the_front(side, is_proved):
    figure = {"kind": "line", "y": "y", "side": side}
    card = compile_test_card(r"\val{sum(y)}", "Find the sum.", given={"y": "[3, 8]"}, figure=figure)
    assert (card.answer.status == "proved") is is_proved


def test_check_on_the_answers_own_symbol_keeps_the_warning_on_an_operand():
    front, back = "The sums are 884 and 480. Find $D$.", "$D=848-480=368$"
    (finding,) = compile_test_card(back, front, checks={"368": "D"}).findings
    assert finding.message.startswith("848 is stated nowhere")


def test_check_that_may_mean_an_element_proves_nothing():
    front = "With $R=[[1,-0.2],[-0.2,1]]$, is the correlation positive?"
    card = compile_test_card("Yes.", front, checks={"Yes": "R[1, 2] > 0"})
    assert (get_codes(card), card.answer.status) == (["bad-check"], "unproved")


def test_val_that_fails_proves_nothing():
    assert compile_test_card(r"\val{b}", "With $a=4$, find $b$.").answer.status == "unproved"


def test_acceptance_is_a_conclusion():
    back, checks = "Do not reject. We accept the alternative.", {"Do not reject": "t < 2"}
    assert (
        compile_test_card(back, "With $t=1.2$, decide.", checks=checks).answer.status == "unproved"
    )
