"""The LaTeX table compiles with pdfLaTeX, or names the package that it requires."""

import pytest

from linreg.api.side_by_side import Entry, SideBySide
from linreg.export.paper import to_latex


def render_table(term):
    return to_latex(SideBySide(["model"], {term: [Entry(1.5, 0.5, 0.01)]}, {}))


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("CO₂", r"CO\textsubscript{2}"),
        ("age ≥ 65", r"age $\geq$ 65"),
        ("Δt", r"$\Delta$t"),
        ("μg/m³", r"$\mu$g/m\textsuperscript{3}"),
        ("a − b", "a $-$ b"),
        ("s⁻¹", r"s\textsuperscript{$-$}\textsuperscript{1}"),
        ("1½ baths", "1 1/2 baths"),
        ("a\u2009b\u200b\x01", "a b"),
        ("＄５％", r"\$5\%"),
        ("Gro\u0308ße in €", "Größe in €"),
    ],
)
def test_symbols_require_no_package(term, expected):
    latex = render_table(term)
    assert latex.startswith(r"\begin{tabular}")
    assert f"\n{expected} & " in latex


@pytest.mark.parametrize(
    ("term", "package"), [("ciężar", "fontenc"), ("цена", "fontspec"), ("面积", "fontspec")]
)
def test_first_line_names_the_required_package(term, package):
    comment, _, table = render_table(term).partition("\n")
    assert comment.startswith("% Requires") and f"{{{package}}}" in comment
    assert f"\n{term} & " in table
