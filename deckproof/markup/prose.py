"""Run Python-Markdown on text in which math, code, tags and media are placeholders."""

import re
import threading
from collections.abc import Iterator
from functools import cache
from itertools import groupby
lazy from xml.etree.ElementTree import Element

lazy from markdown import Markdown
lazy from markdown.blockprocessors import HashHeaderProcessor
lazy from markdown.extensions.sane_lists import SaneListExtension
lazy from markdown.extensions.tables import TableExtension
lazy from markdown.treeprocessors import Treeprocessor
lazy from markdown.util import AtomicString

from deckproof.core.diagnostics import InputError
from deckproof.markup import escaping
from deckproof.markup.blocks import HEADING_TEXT, normalize_blocks

# Markdown expands tabs to find indentation. A tab inside a phrase is content, and is kept.
_PHRASE = re.compile(r"(?:[^\W\d_]|[\x01-\x05])[^*_|\n]*(?:[^\W_]|\x06)")
_TAB_PLACEHOLDER = "\x14"
# A placeholder is padded with letters, so that `$x$_1` follows Markdown's rule for `x_1`.
_PLACEHOLDER = re.compile(r"[\x01-\x05]\d+\x06")
_PADDED_PLACEHOLDER = re.compile(rf"x({_PLACEHOLDER.pattern})x")
# The first line of a callout in Obsidian, or of an alert on GitHub.
CALLOUT = re.compile(r"^([ \t]*>[ \t>]*)\[!([\w-]+)(?:\|[^\]\n]*)?\][-+]?(.*)", re.M)
# No line starts like a list item, a heading or a rule, and nothing in it is markup or is escaped.
_PLAIN_PARAGRAPH = re.compile(r"(?:(?![-+=#\s]|\d+\.\s)[^*_|<>&\x02\x03\r\n]++\n?)++")
_converter_lock = threading.Lock()


def to_html(text: str) -> tuple[str, bool]:
    """Return the HTML for `text`, and whether escaping numbers and operators changed it.

    A single paragraph has no `<p>`, like a field typed into Anki.
    """
    if "[!" in text:
        text = CALLOUT.sub(_format_callout_title, text)
    markup = _convert_markdown(text)
    if (escaped_text := escaping.escape_math_syntax(text)) == text:
        return markup, False
    escaped_markup = _convert_markdown(escaped_text).translate(escaping.UNESCAPE_TABLE)
    return escaped_markup, escaped_markup != markup


def _format_callout_title(callout: re.Match[str]) -> str:
    """Return the first line of `callout` with a bold title, which defaults to its kind."""
    prefix, kind, title = callout.groups()
    title = title.strip() or kind.capitalize()
    return prefix + (title if "*" in title else f"**{title}**")


def _convert_markdown(text: str) -> str:
    if "\t" in text:
        text = _PHRASE.sub(lambda phrase: phrase[0].replace("\t", _TAB_PLACEHOLDER), text)
    text = _PLACEHOLDER.sub(r"x\g<0>x", text)
    try:
        markup = "".join(_convert_blocks(normalize_blocks(text)))
    except RecursionError:
        _get_converter.cache_clear()
        message = "this field's lists or emphasis are nested too deeply"
        raise InputError("limit", message, "reduce the nesting") from None
    if markup.startswith("<p>") and markup.find("</p>") == len(markup) - 4:
        markup = markup[3:-4]
    markup = _PADDED_PLACEHOLDER.sub(r"\1", markup)
    return markup.replace(_TAB_PLACEHOLDER, "\t").replace("\n", "<br>")


def _convert_blocks(text: str) -> Iterator[str]:
    """Yield the HTML for the normalized `text`. Most blocks do not need the converter."""
    blocks = text.split("\n\n")
    for is_plain, run in groupby(blocks, lambda block: bool(_PLAIN_PARAGRAPH.fullmatch(block))):
        if is_plain:
            yield from map("<p>{}</p>".format, run)
        else:
            with _converter_lock:
                markup = _get_converter().convert("\n\n".join(run))
            yield markup


@cache
def _get_converter() -> Markdown:
    class SpacedHeadingProcessor(HashHeaderProcessor):
        """Requires a space after `#`, so that `#1 rule` and `C#` are text."""

        RE = re.compile(rf"(?:^|\n)(?P<level>#{{1,6}}) ++(?P<header>{HEADING_TEXT}).*(?:\n|$)")

    class PlainTextMarker(Treeprocessor):
        """Excludes text without emphasis, such as most table cells, from the slow inline pass."""

        def run(self, root: Element) -> None:
            for element in root.iter():
                if (text := element.text) and "*" not in text and "_" not in text:
                    element.text = AtomicString(text)

    converter = Markdown(extensions=[SaneListExtension(), TableExtension()], output_format="html")
    blocks = converter.parser.blockprocessors
    blocks.register(SpacedHeadingProcessor(converter.parser), "hashheader", 70)
    converter.treeprocessors.register(PlainTextMarker(converter), "plain_text", 30)
    # The tokenizer handles this syntax. Without `prettify`, every newline is from the source.
    for registry, names in (
        (converter.preprocessors, "html_block"),
        (blocks, "code reference"),
        (
            converter.inlinePatterns,
            "backtick escape reference link image_link image_reference short_reference"
            " short_image_ref autolink automail linebreak html entity",
        ),
        (converter.treeprocessors, "prettify"),
        (converter.postprocessors, "raw_html amp_substitute"),
    ):
        for name in names.split():
            registry.deregister(name, strict=False)
    return converter
