"""Spreadsheet expressions that read a cell as the training table's were read.

A spreadsheet may hold the cell as a value or, if it did not understand the spelling, as text. Each
expression evaluates to the value that `predict` reads, or to an error where the cell is ambiguous.
"""

from linreg.model.estimate import Span
from linreg.reading import Spelling
from linreg.reading.cells.numerals import OTHER_MARK, marker_values
from linreg.reading.cells.patterns import FALSE_WORDS, TRUE_WORDS

_PAD = 40  # Spaces that set the parts of a date so far apart that each can be cut out by position.
_MAX_DATE_SERIAL = 180_000  # In the year 2392. Larger numbers may be months, such as 201001.


def literal(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def without_spaces(cell: str) -> str:
    return f'SUBSTITUTE(SUBSTITUTE({cell}," ",""),UNICHAR(160),"")'


def is_native_number(spelling: Spelling) -> bool:
    """Return whether a spreadsheet with decimal points stores every cell of this spelling as a number."""
    return spelling.kind == "number" and spelling.decimal != "," and not spelling.symbols


def build_value_expression(cell: str, spelling: Spelling, span: Span | None = None) -> str:
    """Return an expression for a number, a date serial, a duration in days, or a boolean as 1 or 0."""
    if spelling.kind == "boolean":
        return _yes_or_no(cell)
    if spelling.kind == "date":
        date = _date(cell, spelling)
        if spelling.is_period or spelling.epoch_unit not in (None, "D"):
            # 201001, 01.2010 and Unix times are numbers, but not the serial of a date in 1901 to 2099.
            return f"IF(AND(ISNUMBER({cell}),OR(N({cell})<367,N({cell})>73050)),NA(),{date})"
        return date
    if spelling.kind == "duration":
        return _require(f'OR(ISNUMBER({cell}),ISNUMBER(FIND(":",{cell})))', f"VALUE({cell})")
    stored = _stored_number(cell, spelling, span)
    return _reject_missing_markers(f"IF(ISNUMBER({cell}),{stored},{_text_number(cell, spelling)})", spelling)


def build_number_expression(cell: str, spelling: Spelling, span: Span) -> str:
    """Return a shorter expression for a number column. The caller must check that `cell` holds a number."""
    return _reject_missing_markers(_stored_number(cell, spelling, span), spelling)


def _require(condition: str, value: str) -> str:
    return f"IF({condition},{value},NA())"


def _reject_missing_markers(number: str, spelling: Spelling) -> str:
    markers = marker_values(spelling.missing, spelling.decimal or ".")
    conditions = [f"{number}={marker:.15g}" for marker in markers if marker == marker]
    return f"IF(OR({','.join(conditions)}),NA(),{number})" if conditions else number


def _yes_or_no(cell: str) -> str:
    cases = [f'"{word}",1' for word in (*TRUE_WORDS, "1")] + [f'"{word}",0' for word in (*FALSE_WORDS, "0")]
    return f"SWITCH(LOWER({without_spaces(cell)}),{','.join(cases)})"


def _stored_number(cell: str, spelling: Spelling, span: Span | None) -> str:
    if spelling.largest_percentage:
        # Without a percent format, 0.92 is 0.92% in a CSV batch and 92% in a workbook batch.
        unformatted = _require(f"OR({cell}=0,ABS({cell})>={min(1, spelling.fraction_limit):.6g})", cell)
        return f'IF(LEFT(CELL("format",{cell}))="P",{cell}*100,{unformatted})'
    if spelling.grouped and spelling.decimal == "," and span:
        # A spreadsheet with decimal points stores 25.461 as a number that is 1,000 times too small.
        limit = min(1_000, max(abs(span.low), abs(span.high)) / 500)
        conditions = [f"{cell}=0", f"ABS({cell})>={limit:.6g}"]
        if span.low < limit:
            conditions.append(f"AND({cell}>={span.low:.15g},MOD({cell},1)=0)")
        return _require(f"OR({','.join(conditions)})", cell)
    return cell


def _text_number(cell: str, spelling: Spelling) -> str:
    decimal, symbols = spelling.decimal or ".", dict(spelling.symbols)
    has_dashes = symbols.pop("-", None)
    text = without_spaces(cell) if symbols or spelling.grouped else cell
    # NUMBERVALUE divides by 100 for a percent sign, which is right only in a column of fractions.
    if spelling.fractions:
        symbols.pop("%", None)
    else:
        symbols.setdefault("%", "#")
    for symbol, plain in symbols.items():
        text = f"SUBSTITUTE({text},{literal(symbol)},{literal(plain)})"
    # Without a mark for thousands, 1,5 among decimal points is an error, and not 15.
    separator = OTHER_MARK[decimal] if spelling.grouped else " "
    number = f'NUMBERVALUE({text},"{decimal}","{separator}")'
    if spelling.grouped:
        # NUMBERVALUE ignores the position of a thousands separator, so it reads 12,50 as 1250.
        count = f'LEN({cell})-LEN(SUBSTITUTE({cell},"{separator}",""))'
        precedes_three_digits = f'MID({text},FIND("{decimal}",{text}&"{decimal}")-4,1)="{separator}"'
        matches_magnitude = f"MEDIAN(1,{count},INT(LOG10(ABS({number}))/3))=INT(LOG10(ABS({number}))/3)"
        number = _require(f"IF({count}=0,TRUE,AND({precedes_three_digits},{matches_magnitude}))", number)
    if has_dashes:
        number = f'IF({text}="-",0,{number})'
    return _require(f'{without_spaces(cell)}<>""', number)  # Excel's NUMBERVALUE reads blank text as 0.


def _date(cell: str, spelling: Spelling) -> str:
    """The parts are put in ISO order, which every spreadsheet reads alike, and refuses if it is no date."""
    text = f"TRIM({cell})"
    unambiguous = _build_unambiguous_date(text)
    # A spreadsheet stores 01.2010, 2024 and 20240315 as numbers, but they are not date serials.
    is_serial = f"AND(ABS(N({cell}))>=13,ABS(N({cell})-2000)>200,N({cell})<={_MAX_DATE_SERIAL})"
    parsed = unambiguous
    if spelling.date_separator == "":
        day = f'DATEVALUE(LEFT({text},4)&"-"&MID({text},5,2)&"-"&MID({text},7,2))'
        digits = f'SUBSTITUTE(SUBSTITUTE(MID({text},10,20),"Z",""),":","")'
        seconds = f"IF(LEN({digits})=4,0,MID({digits},5,20))"
        time = f'TIMEVALUE(LEFT({digits},2)&":"&MID({digits},3,2)&":"&{seconds})'
        parsed = f"IFERROR({day}+IF(LEN({text})=8,0,{time}),{unambiguous})"
    elif spelling.date_separator and spelling.day_first is not None:
        mark = spelling.date_separator
        compact = f'SUBSTITUTE({text},"{mark} ","{mark}")'
        spread = f'SUBSTITUTE(SUBSTITUTE({compact}," ","{mark}"),"{mark}",REPT(" ",{_PAD}))'
        first, second, year = (f"TRIM(MID({spread},{_PAD * part + 1},{_PAD}))" for part in range(3))
        day, month = (first, second) if spelling.day_first else (second, first)
        year = f"IF(LEN({year})>2,{year},MOD({year}-{spelling.first_year},100)+{spelling.first_year})"
        time = f'IF(ISERROR(FIND(":",{text})),0,TIMEVALUE(MID({compact},FIND(" ",{compact})+1,20)))'
        parsed = f'IFERROR(DATEVALUE({year}&"-"&({month}+0)&"-"&({day}+0))+{time},{unambiguous})'
    return f"IF({is_serial},{cell},{parsed})"


def _build_unambiguous_date(text: str) -> str:
    """Return an expression for date text that starts with its year, or has a month name and a 4-digit year.

    For other text, VALUE takes the order of day and month, the century or the year from the host's settings.
    """
    serial = f'VALUE(SUBSTITUTE(SUBSTITUTE({text},"T"," "),"Z",""))'
    has_month_name = f'ISNUMBER(SEARCH(TEXT({serial},"mmm"),{text}))'
    return _require(f"OR(FIND(YEAR({serial}),{text})=1,{has_month_name})", serial)
