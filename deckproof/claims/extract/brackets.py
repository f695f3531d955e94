"""Distinguish the brackets that group a calculation from those that are punctuation."""

from deckproof.claims.extract.rewriter import OPERATORS, parse_kinds
from deckproof.expr.syntax.tokens import CLOSERS, OPENERS, Token, TokenKind

_KINDS_BEFORE_GROUP = parse_kinds("underscore caret frac close_brace root accent")
_AMOUNT_ENDS = parse_kinds("number unit scale")
_STRUCTURAL_KINDS = OPENERS | CLOSERS | parse_kinds("relation stop")
_AFFIX_KINDS = parse_kinds("percent unit scale points")
# In a formula, `\left` may separate a name from its bracket.
_MAX_CALL_GAP = 6


def resolve_brackets(tokens: list[Token]) -> list[Token]:
    """Return `tokens` with unmatched brackets, and those around a statement, replaced by `STOP`."""
    output: list[Token] = []
    # The indices in `output` of the open brackets, and of those that enclose a relation or a stop.
    stack: list[int] = []
    statement_openers: set[int] = set()
    for index, token in enumerate(tokens):
        output.append(token)
        if token.kind not in _STRUCTURAL_KINDS:
            continue
        if token.kind in OPENERS:
            stack.append(len(output) - 1)
            statement_openers.discard(stack[-1])
        elif token.kind not in CLOSERS:
            statement_openers.update(stack[-1:])
        elif stack:
            start = stack.pop()
            has_operator = index + 1 < len(tokens) and tokens[index + 1].kind in OPERATORS
            is_remark = not has_operator and _is_remark(output, start)
            if _resolve_pair(output, start, has_statement=is_remark or start in statement_openers):
                statement_openers.update(stack[-1:])
        else:
            has_bounds = index + 1 < len(tokens) and tokens[index + 1].kind is TokenKind.UNDERSCORE
            output[-1] = token.with_kind(TokenKind.EVALUATION_BAR if has_bounds else TokenKind.STOP)
    for start in stack:
        is_bar = output[start].text == "|"
        output[start] = output[start].with_kind(TokenKind.INVALID if is_bar else TokenKind.STOP)
    return output


def _resolve_pair(tokens: list[Token], start: int, *, has_statement: bool) -> bool:
    """Rewrite the pair `tokens[start]`, `tokens[-1]` in place; return whether it is punctuation."""
    opener, closer = tokens[start], tokens[-1]
    previous = tokens[start - 1] if start else closer
    is_brace, gap = opener.kind is TokenKind.OPEN_BRACE, opener.start - previous.end
    if is_brace and start and previous.kind in _KINDS_BEFORE_GROUP:
        return False
    is_adjacent = gap <= (0 if opener.in_prose else _MAX_CALL_GAP)
    if has_statement and previous.kind is TokenKind.NAME and is_adjacent:
        # `P(X = 3)` is a single name.
        name = Token(TokenKind.NAME, previous.text, previous.start, closer.end, previous.in_prose)
        tokens[start - 1 :] = [name]
        return False
    if has_statement and is_brace and previous.kind is TokenKind.RELATION:
        del tokens[start], tokens[-1]  # = \mathbf{0.304 ≈ 0.3}
        return True
    if has_statement:
        tokens[start] = opener.with_kind(TokenKind.STOP)
        tokens[-1] = closer.with_kind(TokenKind.STOP)
        return True
    if opener.in_prose and gap > 0 and previous.kind in _AMOUNT_ENDS:
        tokens.append(closer.with_kind(TokenKind.AMBIGUOUS))  # A product, or a remark.
    return False


def _is_remark(tokens: list[Token], start: int) -> bool:
    """Return whether the pair at `start` follows a result, as in `= 0.625 (62.5%)`."""
    opener, previous = tokens[start], tokens[start - 1]
    is_spaced = opener.kind is TokenKind.OPEN and previous.end < opener.start
    if not (is_spaced and tokens[-2].kind in _AFFIX_KINDS):
        return False
    before = [token.kind for token in tokens[max(0, start - 4) : start]]
    inside = [token.kind for token in tokens[start + 1 : -1]]
    before, inside = ([k for k in kinds if k not in _AFFIX_KINDS] for kinds in (before, inside))
    return before[-2:] == [TokenKind.RELATION, TokenKind.NUMBER] and inside == [TokenKind.NUMBER]


def convert_arrays_to_matrices(tokens: list[Token]) -> None:
    r"""Rewrite each `\left(\begin{array}…\end{array}\right)` in `tokens` as a matrix, in place."""
    in_matrix = False
    for index, token in enumerate(tokens):
        if "{array}" not in token.text:
            continue
        if token.kind is TokenKind.BEGIN and index and tokens[index - 1].kind is TokenKind.OPEN:
            tokens[index], in_matrix = token.with_kind(TokenKind.MATRIX_BEGIN), True
        elif token.kind is TokenKind.END and in_matrix:
            tokens[index], in_matrix = token.with_kind(TokenKind.MATRIX_END), False
