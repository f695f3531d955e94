r"""Finds the `\val` commands in a text, and replaces each by its formatted value."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from deckproof.claims.bind.givens import NUMBER_NOTATION
from deckproof.claims.extract.chains import parse_expression
from deckproof.claims.extract.words import CARDINALS, DEGREE_HINT
from deckproof.compiler.computed import formatting
from deckproof.compiler.computed.evaluation import CardScope
from deckproof.core.diagnostics import InputError
from deckproof.core.model import Settings
from deckproof.core.source_map import Edit, SourceMappedText
from deckproof.expr.conditions import is_condition
from deckproof.expr.errors import EvaluationError, ParseError, UnboundSymbolError
from deckproof.expr.quantities import get_magnitude
from deckproof.expr.scope import Scope, walk_definitions
from deckproof.expr.syntax.tree import (
    Call,
    ElementOrProduct,
    Literal,
    Node,
    get_symbol,
)
from deckproof.expr.values import as_integer
from deckproof.markup.macros import expand_macros, find_group_end
from deckproof.markup.tokenizer import RangedError, tokenize_field

_VAL_COMMAND = re.compile(r"\\val *(?:\[(?P<spec>[^\]\n]*)\] *)?(?=\{)")
_FAILED_VALUE = "?"
_NUMBER_WORDS = {value: word for word, value in CARDINALS.items() if value <= 20}
_SYNTAX_HINT = r"write \val{x}, \val[3]{x}, \val[1%]{x}, \val[words]{x} or \val[yes|no]{x > 1}"
_HINTS: dict[type[EvaluationError], str] = {
    ParseError: _SYNTAX_HINT,
    UnboundSymbolError: "a symbol gets its value from `vary`, `given` or an equation on the front",
}
# The number of characters on each side of a value that determine its sign and brackets.
_CONTEXT_LENGTH = 40
# The value of a symbol that was written like 6.02 × 10^23.
_SCALED_DECIMAL = re.compile(r"\d[1-9]0{4,}$")
_GAP_BEFORE_UNIT = re.compile(r"(?:[\s$^{~]|\\[,;) ]|\\text)*")


class ValCommand(NamedTuple):
    r"""An occurrence of `\val[format_spec]{expression}`, and its range in the text."""

    start: int
    end: int
    format_spec: str
    expression: str
    # The range of the enclosing formula, or None in prose.
    formula_range: tuple[int, int] | None = None


def find_val_commands(text: str, *, is_html: bool) -> list[ValCommand]:
    r"""Return the outermost `\val` commands in `text`, except those in code spans and blocks."""
    candidates: list[ValCommand] = []
    for match in _VAL_COMMAND.finditer(text):
        if not candidates or candidates[-1].end <= match.start():
            end = find_group_end(text, match.end()) or match.end() + 1
            expression = text[match.end() + 1 : end - 1]
            candidates.append(ValCommand(match.start(), end, match["spec"] or "", expression))
    if not candidates:
        return []
    # Mask with digits of equal length, so that a `$` in a command does not delimit a formula.
    masks = ((start, end, "1" * (end - start)) for start, end, *_ in candidates)
    masked = SourceMappedText(text).apply_edits(masks).text
    tokens = tokenize_field(masked, is_html=is_html, allow_clozes="{{c" in masked)[0]
    commands = []
    for command in candidates:
        token = next((token for token in tokens if token.start <= command.start < token.end), None)
        if token and token.kind in ("math", "display"):
            commands.append(command._replace(formula_range=(token.start, token.end)))
        elif token and token.kind not in ("code", "fence"):
            commands.append(command)
    return commands


class ValTemplate:
    r"""A field's `text` and its `\val` commands. It has none if a macro redefines `\val`."""

    def __init__(self, text: str, settings: Settings, *, is_html: bool, is_question: bool) -> None:
        self.text, self.macros, self.is_question = text, settings.macros, is_question
        self.has_decimal_comma = ("decimal", "comma") in settings.conventions
        self.commands = [] if "val" in self.macros else find_val_commands(text, is_html=is_html)

    def is_angle(self, command: ValCommand) -> bool:
        """Return whether a degree sign or the word "degrees" follows `command`."""
        gap = _GAP_BEFORE_UNIT.match(self.text, command.end)
        return bool(gap and DEGREE_HINT.match(self.text, gap.end()))

    def overlaps(self, start: int, end: int) -> bool:
        """Return whether any command overlaps the range from `start` to `end`."""
        return any(command.start < end and start < command.end for command in self.commands)

    def mask_commands(self) -> SourceMappedText:
        """Return the text with each command replaced by a placeholder that has no value."""
        masks = ((command.start, command.end, r"\square ") for command in self.commands)
        return SourceMappedText(self.text).apply_edits(masks)

    def substitute_values(self, scope: CardScope) -> tuple[SourceMappedText, list[RangedError]]:
        """Return the text with each command's value in `scope`, or else `?`, and the errors."""
        edits: list[Edit] = []
        errors: list[RangedError] = []
        previous_end, output_tail = 0, ""
        for command in self.commands:
            start, end = command.formula_range or (0, len(self.text))
            gap = self.text[max(previous_end, start) : command.start]
            before = ((output_tail if previous_end > start else "") + gap)[-_CONTEXT_LENGTH:]
            after = self.text[command.end : end][:_CONTEXT_LENGTH]
            try:
                new_before, value = self._render_command(command, scope, before, after)
            except (InputError, EvaluationError) as error:
                errors.append((command.start, command.end, _to_input_error(error, command)))
                new_before, value = before, _FAILED_VALUE
            if new_before != before:  # A negative value turned the preceding `+` into a minus.
                sign_index = before.rindex("+")
                offset = command.start - len(before) + sign_index
                edits.append((offset, offset + 1, new_before[sign_index]))
            edits.append((command.start, command.end, value))
            previous_end, output_tail = command.end, new_before + value
        return SourceMappedText(self.text).apply_edits(edits), errors

    def find_value_ranges(self, output: SourceMappedText) -> Iterator[tuple[int, int, str]]:
        """Yield the start and end of each command's value in `output`, and its expression."""
        positions = range(len(output.text))
        for command in self.commands:
            start, end = (
                bisect_left(positions, offset, key=lambda i: output.get_source_range(i, i + 1)[0])
                for offset in (command.start, command.end)
            )
            if output.text[start:end] != _FAILED_VALUE:
                yield start, end, self._expand_expression(command)

    def _expand_expression(self, command: ValCommand) -> str:
        source = command.expression
        return expand_macros(SourceMappedText(source), self.macros).text if self.macros else source

    def _render_command(
        self, command: ValCommand, scope: CardScope, before: str, after: str
    ) -> tuple[str, str]:
        """Return the adjusted `before`, and the text of `command` between it and `after`."""
        spec, source = command.format_spec, self._expand_expression(command)
        if not source.strip():
            raise InputError("bad-val", r"\val is empty or has an unclosed brace", _SYNTAX_HINT)
        if is_condition(tree := parse_expression(source), scope.symbols):
            if "|" not in spec:
                message = f"the condition `{source}` needs a text for true and one for false"
                raise InputError("bad-val", message, _SYNTAX_HINT)
            if_true, _, if_false = spec.partition("|")
            return before, if_true if scope.evaluate_condition(source) else if_false
        result = scope.evaluate_expression(source, is_printed_angle=self.is_angle(command))
        if "|" in spec or spec in ("words", "Words"):
            choices = dict(enumerate(spec.split("|"), 1)) if "|" in spec else _NUMBER_WORDS
            if (number := as_integer(result.value)) not in choices:
                raise EvaluationError(f"[{spec}] has no text for {number}")
            return before, choices[number].capitalize() if spec == "Words" else choices[number]
        if not (match := formatting.FORMAT_SPEC_PATTERN.fullmatch(spec.strip())):
            raise InputError("bad-val", rf"invalid \val format [{spec}]", _SYNTAX_HINT)
        number_format = formatting.NumberFormat(
            decimals=int(match["decimals"]) if match["decimals"] else None,
            is_percent=bool(match["percent"]),
            is_input=self._is_input(tree, scope.symbols),
            is_integer_arithmetic=_is_integer_arithmetic(tree, scope.symbols),
            has_decimal_comma=self.has_decimal_comma,
        )
        embed = formatting.embed_in_math if command.formula_range else formatting.embed_in_prose
        return embed(formatting.format_quantity(result, number_format), before, after)

    def _is_input(self, tree: Node, scope: Scope) -> bool:
        """Return whether `tree` is a number as the author typed it, or a symbol in the question."""
        if isinstance(tree, ElementOrProduct):
            tree = tree.base
        if not get_symbol(tree):
            return False
        calls = (node for node in walk_definitions(tree, scope) if isinstance(node, Call))
        is_typed = all(call.function in NUMBER_NOTATION for call in calls)
        return self.is_question or is_typed


def _is_integer_arithmetic(tree: Node, scope: Scope) -> bool:
    """Return whether every number that `tree` depends on is written as an integer."""
    for node in walk_definitions(tree, scope):
        if isinstance(node, Literal) and node.numeral.is_decimal:
            return False
        if binding := scope.bindings.get(get_symbol(node)):
            value = str(get_magnitude(binding.value))
            if not value.lstrip("-").isdecimal() or _SCALED_DECIMAL.search(value):
                return False
    return True


def _to_input_error(error: InputError | EvaluationError, command: ValCommand) -> InputError:
    if isinstance(error, InputError):
        return error
    hint = _HINTS.get(type(error), "check the expression and the values of its symbols")
    return InputError("bad-val", f"cannot evaluate `{command.expression}`: {error}", hint)
