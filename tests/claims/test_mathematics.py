"""What the cases in mathematics.txt cannot show: messages, limits, and sums made at random."""

import subprocess
import sys
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.project import compile_test_card, get_codes, get_fields, get_worst_verdict

coefficients = st.lists(st.integers(-9, 9).filter(bool), min_size=2, max_size=5)


def format_polynomial(values):
    return "".join(f"{value:+}x^{{{power}}}" for power, value in enumerate(values))


@settings(max_examples=30)
@given(coefficients, st.data())
def test_a_derivative_is_verified_and_any_other_coefficient_is_wrong(values, data):
    front = f"Differentiate ${format_polynomial(values)}$."
    slopes = [power * value for power, value in enumerate(values)][1:]
    assert get_worst_verdict(f"${format_polynomial(slopes)}$", front) == "verified"
    slopes[data.draw(st.integers(0, len(slopes) - 1))] += 1
    assert get_worst_verdict(f"${format_polynomial(slopes)}$", front) == "wrong"


@settings(max_examples=30)
@given(coefficients, st.integers(-4, 3), st.integers(1, 4))
def test_an_integral_equals_its_exact_value(values, low, width):
    ends = [
        sum(Fraction(v * x ** (p + 1), p + 1) for p, v in enumerate(values))
        for x in (low, low + width)
    ]
    top, bottom = (ends[1] - ends[0]).as_integer_ratio()
    integral = rf"\int_{{{low}}}^{{{low + width}}}({format_polynomial(values)})\,dx"
    assert get_worst_verdict(rf"${integral}=\frac{{{top}}}{{{bottom}}}$") == "verified"
    assert get_worst_verdict(rf"${integral}=\frac{{{top + 1}}}{{{bottom}}}$") == "wrong"


@settings(max_examples=30)
@given(st.integers(2, 40), st.integers(1, 99), st.integers(100, 999))
def test_a_solution_is_right_within_its_printed_rounding(a, b, c):
    front, root = f"Solve ${a}x+{b}={c}$.", (c - b) / a
    assert get_worst_verdict(f"$x={root:.3f}$", front) == "verified"
    assert get_worst_verdict(f"$x={1.1 * root + 0.537:.3f}$", front) == "wrong"


@pytest.mark.parametrize(
    ("front", "back", "message"),
    [
        ("Solve $3x-5=16$.", "$x=8$", "3x-5=16 gives x = 7, not 8"),
        ("Q", "$9\\times 12=108$\nAnswer: 180", "the working gives 108, not 180"),
        ("Q", "|a|b|\n|-|-|\n|x|4|\n|y|9|\n|Total|14|", "the column adds up to 13, not 14"),
        (
            "Expand $(x+1)^2$.",
            "$x^2+1$",
            "(x+1)^2 is not x^2+1: at x = 0.371 it is 1.87964, not 1.13764",
        ),
        ("Evaluate $\\lim_{x\\to0}1/x^2$.", "$0$", "\\lim_{x\\to0}1/x^2 is ∞, not 0"),
    ],
)
def test_a_finding_gives_the_right_value(front, back, message):
    assert [finding.message for finding in compile_test_card(back, front).findings] == [message]


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        (r"\int_1^\infty dx/x=\pi", "the integral does not converge"),
        (r"\sum_{k=1}^\infty 1/k=9", "the series does not converge"),
        (r"\int_0^1\int_0^1\int_0^1\int_0^1\int_0^1 xy\,dx\,dy\,dz\,du\,dv=1", "operations"),
        (r"\lim_{x\to\infty}e^{e^{e^x}}=1", "outside its domain"),
    ],
)
def test_what_does_not_converge_within_the_limits_is_unchecked(formula, reason):
    (claim,) = compile_test_card(f"${formula}$").claims
    assert (claim.verdict, reason in claim.reason) == ("unchecked", True)


