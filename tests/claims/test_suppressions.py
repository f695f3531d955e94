"""Each caveat has a realistic card, and hides no error that it does not explain."""

import pytest

from deckproof.claims.suppress import FAILURE_CAVEATS
from tests.project import compile_test_card, get_worst_verdict

# A question, an answer whose first unverified claim is unchecked, and words from its reason.
SUPPRESSED_CARDS = [
    ("", "(14) = (11)(13)", "refer to columns"),
    ("", "$(123)=(13)(12)$", "refer to columns"),
    ("Is $T(x)=x+2$ linear?", "No: a linear map must satisfy $T(0)=0$.", "a condition"),
    ("", "Aid = [3] × [4] = 9,150", "refer to columns"),
    ("", "2021  3/60 = 5%", "a label"),
    ("", "Capital = 1 + 2 - 3 + 4 = 315", "a label"),
    ("", "Layer = min(1,250,000,2,100,500) - 250,000 = 1,000,000", "more than one way"),
    ("", "where r = 1.02/1.04\n= 52,300", "another equation"),
    ("", "$5,400 / $5,000 = 8%", "the change"),
    ("", r"The statistic is 9.1 on $2 \text{ df} > 5.991$", "beside another"),
    ("", "120 × 1.05 = 126,000", "thousands"),
    ("", "1500/0.6 = 2.5 kVA", "thousands"),
    ("", r"$(9-1)/400\Omega=20\text{ mA}$", "different units"),
    ("", "An image of 224×224 = 196 patches", "too different"),
    ("", "Half go to each group, so split 50/50 = 4,000", "too different"),
    ("", "Value = 82, 000 × 1.1 = 90,200", "part of one"),
    ("", "At 2.5 the gap is small (3 / 40 = 7,5 %).", "part of one"),
    ("", "Value = 800(1.05)2 = 882", "more than one way"),
    ("", "Reduction = 18 × 2/3% = 12%", "more than one way"),
    ("", "- $400 × 20 = -$8,000", "starts before"),
    ("", "4 + 1 = 4      1", "more than one way"),
    ("", "North = 30 + 40 = 70 Plant B = 50 + 10", "another calculation"),
    ("Find the charge.", r"$\Phi(1.5) = 0.05$", "its Φ"),
    ("", "Days held: 15/04/2024 - 01/03/2024 = 45", "a date"),
    ("", "The shift lasts 1730 − 0845 = 8.75 hours", "a time of day"),
    ("", "The odds are 3:4 = 0.43", "more than one way"),
    ("", r"$\left(\frac{2}{5}\right) = -1$", "more than one way"),
    ("", "Ratio = (12 + 8) / EBIT = 40%", "more than one way"),
    ("", "$y=0$ is one root. The rest solve $y^2-20y+59=0$.", "a condition"),
    ("Estimate it by a midpoint.", r"$\int_0^2 x^3\,dx\approx 2$", "an approximation"),
    ("", "Years 1-3 = 300 + 200", "a label"),
    ("", "24-36 factor = 1.204", "a label"),
    ("", "3/4 = π + e", "a label"),
    ("", "Limit $50K = 900 / 400 = 2.25", "a label"),
    ("", "25% = 10 pupils", "beside another"),
    ("", r"A common mistake: $\sqrt{9+16}=3+4$", "calls it false"),
    ("", "One student wrote 6 × 9 = 56.", "calls it false"),
    ("", "She has half of 10 + 2 = 7 left.", "starts before"),
    ("", "Take the square root of 9 + 16 = 5.", "starts before"),
    ("", "Take the cube of 1e200 + 1e200 = 8 × 10^600.", "starts before"),
    ("", "$$100+200+$$\n$$300+400=1000$$", "starts before"),
    ("", "Total = 12 + 14 + ... + 2×20 = 300", "starts before"),
    ("", "$$A=50r,\\quad r=\\frac{1}{4}$$\n$$=50\\times0.25$$", "another equation"),
    ("", r"$2\text{ width}+6=2\times7+6$", "stand for a number"),
    ("", "(10,000 − 10,400) × $6 = $2,400 A", "words after its result"),
    ("", "3 + 4 = 7 × 2 = 14", '"then"'),
    ("", r"$7+8=3 \pmod{12}$", "a modulus"),
    ("Find the units digit.", "47 × 13 = 1", "a modulus"),
    ("", "4 cars + 2 bikes = 20 wheels", "different things"),
    ("Find the charge.", r"$\Phi(2) = 0.1(2.5 - 2)$", "its Φ"),
    ("", "2.55 × 10⁸ / 1.25 × 10⁻³ ≈ 200 GPa", "different units"),
    ("Sales are 840, in $000s, from 120 shops.", "840/120 = $7,000", "thousands"),
    (r"It pays 100 at $i=5\%$. If the rate falls to 4%?", "$100/i=100/0.04$", "another value"),
]


