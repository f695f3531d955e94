"""Makes `python build.py` an alias of `deckproof build`."""

import sys

from deckproof.__main__ import run_cli

if __name__ == "__main__":
    run_cli(["build", *sys.argv[1:]])
