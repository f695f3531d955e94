"""Report evidence that a file is not in the dialect that was detected, although it parses."""

import re
from collections import Counter

from deckproof.core.diagnostics import InputError
from deckproof.readers.markdown import accounting
from deckproof.readers.markdown.dialects import headings
from deckproof.readers.markdown.parser import Dialect, Document, ParseResult

_FOREIGN_MARKER = re.compile(r"\?\??$|START$|(?:\*\*)?(?:A|Answer|Back):|.* #card$|.*\S :::? \S")
# Text that a plugin writes beside a card, which proves that the plugin is in use.
_PLUGIN_RECORD = re.compile(r"<!--(?:SR|ID):|\[!sr\||\^\d{13}|card-last-interval::")


def check_implicit_cards(document: Document, dialect: Dialect, result: ParseResult) -> None:
    """Report an error if the cards in `result` suggest markers that `dialect` does not have."""
    cards = result.cards
    front_counts = Counter(
        "\n".join(line.text for line in card.sides.get("front", ())).strip() for card in cards
    )
    back_lines = (line for card in cards for line in card.sides.get("back", ()))
    markers = [line for line in back_lines if line.match_marker(_FOREIGN_MARKER)]
    if len(cards) > 2 and 2 * max(front_counts.values()) > len(cards):
        reason = f'most of its cards have the front "{front_counts.most_common(1)[0][0][:40]}"'
        line = document.lines[0]
    elif len(markers) > len(cards):
        reason, line = f"its answers contain {len(markers)} card markers", markers[0]
    else:
        return
    message = f"this file was read as {dialect.name}, but {reason}"
    hint = "mark each card with Q: and A:, and put other text in a <!-- comment -->"
    document.source.report_error((line.start, line.end), InputError("misread", message, hint))


def check_question_headings(document: Document, dialect: Dialect, result: ParseResult) -> None:
    """Report headings that may be cards, if they far outnumber a plugin's cards in `result`."""
    source, card_count = document.source, len(result.cards)
    sections = headings.find_sections_with_text(document.lines)
    questions = [section for section in sections if headings.is_question(section[0].title.text)]
    if 2 * len(questions) <= len(sections) or _PLUGIN_RECORD.search(source.text):
        return
    card_starts = {source.get_line_number(card.start) for card in result.cards}
    missed = [
        section[0]
        for section in questions
        if card_starts.isdisjoint(source.get_line_number(line.start) for line in section)
    ]
    if len(missed) < 2 * max(1, card_count):
        return
    # A highlight may be only emphasis, but a card with two sides is intentional.
    if any("back" in card.sides for card in result.cards):
        accounting.warn_stray_lines(source, missed, dialect.hint)
        return
    message = (
        f"read as {dialect.name}, this file has {card_count} card{'s' * (card_count != 1)}; "
        f"read as {headings.DIALECT.name}, it has {len(missed)} more, starting here"
    )
    hint = (
        "for the first, mark these cards too or move them to another file; "
        "for the second, remove the plugin's tags and markers or put them in `backticks`"
    )
    source.report_error((missed[0].start, missed[0].end), InputError("misread", message, hint))
