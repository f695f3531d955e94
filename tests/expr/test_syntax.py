import subprocess
import sys
from operator import truediv

import pytest

from deckproof.expr.errors import LimitExceededError, ParseError
from deckproof.expr.formula import parse_formula
from deckproof.expr.library import CALLABLES
from deckproof.expr.syntax import tree
from deckproof.expr.syntax.lexer import Lexer
from deckproof.expr.syntax.numerals import parse_numeral
from deckproof.expr.syntax.spellings import RELATIONS, normalize_symbol


def tokenize(text, in_prose=False):
    return Lexer(text, {"ln"}).tokenize(0, len(text), in_prose=in_prose)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"1{,}200.5\times\ln x", "number:1{,}200.5 cross:\\times function:ln name:x"),
        ("np", "name:n name:p"),
        ("PVE_1", "name:PVE underscore:_ number:1"),
        (r"\left|-3\right|", "open:| minus:- number:3 close:|"),
        (r"a \le b≃c", "name:a relation:≤ name:b relation:≈ name:c"),
        (r"\,\mathbf 2\text{ kg}", "number:2 text: kg"),
        (r"30^\circ x²₁", "number:30 degree:^\\circ name:x superscript:² subscript:₁"),
        ("(3,4)", "open:( number:3 comma:, number:4 close:)"),
        ("2(1,200)", "number:2 open:( number:1,200 close:)"),
        (r"\begin{pmatrix}1\\", "matrix_begin:\\begin{pmatrix} number:1 row:\\\\"),
        (r"\oops", "invalid:\\oops"),
    ],
)
def test_token_kinds(text, expected):
    assert " ".join(f"{token.kind}:{token.text}" for token in tokenize(text)) == expected


def test_tokens_record_range_and_prose_flag():
    text = "so  \x02ab\x03 12"
    actual = [(text[t.start : t.end], t.kind, t.in_prose) for t in tokenize(text, in_prose=True)]
    assert [token for token in actual if token[1] != "math_boundary"] == [
        ("so", "word", True),
        ("a", "name", False),
        ("b", "name", False),
        ("12", "number", True),
    ]


@pytest.mark.parametrize(("spelling", "relation"), RELATIONS.items())
def test_every_spelling_of_a_relation_is_one_token(spelling, relation):
    assert [token.text for token in tokenize(f"1 {spelling} 2")] == ["1", relation, "2"]


def to_s_expression(node):
    match node:
        case tree.Literal() | tree.Constant():
            return str(getattr(node, "numeral", node).value)
        case tree.Name():
            return node.symbol
        case tree.AmbiguousNode():
            return f"<{to_s_expression(node.default)} | {to_s_expression(node.alternative)}>"
    head = getattr(node, "function", type(node).__name__.lower())
    return f"({head} {' '.join(map(to_s_expression, tree.get_children(node)))})"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * 3 - 4", "(+ 1 (* 2 3) (negative 4))"),
        ("-2^2", "(negative (^ 2 2))"),
        ("2^3^2", "(^ 2 (^ 3 2))"),
        ("8/4/2", "(/ (/ 8 4) 2)"),
        (r"\frac12", "(/ 1 2)"),
        (r"\sqrt[3]{x}!", "(factorial (root x 3))"),
        (r"2\frac{1}{2}", "<(+ 2 (/ 1 2)) | (* 2 (/ 1 2))>"),
        ("1/2(8)", "<(* (/ 1 2) (* 1 8)) | (/ 1 (* 2 (* 1 8)))>"),
        ("5%", "<(share 5 100) | 5>"),
        (r"\ln 2\pi x", "(ln (* (* 2 π) x))"),
        (r"\log_2 8", "(log 8 2)"),
        (r"\lambda_{1}^2", "(^ (indexed λ 1) 2)"),
        ("f(1, 2)", "(application f 1 2)"),
        ("u v^T", "(outer u (transpose v))"),
        (r"\sum_{k=1}^3 k", "(+ 1 3 k)"),
        ("[[1, 2], [3, 4]]", "(vector (vector 1 2) (vector 3 4))"),
    ],
)
def test_tree_structure(text, expected):
    assert to_s_expression(parse_formula(text)) == expected


def test_every_operator_has_an_implementation():
    # The evaluator handles a slice itself, because a range depends on the array's size.
    assert set(tree.Operator) - CALLABLES.keys() == {tree.Operator.SELECT, tree.Operator.RANGE}


def test_leaves_hold_their_values_and_ranges():
    text = r"1{,}200 + \bar x"
    number, name = parse_formula(text).arguments
    assert (number.numeral.value, text[number.start : number.end]) == (1200, "1{,}200")
    assert (name.symbol, text[name.start : name.end]) == (r"\barx", r"\bar x")


@pytest.mark.parametrize(
    ("text", "expected_text"), [("1 + * 2", "*"), ("(1 + 2", ""), ("1 2 + 3", "2")]
)
def test_a_syntax_error_has_a_range(text, expected_text):
    with pytest.raises(ParseError) as error:
        parse_formula(text)
    assert text[error.value.start : error.value.end] == expected_text


def test_a_missing_script_argument_is_reported_at_the_end_of_the_text():
    with pytest.raises(ParseError, match="unexpected end of expression") as error:
        parse_formula("(x)^")
    assert error.value.start == 4


@pytest.mark.parametrize("text", ["(" * 60 + "1" + ")" * 60, r"\sqrt" * 900 + "1", "9" * 1001])
def test_excessive_nesting_or_length_exceeds_a_limit(text):
    with pytest.raises(LimitExceededError):
        parse_formula(text)


@pytest.mark.parametrize(
    ("text", "value", "step"),
    [
        ("1,200.50", 1200.5, 0.01),
        ("1.200,5", 1200.5, 0.1),
        ("0,25", 0.25, 0.01),
        ("1,20,000", 120000, 1),
        ("2.5e-3", 0.0025, 0.0001),
        (r"0.\overline{3}", 1 / 3, 0),
    ],
)
def test_numeral_value_and_step(text, value, step):
    numeral = parse_numeral(text)
    assert (numeral.value, truediv(*numeral.ratio), numeral.step) == (value, value, step)


def test_symbol_spellings_are_normalized():
    assert {normalize_symbol(text) for text in (r"\lambda_{1}", "λ_1", "λ₁", "lambda_1")} == {"λ_1"}


ISOLATION_SCRIPT = """
import sys
import deckproof.expr.syntax.lexer, deckproof.expr.syntax.parser
assert "numpy" not in sys.modules
from deckproof.expr.formula import calculate
assert calculate(r"\\frac{x}{4} + sqrt(16)", x=2) == 4.5
print({name.split(".")[1] for name in sys.modules if name.startswith("deckproof.")})
"""


def test_expr_imports_no_other_package():
    assert (
        subprocess.check_output([sys.executable, "-c", ISOLATION_SCRIPT], text=True) == "{'expr'}\n"
    )
