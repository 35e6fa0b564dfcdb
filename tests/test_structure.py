import ast
import doctest
import importlib.metadata
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = [
    *("errors", "limits", "text", "tagged", "double_double", "effort", "several", "options"),
    *("language", "reading", "samples", "preparing", "terms", "solvers", "stats", "model", "descent"),
    *("wording", "storage", "api", "charts", "export", "app"),
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_a_folder_imports_only_those_before_it():
    for path in (ROOT / "linreg").rglob("*.py"):
        layer = path.relative_to(ROOT / "linreg").parts[0].removesuffix(".py")
        for name in imports(path) if layer != "__init__" else []:
            assert name[0] != "linreg" or LAYERS.index(name[1]) <= LAYERS.index(layer), path
            assert name[0] != "streamlit" or layer == "app", path


def test_the_package_loads_neither_streamlit_nor_plotly():
    code = "import sys, linreg; print({'streamlit', 'plotly'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"


@pytest.mark.parametrize("page", ["README.md", "docs/api.md", "docs/files.md"])
def test_the_examples_in_the_docs(page):
    text = (ROOT / page).read_text(encoding="utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert attempted and not failed


def test_every_imported_package_is_declared():
    def names(requirements):
        return {re.match(r"[\w-]+", line)[0] for line in requirements}

    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    needed = names((ROOT / "requirements.txt").read_text().splitlines())
    # The benchmarks' peers need not be installed, and this one's module is not named as its package is.
    providers = {"interpret": ["interpret-core"], **importlib.metadata.packages_distributions()}
    for folder, extra in {"linreg": [], "tests": extras["test"], "benchmarks": extras["benchmark"]}.items():
        modules = {name[0] for path in (ROOT / folder).rglob("*.py") for name in imports(path)}
        for module in modules - {"linreg", "tests", "benchmarks", *sys.stdlib_module_names}:
            packages = {package.lower().replace("_", "-") for package in providers.get(module, [module])}
            assert packages & (needed | names(extra)), f"{folder} imports {module}"
