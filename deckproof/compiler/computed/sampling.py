"""Draws the values of a card's variants.

Learners' collections store the result, so the algorithm is a released format. It uses only SHA-256
and decimal arithmetic, and no library's random number generator.
"""

import hashlib
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal, DecimalException

from deckproof.claims.bind.givens import report_evaluation_error
from deckproof.claims.extract.chains import parse_expression
from deckproof.compiler.computed.evaluation import CardScope
from deckproof.core import limits
from deckproof.core.codes import Code
from deckproof.core.diagnostics import Diagnostic, FieldDiagnostic, FieldSpan
from deckproof.core.model import CardContent, Data
from deckproof.expr.errors import EvaluationError
from deckproof.expr.formula import to_expression_text

# Pairs of a symbol and the expression for its value.
type Sample = tuple[tuple[str, str], ...]
_DEFAULT_VARIANT_COUNT = 10


class SamplingError(Exception):
    """Raised when no samples can be drawn; `diagnostic` gives the reason."""

    def __init__(self, diagnostic: FieldDiagnostic) -> None:
        self.diagnostic = diagnostic


def format_sample(sample: Sample) -> str:
    """Return `sample` in the form "a = 1, b = 2"."""
    return ", ".join(f"{name} = {value}" for name, value in sample)


def draw_samples(content: CardContent, build_scope: Callable[[Sample], CardScope]) -> list[Sample]:
    """Return `content.variants` samples of `content.vary`, or all of them if there are fewer.

    Each satisfies `content.where` in the scope `build_scope(sample)`. May raise `SamplingError`.
    """
    requested_count = _parse_variant_count(content.variants)
    if len(content.vary) > limits.MAX_VARIED_SYMBOLS:
        message = f"`vary` exceeds the limit of {limits.MAX_VARIED_SYMBOLS} symbols"
        raise _make_error("limit", FieldSpan.from_key("vary"), message, "move some to `given`")
    domains = {name: _parse_domain(name, spec, content) for name, spec in sorted(content.vary)}
    population_size = math.prod(map(len, domains.values()))
    samples: list[Sample] = []
    # The seed is the repr of a dict of lists of strings, so `domains` must keep those types.
    for index in _shuffle_indices(population_size, repr(domains)):
        sample: Sample = ()
        for name, values in domains.items():
            index, value_index = divmod(index, len(values))
            sample += ((name, values[value_index]),)
        if not content.where or _satisfies_conditions(sample, content.where, build_scope(sample)):
            samples.append(sample)
        if len(samples) == requested_count:
            return samples
    if samples and population_size <= limits.MAX_SAMPLE_ATTEMPTS:
        return samples
    attempt_count = min(population_size, limits.MAX_SAMPLE_ATTEMPTS)
    accepted = f"only {len(samples)}" if samples else "none"
    message = f"{accepted} of {attempt_count:,} samples satisfied `where`"
    hint = "relax the conditions, or compute one symbol under `given`"
    raise _make_error("bad-vary", FieldSpan(("where",)), message, hint)


def _make_error(code: Code, span: FieldSpan, message: str, hint: str) -> SamplingError:
    return SamplingError(Diagnostic("error", code, span, message, hint))


def _parse_variant_count(text: str) -> int:
    if not text:
        return _DEFAULT_VARIANT_COUNT
    span = FieldSpan(("variants",))
    if not text.isdecimal() or not text.strip("0"):
        message = f"`variants` must be a positive integer, not `{text}`"
        raise _make_error("bad-vary", span, message, "write a count such as 10")
    if len(text) > 9 or int(text) > limits.MAX_VARIANT_COUNT:
        message = f"`variants` exceeds the limit of {limits.MAX_VARIANT_COUNT} variants"
        raise _make_error("limit", span, message, "reduce it; a learner rarely sees more than 20")
    return int(text)


def _parse_domain(name: str, spec: Data, content: CardContent) -> list[str]:
    """Return the distinct values of the symbol `name`, from the list or range `spec`."""
    span = FieldSpan.from_key("vary", name)
    if name in dict(content.given):
        raise _make_error("bad-vary", span, f"`{name}` is also under `given`", "remove one of them")
    try:
        parse_expression(name)
    except EvaluationError:
        hint = r"use a name such as x, x_1, rate or \lambda that is not a function"
        raise _make_error("bad-vary", span, f"`{name}` is not a valid symbol", hint) from None
    with suppress(EvaluationError, DecimalException, KeyError, ValueError):
        if isinstance(spec, dict):
            return _expand_range(spec, span)
        if spec and not isinstance(spec, str):
            return list(dict.fromkeys(map(to_expression_text, spec)))
    hint = "write a list of values, or a range such as {from: 1, to: 9, step: 0.5}"
    raise _make_error("bad-vary", span, f"invalid values for `{name}`", hint)


def _expand_range(spec: dict[str, Data], span: FieldSpan) -> list[str]:
    keys = {"step": "1"} | {key.lower(): str(value) for key, value in spec.items()}
    first, last, step = (Decimal(keys.pop(key)) for key in ("from", "to", "step"))
    if keys or step <= 0 or last < first or not all(-30 < n.adjusted() < 30 for n in (last, step)):
        raise ValueError(f"invalid range {spec}")
    if (step_count := (last - first) / step) >= limits.MAX_VARIED_VALUES:
        message = f"this range exceeds the limit of {limits.MAX_VARIED_VALUES:,} values"
        raise _make_error("limit", span, message, "increase `step`")
    return [f"{(first + index * step).normalize():f}" for index in range(int(step_count) + 1)]


def _shuffle_indices(count: int, seed: str) -> Iterator[int]:
    """Yield a prefix of a Fisher-Yates shuffle of `range(count)`, without building the list."""
    seed_digest = hashlib.sha256(seed.encode()).digest()
    swapped: dict[int, int] = {}
    for index in range(min(count, limits.MAX_SAMPLE_ATTEMPTS)):
        random_value = int.from_bytes(hashlib.sha256(seed_digest + index.to_bytes(4)).digest())
        swap_index = index + random_value % (count - index)
        yield swapped.get(swap_index, swap_index)
        swapped[swap_index] = swapped.get(index, index)


def _satisfies_conditions(sample: Sample, conditions: Sequence[str], scope: CardScope) -> bool:
    for index, condition in enumerate(conditions):
        try:
            if not scope.evaluate_condition(condition):
                return False
        except EvaluationError as error:
            reason = EvaluationError(f"{error} (when {format_sample(sample)})")
            diagnostic = report_evaluation_error("bad-vary", FieldSpan(("where", index)), reason)
            raise SamplingError(diagnostic) from None
    return True
