"""Shows the progress of a slow command on a terminal."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

lazy from rich.console import Console
lazy from rich.live import Live
lazy from rich.progress_bar import ProgressBar
lazy from rich.spinner import Spinner
lazy from rich.table import Table

from deckproof.compiler.deck import ProgressCallback, ignore_progress

_DELAY_SECONDS = 0.7
_BAR_WIDTH = 30


@contextmanager
def show_progress() -> Iterator[ProgressCallback]:
    """Yield a callback whose last state is drawn on stderr, if it is a terminal, after a delay.

    A thread draws it, so that a phase that never calls back still shows activity.
    """
    if not sys.stderr.isatty():
        yield ignore_progress
        return
    state = ("Reading", 0, 0)
    is_finished = threading.Event()

    def update_state(label: str, completed_count: int, total_count: int) -> None:
        nonlocal state
        state = label, completed_count, total_count

    def draw_until_finished() -> None:
        if is_finished.wait(_DELAY_SECONDS):
            return
        spinner = Spinner("line")
        with Live(
            get_renderable=lambda: _render_row(spinner, *state),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        ):
            is_finished.wait()

    thread = threading.Thread(target=draw_until_finished, daemon=True)
    thread.start()
    try:
        yield update_state
    finally:
        is_finished.set()
        thread.join()


def _render_row(spinner: Spinner, label: str, completed_count: int, total_count: int) -> Table:
    row = Table.grid(padding=(0, 1))
    if completed_count:
        bar = ProgressBar(total_count, completed_count, _BAR_WIDTH)
        row.add_row(spinner, label, bar, f"{completed_count:,} of {total_count:,}")
    else:
        row.add_row(spinner, label)
    return row
