"""The lock, `deck.accepted` and package that an earlier version wrote must remain valid."""

import re
import shutil
from pathlib import Path

import pytest

import deckproof
from tests.project import Project, get_codes

FIXTURE_DIRECTORY = Path(__file__).with_name("format2")
RELEASED_PACKAGE = FIXTURE_DIRECTORY / "Arithmetic-1.0.apkg"
ACCEPTED_COUNT = 5
NOTE_COUNT = 10


@pytest.fixture
def released_project(tmp_path):
    project = Project(tmp_path / "released")
    shutil.copytree(FIXTURE_DIRECTORY, project.root, dirs_exist_ok=True)
    return project


def replace_in_source(project, file_name, pattern, replacement):
    path = project.root / "source" / file_name
    text, match_count = re.subn(pattern, replacement, path.read_text("utf-8"))
    assert match_count
    path.write_text(text, "utf-8")


def read_collection_state(learner):
    notes = learner.col.db.all("select id, guid, mid, mod, tags, flds from notes")
    note_types = learner.col.db.all("select id, name from notetypes")
    return notes, note_types, learner.get_review_history()


def test_accepted_findings_stay_accepted(released_project):
    report = released_project.check(strict=True)
    assert (get_codes(report), len(report.accepted)) == ([], ACCEPTED_COUNT)


@pytest.mark.parametrize("message_column", ["\tanother wording", ""])
def test_entries_match_without_their_message(released_project, message_column):
    replace_in_source(released_project, "deck.accepted", r"\t[^\t\n]*(?=\n)", message_column)
    report = released_project.check(strict=True)
    assert (get_codes(report), len(report.accepted)) == ([], ACCEPTED_COUNT)


def test_changed_text_is_reported_again(released_project):
    replace_in_source(released_project, "cards.yaml", "= 48", "= 49")
    assert [item.location.text for item in released_project.check().diagnostics] == ["49"]


def test_one_entry_accepts_one_finding(released_project):
    replace_in_source(released_project, "deck.accepted", r".*3 \+ 3.*\n", "")
    assert get_codes(released_project.check()) == ["wrong-number"]


def test_new_finding_is_reported_when_accepted_ones_share_its_key(released_project):
    assert deckproof.accept(released_project.root).ok
    replace_in_source(released_project, "cards.yaml", r"back: 2 \+ 2", "back: 4 + 4 = 5, and 2 + 2")
    (diagnostic,) = released_project.check().diagnostics
    assert "4 + 4" in diagnostic.message


@pytest.mark.parametrize("version", [None, "1.1"])
def test_build_changes_no_note(released_project, learner, version):
    assert len(learner.import_package(RELEASED_PACKAGE).new) == NOTE_COUNT
    learner.review_all_cards()
    expected_state = read_collection_state(learner)
    log = learner.import_package(released_project.build(version=version))
    assert (len(log.new), len(log.updated), len(log.duplicate)) == (0, 0, NOTE_COUNT)
    assert read_collection_state(learner) == expected_state
    learner.assert_integrity()


def test_build_changes_only_the_built_in_types_in_the_lock(released_project):
    # Their templates have the current script for variants.
    def read_other_records():
        lines = released_project.lock.read_bytes().splitlines()
        return [
            line for line in lines if not re.match(rb'{"is":"type","kind":"(basic|cloze)"', line)
        ]

    expected = read_other_records()
    released_project.build()
    assert read_other_records() == expected
