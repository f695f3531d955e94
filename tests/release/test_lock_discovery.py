"""Detecting lost, shared and copied locks, and recovering a lock with `relock`."""

import shutil

import pytest
from anki.collection import ExportAnkiPackageOptions

import deckproof
from deckproof.release.lockfile.reader import read_lock
from tests.project import SAMPLE_SVG, Project, get_codes, run_git

CARDS = "dog,perro\ncat,gato\n"


def get_build_error(project, path, **options):
    """Return the one diagnostic of a build, asserting that the build wrote nothing."""
    before = project.read_files()
    (error,) = deckproof.build(path, **options).diagnostics
    assert project.read_files() == before
    return error


@pytest.mark.parametrize("header", ["front,back\n{}", "id,front,back\n1,{}"])
def test_two_decks_of_one_name_share_nothing(project, learner, header):
    for directory, row in (("es", "dog,perro"), ("fr", "dog,chien")):
        file = project.write_file(f"{directory}/vocab.csv", header.format(row))
        learner.import_package(deckproof.build(file).written[0])
    assert [note["Back"] for note in learner.find_notes()] == ["perro", "chien"]
    assert len({note.mid for note in learner.find_notes()}) == 2


def test_two_files_of_one_stem_cannot_share_a_lock_but_one_may_replace_the_other(project):
    table = project.write_file("n.csv", CARDS)
    first = deckproof.build(table).written[0].read_bytes()
    text = project.write_file("n.md", "Q: dog\nA: perro\n\nQ: cat\nA: gato")
    assert (get_build_error(project, text).code, deckproof.check(text).ok) == ("shared-lock", True)
    table.unlink()
    assert deckproof.build(text).written[0].read_bytes() == first


@pytest.mark.parametrize("settings", ["name: French", ""])
def test_a_copy_with_other_cards_asks_and_can_start_a_new_deck(tmp_path, learner, settings):
    spanish = Project(tmp_path / "Deck").write_cards(("dog", "perro"), ("cat", "gato"))
    learner.import_package(spanish.build(version="1"))
    shutil.copytree(spanish.root, tmp_path / "French")
    french = Project(tmp_path / "French").write_cards(("dog", "chien"), ("cat", "chat"))
    french.write_file("source/deck.yaml", settings)
    assert get_build_error(french, french.root).code == "uncertain-identity"
    assert deckproof.diff(french.root, same="deck").changes.changed == ["dog", "cat"]
    learner.import_package(french.build(new="all", version="1"))
    assert [note["Back"] for note in learner.find_notes()] == ["perro", "gato", "chien", "chat"]
    assert french.check().diagnostics == []


def test_replaced_lock_is_backed_up_and_can_be_restored(project, learner):
    learner.import_package(project.write_cards(("dog", "perro")).build(version="1"))
    before = project.lock.read_bytes()
    project.write_cards(("house", "casa")).write_file("source/deck.yaml", "name: Other")
    output = project.run_cli("build", "--new", "all").stdout
    (backup,) = project.lock.parent.glob("deck.lock.*.old")
    assert ('in place of "Deck"' in output, backup.name in output) == (True, True)
    assert (backup.read_bytes(), project.check().diagnostics) == (before, [])
    backup.replace(project.lock)
    learner.import_package(project.build(version="2", same="deck"))
    assert len({note.mid for note in learner.find_notes()}) == 1


def test_only_first_build_reports_new_deck(project):
    first, second = (project.write_cards(("Q", "A")).run_cli("build", "--strict") for _ in range(2))
    assert (first.returncode, "relock" in first.stdout, "relock" in second.stdout) == (
        0,
        True,
        False,
    )


@pytest.mark.parametrize("basic_cards", [[], [("dog", "perro")]])
def test_relock_matches_custom_type_by_name(project, learner, clock, basic_cards):
    project.write_file("source/_types/Word/type.yaml", "fields: [Word, Meaning]")
    project.write_file("source/_types/Word/front.html", "{{Word}}")
    project.write_file("source/_types/Word/back.html", "{{Meaning}}")
    words = [{"type": "Word", "fields": {"Word": w, "Meaning": "**x**"}} for w in ("Hund", "Haus")]
    package = project.write_cards(*words, *basic_cards).build(version="1")
    learner.import_package(package)
    project.lock.unlink()
    clock(100)
    assert get_build_error(project, project.root).code == "missing-lock"
    words[0]["fields"]["Meaning"] = "dog"
    assert deckproof.relock(package, project.write_cards(*words, *basic_cards).root).ok
    assert not deckproof.diff(project.root).changes.style_changed
    log = learner.import_package(project.build(version="2"))
    assert (len(log.new), len(log.updated)) == (0, 1)


