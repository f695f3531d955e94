"""The lexer for TeX and plain-text expressions."""

import re
from collections.abc import Container, Iterator

from deckproof.expr.syntax import notation
from deckproof.expr.syntax.numerals import NUMERAL_PATTERN
from deckproof.expr.syntax.spellings import GREEK_LETTERS, IGNORED_COMMANDS, RELATIONS, TOKEN_KINDS
from deckproof.expr.syntax.tokens import Token, TokenKind

# These delimit each formula in a text that mixes prose and math.
MATH_START, MATH_END = "\x02", "\x03"

_TOKEN = re.compile(
    rf"""[^\S\n]* (?:
      (?P<simple> \+/[-−] | [-+*/)}}$%\x02\x03] (?![>*]) | =(?![=>~]) )          # fast path
    | (?=[\d.{{_^]) (?: (?P<count> {notation.COMBINATORIAL_PATTERN} )
                      | (?P<number> {NUMERAL_PATTERN} ) )
    | (?=[d\\]) (?P<leibniz> {notation.LEIBNIZ_PATTERN} )
    | (?P<name> {notation.VARYING_ANNUITY_PATTERN} | [A-Za-z]\u0304 )          # (Ia)_n, x̄
    | (?P<letters> [A-Za-zÀ-ÖØ-öø-ž]+ (?: ['’][a-z]+ | (?:_[a-z]{{3,}})+ )? )   # row_count
    """
    r"""
    | (?P<text> (?P<cancel>\\cancel\{)?
                \\(?:text(?:rm|it|bf|sf|tt|normal)?|mbox|mathrm|mathbb|operatorname\*?) [ ]*
                \{ (?P<inner> (?:[^{}]|\{[^{}]*\})* ) \} (?(cancel)\}) )
    | (?P<begin> \\begin\{ (?: (?:array|tabular|align(?:ed)?at\*?) \}\{ (?:[^{}]|\{[^{}]*\})*
                             | [\w*]+ ) \} )                                 # \begin{array}{cc}
    | (?P<end> \\end\{[\w*]+\} )
    | (?P<ignored> \\(?:(?:text)?color|tag\*?|label|[hv]?phantom|[hv]space\*?) \{[^{}]*\}
                 | \\(?:left|right)\. | (?<![_^]) \{\} (?![ ]*[_^])
                 | (?<=[\w)\]}]) \{\}                                        # 4{}^2, not 2{}^{14}C
                   (?= \^ (?! \{?\w+\}? (?:[A-Z_]|\\(?:text|mathrm)) ) ) )
    | (?P<evaluation_bar> (?:\\right[ ]*)? (?:\||\\r?vert) (?=[ ]*_) )
    | (?P<bar> \\(?:left|right) [ ]* (?:\\?\||\\[vV]ert) )
    | (?P<row> \\\\ (?:\[[\d.\ ]+[a-z]{2}\])? )                                # \\[2pt]
    | (?P<degree> \^ [ ]* (?:\\circ|\{[ ]*\\circ[ ]*\}) )
    | (?P<superscript> [⁻⁰¹²³⁴-⁹]+ ) | (?P<subscript> [₀-₉]+ )
    | \{ (?P<braced> [-+=]|\\times|\\cdot ) \}                                 # 2{\times}3
    | (?P<sign> \\(?:[A-Za-z]+|.) | [:<>=~]= | =~ | (?<=[ ])!= | [-=]> | \*\* | \.\.\. | \S | \n )
    )""",
    re.S | re.X,
)
_KINDS_BY_GROUP = {
    "evaluation_bar": TokenKind.EVALUATION_BAR,
    "row": TokenKind.ROW,
    "name": TokenKind.NAME,
    "degree": TokenKind.DEGREE,
    "superscript": TokenKind.SUPERSCRIPT,
    "subscript": TokenKind.SUBSCRIPT,
}
# Spellings that neither depend on nor change the lexer's state.
_STATELESS_KINDS: dict[str, TokenKind] = {
    spelling: kind
    for spelling, kind in TOKEN_KINDS.items()
    if kind not in (TokenKind.OPEN, TokenKind.CLOSE, TokenKind.BAR) and spelling != "\n"
}
_MATRIX = re.compile(r"\{(?:[pbv]|small)?matrix\}")
# A call of a variadic function with exactly one comma, which must separate its arguments.
_TWO_ARGUMENTS = re.compile(
    r"(?:max|min|gcd|lcm)\}?(?:\s|\\,|\\left)*(?:\(|\\\{)([^,()]*,[^,()]*)[)}]"
)
_OPERAND_BEFORE = re.compile(r"[\d)*/×+-] ?$|\\(?:times|cdot) ?$")
# How many characters are searched for each of these two patterns.
_MAX_CALL_LENGTH, _MAX_OPERATOR_LENGTH = 60, 9
_LIST_PART = re.compile(r",|\d+(?:\.\d+)?")
# These are functions only before an argument list, as in `dt(1, 5)`.
_AMBIGUOUS_FUNCTIONS = frozenset("dt pt qt df pf qf".split())
_ARGUMENT_LIST = re.compile(r"\((?:[^(),]|\([^()]*\))*,")
_MULTILETTER_NAMES = frozenset("Var Cov df sd se mod".split())


