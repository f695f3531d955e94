"""Mapping of a file's own column names or keys to card keys."""

from collections.abc import Sequence
from typing import NamedTuple

from deckproof.markup.cloze import OPENER
from deckproof.readers import columns, ignored_columns
from deckproof.readers.columns import SIDES, ColumnSelection, classify_side, get_key_name
from deckproof.readers.keys import CARD_KEYS
from deckproof.readers.quiz.multiple_choice import Quiz, detect_quiz
from deckproof.readers.source import Record


class FieldMappingResult(NamedTuple):
    """The outcome of `apply_field_mapping`."""

    column_names: list[str]
    # What was inferred, phrased to follow "a table with" in the summary.
    description: str
    # True if no card key identifies the records as cards.
    is_implicit: bool


def apply_field_mapping(
    records: Sequence[Record], selection: ColumnSelection
) -> FieldMappingResult:
    """Set the `field_mapping` of `records` from `selection`, inferring any missing side.

    Quiz records are converted to multiple-choice cards. An ignored column maps to "".
    """
    sample = records[: columns.SAMPLE_ROW_COUNT]
    names = list(dict.fromkeys(name for record in sample for name in record.data))
    key_names = {name: get_key_name(name) for name in names}
    mapping = _map_selected_columns(key_names, selection)
    if quiz := detect_quiz(names, sample):
        mapping |= dict.fromkeys(quiz.column_names, "")
    missing_sides = set(SIDES).difference((key_names | mapping).values())
    if quiz or ("front" not in missing_sides and _contains_cloze(sample)):
        missing_sides.discard("back")
    inferred = _infer_sides(names, sample, mapping, missing_sides, is_quiz=bool(quiz))
    mapping |= inferred
    if mapping:
        unmapped = [name for name in names if name not in mapping and not key_names[name]]
        mapping |= {name: "" for name in unmapped if _is_row_number_key(name, records)}
        for record in records:
            record.field_mapping = mapping
    if "front" not in selection.find_indices(names):
        _check_ignored_columns(records, key_names, mapping, quiz)

    notation_guess = quiz.convert_records(records) if quiz else ""
    is_implicit = bool(inferred or (quiz and quiz.option_columns != ["options"]))
    description = "multiple choice" if is_implicit or notation_guess else ""
    if inferred:
        sources = {key_names[name]: name for name in reversed(names) if name not in mapping}
        sources |= {key: name for name, key in mapping.items()}
        back = ", with multiple choice" if quiz else f" and `{sources.get('back')}` as the back"
        description = f"`{sources['front']}` as the front{back}"
    if notation_guess:
        description += f" and {notation_guess}"
    return FieldMappingResult(names, description, is_implicit)


def _check_ignored_columns(
    records: Sequence[Record], key_names: dict[str, str], mapping: dict[str, str], quiz: Quiz | None
) -> None:
    """Check the columns for which neither `key_names` nor `mapping` has a card key."""
    # `mapping` has "" for the columns that are consumed: row numbers and the parts of a quiz.
    keys = key_names | {name: key or "consumed" for name, key in mapping.items()}
    if quiz:
        keys[quiz.answer_column or quiz.option_columns[0]] = "back"
    ignored_columns.report_ignored_clozes(records, keys)
    # Of several names for the front, the normalizer uses the canonical one, or else the first.
    fronts = [name for name in keys if keys[name] == "front"]
    fronts.sort(key=lambda name: name != "front")
    keys |= dict.fromkeys(fronts[1:], "")
    sample = records[: columns.SAMPLE_ROW_COUNT]
    ignored_columns.check_front_column(sample, keys, is_quiz=bool(quiz))


def _contains_cloze(sample: Sequence[Record]) -> bool:
    return any(OPENER.search(str(value)) for record in sample for value in record.data.values())


def _is_row_number_key(name: str, records: Sequence[Record]) -> bool:
    cells = [str(record.data.get(name, "")) for record in records]
    return columns.is_row_number_column(_get_heading(name), cells)


def _get_heading(name: str) -> str:
    """Return `name`, or "" if it is a placeholder such as `column 3`."""
    return "" if name.startswith("column ") else name


def _map_selected_columns(key_names: dict[str, str], selection: ColumnSelection) -> dict[str, str]:
    """Map the selected columns to their sides, overriding the columns that `key_names` gives."""
    names = list(key_names)
    indices = selection.find_indices(names)
    selected = {names[index]: side for side, index in indices.items()}
    displaced = [name for name in names if key_names[name] in indices and name not in selected]
    # If `back` is selected as the front and no back is selected, the two are swapped.
    vacated = [key_names[name] for name in selected if key_names[name] in SIDES - indices.keys()]
    return dict.fromkeys(displaced, "") | dict(zip(displaced, vacated, strict=False)) | selected


def _infer_sides(
    names: Sequence[str],
    sample: Sequence[Record],
    mapping: dict[str, str],
    missing_sides: set[str],
    *,
    is_quiz: bool,
) -> dict[str, str]:
    """Map one of `names` to each of `missing_sides`; empty if a missing side is a user error."""
    if not missing_sides:
        return {}
    # A misspelled card key must be reported, not accepted as a custom name.
    suggested_keys = (CARD_KEYS.suggest_key(name) for name in names if not classify_side(name))
    if any(key and key.name in missing_sides for key in suggested_keys):
        return {}
    text_names = [
        name
        for name in names
        if mapping.get(name) != ""
        and all(isinstance(record.data.get(name, ""), str) for record in sample)
    ]
    # A quiz's back comes from several columns, so a non-empty placeholder column represents it.
    placeholder = ["back"] if is_quiz else []
    headings = [mapping.get(name) or _get_heading(name) for name in text_names] + placeholder
    if len(headings) < 2:
        return {}
    aliases = {"q": "front", "a": "back"}
    # A stem is a question beside an answer, but a part of a word beside a meaning.
    has_answers = is_quiz or any(map(columns.is_answer_heading, headings))
    if has_answers and "front" not in map(classify_side, headings):
        aliases["stem"] = "front"
    headings = [aliases.get(name.casefold(), name) for name in headings]
    rows = [[str(row.data.get(name, "")) for name in text_names] + placeholder for row in sample]
    indices = columns.infer_side_indices(headings, rows)
    # The only column that a card key names as one side cannot become the other.
    keys = [get_key_name(heading) for heading in headings]
    named_sides = (side for side in SIDES if side not in missing_sides and keys.count(side) == 1)
    named_indices = {side: keys.index(side) for side in named_sides}
    if indices[0] == named_indices.get("back") or indices[1] == named_indices.get("front"):
        indices = columns.infer_side_indices(headings, rows, named_indices)
    inferred = {
        text_names[index]: side
        for side, index in zip(SIDES, indices, strict=True)
        if side in missing_sides and index < len(text_names)
    }
    # With only `front` and `id`, the back was omitted: `id` is not another name for it.
    uses_other_key = any(get_key_name(name) and not classify_side(name) for name in inferred)
    return {} if uses_other_key and len(missing_sides) == 1 else inferred
