"""Pairs of cards that differ in one detail: the first is `proved`, and the second must not be."""

import pytest

from tests.project import compile_test_card, get_codes

PRODUCT = "With $a=4$ and $b=3$, find the sum and the product."
TEST = "With $t=3.2$, decide."


def get_status(back, front, **keys):
    return compile_test_card(back, front, **keys).answer.status


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("The sum is 7, from 4 and 3.", "The sum is 7 and the product is 4."),
        ("The sum is 7. So the sum is 7.", "The sum is 7 and the product is 7."),
        ("The sum is 7.", "The sum is 7 and the product is nine."),
        ("The product is $ab$, and the sum is 7.", "The sum is 7. The product is $a/b$."),
        ("The sum is 7.", "The sum is 7. The product is 20 or more."),
        ("Sum: 7", "Sum: 7\nProduct: 4"),
        (r"$4+4=8$, and $8-1=7$: $\boxed{7}$", r"$4+4=8$, and $8-1=7$: $\boxed{8}$"),
        (r"It is $\boxed{7}$.", r"The sum is 7, or $\boxed{4}$."),
        ("It is $4+3=7$.", "The product is $4+4=8$, and $8-1=7$."),
        ("It is $7$.", r"It is $\sqrt{7}$."),
        ("It is $7$.", r"It is $\frac{7}{5}$."),
        ("It is $7$.", "It is $(7, 9)$."),
        ("It is $7x$.", "It is $7x+5$."),
    ],
)
def test_check_proves_only_its_own_number(right, wrong):
    assert get_status(right, PRODUCT, checks={"7": "a + b"}) == "proved"
    assert get_status(wrong, PRODUCT, checks={"7": "a + b"}) != "proved"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (r"It is \val{a b}.", r"It is \val{a b}.5."),
        (r"It is $(\val{a + b}, \val{a b})$.", r"It is $(\val{a + b}, 13)$."),
        (r"With \val{a}, it is \val{a b}.", r"With \val{a}, it is 4."),
    ],
)
def test_val_proves_only_its_own_number(right, wrong):
    assert get_status(right, PRODUCT) == "proved"
    assert get_status(wrong, PRODUCT) != "proved"


@pytest.mark.parametrize(
    ("right", "wrong", "quote"),
    [
        ("We clearly reject.", "We cannot really reject.", "reject"),
        ("It is significant.", "It is non-significant.", "significant"),
        ("$3.2>2.101$, so we reject.", "$3.2>1.5$, so we reject.", "reject"),
        ("We reject at 2.101.", "We reject at 2.5.", "We reject at {}"),
    ],
)
def test_condition_proves_only_what_it_compares(right, wrong, quote):
    for back, expected in ((right, True), (wrong, False)):
        checks = {quote.format(back.split()[-1][:-1]): "t > qt(0.975, 18)"}
        assert (get_status(back, TEST, checks=checks) == "proved") is expected


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (r"It is \val[significant|not significant]{t > 2}.", r"\val{t} is significant."),
        (r"It \val[rises|falls]{t > 2} by \val{t - 2}.", r"It falls by \val{t - 2}."),
        (r"\val[Yes|No]{t > 2} here.", r"\val[Yes|No]{t > 2} because it is not significant."),
        (r"We \val[reject|retain]{t > 2}.", r"We do not \val[reject|retain]{t > 2}."),
        (r"It is \val[real|noise]{t > 2}.", r"Half of it is \val{t / 2}. The effect is real."),
    ],
)
def test_number_does_not_prove_a_decision(right, wrong):
    assert get_status(right, TEST) == "proved"
    assert get_status(wrong, TEST) == "unproved"


@pytest.mark.parametrize(
    ("front", "right", "wrong"),
    [
        ("What is 12 × 7?", "84", "7 × 12"),
        ("What is 84 ÷ 7?", "12", "84/7"),
        (r"Simplify $\frac{6}{8}$.", r"$\frac{3}{4}$", r"$\frac{12}{16}$"),
        (r"Simplify $\sqrt{8}$.", r"$2\sqrt2$", r"$\sqrt8$"),
        ("Factor $x^2-1$.", "$(x-1)(x+1)$", "$-1+x^2$"),
        ("Expand $x(x+1)^2$.", "$x^3+2x^2+x$", "$x(x^2+2x+1)$"),
    ],
)
def test_equal_answer_must_have_the_requested_form(front, right, wrong):
    assert get_status(right, front) == "proved"
    assert get_status(wrong, front) != "proved"


