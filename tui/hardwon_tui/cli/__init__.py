"""The `hardwon` command. Each module here holds one family of subcommands."""

import gc
import io
import sys


def main() -> None:
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    from hardwon_tui.cli.root import run

    try:
        run()
    finally:
        gc.freeze()  # Spares the interpreter a last collection of everything.
