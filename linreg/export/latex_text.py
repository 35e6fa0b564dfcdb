"""Users' text as LaTeX that pdfLaTeX compiles without a package, or with one that is named."""

import re
import unicodedata

_GREEK_COMMANDS = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma sigma tau "
    "upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_MATH_COMMANDS = dict(zip("αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_COMMANDS.split(), strict=True)) | {
    "≥": "geq", "≤": "leq", "⩾": "geq", "⩽": "leq", "≠": "neq", "≈": "approx", "≡": "equiv", "∼": "sim",
    "∞": "infty", "√": "surd", "∑": "Sigma", "∏": "Pi", "∆": "Delta", "∂": "partial", "∈": "in",
    "→": "rightarrow", "←": "leftarrow", "↑": "uparrow", "↓": "downarrow", "±": "pm", "×": "times",
    "÷": "div", "⋅": "cdot", "∙": "cdot", "µ": "mu", "ℓ": "ell", "ϵ": "epsilon", "ϕ": "phi",
}  # fmt: skip
_REPLACEMENTS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"$\\{command}$" for character, command in _MATH_COMMANDS.items()},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),  # Greek letters without a command.
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}",
    "`": r"\textasciigrave{}", "–": "--", "−": "$-$", "′": "$'$", "″": "$''$", "⁄": "/",
}  # fmt: skip
_SCRIPT_COMMANDS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}
# Of the characters that LaTeX's UTF-8 input defines, these are absent from the default font encoding, OT1.
_REQUIRES_T1 = re.compile("[«»ÐÞðþĄąĐđĘęĮįŊŋŲų‚„‹›]")
_REQUIRES_UNICODE_FONT = re.compile("[^ -~¡-ž—‘’‚“”„†‡•‰‹›€ȘșȚț]|[ĦħĸŦŧ]")


def escape_latex(text: str) -> str:
    """Return `text` with special characters escaped, and Greek letters and symbols as commands."""
    return "".join(map(_escape_character, unicodedata.normalize("NFC", text)))


def _escape_character(character: str) -> str:
    if character in _REPLACEMENTS:
        return _REPLACEMENTS[character]
    if character.isspace():
        return " "
    if unicodedata.category(character) in ("Cc", "Cf"):  # Control and format characters print nothing.
        return ""
    tag, _, code_points = unicodedata.decomposition(character).partition(" ")
    if not tag.startswith("<"):
        return character
    # A compatibility character, such as a subscript, a fraction or a ligature.
    expansion = escape_latex("".join(chr(int(code_point, 16)) for code_point in code_points.split()))
    if tag in _SCRIPT_COMMANDS:
        return f"{_SCRIPT_COMMANDS[tag]}{{{expansion}}}"
    return f" {expansion}" if tag == "<fraction>" else expansion  # 1½ must not become 11/2.


def list_requirement_comments(latex: str) -> list[str]:
    """Return a LaTeX comment that names the package that `latex` requires; none if it requires none."""
    if characters := "".join(dict.fromkeys(_REQUIRES_UNICODE_FONT.findall(latex.replace("\n", "")))):
        return [rf"% Requires XeLaTeX or LuaLaTeX, \usepackage{{fontspec}} and a font with: {characters}"]
    return [r"% Requires \usepackage[T1]{fontenc}"] if _REQUIRES_T1.search(latex) else []
