"""How people write numbers, dates and gaps. The patterns suit both Python's `re` and Arrow's RE2."""

SPREADSHEET_ERRORS = (
    "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#FIELD!",
    "#BLOCKED!", "#CONNECT!", "#BUSY!", "#UNKNOWN!", "#PYTHON!", "#GETTING_DATA", "#NV", "#WERT!",
)  # fmt: skip
_GAP_WORDS = (
    "na", "n/a", "n.a.", "n.a", "n/d", "nd", "n.d.", "nan", "-nan", "nat", "<na>", "null", "(null)", "none",
    "nil", "missing", "unknown", "not available", "(blank)", "\\N", "k.A.", "tbd", "inf", "-inf", "+inf",
    "infinity", "-infinity", "?", "??", "-", "--", "---", "–", "—", ".", "..", "...", "…", "*", ":",
    "**", "***", "****", "*****", "(x)", "(na)", "(d)",
)  # fmt: skip
GAPS = frozenset(word.lower() for word in _GAP_WORDS + SPREADSHEET_ERRORS)
TRUE_WORDS = ("true", "yes", "wahr", "vrai", "verdadero", "verdadeiro")
FALSE_WORDS = ("false", "no", "falsch", "faux", "falso")

SPACES = " \u00a0\u202f\u2009"
_SPACE = f"[{SPACES}]*"
MINUS = "[-−–]"
CURRENCY = (
    r"(?:(?:US|AU|CA|NZ|HK|NT|MX|[ACRS])?\$|[€£¥￥₹₩₽₺₪₫₱₦฿元円]|USD|EUR|GBP|JPY|CNY|INR|CHF|CAD|AUD|NZD|BRL|MXN"
    r"|SEK|NOK|DKK|PLN|CZK|HUF|RUB|ZAR|SGD|HKD|AED|PKR|zł|Kč|kr\.?|Rs\.?|Rp\.?|RM)"
)
ACCOUNTING_ZERO = f"{CURRENCY}{_SPACE}[-–—]+|[-–—]+{_SPACE}{CURRENCY}"
# A cell in three parts: its figures, and whatever stands on either side of them.
NUMBER_PARTS = (
    r"(?P<before>[^0-9]*(?:kr|rs|rp)\.|[^0-9]*?)"
    f"(?P<figures>[.,]?[0-9](?:[0-9.,'’{SPACES}]*[0-9])?(?:[.,]{MINUS}*)?(?:e[-+]?[0-9]+)?)"
    "(?P<after>.*)"
)


def _figures(decimal: str, thousands: str) -> str:
    mark = f"[{thousands}'’{SPACES}]"
    western, indian = f"[1-9][0-9]{{0,2}}(?:{mark}[0-9]{{3}})+", "[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
    whole = f"[0-9]+|{western}|{indian}" if thousands == "," else f"[0-9]+|{western}"
    cents = f"[{decimal}](?:[0-9]*|{MINUS}+)"  # 250,- has no cents; it is not negative.
    return f"[-+]?(?:(?:{whole})(?:{cents})?|[{decimal}][0-9]+)(?:e[-+]?[0-9]+)?"


FIGURES = {".": _figures(".", ","), ",": _figures(",", ".")}  # By decimal mark.

MONTH_ABBREVIATIONS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH_NAME = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|(?:nov|dec)(?:ember)?)\.?"
)
_DAY, _YEAR = "[0-9]{1,2}(?:st|nd|rd|th)?", "(?:[0-9]{4}|[0-9]{2})"
_CALENDAR_DAY = "|".join(
    [
        "[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}",
        "[0-9]{4}年[0-9]{1,2}月[0-9]{1,2}日",
        "(?:19|20)[0-9]{2}[-/](?:0[1-9]|1[0-2])",
        f"[0-9]{{1,2}}[-/][0-9]{{1,2}}[-/]{_YEAR}",
        r"[0-9]{1,2}\. ?[0-9]{1,2}\. ?[0-9]{4}|[0-3][0-9]\.(?:0[1-9]|1[0-2])\.[0-9]{2}",
        f"{_DAY}[-/. ]*{MONTH_NAME}[-/, ]*{_YEAR}",
        f"{MONTH_NAME}[-/ ]+{_DAY}[-/, ]+{_YEAR}",
        f"{MONTH_NAME}[- ][0-9]{{4}}",
    ]
)
UTC_OFFSET = "[-+][0-9]{2}:?(?:[0-9]{2})?"
ISO_LOCAL_TIME = r"(?:[0-9]{4}-[0-9]{2}-[0-9]{2}[T ]|[0-9]{8}T)[0-9]{2}:?[0-9]{2}(?::?[0-9]{2}(?:\.[0-9]+)?)?"
ISO_MOMENT = f"{ISO_LOCAL_TIME} ?(?:Z|{UTC_OFFSET})?"
DAY_AND_TIME = (
    f"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<day>{_CALENDAR_DAY})"
    r"(?:[T, ]+(?P<hour>[01]?[0-9]|2[0-3]):(?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9](?:\.[0-9]+)?))?"
    f"{_SPACE}(?P<half>[ap]m)?(?: ?(?:UTC|GMT))?(?: ?{UTC_OFFSET})?)?"
)
DATE = f"{ISO_MOMENT}|{DAY_AND_TIME}"
COMPACT_DAY = "(?:1[89]|20)[0-9]{2}(?:0[1-9]|1[0-2])(?:0[1-9]|[12][0-9]|3[01])"
DURATION = (
    r"(?:(?P<day>[0-9]{1,6}) days?,? )?(?P<hour>[0-9]{1,7}):(?P<minute>[0-5][0-9])"
    r"(?::(?P<second>[0-5][0-9](?:\.[0-9]+)?))?"
)