def get_unverified_claim(front, back):
    return next(
        c for c in compile_test_card(back, front or "Question").claims if c.verdict != "verified"
    )


@pytest.mark.parametrize(("front", "back", "reason"), SUPPRESSED_CARDS)
def test_suppressed_claim_gives_its_reason(front, back, reason):
    claim = get_unverified_claim(front, back)
    assert claim.verdict == "unchecked"
    assert reason in claim.reason


def test_every_caveat_has_a_card():
    reasons = {get_unverified_claim(front, back).reason for front, back, _ in SUPPRESSED_CARDS}
    assert reasons == set(FAILURE_CAVEATS.values())


@pytest.mark.parametrize(
    ("front", "back"),
    [
        ("", "(48 - 6 + 9) = (41)"),
        ("", "1 + 2 + 3 = 7"),
        ("", "2 + 2 = 100"),
        ("", "It holds 6 × 6 × 15 = 45 boxes."),
        ("", "It holds 60 + 15 = 900 boxes."),
        ("", "It holds 100 - 19 = 1 box."),
        ("", "It holds 6 × 15 = 9000 boxes."),
        ("", "It holds 105^2 = 1.1025 boxes."),
        ("", "$5,400 / $5,000 = 9%"),
        ("", "120 × 1.05 = 136,000"),
        ("", "She has 20-11 = 9.20 left."),
        ("", "She has half of 10 + 2 = 9 left."),
        ("", "Take the cube of 1e200 + 1 + 1 = 5."),
        ("", "Then she wrote 3 × 5 = 18 letters."),
        ("", "(10,000 − 10,400) × $6 = $2,600 A"),
        ("", r"$7+8=4 \pmod{12}$"),
        ("", r"$\Phi(1.96) = 0.795$"),
        ("", "He works 8 × 5 = 70 hours a week."),
        ("", "2.55 × 10⁸ / 1.25 × 10⁻³ ≈ 240 GPa"),
        ("Sales are 840, in $000s, from 120 shops.", "840/120 = $6,000"),
        ("Costs are in thousands.", "470,000 + 50,000 = 530,000"),
        (r"It pays 100 at $i=5\%$. If the rate falls to 4%?", "$100/i=100/0.03$"),
    ],
)
def test_caveat_hides_no_other_error(front, back):
    assert get_worst_verdict(back, front or "Question") == "wrong"


@pytest.mark.parametrize(
    ("back", "severity", "hint"),
    [
        ("$5/9=0.555$", "note", "it is truncated"),
        ("3/41 = 7%", "note", "it is rounded coarsely"),
        (r"$6000\times 0.167=1000.00$", "note", "it holds if 0.167 was rounded"),
        (r"$144\pi=452.16$", "note", "it holds for π = 3.14"),
        (r"$1500(1-1/1.385)=1500\times0.2779$", "note", "it holds if"),
        ("(120 − 100)/100 = 0.2%", "warning", "it holds only if a percent sign is ignored"),
        ("3 million × 2 = 6", "warning", "it holds only if a word such as million"),
        ("0.2 × 0.3 = 0.06%", "warning", "it holds only if a percent sign is ignored"),
        ("5 + 3 = 8 million", "note", "it holds if its operands are in the unit"),
        ("4.5 − 3.75 = 0.75%", "note", "it holds if its operands are in the unit"),
        ("√400 = 20%", "note", "it holds if its operands are in the unit"),
        ("100 - 129 = ($29K)", "note", "it holds if its operands are in the unit"),
        ("The mean is 47.5 / 5 = 9.5%", "note", "it holds if its operands are in the unit"),
    ],
)
def test_doubtful_claim_gives_its_explanation_and_severity(back, severity, hint):
    (finding,) = compile_test_card(back).findings
    assert (finding.code, finding.severity) == ("doubtful-number", severity)
    assert finding.hint.startswith(hint)


@pytest.mark.parametrize(
    "back", ["Var(3X + 5) = 9 × 12 = 108", "W = nRT ln 2 = 2 × 54 = 108", "t½ = 2 × 54 = 108"]
)
def test_part_of_a_name_is_no_operand(back):
    card = compile_test_card(back, "$X=12$")
    assert (card.claims[-1].verdict, card.findings) == ("verified", ())
