"""A link opens its own experiment and tab, and browser tabs do not change each other."""

import pytest

import linreg
from linreg.app import internals
from tests.pages import App


@pytest.fixture(params=[True, False], ids=["connected", "closed"])
def open_browser_tab(request, monkeypatch):
    """Return a function that opens another tab of one browser. Earlier tabs stay connected, or are closed."""
    apps = []
    monkeypatch.setattr(internals, "session", lambda: f"session {len(apps)}")
    monkeypatch.setattr(internals, "is_connected", lambda _: request.param)
    monkeypatch.setattr(internals, "dismiss", lambda _: None)

    def open_app(**query):
        apps.append(App(apps[0].at.session_state["token"] if apps else None, **query))
        return apps[-1]

    return open_app


def test_two_links_keep_their_own_settings(open_browser_tab):
    first = open_browser_tab(data="fifty-houses", alpha="0.01")
    second = open_browser_tab(data="fifty-houses", alpha="0.2", features='["size"]', target='"price"')
    second.open("Train").set("number_input", "iterations", 77)
    assert first.study.descent == linreg.Descent(0.01)
    assert first.model.spec.features == ("size", "bedrooms")
    assert (second.study.descent, second.model.spec.features) == (linreg.Descent(0.2, 77), ("size",))


def test_link_ignores_later_edits_in_another_tab(open_browser_tab):
    link = open_browser_tab(data="fifty-houses", alpha="0.01").space.address
    open_browser_tab().open("Train").set("number_input", "alpha_typed", 0.3)
    assert open_browser_tab(**link).study.descent == linreg.Descent(0.01)


def test_values_that_a_link_omits_are_defaults(open_browser_tab):
    first = open_browser_tab(data="fifty-houses", iterations="77")
    expected = first.model.spec
    first.open("Features").set("toggle", "log_target", True)
    second = open_browser_tab(data="fifty-houses", alpha="0.1")
    assert (second.model.spec, second.study.descent) == (expected, linreg.Descent(0.1))


def test_sample_button_returns_to_the_study_of_its_own_tab(open_browser_tab):
    first = open_browser_tab(data="fifty-houses", alpha="0.01").click("King County")
    second = open_browser_tab(data="fifty-houses", alpha="0.2")
    assert first.click("Fifty houses").study.descent.alpha == 0.01
    assert second.study.descent.alpha == 0.2


def test_reading_override_leaves_other_tabs_unchanged(open_browser_tab):
    first, second = open_browser_tab(data="fifty-houses"), open_browser_tab(data="fifty-houses", alpha="0.2")
    second.run(read_overrides=True).set("text_input", "read_skip", "3")
    assert (first.model.rows, second.model.rows) == (50, 49)


def test_forks_of_closed_tabs_do_not_accumulate():
    token = App(data="fifty-houses").at.session_state["token"]
    for index in range(1, 5):
        app = App(token, data="fifty-houses", iterations=str(index))
    assert list(app.space.shelf) == [app.study]


def test_address_names_the_tabs_of_the_current_page_only():
    app = App(data="fifty-houses").open("Predict", house_tab="Comparables")
    assert app.space.address["house_tab"] == "Comparables"
    address = app.open("Evaluate", evaluate_tab="Effects").space.address
    assert {key: value for key, value in address.items() if "_tab" in key} == {"evaluate_tab": "Effects"}
