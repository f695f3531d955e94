import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deckproof.expr.errors import EvaluationError
from deckproof.expr.formula import calculate
from deckproof.expr.library import CALLABLES, FUNCTIONS, FUNCTIONS_BY_TOPIC
from deckproof.expr.library.operators import OPERATORS

VALUES = {
    "sqrt([4, 2.25])": [2, 1.5],
    "cbrt(-27)": -3,
    "exp(1)": 2.718281828,
    "ln(10)": 2.302585093,
    "log(8, 2)": 3,
    "lg(1000)": 3,
    "sin(pi/6)": 0.5,
    "cos(pi/3)": 0.5,
    "tan(pi/3)": 3**0.5,
    "cot(pi/3)": 3**-0.5,
    "sec(pi/3)": 2,
    "csc(pi/6)": 2,
    "arcsin(0.5)": math.pi / 6,
    "arccos(0.5)": math.pi / 3,
    "arctan(1)": math.pi / 4,
    "sinh(ln(2))": 0.75,
    "cosh(ln(2))": 1.25,
    "tanh(ln(2))": 0.6,
    "abs([-1, 2])": [1, 2],
    "floor([0.29 * 100, -1.5])": [29, -2],
    "ceil(1.2)": 2,
    "round([2.5, -0.125], 2)": [2.5, -0.13],
    "round(2.5)": 3,
    "factorial(5)": 120,
    "binom(5, 2)": 10,
    "perm(5, 2)": 20,
    "gcd(12, 18, 8)": 2,
    "lcm(4, 6, 10)": 60,
    "min(3, 1, 2)": 1,
    "max([3, 5, 4])": 5,
    "len([[1, 2], [3, 4], [5, 6]])": 3,
    "repeat(2, 3)": [2, 2, 2],
    "concat([1, 2], 3)": [1, 2, 3],
    "row([[1, 2], [3, 4]], 2)": [3, 4],
    "column([[1, 2], [3, 4]], 2)": [2, 4],
    "norm([3, 4])": 5,
    "det([[1, 2], [3, 4]])": -2,
    "trace([[1, 2], [3, 4]])": 5,
    "diag(1, 2)": [[1, 0], [0, 2]],
    "diag([[1, 2], [3, 4]])": [1, 4],
    "eigenvalues([[2, 1], [1, 2]])": [3, 1],
    "eigenvector([[2, 1], [1, 2]], 2)": [0.5**0.5, -(0.5**0.5)],
    "singular_values([[0, 2], [-3, 0]])": [3, 2],
    "sum([[1, 2], [3, 4]])": [4, 6],
    "cumsum(1, 2, 3)": [1, 3, 6],
    "mean(1, 2, 6)": 3,
    "median(1, 2, 6, 9)": 4,
    "var(1, 2, 6)": 7,
    "std(1, 3, 5)": 2,
    "arccot(-1) + arcsec(2) + arccsc(2)": 3.926990817,
    "coth(1) + sech(1) + csch(1)": 2.812007687,
    "arcsinh(1) + arccosh(2) + arctanh(0.5)": 2.747637628,
    "arccoth(2) + arcsech(0.5) + arccsch(1)": 2.747637628,
    "annuity(2, 0.25)": 1.44,
    "annuity(1, 0.21, 2)": (1 / 1.1 + 1 / 1.21) / 2,
    "annuity_due(2, 0.25)": 1.8,
    "annuity_continuous(1, e - 1)": 0.632120559,
    "annuity_increasing(2, 0.25)": 2.08,
    "annuity_decreasing(2, 0.25)": 2.24,
    # Each from its closed form.
    "[dnorm(1, 1, 2), pnorm(3, 1, 2), qnorm(0.5, 7)]": [0.199471140, 0.841344746, 7],
    "[dt(0, 1), pt(1, 1), qt(0.75, 1)]": [0.318309886, 0.75, 1],
    "[dchisq(0, 2), pchisq(ln(4), 2), qchisq(0.5, 2)]": [0.5, 0.5, 1.386294361],
    "[df(1, 2, 2), pf(3, 2, 2), qf(0.8, 2, 2)]": [0.25, 0.75, 4],
    "[dbinom(1, 3, 0.2), pbinom(1, 3, 0.2), qbinom(0.9, 3, 0.2)]": [0.384, 0.896, 2],
    "[dpois(2, 1) e, ppois(1, 1) e, qpois(0.8, 1)]": [0.5, 2, 2],
    "[dexp(0, 4), pexp(ln(2) / 4, 4), qexp(1 - 1/e, 4)]": [4, 0.5, 0.25],
    "[dgamma(0.5, 2, 2) e, pgamma(1, 2) e, qgamma(1 - 2/e, 2, 2)]": [2, 0.718281828, 0.5],
    "[dbeta(0.25, 2, 1), pbeta(0.5, 2, 1), qbeta(0.09, 2, 1)]": [0.5, 0.25, 0.3],
    "[dunif(3, 2, 6), punif(3, 2, 6), qunif(0.5, 2, 6)]": [0.25, 0.25, 4],
    "[dgeom(0, 0.2), pgeom(1, 0.2), qgeom(0.3, 0.2)]": [0.2, 0.36, 1],
    "[dnbinom(1, 2, 0.2), pnbinom(1, 2, 0.2), qnbinom(0.1, 2, 0.2)]": [0.064, 0.104, 1],
    "[dhyper(2, 3, 2, 2), phyper(0, 3, 2, 2), qhyper(0.5, 3, 2, 2)]": [0.3, 0.1, 1],
    "[dlnorm(1), plnorm(e, 1, 3), qlnorm(0.5, 2, 3)]": [0.398942280, 0.5, 7.389056099],
    "pvar(1, 2, 6)": 14 / 3,
    "pstd(1, 5)": 2,
    "descending([1, 6, 3])": [6, 3, 1],
    "cov([1, 2, 3], [2, 4, 9])": 3.5,
    "corr([[1, 3], [2, 1], [3, 2]])": [[1, -0.5], [-0.5, 1]],
    "Phi(1.959963985)": 0.975,
    r"\Phi^{-1}(0.975)": 1.959963985,
    "components_for([1, 6, 3], 0.9)": 2,
    "kaiser([2.5, 1, 0.5])": 1,
    "loading_vectors([[1, 0], [0, 2]])": [[0, 1], [1, 0]],
    "acf([1, 2, 6])": [-1 / 14, -6 / 14],
    "first_differences([1, 2, 6])": [1, 4],
    "exponential_smoothing([12, 15], 0.4, 10)": [10.8, 12.48],
    "moving_averages([1, 2, 6], 2)": [1.5, 4],
    "integers_until(3)": [1, 2, 3],
    "last_element([1, 2, 6])": 6,
    "gini_index([[3, 1], [2, 0]])": [0.375, 0],
    "cross_entropy([[1, 1], [2, 0]])": [math.log(2), 0],
    "classification_error([5, 3, 2])": 0.5,
    "weighted_mean([1, 5], [3, 1])": 2,
    "node_sizes([[3, 1], [2, 0]])": [4, 2],
    "parent_node([[3, 1], [2, 0]])": [5, 1],
    "child_nodes([[5, 1], [3, 1], [2, 0]])": [[3, 1], [2, 0]],
    "distance_matrix([[0, 0], [3, 4]], 1)": [[0, 7], [7, 0]],
    "above_diagonal([[0, 2, 6], [2, 0, 5], [6, 5, 0]])": [2, 6, 5],
    "cluster_means([[0, 0], [2, 4], [9, 9]], [1, 1, 2])": [[1, 2], [9, 9]],
    "within_squares([[0, 0], [2, 4], [9, 9]], [1, 1, 2])": [10, 0],
    "single_linkage([[0, 2, 6], [2, 0, 5], [6, 5, 0]], [1, 1, 2])": 5,
    "complete_linkage([[0, 2, 6], [2, 0, 5], [6, 5, 0]], [1, 1, 2])": 6,
    "single_heights([[0, 2, 6], [2, 0, 5], [6, 5, 0]])": [2, 5],
    "complete_heights([[0, 2, 6], [2, 0, 5], [6, 5, 0]])": [2, 6],
    "average_heights([[0, 2, 6], [2, 0, 5], [6, 5, 0]])": [2, 5.5],
    "average_linkage([[0, 2, 6], [2, 0, 5], [6, 5, 0]], [1, 1, 2])": 5.5,
    # Notation.
    r"3 \pm 1": [2, 4],
    r"(1, 0, 0) \times (0, 1, 0)": [0, 0, 1],
    "(1, 2) (3, 4)^T": [[3, 4], [6, 8]],
    "[[1, 1], [0, 1]]^{-2}": [[1, -2], [0, 1]],
    "2^{(1, 3)}": [2, 8],
    "(-8)^{1/3}": -2,
    "|(3, 4)|": 5,
    r"\prod_{k=2}^4 k": 24,
    r"\sin 30^\circ": 0.5,
}


