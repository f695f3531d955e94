"""Renders the problem sheets and the answer key as two self-contained pages."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string.templatelib import Template

from deckproof.web.cards.renderer import CardRenderer, find_media_names
from deckproof.web.escaping import render_html
from deckproof.web.media import to_data_url
from deckproof.web.page import dump_json, render_page
from deckproof.web.worksheet.selection import Question, SheetOptions

_ASSET_NAMES = ("worksheet/page.css", "worksheet/app.js")
# A multiple-choice question marks its correct option, for the answer side to style.
_CORRECT_OPTION = re.compile('(?<=<li) class="right"')
_MIN_WORKING_LINES, _MAX_WORKING_LINES = 3, 10
_CHARS_PER_WORKING_LINE = 40


@dataclass(frozen=True)
class Worksheet:
    """The `questions` that `options` selected from the deck `name`, and the deck's `media`."""

    name: str
    questions: Sequence[Question]
    options: SheetOptions
    renderer: CardRenderer
    media: Mapping[str, bytes]

    def render(self, *, is_key: bool) -> str:
        """Return the page with every version's questions or, if `is_key`, with their answers."""
        versions = range(self.options.version_count)
        sides = [self._render_side(q, index, is_key) for index in versions for q in self.questions]
        styles = self.renderer.styles
        names = find_media_names([*styles.values(), *(html for _, _, html in sides)])
        media = {name: to_data_url(name, self.media[name]) for name in names if name in self.media}
        body = render_html(t"<main>{[self._render_version(i, is_key) for i in versions]}</main>")
        title = f"{self.name}: {'answer key' if is_key else 'worksheet'}"
        data = dump_json({"styles": styles, "media": media, "sides": sides})
        return render_page(title, body, _ASSET_NAMES, data)

    def _render_side(self, question: Question, version: int, is_key: bool) -> tuple[str, int, str]:
        fields = question.version_fields[version]
        cards = self.renderer.render_cards(question.note, fields, question.deck_name)
        card = cards[question.card_index]
        html = card.answer if is_key else _CORRECT_OPTION.sub("", card.question)
        return question.note.kind, card.ordinal, html

    def _render_version(self, index: int, is_key: bool) -> Template:
        options = self.options
        label = "Answer key" if is_key else "Worksheet"
        if options.version_count > 1:
            label += f" · Version {index + 1}"
        subtitle = " · ".join(filter(None, (options.deck, options.tag, f"Seed {options.seed}")))
        student = t'<p class="dp-student"><span>Name</span><span>Date</span></p>'
        items = []
        for number, question in enumerate(self.questions, 1):
            line_count = 0 if is_key else _count_working_lines(question)
            items.append(t"""<li class="dp-question"><span class="dp-number">{number}.</span>
<div class="dp-side" style="--dp-lines: {line_count}"></div></li>""")
        return t"""<section class="dp-sheet {"dp-key" if is_key else ""}" data-label="{label}">
<header><h1 dir="auto">{self.name.replace("::", " › ")}</h1>
<p><b>{label}</b> <span class="dp-muted">{subtitle}</span></p>{t"" if is_key else student}</header>
<ol class="dp-questions">{items}</ol></section>"""


def _count_working_lines(question: Question) -> int:
    """Return the blank lines to leave below `question`, judging by the length of its solution."""
    lines = question.card.content.back.splitlines()
    count = sum(len(line) // _CHARS_PER_WORKING_LINE + 1 for line in lines if line)
    return min(max(count, _MIN_WORKING_LINES), _MAX_WORKING_LINES)
