"""Labels, and sequences of them that keep no Python object for each player."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any, TypeVar, overload

from numpy.typing import NDArray

from pdgame.core.errors import InputError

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


def checked_labels(given: Sequence[str] | None, count: int, kind: str) -> tuple[str, ...]:
    labels = tuple(map(str, range(1, count + 1) if given is None else given))
    if len(labels) != count:
        raise InputError(f"expected {count} names, one for each {kind}, got {len(labels)}.")
    if len(set(labels)) != count:
        repeated = Counter(labels).most_common(1)[0][0]
        raise InputError(f"more than one {kind} is named {repeated!r}. Give each its own name.")
    return labels
