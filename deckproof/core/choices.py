"""Determines which options of a multiple-choice card its back names."""

import re
from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

OPTION_LETTERS = ascii_uppercase
_LETTER_ANSWER = re.compile(
    r"""[*\s]* (?: (?:the[ ])?(?:correct[ ])?answer(?:[ ]is)? [*:\s]* )? \(?
    (?P<letters> (?a:[a-z]) (?: (?:,[ ]?|,?[ ]and[ ]|[ ]?&[ ]?) (?a:[a-z]) )* ) \b
    (?! -\w | \.[a-z]\. )                                                    # not B-cell or e.g.
    (?: \** [).:] \** | \**$ | \**(?=[ ]*[\n—–-]) ) [ \t]* (?:[—–]|-(?!\w))*  # B, (b) or **A, C.**
    """,
    re.I | re.X,
)
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3})([^*\n]+)\1(?![\w*])")
# Separates an option's text from an explanation. It does not match after the 2 of `2 + 18`.
_EXPLANATION_START = re.compile(r"[.,;:!] | [—–(]|[—–]| (?:- )?[^\W\d_]{2}")


class ChoiceMatch(NamedTuple):
    """One interpretation of a card's back: the indices of the options that it names."""

    indices: list[int]
    # True if the back contains nothing else, such as an explanation.
    is_bare: bool
    # The start of the back that names the options by letter, such as `B. `.
    letter_prefix: str = ""


def find_choice_matches(back: str, options: Sequence[str]) -> list[ChoiceMatch]:
    """Return each way in which `back` names `options`, by text or by letter.

    A valid card has exactly one.
    """
    text_matches = _match_by_text(back, options)
    # `C. elegans` is the option with that text, not option C. A single `C` is ambiguous.
    if text_matches and len(_strip_formatting(options[text_matches[0].indices[0]])) > 1:
        return text_matches
    matches = [*text_matches, *_match_by_letter(back, options)]
    return list({tuple(match.indices): match for match in matches}.values())


def find_option_indices(text: str, options: Sequence[str]) -> list[int]:
    """Return the indices of the `options` that equal `text`.

    If none does, compare again without formatting, and then also without letter case.
    """
    for normalize in (str.strip, _strip_formatting, lambda raw: _strip_formatting(raw).casefold()):
        key = normalize(text)
        if indices := [index for index, option in enumerate(options) if normalize(option) == key]:
            return indices
    return []


def describe_options(indices: Sequence[int], options: Sequence[str]) -> str:
    """Return the `options` at `indices` as text for a message, such as "option B (`Paris`)"."""
    return " and ".join(
        f"option {OPTION_LETTERS[index]} (`{options[index][:40]}`)" for index in indices
    )


def _match_by_text(back: str, options: Sequence[str]) -> list[ChoiceMatch]:
    if indices := find_option_indices(back, options):
        return [ChoiceMatch([index], is_bare=True) for index in indices]
    first_line = back.partition("\n")[0]
    indices = find_option_indices(first_line, options) or _match_prefix(first_line, options)
    return [ChoiceMatch([index], is_bare=False) for index in indices]


def _match_prefix(line: str, options: Sequence[str]) -> list[int]:
    """Return the indices of the longest option that starts `line`, unless another one follows."""
    line, texts = _strip_formatting(line), [_strip_formatting(option) for option in options]
    prefixes = [
        text
        for text in texts
        if line.startswith(text) and _EXPLANATION_START.match(line, len(text))
    ]
    if not prefixes:
        return []
    prefix = max(prefixes, key=len)
    remainder = line.removeprefix(prefix)
    if any(
        re.search(rf"(?<!\w){re.escape(text)}(?!\w)", remainder) for text in {*texts} - {prefix}
    ):
        return []
    return [index for index, text in enumerate(texts) if text == prefix]


def _match_by_letter(back: str, options: Sequence[str]) -> list[ChoiceMatch]:
    """Match a back such as `B. Paris`. If `Paris` is not option B, return both interpretations."""
    if not (match := _LETTER_ANSWER.match(back)):
        return []
    letters = re.findall(r"\b[A-Z]\b", match["letters"].upper())
    indices = [OPTION_LETTERS.index(letter) for letter in letters]
    if max(indices) >= len(options):
        return []
    remainder = back[match.end() :]
    text_indices = find_option_indices(remainder.partition("\n")[0], options)
    if _strip_formatting(remainder) and text_indices and set(text_indices).isdisjoint(indices):
        return [ChoiceMatch(indices, is_bare=False), ChoiceMatch(text_indices[:1], is_bare=False)]
    repeats_option = any(
        indices[0] in find_option_indices(text, options)
        for text in (remainder, remainder.strip("* "))
    )
    is_bare = repeats_option or not remainder.strip("*.—–- \n")
    return [ChoiceMatch(indices, is_bare, letter_prefix=match[0])]


def _strip_formatting(text: str) -> str:
    """Return `text` without emphasis markers or a final period. `int*` keeps its asterisk."""
    return (_EMPHASIS.sub(r"\2", text) if "*" in text else text).strip().rstrip(".")
