"""Dense linear algebra for kernels, where a call to LAPACK would cost more than the work.

Matrices are flat and row-major: row r starts at `matrix[r * pitch]`.
"""

import numpy as np

from pdgame.arrays import Floats, Ints
from pdgame.compiled import kernel, vector_kernel


@vector_kernel(lambda x, y: x @ y[: len(x)])
def dot(x: Floats, y: Floats) -> float:
    """The inner product over the length of x."""
    total = 0.0
    for k in range(len(x)):
        total += x[k] * y[k]
    return total


@vector_kernel(lambda x, y, weights: (x * y) @ weights)
def weighted_dot(x: Floats, y: Floats, weights: Floats) -> float:
    total = 0.0
    for k in range(len(x)):
        total += x[k] * y[k] * weights[k]
    return total


@vector_kernel(lambda target, factor, x: np.add(target, factor * x[: len(target)], out=target))
def add_scaled(target: Floats, factor: float, x: Floats) -> None:
    """target += factor * x, over the length of the target."""
    for k in range(len(target)):
        target[k] += factor * x[k]


@vector_kernel(lambda target, factor, x: np.multiply(factor, x[: len(target)], out=target))
def set_scaled(target: Floats, factor: float, x: Floats) -> None:
    """target = factor * x, over the length of the target."""
    for k in range(len(target)):
        target[k] = factor * x[k]


@vector_kernel(lambda target, value: target.fill(value))
def fill(target: Floats, value: float) -> None:
    for k in range(len(target)):
        target[k] = value


@vector_kernel(lambda x: x.argmax())
def argmax(x: Floats) -> int:
    best = 0
    for k in range(1, len(x)):
        if x[k] > x[best]:
            best = k
    return best


@vector_kernel(lambda target, x, y: np.multiply(x, y, out=target))
def set_product(target: Floats, x: Floats, y: Floats) -> None:
    for k in range(len(target)):
        target[k] = x[k] * y[k]


@vector_kernel(lambda target, *rest: np.subtract(target, _combine(len(target), *rest), target))
def subtract_rows(target: Floats, factors: Floats, rows: Floats, pitch: int) -> None:
    """target -= factors @ rows, four rows to a pass over the target."""
    whole = len(factors) - len(factors) % 4
    for r in range(0, whole, 4):
        f0, f1, f2, f3 = factors[r], factors[r + 1], factors[r + 2], factors[r + 3]
        x0, x1 = rows[r * pitch :], rows[(r + 1) * pitch :]
        x2, x3 = rows[(r + 2) * pitch :], rows[(r + 3) * pitch :]
        for k in range(len(target)):
            target[k] -= f0 * x0[k] + f1 * x1[k] + f2 * x2[k] + f3 * x3[k]
    for r in range(whole, len(factors)):
        add_scaled(target, -factors[r], rows[r * pitch :])


def _combine(width: int, factors: Floats, rows: Floats, pitch: int) -> Floats:
    return np.asarray(factors @ rows[np.arange(len(factors))[:, None] * pitch + np.arange(width)])


@kernel
def lu_factor(matrix: Floats, size: int, pitch: int, pivots: Ints) -> float:
    """Factor in place with partial pivoting, and return the sign of the determinant."""
    sign = 1.0
    for start in range(0, size, 4):
        stop = min(start + 4, size)
        for c in range(start, stop):
            best, largest = c, abs(matrix[c * pitch + c])
            for r in range(c + 1, size):
                if abs(matrix[r * pitch + c]) > largest:
                    best, largest = r, abs(matrix[r * pitch + c])
            pivots[c] = best
            top = matrix[c * pitch : c * pitch + size]
            if best != c:
                other = matrix[best * pitch :]
                for k in range(size):
                    top[k], other[k] = other[k], top[k]
                sign = -sign
            if top[c] < 0:
                sign = -sign
            inverse = 1.0 / top[c]
            for r in range(c + 1, size):
                row = matrix[r * pitch :]
                row[c] *= inverse
                for k in range(c + 1, stop):
                    row[k] -= row[c] * top[k]
        if stop < size:
            # The columns to the right take the four eliminations of this panel at once.
            panel = matrix[start * pitch + stop :]
            for r in range(start + 1, size):
                row = matrix[r * pitch :]
                subtract_rows(row[stop:size], row[start : min(r, stop)], panel, pitch)
    return sign


@kernel
def lu_solve(matrix: Floats, size: int, pitch: int, pivots: Ints, x: Floats) -> None:
    """Replace the right-hand side x by the solution, given the factors of `lu_factor`."""
    for r in range(size):
        x[r], x[pivots[r]] = x[pivots[r]], x[r]
        x[r] -= dot(x[:r], matrix[r * pitch :])
    for r in range(size - 1, -1, -1):
        row = matrix[r * pitch :]
        x[r] = (x[r] - dot(x[r + 1 : size], row[r + 1 :])) / row[r]
