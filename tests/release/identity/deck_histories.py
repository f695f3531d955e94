"""Measures identity matching on the edits that people made to decks in git repositories.

`python -m tests.release.identity.deck_histories GIT_DIRECTORY...` replays every commit that
modifies a CrowdAnki export. The matcher sees only the first two fields of each note; the GUIDs that
Anki assigned determine the correct match.
"""

import json
import subprocess
import sys
from collections import Counter

from msgspec.structs import replace

from deckproof.anki.templates import CLOZE_OPENER
from deckproof.core.model import CardContent
from deckproof.release.build_plan import create_text_entry
from deckproof.release.identity.matching import NoteMatcher
from deckproof.release.identity.questions import Answers
from deckproof.release.lockfile.ids import compute_digest
from deckproof.release.lockfile.model import Header, Lock


def read_git_output(directory, *arguments):
    return subprocess.run(["git", "-C", directory, *arguments], capture_output=True).stdout


def iter_entries(deck):
    """Yield an entry for each note of the CrowdAnki `deck` and of its subdecks."""
    for note in deck["notes"]:
        front, back, *_ = *note["fields"], ""
        kind = "cloze" if CLOZE_OPENER.search(front) else "basic"
        entry = create_text_entry(CardContent(front, back), kind)
        yield replace(entry, guid=note["guid"], fingerprint=compute_digest(front, back))
    for child in deck.get("children", ()):
        yield from iter_entries(child)


def iter_revisions(directory):
    """Yield the notes before and after each change to an export, by GUID."""
    options = "--format= --raw --no-abbrev --no-merges --diff-filter=M -- *.json".split()
    for line in read_git_output(directory, "log", *options).decode().splitlines():
        blobs = (read_git_output(directory, "show", blob_id) for blob_id in line.split()[2:4])
        try:
            yield [{entry.guid: entry for entry in iter_entries(json.loads(b))} for b in blobs]
        except ValueError, KeyError, TypeError:
            continue  # not an export, or committed with a syntax error


def count_outcomes(old, new):
    """Return the count of each outcome for the edited and the added notes of `new`."""
    cards = [replace(entry, guid="") for entry in new.values()]
    lock = Lock(Header(2, "", ""), entries=tuple(old.values()))
    matcher = NoteMatcher(cards, lock, Answers(), [(0,)] * len(cards))
    questioned = {match.candidate.card_index for match in matcher.ambiguous}
    counts = Counter()
    for index, (guid, card) in enumerate(new.items()):
        previous, match = old.get(guid), matcher.matches.get(index)
        if previous and (previous.fingerprint == card.fingerprint or previous.kind != card.kind):
            continue
        if index in questioned:
            outcome = "question"
        elif not match:
            outcome = "new note"
        else:
            outcome = "own note" if match.guid == guid else "other note"
            # The author deleted and re-created the note, or has two copies of it.
            if match.guid != guid and match.fingerprint == card.fingerprint:
                continue
        counts[f"{'edited' if previous else 'added'}: {outcome}"] += 1
    return counts


if __name__ == "__main__":
    total = Counter()
    for directory in sys.argv[1:]:
        counts = sum((count_outcomes(*pair) for pair in iter_revisions(directory)), Counter())
        print(directory, dict(sorted(counts.items())), flush=True)
        total += counts
    print("total", dict(sorted(total.items())))
