import re

import pytest

import deckproof
from deckproof.figures.kinds import FIGURE_KINDS
from deckproof.readers.keys import CARD_KEYS, SETTINGS_KEYS
from scripts import reference
from tests.project import REPOSITORY


def read_page(name):
    return (REPOSITORY / "docs" / name).read_text("utf-8")


FORMAT_PAGES = read_page("sources.md") + read_page("markdown.md")
EXAMPLES = dict(re.findall(r"^```\w+ (\S+)\n(.*?)^```", FORMAT_PAGES, re.S | re.M))
SETTINGS_EXAMPLE = EXAMPLES.pop("deck.yaml")


@pytest.mark.parametrize("file", EXAMPLES)
def test_each_format_example_builds_the_same_note(project, learner, file):
    project.write_file("source/deck.yaml", SETTINGS_EXAMPLE)
    project.write_file(f"source/{file}", EXAMPLES[file])
    report = deckproof.build(project.root)
    assert report.diagnostics == []
    learner.import_package(report.written[0])
    assert learner.find_notes()[0].fields[:2] == ["What is a quarter?", r"\(\frac{1}{4}=0.25\)"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("sources.md", [*CARD_KEYS.by_name, *SETTINGS_KEYS.by_name]),
        (
            "figures.md",
            [*FIGURE_KINDS, *(key for kind in FIGURE_KINDS.values() for key in kind.keys.by_name)],
        ),
    ],
)
def test_every_key_is_documented(name, words):
    assert set(words) - set(re.findall(r"\w+", read_page(name))) == set()


@pytest.mark.parametrize("name", reference.PAGES)
def test_generated_pages_are_current(name):
    assert read_page(name) == reference.PAGES[name](), "run: python -m scripts.reference"
