"""The Obsidian_to_Anki plugin: notes between `START` and `END`, or `STARTI` and `ENDI`."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import count, dropwhile, pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

from deckproof.core.diagnostics import InputError
from deckproof.core.model import Data
from deckproof.core.source_map import SourceMappedText
from deckproof.readers.markdown import clozes, inline
from deckproof.readers.markdown.front_matter import get_setting
from deckproof.readers.markdown.lines import Line
from deckproof.readers.markdown.parser import Dialect, Document, ParseResult, Score
from deckproof.readers.obsidian import load_anki_field_names
from deckproof.readers.stock_note_types import is_optionally_reversed, is_reversed

_START, _END = re.compile(r"[\s>]*START\s*$"), re.compile(r"\s*END\s*$")
_INLINE_NOTE = re.compile(r"STARTI *\[(?P<type>[^\]]*)\] *(?P<note>.*?) *ENDI")
_FROZEN = re.compile(r"FROZEN - (?P<type>.*):\s*$")
_STOCK_TYPE = re.compile(r"(?:basic(?: \([^()]*\))?|cloze)(?:\++|-[\da-f]+)?", re.I)
# The card key of each field of the stock note types.
_KEYS = {"Front": "front", "Text": "front", "Question": "front", "Back": "back", "Answer": "back"}
_KEYS |= {"Back Extra": "extra", "Extra": "extra", "Add Reverse": "reverse", "Tags": "tags"}
_LABEL = re.compile(r"(?P<name>[^\W\d][\w-]*(?: [\w-]+){0,2}):(?:[ \t]+|$|(?=[^/:\\]))")
_INLINE_LABEL = re.compile(
    r"(?P<id><!--ID: \d+-->|(?<!\S)ID: \d+\s*$)|(?<!\S)(?:Back Extra|Add Reverse|[^\W\d]\w*):"
)
_ID = re.compile(r"(?:<!--)?ID: (\d+)(?:-->)?\s*$")
_CLOZE = re.compile(r"(?<!\{)\{(?:c?(?P<number>\d{1,9})[:|])?(?P<hidden>[^{}]+)\}")
_CARD_SYNTAX = re.compile(r"^\W*(?:START|END)\s*$|\b(?:STARTI|ENDI)\b|FROZEN - .*:\s*$")


class _Note(NamedTuple):
    """The `lines` of a note's fields. `opener` is the line on which the note starts."""

    opener: Line
    type_name: str
    lines: list[Line]
    # The fields of its note type, if the plugin's settings list them.
    field_names: list[str] | None = None


def _score_document(document: Document) -> Score:
    text = document.source.text
    if "START" not in text:
        return Score.NONE
    has_plugin_syntax = "TARGET DECK" in text or "<!--ID:" in text
    notes = list(_find_notes(document.lines, result := ParseResult(document.source)))
    has_note = any(has_plugin_syntax or _is_certain_note(note, not result.errors) for note in notes)
    return Score.PLUGIN_MARKERS if has_note else Score.NONE


def _is_certain_note(note: _Note, is_closed: bool) -> bool:
    """Distinguish `note` from pseudocode that begins with `START`."""
    if not note.opener.match_marker(_START) or _STOCK_TYPE.search(note.type_name):
        return True
    has_label = any(line.match_marker(_LABEL) for line in note.lines)
    return is_closed and has_label and ":" not in note.type_name


def _collect_cards(document: Document, result: ParseResult) -> None:
    source, lines = document.source, document.lines
    deck, tags = get_setting(source, "TARGET DECK"), get_setting(source, "FILE TAGS")
    frozen_notes, fields_by_type = {}, load_anki_field_names(Path(source.file))
    for index, line in enumerate(lines):
        if match := line.match_marker(_FROZEN):
            following = (lines[row] for row in range(index + 1, len(lines)))
            body = [
                *takewhile(lambda part: not (part.is_blank or part.match_marker(_START)), following)
            ]
            frozen_notes[match["type"]] = _Note(
                line, match["type"], body, fields_by_type.get(match["type"])
            )
            result.skip_markup(line, *body)
        elif line.text.strip() == "DELETE":
            result.skip_markup(line)
    for found_note in _find_notes(lines, result, fields_by_type):
        note = found_note._replace(field_names=fields_by_type.get(found_note.type_name))
        if not any(line.text.strip() == "DELETE" for line in note.lines):
            _add_note(result, note, frozen_notes.get(note.type_name), {"deck": deck, "tags": tags})


def _find_notes(
    lines: Sequence[Line], result: ParseResult, custom_types: Container[str] = ()
) -> Iterator[_Note]:
    """Yield the notes in `lines`. Add their markup, and any errors, to `result`."""
    index = 0
    while index < len(lines):
        line, index = lines[index], index + 1
        if line.match_marker(_START):
            note_lines = _read_block(lines, index, result)
            type_line, *body = _skip_to_type(note_lines, custom_types, result) or [line]
            result.skip_markup(*lines[index - 1 : index + len(note_lines)])
            index += len(note_lines)
            yield _Note(line, type_line.text.strip(), body)
        elif "STARTI" in line.text and not line.in_code_or_math:
            masked = inline.mask_non_prose(line.text)
            for match in _INLINE_NOTE.finditer(line.text):
                if masked.startswith("STARTI", match.start()):
                    result.skip_markup(line.slice_range(*match.span()))
                    body = _split_note(line.slice_range(*match.span("note")), match["type"])
                    yield _Note(line, match["type"], body)


