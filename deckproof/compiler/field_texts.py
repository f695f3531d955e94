"""Access to a card's texts by field name, for any note type."""

from typing import Any

from deckproof.core.model import TEXT_FIELDS, CardContent, Settings


def get_field_texts(content: CardContent, settings: Settings) -> dict[str, str]:
    """Return the texts of `content`, keyed like `front`, `options.0` or `fields.Name`."""
    if content.kind:
        names = settings.types[content.kind].field_names
        return {f"fields.{name}": text for name, text in zip(names, content.fields, strict=True)}
    options = {f"options.{index}": text for index, text in enumerate(content.options)}
    return {name: getattr(content, name) for name in TEXT_FIELDS} | options


def replace_field_texts(
    content: CardContent, settings: Settings, texts: dict[str, str]
) -> CardContent:
    """Return `content` with the given `texts`, which has the keys of `get_field_texts`."""
    if content.kind:
        note_type = settings.types[content.kind]
        values = [texts[f"fields.{name}"] for name in note_type.field_names]
        return content.replace_fields(note_type, values)
    replacements: dict[str, Any] = {name: texts[name] for name in TEXT_FIELDS}
    options = tuple(texts[f"options.{index}"] for index in range(len(content.options)))
    return content._replace(options=options, **replacements)
