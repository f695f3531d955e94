"""Parses the equations that define symbols: a notation's, a deck's own, and a sheet's."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

from deckproof.claims.extract.chains import parse_equation
from deckproof.expr.errors import EvaluationError
from deckproof.expr.scope import Definition, DefinitionKey, make_definition


@lru_cache(maxsize=256)
def parse_definitions(equations: tuple[str, ...]) -> Mapping[DefinitionKey, Definition]:
    """Return the definitions in those of `equations` that can be parsed. A later one overrides."""
    definitions = {}
    for equation in equations:
        with suppress(EvaluationError):
            key, definition = make_definition(*parse_equation(equation))
            definitions[key] = definition
    return definitions
