"""Delimits each claim and computed value in a card's HTML with a pair of private-use characters."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from deckproof.anki.built_in import BUILT_IN_FIELDS
from deckproof.claims.verdict import FieldClaim
from deckproof.compiler.card_files import CardFiles
from deckproof.compiler.computed.substitution import ValCommand
from deckproof.core.codes import NUMBER_CODES
from deckproof.core.diagnostics import FieldDiagnostic
from deckproof.core.model import CardContent, Settings
from deckproof.core.source_map import SourceMappedText
from deckproof.markup.field import FieldOptions, compile_field

# A marker's code point is its base plus the mark's index. marks.js has the same constants.
_START_BASE, _END_BASE = 0xF0000, 0xF8000
_MARKER = re.compile("[\U000f0000-\U000ffffd]")
# A restatement's span begins with the result that it restates, which has its own markers.
_RESTATED_PREFIX = re.compile(r"[^=≈<>]*?[$)\]][^=≈<>$]*?(?=[-−]?\d[^$=]*\Z)")

# The text of each field of one variant, by name, mapped to the card's source text.
type VariantTexts = Mapping[str, SourceMappedText]


class Mark(NamedTuple):
    """A range of a variant's `field` to highlight."""

    field: str
    start: int
    end: int
    # A verdict, "accepted", or "computed" for the output of a `\val`.
    status: str


def locate_claim(
    claim: FieldClaim,
    texts: VariantTexts,
    findings: Sequence[FieldDiagnostic],
    accepted: Collection[FieldDiagnostic],
) -> Mark:
    """Return the mark for `claim`: the number that one of `findings` reports, or else all of it."""
    mark = Mark(claim.field, claim.start, claim.end, claim.verdict)
    if (text := texts.get(claim.field)) is None:
        return mark
    if claim.verdict in ("wrong", "doubtful"):
        # A chain's claims share operands, and the last finding is the one about the result.
        for finding in sorted(findings, key=lambda finding: -finding.span.start):
            span = finding.span
            if finding.code in NUMBER_CODES and span.field_name == claim.field and span.end:
                start, end = _map_source_range(text, span.start, span.end)
                if start < claim.end and claim.start < end:
                    status = "accepted" if finding in accepted else claim.verdict
                    return Mark(claim.field, start, end, status)
    match = "\\approx" not in claim.text and _RESTATED_PREFIX.match(text.text, *mark[1:3])
    return mark._replace(start=match.end()) if match else mark


def locate_computed_values(
    commands: Mapping[str, Sequence[ValCommand]], texts: VariantTexts
) -> Iterator[Mark]:
    r"""Yield a mark for the output in `texts` of each `\val` of `commands` that is in prose."""
    for name, field_commands in commands.items():
        for command in field_commands:
            start, end = _map_source_range(texts[name], command.start, command.end)
            if not command.formula_range and texts[name].text[start:end] != "?":
                yield Mark(name, start, end, "computed")


def insert_markers(
    fields: str,
    texts: VariantTexts,
    marks: Sequence[Mark],
    content: CardContent,
    settings: Settings,
    files: CardFiles,
) -> str:
    """Return `fields`, the joined HTML rendered from `texts`, with markers around `marks`.

    A field stays unmarked if the markers would change how it renders.
    """
    note_type = settings.types.get(content.kind)
    custom_names = note_type and [f"fields.{name}" for name in note_type.field_names]
    names = custom_names or map(str.lower, BUILT_IN_FIELDS)
    values = dict(zip(names, fields.split("\x1f"), strict=False))
    options = FieldOptions(content.html, settings.macros, files.register_media)
    for name in {mark.field for mark in marks} & values.keys():
        html = _mark_field(name, texts[name].text, marks)
        if not (note_type and note_type.is_verbatim):
            is_cloze_front = name == "front" and "{{c" in values[name]
            allow_clozes = note_type.is_cloze if note_type else is_cloze_front
            html = compile_field(name, html, options, allow_clozes=allow_clozes).html
        values[name] = values[name].replace(_MARKER.sub("", html), html, 1)
    return "\x1f".join(values.values())


def _map_source_range(text: SourceMappedText, start: int, end: int) -> tuple[int, int]:
    """Return the range of `text` that came from the source range from `start` to `end`."""
    offsets = range(len(text.text))
    first = bisect_right(offsets, start, key=lambda i: text.get_source_range(i, i + 1)[1])
    return first, bisect_left(offsets, end, key=lambda i: text.get_source_range(i, i + 1)[0])


def _mark_field(name: str, text: str, marks: Sequence[Mark]) -> str:
    markers: list[tuple[int, str]] = []
    for index, (field, start, end, _) in enumerate(marks):
        if field == name:
            # Never separate `$` from a following digit, which decides whether it opens a formula.
            start += text[start - 1 : start] == "$" and text[start : start + 1].isdigit()
            markers += (min(start, end), chr(_START_BASE + index)), (end, chr(_END_BASE + index))
    insertions = ((offset, offset, marker) for offset, marker in sorted(markers))
    return SourceMappedText(text).apply_edits(insertions).text
