"""Tests for the output formats: repeats on a terminal, JSON and GitHub annotations."""

import json
import os
import pty
import subprocess
import sys

import pytest
from openpyxl import Workbook

from deckproof.cli import terminal
from deckproof.core.diagnostics import Diagnostic, Location
from tests.project import run_git


def run_json(project, *arguments):
    result = project.run_cli(*arguments, "--format", "json")
    document = json.loads(result.stdout)
    assert document["ok"] == (result.returncode == 0)
    return document


def test_repeated_code_is_one_line_and_each_wrong_number_is_listed(project):
    cards = [
        (f"Q{n}", f"{n} + 100 = {n + 150}\n\n![](https://a.test/{n}.png)") for n in range(20, 40)
    ]
    output = project.write_cards(*cards).run_cli("check").stdout
    assert (output.count("[remote-media]"), output.count("[wrong-number]")) == (1, 20)
    assert "warning[remote-media] × 20 " in output
    assert project.run_cli("check", "--all").stdout.count("[remote-media]") == 20
    assert len(run_json(project, "check")["diagnostics"]) == 40


def test_notes_are_counted_and_collapsed_and_pass_strict(project):
    report = project.write_cards(("Q", "A")).check(strict=True)
    report.add_diagnostics(
        Diagnostic("note", code, Location("a.md", line), f"message {line}")
        for code, lines in (("doubtful-number", range(300)), ("not-carried-over", range(300, 307)))
        for line in lines
    )
    assert report.ok
    assert report.summary.endswith("0 errors, 0 warnings, 307 notes")
    assert [count for _, count in terminal.collapse_repeats(report.diagnostics)] == [300] + [1] * 7


def test_build_release_and_diff_print_json(project):
    project.write_cards({"id": "a", "front": "Capital of Peru?", "back": "Cusco"})
    document = run_json(project, "build")
    assert (document["written"], document["is_new_deck"]) == (["dist/Deck.apkg"], True)
    assert run_json(project, "release", "1.0")["changes"]["added"] == ["Capital of Peru?"]
    project.write_cards({"id": "a", "front": "Capital of Peru?", "back": "Lima"})
    changes = run_json(project, "diff")["changes"]
    assert changes["since"] == "1.0"
    assert changes["details"][0]["edits"] == [{"old": "Cusco", "new": "Lima"}]


@pytest.mark.parametrize("command", ["build", "check", "diff", "fix"])
def test_failure_prints_json(project, command):
    project.write_file("source/a.json", "{,")
    assert [d["code"] for d in run_json(project, command)["diagnostics"]] == ["syntax"]
    assert "missing.md" in run_json(project, command, "missing.md")["error"]


def test_json_build_does_not_prompt_on_terminal(project):
    project.write_cards({"id": "a", "front": "{{c1::Lima}} is in {{c2::Peru}}"}).build()
    project.write_cards({"id": "a", "front": "{{c2::Lima}} is in {{c1::Peru}}"})
    master_fd, slave_fd = pty.openpty()
    command = [sys.executable, "-m", "deckproof", "build", "--format", "json"]
    subprocess.run(command, cwd=project.root, stdin=slave_fd, stdout=slave_fd, timeout=60)
    assert len(json.loads(os.read(master_fd, 4096))["questions"]) == 1


def test_annotation_has_repository_path_of_workbook(project, tmp_path):
    run_git(tmp_path, "init")
    workbook = Workbook()
    for sheet in (workbook.active, workbook.create_sheet("Two")):
        sheet.append(["front", "back"])
        sheet.append([sheet.title, "20 + 30 = 60"])
    workbook.save(project.root / "source" / "book.xlsx")
    output = project.run_cli("check", "--format", "github").stdout
    assert output.count("::error file=project/source/book.xlsx,line=2,") == 2
    assert "::project/source/book.xlsx[Two]:2:" in output


def test_annotation_escapes_control_characters(project):
    project.write_file("source/a\x1b[2J.json", '[{"front": "Q", "back": "20 + 30 = 60"}]')
    output = project.run_cli("check", "--format", "github").stdout
    assert ("\x1b" in output, r"source/a\x1b[2J.json" in output) == (False, True)
