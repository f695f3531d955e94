"""Identities, equations and systems of equations."""

from fractions import Fraction

from tests.claims.generator.claim import Claim, combine_results, compare_values
from tests.claims.generator.formula import Formula, build_fraction
from tests.claims.generator.slots import Choice, Numeral

POSITIVE_POINTS = [Fraction(numerator, 97) for numerator in (13, 59, 131, 277, 419, 863, 1931)]
NEGATIVE_POINTS = [-point for point in POSITIVE_POINTS]


def draw_coefficients(random, count):
    return random.sample([*range(-9, -1), *range(2, 10)], count)


def compare_functions(first, second, points):
    return combine_results(compare_values(first(x=x), second(x=x)) for x in points)


def build_identity(random):
    a, b, c = draw_coefficients(random, 3)
    n, decimal = random.randint(2, 5), random.randint(11, 99) / 10
    left, right = map(Formula, random.choice([
        (f"(x + {a})*(x + {b})", f"x**2 + {a + b}*x + {a * b}"),
        (f"({a}*x + {b})**2", f"{a * a}*x**2 + {2 * a * b}*x + {b * b}"),
        (f"{a}*(x + {b}) - {c}*x", f"{a - c}*x + {a * b}"),
        (f"(x + {decimal})**2", f"x**2 + {2 * decimal:.1f}*x + {decimal**2:.2f}"),
        (f"x**2 - {a * a}", f"(x - {a})*(x + {a})"),
        (f"x**{n}*x**{abs(a)}", f"x**{n + abs(a)}"),
        (f"sin({2 * n}*x)", f"2*sin({n}*x)*cos({n}*x)"),
        (f"cos({2 * n}*x)", f"1 - 2*sin({n}*x)**2"),
        (f"sin(x + {2 * n}*pi)", "sin(x)"),
        (f"e**(x + {n})", f"e**{n}*e**x"),
    ]))  # fmt: skip
    template = random.choice([
        t"«{left} = {right}»",
        t"State the identity. ||| For all real «x», «{left} = {right}».",
        t"Simplify «{left}». ||| «{right}»",
        t"Expand «{left}». ||| «{left} = {right}»",
    ])  # fmt: skip
    points = POSITIVE_POINTS + NEGATIVE_POINTS
    return Claim(template, lambda: compare_functions(left.evaluate, right.evaluate, points))


def build_restricted_identity(random):
    n = random.randint(2, 9)
    relation, bound, left, right = random.choice([
        (">", 0, f"sqrt({n * n}*x**2)", f"{n}*x"),
        ("<", 0, f"sqrt({n * n}*x**2)", f"-{n}*x"),
        (">", n, f"abs(x - {n})", f"x - {n}"),
        ("<", n, f"abs(x - {n})", f"{n} - x"),
        (">", 0, f"ln(x**{n})", f"{n}*ln(x)"),
        (">", 0, "arctan(x) + arctan(1/x)", "pi/2"),
    ])  # fmt: skip
    left, right, bound = Formula(left), Formula(right), Numeral(bound)
    offsets = Choice(random, "operator", {">": POSITIVE_POINTS, "<": NEGATIVE_POINTS}, relation)
    template = random.choice([
        t"«{left} = {right}» for «x {offsets} {bound}»",
        t"For «x {offsets} {bound}», «{left} = {right}».",
        t"Simplify «{left}» for «x {offsets} {bound}». ||| «{right}»",
    ])  # fmt: skip

    def is_true():
        points = [bound.value + offset for offset in offsets.value]
        return compare_functions(left.evaluate, right.evaluate, points)

    return Claim(template, is_true)


def build_equation(random):
    a, b, c = draw_coefficients(random, 3)
    left, right, roots = random.choice([
        (f"{a}*x + {b}", f"{c}", [Fraction(c - b, a)]),
        (f"{a}*(x + {b})", f"{c}*x", [Fraction(a * b, c - a)]),
        (f"x**2 + {-a - b}*x + {a * b}", "0", [a, b]),
        (f"2**(x + {a})", f"{2 ** abs(b)}", [abs(b) - a]),
        (f"sqrt(x + {a})", f"{abs(b)}", [b * b - a]),
    ])  # fmt: skip
    left, right, roots = Formula(left), Formula(right), [build_fraction(root) for root in roots]
    question = random.choice([
        t"Solve «{left} = {right}».",
        t"Solve for «x»: «{left} = {right}»",
        t"If «{left} = {right}», what is «x»?",
    ])  # fmt: skip
    answer = t"«x = {roots[0]}»" + (t" or «x = {roots[1]}»" if roots[1:] else t"")

    def is_true():
        # An integer root may be a rounded one, so it is false only without a sign change nearby.
        points = [root.value for root in roots]
        if compare_functions(left.evaluate, right.evaluate, points):
            return len(set(points)) == len(points) or None  # A repeated root is still a root.
        for x in points:
            ends = [left.evaluate(x=x + step) - right.evaluate(x=x + step) for step in (-0.5, 0.5)]
            if ends[0] * ends[1] > 0 and left.evaluate(x=x) != right.evaluate(x=x):
                return False
        return None

    return Claim(t"{question} ||| {answer}", is_true)


def build_system(random):
    a, b, c, d, x, y = draw_coefficients(random, 6)
    first, second = Formula(f"{a}*x + {b}*y"), Formula(f"{c}*x + {d}*y")
    p, q, x, y = map(Numeral, (a * x + b * y, c * x + d * y, x, y))
    question = random.choice([
        t"Solve «{first} = {p}», «{second} = {q}».",
        t"Solve the system «{first} = {p}» and «{second} = {q}».",
    ])  # fmt: skip
    answer = random.choice(
        [t"«x = {x}», «y = {y}»", t"«x = {x}» and «y = {y}»", t"«(x, y) = ({x}, {y})»"]
    )

    def is_true():
        point = {"x": x.value, "y": y.value}
        return first.evaluate(**point) == p.value and second.evaluate(**point) == q.value

    return Claim(t"{question} ||| {answer}", is_true)


KINDS = {
    "identities": build_identity,
    "domains": build_restricted_identity,
    "equations": build_equation,
    "systems": build_system,
}