@pytest.mark.parametrize("destination", ["words.csv", "source/cards.csv", "sub/cards.csv"])
def test_moved_source_file_reports_orphaned_lock(project, destination):
    deckproof.build(project.write_file("cards.csv", CARDS))
    shutil.rmtree(project.root / "dist")
    (project.root / "cards.csv").unlink()
    moved = project.write_file(destination, CARDS)
    path = project.root if "source" in destination else moved
    error = get_build_error(project, path)
    assert (error.code, "cards.lock" in error.message) == ("missing-lock", True)
    (project.root / "cards.lock").rename(error.location.file)
    assert deckproof.build(path).ok


def test_unrelated_locks_and_packages_do_not_block_new_deck(project):
    project.write_file("uv.lock", "version = 1")
    project.write_file("dist/broken.apkg", "not a zip")
    deckproof.build(project.write_file("old.csv", "sun,sol"))
    (project.root / "old.csv").unlink()
    for name in ("one.csv", "two.csv"):
        assert deckproof.build(project.write_file(name, CARDS)).ok


@pytest.mark.parametrize("name", ["a.csv", "ch1/a.csv", "ch1/deep/deck.csv"])
def test_one_file_of_a_project_is_checked_but_not_built_alone(project, name):
    file = project.write_file(f"source/{name}", CARDS)
    project.build()
    assert (deckproof.check(file).ok, get_build_error(project, file).code) == (
        True,
        "part-of-project",
    )


def test_single_file_named_deck_can_be_rebuilt(project):
    file = project.write_file("source/deck.csv", CARDS)
    assert [deckproof.build(file).ok for _ in range(2)] == [True, True]


def test_deleted_lock_in_git_history_stops_build(project):
    project.write_cards(("Q", "A")).build()
    shutil.rmtree(project.root / "dist")
    run_git(project.root, "init", "add .", "commit -m first")
    project.lock.unlink()
    assert get_build_error(project, project.root).code == "missing-lock"
    assert deckproof.build(project.root, new="all").ok


def test_ankis_export_with_guids_stops_until_it_is_declared_new(project):
    file = project.write_file("export.txt", "#separator:tab\n#guid column:1\nx8#a\tdog\tperro\n")
    error = get_build_error(project, file)
    assert ("adopt" in error.hint, "--new all" in error.hint) == (True, True)
    assert deckproof.check(file).ok
    assert [deckproof.build(file, new=new).ok for new in ("all", ())] == [True, True]


@pytest.fixture
def released(project, learner, clock):
    project.write_file("media/p.svg", SAMPLE_SVG)
    cards = [
        {"id": "sum", "front": "What is 2 + 3?", "back": "$2+3=5$", "tag": "B a", "deck": "2 x"},
        {"front": "![](p.svg) Wich shape?", "back": "A **square**", "deck": "10 x"},
        {"front": "{{c1::Oslo}} is in Norway."},
    ]
    learner.import_package(project.write_cards(*cards, ("gone", "soon")).build(version="1"))
    package = project.write_cards(*cards).build(version="2")
    learner.import_package(package)
    learner.review_all_cards()
    project.lock.unlink()
    clock(100)
    return cards, package


def test_after_relock_the_release_is_rebuilt_byte_for_byte(project, released):
    _, package = released
    error, data = get_build_error(project, project.root), package.read_bytes()
    assert (error.code, f"relock {package}" in error.hint) == ("missing-lock", True)
    assert project.run_cli("relock", package).returncode == 0
    assert project.build(version="2").read_bytes() == data
    assert get_codes(deckproof.relock(package, project.root)) == ["lock-exists"]


@pytest.mark.parametrize("exported", [False, True])
def test_after_relock_only_edited_notes_change(project, learner, released, exported, tmp_path):
    cards, package = released
    if exported:
        package, options = tmp_path / "export.apkg", ExportAnkiPackageOptions(with_media=True)
        learner.col.export_anki_package(out_path=str(package), options=options, limit=None)
    cards[0]["front"] = "Add two to three."
    cards[1]["front"] = "![](p.svg) Which shape?"
    assert deckproof.relock(package, project.write_cards(*cards).root).ok
    history = learner.get_review_history()
    log = learner.import_package(project.build(version="3"))
    assert (len(log.new), len(log.updated), learner.get_review_history()) == (0, 2, history)
    assert [note["Front"] for note in learner.find_notes(learner.get_retired_notes_query())] == [
        "gone"
    ]
    assert len(read_lock(project.lock).entries) == 4


def test_relock_rejects_package_of_another_deck(project, tmp_path):
    other = Project(tmp_path / "other").write_cards(("dog", "perro")).build()
    assert get_codes(deckproof.relock(other, project.write_cards(("Q", "A")).root)) == [
        "wrong-package"
    ]
    assert not project.lock.exists()
