"""Obsidian's Spaced Repetition plugin: `Q::A`, `Q:::A`, `?` and `??` lines, and `==clozes==`.

A `#flashcards/…` tag names the deck of the cards after it, or of the one card that it prefixes.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from deckproof.core.diagnostics import InputError
from deckproof.core.model import Data
from deckproof.readers.markdown import context
from deckproof.readers.markdown.dialects import blocks
from deckproof.readers.markdown.dialects.spaced_repetition_clozes import (
    OVERLAPPING_CLOZE,
    convert_clozes,
    has_cloze,
)
from deckproof.readers.markdown.front_matter import get_tags
from deckproof.readers.markdown.inline_cards import add_inline_card, find_separator
from deckproof.readers.markdown.lines import Line, split_paragraphs
from deckproof.readers.markdown.parser import Dialect, Document, ParseResult, Score

type _Keys = dict[str, Data]

_DECK_TAG = re.compile(r"(?<![^\s,\[])#?flashcards?(?:/(?P<path>[^\s,\]]+))?(?![^\s,\]])", re.I)
_TAGS = re.compile(r"[ \t]*(?:[Tt]ags?::?[ \t]*)?(?:#[^\s#\d][^\s#]*(?:[ \t,]+|$))+")
_DIVIDER = re.compile(r"[ \t]*(\?\??)[ \t]*$")
_END_MARKER = re.compile(r"\+\+\+[ \t]*$")
_CARD_SYNTAX = re.compile(r"^[\s>]*\?\??\s*$|(?<!:):::?(?!:)|\{\{[^{}]*;;")
_SCOPE_OPERATOR = re.compile(r"\w::(?:[A-Za-z_]\w*[<(:]|~)|\b(?:std|boost|self|Self|crate|super)::")
_SCHEDULED_LINE = re.compile(r".*\n?<!--SR:")


def _score_document(document: Document) -> Score:
    text = document.source.text
    if "<!--SR:" in text:
        return Score.PLUGIN_MARKERS
    has_header_tag = any(map(_DECK_TAG.search, get_tags(document.header)))
    if has_header_tag or re.search(r"(?<!\S)#flashcard", text, re.I):
        # Without a `?` line, the tag may only label a file of `Q:` and `A:` blocks.
        is_distinct = _has_divider(document.lines) or not blocks.DIALECT.score_document(document)
        if is_distinct and _has_card_syntax(document):
            return Score.PLUGIN_MARKERS
    # The plugin can also derive decks from directories, in which case a file has no tag.
    return Score.SEPARATORS if _is_mostly_cards(document.lines) else Score.NONE


def _is_mostly_cards(lines: list[Line]) -> bool:
    """Return whether `lines` have too many separators to be headings over `std::vector`."""
    lines = [line for line in lines if line.text.strip()]
    headings = [line.text for line in lines if line.heading_level]
    body = [line for line in lines if not (line.heading_level or line.in_code_or_math)]
    divider_count = sum(bool(_DIVIDER.match(line.text)) for line in body)
    if divider_count and 2 * divider_count >= len(headings) - 1:
        return True
    cards = [
        line for line in body if find_separator(line) and not _SCOPE_OPERATOR.search(line.text)
    ]
    if not cards or 2 * sum("?" in heading for heading in headings) > len(headings):
        return False
    spaced_count = sum(bool(re.search(r"[\s?]::|::\s", line.text)) for line in cards)
    levels = (line.heading_level for line in lines)
    section_count = sum(level > 0 and not next_level for level, next_level in pairwise(levels))
    is_majority = 2 * len(cards) > len(body) and (len(cards) > section_count or len(headings) < 2)
    return is_majority or spaced_count > max(2, len(headings))


def _has_divider(lines: list[Line]) -> bool:
    return any(line.match_marker(_DIVIDER) for line in lines)


def _find_card_syntax(line: Line) -> re.Match[str] | None:
    if line.in_code_or_math or ((tags := _TAGS.match(line.text)) and tags.end() == len(line.text)):
        return None
    return line.search_prose(_CARD_SYNTAX) or find_separator(line)


def _uses_semicolons(lines: list[Line]) -> bool:
    """Return whether `;;` is the separator in `lines`. The plugin has one setting for it."""
    separators = {match[0][0] for line in lines if (match := find_separator(line))}
    return ";" in separators or (
        not separators
        and any(
            find_separator(line, uses_semicolons=True)
            for paragraph in split_paragraphs(lines)
            if not _has_divider(paragraph)
            for line in paragraph
        )
    )


def _collect_cards(document: Document, result: ParseResult) -> None:
    parser = _Parser(document, result)
    for block in parser.split_blocks():
        parser.add_block(block)
    context.add_heading_context(document, result)


def _has_card_syntax(document: Document) -> bool:
    lines = document.lines
    return any(
        line.match_marker(_DIVIDER)
        or has_cloze([line])
        or find_separator(line, uses_semicolons=True)
        for line in lines
    )


class _Parser:
    """Splits a document into blocks, and adds the cards of each block to `result`."""

    def __init__(self, document: Document, result: ParseResult) -> None:
        self.document, self.result = document, result
        self.uses_semicolons = ";;" in document.source.text and _uses_semicolons(document.lines)
        # The keys from the last deck tag that was on a line of its own.
        self.default_keys = _parse_deck_tag(" ".join(get_tags(document.header))) or {}

    def is_inline_card(self, line: Line) -> bool:
        return bool(find_separator(line, uses_semicolons=self.uses_semicolons))

    def is_reviewed_inline_card(self, line: Line) -> bool:
        """Return whether `line` is `Q::A` with its own schedule, and not `std::vector`."""
        return bool(
            self.is_inline_card(line)
            and _SCHEDULED_LINE.match(self.document.source.text, line.start)
            and not _SCOPE_OPERATOR.search(line.text)
        )

    def split_blocks(self) -> Iterator[list[Line]]:
        """Yield the paragraphs of the document, split at each review schedule or `+++`."""
        lines: list[Line] = []
        all_lines, text = self.document.all_lines, self.document.source.text
        for line, next_line in pairwise([*all_lines, Line("", len(text))]):
            is_schedule = line.is_hidden and "<!--SR:" in text[line.start : line.end]
            if line.match_marker(_END_MARKER):
                yield from self.merge_paragraphs(lines, self.find_last_card)
                lines = []
            elif is_schedule and not next_line.match_marker(_END_MARKER):
                yield from self.merge_paragraphs(lines, self.find_scheduled_answer)
                lines = []
            elif not line.is_hidden:
                lines.append(line)
        yield from self.merge_paragraphs(lines, len)

    def merge_paragraphs(
        self, lines: list[Line], find_tail: Callable[[list[list[Line]]], int]
    ) -> Iterator[list[Line]]:
        """Yield the paragraphs of `lines`, joined where a card continues across a blank line.

        `find_tail` returns the index of the paragraph whose card extends to the end of `lines`.
        """
        paragraphs = split_paragraphs(lines)
        tail_start = find_tail(paragraphs)
        block: list[Line] = []
        for index, paragraph in enumerate(paragraphs):
            is_answer = _has_divider(block[-1:]) and not (
                self.has_sides(paragraph) or paragraph[0].heading_level
            )
            if block and (is_answer or index > tail_start or _has_divider(paragraph[:1])):
                block += [Line("", block[-1].end + 1), *paragraph]
            else:
                yield block
                block = paragraph
        yield block

    def has_sides(self, paragraph: list[Line]) -> bool:
        return _has_divider(paragraph) or any(map(self.is_inline_card, paragraph))

    def find_last_card(self, paragraphs: list[list[Line]]) -> int:
        """Return the index of the last of `paragraphs` with a `?` or, if none, the first cloze."""
        dividers = [index for index, lines in enumerate(paragraphs) if _has_divider(lines)]
        cloze_indices = (
            index
            for index, lines in enumerate(paragraphs)
            if has_cloze(lines) and not self.has_sides(lines)
        )
        return dividers[-1] if dividers else next(cloze_indices, len(paragraphs))

    def find_scheduled_answer(self, paragraphs: list[list[Line]]) -> int:
        """Return the index of the last `?` in `paragraphs`, if no heading or card follows it."""
        for index, lines in reversed(list(enumerate(paragraphs))):
            if _has_divider(lines):
                return index
            if (
                self.has_sides(lines)
                or has_cloze(lines)
                or any(line.heading_level for line in lines)
            ):
                break
        return len(paragraphs)

    def add_block(self, block: list[Line]) -> None:
        result, keys = self.result, self.default_keys
        pending: list[Line] = []
        is_below_card = False
        for line in block:
            tags = line.match_marker(_TAGS)
            deck_keys = _parse_deck_tag(tags[0]) if tags else None
            if tags and tags.end() == len(line.text):
                keys = self.default_keys = self.default_keys if deck_keys is None else deck_keys
                if deck_keys is not None:
                    # A deck tag below a card's text ends that card.
                    _add_multiline_cards(result, pending, keys)
                    pending = []
                continue
            if tags and deck_keys is not None:
                line = line.slice_from(tags.end())
            if is_below_card and line.metadata_end:
                result.add_line(line)
            elif self.is_inline_card(line) and (
                deck_keys is not None or not _has_divider(pending[-50:])
            ):
                _add_multiline_cards(result, pending, keys)
                pending, card_keys = [], keys if deck_keys is None else deck_keys
                is_below_card = add_inline_card(
                    result, line, card_keys, uses_semicolons=self.uses_semicolons
                )
            else:
                keys, is_below_card = keys if deck_keys is None else deck_keys, False
                pending.append(line)
        _add_multiline_cards(result, pending, keys)
        # The plugin reviews such a line as a card, even inside the answer of another.
        for line in filter(self.is_reviewed_inline_card, pending):
            add_inline_card(result, line, keys, uses_semicolons=self.uses_semicolons)


def _parse_deck_tag(tags: str) -> _Keys | None:
    """Return the card keys for the first `#flashcards` tag in `tags`, or None without one."""
    tag = _DECK_TAG.search(tags)
    return tag and ({"deck": tag["path"].replace("/", "::")} if tag["path"] else {})


def _add_multiline_cards(result: ParseResult, lines: list[Line], keys: _Keys) -> None:
    """Add a card for each `?` line in `lines` or, without one, a cloze card for highlights."""
    dividers = [index for index, line in enumerate(lines) if line.match_marker(_DIVIDER)]
    if not dividers and has_cloze(body := _strip_headings(lines)):
        result.add_card(body, [], keys, convert_clozes)
        for line in body:
            if OVERLAPPING_CLOZE.search(line.text):
                message = "Anki has no overlapping clozes, which hide text on other cards"
                result.add_error(
                    line, InputError("bad-cloze", message, "number the deletions: ==1;;text==")
                )
    # Without a blank line between two cards, the second question is the line above its `?`.
    starts = [0, *(divider - 1 for divider in dividers[1:]), len(lines)]
    for divider, (start, end) in zip(dividers, pairwise(starts), strict=False):
        front = _strip_headings(lines[start:divider]) or [lines[divider].slice_range(0, 0)]
        reverse = {"reverse": "true"} if "??" in lines[divider].text else {}
        result.skip_markup(lines[divider])
        result.add_card(front, lines[divider + 1 : end], keys | reverse)


def _strip_headings(lines: list[Line]) -> list[Line]:
    """Return `lines` without leading headings, unless the last heading is the question."""
    headings = [index for index, line in enumerate(lines) if line.heading_level]
    for index, line in enumerate(lines):
        if line.text.strip() and not line.is_heading_or_rule:
            heading = lines[headings[-1]] if headings and headings[-1] < index else None
            if heading and (heading.text.endswith("?") or has_cloze([heading])):
                break
            return lines[index:]
    return [lines[headings[-1]].title, *lines[headings[-1] + 1 :]] if headings else []


DIALECT = Dialect(
    "Obsidian Spaced Repetition",
    _score_document,
    _collect_cards,
    _find_card_syntax,
    "write Question::Answer, a ? line between the sides, or ==clozes== (not bold or curly ones)",
    is_plugin=True,
)
