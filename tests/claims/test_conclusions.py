import re
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.project import compile_test_card, get_codes, get_worst_verdict

ALTERNATIVES = re.compile("⟦(.*?)¦(.*?)⟧")


def read_cases():
    for line in Path(__file__).with_name("conclusions.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            status = line.strip("[]")
        elif line and not line.startswith("#"):
            yield line, status


def compile_twin(line, group):
    text = ALTERNATIVES.sub(lambda match: match[group], line).replace("⏎", "\n")
    front, back = text.split(" ||| ")
    return compile_test_card(back, front)


def get_alarms(card):
    return [finding.message for finding in card.findings if finding.severity != "note"]


@pytest.mark.parametrize(("line", "status"), [*read_cases()])
def test_right_twin_has_no_alarm(line, status):
    card = compile_twin(line, 1)
    assert (get_alarms(card), card.answer.status) == ([], status)


@pytest.mark.parametrize("line", [line for line, _ in read_cases() if "⟦" in line])
def test_wrong_twin_is_flagged_and_unproved(line):
    card = compile_twin(line, 2)
    assert get_alarms(card)
    assert card.answer.status == "unproved"


@pytest.mark.parametrize(
    ("back", "expected"),
    [
        ("Here 1.87 exceeds 2.101.", "wrong"),
        ("$0.84/0.45=1.87$, which exceeds 2.101.", "doubtful"),
        (r"$10\pm3$, so the interval is $[7,14]$.", "wrong"),
        (r"$10\pm3$, so the interval is $[4,16]$.", "doubtful"),
        (r"$0.1\pm0.3$, so the interval is $[0,0.4]$.", "unchecked"),
        ("Since -2.5 exceeds 2.1, it is large.", "unchecked"),
        ("Since -2.5 exceeds 2.1 in absolute value, it is large.", "verified"),
        ("The square of 3 is greater than 5.", None),
        ("Ratio 5 is well under 100%.", None),
        ("Then 3 is greater than 4 times the rate.", None),
        ("If 3 is greater than 4, stop.", None),
        (r"The divisors are $\pm 1$, $\pm 2$.", None),
        ("The p-value is less than 0.05, so we reject.", None),
    ],
)
def test_wording_makes_an_error_only_if_it_is_a_complete_statement(back, expected):
    assert get_worst_verdict(back) == expected


@pytest.mark.parametrize(
    ("front", "back"),
    [
        ("The critical value is 2.1.", "$t=1.5$. We would reject if it were larger."),
        ("One-sided test, critical value 1.645.", "$z=-2.5$, so we do not reject."),
        ("Left-tailed, critical value 10.1.", r"$\chi^2=7.5$, so we reject."),
        (
            "Use the one-SE rule.\n\n| K | CV error |\n|-|-|\n| 1 | 0.31 |\n| 5 | 0.3 |",
            "Choose $K=1$.",
        ),
        ("d(A,B) = 1, d(C,D) = 2, d(A,C) = 5.", "Merge A and B. Then merge C and D."),
        ("Complete linkage: d(A,B) = 1, d(A,C) = 2, d(B,D) = 5.", "The largest distance is 2."),
        ("The squares total 162 on 18 df. Find the RSE.", "$162/18=9$. So the RSE is 3."),
        ("Q\n- A) Below 1\n- B) At least 1", "$6/2=3$ (indeed $1/4=0.25$). Answer: B"),
    ],
)
def test_conclusion_that_may_be_right_has_no_alarm(front, back):
    assert get_alarms(compile_test_card(back, front)) == []


@pytest.mark.parametrize(("letter", "expected"), [("B", "verified"), ("C", "wrong")])
def test_options_key_takes_ranges(letter, expected):
    options = ("Less than 20.5", "At least 20.5, but less than 21.5", "At least 21.5")
    assert get_worst_verdict(f"{letter}. $20+0.5^3(8)=21$", options=options) == expected


def test_substituted_operand_names_the_unused_number():
    card = compile_test_card(r"$7/\sqrt{81}=0.778$", "The deviation is 6, for 81 claims.")
    assert get_codes(card) == ["doubtful-number"]
    assert get_alarms(card) == ["7 is stated nowhere, while the question's 6 is not used"]


hundredths = st.integers(101, 499).map(lambda n: n / 100)


def assert_sound(front, back, is_true):
    card = compile_test_card(back, front)
    assert (get_alarms(card) == []) == is_true
    assert card.answer.status == ("consistent" if is_true else "unproved")


@given(
    statistic=hundredths,
    critical=hundredths,
    sign=st.sampled_from(["", "-"]),
    decision=st.sampled_from(
        [
            ("we reject $H_0$", True),
            ("the slope is significant", True),
            ("we fail to reject $H_0$", False),
            ("$H_0$ cannot be rejected", False),
            ("the slope is not statistically significant", False),
            ("there is no evidence that it matters", False),
        ]
    ),
)
def test_decision_is_verified_only_if_it_follows(statistic, critical, sign, decision):
    assume(statistic != critical)
    wording, rejects = decision
    front = f"Two-sided test: $t={sign}{statistic}$ and the critical value is {critical}. Decide."
    assert_sound(front, f"So {wording}.", rejects == (statistic > critical))


@given(
    left=hundredths,
    right=hundredths,
    comparison=st.sampled_from(
        [
            ("exceeds", float.__gt__),
            ("does not exceed", float.__le__),
            ("is less than", float.__lt__),
            ("is not below", float.__ge__),
            ("is at most", float.__le__),
        ]
    ),
)
def test_comparison_in_words_is_verified_only_if_it_holds(left, right, comparison):
    wording, holds = comparison
    expected = {"verified"} if holds(left, right) else {"wrong", "doubtful"}
    assert get_worst_verdict(f"Here {left} {wording} {right}.") in expected


@given(
    values=st.lists(hundredths, min_size=3, max_size=3, unique=True),
    index=st.integers(0, 2),
    criterion=st.sampled_from([("AIC", min), ("test MSE", min), ("AUC", max)]),
    is_table=st.booleans(),
)
def test_choice_is_verified_only_if_it_is_the_best(values, index, criterion, is_table):
    name, select_best = criterion
    pairs = [*zip("ABC", values, strict=True)]
    rows = "".join(f"\n| {model} | {value} |" for model, value in pairs)
    prose = " ".join(f"Model {model} has {name} {value}." for model, value in pairs)
    data = f"| Model | {name} |\n|---|---|{rows}" if is_table else prose
    back = f"We prefer Model {'ABC'[index]}."
    assert_sound(f"{data}\n\nWhich is best?", back, values[index] == select_best(values))


@given(
    centre=st.integers(20, 90),
    margin=st.integers(4, 9),
    errors=st.tuples(*[st.sampled_from([-3, 0, 3])] * 2),
)
def test_interval_is_verified_only_if_both_ends_match(centre, margin, errors):
    low, high = centre - margin + errors[0], centre + margin + errors[1]
    verdict = get_worst_verdict(rf"${centre}\pm{margin}$, so the interval is $({low}, {high})$.")
    assert verdict == ["verified", "wrong", "doubtful"][sum(map(bool, errors))]


@given(
    rows=st.lists(st.tuples(st.integers(2, 30), st.integers(2, 30)), min_size=3, max_size=5),
    error=st.integers(0, 3),
)
def test_cell_is_verified_only_if_its_heading_gives_it(rows, error):
    lines = (f"| {x} | {y} | {x * y + error * (not i)} |" for i, (x, y) in enumerate(rows))
    card = compile_test_card("| $x$ | $y$ | $xy$ |\n|---|---|---|\n" + "\n".join(lines))
    verdicts = [claim.verdict for claim in card.claims]
    assert verdicts == ["doubtful" if error else "verified"] + ["verified"] * (len(rows) - 1)


@given(first=hundredths, second=hundredths, third=hundredths, operator=st.sampled_from("+-*"))
def test_carried_error_is_never_proved(first, second, third, operator):
    """The first step is recomputed by a definition, and the second is not."""
    assume(third not in (1.0, 2.0, 3.0, 4.0))
    total = round(first + second, 2)
    result = {"+": total + third, "-": total - third, "*": total * third}[operator]
    back = f"$S={total}$, and ${total}{operator}{third}={result:.4f}$."
    front = f"Let $a={first}$ and $b={second}$. Find twice the sum."
    assume(abs(result - total) > 0.1)
    assert compile_test_card(back, front, given={"S": "a + b"}).answer.status != "proved"


@pytest.mark.parametrize("number", ["9" * 400, "0." + "0" * 400 + "1"], ids=["huge", "tiny"])
def test_number_outside_the_float_range_leaves_the_answer_unproved(number):
    card = compile_test_card(
        f"${number} + 0 = {number}$, and $17 \\times 3 = 51$.", "Find 5 values."
    )
    assert card.answer.status == "unproved"


@pytest.mark.parametrize(("result", "expected"), [("0.14", "verified"), ("0.41", "wrong")])
def test_probability_has_either_kind_of_bracket(result, expected):
    front = "Independent events have $P[C] = 0.4$ and $P[D] = 0.35$. Find the chance of both."
    assert get_worst_verdict(f"$P(C)P(D) = {result}$", front) == expected
