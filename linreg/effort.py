"""How long work reports to whoever oversees it. The dashboard does; in a script, nobody does."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar


class Overseer:
    """Any of these may raise, to end the work."""

    def check(self) -> None:
        """Called at every point where the work could stop."""

    def steps[Item](self, items: Sequence[Item]) -> Iterator[Item]:
        """The items, each of which stands for an equal share of the work."""
        return iter(items)

    def part(self, share: float) -> AbstractContextManager[None]:
        """Around the next stage of the work, which stands for this share of it."""
        return nullcontext()

    def advance(self, share: float) -> None:
        """For work that knows what share of it is done."""

    def reserve(self, size: int) -> None:
        """Called before the work comes to need this many bytes at once."""


OVERSEER: ContextVar[Overseer] = ContextVar("overseer")
_NOBODY = Overseer()


def overseer() -> Overseer:
    return OVERSEER.get(_NOBODY)
