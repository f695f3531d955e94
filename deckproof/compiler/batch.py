"""Compiles a batch of cards. Only the process that runs a batch imports the checker."""

from collections.abc import Sequence

from deckproof.compiler.compiled import CompiledBatch
from deckproof.core.file_resolver import FileResolver
from deckproof.core.model import CardContent, Settings
lazy from deckproof.compiler.card import compile_card
lazy from deckproof.markup.fragments import split_formula


def compile_batch(
    settings: Settings,
    resolver: FileResolver,
    packaged_media: frozenset[str] | None,
    contents: Sequence[CardContent],
) -> CompiledBatch:
    """Run `compile_card` on each of `contents`, and return the cards with their TeX fragments."""
    results = (compile_card(content, settings, resolver, packaged_media) for content in contents)
    return [
        (card, {fragment for formula in formulas for fragment in split_formula(formula.tex)})
        for card, formulas in results
    ]