def test_a_table_is_data_for_givens_checks_and_figures():
    table = "| Year | Paid loss ($) |\n|-|-|\n| 1 | 1,200 |\n| 2 | 1,800 |\n| Total | 3,000 |"
    figure = {"kind": "scatter", "x": "Year", "y": "Paid_loss"}
    card = compile_test_card(
        "1,500", table, given={"m": "mean(Paid_loss)"}, checks={"1,500": "m"}, figure=figure
    )
    assert [claim.verdict for claim in card.claims] == ["verified", "verified"]
    assert card.plots[0].data["line"] == [600, 600]


def test_a_deck_of_arithmetic_loads_no_library_that_it_does_not_need(project):
    project.write_cards(("Solve $2x=6$.", "$x=6/2=3$ and $(a+1)^2=a^2+2a+1$, so $P(Z<0)=0.5$"))
    program = (
        "import sys, deckproof; print(deckproof.check('.').tally.verified,"
        " {'scipy', 'pint', 'matplotlib'} & set(sys.modules))"
    )
    run = subprocess.run(
        [sys.executable, "-c", program], cwd=project.root, capture_output=True, text=True
    )
    assert run.stdout == "4 set()\n"


OPTIONS = ("$1/2$", "*one* third", "0.25")


@pytest.mark.parametrize(
    "back", ["B", "(b)", "**B.**", "Answer: B", "*one* third", "B) *one* third"]
)
def test_the_right_option_is_marked_and_spelled_out(back):
    note = get_fields(compile_test_card(back, options=OPTIONS))
    assert note["Front"].endswith(
        '<ol class="options" type="A"><li>\\(1/2\\)</li>'
        '<li class="right"><em>one</em> third</li><li>0.25</li></ol>'
    )
    assert note["Back"] == '<div class="choice"><strong>B.</strong> <em>one</em> third</div>'


def test_the_rest_of_the_back_follows_the_right_options():
    back = get_fields(compile_test_card("A, C\nBoth are over 0.2.", options=OPTIONS))["Back"]
    assert (back.count('class="choice"'), "Both are over 0.2." in back) == (2, True)


@pytest.mark.parametrize(
    ("back", "options"), [("D", OPTIONS), ("A lot", OPTIONS), ("A", ("x",)), ("A", ("x", "x"))]
)
def test_options_that_make_no_choice_are_refused(back, options):
    assert get_codes(compile_test_card(back, options=options)) == ["bad-value"]


def test_a_broken_formula_in_an_option_is_located(project):
    project.write_file(
        "source/c.yaml", "- front: Q\n  options:\n    - one\n    - $\\nosuch$\n  back: A\n"
    )
    assert [found.location.line for found in project.check().diagnostics] == [4]


def test_cards_that_differ_only_in_their_options_are_two_notes(project):
    cards = [
        {"front": "Which is prime?", "options": pair, "back": "A"}
        for pair in (["2", "4"], ["3", "9"])
    ]
    assert project.write_cards(*cards).check().diagnostics == []
    project.build()
    before = project.read_lock_entries()
    project.write_cards(*reversed(cards)).build()
    assert project.read_lock_entries() == before
    assert len({entry.front for entry in before}) == 2


@pytest.mark.parametrize(
    ("front", "back", "unproved"),
    [
        ("Solve $2x+3=11$", "$2x=11-3=8$\nAnswer: 8", "8"),
        ("What is the root of 49?", "$7\\times7=49$. Answer: 49", "49"),
        ("A field is 3 by 4. Area?", "$2(3+4)=14$ round it, and $3(4)=12$\nAnswer: 14", "14"),
        ("Solve $x^2-5x+6=0$", "$x^2-5x+6=(x-2)(x+3)$: $x=2$, $x=3$", "x^2-5x+6=(x-2)(x+3)"),
    ],
)
def test_what_holds_by_accident_is_not_verified(front, back, unproved):
    verified = [
        claim.text for claim in compile_test_card(back, front).claims if claim.verdict == "verified"
    ]
    assert (len(verified) > 0, unproved in verified) == (True, False)
