r"""Detect TeX written with single backslashes in JSON or double-quoted YAML.

In those strings `\frac` decodes to a form feed and `\nu` to a newline, without a syntax error.
"""

import re
from collections.abc import Callable, Iterator

from deckproof.core.source_map import SourceMappedText
from deckproof.markup.tokenizer import tokenize_field
from deckproof.readers.source import SourceFile, TextRange

# Replaces a single backslash during parsing, so that offsets do not change.
PLACEHOLDER = "\ufdd0"
_DOUBLE_MASK = "\0\0"

_N_MACROS = "nabla|neq|notin|nmid|nleq|ngeq|nexists|nsubseteq|newline|newcommand|nonumber|nolimits"
# These are ambiguous: `\nu = 3` may be a newline followed by `u = 3`.
_SHORT_N_MACROS = "nu|ne|ni|not|neg"
_LONG_MACROS = r"times|theta|text(?:[a-z]{2})?(?=\{)|tfrac|tilde|triangle|right[a-z]*|rangle"
_SUSPECT_ESCAPE = re.compile(
    rf'\\(?:[^"/nu]|u(?![\da-fA-F]{{4}})|(?:{_N_MACROS}|{_SHORT_N_MACROS})(?![A-Za-z]))'
)
_ESCAPE = re.compile(
    rf"\\(?:(?P<macro>(?:{_N_MACROS}|{_LONG_MACROS})(?![A-Za-z]))"
    rf"|(?P<newline>(?:{_SHORT_N_MACROS})(?![A-Za-z]))"
    r"|(?P<whitespace>(?:t[aebo]|r[hmcfvV])[A-Za-z]*)"
    r'|(?P<valid>["/nrt\n]|u[\da-fA-F]{4})'
    r"|(?P<yaml>x[\da-fA-F]{2}|U[\da-fA-F]{8}|[ _NLP](?![A-Za-z]))"
    r"|[A-Za-z]+|.)"
)


def restore_backslashes(text: str) -> str:
    """Return `text` with each `PLACEHOLDER` replaced by a backslash."""
    return text.replace(PLACEHOLDER, "\\")


def decode_escapes(
    raw: SourceMappedText, escape: re.Pattern[str], decode: Callable[[str], str]
) -> SourceMappedText:
    """Return `raw` with each match of `escape` decoded by `decode`, which takes a string literal.

    `raw` must have `PLACEHOLDER` for each backslash that does not start an escape.
    """
    if "\\" in raw.text:
        raw = raw.replace_matches(escape, lambda match: decode(f'"{match[0]}"'))
    return raw._replace(text=restore_backslashes(raw.text))


def has_suspect_escape(text: str) -> bool:
    """Return whether `text` has a single backslash that may start a TeX macro."""
    return bool(_SUSPECT_ESCAPE.search(text.replace("\\\\", _DOUBLE_MASK)))


def find_suspect_strings(json_text: str) -> list[TextRange]:
    """Return the ranges of the strings in `json_text` that have a suspect escape."""
    text = json_text.replace("\\\\", _DOUBLE_MASK)
    if not _SUSPECT_ESCAPE.search(text):
        return []
    ranges: list[TextRange] = []
    delimiters, offset = text.replace('\\"', "  "), 0
    while match := _SUSPECT_ESCAPE.search(text, offset):
        start = match.start()
        if delimiters.count('"', offset, start) % 2 == 0:
            offset = start + 1  # outside a string
        elif offset := delimiters.find('"', start) + 1:
            ranges.append((delimiters.rfind('"', 0, start), offset))
        else:
            break  # an unterminated string
    return ranges


def replace_single_backslashes(
    source: SourceFile, text: str, strings: list[TextRange], base: int = 0, is_yaml: bool = False
) -> str:
    """Report the single backslashes in the ranges `strings` of `text`; return it with placeholders.

    `base` is the offset of `text` in `source`. `is_yaml` allows the escapes that only YAML has.
    """
    parts: list[str] = []
    offset = 0
    for start, end in strings:
        for match in _iter_single_backslashes(text[start:end], is_yaml):
            text_range = base + start + match.start(), base + start + match.end()
            message = f"{match[0]} has a single backslash, which starts an escape in this string"
            hint = f"double the backslash: \\{match[0]}"
            source.add_diagnostic("error", "single-backslash", text_range, message, hint)
            parts += text[offset : start + match.start()], PLACEHOLDER
            offset = start + match.start() + 1
    return "".join(parts) + text[offset:]


def _iter_single_backslashes(literal: str, is_yaml: bool) -> Iterator[re.Match[str]]:
    """Yield the escapes in the string `literal` that the author meant as TeX."""
    if not has_suspect_escape(literal):
        return
    masked = literal.replace("\\\\", _DOUBLE_MASK)
    escapes = list(_ESCAPE.finditer(masked))
    # Tokenize the text as the author meant it, padded so that offsets do not change.
    tokens = tokenize_field(masked.replace(_DOUBLE_MASK, " \\").replace('\\"', "  "))[0]
    formulas = [(token.start, token.end) for token in tokens if token.kind in ("math", "display")]
    for match in escapes:
        start, end = next((span for span in formulas if span[0] <= match.start() < span[1]), (0, 0))
        if match.lastgroup == "newline":
            # If the formula has other correct escapes, this one is probably intended too.
            siblings = (other[0] for other in escapes if start <= other.start() < end)
            is_single = end > 0 and _DOUBLE_MASK not in masked[start:end] and r"\n" not in siblings
        elif match.lastgroup == "whitespace":
            is_single = end > 0
        else:
            # YAML emitters fold a long string so that the next line starts with an escaped space.
            is_fold = match[0] == "\\ " and masked[: match.start()].rstrip(" ").endswith("\n")
            is_yaml_escape = is_yaml and (match.lastgroup == "yaml" or is_fold)
            is_single = match.lastgroup != "valid" and not is_yaml_escape
        if is_single:
            yield match
