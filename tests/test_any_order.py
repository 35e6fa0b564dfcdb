"""Uploads, re-reads, edits, Undo, reloads and page changes in any order, against a plain record of them."""

from dataclasses import dataclass, field

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from linreg.app.page import PAGES
from tests.examples import made_up_houses
from tests.pages import App

NAMES = ["size", "age", "rooms", "price"]
FILES = {f"{seed}.csv": made_up_houses(60 + seed, seed)[NAMES].to_csv(index=False) for seed in range(3)}


@dataclass
class Record:
    """What one table should have. A model is its spec, and whether a search may be claimed for it."""

    rows: int
    present: tuple
    undos: list = field(default_factory=list)
    pins: list = field(default_factory=list)
    by_target: dict = field(default_factory=dict)
    skips: bool = False
    alpha: float | None = None


class Visit(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.app, self.records = App(data="fifty-houses"), {}
        self.upload("0.csv")

    @property
    def record(self):
        return self.records[self.name]

    def chosen(self, is_searched):
        record, spec = self.record, self.app.study.spec
        if spec != record.present[0] and (not record.undos or record.undos[-1][0] != record.present[0]):
            record.undos.append(record.present)
        record.present = spec, is_searched

    @rule(name=st.sampled_from(list(FILES)))
    def upload(self, name):
        self.app.open("Data").upload(FILES[name], name)
        self.name = name
        self.records.setdefault(name, Record(FILES[name].count("\n") - 1, (self.app.study.spec, False)))

    @rule()
    def upload_a_bad_file(self):
        assert "was not read" in self.app.open("Data").upload(b"%PDF-1.7", "bad.csv").says("error")
        assert not self.app.open("Features").open("Data").at.error

    @rule(choice=st.data())
    def look_at_a_sample_and_go_back(self, choice):
        self.name = choice.draw(st.sampled_from(list(self.records)))
        self.app.open("Data").click("Fifty houses").click(f"Back to {self.name}")

    @rule()
    def skip_a_line_or_not(self):
        self.record.skips = not self.record.skips
        self.app.open("Data", read_overrides=True).set(
            "text_input", "read_skip", "5" if self.record.skips else ""
        )

    @rule()
    def misread_and_correct(self):
        self.app.open("Data", read_overrides=True).set("number_input", "read_header", 0)
        self.app.set("number_input", "read_header", 1)

    @rule()
    def toggle_the_intercept(self):
        spec, is_searched = self.record.present
        self.app.open("Features", forms=True).set("toggle", "intercept", not spec.intercept)
        assert self.app.study.spec.intercept != spec.intercept
        self.chosen(is_searched)

    @rule()
    def change_the_target(self):
        spec, is_searched = self.record.present
        other = "size" if spec.target_column == "price" else "price"
        self.record.by_target[spec.target_column] = spec.target, spec.features, is_searched
        now = self.app.open("Features").set("selectbox", "target", other).study.spec
        target, features, was_searched = self.record.by_target.get(other, (other, now.features, False))
        assert (now.target, now.features) == (target, features)
        self.chosen(was_searched)

    @rule()
    def suggest(self):
        self.app.open("Features").click("Suggest a model")
        self.chosen(self.app.study.choice.suggestion.is_searched)

    @precondition(lambda self: any(spec != self.record.present[0] for spec, _ in self.record.undos))
    @rule()
    def undo(self):
        record = self.record
        place = max(at for at, (spec, _) in enumerate(record.undos) if spec != record.present[0])
        record.present = record.undos.pop(place)
        self.app.open("Features").click("Undo")

    @rule()
    def pin(self):
        if self.app.open("Evaluate", evaluate_tab="Compare models").offers("Pin this model"):
            self.app.click("Pin this model")
            self.record.pins.append(self.record.present[0])

    @rule(alpha=st.sampled_from([0.01, 0.2]), method=st.sampled_from(["batch", "momentum"]))
    def tune(self, alpha, method):
        self.app.open("Train", method_settings=True).set("number_input", "alpha_typed", alpha)
        self.app.set("radio", "method", method)
        self.record.alpha = alpha

    @rule(title=st.sampled_from(list(PAGES)))
    def open_a_page(self, title):
        self.app.open(title)

    @rule()
    def reload(self):
        self.app = self.app.reloaded()

    @invariant()
    def nothing_is_lost_or_stale(self):
        study, record = self.app.study, self.record
        spec, is_searched = record.present
        assert (study.name, self.app.model.spec) == (self.name, spec)
        assert self.app.model.rows == record.rows - record.skips
        assert [pin.spec for pin in study.history.pins.values()] == record.pins
        assert study.descent.alpha == record.alpha
        assert (
            "A search picked" in self.app.open("Evaluate", evaluate_tab="Coefficients").says("warning")
        ) == is_searched


TestAnyOrder = Visit.TestCase
TestAnyOrder.settings = settings(max_examples=6, stateful_step_count=30, phases=[Phase.generate])
