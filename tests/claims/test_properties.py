import json
import re
from contextlib import suppress
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal, localcontext

from hypothesis import assume, given
from hypothesis import strategies as st

from deckproof.claims.extract.chains import parse_expression
from deckproof.claims.extract.keywords import KeywordPattern
from deckproof.expr.errors import EvaluationError
from deckproof.expr.library import FUNCTIONS
from deckproof.expr.syntax.numerals import parse_numeral
from deckproof.expr.syntax.spellings import IGNORED_COMMANDS, RELATIONS, TOKEN_KINDS
from tests.project import compile_test_card, get_worst_verdict

# An expression is its TeX, its plain text and its value, which Decimal works out independently.
numbers = st.one_of(st.integers(1, 9999), st.decimals("0.01", "999.99", places=2)).map(
    lambda n: (str(n), str(n), Decimal(n))
)


@st.composite
def combine_expressions(draw, parts):
    (a, plain_a, x), (b, plain_b, y) = draw(parts), draw(parts)
    assume(y and x < 10**9 and abs(x - y) > abs(x) / 1000)
    # A number in brackets would be a reference to a column.
    a, plain_a, b, plain_b = (
        text if text.replace(".", "").isdigit() else f"({text})"
        for text in (a, plain_a, b, plain_b)
    )
    forms = [
        (f"{a}+{b}", f"{plain_a} + {plain_b}", x + y),
        (f"{a}-{b}", f"{plain_a} - {plain_b}", x - y),
        (rf"{a}\times {b}", f"{plain_a} * {plain_b}", x * y),
        (rf"\frac{{{a}}}{{{b}}}", f"{plain_a} / {plain_b}", x / y),
        (f"{a}^2", f"{plain_a}^2", x * x),
        (rf"\sqrt{{|{a}|}}", f"sqrt(abs({plain_a}))", abs(x).sqrt()),
        (rf"\ln(1+|{a}|)", f"ln(1 + abs({plain_a}))", (1 + abs(x)).ln()),
    ]
    return draw(st.sampled_from(forms))


expressions = combine_expressions(st.recursive(numbers, combine_expressions, max_leaves=5))
roundings = st.sampled_from([ROUND_HALF_UP, ROUND_HALF_EVEN])


def round_decimal(value, places, rounding=ROUND_HALF_UP):
    with localcontext(prec=200):
        return value.quantize(Decimal(10) ** -places, rounding)


@given(expressions, st.integers(0, 6), roundings, st.sampled_from(["=", "≈"]))
def test_a_correctly_rounded_value_is_verified(expression, places, rounding, sign):
    tex, plain, value = expression
    result = f"{round_decimal(value, places, rounding):f}"
    # After `=`, a whole number may be off by 2%, by 0.1% if it is round, and a digit not at all.
    is_round = len(result.strip("-0")) < 2
    error, tolerance = (
        abs(value - Decimal(result)),
        abs(Decimal(result)) / (1000 if is_round else 50),
    )
    tolerance *= len(result.lstrip("-")) > 1
    assume(Decimal(result) and not 0 < abs(error - tolerance) < 1e-9 and 2 * error < abs(value))
    expected = "doubtful" if not places and sign == "=" and error > tolerance else "verified"
    assert get_worst_verdict(f"${tex} {sign} {result}$") == expected
    assert get_worst_verdict(f"So {plain} {sign} {result}.") == expected


@given(expressions, st.sampled_from([-1, 10, Decimal("0.1")]))
def test_sign_and_powers_of_ten_are_never_forgiven(expression, factor):
    tex, _, value = expression
    assume(Decimal("0.1") < abs(value) < 10**9)
    assert get_worst_verdict(f"${tex}={round_decimal(value * factor, 4):f}$") == "wrong"


@given(st.integers(1, 10**30), st.integers(1, 10**30), st.integers(1, 9))
def test_whole_numbers_are_exact(a, b, error):
    assume((a * b + error) % 10)
    assert get_worst_verdict(rf"${a}\cdot{b}={a * b}$") == "verified"
    assert get_worst_verdict(rf"${a}\cdot{b}={a * b + error}$") == "wrong"


@given(st.integers(1000, 10**12), st.sampled_from([",", "{,}", r"\,", " ", "\u202f"]))
def test_separators_do_not_change_a_number(number, separator):
    assert parse_numeral(f"{number:,}".replace(",", separator)).value == number


words = st.sampled_from(
    [
        *TOKEN_KINDS,
        *sorted(IGNORED_COMMANDS),
        *RELATIONS,
        *FUNCTIONS,
        *r"x \lambda PVE_1 e \pi \text{of} \text{~cm} \begin{pmatrix} \end{pmatrix} \\ of".split(),
        *"million eigenvalues percent cum so f(x) i=1".split(),
    ]
)
frequent = st.sampled_from("= = = ( ) { } + , ^ _ $ 0 1 2 0.5 50% 1,000 1e308 (1,2) x".split())
soup = st.lists(st.one_of(words, frequent, frequent, st.just(" ")), max_size=16).map("".join)


@given(soup, soup, soup)
def test_no_text_crashes_the_checker(front, back, source):
    card = compile_test_card(
        f"${back}$ {back} = 2 and ${front}={back}$",
        f"${front}$ {front}",
        given={"x": source},
        checks={"2": source},
    )
    assert json.dumps([claim.computed for claim in card.claims], allow_nan=False)


PATTERNS = (
    *(r"\bloan", "non-?negative", "colou?r", r"\\vec", "matri(?:x|ces)", "####", "φ"),
    *(r"^\W*vec", "(?m:^x)", "(?:non)?neg(?!l)", "[sx]loan", "[^s]loan", r"x[\s#]", "(x|)+#"),
)
WORDS = "Loan sloan NONNEGATIVE non-negative color \\vec vec matrices matri ## Φ é".split()


@given(st.lists(st.sampled_from([*WORDS, " ", "\n", "x"]), max_size=6).map("".join))
def test_keywords_find_what_their_pattern_finds(text):
    for patterns in (PATTERNS, *([pattern] for pattern in PATTERNS)):
        keywords = KeywordPattern(*patterns)
        expected = [match.span() for match in re.finditer("|".join(patterns), text, re.I)]
        assert [match.span() for match in keywords.find_matches(text)] == expected
        assert keywords.search("") is None
        first = keywords.search(text)
        assert ([first.span()] if first else []) == expected[:1]


@given(st.from_regex(r"[0-9]{1,5}(,[0-9]{1,4}){0,3}(\.[0-9]{1,4})?", fullmatch=True))
def test_plain_number_has_the_tree_that_the_parser_gives(number):
    def try_parse(source):
        with suppress(EvaluationError):
            return parse_expression(source)

    # The TeX space makes the source take the full path.
    assert try_parse(number) == try_parse(number + r"\,")
