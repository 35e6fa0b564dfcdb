import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import linreg
from linreg.app.page import PAGES
from tests.browser.driver import LINREG, Visitor, serve
from tests.examples import AWKWARD, awkward_houses, made_up_houses


def test_a_link_opens_the_same_experiment(visit):
    first = visit()
    first.open("Features")
    first.choose("features", "zipcode")
    first.toggle("log_target")
    first.open("Train")
    first.type("alpha_typed", 0.03)
    first.type("iterations", 77)
    first.open("Compare")
    second = visit(first.page.url)
    assert "after 77 iterations" in second.text()
    assert second.rows() == first.rows()


def test_link_opens_its_own_settings_and_tab_in_the_same_browser(visit, url):
    first = visit(f"{url}/train?data=fifty-houses&alpha=0.01")
    first.tab("Several alphas")
    link, context = first.page.url, first.page.context
    second = Visitor(None, f"{url}/train?data=fifty-houses&alpha=0.2&train_tab=Contours", context=context)
    expect(second.page.get_by_role("tab", selected=True)).to_have_text("Contours")
    first.reload()
    expect(first.part("alpha_typed", "input")).to_have_value("0.01")
    first.page.close()
    second.type("alpha_typed", 0.3)
    second.page.close()
    reopened = Visitor(None, link, context=context)
    expect(reopened.part("alpha_typed", "input")).to_have_value("0.01")
    expect(reopened.page.get_by_role("tab", selected=True)).to_have_text("Several alphas")


def test_two_visitors_with_nearly_identical_files_never_cross(visit):
    """The files have one name and length, and differ in one digit that Streamlit's sampling misses."""
    frame = made_up_houses(120_000)[["size", "age", "price"]].astype(int).assign(tag="a")
    frame["price"] = frame["price"].clip(100_000, 899_999)
    twin = frame.copy()
    twin.loc[30_001, "price"] += 100_000
    visitors = [visit(), visit()]
    for visitor, own in zip(visitors, (frame, twin), strict=True):
        visitor.upload(own.to_csv(index=False).encode())
        assert "?" not in visitor.page.url
        visitor.open("Export")
    for visitor, own in zip(visitors, (frame, twin), strict=True):
        model = linreg.Model.from_json(visitor.download("model"))
        np.testing.assert_allclose(model.theta, linreg.fit(own, "price", ["size", "age"]).theta, rtol=1e-12)

    # With one model for both, the two downloads too differ in that digit alone.
    for visitor, own in zip(visitors, (frame, twin), strict=True):
        visitor.open("Data")
        visitor.click("Fifty houses")
        visitor.open("Predict")
        visitor.tab("Many at once")
        visitor.upload(own.assign(bedrooms=3).to_csv(index=False).encode(), key="batch")
    for visitor, own in zip(visitors, (frame, twin), strict=True):
        assert pd.read_csv(io.BytesIO(visitor.download("predictions")))["price"].equals(own["price"])


@pytest.mark.parametrize("kind", ["table", "model"])
def test_the_hosts_file_comes_first(visit, houses, tmp_path, kind):
    path = tmp_path / f"our.{kind}"
    path.write_text(
        houses.to_csv(index=False) if kind == "table" else linreg.fit(houses, "price", "town").to_json()
    )
    with serve(str(path)) as (url, _):
        visitor = visit(f"{url}/predict")
        assert f"our.{kind} · 600 rows" in visitor.text()
        assert "data=host" in visitor.page.url


def test_a_large_upload_never_touches_the_disk(visit):
    pytest.importorskip("resource")
    no_large_files = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2**19, 2**19)); "
    with serve(command=[*LINREG[:-1], no_large_files + LINREG[-1]]) as (url, _):
        visitor = visit(url)
        visitor.upload(made_up_houses(60_000).to_csv().encode())
        assert "This table has 60,000 rows" in visitor.text()


def test_names_stay_text_on_every_page_and_in_the_report(visit, tmp_path):
    frame, visitor = awkward_houses(), visit()
    extra = "www.a.example :smile: -> <a href='x'>y</a> %{y} a@b.example"
    visitor.upload(frame.assign(**{extra: np.sin(frame.index)}).to_csv(index=False).encode(), "*a*.csv")
    visitor.open("Features")
    visitor.choose("target", extra)
    visitor.choose("features", AWKWARD[0])
    main = visitor.page.get_by_test_id("stMain")
    for title in [*list(PAGES)[2:], "Data", "Features"]:
        visitor.open(title)
        visitor.page.wait_for_timeout(300)
        assert all(name in visitor.text() for name in [*AWKWARD, extra, "*a*.csv"]), title
        interpreted = main.locator("img, b, em, svg a, tspan[style*=bold], p a")
        assert interpreted.count() == 0, title
        # The only typeset parts are the solvers' own equations, each of which is about theta.
        equations = main.locator(".katex").all_text_contents()
        assert all("θ" in equation and "Cost" not in equation for equation in equations), title
    visitor.open("Export")
    (tmp_path / "report.html").write_bytes(visitor.download("report"))

    offline = visitor.page.context.browser.new_context(offline=True).new_page()
    offline.goto((tmp_path / "report.html").as_uri())
    expect(offline.locator(".js-plotly-plot .cartesianlayer")).to_have_count(10)
    assert "Neighbouring rows" in offline.locator("body").inner_text()  # The target is a wave down the rows.
    assert offline.locator("img, b, .main-svg a").count() == 0
    assert all(name in offline.locator("body").inner_text() for name in AWKWARD)
    offline.context.close()


def test_a_private_server_takes_more_than_a_shared_one(visit, tmp_path):
    (large := tmp_path / "large.csv").write_bytes(
        (b"# " + b"-" * 1021 + b"\n") * 206_000 + b"x,y\n1,2\n2,5\n3,7\n"
    )
    visitor = visit()
    expect(visitor.part("upload")).to_contain_text("1GB per file")
    visitor.upload(large)
    assert "This table has 3 rows" in visitor.text()
    with serve("--server.allowedHosts=127.0.0.1", "--server.allowedHosts=demo.example.org") as (url, _):
        expect(visit(url).part("upload")).to_contain_text("200MB per file")
    with serve(LINREG_MAX_MEGABYTES="7") as (url, _):
        expect(visit(url).part("upload")).to_contain_text("7MB per file")
