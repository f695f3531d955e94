"""Detection of quiz columns, and their conversion to `options` and a back of option letters.

Each answer is matched in every notation. The notations that apply are then inferred once for the
whole column.
"""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from deckproof.core.choices import OPTION_LETTERS
from deckproof.core.diagnostics import FieldSpan, InputError
from deckproof.core.model import Data
from deckproof.readers.columns import normalize_heading, split_words
from deckproof.readers.quiz.answers import (
    NUMERIC_NOTATIONS,
    Answer,
    Notation,
    format_back,
    is_option_number,
    match_answers,
    resolve_answer,
)
from deckproof.readers.quiz.options import SINGLE_OPTION, Option, parse_options
from deckproof.readers.source import DataPath, Record, SourceSpan, SpanLookup

# These patterns match normalized headings.
_OPTION_LIST = r"(?:answer |possible )?(?:options?|choices?|alternatives?)|(?:possible )?answer"
_DISTRACTOR = r"(?:wrong|incorrect|distractors?|false)(?: answer| options?| choices?)?(?: \d+)?"
_ANSWER = (
    r"(?:(?:correct|right)(?: answer| options?| choices?| letter)?|answer|solution|back|a|key)"
    r"(?: index| idx| key| letter| id| number)?"
)
_LABEL_PREFIX = re.compile(r"\(?([A-Ha-h])[.):] +")


