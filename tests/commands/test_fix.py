"""Tests for `fix`, `accept`, `explain`, and options of `check` and `build`."""

import json
import os
import pty
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import deckproof
from tests.project import get_codes

TABLE = "|a|b|\n|-|-|\n|x|410|\n|y|920|\n|Total|1430|"


def fix_card(project, front, back, **keys):
    deckproof.fix(project.write_cards({"front": front, "back": back, **keys}).root)
    return json.loads((project.root / "source" / "cards.json").read_text())["cards"][0]


@pytest.mark.parametrize(
    ("front", "back", "expected"),
    [
        ("3 of 8", "$3/8=0.357$ (35.7%)", "$3/8=0.375$ (37.5%)"),
        ("600 and 700", r"$600+700=1\,400$", r"$600+700=1\,300$"),
        ("1,5 und 2,25", "1,5 + 2,25 = 3,85", "1,5 + 2,25 = 3,75"),
        ("5 less 8", "5 - 8 = 3", "5 - 8 = 3"),
        ("8 less 5", "$8-5=-3$", "$8-5=-3$"),
        ("3 at 80 each", "3 × 8 = 240", "3 × 8 = 240"),
        ("17 and 23", "17 × 23 = 450", "17 × 23 = 450"),
        ("17, 23, 9", "17 × 23 = 450. Then 391 + 9 = 400.", "17 × 23 = 391. Then 391 + 9 = 400."),
        ("5 of 8", "5/8 = 0.625 (65.2%)", "5/8 = 0.625 (65.2%)"),
        ("Sum", TABLE, TABLE),
        ("7 by 2", "7 / 2 = 4.5", "7 / 2 = 3.5"),
        (
            "1, 2, 3",
            r"$\frac{1}{2}+\frac{1}{3}=\frac{4}{6}$",
            r"$\frac{1}{2}+\frac{1}{3}=\frac{5}{6}$",
        ),
        (
            "6, 7, 5",
            "6 × 7 = 48. Then 48 + 5 = 53. The answer is 53.",
            "6 × 7 = 42. Then 42 + 5 = 47. The answer is 47.",
        ),
        ("6, 7, 5", "6 × 7 = 48. Then 42 + 5 = 47.", "6 × 7 = 42. Then 42 + 5 = 47."),
        ("Six buns at 3.00", "6 × 2.5 = 18.00", "6 × 2.5 = 18.00"),
        (
            "6, 8",
            "6 × 8 = 46.\n[a](https://a.test/46) `f(46)`",
            "6 × 8 = 48.\n[a](https://a.test/46) `f(46)`",
        ),
        ("7, 8", "7 × 8 = 54. See page 54 on it.", "7 × 8 = 54. See page 54 on it."),
        ("3, 15, 20", "$3-15=12$, so $12+20=32$.", "$3-15=12$, so $12+20=32$."),
        ("1, 2", "1 1/2 / 1/2 = 6", "1 1/2 / 1/2 = 6"),
        ("Six buns at 3", "6 × 4 = 18", "6 × 4 = 18"),
        ("100 less 60", "100 - 60 = 70%", "100 - 60 = 70%"),
        ("6, 7, 48", "6 × 7 = 48, and 48 + 6 = 54", "6 × 7 = 48, and 48 + 6 = 54"),
    ],
)
def test_only_safe_fixes_are_applied_and_propagated(project, front, back, expected):
    assert fix_card(project, front, back)["back"] == expected


def test_fix_edits_only_the_wrong_number_in_a_checks_quote(project):
    card = fix_card(project, "Q", "In PC15 it is 5 now", checks={"PC15 it is 5": "2+4"})
    assert (card["back"], card["checks"]) == ("In PC15 it is 6 now", {"PC15 it is 6": "2+4"})


def test_checks_quote_is_updated_with_its_number(project):
    card = fix_card(project, "Q", "About 35.7%", checks={"35.7%": "3/8"})
    assert (card["back"], card["checks"]) == ("About 37.5%", {"37.5%": "3/8"})


SOURCE_TEMPLATES = {
    "a.json": '[{"front": "é😀 F",\n "back": "\\u00e9 \\"x\\" B"}]',
    "a.jsonl": '{"front": "F", "back": "B"}\n',
    "a.yaml": "# 1\n- front: F\n  back: >-\n    é folded\n    B  \n",
    "b.yaml": "- {front: 'F', back: 'it''s B'}",
    "a.md": "Q: F\nA: <!-- 1 --> é\nB\n",
    "b.md": "#flashcards\nF::B\n",
    "a.csv": 'front,back\nF,"say ""é"",\nB"\n',
    "a.txt": "#separator:tab\n#html:true\nF\t&eacute;<br>B\n",
    "b.txt": "Title\n\nExercise 1\nF\nSolution\nB\n",
}


