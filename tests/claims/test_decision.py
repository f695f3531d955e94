"""Direct tests of `decide_verdict` and of the relations, the only code that can prove a claim."""

import ast

import pytest
from flint import arb

from deckproof.claims.compare.relations import (
    apply_percentage_rule,
    satisfies_exactly,
    satisfies_relation,
)
from deckproof.claims.verdict import VERDICTS, Evidence, Explanation, Outcome, decide_verdict
from deckproof.expr.errors import EvaluationError
from deckproof.expr.scope import BindingSource
from deckproof.expr.syntax.tokens import Relation
from tests.expr.test_intervals import evaluate_text
from tests.project import REPOSITORY

HOLDS, FAILS, UNDECIDED = Outcome
STATED, INFERRED, AMBIGUOUS = BindingSource
AMBIGUITY = "a symbol in it has more than one value or meaning on this card"


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        (Evidence(HOLDS), ("verified", "", None)),
        (Evidence(HOLDS, source=INFERRED), ("verified", "", None)),
        (Evidence(HOLDS, caveat="circular"), ("unchecked", "circular", None)),
        (Evidence(FAILS, caveat="a label"), ("unchecked", "a label", None)),
        (Evidence(FAILS, source=AMBIGUOUS), ("unchecked", AMBIGUITY, None)),
        (Evidence(FAILS, explanation=Explanation("scale")), ("doubtful", "scale", "warning")),
        (Evidence(FAILS, explanation=Explanation("digit", True)), ("doubtful", "digit", "note")),
        (
            Evidence(FAILS, source=INFERRED),
            ("doubtful", "the meaning of a symbol in it is inferred", "warning"),
        ),
        (Evidence(FAILS, discrepancy="in kg", source=STATED), ("wrong", "in kg", "error")),
        (Evidence(FAILS), ("wrong", "no rounding and no other convention explains it", "error")),
    ],
)
def test_decision_follows_from_evidence(evidence, expected):
    assert decide_verdict(evidence, is_asserted=True) == expected


def test_false_claim_in_a_question_is_doubtful():
    expected = "doubtful", "a question may be false on purpose", "warning"
    assert decide_verdict(Evidence(FAILS), is_asserted=False) == expected


def test_undecided_outcome_is_unchecked_without_a_caveat():
    assert decide_verdict(Evidence(UNDECIDED), is_asserted=True).verdict == "unchecked"


def test_evidence_from_a_caveat_is_undecided():
    assert Evidence.from_caveat(ValueError("no value"), 2) == Evidence(
        UNDECIDED, 2, caveat="no value"
    )


def test_first_caveat_is_kept():
    assert Evidence(HOLDS).add_caveat(None) == Evidence(HOLDS)
    assert Evidence(HOLDS).add_caveat("first").add_caveat("second").caveat == "first"


def find_constructions(node, owner=""):
    """Yield the enclosing function of each `Decision(…)` and each verdict used as a value."""
    owner = node.name if isinstance(node, ast.FunctionDef) else owner
    match node:
        case ast.Call(ast.Name("Decision") | ast.Attribute(attr="Decision")):
            yield owner
        case ast.keyword("verdict", value) if not isinstance(value, ast.Name | ast.Attribute):
            yield owner
        case ast.Constant(value) if (
            owner and value in VERDICTS and value != "unchecked"
        ):  # also a card key
            yield owner
        case ast.Compare() | ast.Subscript():  # These only read a verdict.
            return
    for child in ast.iter_child_nodes(node):
        yield from find_constructions(child, owner)


def test_only_decide_verdict_constructs_a_verdict():
    # mutmut runs the tests in a copy of the repository that has a function for each mutant.
    package = (REPOSITORY.parent if REPOSITORY.name == "mutants" else REPOSITORY) / "deckproof"
    owners = {
        (path.relative_to(package).as_posix(), owner)
        for path in package.rglob("*.py")
        for owner in find_constructions(ast.parse(path.read_bytes()))
    }
    assert owners == {("claims/verdict.py", "decide_verdict")}


def is_satisfied(left, relation, right):
    result = evaluate_text(right)
    calculation = apply_percentage_rule(evaluate_text(left), result)
    return satisfies_relation(calculation.value, Relation(relation), result, calculation)


@pytest.mark.parametrize(
    ("relation", "expected"),
    [
        ("=", [False, True, False]),
        ("≈", [False, True, False]),
        ("≠", [True, False, True]),
        ("<", [True, False, False]),
        ("≤", [True, True, False]),
        (">", [False, False, True]),
        ("≥", [False, True, True]),
    ],
)
def test_relation_on_exact_numbers(relation, expected):
    assert [is_satisfied(left, relation, "2") for left in "123"] == expected


