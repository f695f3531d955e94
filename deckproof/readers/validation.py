"""Validate records from any source format, and convert them to cards."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from deckproof.anki.names import merge_stored_tags, normalize_tags, split_deck_name
from deckproof.anki.templates import MAX_CLOZE_NUMBER
from deckproof.core.diagnostics import Diagnostic, FieldSpan, find_closest_match
from deckproof.core.model import Card, CardContent
from deckproof.core.note_types import NoteType
from deckproof.markup.cloze import OPENER
from deckproof.readers.custom_note_types import NOTE_TYPES_DIRECTORY
from deckproof.readers.keys import CARD_KEYS, NOTE_KEYS
from deckproof.readers.normalization import RecordNormalizer, report_control_character
from deckproof.readers.source import CONTROL_CHARACTER, ParsedFile, Record, normalize_text

_HTML_SYNTAX = re.compile(r"<[A-Za-z/!]|&#?\w+;|\\[(\[]")
# Even a verbatim field cannot contain Anki's field separator or an unpaired surrogate.
_UNSTORABLE = re.compile("[\x1f\ud800-\udfff]")
# Optional keys, by the function that converts their value to the `CardContent` attribute.
_CONVERTERS: Mapping[str, Any] = frozendict(
    dict.fromkeys(("extra", "level", "reverse", "variants", "figure"), lambda value: value)
    | dict.fromkeys(("given", "checks", "vary"), lambda mapping: tuple(mapping.items()))
    | dict.fromkeys(("unchecked", "where", "options", "notation"), tuple)
)


class FileContext(NamedTuple):
    """What a file's cards have in common. Deck names are tuples of their `::` components."""

    top_deck: tuple[str, ...]
    subdeck: tuple[str, ...]
    tags: list[str]
    # Relative to the deck's root.
    directory: str

    def resolve_subdeck(self, name: str, is_absolute: bool = False) -> tuple[str, ...]:
        """Return the subdeck `name`, below the file's subdeck unless `is_absolute`."""
        parts = strip_prefix(split_deck_name(name), self.top_deck)
        return parts if is_absolute else self.subdeck + strip_prefix(parts, self.subdeck)


def strip_prefix(parts: tuple[str, ...], prefix: tuple[str, ...]) -> tuple[str, ...]:
    """Return the deck name `parts` without `prefix` if it starts with that, ignoring case."""
    has_prefix = [*map(str.casefold, parts[: len(prefix)])] == [*map(str.casefold, prefix)]
    return parts[len(prefix) :] if has_prefix else parts


def build_cards(
    parsed: ParsedFile, context: FileContext, note_types: Mapping[str, NoteType]
) -> list[Card]:
    """Return the cards of `parsed` in level order. `note_types` is keyed by directory name."""
    normalizer, cards = RecordNormalizer(), []
    for record in parsed.cards:
        is_custom = record.is_custom_note
        values = normalizer.normalize_record(record, NOTE_KEYS if is_custom else CARD_KEYS)
        if not is_custom and ("front" not in values or "back" not in values):
            _report_missing_sides(record, values)
        content = _build_content(record, values, context)
        if is_custom and not (content := _build_note(record, content, values, note_types)).kind:
            continue
        subdeck = context.subdeck
        if values.get("deck"):
            subdeck = context.resolve_subdeck(values["deck"], is_absolute=parsed.is_plugin)
        # Without tags, the template shows the deck's name, which Anki would parse as HTML.
        deck_name = (context.top_deck + subdeck or ("",))[-1]
        if not (content.tags or is_custom) and _HTML_SYNTAX.search(deck_name):
            content = content._replace(topic=deck_name)
        cards.append(Card(content, record, values.get("id"), subdeck, values.get("erratum") or ""))
    return sorted(cards, key=lambda card: _parse_level_number(card.content.level))


def _build_content(record: Record, values: dict[str, Any], context: FileContext) -> CardContent:
    front, back = values.get("front") or "", values.get("back") or ""
    if inherited := record.inherited_values:
        values["tags"] = [*(values.get("tags") or ()), *inherited["tags"]]
        is_reversible = "front" in values and not values.get("options") and not OPENER.search(front)
        if inherited.get("reverse") and is_reversible:
            values.setdefault("reverse", True)
    tags = normalize_tags((values.get("tag") or "", *(values.get("tags") or ()), *context.tags))
    attributes = dict(record.content_overrides or ())
    for key, value in values.items():
        if value and key in _CONVERTERS:
            attributes[key] = _CONVERTERS[key](value)
    return CardContent(front, back, tags=tags, source_directory=context.directory, **attributes)


