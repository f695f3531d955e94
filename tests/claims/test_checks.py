import pytest

from deckproof.core.model import Settings
from tests.project import compile_test_card, get_codes, get_worst_verdict

SPECTRUM = r"$\lambda=(2.8, 1.1, 0.6, 0.3, 0.2)$"
MATRIX = r"$A=\begin{pmatrix}2&1\\1&2\end{pmatrix}$"
TABLE = "name,a,b\np,1,2\nq,2,1\nr,3,6\ns,6,3\n"


@pytest.mark.parametrize(
    ("front", "quote", "expression", "expected"),
    [
        (SPECTRUM, "the first three", r"components_for(\lambda, 0.9)", "verified"),
        (SPECTRUM, "the first four", r"components_for(\lambda, 90%)", "wrong"),
        (SPECTRUM, "two of them", "kaiser(lambda)", "verified"),
        (SPECTRUM, "56%", "PVE_1", "verified"),
        (SPECTRUM, "5.6%", "PVE_1", "wrong"),
        (SPECTRUM, "0.56 and 0.22", "[PVE_1, PVE_2]", "verified"),
        (SPECTRUM, "PC3", r"components_for(\lambda, 0.9)", "verified"),
        (MATRIX, "3, 1", "eigenvalues(A)", "verified"),
        (MATRIX, "1, 3", "eigenvalues(A)", "wrong"),
        (MATRIX, "0.707, -0.707", "eigenvector(A, 2)", "verified"),
        (MATRIX, "-0.707, 0.707", "eigenvector(A, 2)", "verified"),
        (MATRIX, "0.707, 0.707", "eigenvector(A, 2)", "wrong"),
        (MATRIX, "3, 1", "singular_values(A)", "verified"),
        ("Q", "twenty-one", "3 * 7", "verified"),
        ("Q", "3/4", "0.75", "verified"),
        ("Q", "2.5 million", "5 * 500000", "verified"),
    ],
)
def test_a_quoted_number_must_equal_its_expression(front, quote, expression, expected):
    assert get_worst_verdict(f"It is **{quote}**.", front, checks={quote: expression}) == expected


@pytest.mark.parametrize(
    ("back", "checks", "code"),
    [
        ("It is 18.9%.", {"8.9%": "0.089"}, "stale-quote"),
        ("It is -0.25.", {"0.25": "1/4"}, "wrong-number"),
        ("It is large.", {"large": "1"}, "bad-check"),
        ("It is 2.", {"2": "y + 1"}, "bad-check"),
        ("It is 2.", {"2": "__import__('os').system('true')"}, "bad-check"),
        ("It is 2.", {"2": "9^9^9^9"}, "limit"),
        ("It is 2.5.", {"2.5": "2.5"}, "bad-check"),
        ("So $x=2.5$.", {"2.5": "x"}, "bad-check"),
    ],
)
def test_a_check_that_cannot_hold_is_reported(back, checks, code):
    assert get_codes(compile_test_card(back, checks=checks)) == [code]


@pytest.mark.parametrize(
    ("back", "quote", "condition", "codes"),
    [
        ("We **reject** it.", "reject", "t > qt(0.975, 18)", ["wrong-number"]),
        ("We do not reject it.", "do not reject", "abs(t) < qt(0.975, 18)", []),
        ("Model 2 wins.", "Model 2", "t > 1 and t < 2", []),
        ("Model 2 wins.", "Model 2", "[t, 3] > 2", ["wrong-number"]),
        ("We do not reject it.", "reject", "t > 1", ["bad-check"]),
        ("We reject it.", "reject", "u > 1", ["bad-check"]),
    ],
)
def test_a_quoted_conclusion_takes_a_condition(back, quote, condition, codes):
    card = compile_test_card(back, "With $t=1.87$, decide.", checks={quote: condition})
    assert get_codes(card) == codes
    assert card.answer.status == ("unproved" if codes else "proved")


