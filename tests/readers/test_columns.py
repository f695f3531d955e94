"""Column assignment, and the --front and --back options in every format."""

import pytest

import deckproof
from deckproof.readers.columns import assign_columns
from tests.project import get_codes

NAMED_COLUMN_FILES = {
    "a.csv": "Planet,Moon\nMars,Phobos",
    "a.json": '[{"Planet": "Mars", "Moon": "Phobos"}]',
    "a.md": "## Space\n| Planet | Moon |\n|-|-|\n| Mars | Phobos |",
    "a.txt": "Planet - Moon\nMars - Phobos",
    "export.txt": "#separator:comma\n#columns:Planet,Moon\nMars,Phobos",
}
POSITIONAL_COLUMN_FILES = {
    "a.csv": "Mars,Phobos",
    "a.json": '[["Mars", "Phobos"]]',
    "a.yaml": "Mars: Phobos\nEarth: Luna",
    "a.md": "| Term | Definition |\n|-|-|\n| Mars | Phobos |",
    "a.txt": "Mars - Phobos",
    "export.txt": "#separator:comma\nMars,Phobos",
}


def read_first_card_sides(path, **selection):
    report = deckproof.check(path, **selection)
    assert report.diagnostics == []
    return report.deck.cards[0].content[:2]


@pytest.mark.parametrize("selection", [{"front": "moon", "back": "Planet"}, {"front": "Moon"}])
@pytest.mark.parametrize("file", NAMED_COLUMN_FILES)
def test_side_is_selected_by_name(project, file, selection):
    assert read_first_card_sides(
        project.write_file(file, NAMED_COLUMN_FILES[file]), **selection
    ) == ("Phobos", "Mars")


@pytest.mark.parametrize("selection", [{"front": "2", "back": "1"}, {"front": "2"}, {"back": "1"}])
@pytest.mark.parametrize("file", POSITIONAL_COLUMN_FILES)
def test_side_is_selected_by_number(project, file, selection):
    assert read_first_card_sides(
        project.write_file(file, POSITIONAL_COLUMN_FILES[file]), **selection
    ) == ("Phobos", "Mars")


@pytest.mark.parametrize(
    ("front", "back", "code"),
    [
        ("2", "9", "unknown-key"),
        ("0", "", "unknown-key"),
        ("Star", "", "unknown-key"),
        ("1", "1", "bad-value"),
    ],
)
@pytest.mark.parametrize("file", POSITIONAL_COLUMN_FILES)
def test_unsatisfiable_selection_is_an_error(project, file, front, back, code):
    path = project.write_file(file, POSITIONAL_COLUMN_FILES[file])
    assert get_codes(deckproof.check(path, front=front, back=back)) == [code]


def test_file_without_columns_rejects_the_options_but_ignores_the_setting(project):
    project.write_file("source/deck.yaml", "columns: {front: Planet, back: Moon}")
    path = project.write_file("source/a.md", "Q: One?\nA: 1")
    assert get_codes(deckproof.check(path, front="back", back="front")) == ["unknown-key"]
    assert read_first_card_sides(path) == ("One?", "1")


@pytest.mark.parametrize(
    ("candidates", "fixed_indices", "back_follows_front", "expected"),
    [
        ({0: "back", 1: "front", 2: "front"}, {}, False, {"front": 1, "back": 0}),
        ({0: "front", 1: "back", 2: ""}, {"front": 1}, False, {"front": 1, "back": 0}),
        ({0: "tags", 2: "", 1: ""}, {}, False, {"tags": 0, "front": 2, "back": 1}),
        ({0: "", 1: "front", 2: ""}, {}, False, {"front": 1, "back": 0}),
        ({0: "", 1: "front", 2: ""}, {}, True, {"front": 1, "back": 2}),
        ({0: ""}, {}, False, {"front": 0}),
    ],
)
def test_assignment_uses_fixed_indices_then_headings_then_order(
    candidates, fixed_indices, back_follows_front, expected
):
    indices = assign_columns(candidates, fixed_indices, back_follows_front=back_follows_front)
    assert indices == expected
