"""Parse an exercise sheet in any format into self-contained cards.

Anki shows cards singly and in any order, so each card gets the preamble and the statements that it
refers to. JSON and YAML sheets are records already; `markdown.sheet` converts a text sheet to one.
"""

import re
from functools import partial

from deckproof.core import limits
from deckproof.core.diagnostics import FieldSpan
from deckproof.readers.exercises.references import Exercise, ReferenceGraph
from deckproof.readers.keys import EXERCISE_KEYS, FILE_KEYS, LEVEL_KEYS
from deckproof.readers.nested_records import find_key_spelling, get_text_value, iter_child_records
from deckproof.readers.normalization import RecordNormalizer
from deckproof.readers.source import CONTROL_CHARACTER, DataPath, Record, SourceSpan, SpanLookup

_FIGURE_LINE = re.compile(r"^[*_ ]*Figure(?: [\d.]+)?[*_ ]*(?:[—–:.-]|$)", re.I | re.M)
_IMAGE = re.compile(r"!\[|<img\b", re.I)


def parse_sheet(sheet: Record) -> list[Record]:
    """Return a card record for each exercise under the `exercises` and `levels` of `sheet`."""
    exercises = _parse_exercises(sheet)
    if not exercises:
        return []
    title = get_text_value(sheet, find_key_spelling(sheet, FILE_KEYS, "deckName"))
    preamble_key = find_key_spelling(sheet, FILE_KEYS, "preamble") or ""
    preamble = CONTROL_CHARACTER.sub(" ", get_text_value(sheet, preamble_key))
    preamble_span = sheet.find_span((*sheet.path_prefix, preamble_key))
    graph = ReferenceGraph(exercises)
    for index, exercise in enumerate(exercises):
        _check_figure(exercise)
        record, label = exercise.record, exercise.number and f"Exercise {exercise.number}"
        citation = " · ".join(filter(None, (title, label, exercise.title)))
        overrides = {"citation": CONTROL_CHARACTER.sub(" ", citation), "reminder": preamble}
        overrides["context"], overrides["back_context"] = graph.format_contexts(index)
        record.find_span = partial(_find_span, record.find_span, preamble_span)
        if (size := sum(map(len, overrides.values()))) > limits.MAX_FIELD_CHARS:
            message = f"{size:,} characters of context; the limit is {limits.MAX_FIELD_CHARS:,}"
            hint = "shorten the preamble, or restate what the exercise needs instead of referring"
            record.add_diagnostic("error", "limit", FieldSpan(), message, hint)
        else:
            record.content_overrides = overrides
    return [exercise.record for exercise in exercises]


def _parse_exercises(sheet: Record) -> list[Exercise]:
    normalizer = RecordNormalizer()
    exercises = list(map(_parse_exercise, iter_child_records(sheet, FILE_KEYS, "exercises")))
    for position, level in enumerate(iter_child_records(sheet, FILE_KEYS, "levels"), 1):
        values = normalizer.normalize_record(level, LEVEL_KEYS)
        label = f"{values.get('level') or position} {values.get('name') or ''}".strip()
        for record in iter_child_records(level, LEVEL_KEYS, "exercises"):
            exercises.append(_parse_exercise(record))
            record.data.setdefault("level", label)
    return exercises


def _parse_exercise(record: Record) -> Exercise:
    """Return the exercise in `record`, and remove its number and title to leave only card keys."""
    keys = [find_key_spelling(record, EXERCISE_KEYS, name) or "" for name in ("number", "title")]
    number, title = (get_text_value(record, key) for key in keys)
    record.data = {key: value for key, value in record.data.items() if key not in keys}
    return Exercise(record, number, title)


def _find_span(lookup: SpanLookup, span: SourceSpan | None, path: DataPath) -> SourceSpan | None:
    """Return `span`, that of the preamble, for a card's `reminder`; otherwise use `lookup`."""
    return span if path[-1:] == ("reminder",) else lookup(path)


def _check_figure(exercise: Exercise) -> None:
    """Warn about each "Figure" caption line if `exercise` has no figure and no image."""
    sides = {side: exercise.get_text(side) for side in ("front", "back")}
    text = "\n".join(sides.values())
    if "figure" not in text.lower() or exercise.get_text("figure") or _IMAGE.search(text):
        return
    for side, text in sides.items():
        for match in _FIGURE_LINE.finditer(text):
            span = FieldSpan((exercise.find_spelling(side),), *match.span())
            message = "this line is a figure caption, but the exercise has no figure"
            hint = "add a `figure` or an image, or remove the line"
            exercise.record.add_diagnostic("warning", "missing-figure", span, message, hint)
