r"""Decides whether the trigonometric functions in a `\val` or a condition use degrees.

A claim is only checked under a convention, but a computed value is printed. So a degree sign
somewhere on the card, which is enough for a claim, is not enough here.
"""

from collections.abc import Iterable
from contextlib import suppress

from deckproof.claims.conventions import Conventions
from deckproof.claims.extract import words
from deckproof.claims.extract.chains import parse_expression
from deckproof.core.model import Settings
from deckproof.expr.errors import EvaluationError
from deckproof.expr.scope import Scope, walk_definitions
from deckproof.expr.syntax.interpretations import TRIGONOMETRIC_FUNCTIONS, Interpretation
from deckproof.expr.syntax.tree import AmbiguousNode, Literal, Node, UnitNode, get_symbol, is_call


class AngleConvention:
    """The angle unit of the card with `text`, which prints `printed_angles` with a degree sign."""

    def __init__(self, text: str, printed_angles: Iterable[str], settings: Settings) -> None:
        self._angle_symbols: set[str] = set()
        for source in printed_angles:
            with suppress(EvaluationError):
                self._angle_symbols |= {get_symbol(parse_expression(source))} - {""}
        defaults = dict(settings.conventions)
        # None if the card mentions degrees, but nothing states that its functions use them.
        self._default = Conventions(text, defaults).interpretations.get(Interpretation.DEGREES)
        if not words.DEGREE_HINT.search(text):
            self._default = bool(self._default)
        elif not (
            "angle" in defaults or words.DEGREE_MODE.search(text) or words.RADIAN_MODE.search(text)
        ):
            self._default = None

    def uses_degrees(self, tree: Node, scope: Scope, *, is_printed_angle: bool) -> bool | None:
        """Return whether the functions in `tree` use degrees, or None if that is undecided."""
        choices: set[bool | None] = set()
        for node in (nodes := walk_definitions(tree, scope)):
            if isinstance(node, AmbiguousNode) and node.interpretation == Interpretation.DEGREES:
                if is_call(node.default, *TRIGONOMETRIC_FUNCTIONS):
                    # A printed angle is in degrees, even if its definition converts from radians.
                    argument = walk_definitions(node.default, scope, self._angle_symbols)
                    if UnitNode not in map(type, argument):
                        choices.add(self._classify_angle(argument, is_printed=False))
                else:  # The angle is the result of an inverse function.
                    choices.add(self._classify_angle(nodes, is_printed=is_printed_angle))
        if choices >= {True, False}:
            raise EvaluationError("it mixes degrees and radians; write the unit, as in sin(a°)")
        return choices.pop() if len(choices) == 1 else None

    def _classify_angle(self, nodes: list[Node], *, is_printed: bool) -> bool | None:
        symbols = {*map(get_symbol, nodes)}
        if "π" in symbols or any(type(n) is Literal and n.text.startswith("3.14") for n in nodes):
            return False
        return True if is_printed or symbols & self._angle_symbols else self._default