@given(
    st.sampled_from(sorted(SOURCE_TEMPLATES)),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be"]),
    st.sampled_from(["\n", "\r\n"]),
    st.integers(100, 684),
    st.sampled_from([100, 200, 300]),
)
def test_fix_preserves_other_bytes_and_file_mode(
    tmp_path_factory, name, encoding, newline, operand, error
):
    def render_file(total):
        text = (
            SOURCE_TEMPLATES[name]
            .replace("F", f"Add {operand} and 15")
            .replace("B", f"{operand} + 15 = {total}")
        )
        return text.replace("\n", newline).encode(encoding)

    file = tmp_path_factory.mktemp("fix") / name
    file.write_bytes(render_file(operand + 15 + error))
    file.chmod(0o640)
    assert deckproof.fix(file).ok
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (render_file(operand + 15), 0o640)


def test_diff_writes_nothing_and_concurrently_changed_file_is_skipped(project):
    before = project.write_cards(("6 and 7", "6 × 7 = 48")).read_files()
    assert "= 42" in project.run_cli("fix", "--diff").stdout
    assert (project.run_cli("fix").returncode, project.read_files()) == (2, before)

    def edit_file_then_fix(*_):
        project.write_cards(("Other", "card"))
        return "fix"

    assert get_codes(deckproof.fix(project.root, choose=edit_file_then_fix)) == ["file-changed"]


@pytest.mark.parametrize(("flag", "stream"), [("--yes", "stdout"), ("--diff", "stderr")])
def test_skipped_number_is_reported_with_reason(project, flag, stream):
    computed = {"front": r"\val{1+1} and 3", "back": "2 × 3 = 7"}
    project.write_cards(("6 and 7", "6 × 7 = 48"), ("Six", "6 × 9 = 55"), computed)
    lines = getattr(project.run_cli("fix", flag), stream).splitlines()
    doubtful, manual = (line for line in lines if line.startswith("Skipped source/cards.json:"))
    assert ("may be the error" in doubtful, "manually" in manual) == (True, True)


def test_interactive_fix_applies_accepts_or_skips_each_finding(project):
    project.write_cards(*((f"{n} and 7", f"{n} × 7 = 11") for n in (5, 6, 8)))
    master_fd, slave_fd = pty.openpty()
    os.write(master_fd, b"f\na\ns\n")
    command = [sys.executable, "-m", "deckproof", "fix"]
    subprocess.run(command, cwd=project.root, stdin=slave_fd, stdout=slave_fd, timeout=60)
    report = project.check()
    assert (report.tally.verified, len(report.accepted)) == (1, 1)
    assert get_codes(report) == ["wrong-number"]


def test_accepted_findings_stop_blocking_until_their_text_changes(project):
    old = ("Old", "2 + 2 = 5")
    assert project.write_cards(old).run_cli("accept").returncode == 0
    assert "1 accepted" in project.write_cards(("New", "card"), old).run_cli("build").stdout
    assert deckproof.check(project.root / "source" / "cards.json").ok
    assert get_codes(project.write_cards(old, ("New", "2 + 2 = 5")).check()) == ["wrong-number"]
    assert get_codes(project.write_cards(("Old", "2 + 2 = 6")).check()) == ["wrong-number"]


def test_files_with_same_stem_preserve_shared_accepted_entries(project):
    files = [
        project.write_file(f"one.{suffix}", f"Q: {suffix}\nA: 2 + 2 = 5")
        for suffix in ("md", "txt")
    ]
    assert [deckproof.accept(file).ok for file in files] == [True, True]
    assert deckproof.check(files[0]).ok


def test_syntax_error_cannot_be_accepted(project):
    project.write_file("source/a.json", "{,")
    assert get_codes(deckproof.accept(project.root)) == ["syntax"]


def test_check_merges_paths_and_checks_each_project_once(project):
    project.write_cards(("Q", "2 + 2 = 5")).write_file("lone.md", "Q: a\nA: 3 + 3 = 7")
    result = project.run_cli(
        "check", "source/deck.yaml", "source/cards.json", "lone.md", "--format", "json"
    )
    assert (result.returncode, len(json.loads(result.stdout)["diagnostics"])) == (1, 2)
    assert "::lone.md:2:12: " in project.run_cli("check", "lone.md", "--format", "github").stdout


def test_explain_describes_code_or_suggests_closest(project):
    assert "deckproof fix" in project.run_cli("explain", "wrong-number").stdout
    assert "did you mean bad-tex?" in project.run_cli("explain", "bad-text").stderr


@pytest.mark.skipif(sys.platform != "linux", reason="mocks xdg-open")
def test_open_passes_package_to_xdg_open(project):
    project.write_file("bin/xdg-open", '#!/bin/sh\necho "$1" > opened').chmod(0o755)
    os.mkfifo(project.root / "opened")
    environment = os.environ | {"PATH": f"{project.root / 'bin'}:{os.environ['PATH']}"}
    result = project.write_cards(("Q", "A")).run_cli("build", "--open", env=environment)
    assert result.returncode == 0
    assert (project.root / "opened").read_text().strip() == str(project.package.resolve())
