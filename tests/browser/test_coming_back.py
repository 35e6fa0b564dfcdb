"""Reloads, lost connections, restarts and a full server."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driver import Visitor, free_port, serve
from tests.browser.relay import Relay
from tests.examples import made_up_houses


def csv(rows):
    return made_up_houses(rows).to_csv(index=False).encode()


def at_work(visitor):
    visitor.upload(csv(600), "mine.csv")
    visitor.open("Evaluate")
    visitor.tab("Compare models")
    visitor.click("Pin this model")
    visitor.open("Features")
    visitor.toggle("log_target")
    return visitor


def assert_work_is_there(visitor):
    assert "mine.csv · 600 rows · log(price)" in visitor.text()
    visitor.click("Undo")
    assert "mine.csv · 600 rows · price" in visitor.text()
    visitor.open("Evaluate")
    visitor.tab("Compare models")
    assert "Use pin 1" in visitor.text()


def expect_only(visitor, text):
    expect(visitor.page.get_by_test_id("stMain")).to_contain_text(text, timeout=60_000)
    expect(visitor.page.locator("h1")).to_have_count(0)


def test_a_reload_brings_the_work_back_for_its_owner_alone(visit):
    owner = at_work(visit())
    owner.reload()
    assert "?" not in owner.page.url
    stranger = visit(owner.page.url)
    assert "King County" in stranger.text()
    stranger.open("Data")
    assert "mine.csv" not in stranger.text()
    assert_work_is_there(owner)


def test_two_tabs_of_one_browser_keep_their_own_tables(visit, url):
    first = at_work(visit())
    second = Visitor(None, url, context=first.page.context)
    second.upload(csv(70), "other.csv")
    first.reload()
    second.reload()
    assert "other.csv · 70 rows" in second.text()
    assert_work_is_there(first)


def test_a_connection_cut_for_longer_than_its_session_lasts(visit):
    with serve("--server.disconnectedSessionTTL=1") as (url, _):
        relay = Relay(url)
        visitor = at_work(visit(relay.url))
        relay.cut()
        visitor.page.wait_for_timeout(3_000)
        with visitor.rerun():
            relay.mend()
        assert_work_is_there(visitor)


def test_after_a_restart_the_page_says_so_unasked_and_first(visit):
    port = free_port()
    with serve(port=port) as (url, _):
        visitor, onlooker = at_work(visit(url)), visit(url)
    with serve(port=port):
        expect_only(visitor, "the server was restarted")
        visitor.reload()
        expect_only(visitor, "the server was restarted")
        visitor.click("Start again")
        visitor.reload()
        onlooker.reload()
        assert "King County" in visitor.text() and "King County" in onlooker.text()


def test_a_host_keeps_work_for_the_time_that_it_states(visit):
    with serve(LINREG_KEEP_SECONDS="4") as (url, _):
        visitor = visit(url)
        visitor.upload(csv(600))
        assert "kept in memory for 4 seconds" in visitor.text()
        expect_only(visitor, "keeps it for 4 seconds")


def test_forget_my_data(visit):
    visitor = at_work(visit())
    visitor.open("Data")
    visitor.page.get_by_role("button", name="Forget my data").click()
    expect(visitor.page.get_by_text("This cannot be undone")).to_be_visible()
    visitor.reload()
    assert "mine.csv" in visitor.text()
    visitor.page.get_by_role("button", name="Forget my data").click()
    visitor.click("Yes, delete everything")
    expect_only(visitor, "has been forgotten")
    visitor.click("Start again")
    assert "King County" in visitor.text() and "mine.csv" not in visitor.text()


@pytest.mark.parametrize("first_leaves", [False, True])
def test_a_full_server_says_so_and_makes_room_only_from_those_who_left(visit, first_leaves):
    numbers = np.random.default_rng(0).normal(500, 100, (150_000, 20)).round(3)
    large = pd.DataFrame(numbers).add_prefix("x").to_csv(index=False).encode()
    with serve(LINREG_MAX_MEMORY_MEGABYTES=str(round(7 * len(large) / 2**20))) as (url, _):
        first, second = visit(url), visit(url)
        first.upload(large)
        assert "150,000 rows" in first.text()
        if first_leaves:
            first.page.goto("about:blank")
        second.upload(large)
        if first_leaves:
            assert "150,000 rows" in second.text()
            first.page.goto(url)
            expect_only(first, "needed the memory")
        else:
            assert "The server is full" in second.text()
            second.upload(csv(70))
            assert "70 rows" in second.text()
            first.open("Predict")
            assert "150,000 rows" in first.text()


def test_a_long_job_shows_progress_and_is_joined_not_restarted(visit, url):
    visitor = visit(f"{url}/?data=king-county&method=%22minibatch%22&iterations=1000000&batch_size=4096")
    page, bar = visitor.page, visitor.page.get_by_test_id("stProgress")
    page.get_by_test_id("stTopNavLink").filter(has_text="Train", visible=True).first.click()
    expect(bar).to_contain_text("Descending… 2 s")
    page.reload()
    assert int(bar.inner_text().split()[1]) >= 2
    visitor.click("Stop")
    expect(page.get_by_test_id("stMain")).to_contain_text("Descending was stopped.")
