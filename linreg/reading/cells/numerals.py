"""A column of written numbers, taken apart into figures and affixes."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.reading.cells.affixes import Affix, read_affix
from linreg.reading.cells.patterns import ACCOUNTING_ZERO, FIGURES, NUMBER_PARTS
from linreg.reading.grid import blanked, contains, mask, matches
from linreg.reading.spelling import Mark

OTHER_MARK: dict[Mark, Mark] = {".": ",", ",": "."}
_PIECE = 2**14
_FLAG_LETTERS = re.compile("[bcdefnprsuvz]{1,3}|[A-F]")  # As statistical offices mark an estimate or a break.
_MOST_AFFIXES = 2_000  # Any rarer ones are no part of a number.


@dataclass(frozen=True)
class Numerals:
    figures: pa.ChunkedArray  # Null where the cell is no number.
    affixes: tuple[Affix, ...] = ()  # The distinct ones; none where every cell is bare.
    codes: np.ndarray | None = None  # Each cell's place among them, or -1.
    plain: np.ndarray | None = None  # The values, where all are written as programs write them.
    has_dashes: bool = False  # Whether some cells are an accountant's zero, such as "$ -".

    def counts(self) -> dict[Affix, int]:
        if self.codes is None:
            return {}
        counts = np.bincount(self.codes + 1, minlength=len(self.affixes) + 1)[1:]
        return dict(zip(self.affixes, counts.tolist(), strict=True))

    def having(self, affixes: set[Affix]) -> np.ndarray:
        if self.codes is None or not affixes:
            return np.zeros(len(self.figures), bool)
        return np.array([*(affix in affixes for affix in self.affixes), False])[self.codes]

    def values(self, mark: Mark) -> np.ndarray:
        """NaN where a cell is no number with this decimal mark."""
        values = _read_figures(self.figures, mark)
        if self.codes is None:
            return values
        factors = [(-1 if affix.negative else 1) * 10.0**affix.power for affix in self.affixes]
        scales = np.array([*factors, np.nan])[self.codes]
        with np.errstate(over="ignore"):  # Rounding keeps 1.15M from being 1149999.9999999998.
            return np.where(np.abs(scales) > 1, np.round(values * scales, 4), values * scales)


def plain_numbers(cells: pa.ChunkedArray) -> np.ndarray | None:
    """The values, if every filled cell is a number as programs write them."""
    with suppress(pa.ArrowInvalid):
        cells[:50].cast(pa.float64())  # A cast is slow to fail on many cells, so try a few first.
        chunks = cells.cast(pa.float64()).chunks
        return np.concatenate([np.empty(0), *(chunk.to_numpy(zero_copy_only=False) for chunk in chunks)])
    return None


def are_whole(values: np.ndarray) -> bool:
    """Gaps aside. In pieces, since the first one settles most columns."""
    pieces = (values[at : at + _PIECE] for at in range(0, len(values), _PIECE))
    return not any(
        np.count_nonzero(np.rint(piece) != piece) > np.count_nonzero(np.isnan(piece)) for piece in pieces
    )


def take_apart(cells: pa.ChunkedArray, among_amounts: bool = False) -> Numerals:
    plain = plain_numbers(cells)
    if plain is not None or plain_numbers(pc.replace_substring(cells, ",", ".")) is not None:
        return Numerals(cells, plain=plain)
    is_dash = matches(cells, ACCOUNTING_ZERO)
    if is_dash.any():
        cells = pc.if_else(is_dash, pc.replace_substring_regex(cells, "[-–—]+", "0"), cells)
    parts = pc.extract_regex(cells, f"(?i)^{NUMBER_PARTS}$")
    before, figures, after = (pc.struct_field(parts, part) for part in ("before", "figures", "after"))
    sides = pc.binary_join_element_wise(before, after, "0").combine_chunks().dictionary_encode()
    pairs = [pair.split("0", 1) for pair in sides.dictionary[:_MOST_AFFIXES].to_pylist()]
    found = [read_affix(left, right, among_amounts) for left, right in pairs]
    if not among_amounts and any(affix and (affix.multiple or affix.currency) for affix in found):
        found = [read_affix(left, right, among_amounts=True) for left, right in pairs]

    places = {affix: place for place, affix in enumerate(dict.fromkeys(filter(None, found)))}
    which = np.minimum(sides.indices.fill_null(len(found)).to_numpy(), len(found))
    codes = np.array([*(places[affix] if affix else -1 for affix in found), -1])[which]
    codes[~matches(figures, "|".join(FIGURES.values()))] = -1
    return Numerals(blanked(figures, codes < 0), tuple(places), codes, has_dashes=bool(is_dash.any()))


def with_letters_as_flags(numerals: Numerals, filled: int) -> Numerals:
    """A unit stands on most filled cells. Letters on a few decimals, or beside other flags, are flags."""
    counts = numerals.counts()
    lettered = [affix for affix in counts if affix.measure]
    if not lettered or not all(_FLAG_LETTERS.fullmatch(affix.measure) for affix in lettered):
        return numerals
    if 2 * sum(counts[affix] for affix in lettered) > filled:
        return numerals
    has_decimals = matches(numerals.figures.filter(numerals.having(set(lettered))), ".*[.,].*").all()
    if not has_decimals and not any(affix.flag for affix in counts):
        return numerals  # 12B is a flat.
    flagged = (replace(affix, measure="", flag=affix.measure or affix.flag) for affix in numerals.affixes)
    return replace(numerals, affixes=tuple(flagged))


def _read_figures(figures: pa.ChunkedArray, mark: Mark) -> np.ndarray:
    other = OTHER_MARK[mark]
    if contains(figures, other):
        figures = pc.replace_substring(blanked(figures, ~matches(figures, FIGURES[mark])), other, "")
    figures = pc.replace_substring(figures, mark, ".")
    values = plain_numbers(figures)
    if values is None:
        figures = pc.replace_substring_regex(figures, r"[-−–]+$|[^-+0-9.eE]", "")
        is_number = mask(pc.match_substring_regex(figures, f"(?i)^{FIGURES['.']}$"))
        values = np.array(blanked(figures, ~is_number).cast(pa.float64()).to_numpy())
    return values


def marker_values(markers: tuple[str, ...], mark: Mark) -> np.ndarray:
    """The numbers that missing markers stand for, so that -200 also matches -200.0 and -200,0."""
    numerals = take_apart(pa.chunked_array([list(markers)], pa.string()))
    values = numerals.values(mark)
    return np.where(np.isnan(values), numerals.values(OTHER_MARK[mark]), values)
