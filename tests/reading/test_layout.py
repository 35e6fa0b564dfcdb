import io

import pandas as pd
import pytest

from linreg.errors import DataError
from linreg.reading import Layout, read_table
from tests.reading.files import HOUSES, cells, houses_text, noted, read

CLEAN = houses_text()
HEADER, BODY = CLEAN.split("\n", 1)
SAME_TABLE = {
    "semicolons": houses_text(";"),
    "decimal commas": houses_text(";").replace(".", ","),
    "tabs": houses_text("\t"),
    "pipes": houses_text("|"),
    "aligned by spaces": houses_text("   ").replace("Le Mars", '"Le Mars"').replace("\n", " \n  "),
    "spaces after commas": houses_text(", ").replace("Le Mars", '"Le Mars"'),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "declared separator": "sep=;\n" + houses_text(";"),
    "titles": "Sales, by town, in 2024, all of them\nExported:,2024-05-01\n\n" + CLEAN,
    "padded titles": "Sales,,\n,,\n" + CLEAN,
    "comments": "# made by hand, or not, who knows\n" + CLEAN,
    "group headings": "House,,Place\n" + CLEAN,
    "units": f"{HEADER}\nsq ft,count,\n{BODY}",
    "one unit": f"{HEADER}\n(sq ft),,\n{BODY}",
    "empty rows": CLEAN.replace("\n", "\n\n , ,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "separator after each row": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "separator after the header": f"{HEADER},\n{BODY}",
    "footer": CLEAN + "\nSource: county records, 2024 edition\n",
    "repeated header": CLEAN.replace("2400", HEADER + "\n2400"),
    "total": CLEAN + "7520,8.25,Total\n",
    "total in a number column": CLEAN + "Total,8.25,\n",
    "total without a label": CLEAN + "7520,8.25,\n",
    "total and mean": CLEAN + "7520,8.25,Sum\n1880,2.06,Average\n",
    "subtotals": CLEAN.replace("2400", "3704,4.25,Subtotal\n2400")
    + "3816,4,Subtotal\n7520,8.25,Grand total\n",
    "Ctrl-Z": CLEAN + "\x1a",
    "Ctrl-Z on a line": CLEAN + "\x1a\r\n",
    "comment among the rows": CLEAN.replace("2400", "# 9,9,Gone\n#8,8,Gone\n2400"),
    "long preamble": "".join(f"Remark {line} on how these were collected\n" for line in range(150)) + CLEAN,
    "second labels": f"{HEADER}\nLiving area,How many baths?,Name of the town\n{BODY}",
    "widths of a gauge record": f"{HEADER}\n14n,5n,10s\n{BODY}",
    "box above": "houses,mean size\n4,1880\n\n" + CLEAN,
    "footnotes": CLEAN + "\nNotes\n[a],Sizes are in square feet\n",
    "total on top": f"{HEADER}\n7520,8.25,Iowa\n{BODY}",
    "markdown": "```\n" + houses_text("|").replace("town\n", "town\n---|---|---\n") + "```\n",
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_layouts_give_the_same_table(form):
    assert cells(read(SAME_TABLE[form])) == HOUSES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_encodings(encoding):
    table = read_table("Größe,price\n50,£1200\n60,£1500\n".encode(encoding))
    assert cells(table) == {"Größe": [50, 60], "price": [1200, 1500]}


@pytest.mark.parametrize("rows", [30, 5_000])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *(
            (name, "cp1252")
            for name in ["Größe", "Pièces", "Año", "m²", "Temperature(°C)", "NO2 (µg/m³)", "£"]
        ),
        ("Počet pokojů", "cp1250"),
        ("Площадь", "cp1251"),
        ("築年数", "cp932"),
    ],
)
def test_one_accent_among_many_numbers(name, encoding, rows):
    text = f"{name},y\n" + "".join(f"{row * 7 % 101},{row * 13 % 97}.5\n" for row in range(rows))
    assert list(read_table(text.encode(encoding)).frame) == [name, "y"]


