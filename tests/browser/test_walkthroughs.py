"""The steps of docs/learning.md and docs/analysing.md. `look` is called at each screen."""

from playwright.sync_api import expect


def learn(visitor, look=lambda name: None):
    look("data")
    visitor.click("Example: watch gradient descent")
    expect(visitor.part("verdict")).to_contain_text("Converged")
    assert "first step on your 50 normalised rows" in visitor.text()
    look("train")
    for alpha, verdict in [(0.01, "Unfinished"), (2, "Diverged")]:
        visitor.type("alpha_typed", alpha)
        expect(visitor.part("verdict")).to_contain_text(verdict)
    look("diverged")
    visitor.click("Use the advised settings")
    for title, chart in [("Several alphas", "ladder"), ("Contours", "contours_False")]:
        visitor.tab(title)
        expect(visitor.part(chart, ".js-line").first).to_be_attached()
        look(chart)
    visitor.tab("Your own theta")
    visitor.type("theta_size", 300)
    visitor.click("Start descent here")
    assert "Descent starts from your own theta" in visitor.text()
    look("own")
    visitor.open("Compare")
    assert "every theta matches to 6 digits" in visitor.text()
    look("compare")


def analyse(visitor, look=lambda name: None):
    visitor.open("Features")
    visitor.click("Suggest a model")
    visitor.click("Use the most accurate model")
    look("features")
    with visitor.rerun():
        visitor.page.get_by_role("link", name="Use the model").click()
    assert "is due to location(lat, long)" in visitor.text()
    look("matters")
    for title, words in [("Effects", "if it stood in each square"), ("Where it misses", "Median ratio")]:
        visitor.tab(title)
        expect(visitor.page.get_by_test_id("stMain")).to_contain_text(words)
        look(title)
    visitor.open("Diagnose")
    look("diagnose")
    visitor.open("Predict")
    visitor.type("start_line", 120)
    for title in ("From typical to this", "Comparables"):
        visitor.tab(title)
        look(title)
    visitor.tab("Scenarios")
    visitor.fill("scenario_0", "as sold")
    visitor.click("Keep")
    visitor.type("input_size", 2500)
    last_row = visitor.page.get_by_test_id("stDataFrame").first.locator("tbody tr").last
    expect(last_row.locator("td").nth(2)).to_have_text("2500")  # A grid fills in its columns after the run.
    assert visitor.rows()[-1][::2] == ["size", "2500"]
    look("scenarios")
    visitor.tab("What if")
    visitor.type("wanted_price", 600_000)
    assert "It reaches 600,000 where size is" in visitor.text()
    look("what if")
    assert b"Comparables" in visitor.download("valuation")
    visitor.open("Export")
    assert "cannot hold location(lat, long)" in visitor.text()
    look("export")


def test_the_learners_walk_through(visit):
    learn(visit())


def test_the_analysts_walk_through(visit):
    analyse(visit())
