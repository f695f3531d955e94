"""Find the delimiters of code spans and fenced blocks, and render code as HTML."""

import html
import re
from functools import cache
from textwrap import dedent
from typing import NamedTuple

lazy from pygments import highlight
lazy from pygments.formatters.html import HtmlFormatter
lazy from pygments.lexer import Lexer
lazy from pygments.lexers import get_lexer_by_name
lazy from pygments.util import ClassNotFound

from deckproof.core.diagnostics import InputError
from deckproof.markup import cloze

_FENCE_PREFIX = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+\.) +)?")
_INFO_STRING = re.compile(r"[^\S\n]*([^\s`]*+)[^`\n]*(?=\n)")


class Fence(NamedTuple):
    """A fenced block. `start:end` runs from the newline after its opener to its closing line."""

    # Without indentation and blockquote markers.
    body: str
    language: str
    start: int
    end: int
    closer_end: int


def find_fence(opener: re.Match[str]) -> Fence | None:
    """Return the fenced block that `opener`, a run of backticks or tildes, begins, or None.

    Raise `InputError` if the block is not closed.
    """
    text = opener.string
    if len(opener[0]) < 3 or not (info := _INFO_STRING.match(text, opener.end())):
        return None
    prefix = text[text.rfind("\n", 0, opener.start()) + 1 : opener.start()]
    if not _FENCE_PREFIX.fullmatch(prefix):
        return None
    closer = re.compile(rf"^[ \t>]*{opener[0]}+(?=[ \t]*$|\}}\}})", re.M).search(text, info.end())
    if not closer:
        message = f"this code block has no closing {opener[0]}"
        raise InputError("unclosed-code", message, f"end it with {opener[0]}")
    body = text[info.end() + 1 : closer.start()]
    if ">" in prefix:
        body = re.sub(r"(?m)^[ \t]*> ?", "", body)
    return Fence(dedent(body).rstrip(), info[1], info.end(), *closer.span())


def find_span_closer(opener: re.Match[str]) -> re.Match[str] | None:
    """Return the backticks that close the code span at `opener` within its paragraph, or None."""
    closer = re.compile(f"(?<!`){opener[0]}(?!`)|\n[ \t]*\n").search(opener.string, opener.end())
    return closer if closer and closer[0].startswith("`") else None


def render_inline(code: str) -> str:
    """Return `code` as an HTML `<code>` element."""
    return f"<code>{html.escape(code, quote=False)}</code>"


def render_block(code: str, language: str) -> str:
    """Return `code` as an HTML `<pre>` element, highlighted if Pygments supports `language`."""
    # Highlighting would split a cloze marker across elements.
    if cloze.OPEN in code or not language or not (lexer := _find_lexer(language.lower())):
        return f"<pre>{render_inline(code)}</pre>"
    highlighted = highlight(code, lexer, HtmlFormatter(nowrap=True)).rstrip("\n")
    return f'<pre class="highlight"><code>{highlighted}</code></pre>'


@cache
def _find_lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return None
