"""A card as every rule receives it: parsed, with its symbols bound."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from deckproof.claims.bind.assignments import Assignment
from deckproof.claims.bind.scopes import Statement
from deckproof.claims.bind.stated_values import StatedValue, find_stated_values
from deckproof.claims.conventions import Conventions
from deckproof.claims.extract.answers import find_lettered_options
from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.claims.notations.selection import SelectedNotation
from deckproof.core.model import CardContent
from deckproof.expr.scope import Scope
from deckproof.expr.syntax.interpretations import Interpretation


@dataclass(frozen=True)
class BoundCard:
    """A card's fields and statements."""

    content: CardContent
    # By name, in reading order.
    fields: Mapping[str, FieldText]
    # The source text of the card's own fields.
    texts: Mapping[str, str]
    # The choices under the `options` key.
    options: list[FieldText]
    conventions: Conventions
    # The symbols under the `given` key.
    given_names: frozenset[str]
    statements: list[Statement]
    # The scope at the end of the card, and the assignment that gave each symbol its value.
    scope: Scope
    origins: Mapping[str, Assignment]
    notations: Sequence[SelectedNotation] = ()

    @cached_property
    def answers(self) -> list[FieldText]:
        """The fields that the learner must recall."""
        return [field for field in self.fields.values() if field.is_answer]

    @cached_property
    def questions(self) -> list[FieldText]:
        """The other fields."""
        return [field for field in self.fields.values() if not field.is_answer]

    @cached_property
    def text(self) -> str:
        """The text of all fields."""
        return "\n".join(field.text for field in self.fields.values())

    @cached_property
    def question_text(self) -> str:
        """The text of `questions`."""
        return "\n".join(field.text for field in self.questions)

    @cached_property
    def option_ranges(self) -> list[TextRange]:
        """The choices under the `options` key, or else the lettered lines of the front."""
        if self.options:
            return [TextRange(field, 0, len(field.text)) for field in self.options]
        return find_lettered_options(front) if (front := self.fields.get("front")) else []

    @cached_property
    def formula_scope(self) -> Scope:
        """The scope for the `checks`, whose numbers always have a decimal point."""
        return self.scope.set_interpretation(Interpretation.DECIMAL_COMMA, False)

    def get_values(self, *fields: FieldText) -> list[StatedValue]:
        """Return the values that `fields` state, in order."""
        for field in fields:
            if field not in self._values:
                self._values[field] = find_stated_values(field, self.statements, self.scope)
        return [value for field in fields for value in self._values[field]]

    @cached_property
    def _values(self) -> dict[FieldText, list[StatedValue]]:
        return {}