class Lexer:
    """Tokenizes ranges of `text`, recognizing the names in `functions`.

    In math, `np` is the two names `n` and `p`, unless `whole_names` is true. With
    `has_decimal_comma`, a comma between digits never separates two numbers.
    """

    def __init__(
        self,
        text: str,
        functions: Container[str],
        *,
        whole_names: bool = False,
        has_decimal_comma: bool = False,
    ) -> None:
        self.has_decimal_comma = has_decimal_comma
        self.text, self.functions, self.whole_names = text, functions, whole_names
        self.in_prose = False
        self.bracket_depth = 0
        self.has_integral = "\\int" in text or "∫" in text

    def tokenize(self, start: int, end: int, *, in_prose: bool) -> list[Token]:
        """Return the tokens of `text[start:end]`, which starts in prose if `in_prose` is true."""
        self.in_prose, self.bracket_depth = in_prose, 0
        tokens: list[Token] = []
        for match in _TOKEN.finditer(self.text, start, end):
            group = match.lastgroup or ""
            spelling, span = match[group], match.span(group)
            if kind := _STATELESS_KINDS.get(spelling):
                tokens.append(Token(kind, spelling, *span, self.in_prose))
            elif group == "number" and "," in spelling and self._is_number_list(*span):
                tokens += self._split_number_list(*span)
            elif group == "number":
                tokens.append(Token(TokenKind.NUMBER, spelling, *span, self.in_prose))
            elif group == "letters" and self.in_prose:
                tokens.append(Token(TokenKind.WORD, spelling, *span, True))
            elif group == "letters":
                tokens += self._tokenize_letters(spelling, *span)
            elif group == "text":
                kind = TokenKind.NAME if match["inner"] in ("d", "e") else TokenKind.TEXT
                tokens.append(Token(kind, match["inner"], *span, self.in_prose))
            elif group == "count":
                tokens += notation.tokenize_combinatorial(self.text, *span)
            elif spelling not in IGNORED_COMMANDS and group != "ignored":
                kind, spelling = self._classify_spelling(group, spelling)
                self._update_state(kind, spelling)
                if spelling != "\n" or self.in_prose:
                    tokens.append(Token(kind, spelling, *span, self.in_prose))
        return notation.merge_differentials(tokens) if self.has_integral else tokens

    def _update_state(self, kind: TokenKind, spelling: str) -> None:
        if kind is TokenKind.MATH_BOUNDARY:
            self.in_prose = spelling == MATH_END
        elif kind is TokenKind.OPEN:
            self.bracket_depth += 1
        elif kind is TokenKind.CLOSE and self.bracket_depth:
            self.bracket_depth -= 1

    def _classify_spelling(self, group: str, spelling: str) -> tuple[TokenKind, str]:
        """Return the kind and text of the token for `spelling`, matched by the regex `group`."""
        if group == "bar":
            kind = TokenKind.OPEN if "left" in spelling else TokenKind.CLOSE
            return kind, "‖" if spelling.endswith(("\\|", "Vert")) else "|"
        if spelling in RELATIONS:
            return TokenKind.RELATION, RELATIONS[spelling]
        if known_kind := _KINDS_BY_GROUP.get(group) or TOKEN_KINDS.get(spelling):
            return known_kind, spelling
        if spelling in (MATH_START, MATH_END):
            return TokenKind.MATH_BOUNDARY, spelling
        if group == "leibniz":
            parts = notation.parse_leibniz(spelling)
            return TokenKind.DERIVATIVE if parts and not parts[0] else TokenKind.NAME, spelling
        if group == "begin":
            return TokenKind.MATRIX_BEGIN if _MATRIX.search(spelling) else TokenKind.BEGIN, spelling
        if group == "end":
            return TokenKind.MATRIX_END if _MATRIX.search(spelling) else TokenKind.END, spelling
        if (name := spelling.removeprefix("\\")) in self.functions:
            return TokenKind.FUNCTION, name
        is_name = name in GREEK_LETTERS or spelling.isalpha()
        return TokenKind.NAME if is_name else TokenKind.INVALID, spelling

    def _tokenize_letters(self, word: str, start: int, end: int) -> list[Token]:
        needs_arguments = word in _AMBIGUOUS_FUNCTIONS
        if word in self.functions and (not needs_arguments or _ARGUMENT_LIST.match(self.text, end)):
            return [Token(TokenKind.FUNCTION, word, start, end)]
        is_one_name = self.whole_names or len(word) > 3 or word.isupper()
        if is_one_name or word in _MULTILETTER_NAMES or word in GREEK_LETTERS:
            return [Token(TokenKind.NAME, word, start, end)]
        return [Token(TokenKind.NAME, letter, i, i + 1) for i, letter in enumerate(word, start)]

    def _is_number_list(self, start: int, end: int) -> bool:
        """Return whether the commas in the range separate numbers instead of digit groups.

        They do in `(3,4)` and `(100,200)`, but not in `2(1,200)`.
        """
        text = self.text
        first_group, *other_groups = text[start:end].split(",")
        if "{" in first_group or self.has_decimal_comma:
            return False
        if text.endswith("_{", 0, start):
            return True
        if not self.bracket_depth:
            return False
        if any(len(group.split(".")[0]) != 3 for group in other_groups):
            return True
        calls = _TWO_ARGUMENTS.finditer(
            text, max(0, start - _MAX_CALL_LENGTH), end + _MAX_CALL_LENGTH
        )
        if any(call.start(1) <= start < call.end(1) for call in calls):
            return True
        fills_brackets = text[start - 1] in "([" and text[end : end + 1] in (")", "]", "\\")
        is_factor = _OPERAND_BEFORE.search(text, max(0, start - _MAX_OPERATOR_LENGTH), start - 1)
        return fills_brackets and not self.in_prose and not is_factor

    def _split_number_list(self, start: int, end: int) -> Iterator[Token]:
        for match in _LIST_PART.finditer(self.text, start, end):
            kind = TokenKind.COMMA if match[0] == "," else TokenKind.NUMBER
            yield Token(kind, match[0], *match.span(), self.in_prose)
