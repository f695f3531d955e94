import os
import subprocess
import sys
import threading
import time

import pytest

from deckproof.core import parallel
from deckproof.core.diagnostics import InputError


@pytest.fixture(autouse=True)
def use_two_workers(monkeypatch):
    monkeypatch.setenv("DECKPROOF_JOBS", "2")


def get_process_id(_):
    return os.getpid()


def create_file_after_delay(path):
    time.sleep(0.05)
    path.touch()


def test_workers_start_without_forking_while_another_thread_runs():
    # Forking a process that has threads raises a DeprecationWarning, which fails the test.
    finished = threading.Event()
    threading.Thread(target=finished.wait).start()
    try:
        assert os.getpid() not in set(parallel.map_jobs(get_process_id, [1, 2], parallel=True))
    finally:
        finished.set()


def test_batches_keep_their_order():
    assert list(parallel.map_batches(sum, range(7), 3, parallel=False)) == [3, 12, 6]


def test_parallel_batches_shrink_towards_the_end(monkeypatch):
    monkeypatch.setenv("DECKPROOF_JOBS", "2")
    batches = list(parallel.map_batches(list, range(30), 5, parallel=True))
    assert [job for batch in batches for job in batch] == list(range(30))
    assert list(map(len, batches)) == [5, 5, 5, 4, 3, 2, 2, 1, 1, 1, 1]


def test_closing_the_iterator_cancels_pending_jobs(tmp_path):
    paths = [tmp_path / str(index) for index in range(100)]
    results = parallel.map_jobs(create_file_after_delay, paths, parallel=True)
    next(results)
    results.close()
    assert not paths[-1].exists()


def test_a_terminated_worker_is_an_input_error():
    with pytest.raises(InputError) as raised:
        list(parallel.map_jobs(os._exit, [1], parallel=True))
    assert raised.value.code == "worker-died"


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    rows = (f"What is {number} + 1?,{number} + 1 = {number + 1}\n" for number in range(200))
    (tmp_path / "cards.csv").write_text("front,back\n" + "".join(rows))
    script = tmp_path / "script.py"
    script.write_text(
        "import deckproof\nprint('started')\n"
        "for _ in range(2): print(deckproof.check('cards.csv').cards)"
    )
    command = [sys.executable, "-W", "error:This process", script]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (process.stdout.split(), process.stderr) == (["started", "200", "200"], "")
