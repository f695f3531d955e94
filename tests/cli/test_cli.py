import json
import os
import pty
import re
import resource
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

from scripts import sample_decks
from tests.project import REPOSITORY

WRONG_CARD = {"id": "share", "front": "Q", "back": "So $3/8=0.357$."}


def test_wrong_number_fails_build_and_writes_nothing(project):
    assert project.write_cards(("Q", "$3/8=0.375$")).run_cli("build").returncode == 0
    before = project.write_cards(WRONG_CARD).read_files()
    result = project.run_cli("build")
    assert (result.returncode, project.read_files()) == (1, before)
    assert result.stdout.splitlines() == [
        "source/cards.json:6:21: error[wrong-number]: 3/8 is 0.375, not 0.357",
        ' 6 | "back": "So $3/8=0.357$."',
        "   |                  ^^^^^",
        "   = card: share",
        "   = hint: correct it, or quote it under `unchecked` if it is intended",
        "",
        "1 card; claims: 0 verified, 0 doubtful, 1 wrong, 0 unchecked;"
        " 2 of 3 numbers in answers checked; 1 error, 0 warnings",
    ]


def test_json_and_github_reports(project):
    report = json.loads(project.write_cards(WRONG_CARD).run_cli("check", "--format", "json").stdout)
    location = {
        "file": "source/cards.json",
        "line": 6,
        "end_line": 6,
        "end_column": 26,
        "card": "share",
    }
    assert report["cards"] == 1
    claim = {"column": 17, "text": "3/8=0.357", "verdict": "wrong", "computed": 0.375}
    reason = "no rounding and no other convention explains it"
    assert report["claims"] == [location | claim | {"reason": reason}]
    assert report["diagnostics"][0].items() >= (location | {"code": "wrong-number"}).items()
    assert project.run_cli("check", "--format", "github").stdout.startswith(
        "::error file=source/cards.json,line=6,col=21,endLine=6,endColumn=26,title=wrong-number"
        "::source/cards.json:6:21: 3/8 is 0.375, not 0.357%0A"
    )


@pytest.mark.parametrize(
    ("arguments", "exit_status"),
    [
        ("check", 0),
        ("check --strict", 1),
        ("diff", 0),
        ("release 1.0 --strict", 1),
        ("check nowhere", 2),
        ("build -o source/cards.json", 2),
        ("release ../1", 2),
        ("", 2),
    ],
)
def test_exit_status_without_writing_files(project, arguments, exit_status):
    before = project.write_cards(("Q", "$3/8=0.375\\%$")).read_files()
    result = project.run_cli(*arguments.split())
    assert (result.returncode, project.read_files()) == (exit_status, before)
    assert "Traceback" not in result.stderr


def test_control_characters_are_not_printed(project):
    assert "\x1b" not in project.write_cards(("Q", "\x1b[2J $1+1=3$")).run_cli("check").stdout


def test_init_creates_makefile_that_detects_changes(tmp_path):
    def run_command(*command):
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, check=True
        ).stdout

    def is_rebuilt_by_make():
        return "Wrote" in run_command("make", f"DECKPROOF={sys.executable} -m deckproof")

    (tmp_path / ".gitignore").write_text("mine")
    assert "Kept .gitignore" in run_command(sys.executable, "-m", "deckproof", "init")
    assert (tmp_path / ".gitignore").read_text() == "mine"
    assert (is_rebuilt_by_make(), is_rebuilt_by_make()) == (True, False)
    extra = tmp_path / "source" / "more cards.csv"
    for change in (lambda: extra.write_text("a,b"), lambda: extra.write_text("a,c"), extra.unlink):
        change()
        assert (is_rebuilt_by_make(), is_rebuilt_by_make()) == (True, False)


