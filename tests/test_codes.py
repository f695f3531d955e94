"""Requires a test for each diagnostic code, and covers the codes that no feature test names."""

import os
import re
from functools import cache
from typing import get_args

import pytest

import deckproof
from deckproof.compiler import deck
from deckproof.core.codes import Code, load_explanations
from tests.project import REPOSITORY, get_codes

CODES = get_args(Code.__value__)


@cache
def read_python_sources(directory):
    return "\n".join(path.read_text("utf-8") for path in (REPOSITORY / directory).rglob("*.py"))


@pytest.mark.parametrize("code", CODES)
def test_every_code_is_raised_and_tested(code):
    pattern = re.compile(rf'["\[]{code}["\]]')
    # One occurrence is the declaration in `Code`.
    assert len(pattern.findall(read_python_sources("deckproof"))) > 1
    assert pattern.search(read_python_sources("tests"))


def test_every_code_has_an_explanation():
    assert set(load_explanations()) == set(CODES)


def test_dangling_symlink_is_unreadable(project):
    (project.root / "source" / "cards.csv").symlink_to("missing")
    assert get_codes(project.check()) == ["unreadable"]


def test_version_that_is_invalid_in_a_file_name_is_rejected(project):
    project.write_cards(("Q", "A"))
    assert get_codes(deckproof.build(project.root, version="a/b")) == ["bad-version"]


def test_future_timestamp_in_lock_is_reported(project, clock):
    clock(10**6)
    project.write_cards(("Q", "A")).build()
    clock(0)
    assert get_codes(project.check()) == ["clock-skew"]


def test_rebuilt_release_with_different_checksum_is_reported(project):
    project.write_cards(("Q", "A")).build(version="1")
    project.lock.write_text(project.lock.read_text().replace('"sha256":"', '"sha256":"0'))
    assert get_codes(deckproof.build(project.root, version="1")) == ["other-bytes"]


def test_change_that_anki_cannot_apply_is_reported(project):
    project.write_cards(("Q", "A")).build(version="1")
    project.write_file("source/deck.yaml", "name: Other")
    assert get_codes(project.check()) == ["not-carried-over"]


def test_data_file_without_numbers_is_rejected(project):
    project.write_file("source/data/x.csv", "a\nb\n")
    project.write_cards({"front": "Q", "back": "A", "given": {"X": {"csv": "data/x.csv"}}})
    assert get_codes(project.check()) == ["bad-data"]


def test_terminated_worker_is_reported_without_a_retry(project, monkeypatch):
    monkeypatch.setenv("DECKPROOF_JOBS", "2")
    # loky pickles a lambda by value, so the replacement reaches the worker processes.
    monkeypatch.setattr(deck, "compile_batch", lambda *_: os._exit(1))
    project.write_cards(*((f"Q{index}", "A") for index in range(600)))
    assert get_codes(project.check()) == ["worker-died"]


def test_remote_image_is_reported(project):
    project.write_cards(("Q", "![](https://example.org/a.png)"))
    assert get_codes(project.check()) == ["remote-media"]


def test_duplicate_exercise_number_is_reported(project):
    sheet = "T\n\nExercise 1\na\nSolution\nb\n\nExercise 1\nc\nSolution\nd"
    project.write_file("source/sheet.txt", sheet)
    assert get_codes(project.check()) == ["duplicate-number"]