class Quiz(NamedTuple):
    """The columns or keys of a quiz file."""

    option_columns: list[str]
    # Empty if the options carry their own correctness flags.
    answer_column: str
    # True if `option_columns` hold only the incorrect options.
    has_distractors: bool

    @property
    def column_names(self) -> list[str]:
        """The columns that `convert_records` consumes."""
        return [*self.option_columns, *filter(None, [self.answer_column])]

    def convert_records(self, records: Sequence[Record]) -> str:
        """Replace the quiz columns of `records` with `options` and `back`, in place.

        Return a description of the answer notation if it was a guess, or else "".
        """
        # A file may also have ordinary cards, without any of the quiz columns.
        records = [record for record in records if record.data.keys() & self.column_names]
        option_lists = [self._read_options(record) for record in records]
        self._report_ignored_values(records, option_lists)
        values = [record.data.get(self.answer_column, "") for record in records]
        # Data frames export an integer column as floats.
        if not any("." in option.text for options in option_lists for option in options):
            values = [item.removesuffix(".0") if isinstance(item, str) else item for item in values]
        answer_lists = list(map(match_answers, values, option_lists, strict=True))
        all_answers = [answer for answers in answer_lists for answer in answers]
        notations, is_guess = self._infer_notations(all_answers, records[0])
        questions = zip(records, values, option_lists, answer_lists, strict=True)
        for record, value, options, answers in questions:
            try:
                indices = [resolve_answer(answer, notations) for answer in answers]
                back = format_back(value, options, indices) if options else value
            except InputError as error:
                record.report_finding(error.to_diagnostic(FieldSpan((self.answer_column,))))
                back, record.invalid_keys = "", ("back",)
            self._replace_columns(record, options, back)
        return f"`{self.answer_column}` {notations[0].value}" if is_guess else ""

    def _read_options(self, record: Record) -> list[Option]:
        slots = [item for name in self.option_columns for item in parse_options(record, name)]
        options = [
            option._replace(position=position)
            for position, option in enumerate(slots)
            if option.text.strip() or option.ignored_paths
        ]
        if self.has_distractors and options:
            text = str(record.data.get(self.answer_column, ""))
            # Sorted, so that the position does not reveal the correct option.
            return sorted([*options, Option(text, (self.answer_column,), is_correct=True)])
        prefixes = [_LABEL_PREFIX.match(option.text) for option in options]
        if [match and match[1].upper() for match in prefixes] != [*OPTION_LETTERS[: len(options)]]:
            return options
        return [
            option._replace(text=_LABEL_PREFIX.sub("", option.text, 1), label=option.text)
            for option in options
        ]

    def _report_ignored_values(
        self, records: Sequence[Record], option_lists: list[list[Option]]
    ) -> None:
        """Warn once of each key of `records` whose value the conversion drops."""
        reported_keys = set()
        overwritten_keys = [key for key in ("options", "back") if key not in self.column_names]
        for record, options in zip(records, option_lists, strict=True):
            paths: list[DataPath] = [(key,) for key in overwritten_keys if record.data.get(key)]
            paths += (path for option in options if option.text for path in option.ignored_paths)
            for path in paths:
                if path[-1] not in reported_keys:
                    reported_keys.add(path[-1])
                    message = f"the key `{path[-1]}` is ignored in this quiz"
                    span, hint = FieldSpan.from_key(*path), "to show its text, move it to `extra`"
                    record.add_diagnostic("warning", "unknown-key", span, message, hint)

    def _infer_notations(
        self, answers: list[Answer], first_record: Record
    ) -> tuple[list[Notation], bool]:
        """Return the notations that `answers` may use, and whether a default settled the base."""
        failure_counts = {
            notation: sum(notation not in answer.indices for answer in answers)
            for notation in Notation
        }
        valid = [notation for notation, count in failure_counts.items() if not count]
        numeric = [notation for notation in valid if notation in NUMERIC_NOTATIONS]
        textual = [notation for notation in valid if notation not in numeric]
        heading_words = set(split_words(self.answer_column))
        if not answers or not all(is_option_number(answer.text) for answer in answers):
            if Notation.LABEL in textual and "letter" in heading_words:
                return [Notation.LABEL], False
            return textual or [Notation.TEXT, Notation.LABEL], False
        first_option = answers[0].options[0]
        first_label = first_option.label.casefold()
        if first_label.endswith(str(first_option.position + 1)) and Notation.ONE_BASED in numeric:
            numeric = [Notation.ONE_BASED]
        if heading_words & {"index", "idx"} and numeric:
            return numeric[:1], len(numeric) > 1
        # A quoted number is more likely an option's text than its position.
        span = first_record.find_span((*first_record.path_prefix, self.answer_column))
        is_quoted = span and span.decode and len(self.option_columns) == 1
        if Notation.LABEL in textual or (textual and (is_quoted or first_label == "a")):
            return textual, False
        # If every notation has an invalid answer, use the one that causes the fewest errors.
        return textual + numeric or [min(Notation, key=failure_counts.__getitem__)], False

    def _replace_columns(self, record: Record, options: list[Option], back: Data) -> None:
        fields: dict[str, Data] = {"options": [option.text for option in options], "back": back}
        consumed, mapping = self.column_names, record.field_mapping or {}
        record.data = {key: item for key, item in record.data.items() if key not in consumed}
        record.data |= fields
        record.field_mapping = {key: name for key, name in mapping.items() if key not in fields}
        record.find_span = partial(self._find_span, record.find_span, record.path_prefix, options)

    def _find_span(
        self, find_original: SpanLookup, prefix: DataPath, options: list[Option], path: DataPath
    ) -> SourceSpan | None:
        """Return the span of `path` in a converted record."""
        match path[len(prefix) :]:
            case ("options", int(index)) if index < len(options):
                path = prefix + options[index].path
            case ("options",) if options:
                path = prefix + options[0].path[:1]
            case ("back",):
                path = (*prefix, self.answer_column)
        return find_original(path)


def detect_quiz(names: Sequence[str], sample: Sequence[Record]) -> Quiz | None:
    """Return the quiz columns among `names`, or None if `sample` needs no conversion."""
    headings = {name: normalize_heading(name) for name in names}

    def find_columns(pattern: str) -> list[str]:
        return [name for name in names if re.fullmatch(pattern, headings[name])]

    list_columns = [
        name
        for name in find_columns(_OPTION_LIST)
        if any(isinstance(record.data.get(name), list | dict) for record in sample)
    ][:1]
    singles = sorted(find_columns(SINGLE_OPTION), key=headings.__getitem__)
    distractors = find_columns(_DISTRACTOR)
    option_columns = distractors or list_columns or (singles if len(singles) > 1 else [])
    option_lists = (parse_options(record, name) for name in list_columns for record in sample[:5])
    if any(option.is_correct for options in option_lists for option in options):
        return Quiz(option_columns, "", bool(distractors))
    answer_columns = [name for name in find_columns(_ANSWER) if name not in option_columns]
    answer_columns.sort(key=lambda name: not headings[name].startswith(("correct", "right")))
    is_native = option_columns == ["options"] and answer_columns[:1] == ["back"]
    if not option_columns or not answer_columns or is_native:
        return None
    return Quiz(option_columns, answer_columns[0], bool(distractors))
