"""Validates and renders the options of a multiple-choice card."""

import html
import re
from collections.abc import Iterator, Sequence

from deckproof.core.choices import OPTION_LETTERS, describe_options, find_choice_matches
from deckproof.core.diagnostics import Diagnostic, FieldDiagnostic, FieldSpan
from deckproof.core.model import CardContent

_PARAGRAPH = re.compile(r"<p>((?:(?!<p>).)*)</p>", re.S)
_TAG = re.compile("<[^<>]*>")
# What rendering may put between two characters of the source.
_GAP = rf"(?:{_TAG.pattern}|[\s*])*"
# After any opening tags at the start: whitespace, a line break, or an element without content.
_LEADING_BLANK = re.compile(r"\A(?P<open>(?:<\w+>)*?)(?:\s+|<br>|<(?P<tag>\w+)></(?P=tag)>)")


def validate_options(content: CardContent, *, is_cloze: bool) -> Iterator[FieldDiagnostic]:
    """Yield the first error in the options of `content`, or in the option that its back selects."""
    options, key = content.options, "options"
    if is_cloze or content.reverse:
        message = "a cloze or a reversed card cannot have `options`"
        hint = "remove `options`, or make this a basic card"
    elif not 2 <= len(options) <= len(OPTION_LETTERS) or not all(options):
        message = f"expected 2 to {len(OPTION_LETTERS)} non-empty options"
        hint = f"write them as a list; this one has {len(options)}, {options.count('')} empty"
    elif duplicates := [option for option in options if options.count(option) > 1]:
        message, hint = f"duplicate option `{duplicates[0]}`", "change or remove one occurrence"
    elif not content.back or len(matches := find_choice_matches(content.back, options)) == 1:
        return
    elif not matches:
        key, message = "back", "the back names none of the options"
        last_letter = OPTION_LETTERS[len(options) - 1]
        hint = f"start the back with a letter from A to {last_letter}, or an option's text"
    else:
        first, second = (describe_options(match.indices, options) for match in matches[:2])
        key, message = "back", f"the back may name {first} or {second}"
        letters = " or ".join(f"({OPTION_LETTERS[match.indices[0]]})" for match in matches[:2])
        hint = f"write only the letter, in brackets: {letters}"
    yield Diagnostic("error", "bad-value", FieldSpan((key,)), message, hint)


def render_options(
    content: CardContent, front: str, back: str, options: Sequence[str]
) -> tuple[str, str]:
    """Return the HTML of both sides of `content`, given that of `front`, `back` and `options`.

    The front marks the correct options with a class that is styled only on the answer side.
    """
    matches = find_choice_matches(content.back, content.options[: len(OPTION_LETTERS)])
    indices, is_bare, letter_prefix = matches[0] if len(matches) == 1 else ([], False, "")
    texts = [match[1] if (match := _PARAGRAPH.fullmatch(text)) else text for text in options]
    items = "".join(
        f'<li class="right">{text}</li>' if index in indices else f"<li>{text}</li>"
        for index, text in enumerate(texts)
    )
    answers = "".join(
        f'<div class="choice"><strong>{OPTION_LETTERS[index]}.</strong> {texts[index]}</div>'
        for index in indices
    )
    explanation = "" if is_bare else _remove_text_prefix(back, letter_prefix)
    return f'{front}<ol class="options" type="A">{items}</ol>', answers + explanation


def _remove_text_prefix(markup: str, prefix: str) -> str:
    """Return the HTML `markup` without the text of `prefix`, the Markdown that it starts with."""
    characters = [re.escape(html.escape(char)) for char in prefix if char != "*" and char.strip()]
    if not characters or not (match := re.match(_GAP + _GAP.join(characters), markup)):
        return markup
    markup = "".join(_TAG.findall(match[0])) + markup[match.end() :]
    count = 1
    while count:
        markup, count = _LEADING_BLANK.subn(r"\g<open>", markup)
    return markup
