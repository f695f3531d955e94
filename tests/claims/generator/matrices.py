"""Claims about vectors and matrices."""

import numpy as np

from tests.claims.generator.claim import Claim, build_calculation, phrase_equation
from tests.claims.generator.slots import BACKSLASH, Markup, Numeral


class Array:
    """A slot for a vector or a matrix of integers."""

    def __init__(self, value):
        self.value = value

    def render(self, style):
        if self.value.ndim == 1 and not (style.is_tex and style.uses_unicode):
            return "(" + ", ".join(map(str, self.value)) + ")"
        if not style.is_tex:
            return str(self.value.tolist())
        rows = r" \\ ".join(" & ".join(map(str, np.atleast_1d(row))) for row in self.value)
        name = "pmatrix" if style.space else "bmatrix"
        return rf"\begin{{{name}}} {rows} \end{{{name}}}"

    def mutate(self, random):
        self.value, index = self.value.copy(), random.randrange(self.value.size)
        entry = Numeral(int(self.value.flat[index]))
        mutation = entry.mutate(random)
        self.value.flat[index] = int(entry.value)
        return mutation


def draw_array(random, *shape):
    return Array(np.reshape([random.randint(-5, 9) for _ in range(np.prod(shape))], shape))


def build_array_equation(random, left, compute):
    result = Array(compute())
    template = phrase_equation(random, left, result)
    return Claim(template, lambda: np.array_equal(compute(), result.value))


def build_vector(random):
    u, v, factor = draw_array(random, 3), draw_array(random, 3), Numeral(random.randint(2, 9))
    bar = Markup(r"\|", "‖")
    build, left, compute = random.choice([
        (build_array_equation, t"{u} + {v}", lambda: u.value + v.value),
        (build_array_equation, t"{factor}{u} - {v}", lambda: int(factor.value) * u.value - v.value),
        (build_array_equation, t"{u} × {v}", lambda: np.cross(u.value, v.value)),
        (build_calculation, t"{u} · {v}", lambda: int(u.value @ v.value)),
        (build_calculation, t"{bar}{u}{bar}", lambda: float(np.linalg.norm(u.value))),
    ])  # fmt: skip
    return build(random, left, compute)


def build_matrix(random):
    size = random.randint(2, 3)
    a, b, v = (
        draw_array(random, size, size),
        draw_array(random, size, size),
        draw_array(random, size),
    )
    build, left, compute = random.choice([
        (build_array_equation, t"{a} - {b}", lambda: a.value - b.value),
        (build_array_equation, t"{a}{b}", lambda: a.value @ b.value),
        (build_array_equation, t"{a}{v}", lambda: a.value @ v.value),
        (build_array_equation, t"{a}^T", lambda: a.value.T),
        (build_array_equation, t"{a}^2", lambda: a.value @ a.value),
        (build_calculation, t"{BACKSLASH}det({a})", lambda: round(np.linalg.det(a.value))),
    ])  # fmt: skip
    return build(random, left, compute)


KINDS = {"vectors": build_vector, "matrices": build_matrix}
