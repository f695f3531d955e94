"""Fills a card template with a note's fields, as Anki's engine does."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass

from deckproof.anki.templates import (
    ALTERNATE_DIRECTIVE,
    CLOZE_OPENER,
    EMPTY_FIELD,
    TemplateTag,
    parse_tags,
)
from deckproof.web.cards import occlusion

_INNERMOST_CLOZE = re.compile(rf"{CLOZE_OPENER.pattern}((?:(?!\{{\{{c[\d,]+::).)*?)\}}\}}", re.S)
_RUBY = re.compile(r" ?([^ >]+?)\[(?!sound:)(.+?)\]")
_RUBY_REPLACEMENTS = {
    "furigana": r"<ruby><rb>\1</rb><rt>\2</rt></ruby>",
    "kanji": r"\1",
    "kana": r"\2",
}
FORMULA = re.compile(r"\\[(\[](.*?)\\[)\]]", re.S)
HTML_TAG = re.compile(r"<[^>]*>")


@dataclass(frozen=True, slots=True)
class CardSide:
    """One side of the card `ordinal` of a note, whose HTML `fields` are keyed by name."""

    fields: Mapping[str, str]
    ordinal: int
    is_answer: bool

    def fill_template(self, template: str) -> str:
        """Return `template` with its conditional sections and its field tags expanded."""
        directive = ALTERNATE_DIRECTIVE.match(template)
        parts, offset = [], directive.end() if directive else 0
        conditions: list[bool] = []
        for tag in parse_tags(template):
            if is_visible := all(conditions):
                parts.append(template[offset : tag.start])
            offset = tag.end
            if tag.sigil == "/":
                del conditions[-1:]
            elif tag.sigil:
                is_empty = bool(EMPTY_FIELD.fullmatch(self.fields.get(tag.field, "")))
                conditions.append(is_empty == (tag.sigil == "^"))
            elif is_visible:
                parts.append(self._expand_tag(tag))
        return occlusion.CANVAS.sub(self._render_masks, "".join(parts) + template[offset:])

    def _render_masks(self, _: re.Match[str]) -> str:
        clozes = _INNERMOST_CLOZE.findall("".join(self.fields.values()))
        masks = ((text, self._is_active(numbers)) for numbers, text in clozes)
        return occlusion.render_masks(masks, is_answer=self.is_answer)

    def _expand_tag(self, tag: TemplateTag) -> str:
        text = self.fields.get(tag.field, "")
        if "type" in tag.filters:
            if "cloze" in tag.filters:
                text = ", ".join(self._find_deletions(text))
            expected = HTML_TAG.sub("", text)
            # The reviewer's input box, and then the text that it expected.
            if self.is_answer:
                return f'<code id="typeans">{expected}</code>'
            return '<input id="typeans" aria-label="Your answer">' if expected else ""
        for name in reversed(tag.filters):
            text = self._apply_filter(name.partition(" ")[0], text, tag.field)
        return text

    def _apply_filter(self, name: str, text: str, field_name: str) -> str:
        match name:
            case "cloze":
                return self._render_clozes(text) if self._find_deletions(text) else ""
            case "cloze-only":
                return ", ".join(self._find_deletions(text)) if self.is_answer else "..."
            case "text":
                return HTML_TAG.sub("", text)
            case "hint" if text.strip():
                label = html.escape(field_name)
                return f'<details class="hint"><summary>{label}</summary>{text}</details>'
            case "furigana" | "kanji" | "kana":
                return _RUBY.sub(_RUBY_REPLACEMENTS[name], text.replace("&nbsp;", " "))
            case "tts":
                return ""
        return text

    def _is_active(self, numbers: str) -> bool:
        return self.ordinal + 1 in map(int, numbers.split(","))

    def _find_deletions(self, text: str) -> list[str]:
        """Return the text of each cloze in `text` that this card hides."""
        deletions: list[str] = []
        count = 1
        while count:
            clozes = _INNERMOST_CLOZE.findall(text)
            deletions += (body.partition("::")[0] for n, body in clozes if self._is_active(n))
            text, count = _INNERMOST_CLOZE.subn(lambda match: match[2].partition("::")[0], text)
        return deletions

    def _render_clozes(self, text: str) -> str:
        def render_cloze(match: re.Match[str]) -> str:
            answer, _, hint = match[2].partition("::")
            if not self._is_active(match[1]):
                return f'<span class="cloze-inactive">{answer}</span>'
            return (
                f'<span class="cloze">{answer if self.is_answer else f"[{hint or '...'}]"}</span>'
            )

        count = 1
        while count:
            text, count = _INNERMOST_CLOZE.subn(render_cloze, text)
        return FORMULA.sub(lambda match: HTML_TAG.sub("", match[0]), text)
