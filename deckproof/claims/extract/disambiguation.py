"""Classify the words and punctuation around a calculation as units, operators or terminators.

In the output, `STOP` ends a statement and `INVALID` makes its side unparsable. `AMBIGUOUS` marks a
side that has another interpretation: such a side can be verified, but is never reported as wrong.
"""

import re

from deckproof.claims.extract import units, words
from deckproof.claims.extract.field_text import RELATION_REGEX
from deckproof.claims.extract.rewriter import OPERAND_ENDS, OPERAND_STARTS, OPERATORS, parse_kinds
from deckproof.claims.extract.suffixes import SuffixRewriter
from deckproof.expr.library import FUNCTIONS
from deckproof.expr.syntax.lexer import MATH_END, MATH_START, Lexer
from deckproof.expr.syntax.spellings import GREEK_LETTERS, TOKEN_KINDS
from deckproof.expr.syntax.tokens import Relation, Token, TokenKind

_KINDS_AFTER_NAME = OPERATORS | parse_kinds("relation close comma superscript prime")
_KINDS_BEFORE_NAME = OPERATORS | parse_kinds("underscore number function integral derivative bar")
_KINDS_BEFORE_OPERAND = OPERATORS | parse_kinds("open_brace open underscore")
_PROSE_SYMBOLS = parse_kinds("star plus minus slash open bar ampersand prime bang")
_AMOUNT_STARTS = parse_kinds("number currency")
_SYMBOL_UNIT_STARTS = parse_kinds("degree name invalid")
_ARGUMENT_STARTS = parse_kinds("open matrix_begin")
_FRACTION_ENDS = parse_kinds("fraction percent close_brace")
_COLUMN_STARTS, _COLUMN_GAP = parse_kinds("word open number"), "   "
_NORMALIZED_KINDS = parse_kinds("text begin end")
_BRACKETLESS_FUNCTION = re.compile(r"(?:arc?)?(?:sin|cos|tan|sec|csc|cot)h?$|ln$|log$")
_SPREADSHEET_FUNCTIONS = frozenset("sqrt min max ln abs".split())
_CALL = re.compile(r"([a-z]+)\d*\(")
_X_AS_TIMES = re.compile(r"[\d)%] x \(?\$?\d|\dx\d")
_LIST_MARKER = re.compile(r"\s*(?:[-*+>]|#+|\(?\d{1,2}[.)]|\(?[a-z]\)) +(?!=)")
# `\textbf{£13.65}` is prose inside a formula.
_AMOUNT_IN_TEXT = re.compile(r"\s*[-−]?(?:\\?[$£€¥₹])?\s*\d[\d,.{}]*(?:\\?%|[ A-Za-z/]*)\.?\s*$")
_THOUSANDS = re.compile(r"\((?:\\?[$£€])?['’]?000(?:['’]?s)?\)")
_LAYOUT_ENVIRONMENT = re.compile(r"\{(?:align|gather|split|equation|eqnarray|multline)")
# Any other bar in prose is a table's cell separator.
_ABSOLUTE_VALUE = re.compile(r"ln ?\|[^|\n]+\||\(\|\w\|")
_MAX_BAR_DISTANCE, _MAX_REMARK_TOKEN_COUNT = 30, 12


def tokenize_passage(lexer: Lexer, start: int, end: int, *, in_prose: bool) -> list[Token]:
    """Return the disambiguated tokens of `lexer.text[start:end]`.

    `in_prose` says whether `start` is outside a formula.
    """
    if in_prose and (marker := _LIST_MARKER.match(lexer.text, start, end)):
        start = marker.end()
    tokens: list[Token] = []
    for token in lexer.tokenize(start, end, in_prose=in_prose):
        if token.kind in _NORMALIZED_KINDS or token.text in (words.EQUALS, "by", "\n"):
            _append_normalized(tokens, token, lexer)
        else:
            tokens.append(token)
    return _Disambiguator(tokens, lexer, start, end).rewrite()


