"""Graphs of functions of one variable. They are drawn as line plots."""

from contextlib import suppress

import numpy as np

from deckproof.core.model import Data
from deckproof.core.options import OptionKey
from deckproof.expr.errors import EvaluationError
from deckproof.expr.formula import to_expression_text
from deckproof.expr.scope import walk_definitions
from deckproof.expr.syntax.interpretations import (
    TRIGONOMETRIC_FUNCTIONS,
    Interpretation,
    contains_pi,
)
from deckproof.expr.syntax.spellings import normalize_symbol
from deckproof.expr.syntax.tree import (
    AmbiguousNode,
    UnitNode,
    get_variable_names,
    is_call,
    walk_tree,
)
from deckproof.expr.values import to_floats
from deckproof.figures.options import (
    MAX_MAGNITUDE,
    FigureScope,
    FigureSpec,
    OptionError,
    make_schema,
)
from deckproof.figures.plot import PlotData

OPTIONS = make_schema(
    OptionKey("y", "formulas", "An expression, or several by name.", is_required=True),
    OptionKey("from", "number", "The lower bound of the x axis.", is_required=True),
    OptionKey("to", "number", "The upper bound of the x axis.", is_required=True),
    OptionKey("variable", "text", "The independent variable; x by default."),
)
_SAMPLE_COUNT = 241
# Over fewer degrees than this, a sine is nearly a straight line.
_MIN_DEGREE_RANGE = 45


def plan_plot(spec: FigureSpec) -> tuple[PlotData, str]:
    """Return the plot data and alt text of the function graph that `spec` describes."""
    start, end, formulas = spec.values["from"], spec.values["to"], spec.values["y"]
    if start >= end:
        raise OptionError("to", f"expected more than `from` ({start:g}), got {end:g}")
    spec = spec._replace(scope=_select_angle_unit(spec))
    x = np.linspace(start, end, _SAMPLE_COUNT).tolist()
    series = [(name, _sample_formula(formula, x, spec)) for name, formula in formulas.items()]
    alt_text = f"Graph of {' and '.join(formulas)} from {start:g} to {end:g}"
    return {"x": x, "series": series}, alt_text


def _select_angle_unit(spec: FigureSpec) -> FigureScope:
    """Return the scope of `spec`, in radians if it graphs a sine over a range typical of them.

    Raise `OptionError` if the card is in degrees, unless a bound of that range contains π.
    """
    scope, symbols = spec.scope, spec.scope.symbols
    if spec.values["to"] - spec.values["from"] >= _MIN_DEGREE_RANGE or not _has_bare_angle(spec):
        return scope
    bounds = (to_expression_text(spec.raw_values[option]) for option in ("from", "to"))
    is_adopted = Interpretation.DEGREES in symbols.adopted_interpretations
    uses_degrees = symbols.fixed_interpretations.get(Interpretation.DEGREES, is_adopted)
    if uses_degrees and not any(map(contains_pi, map(scope.parse_expression, bounds))):
        message = "the card uses degrees, but this range suggests radians"
        raise OptionError("y", rf"{message}; write sin(x°) or sin(x \text{{ rad}})")
    return scope._replace(symbols=symbols.set_interpretation(Interpretation.DEGREES, False))


def _has_bare_angle(spec: FigureSpec) -> bool:
    """Return whether the variable of `spec` is an angle without a unit, as in `sin(x)`."""
    scope, variable = spec.scope, normalize_symbol(spec.values.get("variable", "x"))
    nodes = []
    with suppress(EvaluationError):
        for formula in spec.values["y"].values():
            tree = scope.parse_expression(to_expression_text(formula))
            nodes += walk_definitions(tree, scope.symbols)
    # The parser has already resolved an angle that contains ° or π.
    calls = (node.default for node in nodes if isinstance(node, AmbiguousNode))
    return any(
        variable in get_variable_names(call) and UnitNode not in map(type, walk_tree(call))
        for call in calls
        if is_call(call, *TRIGONOMETRIC_FUNCTIONS)
    )


def _sample_formula(formula: Data, x: list[float], spec: FigureSpec) -> list[float | None]:
    """Return `formula` at each `x`, with None where it is undefined or crosses a pole."""
    variable = spec.values.get("variable", "x")
    y: list[float | None] = []
    message = f"`{formula}` must evaluate to one number for each {variable}"
    for point in x:
        try:
            value = to_floats(spec.scope.evaluate(formula, **{variable: point}))
            is_gap = isinstance(value, np.ndarray) or abs(value) > MAX_MAGNITUDE
            y.append(None if is_gap else float(value))
        except EvaluationError as error:
            y.append(None)
            message = str(error)
    if len(y) - y.count(None) < 2:
        raise OptionError("y", message)
    # A pole is a sign change towards which the magnitude grows from both sides.
    for index in range(1, len(y) - 2):
        a, b, c, d = y[index - 1 : index + 3]
        if a and b and c and d and b * c < 0 and abs(b) > 1.5 * abs(a) and abs(c) > 1.5 * abs(d):
            y[index] = y[index + 1] = None
    return y
