"""A slot for an expression, which is written in Python syntax and rendered as TeX or plain text."""

import ast
import copy
import math
import operator
import re
from decimal import Decimal
from fractions import Fraction

from tests.claims.generator.slots import change_digit

OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: lambda base, exponent: (
        base**exponent if exponent % 1 == 0 and abs(exponent) < 99 else math.pow(base, exponent)
    ),
}
FUNCTIONS = {
    name: getattr(math, name) for name in ("sin", "cos", "tan", "sqrt", "log10", "log2")
} | {
    "ln": math.log,
    "abs": abs,
    "arctan": math.atan,
    "factorial": lambda n: Fraction(math.factorial(int(n))),
    "binom": lambda n, k: Fraction(math.comb(int(n), int(k))),
}
CONSTANTS = {"pi": math.pi, "e": math.e}
SUM, PRODUCT, POWER, ATOM = range(4)
SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


class Formula:
    """An expression whose numbers are exact."""

    def __init__(self, source):
        source = source.replace("+ -", "- ").replace("- -", "+ ")
        self.tree = ast.parse(re.sub(r"(?<![\w./*])1\*(?=[a-z(])", "", source), mode="eval")

    @property
    def value(self):
        return self.evaluate()

    def evaluate(self, **variables):
        return evaluate_node(self.tree.body, CONSTANTS | variables)

    def render(self, style):
        return render_node(self.tree.body, style)[0]

    def mutate(self, random):
        self.tree = copy.deepcopy(self.tree)
        nodes = [node for node in ast.walk(self.tree) if isinstance(node, ast.Constant | ast.BinOp)]
        match random.choice([self.tree, *nodes]):
            case ast.Constant(value) as node:
                node.value = type(value)(change_digit(random, str(value)))
                return "digit"
            case ast.BinOp(op=ast.Add() | ast.Sub() | ast.Mult() | ast.Div()) as node:
                others = [kind for kind in OPERATORS if kind not in (ast.Pow, type(node.op))]
                node.op = random.choice(others)()
                return "operator"
        body = self.tree.body
        self.tree.body = (
            body.operand if type(body) is ast.UnaryOp else ast.UnaryOp(ast.USub(), body)
        )
        return "sign"


def evaluate_node(node, variables):
    match node:
        case ast.Constant(value):
            return Fraction(str(value))
        case ast.Name(name):
            return variables[name]
        case ast.UnaryOp(operand=operand):
            return -evaluate_node(operand, variables)
        case ast.BinOp(left, kind, right):
            operands = evaluate_node(left, variables), evaluate_node(right, variables)
            return OPERATORS[type(kind)](*operands)
        case ast.Call(ast.Name(name), arguments):
            return FUNCTIONS[name](*(evaluate_node(item, variables) for item in arguments))


def render_operand(node, style, min_precedence):
    text, precedence = render_node(node, style)
    if precedence >= min_precedence:
        return text
    return rf"\left({text}\right)" if style.is_tex and "frac" in text else f"({text})"


def render_node(node, style):
    """Return the text of `node` and the precedence of its outermost operator."""
    match node:
        case ast.Constant(value):
            return style.format_number(Decimal(str(value))), ATOM
        case ast.Name(name):
            return "π" if name == "pi" else name, ATOM
        case ast.UnaryOp(operand=operand):
            text = render_operand(operand, style, PRODUCT)
            return f"-({text})" if text[0] == "-" else f"-{text}", SUM
        case ast.Call(ast.Name(name), arguments):
            return render_call(name, arguments, style)
        case ast.BinOp(left, ast.Pow(), right):
            base, exponent = render_operand(left, style, ATOM), render_node(right, style)[0]
            if style.is_tex:
                return f"{base}^{{{exponent}}}", POWER
            if style.uses_unicode and re.fullmatch(r"-?\d+", exponent):
                return base + exponent.translate(SUPERSCRIPTS), POWER
            return f"{base}^{render_operand(right, style, ATOM)}", POWER
        case ast.BinOp(left, ast.Div(), right) if "frac" in style.divide:
            numerator, denominator = render_node(left, style)[0], render_node(right, style)[0]
            return rf"\{style.divide}{{{numerator}}}{{{denominator}}}", POWER
        case ast.BinOp(left, ast.Add() | ast.Sub() as kind, right):
            symbol = "+" if isinstance(kind, ast.Add) else "-"
            operands = render_operand(left, style, SUM), render_operand(right, style, PRODUCT)
            return f"{style.space}{symbol}{style.space}".join(operands), SUM
        case ast.BinOp(left, kind, right):
            return render_product(left, kind, right, style), PRODUCT


def render_product(left, kind, right, style):
    first = render_operand(left, style, SUM if isinstance(left, ast.UnaryOp) else PRODUCT)
    second = render_operand(right, style, POWER)
    if isinstance(kind, ast.Div):
        return first + ("/" if style.divide == "/" else " ÷ ") + second
    # Juxtaposition after a division, as in 1/2x, is ambiguous.
    if re.match(r"[a-zπ(√]|\\(?!d?frac)", second) and not re.search("[/÷]", first):
        needs_space = (first[-1].isalpha() or "^" in first) and second[0] != "("
        return first + " " * needs_space + second
    return f"{first} {style.times} {second}"


def render_call(name, arguments, style):
    texts = [render_node(argument, style)[0] for argument in arguments]
    match name, style.is_tex:
        case "abs", _:
            return f"|{texts[0]}|", ATOM
        case "factorial", _:
            return render_operand(arguments[0], style, ATOM) + "!", POWER
        case "sqrt", True:
            return rf"\sqrt{{{texts[0]}}}", POWER
        case "sqrt", False if style.uses_unicode:
            return f"√({texts[0]})", POWER
        case "binom", True:
            return rf"\binom{{{texts[0]}}}{{{texts[1]}}}", ATOM
        case "binom", False:
            return f"C({texts[0]}, {texts[1]})", ATOM
        case _, True:
            name = "\\" + re.sub(r"\d+", r"_{\g<0>}", name)
    return f"{name}({texts[0]})", POWER


def build_fraction(value):
    """Return the formula of the rational `value` in lowest terms."""
    return Formula(str(Fraction(value)))
