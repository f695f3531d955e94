"""Direct tests of printed intervals and of numbers with error bounds, at their boundaries."""

import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, fmpq

from deckproof.claims.extract.chains import parse_expression
from deckproof.expr import intervals, numbers
from deckproof.expr.errors import EvaluationError, LimitExceededError
from deckproof.expr.evaluate import evaluate_tree
from deckproof.expr.formatting import format_value
from deckproof.expr.intervals import Interval
from deckproof.expr.scope import Binding, Scope
from deckproof.expr.syntax.tokens import Relation


def evaluate_text(text, **bindings):
    return evaluate_tree(parse_expression(text), Scope(bindings=bindings))


def parse_rationals(text):
    return tuple(fmpq(*Fraction(word).as_integer_ratio()) for word in text.split())


@pytest.mark.parametrize(
    ("text", "relation", "expected"),
    [
        ("0.125", "=", "0.1245 0.1255"),
        ("0.125", "≈", "0.1245 0.1255"),
        ("1.50", "≈", "1.495 1.505"),
        ("-2.5", "=", "-2.55 -2.45"),
        ("62.5%", "=", "0.6245 0.6255"),
        ("3.0 × 10^8", "=", "2.95e8 3.05e8"),
        ("2.5 kg", "=", "2.45 2.55"),
        ("0.66...", "=", "0.655 0.67"),
        ("-0.66...", "=", "-0.67 -0.655"),
        ("0.66...%", "=", "0.00655 0.0067"),
        ("0", "=", "0 0"),
        ("0", "≈", "-0.5 0.5"),
        ("0.0", "=", "0 0"),
        ("0.00", "=", "-0.005 0.005"),
        ("0.1", "=", "0.05 0.15"),
        ("4", "=", "4 4"),
        ("4", "≈", "3.5 4.5"),
        ("1", "≈", "0.5 1.5"),
        ("12", "=", "11.76 12.24"),
        ("33", "=", "32.5 33.5"),
        ("10", "=", "9.99 10.01"),
        ("3000", "=", "2999.5 3000.5"),
        ("3000", "≈", "2500 3500"),
        ("3100", "≈", "3050 3150"),
        ("100", "≈", "75 125"),
    ],
)
def test_interval_of_printed_number(text, relation, expected):
    printed = intervals.find_printed_number(evaluate_text(text))
    assert printed.get_interval(Relation(relation)) == parse_rationals(expected)


@pytest.mark.parametrize("text", ["1 + 2", "2 × 3", "1/2", "(1, 2)", "-(1, 2)", "π"])
def test_calculation_is_not_a_printed_number(text):
    assert intervals.find_printed_number(evaluate_text(text)) is None


def test_printed_number_records_percent_sign_and_step():
    percentage = evaluate_text("-62.5%")
    ignored = percentage.toggle(*percentage.open_interpretations)
    sides = percentage, ignored, evaluate_text("-62.5"), evaluate_text("6.25 × 10^4")
    printed = [*map(intervals.find_printed_number, sides)]
    assert [number.is_percent for number in printed] == [True, False, False, False]
    assert tuple(number.step for number in printed) == parse_rationals("0.001 0.1 0.1 100")


def test_interval_is_closed():
    interval, points = Interval(fmpq(1), fmpq(2)), parse_rationals("0.999999 1 2 2.000001")
    assert [*map(interval.contains, points)] == [False, True, True, False]
    assert [interval.overlaps(Interval(x, x)) for x in points] == [False, True, True, False]
    assert [*map(Interval(fmpq(1), fmpq(1)).contains, points)] == [False, True, False, False]


def test_interval_rejects_a_number_with_a_wide_error_bound():
    interval = Interval(fmpq(1), fmpq(3, 2))
    assert interval.contains(arb(1.25, 0.04))
    with pytest.raises(EvaluationError, match="precision"):
        interval.contains(arb(1.25, 0.06))


def test_uncertainties_of_literals_add_up():
    evaluation = evaluate_text("1.5 - 2 × 0.25")
    first, _, second = evaluation.literals
    perturbations = [
        intervals.perturb_literal(first),
        intervals.perturb_literal(second, may_be_truncated=True),
    ]
    expected = [parse_rationals("0.93 1.06")]
    assert intervals.propagate_uncertainty(evaluation, perturbations) == expected


def test_symbols_after_a_rounded_symbol_are_perturbed():
    rounded = Binding(fmpq(3), uncertainty=fmpq(1, 2))
    evaluation = evaluate_text("a + b", a=rounded, b=rounded)
    assert [name for name, _, _ in intervals.perturb_symbols(evaluation)] == ["a", "b"]


def test_perturbation_outside_the_domain_is_skipped():
    evaluation = evaluate_text("1/2")
    perturbations = [(evaluation.literals[1].start, fmpq(0), fmpq(4))]
    assert intervals.propagate_uncertainty(evaluation, perturbations) == [
        parse_rationals("1/4 1/2")
    ]


