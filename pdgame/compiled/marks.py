"""Decorators that list kernels for the compiler, and otherwise leave them as they are."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type)

# What the compiler has yet to be told of.
# A function, the source to compile for it, and its own options.
functions: list[tuple[Callable[..., Any], Callable[..., Any], dict[str, Any]]] = []
formulas: list[tuple[Callable[..., Any], Callable[..., Any], bool]] = []  # And whether summed.
classes: list[type] = []
forward: set[str] = set()  # Modules.


def forward_indexing(module: str) -> None:
    """Promise that in this module's kernels only a literal index is negative, and no slice has a
    step. Their machine code then leaves out the tests for that.
    """
    forward.add(module)


def kernel(function: F) -> F:
    """Mark a function that compiled code may call. It must not allocate arrays."""
    functions.append((function, function, {}))
    return function


def inlined_kernel(function: F) -> F:
    """Mark a kernel that is called for each player, where a call would cost as much as its work."""
    functions.append((function, function, {"forceinline": True}))
    return function


def kernel_beside(in_numpy: F) -> Callable[[F], F]:
    """Mark a kernel whose loops would be slow to interpret. `in_numpy` then runs in its place."""

    def mark(function: F) -> F:
        functions.append((in_numpy, function, {}))
        return in_numpy

    return mark


def borrow(owner: R) -> R:
    """A NamedTuple, which compiled code then passes to kernels by reference.

    The reference holds until the caller returns. It does not keep the arrays alive: if the caller
    allocated them, it must call `release` after their last use.
    """
    return owner


@kernel
def release(owner: object) -> None:
    """Mark the end of a `borrow`, before which numba may not free the arrays."""


def span(array: NDArray[Any], start: int, length: int) -> NDArray[Any]:
    """A slice that is known to lie inside the array. Compiled, a constant length stays one."""
    return array[start : start + length]


def prefetch(array: NDArray[Any], index: int) -> None:
    """Have the processor start to fetch an item. An index past the end does no harm."""


def summation(formula: Callable[..., Any]) -> Callable[..., float]:
    """A kernel that sums a formula of arrays and numbers along its first argument."""

    def in_numpy(*operands: Any) -> Any:
        return formula(*_trimmed(operands)).sum()

    formulas.append((in_numpy, formula, True))
    return in_numpy


def assignment(formula: Callable[..., Any]) -> Callable[..., None]:
    """A kernel that stores a formula in its first argument, or a pair in its first two."""

    def in_numpy(*operands: Any) -> None:
        trimmed = _trimmed(operands)
        result = formula(*trimmed)
        if isinstance(result, tuple):
            trimmed[0][:], trimmed[1][:] = map(np.array, result)
        else:
            trimmed[0][:] = result

    formulas.append((in_numpy, formula, False))
    return in_numpy


def _trimmed(operands: tuple[Any, ...]) -> list[Any]:
    length = len(operands[0])
    return [x[:length] if type(x) is np.ndarray else x for x in operands]


def allocating_kernel(function: F) -> F:
    """Mark a function that an entry may call, and that allocates arrays."""
    functions.append((function, function, {"_nrt": True}))
    return function


def kernel_methods(cls: C) -> C:
    """Mark a NamedTuple whose methods are kernels. Compiled code must `borrow` it to call them."""
    classes.append(cls)
    return cls
