import json

import pytest
import yaml

import deckproof
from tests.project import get_codes, get_fields

PREAMBLE = r"The gap is $G_i = \lambda_1 - \lambda_i$."
FIRST = ("Take eigenvalues $[7, 2, 1]$ . Total?", "It is $7+2+1=10$, a secret.")
SECOND = ("With the eigenvalues from 1.1, find $G_3$.", "$G_3 = 6$ and $EVR_1 = 70%$")


def render_sheet(title, level, exercise, solution):
    parts = [title, PREAMBLE]
    for number, name, (statement, answer) in ((1, "Recall", FIRST), (2, "Use", SECOND)):
        parts += level.format(number, name), exercise.format(f"{number}.1", statement)
        parts.append(solution.format(answer))
    return "\n\n".join(parts)


SHEETS = {
    "plain.txt": render_sheet(
        "Gaps", "Level {} — {}", "Exercise {}\n\n{}", "Recall Solution\n\n{}"
    ),
    "inline.txt": render_sheet("Gaps", "LEVEL {}: {}", "Exercise {}: {}", "Solution: {}"),
    "headings.md": render_sheet(
        "# Gaps", "## Level {} — {}", "### Exercise {}\n{}", "#### Solution\n{}"
    ),
    "bold.md": render_sheet("# Gaps", "## L{} - {}", "**Exercise {}.** {}", "**Solution.** {}"),
    "callouts.md": render_sheet(
        "# Gaps",
        "## Level {} — {}",
        "> [!question] Exercise {}\n> {}",
        "> [!recall]- Solution\n> {}",
    ),
    "details.md": render_sheet(
        "# Gaps",
        "## Level {} ({})",
        "### Exercise {}\n{}",
        "<details>\n<summary>Solution</summary>\n\n{}\n\n</details>",
    ),
    "sheet.json": json.dumps(
        {
            "title": "Gaps",
            "preamble": PREAMBLE,
            "levels": [
                {
                    "name": name,
                    "exercises": [{"number": number, "statement": front, "solution": back}],
                }
                for name, number, (front, back) in (
                    ("Recall", "1.1", FIRST),
                    ("Use", "2.1", SECOND),
                )
            ],
        }
    ),
}
SHEETS["sheet.yaml"] = yaml.safe_dump(json.loads(SHEETS["sheet.json"]), width=200)


@pytest.mark.parametrize("file", SHEETS)
def test_each_exercise_is_self_contained(project, file):
    report = deckproof.check(project.write_file(file, SHEETS[file]))
    assert (report.diagnostics, report.deck.name) == ([], "Gaps")
    assert [(card.content.front, card.content.back) for card in report.deck.cards] == [
        FIRST,
        SECOND,
    ]
    second_fields = get_fields(report.compiled_cards[1])
    assert "[7, 2, 1]" in second_fields["Context"]
    assert "secret" not in report.compiled_cards[1].fields
    assert "The gap is" in second_fields["Reminder"]
    assert (second_fields["Level"], second_fields["Citation"]) == (
        "Level 2 · Use",
        "Gaps · Exercise 2.1",
    )
    assert report.compiled_cards[1].tags == ("level::2_Use",)
    assert [claim.verdict for claim in report.compiled_cards[1].claims] == ["verified"] * 2


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("G_3 = 6", "G_3 = 5", ["wrong-number"]),
        ("from 1.1", "from 1.7", ["dead-reference"]),
        ("Total?", "Total, in 3.5 seconds, from 1.5 to 2.5?", []),
        ("a secret.", "a secret.\n\nFigure — the spectrum", ["missing-figure"]),
        ("The gap", r"$\oops$ The gap", ["unknown-macro"]),
    ],
)
def test_each_error_is_reported_once(project, old, new, expected):
    text = SHEETS["plain.txt"].replace(old, new)
    report = deckproof.check(project.write_file("s.txt", text))
    assert get_codes(report) == expected
    for diagnostic in report.diagnostics:
        assert new.split("\n")[-1] in diagnostic.location.excerpt


@pytest.mark.parametrize("file", SHEETS)
@pytest.mark.parametrize(
    ("old", "new", "expected_code", "expected_text"),
    [
        ("from 1.1", "from 1.7", "dead-reference", "1.7"),
        ("G_3 = 6", "G_3 = 5", "wrong-number", "5"),
        ("The gap is", "The gap ![](gone.png) is", "missing-file", "![](gone.png)"),
    ],
)
def test_every_format_locates_errors(project, file, old, new, expected_code, expected_text):
    path = project.write_file(file, SHEETS[file].replace(old, new))
    (diagnostic,) = deckproof.check(path).diagnostics
    assert (diagnostic.code, diagnostic.location.text) == (expected_code, expected_text)


def test_an_exercise_before_the_first_level_has_no_level(project):
    text = "Title\n\nExercise 1: a\nSolution: b\n\nLevel 3\n\nExercise 2: c\nSolution: d\n"
    cards = deckproof.check(project.write_file("sheet.txt", text)).deck.cards
    assert [(card.content.front, card.content.level) for card in cards] == [("a", ""), ("c", "3")]


def test_an_error_in_a_level_name_is_reported_once_at_its_line(project):
    text = SHEETS["plain.txt"].replace("— Use", "— U\x01se")
    (diagnostic,) = deckproof.check(project.write_file("sheet.txt", text)).diagnostics
    assert (diagnostic.code, diagnostic.location.text) == ("control-character", "Level 2 — U\x01se")


def test_levels_set_the_study_order(project):
    levels = (("c", 10), ("a", 2), ("b", 2))
    report = project.write_cards(
        *({"front": front, "back": "A", "level": level} for front, level in levels)
    ).check()
    assert [card.content.front for card in report.deck.cards] == ["a", "b", "c"]
