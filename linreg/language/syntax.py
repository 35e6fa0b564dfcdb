"""An expression as a tree of three kinds of node, and that tree as text."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from linreg.errors import DataError
from linreg.text import cell

# Operators that bind more tightly have higher numbers.
BINDING = {
    "~": 1, "or": 2, "and": 3, "not": 4,
    "==": 5, "!=": 5, "<": 5, "<=": 5, ">": 5, ">=": 5, "in": 5, "not in": 5,
    "+": 6, "-": 6, "*": 7, "/": 7, "%": 7, ":": 8, "negative": 9, "^": 10,
}  # fmt: skip
COMPARISON = BINDING["=="]
CHAINS = ("or", "and", "+")  # These take any number of operands, so that a long one is not a deep one.
LIST = "[]"
KEYWORDS = {"and", "or", "not", "in", "true", "false"}
BARE_NAME = r"[^\W\d][\w.]*"


@dataclass(frozen=True)
class Name:
    name: str
    at: int = field(default=0, compare=False)  # Where it is in the text.


@dataclass(frozen=True)
class Constant:
    value: float | str | bool
    at: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Call:
    """Of a function or an operator."""

    function: str
    arguments: tuple[Node, ...]
    at: int = field(default=0, compare=False)


Node = Name | Constant | Call


class Mistake(Exception):
    """At a place in some text. `pointing` makes it a message."""

    def __init__(self, at: int, problem: str) -> None:
        super().__init__(problem)
        self.at = at


@contextmanager
def pointing(text: str) -> Iterator[None]:
    try:
        yield
    except Mistake as mistake:
        start, end = max(0, mistake.at - 40), mistake.at + 30
        before = ("…" if start else "") + text[start : mistake.at]
        after = text[mistake.at : end] + ("…" if end < len(text) else "")
        raise DataError(f"{mistake} See character {mistake.at + 1} in: {before}▸{after}") from None


def walk(node: Node) -> Iterator[Node]:
    yield node
    for argument in node.arguments if isinstance(node, Call) else ():
        yield from walk(argument)


def names_in(node: Node) -> list[str]:
    return list(dict.fromkeys(part.name for part in walk(node) if isinstance(part, Name)))


def functions_in(node: Node) -> set[str]:
    return {part.function for part in walk(node) if isinstance(part, Call)}


def operands(node: Node, operator: str) -> tuple[Node, ...]:
    """The parts that the operator joins, or the node itself."""
    return node.arguments if isinstance(node, Call) and node.function == operator else (node,)


def with_names(node: Node, new_name: Callable[[str], str]) -> Node:
    match node:
        case Name(name):
            try:
                return replace(node, name=new_name(name))
            except DataError as error:
                raise Mistake(node.at, f"{error} Text needs quotes, as in 'this'.") from None
        case Call(_, arguments):
            return replace(node, arguments=tuple(with_names(part, new_name) for part in arguments))
    return node


def name_text(name: str) -> str:
    is_bare = re.fullmatch(BARE_NAME, name) and name.lower() not in KEYWORDS
    return name if is_bare else f"`{name.replace('`', '``')}`"


def constant_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return repr(value).removesuffix(".0")
    return "'" + cell(value).replace("'", "''") + "'"


def write(node: Node, binding: int = 0) -> str:
    """In brackets, if it binds less tightly than `binding`."""
    if isinstance(node, Name):
        return name_text(node.name)
    if isinstance(node, Constant):
        return constant_text(node.value)
    function, arguments = node.function, node.arguments
    if function not in BINDING:
        inside = ", ".join(map(write, arguments))
        return f"[{inside}]" if function == LIST else f"{function}({inside})"
    own = BINDING[function]
    if len(arguments) == 1:
        text = ("not " if function == "not" else "-") + write(arguments[0], own)
    else:
        leans_left = function != "^" and own != COMPARISON
        first = write(arguments[0], own if leans_left else own + 1)
        text = f" {function} ".join([first, *(write(argument, own + 1) for argument in arguments[1:])])
    return f"({text})" if own < binding else text
