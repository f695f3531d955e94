"""Tests for how `fix` edits a file, and for the same edits as a patch and as JSON."""

import errno
import json
import os
import subprocess
import sys

import pytest
import yaml

import deckproof
from deckproof.compiler.fixes import source_syntax
from deckproof.readers.source import SourceFile
from tests.project import get_codes

FRONT, WRONG, CORRECT = "Add 600 and 700", "600 + 700 = 1400", "600 + 700 = 1300"
MARKDOWN = f"Q: {FRONT}\nA: {WRONG}\n"


def apply_json_fixes(text, document):
    """Apply the safe fixes of the JSON report `document` to `text`, as an editor would."""
    fixes = [d["fix"] for d in document["diagnostics"] if d["fix"] and d["fix"]["safe"]]
    edits = [edit for fix in fixes for edit in fix["edits"]]
    lines = text.split("\n")
    for edit in sorted(edits, key=lambda edit: -edit["column"]):
        line = lines[edit["line"] - 1]
        before, after = line[: edit["column"] - 1], line[edit["end_column"] - 1 :]
        lines[edit["line"] - 1] = before + edit["text"] + after
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("name", "template", "old", "new"),
    [
        ("a.json", '[{"front": "😀 600, 700", "back": "$600+700=@$"}]', r"1\\,400", r"1\\,300"),
        ("a.yaml", '- front: 600, 700\n  back: "$600+700=@$"\n', r"1\\,400", r"1\\,300"),
        ("a.yaml", "- front: 600, 700\n  back: '$600+700=@$'\n", r"1\,400", r"1\,300"),
        ("a.yaml", '- {front: Q, back: $@$, checks: {"@": 600+700}}\n', "1400", "1300"),
        ("a.csv", 'front,back\r\n"600, 700","""é"" 600 + 700 = @"\r\n', "1,400", "1,300"),
        ("a.md", "Q: 600, 700\nA: é 600 + 700 = @\n", "1400", "1300"),
        (
            "a.md",
            "Q: 6, 7, 20, 30\nA: @\n",
            "6 × 7 = 43. Then 20 + 30 = 51. Then 43 + 51 = 94.",
            "6 × 7 = 42. Then 20 + 30 = 50. Then 42 + 50 = 92.",
        ),
    ],
)
def test_json_edits_give_same_file_as_fix(project, name, template, old, new):
    old_text, new_text = (template.replace("@", number) for number in (old, new))
    file = project.write_file(name, old_text)
    assert apply_json_fixes(old_text, deckproof.check(file).as_json()) == new_text
    assert deckproof.fix(file).ok
    assert file.read_bytes().decode() == new_text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '{"back": "900"}'),
        ("a.yaml", 'back: "900"'),
        ("a.yaml", '"900": back'),
        ("a.yaml", "back: '900'"),
        ("a.yaml", "back: '\"900'"),
        ("a.yaml", "back: |-\n  900"),
    ],
)
def test_new_backslash_is_escaped_for_its_scalar(name, text):
    escaped = source_syntax.escape_text(r"1\,000", SourceFile(name, text), text.index("900"))
    ((key, value),) = yaml.safe_load(text.replace("900", escaped)).items()
    assert r"1\,000" in (key, value.lstrip('"'))


@pytest.mark.parametrize(
    ("text", "expected"),
    [("a,900", True), ("900,a", True), ("{a: 900}", True), ('a,"900"', False), ("a;900", False)],
)
def test_comma_delimited_value_is_detected(text, expected):
    start = text.index("900")
    assert source_syntax.is_comma_delimited(SourceFile("a", text), start, start + 3) == expected


