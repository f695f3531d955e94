"""Matches the answer of a quiz question to its options, by text, label or number."""

from enum import Enum
from typing import NamedTuple

from deckproof.core.choices import (
    OPTION_LETTERS,
    describe_options,
    find_choice_matches,
    find_option_indices,
)
from deckproof.core.diagnostics import InputError
from deckproof.core.model import Data
from deckproof.readers.quiz.options import Option


class Notation(Enum):
    """A way in which an answer refers to an option."""

    TEXT = "as a text"
    LABEL = "as a label"
    ZERO_BASED = "counted from 0"
    ONE_BASED = "counted from 1"


# Indexed by the number of the first option.
NUMERIC_NOTATIONS: tuple[Notation, ...] = (Notation.ZERO_BASED, Notation.ONE_BASED)


class Answer(NamedTuple):
    """One answer to a question that has `options`."""

    text: str
    options: list[Option]
    # The option index that `text` denotes in each notation in which it is valid.
    indices: dict[Notation, int]


def _list_answer_texts(value: Data) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [text for item in items if (text := str(item).strip())]


def is_option_number(text: str) -> bool:
    """Return whether `text` may be the position of an option."""
    return text.isdecimal() and len(text) < 3


def match_answers(value: Data, options: list[Option]) -> list[Answer]:
    """Match each answer in `value` in every notation; empty if `options` are already flagged."""
    if not options or any(option.is_correct for option in options):
        return []
    options = options[: len(OPTION_LETTERS)]
    texts = [option.text.strip() for option in options]
    labels = {option.label.casefold(): index for index, option in reversed([*enumerate(options)])}
    positions = {option.position: index for index, option in enumerate(options)}
    # Options without letter labels also match the letter of their position.
    if not any(len(label) == 1 and label.isalpha() for label in labels):
        letters = enumerate(OPTION_LETTERS.lower())
        labels |= {letter: positions[key] for key, letter in letters if key in positions}
    answers = []
    for text in _list_answer_texts(value):
        indices, text_indices = {}, find_option_indices(text, texts)
        if len({texts[index] for index in text_indices}) == 1:
            indices[Notation.TEXT] = text_indices[0]
        if text.casefold() in labels:
            indices[Notation.LABEL] = labels[text.casefold()]
        for base, notation in enumerate(NUMERIC_NOTATIONS):
            if is_option_number(text) and int(text) - base in positions:
                indices[notation] = positions[int(text) - base]
        answers.append(Answer(text, options, indices))
    return answers


def resolve_answer(answer: Answer, notations: list[Notation]) -> int | None:
    """Return the option index of `answer`, or None. Raise `InputError` if `notations` disagree."""
    texts = [option.text for option in answer.options]
    meanings: dict[int, str] = {}
    for notation, index in answer.indices.items():
        if notation in notations:
            meanings.setdefault(index, f"{describe_options([index], texts)} {notation.value}")
    if len(meanings) > 1:
        message = f"answer `{answer.text}` is ambiguous: it is {', but '.join(meanings.values())}"
        raise InputError("misread", message, "write the option's letter in parentheses, as in (A)")
    return next(iter(meanings), None)


def format_back(value: Data, options: list[Option], answer_indices: list[int | None]) -> Data:
    """Return the letters of the correct `options`, or `value` if one of them has no letter."""
    indices = answer_indices or [index for index, option in enumerate(options) if option.is_correct]
    texts = [option.text for option in options]
    letters_by_index: dict[int | None, str] = dict(enumerate(OPTION_LETTERS))
    if not indices or not all(index in letters_by_index for index in indices):
        back = ", ".join(_list_answer_texts(value)) if isinstance(value, list) else value
        matches = find_choice_matches(str(back), texts[: len(OPTION_LETTERS)])
        # The compiler would count the letters without the empty options.
        if options[-1].position >= len(options) and any(match.letter_prefix for match in matches):
            message = "the answer's letter is ambiguous, because an option is empty"
            raise InputError("bad-value", message, "fill in the empty option, or remove it")
        return back
    letters = ", ".join(letters_by_index[index] for index in indices)
    # Parentheses distinguish a letter from an option whose text is that letter.
    is_option_text = find_option_indices(letters, texts)
    return f"({letters})" if is_option_text else letters
