"""Closing rows with labels such as "Total: Search"."""

import pytest

from tests.reading.files import read

HEADER = "Status,Campaign,CPM,Views,Rate,Cost,Leads\n"
SPRING = '70.00,"30,000",80.00%,2100.00,0.00\n'
AUTUMN = '40.00,"20,000",10.00%,800.00,16.00\n'
TOTAL = '58.00,"50,000",52.00%,2900.00,16.00\n'
CAMPAIGNS = f"{HEADER}Enabled,Spring,{SPRING}Enabled,Autumn,{AUTUMN}"


@pytest.mark.parametrize("prefix", ["Total: ", "Total - ", "Total : ", "Gesamt: "])
def test_totals_of_subsets_are_skipped_with_the_grand_total(prefix):
    totals = {"Campaigns, --": TOTAL, "Account,": TOTAL, "Video,": SPRING, "Search,": AUTUMN}
    text = CAMPAIGNS + "".join(f"{prefix}{label},{values}" for label, values in totals.items())
    table = read(text)
    assert table.frame["Campaign"].tolist() == ["Spring", "Autumn"] and not table.questions
    assert len(read(text, keep_totals=True).frame) == 6


def test_total_of_one_row_is_skipped():
    assert len(read(f"{HEADER}Enabled,Spring,{SPRING}Total: Account,,{SPRING}").frame) == 1


def test_total_that_does_not_add_up_is_skipped_with_a_question():
    table = read(f'{CAMPAIGNS}Total: Account,,55.00,"91,000",31.00%,5005.00,21.00\n')
    (question,) = table.questions
    assert len(table.frame) == 2 and question.option == "keep_totals" and "Total: Account" in question.text


@pytest.mark.parametrize(
    "labels", [["Total: Men", "Total: Women", "Total: Boys"], ["Total: Men", "Ely", "Total: Boys"]]
)
def test_labels_that_are_not_confined_to_the_end_are_data(labels):
    table = read("group,count\n" + "".join(f"{label},{7 + index**3}\n" for index, label in enumerate(labels)))
    assert table.frame["group"].tolist() == labels and not table.questions