def _skip_to_type(
    lines: list[Line], custom_types: Container[str], result: ParseResult
) -> list[Line]:
    """Return `lines` from the note type, which after a blank must be stock or in `custom_types`."""
    content = [*dropwhile(lambda line: line.is_blank, lines)]
    if not content or not lines[0].is_blank:
        return lines
    name = content[0].text.strip()
    if _STOCK_TYPE.fullmatch(name) or name in custom_types:
        return content
    message, hint = "this may be a note type or the question", "write the type directly below START"
    result.add_error(content[0], InputError("misread", message, hint))
    return lines


def _read_block(lines: Sequence[Line], start: int, result: ParseResult) -> list[Line]:
    """Return `lines` from index `start` up to `END`, without the quote markers of `START`."""
    opener = lines[start - 1]
    body: list[Line] = []
    for index in range(start, len(lines)):
        line = lines[index].remove_quotes(opener.text.count(">"))
        if line.match_marker(_END):
            result.skip_markup(line)
            return body
        if line.match_marker(_START):
            break
        body.append(line)
    result.add_error(
        opener, InputError("syntax", "this START has no matching END", "close the note with END")
    )
    return body


def _split_note(note: Line, type_name: str) -> list[Line]:
    """Split the inline `note` before each label and id, so that it has the lines of a block."""
    is_custom = not _STOCK_TYPE.fullmatch(type_name)
    labels = _INLINE_LABEL.finditer(note.text, 1)
    starts = [
        match.start() for match in labels if is_custom or match[0][:-1] in _KEYS or match["id"]
    ]
    return [note.slice_range(*span) for span in pairwise([0, *starts, len(note.text)])]


def _group_fields(result: ParseResult, note: _Note) -> dict[str, list[Line]]:
    """Return the lines of `note` by card key. Add an error to `result` for an unknown field."""
    labels = [line.match_marker(_LABEL) for line in note.lines]
    keys = _KEYS
    if any(label and label["name"] == "Back" for label in labels) and not _is_cloze(note):
        keys = {
            name: key for name, key in keys.items() if name not in ("Question", "Answer", "Text")
        }
    fields: dict[str, list[Line]] = {}
    key = "front"
    for line, label in zip(note.lines, labels, strict=True):
        if match := line.match_marker(_ID):
            fields["id"] = [line.slice_range(*match.span(1))]
        elif label and label["name"] == "Tags":
            fields["tags"] = [line.slice_from(label.end())]
        elif label and label["name"] in keys:
            key = keys[label["name"]]
            fields.setdefault(key, []).append(line.slice_from(label.end()))
        else:
            fields.setdefault(key, []).append(line)
            if label and _may_be_field(note, label["name"]):
                message = f"`{label['name']}:` may be text, or a field of `{note.type_name}`"
                hint = (
                    "for a field, write Front:, Back: or Extra:; for text, write \\: for the colon"
                )
                result.add_error(line, InputError("misread", message, hint))
    return fields


def _may_be_field(note: _Note, label: str) -> bool:
    """Return whether `label`, which names no stock field, may name a field of `note`."""
    if note.field_names is None:
        return bool(note.type_name) and not _STOCK_TYPE.fullmatch(note.type_name)
    return label in note.field_names


def _add_note(
    result: ParseResult, note: _Note, frozen: _Note | None, keys: dict[str, Data]
) -> None:
    """Add `note` to `result` with `keys`. The fields of `frozen` are appended to its own."""
    fields = _group_fields(result, note)
    for key, lines in _group_fields(result, frozen).items() if frozen else ():
        fields.setdefault(key, []).extend(lines)
    values = {
        key: " ".join(line.text for line in fields.pop(key, ())).strip()
        for key in ("id", "tags", "reverse")
    }
    is_always_reversed = is_reversed(note.type_name) and not is_optionally_reversed(note.type_name)
    keys["reverse"] = "true" if is_always_reversed or values["reverse"] else ""
    keys["tags"] = f"{values['tags']} {keys['tags']}".strip()
    keys |= {"id": values["id"]} if values["id"] else {}
    converter = _convert_clozes if _is_cloze(note) else None
    result.add_card(fields.pop("front", [note.opener.slice_range(0, 0)]), (), keys, converter)
    for side, lines in fields.items():
        for index, line in enumerate(lines):
            result.add_line(line, None if index else side)
    result.cards[-1].start = note.opener.start


def _is_cloze(note: _Note) -> bool:
    return "cloze" in note.type_name.casefold()


def _convert_clozes(source: SourceMappedText) -> SourceMappedText:
    text = inline.mask_non_prose(source.text)
    matches = [*_CLOZE.finditer(text)] or inline.find_highlights(text)
    return clozes.convert_deletions(
        source, map(clozes.Deletion.from_match, matches), _assign_numbers
    )


def _assign_numbers(explicit_numbers: Sequence[int]) -> Iterator[int]:
    """Count the unnumbered deletions from 1, regardless of the numbered ones."""
    counter = count(1)
    return (number or next(counter) for number in explicit_numbers)


DIALECT = Dialect(
    "Obsidian_to_Anki",
    _score_document,
    _collect_cards,
    lambda line: line.search_prose(_CARD_SYNTAX),
    "write START, the note type, the fields and END on separate lines, or STARTI [Basic] … ENDI",
    is_plugin=True,
)