@pytest.mark.parametrize(
    ("cell", "formula", "codes"),
    [
        ("6.0", "1 + 1.25 x", []),
        ("6.0", "mean(y) + 1.25 (x - mean(x))", []),
        ("6.0", "1 + 1.25 x^2 / x", []),
        ("6.5", "1 + 1.25 x", ["wrong-number"]),
        ("6.0", "2 + 1.25 x", ["wrong-number"] * 3),
        ("6.0", "[1, 2]", ["bad-check"]),
        ("6.0", "Fitted", ["bad-check"]),
    ],
)
def test_a_quoted_heading_checks_its_column(cell, formula, codes):
    front = "Use the line 1 + 1.25x.\n\n| x | y |\n|---|---|\n| 2 | 4 |\n| 4 | 5 |\n| 6 | 9 |"
    back = f"| x | Fitted |\n|---|---|\n| 2 | 3.5 |\n| 4 | {cell} |\n| 6 | 8.5 |"
    card = compile_test_card(back, front, checks={"Fitted": formula})
    assert get_codes(card) == codes
    assert card.answer.status == ("unproved" if codes else "proved")


def test_unchecked_excuses_only_what_it_quotes():
    assert get_codes(compile_test_card("$2+2=5$ is the joke.", unchecked=("2+2=5",))) == []
    assert get_codes(compile_test_card("$2+2=5$ and $3+3=7$", unchecked=("2+2=5",))) == [
        "wrong-number"
    ]
    assert get_codes(compile_test_card("$2+2=4$", unchecked=("2+2=5",))) == ["stale-quote"]


def test_givens_may_rest_on_each_other_in_any_order():
    assert get_worst_verdict("$y=7$", "Let $n=3$.", given={"y": "x + 1", "x": "2n"}) == "verified"
    assert get_worst_verdict("$y=8$", "Let $n=3$.", given={"y": "x + 1", "x": "2n"}) == "wrong"
    assert set(get_codes(compile_test_card("A", given={"x": "y", "y": "x"}))) == {"bad-given"}


def test_a_question_overrides_its_sheets_preamble():
    preamble = "Unless stated, $g=9.8$."
    assert get_worst_verdict("$2g=19.6$", reminder=preamble) == "verified"
    assert get_worst_verdict("$2g=3.2$", "On the Moon, $g=1.6$.", reminder=preamble) == "verified"


def test_a_deck_adds_its_own_definitions():
    settings = Settings(definitions=((0, r"SE = \frac{s}{\sqrt{n}}"), (1, "v(t) = 1.05^{-t}")))
    assert get_worst_verdict("$SE=2/4=0.5$", "$s=4$, $n=16$", settings=settings) == "wrong"
    assert get_worst_verdict("$v(2)=0.907$", settings=settings) == "verified"


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        TABLE.replace(",", ";").replace("1;", "1,0;"),
        TABLE.replace(",", "\t").replace("\n", "\r\n"),
        "\ufeffMy data\n\n" + TABLE + ",,\n",
        '"","a","b"\n"1",1,2\n"2",2,1\n"3",3,6\n"4",6,3\n',
        "1,2\n2,1\n3,6\n6,3\n",
    ],
)
def test_data_reads_alike_however_it_was_saved(tmp_path, table):
    (tmp_path / "d.csv").write_text(table, "utf-8", newline="")
    given = {"X": {"csv": "d.csv"}, r"\lambda": "eigenvalues(corr(X))"}
    checks = {"64.3%": "PVE_1", "1.333": "cov(X)_{1,2}"}
    card = compile_test_card("64.3% and 1.333", root=tmp_path, given=given, checks=checks)
    assert [claim.verdict for claim in card.claims] == ["verified", "verified"]


def test_a_gap_in_the_data_is_named(tmp_path):
    (tmp_path / "d.csv").write_text(TABLE.replace("3,6", "NA,6"))
    (finding,) = compile_test_card("A", root=tmp_path, given={"X": {"csv": "d.csv"}}).findings
    assert finding.message == "d.csv, line 4: `NA` in column 2 is not a number"


def test_data_outside_the_deck_is_not_read(project):
    project.write_file("../secret.csv", TABLE)
    card = {"front": "Q", "back": "A", "given": {"X": {"csv": "../../secret.csv"}}}
    assert get_codes(project.write_cards(card).check()) == ["outside-deck"]


def test_coverage_lists_what_nothing_verifies(project):
    project.write_cards(
        ("Of four", "1. $1/4=0.25$ (25%), of 12 items\n2. $x_1^2 - 1$ is PC2, near 3.5")
    )
    report = project.check()
    ((_, numbers, unverified),) = report.coverage()
    assert (numbers, [text for _, text in unverified]) == (6, ["12", "3.5"])
    project.write_file("source/deck.yaml", "min_coverage: 70%")
    assert get_codes(project.check()) == ["low-coverage"]
    project.write_file("source/deck.yaml", "min_coverage: 0.6")
    assert project.check().ok


