"""Detects an ignored column or key that contains a cloze, or may be the cards' real front."""

import shlex
from collections.abc import Mapping, Sequence

from deckproof.core.diagnostics import Diagnostic, FieldSpan
from deckproof.markup.cloze import OPENER
from deckproof.readers import columns
from deckproof.readers.source import Record


def report_ignored_clozes(records: Sequence[Record], key_names: Mapping[str, str]) -> None:
    """Report the first cloze in each column of `records` whose entry in `key_names` is ""."""
    for name in (name for name, key in key_names.items() if not key):
        for record in records:
            if isinstance(text := record.data.get(name), str) and OPENER.search(text):
                message = f"this cloze yields no card, because `{name}` is not the front"
                hint = (
                    "move it to the front; to ignore it, select the sides with --front and --back"
                )
                record.add_diagnostic("error", "misread", FieldSpan((name,)), message, hint)
                break


def check_front_column(
    sample: Sequence[Record], key_names: Mapping[str, str], *, is_quiz: bool
) -> None:
    """Set the `assumption` of the records in `sample` if another column may be their front.

    `key_names` maps each column, in source order, to its card key, or to "" if it is ignored.
    """
    front = next((name for name, key in key_names.items() if key == "front"), "front")
    if front.casefold() in ("front", "stem"):
        return
    if not (rivals := _find_rival_fronts(sample, key_names, front, is_quiz=is_quiz)):
        return
    message = "the front may be " + " or ".join(f"`{name}`" for name in (front, *rivals[:5]))
    hint = (
        f"rename the right one to `front`, or select it as in --front {shlex.quote(rivals[0])},"
        " or with `columns` in deck.yaml"
    )
    finding = Diagnostic("error", "misread", FieldSpan.from_key(front), message, hint)
    assumption = finding.resolve(sample[0])
    for record in sample:
        record.assumption = assumption


def _find_rival_fronts(
    sample: Sequence[Record], key_names: Mapping[str, str], front: str, *, is_quiz: bool
) -> list[str]:
    """Return the text columns of `sample` for which there is as much evidence as for `front`."""

    def list_texts(name: str) -> list[str]:
        values = (record.data.get(name) for record in sample)
        return [text for value in values if isinstance(value, str) and (text := value.strip())]

    def contains_questions(name: str) -> bool:
        return 2 * sum(map(columns.is_question, list_texts(name))) > len(sample)

    fronts = list_texts(front)
    has_cloze = any(map(OPENER.search, fronts))
    if has_cloze or columns.is_question_heading(front) or contains_questions(front):
        return []
    others = [name for name in key_names if name != front and list_texts(name)]
    ignored = [name for name in others if not key_names[name]]
    rivals = [*filter(columns.is_question_heading, others), *filter(contains_questions, ignored)]
    if rivals or columns.classify_side(front):
        return list(dict.fromkeys(rivals))
    # A column with few distinct values, such as a chapter, may only group the cards.
    if len(fronts) >= 4 and 2 * len(set(fronts)) <= len(fronts):
        return ignored
    # A meaning or a translation is that of the first column, but an answer may be to any column.
    names = list(key_names)
    back = next((name for name in names if key_names[name] == "back"), "")
    if not (is_quiz or columns.is_answer_heading(back)):
        return []
    preceding = names[: names.index(back)]
    return [name for name in ignored if name in preceding or front not in preceding]
