"""The types of an entry's arguments, as machine code depends on them."""

from typing import Any, NamedTuple

import numpy as np

_SCALARS = (
    ((bool, np.bool_), "bool"),
    ((int, np.integer), "int"),
    ((float, np.floating), "float"),
    (type(None), "none"),
)


class ArrayType(NamedTuple):
    dtype: np.dtype[Any]
    ndim: int
    is_contiguous: bool


class TupleType(NamedTuple):
    cls: type
    items: tuple["ArgumentType", ...]


ArgumentType = ArrayType | TupleType | str


def type_of(value: object, classes: list[object]) -> ArgumentType:
    """Add to `classes`, depth first, what machine code compares at each call: the class of each
    value, and after it the dtype of an array.

    >>> type_of((1, 2.0), [])
    TupleType(cls=<class 'tuple'>, items=('int', 'float'))
    """
    classes.append(type(value))
    if isinstance(value, np.ndarray):
        classes.append(value.dtype)
        return ArrayType(value.dtype, value.ndim, value.flags.c_contiguous)
    if isinstance(value, tuple):
        return TupleType(type(value), tuple(type_of(item, classes) for item in value))
    for kinds, name in _SCALARS:
        if isinstance(value, kinds):
            return name
    if isinstance(value, np.random.Generator):
        return "generator"
    raise TypeError(f"a kernel cannot take a {type(value).__name__}")
