"""Serializes a checked deck as the JSON that app.js loads."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Protocol

from deckproof.compiler.compiled import CompiledCard
from deckproof.core.diagnostics import Diagnostic, FieldSpan, Location
from deckproof.core.file_resolver import FileResolver
from deckproof.core.model import Deck
from deckproof.core.parallel import map_batches
from deckproof.web.cards.renderer import CardRenderer, get_deck_names
from deckproof.web.page import dump_json, read_asset, render_page
from deckproof.web.preview.notes import NoteInputs, NoteSerializer

_BATCH_SIZE = 500
_ASSET_NAMES = ("page.css", "marks.js", "rows.js", "filters.js", "list.js", "flip.js", "app.js")


class CheckedDeck(Protocol):
    """The part of a command's report that the preview displays."""

    deck: Deck
    compiled_cards: Sequence[CompiledCard]
    diagnostics: list[Diagnostic]
    accepted: list[Diagnostic]

    @property
    def name(self) -> str:
        """The name of the top deck."""

    @property
    def summary(self) -> str:
        """The counts for the page's header."""


@dataclass(frozen=True)
class DeckView[ReportT: CheckedDeck]:
    """A `report` in which the cards of `old_files` are from an earlier check."""

    report: ReportT
    old_files: frozenset[str] = frozenset()
    # Those of the report's diagnostics that prevent a file from being read.
    read_errors: Sequence[Diagnostic] = ()


class DeckSerializer:
    """Serializes successive views of one deck, and renders only the notes that have changed."""

    def __init__(self) -> None:
        self._renderer: CardRenderer | None = None
        # The card cache keeps a compiled card while it is unchanged, so keys can use its `id()`.
        # Each value references the card, so that its `id()` cannot be reused.
        self._notes: dict[tuple[object, ...], tuple[NoteInputs, str]] = {}

    def serialize_view(self, view: DeckView[Any], media_urls: Mapping[str, str]) -> str:
        """Return the page's JSON for `view`, given the URL of each media file."""
        report: CheckedDeck = view.report
        cards, renderer = report.deck.cards, CardRenderer.from_deck(report.name, report.deck)
        locations = [card.origin.resolve_span(FieldSpan()) for card in cards]
        groups = _group_by_card(view, locations)
        rows = []
        for index, note_json in enumerate(self._serialize_notes(report, renderer)):
            location = locations[index]
            metadata = {
                "id": cards[index].id,
                "location": f"{location.file}:{location.line}",
                "isOld": location.file in view.old_files,
                "diagnostics": groups.get(index, ()),
            }
            rows.append(f"[{note_json},{dump_json(metadata)}]")
        document = {
            "name": report.name,
            "summary": report.summary,
            "styles": renderer.styles,
            "media": media_urls,
            "diagnostics": groups.get(None, ()),
        }
        # The rows are already serialized, so splice them in before the closing brace.
        return f'{dump_json(document)[:-1]},"notes":[{",".join(rows)}]}}'

    def _serialize_notes(self, report: CheckedDeck, renderer: CardRenderer) -> list[str]:
        deck, accepted = report.deck, set(report.accepted)
        notes, keys = {}, []
        deck_names = get_deck_names(report.name, deck)
        for card, compiled, name in zip(deck.cards, report.compiled_cards, deck_names, strict=True):
            findings = compiled.findings if accepted else ()
            findings = tuple(f for f in findings if f.resolve(card.origin, card.id) in accepted)
            keys.append(key := (id(compiled), name, findings))
            notes[key] = NoteInputs(compiled, card.content, name, findings)
        cache = self._notes if renderer == self._renderer else {}
        missing = {key: note for key, note in notes.items() if key not in cache}
        serialize = NoteSerializer(renderer, deck.settings, FileResolver(deck.root)).serialize_notes
        is_large = len(missing) > 2 * _BATCH_SIZE
        batches = map_batches(serialize, list(missing.values()), _BATCH_SIZE, parallel=is_large)
        for (key, note), text in zip(missing.items(), chain.from_iterable(batches), strict=True):
            cache[key] = note, text
        self._renderer, self._notes = renderer, {key: cache[key] for key in notes}
        return [cache[key][1] for key in keys]


def render_preview_page(deck_json: str = "null") -> str:
    """Return the page's HTML. Without `deck_json`, the page polls its server for the deck."""
    asset_names = [f"preview/{name}" for name in _ASSET_NAMES]
    return render_page("deckproof preview", read_asset("preview/page.html"), asset_names, deck_json)


def _group_by_card(
    view: DeckView[Any], card_locations: Sequence[Location]
) -> dict[int | None, list[dict[str, Any]]]:
    """Return the diagnostics as JSON, by the index of the preceding card in their file or None."""
    starts = sorted((s.file, s.line, s.column, index) for index, s in enumerate(card_locations))
    groups, read_errors = defaultdict(list), set(view.read_errors)
    labeled = [(diagnostic.severity, diagnostic) for diagnostic in view.report.diagnostics]
    labeled += (("accepted", diagnostic) for diagnostic in view.report.accepted)
    for label, diagnostic in labeled:
        span = diagnostic.location
        previous = bisect_right(starts, (span.file, span.line, span.column, len(starts))) - 1
        has_card = previous >= 0 and starts[previous][0] == span.file
        card_index = starts[previous][3] if has_card and diagnostic not in read_errors else None
        document = {"severity": label, "message": diagnostic.message, "hint": diagnostic.hint}
        groups[card_index].append(document | {"location": f"{span.file}:{span.line}:{span.column}"})
    return groups
