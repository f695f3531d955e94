"""The declaration of a library function: its names, its parameters and one line of help."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from flint import arb

from deckproof.expr import values
from deckproof.expr.errors import EvaluationError
from deckproof.expr.numbers import to_rational
from deckproof.expr.values import PlainValue, Value

# What an implementation may return; `to_value` converts it.
type Result = Value | PlainValue


class Parameter(NamedTuple):
    """The type of a parameter. `convert` raises `EvaluationError` for another type."""

    convert: Callable[[Value], Result]
    is_optional: bool = False
    # It takes all the remaining arguments, and at least one.
    is_variadic: bool = False
    # Given a vector, the function is applied to each element.
    is_elementwise: bool = False


VALUE = Parameter(lambda value: value)
NUMBER = Parameter(values.as_number)
FLOAT = Parameter(values.as_float)
INTEGER = Parameter(values.as_integer)
VECTOR = Parameter(values.as_vector)
MATRIX = Parameter(values.as_matrix)
SQUARE_MATRIX = Parameter(values.as_square_matrix)
EACH_NUMBER = NUMBER._replace(is_elementwise=True)
EACH_FLOAT = FLOAT._replace(is_elementwise=True)
EACH_BALL = Parameter(lambda value: arb(values.as_number(value)), is_elementwise=True)


def make_optional(parameter: Parameter) -> Parameter:
    """Return `parameter` as one that may be omitted."""
    return parameter._replace(is_optional=True)


def make_variadic(parameter: Parameter) -> Parameter:
    """Return `parameter` as one that takes all the remaining arguments."""
    return parameter._replace(is_variadic=True)


class Function:
    """A function that formulas can call by any of the space-separated `names`."""

    def __init__(
        self, names: str, help: str, implementation: Callable[..., Result], **parameters: Parameter
    ) -> None:
        self.names, self.help, self.parameters = names.split(), help, parameters
        self._implementation, self._types = implementation, list(parameters.values())
        self._min_count = sum(not parameter.is_optional for parameter in self._types)
        self._max_count = math.inf if self._types[-1].is_variadic else len(self._types)

    @property
    def signature(self) -> str:
        """The call as the manual shows it, such as `log(x, [base])`."""
        names = (
            f"[{name}]" if parameter.is_optional else name + "…" * parameter.is_variadic
            for name, parameter in self.parameters.items()
        )
        return f"{self.names[0]}({', '.join(names)})"

    def __call__(self, *arguments: Value) -> Result:
        """Convert `arguments` to the parameters' types, and return the function's result."""
        if not self._min_count <= len(arguments) <= self._max_count:
            raise EvaluationError(f"{len(arguments)} arguments do not fit {self.signature}")
        if np.ndarray not in map(type, arguments):  # fast path
            return self._apply(arguments)
        vectors = {
            index: values.as_vector(argument)
            for index, (parameter, argument) in enumerate(zip(self._types, arguments, strict=False))
            if parameter.is_elementwise and isinstance(argument, np.ndarray)
        }
        if not vectors:
            return self._apply(arguments)
        results, cell_arguments = [], [*arguments]
        for cells in zip(*values.expand_to_arrays(*vectors.values()), strict=True):
            for index, cell in zip(vectors, cells, strict=True):
                # Rounded to the digits that survive floating point, so floor(0.29 * 100) is 29.
                cell_arguments[index] = to_rational(float(f"{cell:.15g}"))
            results.append(values.to_value(self._apply(cell_arguments)))
        return values.stack_values(*results)

    def _apply(self, arguments: Sequence[Value]) -> Result:
        types = self._types + self._types[-1:] * (len(arguments) - len(self._types))
        pairs = zip(types, arguments, strict=False)
        return self._implementation(*[parameter.convert(value) for parameter, value in pairs])
