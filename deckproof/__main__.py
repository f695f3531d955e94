"""The process entry point of the `deckproof` command."""

import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

lazy from deckproof.cli.main import main


def run_cli(argv: Sequence[str] | None = None) -> NoReturn:
    """Run the command in `argv` (default: `sys.argv`) and exit without interpreter cleanup."""
    # A large deck has millions of objects; tracing and freeing them takes 10% of a rebuild.
    gc.disable()
    # The matrices are too small to repay the startup cost of numpy's thread pool.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        exit_status = main(argv)
    except KeyboardInterrupt:
        # `main` handles this too, but only after its modules have been imported.
        exit_status = 130
    sys.stderr.flush()
    os._exit(exit_status)


if __name__ == "__main__":
    run_cli()
