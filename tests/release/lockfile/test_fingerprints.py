"""These digests are part of the lock format: changing one updates every learner's note type."""

from deckproof.core.note_types import NoteField, NoteType, Template
from deckproof.release.lockfile import fingerprints

FIELDS = (NoteField("Word", "front", -7, (("rtl", True), ("size", 9))), NoteField("Sinn's"))
READ = Template("Read", '<b class="é">{{Word}}</b>\n', "it's \\(x\\)", 5, (("bfont", "Noto"),))
HEAR = Template("Hear", "{{Sinn's}}", "")


def test_custom_type_fingerprint_is_stable():
    minimal = NoteType("Words", FIELDS[1:], (HEAR,))
    full = NoteType("Words", FIELDS, (READ, HEAR), ".card {}", settings=(("sortf", 1),))
    assert [fingerprints.hash_custom_type(minimal), fingerprints.hash_custom_type(full)] == [
        "pngs656ko7an4wso",
        "hv4shq6sjnjh4vei",
    ]


def test_built_in_type_fingerprint_is_stable():
    types = {
        "basic": NoteType("basic", FIELDS, (READ, HEAR), ".card {}"),
        "cloze": NoteType("cloze", FIELDS, (HEAR,), ".card {}", is_cloze=True),
    }
    assert fingerprints.hash_built_in_types("Deck", types) == "itzqak3bkicnk77a"


def test_cloze_digest_is_stable():
    assert fingerprints.hash_cloze_texts({"1": "Oslo"}) == {"1": "imkszsl7"}