@pytest.mark.parametrize(
    ("front", "back", "omitted"),
    [
        ("Solve $x^2=4$.", "$x=2$", "-2"),
        ("Solve for $x$: $x^2-5x+6=0$", "$x=3$", "2"),
        ("Find the roots of $x^3-6x^2+11x-6=0$.", "$x=1$ or $x=3$", "2"),
        ("Solve $|x-1|=7$.", "$x=8$", "-6"),
        ("Solve $x^2=4$ for $x>0$.", "$x=2$", None),
        ("A square's side $x$ has $x^2=4$. Solve for it.", "$x=2$", None),
        ("Solve $x^2=2$.", r"$x=\pm1.41$", None),
        ("Solve $x^2=9$.", "$x=3$ or $-3$", None),
        ("Solve $x^2-10x+25=0$.", "$x=5$", None),
        ("Solve $2^x=32$.", "$x=5$", None),
    ],
)
def test_list_of_roots_must_be_complete(front, back, omitted):
    reasons = {c.reason for c in compile_test_card(back, front).claims if c.field == "back"}
    assert reasons == {f"it omits the solution x = {omitted}" if omitted else ""}


def test_check_does_not_prove_an_incomplete_list_of_roots():
    assert get_status("$x=3$", "Solve $x^2=9$.", checks={"3": "sqrt(9)"}) == "unproved"


@pytest.mark.parametrize(("count", "status"), [(4, "proved"), (7, "unproved")])
def test_unreported_failure_of_a_given_prevents_a_proof(count, status):
    front = f"Of 4 samples, one has $n={count}$ and $s=100$. Find its share and $2s$."
    back = r"$Q=25$, which gives $25+175=200$."
    assert get_status(back, front, given={"Q": "s/n"}, checks={"200": "2 s"}) == status


@pytest.mark.parametrize(
    ("front", "back", "keys"),
    [
        (PRODUCT, r"Lower is better. It is \val{a b}.", {}),
        (PRODUCT, r"The statistic is the drop in deviance: \val{a - b}.", {}),
        (PRODUCT, r"It is \val{a b}, so a unit with less is worth less.", {}),
        (
            r"The interval for the slope is $\val{(b - 1, b + 1)}$. Is the slope significant?",
            r"The interval \val[excludes|contains]{b > 1} zero, so the slope is "
            r"\val[significant|not significant]{b > 1}.",
            {"given": {"b": "2"}},
        ),
        (
            "| Model | AIC |\n|---|---|\n| A | 430 |\n| B | 427 |\n\nWhich model is best?",
            "AIC selects model B.",
            {"given": {"a": "[430, 427]"}, "checks": {"model B": "argmin(a) = 2"}},
        ),
        (
            "A slope is $b_1=2$ with $SE(b_1)=0.5$ and $t^*=2.1$. Find the confidence interval.",
            r"$2\pm2.1\times0.5$, or $(0.95, 3.05)$.",
            {"notation": ("regression",)},
        ),
        (r"With $a=5$ and $b=7$, the product is {{c1::\val{a b}}}.", "", {}),
    ],
)
def test_right_answer_needs_no_further_check(front, back, keys):
    assert get_status(back, front, **keys) == "proved"


@pytest.mark.parametrize(
    ("quote", "source", "codes"),
    [
        ("1.5 percentage points", "a - b", []),
        ("1.5 percentage points", "100 (a - b)", []),
        ("150 basis points", "a - b", []),
        ("15 basis points", "a - b", ["wrong-number"]),
    ],
)
def test_quote_in_points_is_a_share(quote, source, codes):
    card = compile_test_card(f"It is {quote}.", "$a=0.955$, $b=0.94$", checks={quote: source})
    assert get_codes(card) == codes


def test_checked_column_is_not_also_unchecked():
    front = (
        "| Term | Estimate | SE |\n|---|---|---|\n| Age | 0.84 | 0.24 |\n| Miles | 0.45 | 0.30 |"
    )
    front += "\n| Intercept | 12.4 | 3.1 |\n\nFind each t statistic of this regression."
    back = "| Term | t statistic |\n|---|---|\n| Age | 3.5 |\n| Miles | 1.5 |"
    checks = {"t statistic": "(0.84, 0.45) ./ (0.24, 0.30)"}
    card = compile_test_card(back, front, notation=("regression",), checks=checks)
    assert {claim.verdict for claim in card.claims} == {"verified"}


def test_named_option_must_match_the_result():
    front = "With $a=4$ and $b=7$, find the product.\nA. 28\nB. 11"
    assert get_status(r"It is \val{a b}, option B.", front) == "unproved"


def test_ambiguous_val_names_its_interpretations():
    (finding,) = compile_test_card(r"\val{a + b [-1, 1]}", PRODUCT).findings
    assert finding.message.endswith("may be a function or a product; for a product, write `b * …`")
