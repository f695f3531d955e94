"""A card keeps its note and its reviews when a lock has an earlier reading of its source."""

import pytest


@pytest.mark.parametrize(
    ("earlier_card", "text", "expected_text"),
    [
        (("Formula:", "m/V"), "#flashcards\n## Density\nFormula:\n?\nm/V", "Density"),
        (("Formula:", "m/V"), "## Density\nFormula: #card\nm/V", "Density"),
        (("Sides?", "Four"), "## Sides? #card\nFour\n\nAll are equal.", "All are equal"),
        (
            ("Bow?", "proa\n\nT: stern\nD: The rear."),
            "Q: Bow?\nA: proa\n\nT: stern\nD: The rear.",
            "Term",
        ),
    ],
)
def test_card_keeps_its_note(project, learner, clock, earlier_card, text, expected_text):
    learner.import_package(project.write_cards(earlier_card).build())
    learner.review_all_cards()
    history, note_id = learner.get_review_history(), learner.find_note("").id
    (project.root / "source" / "cards.json").unlink()
    project.write_file("source/cards.md", text)
    clock(0)
    log = learner.import_package(project.build())
    assert [note.id.nid for note in log.updated] == [note_id]
    assert learner.get_review_history() == history
    assert any(expected_text in "".join(note.fields) for note in learner.find_notes())


@pytest.mark.parametrize("back", ["> [!note] Oceans\n> Five", r"\\(x\\)"])
def test_note_that_shipped_as_raw_text_is_updated(project, learner, clock, monkeypatch, back):
    with monkeypatch.context() as patch:
        patch.setattr("deckproof.markup.field._find_rendering_changes", lambda _: ())
        learner.import_package(project.write_cards(("Q", back)).build())
    clock(0)
    log = learner.import_package(project.build())
    assert (len(log.updated), len(log.new)) == (1, 0)
