"""Answers in collapsible sections: `> [!question]- Q` in Obsidian, and `<details>` on GitHub."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from deckproof.readers.markdown.dialects import headings
from deckproof.readers.markdown.lines import Line, count_characters
from deckproof.readers.markdown.parser import Dialect, Document, ParseResult, Score

_CALLOUT = re.compile(r" {0,3}> ?\[!(?P<kind>[\w-]+)\](?P<fold>[-+]?)[ \t]*(?:: +)?")
_ANSWER_CALLOUT = re.compile(
    r"[> ]+\[!(?:answer|solution|success)\][-+]? *(?:(?:answer|solution) *$)?", re.I
)
_QUESTION_KINDS = frozenset("question faq help q card flashcard quiz".split())
_BLOCKQUOTE = re.compile(r" {0,3}> ?")
_DETAILS = re.compile(r"\s*(?:[-*] +|\d+\. +)?<details[^<>]*>", re.I)
_SUMMARY = re.compile(r"<summary[^<>]*>(?P<title>.*?)</summary>", re.I | re.S)
_BOLD = re.compile(r"\s*(?:<(b|strong|h\d)>|(\*\*))?(?P<text>.*?)(?(1)</\1>)(?(2)\*\*)\s*", re.S)
_GENERIC_TITLE = re.compile(
    r"\W*(?:(?:show|see|view|reveal|click|to|for|the|here)\W+)*(?:answer|solution)s?\W*", re.I
)
_MARKUP = re.compile(r"</?(?:details|summary|b|strong|h\d)\b[^<>]*>|\[![\w-]+\]", re.I)
_CARD_SYNTAX = re.compile(r"<(?:details|summary)\b|\[!(?:answer|solution)\]", re.I)
_MAX_DETAILS_LINES = 2000


class _Section(NamedTuple):
    """A collapsible section that occupies the line indices `start:end`."""

    start: int
    end: int
    title: list[Line]
    body: list[Line]

    @property
    def title_text(self) -> str:
        return " ".join(line.text for line in self.title)

    @property
    def has_generic_title(self) -> bool:
        """Whether the title is like "Show answer", so that the question precedes the section."""
        return bool(_GENERIC_TITLE.fullmatch(self.title_text or "answer"))


def _find_sections(document: Document) -> Iterator[_Section]:
    index = 0
    while index < len(document.lines):
        if section := _parse_callout(document.lines, index) or _parse_details(document, index):
            yield section
        index = section.end if section else index + 1


def _parse_callout(lines: list[Line], start: int) -> _Section | None:
    callout = lines[start].match_marker(_CALLOUT)
    if not callout or not (callout["fold"] or callout["kind"].lower() in _QUESTION_KINDS):
        return None
    title = [lines[start].slice_from(callout.end())]
    body: list[Line] = []
    depth = 1
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if answer := line.match_marker(_ANSWER_CALLOUT):
            # The text above a separate answer callout continues the question.
            title += body
            body, depth = [line.slice_from(answer.end())], answer[0].count(">")
        elif line.match_marker(_CALLOUT) or not _BLOCKQUOTE.match(line.text):
            break
        else:
            body.append(line.remove_quotes(depth))
    if not body:
        # CommonMark's lazy continuation: the title's paragraph needs no `>` on its other lines.
        following = (lines[index] for index in range(start + 1, len(lines)))
        body = [*takewhile(_is_lazy_continuation, following)]
    return _Section(start, start + len(title) + len(body), title, body)


def _is_lazy_continuation(line: Line) -> bool:
    return not (line.is_blank or line.is_heading_or_rule or line.match_marker(_BLOCKQUOTE))


def _parse_details(document: Document, start: int) -> _Section | None:
    if not document.lines[start].match_marker(_DETAILS):
        return None
    depth = 0
    for end in range(start, min(start + _MAX_DETAILS_LINES, len(document.lines))):
        line = document.lines[end]
        text = "" if line.in_code_or_math else line.text.lower()
        depth += text.count("<details") - text.count("</details>")
        if depth <= 0:
            break
    else:
        return None
    lines, closer = document.lines[start : end + 1], line.start + text.rfind("</details>")
    summary = _SUMMARY.search(document.source.text, lines[0].start, closer)
    if not summary or not (bold := _BOLD.fullmatch(summary.string, *summary.span("title"))):
        return None
    title = _clip_lines(lines, *bold.span("text"))
    return _Section(start, end + 1, title, _clip_lines(lines, summary.end(), closer))


def _clip_lines(lines: list[Line], start: int, end: int) -> list[Line]:
    """Return the parts of `lines` between the file offsets `start` and `end`."""
    return [
        line
        if line.metadata_end
        else line.slice_range(max(0, start - line.start), end - line.start)
        for line in lines
        if line.end >= start and line.start <= end
    ]


def _score_document(document: Document) -> Score:
    text = document.source.text
    sections = list(_find_sections(document)) if "[!" in text or "<details" in text.lower() else []
    return Score.LAYOUT if sections and _are_cards(sections, document.lines) else Score.NONE


def _are_cards(sections: list[_Section], lines: list[Line]) -> bool:
    heading_lines = [line for line in lines if line.heading_level]
    if 2 * sum("?" in line.text for line in heading_lines) > len(sections):
        return False
    titled = [section for section in sections if not section.has_generic_title]
    if 2 * len(titled) <= len(sections):
        # If every section has a heading, the headings are the questions.
        has_preamble = count_characters(lines[: sections[0].start]) > 1
        return len(sections) > len(heading_lines) or (len(heading_lines) == 1 and has_preamble)
    titles = [section.title_text for section in titled]
    # A repeated title, such as "Hint", is not a question.
    if 2 * len(set(titles)) <= len(titles):
        return False
    size = sum(count_characters(lines[section.start : section.end]) for section in titled)
    question_count = sum("?" in title for title in titles)
    return 2 * size > count_characters(lines) or 2 * question_count > len(titles)


def _collect_cards(document: Document, result: ParseResult) -> None:
    lines, previous_end = document.lines, 0
    for section in _find_sections(document):
        start, front = section.start, section.title
        if section.has_generic_title:
            while start > previous_end and not lines[start - 1].is_heading_or_rule:
                start -= 1
            front = lines[start : section.start]
            above = lines[start - 1].title if start > previous_end else None
            if above and not count_characters(front):
                front = [above]
            elif above and headings.is_question(above.text):
                front = [above, *front]
            result.skip_markup(*section.title)
        for line in lines[section.start : section.end]:
            result.skip_markup(
                *(line.slice_range(*tag.span()) for tag in _MARKUP.finditer(line.text))
            )
            if answer := line.match_marker(_ANSWER_CALLOUT):
                result.skip_markup(line.slice_range(*answer.span()))
        result.add_card(front or [lines[section.start].slice_range(0, 0)], section.body)
        previous_end = section.end


DIALECT = Dialect(
    "collapsible answers",
    _score_document,
    _collect_cards,
    lambda line: line.search_prose(_CARD_SYNTAX),
    "write <details><summary>Question</summary>Answer</details>, or a [!question] callout",
)