def test_an_operand_counts_as_checked_only_if_it_comes_from_somewhere():
    back = "$37\\times 19=703$, and $703/100=7.03$"
    assert [number.text for number in compile_test_card(back, "37 boxes").uncovered_numbers] == [
        "19"
    ]
    assert compile_test_card(back, "37 boxes of nineteen").uncovered_numbers == []


@pytest.mark.parametrize(
    ("table", "total"),
    [
        ("a,x\np,1\nq,2\nTotal,3", "3"),
        ("a;x\np;1,500\nq;2,25", "3.75"),
        ("a;x\np;1,500\nq;2,250.5", "3750.5"),
        ('a,x\np,"1,500"\nq,2', "1502"),
        ("x\n(5)\n7", "2"),
        ("a,x\np,5 kg\nq,7", "12"),
        ("name,2020\np,1\nq,2", "3"),
        ("Town,2020\np,1\nq,2", "3"),
        ("a;x\np;1,500\nq;2,250", None),
        ("a,x\np,5 kg\nq,7 g", None),
    ],
)
def test_data_is_read_right_or_refused(tmp_path, table, total):
    (tmp_path / "d.csv").write_text(table)
    card = compile_test_card(
        total or "A",
        root=tmp_path,
        given={"X": {"csv": "d.csv"}},
        checks={total: "sum(X)"} if total else {},
    )
    expected = ([], ["verified"]) if total else (["bad-data"], [])
    assert (get_codes(card), [claim.verdict for claim in card.claims]) == expected


@pytest.mark.parametrize(
    ("quote", "source"), [("75%", "0.75"), ("1,200", "1200"), ("7", "7.0"), ("seven", "7.0")]
)
def test_a_check_that_retypes_its_number_proves_nothing(quote, source):
    card = compile_test_card(f"It is {quote} in all.", checks={quote: source})
    assert (get_codes(card), [claim.verdict for claim in card.claims]) == (
        ["bad-check"],
        ["unchecked"],
    )


@pytest.mark.parametrize(
    ("quote", "right", "wrong"),
    [
        ("two thirds", "4/6", "4/2"),
        ("three half-lives", "24/8", "3/2"),
        ("eight quarters", "2*4", "8/4"),
        ("two-thirds", "4/6", "4/2"),
        ("one third", "2/6", "3/3"),
        ("two and a half", "5/2", "4/2"),
        ("minus three", "2-5", "5-2"),
        ("one million two hundred thousand", "12*10^5", "10^6+200"),
        ("three hundred and five", "300+5", "3*100"),
    ],
)
def test_numbers_in_words(quote, right, wrong):
    assert get_worst_verdict(f"It is {quote}.", checks={quote: right}) == "verified"
    assert get_worst_verdict(f"It is {quote}.", checks={quote: wrong}) == "wrong"


@pytest.mark.parametrize(
    ("back", "checks"),
    [
        ("It is 2,25.", {"2,25": "1.125 * 2"}),
        ("It is 2,25.", {"2,25": "a * 2"}),
        ("It is small.", {"small": "1.125 < 2"}),
        ("| x | Cost |\n|---|---|\n| 1,000 | 1,125 |\n| 2,000 | 2,250 |", {"Cost": "1.125 x"}),
    ],
)
def test_check_has_a_decimal_point_under_a_decimal_comma(back, checks):
    settings = Settings(conventions=(("decimal", "comma"),))
    card = compile_test_card(back, settings=settings, checks=checks, given={"a": "1.125"})
    assert (get_codes(card), {claim.verdict for claim in card.claims}) == ([], {"verified"})


def test_given_that_is_an_equation_is_rejected():
    assert get_codes(compile_test_card("Text", given={"x": "6/2 = 3"})) == ["bad-given"]


def test_quoted_radical_is_one_number():
    front, back = "Find the length of $v=(1, 1)$.", r"It is $\sqrt2$."
    assert get_worst_verdict(back, front, checks={r"\sqrt2": "norm(v)"}) == "verified"
    assert get_worst_verdict(back, front, checks={r"\sqrt2": "norm(v)^2"}) == "wrong"


@pytest.mark.parametrize(("source", "status"), [("F", "consistent"), ("a * b", "proved")])
def test_check_that_takes_its_value_from_the_answer_proves_nothing(source, status):
    card = compile_test_card(
        r"$F=4\times2=8$", "Find $F$ if $a=4$ and $b=2$.", checks={"8": source}
    )
    assert card.answer.status == status