@pytest.mark.parametrize("rows", [3, 5_000])
def test_pounds_in_windows_1252(rows):
    data = (
        "size,price\n" + "".join(f'{50 + row % 90},"£{330_168 + 977 * row:,}"\n' for row in range(rows))
    ).encode("cp1252")
    table = read_table(data)
    assert table.frame["price"][0] == 330_168 and noted(table, "currency sign £")
    assert read_table(data, types={"price": "text"}).frame["price"][0] == "£330,168"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_first_accent_may_come_late(encoding):
    table = read_table(("x,town\n" + "1,Ames\n" * 50_000 + "2,São Paulo\n").encode(encoding))
    assert table.frame["town"].iloc[-1] == "São Paulo"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x;y\n1,5;3,0\n2,5;5,0\n3,5;7,0\n", {"x": [1.5, 2.5, 3.5], "y": [3, 5, 7]}),
        ("1,5;3,0\n2,5;5,0\n", {"column 1": [1.5, 2.5], "column 2": [3, 5]}),
        ("1,5 3,0\n2,5 5,0\n", {"column 1": [1.5, 2.5], "column 2": [3, 5]}),
        ("1,2\n3,4\n", {"column 1": [1, 3], "column 2": [2, 4]}),
        ("Ames,2\nEly,4\n", {"column 1": ["Ames", "Ely"], "column 2": [2, 4]}),
        ("?,2\n3,4\n", {"column 1": [None, 3], "column 2": [2, 4]}),
        ('1  2\t"a b"\n3  4\t"c"\n', {"column 1": [1, 3], "column 2": [2, 4], "column 3": ["a b", "c"]}),
        ("# x y\n1 2\n3 4\n", {"x": [1, 3], "y": [2, 4]}),
        ("price\n12\n15\n", {"price": [12, 15]}),
        ("sale price\n1,5\n2,25\n", {"sale price": [1.5, 2.25]}),
        ("town\nLe Mars\nDes Moines\n", {"town": ["Le Mars", "Des Moines"]}),
        ("town,wall\nAmes,Brick\n", {"town": ["Ames"], "wall": ["Brick"]}),
        ("town,2019,2020\nAmes,5,6\nEly,7,9\n", {"town": ["Ames", "Ely"], "2019": [5, 7], "2020": [6, 9]}),
        ("x,2019\n1,6\n2,9\n", {"x": [1, 2], "2019": [6, 9]}),
        (
            '"x" "y" "g"\n"1" 1 3 "a"\n"2" 2 5 "b"\n"3" 3 7 "a"\n',
            {"row": [1, 2, 3], "x": [1, 2, 3], "y": [3, 5, 7], "g": ["a", "b", "a"]},
        ),
        ("lot,y\n#101,2\n#102,4\n#103,5\n", {"lot": ["#101", "#102", "#103"], "y": [2, 4, 5]}),
        ("#101,2\n#102,4\nB7,5\n", {"column 1": ["#101", "#102", "B7"], "column 2": [2, 4, 5]}),
        ("#,# of rooms\n1,2\n2,4\n", {"#": [1, 2], "# of rooms": [2, 4]}),
        ("# of rooms,y\n1,2\n2,4\n", {"# of rooms": [1, 2], "y": [2, 4]}),
        ("x,y\n#N/A,2\n2,4\n3,5\n", {"x": [None, 2, 3], "y": [2, 4, 5]}),
        ('t,x,y\n"a \\"big\\", old",1,3\nb,2,5\n', {"t": ['a "big", old', "b"], "x": [1, 2], "y": [3, 5]}),
        ('t,x\n"C:\\",1\nb,2\n', {"t": ["C:\\", "b"], "x": [1, 2]}),
        ('t,x\nb,2\n"Old" one,3\n', {"t": ["b", "Old one"], "x": [2, 3]}),
        ("x,y\n1,\n", {"x": [1], "y": [None]}),
        ('"","x"\n"1",5\n"2",6\n', {"row": [1, 2], "x": [5, 6]}),
        ('"x","y"\n"a",5,7\n"b",6,8\n', {"row": ["a", "b"], "x": [5, 6], "y": [7, 8]}),
        ('"x";"y"\n"4";5;7\n"9";6;8\n', {"row": [4, 9], "x": [5, 6], "y": [7, 8]}),
        ("x y\n1 5 7\n2 6 8\n", {"row": [1, 2], "x": [5, 6], "y": [7, 8]}),
        (
            'a,a,a (2),," b\n  c "\n1,2,3,4,5\n',
            {"a": [1], "a (3)": [2], "a (2)": [3], "column 4": [4], "b c": [5]},
        ),
        ("x,y,z\n1,2\n3,4\n5,6,7\n", {"x": [1, 3, 5], "y": [2, 4, 6], "z": [None, None, 7]}),
        ('x,y\n1,5" pipe\n2,"a ""b"""\n', {"x": [1, 2], "y": ['5" pipe', 'a "b"']}),
    ],
)
def test_small_files(text, expected):
    assert cells(read(text)) == expected


def test_lines_count_titles_gaps_and_breaks_in_cells():
    table = read('Title\n\nx,"long\nname"\n1,"a\nb"\n\n2,c\n3,d,"e\nf",g,h\n4,e\n')
    assert table.lines.tolist() == [5, 8, 9, 11]
    assert table.layout == Layout("text", ",", ".", "ascii", 3)


