"""Read the settings that Obsidian and its plugins store in a vault's `.obsidian` directory."""

import json
from pathlib import Path
from typing import Any

# The settings file and its key for the template directory: Obsidian's own, and Templater's.
_TEMPLATE_SETTINGS = (
    ("templates.json", "folder"),
    ("plugins/templater-obsidian/data.json", "templates_folder"),
)


def find_template_directories(vault: Path) -> set[Path]:
    """Return the directories that the settings of `vault` designate for templates."""
    names = (_load_settings(vault, file).get(key) for file, key in _TEMPLATE_SETTINGS)
    return {vault / name.strip("/") for name in names if isinstance(name, str)} - {vault}


def load_anki_field_names(note_path: Path) -> dict[str, list[str]]:
    """Return the fields by note type that Obsidian_to_Anki recorded in the vault of `note_path`."""
    for directory in note_path.resolve().parents:
        settings = _load_settings(directory, "plugins/obsidian-to-anki-plugin/data.json")
        if isinstance(note_types := settings.get("fields_dict"), dict):
            return {name: fields for name, fields in note_types.items() if isinstance(fields, list)}
    return {}


def _load_settings(vault: Path, file: str) -> dict[str, Any]:
    """Return the JSON object in `file`, or {} if it is missing or invalid."""
    path = vault / ".obsidian" / file
    try:
        settings = json.loads(path.read_bytes()) if path.is_file() else {}
    except OSError, ValueError, RecursionError:
        return {}
    return settings if isinstance(settings, dict) else {}
