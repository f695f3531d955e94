"""Reduce a field's tokens to segments of prose and math, which claims are extracted from."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Literal, NamedTuple

from deckproof.core.source_map import SourceMappedText
from deckproof.markup import cloze, tags
from deckproof.markup.tokenizer import FieldToken


class Segment(NamedTuple):
    """A run of prose or one formula. A `gap` represents code or media, and ends any chain.

    Macros are expanded, entities decoded, and cloze markers and hints removed. `<br>` and block
    tags are newlines, and `<sup>2</sup>` is `^{2}`. Markdown syntax (`**`, `- `, `|`) remains.
    """

    kind: Literal["prose", "math", "gap"]
    # Mapped to offsets in the field.
    source: SourceMappedText


ROW_START, CELL_END = "\x1e", "\x1f"
_TAG_TEXT = {"br": "\n", "sup": "^{", "/sup": "}", "sub": "_{", "/sub": "}"}
_TAG_TEXT |= {"tr": f"\n{ROW_START}", "/td": f"\n{CELL_END}", "/th": f"\n{CELL_END}"}
_CLOZE_IN_MATH = re.compile(
    f"{cloze.OPEN_MARKER.pattern}|(?:{cloze.HINT}[^{cloze.CLOSE}]*)?{cloze.CLOSE}{{2}}"
)


def build_segments(
    tokens: Iterable[FieldToken], formulas: Iterable[SourceMappedText]
) -> list[Segment]:
    """Return the segments of `tokens`. `formulas` has each math token's expanded TeX, in order."""
    segments: list[Segment] = []
    formulas = iter(formulas)
    in_hint = False
    for kind, text, start, end, detail, _ in tokens:
        if kind == "cloze":
            in_hint = text[0] == cloze.HINT
            continue
        if kind in ("math", "display"):
            tex = next(formulas)
            if cloze.OPEN in text:
                tex = tex.replace_matches(_CLOZE_IN_MATH, lambda match: "{" if match[1] else "}")
            segment = Segment("math" if tex.text else "gap", tex)
        elif kind in ("prose", "literal", "tag"):
            if kind == "tag":
                text = _TAG_TEXT.get(detail, "\n" if detail.lstrip("/") in tags.BLOCK_TAGS else "")
            segment = Segment("prose", SourceMappedText.from_replacement(text, start, end))
        else:
            segment = Segment("gap", SourceMappedText("", start))
        if not in_hint:
            segments.append(segment)
    merged: list[Segment] = []
    for segment_kind, (*run,) in groupby(segments, lambda segment: segment.kind):
        if segment_kind == "prose" and len(run) > 1:
            run = [Segment("prose", SourceMappedText.join(segment.source for segment in run))]
        merged += run
    return merged
