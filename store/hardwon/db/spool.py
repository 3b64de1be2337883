"""Rules, summaries and activity on their way into a project's stores, as files that need no lock to write.

An entry is a JSON object whose `items` each have a redacted `text`. It is removed once it has been stored.
"""

import json
import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from hardwon.errors import HardwonError
from hardwon.project import home
from hardwon.project.home import make_private, refusing_os_errors, write_whole

_FOLDER = "spool"
#: How the names of the two sorts of entry end.
STATEMENTS, ACTIVITY = ".json", ".activity"


def waiting(project_folder: Path, sort: str | tuple[str, ...] = (STATEMENTS, ACTIVITY)) -> list[Path]:
    """The entries, oldest first."""
    folder = os.path.join(project_folder, _FOLDER)
    names = os.listdir(folder) if os.path.isdir(folder) else ()
    return [Path(folder, name) for name in sorted(names) if name.endswith(sort)]


def put(project_folder: Path, entry: Mapping[str, Any]) -> Path:
    path = _new(project_folder, STATEMENTS)
    with refusing_os_errors(f"write {path}"):
        write_whole(path, json.dumps(entry))
    return path


def put_activity(project_folder: Path, entry: Mapping[str, Any]) -> None:
    """It is not synced: every tool event writes one, and a transcript has the same."""
    path = _new(project_folder, ACTIVITY)
    with refusing_os_errors(f"write {path}"):
        write_whole(path, json.dumps(entry), sync=False)


def read(path: Path) -> dict[str, Any] | None:
    """None if another process has stored it meanwhile. A damaged entry is removed, and is an error once."""
    with refusing_os_errors(f"read {path}"):
        try:
            entry: dict[str, Any] = json.loads(path.read_bytes())
        except FileNotFoundError:
            return None
        except ValueError as error:
            remove(path)
            raise HardwonError(f"{path} was damaged, so what it held is lost: {error}.") from error
    return entry


def remove(path: Path) -> bool:
    """Whether this call removed it."""
    with refusing_os_errors(f"remove {path}"):
        return home.delete(path)


def drop(project_folder: Path, unwanted: Callable[[str], bool]) -> None:
    """Take out the items that hold unwanted text."""
    for path in waiting(project_folder):
        if entry := read(path):
            kept = [item for item in entry["items"] if not any(unwanted(str(v)) for v in item.values())]
            if kept != entry["items"]:
                with refusing_os_errors(f"write {path}"):
                    write_whole(path, json.dumps(entry | {"items": kept}))


def move(from_folder: Path, to_folder: Path) -> None:
    """Hand one project's entries to another."""
    for path in waiting(from_folder):
        with refusing_os_errors(f"move {path}"), suppress(FileNotFoundError):
            make_private(to_folder / _FOLDER)
            home.move(path, to_folder / _FOLDER / path.name)


def _new(project_folder: Path, sort: str) -> Path:
    return project_folder / _FOLDER / f"{time.time_ns():020}-{os.urandom(4).hex()}{sort}"
