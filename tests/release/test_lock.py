"""Lock format migration and merge conflicts."""

import json
import shutil
from pathlib import Path

import pytest

import deckproof
from deckproof.release.lockfile.reader import read_lock
from tests.learner import Learner
from tests.project import Project, get_codes, run_git

FORMAT_1 = Path(__file__).with_name("format1")


@pytest.fixture
def format1_project(tmp_path, learner):
    project = Project(tmp_path / "old")
    shutil.copytree(FORMAT_1, project.root, dirs_exist_ok=True)
    for name in ("Before-1.0.apkg", "Geometry-1.1.apkg"):
        learner.import_package(FORMAT_1 / name)
    learner.review_all_cards()
    return project


def read_note_rows(learner):
    return learner.col.db.all("select id, guid, mid, mod, tags, flds from notes")


@pytest.mark.parametrize("is_lost", [False, True])
def test_format_1_migration_updates_no_note(format1_project, learner, is_lost):
    if is_lost:
        format1_project.lock.unlink()
        assert deckproof.relock(FORMAT_1 / "Geometry-1.1.apkg", format1_project.root).ok
    before = read_note_rows(learner), learner.get_review_history()
    for version in (None, "1.2"):
        learner.import_package(format1_project.build(version=version))
        assert (read_note_rows(learner), learner.get_review_history()) == before
    assert read_lock(format1_project.lock).header.format == 2
    assert "rhombus" in learner.find_note(learner.get_retired_notes_query("Geometry"))["Back"]


def test_format_1_deck_keeps_identity_after_correction(format1_project, learner):
    file = format1_project.root / "source" / "2-shapes.yaml"
    file.write_text(file.read_text().replace("has 8", "has 6").replace("hexagon", "hexagon's edge"))
    (question,) = format1_project.check().questions
    release = format1_project.build(version="1.2", same=question.name)
    assert len(learner.import_package(release).updated) == 2
    assert read_lock(format1_project.lock).header.identity == "b3wus22ixe2nulla"
    notes = release.with_suffix(".md").read_text("utf-8")
    assert "It has 8. → It has 6." in notes
    assert 'renamed from "Before"' in notes


def test_format_1_does_not_restamp_reverted_edit(format1_project, learner):
    text = format1_project.lock.read_text().replace(
        '"time":1790000000,"front"', '"time":1790002000,"front"'
    )
    format1_project.lock.write_text(text)
    assert not learner.import_package(format1_project.build(version="1.2")).updated


def test_lock_preserves_arbitrary_guids_and_note_types(project, learner):
    guid, custom = 'a"(b|*_\\ :<', {"is": "type", "kind": "Vocabulary", "id": -(2**63) + 1}
    project.write_cards(("Q", "A"), ("R", "B")).build()
    first, *lines = project.lock.read_text().splitlines()
    old_guid = next(e.guid for e in read_lock(project.lock).entries if e.front == "Q")
    lines = [line.replace(json.dumps(old_guid), json.dumps(guid)) for line in lines]
    extra = json.dumps(custom | {"fingerprint": "f", "time": 5})
    project.lock.write_text("\n".join([first, extra, *lines]))
    learner.import_package(project.build(version="1"))
    assert learner.find_note("front:Q").guid == guid
    kept = next(entry for entry in read_lock(project.lock).types if entry.kind == "Vocabulary")
    assert (kept.id, kept.time) == (custom["id"], 5)
    learner.import_package(project.write_cards(("R", "B")).build(version="2"))
    assert learner.find_note(learner.get_retired_notes_query()).guid == guid


def commit_on_branch(project, name, action):
    run_git(project.root, f"checkout -b {name} main")
    result = action()
    run_git(project.root, "add .", f"commit -m {name}")
    return result


@pytest.fixture(params=["merge", "diff3"])
def repository(project, clock, request):
    project.write_file(".gitignore", "dist")
    project.write_cards(("Capital of Peru?", "Cusco")).build(version="1")
    style = f"config merge.conflictStyle {request.param}"
    run_git(project.root, "init -b main", style, "add .", "commit -m first")
    return project


def test_the_build_merges_two_branches_that_each_added_a_chapter(repository, learner, clock):
    def add_chapter(name):
        repository.write_file(
            f"source/{name}.csv", "".join(f"{name} {n},{name}{n}\n" for n in range(9))
        )
        learner.import_package(repository.build(version=name))

    for seconds, name in enumerate(("birds", "fish")):
        clock(100 * seconds)
        commit_on_branch(repository, name, lambda name=name: add_chapter(name))
    run_git(repository.root, "merge birds", check=False)
    assert "<<<<<<<" in repository.lock.read_text()
    report = deckproof.build(repository.root, version="2", strict=True)
    log = learner.import_package(report.written[0])
    assert (get_codes(report), len(log.new), len(log.updated)) == (["lock-merged"], 0, 0)
    versions = [release.version for release in read_lock(repository.lock).releases]
    assert (versions, repository.check().diagnostics) == (["1", "birds", "fish", "2"], [])


@pytest.mark.parametrize("merged", ["Cusco", "Lima", "Cuzco", "Lima, not Cuzco"])
@pytest.mark.parametrize("fixed_at", [100, 200, 300])
def test_learners_get_the_merged_text(repository, tmp_path, clock, merged, fixed_at):
    def build_with_back(text, **options):
        return repository.write_cards(("Capital of Peru?", text)).build(**options)

    clock(fixed_at)
    fix = commit_on_branch(repository, "fix", lambda: build_with_back("Lima", version="2"))
    clock(200)
    draft = commit_on_branch(repository, "edit", lambda: build_with_back("Cuzco"))
    run_git(repository.root, "merge fix", check=False)
    clock(400)
    release = build_with_back(merged, version="3")
    for package in (fix, draft):
        with Learner(tmp_path / package.stem) as learner:
            learner.import_package(package)
            learner.import_package(release)
            assert learner.find_note("")["Back"] == merged
    if merged != "Lima":
        assert f"Lima → {merged}" in release.with_suffix(".md").read_text("utf-8")


def test_a_branch_in_format_1_merges_with_one_in_format_2(format1_project, learner):
    before = format1_project.lock.read_text()
    file = format1_project.root / "source" / "2-shapes.yaml"
    file.write_text(file.read_text().replace("A square", "A quadrilateral"))
    format1_project.build()
    format1_project.lock.write_text(
        f"<<<<<<< a\n{before}=======\n{format1_project.lock.read_text()}>>>>>>> b\n"
    )
    log = learner.import_package(format1_project.build(version="1.2"))
    assert (len(log.new), [note.fields[1] for note in log.updated]) == (0, ["A quadrilateral"])
