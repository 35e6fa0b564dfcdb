"""From bytes to text."""

import codecs
import re

import chardet

from linreg.errors import DataError
from linreg.reading.receipt import Receipt, quoted
from linreg.reading.table import Question

CODE_PAGES = {
    "Western European": "cp1252",
    "Mac Roman": "macintosh",
    "Central European": "cp1250",
    "Baltic": "cp1257",
    "Cyrillic": "cp1251",
    "Greek": "cp1253",
    "Turkish": "cp1254",
    "Hebrew": "cp1255",
    "Arabic": "cp1256",
    "Thai": "cp874",
    "Japanese": "cp932",
    "Chinese, simplified": "gb18030",
    "Chinese, traditional": "big5hkscs",
    "Korean": "cp949",
}
_TITLE_BY_CODEC = {codecs.lookup(codec).name: title for title, codec in CODE_PAGES.items()}
_CANDIDATES = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", *_TITLE_BY_CODEC]
_MAX_CHOICES = 5
_MAX_EXAMPLES = 4
_MAX_EXAMPLE_LENGTH = 20
_BLOCK = 2**16
_MOST_BLOCKS = 8


def as_utf8(data: bytes, encoding: str | None, receipt: Receipt) -> tuple[bytes, str]:
    """The text in UTF-8, and the encoding that it had. Asks about a code page that was detected."""
    unmarked = data.removeprefix(codecs.BOM_UTF8)
    if encoding is None and unmarked.isascii() and b"\0" not in data[:_BLOCK]:
        # There is nothing to convert.
        return unmarked, "ascii" if len(unmarked) == len(data) else "utf-8-sig"
    if not encoding:
        guesses = chardet.detect_all(
            _evidence(data),
            ignore_threshold=True,
            compat_names=False,
            include_encodings=_CANDIDATES,
            empty_input_encoding="cp1252",
        )
        encoding = guesses[0]["encoding"]
        if encoding in _TITLE_BY_CODEC:
            titles = [_TITLE_BY_CODEC.get(guess["encoding"] or "") for guess in guesses]
            question = _build_code_page_question(_find_non_ascii_words(data), list(filter(None, titles)))
            receipt.ask(question)
            encoding = str(next(iter(question.choices.values())))
    if encoding is None:
        raise DataError("This is not a text file, nor any other format that linreg reads. Save it as CSV.")
    try:
        name = codecs.lookup(encoding).name
        return data.decode(name).removeprefix("\ufeff").encode(), name
    except LookupError as error:
        raise DataError(f"{quoted(encoding)} is not a text encoding. Try utf-8 or cp1252.") from error
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise DataError(f"Line {line} is not valid {encoding} text. Choose another encoding.") from error


def _evidence(data: bytes) -> bytes:
    """The distinct words that are not ASCII.

    The detector knows languages. A page of digits misleads it, and so does a lone sign such as £ or m³.
    """
    if b"\0" in data[:_BLOCK]:
        return data[:_BLOCK]
    return b"".join(word + b" " for word in _find_non_ascii_words(data) if len(word) > 2 or max(word) >= 0xC0)


def _find_non_ascii_words(data: bytes) -> list[bytes]:
    """Return the distinct non-ASCII words in the first blocks of `data` that have any."""
    starts = [at for at in range(0, len(data), _BLOCK) if not data[at : at + _BLOCK].isascii()][:_MOST_BLOCKS]
    lines = (data[data.rfind(b"\n", 0, at) + 1 : data.find(b"\n", at + _BLOCK) + 1 or None] for at in starts)
    found = dict.fromkeys(
        word for text in lines for word in re.findall(rb"[@-~\x80-\xff]+", text[: 4 * _BLOCK])
    )
    return [word for word in found if not word.isascii()]


def _build_code_page_question(words: list[bytes], ranked_titles: list[str]) -> Question:
    """Return an `encoding` question with a choice for each code page that decodes `words` differently."""
    titles_by_decoding: dict[tuple[str, ...], str] = {}
    for title in dict.fromkeys(
        [*ranked_titles[:3], "Western European", "Mac Roman", *ranked_titles, *CODE_PAGES]
    ):
        decoding = tuple(word.decode(CODE_PAGES[title], errors="replace") for word in words)
        if "\ufffd" not in "".join(decoding) and len(titles_by_decoding) < _MAX_CHOICES:
            titles_by_decoding.setdefault(decoding, title)
    # The best examples are the words that have the most distinct decodings.
    decoding_counts = [len(set(variants)) for variants in zip(*titles_by_decoding, strict=True)]
    indices = sorted(range(len(words)), key=lambda index: -decoding_counts[index])[:_MAX_EXAMPLES]
    choices: dict[str, object] = {
        f"{title}: {', '.join(decoding[index][:_MAX_EXAMPLE_LENGTH] for index in indices)}": CODE_PAGES[title]
        for decoding, title in titles_by_decoding.items()
    }
    text = "The file is not Unicode. Choose the code page that spells its words correctly."
    return Question(text, "encoding", choices, next(iter(choices)))
