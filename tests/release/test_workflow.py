"""Runs the commands and the workflow in docs/releases.md verbatim, with only `gh` mocked."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.project import GIT_ENVIRONMENT, REPOSITORY, run_git

PAGE = (REPOSITORY / "docs" / "releases.md").read_text("utf-8")
STEPS = re.search(r"```sh\n(.*?)```", PAGE, re.S)[1]
WORKFLOW = yaml.safe_load(re.search(r"```yaml\n(name:.*?)```", PAGE, re.S)[1])["jobs"]["deck"]


@pytest.fixture
def shell(tmp_path):
    gh = tmp_path / "bin" / "gh"
    gh.parent.mkdir()
    gh.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/published\n')
    gh.chmod(0o755)
    path = os.pathsep.join([str(gh.parent), str(Path(sys.executable).parent), os.environ["PATH"]])

    def run_script(script, directory, **variables):
        environment = os.environ | GIT_ENVIRONMENT | {"PATH": path} | variables
        return subprocess.run(["bash", "-ec", script], cwd=directory, env=environment).returncode

    return run_script


@pytest.fixture
def clone(tmp_path, shell):
    """A fresh clone of a project that has never been built."""
    assert shell("deckproof init start", tmp_path) == 0
    run_git(tmp_path / "start", "init -b main", "add .", "commit -m start")
    run_git(tmp_path, "clone --bare start origin", "clone origin author")
    return tmp_path / "author"


def run_workflow(shell, tmp_path):
    """Run the workflow on a clone of tag v1.2.0, and return whether every step succeeded."""
    run_git(tmp_path, "clone --depth 1 --branch v1.2.0 origin runner")
    scripts = [step["run"] for step in WORKFLOW["steps"] if "pip" not in step.get("run", "pip")]
    variables = {"GITHUB_REF_NAME": "v1.2.0", "RUNNER_TEMP": str(tmp_path)}
    return not any(shell(script, tmp_path / "runner", **variables) for script in scripts)


def test_the_documented_steps_publish_the_authors_own_bytes(shell, clone, tmp_path):
    assert shell(STEPS, clone) == 0
    assert run_workflow(shell, tmp_path)
    name = "dist/start-1.2.0.apkg"
    assert (tmp_path / "runner" / name).read_bytes() == (clone / name).read_bytes()
    assert (tmp_path / "published").read_text().startswith(f"release create v1.2.0 {name}")


@pytest.mark.parametrize(
    "steps",
    [
        "deckproof release 1.2.0; git commit -a --allow-empty -m release",
        "deckproof build; git add -A; git commit -m build",
        "echo '*.lock' >> .gitignore; deckproof release 1.2.0; git add -A; git commit -m release",
    ],
)
def test_a_tag_whose_lock_lacks_the_release_publishes_nothing(shell, clone, tmp_path, steps):
    assert shell(f"{steps}; git tag v1.2.0; git push origin v1.2.0", clone) == 0
    assert not run_workflow(shell, tmp_path)
    assert not (tmp_path / "published").exists()
