"""Convert the inline syntax of Obsidian and similar tools: wiki links, highlights and block ids."""

import re
from collections.abc import Iterator

from deckproof.core.source_map import Edit, SourceMappedText
from deckproof.markup.tokenizer import TokenKind, tokenize_field

_WIKI_LINK = re.compile(
    r"(?<![!\w\]])\[\[(?:[^\[\]|\n]+\\?\||(?=[^\W\d]|#|\d+ ?[^\W\d]))([^\[\]|\n]+)\]\]"
)
# A matrix row, `[[:alpha:]]`, or Anki's `[[type:Back]]`.
_NON_LINK_TEXT = re.compile(r", ?[\w.-]{1,2}$|^(?:type)?:")
HIGHLIGHT = re.compile(r"(?<![=!<>])==(?![=\s>])(?P<hidden>(?:[^=\n]|=(?!=))++)(?<![=\s])==(?!=)")
_COMPARISONS = re.compile(r"\w==\w+(?:[ &|]+\w+)*==\w")
_BLOCK_ID = re.compile(r"(?:^| )\^(?:[a-z\d]{6}(?:\d{7})?|q-[a-z\d]{4,8})[ \t]*$", re.M)


def mask_non_prose(text: str) -> str:
    """Return `text` with `x` for each character of code, math, tags and media."""
    return _mask_tokens(text, ("prose",))


def mask_code(text: str) -> str:
    """Return `text` as `mask_non_prose` does, but with the TeX of its formulas."""
    return _mask_tokens(text, ("prose", "math", "display"))


def _mask_tokens(text: str, visible_kinds: tuple[TokenKind, ...]) -> str:
    if not re.search(r"[`$\\<!]|://", text):
        return text
    characters = ["x"] * len(text)
    for token in tokenize_field(text)[0]:
        if token.kind in visible_kinds:
            characters[token.start : token.end] = token.text
    return "".join(characters)


def normalize_markup(source: SourceMappedText) -> SourceMappedText:
    """Return `source` with each `[[link]]` reduced to its text, and `==highlights==` as HTML."""
    if "[[" in source.text:
        source = source.apply_edits(_remove_link_syntax(mask_non_prose(source.text)))
    if "==" in source.text:
        edits: list[Edit] = []
        for match in find_highlights(mask_non_prose(source.text)):
            edits.append((match.start(), match.start(1), "<mark>"))
            edits.append((match.end(1), match.end(), "</mark>"))
        source = source.apply_edits(edits)
    return source


def _remove_link_syntax(text: str) -> Iterator[Edit]:
    """Yield edits that keep only the text of each wiki link, which has no target in Anki."""
    for link in _WIKI_LINK.finditer(text):
        if not _NON_LINK_TEXT.search(link[1]):
            yield link.start(), link.end(1) - len(link[1].removeprefix("#")), ""
            yield link.end(1), link.end(), ""


def find_highlights(text: str, pattern: re.Pattern[str] = HIGHLIGHT) -> Iterator[re.Match[str]]:
    """Yield the matches of `pattern` in `text`, except comparisons such as `a==b && c==d`."""
    for match in pattern.finditer(text):
        context = text[max(0, match.start() - 1) : match.end() + 1]
        if not (context.isascii() and _COMPARISONS.fullmatch(context) and " " in context):
            yield match


def remove_block_ids(source: SourceMappedText) -> SourceMappedText:
    """Return `source` without Obsidian's block ids, such as `^ab12cd`."""
    return source.replace_matches(_BLOCK_ID, lambda _: "") if "^" in source.text else source