@pytest.mark.parametrize(("text", "expected"), VALUES.items())
def test_value(text, expected):
    assert np.shape(calculate(text)) == np.shape(expected)
    assert np.allclose(calculate(text), expected, rtol=1e-8, atol=0)


def test_every_function_has_a_value_above():
    declared = {function.names[0] for topic in FUNCTIONS_BY_TOPIC.values() for function in topic}
    assert declared - set(re.findall(r"(\w+)\(", " ".join(VALUES))) == set()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("1/0", "divides by zero"),
        ("ln(0)", "outside its domain"),
        ("sqrt(-1)", "outside its domain"),
        ("binom(5)", r"binom\(n, k\)"),
        ("factorial(2.5)", "whole number"),
        ("det([1, 2])", "matrix is needed"),
        ("[1, 2] + [1, 2, 3]", "shapes"),
        ("[[1, 2], [2, 4]]^{-1}", "singular"),
        ("eigenvalues([[0, 1], [-1, 0]])", "not real"),
        ("eigenvector(diag(1, 1))", "repeated"),
        ("1e308 * 10 + 0.5", "outside the floating-point range"),
        ("y", "`y` has no value"),
    ],
)
def test_no_value(text, reason):
    with pytest.raises(EvaluationError, match=reason):
        calculate(text)


