"""`init` and `adopt` create a project without affecting a deck that is already there."""

import pytest

import deckproof
from deckproof.commands.init import init_project
from tests.project import get_codes


def test_starter_has_no_unchecked_claim_or_unproved_answer(tmp_path):
    init_project(tmp_path)
    report = deckproof.check(tmp_path)
    assert {claim.verdict for claim in report.claims} == {"verified"}
    assert {answer.status for answer in report.answers} == {"proved", "consistent"}


@pytest.mark.parametrize("is_built", [True, False])
def test_project_is_not_created_over_an_in_place_deck(project, is_built):
    package = project.write_cards(("Q", "A")).build()
    vault = project.write_file("vault/a.md", "Q: Mine\nA: Yes").parent
    if is_built:
        assert deckproof.build(vault).ok
    else:
        project.write_file("vault/.obsidian/app.json", "{}")
    files = project.read_files()
    result = project.run_cli("init", "vault")
    assert (result.returncode, "builds in place" in result.stderr) == (1, True)
    assert get_codes(deckproof.adopt(package, vault)) == ["bad-output"]
    assert project.read_files() == files
