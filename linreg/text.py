"""Numbers, lists and names as people write them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from numbers import Real

_FORMULA_ESCAPE = re.compile(r"""(^|[;|])'(?="*[=+\-@])""")


def number(value: float, digits: int = 4) -> str:
    """Give at least `digits` significant digits, with thousands marks: 293,081 or 0.01235."""
    if math.isnan(value):
        return "n/a"
    if value == 0:
        return "0"
    if not 1e-4 <= abs(value) < 1e15:
        return f"{value:.{digits}g}".replace("e-0", "e-")
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    written = f"{value:,.{decimals}f}"
    return written.rstrip("0").rstrip(".") if decimals else written


def percent(share: float) -> str:
    return "n/a" if math.isnan(share) else f"{share:,.1%}"


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{number(seconds * scale, 3)} {unit}"


def period(seconds: float) -> str:
    """In the largest unit that counts it whole: 1 hour, 90 minutes."""
    unit, size = next(
        pair for pair in (("hour", 3_600), ("minute", 60), ("second", 1)) if seconds % pair[1] == 0
    )
    return counted(int(seconds // size), unit)


def cell(value: object) -> str:
    """A value from a table. Under 10,000 it gets no thousands mark, which would spoil a year."""
    if isinstance(value, Real) and not isinstance(value, bool):
        return number(float(value), 6).replace(",", "" if abs(float(value)) < 10_000 else ",")
    return str(value).removesuffix(" 00:00:00")


def rounded(value: object) -> str:
    """An estimate of a column's value: a number to four digits, or a day."""
    return cell(float(f"{value:.4g}")) if isinstance(value, float) else str(value)[:10]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(items: Sequence[str], most: int = 6) -> str:
    """Join as "a, b and c", and count the rest past `most`."""
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def distinct(names: Iterable[str]) -> list[str]:
    """Add primes to any name that has come before."""
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name += "'"
        taken[name] = None
    return list(taken)


def match_key(name: object) -> str:
    """Names and levels that differ only in letter case, spaces or Unicode form share a key.

    The apostrophe with which an exported CSV escapes a formula character is ignored too.
    """
    key = "".join(unicodedata.normalize("NFKC", str(name)).split()).casefold()
    return _FORMULA_ESCAPE.sub(r"\1", key) if "'" in key else key


def words(name: object) -> list[str]:
    """The words of a column's name, in lower case: saleDate and sale_date both give sale and date."""
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).casefold())
