"""The grammar of formulas: text to a flat list of steps, in postfix order."""

import re
from typing import Literal, NamedTuple

from pdgame.core.errors import InputError
from pdgame.core.messages import quoted, suggestion

MAX_LENGTH = 20_000
MAX_NESTING = 100

FUNCTIONS = ("abs", "sign", "floor", "ceil", "sqrt", "exp", "log", "sin", "cos", "tanh")
FOLDS = ("min", "max")  # These take two arguments or more.

# How tightly each operator binds.
_IF, _OR, _AND, _NOT, _COMPARE, _SUM, _PRODUCT, _SIGN, _POWER = range(1, 10)
_INFIX = {
    "if": _IF,
    "or": _OR,
    "and": _AND,
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), _COMPARE),
    **dict.fromkeys("+-", _SUM),
    **dict.fromkeys("*/%", _PRODUCT),
    "**": _POWER,
}
_KEYWORDS = {"and", "or", "not", "if", "else"}
_SPELLINGS = {
    "^": "**",
    "−": "-",
    "\u2013": "-",
    "×": "*",
    "·": "*",
    "⋅": "*",
    "÷": "/",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
}
_HINTS = {
    "=": "Compare with ==.",
    "&": "Write 'and'.",
    "|": "Write 'or', or abs(x) for a size.",
    "!": "Write 'not', or != to compare.",
    ",": "A comma only parts the arguments of min and max. Write decimals with a point.",
    "[": "Group with round brackets.",
    **dict.fromkeys("\"'`", "Close the quotation."),
}
_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<word>[^\W\d](?:\w|[^\x00-\x7f\s−\u2013×·⋅÷≤≥≠“”\u2018])*)
      | (?P<name>`[^`]+`)
      | (?P<label>"[^"]*"|'[^']*'|“[^“”]*”|\u2018[^\u2018\u2019]*\u2019)
      | (?P<symbol>\*\*|[=!<>]=|\S)""",
    re.VERBOSE,
)


class Step(NamedTuple):
    """Take `arity` values from a stack, and push one."""

    kind: Literal["number", "name", "label", "apply", "compare"]
    text: str  # For "compare", the chain's operators with spaces between them.
    arity: int = 0


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


def parse_steps(text: str) -> tuple[Step, ...]:
    """The steps that compute a formula.

    >>> [step.text for step in parse_steps("1 + a^2")]
    ['1', 'a', '2', '**', '+']
    """
    if len(text) > MAX_LENGTH:
        raise InputError(f"it has {len(text):,} characters, and the limit is {MAX_LENGTH:,}.")
    parser = _Parser(text)
    parser.expression(_IF, depth=0)
    if parser.token.kind != "end":
        raise parser.unexpected("an operator")
    return tuple(parser.steps)


def _token(match: re.Match[str]) -> _Token:
    kind, text = str(match.lastgroup), match.group()
    if kind in ("name", "label"):
        return _Token(kind, text[1:-1], match.start())
    if text in _KEYWORDS:
        kind = "symbol"
    return _Token(kind, _SPELLINGS.get(text, text), match.start())


class _Parser:
    """Precedence climbing, with Python's precedences."""

    def __init__(self, text: str) -> None:
        self.steps: list[Step] = []
        self._tokens = map(_token, _TOKEN.finditer(text))
        self._end = _Token("end", "", len(text))
        self.token = next(self._tokens, self._end)

    def expression(self, floor: int, depth: int) -> None:
        """Read as far as the first operator that binds less tightly than `floor`."""
        if depth > MAX_NESTING:
            raise InputError(f"it is nested more than {MAX_NESTING} deep. Simplify it.")
        depth += 1
        self._operand(depth)
        while (binding := self._binding()) >= floor:
            if binding == _COMPARE:
                chain = []
                while self._binding() == _COMPARE:
                    chain.append(self._take().text)
                    self.expression(_SUM, depth)
                self.steps.append(Step("compare", " ".join(chain), len(chain) + 1))
            elif self._accept("if"):
                self.expression(_OR, depth)
                self._expect("else")
                self.expression(_IF, depth)
                self.steps.append(Step("apply", "if", 3))
            else:
                operator = self._take().text
                self.expression(_SIGN if binding == _POWER else binding + 1, depth)
                self.steps.append(Step("apply", operator, 2))

    def unexpected(self, wanted: str) -> InputError:
        kind, text, start = self.token
        if kind == "end":
            return InputError(f"expected {wanted} at its end.")
        if kind == "symbol":
            hint = _HINTS.get(text, "")
        else:
            hint = "Multiply with *, and put a name with spaces or signs in `backticks`."
        return InputError(
            f"expected {wanted} at character {start + 1}, found {quoted(text)}. {hint}".rstrip()
        )

    def _operand(self, depth: int) -> None:
        kind = self.token.kind
        if self._accept("("):
            self.expression(_IF, depth)
            self._expect(")")
        elif self._accept("not"):
            self.expression(_NOT, depth)
            self.steps.append(Step("apply", "not", 1))
        elif self._accept("-"):
            self.expression(_SIGN, depth)
            self.steps.append(Step("apply", "negate", 1))
        elif self._accept("+"):
            self.expression(_SIGN, depth)
        elif kind == "number":
            self.steps.append(Step("number", self._take().text))
        elif kind == "label":
            self.steps.append(Step("label", self._take().text))
        elif kind in ("word", "name"):
            name = self._take().text
            if kind == "word" and self._accept("("):
                self._call(name, depth)
            else:
                self.steps.append(Step("name", name))
        else:
            raise self.unexpected("a number or a name")

    def _call(self, function: str, depth: int) -> None:
        if function not in FUNCTIONS + FOLDS:
            advice = suggestion(function, FOLDS + FUNCTIONS)
            raise InputError(f"there is no function {quoted(function)}. {advice}")
        self.expression(_IF, depth)
        count = 1
        while self._accept(","):
            self.expression(_IF, depth)
            self.steps.append(Step("apply", function, 2))
            count += 1
        self._expect(")")
        if (function in FOLDS) != (count > 1):
            wanted = "two arguments or more" if function in FOLDS else "one argument"
            raise InputError(f"{function} takes {wanted}, and got {count}.")
        if count == 1:
            self.steps.append(Step("apply", function, 1))

    def _binding(self) -> int:
        return _INFIX.get(self.token.text, 0) if self.token.kind == "symbol" else 0

    def _take(self) -> _Token:
        taken, self.token = self.token, next(self._tokens, self._end)
        return taken

    def _accept(self, symbol: str) -> bool:
        found = self.token[:2] == ("symbol", symbol)
        if found:
            self._take()
        return found

    def _expect(self, symbol: str) -> None:
        if not self._accept(symbol):
            raise self.unexpected(repr(symbol))
