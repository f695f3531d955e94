"""Converts the notes of a package to lock entries, so that a build updates no unchanged note."""

import hashlib
import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from deckproof.anki.built_in import BUILT_IN_TYPES, create_deck_types
from deckproof.anki.collection import Collection, StoredNote
from deckproof.anki.duplicate_guids import mark_shadowed_notes
from deckproof.compiler.compiled import CompiledCard
from deckproof.core.file_resolver import FileResolver
from deckproof.core.model import Card, CardContent, Deck
from deckproof.core.note_types import NoteType
from deckproof.markup.media import get_format1_name
from deckproof.release.build_plan import create_entry, create_text_entry
from deckproof.release.description import parse_retired_search
from deckproof.release.lockfile import fingerprints, ids, model
from deckproof.release.lockfile.model import UNKNOWN_FINGERPRINT, Lock, NoteEntry, ShippedNote
from deckproof.release.static_media import hash_packaged_media

_IMAGE_TAG = re.compile(r'<img [^>]*?src="([^"]*)-[0-9a-f]{12}(\.\w+)"[^>]*>')


class LockBuilder:
    """Builds the lock that `deck` would have had when `package` was built.

    `package` is the content of the file `path`. `kinds` maps the ids of the deck's note types in it
    to their kinds, and `name` is the deck's name there.
    """

    def __init__(
        self,
        path: Path,
        package: Collection,
        deck: Deck,
        compiled: Sequence[CompiledCard],
        kinds: dict[int, str],
        name: str,
    ) -> None:
        self._path, self._deck, self._kinds, self._name = path, deck, kinds, name
        # Reversed, so that the first of several equal cards takes precedence.
        self._cards = list(zip(deck.cards, compiled, strict=True))[::-1]
        self._types = {key: stored for key, stored in package.types.items() if key in kinds}
        self._notes = mark_shadowed_notes([n for n in package.notes if n.type_id in kinds])
        self._padded_names = _list_adopted_subdecks(deck)
        # Recovers the source of the unchanged fields of an edited note.
        self._source_by_html: dict[str, str] = {}
        for card, result in self._cards:
            sources = card.content.fields or card.content[:3]
            self._source_by_html.update(zip(result.fields.split("\x1f"), sources, strict=False))

    def has_shared_text(self) -> bool:
        """Return whether the front or back of any packaged note is a field of a current card."""
        sides = (side for note in self._notes for side in note.fields[:2] if side)
        return any(side in self._source_by_html for side in sides)

    def build_lock(self) -> Lock:
        """Return a lock with the packaged notes and note types, and no release."""
        identity = self._recover_identity()
        entries = tuple(self._create_note_entries(identity))
        header = model.Header(model.LOCK_FORMAT, identity, self._name, self._padded_names)
        sources = tuple(file.name for file in self._deck.files if file.card_count)
        types, media = tuple(self._create_type_entries()), hash_packaged_media(self._path)
        return Lock(header, types, sources=sources, media=media, entries=entries)

    def build_released_lock(self, version: str, description: str = "") -> Lock:
        """Return a lock whose only release is the package, as `version`.

        The notes that earlier releases retired are parsed from the deck's `description`.
        """
        lock, entries = self.build_lock(), []
        for entry, note in zip(lock.entries, self._notes, strict=True):
            digests = fingerprints.hash_cloze_texts(entry.cloze_texts)
            state = entry.fingerprint, entry.time, self._get_subdeck(note), note.ordinals
            shipped = ShippedNote(*state, version, version, cloze_digests=digests)
            entries.append(replace(entry, shipped=shipped))
        entries += self._create_retired_entries(description)
        types = tuple(replace(t, shipped=model.Stamp(t.fingerprint, t.time)) for t in lock.types)
        with self._path.open("rb") as stream:
            sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
        # A package has no release time. Its newest timestamp is a lower bound.
        time = max(*(entry.time for entry in entries), *(entry.time for entry in types))
        release = model.Release(
            version, UNKNOWN_FINGERPRINT, sha256, self._name, len(entries), time
        )
        return replace(lock, types=types, releases=(release,), entries=tuple(entries))

    def _recover_identity(self) -> str:
        names = self._name, self._deck.name or "", self._deck.directory_name
        for type_id, kind in self._kinds.items():
            if kind in BUILT_IN_TYPES and (identity := ids.recover_identity(type_id, names)):
                return identity
        return ids.generate_identity()

    def _create_type_entries(self) -> Iterator[model.TypeEntry]:
        built_in_types = create_deck_types(self._name, self._deck)
        for type_id, stored in self._types.items():
            kind, schema = self._kinds[type_id], None
            if custom := self._deck.settings.types.get(kind):
                fingerprint = fingerprints.hash_custom_type(custom)
                schema = model.TypeSchema.from_note_type(stored)
            else:
                fingerprint = fingerprints.hash_built_in_types(self._name, built_in_types)
            if _normalize_style(stored) != _normalize_style(custom or built_in_types[kind]):
                fingerprint = UNKNOWN_FINGERPRINT
            yield model.TypeEntry(kind, type_id, fingerprint, max(1, stored.modified), None, schema)

    def _create_note_entries(self, identity: str) -> Iterator[NoteEntry]:
        resolver, guids = FileResolver(self._deck.root), {note.guid for note in self._notes}
        # The cards by the note content that they render to. A card whose id is the GUID of a
        # packaged note is reserved for that note.
        renderings = defaultdict(list)
        # The cards that have an id, by the GUID or GUID prefix that the id implies.
        identified_cards: dict[str, Card] = {}
        for card, result in self._cards:
            guid = card.id if card.id in guids else None
            for fields in {result.fields, _use_format1_names(result, resolver)}:
                key = _make_content_key(result.kind, fields, result.tags)
                renderings[guid, key].append((card, result))
            if card.id:
                identified_cards[guid or ids.derive_id_prefix(identity, result.kind, card.id)] = (
                    card
                )
        for note in self._notes:
            kind = self._kinds[note.type_id]
            # The last field of a built-in type is the GUID, which compiled cards lack.
            values = note.fields[:-1] if kind in BUILT_IN_TYPES else note.fields
            key = _make_content_key(kind, "\x1f".join(values), note.tags)
            if equal_cards := renderings.get((note.guid, key)) or renderings.get((None, key)):
                card, result = equal_cards.pop()
                self._record_padding(card, note)
                entry = create_entry(card, result)
            else:
                # The card was edited since; the next build matches it by text or by id.
                entry = create_text_entry(self._recover_content(note, kind), kind)
                prefix = note.guid[: ids.ID_PREFIX_LENGTH]
                if owner := identified_cards.get(note.guid) or identified_cards.get(prefix):
                    # Another branch may have used the id for another card. An id alone does not
                    # match a retired note, so the build asks unless one side is unchanged.
                    current = create_text_entry(owner.content, kind)
                    is_rewritten = current.front != entry.front and current.back != entry.back
                    entry = replace(entry, id=owner.id, retired=is_rewritten)
            note_id = 0 if kind in BUILT_IN_TYPES else note.id or 1
            yield replace(entry, guid=note.guid, time=max(1, note.modified), note_id=note_id)

    def _recover_content(self, note: StoredNote, kind: str) -> CardContent:
        custom = self._deck.settings.types.get(kind)
        texts = note.fields
        if not (custom and custom.is_verbatim):
            texts = [self._source_by_html.get(text) or _html_to_source(text) for text in texts]
        field_count = len(custom.fields) if custom else 3
        texts = (texts + [""] * field_count)[:field_count]
        if custom:
            return CardContent("").replace_fields(custom, texts)
        return CardContent(front=texts[0], back=texts[1], extra=texts[2])

    def _get_subdeck(self, note: StoredNote) -> str:
        has_top_deck = self._deck.settings.has_top_deck
        return note.deck.removeprefix(self._name) if has_top_deck else f"::{note.deck}"

    def _record_padding(self, card: Card, note: StoredNote) -> None:
        stored_path = self._get_subdeck(note).split("::")[1:]
        for depth, (name, stored) in enumerate(zip(card.subdeck, stored_path, strict=False), 1):
            if re.search(r"\d", name) and name.replace("0", "") == stored.replace("0", ""):
                self._padded_names["::".join(card.subdeck[:depth])] = stored

    def _create_retired_entries(self, description: str) -> Iterator[NoteEntry]:
        guids, note_ids_by_type = parse_retired_search(description)
        shipped = ShippedNote(
            UNKNOWN_FINGERPRINT, 1, "", (), "", "", retired_in=model.UNKNOWN_VERSION
        )
        any_kind = next(iter(self._kinds.values()))
        blank = NoteEntry(
            "", any_kind, UNKNOWN_FINGERPRINT, 1, "", "", retired=True, shipped=shipped
        )
        for guid in sorted(guids - {note.guid for note in self._notes}):
            yield replace(blank, guid=guid)
        kinds = {t.id: kind for kind, t in self._deck.settings.types.items()} | self._kinds
        packaged_ids = {note.id for note in self._notes}
        for type_id, note_ids in note_ids_by_type.items():
            if kind := kinds.get(int(type_id)):
                for note_id in sorted(note_ids - packaged_ids):
                    # The real GUID is unknown, and the search does not need it.
                    guid = ids.compute_digest("retired", type_id, str(note_id))
                    yield replace(blank, guid=guid, kind=kind, note_id=note_id)


