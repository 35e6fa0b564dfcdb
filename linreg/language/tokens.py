"""Text cut into names, constants and signs."""

import math
import re
from dataclasses import dataclass
from typing import Literal

from linreg.language.syntax import BARE_NAME, KEYWORDS, Mistake

_TOKEN = re.compile(
    rf"""\s*(?:
      (?P<number>(?:[0-9]+(?:_[0-9]+)*\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    | (?P<word>{BARE_NAME})
    | (?P<ticked>`(?:[^`]|``)*+`)
    | (?P<text>'(?:[^']|'')*+'|"(?:[^"]|"")*+"|‘[^’]*’|“[^”]*”)
    | (?P<sign>%in%|\*\*|&&|\|\||<>|[=!<>]=|[-+*/%^:~()\[\],=<>!&|≤≥≠×−])
    | (?P<other>\S)
    )""",
    re.VERBOSE,
)
# As Excel, R, Python and word processors write them.
_SPELLINGS = {
    "=": "==", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "**": "^", "×": "*", "−": "-",
    "&": "and", "&&": "and", "|": "or", "||": "or", "!": "not", "%in%": "in",
}  # fmt: skip
_THOUSANDS = re.compile(r"(?<=[0-9],)0[0-9]{2}")
PLAIN_NUMBERS = "Write numbers with a decimal point, and without units or thousands marks."


@dataclass(frozen=True)
class Token:
    kind: Literal["constant", "word", "name", "sign", "end"]  # A word may be a function; a name may not.
    value: float | str | bool
    at: int

    @property
    def sign(self) -> str:
        return str(self.value) if self.kind == "sign" else ""


def tokens(text: str) -> list[Token]:
    found = [_token(match) for match in _TOKEN.finditer(text.rstrip())]
    return [*found, Token("end", "", len(text.rstrip()))]


def _token(match: re.Match[str]) -> Token:
    kind = str(match.lastgroup)
    text, at = match[kind], match.start(kind)
    match kind:
        case "number":
            if _THOUSANDS.match(match.string, at):
                raise Mistake(at, PLAIN_NUMBERS)
            if math.isinf(float(text)):
                raise Mistake(at, "This number is too large.")
            return Token("constant", float(text), at)
        case "word" if text.lower() in ("true", "false"):
            return Token("constant", text.lower() == "true", at)
        case "word":
            return Token("sign", text.lower(), at) if text.lower() in KEYWORDS else Token("word", text, at)
        case "ticked" | "text":
            inside = text[1:-1].replace(text[0] * 2, text[0])
            return Token("name" if kind == "ticked" else "constant", inside, at)
        case "sign":
            return Token("sign", _SPELLINGS.get(text, text), at)
    if text == ".":
        raise Mistake(
            at, "A dot does not stand for the other columns. Name them, or pick them from the list."
        )
    if text in "'\"`‘“":
        raise Mistake(at, "This quote is never closed.")
    raise Mistake(
        at, f"{text!r} has no meaning here. Put `back ticks` around a name that has it. {PLAIN_NUMBERS}"
    )
