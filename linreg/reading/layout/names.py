"""What the columns are called."""

import re

from linreg.errors import DataError
from linreg.reading.options import Options
from linreg.reading.receipt import Receipt, quoted
from linreg.text import listed, match_key

_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\x00]")


def column_names(header: list[str], options: Options, receipt: Receipt) -> dict[str, str]:
    """Map each column's name to its heading, which differs from it where the user renamed the column."""
    headings, numbered = _made_unique(header)
    if numbered:
        receipt.note(f"Names that repeat were numbered: {listed([quoted(name) for name in numbered])}.")
    present = set(map(match_key, headings))
    renamed_in_training = {
        spelling.heading: name
        for name, spelling in (options.like or {}).items()
        if spelling.heading and match_key(name) not in present
    }
    names: dict[str, str] = {}
    for heading in headings:
        name = " ".join((options.of("names", heading) or renamed_in_training.get(heading, heading)).split())
        if name in names:
            raise DataError(f"Two columns would be called {quoted(name)}. Choose another name.")
        names[name] = heading
    return names


def _made_unique(cells: list[str]) -> tuple[list[str], list[str]]:
    """The names, and those among them that were changed because they repeat."""
    tidy = [" ".join(_INVISIBLE.sub("", cell).split()) for cell in cells]
    written, taken = set(map(match_key, tidy)), set(tidy)
    names: dict[str, None] = {}
    numbered = []
    for position, name in enumerate(tidy, 1):
        base = name or f"column {position}"
        if name in names or (not name and base in taken):
            copies = (f"{base} ({copy})" for copy in range(2, 2 * len(cells) + 2))
            base = next(copy for copy in copies if copy not in names and match_key(copy) not in written)
            numbered.append(base)
        names[base] = None
    return list(names), numbered
