"""Temporary projects for benchmarks, and the time and peak memory of a command."""

import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from scripts.sample_decks import SERIALIZERS, Card

REPOSITORY = Path(__file__).resolve().parent.parent
_SAMPLE_INTERVAL_SECONDS = 0.03
type Command = list[str]
# Runs before a measurement, and is not included in it.
type Setup = Callable[[], object] | None


class Measurement(NamedTuple):
    """The cost of one run of a command. CPU time and memory include its workers."""

    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def _get_resident_megabytes(pid: int) -> float:
    """Return the resident set size of process `pid` and its descendants. Requires Linux."""
    with suppress(OSError):
        page_count = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        megabytes = page_count * os.sysconf("SC_PAGE_SIZE") / 2**20
        return megabytes + sum(_get_resident_megabytes(int(child)) for child in children)
    return 0.0


class Project:
    """A project in a new directory under `parent`, with its own cache and one file of `cards`."""

    def __init__(self, parent: Path, cards: list[Card]) -> None:
        self.directory, self.cards, self.edit_count = Path(tempfile.mkdtemp(dir=parent)), cards, 0
        self.environment = os.environ | {"DECKPROOF_CACHE": str(self.directory / "cache")}
        shutil.copy(REPOSITORY / "deckproof/commands/init/files/Makefile", self.directory)
        self.set_format("cards.json")

    def set_format(self, file_name: str) -> None:
        """Replace the sources by the file `file_name`, in the format that `SERIALIZERS` has."""
        self.source_file = self.directory / "source" / file_name
        self.serializer = SERIALIZERS[file_name]
        shutil.rmtree(self.source_file.parent, ignore_errors=True)
        self.source_file.parent.mkdir()
        self.save_cards()

    def save_cards(self) -> None:
        """Write `cards` to the source file."""
        data = self.serializer(self.cards)
        self.source_file.write_bytes(data if isinstance(data, bytes) else data.encode())

    def edit_card(self, *, add_new_tex: bool = False) -> None:
        """Append prose and a sum to the first card; `add_new_tex` also forces MathJax to run."""
        self.edit_count = number = self.edit_count + 1
        space = rf"\hspace{{{number}pt}}" if add_new_tex else ""
        self.cards[0]["back"] += f" Edit {number}: ${number}+1={number + 1}{space}$."
        self.save_cards()

    def remove_outputs(self) -> None:
        """Delete the lock, the cache and all build output, so that the next build is cold."""
        (self.directory / "source" / "deck.lock").unlink(missing_ok=True)
        for name in ("cache", "dist", "media"):
            shutil.rmtree(self.directory / name, ignore_errors=True)

    def start_process(
        self, command: Command, stdout: int = subprocess.DEVNULL
    ) -> subprocess.Popen[bytes]:
        """Start `command` in the project's directory and return the process."""
        return subprocess.Popen(command, cwd=self.directory, env=self.environment, stdout=stdout)

    def run_command(self, command: Command) -> None:
        """Run `command` in the project's directory. Exit if it fails."""
        self.measure_command(command)

    def measure_command(self, command: Command, setup: Setup = None) -> Measurement:
        """Call `setup`, then run `command` and return its cost. Exit if it fails."""
        if setup:
            setup()
        start_time, is_finished, samples = time.perf_counter(), threading.Event(), [0.0]
        process = self.start_process(command)

        def sample_memory() -> None:
            while not is_finished.wait(_SAMPLE_INTERVAL_SECONDS):
                samples.append(_get_resident_megabytes(process.pid))

        threading.Thread(target=sample_memory, daemon=True).start()
        _, wait_status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start_time
        is_finished.set()
        process.returncode = os.waitstatus_to_exitcode(wait_status)
        if process.returncode:
            raise SystemExit(f"{command} exited with status {process.returncode}")
        return Measurement(seconds, usage.ru_utime + usage.ru_stime, max(samples))
