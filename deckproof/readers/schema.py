"""JSON Schemas for editors, derived from the key definitions that validation uses."""

import json
from typing import Any

from deckproof.core.options import OptionKey, OptionSchema
from deckproof.figures.kinds import FIGURE_KINDS
from deckproof.readers import keys

type Schema = dict[str, Any]

# Any scalar is valid as text, because the parsers keep its source text.
_TEXT: Schema = {"type": ["string", "number", "boolean", "null"]}
_TEXTS: Schema = {"anyOf": [_TEXT, {"type": "array", "items": _TEXT}]}
_MAPPING: Schema = {"type": "object", "additionalProperties": _TEXT}
_EXPRESSION: Schema = {"type": ["string", "number", "array"]}
_DATA_FILE: Schema = {
    "type": "object",
    "properties": {"csv": {"type": "string"}, "columns": _TEXTS},
    "required": ["csv"],
    "additionalProperties": False,
}
_FIGURE: Schema = {"$ref": "#/definitions/figure"}
_VALUE_SCHEMAS: dict[str, Schema] = {
    "text": _TEXT,
    "flag": {"type": ["boolean", "string", "integer"]},
    "texts": _TEXTS,
    "tags": _TEXTS,
    "mapping": _MAPPING,
    "fields": _MAPPING,
    "equations": {"anyOf": [_TEXTS, _MAPPING]},
    "givens": {"type": "object", "additionalProperties": {"anyOf": [_EXPRESSION, _DATA_FILE]}},
    "ranges": {"type": "object", "additionalProperties": {"type": ["array", "object"]}},
    "figure": {"anyOf": [_FIGURE, {"type": "array", "items": _FIGURE}]},
    "number": {"type": ["string", "number"]},
    "numbers": _EXPRESSION,
    "matrix": _EXPRESSION,
    "series": {"type": ["string", "array", "object"]},
    "formulas": {"type": ["string", "number", "array", "object"]},
}


def render_schema(name: str) -> str:
    """Return the JSON text of the schema `name`, which is "cards" or "settings"."""
    body = _build_object(keys.SETTINGS_KEYS) if name == "settings" else _build_card_file()
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": f"deckproof {name}"}
    return json.dumps(head | body, indent=1, ensure_ascii=False) + "\n"


def _build_card_file() -> Schema:
    front = keys.CARD_KEYS.by_name["front"]
    has_front = {"anyOf": [{"required": [name]} for name in (front.name, *front.aliases.split())]}
    note = _build_object(keys.NOTE_KEYS) | {"required": ["fields"]}
    definitions = {
        "cards": {"anyOf": [_build_object(keys.CARD_KEYS) | has_front, note]},
        "exercises": _build_object(keys.EXERCISE_KEYS) | has_front,
        "levels": _build_object(keys.LEVEL_KEYS),
        "figure": _build_figure(),
    }
    card_list = _build_property(keys.FILE_KEYS.by_name["cards"])
    return {"anyOf": [_build_object(keys.FILE_KEYS), card_list], "definitions": definitions}


def _build_property(key: OptionKey) -> Schema:
    array = {"type": "array", "items": {"$ref": f"#/definitions/{key.name}"}}
    value = array if key.value_type == "list" else _VALUE_SCHEMAS[key.value_type]
    return {"description": key.description} | value


def _build_object(options: OptionSchema) -> Schema:
    properties: Schema = {"$schema": {"type": "string"}} if options.is_ignored("$schema") else {}
    for key in options.by_name.values():
        properties[key.name] = _build_property(key)
        alias = {"description": f"An alias of `{key.name}`.", "doNotSuggest": True}
        properties |= dict.fromkeys(key.aliases.split(), properties[key.name] | alias)
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _build_figure() -> Schema:
    branches = []
    for name, kind in FIGURE_KINDS.items():
        schema = _build_object(kind.keys)
        schema["properties"]["kind"] = True
        schema["required"] = [key.name for key in kind.keys.by_name.values() if key.is_required]
        branches.append({"if": {"properties": {"kind": {"const": name}}}, "then": schema})
    properties = {"kind": {"enum": list(FIGURE_KINDS)}}
    return {"type": "object", "properties": properties, "required": ["kind"], "allOf": branches}
