"""Reads the history of a file from the git repository that contains it, if there is one."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from deckproof.core.diagnostics import InputError

# In `git log --raw`: the object id of a file's new content. It is all zeros for a deleted file.
_NEW_BLOB_ID = re.compile(rb"^:\d+ \d+ \w+ (?!0+ )(\w+) ", re.M)


def find_last_commit(path: Path) -> str:
    """Return the short hash of the last commit on any branch that touched `path`, or ""."""
    with suppress(InputError):
        return _run_git_log(path, "-1", "--format=%h").decode().strip()
    return ""


def read_file_versions(path: Path, pattern: str) -> Iterator[bytes]:
    """Yield `path` as of each commit that added or removed a line with `pattern`, oldest first.

    Raises `InputError` if git cannot read the repository.
    """
    options = "--format= --raw --no-abbrev --no-textconv --text --full-history -m"
    log = _run_git_log(path, *options.split(), "--topo-order", "--reverse", f"-G{pattern}")
    for blob_id in dict.fromkeys(_NEW_BLOB_ID.findall(log)):
        yield _run_git(path.parent, "cat-file", "blob", blob_id.decode())


def _run_git_log(path: Path, *options: str) -> bytes:
    is_in_repository = any((directory / ".git").exists() for directory in path.resolve().parents)
    if not is_in_repository or not shutil.which("git"):
        return b""
    # Unlike `--all`, this excludes stashes. `--ignore-missing` permits a branch with no commit.
    revisions = "--ignore-missing", "HEAD", "--branches", "--tags", "--remotes"
    return _run_git(path.parent, "log", "--no-follow", *options, *revisions, "--", path.name)


def _run_git(directory: Path, *arguments: str) -> bytes:
    command = ["git", "--literal-pathspecs", *arguments]
    result = subprocess.run(command, cwd=directory, capture_output=True)
    if result.returncode:
        reason = result.stderr.decode(errors="replace").strip().partition("\n")[0]
        message = f"cannot read the history of the lock: `git {arguments[0]}` reports: {reason}"
        raise InputError("file-system", message, "correct this, so that no release is overlooked")
    return result.stdout
