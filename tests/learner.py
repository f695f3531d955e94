"""A learner's collection, backed by Anki's engine."""

import html
import re
import time

from anki.collection import Collection, ImportAnkiPackageOptions, ImportAnkiPackageRequest
from anki.import_export_pb2 import IMPORT_ANKI_PACKAGE_UPDATE_CONDITION_ALWAYS as ALWAYS


class Learner:
    def __init__(self, directory):
        directory.mkdir(parents=True)
        self.col = Collection(str(directory / "collection.anki2"))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.col.close()

    def import_package(self, package, always=False):
        options = ImportAnkiPackageOptions(update_notes=ALWAYS) if always else None
        request = ImportAnkiPackageRequest(package_path=str(package), options=options)
        log = self.col.import_anki_package(request).log
        assert not log.conflicting
        self.col.models._clear_cache()
        return log

    def find_notes(self, search=""):
        return [self.col.get_note(id_) for id_ in sorted(self.col.find_notes(search))]

    def find_note(self, search):
        (note,) = self.find_notes(search)
        return note

    def get_cards(self):
        """Return all cards, sorted by `due` and ordinal."""
        cards = map(self.col.get_card, self.col.find_cards(""))
        return sorted(cards, key=lambda card: (card.due, card.ord))

    def get_deck_names(self):
        return [deck.name for deck in self.col.decks.all_names_and_ids() if deck.name != "Default"]

    def get_retired_notes_query(self, deck="Deck"):
        match = re.search(r"<code[^>]*>(.*)</code>", self.col.decks.by_name(deck)["desc"])
        return match and html.unescape(match[1])

    def review_all_cards(self):
        for card in self.get_cards():
            card.start_timer()
            self.col.sched.answerCard(card, 4)

    def get_review_history(self):
        """Return the set of review log rows, each joined with its card's schedule."""
        rows = self.col.db.all(
            "select c.id, c.nid, c.ivl, c.due, c.reps, r.id from cards c"
            " join revlog r on r.cid = c.id"
        )
        return set(map(tuple, rows))

    def tag_note(self, note, tag="mine"):
        note.add_tag(tag)
        self.col.update_note(note)
        # Anki's engine ignores the patched `time.time`.
        self.col.db.execute("update notes set mod = ? where id = ?", int(time.time()), note.id)

    def assert_integrity(self):
        assert self.col.fix_integrity()[1]
        media = self.col.media.check()
        assert (list(media.missing), list(media.unused)) == ([], [])
