"""A generated claim: a template of slots, and the oracle that decides whether it is true."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from string.templatelib import Template

from tests.claims.generator.slots import round_result


@dataclass(frozen=True)
class Claim:
    """`template` is `back` or `front ||| back`, with mathematics between « and ».

    `oracle` reads the current values of the slots. It returns None if the truth of the claim
    depends on a convention.
    """

    template: Template
    oracle: Callable[[], bool | None]

    def render(self, style):
        text = "".join(render_part(part, style) for part in flatten_template(self.template))
        return re.sub("«(.*?)»", lambda match: style.format_math(match[1]), text)

    def evaluate(self):
        try:
            return self.oracle()
        except ArithmeticError, ValueError:  # An operand is outside the domain of its function.
            return None

    def falsify(self, random):
        """Mutate one slot so that the claim is false. Return the mutation's name, or None."""
        slots = [part for part in flatten_template(self.template) if hasattr(part, "mutate")]
        for slot in random.choices(slots, k=10):
            state = vars(slot).copy()
            mutation = slot.mutate(random)
            if self.evaluate() is False:
                return mutation
            vars(slot).update(state)
        return None


def flatten_template(template):
    for part in template:
        value = getattr(part, "value", part)
        yield from flatten_template(value) if isinstance(value, Template) else [value]


def render_part(part, style):
    return part.render(style) if hasattr(part, "render") else str(part)


def phrase_equation(random, left, right, relation="="):
    """Return the template of one of the usual ways to put `left = right` on a card."""
    return random.choice([
        t"«{left} {relation} {right}»",
        t"«{left} {relation} {right}»",
        t"How is it calculated? ||| The result is «{left} {relation} {right}».",
        t"Show the working. ||| Since «{left} {relation} {right}», we are done.",
        t"What is «{left}»? ||| «{right}»",
        t"Compute «{left}». ||| «{right}»",
        t"«{left} = ?» ||| «{right}»",
    ])  # fmt: skip


def build_calculation(random, left, compute, suffix="", prefix=""):
    """Return the claim that `left` equals `compute()`, printed between `prefix` and `suffix`."""
    exact = compute()
    result = round_result(random, exact)
    relation = "=" if result.value == exact else random.choice("=≈")
    template = phrase_equation(random, left, t"{prefix}{result}{suffix}", relation)
    return Claim(template, lambda: result.matches(compute()))


def build_answer(random, question, compute, prefix=""):
    """Return the claim that the answer to `question` is `compute()`, printed after `prefix`."""
    result = round_result(random, compute())
    return Claim(t"{question} ||| «{prefix}{result}»", lambda: result.matches(compute()))


def compare_values(first, second):
    """Return whether two numbers are equal, or None if floating-point error can explain the gap."""
    error = abs(first - second) / max(1, abs(first), abs(second))
    return True if error < 1e-9 else False if error > 1e-5 else None


def combine_results(results):
    """Return the conjunction of `results` in three-valued logic."""
    results = list(results)
    return False if False in results else None if None in results else True
