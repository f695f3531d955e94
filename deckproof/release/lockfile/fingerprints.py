"""Fingerprints of note types and of cloze text.

The hashed strings are part of the lock format, so they are spelled out here and do not depend on
the `repr` of any deckproof class.
"""

from collections.abc import Mapping

from deckproof.core.note_types import NoteType
from deckproof.release.lockfile.ids import compute_digest


def hash_built_in_types(deck_name: str, types: Mapping[str, NoteType]) -> str:
    """Return the single fingerprint that the built-in `types` of `deck_name` share."""
    items = []
    for kind, note_type in types.items():
        templates = [
            f"Template(name={name!r}, question={question!r}, answer={answer!r})"
            for name, question, answer, *_ in note_type.templates
        ]
        # Formatted like a tuple, which has a trailing comma if it has one element.
        items.append(f"{kind!r}: ({', '.join(templates)}{',' if len(templates) == 1 else ''})")
    return compute_digest(deck_name, types["basic"].css, "{" + ", ".join(items) + "}")


def hash_custom_type(note_type: NoteType) -> str:
    """Return the fingerprint of the custom `note_type`."""
    fields = [(field.name, field.id, field.settings) for field in note_type.fields]
    templates = [(t.name, t.question, t.answer, t.id, t.settings) for t in note_type.templates]
    appearance = templates, note_type.css, note_type.settings
    return compute_digest(note_type.name, repr(fields), repr(appearance))


def hash_cloze_texts(cloze_texts: Mapping[str, str]) -> dict[str, str]:
    """Return a short digest of each of `cloze_texts`, by cloze number."""
    return {number: compute_digest(text)[:8] for number, text in cloze_texts.items()}
