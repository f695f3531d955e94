"""Releases that the lock omits, and merges of released branches, on Anki's engine."""

import shutil

import pytest

import deckproof
from deckproof.release.lockfile import ids
from deckproof.release.lockfile.reader import read_lock
from tests.learner import Learner
from tests.project import Project, get_codes, run_git
from tests.release.git_series import run_git_series

LIMA, CUSCO = ("Capital of Peru?", "Lima"), ("Capital of Peru?", "Cusco")
OSLO, BERGEN = ("Seat of Norway's king?", "Oslo"), ("Seat of Norway's king?", "Bergen")
RIVER = {"id": "13", "front": "Longest river", "back": "Nile"}
MINERAL = {"id": "13", "front": "Hardest mineral", "back": "Diamond"}


def commit_build(project, *cards, **options):
    package = project.write_cards(*cards).build(**options)
    run_git(project.root, "add -A", "commit -m build")
    return package


def study_package(learner, package):
    learner.import_package(package)
    learner.review_all_cards()


def get_reviewed_fronts(learner):
    return {card.note()["Front"] for card in learner.get_cards() if card.reps}


def read_release_notes(package):
    return package.with_suffix(".md").read_text("utf-8")


@pytest.fixture
def repository(project):
    """A git repository whose release 1 has `LIMA` and `OSLO`."""
    project.write_file(".gitignore", "dist")
    run_git(project.root, "init -b main")
    commit_build(project, LIMA, OSLO, version="1")
    return project


@pytest.fixture
def clone(repository, tmp_path):
    run_git(tmp_path, f"clone {repository.root} clone")
    return Project(tmp_path / "clone")


def merge_clone(repository, clone):
    run_git(repository.root, f"pull --no-rebase {clone.root} main", check=False)


@pytest.mark.parametrize("deleted", [".git", "dist"])
@pytest.mark.parametrize("action", ["revert", "relock", "revert and build"])
def test_release_replaces_one_that_the_lock_omits(repository, learner, action, deleted):
    study_package(learner, commit_build(repository, CUSCO, OSLO, RIVER, version="2"))
    history = learner.get_review_history()
    run_git(repository.root, "revert --no-edit HEAD")
    if action == "relock":
        repository.lock.unlink()
        assert deckproof.relock(repository.root / "dist/Deck-1.apkg", repository.root).ok
    if action == "revert and build":
        repository.build()
    shutil.rmtree(repository.root / deleted)
    report = deckproof.diff(repository.root)
    assert (get_codes(report), report.changes.changed) == (["lock-merged"], [LIMA[0]])
    package = repository.build(version="3")
    assert len(learner.import_package(package).updated) == 1
    assert (learner.find_note("Peru")["Back"], learner.get_review_history()) == ("Lima", history)
    assert learner.find_note(learner.get_retired_notes_query())["Back"] == "Nile"
    assert "Notes since 2: 0 added, 1 changed, 1 retired" in read_release_notes(package)
    assert "Cusco → Lima" in read_release_notes(package)
    assert deckproof.diff(repository.root).diagnostics == []


@pytest.mark.parametrize("deleted", [".git", "dist"])
def test_reverted_style_reaches_learners(repository, learner, deleted):
    repository.write_file("source/deck.yaml", "name: Deck\ncss: '.card { color: teal }'")
    learner.import_package(commit_build(repository, LIMA, OSLO, version="2"))
    run_git(repository.root, "revert --no-edit HEAD")
    shutil.rmtree(repository.root / deleted)
    assert not learner.import_package(repository.build(version="3")).updated
    assert "teal" not in learner.find_note("Peru").note_type()["css"]


def test_reverted_version_cannot_be_reused(repository):
    commit_build(repository, CUSCO, OSLO, version="2")
    run_git(repository.root, "revert --no-edit HEAD")
    shutil.rmtree(repository.root / "dist")
    assert "version-reused" in get_codes(deckproof.build(repository.root, version="2"))


def test_old_release_is_rebuilt_from_its_commit(repository):
    expected = (repository.root / "dist/Deck-1.apkg").read_bytes()
    commit_build(repository, CUSCO, OSLO, version="2")
    run_git(repository.root, "checkout HEAD~")
    lock = repository.lock.read_bytes()
    assert repository.build(version="1").read_bytes() == expected
    assert repository.lock.read_bytes() == lock


def test_history_that_the_lock_records_changes_nothing(repository, tmp_path, monkeypatch):
    commit_build(repository, CUSCO, RIVER, version="2")
    commit_build(repository, LIMA, RIVER)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1790000000")
    copy = Project(tmp_path / "copy")
    shutil.copytree(repository.root / "source", copy.root / "source", dirs_exist_ok=True)
    assert repository.build(version="3").read_bytes() == copy.build(version="3").read_bytes()
    assert repository.lock.read_bytes() == copy.lock.read_bytes()


