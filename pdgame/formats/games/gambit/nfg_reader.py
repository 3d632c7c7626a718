"""Games from Gambit's .nfg format.

The header is read token by token. A body is converted a block at a time, and a block is gone
through token by token only to find the line of a fault.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count, islice

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import InputError
from pdgame.core.messages import counted, quoted
from pdgame.formats.games.sizes import check_shape
from pdgame.formats.text.files import CONTROL
from pdgame.formats.text.numbers import parse_number, plain_numbers
from pdgame.game.game import Game
from pdgame.game.limits import MAX_PAYOFF_SIZE, MAX_TABLE_PLAYERS

MAX_LABELS = 1_000_000  # Strategies of all players together.

_STRING = r'"[^"\\]*+(?:\\"?+[^"\\]*+)*+"'
_WORD = r'[^\s{}",]++'
_STRINGS = re.compile(_STRING)
_TOKEN = re.compile(rf"{_STRING}|{_WORD}|\S")
_BLOCK = re.compile(r".{1,500000}+\S*+", re.DOTALL)


def read_nfg(text: str) -> Game:
    """The game in an .nfg text, with either body.

    >>> read_nfg('NFG 1 R "" { "Row" "Col" } { 2 1 }  1 10  2 20').to_arrays()[1]
    array([[10.],
           [20.]])
    """
    if '"' not in text:  # A word processor has curled them all.
        text = text.replace("“", '"').replace("”", '"')
    scanner = Scanner(text)
    for allowed in (["NFG"], ["1"], ["R", "D"]):
        if scanner.peek().upper() not in allowed:
            raise scanner.unexpected("the header NFG 1 R")
        scanner.take()
    title = scanner.string("the title")
    players = scanner.labels("player", MAX_TABLE_PLAYERS)
    shape, actions = _read_strategies(scanner, players)
    if scanner.peek().startswith('"'):
        scanner.string("a comment")
    profiles = math.prod(shape)
    if scanner.accept("{"):
        rows = _read_outcome_body(scanner, profiles, len(players))
    else:
        rows = read_payoff_list(scanner, profiles * len(players))
    tables = rows.reshape(*reversed(shape), len(players)).T
    return Game.from_arrays(*tables, players=players, actions=actions, title=title)


def read_payoff_list(scanner: "Scanner", size: int) -> Floats:
    """Exactly `size` payoffs, and then the end of the file."""
    return _read_rest(scanner, size, "payoff", _payoffs)


class Scanner:
    """A place among the tokens of a text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0

    def peek(self) -> str:
        """Move up to the next token and return it, or "" at the end."""
        match = _TOKEN.search(self.text, self.position)
        if match is None:
            return ""
        self.position = match.start()
        return match[0]

    def take(self) -> str:
        token = self.peek()
        self.position += len(token)
        return token

    def accept(self, symbol: str) -> bool:
        return self.peek() == symbol and bool(self.take())

    def expect(self, symbol: str, purpose: str) -> None:
        if not self.accept(symbol):
            raise self.unexpected(f"{symbol!r} {purpose}")

    def string(self, what: str) -> str:
        if not _STRINGS.fullmatch(self.peek()):
            raise self.unexpected(f"{what} in straight double quotes")
        return self.take()[1:-1].replace('\\"', '"')

    def labels(self, kind: str, limit: int, used: int = 0) -> list[str]:
        """One name or more, in braces. With those `used`, there may be `limit` of them."""
        self.expect("{", f"before the {kind} names")
        labels: list[str] = []
        while not (labels and self.accept("}")):
            labels.append(" ".join(self.string(f"a {kind} name").split()))
            if used + len(labels) > limit:
                raise self.error(f"there are more {kind} names than the limit of {limit:,}.")
            if CONTROL.search(labels[-1]):
                raise self.error(f"remove the control character from {quoted(labels[-1])}.")
        return _distinct(labels)

    def error(self, message: str) -> InputError:
        line = self.text.count("\n", 0, self.position) + 1
        return InputError(f"line {line}: {message}")

    def unexpected(self, wanted: str) -> InputError:
        token = self.peek()
        found = {"": "the end of the file", '"': "a quote that never closes"}.get(token)
        return self.error(f"expected {wanted}, found {found or quoted(token)}.")


def _distinct(labels: list[str]) -> list[str]:
    """Number the empty and the repeated labels, as Gambit does."""
    uses = Counter(labels)
    suffixes = {label: count(1) for label in uses if not label or uses[label] > 1}
    return [
        next(name for k in suffixes[label] if (name := f"{label}_{k}") not in uses)
        if label in suffixes
        else label
        for label in labels
    ]


