"""Run every benchmark, or the groups named, and print one Markdown table."""

import importlib
import sys

GROUPS = ["fitting", "categories", "lasso", "accuracy", "reading", "features", "browser", "visitors"]

if unknown := set(sys.argv[1:]) - set(GROUPS):
    sys.exit(f"No such group: {', '.join(unknown)}. Pick from {', '.join(GROUPS)}.")
print("| Work | Measured |\n|---|---|")
for group in sys.argv[1:] or GROUPS:
    for result in importlib.import_module(f"benchmarks.{group}").run():
        print(f"| {result.work} | {result.measured} |", flush=True)
