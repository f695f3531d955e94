"""The result of checking and rendering a card."""

import marshal
from collections.abc import Iterable
from typing import Any, NamedTuple

from deckproof.claims.verdict import FieldAnswer, FieldClaim, UncoveredNumber
from deckproof.core.diagnostics import FieldDiagnostic
from deckproof.core.model import Deck
from deckproof.core.source_map import Segment
from deckproof.figures.plot import Plot
lazy from deckproof.markup.field import Formula


class ClaimCounts(NamedTuple):
    """Claim counts by verdict, then the counts of all numbers and covered numbers in answers."""

    verified: int = 0
    doubtful: int = 0
    wrong: int = 0
    unchecked: int = 0
    numbers: int = 0
    covered: int = 0


class RenderedVariant(NamedTuple):
    r"""One variant of a card, with its `\val` commands substituted."""

    # The sample, formatted as "a = 1, b = 2".
    values: str
    fields: str
    texts: dict[str, str]
    # `FieldClaim`s as plain tuples, with offsets into `texts`.
    claims: list[tuple[Any, ...]]
    # The source map of each of `texts`.
    segments: dict[str, tuple[Segment, ...]]


class CompiledCard(NamedTuple):
    """A card's rendered note, diagnostics and claims, independent of its position in a file."""

    # The name of the note type.
    kind: str
    # The field values, joined as Anki stores them. The field with the note's id is omitted.
    fields: str
    tags: tuple[str, ...]
    ordinals: tuple[int, ...]
    # A hash of the source, not the HTML, so that a library upgrade modifies no learner's notes.
    fingerprint: str
    findings: tuple[FieldDiagnostic, ...]
    # `ClaimCounts` as a plain tuple, which loads from the cache several times faster.
    claim_counts: tuple[int, ...]
    # The result of `serialize_details`, decoded on demand because a build needs only the counts.
    serialized_details: bytes
    # `FieldAnswer` as a plain tuple; empty if the card asks for no result or decision.
    answer_record: tuple[Any, ...] = ()
    # The fingerprint in lock format 1, which depended on SVG line endings, or "" if it is equal.
    format1_fingerprint: str = ""
    # A digest of the images and figures on the front, or "".
    front_image_digest: str = ""
    plots: tuple[Plot, ...] = ()
    # Pairs of a name in Anki and a path relative to the deck directory.
    media: tuple[tuple[str, str], ...] = ()
    # Pairs of a requested file name and its path and digests, or "" if it was not resolved.
    file_dependencies: tuple[tuple[str, str], ...] = ()

    @property
    def answer(self) -> FieldAnswer | None:
        """The status of the card's answer, if the card asks for a result or a decision."""
        return FieldAnswer(*self.answer_record) if self.answer_record else None

    @property
    def claims(self) -> list[FieldClaim]:
        """The card's claims, with their verdicts."""
        return list(map(FieldClaim._make, marshal.loads(self.serialized_details)[0]))

    @property
    def uncovered_numbers(self) -> list[UncoveredNumber]:
        """The numbers in the answers that no claim covers."""
        return list(map(UncoveredNumber._make, marshal.loads(self.serialized_details)[1]))

    @property
    def variants(self) -> list[RenderedVariant]:
        """The distinct variants; empty for a card without computed values."""
        return list(map(RenderedVariant._make, marshal.loads(self.serialized_details)[2]))


# A card and its formulas, which MathJax has not validated yet.
type CompileResult = tuple[CompiledCard, list[Formula]]
# Cards, each with the TeX fragments of its formulas.
type CompiledBatch = list[tuple[CompiledCard, set[str]]]


def collect_media_paths(cards: Iterable[CompiledCard]) -> dict[str, str]:
    """Return the relative path of each media file of `cards`, keyed by its name in Anki."""
    return {name: path for card in cards for name, path in card.media}


def find_template_media(deck: Deck) -> dict[str, str]:
    """Return the relative paths of `deck`'s media files named `_*` or `latex-*`, keyed by name.

    These are the only files that Anki imports when no field references them.
    """
    paths = (*deck.root.glob("media/_*"), *deck.root.glob("media/latex-*"))
    names = (path.name for path in paths if path.is_file() and not path.is_symlink())
    return {name: f"media/{name}" for name in names}


def serialize_details(
    claims: list[FieldClaim], uncovered: list[UncoveredNumber], *variants: RenderedVariant
) -> bytes:
    """Encode `claims`, `uncovered` numbers and `variants` for `CompiledCard.serialized_details`."""
    return marshal.dumps([list(map(tuple, records)) for records in (claims, uncovered, variants)])