@pytest.mark.parametrize("rows_before", [2, 500])
@pytest.mark.parametrize("long_row", ["1,200,5", "1,2,,,,7"])
def test_row_with_too_many_fields_stays_as_missing(rows_before, long_row):
    table = read("x,y\n" + "1,2\n" * rows_before + long_row + "\n3,4\n")
    assert cells(table)["x"][-3:] == [1, None, 3]
    assert noted(table, "More than 2 fields", f"line {rows_before + 2}")


def test_short_row_between_spaces_is_not_shifted():
    table = read("x y z\n" + "1 2 3\n" * 5 + "4 6\n7 8 9\n")
    assert cells(table)["y"][-2:] == [None, 8]


def test_cut_off_last_row_is_not_trusted():
    table = read("x,y,z\n1,2000,3\n4,5000,6\n7,80")
    assert cells(table)["y"] == [2000, 5000, None]
    assert noted(table, "cut off", "line 4")


def test_totals_are_noted_and_can_be_kept():
    text = SAME_TABLE["total"]
    assert noted(read(text), "totals", "line 6")
    assert cells(read(text, keep_totals=True))["size"][-1] == 7520


def test_company_called_total_is_kept():
    table = read("firm,sales\nBP,10\nShell,30\nTotal,17\n")
    assert cells(table)["sales"] == [10, 30, 17]
    assert noted(table, "does not add up")


def test_overrides():
    assert cells(read("a;b,c\n1;2,3\n", separator=",")) == {"a;b": ["1;2"], "c": [3]}
    assert cells(read("x,y\n7,8\n1,2\n", header_row=2)) == {"7": [1], "8": [2]}
    assert cells(read("a,b\nc,d\n", header_row=0))["column 1"] == ["a", "c"]
    assert list(read_table("é,b\n1,2\n".encode("cp850"), encoding="cp850").frame) == ["é", "b"]


def test_sources(tmp_path):
    path = tmp_path / "misnamed.xlsx"
    path.write_text(CLEAN)
    upload = io.BytesIO(CLEAN.encode())
    for source in (path, str(path), upload, upload):
        assert cells(read_table(source)) == HOUSES
    with pytest.raises(DataError, match="Cannot open"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    "text",
    [
        "grade,beds,year\nGood,3,1990\nAverage,3,1991\nGood,2,1992\nAverage,2,1991\n",
        "town,year,price\nAmes,2020,10\nEly,2020,30\nAll Saints,2020,17\n",
        "firm,year,sales\nBP,2020,10\nTotal,2020,17\nShell,2020,30\n",
        "x,y\n1,2\n2,3\n3,5\n",
        "x,y\nbig,many\n2,3\n3,5\nabout ten,\n",
        "name,y\nA,1\nB,2\nSmith and Sons of Ohio,\n",
    ],
)
def test_rows_that_only_resemble_totals_units_or_remarks_stay(text):
    assert len(read(text).frame) == text.count("\n") - 1


def test_short_last_row_with_a_line_end_keeps_its_cells():
    assert cells(read("x,y\n1,2\n3\n")) == {"x": [1, 3], "y": [2, None]}


@pytest.mark.parametrize(
    "ending",
    [
        "7520,8.25,Total\n1880,2.06,Average\n2400,3,Max\n",
        "1880,2.06,Average\n1852,2,Median\n",
        "\nyear,rate\n2019,3.5\n",
        "(4 rows)\n",
    ],
)
def test_what_follows_the_table_is_not_data(ending):
    assert cells(read(CLEAN + ending)) == HOUSES


def test_a_last_row_called_max_is_data():
    assert len(read(CLEAN + "2400,3,Max\n").frame) == 5


@pytest.mark.parametrize(
    "header", ["Region,2010,2012,2015", "0,1,2,3", "name,a,b,c\nw,POA,POA,POA\nx,POA,POA,POA"]
)
def test_headers_that_look_like_data(header):
    frame = read(header + "\n" + "".join(f"r{k},{k}.5,7,{9 * k}\n" for k in range(40))).frame
    assert list(frame.columns) == header.split("\n")[0].split(",")


@pytest.mark.parametrize("separator", [" ", ","])
def test_a_row_that_was_commented_out(separator):
    table = read("x y\n1 2\n2 4\n#_3 600\n4 8\n5 10\n".replace(" ", separator).replace("_", " "))
    assert cells(table) == {"x": [1, 2, 4, 5], "y": [2, 4, 8, 10]}
    assert noted(table, "comments", "line 4")


@pytest.mark.parametrize("count", [40, 150])
def test_names_in_the_last_of_many_comments(count):
    table = read('# These were measured, with "care, at sea\n' * count + "# x y\n1 3\n2 5\n3 8\n")
    assert cells(table) == {"x": [1, 2, 3], "y": [3, 5, 8]}
    assert table.lines[0] == count + 2 and table.layout.header_row == count + 1


