"""Match math delimiters, and distinguish a `$` that opens a formula from a currency symbol."""

import re

from deckproof.core.diagnostics import InputError

_CLOSERS = {r"\(": r"\)", r"\[": r"\]", "[$]": "[/$]", "[$$]": "[/$$]", "$$": "$$", "$": "$"}
_DELIMITED_BODIES = {
    opener: re.compile(rf"(?:(?!{re.escape(closer)})(?:\\.|.))*+({re.escape(closer)})", re.S)
    for opener, closer in _CLOSERS.items()
}
# Inline math cannot cross a paragraph break; `\text{…}` may contain dollar signs.
_INLINE_BODY = re.compile(
    r"(?:[^$\\\n`]++|\\text\{[^{}]*+\}|\\.|\n(?![ \t]*\n)|`(?!.*`))*+\$", re.S
)
# The common case: no whitespace, and no amount after the closing `$`.
_UNAMBIGUOUS_BODY = re.compile(r"(?<!\d\$)[^\s$`]+(?<![-+*/×÷=(,~–−\\])\$(?![\d}])")
_PRICE_RATING = re.compile(
    r"""(?<=\()\${1,9}(?=\)) | \${2,9}(?=[),;]) | \${3,9}(?![^\s.!?])  # ($), $$) or $$$
    | \$\$?(?=[ ][^$\\^_=]*+\$\$\$(?![^\s.,!?)]))                       # $$ cheap, $$$ expensive
    | \$(?=[ ][^$\\^_=]*+\$\$[ ][^$\\^_=]*+\$\$\$)
    """,
    re.X,
)
_TEX = re.compile(r"\\[A-Za-z]|[\^_]\{")
_TEX_PREFIX = re.compile(r"(?:(?![A-Za-z]{3}|\. )[^$\n]){0,80}?(?:\\[A-Za-z]|[\^_]\{|[A-Za-z]\^)")
_AMOUNT = re.compile(r" ?-?\.?\d")
_NUMBER_WITH_MACRO = re.compile(r"\d[\d.]*\\[a-z]")
_PROSE = re.compile(
    r"(?<![\\\w])[A-Za-z]{2,}[ ,.]+[A-Za-z]{2,}|[ .](?:[A-Za-z]{3,}|or|to|is)[ .,?]|\n"
)
_TRAILING_OPERATORS = tuple("+-−*/×÷=(,~–")
# A body ends at the next opener, except that `\\[2pt]` is a line break.
_DOUBLED_BODIES = {
    "(": re.compile(r"(?:(?!\\\\[()]|\n[ \t]*\n).)+(\\\\\))", re.S),
    "[": re.compile(r"(?:(?!\\\\\[(?!-?[\d.]+[a-z]{2}\])|\n[ \t]*\n).)+?(\\\\\])", re.S),
}
_UNDOUBLED_MACRO = re.compile(r"(?<!\\)\\[A-Za-z]")
_MATH_SIGN = re.compile(r"\\[A-Za-z]|[\^_=]")
_ENUMERATOR = re.compile(r"(?:^|[,;.:]\s)\s*\w{1,3}\Z")


def find_closer(text: str, body_start: int, opener: str) -> tuple[int, int] | None:
    """Return the range of the first unescaped closer of `opener` from `body_start`, or None."""
    if text.find(_CLOSERS[opener], body_start) < 0:
        return None
    match = _DELIMITED_BODIES[opener].match(text, body_start)
    return match and match.span(1)


def parse_doubled_formula(text: str, body_start: int) -> tuple[str, int] | None:
    r"""Return the TeX and the end offset of a formula in `\\(…\\)` or `\\[…\\]`, or None.

    These delimiters are written for Markdown processors that remove one level of escapes. Here a
    space replaces each escaping backslash, which preserves offsets.
    """
    if not (body := _DOUBLED_BODIES[text[body_start - 1]].match(text, body_start)):
        return None
    tex = text[body_start : body.start(1)]
    if not _UNDOUBLED_MACRO.search(tex):
        tex = re.sub(
            r"\\{4}|\\\\(?=\S)", lambda run: run[0][len(run[0]) // 2 :].rjust(len(run[0])), tex
        )
    return re.sub(r"(?<!\\)\\(?=[_*])", " ", tex), body.end()


def is_escaped_opener(text: str, start: int) -> bool:
    r"""Return whether the unclosed `\(` or `\[` at `start` is an escape, as in `\[sic]`."""
    closer = ")" if text[start + 1] == "(" else "]"
    body, has_closer, _ = text[start + 2 :].partition("\n")[0].partition(closer)
    return bool(has_closer) and not (_MATH_SIGN.search(body) or text[start + 1] in body)


def is_escaped_closer(preceding_text: str) -> bool:
    r"""Return whether an unopened `\)` or `\]` after `preceding_text` is an escape, as in `1\)`."""
    line = preceding_text.rpartition("\n")[2]
    return bool(_ENUMERATOR.search(line) or not _MATH_SIGN.search(line))


def find_price_rating_end(text: str, start: int) -> int | None:
    """Return the end offset of a price rating or unit at `start`, as in `($$$)` or `Cost ($)`."""
    match = _PRICE_RATING.match(text, start)
    return match and match.end()


def find_closing_dollar(text: str, opener: int) -> int | None:
    """Return the offset of the `$` that closes the one at offset `opener`, or None for currency.

    Raise `InputError` if the `$` begins TeX and is not closed.
    """
    start = opener + 1
    if body := _UNAMBIGUOUS_BODY.match(text, start):
        return body.end() - 1
    if opener and text[opener - 1].isdigit() and text[start : start + 1] in " .,;)\n":
        return None  # `5$ each`
    body = _INLINE_BODY.match(text, start)
    if body and _is_formula(body[0][:-1], text, body.end()):
        return body.end() - 1
    begins_tex = not _AMOUNT.match(text, start) and _TEX_PREFIX.match(text, start)
    if begins_tex or (not body and _NUMBER_WITH_MACRO.match(text, start)):
        raise make_unclosed_math_error("$")
    return None


def make_unclosed_math_error(opener: str, closer: str = "") -> InputError:
    """Return the error for an `opener` without `closer`, which defaults to its usual pair."""
    closer = closer or _CLOSERS[opener]
    alternative = r", or write \$ for a dollar sign" if opener == "$" else ""
    message = f"this {opener} opens a formula that has no closing {closer}"
    return InputError("unclosed-math", message, f"end the formula with {closer}{alternative}")


def _is_formula(body: str, text: str, end: int) -> bool:
    """Return whether `body`, between two `$` that end at offset `end` of `text`, is math."""
    if not body.strip():
        return False
    next_character, is_amount = text[end : end + 1], _AMOUNT.match(body)
    ends_in_separator = (body[-1].isspace() or body[-1] == "/") and not body[0].isspace()
    if ends_in_separator and (next_character.isalnum() or next_character == "\\"):
        return False  # The second `$` is a prefix: `$HOME and $PATH`, `$3 or $4`.
    if is_amount and next_character.isdigit():
        return body[-1].isalnum() and bool(_TEX.search(body))
    if not (is_amount or (body[0] == " " and body[-1].isdigit())) or _TEX.search(body):
        return True
    if body.rstrip().endswith(_TRAILING_OPERATORS) and _AMOUNT.match(text, end):
        return False
    is_equation = "=" in body and not body[-1].isspace() and not re.search(r"[.?!] |\n", body)
    return is_equation or not _PROSE.search(body)
