"""Results that follow from a question's givens by a subject's formulas, with no working."""

import math
import statistics

from tests.claims.generator.claim import Claim
from tests.claims.generator.slots import draw_numeral, round_result


def build_result(random, givens, functions):
    """Return a claim about one of `functions`, by name, after the sentence `givens`."""
    name, compute = random.choice([*functions.items()])
    result = round_result(random, compute())
    request = random.choice([t"Calculate the {name}.", t"What is the {name}?"])
    answer = random.choice([t"The {name} is «{result}».", t"«{result}»"])
    return Claim(t"{givens} {request} ||| {answer}", lambda: result.matches(compute()))


def build_regression(random):
    n, p, residual, total = (
        draw_numeral(random, *limits) for limits in [(20, 90), (2, 6), (20, 190), (200, 900)]
    )

    def compute_variance():
        return residual.value / (n.value - p.value - 1)

    givens = (
        t"A regression with {n} observations and {p} predictors has "
        t"«RSS = {residual}» and «TSS = {total}»."
    )
    return build_result(random, givens, {
        "coefficient of determination": lambda: 1 - residual.value / total.value,
        "residual standard error": lambda: math.sqrt(compute_variance()),
        "F statistic": lambda: (total.value - residual.value) / p.value / compute_variance(),
    })  # fmt: skip


def build_information_criteria(random):
    n, k = draw_numeral(random, 30, 400), draw_numeral(random, 2, 9)
    loss = draw_numeral(random, 50, 400, 1)
    givens = t"A model with {k} parameters and {n} observations has a log-likelihood of «-{loss}»."
    return build_result(random, givens, {
        "AIC": lambda: 2 * loss.value + 2 * k.value,
        "BIC": lambda: 2 * loss.value + k.value * math.log(n.value),
    })  # fmt: skip


def build_impurity(random):
    counts = first, second = draw_numeral(random, 5, 60), draw_numeral(random, 5, 60)

    def compute_shares():
        return [count.value / (first.value + second.value) for count in counts]

    return build_result(random, t"A node has {first} Yes and {second} No.", {
        "Gini index": lambda: 1 - sum(share**2 for share in compute_shares()),
        "classification error rate": lambda: min(compute_shares()),
    })  # fmt: skip


def build_autoregression(random):
    constant, variance = draw_numeral(random, 2, 30), draw_numeral(random, 2, 30)
    slope = draw_numeral(random, 0.1, 0.9, 1)
    givens = (
        t"An AR(1) process has intercept {constant}, coefficient {slope} "
        t"and white noise variance {variance}."
    )
    return build_result(random, givens, {
        "stationary mean": lambda: constant.value / (1 - slope.value),
        "stationary variance": lambda: variance.value / (1 - slope.value**2),
        "lag 3 autocorrelation": lambda: slope.value**3,
    })  # fmt: skip


def build_sample(random):
    data = a, b, c, d = [draw_numeral(random, 10, 90) for _ in range(4)]
    return build_result(random, t"A sample is {a}, {b}, {c} and {d}.", {
        "sample mean": lambda: statistics.mean(x.value for x in data),
        "sample variance": lambda: statistics.variance(x.value for x in data),
    })  # fmt: skip


def build_reading(random):
    """No phrase of a notation labels these givens."""
    covariance, variance = draw_numeral(random, 11, 90), draw_numeral(random, 3, 9)
    givens = (
        t"In a regression, the covariance of the two variables is {covariance}, "
        t"and the predictor has variance {variance}."
    )
    return build_result(random, givens, {"slope": lambda: covariance.value / variance.value})


KINDS = {
    "regression": build_regression,
    "criteria": build_information_criteria,
    "impurity": build_impurity,
    "autoregression": build_autoregression,
    "samples": build_sample,
    "readings": build_reading,
}
