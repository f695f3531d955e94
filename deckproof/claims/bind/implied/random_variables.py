"""Reads a declaration such as `X ~ N(σ = 2, μ = 10)` into R's parameters."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from deckproof.claims.bind.implied.context import make_difference
from deckproof.expr.errors import EvaluationError
from deckproof.expr.library.distributions import DISTRIBUTION_FAMILIES
from deckproof.expr.syntax.interpretations import Interpretation
from deckproof.expr.syntax.tree import (
    AmbiguousNode,
    Constant,
    Literal,
    Node,
    Operator,
    is_call,
    make_call,
)

# A parameter's name, or "" if it has none, and its value.
type Argument = tuple[str, Node]

ZERO_NODE, ONE_NODE = Constant(0), Constant(1)


def _invert_node(node: Node) -> Node:
    return make_call(Operator.DIVIDE, ONE_NODE, node)


def _take_square_root(node: Node) -> Node:
    return make_call("sqrt", node)


def _convert_odds(beta: Node) -> Node:
    return _invert_node(make_call(Operator.ADD, ONE_NODE, beta))


# For each family: the names of a parameter, its index among R's, and the conversion to that.
_NORMAL = ("μ mean m", 0, None), ("σ sd s", 1, None), ("σ^2 σ² var variance", 1, _take_square_root)
_NAMED_PARAMETERS: dict[str, Sequence[tuple[str, int, Callable[[Node], Node] | None]]] = {
    "norm": _NORMAL,
    "lnorm": _NORMAL,
    "binom": (("n m N size", 0, None), ("p π θ prob", 1, None)),
    "bernoulli": (("p π θ", 0, None),),
    "pois": (("λ μ m θ mean rate", 0, None),),
    "exp": (("λ rate", 0, None), ("θ mean scale", 0, _invert_node)),
    "gamma": (("α k a n r shape", 0, None), ("λ rate", 1, None), ("θ scale", 1, _invert_node)),
    "beta": (("α a", 0, None), ("β b", 1, None)),
    "unif": (("a min", 0, None), ("b max", 1, None)),
    "geom": (("p prob", 0, None), ("β", 0, _convert_odds)),
    "nbinom": (("r k size", 0, None), ("p prob", 1, None), ("β", 1, _convert_odds)),
    "t": (("ν n k df", 0, None),),
    "chisq": (("ν n k df", 0, None),),
}
# These say no more than a position does: β and μ are a rate in some books and a mean in others.
_UNINFORMATIVE_NAMES = {"exp": ("β", "μ"), "gamma": ("β",), "binom": ("q",)}


class RandomVariable(NamedTuple):
    """A distribution, by the name of its family and R's parameters."""

    family: str
    parameters: tuple[Node, ...]
    # Added to a count of failures, to make it a count of trials.
    shift: Node = ZERO_NODE
    is_ambiguous: bool = False


def make_random_variable(family: str, arguments: Sequence[Argument]) -> RandomVariable:
    """Return the variable of `family` with `arguments`, binding the named ones by name."""
    if family == "hyper" and len(arguments) == 3:
        return _make_hypergeometric(arguments)
    named: dict[int, Node] = {}
    positional = []
    for name, value in arguments:
        if not name or name in _UNINFORMATIVE_NAMES.get(family, ()):
            positional.append(value)
            continue
        entries = (entry for entry in _NAMED_PARAMETERS.get(family, ()) if name in entry[0].split())
        if not (entry := next(entries, None)) or entry[1] in named:
            raise EvaluationError(f"the distribution has no parameter `{name}`")
        named[entry[1]] = entry[2](value) if entry[2] else value
    if max(named, default=0) >= len(arguments):
        raise EvaluationError("the distribution lacks a parameter")
    parameters = [named.get(index) or positional.pop(0) for index in range(len(arguments))]
    if len(arguments) - 1 not in named:
        parameters[-1] = _interpret_last_parameter(family, parameters[-1])
    if family == "bernoulli":
        family, parameters = "binom", [ONE_NODE, *parameters]
    known = DISTRIBUTION_FAMILIES.get(family)
    if not known or len(known.parameters) != len(parameters):
        raise EvaluationError("the distribution or its parameters are not known")
    shift: Node = ZERO_NODE
    # With the actuarial parameter β, the variable always counts from zero.
    if family in ("geom", "nbinom") and all(name != "β" for name, _ in arguments):
        success_count = parameters[0] if family == "nbinom" else ONE_NODE
        shift = AmbiguousNode(Interpretation.COUNT_FAILURES, success_count, ZERO_NODE)
    return RandomVariable(family, (*parameters,), shift)


def _interpret_last_parameter(family: str, value: Node) -> Node:
    """Books differ on the meaning of an unnamed last parameter, so it follows a convention."""
    if family in ("norm", "lnorm"):
        sd = _take_square_root(value)
        is_square = is_call(value, Operator.POWER)
        return sd if is_square else AmbiguousNode(Interpretation.NORMAL_SD, sd, value)
    if family in ("exp", "gamma"):
        return AmbiguousNode(Interpretation.SCALE_PARAMETER, value, _invert_node(value))
    return value


def _make_hypergeometric(arguments: Sequence[Argument]) -> RandomVariable:
    if (named := dict(arguments)).keys() == {"m", "n", "k"}:
        return RandomVariable("hyper", (named["m"], named["n"], named["k"]))
    # The population is the largest, and the distribution is symmetric in the other two.
    values = [value for _, value in arguments]
    total, middle, least = (make_call(name, *values) for name in ("max", "median", "min"))
    # R gives the sizes of the two classes instead, so its largest may be the second.
    sizes = [value.numeral.value for value in values if isinstance(value, Literal)]
    may_follow_r = not any(named) and len(sizes) == 3 and sizes[1] == max(sizes)
    parameters = middle, make_difference(total, middle), least
    return RandomVariable("hyper", parameters, is_ambiguous=may_follow_r)
