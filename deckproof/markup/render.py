"""Render a field's tokens as the HTML that Anki stores."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from deckproof.markup import cloze, code, prose, tags
from deckproof.markup.media import AUDIO_VIDEO_SUFFIXES
from deckproof.markup.tokenizer import FieldToken

# While Markdown runs, a non-prose token is a placeholder: its index between control characters.
_INLINE, _FORMULA, _BLOCK, _END = "\x01", "\x04", "\x05", "\x06"
_PLACEHOLDER = re.compile(f"[{_INLINE}{_FORMULA}{_BLOCK}](\\d+){_END}")
_BREAK_BESIDE_BLOCK = re.compile(f"<br>(?:<br>)*(?={_BLOCK})|({_BLOCK}\\d+{_END})(?:<br>)+")
_BLOCK_IN_PARAGRAPH = re.compile(f"<p>({_BLOCK}\\d+{_END})</p>")
_PUNCTUATED_FORMULA = re.compile(f"(?:\\({_FORMULA}|{_FORMULA})\\d+{_END}[.,;:?!)]+")
_ANKI_DIRECTIVE = re.compile(r"\[(?=/?(?:latex\]|\$\$?\]|anki:)|sound:|\[type:)", re.I)
_MATH_DELIMITER = re.compile(r"\\(?=[()\[\]])")
# Entities do not hide a delimiter from MathJax, but an element between its characters does.
_ESCAPED_BACKSLASH = r"<span>\\</span>"
# Represents `[sound:` until literal Anki directives have been escaped.
_SOUND = "\x07"


class RenderedField(NamedTuple):
    """A field's `html`, and whether lock format 1 rendered the same text differently."""

    html: str
    differs_from_format1: bool


def render_tokens(
    tokens: Sequence[FieldToken], resolved_texts: Iterable[str], *, is_html: bool
) -> RenderedField:
    """Render `tokens`, with Markdown applied to their prose unless `is_html` is set.

    `resolved_texts` has the final TeX of each formula and the Anki name of each file, in order.
    """
    resolved_texts = iter(resolved_texts)
    has_cloze = any(cloze.OPEN in token.text for token in tokens)
    differs_from_format1 = any(token.differs_from_format1 for token in tokens)
    token_markup: list[str] = []
    raw_tags: dict[str, str] = {}
    parts: list[str] = []
    for token in tokens:
        if token.kind == "prose":
            parts.append(token.text)
            continue
        prefix, markup = _render_token(token, resolved_texts)
        if has_cloze and token.kind in ("code", "fence", "verbatim"):
            # In a cloze note, Anki strips the tags from any text between math delimiters.
            markup, escape_count = _MATH_DELIMITER.subn(_ESCAPED_BACKSLASH, markup)
            differs_from_format1 |= escape_count > 0
        parts.append(f"{prefix}{len(token_markup)}{_END}")
        token_markup.append(markup)
        if token.kind == "tag":
            raw_tags[parts[-1]] = markup

    text = "".join(parts)
    markup, was_escaped = (html.escape(text, False), False) if is_html else prose.to_html(text)
    if _BLOCK in markup:
        markup = _BLOCK_IN_PARAGRAPH.sub(r"\1", _BREAK_BESIDE_BLOCK.sub(r"\1", markup))
    markup = _MATH_DELIMITER.sub(_ESCAPED_BACKSLASH, markup)
    if raw_tags:
        markup = _PLACEHOLDER.sub(lambda match: raw_tags.get(match[0], match[0]), markup)
        markup = tags.sanitize_html(markup).replace("<p></p>", "")
    # The span prevents a line break between a formula and its punctuation.
    markup = _PUNCTUATED_FORMULA.sub(r'<span class="tie">\g<0></span>', markup)
    markup = _PLACEHOLDER.sub(lambda match: token_markup[int(match[1])], markup)
    markup = _ANKI_DIRECTIVE.sub("&#91;", markup)
    if cloze.OPEN in markup or "{{c" in markup:
        markup = cloze.to_anki_syntax(markup)
    return RenderedField(markup.replace(_SOUND, "[sound:"), differs_from_format1 or was_escaped)


def _render_token(token: FieldToken, resolved_texts: Iterator[str]) -> tuple[str, str]:
    """Return the placeholder prefix and the HTML of a non-prose `token`."""
    match token.kind:
        case "math":
            return _FORMULA, f"\\({html.escape(next(resolved_texts), False)}\\)"
        case "display":
            return _BLOCK, f"\\[{html.escape(next(resolved_texts), False)}\\]"
        case "literal" | "verbatim":
            is_backslash = token.text == "\\"
            return _INLINE, "<span>\\</span>" if is_backslash else html.escape(token.text, False)
        case "code":
            return _INLINE, code.render_inline(token.text)
        case "fence":
            return _BLOCK, code.render_block(token.text, token.detail)
        case "image" | "sound":
            name = html.escape(next(resolved_texts))
            if token.kind == "sound" or name.endswith(AUDIO_VIDEO_SUFFIXES):
                return _INLINE, f"{_SOUND}{name}]"
            return _INLINE, f'<img src="{name}"{token.detail}>'
    is_block = token.detail.lstrip("/") in tags.BLOCK_TAGS | {"br"}
    return _BLOCK if is_block else _INLINE, token.text
