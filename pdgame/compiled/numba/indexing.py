"""Cheaper indexing, for the modules that ask for it with `forward_indexing`.

Numba tests every index and slice for a negative value, and clamps both ends of a slice. In loops
over short rows that is a fifth of the time.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from llvmlite import ir
from numba.core import cgutils, config
from numba.cpython import slicing

from pdgame.compiled import marks

_usual_index, _usual_slice = slicing.fix_index, slicing.fix_slice


@contextmanager
def forward_indices() -> Iterator[None]:
    """While this lasts, numba compiles the marked modules so. Other code is not affected."""
    with patch.multiple(slicing, fix_index=_index, fix_slice=_slice):
        yield


def _is_marked(builder: Any) -> bool:
    mangled = ("".join(f"{len(part)}{part}" for part in name.split(".")) for name in marks.forward)
    # It takes the optimiser to see that an index is a literal.
    name = str(builder.function.name).removeprefix("_ZN")
    return bool(config.OPT >= 2) and name.startswith(tuple(mangled))


def _index(builder: Any, index: Any, size: Any) -> Any:
    wrapped = _usual_index(builder, index, size)
    if not _is_marked(builder):
        return wrapped
    kind = ir.FunctionType(ir.IntType(1), [index.type])
    test = cgutils.get_or_insert_function(builder.module, kind, f"llvm.is.constant.{index.type}")
    return builder.select(builder.call(test, [index]), wrapped, index)


def _slice(builder: Any, bounds: Any, size: Any) -> None:
    if not _is_marked(builder):
        _usual_slice(builder, bounds, size)
        return
    bounds.start, stop = _index(builder, bounds.start, size), _index(builder, bounds.stop, size)
    bounds.stop = builder.select(builder.icmp_signed(">", stop, size), size, stop)
