"""The locks of `adopt` and `relock`: finds a deck's note types, name and version in a package."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from deckproof.anki.built_in import BUILT_IN_FIELDS, BUILT_IN_TYPES, get_type_name_prefix
from deckproof.anki.collection import Collection, read_collection
from deckproof.compiler.compiled import CompiledCard
from deckproof.core.diagnostics import DiagnosticError, InputError, Location
from deckproof.core.model import Deck
from deckproof.release.build_plan import create_build_plan
from deckproof.release.description import parse_version
from deckproof.release.identity.questions import Answers
from deckproof.release.lock_builder import LockBuilder
from deckproof.release.lockfile.model import ADOPTED_VERSION, Lock

_PACKAGE_HINT = "use the latest package that learners have"


def create_adopted_lock(
    path: Path, package: Collection, deck: Deck, compiled: Sequence[CompiledCard]
) -> Lock:
    """Return the lock for `deck`, whose sources were just written from `package` at `path`."""
    kinds = {note_type.id: kind for kind, note_type in deck.settings.types.items()}
    builder = LockBuilder(path, package, deck, compiled, kinds, deck.name or deck.directory_name)
    return builder.build_released_lock(ADOPTED_VERSION)


def recover_lock(path: Path, deck: Deck, compiled: Sequence[CompiledCard]) -> Lock:
    """Return a replacement for the lost lock of `deck`, reconstructed from the package `path`."""
    if deck.lock_path.exists():
        message = f"{deck.lock_path.name} exists, and has more information than a package"
        raise InputError("lock-exists", message, "if it is wrong or damaged, move it first")
    try:
        return _rebuild_lock(path, deck, compiled)
    except InputError as error:
        raise DiagnosticError(error.to_diagnostic(Location(path.as_posix()))) from None


def read_released_lock(
    path: Path, deck: Deck, compiled: Sequence[CompiledCard], lock: Lock
) -> Lock | None:
    """Return the lock as of the package `path`, if that is a release with note types of `lock`."""
    package = read_collection(path)
    type_ids = {note.type_id for note in package.notes} & package.types.keys()
    current_kinds = {*BUILT_IN_TYPES, *deck.settings.types}
    kinds = {t.id: t.kind for t in lock.types if t.id in type_ids and t.kind in current_kinds}
    if not kinds:
        return None
    name = _find_deck_name(package, deck, kinds)
    description = _get_description(package, deck, name)
    version, has_unreleased_changes = parse_version(description)
    if not version or has_unreleased_changes:
        return None
    builder = LockBuilder(path, package, deck, compiled, kinds, name)
    return builder.build_released_lock(version, description)


def _get_description(package: Collection, deck: Deck, name: str) -> str:
    """Return the description in `package` that has the footer of `deck`, which is named `name`."""
    if deck.settings.has_top_deck:
        return package.descriptions.get(name, "")
    return "".join(package.descriptions.values())


def _rebuild_lock(path: Path, deck: Deck, compiled: Sequence[CompiledCard]) -> Lock:
    package = read_collection(path)
    kinds = _match_note_types(package, deck)
    name = _find_deck_name(package, deck, kinds)
    builder = LockBuilder(path, package, deck, compiled, kinds, name)
    is_adopted = any(note_type.id in kinds for note_type in deck.settings.types.values())
    if not is_adopted and not builder.has_shared_text():
        raise InputError("wrong-package", f"{path.name} has no card of this deck", _PACKAGE_HINT)
    description = _get_description(package, deck, name)
    version, has_unreleased_changes = parse_version(description)
    if not version and not is_adopted:
        return builder.build_lock()
    lock = builder.build_released_lock(version or ADOPTED_VERSION, description)
    if not version or has_unreleased_changes:
        return lock
    # If the sources still equal the release, record its digest so that it can be rebuilt.
    plan = create_build_plan(deck, compiled, lock, Answers(), restamp=False)
    if plan.dropped or any(note.entry.is_added or note.entry.is_changed for note in plan.notes):
        return lock
    return replace(lock, releases=(replace(lock.releases[0], content_digest=plan.content_digest),))


def _match_note_types(package: Collection, deck: Deck) -> dict[int, str]:
    """Return the kind of each note type of `deck` that `package` uses, by its id there."""
    # A custom type that declares no id had one only in the lock, so it is matched by name.
    custom = {declared.id or declared.name: kind for kind, declared in deck.settings.types.items()}
    used = dict.fromkeys(note.type_id for note in package.notes if note.type_id in package.types)
    kinds = {}
    for type_id in used:
        stored = package.types[type_id]
        if kind := custom.get(type_id) or custom.get(stored.name):
            kinds[type_id] = kind
        elif stored.field_names == BUILT_IN_FIELDS:
            kinds[type_id] = "cloze" if stored.is_cloze else "basic"
    if len(kinds) < len(used) and (missing := set(custom.values()) - set(kinds.values())):
        message = f"this package has no note type `{deck.settings.types[min(missing)].name}`"
        hint = "give each note type the name or the `id` that it has in the package"
        raise InputError("wrong-package", message, hint)
    if not kinds or len(set(kinds.values())) < len(kinds):
        message = "this package does not contain exactly one deck built by deckproof"
        raise InputError("wrong-package", message, _PACKAGE_HINT)
    return kinds


def _find_deck_name(package: Collection, deck: Deck, kinds: dict[int, str]) -> str:
    """Return the name that `deck` has in `package`, which may predate a rename."""
    current_name = deck.name or deck.directory_name
    if not deck.settings.has_top_deck:
        return current_name
    type_names = [package.types[key].name for key, kind in kinds.items() if kind in BUILT_IN_TYPES]
    for name in package.descriptions:
        if any(type_name.startswith(get_type_name_prefix(name)) for type_name in type_names):
            return name
    first_deck = next(note.deck for note in package.notes if note.type_id in kinds)
    if not first_deck or f"{first_deck}::".startswith(f"{current_name}::"):
        return current_name
    return first_deck.partition("::")[0]
