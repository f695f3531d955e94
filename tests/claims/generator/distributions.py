"""Moments and probabilities of distributions, with named and positional parameters."""

import math
from statistics import NormalDist

from tests.claims.generator.claim import build_answer
from tests.claims.generator.slots import Choice, Markup, draw_numeral

MEAN, VARIANCE = "E[X]", Markup(r"\operatorname{Var}(X)", "Var(X)")


def format_name(name):
    return Markup(rf"\text{{{name}}}", name)


def build_question(random, distribution, targets):
    """Return a claim about one of `targets`, which are pairs of a template and its function."""
    target, compute = random.choice(targets)
    question = random.choice([
        t"Let «X ~ {distribution}». Find «{target}».",
        t"If «X ~ {distribution}», what is «{target}»?",
    ])  # fmt: skip
    return build_answer(random, question, compute, random.choice(["", t"{target} = "]))


def build_normal(random):
    mean, deviation, bound = (
        draw_numeral(random, *limits) for limits in [(10, 14), (2, 9), (8, 16)]
    )
    power = Choice(random, "operator", {"σ": 1, "σ²": 0.5})
    distribution, get_deviation = random.choice([
        (t"N(μ = {mean}, {power} = {deviation})", lambda: deviation.value**power.value),
        (t"N({power} = {deviation}, μ = {mean})", lambda: deviation.value**power.value),
        (t"N({mean}, {deviation}²)", lambda: deviation.value),
    ])  # fmt: skip

    def compute_cdf():
        return NormalDist(float(mean.value), float(get_deviation())).cdf(float(bound.value))

    return build_question(random, distribution, [
        (MEAN, lambda: mean.value),
        (VARIANCE, lambda: get_deviation() ** 2),
        (t"P(X < {bound})", compute_cdf),
        (t"P(X > {bound})", lambda: 1 - compute_cdf()),
    ])  # fmt: skip


def build_discrete(random):
    n, p, k = (
        draw_numeral(random, 6, 20),
        draw_numeral(random, 0.1, 0.9, 1),
        draw_numeral(random, 1, 5),
    )
    rate = draw_numeral(random, 1, 6, random.randint(0, 1))
    binomial, poisson = format_name(random.choice(["Bin", "Binomial"])), format_name("Poisson")
    if random.random() < 0.6:
        distribution = t"{binomial}" + random.choice(
            [t"({n}, {p})", t"(n = {n}, p = {p})", t"(p = {p}, n = {n})"]
        )

        def compute_mass(count):
            trials = int(n.value)
            return math.comb(trials, count) * p.value**count * (1 - p.value) ** (trials - count)
    else:
        distribution = t"{poisson}" + random.choice([t"({rate})", t"(λ = {rate})"])

        def compute_mass(count):
            return math.exp(-rate.value) * rate.value**count / math.factorial(count)

    def compute_moment(order):
        return sum(count**order * compute_mass(count) for count in range(100))

    relation = Choice(
        random,
        "operator",
        {"=": int.__eq__, "≤": int.__le__, "<": int.__lt__, "≥": int.__ge__, ">": int.__gt__},
    )

    def compute_probability():
        return sum(
            compute_mass(count) for count in range(100) if relation.value(count, int(k.value))
        )

    return build_question(random, distribution, [
        (MEAN, lambda: compute_moment(1)),
        (VARIANCE, lambda: compute_moment(2) - compute_moment(1) ** 2),
        (t"P(X {relation} {k})", compute_probability),
    ])  # fmt: skip


def build_uniform(random):
    a, b = draw_numeral(random, 0, 4), draw_numeral(random, 5, 20)
    parameters = random.choice([t"({a}, {b})", t"(a = {a}, b = {b})", t"(b = {b}, a = {a})"])
    return build_question(random, t"{format_name('Uniform')}{parameters}", [
        (MEAN, lambda: (a.value + b.value) / 2),
        (VARIANCE, lambda: (b.value - a.value) ** 2 / 12),
    ])  # fmt: skip


def build_exponential(random):
    parameter = draw_numeral(random, 2, 9)
    power = Choice(random, "operator", {"λ": -1, "rate": -1, "mean": 1})
    return build_question(random, t"{format_name('Exp')}({power} = {parameter})", [
        (MEAN, lambda: parameter.value**power.value),
        (VARIANCE, lambda: parameter.value ** (2 * power.value)),
    ])  # fmt: skip


KINDS = {
    "normal": build_normal,
    "discrete": build_discrete,
    "uniform": build_uniform,
    "exponential": build_exponential,
}
