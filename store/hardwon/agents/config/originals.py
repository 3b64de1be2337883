"""Remembers which settings files were there before `install`, so that `uninstall` removes only those it made."""

import json
from collections.abc import Iterable
from pathlib import Path

from hardwon.agents.config.files import Change, read_json
from hardwon.project.home import default_home, refusing_os_errors, write_whole

_EMPTY = {".json": "{}\n", ".yml": "[]\n"}


def note(first_changes: Iterable[tuple[Change, bool]], emptied: set[Path]) -> None:
    """Takes each change that first put us in a file, and whether that existed.

    Only the text of one that uninstalling would leave `emptied` is kept: it holds no setting, and so no secret.
    """
    known = read_json(_record())
    originals = dict(known)
    for change, existed in first_changes:
        originals.pop(name := str(change.path.resolve()), None)
        if existed:
            originals[name] = change.before if change.path in emptied else _EMPTY.get(change.path.suffix, "")
    if originals != known:
        with refusing_os_errors(f"write {_record()}"):
            write_whole(_record(), json.dumps(originals))


def keeping(change: Change) -> Change:
    """`change`, made to leave the file as it was found if it would remove one that was there before us."""
    original = None if change.after else read_json(_record()).get(str(change.path.resolve()))
    return change if original is None else change._replace(after=original, stays=True)


def _record() -> Path:
    return default_home() / "found-settings.json"
