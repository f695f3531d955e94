"""Claims about plain numbers."""

import math
import operator
from fractions import Fraction

from tests.claims.generator.claim import Claim, build_answer, build_calculation, phrase_equation
from tests.claims.generator.formula import Formula, build_fraction
from tests.claims.generator.slots import Choice, draw_numeral, round_result


def draw_expression(random, draw_operand, depth):
    if depth == 0:
        return draw_operand()
    left = draw_expression(random, draw_operand, depth - 1)
    right = draw_expression(random, draw_operand, random.randrange(depth))
    return f"({left} {random.choice('+-*/')} {right})"


def build_arithmetic(random):
    def draw_operand():
        small = random.randint(2, 12)
        choices = [small, random.randint(13, 9999), random.randint(1, 9999) / 100, f"{small}**2"]
        return random.choice(choices)

    formula = Formula(draw_expression(random, draw_operand, random.randint(1, 2)))
    return build_calculation(random, formula, formula.evaluate)


def build_fractions(random):
    left = Formula(
        draw_expression(random, lambda: "({}/{})".format(*random.sample(range(1, 13), 2)), 1)
    )
    right = build_fraction(left.value)

    def is_true():
        is_rounded = right.value.denominator == 1 and 0 < abs(left.value - right.value) <= 0.5
        return None if is_rounded else left.value == right.value

    return Claim(phrase_equation(random, left, right), is_true)


def build_function(random):
    a, b, rate = random.randint(2, 99), random.randint(2, 9), random.randint(1, 15) / 100
    formula = Formula(random.choice([
        f"sqrt({a})", f"sqrt({a}**2 + {b}**2)", f"{b}*ln({a})", f"log10({a})", f"log2({a})",
        f"e**(-{rate}*{b})", f"{a}00*({1 + rate:.2f})**{b}", f"(1 - {1 + rate:.2f}**-{b})/{rate}",
        f"factorial({b})/{a}", f"binom({b + 5}, {b})", f"pi*{b}**2", f"{a}**(1/{b})",
        f"abs({b} - {a})", f"-{b}**2 + {a}",
    ]))  # fmt: skip
    return build_calculation(random, formula, formula.evaluate)


def build_scientific(random):
    first, second = (f"({random.randint(11, 99) / 10}*10**{random.randint(-30, 30)})" for _ in "ab")
    left = Formula(f"{first} {random.choice('*/')} {second}")
    power = Formula(f"10**{math.floor(math.log10(left.value))}")
    return build_calculation(random, left, lambda: left.value / power.value, t" × {power}")


def build_substitution(random):
    a, b = draw_numeral(random, 2, 30), draw_numeral(random, 1, 9, random.randint(0, 1))
    formula = Formula(random.choice(["a*b + 3", "a**2 - b", "(a + b)/2", "a/b", "2*a - 5*b"]))
    question = random.choice([
        t"Let «a = {a}» and «b = {b}». Find «{formula}».",
        t"If «a = {a}» and «b = {b}», what is «{formula}»?",
        t"Evaluate «{formula}» when «a = {a}», «b = {b}».",
    ])  # fmt: skip
    return build_answer(random, question, lambda: formula.evaluate(a=a.value, b=b.value))


def build_inequality(random):
    left = Formula(f"{random.randint(2, 99)} {random.choice('+-*/')} {random.randint(2, 99)}")
    right = round_result(random, math.floor(left.value) + Fraction(random.randint(-3, 3), 2))
    relations = {"<": operator.lt, ">": operator.gt, "≤": operator.le, "≥": operator.ge}
    relation = Choice(random, "operator", relations)
    return Claim(t"«{left} {relation} {right}»", lambda: relation.value(left.value, right.value))


KINDS = {
    "arithmetic": build_arithmetic,
    "fractions": build_fractions,
    "functions": build_function,
    "scientific": build_scientific,
    "substitution": build_substitution,
    "inequalities": build_inequality,
}
