"""The modification times of notes and note types, in Unix seconds."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from deckproof.core.diagnostics import Diagnostic, InputError, Location
from deckproof.release.lockfile.model import Lock

SECONDS_PER_DAY = 24 * 3600
# September 2001. A clock with a dead battery resets to 1970, 1980, 2000 or January 2001.
_MIN_TIME = 1_000_000_000
# The start of 2027. Some installers set the modification time of files to zero.
_MIN_INSTALL_TIME = 1_798_761_600
_MAX_INSTALL_AGE = 3650 * SECONDS_PER_DAY


def get_current_time() -> int:
    """Return `SOURCE_DATE_EPOCH` or else the system time; raise `InputError` if implausible."""
    system_time = int(time.time())
    if epoch := os.environ.get("SOURCE_DATE_EPOCH"):
        max_time = system_time + SECONDS_PER_DAY
        if epoch.isdecimal() and len(epoch) < 15 and _MIN_TIME <= int(epoch) <= max_time:
            return int(epoch)
        message = f"SOURCE_DATE_EPOCH={epoch} is not a Unix time between 2001 and today"
        raise InputError("bad-clock", message, "unset it; the lock makes builds reproducible")
    install_time = max(_MIN_INSTALL_TIME, Path(__file__).stat().st_mtime)
    if _MIN_TIME <= system_time <= install_time + _MAX_INSTALL_AGE:
        return system_time
    message = f"the system clock is set to the year {time.gmtime(system_time).tm_year}"
    raise InputError("bad-clock", message, "set the clock; if it is correct, reinstall deckproof")


def get_next_timestamp(previous: int) -> int:
    """Return the current time, but at least `previous + 1`: Anki imports only newer notes."""
    return max(get_current_time(), previous + 1)


def check_clock_skew(lock: Lock, location: Location) -> Iterator[Diagnostic]:
    """Yield a note at `location` if `lock` has a timestamp more than a day in the future."""
    latest = max((entry.time for entry in lock.entries), default=0)
    if latest > time.time() + SECONDS_PER_DAY:
        date = time.strftime("%Y-%m-%d", time.gmtime(latest))
        message = f"the lock has a future timestamp ({date}); the system clock is or was wrong"
        hint = "check the clock; updates still reach learners as long as you keep this lock"
        yield Diagnostic("note", "clock-skew", location, message, hint)