def test_releases_of_a_replaced_deck_are_ignored(repository):
    repository.write_file("source/deck.yaml", "name: Other")
    commit_build(repository, RIVER, version="1", new="all")
    commit_build(repository, RIVER, version="2")
    lock = read_lock(repository.lock)
    assert (len(lock.entries), [release.name for release in lock.releases]) == (1, ["Other"] * 2)


def test_damaged_commits_and_packages_do_not_block_a_release(repository):
    repository.lock.write_text(repository.lock.read_text().replace('"is":"release"', '"is":"x"'))
    run_git(repository.root, "commit -am damage", "revert --no-edit HEAD")
    repository.write_file("dist/Deck-0.apkg", "not a zip")
    assert deckproof.build(repository.root, version="2").diagnostics == []


def test_unreadable_history_stops_a_release(repository):
    repository.write_file(".git/config", "[broken")
    assert get_codes(deckproof.build(repository.root, version="2")) == ["file-system"]


def test_card_restored_after_a_revert_keeps_its_reviews(repository, learner):
    study_package(
        learner, commit_build(repository, LIMA, OSLO, ("Longst river", "Nile"), version="2")
    )
    run_git(repository.root, "revert --no-edit HEAD")
    commit_build(repository, LIMA, OSLO, ("Longest river", "Nile"))
    assert not learner.import_package(repository.build(version="3")).new
    assert "Longest river" in get_reviewed_fronts(learner)


@pytest.mark.parametrize("version", [None, "2b"])
def test_branches_that_use_one_id_keep_separate_notes(repository, clone, tmp_path, version):
    packages = {
        "Longest river": commit_build(clone, LIMA, OSLO, RIVER, version="2a"),
        "Hardest mineral": commit_build(repository, LIMA, OSLO, MINERAL, version=version),
    }
    merge_clone(repository, clone)
    final = repository.write_cards(LIMA, OSLO, MINERAL, RIVER | {"id": "14"}).build(version="3")
    for front, package in packages.items():
        with Learner(tmp_path / front) as learner:
            study_package(learner, package)
            assert len(learner.import_package(final).new) == 1
            assert get_reviewed_fronts(learner) & packages.keys() == {front}


@pytest.mark.parametrize("kept", [[RIVER | {"id": "14"}], []])
def test_two_cards_with_one_guid_are_ambiguous(repository, clone, monkeypatch, kept):
    with monkeypatch.context() as patch:
        # Existing locks have GUIDs that depend only on the id.
        patch.setattr(ids, "ID_PREFIX_LENGTH", 16)
        commit_build(clone, LIMA, OSLO, RIVER, version="2")
        commit_build(repository, LIMA, OSLO, MINERAL)
    merge_clone(repository, clone)
    report = deckproof.build(repository.write_cards(LIMA, OSLO, MINERAL, *kept).root, version="3")
    assert set(get_codes(report)) == {"uncertain-identity"}
    assert any("river" in q.old and "mineral" in q.new for q in report.questions)


def test_branches_that_assign_one_note_id_can_be_merged(repository, clone, learner, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1790000000")
    cards = [{"type": "Word", "fields": {"Word": word}} for word in ("Hund", "Katze")]
    for project, card in zip((repository, clone), cards, strict=True):
        project.write_file("source/_types/Word/type.yaml", "fields: [Word]")
        for side in ("front", "back"):
            project.write_file(f"source/_types/Word/{side}.html", "{{Word}}")
        commit_build(project, LIMA, OSLO, card)
    merge_clone(repository, clone)
    assert len(learner.import_package(repository.write_cards(*cards).build()).new) == 2


def test_relock_does_not_assume_that_an_id_is_the_same_card(repository, clone):
    package = commit_build(clone, LIMA, OSLO, RIVER, version="2")
    repository.write_cards(LIMA, OSLO, MINERAL).lock.unlink()
    assert deckproof.relock(package, repository.root).ok
    assert get_codes(deckproof.build(repository.root)) == ["uncertain-identity"]


@pytest.mark.parametrize("is_built_first", [False, True])
def test_counts_after_a_merge_are_ankis(repository, clone, learner, clock, is_built_first):
    clock(100)
    commit_build(clone, CUSCO, OSLO, RIVER, version="2a")
    clock(200)
    learner.import_package(commit_build(repository, LIMA, BERGEN, version="2b"))
    merge_clone(repository, clone)
    repository.write_cards(CUSCO, BERGEN, RIVER)
    if is_built_first:
        commit_build(repository, CUSCO, BERGEN, RIVER)
    package = repository.build(version="3")
    log = learner.import_package(package)
    assert (len(log.new), len(log.updated)) == (1, 1)
    assert "Notes since 2b: 1 added, 1 changed, 0 retired" in read_release_notes(package)


@pytest.mark.parametrize(
    ("family", "seed"), [("drills", 0), ("conjugations", 5), ("pictures", 2), ("prose", 3)]
)
def test_learners_of_every_release_end_with_the_current_text(tmp_path, family, seed):
    assert run_git_series(tmp_path, family, seed)["learners"] > 2
