"""Conditions, slices and elementwise operators, as `given`, `checks` and definitions parse them."""

import numpy as np
import pytest

from deckproof.claims.extract.chains import parse_equation, parse_expression
from deckproof.expr.conditions import is_condition, make_scalar_condition
from deckproof.expr.errors import EvaluationError
from deckproof.expr.evaluate import evaluate_tree
from deckproof.expr.formula import calculate
from deckproof.expr.scope import Binding, Scope, make_definition
from deckproof.expr.values import to_plain, to_value

DEFINITIONS = r"""
x = (1, 2, 3)
y = (3, 5, 4)
z_1 = (7, 8, 9)
\hat{y} = y - 1
A = ((1, 2), (3, 4))
a = 2
t = -1.87
d = (1 \text{ km}, 300 \text{ m})
large = y > 3
significant(z) = abs(z) > 1.96
step(z) = if(z = 0, 0, 1/z)
"""
SCOPE = Scope(
    dict(make_definition(*parse_equation(line)) for line in DEFINITIONS.strip().splitlines()),
    {"P(X>3)": Binding(to_value(5)), "E[X]": Binding(to_value(6)), "g[a]": Binding(to_value(7))},
)


def compute_value(source):
    return to_plain(evaluate_tree(parse_expression(source), SCOPE).value)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("x * y", 25),
        ("x .* y", [3, 10, 12]),
        (r"x \odot y + 1", [4, 11, 13]),
        ("2.*x", [2, 4, 6]),
        ("y ./ x", [3, 2.5, 4 / 3]),
        ("y / x", [3, 2.5, 4 / 3]),
        ("x[1:2] ./ d", [1, 20 / 3]),
        ("y^x", [3, 25, 64]),
        ("A .* A", [[1, 4], [9, 16]]),
        ("A.^2", [[1, 4], [9, 16]]),
        ("A^2", [[7, 10], [15, 22]]),
        ("sum(y .* ln(y ./ x))", 3 * np.log(3) + 5 * np.log(2.5) + 4 * np.log(4 / 3)),
        ("x!", [1, 2, 6]),
        ("dpois(x, y)", [3 * np.exp(-3), 12.5 * np.exp(-5), 64 / 6 * np.exp(-4)]),
        ("y[2:3]", [5, 4]),
        ("y[2:] - y[:len(y) - 1]", [2, -1]),
        ("y[2:3]^2", [25, 16]),
        ("y[2]", 5),
        ("y[a + 1]^2", 16),
        ("x[argmax(y)]", 2),
        ("z_1[2:3]", [8, 9]),
        (r"\hat{y}[1]", 2),
        ("cumsum(y)[2]", 8),
        ("(x + y)[1:2]", [4, 7]),
        ("A[:, 2]", [2, 4]),
        ("mean(x[y > 3])", 2.5),
        ("x[large]", [2, 3]),
        (r"\sum_{i=1}^{3} y[i]", 12),
        ("argmin(y)", 1),
        ("argmax(1, 7, 2)", 2),
        ("argmin(d)", 2),
        ("abs(t) < qt(0.975, 18)", 1),
        ("|t| > 2", 0),
        ("1 < a <= 2", 1),
        ("1 < a < 2", 0),
        ("a!=2", 0),
        ("0.1 + 0.2 = 0.3", 1),
        ("a > 3 and a > 4 or a = 2", 1),
        ("a > 3 and (a > 4 or a = 2)", 0),
        ("not a > 3 and not (t > 0)", 1),
        (r"a > 1 \land t < 0", 1),
        ("a = 2 or 1/(a - 2) > 0", 1),
        ("y > 3 and x < 3", [0, 1, 0]),
        ("sum(y >= 4)", 2),
        ("any(y > 4) and not all(y > 4)", 1),
        ("if(y > 3, x, 0)", [0, 2, 3]),
        ("step(0) + step(4)", 0.25),
        (r"d[2] < 0.5 \text{ km} and 2 \text{ km} > 1500 \text{ m}", 1),
        ("30% < 0.5", 1),
        # Notation that resembles an index or a comparison keeps its meaning.
        ("a[a + 1]^2", 18),
        ("(a + 1)[a + 2]", 12),
        ("a^2[a + 1]", 12),
        (r"\sum_{i=1}^{3}[x_i + 1] + \log_2[8]", 12),
        ("A[1, 2]", [5, 11]),
        ("P(X > 3) + E[X] + g[a]", 18),
        (r"\sqrt[3]{8}", 2),
    ],
)
def test_formula_has_value(source, expected):
    assert np.allclose(compute_value(source), expected, rtol=1e-12, atol=0)
    assert np.shape(compute_value(source)) == np.shape(expected)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("y[0:2]", "not within 1:3"),
        ("y[3:2]", "not within 1:3"),
        ("y[4]", "between 1 and 3"),
        ("y[1.5]", "whole number"),
        ("a[1:2]", "only a vector"),
        ("A[1:2]", "do not fit"),
        ("x[y > 9]", "no element"),
        ("x .* (1, 2)", "shapes"),
        ("x < (1, 2)", "shapes"),
        ("x ./ (x - 1)", "finite"),
        ("argmin(2, 1, 1)", "tie"),
        ("a and a > 1", "condition"),
        ("if(a > 1, 2)", "do not fit"),
        ("a <", "unexpected end"),
        (r"1 \text{ kg} < 2 \text{ m}", "kg"),
        ("(qnorm(0.9) - qnorm(0.9)) 10^15 < 1", "precision"),
        ("not " * 99 + "a > 1", "nested"),
    ],
)
def test_invalid_formula_raises(source, message):
    with pytest.raises(EvaluationError, match=message):
        compute_value(source)


@pytest.mark.parametrize("source", ["a < 1", "not a < 1", "large", "significant(t)", "any(large)"])
def test_condition_is_recognized(source):
    assert is_condition(parse_expression(source), SCOPE)


@pytest.mark.parametrize("source", ["a", "sum(large)", "if(a > 1, 2, 3)", "P(X > 3)", "1"])
def test_number_is_not_a_condition(source):
    assert not is_condition(parse_expression(source), SCOPE)


@pytest.mark.parametrize(
    ("source", "expected"), [("0 < x < y", 1), ("x > 1 or y < 4", 0), ("not x > 1", 1)]
)
def test_quantified_comparison_holds_for_every_element(source, expected):
    tree = make_scalar_condition(parse_expression(source), SCOPE)
    assert evaluate_tree(tree, SCOPE).value == expected


def test_calculate_has_the_same_language():
    assert calculate("if(n > 1, v[2:3] .* v[1:2], 0)", n=2, v=np.arange(3.0)).tolist() == [0, 2]
