"""Damaged locks, failed writes, concurrent builds and emptied source files."""

import errno
import os
import re
import subprocess
import sys

import pytest

import deckproof
from deckproof.release.lockfile.reader import read_lock
from tests.project import get_codes


def change_identity(lock):
    return lock.replace('"identity":"', '"identity":"x')


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (lambda text: "", "lock-damaged"),
        (lambda text: text[: len(text) // 2], "lock-damaged"),
        (lambda text: text[: text.rindex('{"is"')], "lock-damaged"),
        (lambda text: text.replace('"kind":"basic"', '"kind":7'), "lock-damaged"),
        (lambda text: text + text.split("\n")[-3], "lock-damaged"),
        (lambda text: text + '{"is":"figure","name":"../../source/cards.json"}', "lock-damaged"),
        (lambda text: re.sub('{"is":"type".*', "", text), "lock-damaged"),
        (lambda text: f"<<<<<<<\n{text}=======\n{change_identity(text)}>>>>>>>\n", "lock-conflict"),
        (lambda text: text.replace('"format":2', '"format":4'), "lock-format"),
    ],
)
def test_invalid_lock_is_an_error_and_is_not_modified(project, damage, code):
    project.write_cards(("Q", "A")).build()
    project.lock.write_text(damage(project.lock.read_text()))
    before = project.read_files()
    assert get_codes(deckproof.build(project.root)) == get_codes(project.check()) == [code]
    assert project.read_files() == before


def test_missing_release_or_note_record_is_detected(project):
    project.write_cards(("Q", "A"), ("R", "B")).build(version="1")
    lines = project.lock.read_text().split("\n")
    project.lock.write_text("\n".join(line for line in lines if '"front":"R"' not in line))
    assert get_codes(project.check()) == ["lock-damaged"]
    project.lock.unlink()
    project.write_cards(("Q", "C"))
    assert get_codes(deckproof.build(project.root, version="1", new="all")) == ["version-reused"]


def test_lock_with_crlf_is_readable(project):
    first = project.write_cards(("Q", "A")).build().read_bytes()
    project.lock.write_bytes(project.lock.read_bytes().replace(b"\n", b"\r\n"))
    assert project.build().read_bytes() == first


@pytest.mark.parametrize("successful_syncs", [0, 1])
def test_a_full_disk_changes_nothing(project, monkeypatch, successful_syncs):
    project.write_cards(("Q", "A")).build()
    before, synced = project.write_cards(("Q", "B")).read_files(), []

    def fail_fsync(handle):
        if len(synced) == successful_syncs:
            raise OSError(errno.ENOSPC, "No space remaining_calls on device")
        synced.append(handle)

    monkeypatch.setattr(os, "fsync", fail_fsync)
    assert get_codes(deckproof.build(project.root)) == ["file-system"]
    assert project.read_files() == before


CRASH_SCRIPT = """
import os, sys, deckproof
remaining_calls = int(sys.argv[1])
def add_crash(call):
    def wrapped(*arguments):
        global remaining_calls
        remaining_calls -= 1
        return os._exit(9) if remaining_calls < 0 else call(*arguments)
    return wrapped
os.fsync, os.replace = add_crash(os.fsync), add_crash(os.replace)
deckproof.build()
"""


@pytest.mark.parametrize("call_count", range(4))
def test_killed_build_leaves_lock_and_package_valid(project, learner, call_count):
    project.write_cards(("Q", "A")).build()
    project.write_cards(("Q", "B"))
    assert (
        subprocess.run(
            [sys.executable, "-c", CRASH_SCRIPT, str(call_count)], cwd=project.root
        ).returncode
        == 9
    )
    learner.import_package(project.package)
    assert learner.find_note("").mod <= read_lock(project.lock).entries[0].time
    learner.import_package(project.build())
    assert learner.find_note("")["Back"] == "B"
    assert not list(project.root.rglob("*.part"))


