"""What a learner's collection receives from successive releases."""

import hashlib
import shutil

import pytest

import deckproof
from tests.learner import Learner
from tests.project import SAMPLE_SVG, get_codes

SCREE = {"kind": "scree", "eigenvalues": [4, 2, 1]}


def test_three_releases_preserve_learner_history_and_edits(project, learner, clock, tmp_path):
    cards = {
        "kept": {"front": "kept", "back": "as it was"},
        "typo": {"front": "What is teh typo here?", "back": "A wrod is wrong."},
        "figure": {"front": "figure", "back": "plot", "figure": SCREE},
        "early": {"front": "early", "back": "retired in 2"},
        "late": {"front": "late one", "back": "goes with the third"},
    }
    first = project.write_cards(*cards.values()).build(version="1")
    learner.import_package(first)
    learner.review_all_cards()
    kept = learner.find_note("front:kept")
    kept["Extra"] = "my mnemonic"
    learner.tag_note(kept)
    history, old_figure = learner.get_review_history(), learner.find_note("front:figure")["Figure"]

    cards["typo"] = {"front": "What is the typo here?", "back": "A word is wrong."}
    cards["figure"]["figure"] = SCREE | {"eigenvalues": [5, 2, 1]}
    del cards["early"]
    # The fix is built before the learner tags its note, and released after.
    project.write_cards(*cards.values()).build()
    clock(50)
    learner.tag_note(learner.find_note("typo"))
    clock(100)
    log = learner.import_package(project.build(version="2"))
    assert (len(log.new), len(log.updated)) == (0, 2)
    assert learner.find_note("typo")["Back"] == "A word is wrong."
    assert learner.find_note("front:figure")["Figure"] != old_figure
    assert [note["Front"] for note in learner.find_notes(learner.get_retired_notes_query())] == [
        "early"
    ]

    del cards["late"]
    project.write_file("source/deck.yaml", "name: Deck\ncss: '.card { color: teal }'")
    third = project.write_cards(*cards.values(), ("new", "card")).build(version="3")
    log = learner.import_package(third)
    assert (len(log.new), len(log.updated), len(learner.find_notes())) == (1, 0, 6)
    kept = learner.find_note("front:kept")
    assert (kept["Extra"], kept.tags, "teal" in kept.note_type()["css"]) == (
        "my mnemonic",
        ["mine"],
        True,
    )
    assert learner.get_review_history() == history
    assert "Version 3" in learner.col.decks.by_name("Deck")["desc"]
    assert learner.get_retired_notes_query() in third.with_suffix(".md").read_text("utf-8")

    for name, packages, retired in (("skips", [first, third], 2), ("joins", [third], 0)):
        with Learner(tmp_path / name) as other_learner:
            for package in packages:
                other_learner.import_package(package)
            assert len(other_learner.find_notes(other_learner.get_retired_notes_query())) == retired
            assert len(other_learner.find_notes()) == 4 + retired


def test_release_replaces_imported_and_reverted_draft(project, learner, clock):
    learner.import_package(project.write_cards(("Q", "A"), ("R", "B")).build(version="1"))
    clock(100)
    learner.import_package(project.write_cards(("Q", "A mistake"), ("R", "B")).build())
    clock(200)
    release = project.write_cards(("Q", "A"), ("R", "B")).build(version="2")
    assert len(learner.import_package(release).updated) == 1
    assert learner.find_note("front:Q")["Back"] == "A"
    assert "0 added, 0 changed" in release.with_suffix(".md").read_text("utf-8")


def test_reverted_draft_preserves_later_learner_edits(project, learner, clock):
    learner.import_package(project.write_cards(("Q", "A")).build(version="1"))
    project.write_cards(("Q", "B")).build()
    clock(100)
    learner.tag_note(learner.find_note(""))
    clock(200)
    assert not learner.import_package(project.write_cards(("Q", "A")).build(version="2")).updated


def test_svg_line_endings_change_no_note(project, clock):
    project.write_file("media/p.svg", SAMPLE_SVG + b"\n")
    first = project.write_cards(("![](p.svg)", "A")).build().read_bytes()
    clock(100)
    project.write_file("media/p.svg", SAMPLE_SVG + b"\r\n")
    assert project.build().read_bytes() == first


def test_update_always_or_restamp_overrides_later_learner_edit(project, learner, clock):
    learner.import_package(project.write_cards(("Q", "A"), ("R", "B")).build(version="1"))
    second = project.write_cards(("Q", "A!"), ("R", "B")).build(version="2")
    clock(0)
    learner.tag_note(learner.find_note("front:Q"))
    assert not learner.import_package(second).updated
    assert len(learner.import_package(second, always=True).updated) == 1
    clock(100)
    assert len(learner.import_package(project.build(version="3", restamp=True)).updated) == 2


