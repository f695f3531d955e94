"""Find the media references and macro definitions in HTML that is packaged unchanged."""

import hashlib
import html
import re
from collections.abc import Iterator

from deckproof.markup.macros import find_group_end
from deckproof.markup.media import REMOTE_URL

_MEDIA_REFERENCE = re.compile(
    r"""<(?:img|audio|video|source|object)\b [^>]*? \b(?:src|data)=
        (?: "([^"]+)" | '([^']+)' | ([^ >"']+) )
    | \[sound: (.+?) \]
    """,
    re.I | re.X,
)
_LATEX = re.compile(
    r"\[latex\](.+?)\[/latex\]|\[\$\](.+?)\[/\$\]|\[\$\$\](.+?)\[/\$\$\]", re.I | re.S
)
_TEMPLATE = re.compile("<template>.*?</template>", re.S)
_SUPPORTED_DEFINITION = re.compile(
    r"""\\(?: (?:re)?newcommand | providecommand | def | (?P<operator>DeclareMathOperator) ) \*? \s*
    \{? \\(?P<name>[A-Za-z]+) \}? (?: \s*\[\d\] | \#\d )* \s* (?=\{)
    """,
    re.X,
)
MACRO_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|def|let|require|Declare[A-Z]\w+)(?![a-z])"
)
# Syntax that may define macros, and that `parse_macro_definitions` cannot interpret.
_UNSUPPORTED_DEFINITION = re.compile(
    r"\\(?:let|require|DeclarePaired\w+)\b|\]\s*\[[^\]\d]|[Mm]acros\b|<script[^>]+src="
)


def find_media_references(field: str, *, is_svg: bool) -> Iterator[tuple[str, int, int]]:
    """Yield the file name and range of each local media reference in `field`.

    This includes the images that Anki generates for LaTeX: SVG if `is_svg` is set, otherwise PNG.
    """
    for match in _MEDIA_REFERENCE.finditer(field):
        name = html.unescape(match[match.lastindex or 0])
        if not (REMOTE_URL.match(name) or name.startswith(("//", "data:"))):
            yield name, *match.span()
    # Cloze fields are skipped, because each of their cards has a different image.
    for match in _LATEX.finditer(field) if "{{c" not in field else ():
        latex = (
            match[1]
            or (match[2] and f"${match[2]}$")
            or rf"\begin{{displaymath}}{match[3]}\end{{displaymath}}"
        )
        latex = re.sub(r"<[^>]*>", "", re.sub(r"<br ?/?>|<div>", "\n", latex, flags=re.I))
        digest = hashlib.sha1(html.unescape(latex).replace("\xa0", " ").encode()).hexdigest()
        yield f"latex-{digest}.{'svg' if is_svg else 'png'}", *match.span()


def mask_latex_and_templates(field: str) -> str:
    """Return `field` with spaces in place of LaTeX and `<template>`s, which MathJax skips."""
    for substring, pattern in (("[", _LATEX), ("</template>", _TEMPLATE)):
        if substring in field:
            field = pattern.sub(lambda match: " " * len(match[0]), field)
    return field


def parse_macro_definitions(text: str) -> dict[str, str]:
    """Map the name of each TeX macro that the HTML `text` defines to its body."""
    macros = {}
    for match in _SUPPORTED_DEFINITION.finditer(
        text := html.unescape(text) if "\\" in text else ""
    ):
        if end := find_group_end(text, match.end()):
            body = text[match.end() + 1 : end - 1]
            macros[match["name"]] = rf"\operatorname{{{body}}}" if match["operator"] else body
    return macros


def has_unsupported_macros(text: str) -> bool:
    """Return whether `text` may define macros that `parse_macro_definitions` does not find."""
    return bool(_UNSUPPORTED_DEFINITION.search(text))
