"""The Markdown dialects. Each module defines a `DIALECT` that scores a file and parses it."""

from deckproof.readers.markdown.dialects import (
    blocks,
    card_tags,
    collapsibles,
    headings,
    named_sides,
    obsidian_to_anki,
    single_note,
    spaced_repetition,
    tables,
)

# The order only breaks ties between equal scores, in favor of the earlier dialect.
DIALECTS = (
    obsidian_to_anki.DIALECT,
    card_tags.DIALECT,
    spaced_repetition.DIALECT,
    blocks.DIALECT,
    named_sides.DIALECT,
    collapsibles.DIALECT,
    tables.DIALECT,
    single_note.DIALECT,
    headings.DIALECT,
)
