"""The two built-in note types.

Their fields and the number and names of their templates are frozen: once learners have them, any
change to those stops every note from updating. The text of the templates and the CSS may change.
"""

import hashlib
from dataclasses import replace
from pathlib import Path

from deckproof.core.model import Deck
from deckproof.core.note_types import NoteField, NoteType, Template


def derive_stable_id(*parts: str) -> int:
    """Return a deterministic id for `parts` that a JavaScript number represents exactly."""
    digest = hashlib.sha256("\x1f".join(parts).encode()).digest()
    return (1 << 40) + int.from_bytes(digest[:5])


_PART_BY_FIELD = {
    "Front": "front",
    "Back": "back",
    "Extra": "extra",
    "Figure": "extra",
    "Context": "context",
    "BackContext": "back_context",
    "Reminder": "reminder",
    "Topic": "",
    "Level": "",
    "Citation": "",
    "Reverse": "",
    "Spare1": "",
    "Spare2": "",
    "ProofId": "",
}
# A field or template with an id still receives updates after the learner renames it.
_FIELDS = tuple(
    NoteField(name, part, derive_stable_id("field", name)) for name, part in _PART_BY_FIELD.items()
)
BUILT_IN_FIELDS = tuple(_PART_BY_FIELD)
ID_FIELD = BUILT_IN_FIELDS[-1]

_HEADER = """\
<div class="about" dir="auto">
<span class="topic">{{#Topic}}{{Topic}}{{/Topic}}{{^Topic}}{{Subdeck}}{{/Topic}}</span>
{{#Level}}<span class="level">{{Level}}</span>{{/Level}}
</div>
{{#Context}}<div class="context" dir="auto">{{Context}}</div>{{/Context}}
"""
_AFTER_ANSWER = """\
{{#Figure}}{{Figure}}{{/Figure}}
{{#Extra}}<div class="extra" dir="auto">{{Extra}}</div>{{/Extra}}
{{#BackContext}}<div class="context" dir="auto">{{BackContext}}</div>{{/BackContext}}
"""
_FOOTER = """\
{{#Reminder}}<details class="reminder"><summary class="tappable">Reminder</summary>
<div dir="auto">{{Reminder}}</div></details>{{/Reminder}}
{{#Citation}}<div class="citation" dir="auto">{{Citation}}</div>{{/Citation}}
"""


def _create_template(name: str, question_tag: str, answer_html: str) -> Template:
    front = '<div class="proof">\n' + _HEADER
    front += '<div class="question" dir="auto">{{' + question_tag + "}}</div>\n"
    # Anki does not replay audio that comes from FrontSide. A cloze must be rendered again.
    back = front if "cloze" in question_tag else '<div class="proof answered">\n{{FrontSide}}\n'
    sides = f"{front}{_FOOTER}</div>", f"{back}{answer_html}{_AFTER_ANSWER}{_FOOTER}</div>"
    return Template(name, *sides, derive_stable_id("template", name))


def _render_answer(field: str) -> str:
    return '<hr id="answer">\n<div class="answer" dir="auto">{{' + field + "}}</div>\n"


_FORWARD = _create_template("Forward", "Front", _render_answer("Back"))
_REVERSE = _create_template("Reverse", "Back", _render_answer("Front"))
_REVERSE = _REVERSE._replace(question="{{#Reverse}}" + _REVERSE.question + "{{/Reverse}}")
_OPTIONAL_BACK = "{{#Back}}" + _render_answer("Back") + "{{/Back}}\n"
_CLOZE = _create_template("Cloze", "cloze:Front", _OPTIONAL_BACK)

# By the `kind` that cards and the lock use to refer to them.
BUILT_IN_TYPES = {
    "basic": NoteType("basic", _FIELDS, (_FORWARD, _REVERSE)),
    "cloze": NoteType("cloze", _FIELDS, (_CLOZE,), is_cloze=True),
}


def get_type_name_prefix(deck_name: str) -> str:
    """Return the prefix of the names of the built-in note types of `deck_name`."""
    return f"{deck_name.replace('::', ' / ')} ("


def create_deck_types(deck_name: str, deck: Deck) -> dict[str, NoteType]:
    """Return copies of the built-in types for `deck`, by kind, so that its CSS affects no other."""
    css = Path(__file__).with_name("cards.css").read_text("utf-8") + deck.settings.css
    has_variants, types = deck.has_variants, {}
    for kind, note_type in BUILT_IN_TYPES.items():
        templates = tuple(
            _add_variant_script(t) if has_variants else t for t in note_type.templates
        )
        name = f"{get_type_name_prefix(deck_name)}{kind})"
        types[kind] = replace(note_type, name=name, css=css, templates=templates)
    return types


def _add_variant_script(template: Template) -> Template:
    # Scripts run before MathJax, which then typesets the variant that the script selected.
    script = Path(__file__).with_name("variants.js").read_text("utf-8").rstrip()

    def append_script(side: str, is_front: str) -> str:
        start, tag, end = side.rpartition("</div>")
        return f"{start}{tag}<script>{script}({is_front})</script>{end}"

    question = append_script(template.question, "true")
    return template._replace(question=question, answer=append_script(template.answer, "false"))
