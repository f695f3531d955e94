"""Renders a compiled note as the HTML of its cards' sides."""

import html
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from deckproof.anki.built_in import create_deck_types
from deckproof.compiler.compiled import CompiledCard, find_template_media
from deckproof.core.model import Deck
from deckproof.core.note_types import NoteType
from deckproof.core.source_map import Edit, SourceMappedText
from deckproof.markup.field import markdown_to_html
from deckproof.markup.raw_html import find_media_references
from deckproof.release.deck_names import assign_subdeck_names
from deckproof.web.cards.templates import HTML_TAG, CardSide

# Removed only to save space. renderer.js and the page's policy are what stop scripts.
_SCRIPT = re.compile(r"<script\b.*?</script>", re.I | re.S)
_CSS_IMPORT = re.compile(r"""@import\s*(?:url\()?\s*["']?([^"')]+)[^;]*;""")
_STYLESHEET_LINK = re.compile(r"""<link\b[^>]*\bhref=["']?([^"'>]+\.css)[^>]*>""", re.I)
_CSS_URL = re.compile(r"""url\(\s*["']?(.*?)["']?\s*\)""")
_SPEECH = re.compile(r"\[anki:tts\b.*?\[/anki:tts\]", re.S)
_LATEX_DELIMITER = re.compile(r"\[/?(\$\$?)\]|\[/?latex\]", re.I)


class RenderedCard(NamedTuple):
    """The HTML of both sides of one card."""

    ordinal: int
    question: str
    answer: str
    # Whether MathJax replaces a LaTeX image that the deck lacks.
    has_latex_fallback: bool


@dataclass(frozen=True)
class CardRenderer:
    """Renders the notes of one deck. `note_types` is keyed by kind."""

    note_types: Mapping[str, NoteType]
    # The media files that are packaged even if no field names them.
    template_media: frozenset[str]

    @classmethod
    def from_deck(cls, name: str, deck: Deck) -> CardRenderer:
        """Return the renderer for `deck`, whose top deck is called `name`."""
        paths = find_template_media(deck)
        stylesheets = {
            file_name: (deck.root / path).read_text("utf-8", "replace")
            for file_name, path in paths.items()
            if file_name.endswith(".css")
        }
        note_types = create_deck_types(name, deck) | deck.settings.types
        embedded = {kind: _embed_styles(item, stylesheets) for kind, item in note_types.items()}
        return cls(embedded, frozenset(paths))

    @property
    def styles(self) -> dict[str, str]:
        """The CSS of each note type, by kind."""
        return {kind: note_type.css for kind, note_type in self.note_types.items()}

    def render_cards(self, note: CompiledCard, fields: str, deck_name: str) -> list[RenderedCard]:
        """Return the cards of `note` in `deck_name`, given the joined `fields` of one variant."""
        note_type, cards = self.note_types[note.kind], []
        values = dict(zip(note_type.field_names, fields.split("\x1f"), strict=False))
        # A note with errors may have no valid ordinal, and must still be shown.
        for ordinal in note.ordinals or (0,):
            template = note_type.templates[min(ordinal, len(note_type.templates) - 1)]
            special_fields = {
                "Deck": deck_name,
                "Subdeck": deck_name.rpartition("::")[2],
                "Tags": " ".join(note.tags),
                "Type": note_type.name,
                "Card": template.name,
                f"c{ordinal + 1}": "1",
            }
            context = {name: html.escape(text) for name, text in special_fields.items()} | values
            question = CardSide(context, ordinal, is_answer=False).fill_template(template.question)
            context["FrontSide"] = question
            answer = CardSide(context, ordinal, is_answer=True).fill_template(template.answer)
            question, is_question_fallback = self._expand_directives(question, note)
            answer, is_answer_fallback = self._expand_directives(answer, note)
            has_fallback = is_question_fallback or is_answer_fallback
            cards.append(RenderedCard(ordinal, question, answer, has_fallback))
        return cards

    def _expand_directives(self, side: str, note: CompiledCard) -> tuple[str, bool]:
        """Return `side` with its sounds and LaTeX as HTML, and whether a LaTeX image is missing."""
        if "[" not in side:
            return side, False
        side = _SPEECH.sub("", side)
        is_svg = ("latexsvg", True) in self.note_types[note.kind].settings
        edits: list[Edit] = []
        has_fallback = False
        for name, start, end in find_media_references(side, is_svg=is_svg):
            if side.startswith("[sound:", start):
                edits.append((start, end, f'<audio controls src="{html.escape(name)}"></audio>'))
            elif side[start] == "[":
                latex = _LATEX_DELIMITER.sub(r"\1", side[start:end])
                latex = html.unescape(HTML_TAG.sub(" ", latex))
                markup = f'<img class="latex" alt="{_escape_attribute(latex)}" src="{name}">'
                if name not in self.template_media and name not in dict(note.media):
                    markup, has_fallback = markdown_to_html(latex), True
                edits.append((start, end, markup))
        return SourceMappedText(side).apply_edits(sorted(edits)).text, has_fallback


def get_variant_fields(note: CompiledCard) -> list[str]:
    """Return the joined fields of each variant of `note`; a note without `vary` has one."""
    return [variant.fields for variant in note.variants] or [note.fields]


def get_deck_names(name: str, deck: Deck) -> list[str]:
    """Return the deck name in Anki of each card of `deck`, whose top deck is called `name`."""
    subdecks, _ = assign_subdeck_names((card.subdeck for card in deck.cards), {})
    names = (name + subdecks[card.subdeck] for card in deck.cards)
    if deck.settings.has_top_deck:
        return list(names)
    return [full_name.removeprefix(f"{name}::") for full_name in names]


def find_media_names(texts: Iterable[str]) -> list[str]:
    """Return the sorted names of the files that the rendered sides or stylesheets `texts` use."""
    text = "\n".join(texts)
    names = {name for name, _, _ in find_media_references(text, is_svg=False)}
    return sorted(names.union(_CSS_URL.findall(text)))


def _escape_attribute(text: str) -> str:
    return html.escape(text).replace("[", "&#91;")


def _embed_styles(note_type: NoteType, stylesheets: Mapping[str, str]) -> NoteType:
    """Return `note_type` without scripts, and with the text of the `stylesheets` that it loads."""

    def get_stylesheet(match: re.Match[str]) -> str:
        return stylesheets.get(match[1], "")

    def convert_side(side: str) -> str:
        side = _STYLESHEET_LINK.sub(lambda link: f"<style>{get_stylesheet(link)}</style>", side)
        return _SCRIPT.sub("", side)

    templates = tuple(
        item._replace(question=convert_side(item.question), answer=convert_side(item.answer))
        for item in note_type.templates
    )
    css = _CSS_IMPORT.sub(get_stylesheet, note_type.css)
    return replace(note_type, templates=templates, css=css)