def _read_strategies(
    scanner: Scanner, players: list[str]
) -> tuple[list[int], list[list[str]] | None]:
    """How many strategies each player has, and their names if the file gives them."""
    scanner.expect("{", "before the strategies")
    actions: list[list[str]] = []
    shape: list[int] = []
    if scanner.peek() == "{":
        for _ in players:
            actions.append(scanner.labels("strategy", MAX_LABELS, sum(shape)))
            shape.append(len(actions[-1]))
    else:
        for player in players:
            if not re.fullmatch(r"\+?0{0,30}[1-9][0-9]{0,30}", scanner.peek()):
                raise scanner.unexpected(f"how many strategies {quoted(player)} has, at least 1")
            shape.append(int(scanner.take()))
    scanner.expect("}", f"after the strategies of {counted(len(players), 'player')}")
    try:
        check_shape(shape)
    except InputError as error:
        raise scanner.error(str(error)) from None
    return shape, actions or None


def _read_outcome_body(scanner: Scanner, profiles: int, players: int) -> Floats:
    run = re.compile(
        rf"(?:\s*+\{{\s*+{_STRING}(?:\s*+{_WORD}\s*+,?+){{{players}}}\s*+\}}){{1,9999}}"
    )
    blocks = [np.zeros(players)]  # Outcome 0 pays nothing.
    while match := run.match(scanner.text, scanner.position):
        bare = _STRINGS.sub(" ", match[0]).replace("{", " ").replace("}", " ").replace(",", " ")
        blocks.append(_convert(scanner, bare, _payoffs, passing='"{},'))
        scanner.position = match.end()
    if scanner.peek() == "{":
        raise _outcome_fault(scanner, players)
    scanner.expect("}", "after the outcomes")
    outcomes = np.concatenate(blocks).reshape(-1, players)
    blocks.clear()
    numbers = _read_rest(scanner, profiles, "outcome number", _outcome_numbers(len(outcomes) - 1))
    return outcomes[numbers.astype(np.intp)]


def _outcome_fault(scanner: Scanner, players: int) -> InputError:
    scanner.take()
    scanner.string("the outcome's label, which may be empty,")
    for _ in range(players):
        if not re.fullmatch(_WORD, scanner.peek()):
            return scanner.unexpected(f"{counted(players, 'payoff')} in this outcome")
        scanner.take()
        scanner.accept(",")
    return scanner.unexpected(f"'}}' after the {counted(players, 'payoff')} of this outcome")


def _read_rest(scanner: Scanner, size: int, noun: str, convert: Callable[[str], Floats]) -> Floats:
    """Exactly `size` numbers, and then the end of the file."""
    numbers, filled = np.empty(size), 0
    for match in _BLOCK.finditer(scanner.text, scanner.position):
        scanner.position = match.start()
        block = _convert(scanner, match[0], convert)
        if filled + len(block) > size:
            extra = next(islice(_tokens(scanner), size - filled, None))
            raise scanner.error(
                f"the header calls for {counted(size, noun)}, but {quoted(extra)} follows them. "
                "Check the numbers of strategies."
            )
        numbers[filled : filled + len(block)] = block
        filled += len(block)
    if filled < size:
        scanner.position = len(scanner.text.rstrip())
        raise scanner.error(
            f"the header calls for {counted(size, noun)}, but the file ends after {filled:,}. "
            "Check that it is complete."
        )
    return numbers


def _convert(
    scanner: Scanner, block: str, convert: Callable[[str], Floats], passing: str = ""
) -> Floats:
    """Convert the block at the scanner. Tokens that start with one of `passing` are not in it."""
    try:
        return convert(block)
    except InputError as fault:
        for token in _tokens(scanner):
            try:
                if token[0] not in passing:
                    convert(token)
            except InputError as error:
                raise scanner.error(f"{quoted(token)} {error}") from None
        raise fault


def _tokens(scanner: Scanner) -> Iterator[str]:
    return iter(scanner.take, "")


def _payoffs(block: str) -> Floats:
    words = block.split()
    if (numbers := plain_numbers(words)) is None:
        numbers = np.array([parse_number(word) for word in words], dtype=np.float64)
    if np.isnan(numbers).any():
        raise InputError(
            "is not a payoff. Write numbers such as 3, -0.5, 1e3 or 1/3, with a decimal point and "
            "no comma, and with spaces between them."
        )
    if (np.abs(numbers) > MAX_PAYOFF_SIZE).any():
        raise InputError(f"is too large. A payoff may be at most {MAX_PAYOFF_SIZE:g} in size.")
    return numbers


def _outcome_numbers(last: int) -> Callable[[str], Floats]:
    def convert(block: str) -> Floats:
        words = block.split()
        if not "".join(words).encode().translate(None, b"0123456789+"):
            with suppress(ValueError):
                numbers = np.array(words, dtype=np.float64)
                if (numbers <= last).all():
                    return numbers
        raise InputError(f"is not an outcome number. Use 1 to {last:,}, or 0 to pay nothing.")

    return convert
