"""Renders the release notes for learners: corrections first, then the steps to take."""

import re
from collections.abc import Iterable, Iterator

from deckproof.markup.plain_text import to_plain_text, truncate_text
from deckproof.release.build_plan import BuildPlan
from deckproof.release.changelog.changes import get_released_changes
from deckproof.release.description import build_retired_search
from deckproof.release.lockfile.model import Lock, NoteChange

# This limit does not apply to corrections.
_MAX_LISTED_NOTES = 200
_IMPORT_SECTION = """\
## How to import

In Anki, choose File > Import, pick `{file}` and keep the default options. Your review history \
stays. Notes that did not change keep your tags and edits; a changed note is replaced whole.

If you edited or tagged a note after this release was made, Anki skips its fix. To take it anyway, \
set "Update notes" to "Always", which also resets every other note that you have edited or tagged.\
"""
_RETIRED_SECTION = """\
## Retired notes

Anki never deletes a note on import. Whichever version you had, this search in Browse finds \
exactly the notes that are no longer in the deck. Suspend or delete them.

```
{search}
```"""
# Only characters that Markdown would interpret, because the notes are also read as plain text.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[$~]|(?<![^\W_])_|_(?![^\W_])|^[#>]|^[-+](?=\s)")


def render_release_notes(plan: BuildPlan, file_name: str, sha256: str) -> str:
    """Return Markdown for the latest release of `plan`, whose package is `file_name`."""
    changes, macros = get_released_changes(plan), plan.deck.settings.macros
    blocks = [f"# {_escape_markdown(plan.lock.header.name)} {plan.lock.releases[-1].version}"]
    if changes.since is None:
        blocks.append(f"The first release: {len(plan.notes):,} notes.")
    else:
        counts = f"{len(changes.added)} added, {len(changes.changed)} changed"
        style = " The cards' look changed." if changes.style_changed else ""
        blocks.append(
            f"Notes since {changes.since}: {counts}, {len(changes.retired)} retired.{style}"
        )
    corrections = [_render_change(change) for change in changes.details if change.is_correction]
    blocks += _render_section("## Corrections", corrections)
    blocks += _render_section("## Before you import", _render_items(changes.caveats))
    blocks.append(_IMPORT_SECTION.format(file=file_name))
    if earlier_sections := list(_render_earlier_releases(plan.lock)):
        blocks += "## If you skipped a release", *earlier_sections
    if changes.since:
        added, retired = (
            [
                truncate_text(to_plain_text(front, macros), 100)
                for front in fronts[:_MAX_LISTED_NOTES]
            ]
            for fronts in (changes.added, changes.retired)
        )
        edits = [change for change in changes.details if not change.is_correction]
        changed = list(map(_render_change, edits[:_MAX_LISTED_NOTES]))
        blocks += _render_section("## Added", _render_items(added), len(changes.added))
        blocks += _render_section("## Changed", changed, len(edits))
        blocks += _render_section("## Retired", _render_items(retired), len(changes.retired))
    blocks.append(f"SHA-256: `{sha256}`")
    if search := build_retired_search(plan):
        blocks.append(_RETIRED_SECTION.format(search=search))
    return "\n\n".join(blocks) + "\n"


def _render_earlier_releases(lock: Lock) -> Iterator[str]:
    """Yield the corrections and caveats of each release before the latest, newest first."""
    for release in reversed(lock.releases[:-1]):
        items = [_render_change(item) for item in lock.changes if item.version == release.version]
        title = f"### If your copy is older than {release.version}"
        yield from _render_section(title, items + _render_items(release.caveats))


def _render_section(title: str, items: list[str], total_count: int = 0) -> list[str]:
    if total_count > len(items):
        items = [*items, f"- and {total_count - len(items):,} more"]
    return [title, "\n".join(items)] if items else []


def _render_items(texts: Iterable[str]) -> list[str]:
    return [f"- {_escape_markdown(text)}" for text in texts]


def _render_change(change: NoteChange) -> str:
    lines = [f"- {_escape_markdown(change.question)}"]
    for old, new in change.edits:
        lines.append(f"  - {_escape_markdown(old)} → {_escape_markdown(new) or '(removed)'}")
    if change.erratum:
        lines.append(f"  - {_escape_markdown(change.erratum)}")
    return "\n".join(lines)


def _escape_markdown(text: str) -> str:
    text = re.sub(r"<(?! )", "&lt;", re.sub(r"&(?! )", "&amp;", text))
    text = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)
    return re.sub(r"^(\d+)([.)]\s)", r"\1\\\2", text)  # would start a numbered list