def _append_normalized(tokens: list[Token], token: Token, lexer: Lexer) -> None:
    """Append the normal form of `token` to `tokens`, so that the main pass can look ahead at it."""
    text = token.text
    if token.kind is TokenKind.TEXT and _AMOUNT_IN_TEXT.match(text):
        tokens += lexer.tokenize(token.end - 1 - len(text), token.end - 1, in_prose=True)
    elif text == words.EQUALS:
        tokens.append(token.with_kind(TokenKind.RELATION, Relation.EQUAL))
    elif text == "by" and tokens and f"{tokens[-1].text} by" in words.OPERATORS:
        start = tokens.pop().start
        tokens.append(Token(TokenKind.WORD, lexer.text[start : token.end], start, token.end, True))
    elif text == "\n" and tokens and tokens[-1].text == "\n":
        return  # A blank line is equivalent to one line break.
    elif not (token.kind in (TokenKind.BEGIN, TokenKind.END) and _LAYOUT_ENVIRONMENT.search(text)):
        tokens.append(token)


class _Disambiguator(SuffixRewriter):
    def rewrite(self) -> list[Token]:
        """Rewrite every input token and return the output."""
        while self.index < len(self.tokens):
            token = self.tokens[self.index]
            self.index += 1
            if self.text.endswith(_COLUMN_GAP, 0, token.start) and self._starts_column(token):
                self._emit_column_break(token.start)
            if token.kind in _SYMBOL_UNIT_STARTS and self.try_emit_symbol_unit(token):
                continue
            if token.kind is TokenKind.OPEN and (label := _THOUSANDS.match(self.text, token.start)):
                self.emit_merged(Token(TokenKind.UNIT, "()", *label.span(), token.in_prose))
            elif handler := _HANDLERS.get(token.kind):
                handler(self, token)
            elif token.in_prose and token.kind in _PROSE_SYMBOLS:
                self.rewrite_prose_symbol(token)
            else:
                self.output.append(token)
        return self.output

    def rewrite_math_boundary(self, token: Token) -> None:
        """End the statement at the delimiter `token`, unless it continues across the delimiter.

        It continues through a relation, or through an operator if the formula is only an operand.
        """
        previous, following = self.previous, self.peek()
        if not self.output or TokenKind.RELATION in (previous.kind, following.kind):
            return
        if following.text == "\n" and self.peek(1).kind is TokenKind.RELATION:
            return
        if token.in_prose and following.kind in (TokenKind.WORD, TokenKind.PERCENT):
            return
        if previous.kind in OPERATORS or following.kind in OPERATORS:
            start = self.text.rfind(MATH_START, 0, token.start + 1)
            if not RELATION_REGEX.search(self.text, start, self.text.find(MATH_END, start)):
                return
        self.emit(TokenKind.STOP, token)

    def rewrite_colon(self, token: Token) -> None:
        """Output the colon `token` as a division if it is infix, and otherwise as a `STOP`."""
        if not self._is_infix(token) or self.peek().kind not in OPERAND_STARTS:
            self.emit(TokenKind.STOP, token)
        elif self.has_decimal_comma and all(self.get_spacing(token)):
            self.emit(TokenKind.DIVIDE, token)  # The usual division sign beside a decimal comma.
        else:
            self.emit_ambiguous(TokenKind.DIVIDE, token)  # A quotient, a ratio or a time of day.

    def rewrite_cross(self, token: Token) -> None:
        """Output the `×` `token` as a product, or as a label if it ends a formula, as in `25×`."""
        is_last = self.text.startswith(MATH_END, token.end) and not self.is_operand_next()
        follows_result = self.follows_kinds(TokenKind.RELATION, TokenKind.NUMBER)
        self.emit(TokenKind.UNIT if is_last and follows_result else token.kind, token)

    def rewrite_double_star(self, token: Token) -> None:
        """Output the `**` `token` as exponentiation, or drop it if it is a bold marker."""
        has_exponent = self.peek().kind in (TokenKind.NUMBER, TokenKind.OPEN, TokenKind.MINUS)
        if not token.in_prose or (has_exponent and self._is_infix(token)):
            self.emit(TokenKind.CARET, token)

    def rewrite_prose_symbol(self, token: Token) -> None:
        """Classify `token`, a symbol in prose, as an operator, punctuation or Markdown."""
        previous, following = self.previous.kind, self.peek()
        has_space_before, has_space_after = self.get_spacing(token)
        is_unspaced = not (has_space_before or has_space_after)
        is_prefix = has_space_before and not has_space_after
        follows_operand = previous in OPERAND_ENDS
        follows_stop = previous is TokenKind.STOP and bool(self.output)
        is_word_next = following.kind is TokenKind.WORD and len(following.text) > 1
        nearby_range = max(0, token.start - _MAX_BAR_DISTANCE), token.end + _MAX_BAR_DISTANCE
        match token.kind:
            case TokenKind.STAR if has_space_before != has_space_after:
                if follows_operand and self.is_operand_next():  # Otherwise it marks emphasis.
                    self.output.append(token)
            case TokenKind.MINUS if is_unspaced and is_word_next and self._is_hyphen(token):
                pass
            case TokenKind.BAR if _ABSOLUTE_VALUE.search(self.text, *nearby_range):
                self.output.append(token)
            case TokenKind.PRIME if previous in (TokenKind.NAME, TokenKind.PRIME):
                self.emit(TokenKind.STOP if has_space_before else TokenKind.PRIME, token)
            case TokenKind.BAR | TokenKind.AMPERSAND | TokenKind.PRIME:
                self.emit(TokenKind.STOP, token)
            case TokenKind.BANG if following.kind in (TokenKind.STOP, TokenKind.WORD):
                self.emit(TokenKind.STOP, token)  # An exclamation mark.
            case TokenKind.SLASH if follows_operand and is_word_next and not self._is_call_next():
                is_symbol = following.text.isupper() or has_space_after
                if is_symbol and not units.parse_unit(following.text):
                    self.emit(TokenKind.AMBIGUOUS, token)  # The word may be a divisor.
                self.emit_word_unit(token)
            case TokenKind.OPEN if follows_operand and self._try_skip_remark():
                self.emit(TokenKind.UNIT, token, "()")
                if not has_space_before:  # In `0.2(miles)` the word may be an operand.
                    self.emit(TokenKind.AMBIGUOUS, token)
            case TokenKind.PLUS | TokenKind.MINUS if follows_stop and not is_prefix:
                self.emit_ambiguous(token.kind, token)  # Its left operand may be the prose before.
            case _ if token.text == "–" and is_unspaced:
                self.emit_ambiguous(token.kind, token)  # It may denote a range.
            case _:
                self.output.append(token)

    def rewrite_word(self, token: Token) -> None:
        """Classify the prose word `token` as an operator, function, name, unit or terminator."""
        word, previous, following = token.text, self.previous, self.peek()
        follows_operand = previous.kind in OPERAND_ENDS
        is_content_word = word.lower() not in words.STOP_WORDS
        has_space_before, has_space_after = self.get_spacing(token)
        function = word.lower() if word.lower() in _SPREADSHEET_FUNCTIONS else word
        dot_count = int(following.text == ".")  # Rs. 500
        if follows_operand and (operator := self._get_operator_kind(token, word)):
            self.emit(operator, token)
        elif word in words.CURRENCY_CODES and self.peek(dot_count).kind in _AMOUNT_STARTS:
            self.index += dot_count
            self.emit(TokenKind.CURRENCY, token)
        elif word in words.APPROXIMATION_WORDS and previous.kind is TokenKind.RELATION:
            if previous.text == Relation.EQUAL:
                self.output[-1] = previous.with_kind(previous.kind, Relation.APPROXIMATELY_EQUAL)
        elif function in FUNCTIONS and self._is_function_call(function, token):
            self.emit(TokenKind.FUNCTION, token, function)
        elif not has_space_after and following.kind in (TokenKind.NUMBER, TokenKind.FRACTION):
            self.emit(TokenKind.INVALID, token)  # A label, such as PC1 or t½.
        elif self._is_name(token, in_unit_position=follows_operand and has_space_before):
            self.emit(TokenKind.NAME, token)
        elif follows_operand and is_content_word:
            is_attached = previous.kind is TokenKind.NUMBER and not has_space_before
            if is_attached and not units.parse_unit(word):
                self.emit(TokenKind.INVALID, token)  # 3rd, 2ab
            elif len(word) == 1 and "a" < word.lower() <= "z" and not units.parse_unit(word):
                self.emit(TokenKind.AMBIGUOUS, token)  # The letter may be an unknown.
            self.emit_word_unit(token)
        elif not has_space_after and following.kind is TokenKind.OPEN and is_content_word:
            self.emit(TokenKind.NAME, token)  # Var(X)
        else:
            # Words after an operator are an unparsable operand, and so is the nRT of `= nRT`.
            is_operand = (
                previous.kind in OPERATORS
                or (previous.kind is TokenKind.INVALID and is_content_word)
                or (previous.kind is TokenKind.RELATION and word[1:] and not word[1:].islower())
            )
            self.emit(TokenKind.INVALID if is_operand else TokenKind.STOP, token)

    def rewrite_text_macro(self, token: Token) -> None:
        r"""Classify the `\text{…}` `token` as a name, a unit, an operator or separating prose."""
        content = re.sub(r"\\[,;: ]|~", " ", token.text)
        phrase, previous = content.strip(), self.previous.kind
        phrase_words = [word.strip(".,") for word in phrase.lower().split()]
        has_arguments = self.peek().kind in _ARGUMENT_STARTS
        if phrase in ("T", "⊤") and previous in (TokenKind.CARET, TokenKind.OPEN_BRACE):
            self.emit(TokenKind.TRANSPOSE, token)
        elif content in FUNCTIONS and (has_arguments or _BRACKETLESS_FUNCTION.match(content)):
            self.emit(TokenKind.FUNCTION, token, phrase)
        elif TOKEN_KINDS.get(phrase) in (TokenKind.CURRENCY, TokenKind.PERCENT):
            self.emit(TOKEN_KINDS[phrase], token)
        elif previous in OPERAND_ENDS and (operator := self._get_operator_kind(token, phrase)):
            self.emit(operator, token, phrase)
        elif not phrase_words:
            return
        elif phrase_words[0] in words.STOP_WORDS or phrase[0] in ",.;" or phrase[-1] == ":":
            is_operand = previous in _KINDS_BEFORE_OPERAND
            self.emit(TokenKind.NAME if is_operand else TokenKind.STOP, token)
        elif previous in OPERAND_ENDS and self.is_text_unit(content):
            self.emit_text_unit(token, phrase, phrase_words)
        else:
            self.emit(TokenKind.NAME, token)

    def _starts_column(self, token: Token) -> bool:
        """Return whether `token`, after a wide gap, is no part of the operand before it."""
        is_operator = token.text in words.OPERATORS or token.text in ("x", "X")
        is_start = token.in_prose and token.kind in _COLUMN_STARTS and not is_operator
        return is_start and self.previous.kind in OPERAND_ENDS

    def _emit_column_break(self, position: int) -> None:
        """Text in columns may be a fraction or a table, so the sides beside it are ambiguous."""
        end = self.previous.end
        self.emit_ambiguous(TokenKind.STOP, Token(TokenKind.STOP, "", end, end, True))
        self.emit(TokenKind.AMBIGUOUS, Token(TokenKind.STOP, "", position, position, True))

    def _is_hyphen(self, token: Token) -> bool:
        """Return whether the minus `token` joins words, as in `5-min` and unlike `1-cos(x)`."""
        word = self.peek().text
        is_call = self.peek(1).kind is TokenKind.OPEN and not self.get_spacing(self.peek())[1]
        is_symbol = (word in FUNCTIONS or word in GREEK_LETTERS) and not units.parse_unit(word)
        return self.text[token.start - 1].isalnum() and not (is_call or is_symbol)

    def _is_call_next(self) -> bool:
        """Return whether the next word starts a call, such as `ln(2)` or `log2(8)`."""
        call = _CALL.match(self.text, self.peek().start)
        return call is not None and call[1] in FUNCTIONS

    def _is_infix(self, token: Token) -> bool:
        """Return whether `token` follows an operand and is spaced equally on both sides."""
        has_space_before, has_space_after = self.get_spacing(token)
        return self.previous.kind in OPERAND_ENDS and has_space_before == has_space_after

    def _try_skip_remark(self) -> bool:
        """Skip the rest of a remark as in `5 (the boys) + 4`; return whether there is one."""
        lookahead = self.tokens[self.index : self.index + _MAX_REMARK_TOKEN_COUNT]
        for word_count, token in enumerate(lookahead):
            if token.kind is not TokenKind.WORD:
                is_prose = word_count > 1 or (word_count == 1 and len(lookahead[0].text) > 2)
                if is_remark := is_prose and token.kind is TokenKind.CLOSE:
                    self.index += word_count + 1
                return is_remark
        return False

    def _is_function_call(self, name: str, token: Token) -> bool:
        following, has_space_after = self.peek(), self.get_spacing(token)[1]
        if following.kind in (TokenKind.OPEN, TokenKind.UNDERSCORE) and not has_space_after:
            return True
        if name in ("min", "max") and self.previous.kind not in OPERAND_ENDS:
            return following.kind is TokenKind.OPEN
        is_seconds = name == "sec" and self.previous.kind is TokenKind.NUMBER
        if is_seconds or not _BRACKETLESS_FUNCTION.match(name):
            return False
        is_argument = following.kind in (TokenKind.NUMBER, TokenKind.CARET, TokenKind.SUPERSCRIPT)
        return is_argument or following.text in ("x", "t", "θ", "π", "|")

    def _get_operator_kind(self, token: Token, word: str) -> TokenKind | None:
        """Return the binary operator that `word`, the text of `token`, denotes here, if any."""
        if word == words.OF:
            is_quotient = self.follows_kinds(TokenKind.SLASH, TokenKind.NUMBER)
            is_operator = is_quotient or self.previous.kind in _FRACTION_ENDS
        elif word in ("x", "X"):
            # In `2x - 3` and `2x(x + 1)` it is a variable.
            is_operator = all(self.get_spacing(token)) or self.peek().kind in _AMOUNT_STARTS
            is_operator |= bool(_X_AS_TIMES.search(self.text, self.start, self.end))
        else:
            is_operator = word in words.OPERATORS
        symbol = words.OPERATORS.get(word, "×")
        return TOKEN_KINDS[symbol] if is_operator and self.is_operand_next() else None

    def _is_name(self, token: Token, *, in_unit_position: bool) -> bool:
        word = token.text
        if not (len(word) == 1 or word.isupper() or word in GREEK_LETTERS):
            return False
        previous, following = self.previous.kind, self.peek().kind
        if following in (TokenKind.UNDERSCORE, TokenKind.SUBSCRIPT):
            return True
        if in_unit_position:
            return word in ("x", "y", "z", "n") or (word == "e" and following is TokenKind.CARET)
        if previous in _KINDS_BEFORE_NAME or following is TokenKind.DIFFERENTIAL:
            return True
        if following is TokenKind.OPEN:
            return not self.get_spacing(token)[1]
        if previous is TokenKind.RELATION:
            return following is not TokenKind.WORD and following not in _AMOUNT_STARTS
        return following in _KINDS_AFTER_NAME


_HANDLERS = {
    TokenKind.NUMBER: _Disambiguator.rewrite_number,
    TokenKind.PERCENT: _Disambiguator.rewrite_percent,
    TokenKind.WORD: _Disambiguator.rewrite_word,
    TokenKind.TEXT: _Disambiguator.rewrite_text_macro,
    TokenKind.MATH_BOUNDARY: _Disambiguator.rewrite_math_boundary,
    TokenKind.CROSS: _Disambiguator.rewrite_cross,
    TokenKind.COLON: _Disambiguator.rewrite_colon,
    TokenKind.DOUBLE_STAR: _Disambiguator.rewrite_double_star,
}
