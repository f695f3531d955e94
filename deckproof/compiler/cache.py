"""Persists compiled cards in the user's cache directory. Losing the cache costs only time.

A cache file is a sequence of checksummed records, so editing one card appends one record. Writes
need no atomic rename: a record torn by a crash or a concurrent build fails its checksum, and it
and all later records are ignored.
"""

import hashlib
import os
import pickle
import struct
import sys
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path

lazy from platformdirs import user_cache_dir

from deckproof.compiler.compiled import CompiledCard

_LIBRARIES = "flint genanki markdown mathjax mpmath nh3 numpy pint pygments scipy".split()
_MAX_AGE_SECONDS = 30 * 24 * 3600
# The installation digest, the payload length and the payload's CRC-32.
_RECORD_HEADER = struct.Struct("32sQI")

type CardsByKey = dict[bytes, CompiledCard]


@dataclass
class CardCache:
    """Compiled cards keyed by a digest of their inputs, and stored in `file` unless it is None."""

    file: Path | None = None
    cards: CardsByKey = field(default_factory=dict)
    # TeX fragments that MathJax has accepted.
    valid_fragments: set[str] = field(default_factory=set)
    _unsaved_cards: CardsByKey = field(default_factory=dict)
    # The number of cards in the file, or 0 if the file must be rewritten.
    _saved_count: int = 0

    @classmethod
    def load(cls, deck_path: Path, suffix: str = ".cards") -> CardCache:
        """Return the cache with `suffix` of the deck at `deck_path`, without unreadable records."""
        loaded = cls(_get_cache_path(deck_path, suffix))
        records, is_intact = _read_records(loaded.file)
        for keys, cards, fragments in map(pickle.loads, records):
            loaded.cards.update(zip(keys, map(CompiledCard._make, cards), strict=True))
            loaded.valid_fragments |= fragments
            loaded._saved_count += len(keys) if is_intact else 0
        return loaded

    def update_cards(self, reused: CardsByKey, new: CardsByKey) -> None:
        """Replace the cached cards by `reused` and `new`, and mark `new` as unsaved."""
        self.cards = reused | new
        self._unsaved_cards |= new

    def save(self) -> None:
        """Append the unsaved cards to `file`, or rewrite it if it holds many stale cards."""
        if self.file and self._unsaved_cards:
            can_append = 0 < self._saved_count < 1.2 * len(self.cards)
            cards = self._unsaved_cards if can_append else self.cards
            record = list(cards), list(map(tuple, cards.values())), self.valid_fragments
            payload = pickle.dumps(record, pickle.HIGHEST_PROTOCOL)
            _write_record(self.file, payload, "ab" if can_append else "wb")


def get_or_compute(deck_path: Path, key: str, compute: Callable[[], bytes]) -> bytes:
    """Return `compute()`, which must depend only on `key`. One result is cached per `deck_path`."""
    path, digest = _get_cache_path(deck_path, ".memo"), hashlib.sha256(key.encode()).digest()
    records, _ = _read_records(path)
    if records and records[0][: len(digest)] == digest:
        return bytes(records[0][len(digest) :])
    result = compute()
    if path:
        _write_record(path, digest + result, "wb")
    return result


def _make_header(payload: bytes | memoryview) -> bytes:
    return _RECORD_HEADER.pack(_hash_installation(), len(payload), zlib.crc32(payload))


def _write_record(path: Path, payload: bytes, mode: str) -> None:
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        if not path.exists():
            _delete_expired_files(path.parent)
        with path.open(mode) as stream:
            stream.writelines((_make_header(payload), payload))


def _read_records(path: Path | None) -> tuple[list[memoryview], bool]:
    """Return the payloads in `path`, and whether all its records are valid.

    Reading stops at the first record that is corrupt or from another installation.
    """
    payloads, rest = [], memoryview(b"")
    with suppress(OSError):
        rest = memoryview(path.read_bytes() if path else b"")
        while len(rest) > _RECORD_HEADER.size:
            end = _RECORD_HEADER.size + _RECORD_HEADER.unpack_from(rest)[1]
            payload = rest[_RECORD_HEADER.size : end]
            if rest[: _RECORD_HEADER.size] != _make_header(payload):
                break
            payloads.append(payload)
            rest = rest[end:]
    return payloads, not rest


def _get_cache_path(deck_path: Path, suffix: str) -> Path | None:
    """Return the path of the deck's cache file with `suffix`, or None if caching is off."""
    directory = os.environ.get("DECKPROOF_CACHE") or user_cache_dir("deckproof")
    stem = hashlib.sha256(os.fsencode(deck_path.resolve())).hexdigest()[:24]
    return None if directory == "off" else Path(directory, stem + suffix)


@cache
def _hash_installation() -> bytes:
    """Return a digest that changes with Python, this package's files and `_LIBRARIES`."""
    paths = [spec.origin for name in _LIBRARIES if (spec := find_spec(name)) and spec.origin]
    for directory, subdirectories, names in os.walk(Path(__file__).parent.parent):
        subdirectories[:] = sorted(set(subdirectories) - {"__pycache__"})
        paths += (f"{directory}/{name}" for name in sorted(names))
    stats = [(stat.st_mtime_ns, stat.st_size) for stat in map(os.stat, paths)]
    return hashlib.sha256(repr((sys.version, stats)).encode()).digest()


def _delete_expired_files(directory: Path) -> None:
    for path in (*directory.glob("*.cards"), *directory.glob("*.memo")):
        if path.stat().st_mtime < time.time() - _MAX_AGE_SECONDS:
            path.unlink()
