"""The reasons why an expression has no value. Any other exception from this package is a bug."""

# The limit on nested brackets, powers and definitions.
MAX_DEPTH = 50


class EvaluationError(Exception):
    """Raised when an expression cannot be evaluated. The argument states the cause."""


class ParseError(EvaluationError):
    """Raised when the text from `start` to `end` is not valid in an expression."""

    def __init__(self, message: str, start: int, end: int) -> None:
        super().__init__(message)
        self.start, self.end = start, end


class UnboundSymbolError(EvaluationError):
    """Raised when `symbol` has no value in the scope."""

    def __init__(self, symbol: str) -> None:
        super().__init__(f"`{symbol}` has no value")


class LimitExceededError(EvaluationError):
    """Raised when evaluation would exceed a limit on size, depth or work."""
