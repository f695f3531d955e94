"""The records of `deck.lock`: one JSON object per line, sorted so that it diffs and merges well.

The stored keys and the order of the fields are part of the lock format. `field(name=...)` gives
the stored key where it differs from the attribute.
"""

from operator import attrgetter
from typing import Annotated, Final, Literal

from msgspec import Meta, Struct, field, json
from msgspec.structs import replace

from deckproof.core.note_types import NoteType

# Format 3 only adds `media` records. A lock without any is written as format 2.
LOCK_FORMAT: Final = 3
# Equals no real fingerprint, so the next build gives the note or type a new timestamp.
UNKNOWN_FINGERPRINT: Final = "unknown"
# The version under which an adopted package is recorded, so that `diff` has a baseline.
ADOPTED_VERSION: Final = "adopted"
# The version that retired a note, if no record of it exists.
UNKNOWN_VERSION: Final = "earlier"

type Timestamp = Annotated[int, Meta(gt=0, lt=1 << 40)]
type Guid = Annotated[str, Meta(min_length=1)]
# The name and id of each field or template of a note type.
type SchemaParts = tuple[tuple[str, int | None], ...]


class Stamp(Struct, frozen=True):
    """A content fingerprint, and the modification time that Anki receives for that content."""

    fingerprint: str
    time: Timestamp


class NoteText(Struct, frozen=True, omit_defaults=True):
    """The source text of a note, as in `NoteEntry`."""

    front: str
    back: str
    extra: str = ""
    cloze_texts: dict[str, str] = field(default_factory=dict, name="hidden")


class ShippedNote(Stamp, frozen=True, omit_defaults=True):
    """The state of a note in the latest release that contained it."""

    subdeck: str = field(name="deck")
    ordinals: tuple[int, ...] = field(name="cards")
    # The versions that added the note, last changed it, and retired it.
    added_in: str = field(name="added")
    changed_in: str = field(name="changed")
    retired_in: str = field(default="", name="retired")
    # A digest of the hidden text, by cloze number.
    cloze_digests: dict[str, str] = field(default_factory=dict, name="hidden")
    erratum: str = ""
    # Stored only while the note differs from its release.
    text: NoteText | None = field(default=None, name="wording")


class LockRecord(
    Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="is"
):
    """One line of the lock. The `is` key selects the subclass."""


class Header(LockRecord, frozen=True, tag="deck"):
    """The first record: the lock format, and the identity and name of the deck."""

    format: Literal[2, 3]
    identity: str
    name: str
    # The name in Anki, possibly zero-padded, of each subdeck whose name has a number.
    padded_names: dict[str, str] = field(default_factory=dict, name="numbered")


class TypeSchema(Struct, frozen=True):
    """The parts of a note type that must not change for its notes to receive updates."""

    name: str
    fields: SchemaParts
    templates: SchemaParts
    sort_field: int
    is_cloze: bool

    @classmethod
    def from_note_type(cls, note_type: NoteType) -> TypeSchema:
        """Return the schema of `note_type`."""
        fields = tuple((part.name, part.id) for part in note_type.fields)
        templates = tuple((part.name, part.id) for part in note_type.templates)
        sort_field = int(dict(note_type.settings).get("sortf", 0))
        return cls(note_type.name, fields, templates, sort_field, note_type.is_cloze)


class TypeEntry(LockRecord, frozen=True, tag="type"):
    """A note type. Note entries refer to it by `kind`, and Anki by `id`."""

    kind: str
    id: Annotated[int, Meta(ge=-(1 << 63), le=(1 << 63) - 1)]
    fingerprint: str
    time: Timestamp
    shipped: Stamp | None = None
    # None for a built-in type.
    schema: TypeSchema | None = None

    @property
    def is_changed(self) -> bool:
        """Whether the type was released and has changed since."""
        return bool(self.shipped and self.shipped.fingerprint != self.fingerprint)


class Release(LockRecord, frozen=True, tag="release"):
    """A released version of the deck."""

    version: str
    content_digest: str = field(name="content")
    # The checksum of the package as first built.
    sha256: str
    # The name of the deck at the time.
    name: str
    # The number of notes in this or any earlier release, to detect a deleted record.
    note_count: int = field(name="notes")
    # Orders the releases of two merged branches.
    time: int = 0
    style_changed: bool = False
    # The changes since the previous release that Anki cannot apply on import.
    caveats: tuple[str, ...] = ()
    macros: dict[str, str] = {}


