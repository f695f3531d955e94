"""The footer of a deck's description: its version, and the Anki search for its retired notes.

`relock` parses the footer, so its text is part of the package format.
"""

import html
import re
from itertools import batched

from deckproof.anki.built_in import ID_FIELD
from deckproof.release.build_plan import BuildPlan
from deckproof.release.lockfile.model import ADOPTED_VERSION

# Anki rejects a search with a thousand ORs, and a regular expression with thousands of GUIDs.
_GUIDS_PER_PATTERN = 500
_VERSION = re.compile(r"Version ([\w.+-]+)(, with unreleased changes)?</p>")
_GUID_TERM = re.compile(r":re:\^\(([a-z2-7|]+)\)")
_NOTE_ID_TERM = re.compile(r"\(mid:(-?\d{1,19}) nid:(\d{1,18}(?:,\d{1,18})*)\)")


def render_footer(plan: BuildPlan) -> str:
    """Return the HTML to append to the description of the top deck of `plan`."""
    labels, releases = [plan.deck.exam_code], plan.lock.releases
    if releases and (latest := releases[-1]).version != ADOPTED_VERSION:
        suffix = "" if latest.content_digest == plan.content_digest else ", with unreleased changes"
        labels.append(f"Version {latest.version}{suffix}")
    footer = f"<p>{html.escape(' · '.join(filter(None, labels)))}</p>" if any(labels) else ""
    if search := build_retired_search(plan):
        footer += (
            "<p>If you had an earlier version, search for this in Browse, then suspend or delete"
            " the retired notes that it finds:<br>"
            f'<code style="word-break: break-all">{search}</code></p>'
        )
    return footer


def build_retired_search(plan: BuildPlan) -> str:
    """Return an Anki search for the notes that were ever released and are not in `plan`, or ""."""
    guids = [_escape_guid(entry.guid) for entry in plan.retired if not entry.note_id]
    patterns = map("|".join, batched(guids, _GUIDS_PER_PATTERN, strict=False))
    terms = [f'"{ID_FIELD}:re:^({pattern})$"' for pattern in patterns]
    # A custom type has no GUID field, but Anki preserves a note's id on import.
    for note_type in plan.lock.types:
        entries = (entry for entry in plan.retired if entry.kind == note_type.kind)
        if note_ids := ",".join(str(entry.note_id) for entry in entries if entry.note_id):
            terms.append(f"(mid:{note_type.id} nid:{note_ids})")
    return " OR ".join(terms)


def _escape_guid(guid: str) -> str:
    return "".join(char if char.isalnum() else f"\\x{{{ord(char):x}}}" for char in guid)


def parse_version(description: str) -> tuple[str, bool]:
    """Return the version in `description` or "", and whether it has unreleased changes."""
    # The last match is used, because an adopted description may contain an older footer.
    version, suffix = next(reversed(_VERSION.findall(description)), ("", ""))
    return version, bool(suffix)


def parse_retired_search(description: str) -> tuple[set[str], dict[str, set[int]]]:
    """Return the retired GUIDs in `description`, and the retired note ids by note type id."""
    guids = {guid for term in _GUID_TERM.findall(description) for guid in term.split("|") if guid}
    terms = _NOTE_ID_TERM.findall(description)
    return guids, {type_id: set(map(int, note_ids.split(","))) for type_id, note_ids in terms}