def _list_adopted_subdecks(deck: Deck) -> dict[str, str]:
    """Return an adopted deck's numbered subdecks unpadded; padding would duplicate them in Anki."""
    if not any(note_type.id for note_type in deck.settings.types.values()):
        return {}
    paths = {card.subdeck[:end] for card in deck.cards for end in range(1, len(card.subdeck) + 1)}
    return {"::".join(path): path[-1] for path in sorted(paths) if any(map(str.isdigit, path[-1]))}


def _normalize_style(note_type: NoteType) -> list[object]:
    """Return the CSS and templates of `note_type`, ignoring line endings, which need no update."""
    templates = [
        (name, question.replace("\r", ""), answer.replace("\r", ""), settings)
        for name, question, answer, _, settings in note_type.templates
    ]
    return [note_type.css.split(), *templates]


def _use_format1_names(card: CompiledCard, resolver: FileResolver) -> str:
    """Return the fields of `card` with the media file names that format 1 used."""
    fields = card.fields
    for name, path in card.media if card.format1_fingerprint else ():
        fields = fields.replace(name, get_format1_name(resolver.resolve_file(path, "")))
    return fields


def _make_content_key(kind: str, fields: str, tags: Sequence[str]) -> tuple[object, ...]:
    # Anki sorts tags, and changes their case to that of existing tags.
    return kind, fields, frozenset(tag.casefold() for tag in tags)


def _html_to_source(field: str) -> str:
    """Return an approximation of the source of the HTML `field`, close enough for matching."""
    text = re.sub(r'<img class="figure"[^>]*>', "", field)
    text = re.sub(r"<br>|</(?:p|li|tr)>", "\n", _IMAGE_TAG.sub(r"![](\1\2)", text))
    return html.unescape(re.sub(r"<[^<>]*>", "", text)).strip()
