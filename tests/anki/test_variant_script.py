"""The script that selects a variant, in Anki's reviewer in a browser."""

import re

import pytest

from tests.reviewer import Reviewer

CARD = {"front": r"A=\val{a}", "back": r"B=\val{a}", "vary": {"a": [1, 2, 3, 4]}}
BLOCK_STORE = "Object.defineProperty(window, '%s', {get() { throw Error() }});"


@pytest.mark.parametrize(
    ("init_script", "does_vary"),
    [
        ("sessionStorage.clear()", True),
        ("localStorage.clear()", True),
        (BLOCK_STORE % "sessionStorage", True),
        (BLOCK_STORE % "localStorage", True),
        (BLOCK_STORE % "sessionStorage" + BLOCK_STORE % "localStorage", False),
    ],
)
def test_back_shows_the_variant_of_the_front(project, learner, browser, init_script, does_vary):
    learner.import_package(project.write_cards(CARD).build())
    (card,), values = learner.get_cards(), []
    with browser.new_page() as page:
        page.add_init_script(init_script)
        reviewer = Reviewer(page, learner.col.media.dir(), reload_each_side=True)
        for _ in range(2):
            front = reviewer.show_side(card.question(), is_answer=False).inner_text()
            values += re.findall(r"A=(\d)", front)
            back = reviewer.show_side(card.answer(), is_answer=True).inner_text()
            assert re.findall(r"[AB]=(\d)", back) == values[-1:] * 2
    assert (values[0] != values[1]) == does_vary
