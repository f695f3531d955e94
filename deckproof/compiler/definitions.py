"""Validates the notations and definitions in `deck.yaml`, including those that no card uses."""

from collections.abc import Iterator

from deckproof.core.diagnostics import Diagnostic, FieldDiagnostic, FieldSpan, InputError
from deckproof.core.model import Settings
from deckproof.expr.errors import EvaluationError
lazy from deckproof.claims.extract.chains import parse_equation
lazy from deckproof.claims.notations.selection import load_notation
lazy from deckproof.expr.scope import make_definition


def validate_definitions(settings: Settings) -> Iterator[FieldDiagnostic]:
    """Yield an error for each notation and each definition in `settings` that is invalid."""
    for index, (name, _) in enumerate(settings.notations):
        try:
            load_notation(name, dict(settings.notations).__getitem__)
        except InputError as error:
            yield error.to_diagnostic(FieldSpan(("notation", index)))
    for key, text in settings.definitions:
        try:
            make_definition(*parse_equation(text))
        except EvaluationError as error:
            span, message = FieldSpan(("definitions", key)), f"invalid definition: {error}"
            hint = r"write an equation, such as SE = \frac{s}{\sqrt{n}}"
            yield Diagnostic("error", "bad-definition", span, message, hint)
