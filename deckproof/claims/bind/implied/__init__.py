"""The meanings of standard notation. A new subject is a module with an `infer_symbols`."""

from deckproof.claims.bind.implied import critical_values, data, functions, interest, probabilities
from deckproof.claims.bind.implied.context import CardContext, InferredSymbols

_SUBJECTS = (functions, data, probabilities, critical_values, interest)


def infer_symbols(context: CardContext) -> InferredSymbols:
    """Yield the meaning of each symbol that the notation of any subject implies in `context`."""
    for subject in _SUBJECTS:
        yield from subject.infer_symbols(context)
