"""What stands beside a number's figures: its sign, currency, unit, multiple or footnote flag."""

import re
from dataclasses import dataclass

from linreg.reading.cells.patterns import CURRENCY, MINUS
from linreg.text import match_key

_POWERS = {
    **dict.fromkeys(["k", "thousand", "tsd"], 3),
    **dict.fromkeys(["万", "萬"], 4),
    **dict.fromkeys(["lac", "lacs", "lakh", "lakhs"], 5),
    **dict.fromkeys(["m", "mn", "mio", "mln", "million"], 6),
    **dict.fromkeys(["cr", "crore", "crores"], 7),
    **dict.fromkeys(["亿", "億"], 8),
    **dict.fromkeys(["b", "bn", "mrd", "billion"], 9),
}
_MULTIPLE = re.compile(rf"(?i)(?P<multiple>{'|'.join(_POWERS)})\.? ?(?P<rest>{CURRENCY}|/.+|)")
_FLAG = re.compile(r"(?:[*†‡#]+|(?: ?\[\w{1,4}\])+| ?\(\w\)| (?:[beprux]|be|bp|ep|bep))$")
_WORD = r"(?:[^\W\d_]|[°µ$€£])(?:[^\W\d_]|[.·/°²³]|(?<=[mtnd])[23]|(?<=/)100)*"
_SCALE = rf"(?:/ ?|out of )(?:5|10|100)(?: {_WORD})?"  # Of a rating, as in 4.5/5.
_UNIT = re.compile(rf"(?i)%|‰|[\"'′″]|{CURRENCY}|/? ?{_WORD}(?: {_WORD})?|{_SCALE}")
_NOT_A_UNIT = re.compile(r"(?i)st|nd|rd|th| ?[ap]m")
_CURRENCY = re.compile(CURRENCY, re.IGNORECASE)
_SAME_UNIT = {"usd": "$", "us$": "$", "eur": "€", "gbp": "£", "inr": "₹", "rs": "₹", "sqm": "m2"}
_LONGEST_UNIT = 16


@dataclass(frozen=True)
class Affix:
    negative: str = ""  # What makes the number negative: "-", "−", "(" or "after".
    currency: str = ""
    multiple: str = ""
    measure: str = ""
    flag: str = ""

    @property
    def power(self) -> int:
        return _POWERS.get(self.multiple.lower(), 0)

    @property
    def unit(self) -> str:
        return self.currency + self.measure


def unit_key(unit: str) -> str:
    """One key for the spellings of a unit: m2 and m², bed and beds, € and EUR."""
    key = match_key(unit).replace(".", "")
    key = key.removesuffix("s") if len(key) > 2 else key
    return _SAME_UNIT.get(key, key)


def is_currency(unit: str) -> bool:
    return bool(_CURRENCY.fullmatch(unit))


def read_affix(before: str, after: str, among_amounts: bool = False) -> Affix | None:
    """None if the cell is no number. Among amounts of money or thousands, a bare m is a million."""
    after = re.sub(r"\s+", " ", after).rstrip()
    flag = found[0] if (found := _FLAG.search(after)) else ""
    after = after.removesuffix(flag)
    if not flag and "±" in before:  # A margin of error.
        before, flag = before.replace("±", "", 1), "±"
    elif not flag and is_currency(before.strip()) and after.startswith(("+", "/-")):  # $900+/mo, Rs 900/-
        flag = "+" if after[0] == "+" else "/-"
        after = after.removeprefix(flag)
    signs = re.findall(rf"{MINUS}|\(", before)
    if "(" in signs:
        if ")" not in after:
            return None
        after = after.replace(")", "", 1)
    if re.fullmatch(MINUS, after):
        signs, after = [*signs, "after"], ""
    symbol = re.sub(rf"{MINUS}|[(+\s]", "", before)
    is_sign = symbol in ("", "%") or is_currency(symbol) or (len(symbol) == 1 and not symbol.isascii())
    if len(signs) > 1 or not is_sign or symbol in tuple("≤≥≈±") or _NOT_A_UNIT.fullmatch(after):
        return None

    multiple, measure = _split_multiple(after, among_amounts or bool(symbol))
    if measure and (len(measure) > _LONGEST_UNIT or not _UNIT.fullmatch(measure)):
        return None
    if symbol == "%" or (not symbol and is_currency(measure)):
        symbol, measure = measure, symbol
    return Affix("".join(signs), symbol, multiple, measure, flag.strip())


def _split_multiple(after: str, is_amount: bool) -> tuple[str, str]:
    found = _MULTIPLE.fullmatch(after.strip())
    if not found:
        return "", after.strip()
    # On its own, 5 m is a length, 300 K a temperature and 2B a class.
    is_clear = len(found["multiple"]) > 1 or not found["multiple"].isascii() or after in ("k", " k", "K", "M")
    if is_clear or is_amount or is_currency(found["rest"]):
        return found["multiple"], found["rest"]
    return "", after.strip()
