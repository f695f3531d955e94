"""Plans the fixes for a whole deck."""

from collections.abc import Callable, Iterable, Sequence

from deckproof.compiler.compiled import CompiledCard
from deckproof.compiler.deck import EditCompiler, ProgressCallback
from deckproof.core.diagnostics import Diagnostic, Location
from deckproof.core.model import Deck
lazy from deckproof.compiler.fixes.plan import SourceFix, plan_fixes


def collect_fixes(
    deck: Deck,
    compiled_cards: Sequence[CompiledCard],
    diagnostics: Iterable[Diagnostic],
    progress: ProgressCallback,
) -> dict[Diagnostic, SourceFix]:
    """Return the fix of each of `diagnostics` that has one.

    The safe fixes do not overlap, and together they make the changes that `fix` makes.
    """
    fixes: dict[Diagnostic, SourceFix] = {}
    reported = set(diagnostics)

    def record_fix(diagnostic: Diagnostic, source_fix: SourceFix | None, reason: str) -> bool:
        if not source_fix or diagnostic not in reported:
            return False
        fixes[diagnostic] = source_fix
        return not source_fix.unsafe_reason

    has_fix = any(finding.fix for card in compiled_cards for finding in card.findings)
    if has_fix and deck.packaged_media is None:
        plan_deck_fixes(deck, compiled_cards, record_fix, progress)
    # Two fixes can propagate to the same number, and the later one has its final value.
    edited_locations: set[Location] = set()
    for diagnostic, source_fix in reversed(fixes.items()):
        if not source_fix.unsafe_reason:
            edits = [edit for edit in source_fix.edits if edit.location not in edited_locations]
            edited_locations |= {edit.location for edit in edits}
            fixes[diagnostic] = source_fix._replace(edits=edits)
    return fixes


def plan_deck_fixes(
    deck: Deck,
    compiled_cards: Sequence[CompiledCard],
    confirm_fix: Callable[[Diagnostic, SourceFix | None, str], bool],
    progress: ProgressCallback,
) -> None:
    """Run `plan_fixes` with `confirm_fix` on each card of `deck` that has findings."""
    pairs = zip(deck.cards, compiled_cards, strict=True)
    flagged_cards = [(card, compiled) for card, compiled in pairs if compiled.findings]
    compiler = EditCompiler(deck)
    for completed_count, (card, compiled) in enumerate(flagged_cards, 1):
        plan_fixes(card, compiled, deck.settings, compiler, confirm_fix)
        progress("Planning fixes", completed_count, len(flagged_cards))
    compiler.save_cache()
