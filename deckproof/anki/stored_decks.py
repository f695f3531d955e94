"""Reads the decks of a collection: JSON in the legacy format, protobuf in the current one."""

import sqlite3
from collections.abc import Iterable, Iterator

import msgspec

from deckproof.anki import protobuf

_DEFAULT_PRESET_ID = 1


class StoredDeck(msgspec.Struct):
    """A deck, with its keys in the legacy format."""

    name: str
    description: str = msgspec.field(default="", name="desc")
    is_markdown: bool = msgspec.field(default=False, name="md")
    preset_id: int | str | None = msgspec.field(default=None, name="conf")
    review_limit: int | None = msgspec.field(default=None, name="reviewLimit")
    new_limit: int | None = msgspec.field(default=None, name="newLimit")


class _StoredPreset(msgspec.Struct):
    name: str = ""


def read_legacy_decks(db: sqlite3.Connection) -> dict[int, StoredDeck]:
    """Return the decks of the legacy collection `db`, by id."""
    (decks,) = msgspec.convert(db.execute("select decks from col").fetchone(), tuple[str])
    return msgspec.json.decode(decks, type=dict[int, StoredDeck])


def read_current_decks(db: sqlite3.Connection) -> dict[int, StoredDeck]:
    """Return the decks of the current-format collection `db`, by id."""
    rows = db.execute("select id, name, kind from decks").fetchall()
    decks = {}
    for deck_id, name, kind in msgspec.convert(rows, list[tuple[int, str, bytes]]):
        # Field 1 is a normal deck, as opposed to a filtered one.
        normal = b"".join(protobuf.get_submessages(kind, 1))
        decks[deck_id] = StoredDeck(
            name=name.replace("\x1f", "::"),
            description=protobuf.get_string(normal, 4),
            is_markdown=bool(protobuf.get_integer(normal, 5)),
            preset_id=protobuf.get_integer(normal, 1),
            review_limit=protobuf.get_integer(normal, 6),
            new_limit=protobuf.get_integer(normal, 7),
        )
    return decks


def describe_deck_options(
    db: sqlite3.Connection, decks: Iterable[StoredDeck], is_current: bool
) -> Iterator[tuple[str, str]]:
    """Yield a deck name and a description for each option of `decks` that is not the default."""
    if is_current:
        preset_names = {
            str(key): name for key, name in db.execute("select id, name from deck_config")
        }
    else:
        (text,) = msgspec.convert(db.execute("select dconf from col").fetchone(), tuple[str])
        presets = msgspec.json.decode(text or "{}", type=dict[str, _StoredPreset])
        preset_names = {key: preset.name for key, preset in presets.items()}
    # An import never replaces the learner's default preset.
    preset_names.pop(str(_DEFAULT_PRESET_ID), None)
    for deck in decks:
        if (name := preset_names.get(str(deck.preset_id))) is not None:
            yield deck.name, f"the option preset `{name}`"
        if deck.review_limit is not None or deck.new_limit is not None:
            yield deck.name, "the daily limit"
