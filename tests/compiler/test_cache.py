import subprocess
import sys

import pytest

import deckproof
from deckproof.compiler import batch, deck
from scripts import sample_decks
from tests.project import SAMPLE_SVG, get_codes


@pytest.fixture
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("DECKPROOF_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_cached_uncached_and_parallel_builds_agree(project, cache_directory, monkeypatch):
    cards = [*sample_decks.generate_cards(600), ("Q", "$2/3=0.666$")]
    outcomes = []
    directory = str(cache_directory)
    for setting, jobs in (("off", "1"), ("off", "2"), (directory, "2"), (directory, "1")):
        monkeypatch.setenv("DECKPROOF_CACHE", setting)
        monkeypatch.setenv("DECKPROOF_JOBS", jobs)
        package = project.write_cards(*cards).build().read_bytes()
        report = project.write_cards(*cards, ("R", r"$\oops$ $1+1=3$")).check()
        outcomes.append((package, report.as_json(coverage=True)))
    assert get_codes(report) == ["doubtful-number", "unknown-macro", "wrong-number"]
    assert all(outcome == outcomes[0] for outcome in outcomes)


def test_only_an_edited_card_is_recompiled(project, cache_directory, monkeypatch):
    cards = [(f"Q{number}", "A") for number in range(20)]
    project.write_cards(*cards).build()
    compiled, original = [], batch.compile_card
    monkeypatch.setattr(
        batch, "compile_card", lambda *args: compiled.append(args[0]) or original(*args)
    )
    for _ in range(2):
        project.write_cards(("new", "A"), *reversed(cards)).build()
    assert [content.front for content in compiled] == ["new"]


def test_a_cached_build_does_not_import_the_checker(project, cache_directory):
    project.write_cards(("What is $2/3$?", "$2/3=0.666$")).build()
    code = (
        "import sys; from deckproof.cli.main import main; assert main(['build']) == 0;"
        " print({'deckproof.claims', 'numpy', 'flint', 'markdown', 'rapidfuzz'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", code], cwd=project.root, text=True)
    assert "answers: 0 proved" in output
    assert output.splitlines()[-1] == "set()"


def test_a_repeated_json_report_reuses_the_verified_fixes(project, cache_directory, monkeypatch):
    project.write_cards(("Add 20 and 13.", "$20+13=133$"))
    compiled, original = [], deck.compile_card
    monkeypatch.setattr(
        deck, "compile_card", lambda *args: compiled.append(args[0]) or original(*args)
    )
    first, second = (project.check().as_json() for _ in range(2))
    assert [edit["text"] for edit in first["diagnostics"][0]["fix"]["edits"]] == ["33"]
    assert second == first
    assert [content.back for content in compiled] == ["$20+13=33$"]


def test_file_and_settings_changes_invalidate_the_cache(project, cache_directory):
    given = {"X": {"csv": "x.csv"}}
    project.write_cards({"front": "![](p.svg)", "back": r"$\two = mean(X) = 2$", "given": given})
    project.write_file("source/x.csv", "x\n1\n3\n")
    assert get_codes(project.check()) == ["missing-file", "unknown-macro"]
    project.write_file("media/p.svg", SAMPLE_SVG)
    project.write_file("source/deck.yaml", "macros: {two: 1 + 1}")
    assert get_codes(project.check()) == []
    project.write_file("source/x.csv", "x\n1\n5\n")
    assert "wrong-number" in get_codes(project.check())


@pytest.mark.parametrize(
    "corrupt", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"wer", b"war")]
)
def test_a_corrupt_cache_does_not_change_the_package(project, cache_directory, corrupt):
    expected = project.write_cards(("Q", "Answer")).build().read_bytes()
    assert sorted(file.suffix for file in cache_directory.iterdir()) == [".cards", ".memo"]
    for file in cache_directory.iterdir():
        file.write_bytes(corrupt(file.read_bytes()))
    assert project.build().read_bytes() == expected


def test_an_unwritable_cache_does_not_fail_the_build(project, cache_directory):
    cache_directory.write_text("a file, not a directory")
    assert deckproof.build(project.write_cards(("Q", "A")).root).ok


def test_deck_name_and_description_invalidate_the_cached_collection(
    project, cache_directory, learner
):
    project.write_cards(("Q", "A")).build()
    project.write_file("source/deck.yaml", "name: Other\ndescription: New words")
    learner.import_package(project.build())
    assert "New words" in learner.col.decks.by_name("Other")["desc"]
