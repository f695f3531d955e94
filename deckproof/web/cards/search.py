"""Extracts the text that search.js matches a query against."""

import html
import re

from deckproof.anki.templates import CLOZE_OPENER
from deckproof.markup.plain_text import tex_to_plain_text
from deckproof.markup.tags import BLOCK_TAGS
from deckproof.web.cards.templates import FORMULA, HTML_TAG

_WORD_BOUNDARY = re.compile(rf"\x1f|</?(?:br|{'|'.join(sorted(BLOCK_TAGS))})\b[^>]*>", re.I)


def to_search_text(fields: str) -> str:
    r"""Return the text that the joined HTML `fields` display, in which `\sqrt{2}` is √2."""
    text = HTML_TAG.sub("", _WORD_BOUNDARY.sub(" ", fields))
    if CLOZE_OPENER.search(text):
        # Compiled TeX never has two adjacent closing braces in a cloze note.
        text = CLOZE_OPENER.sub("", text).replace("}}", "")
    text = FORMULA.sub(lambda formula: tex_to_plain_text(formula[1]), html.unescape(text))
    return " ".join(text.split())