def test_concurrent_releases_are_all_recorded(project):
    project.write_cards(("Q", "A"))
    command = [sys.executable, "-m", "deckproof", "release"]
    processes = [subprocess.Popen([*command, version], cwd=project.root) for version in "1234"]
    assert [process.wait() for process in processes] == [0] * 4
    assert sorted(release.version for release in read_lock(project.lock).releases) == [*"1234"]


HOLD_LOCK_SCRIPT = """
import pathlib, time
from deckproof.core.files import lock_directory
with lock_directory(pathlib.Path("source")):
    print("locked", flush=True)
    time.sleep(60)
"""


def test_directory_lock_is_released_when_process_is_killed(project):
    project.write_cards(("Q", "A"))
    with subprocess.Popen(
        [sys.executable, "-c", HOLD_LOCK_SCRIPT], cwd=project.root, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout.readline().strip() == b"locked"
        process.kill()
    assert project.run_cli("build", timeout=30).returncode == 0
    assert {path.name for path in project.root.iterdir()} == {"source", "dist"}


@pytest.mark.parametrize("target", ["dist/Deck-1.0.apkg", "source/cards.json"])
@pytest.mark.parametrize("command", [["build", "-o", "link.apkg"], ["preview", "-o", "link.html"]])
def test_no_output_is_written_through_a_link_over_a_release_or_a_source(project, target, command):
    project.write_cards(("Q", "A")).build(version="1.0")
    (project.root / command[-1]).symlink_to(target)
    before = project.write_cards(("Q", "B")).read_files()
    assert "error[bad-output]" in project.run_cli(*command).stdout
    assert project.read_files() == before


def test_a_build_does_not_overwrite_a_release(project):
    release = project.write_cards(("Q", "A")).build(version="1.0")
    release.with_suffix(".apkg.sha256").unlink()
    before = project.write_cards(("Q", "B")).read_files()
    assert get_codes(deckproof.build(project.root, release)) == ["bad-output"]
    assert project.read_files() == before


@pytest.mark.parametrize("emptied", ["", "\n", "front,back\n"])
def test_only_deleting_a_file_retires_its_cards(project, emptied):
    chapter = project.write_file("source/two.csv", "dog,perro")
    project.write_file("source/later.md", "")
    project.write_cards(("Q", "A"), ("R", "B")).build(version="1")
    project.write_cards(("Q", "A")).build()
    chapter.write_text(emptied)
    (error,) = deckproof.build(project.root, version="2").diagnostics
    assert (error.code, error.location.file) == ("emptied-file", chapter.as_posix())
    chapter.unlink()
    assert sorted(deckproof.diff(project.root).changes.retired) == ["R", "dog"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("words.csv", ""),
        ("more.md", "#flashcards\n\nsun::sol"),
        ("more.yaml", "- {front: Mean?, back: A, given: {X: {csv: words.csv}}}"),
    ],
)
def test_a_file_that_is_no_longer_read_as_cards_retires_nothing(tmp_path, name, text):
    (tmp_path / "kept.md").write_text("Q: a\nA: b")
    words = tmp_path / "words.csv"
    words.write_text("1,2\n3,4" if "yaml" in name else "dog,perro\ncat,gato")
    assert deckproof.build(tmp_path, version="1").cards == 3
    (tmp_path / name).write_text(text)
    (error,) = deckproof.build(tmp_path, version="2").diagnostics
    assert (error.code, error.location.file) == ("emptied-file", words.as_posix())


def test_markdown_file_retires_last_card_only_if_text_is_deleted(tmp_path):
    (tmp_path / "kept.md").write_text("Q: a\nA: b")
    (tmp_path / "note.md").write_text("Q: dog\nA: perro")
    deckproof.build(tmp_path, version="1")
    for text in ("", "dog is perro"):
        (tmp_path / "note.md").write_text(text)
        assert get_codes(deckproof.check(tmp_path)) == ["emptied-file"]
    (tmp_path / "note.md").write_text("Just prose.")
    assert deckproof.diff(tmp_path).changes.retired == ["dog"]
