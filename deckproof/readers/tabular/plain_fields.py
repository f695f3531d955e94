"""Keeps the fields of an export with `#html:false` literal, except for their formulas."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import partial

from deckproof.core import limits
from deckproof.core.source_map import Edit, SourceMappedText
from deckproof.readers.source import (
    CONTROL_CHARACTER,
    DataPath,
    Record,
    SourceFile,
    SourceSpan,
    SpanLookup,
    normalize_text,
)
lazy from deckproof.markup.render import render_tokens
lazy from deckproof.markup.tokenizer import tokenize_field

_HTML_SPECIAL = re.compile("[&<>\n]")
# Text without a match has no Markdown syntax.
_POSSIBLE_MARKUP = re.compile(r"[$\\`~*_&<>\[\n]|^(?:\W|\d+[.)] )")
# By token kind: the Markdown delimiter, and Anki's opener and closer.
_MATH_DELIMITERS = frozendict(math=("$", r"\(", r"\)"), display=("$$", r"\[", r"\]"))


def escape_plain_fields(record: Record, names: Sequence[str]) -> bool:
    """Convert the fields `names` of `record` to HTML if Markdown would change one; return whether.

    Other records stay Markdown, because the format is a part of a note's fingerprint.
    """
    texts = {name: normalize_text(str(record.data[name])) for name in names if name in record.data}
    if not any(map(_is_changed_by_markdown, texts.values())):
        return False
    record.data |= {
        name: _text_to_html(SourceMappedText(text)).text for name, text in texts.items()
    }
    record.find_span = partial(_find_span, record.source, record.find_span, texts)
    return True


def _is_changed_by_markdown(text: str) -> bool:
    # Invalid text is reported later, and cannot be rendered.
    if len(text) > limits.MAX_FIELD_CHARS or CONTROL_CHARACTER.search(text):
        return False
    if not _POSSIBLE_MARKUP.search(text):
        return False
    escaped_text = _text_to_html(SourceMappedText(text)).text
    return _render_field(text, is_html=False) != _render_field(escaped_text, is_html=True)


def _render_field(text: str, *, is_html: bool) -> str | None:
    """Return the HTML of `text` without resolving its macros or media, or None if it is invalid."""
    tokens, errors = tokenize_field(text, is_html=is_html)
    kinds = (*_MATH_DELIMITERS, "image", "sound")
    resolved_texts = (html.unescape(token.text) for token in tokens if token.kind in kinds)
    return None if errors else render_tokens(tokens, resolved_texts, is_html=is_html).html


def _text_to_html(text: SourceMappedText) -> SourceMappedText:
    text = text.apply_edits(_iter_delimiter_edits(text.text))
    return text.replace_matches(_HTML_SPECIAL, _escape_character)


def _escape_character(match: re.Match[str]) -> str:
    return "<br>" if match[0] == "\n" else html.escape(match[0])


def _iter_delimiter_edits(text: str) -> Iterator[Edit]:
    """Yield the edits that replace the dollar signs of each formula in `text`."""
    for token in tokenize_field(text)[0] if "$" in text else ():
        dollars, opener, closer = _MATH_DELIMITERS.get(token.kind, ("", "", ""))
        if (
            dollars
            and text.endswith(dollars, 0, token.start)
            and text.startswith(dollars, token.end)
        ):
            yield token.start - len(dollars), token.start, opener
            yield token.end, token.end + len(dollars), closer


def _find_span(
    source: SourceFile, find_cell: SpanLookup, texts: dict[str, str], path: DataPath
) -> SourceSpan | None:
    """Return the span of `path` in a record whose fields were escaped from `texts`."""
    span = find_cell(path)
    if span is None or not path or path[0] not in texts:
        return span
    return SourceSpan.from_mapped_text(_text_to_html(source.map_value(span, texts[str(path[0])])))
