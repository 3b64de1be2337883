"""Failures that were kept out of an agent's way, in a plain file that needs no working store."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hardwon.errors import HardwonError
from hardwon.model.audit import Fault
from hardwon.project.home import default_home, delete, make_private, write_whole
from hardwon.text.redaction import redact
from hardwon.text.safe import one_line, shorten

_FILE = "faults.jsonl"
_KEPT = 100


def note(where: str, error: BaseException, home: Path | None = None) -> None:
    """Log a fault. Never raises."""
    cause = str(error) if isinstance(error, HardwonError) else f"{type(error).__name__}: {error}"
    with suppress(Exception):
        path = (home or default_home()) / _FILE
        make_private(path.parent)
        line = json.dumps(
            Fault(time.time(), one_line(redact(where)), shorten(one_line(redact(cause[:5000])), 500))
        )
        with open(
            os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "w", encoding="utf-8"
        ) as file:
            file.write(line + "\n")
        if path.stat().st_size > 2000 * _KEPT:
            write_whole(path, "".join(json.dumps(fault) + "\n" for fault in reversed(recent(path.parent))))


@contextmanager
def noting(where: str, home: Path | None = None) -> Iterator[None]:
    """Log whatever the block raises as a fault, and carry on after it."""
    try:
        yield
    except Exception as error:
        note(where, error, home)


def recent(home: Path) -> list[Fault]:
    """Newest first."""
    faults = []
    with suppress(OSError):
        for line in (home / _FILE).read_bytes().splitlines()[-_KEPT:]:
            with suppress(ValueError, TypeError):  # A writer was killed in mid-line.
                faults.append(Fault(*json.loads(line)))
    return faults[::-1]


def clear(home: Path) -> None:
    delete(home / _FILE)
