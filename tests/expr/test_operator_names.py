"""`P[…]` and `E[…]` are symbols unless the brackets hold a range."""

import numpy as np

from deckproof.expr.formula import calculate

MATRIX = np.array([[1.0, 2.0], [3.0, 4.0]])


def test_matrix_named_like_an_operator_can_be_indexed():
    assert calculate("sum(P[1, :]) + sum(E[:, 1])", P=MATRIX, E=MATRIX) == 7