def test_only_rounded_symbols_are_perturbed():
    half, vector = fmpq(1, 2), np.array([1.0, 2.0])
    evaluation = evaluate_text(
        "a × v × b",
        a=Binding(fmpq(2)),
        v=Binding(vector, uncertainty=half),
        b=Binding(fmpq(3), uncertainty=half),
    )
    *cells, scalar = intervals.perturb_symbols(evaluation)
    assert scalar == ("b", *parse_rationals("2.5 3.5"))
    assert [(name, low.tolist(), high.tolist()) for name, low, high in cells] == [
        ("v", [0.5, 2], [1.5, 2]),
        ("v", [1, 1.5], [1, 2.5]),
    ]


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        (fmpq(1), 1 + fmpq(1, 10**200), -1),
        (arb(2).sqrt() + fmpq(1, 10**60), arb(2).sqrt(), 1),
        (arb(2).sqrt() ** 2, fmpq(2), 0),
        (numbers.to_ball(0.1 + 0.2), fmpq(3, 10), 0),
        (numbers.to_ball(1 + 1e-11), fmpq(1), 1),
        (numbers.to_ball(1.0, 1e-6), 1 + fmpq(1, 2_000_000), 0),
        (numbers.to_ball(1000 + 1e-10), fmpq(1000), 0),
        (arb(0, 1e-10), fmpq(0), 0),
    ],
)
def test_comparison_uses_error_bounds(left, right, expected):
    assert numbers.compare_numbers(left, right) == expected
    assert numbers.compare_numbers(right, left) == -expected


@pytest.mark.parametrize(
    ("ball", "number"),
    [
        (arb(1, 2e-5), fmpq(1)),
        (arb(1e-3, 2e-8), fmpq(1, 1000)),
        (arb(10**6, 0.02), fmpq(10**6)),
        (arb(0, 2e-9), fmpq(0)),
        (arb(0, 1e-10), fmpq(1, 10**11)),
    ],
)
def test_imprecise_ball_equals_nothing(ball, number):
    for pair in (ball, number), (number, ball):
        with pytest.raises(EvaluationError, match="precision"):
            numbers.compare_numbers(*pair)


def test_error_bound_of_a_float_is_relative():
    ball = numbers.to_ball(1000.0, 1e-9)
    assert (ball.mid(), float(ball.rad())) == (1000, pytest.approx(2e-9, rel=1e-6, abs=0))


def test_float_is_the_decimal_that_it_prints_as():
    assert numbers.to_rational(0.1) == numbers.to_rational(Fraction(1, 10)) == fmpq(1, 10)
    with pytest.raises(LimitExceededError):
        numbers.to_rational(math.inf)


def test_conversion_to_float():
    values = fmpq(1, 4), arb(1e-12, 1e-10), arb(1000, 1e-3), fmpq(0)
    assert [*map(numbers.to_float, values)] == [0.25, 0, 1000, 0]
    for number in fmpq(10**400), fmpq(1, 10**400):
        with pytest.raises(LimitExceededError, match="floating-point range"):
            numbers.to_float(number)
    with pytest.raises(EvaluationError, match="cancellation"):
        numbers.to_float(arb(1e-3, 1e-7))


def test_long_rational_becomes_a_ball_and_long_integer_is_an_error():
    longest = 2**numbers.MAX_BIT_LENGTH - 1
    assert numbers.require_finite(fmpq(longest)) == longest
    ball = numbers.require_finite(fmpq(longest + 1, 3))
    assert isinstance(ball, arb)
    assert ball.overlaps(arb(longest) / 3)
    with pytest.raises(LimitExceededError, match="bits"):
        numbers.require_finite(fmpq(longest + 1))
    with pytest.raises(EvaluationError, match="domain"):
        numbers.require_finite(arb(-1).sqrt())


def test_only_a_ball_can_be_infinite():
    assert [*map(numbers.is_infinite, (arb.neg_inf(), arb(1), fmpq(1)))] == [True, False, False]


@pytest.mark.parametrize(
    ("number", "integer", "floor"),
    [
        (fmpq(3), 3, 3),
        (fmpq(-5, 2), None, -3),
        (arb(3).sqrt() ** 2, 3, 3),
        (arb(3).sqrt(), None, 1),
        (arb(10**20), 10**20, 10**20),
        (arb(2.5, 1e-3), None, 2),
    ],
)
def test_integer_and_floor(number, integer, floor):
    assert (numbers.find_integer(number), numbers.round_down(number)) == (integer, floor)


@pytest.mark.parametrize("ball", [arb(3, 1e-8), arb(2) ** (numbers.MAX_BIT_LENGTH + 1)])
def test_imprecise_or_huge_ball_has_no_floor(ball):
    assert numbers.find_integer(ball) is None
    with pytest.raises(LimitExceededError, match="rounded"):
        numbers.round_down(ball)


def test_integer_of_more_than_30_digits_is_formatted_in_scientific_notation():
    assert format_value(fmpq(10**30 - 1)) == "9" * 30
    assert format_value(fmpq(-(2**200))) == "-1.60694e+60"
