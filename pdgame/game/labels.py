"""Sequences of labels that keep no Python object for each player."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any, TypeVar, overload

from numpy.typing import NDArray

T = TypeVar("T")


class Names(Sequence[str]):
    """A range of numbers, or an array of numbers or strings, read as text.

    >>> Names(range(1_000_000))[-1]
    '999999'
    """

    def __init__(self, values: range | NDArray[Any]) -> None:
        self._values = values

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[str]:
        return map(str, self._values)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> "Names": ...
    def __getitem__(self, index: int | slice) -> "str | Names":
        return Names(self._values[index]) if isinstance(index, slice) else str(self._values[index])

    def __repr__(self) -> str:
        return f"Names({self._values!r})"


class Repeated(Sequence[T]):
    """One item, many times: the actions of players who all have the same ones."""

    def __init__(self, item: T, times: int) -> None:
        self.item, self._times = item, times

    def __len__(self) -> int:
        return self._times

    def __iter__(self) -> Iterator[T]:
        return repeat(self.item, self._times)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> "Repeated[T]": ...
    def __getitem__(self, index: int | slice) -> "T | Repeated[T]":
        chosen = range(self._times)[index]
        return Repeated(self.item, len(chosen)) if isinstance(chosen, range) else self.item

    def __repr__(self) -> str:
        return f"Repeated({self.item!r}, {self._times})"
