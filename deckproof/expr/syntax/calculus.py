r"""The grammar rules that bind a variable.

series     = ("\sum" | "\prod") [ "_" index ] [ "^" argument ] product
integral   = "\int" [ bounds ] sum "dx"
derivative = "d/dx" product
limit      = "\lim" "_{" name "\to" sum [ "^+" | "^-" ] "}" sum
at_bounds  = ( "[" sum "]" | sum "|" ) bounds
bounds     = "_" argument [ "^" argument ]                           also _{x=0}
"""

from abc import ABC, abstractmethod

from deckproof.expr.errors import EvaluationError
from deckproof.expr.syntax import tree
from deckproof.expr.syntax.cursor import TokenCursor
from deckproof.expr.syntax.interpretations import Interpretation
from deckproof.expr.syntax.notation import parse_leibniz
from deckproof.expr.syntax.tokens import Token, TokenKind
from deckproof.expr.syntax.tree import Constant, Node, Operator, get_variable_names, make_call

SCRIPT_KINDS = (TokenKind.UNDERSCORE, TokenKind.CARET)
_ARROWS = (r"\to", r"\rightarrow", r"\longrightarrow", "→", "->")
_INTEGRAL_DELIMITERS = (TokenKind.INTEGRAL, TokenKind.DIFFERENTIAL)
_LIMIT_SIDES = {"+": 1, "-": -1, "−": -1}
# Under d/dx, these names often denote functions of x.
_DEPENDENT_NAMES = frozenset("f g h s t u v w x y z θ".split())
_CONVENTIONAL_VARIABLES = frozenset("xtuyθ")