@pytest.mark.parametrize(
    "text",
    [
        f"- {{front: {FRONT}, back: &a {WRONG}}}\n- {{front: Find the error, back: *a}}\n",
        f"- &a {{front: {FRONT}, back: {WRONG}}}\n- {{<<: *a, front: Find the error}}\n",
        f"- {{front: Is it so?, back: &a {WRONG}}}\n- {{front: {FRONT}, back: *a}}\n",
        f"- {{front: {FRONT}, back: &a {WRONG}}}\n- {{front: *a, back: 'No'}}\n",
    ],
)
def test_text_shared_by_yaml_alias_is_never_edited(project, text):
    file = project.write_file("a.yaml", text)
    fixes = [d["fix"] for d in deckproof.check(file).as_json()["diagnostics"] if d["fix"]]
    assert {(fix["safe"], "YAML alias" in fix["reason"]) for fix in fixes} == {(False, True)}
    deckproof.fix(file, choose=lambda *_: "fix")
    assert file.read_text() == text


def test_overridden_key_of_merged_card_is_fixed(project):
    text = f"- &a {{front: {FRONT}, back: {WRONG}, tags: x}}\n- {{<<: *a, front: Q, back: A}}\n"
    file = project.write_file("a.yaml", text)
    assert deckproof.fix(file).ok
    assert file.read_text() == text.replace(WRONG, CORRECT)


def test_fix_keeps_owner_and_links_and_prints_diff(project):
    file = project.write_file("real.md", MARKDOWN)
    if os.geteuid() == 0:
        os.chown(file, 1234, 1234)
    (project.root / "hard.md").hardlink_to(file)
    (project.root / "soft.md").symlink_to(file)
    before, paths = file.stat(), project.read_files().keys()
    assert f"-A: {WRONG}\n+A: {CORRECT}\n" in project.run_cli("fix", "soft.md", "--yes").stdout
    # The mode, inode, device, link count, owner and group.
    assert file.stat()[:6] == before[:6]
    assert CORRECT in (project.root / "hard.md").read_text()
    assert ((project.root / "soft.md").is_symlink(), project.read_files().keys()) == (True, paths)


def test_read_only_file_is_reported_and_other_files_are_fixed(project):
    read_only = project.write_file("source/a.md", MARKDOWN)
    read_only.chmod(0o444)
    writable = project.write_file("source/b.md", MARKDOWN.replace("Add", "Sum"))
    report = deckproof.fix(project.root)
    assert (read_only.read_text(), report.written) == (MARKDOWN, [writable])
    assert "a.md is read-only" in report.diagnostics[0].message
    assert "a.md" not in report.patch


@pytest.mark.parametrize("failing_call", [1, 2])
def test_failed_write_leaves_files_unchanged(project, monkeypatch, failing_call):
    project.write_file("source/a.md", MARKDOWN)
    before, calls = project.read_files(), []

    def fail_once(descriptor):
        calls.append(descriptor)
        if len(calls) == failing_call:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail_once)
    assert "file-system" in get_codes(deckproof.fix(project.root))
    assert project.read_files() == before


@pytest.mark.parametrize(("bom", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_diff_into_cp1252_pipe_applies(project, bom, newline):
    cards = (f"Q: λ{n}: {FRONT}\nA: {WRONG if n in (0, 1, 6, 9) else 'None'}" for n in range(10))
    text = bom + "\n\n".join(cards).replace("\n", newline)
    file = project.write_file("my cards.md", text)
    command = [sys.executable, "-m", "deckproof", "fix", "--diff", file.name]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    patch = subprocess.run(command, cwd=project.root, env=environment, capture_output=True).stdout
    subprocess.run(["git", "apply", "-p0"], cwd=project.root, input=patch, check=True)
    assert file.read_bytes() == text.replace(WRONG, CORRECT).encode()


def test_json_fix_writes_only_with_yes(project):
    file = project.write_file("source/a.md", MARKDOWN)
    planned = json.loads(project.run_cli("fix", "--format", "json").stdout)
    assert (planned["ok"], planned["written"], file.read_text()) == (False, [], MARKDOWN)
    applied = json.loads(project.run_cli("fix", "--yes", "--format", "json").stdout)
    assert (applied["ok"], applied["written"]) == (True, ["source/a.md"])
    assert applied["patch"] == planned["patch"]
    assert file.read_text() == apply_json_fixes(MARKDOWN, planned)
