"""The `init` command."""

import json
from pathlib import Path

from deckproof.core.diagnostics import InputError
from deckproof.readers.schema import render_schema


def init_project(directory: Path) -> dict[Path, bool]:
    """Create a starter project in `directory`, without overwriting any file.

    Return each file's path, and whether it was created.
    """
    require_no_in_place_deck(directory)
    deck_name = json.dumps(directory.resolve().name or "My deck", ensure_ascii=False)
    texts = {
        "Makefile": _read_template("Makefile"),
        ".gitignore": "/dist/\n",
        "schemas/cards.schema.json": render_schema("cards"),
        "schemas/settings.schema.json": render_schema("settings"),
        "source/deck.yaml": _read_template("deck.yaml").replace("NAME", deck_name),
        "media/.gitkeep": "",
    }
    # Omit the sample cards if the project has its own, or they would ship together.
    if all(path.name == "deck.yaml" for path in (directory / "source").glob("[!.]*")):
        texts["source/cards.yaml"] = _read_template("cards.yaml")
    files = {directory / name: text for name, text in texts.items()}
    return {path: _create_if_missing(path, text) for path, text in files.items()}


def require_no_in_place_deck(directory: Path) -> None:
    """Raise `InputError` if creating `source/` in `directory` would hide the deck that is there."""
    is_deck = (directory / "deck.lock").exists() or (directory / ".obsidian").is_dir()
    if is_deck and not (directory / "source").is_dir():
        message = f"{directory.resolve()} builds in place, and a source/ would exclude its cards"
        raise InputError("bad-output", message, "specify a new directory")


def _read_template(name: str) -> str:
    return (Path(__file__).with_name("files") / name).read_text("utf-8")


def _create_if_missing(path: Path, text: str) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as stream:
            stream.write(text.encode(errors="replace"))
    except FileExistsError:
        return False
    return True
