"""Derivatives, integrals, limits and sums."""

from fractions import Fraction

from scipy.integrate import fixed_quad

from tests.claims.generator.algebra import POSITIVE_POINTS, compare_functions
from tests.claims.generator.claim import Claim, build_calculation, phrase_equation
from tests.claims.generator.formula import Formula
from tests.claims.generator.slots import Markup, draw_numeral

DERIVATIVE = Markup(r"\frac{d}{dx}", "d/dx ")
DIFFERENTIAL = Markup(r"\,dx", " dx")
OPEN, CLOSE = Markup("{", ""), Markup("}", "")


def draw_function_and_derivative(random):
    a, b, n = random.randint(2, 9), random.randint(2, 9), random.randint(3, 5)
    return map(Formula, random.choice([
        (f"{a}*x**{n} - {b}*x", f"{a * n}*x**{n - 1} - {b}"),
        (f"{a}*sin({n}*x)", f"{a * n}*cos({n}*x)"),
        (f"cos({n}*x)", f"-{n}*sin({n}*x)"),
        (f"{a}*e**({n}*x)", f"{a * n}*e**({n}*x)"),
        (f"ln(x**2 + {a})", f"2*x/(x**2 + {a})"),
        (f"({a}*x + {b})**{n}", f"{a * n}*({a}*x + {b})**{n - 1}"),
        (f"x**{n}*ln(x)", f"{n}*x**{n - 1}*ln(x) + x**{n - 1}"),
    ]))  # fmt: skip


def is_derivative(function, derivative):
    def differentiate(x, step=Fraction(1, 10**4)):
        near, far = (
            function.evaluate(x=x + h) - function.evaluate(x=x - h) for h in (step, 2 * step)
        )
        return (8 * near - far) / (12 * step)

    return compare_functions(differentiate, derivative.evaluate, POSITIVE_POINTS[:5])


def build_derivative(random):
    function, derivative = draw_function_and_derivative(random)
    template = random.choice([
        phrase_equation(random, t"{DERIVATIVE}({function})", derivative),
        t"Differentiate «{function}». ||| «{derivative}»",
        t"What is the derivative of «{function}»? ||| «{derivative}»",
        t"Let «f(x) = {function}». Find «f'(x)». ||| «f'(x) = {derivative}»",
    ])  # fmt: skip
    return Claim(template, lambda: is_derivative(function, derivative))


def build_antiderivative(random):
    function, derivative = draw_function_and_derivative(random)
    template = phrase_equation(random, t"∫ ({derivative}){DIFFERENTIAL}", t"{function} + C")
    return Claim(template, lambda: is_derivative(function, derivative))


def build_integral(random):
    _, integrand = draw_function_and_derivative(random)
    low, high = draw_numeral(random, 1, 2), draw_numeral(random, 3, 4)

    def integrate():
        if low.value == 0:
            raise ValueError("the integral may be improper")
        bounds = float(low.value), float(high.value)
        return fixed_quad(
            lambda xs: [float(integrand.evaluate(x=float(x))) for x in xs], *bounds, n=80
        )[0]

    return build_calculation(random, t"∫_{low}^{high} ({integrand}){DIFFERENTIAL}", integrate)


def build_limit(random):
    a, b = random.sample(range(2, 10), 2)
    point, source = random.choice([
        (0, f"sin({a}*x)/({b}*x)"),
        (a, f"(x**2 - {a * a})/(x - {a})"),
        ("∞", f"({a}*x**2 + 1)/({b}*x**2 - x)"),
    ])  # fmt: skip
    formula = Formula(source)

    def compute():
        steps = Fraction(1, 10**20), Fraction(1, 10**30)
        far, near = (formula.evaluate(x=1 / h if point == "∞" else point + h) for h in steps)
        if abs(far - near) > 1e-9:
            raise OverflowError("the limit is infinite")
        return round(near, 14)

    operator = Markup(rf"\lim_{{x→{point}}}", f"lim x→{point}")
    return build_calculation(random, t"{operator} ({formula})", compute)


def build_sum(random):
    a, count = random.randint(2, 9), draw_numeral(random, 3, 30)
    term = Formula(random.choice([f"{a}*k + 1", "k**2", f"{a}/k", f"k*(k + {a})"]))

    def compute():
        return sum(term.evaluate(k=Fraction(k + 1)) for k in range(int(count.value)))

    return build_calculation(random, t"∑_{{k=1}}^{OPEN}{count}{CLOSE} ({term})", compute)


KINDS = {
    "derivatives": build_derivative,
    "antiderivatives": build_antiderivative,
    "integrals": build_integral,
    "limits": build_limit,
    "sums": build_sum,
}