def _build_note(
    record: Record, content: CardContent, values: dict[str, Any], note_types: Mapping[str, NoteType]
) -> CardContent:
    """Return `content` as a note of its custom type, or with no `kind` if that type is unknown."""
    name, fields = values.get("type") or "", values.get("fields") or {}
    if not (note_type := note_types.get(name)):
        message = f"unknown note type `{name}`"
        hint = f"define it in {NOTE_TYPES_DIRECTORY}/{name}/"
        if suggestion := find_closest_match(name, note_types):
            hint = f"did you mean {suggestion}?"
        record.add_diagnostic("error", "bad-value", FieldSpan(("type",)), message, hint)
        return content
    forbidden = _UNSTORABLE if note_type.is_verbatim else CONTROL_CHARACTER
    for field, text in fields.items():
        if field not in note_type.field_names:
            span, message = FieldSpan.from_key("fields", field), f"{name} has no field `{field}`"
            hint = f"its fields are {', '.join(note_type.field_names)}"
            record.add_diagnostic("error", "unknown-key", span, message, hint)
        report_control_character(record, ("fields", field), text, forbidden)
    raw_texts = (fields.get(field, "") for field in note_type.field_names)
    texts = raw_texts if note_type.is_verbatim else map(normalize_text, raw_texts)
    content = content.replace_fields(note_type, [forbidden.sub(" ", text) for text in texts])
    if note_type.is_verbatim and note_type.id:
        content = content._replace(tags=merge_stored_tags(content.tags, values.get("tags") or ()))
    numbers = values.get("cards") or []
    max_number = MAX_CLOZE_NUMBER if note_type.is_cloze else len(note_type.templates)
    for number in numbers:
        if not (number.isdecimal() and len(number) < 4 and 0 < int(number) <= max_number):
            message = f"invalid card number `{number}`"
            hint = f"use numbers from 1 to {max_number}, or omit `cards`"
            record.add_diagnostic("error", "bad-value", FieldSpan(("cards",)), message, hint)
            return content
    return content._replace(ordinals=tuple(sorted({int(number) - 1 for number in numbers})))


@lru_cache(maxsize=256)
def _parse_level_number(level: str) -> int:
    match = re.search(r"\d{1,9}", level)
    return int(match[0]) if match else 0


def _report_missing_sides(record: Record, values: dict[str, Any]) -> None:
    hints = {"front": "add a `front` with the question"}
    if not OPENER.search(values.get("front") or ""):
        hints["back"] = "add an answer, or hide part of the front with {{c1::…}}"
    for side, hint in hints.items():
        if side not in values:
            span, message = FieldSpan((side,)), f"this card has no {side}"
            finding = Diagnostic("error", "empty-field", span, message, hint)
            record.report_finding(finding, values.get("id"))


def find_duplicates(cards: Iterable[Card]) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each of `cards` that repeats the id or the front of an earlier one."""
    cards_by_id: dict[str, Card] = {}
    cards_by_question: dict[tuple[object, ...], Card] = {}
    for card in cards:
        content = card.content
        if card.id and (first := cards_by_id.setdefault(card.id, card)) is not card:
            message, hint = f"duplicate id `{card.id}`", _format_location(first, "id")
            finding = Diagnostic("error", "duplicate-id", FieldSpan(("id",)), message, hint)
            yield finding.resolve(card.origin, card.id)
        given = content.given if r"\val" in content.front else ()
        # These contain lists and mappings, which are not hashable.
        parameters = (content.figure, content.vary, given)
        serialized = repr(parameters) if any(parameters) else ""
        question = (content.front, content.context, content.options, content.fields, serialized)
        if content.front and (first := cards_by_question.setdefault(question, card)) is not card:
            message, hint = "another card has the same front", _format_location(first, "front")
            finding = Diagnostic("warning", "duplicate-front", FieldSpan(("front",)), message, hint)
            yield finding.resolve(card.origin, card.id)


def _format_location(card: Card, key: str) -> str:
    location = card.origin.resolve_span(FieldSpan((key,)))
    return f"the other card is at {location.file}:{location.line}:{location.column}"
