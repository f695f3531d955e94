"""The lexer for formulas outside card text, which add conditions, slices and `.*`."""

from collections.abc import Container, Iterator
from itertools import takewhile
from typing import override

from deckproof.expr.syntax.lexer import Lexer
from deckproof.expr.syntax.spellings import FORMULA_TOKEN_KINDS, FUNCTION_LETTERS
from deckproof.expr.syntax.tokens import CLOSERS, EQUALITIES, OPENERS, Relation, Token, TokenKind

_SYMBOL_ENDS = frozenset((TokenKind.NAME, TokenKind.SUBSCRIPT, TokenKind.CLOSE_BRACE))
# `E[X]` and `P[X > 3]` are symbols, and only a range such as `P[1, :]` selects from `P`.
_OPERATOR_NAMES = FUNCTION_LETTERS - {"f"} | {"P", r"\Pr"}


class FormulaLexer(Lexer):
    """Tokenizes the formula `text`, in which a run of letters is one name.

    `call_only_functions` are functions before a parenthesis, and names elsewhere. With
    `is_equation`, an equals sign outside brackets separates two sides and is no comparison.
    """

    def __init__(
        self,
        text: str,
        functions: Container[str],
        call_only_functions: Container[str],
        *,
        is_equation: bool = False,
    ) -> None:
        super().__init__(text, functions, whole_names=True)
        self.call_only_functions, self.is_equation = call_only_functions, is_equation

    @override
    def tokenize(self, start: int, end: int, *, in_prose: bool) -> list[Token]:
        tokens = super().tokenize(start, end, in_prose=in_prose)
        return self._classify_by_brackets([*self._classify_by_spelling(tokens)])

    def _classify_by_spelling(self, tokens: list[Token]) -> Iterator[Token]:
        """Yield `tokens` with the keywords and two-character operators of formulas recognized."""
        remaining = tokens[::-1]
        while remaining:
            token = remaining.pop()
            following = remaining[-1] if remaining else token
            pair = self.text[token.start : following.end]
            if remaining and pair == "!=":
                end = remaining.pop().end
                yield Token(TokenKind.RELATION, Relation.NOT_EQUAL, token.start, end)
            elif remaining and pair in FORMULA_TOKEN_KINDS:
                yield Token(FORMULA_TOKEN_KINDS[pair], pair, token.start, remaining.pop().end)
            elif token.kind is TokenKind.NAME and self._is_numbered_name(token, following):
                yield Token(TokenKind.NAME, pair, token.start, remaining.pop().end)
            elif token.text in self.call_only_functions and following.text == "(":
                yield token.with_kind(TokenKind.FUNCTION)
            else:
                yield token.with_kind(FORMULA_TOKEN_KINDS.get(token.text.strip(), token.kind))

    def _is_numbered_name(self, name: Token, following: Token) -> bool:
        """Return whether `name` and `following` are one name such as `y1`, outside a script."""
        has_digits = following.start == name.end and following.text.isdecimal()
        is_script = self.text.endswith(("_", "^"), 0, name.start)
        return has_digits and following.kind is TokenKind.NUMBER and not is_script

    def _classify_by_brackets(self, tokens: list[Token]) -> list[Token]:
        """Return `tokens` with comparisons, ranges, and a marker before each index bracket."""
        output: list[Token] = []
        # For each open bracket: whether it is part of a symbol, and the index of its marker.
        stack: list[tuple[bool, int | None]] = []
        for index, token in enumerate(tokens):
            in_symbol, marker_index = stack[-1] if stack else (False, None)
            if token.kind in OPENERS:
                before = tokens[max(0, index - 2) : index]
                if marker := _make_index_marker(before, tokens[index:]):
                    stack.append((in_symbol, len(output)))
                    output.append(marker)
                else:
                    stack.append((in_symbol or _continues_symbol(before, token), None))
            elif token.kind in CLOSERS:
                del stack[-1:]
            elif token.kind is TokenKind.COLON and marker_index is not None:
                token = token.with_kind(TokenKind.RANGE)
            elif token.kind is TokenKind.RELATION and not in_symbol:
                if stack or not (self.is_equation and token.text in EQUALITIES):
                    token = token.with_kind(TokenKind.COMPARISON)
            if token.kind in (TokenKind.RANGE, TokenKind.COMPARISON) and marker_index is not None:
                output[marker_index] = output[marker_index].with_kind(TokenKind.INDEX)
            output.append(token)
        return output


def _make_index_marker(before: list[Token], group: list[Token]) -> Token | None:
    """Return the marker for the bracket that starts `group`, if it may index `before`."""
    opener = group[0]
    if opener.text != "[" or not before or before[-1].end != opener.start:
        return None
    previous = before[-1]
    is_symbol = previous.kind in _SYMBOL_ENDS or before[0].kind is TokenKind.UNDERSCORE
    if not (is_symbol or previous.kind is TokenKind.CLOSE):
        return None
    contents = (token.kind for token in takewhile(lambda token: token.text != "]", group))
    if previous.text in _OPERATOR_NAMES and TokenKind.COLON not in contents:
        return None
    # A factor of one token needs no brackets, so `cumsum(y)[2]` is not a product.
    is_index = not is_symbol and group[:3][-1].text == "]"
    kind = TokenKind.INDEX if is_index else TokenKind.INDEX_OR_FACTOR
    return Token(kind, "", opener.start, opener.start)


def _continues_symbol(before: list[Token], opener: Token) -> bool:
    r"""Return whether `opener` starts a script or an argument, as in `\sum_{i=1}` or `P(X > 3)`."""
    kinds = [token.kind for token in before]
    if opener.kind is TokenKind.OPEN_BRACE:
        return kinds[-1:] == [TokenKind.UNDERSCORE]
    return kinds[-1:] == [TokenKind.NAME] and kinds[0] is not TokenKind.CARET
