"""From text to a tree, by how tightly each operator binds."""

from linreg import limits
from linreg.errors import DataError
from linreg.language.syntax import (
    BINDING,
    CHAINS,
    COMPARISON,
    LIST,
    Call,
    Constant,
    Mistake,
    Name,
    Node,
    operands,
    pointing,
)
from linreg.language.tokens import PLAIN_NUMBERS, Token, tokens

_CLOSING = {"(": ")", "[": "]"}
_TOO_DEEP = "This is nested too deeply. Derive its parts as columns first."


def parse(text: str, most_characters: int = limits.MAX_EXPRESSION_CHARACTERS) -> Node:
    if not isinstance(text, str):
        raise DataError(
            f'An expression must be text, such as "size / rooms", and not a {type(text).__name__}.'
        )
    if len(text) > most_characters:
        raise DataError(f"This has {len(text):,} characters, and the limit is {most_characters:,}.")
    if not text.strip():
        raise DataError("Nothing is written here. Type an expression.")
    with pointing(text):
        found = tokens(text)
        parser = _Parser(found)
        node = parser.expression(0, 0)
        if parser.next.kind != "end":
            raise parser.unexpected()
        _check_size(node, most_nodes=3 * len(found))
        return node


def _check_size(tree: Node, most_nodes: int) -> None:
    """The middle of 1 < x < 5 stands twice, so nested ones would double at every level."""
    level, nodes = [tree], 0
    for _ in range(limits.MAX_EXPRESSION_DEPTH):
        level = [argument for node in level if isinstance(node, Call) for argument in node.arguments]
        nodes += len(level)
        if not level:
            return
        if nodes > most_nodes:
            break
    raise Mistake(level[0].at, _TOO_DEEP)


class _Parser:
    def __init__(self, found: list[Token]) -> None:
        self._tokens, self._place = found, 0

    @property
    def next(self) -> Token:
        return self._tokens[self._place]

    def _take(self) -> Token:
        self._place += 1
        return self._tokens[self._place - 1]

    def expression(self, least: int, depth: int) -> Node:
        """As far as the operators bind more tightly than `least`."""
        if depth > 2 * limits.MAX_EXPRESSION_DEPTH:  # Brackets count here, but leave no trace in the tree.
            raise Mistake(self.next.at, _TOO_DEEP)
        left, compared = self._operand(depth + 1), None
        while BINDING.get(operator := self._operator(), 0) > least:
            at, binding = self.next.at, BINDING[operator]
            self._place += len(operator.split())
            right = self.expression(binding - 1 if operator == "^" else binding, depth + 1)
            if binding == COMPARISON and compared:  # 1 < x < 5
                left = Call("and", (*operands(left, "and"), Call(operator, (compared, right), at)), at)
            elif operator in CHAINS:
                parts = [*operands(left, operator), right]
                while self.next.sign == operator:
                    self._take()
                    parts.append(self.expression(binding, depth + 1))
                left = Call(operator, tuple(parts), at)
            else:
                left = Call(operator, (left, right), at)
            compared = right if binding == COMPARISON else None
        return left

    def _operator(self) -> str:
        if self.next.sign == "not":
            return "not in" if self._tokens[self._place + 1].sign == "in" else ""
        return self.next.sign

    def _operand(self, depth: int) -> Node:
        token = self._take()
        if token.kind == "constant":
            return Constant(token.value, token.at)
        if token.kind == "word" and self.next.sign == "(":
            function = str(token.value).lower()
            if function == "negative":
                raise Mistake(token.at, "There is no such function. Write a minus sign.")
            return Call(function, self._items(self._take(), depth), token.at)
        if token.kind in ("word", "name"):
            return Name(str(token.value), token.at)
        if token.sign in _CLOSING:
            items = self._items(token, depth)
            return items[0] if token.sign == "(" and len(items) == 1 else Call(LIST, items, token.at)
        if token.sign in ("-", "not"):
            operator = "not" if token.sign == "not" else "negative"
            return Call(operator, (self.expression(BINDING[operator] - 1, depth),), token.at)
        raise Mistake(token.at, "A column, a number or 'text' is missing.")

    def _items(self, opening: Token, depth: int) -> tuple[Node, ...]:
        items, closing = [], _CLOSING[opening.sign]
        while self.next.sign != closing:
            if self.next.kind == "end":
                raise Mistake(opening.at, f"This bracket is never closed. Add a {closing}.")
            items.append(self.expression(0, depth))
            if self.next.sign == ",":
                self._take()
            elif self.next.sign != closing and self.next.kind != "end":
                raise self.unexpected()
        self._take()
        return tuple(items)

    def unexpected(self) -> Mistake:
        token, before = self.next, self._tokens[self._place - 1]
        if token.sign in _CLOSING.values():
            return Mistake(token.at, "This bracket closes nothing.")
        if token.sign == ",":
            return Mistake(token.at, f"A comma is out of place. Join conditions with and. {PLAIN_NUMBERS}")
        if "word" in (before.kind, token.kind):
            return Mistake(token.at, "An operator is missing. Put `back ticks` around a name with spaces.")
        return Mistake(token.at, "An operator is missing, such as +, > or and.")
