"""Read a Markdown file: split it into lines, detect its dialect, and parse its cards."""

import re
from functools import partial

from deckproof.core import limits
from deckproof.core.source_map import SourceMappedText
from deckproof.readers.columns import ColumnSelection
from deckproof.readers.keys import FILE_KEYS
from deckproof.readers.markdown import accounting, footnotes, inline, plausibility, sheet
from deckproof.readers.markdown.card_builder import CardBuilder
from deckproof.readers.markdown.detection import detect_dialect
from deckproof.readers.markdown.dialects import blocks, headings, named_sides, tables
from deckproof.readers.markdown.front_matter import (
    get_setting,
    get_tags,
    parse_front_matter,
    remove_setting,
)
from deckproof.readers.markdown.lines import LAYOUT_LINE, split_lines
from deckproof.readers.markdown.parser import Dialect, Document
from deckproof.readers.source import ParsedFile, Record, SourceFile

# Evidence of cards in a file that could not be read completely.
_CARD_MARKER = re.compile(
    r"^\W*(?:Q|Question|Front):|^START$|^noteId:|#card\b|\A(?s:(?=.*flashcard).*(?:::|^\?+$))", re.M
)


def read_markdown(source: SourceFile, selected_columns: ColumnSelection) -> ParsedFile:
    """Return the cards of `source`. `selected_columns` chooses the sides in a table of cards."""
    if sum(map(f"\n{source.text}".count, ("\nQ:", "\nC:", "\n## "))) > limits.MAX_CARD_COUNT:
        raise limits.make_card_count_error()
    header, body_start = parse_front_matter(source)
    body = split_lines(source, body_start)
    if any(diagnostic.code in ("syntax", "misread") for diagnostic in source.diagnostics):
        source.has_read_error = bool(_CARD_MARKER.search(source.text))
    while body and (body[0].is_blank or LAYOUT_LINE.match(body[0].text)):
        del body[0]
    definitions = footnotes.find_definitions(body)
    definition_lines = set(definitions.values())
    lines = [line for line in body if line not in definition_lines]
    visible_lines = [line for line in lines if not line.is_hidden]
    document = Document(source, header, selected_columns, lines, visible_lines)

    dialect, _, rivals = detect_dialect(document)
    if dialect is sheet.DIALECT:
        return sheet.read_sheet(
            document._replace(lines=[line for line in body if not line.is_hidden])
        )
    has_foreign_header = dialect.is_plugin or dialect.is_one_card
    if not has_foreign_header:
        document = _extract_deck_name(document, dialect)
    result = dialect.parse(document)
    accounting.report_result(document, dialect, result, rivals)
    if dialect.is_plugin:
        plausibility.check_question_headings(document, dialect, result)
    elif dialect.is_implicit:
        plausibility.check_implicit_cards(document, dialect, result)
    if has_foreign_header:
        _remove_foreign_keys(header)

    def convert_side(card: CardBuilder, side: str, text: SourceMappedText) -> SourceMappedText:
        if dialect.is_plugin:
            text = inline.remove_block_ids(text)
        if card.convert_clozes and side == "front":
            text = card.convert_clozes(text)
        return inline.normalize_markup(footnotes.append_definitions(text, definitions))

    records = [card.build_record(source, partial(convert_side, card)) for card in result.cards]
    return ParsedFile(
        header,
        records,
        format_guess="" if dialect is blocks.DIALECT else dialect.name,
        is_plugin=dialect.is_plugin or "TARGET DECK" in source.text,
        is_implicit=dialect.is_implicit and "noteId" not in source.text[:body_start],
        is_one_card=dialect.is_one_card or (len(records) == 1 and dialect is named_sides.DIALECT),
        column_names=tables.get_column_names(document) if dialect is tables.DIALECT else (),
    )


def _remove_foreign_keys(header: Record) -> None:
    """Keep only the deck and tags in `header`, since Obsidian's front matter allows any key."""
    tags = [tag for tag in get_tags(header) if not re.match("#?flashcards?(/|$)", tag)]
    data = header.data
    header.data = {key: data[key] for key in ("deckName", "deck") if isinstance(data.get(key), str)}
    header.data["tags"] = [tag.replace("/", "::") for tag in tags]


def _extract_deck_name(document: Document, dialect: Dialect) -> Document:
    """Return `document` without its `TARGET DECK` and its only `#` title, which name the deck."""
    lines, header = document.lines, document.header
    if deck_name := get_setting(document.source, "TARGET DECK"):
        header.data["deckName"] = deck_name
        lines = remove_setting(lines, "TARGET DECK")
        document = document._replace(lines=lines)
    levels = [line.heading_level for line in lines]
    first = next((index for index, line in enumerate(lines) if line.text.strip()), 0)
    is_only_card = dialect is headings.DIALECT and sum(map(bool, levels)) == 1
    if levels.count(1) != 1 or levels[first] != 1 or is_only_card:
        return document
    if not any(FILE_KEYS.find_key(key) is FILE_KEYS.by_name["deckName"] for key in header.data):
        header.data["deckName"] = lines[first].title.text
    return document._replace(lines=lines[first + 1 :])
