"""Compiles the cards of a deck, reusing cached results."""

import hashlib
import marshal
from collections.abc import Callable
from functools import partial

from deckproof.compiler.batch import compile_batch
from deckproof.compiler.cache import CardCache, CardsByKey
from deckproof.compiler.compiled import CompiledCard
from deckproof.compiler.tex_validation import validate_batch_tex
from deckproof.core.diagnostics import InputError
from deckproof.core.file_resolver import FileResolver
from deckproof.core.model import CardContent, Deck
from deckproof.core.parallel import map_batches
lazy from deckproof.compiler.card import compile_card

_BATCH_SIZE = 60
# Costs are in characters of text. Below this total, starting workers takes longer than it saves.
_MIN_PARALLEL_COST = 100_000
_FIXED_COST_PER_CARD = 200
_TYPICAL_VARIANT_COUNT = 10

# Takes a label for the task, the completed count and the total count.
type ProgressCallback = Callable[[str, int, int], None]


def ignore_progress(label: str, completed_count: int, total_count: int) -> None:
    """Do nothing; this is the `ProgressCallback` for callers that show no progress."""


def compile_deck(deck: Deck, cache: CardCache, progress: ProgressCallback) -> list[CompiledCard]:
    """Return the compiled form of each card of `deck`, and update `cache` in memory."""
    resolver = FileResolver(deck.root)
    keys = list(map(_make_key_function(deck), (card.content for card in deck.cards)))
    cached: CardsByKey = {}
    missing: dict[bytes, CardContent] = {}
    for key, card in zip(keys, deck.cards, strict=True):
        if (entry := cache.cards.get(key)) and _is_current(entry, card.content, resolver):
            cached[key] = entry
        else:
            missing[key] = card.content
    contents = list(missing.values())
    function = partial(compile_batch, deck.settings, resolver, deck.packaged_media)
    is_large = len(contents) > 1 and sum(map(_estimate_cost, contents)) >= _MIN_PARALLEL_COST
    compiled: list[CompiledCard] = []
    for batch in map_batches(function, contents, _BATCH_SIZE, parallel=is_large):
        sources = contents[len(compiled) : len(compiled) + len(batch)]
        compiled += validate_batch_tex(sources, batch, deck, resolver, cache.valid_fragments)
        progress("Checking cards", len(compiled), len(contents))
    cache.update_cards(cached, dict(zip(missing, compiled, strict=True)))
    return [cache.cards[key] for key in keys]


class EditCompiler:
    """Compiles edited cards of `deck`, without validating their TeX, and caches them separately."""

    def __init__(self, deck: Deck) -> None:
        self._settings, self._resolver = deck.settings, FileResolver(deck.root)
        self._get_key = _make_key_function(deck)
        self._cache = CardCache.load(deck.lock_path, ".edits.cards")
        self._reused: CardsByKey = {}
        self._new: CardsByKey = {}

    def compile_content(self, content: CardContent) -> CompiledCard:
        """Return the compiled form of `content`."""
        key = self._get_key(content)
        if (entry := self._cache.cards.get(key)) and _is_current(entry, content, self._resolver):
            self._reused[key] = entry
        else:
            self._new[key] = entry = compile_card(content, self._settings, self._resolver)[0]
        return entry

    def save_cache(self) -> None:
        """Store the results of `compile_content` for the next run."""
        self._cache.update_cards(self._reused, self._new)
        self._cache.save()


def _estimate_cost(content: CardContent) -> int:
    cost = _FIXED_COST_PER_CARD + len(content.front) + len(content.back) + len(content.extra)
    return cost * (_TYPICAL_VARIANT_COUNT if content.vary else 1)


def _make_key_function(deck: Deck) -> Callable[[CardContent], bytes]:
    """Return a function from a card's content to its cache key under the settings of `deck`."""
    salt = hashlib.sha1(repr((deck.settings, sorted(deck.packaged_media or ()))).encode()).digest()
    # Unlike later versions, marshal version 2 encodes equal values as equal bytes.
    return lambda content: hashlib.sha1(salt + marshal.dumps(content[:], 2)).digest()


def _is_current(cached: CompiledCard, content: CardContent, resolver: FileResolver) -> bool:
    """Return whether every file that `cached` depends on exists and is unchanged."""
    try:
        for name, expected in cached.file_dependencies:
            if " ".join(resolver.resolve_file(name, content.source_directory)) != expected:
                return False
    except InputError:
        return False
    return True
