"""Only the result of a calculation or of a check has a safe fix."""

import pytest

from deckproof.core.diagnostics import Applicability
from tests.project import compile_test_card

SUM = "What is the total of 812 and 437?"
ANOVA = """| Source | SS | df | MS |
|---|---|---|---|
| Regression | 492 | 4 | 132 |
| Error | 200 | 25 | 8 |"""


def get_applicability(back, front, **keys):
    (finding,) = compile_test_card(back, front, **keys).findings
    return finding.fix.applicability


@pytest.mark.parametrize(
    ("back", "checks"), [("$812 + 437 = 1294$", {}), ("It is 1294.", {"1294": "812 + 437"})]
)
def test_typo_in_a_result_is_safe_to_fix(back, checks):
    assert get_applicability(back, SUM, checks=checks) is Applicability.SAFE


@pytest.mark.parametrize(
    ("front", "back", "notation"),
    [
        (SUM, "$812 + 437 = 1249$\n\n**Answer:** 1294", ()),
        (SUM, "$812 + 437 = 1249$, so $\\boxed{1294}$", ()),
        (SUM, "$812 + 437 = 1249$. So the total is 1294.", ()),
        ("What share is 189 of 1000?", "$189/1000 = 0.189$, or 19.8%.", ()),
        ("Show the ANOVA table.", ANOVA, ()),
        (
            "A regression has RSS = 247 and TSS = 1000. Find $R^2$.",
            "$R^2 = 0.735$",
            ("regression",),
        ),
        ("The eigenvalues are 7.53 and 2.47. Find $PVE_1$.", "$PVE_1 = 0.735$", ("pca",)),
    ],
    ids=["marked", "boxed", "prose", "restatement", "cell", "notation", "notation equation"],
)
def test_typo_in_any_other_number_is_not_safe_to_fix(front, back, notation):
    assert get_applicability(back, front, notation=notation) is Applicability.UNSAFE
