"""The functions and operators. To add a function, add an entry to its module's `FUNCTIONS`."""

from collections.abc import Callable

from deckproof.expr.library import (
    arithmetic,
    clustering,
    conditions,
    distributions,
    interest,
    linear_algebra,
    pca,
    statistics,
    time_series,
    trees,
)
from deckproof.expr.library.function import Result
from deckproof.expr.library.operators import OPERATORS

FUNCTIONS_BY_TOPIC = {
    "Arithmetic": arithmetic.FUNCTIONS,
    "Vectors and matrices": linear_algebra.FUNCTIONS,
    "Statistics": statistics.FUNCTIONS,
    "Distributions": distributions.FUNCTIONS,
    "Interest": interest.FUNCTIONS,
    "Principal components": pca.FUNCTIONS,
    "Time series": time_series.FUNCTIONS,
    "Decision trees": trees.FUNCTIONS,
    "Clustering": clustering.FUNCTIONS,
}
# By each of their spellings.
FUNCTIONS = {
    name: function
    for functions in FUNCTIONS_BY_TOPIC.values()
    for function in functions
    for name in function.names
}
# Card text uses these names as words, so only a formula can call them.
FORMULA_FUNCTIONS = {function.names[0]: function for function in conditions.FUNCTIONS}
_INTERNAL_FUNCTIONS = *arithmetic.INTERNAL_FUNCTIONS, *distributions.INTERNAL_FUNCTIONS
# Everything that a `Call` can name.
CALLABLES: dict[str, Callable[..., Result]] = {
    **{function.names[0]: function for function in _INTERNAL_FUNCTIONS},
    **FUNCTIONS,
    **FORMULA_FUNCTIONS,
    **OPERATORS,
    **conditions.OPERATORS,
}
