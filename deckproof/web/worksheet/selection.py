"""Chooses a worksheet's questions, and the variant of each in every version."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from deckproof.anki.names import normalize_tags, split_deck_name
from deckproof.anki.templates import CLOZE_OPENER
from deckproof.compiler.compiled import CompiledCard
from deckproof.core.diagnostics import InputError, find_closest_match
from deckproof.core.model import Card, Deck
from deckproof.web.cards.renderer import get_deck_names, get_variant_fields

_MAX_TOTAL_QUESTIONS = 10_000


class SheetOptions(NamedTuple):
    """The options of the `worksheet` command. An empty `deck` or `tag` selects every card."""

    deck: str
    tag: str
    # The number of questions; None for every selected card.
    question_count: int | None
    version_count: int
    seed: int


class Question(NamedTuple):
    """A note on the sheet. Only one of its cards is asked, since each reveals the others."""

    card: Card
    note: CompiledCard
    deck_name: str
    # An index into the note's cards.
    card_index: int
    # The joined fields of the variant in each version.
    version_fields: list[str]
    variant_count: int


def select_questions(
    name: str, deck: Deck, notes: Sequence[CompiledCard], options: SheetOptions
) -> list[Question]:
    """Return the questions in study order, from the compiled `notes` of `deck`, called `name`.

    Raise `InputError` if `options` selects no card, fewer than it asks for, or too many.
    """
    deck_names, random = get_deck_names(name, deck), Random(options.seed)
    indexes = set(range(len(notes)))
    if options.deck:
        paths = [_list_deck_paths(card, n) for card, n in zip(deck.cards, deck_names, strict=True)]
        indexes &= _match_paths("deck", "::".join(split_deck_name(options.deck)), paths)
    if options.tag:
        tag = "".join(normalize_tags((options.tag,)))
        indexes &= _match_paths("tag", tag, [note.tags for note in notes])
    if not indexes:
        message = f"no card in the deck `{options.deck}` has the tag `{options.tag}`"
        raise InputError("no-cards", message, "omit --deck or --tag")
    count = options.question_count or len(indexes)
    if len(indexes) < count:
        message = f"--count is {count:,}, but the selection has only {len(indexes):,}"
        raise InputError("no-cards", message, "lower --count, or widen --deck and --tag")
    if (total := count * options.version_count) > _MAX_TOTAL_QUESTIONS:
        message = f"{total:,} questions in total exceed the limit of {_MAX_TOTAL_QUESTIONS:,}"
        raise InputError("limit", message, "lower --count or --versions")
    candidates = random.sample(sorted(indexes), len(indexes))
    if options.version_count > 1:
        # Only a varied card makes the versions differ.
        candidates.sort(
            key=lambda index: -min(max(len(notes[index].variants), 1), options.version_count)
        )
    return [
        _create_question(deck.cards[index], notes[index], deck_names[index], options)
        for index in sorted(candidates[:count])
    ]


def _list_deck_paths(card: Card, deck_name: str) -> list[str]:
    """Return the names that select `card`: its deck in Anki, and each suffix of its subdeck."""
    return [deck_name, *("::".join(card.subdeck[start:]) for start in range(len(card.subdeck)))]


def _match_paths(kind: str, query: str, paths: Sequence[Sequence[str]]) -> set[int]:
    """Return the indexes in `paths` that have `query` or a `::` descendant, ignoring case."""
    prefix = f"{query}::".casefold()
    indexes = {
        index
        for index, names in enumerate(paths)
        if any(f"{name}::".casefold().startswith(prefix) for name in names)
    }
    if not indexes:
        closest = find_closest_match(query, {name for names in paths for name in names})
        hint = f"did you mean {closest}?" if closest else f"`deckproof preview` lists every {kind}"
        raise InputError("no-cards", f"no card has the {kind} `{query}`", hint)
    return indexes


def _create_question(
    card: Card, note: CompiledCard, deck_name: str, options: SheetOptions
) -> Question:
    # Seeded for each note, so that its variants do not depend on the other questions.
    random = Random(f"{options.seed} {note.fingerprint}")
    # A later template usually reverses the first, and its question is the solution.
    card_index = random.randrange(len(note.ordinals)) if CLOZE_OPENER.search(note.fields) else 0
    variants = get_variant_fields(note)
    fields: list[str] = []
    # No variant is repeated until every one has been used.
    while len(fields) < options.version_count:
        fields += random.sample(variants, len(variants))
    return Question(
        card, note, deck_name, card_index, fields[: options.version_count], len(variants)
    )