@pytest.mark.parametrize(
    ("left", "relation", "true_right", "false_right"),
    [
        ("2/3", "=", "0.667", "0.666"),
        ("2/3", "<", "0.667", "0.666"),
        ("2991", "≈", "3000", "3100"),
        ("(1, 2)", "=", "(1, 2)", "(1, 3)"),
        ("(1/3, 2/3)", "=", "(0.33, 0.67)", "(0.33, 0.66)"),
        ("(1/3, -2/3)", "=", "(0.33, -0.67)", "(0.34, -0.67)"),
        ("(2991, 1)", "≈", "(3000, 1)", "(3100, 1)"),
        ("(1/3, 1)", "=", "(2/6, 1)", "(0.66/2, 1)"),
        # An estimate without decimals is within 2%.
        ("102", "≈", "10^2", "99 + 0"),
        ("98", "≈", "10^2", "101 + 0"),
        ("π", "≈", "22/7", "3.2 + 0"),
        ("(1/3, 1)", "=", "(0.33, 1)", "(0.32 + 0.01, 1)"),
        ("-2/3", "=", "-0.67", "-abs(0.66)"),
        ("1/3", "=", "2/6", "3333/9999 + 1/10^9"),
        # A step may round a part of the calculation, or have one long decimal of its own.
        ("200 e^(-0.05)", "=", "200 × 0.9512", "200 × 0.9513"),
        ("200 e^(-0.05) + e", "=", "200 × 0.95 + 2.7", "200 × 0.96 + 2.7"),
        ("200 × (2/7)", "=", "200 × 29%", "200 × 28%"),
        ("1/3 + 0.326", "=", "0.33 + 0.326", "0.34 + 0.326"),
        ("1/3 + 1/7", "=", "2 × 0.238", "2 × 0.24"),
        ("1/3 + 1/7", "=", "0.333 + 0.143", "0.222 + 0.254"),
        ("1782^12 + 1841^12", "≈", "1922^12", "1900^12"),
        ("1782^12 + 1841^12", "≠", "1922^12", "1841^12 + 1782^12"),
        ("1/3 + 0.25", "=", "0.33 + 0.25", "0.25 + 0.25"),
        ("1.23 + 1.232 × 0", "=", "1.23 + 0", "1.232 + 0"),
        ("2 × 1.234 + 0.0004", "=", "2 × 1.2342", "2 × 1.234 + 0"),
        ("2.4 × 3", "=", "7.2 × 1", "2 × 3"),
        ("0.331 × 0 + 1/3", "=", "0 + 0.333", "0 + 0.331"),
        ("1/3 + 0.12345 × 100", "=", "0.33 + 12.345", "0.3 + 12.345 + 1"),
        ("1/3 + 1/7", "=", "(33.3 + 14.3)/100", "(33.4 + 14.2)/100"),
        ("∑_{k=1}^{3} k/7", "=", "2 × 0.4286", "2 × 0.4287"),
        ("2 × 1.234 + 0.0001", "=", "2 × 1.234 + 1/10000", "2 × 1.234"),
        # A factor of 100 turns a ratio into a percentage.
        ("3/20 × 100", "=", "15%", "1500%"),
        ("100 × 3/20", "=", "15%", "1500%"),
        ("-(3/20 × 100)", "=", "-15%", "-1500%"),
        ("3/20 × 100", "=", "15", "0.15"),
        ("3%/20% × 100", "=", "15%", "1500%"),
        ("0.15 × 100", "=", "15%", "1500%"),
        ("3/100", "=", "3%", "300%"),
        ("3/(20/100)", "=", "15%", "1500%"),
        ("20% × 100", "=", "2000%", "20%"),
        ("100", "=", "10000%", "100%"),
        ("2 × 100", "=", "100 × 200%", "1 × 200%"),
    ],
)
def test_relation_separates_true_from_false_result(left, relation, true_right, false_right):
    assert is_satisfied(left, relation, true_right)
    assert not is_satisfied(left, relation, false_right)


def test_vectors_differ_if_one_cell_differs():
    assert is_satisfied("(1, 2)", "≠", "(1, 3)")


def test_imprecise_value_is_compared_with_the_printed_interval():
    assert satisfies_relation(arb(1.5, 0.001), Relation.EQUAL, evaluate_text("1.5"))


def test_each_cell_of_a_list_is_a_printed_number():
    value, result = evaluate_text("(1/3, 2/3)").value, evaluate_text("(0.33, 0.67)")
    assert satisfies_relation(value, Relation.EQUAL, result)


def test_integer_in_a_step_is_exact():
    assert not is_satisfied("1782^12 + 1841^12", "=", "1922^12")


@pytest.mark.parametrize("relation", ["=", "<"])
def test_different_shapes_are_an_error(relation):
    with pytest.raises(EvaluationError, match=r"^the shapes do not match$"):
        is_satisfied("(1, 2)", relation, "(1, 2, 3)")


@pytest.mark.parametrize("relation", ["<", ">", "≠"])
def test_overlapping_error_bounds_do_not_refute_a_strict_relation(relation):
    left, right = (evaluate_text(text).value for text in ("sqrt(2) + 10^(-100)", "sqrt(2)"))
    with pytest.raises(EvaluationError, match="precision"):
        satisfies_exactly(left, Relation(relation), right)
