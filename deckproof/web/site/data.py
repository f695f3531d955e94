"""Splits the cards into scripts that the site loads on demand, which also works from `file:`."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import batched
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from deckproof.compiler.compiled import CompiledCard
from deckproof.release.build_plan import BuildPlan
from deckproof.web.cards.renderer import CardRenderer, find_media_names, get_variant_fields
from deckproof.web.cards.search import to_search_text
from deckproof.web.media import guess_media_type, to_data_url
from deckproof.web.page import dump_json

CHUNK_SIZE = 20
_PASSIVE_MEDIA_TYPES = ("image/", "audio/", "video/", "font/")


class SiteCard(NamedTuple):
    """One card of a note, with the question, answer and search text of each variant."""

    # Derived from the note's GUID, so that a link to the card works in later releases.
    link_id: str
    # The deck name below the top deck.
    chapter: str
    note: CompiledCard
    ordinal: int
    sides: list[tuple[str, str]]
    search_texts: list[str]


@dataclass
class SiteMedia:
    """Assigns URLs to the media `contents`, and collects the `files` that those URLs need."""

    contents: Mapping[str, bytes]
    figure_names: frozenset[str]
    files: dict[str, bytes] = field(default_factory=dict)

    def resolve_urls(self, texts: Iterable[str]) -> dict[str, str]:
        """Return the URL of each media file that the HTML or CSS `texts` use, by name."""
        names = (name for name in find_media_names(texts) if name in self.contents)
        return {name: self._register_file(name) for name in names}

    def _register_file(self, name: str) -> str:
        data, media_type = self.contents[name], guess_media_type(name)
        # If it is opened as a file, an SVG or a document can run scripts in the site's origin.
        is_passive = media_type.startswith(_PASSIVE_MEDIA_TYPES) and "xml" not in media_type
        if not is_passive and name not in self.figure_names:
            return to_data_url(name, data)
        path = f"media/{hashlib.sha256(data).hexdigest()[:16]}{PurePosixPath(name).suffix.lower()}"
        self.files[path] = data
        return path


def collect_cards(
    plan: BuildPlan, notes: Sequence[CompiledCard], renderer: CardRenderer
) -> list[SiteCard]:
    """Return the cards of `plan` in study order, given the compiled form of its `notes`."""
    cards = []
    for resolved, note in zip(plan.notes, notes, strict=True):
        deck_name, variants = plan.get_deck_name(resolved.subdeck), get_variant_fields(note)
        note_id = hashlib.sha256(resolved.entry.guid.encode()).hexdigest()[:10]
        chapter, texts = resolved.subdeck.removeprefix("::"), list(map(to_search_text, variants))
        rendered = [renderer.render_cards(note, fields, deck_name) for fields in variants]
        for card_variants in zip(*rendered, strict=True):
            ordinal = card_variants[0].ordinal
            sides = [(card.question, card.answer) for card in card_variants]
            cards.append(SiteCard(f"{note_id}-{ordinal + 1}", chapter, note, ordinal, sides, texts))
    return cards


def serialize_cards(
    cards: Sequence[SiteCard], styles: Mapping[str, str], media: SiteMedia
) -> dict[str, bytes]:
    """Return the scripts that data.js loads, by file name."""
    chapters = _index_names(card.chapter for card in cards)
    tags = _index_names(sorted(tag for card in cards for tag in card.note.tags))
    documents: dict[str, Any] = {
        "catalog": {
            "styles": styles,
            "media": media.resolve_urls(styles.values()),
            "chapters": list(chapters),
            "tags": list(tags),
            "cards": [
                (card.link_id, chapters[card.chapter], [tags[tag] for tag in card.note.tags])
                for card in cards
            ],
        },
        "search": [card.search_texts for card in cards],
    }
    for index, chunk in enumerate(batched(cards, CHUNK_SIZE, strict=False)):
        documents[f"cards-{index}"] = {
            "media": media.resolve_urls(q + a for card in chunk for q, a in card.sides),
            "cards": [
                {"kind": card.note.kind, "ordinal": card.ordinal, "variants": card.sides}
                for card in chunk
            ],
        }
    return {
        f"{name}.js": f"document.currentScript.data = {dump_json(document)};\n".encode()
        for name, document in documents.items()
    }


def _index_names(names: Iterable[str]) -> dict[str, int]:
    return {name: index for index, name in enumerate(dict.fromkeys(names))}
