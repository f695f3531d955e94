"""Probability distributions, with R's names and argument order. All but the normal use scipy."""

import math
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from flint import arb
lazy from scipy import stats

from deckproof.expr.errors import EvaluationError, LimitExceededError
from deckproof.expr.library.function import EACH_BALL, EACH_FLOAT, FLOAT, Function, make_optional
from deckproof.expr.numbers import Number, to_ball, to_rational

# scipy finds some quantiles and sums by stepping through the counts.
_MAX_PARAMETER, _MAX_HYPERGEOMETRIC_PARAMETER = 1e9, 1e5
_OUTSIDE_DOMAIN = "a distribution is given a value outside its domain"


class DistributionFamily(NamedTuple):
    """A family of distributions, with R's parameters and their translation to scipy's."""

    title: str
    # Each name with its default, if it has one.
    parameters: dict[str, float | None]
    scipy_name: str
    convert_parameters: Callable[..., tuple[float, ...]] = lambda *parameters: parameters
    is_discrete: bool = False


DISTRIBUTION_FAMILIES = {
    "norm": DistributionFamily("normal", {"mean": 0, "sd": 1}, "norm"),
    "t": DistributionFamily("Student's t", {"df": None}, "t"),
    "chisq": DistributionFamily("χ²", {"df": None}, "chi2"),
    "f": DistributionFamily("F", {"df1": None, "df2": None}, "f"),
    "binom": DistributionFamily(
        "binomial", {"size": None, "prob": None}, "binom", is_discrete=True
    ),
    "pois": DistributionFamily("Poisson", {"lambda": None}, "poisson", is_discrete=True),
    "exp": DistributionFamily("exponential", {"rate": 1}, "expon", lambda rate: (0, 1 / rate)),
    "gamma": DistributionFamily(
        "gamma", {"shape": None, "rate": 1}, "gamma", lambda a, b: (a, 0, 1 / b)
    ),
    "beta": DistributionFamily("beta", {"shape1": None, "shape2": None}, "beta"),
    "unif": DistributionFamily("uniform", {"min": 0, "max": 1}, "uniform", lambda a, b: (a, b - a)),
    "geom": DistributionFamily("geometric", {"prob": None}, "geom", lambda p: (p, -1), True),
    "nbinom": DistributionFamily(
        "negative binomial", {"size": None, "prob": None}, "nbinom", is_discrete=True
    ),
    "hyper": DistributionFamily(
        "hypergeometric",
        {"m": None, "n": None, "k": None},
        "hypergeom",
        lambda m, n, k: (m + n, m, k),
        True,
    ),
    "lnorm": DistributionFamily(
        "lognormal", {"meanlog": 0, "sdlog": 1}, "lognorm", lambda m, s: (s, 0, math.exp(m))
    ),
}


def _compute_normal_cdf(z: arb) -> arb:
    return (-z / arb(2).sqrt()).erfc() / 2


def _evaluate_normal(method: str, x: arb, mean: arb, sd: arb) -> arb:
    if not sd > 0:
        raise EvaluationError(_OUTSIDE_DOMAIN)
    if method == "ppf":
        return mean - sd * arb(2).sqrt() * (2 * x).erfcinv()
    z = (x - mean) / sd
    density = (-z * z / 2).exp() / (sd * (2 * arb.pi()).sqrt())
    return _compute_normal_cdf(z) if method == "cdf" else density


def _evaluate_distribution(name: str, method: str, *arguments: float) -> Number:
    """Return scipy's `method` of the family `name`. `arguments` are any point, then R's."""
    family, point_count = DISTRIBUTION_FAMILIES[name], 0 if method in ("mean", "var") else 1
    point, given = arguments[:point_count], arguments[point_count:]
    defaults = [default or 0 for default in family.parameters.values()]
    parameters = [*given, *defaults[len(given) :]]
    if name == "norm" and point:
        normal = _evaluate_normal(method, *(arb(to_rational(x)) for x in (*point, *parameters)))
        return normal * to_ball(1)  # the arguments were rounded to floats
    limit = _MAX_HYPERGEOMETRIC_PARAMETER if name == "hyper" else _MAX_PARAMETER
    if max(map(abs, parameters)) > limit:
        raise LimitExceededError(f"a parameter of `{name}` is larger than {limit:,.0f}")
    if method == "pdf" and family.is_discrete:
        method = "pmf"
    function = getattr(getattr(stats, family.scipy_name), method)
    # Whatever scipy warns about also gives a value that is not finite.
    with warnings.catch_warnings(action="ignore"):
        try:
            value = float(function(*point, *family.convert_parameters(*parameters)))
        except ArithmeticError:
            value = math.nan
    if not math.isfinite(value):
        raise EvaluationError(_OUTSIDE_DOMAIN)
    if method == "ppf" and family.is_discrete and point == (0,):
        value += 1  # scipy gives the integer below the support
    return to_ball(value)


def _define_functions(name: str, family: DistributionFamily) -> Iterator[Function]:
    parameters = {
        key: EACH_FLOAT if default is None else make_optional(EACH_FLOAT)
        for key, default in family.parameters.items()
    }
    density = "Probability of x" if family.is_discrete else "Density"
    for prefix, method, help, point in (
        ("d", "pdf", f"{density}: {family.title}", "x"),
        ("p", "cdf", "Its probability of at most x", "x"),
        ("q", "ppf", "Its quantile", "p"),
    ):
        implementation = partial(_evaluate_distribution, name, method)
        yield Function(prefix + name, help, implementation, **{point: EACH_FLOAT}, **parameters)


FUNCTIONS = (
    Function(
        "Phi Φ", "The standard normal's distribution function", _compute_normal_cdf, z=EACH_BALL
    ),
    *(function for pair in DISTRIBUTION_FAMILIES.items() for function in _define_functions(*pair)),
)
INTERNAL_FUNCTIONS = (
    Function(
        "inverse_Φ", r"\Phi^{-1}", partial(_evaluate_distribution, "norm", "ppf"), p=EACH_FLOAT
    ),
    *(
        Function(
            f"{moment}_{name}",
            "E[X] or Var(X)",
            partial(_evaluate_distribution, name, moment),
            **dict.fromkeys(family.parameters, FLOAT),
        )
        for name, family in DISTRIBUTION_FAMILIES.items()
        for moment in ("mean", "var")
    ),
)
