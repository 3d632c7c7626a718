"""Kernels: plain functions that run interpreted for small jobs, and compiled by numba for large.

Importing numba takes longer than solving a small game, so the decorators here only make a list.
An `Entry` hands that list to numba once the work justifies the wait, and keeps the result as an
object file, which later runs load without numba. The environment variable PDGAME_COMPILE (`always`
or `never`) overrides that judgement.
"""

from pdgame.compiled.entry import Entry, failures, repeatable
from pdgame.compiled.marks import (
    allocating_kernel,
    assignment,
    borrow,
    forward_indexing,
    inlined_kernel,
    kernel,
    kernel_beside,
    kernel_methods,
    prefetch,
    release,
    span,
    summation,
)

__all__ = [
    "Entry",
    "allocating_kernel",
    "assignment",
    "borrow",
    "failures",
    "forward_indexing",
    "inlined_kernel",
    "kernel",
    "kernel_beside",
    "kernel_methods",
    "prefetch",
    "release",
    "repeatable",
    "span",
    "summation",
]
