"""A heading for each card. A line of only `%` ends a question that continues below its heading."""

from deckproof.markup.cloze import OPENER
from deckproof.readers import columns
from deckproof.readers.markdown.lines import Line
from deckproof.readers.markdown.parser import Dialect, Document, ParseResult, Score


def _collect_cards(document: Document, result: ParseResult) -> None:
    card_level = _find_card_level(document.lines)
    sections: list[list[Line]] = [[]]
    for line in document.lines:
        if 0 < line.heading_level <= card_level:
            sections.append([])
        sections[-1].append(line)
    for first, *body in filter(None, sections):
        texts = ["" if line.in_code_or_math else line.text.strip() for line in body]
        if first.heading_level != card_level:
            continue
        if "%" in texts:
            divider = texts.index("%")
            result.skip_markup(body[divider])
            result.add_card([first.title, *body[:divider]], body[divider + 1 :])
        else:
            result.add_card([first.title], body)


def find_sections_with_text(lines: list[Line]) -> list[list[Line]]:
    """Return each heading in `lines` that has text directly below it, followed by that text."""
    sections: list[list[Line]] = []
    for line in lines:
        if line.heading_level:
            sections.append([line])
        elif sections and line.text.strip():
            sections[-1].append(line)
    return [section for section in sections if len(section) > 1]


def is_question(title: str) -> bool:
    """Return whether `title` ends with a question mark, ignoring emphasis."""
    return columns.is_question(title.rstrip("* "))


def _find_card_level(lines: list[Line]) -> int:
    """Return the outermost level whose headings mostly have an answer and are not sections."""
    headings: list[tuple[int, str]] = []
    answered: set[int] = set()
    for line in lines:
        if level := line.heading_level:
            headings.append((level, line.title.text))
        if OPENER.search(line.text) if level else line.text.strip():
            answered.add(len(headings) - 1)
    *outer_levels, innermost_level = sorted({level for level, _ in headings} or {1})
    for level in outer_levels:
        indices = [index for index, heading in enumerate(headings) if heading[0] == level]
        is_mostly_answered = 2 * len(answered.intersection(indices)) > len(indices)
        if is_mostly_answered and not _are_sections(headings, indices):
            return level
    return innermost_level


def _are_sections(headings: list[tuple[int, str]], indices: list[int]) -> bool:
    """Return whether the `headings` at `indices`, all of one level, only group cards.

    Every section has subheadings. Subheadings of answers, such as "Example", are sparse or repeat.
    """
    level = headings[indices[0]][0]
    question_ratio = _get_question_ratio([headings[index][1] for index in indices])
    subtitles = [title for other_level, title in headings if other_level > level]
    if _get_question_ratio(subtitles) > 0.5 > question_ratio:
        return True
    min_count = len(indices) if level == 1 and not question_ratio else len(indices) + 1
    return len(set(subtitles)) == len(subtitles) >= min_count and all(
        index + 1 < len(headings) and headings[index + 1][0] > level for index in indices
    )


def _get_question_ratio(titles: list[str]) -> float:
    return sum(map(is_question, titles)) / max(1, len(titles))


DIALECT = Dialect(
    "a heading for each card", lambda _: Score.DEFAULT, _collect_cards, is_implicit=True
)