def test_a_release_is_rebuilt_byte_for_byte_and_its_version_is_not_reused(project, clock, tmp_path):
    project.write_cards(("Q", "A"), ("R", "B")).build(version="1.0")
    package = project.write_cards({"front": "Q", "back": "C", "figure": SCREE}).build(version="1.1")
    checksum = hashlib.sha256(package.read_bytes()).hexdigest()
    assert package.with_suffix(".apkg.sha256").read_text() == f"{checksum}  Deck-1.1.apkg\n"
    clock(5000)
    shutil.copytree(project.root / "source", tmp_path / "clone" / "source")
    rebuild = deckproof.build(tmp_path / "clone", version="1.1")
    assert rebuild.diagnostics == []
    for path in rebuild.written:
        assert path.read_bytes() == (package.parent / path.name).read_bytes()
    assert project.build().read_bytes() == package.read_bytes()
    before = project.write_cards(("Q", "D")).read_files()
    for version in ("1.0", "1.1"):
        assert get_codes(deckproof.build(project.root, version=version)) == ["version-reused"]
    assert project.read_files() == before


def test_diff_reports_changes_and_caveats(project):
    retyped = ("Oslo is the capital of what?", "Norway")
    clozes = {"front": "{{c1::red}} and {{c2::blue}}"}, {"front": "{{c1::up}} or {{c2::down}}"}
    project.write_cards(("same", "A"), ("fixed", "B"), retyped, *clozes).build(version="1")
    project.write_file("source/deck.yaml", "name: Other")
    project.write_cards(
        {"front": "same", "back": "A", "deck": "Sub"},
        ("fixed", "C"),
        {"front": "Oslo is the capital of {{c1::Norway}}"},
        {"front": "{{c1::red}} and blue"},
        {"front": "{{c2::up}} or {{c1::down}}"},
    )
    changes = deckproof.diff(project.root).changes
    assert (changes.since, changes.retired) == ("1", [retyped[0]])
    assert changes.added == ["Oslo is the capital of Norway"]
    assert changes.changed == ["fixed", "red and blue", "up or down"]
    for phrase in ("renamed", "1 note moved", "c2 was dropped", "renumbered", "basic to cloze"):
        assert phrase in " ".join(changes.caveats)
        assert phrase in project.build(version="2", same="all").with_suffix(".md").read_text(
            "utf-8"
        )


def test_build_reports_caveats_without_a_release(project):
    same, retyped = {"front": "same", "back": "A"}, {"id": "t", "front": "Norway?", "back": "Oslo"}
    project.write_cards(same, retyped, {"front": "{{c1::red}} and {{c2::blue}}"}).build()
    project.write_file("source/deck.yaml", "name: Other")
    retyped = {"id": "t", "front": "It is {{c1::Oslo}}"}
    project.write_cards(same | {"deck": "Sub"}, retyped, {"front": "{{c1::red}} and blue"})
    for output in (project.run_cli("diff").stdout, project.run_cli("build", "--strict").stdout):
        for phrase in ("renamed", "1 note moved", "c2 was dropped", "basic to cloze"):
            assert output.count(phrase) == 1
    assert project.check().diagnostics == []


def test_a_release_prints_its_counts(project):
    project.write_cards(("Q", "A"), ("dog", "perro"))
    assert "First release: 2 added, 0 changed, 0 retired" in project.run_cli("release", "1").stdout
    project.write_cards(("Q", "B"), ("house", "casa"), ("sun", "sol"))
    assert "Since 1: 2 added, 1 changed, 1 retired" in project.run_cli("release", "2").stdout


@pytest.mark.parametrize(
    ("version", "status"), [("1_4", 0), ("v1.4+x", 0), ("1.4-rc", 0), ("1.", 2), ("1 4", 2)]
)
def test_version_syntax_is_validated(project, version, status):
    assert project.write_cards(("Q", "A")).run_cli("release", version).returncode == status


def test_thousands_of_retired_notes_are_one_search(project, learner):
    cards = [{"id": str(n), "front": f"Q{n}", "back": "A"} for n in range(9001)]
    learner.import_package(project.write_cards(*cards).build(version="1"))
    learner.import_package(project.write_cards(cards[0]).build(version="2"))
    assert len(learner.col.find_notes(learner.get_retired_notes_query())) == 9000


@pytest.mark.parametrize("skew_seconds", [10**8, -(10**8)])
def test_a_wrong_clock_blocks_no_later_release(project, learner, clock, skew_seconds):
    for version, offset in enumerate((0, skew_seconds, 0)):
        clock(offset)
        learner.import_package(
            project.write_cards(("Q", f"A{version}")).build(version=str(version))
        )
        assert learner.find_note("")["Back"] == f"A{version}"
    learner.assert_integrity()


@pytest.mark.parametrize("skew_seconds", [10**9, -(10**9)])
def test_clock_wrong_by_decades_is_rejected(project, clock, skew_seconds):
    clock(skew_seconds)
    assert get_codes(deckproof.build(project.write_cards(("Q", "A")).root)) == ["bad-clock"]


@pytest.mark.parametrize("epoch", ["0", "99999999999", "soon"])
def test_invalid_source_date_epoch_is_rejected(project, monkeypatch, epoch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", epoch)
    assert get_codes(deckproof.build(project.write_cards(("Q", "A")).root)) == ["bad-clock"]
