import os
import shutil
import time

import pytest
from hypothesis import HealthCheck, settings
lazy from playwright.sync_api import sync_playwright

from tests.learner import Learner
from tests.project import Project

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("EXAMPLES", "200")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
os.environ["DECKPROOF_CACHE"] = "off"
os.environ.pop("SOURCE_DATE_EPOCH", None)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def learner(tmp_path):
    with Learner(tmp_path / "anki") as learner:
        yield learner


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        reason = "browser tests need `chromium` on PATH"
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(reason)
    flags = "disable-gpu disable-quic disable-background-networking disable-component-update"
    with sync_playwright() as playwright:
        arguments = [f"--{flag}" for flag in flags.split()]
        browser = playwright.chromium.launch(
            executable_path=chromium, args=arguments, ignore_default_args=["--hide-scrollbars"]
        )
        yield browser
        browser.close()


@pytest.fixture
def clock(monkeypatch):
    """Return a function that offsets `time.time`. The offset starts negative, so it can advance."""
    real_time = time.time

    def set_offset(offset_seconds):
        monkeypatch.setattr(time, "time", lambda: real_time() + offset_seconds)

    set_offset(-1000)
    return set_offset
