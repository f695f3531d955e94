"""Anki card templates: validation, the cards that they produce, and the role of each field."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from deckproof.core.diagnostics import InputError, find_closest_match
from deckproof.core.note_types import NoteType

_TAG_FORMAT = r"(?s)<!--.*?-->|{}\{{*\s*(?P<sigil>[#^/]?)(?P<body>.*?){}"
_TAG = re.compile(_TAG_FORMAT.format(r"\{\{", r"\}\}"))
# In a template that starts with this directive, tags are `<%Field%>` and braces are plain text.
ALTERNATE_DIRECTIVE = re.compile(r"\s*(?:\{\{=<% %>=\}\})+")
_ALTERNATE_TAG = re.compile(_TAG_FORMAT.format("<%", "%>"))
_SPECIAL_FIELDS = frozenset("Tags Type Deck Subdeck Card CardFlag CardID FrontSide".split())
EMPTY_FIELD = re.compile(r"(?:\s|</?(?:br|div) ?/?>)*", re.I)
CLOZE_OPENER = re.compile(r"\{\{c(\d{1,9}(?:,\d{1,9})*)::")
# Anki creates no card for a higher number.
MAX_CLOZE_NUMBER = 500


class TemplateTag(NamedTuple):
    """A `{{...}}` tag, with its offsets in the template."""

    # `#` or `^` opens a conditional section, `/` closes it, and "" inserts the field.
    sigil: str
    field: str
    filters: tuple[str, ...]
    start: int
    end: int


@lru_cache(maxsize=1024)
def parse_tags(template: str) -> tuple[TemplateTag, ...]:
    """Return the tags of `template` that are outside HTML comments."""
    tags, directive = [], ALTERNATE_DIRECTIVE.match(template)
    pattern, offset = (_ALTERNATE_TAG, directive.end()) if directive else (_TAG, 0)
    for match in pattern.finditer(template, offset):
        if match["body"] is not None:
            *filters, field = match["body"].strip().split(":")
            tags.append(TemplateTag(match["sigil"], field.strip(), tuple(filters), *match.span()))
    return tuple(tags)


def validate_template(
    template: str, note_type: NoteType, *, is_front: bool
) -> Iterator[tuple[int, int, InputError]]:
    """Yield the start offset, end offset and error for each problem in `template`.

    Anki imports an invalid template, and its cards then show only an error message.
    """
    names, open_tags = note_type.field_names, []
    tag_format = "<%%%s%%>" if ALTERNATE_DIRECTIVE.match(template) else "{{%s}}"
    for tag in parse_tags(template):
        sigil, field, filters, start, end = tag
        is_cloze_condition = sigil and re.fullmatch(r"c\d+", field)
        is_known = field in names or field in _SPECIAL_FIELDS or is_cloze_condition
        if not is_known and (field or not filters):
            closest = find_closest_match(field, names)
            hint = f"did you mean {closest}?" if closest else f"use one of {', '.join(names)}"
            yield start, end, InputError("bad-template", f"there is no field `{field}`", hint)
        if sigil in ("#", "^"):
            open_tags.append(tag)
        elif sigil and (not open_tags or open_tags.pop().field != field):
            message = f"`{template[start:end]}` has no matching opening tag"
            yield start, end, InputError("bad-template", message, "check the nesting of sections")
    for _, field, _, start, end in open_tags:
        message, hint = (
            f"`{template[start:end]}` is never closed",
            f"add {tag_format % f'/{field}'}",
        )
        yield start, end, InputError("bad-template", message, hint)
    prefix = "cloze:" if note_type.is_cloze else ""
    inserted = (":".join(tag.filters) for tag in parse_tags(template) if not tag.sigil)
    if is_front and not any("cloze" in filters or not note_type.is_cloze for filters in inserted):
        message, hint = (
            "the front template shows no question",
            f"add {tag_format % (prefix + names[0])}",
        )
        yield 0, len(template), InputError("bad-template", message, hint)


def compute_card_ordinals(
    note_type: NoteType, values: Sequence[str], *, has_tags: bool
) -> tuple[int, ...]:
    """Return the ordinals of the cards that Anki creates for a note with the field `values`.

    There is a card for each cloze number, or for each template whose front shows a non-empty field.
    """
    if note_type.is_cloze:
        groups = (group for value in values for group in CLOZE_OPENER.findall(value))
        numbers = {int(number) for group in groups for number in group.split(",")}
        return tuple(sorted({min(number, MAX_CLOZE_NUMBER) - 1 for number in numbers if number}))
    pairs = zip(note_type.field_names, values, strict=False)
    non_empty = {name for name, value in pairs if not EMPTY_FIELD.fullmatch(value)}
    empty_special = {"FrontSide"} if has_tags else {"FrontSide", "Tags"}
    non_empty |= _SPECIAL_FIELDS - empty_special - set(note_type.field_names)
    fronts = enumerate(template.question for template in note_type.templates)
    return tuple(ordinal for ordinal, front in fronts if _has_visible_field(front, non_empty))


def _has_visible_field(template: str, non_empty: Container[str]) -> bool:
    conditions: list[bool] = []
    for tag in parse_tags(template):
        if tag.sigil == "/":
            del conditions[-1:]
        elif tag.sigil:
            conditions.append((tag.field in non_empty) == (tag.sigil == "#"))
        elif all(conditions) and tag.field in non_empty:
            return True
    return False


def assign_field_parts(note_type: NoteType) -> NoteType:
    """Return `note_type` with each field's `part` inferred from where the templates insert it.

    The first template's front gives "front" and its back "back"; other templates give "extra".
    """
    parts: dict[str, str] = {}
    for index, template in enumerate(note_type.templates):
        # A `type:` field is the answer, although its input box is on the front.
        for tag in parse_tags(template.question) if index == 0 else ():
            if not tag.sigil and "type" not in tag.filters:
                parts[tag.field] = "front"
        for tag in (*parse_tags(template.question), *parse_tags(template.answer)):
            if not tag.sigil:
                parts.setdefault(tag.field, "extra" if index else "back")
    fields = (field._replace(part=parts.get(field.name, "")) for field in note_type.fields)
    return replace(note_type, fields=tuple(fields))
