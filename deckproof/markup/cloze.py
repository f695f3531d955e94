"""Parse cloze deletions, and serialize them so that Anki parses them identically.

Between tokenizing and packaging, the cloze delimiters are control characters, which sources may
not contain. That distinguishes them from the braces and colons of TeX and code.
"""

import re
from collections.abc import Iterator

from deckproof.anki.templates import CLOZE_OPENER

OPEN, BODY, HINT, CLOSE = "\x0e", "\x0f", "\x10", "\x11"
# Pads an open marker to the length of `{{cN::`, which preserves offsets.
BODY_LENGTH = 4
OPENER = CLOZE_OPENER
OPEN_MARKER = re.compile(f"{OPEN}([\\d,]+){BODY}+")
MARKER = re.compile(f"{OPEN_MARKER.pattern}|{HINT}+|{CLOSE}+")
_MAX_RENDERED_SIDES = 20

_DELIMITER = re.compile(OPENER.pattern + r"|::|[{}]|&#12[35];|\\[{}\\]")
_DELETION = re.compile(f"{OPEN_MARKER.pattern}([^{OPEN}{HINT}{CLOSE}]*)")
_INNERMOST_CLOZE = re.compile(f"{_DELETION.pattern}(?:{HINT}+([^{OPEN}{CLOSE}]*))?{CLOSE}{{2}}")
_AMBIGUOUS_CHARACTER = re.compile(
    rf"\}}(?=[}}{CLOSE}])|:(?=[:{HINT}])|(?<={HINT}):|\{{(?=\{{c\d|{OPEN}|c\d+::)"
)
_ANKI_DELIMITERS = {ord(OPEN): "{{c", ord(HINT): ":", ord(CLOSE): "}"}


def make_open_marker(numbers: str) -> str:
    """Return the marker for `{{c<numbers>::`, of the same length."""
    return OPEN + numbers + BODY * BODY_LENGTH


def insert_markers(text: str, *, allow_hints: bool) -> str:
    """Replace the cloze delimiters in the formula or code `text` with markers of equal length.

    Braces must balance before `}}` closes a cloze, so `{{c1::t^{2}}}` hides all of `t^{2}`.
    `::` starts a hint only if `allow_hints` is set.
    """
    characters = list(text)
    brace_depths: list[int] = []
    for match in _DELIMITER.finditer(text):
        delimiter, (start, end) = match[0], match.span()
        if match[1]:
            characters[start:end] = make_open_marker(match[1])
            brace_depths.append(0)
        elif not brace_depths or characters[start] == CLOSE:
            continue
        elif delimiter in ("{", "&#123;"):
            brace_depths[-1] += 1
        elif delimiter in ("}", "&#125;") and brace_depths[-1]:
            brace_depths[-1] -= 1
        elif text.startswith("}}", start):
            characters[start : start + 2] = CLOSE * 2
            brace_depths.pop()
        elif delimiter == "::" and allow_hints and not brace_depths[-1]:
            characters[start:end] = HINT * 2
    return "".join(characters)


def find_numbers(marked_text: str) -> Iterator[int]:
    """Yield the number of each cloze in `marked_text`."""
    for numbers in OPEN_MARKER.findall(marked_text):
        yield from map(int, numbers.split(","))


def render_side(marked_text: str, active_number: int | None = None) -> str:
    """Return `marked_text` with cloze `active_number` as `[...]` or its hint, others revealed."""

    def render_cloze(match: re.Match[str]) -> str:
        return f"[{match[3] or '...'}]" if str(active_number) in match[1].split(",") else match[2]

    count = 1
    while count:
        marked_text, count = _INNERMOST_CLOZE.subn(render_cloze, marked_text)
    return marked_text


def render_sides(marked_text: str) -> list[str]:
    """Return `marked_text` fully revealed, then as the question side of each cloze."""
    if len(numbers := set(find_numbers(marked_text))) > _MAX_RENDERED_SIDES:
        # Hide all clozes on one side, to keep the running time linear.
        marked_text, numbers = re.sub(f"{OPEN}[\\d,]+", f"{OPEN}1", marked_text), {1}
    return [render_side(marked_text, number) for number in (None, *numbers)]


def extract_deletions(marked_text: str) -> dict[str, str]:
    """Map each cloze number in `marked_text` to its hidden text, up to any nested cloze."""
    deletions: dict[str, str] = {}
    for number, text in _DELETION.findall(marked_text):
        deletions[number] = f"{deletions.get(number, '')} {text}".strip()
    return deletions


def to_anki_syntax(markup: str) -> str:
    """Convert the markers in `markup` to Anki's syntax, and escape text that resembles it."""
    markup = _AMBIGUOUS_CHARACTER.sub(lambda match: f"&#{ord(match[0])};", markup)
    return re.sub(f"{BODY}+", "::", markup).translate(_ANKI_DELIMITERS)
