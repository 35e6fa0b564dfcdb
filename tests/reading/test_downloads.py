"""How statistical offices, weather services and instruments publish, with made-up content."""

import json

import pytest

from linreg.reading import read_table
from tests.reading.files import cells, noted, read, workbook

YEARS = list(range(1980, 2020))
RAIN = [round(50.5 + year * 37 % 41, 1) for year in YEARS]
SUN = [round(900.5 + year * 53 % 211, 1) for year in YEARS]


def rows(form):
    return "".join(form.format(*row) + "\n" for row in zip(YEARS, RAIN, SUN, strict=True))


TWO, THREE = rows("{},{}"), rows("{},{},{}")
UNNAMED = ["column 1", "column 2"]
SETTINGS = "TITLE,one\nDELTAX,1\nFIRSTX,1980\nMINY,0.001\nXYDATA\n"
FORMS = {
    "title with a comma": ("Rain, all months\nUnits: mm\nMissing: -999\nyear,rain\n" + TWO, ["year", "rain"]),
    "lone title": ("Rain\n" + TWO, UNNAMED),
    "settings": (SETTINGS + TWO, UNNAMED),
    "settings below": (SETTINGS + TWO + "\n[Details]\nMode,slow\nLamp,on\nPoints,40\nUser,Ann\n", UNNAMED),
    "settings in prose": (
        "Data from the shed\nUser: Ann\nGauge: G12\nScans to average: 10\n>>>Begin the data<<<\n"
        + rows("{}\t{}")
        + ">>>End<<<\n",
        UNNAMED,
    ),
    "one setting a line": ("GAUGE\n-1\n400.0\n1\nmm\n40\n#DATA\n" + rows("{}\t{}"), UNNAMED),
    "settings as comments": ("#Gain=\t2\n#Taken=\t03.03.2020\n" + rows("{}\t{}"), UNNAMED),
    "sections": ("[Header]\n#Date;20200303\n#GMT;1312\n[Data]\n" + rows("{};{}") + "[End]\n", UNNAMED),
    "a hash on each name": ("#year\t\t#rain\n" + rows("{}\t{}"), ["year", "rain"]),
    "units as a comment": ("#year rain snow\n#yr mm mm\n" + rows("{} {} {}"), ["year", "rain", "snow"]),
    "names as a comment under prose": (
        "SOURCE: THE SHED\nrain = in mm (0=dry, 1=wet, 2=soaked, 3=flooded)\n\n# year,rain,sun\n\n" + THREE,
        ["year", "rain", "sun"],
    ),
    "wider table of site details": (
        "source,id,town,lat,lon,height\nshed,31,Ely,52.4,0.3,26\nyear,rain,sun\n" + THREE,
        ["year", "rain", "sun"],
    ),
    "properties of each series": (
        "title,rain,sun\nCode,RAIN,SUNH\nPrefix,,\nUnit,mm,h\nReleased,22-12-2023,22-12-2023\nNotes,,\n"
        + THREE,
        ["title", "rain", "sun"],
    ),
    "captioned details, some of them numbers": (
        "series,rain,sun\nGauge,tipping,glass\nMultiplier,1,1\nYear,,\n" + THREE,
        ["series", "rain", "sun"],
    ),
    "settings for each channel": (
        "Samples,40,40\nStart,0.0,0.0\nStep,1.0,1.0\nyear,rain,sun\n" + THREE,
        ["year", "rain", "sun"],
    ),
    "assignments": (
        "Gauge file\nname= a\ntemp= 30.1, 8.2\ndata=\n" + rows("{} {} {}"),
        [*UNNAMED, "column 3"],
    ),
    "prose with commas above a blank corner": (
        "This holds rain, as measured\nat the shed, by us, daily\n\n,rain\n" + TWO,
        ["row", "rain"],
    ),
    "codes after a caption": ("year,rain,sun\nTransform:,5,2\n" + THREE, ["year", "rain", "sun"]),
    "closing prose": (
        "year rain sun\n" + rows("{} {} {}") + "\nDivide by 10 to get centimetres\nExample 40 is 4 cm\n",
        ["year", "rain", "sun"],
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_what_surrounds_a_table_is_not_part_of_it(form):
    text, names = FORMS[form]
    assert cells(read(text)) == dict(zip(names, [YEARS, RAIN, SUN], strict=False))


@pytest.mark.parametrize("top", ["year,rain,sun,remark,by,when\n1979,2\n", "1978,1,2\n1979\n", "1979,2\n"])
def test_short_first_rows_are_not_a_preamble(top):
    assert next(iter(cells(read(top + THREE)).values()))[-41:] == [1979, *YEARS]


def test_aligned_record_under_prose_with_a_late_remark():
    lines = [f"   {1500 + row}  {row % 90:5.1f}{'* '[row % 7 > 0]} {row % 31:5}" for row in range(500)]
    lines[-1] += "  Provisional"
    top = "A month with more than 2 days missing is marked by  ---.\n"
    top += "   yyyy   tmax     af\n          degC   days\n"
    table = cells(read(top + "\n".join(lines) + "\nSite closed\n"))
    assert table["yyyy"] == list(range(1500, 2000))
    assert table["tmax"] == [row % 90 for row in range(500)]
    assert table["af"] == [row % 31 for row in range(500)]


def test_aligned_record_whose_last_year_is_unfinished():
    lines = [f"{year}" + "    1.5" * (2 if year == 2019 else 6) for year in YEARS]
    table = cells(read("year    jan    feb    mar    apr    may    jun\n" + "\n".join(lines) + "\n"))
    assert (table["feb"][-1], table["mar"][-1]) == (1.5, None)


def test_years_under_a_group_heading_with_notes_below():
    table = read("area,base,Estimate,,\n,,2020,2021,2022\nEly,5,6,8,7\nAmes,31,12,17,19\nSource: ours,,,,\n")
    assert list(table.frame)[2:] == ["Estimate 2020", "Estimate 2021", "Estimate 2022"]
    assert cells(table)["area"] == ["Ely", "Ames"]


def test_one_unit_under_the_names_of_a_table_with_row_labels():
    table = read("product,2019,2020\n,2002=100,\nFood,113.5,110.7\nFuel,100.7,168.3\n")
    assert cells(table)["product"] == ["Food", "Fuel"]


def test_tables_of_different_measures_are_not_joined():
    table = read("".join(f"{title}\nyear,a,b\n{THREE}\n" for title in ("Returns", "Firms", "Sizes")))
    assert cells(table)["year"] == YEARS and table.questions[0].option == "block"


def test_json_records_after_paging_details():
    assert cells(read(json.dumps([{"page": 1}, [{"x": 1}, {"x": 2}]]))) == {"x": [1, 2]}


def test_first_rows_without_numbers_are_data():
    table = read("town,rain\nEly,\nAmes,n/a\nBath,\nYork,\n" + rows("t{},{}"))
    assert len(table.frame) == 44 and not noted(table, "Skipped")


def test_a_ruler_gives_the_widths_of_columns():
    table = read(
        "site         rain\n------------ ----\nEly 2 N      12  \nEly 3 S      7   \nUpper Ames   9\n"
    )
    assert cells(table) == {"site": ["Ely 2 N", "Ely 3 S", "Upper Ames"], "rain": [12, 7, 9]}


def test_site_details_above_the_names_of_mostly_empty_columns():
    table = read("7,Ely,52.4,,,\nyear,rain,sun,snow,hail,fog\n" + rows("{},{},{},,,"))
    assert cells(table)["sun"] == SUN


def test_blanks_at_the_top_of_a_calibration_are_data():
    table = read("dose,signal\nblank,0.1\nblank,0.2\nblank,0.1\n" + TWO)
    assert cells(table)["signal"] == [0.1, 0.2, 0.1, *RAIN]


def test_repeated_years_above_halves():
    table = read("line,2022,2022,2023\nline,H1,H2,H1\n" + rows("{1},{2},{1},{2}"))
    assert list(table.frame) == ["line", "2022 H1", "2022 H2", "2023 H1"] and len(table.frame) == 40


@pytest.mark.parametrize("last", ["########,5,7", "#A12,5,7", "A12,5,7,checked"])
def test_a_last_row_with_an_odd_first_cell_is_data(last):
    table = cells(read("year,rain,sun,remark\n" + THREE + last + "\n"))
    assert table["sun"] == [*SUN, 7]


@pytest.mark.parametrize(("stored", "meant"), [([298.5, 301.25], 303.872), ([298_500, 301_250], 303_872)])
def test_a_workbooks_numbers_settle_the_decimal_mark_of_a_flagged_cell(stored, meant):
    sheet = [["year", "index"], [2021, stored[0]], [2022, stored[1]], [2023, "303.872(P)"]]
    assert cells(read_table(workbook({"Prices": sheet})))["index"] == [*stored, meant]


def test_a_letter_flags_a_cell_among_a_workbooks_numbers():
    sheet = [["year", "index"], [2020, 98.5], [2021, "99.1E"], [2022, 104.2], [2023, 101.7]]
    assert cells(read_table(workbook({"Prices": sheet})))["index"] == [98.5, 99.1, 104.2, 101.7]


def test_a_short_line_of_site_details_does_not_join_columns():
    record = rows(" {0} {1} {2}  1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19").replace(" 9", "  9")
    table = read("Ely\n   52.40  0.26 26 m\n" + record)
    assert table.frame.shape == (40, 22) and cells(table)["column 2"] == RAIN


def test_details_right_above_a_table_of_two_columns():
    rows = b"0,100\n1,107\n2,128\n3,163\n"
    table = read_table(b"Site name:,Mill Creek\nLatitude:,47.2\nSeries ID:,X12\ntime,signal\n" + rows)
    assert table.frame.to_dict("list") == {"time": [0, 1, 2, 3], "signal": [100, 107, 128, 163]}
    assert list(read_table(b"time:,signal\n" + rows).frame) == ["time:", "signal"]