def test_two_tables_ask():
    text = ",x,y\n202401,1,2\n202402,2,4\n202403,3,6\n\nYearly\n,x,y\n2023,30,10\n2024,40,5\n"
    (question,) = (table := read(text)).questions
    answers = [read(text, **{question.option: value}) for value in question.choices.values()]
    assert [cells(answer)["x"] for answer in answers] == [[1, 2, 3], [30, 40], [1, 2, 3, 30, 40]]
    assert cells(table) == cells(answers[0]) and not any(answer.questions for answer in answers)
    assert table.blocks[1] == "Lines 7 to 9: 2 rows × 3 columns"


def test_a_box_of_statistics_is_not_the_table():
    table = read(
        "samples,mean x,mean y\n5,3,7\n\nid,x,y\n" + "".join(f"{x},{x},{1 + 2 * x}\n" for x in range(1, 6))
    )
    assert cells(table)["y"] == [3, 5, 7, 9, 11] and not table.questions


def test_pages_of_one_table_are_joined():
    assert len(read("\n".join(f"Sales, page {page}\n{CLEAN}" for page in (1, 2, 3))).frame) == 12


@pytest.mark.parametrize(
    "lines",
    [
        ["sample,400,450,500", "a,0.1,0.3,0.3", "b,0.2,0.1,0.4"],
        ["fat,900.5,902.5", "3,0.1,0.3", "4,0.2,0.5"],
        ["1000,998,996,994", "0.11,0.35,0.3,0.2", "0.2,0.1,0.4,0.3"],
    ],
)
def test_numbers_as_names(lines):
    table = read("\n".join(lines))
    assert list(table.frame) == lines[0].split(",") and not table.questions


def test_a_first_row_that_may_be_names_or_data_asks():
    text = "400,900\n1,2\n2,5\n3,6\n"
    (question,) = read(text).questions
    assert [len(read(text, header_row=value).frame) for value in question.choices.values()] == [4, 3]


@pytest.mark.parametrize(
    ("upper", "lower", "names"),
    [
        (
            "site,Before,,After,",
            ",mass,length,mass,length",
            "site,Before mass,Before length,After mass,After length",
        ),
        (",2019,,2020,", "site,mass,length,mass,length", "site,2019 mass,2019 length,2020 mass,2020 length"),
        ("site,mass,,length,", ",2019,2020,2019,2020", "site,mass 2019,mass 2020,length 2019,length 2020"),
        ("site,T,T,P,P", "site,min,max,min,max", "site,T min,T max,P min,P max"),
    ],
)
def test_a_header_of_two_rows(upper, lower, names):
    frame = read(f"{upper}\n{lower}\na,1,2,3,5\nb,2,3,5,8\nc,4,1,6,6\n").frame
    assert list(frame) == names.split(",") and list(frame["site"]) == ["a", "b", "c"]


def test_an_instruments_settings_above_its_spectrum():
    settings = "TITLE,\nDATA TYPE,SPECTRUM\nDELTAX,-0.5\nFIRSTX,800\nNPOINTS,30\nXYDATA\n"
    table = read(settings + "".join(f"{800 - row / 2},0.{row * 37 % 100 + 1}\n" for row in range(30)))
    assert table.frame.shape == (30, 2) and not table.frame.isna().any(axis=None)


def test_rows_can_be_skipped_and_columns_renamed():
    table = read(BODY, skip_rows=[2], names={"Column 1": "size"}, types={"size": "text"})
    assert cells(table)["size"] == ["2104", "2400", "1416"]
    assert table.lines.tolist() == [1, 3, 4] and table.headings["size"] == "column 1"


@pytest.mark.parametrize(
    "change",
    [
        ("", ""),
        ("t7;", "# t7;"),
        ("t7;", "\nt7;"),
        ("t7;", "town;x;y;z;n\nt7;"),
        ("t7;", '"t\n7";'),
        (";7.5;", ";n/a;"),
        (";7.5;", ";;"),
        (";7.5;", ";-999;"),
        ("t29;", "Source: ours;;;;\nt29;"),
        ("end", "Total;450;442.5;;\n"),
        ("end", "Total;450;442.5;3.75;\n"),
    ],
)
def test_the_shortcut_for_clean_files_gives_the_same_table(monkeypatch, change):
    rows = "".join(f"t{k};{k}.5;{k}.25;0.125;1.{250 + k}\n" for k in range(30))
    text = f"town;x;y;z;n\n{rows}end".replace(*change).removesuffix("end")
    slow = read(text)
    monkeypatch.setattr("linreg.reading.formats.text.FEWEST_BYTES", 0)
    quick = read(text)
    pd.testing.assert_frame_equal(quick.frame, slow.frame)
    assert (quick.notes, quick.layout, quick.spellings) == (slow.notes, slow.layout, slow.spellings)
    assert quick.lines.tolist() == slow.lines.tolist()
