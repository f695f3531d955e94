"""A deck's identity, and the GUIDs and note type ids derived from it.

Every derivation is part of the lock format: changing one gives learners duplicate notes.
"""

import base64
import hashlib
import secrets
from collections.abc import Iterable

from deckproof.anki.built_in import BUILT_IN_TYPES, derive_stable_id
from deckproof.core.note_types import NoteType

# Above every note type id of format 1, and small enough for a JavaScript number.
_MIN_IDENTITY = 1 << 47
# The number of leading characters of a GUID that depend only on the card's id.
ID_PREFIX_LENGTH = 10


def compute_digest(*parts: str) -> str:
    """Return a 16-character base32 digest of `parts`."""
    digest = hashlib.sha256("\x1f".join(parts).encode()).digest()
    return base64.b32encode(digest[:10]).decode().lower()


def generate_identity() -> str:
    """Return a random identity for a new deck."""
    return str(_MIN_IDENTITY + secrets.randbelow(_MIN_IDENTITY))


def derive_type_ids(identity: str) -> dict[str, int]:
    """Return the ids of the built-in note types of the deck `identity`, by kind."""
    # A random identity is not hashed, so that `recover_identity` can invert the id.
    if identity.isdecimal() and len(identity) < 16:
        return {kind: 2 * int(identity) + index for index, kind in enumerate(BUILT_IN_TYPES)}
    return {kind: derive_stable_id(identity, "note type", kind) for kind in BUILT_IN_TYPES}


def derive_custom_type_id(identity: str, note_type: NoteType) -> int:
    """Return the declared id of `note_type`, or else one derived from `identity` and its name."""
    return note_type.id or derive_stable_id(identity, "own type", note_type.name)


def recover_identity(type_id: int, deck_names: Iterable[str]) -> str | None:
    """Return the identity from which the built-in `type_id` was derived, or None.

    Format 1 derived the identity from the deck's original name, so each of `deck_names` is tried.
    """
    for identity in (compute_digest("deck", name) for name in deck_names):
        if type_id in derive_type_ids(identity).values():
            return identity
    return str(type_id // 2) if type_id >= 2 * _MIN_IDENTITY else None


def derive_guid(identity: str, kind: str, card_id: str | None, front: str, back: str) -> str:
    """Return the GUID of a new note, from its `card_id`, `front` and `back`.

    Two branches that add the same card assign it the same GUID, and two that use one id for
    different cards do not. The prefix lets `relock` find the note of an edited card by its id.
    """
    guid = compute_digest(identity, kind, "front", front, back)
    return derive_id_prefix(identity, kind, card_id) + guid[ID_PREFIX_LENGTH:] if card_id else guid


def derive_id_prefix(identity: str, kind: str, card_id: str) -> str:
    """Return the prefix of the GUID of a note that was created for a card with `card_id`."""
    return compute_digest(identity, kind, "id", card_id)[:ID_PREFIX_LENGTH]


def reserve_guid(guid: str, fingerprint: str, used_guids: set[str]) -> str:
    """Add `guid` to `used_guids` and return it; on a collision, rehash it with `fingerprint`."""
    if guid in used_guids:
        guid = compute_digest(guid, fingerprint, str(len(used_guids)))
    used_guids.add(guid)
    return guid
