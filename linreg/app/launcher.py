"""The `linreg` command."""

import argparse
import os
import re
import sys
from pathlib import Path

from linreg.app.sources import OWNER_VARIABLE, read_owner_file
from linreg.errors import DataError


def _entry_script() -> Path:
    """A wheel carries its own copy of the script and its settings; a checkout has them at the top."""
    packaged = Path(__file__).with_name("entry") / "streamlit_app.py"
    return packaged if packaged.exists() else Path(__file__).parents[2] / "streamlit_app.py"


def _joined(arguments: list[str]) -> list[str]:
    """Attach each Streamlit option's value to it, or the value would be taken for the file."""
    rest = iter(arguments)
    return [f"{word}={next(rest, '')}" if re.fullmatch(r"--\w+(\.\w+)+", word) else word for word in rest]


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="linreg",
        description="Start the linreg dashboard.",
        epilog="Streamlit's own options, such as --server.headless true, are passed on.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "file", nargs="?", type=Path, help="a table or model file that every visitor sees first"
    )
    parser.add_argument(
        "--host",
        "--server.address",
        default=os.environ.get("STREAMLIT_SERVER_ADDRESS", "127.0.0.1"),
        help="the address to listen on (default: %(default)s)",
    )
    parser.add_argument(
        "--port",
        "--server.port",
        type=int,
        help="the port to listen on (default: 8501, or the next free one)",
    )
    arguments, others = parser.parse_known_args(_joined(sys.argv[1:]))
    if arguments.file:
        try:
            read_owner_file(arguments.file)
        except DataError as error:
            parser.exit(2, f"linreg: {error}\n")
        os.environ[OWNER_VARIABLE] = str(arguments.file.resolve())

    from streamlit.web import cli

    port = [f"--server.port={arguments.port}"] if arguments.port else []
    cli.main(["run", str(_entry_script()), f"--server.address={arguments.host}", *port, *others])
