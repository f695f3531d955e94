"""Size limits. Input that exceeds one is rejected before any expensive processing."""

from deckproof.core.diagnostics import InputError

MB = 1024 * 1024

MAX_SOURCE_BYTES = 256 * MB
MAX_SOURCE_LINES = 10_000_000
MAX_CARD_COUNT = 250_000
MAX_FIELD_CHARS = 100_000
MAX_FORMULA_CHARS = 10_000
MAX_NESTING_DEPTH = 50
MAX_VARIANT_COUNT = 50
MAX_VARIED_SYMBOLS = 20
MAX_VARIED_VALUES = 10_000
# Samples drawn for one card in search of values that satisfy its conditions.
MAX_SAMPLE_ATTEMPTS = 5_000
MAX_COLUMN_COUNT = 1_000
MAX_WORKBOOK_BYTES = 30 * MB
MAX_WORKBOOK_CELLS = 500_000
# Characters that YAML aliases may add to one file when they are expanded.
MAX_YAML_ALIAS_CHARS = 20_000_000
MAX_UNPACKED_BYTES = 1024 * MB
MAX_PACKAGE_MEDIA_BYTES = 2048 * MB
# AnkiWeb does not sync larger files.
MAX_MEDIA_BYTES = 100 * MB
# Parsing of a field stops after this many errors.
MAX_ERRORS_PER_FIELD = 20


def make_nesting_error() -> InputError:
    """Return the error for input that exceeds `MAX_NESTING_DEPTH`."""
    message = f"the nesting depth exceeds the limit of {MAX_NESTING_DEPTH} levels"
    return InputError("limit", message, "flatten the structure")


def make_card_count_error(subject: str = "this deck") -> InputError:
    """Return the error for `subject`, a deck or one of its cards, exceeding `MAX_CARD_COUNT`."""
    message = f"{subject} exceeds the limit of {MAX_CARD_COUNT:,} cards in a deck"
    return InputError("limit", message, "split the cards into several decks")


def make_size_error(subject: str, max_bytes: int, hint: str) -> InputError:
    """Return the error for `subject`, such as a file name, being larger than `max_bytes`."""
    return InputError("limit", f"{subject} exceeds the limit of {max_bytes // MB:,} MB", hint)


def make_column_count_error() -> InputError:
    """Return the error for a table that exceeds `MAX_COLUMN_COUNT`."""
    message = f"this table exceeds the limit of {MAX_COLUMN_COUNT:,} columns"
    return InputError("limit", message, "use one row per card")