class NoteChange(LockRecord, frozen=True, tag="change"):
    """A plain-text description of how a release changed a note."""

    version: str
    guid: Guid
    question: str
    # The old and new text of each changed passage.
    edits: tuple[tuple[str, str], ...] = ()
    is_correction: bool = False
    erratum: str = ""


class SourceEntry(LockRecord, frozen=True, tag="source"):
    """A source file that contained cards at the last build."""

    name: str


class FigureEntry(LockRecord, frozen=True, tag="figure"):
    """A figure file that the last build generated."""

    # Stale figures are deleted, so the pattern stops an edited lock from naming any other file.
    name: Annotated[str, Meta(pattern=r"\A[a-z]+-[0-9a-f]{16}\.svg\Z")]


class MediaEntry(LockRecord, frozen=True, tag="media"):
    """A media file whose name starts with `_`, which Anki imports once and never replaces."""

    name: str
    # Of the content that learners have under `name`; unknown if there have been several.
    digest: str


class NoteEntry(LockRecord, frozen=True, tag="note", gc=False):
    """A note: its GUID and timestamp, and the source text that cards are matched against."""

    guid: Guid
    kind: str
    fingerprint: str
    time: Timestamp
    # For a cloze, `front` includes the hidden text and `back` starts with it.
    front: str
    back: str
    extra: str = ""
    id: str | None = None
    # None if unknown.
    subdeck: str | None = None
    # The hidden text, by cloze number.
    cloze_texts: dict[str, str] = field(default_factory=dict, name="hidden")
    # A digest of the images and figures on the front.
    image_digest: str = field(default="", name="pictures")
    # The id in Anki. Set only for a custom type, which has no GUID field to search by.
    note_id: int = 0
    # The card is no longer in the source. The entry remains so that it matches a restored card.
    retired: bool = False
    shipped: ShippedNote | None = None

    @property
    def text(self) -> NoteText:
        """The current source text."""
        return NoteText(self.front, self.back, self.extra, self.cloze_texts)

    @property
    def is_placeholder(self) -> bool:
        """Whether this is a retired note of which `relock` could recover only the GUID or id."""
        return self.retired and not self.front and not self.back

    @property
    def is_added(self) -> bool:
        """Whether the note is absent from the latest release."""
        return not self.shipped or bool(self.shipped.retired_in)

    @property
    def is_changed(self) -> bool:
        """Whether the note was released and has changed since."""
        return bool(self.shipped and self.shipped.fingerprint != self.fingerprint)


class EndMarker(LockRecord, frozen=True, tag="end"):
    """The last record, whose absence indicates a truncated file."""


type AnyRecord = (
    Header
    | TypeEntry
    | Release
    | NoteChange
    | SourceEntry
    | FigureEntry
    | MediaEntry
    | NoteEntry
    | EndMarker
)


class Lock(Struct, frozen=True):
    """The contents of a lock file."""

    header: Header
    types: tuple[TypeEntry, ...] = ()
    # Oldest first.
    releases: tuple[Release, ...] = ()
    changes: tuple[NoteChange, ...] = ()
    sources: tuple[str, ...] = ()
    figures: tuple[str, ...] = ()
    # `MediaEntry.digest`, by name.
    media: dict[str, str] = {}
    entries: tuple[NoteEntry, ...] = ()
    # After a merge conflict, both sides of each merged entry; otherwise None. Never written.
    superseded: tuple[NoteEntry, ...] | None = None
    # The versions that were added from the git history or from dist/. Never written.
    recovered: tuple[str, ...] = ()

    @property
    def active_entries(self) -> list[NoteEntry]:
        """The note entries that are not retired."""
        return [entry for entry in self.entries if not entry.retired]

    def to_bytes(self) -> bytes:
        """Serialize the lock in the oldest format that can represent it, from format 2."""
        records = [
            replace(self.header, format=3 if self.media else 2),
            *sorted(self.types, key=attrgetter("kind")),
            *self.releases,
            *self.changes,
            *map(SourceEntry, sorted(self.sources)),
            *map(FigureEntry, sorted(self.figures)),
            *(MediaEntry(*item) for item in sorted(self.media.items())),
            *sorted(self.entries, key=attrgetter("guid")),
            EndMarker(),
        ]
        return json.Encoder().encode_lines(records)
