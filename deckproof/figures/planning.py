"""Evaluation of a card's `figure` key into plots."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from deckproof.core.diagnostics import FieldDiagnostic, FieldSpan, InputError, find_closest_match
from deckproof.core.model import Data
from deckproof.expr.errors import EvaluationError
from deckproof.figures.formatting import format_label
from deckproof.figures.kinds import FIGURE_KINDS
from deckproof.figures.options import FigureScope, FigureSpec, OptionError, evaluate_option
from deckproof.figures.plot import Plot

_IS_FRONT_SIDE = frozendict(front=True, question=True, back=False, answer=False)
_MAX_FIGURE_COUNT = 10
# The significant digits of plot data, and of a list whose values differ only in later digits.
_DIGIT_COUNT, _EXTENDED_DIGIT_COUNT = 7, 12
# As fractions of a list's largest magnitude: a range that needs more digits, and rounding error.
_NARROW_RANGE, _ROUNDOFF = 1e-4, 1e-9
type _Path = tuple[str | int, ...]


@np.errstate(all="ignore")
def plan_figures(figure: Data, scope: FigureScope) -> tuple[list[Plot], list[FieldDiagnostic]]:
    """Return the plots and errors for `figure`, one mapping or a list, evaluated in `scope`."""
    items: dict[_Path, Data] = {("figure",): figure}
    if isinstance(figure, list):
        items = {("figure", index): item for index, item in enumerate(figure)}
    if len(items) > _MAX_FIGURE_COUNT:
        message = f"this card has {len(items)} figures, but the limit is {_MAX_FIGURE_COUNT}"
        error = InputError("limit", message, "split the card")
        return [], [error.to_diagnostic(FieldSpan(("figure",)))]
    results = [_plan_figure(path, item, scope) for path, item in items.items()]
    errors = [error for result in results if isinstance(result, list) for error in result]
    return [result for result in results if isinstance(result, Plot)], errors


def _make_error(path: _Path, message: str, hint: str, *, is_key: bool = False) -> FieldDiagnostic:
    return InputError("bad-figure", message, hint).to_diagnostic(FieldSpan(path, is_key=is_key))


def _plan_figure(path: _Path, options: Data, scope: FigureScope) -> Plot | list[FieldDiagnostic]:
    """Return the plot for the `options` at `path`, or the errors in them."""
    kind = str(options.get("kind", "")).casefold() if isinstance(options, dict) else ""
    if kind not in FIGURE_KINDS or not isinstance(options, dict):
        message = f"unknown figure kind `{kind}`" if kind else "this figure has no `kind`"
        match = find_closest_match(kind, FIGURE_KINDS)
        hint = f"did you mean `{match}`?" if match else f"use one of {', '.join(FIGURE_KINDS)}"
        return [_make_error((*path, "kind"), message, hint)]
    schema = FIGURE_KINDS[kind].keys
    values, errors = {}, []
    for name, raw_value in options.items():
        key = schema.by_name.get(name)
        if key is None and name != "kind":
            message, hint = f"a {kind} figure has no option `{name}`", schema.format_hint(name)
            errors.append(_make_error((*path, name), message, hint, is_key=True))
        elif key and raw_value != "":
            try:
                values[name] = evaluate_option(key, raw_value, scope)
            except EvaluationError as error:
                errors.append(_make_error((*path, name), f"`{name}`: {error}", key.description))
    if errors:
        return errors
    for key in schema.by_name.values():
        if key.is_required and key.name not in values:
            return [_make_error(path, f"a {kind} figure needs `{key.name}`", key.description)]
    try:
        return _create_plot(kind, values, options, scope)
    except OptionError as error:
        hint = schema.by_name[error.option].description
        return [_make_error((*path, error.option), f"`{error.option}`: {error.message}", hint)]
    except (EvaluationError, ValueError) as error:
        return [_make_error(path, f"cannot plot this {kind} figure: {error}", "check its values")]


def _create_plot(
    kind: str, values: dict[str, Any], options: dict[str, Data], scope: FigureScope
) -> Plot:
    is_on_front = _IS_FRONT_SIDE.get(values.get("side", "back").casefold())
    if is_on_front is None:
        raise OptionError("side", f"expected front or back, got `{values['side']}`")
    data, alt_text = FIGURE_KINDS[kind].plan(FigureSpec(values, options, scope, is_on_front))
    label_keys = ("title", "xlabel", "ylabel")
    data = _to_json(data | {key: format_label(values[key]) for key in label_keys if key in values})
    digest = hashlib.sha256(json.dumps(data, sort_keys=True, allow_nan=False).encode()).hexdigest()
    return Plot(kind, data, f"{kind}-{digest[:16]}.svg", values.get("alt", alt_text), is_on_front)


def _to_json(value: Any, zero_tolerance: float = 0.0, digit_count: int = _DIGIT_COUNT) -> Any:
    """Return `value` as JSON data, rounded so that its hash is the same on every platform."""
    if isinstance(value, np.ndarray):
        return _to_json(value.tolist(), _ROUNDOFF * np.abs(value).max())
    if isinstance(value, dict):
        return {key: _to_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        digit_count = _EXTENDED_DIGIT_COUNT if _has_narrow_range(value) else _DIGIT_COUNT
        return [_to_json(item, zero_tolerance, digit_count) for item in value]
    if isinstance(value, float):
        return float(f"{value:.{digit_count}g}") if abs(value) > zero_tolerance else 0.0
    return value


def _has_narrow_range(items: Sequence[object]) -> bool:
    numbers = [item for item in items if isinstance(item, float)] or [0.0]
    magnitude = max(map(abs, numbers))
    return _ROUNDOFF * magnitude < max(numbers) - min(numbers) < _NARROW_RANGE * magnitude
