"""Give each card the headings above it as its context, as Obsidian's flashcard plugins do."""

import re

from deckproof.readers.markdown.lines import Line
from deckproof.readers.markdown.parser import Document, ParseResult

_TRAILING_TAGS = re.compile(r"(?:(?:^| )#[^\s#\d][^\s#]*)+$")
# A longer heading is a paragraph, and would be copied to every card below it.
_MAX_HEADING_CHARS = 500


def add_heading_context(document: Document, result: ParseResult) -> None:
    """Set `context_lines` on each card of `result`. A heading that is on a card is omitted."""
    get_line_number = document.source.get_line_number
    headings = [line for line in reversed(document.lines) if line.heading_level]
    used = {get_line_number(line.start) for line in result.iter_used_lines()} if headings else ()
    titles: dict[int, Line] = {}
    for card in result.cards:
        while headings and headings[-1].start <= card.start:
            heading = headings.pop()
            titles = {
                level: title for level, title in titles.items() if level < heading.heading_level
            }
            if (
                get_line_number(heading.start) not in used
                and len(heading.text) < _MAX_HEADING_CHARS
            ):
                title = heading.title
                titles[heading.heading_level] = title.slice_range(
                    0, len(_TRAILING_TAGS.sub("", title.text))
                )
        card.context_lines = [title for title in titles.values() if title.text]
