"""Work a tree out on a table, from its leaves up."""

import difflib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from linreg.effort import overseer
from linreg.language.syntax import CHAINS, LIST, Call, Constant, Mistake, Name, Node, write
from linreg.preparing.expressions.frequency import Frequency
from linreg.preparing.expressions.functions import FUNCTIONS, common_levels
from linreg.preparing.expressions.lag import Lag, Steps
from linreg.preparing.expressions.operators import OPERATORS
from linreg.preparing.expressions.value import Value, constant_value, whole_number
from linreg.preparing.levels import UNSEEN, LevelCodes
from linreg.reading.spelling import Spelling

_OTHER_NAMES = {
    "ln": "log", "ifelse": "if", "where": "if", "cut": "bands", "shift": "lag", "lump": "group_rare",
    "isna": "missing", "is.na": "missing", "isblank": "missing", "isnull": "missing",
}  # fmt: skip
_MOST_LEVELS_TO_SUGGEST_FROM = 5_000


@dataclass(frozen=True)
class AbsentLevel:
    """Text that a column was compared with, and that none of its rows has."""

    column: str
    level: str
    nearest: str | None


@dataclass(frozen=True)
class Learned:
    """What expressions took from the training table, and need again for new houses."""

    spellings: dict[str, Spelling] = field(default_factory=dict)  # Of the columns that they read.
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)  # By the text of each group_rare,
    steps: dict[str, Steps] = field(default_factory=dict)  # and of each lag.
    frequencies: dict[str, Frequency] = field(default_factory=dict)  # Of each lag; "table order" if absent.


@dataclass
class Evaluator:
    column: Callable[[str], Value]
    learned: Learned
    counted: np.ndarray | None = None  # The rows to learn from. None for new houses.
    absent: list[AbsentLevel] = field(default_factory=list)

    def __call__(self, node: Node) -> Value:
        overseer().check()
        if isinstance(node, Name):
            value = self.column(node.name)
        elif isinstance(node, Constant):
            value = constant_value(node.value)
        else:
            with np.errstate(all="ignore"):
                value = self._operator(node) if node.function in OPERATORS else self._function(node)
        return replace(value, at=node.at)

    def _operator(self, node: Call) -> Value:
        apply, arguments = OPERATORS[node.function], node.arguments
        if node.function in CHAINS:
            return reduce(apply, map(self, arguments))
        if node.function in ("in", "not in"):
            subject, items = arguments
            is_list = isinstance(items, Call) and items.function in (LIST, "c")
            arguments = (subject, *(items.arguments if isinstance(items, Call) and is_list else [items]))
        values = list(map(self, arguments))
        if node.function in ("==", "!=", "in", "not in") and isinstance(arguments[0], Name):
            self._note_absent(arguments[0].name, *values)
        return apply(*values)

    def _note_absent(self, name: str, column: Value, *items: Value) -> None:
        if column.kind != "text" or self.counted is None:
            return
        wanted = [label for item in items if item.is_constant for label in item.as_kind("text").labels]
        for level, code in zip(wanted, LevelCodes(column.labels).of(wanted), strict=False):
            if code == UNSEEN and len(self.absent) < 5:
                near = difflib.get_close_matches(level, column.labels[:_MOST_LEVELS_TO_SUGGEST_FROM], n=1)
                self.absent.append(AbsentLevel(name, level, near[0] if near else None))

    def _function(self, node: Call) -> Value:
        function = FUNCTIONS.get(node.function)
        if not function:
            raise Mistake(node.at, _unknown(node.function))
        if not function.fewest <= len(node.arguments) <= function.most:
            raise Mistake(
                node.at, f"This is not what {node.function} takes. Write it as in {function.example}."
            )
        values, learned = list(map(self, node.arguments)), self.learned
        if node.function == "group_rare":
            text, fewest = values[0].as_kind("text"), whole_number(values[1], 1)
            if self.counted is not None and write(node) not in learned.levels:
                learned.levels[write(node)] = common_levels(text, fewest, self.counted)
            return function.apply(text, learned.levels.get(write(node), ()))
        if node.function == "lag":
            lag, key = Lag(*values), write(node)
            if self.counted is None:
                return function.apply(lag, learned.frequencies.get(key, Frequency()), learned.steps.get(key))
            learned.frequencies[key], learned.steps[key] = lag.learn_spacing()
            return function.apply(lag, learned.frequencies[key])
        return function.apply(*values)


def _unknown(function: str) -> str:
    if function == LIST:
        return "A list belongs after in, as in kind in ['A', 'B']."
    if function in ("~", ":"):
        return f"{function} belongs in a model's formula."
    near = (
        [_OTHER_NAMES[function]]
        if function in _OTHER_NAMES
        else difflib.get_close_matches(function, FUNCTIONS, n=1)
    )
    hint = f"Did you mean {FUNCTIONS[near[0]].example}?" if near else f"There are: {', '.join(FUNCTIONS)}."
    return f"There is no function {function[:40]}. {hint}"
