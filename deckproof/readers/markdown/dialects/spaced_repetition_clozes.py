r"""The Spaced Repetition plugin's clozes: `==1;;answer;;hint==`, and `\cloze[1]{answer}{hint}`."""

import re
from collections.abc import Iterator

from deckproof.core.source_map import SourceMappedText
from deckproof.markup.cloze import OPENER
from deckproof.markup.macros import find_group_end
from deckproof.readers.markdown import clozes, inline
from deckproof.readers.markdown.lines import Line

_HIGHLIGHT = re.compile(
    rf"{inline.HIGHLIGHT.pattern}(?:\^\[(?P<hint>[^\]\n]+)\])?(?:\[\^(?P<number>\d{{1,9}})\])?"
)
# The inside of a highlight. A number over 50 is an answer, as in `==1914;;year==`.
_DELETION = re.compile(r"(?:(?P<number>[1-4]?\d|50);;)?(?P<hidden>.+?)(?:;;(?P<hint>.+))?")
_MATH_CLOZE = re.compile(r"\\cloze *(?:\[(?P<number>\d{1,9})\] *)?(?=\{)")
_NEXT_GROUP = re.compile(r" *\{")
OVERLAPPING_CLOZE = re.compile(r"==[ash]+;;[^=]+==|==\[\^[ash]+\](?!:)|\\cloze *\[[ash]+\]")


def has_cloze(lines: list[Line]) -> bool:
    """Return whether `lines` have a cloze deletion outside code."""
    text = "\n".join(line.text for line in lines)
    if not ("==" in text or "{{c" in text or "\\cloze" in text):
        return False
    return any(_find_deletions(text)) or bool(
        OPENER.search(inline.mask_code(text)) or OVERLAPPING_CLOZE.search(inline.mask_code(text))
    )


def _find_deletions(text: str) -> Iterator[clozes.Deletion]:
    r"""Yield the highlights in the prose of `text`, and each `\cloze{answer}{hint}` in its math."""
    masked = inline.mask_non_prose(text)
    for highlight in inline.find_highlights(masked, _HIGHLIGHT):
        deletion = clozes.Deletion.from_match(highlight)
        if ";;" in highlight["hidden"] and (inner := _DELETION.fullmatch(masked, *deletion.hidden)):
            deletion = clozes.Deletion.from_match(inner)._replace(span=deletion.span)
        yield deletion
    for macro in _MATH_CLOZE.finditer(inline.mask_code(text)):
        if not (end := find_group_end(text, macro.end())):
            break
        hint, hidden = None, (macro.end() + 1, end - 1)
        if (brace := _NEXT_GROUP.match(text, end)) and (
            hint_end := find_group_end(text, brace.end() - 1)
        ):
            hint, end = (
                (brace.end(), hint_end - 1) if hint_end > brace.end() + 1 else None,
                hint_end,
            )
        yield clozes.Deletion((macro.start(), end), hidden, hint, int(macro["number"] or 0))


def convert_clozes(source: SourceMappedText) -> SourceMappedText:
    """Return `source` with its deletions in Anki's syntax."""
    return clozes.convert_deletions(source, _find_deletions(source.text))