class CalculusParser(TokenCursor, ABC):
    """Parses series, integrals, derivatives and limits. A subclass parses their operands."""

    @abstractmethod
    def parse_sum(self) -> Node:
        """Parse the `sum` rule."""

    @abstractmethod
    def parse_product(self) -> Node:
        """Parse the `product` rule."""

    @abstractmethod
    def parse_power(self) -> Node:
        """Parse the `power` rule."""

    @abstractmethod
    def parse_argument(self, *, allow_multidigit: bool = False) -> Node:
        r"""Parse a macro argument: a group, or one character as in `\frac12`.

        With `allow_multidigit`, consume a whole number instead of its first digit.
        """

    @abstractmethod
    def starts_factor(self) -> bool:
        """Return whether the current token starts a factor of an implicit product."""

    @abstractmethod
    def parse_nested(self, tokens: list[Token]) -> tuple[Node, ...]:
        """Parse all of `tokens` as comma-separated items, without moving this cursor."""

    def parse_series(self) -> Node:
        """Parse the `series` rule."""
        operator = Operator.ADD if self.advance().text in (r"\sum", "∑") else Operator.PRODUCT
        index = first = None
        if self.accept(TokenKind.UNDERSCORE):
            is_braced = self.accept(TokenKind.OPEN_BRACE)
            index = self.make_name(self.expect(TokenKind.NAME))
            if is_braced and self.token.text == "=":
                self.advance()
                first = self.parse_sum()
            if is_braced:
                self.expect(TokenKind.CLOSE_BRACE)
        last = self.parse_argument() if self.accept(TokenKind.CARET) else None
        return tree.Series(operator, index, first, last, self.parse_product())

    def parse_integral(self) -> Node:
        """Parse the `integral` rule."""
        variable = self.advance().text
        bound_variable, bounds = self._parse_bounds()
        if bound_variable not in ("", variable):
            raise EvaluationError(f"the integral lacks the differential d{bound_variable}")
        if not variable or len(bounds) == 1:
            raise EvaluationError("an integral needs a differential such as dx, and 0 or 2 bounds")
        if self.accept(TokenKind.DIFFERENTIAL):  # \int dx, \int dx/x or \int dx\, x^2
            body: Node = Constant(1)
            if self.accept(TokenKind.SLASH):
                body = make_call(Operator.DIVIDE, body, self.parse_product())
            elif self.starts_factor():
                body = self.parse_product()
            return tree.Integral(variable, body, bounds)
        kinds = (token.kind for token in self.tokens[self.index :])
        delimiter = next((kind for kind in kinds if kind in _INTEGRAL_DELIMITERS), None)
        body = self.parse_sum() if delimiter is TokenKind.DIFFERENTIAL else self.parse_product()
        self.accept(TokenKind.DIFFERENTIAL)
        if not bounds:
            _reject_dependent_symbols(variable, body)
        return tree.Integral(variable, body, bounds)

    def parse_derivative(self) -> Node:
        """Parse the `derivative` rule. In `d/dx (f) g`, the operand is ambiguous."""
        spelling = self.advance().text
        _, variable, order = parse_leibniz(spelling) or ("", "", 1)
        is_bracketed = self.kind is TokenKind.OPEN
        first = self.parse_power() if is_bracketed else self.parse_product()
        rest = self.parse_product() if is_bracketed and self.starts_factor() else None
        body = make_call(Operator.MULTIPLY, first, rest) if rest else first
        if "partial" not in spelling and "∂" not in spelling:
            _reject_dependent_symbols(variable, body)
        derivative = tree.Derivative(variable, body, (), order)
        if not rest:
            return derivative
        product = make_call(Operator.MULTIPLY, tree.Derivative(variable, first, (), order), rest)
        return tree.AmbiguousNode(Interpretation.GROUPING, derivative, product)

    def parse_limit(self) -> Node:
        """Parse the `limit` rule."""
        self.advance()
        self.expect(TokenKind.UNDERSCORE)
        tokens = self.consume_group()
        if len(tokens) < 3 or tokens[0].kind is not TokenKind.NAME or tokens[1].text not in _ARROWS:
            raise EvaluationError(r"a limit needs a subscript such as x \to 0")
        name, _, *point = tokens
        carets = [index for index, token in enumerate(point) if token.kind is TokenKind.CARET]
        suffix_start = carets[-1] if carets else -1
        suffix = "".join(token.text for token in point[suffix_start:]).strip("^{}")
        if side := _LIMIT_SIDES.get(suffix, 0):
            point = point[:suffix_start]
        variable = self.make_name(name, name).symbol
        return tree.Limit(variable, self.parse_sum(), self.parse_nested(point)[:1], side)

    def parse_at_bounds(self, body: Node) -> Node:
        """Parse the bounds at which `body` is evaluated, inferring the variable if necessary."""
        variable, bounds = self._parse_bounds()
        names = get_variable_names(body)
        indexed = {tree.get_symbol(n) for n in tree.walk_tree(body) if isinstance(n, tree.Indexed)}
        if indexed and not variable:
            # In x_1² the variable is x_1, and not x.
            names = (names - {symbol.partition("_")[0] for symbol in indexed}) | indexed
        if len(names) > 1:
            names &= _CONVENTIONAL_VARIABLES
        if not variable and (len(names) != 1 or len(bounds) != 2):
            raise EvaluationError("the variable of the bounds is ambiguous; name it, as in _{x=0}")
        return tree.EvaluationAtBounds(variable or names.pop(), body, bounds)

    def parse_evaluation_bar(self, terms: list[Node]) -> list[Node]:
        """Parse `|_a^b`. Return `terms`, with the trailing terms that it covers as one node."""
        self.advance()
        start = len(terms) - 1
        while start and _can_extend_bar_over(terms[start - 1]):
            start -= 1
        return [*terms[:start], self.parse_at_bounds(make_call(Operator.ADD, *terms[start:]))]

    def _parse_bounds(self) -> tuple[str, tuple[Node, ...]]:
        """Return the variable that the bounds name, or "", and the bounds, lower first."""
        variable, bounds = "", {}
        while self.kind in SCRIPT_KINDS and self.kind not in bounds:
            script = self.advance().kind
            if self.matches(TokenKind.OPEN_BRACE, TokenKind.NAME, TokenKind.RELATION):
                name, _, *value = self.consume_group()
                variable = self.make_name(name, name).symbol
                bounds[script] = self.parse_nested(value)[0]
            else:
                bounds[script] = self.parse_argument(allow_multidigit=self.token.in_prose)
        return variable, tuple(bounds[script] for script in SCRIPT_KINDS if script in bounds)


def _can_extend_bar_over(term: Node) -> bool:
    has_calculus = any(isinstance(node, tree.CalculusNode) for node in tree.walk_tree(term))
    return not has_calculus and bool(get_variable_names(term))


def _reject_dependent_symbols(variable: str, body: Node) -> None:
    """Raise if a symbol of `body` may depend on `variable`, as it would be treated as constant."""
    nodes, names = tree.walk_tree(body), get_variable_names(body)
    functions = {tree.get_symbol(node.head) for node in nodes if isinstance(node, tree.Application)}
    bound_variables = {node.variable for node in nodes if isinstance(node, tree.CalculusNode)}
    for name in sorted(names - functions - bound_variables - {variable}):
        if name in _DEPENDENT_NAMES or (name.isupper() and variable not in names):
            raise EvaluationError(f"`{name}` may depend on `{variable}`")