@pytest.mark.parametrize("missing_tool", ["sh", "find"])
def test_starter_makefile_rebuilds_without_posix_tools(project, tmp_path, missing_tool):
    project.write_cards(("Q", "Old")).run_cli("init")
    assert project.run_cli("build", "-o", "dist/deck.apkg").returncode == 0
    project.write_cards(("Q", "A"))
    shell = shutil.which("false" if missing_tool == "sh" else "sh")
    command = [shutil.which("make"), "--dry-run", f"SHELL={shell}"]
    environment = {"PATH": str(tmp_path)}
    result = subprocess.run(command, cwd=project.root, env=environment, capture_output=True)
    assert b"deckproof build" in result.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="macOS does not enforce the limit")
def test_virtual_memory_limit_is_reported_as_diagnostic(project):
    def limit_address_space():
        resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))

    result = project.write_cards(("Q", "$x^2$")).run_cli("check", preexec_fn=limit_address_space)
    assert (result.returncode, result.stderr) == (1, "")
    assert "`ulimit -v`) of 4,096 MiB" in result.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_sigint_during_worker_startup_prints_no_traceback(project):
    project.write_cards(*sample_decks.generate_cards(2000))
    process = subprocess.Popen(
        [sys.executable, "-m", "deckproof", "check"],
        cwd=project.root,
        stderr=subprocess.PIPE,
        env=os.environ | {"DECKPROOF_JOBS": "2"},
        start_new_session=True,
    )

    def has_starting_worker():
        # Python catches SIGINT from its start-up until the worker's initializer ignores it.
        for pid in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split():
            caught_mask = re.search(r"SigCgt:\s(\w+)", Path(f"/proc/{pid}/status").read_text())[1]
            is_worker = "LokyProcess" in Path(f"/proc/{pid}/cmdline").read_text()
            if is_worker and int(caught_mask, 16) >> (signal.SIGINT - 1) & 1:
                return True
        return False

    while process.poll() is None and not has_starting_worker():
        time.sleep(0.002)
    os.killpg(process.pid, signal.SIGINT)
    assert (process.communicate()[1], process.returncode) == (b"deckproof: interrupted\n", 130)


def test_slow_build_shows_progress_bar_and_exits_on_sigint(project):
    project.write_cards(*sample_decks.generate_cards(20_000))
    master_fd, slave_fd = pty.openpty()
    command = [sys.executable, "-m", "deckproof", "build"]
    environment = os.environ | {"TERM": "xterm", "DECKPROOF_JOBS": "2"}
    process = subprocess.Popen(
        command, cwd=project.root, stderr=slave_fd, env=environment, start_new_session=True
    )
    os.close(slave_fd)
    output = b""
    while b" of 20,000" not in output:
        output += os.read(master_fd, 4096)
    os.killpg(process.pid, signal.SIGINT)
    with suppress(OSError):
        while chunk := os.read(master_fd, 4096):
            output += chunk
    assert (process.wait(), b"Traceback" in output, project.lock.exists()) == (130, False, False)
    assert project.write_cards(*sample_decks.generate_cards(3000)).run_cli("check").stderr == ""


def test_wheel_contains_all_runtime_files(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=REPOSITORY, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    shutil.copytree(REPOSITORY / "source", tmp_path / "site" / "source")
    for command in (["build"], ["preview"], ["init", "new"]):
        # In this directory, `-m` imports the unpacked wheel before the checkout.
        subprocess.run(
            [sys.executable, "-m", "deckproof", *command], cwd=tmp_path / "site", check=True
        )
    assert {path.suffix for path in (tmp_path / "site" / "dist").iterdir()} == {".apkg", ".html"}


def test_vault_subdirectory_may_have_any_name(project):
    project.write_file("vault/Psychology/Schemas/a.md", "Q: a\nA: b")
    assert project.run_cli("check", "vault").stdout.splitlines()[-1].startswith("1 card;")


def test_diff_rejects_single_file_of_project(project):
    project.write_cards(("Q", "A")).build()
    assert "[part-of-project]" in project.run_cli("diff", "source/cards.json").stdout


def test_output_below_a_file_is_reported_without_its_temporary_name(project):
    project.write_cards(("Q", "A")).write_file("notes", "text")
    result = project.run_cli("preview", "-o", "notes/a.html")
    assert result.stdout.startswith("notes/a.html:1:1: error[file-system]")
