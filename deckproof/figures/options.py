"""Declaration and evaluation of figure options."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from deckproof.core.model import Data
from deckproof.core.options import OptionKey, OptionSchema, parse_flag
from deckproof.expr.errors import EvaluationError
from deckproof.expr.formula import ExpressionSource, evaluate_formula, to_expression_text
from deckproof.expr.scope import Scope
from deckproof.expr.syntax.interpretations import Interpretation
from deckproof.expr.syntax.spellings import normalize_symbol
from deckproof.expr.syntax.tree import Node
from deckproof.expr.values import (
    Array,
    Table,
    Value,
    as_float,
    as_matrix,
    as_vector,
    get_max_magnitude,
    to_floats,
)
from deckproof.figures.formatting import format_label

MAX_POINT_COUNT = 5_000
MAX_MAGNITUDE = 1e100
MAX_SERIES_COUNT = 6


class OptionError(Exception):
    """Raised when the value of `option` is invalid for the kind of figure."""

    def __init__(self, option: str, message: str) -> None:
        super().__init__(option, message)
        self.option, self.message = option, message


class FigureScope(NamedTuple):
    """The card's `symbols`, and the function that parses its expressions, units included."""

    symbols: Scope
    parse_expression: Callable[[str], Node]

    def evaluate(self, source: ExpressionSource, /, **variables: float) -> Value:
        """Return the value of `source` with `variables`, or raise `EvaluationError`."""
        tree = self.parse_expression(to_expression_text(source))
        # A number in a formula has a decimal point, whatever the card's text has.
        symbols = self.symbols.set_interpretation(Interpretation.DECIMAL_COMMA, False)
        return evaluate_formula(tree, symbols, variables)

    def get_table(self, source: Data) -> Table | None:
        """Return the table that `source` is the name of, if there is one."""
        return self.symbols.tables.get(normalize_symbol(str(source).strip("$")))


class FigureSpec(NamedTuple):
    """The options of one figure, both evaluated and as written."""

    values: dict[str, Any]
    raw_values: dict[str, Data]
    scope: FigureScope
    is_on_front: bool

    def get_items(self, option: str, count: int, default: Any = None) -> Any:
        """Return the list under `option`, or `default`. Raise unless it has `count` items."""
        if option in self.values and len(self.values[option]) != count:
            raise OptionError(option, f"expected {count} values, got {len(self.values[option])}")
        return self.values.get(option, default)

    def get_count(self, option: str, maximum: int) -> int | None:
        """Return the number under `option`, or None. Raise unless it is from 1 to `maximum`."""
        if option not in self.values:
            return None
        if (number := round(self.values[option], 9)) % 1 or not 1 <= number <= maximum:
            raise OptionError(option, f"expected an integer from 1 to {maximum}, got {number:g}")
        return int(number)

    def get_choice(self, option: str, choices: Sequence[str]) -> str:
        """Return the one of `choices` that `option` names, by default the first."""
        if (choice := self.values.get(option, choices[0]).casefold()) not in choices:
            raise OptionError(option, f"expected one of {', '.join(choices)}, got `{choice}`")
        return str(choice)

    def get_single_option(self, *options: str) -> str:
        """Return the one of `options` that is set. Raise unless there is exactly one."""
        present = [option for option in options if option in self.values]
        if len(present) != 1:
            names = " or ".join(f"`{option}`" for option in options)
            raise OptionError((present or options)[-1], f"expected exactly one of {names}")
        return present[0]

    def get_axis_label(self, option: str) -> str:
        """Return the column name that `option` is set to, or "" for any other expression."""
        name = self.raw_values.get(option)
        return name.replace("_", " ") if isinstance(name, str) and name.isidentifier() else ""


def make_schema(*keys: OptionKey) -> OptionSchema:
    """Return a schema of `keys` followed by the options common to every kind of figure."""
    return OptionSchema(
        *keys,
        OptionKey("side", "text", "`back`, the default, or `front`."),
        OptionKey("alt", "text", "Alt text, replacing the text generated from the data."),
        OptionKey("title", "text", "A title above the plot."),
        OptionKey("xlabel", "text", "The label of the x axis."),
        OptionKey("ylabel", "text", "The label of the y axis."),
    )


def evaluate_option(key: OptionKey, raw_value: Data, scope: FigureScope) -> Any:
    """Evaluate `raw_value` in `scope` as the type of `key`, or raise `EvaluationError`."""
    match key.value_type, raw_value:
        case "text", str():
            return raw_value
        case "texts", list() if all(isinstance(item, str) for item in raw_value):
            return [format_label(str(item)) for item in raw_value]
        case "texts", str():
            return _evaluate_labels(raw_value, scope)
        case "flag", str() if (flag := parse_flag(raw_value)) is not None:
            return flag
        case "number", str():
            return as_float(_check_magnitude(scope.evaluate(raw_value)))
        case "numbers", str() | list():
            return _to_points(scope.evaluate(raw_value))
        case "matrix", str() | list():
            value = _check_magnitude(scope.evaluate(raw_value))
            return as_matrix(value if np.ndim(to_floats(value)) == 2 else as_vector(value)[:, None])
        case "series", _:
            return _check_series_count(_evaluate_series(raw_value, scope))
        case "formulas", _:
            items = [raw_value] if isinstance(raw_value, str) else raw_value
            formulas = items if isinstance(items, dict) else {str(item): item for item in items}
            return _check_series_count({format_label(name): formulas[name] for name in formulas})
    raise EvaluationError(f"expected {key.expected_value}")


def _evaluate_labels(source: str, scope: FigureScope) -> list[str]:
    """Return the text column of the table `source`, or else its value as a list of numbers."""
    if (table := scope.get_table(source)) and table.labels:
        return [*map(format_label, table.labels)]
    return [f"{number:.10g}" for number in _to_points(scope.evaluate(source))]


def _evaluate_series(raw_value: Data, scope: FigureScope) -> dict[str, Array]:
    """Return each series in `raw_value` by name. A list of vectors is named A, B, C and so on."""
    if isinstance(raw_value, dict):
        entries = raw_value.items()
        return {format_label(name): _to_points(scope.evaluate(item)) for name, item in entries}
    values = [scope.evaluate(item) for item in raw_value] if isinstance(raw_value, list) else []
    if values and all(isinstance(value, np.ndarray) for value in values):
        return {chr(ord("A") + index): _to_points(value) for index, value in enumerate(values)}
    return {"": _to_points(scope.evaluate(raw_value))}


def _check_series_count[T](series: dict[str, T]) -> dict[str, T]:
    if not 1 <= len(series) <= MAX_SERIES_COUNT:
        raise EvaluationError(f"expected 1 to {MAX_SERIES_COUNT} series, got {len(series)}")
    return series


def _to_points(value: Value) -> Array:
    if (vector := as_vector(_check_magnitude(value))).size > MAX_POINT_COUNT:
        raise EvaluationError(f"expected at most {MAX_POINT_COUNT:,} points, got {vector.size:,}")
    return vector


def _check_magnitude(value: Value) -> Value:
    if get_max_magnitude(to_floats(value)) > MAX_MAGNITUDE:
        raise EvaluationError(f"a magnitude above {MAX_MAGNITUDE:g} is too large to plot")
    return value
