import re
from pathlib import Path

import pytest

from deckproof.core.diagnostics import Applicability, FieldSpan
from tests.project import compile_test_card, get_codes, get_worst_verdict


def read_cases(file):
    expected = None
    for line in Path(__file__).with_name(file).read_text("utf-8").splitlines():
        if line.startswith("["):
            expected = re.findall(r"\w+", line)
        elif line and not line.startswith("#"):
            front, _, back = line.replace("⏎", "\n").rpartition(" ||| ")
            yield pytest.param(front or "Question", back, expected, id=line)


@pytest.mark.parametrize(("front", "back", "expected"), list(read_cases("cases.txt")))
def test_verdict(front, back, expected):
    assert [claim.verdict for claim in compile_test_card(back, front).claims] == expected


@pytest.mark.parametrize(("front", "back", "expected"), list(read_cases("mathematics.txt")))
def test_worst_verdict(front, back, expected):
    found = {claim.verdict for claim in compile_test_card(back, front).claims}
    assert [next((v for v in ("wrong", "doubtful", "verified") if v in found), "none")] == expected


def test_diagnostic_gives_span_and_correct_value():
    back = r"So $\text{PVE}_1=3.5/4.0=0.857$ (87.5%)."
    (finding,) = compile_test_card(back).findings
    assert finding.message == "3.5/4.0 is 0.875, not 0.857"
    assert finding.span == FieldSpan(("back",), back.index("0.857"), back.index("$ ("))


def test_one_error_in_a_chain_is_reported_once():
    assert get_codes(compile_test_card("$2+3=6=10/2$")) == ["wrong-number"]


def test_what_a_cloze_hides_is_an_answer():
    assert get_worst_verdict("", "$6 \\times 7={{c1::43}}$") == "wrong"
    assert get_worst_verdict("", "6 × 7 = {{c1::42::a product}}") == "verified"


def test_numbers_in_the_question_are_exact():
    assert get_worst_verdict("$3.5/4.2=0.840$") == "doubtful"
    assert get_worst_verdict("$3.5/4.2=0.840$", "Divide 3.5 by 4.2.") == "wrong"


@pytest.mark.parametrize(
    "formula",
    [
        r"9^{9^{9}}=1",
        r"(10^{6})!=1",
        r"\binom{10^9}{10^8}=1",
        r"\sum_{i=1}^{9999}\sum_{j=1}^{9999}ij=1",
        "(" * 400 + "1" + ")" * 400 + "=2",
        "2" + "^{2" * 300 + "}" * 300 + "=2",
        "9" * 5000 + "+1=2",
        r"\det(\operatorname{diag}(\operatorname{repeat}(2, 900000)))=1",
    ],
    ids=range(8),
)
def test_past_a_limit_a_claim_is_unchecked(formula):
    assert [claim.verdict for claim in compile_test_card(f"${formula}$").claims] == ["unchecked"]


def test_links_past_the_limit_are_one_unchecked_claim():
    claims = compile_test_card("$1+1=2$ " * 5000).claims
    assert (len(claims), sum(claim.verdict == "unchecked" for claim in claims)) == (1001, 1)


@pytest.mark.parametrize(("factor", "expected"), [("x-3", "verified"), ("x-4", "unchecked")])
def test_a_step_is_not_verified_by_one_root_that_it_shares(factor, expected):
    card = compile_test_card(f"$(x-2)({factor})=0$, so $x=2$.", "Solve $x^2-5x+6=0$.")
    assert [claim.verdict for claim in card.claims if factor in claim.text] == [expected]


@pytest.mark.parametrize("back", ["15 + 4 = 11", "15 - 4 = 60", "15 + 4 + 15 = 26"])
def test_a_result_that_another_operator_gives_is_not_safe_to_fix(back):
    (finding,) = compile_test_card(back, "Tom has 15 and eats 4.").findings
    assert finding.fix.applicability is Applicability.UNSAFE
    assert finding.fix.unsafe_reason == "the error may be in an operator"
