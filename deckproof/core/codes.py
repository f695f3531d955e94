"""The diagnostic codes. Their explanations are in `codes.toml`."""

from pathlib import Path
from typing import Literal
lazy import tomllib

type Code = Literal[
    "bad-answer",
    "bad-check",
    "bad-clock",
    "bad-cloze",
    "bad-data",
    "bad-definition",
    "bad-figure",
    "bad-given",
    "bad-media",
    "bad-output",
    "bad-package",
    "bad-template",
    "bad-tex",
    "bad-val",
    "bad-value",
    "bad-vary",
    "bad-version",
    "bare-percent",
    "clock-skew",
    "control-character",
    "dead-reference",
    "doubtful-number",
    "duplicate-front",
    "duplicate-id",
    "duplicate-key",
    "duplicate-number",
    "emptied-file",
    "empty-field",
    "encoding",
    "file-changed",
    "file-system",
    "inert-marker",
    "limit",
    "lock-conflict",
    "lock-damaged",
    "lock-exists",
    "lock-format",
    "lock-merged",
    "low-coverage",
    "macro-loop",
    "misread",
    "missing-figure",
    "missing-file",
    "missing-lock",
    "no-cards",
    "not-a-source",
    "not-carried-over",
    "other-bytes",
    "outside-deck",
    "part-of-project",
    "remote-media",
    "shared-lock",
    "single-backslash",
    "stale-quote",
    "stray-text",
    "syntax",
    "tex-html",
    "tex-in-text",
    "tex-state",
    "type-changed",
    "uncertain-identity",
    "unclosed-cloze",
    "unclosed-code",
    "unclosed-math",
    "unknown-format",
    "unknown-key",
    "unknown-macro",
    "unproved-answer",
    "unreadable",
    "version-reused",
    "worker-died",
    "wrong-number",
    "wrong-package",
]

# `deckproof accept` may record these: the card can be packaged without losing any of its text.
ACCEPTABLE_CODES = frozenset(
    (
        *("wrong-number", "doubtful-number", "bad-check", "bad-given", "stale-quote"),
        *("bad-tex", "unknown-macro", "tex-in-text", "bare-percent", "unclosed-math"),
        *("inert-marker", "remote-media", "duplicate-front", "dead-reference", "missing-figure"),
        "unproved-answer",
    )
)
NUMBER_CODES = ("wrong-number", "doubtful-number")


def load_explanations() -> dict[str, str]:
    """Return the explanation of each code, as `deckproof explain` prints it."""
    return tomllib.loads(Path(__file__).with_name("codes.toml").read_text("utf-8"))