ARGUMENTS = "0 1 -1 2 7 0.5 -2.5 1e300 1e-300 10^{400} [1,2] [0,0] [1,2,3] [[1,2],[3,4]]".split()
ARGUMENTS += [
    "[[0,0],[0,0]]",
    "[[1,2,3],[4,5,6]]",
    "[[1],[2]]",
    r"\begin{pmatrix}1\\2\end{pmatrix}",
]
arguments = st.lists(st.sampled_from(ARGUMENTS), min_size=1, max_size=4)


def has_value_or_says_why(text):
    try:
        value = calculate(text)
    except EvaluationError as unknown:
        return bool(str(unknown))
    return isinstance(value, int) or bool(np.isfinite(value).all())


@given(st.lists(st.tuples(st.sampled_from(sorted(FUNCTIONS)), arguments), min_size=20, max_size=20))
def test_no_argument_crashes_a_function(calls):
    for name, values in calls:
        assert has_value_or_says_why(f"{name}({', '.join(values)})")


@pytest.mark.parametrize(
    "form", ["A+B", "A*B", "A×B", "A/B", "A^{B}", "A±B", r"\sqrt[A]{B}", "|A|B^T"]
)
def test_no_operand_crashes_an_operator(form):
    for a in ARGUMENTS:
        for b in ARGUMENTS:
            assert has_value_or_says_why(form.replace("A", f"({a})").replace("B", f"({b})"))


def test_a_bug_in_a_function_is_a_crash(monkeypatch):
    monkeypatch.setitem(CALLABLES, "+", lambda *terms: OPERATORS["+"](*terms, None))
    with pytest.raises(TypeError):
        calculate("1 + 2")
