"""What a column's name says that it is: an id, a code, a price, a time or a place."""

import re

from linreg.text import words

_ID_WORDS = {"id", "pid", "uid", "uuid", "guid"}
_INDIVIDUALS = {
    "person", "subject", "patient", "participant", "respondent", "individual", "student", "pupil", "employee",
    "customer", "user", "household", "family", "firm", "company", "store", "shop", "school", "teacher",
    "hospital", "clinic", "site", "plot", "batch", "country", "state", "cluster", "group", "nr", "entity",
}  # fmt: skip
_ID_SUFFIXES = {"no", "nr", "number", "code", "name", "key", "fips"}
_TIME_WORDS = {"year", "yr", "quarter", "month", "week", "day", "date", "time", "period", "t", "wave"}
# Most names have none of these words in them, which is quicker to see than what their words are.
_EITHER = re.compile("|".join({*_ID_WORDS, *_INDIVIDUALS, *_TIME_WORDS}))
_CODE_WORDS = {"zip", "zipcode", "postcode", "postal", "fips"}
_PRICE_WORDS = {"price", "prices", "saleprice", "value", "valuation", "rent"}

_COORDINATE_WORDS = [
    ({"lat", "latitude"}, {"lon", "long", "lng", "longitude"}),
    ({"northing", "ycoord", "ycoordinate"}, {"easting", "xcoord", "xcoordinate"}),
]
_AREA_WORDS = {
    "neighborhood", "neighbourhood", "suburb", "district", "borough", "town", "city", "county", "tract",
}  # fmt: skip


def coordinates_named(names: list[str]) -> list[tuple[str, str]]:
    """Each pair that is named as a place's north and east, in that order."""
    pairs: list[tuple[str, str]] = []
    for kinds in _COORDINATE_WORDS:
        north, east = (
            [name for name in names if kind & {*words(name), "".join(words(name))}] for kind in kinds
        )
        if len(north) == len(east):
            pairs += (pair for pair in zip(north, east, strict=True) if pair[0] != pair[1])
    return pairs


def names_an_area(name: object) -> bool:
    return is_code(name) or not _AREA_WORDS.isdisjoint(words(name)[-1:])


def names_a_price(name: object) -> bool:
    """Whether an appraiser's words and measures suit the column."""
    return not _PRICE_WORDS.isdisjoint(words(name))


def is_code(name: object) -> bool:
    """Whether the name says that the numbers are labels, such as ZIP codes."""
    return not _CODE_WORDS.isdisjoint(words(name))


def names_an_id(name: object) -> bool:
    parts = words(name)
    return not _ID_WORDS.isdisjoint(parts[:1] + parts[-1:])


def get_id_suffix(name: object) -> str | None:
    """Return the last word of a name such as "MLS#" or "Invoice No", if it can mark an identifier."""
    parts = words(name)
    return parts[-1] if len(parts) > 1 and parts[-1] in {*_ID_SUFFIXES, "#", "num", "ref"} else None


def names_an_individual(name: object) -> bool:
    """Whether the name is that of an id, or of a kind of thing that is measured more than once."""
    parts = words(name)
    is_id = names_an_id(name) or (len(parts) == 1 and parts[0].removesuffix("id") in _INDIVIDUALS)
    return is_id or (bool(parts) and parts[0] in _INDIVIDUALS and _ID_SUFFIXES.issuperset(parts[1:]))


def names_an_individual_or_time(name: object) -> bool:
    return bool(_EITHER.search(str(name).casefold())) and (names_a_time(name) or names_an_individual(name))


def names_a_time(name: object) -> bool:
    """Whether the name is that of the time at which a row was recorded; not so "year built"."""
    parts = words(name)
    return bool(parts) and (_TIME_WORDS.issuperset(parts) or parts[-1] in ("date", "timestamp"))
