"""No false claim is verified, and no true claim is called wrong."""

import ast

import pytest

from scripts.soundness import check_card, check_kind
from tests.claims.generator import KINDS, generate_pair
from tests.claims.test_verdicts import read_cases
from tests.project import REPOSITORY

PAIR_COUNT = 20
# By kind: the minimum shares of true claims that are verified, and of false ones that are wrong.
FLOORS = {
    "arithmetic": (0.9, 0.8),
    "fractions": (0.9, 0.9),
    "functions": (0.8, 0.6),
    "scientific": (0.9, 0.7),
    "substitution": (0.8, 0.8),
    "inequalities": (0.9, 0.8),
    "conversions": (0.9, 0.6),
    "unit sums": (0.9, 0.8),
    "unit products": (0.9, 0.8),
    "temperatures": (0.9, 0.6),
    "percentages": (0.9, 0.8),
    "scales": (0.6, 0.5),
    "angles": (0.9, 0.8),
    "vectors": (0.9, 0.8),
    "matrices": (0.9, 0.9),
    "identities": (0.9, 0.6),
    "domains": (0.8, 0.1),
    "equations": (0.9, 0.7),
    "systems": (0.9, 0.7),
    "derivatives": (0.9, 0.9),
    "antiderivatives": (0.9, 0.9),
    "integrals": (0.6, 0.3),
    "limits": (0.6, 0.5),
    "sums": (0.8, 0.2),
    "normal": (0.9, 0.8),
    "discrete": (0.9, 0.8),
    "uniform": (0.9, 0.8),
    "exponential": (0.9, 0.9),
    "comparisons": (0.9, 0.9),
    "intervals": (0.3, 0.1),
}
# These depend on an inferred binding, so the second floor is for a warning.
INFERRED_FLOORS = {
    "regression": (0.9, 0.7),
    "criteria": (0.9, 0.5),
    "impurity": (0.9, 0.8),
    "autoregression": (0.9, 0.8),
    "samples": (0.9, 0.8),
    "test decisions": (0.9, 0.9),
    "model choices": (0.9, 0.9),
    # These rules only warn.
    "readings": (0, 0.8),
    "selections": (0, 0.9),
    "directions": (0, 0.9),
    "lookups": (0, 0.9),
}


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in INFERRED_FLOORS])
def test_generated_claims_get_sound_verdicts(kind):
    outcome = check_kind(kind, range(PAIR_COUNT))
    verified_floor, wrong_floor = FLOORS[kind]
    assert outcome.failures == []
    assert outcome.true_counts["verified"] >= verified_floor * PAIR_COUNT, outcome.undecided
    assert outcome.false_counts["wrong"] >= wrong_floor * PAIR_COUNT, outcome.undecided


@pytest.mark.parametrize("kind", INFERRED_FLOORS)
def test_inferred_bindings_verify_or_warn(kind):
    outcome = check_kind(kind, range(PAIR_COUNT))
    verified_floor, doubtful_floor = INFERRED_FLOORS[kind]
    assert outcome.failures == []
    assert (outcome.true_counts["doubtful"], outcome.false_counts["wrong"]) == (0, 0)
    assert outcome.true_counts["verified"] >= verified_floor * PAIR_COUNT, outcome.undecided
    assert outcome.false_counts["doubtful"] >= doubtful_floor * PAIR_COUNT, outcome.undecided


@pytest.mark.parametrize(("front", "back", "expected"), list(read_cases("soundness.txt")))
def test_adversarial_claim(front, back, expected):
    assert [check_card(f"{front} ||| {back}")] == expected


def test_generator_is_deterministic():
    assert all(generate_pair(kind, 7) == generate_pair(kind, 7) for kind in KINDS)


def test_generator_does_not_import_deckproof():
    paths = [*(REPOSITORY / "tests/claims/generator").glob("*.py")]
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]
    imports = [ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    assert imports
    assert [line for line in imports if "deckproof" in line or "tests.project" in line] == []
