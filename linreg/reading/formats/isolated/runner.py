"""Run a script's `unpack` on standard input, and write its table to standard output."""

import importlib
import json
import os
import sys
from contextlib import suppress
from pathlib import Path


class _WithoutPandas:
    """Arrow loads pandas if it can, which would triple the time that this process takes to start."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def main() -> None:
    with suppress(ImportError):  # A crash must not write the user's data to a core file.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.meta_path.insert(0, _WithoutPandas())
    sys.path.append(str(Path(__file__).parents[1]))
    import pyarrow as pa

    script = importlib.import_module(f"isolated.{sys.argv[1]}")
    table, about = script.unpack(sys.stdin.buffer.read(), **json.loads(sys.argv[2]))
    table = table.replace_schema_metadata({"about": json.dumps(about)})
    with pa.ipc.new_stream(sys.stdout.buffer, table.schema) as writer:
        writer.write_table(table, max_chunksize=2**18)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    # Skip interpreter finalization, also after an error. Since Python 3.14, an Arrow thread that releases a
    # Python buffer during finalization blocks forever, and Arrow's destructors then wait for that thread.
    exit_code = 1
    try:
        main()
        exit_code = 0
    finally:
        os._exit(exit_code)
