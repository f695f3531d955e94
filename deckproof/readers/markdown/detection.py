"""Detect the dialect of a Markdown file by scoring every dialect against it."""

from typing import NamedTuple

from deckproof.readers.markdown import sheet
from deckproof.readers.markdown.dialects import DIALECTS, blocks
from deckproof.readers.markdown.lines import split_paragraphs
from deckproof.readers.markdown.parser import Dialect, Document, Score


class Detection(NamedTuple):
    """The `dialect` of a file, and its `score`."""

    dialect: Dialect
    score: Score
    # The other dialects whose own markers occur in the file.
    rivals: list[Dialect]


def detect_dialect(document: Document) -> Detection:
    """Return the dialect with the highest score for `document`, without reporting anything.

    Of dialects with equal scores, the first in `DIALECTS` is returned.
    """
    scores = {dialect: dialect.score_document(document) for dialect in (*DIALECTS, sheet.DIALECT)}
    for dialect, score in scores.items():
        may_be_text = dialect.is_plugin and score and scores[blocks.DIALECT]
        if may_be_text and _are_cards_inside_blocks(document, dialect):
            scores[dialect] = Score.NONE
    best = max(scores, key=scores.__getitem__)
    rivals = [item for item in scores if item is not best and scores[item] >= Score.SIDE_LABELS]
    return Detection(best, scores[best], rivals)


def _are_cards_inside_blocks(document: Document, dialect: Dialect) -> bool:
    """Return whether the cards of `dialect` are only text in `Q:` blocks, as in `A: #card`."""
    result, get_line_number = dialect.parse(document), document.source.get_line_number
    parsed = {get_line_number(line.start) for line in result.iter_used_lines()}
    questions = blocks.find_answered_questions(document.lines)
    missed_count = sum(get_line_number(line.start) not in parsed for line in questions)
    if missed_count < max(1, len(result.cards)):
        return False
    marker_lines = set(blocks.find_marker_lines(document.lines))
    card_starts = {get_line_number(card.start) for card in result.cards}
    return not any(
        get_line_number(line.start) in card_starts
        for paragraph in split_paragraphs(document.lines)
        if marker_lines.isdisjoint(paragraph)
        for line in paragraph
    )
