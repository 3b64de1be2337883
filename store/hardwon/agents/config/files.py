"""A harness's settings file: read as it is, changed on paper first, and written in one step."""

from __future__ import annotations

import copy
import difflib
import json
import stat
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from hardwon.agents.config import jsonc
from hardwon.errors import HardwonError
from hardwon.project.home import delete, refusing_os_errors, write_whole

Settings = dict[str, Any]
T = TypeVar("T")


class Change(NamedTuple):
    """A file's text before and after; "" stands for no file."""

    path: Path
    before: str
    after: str
    #: The file stays even if it is left empty.
    stays: bool = False

    def diff(self) -> str:
        lines = difflib.unified_diff(self.before.splitlines(), self.after.splitlines(), n=1, lineterm="")
        return "\n".join(list(lines)[2:])

    def apply(self) -> None:
        """Replace the file, through any link to it and keeping its permissions."""
        target = self.path.resolve()
        with refusing_os_errors(f"write {self.path}"):
            if not (self.after or self.stays or self.path.is_symlink()):
                delete(target)
                return
            mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600
            write_whole(target, self.after)
            target.chmod(mode)


def parsed(path: Path, parse: Callable[[str], T]) -> T:
    """What `parse` makes of the file's text ("" if there is no file). It raises ValueError to refuse."""
    try:
        return parse(path.read_text(encoding="utf-8-sig") if path.exists() else "")
    except (OSError, ValueError) as error:
        raise HardwonError(f"{path} was left alone, because it cannot be read: {error}") from error


def edited(path: Path, edit: Callable[[str], str]) -> Change:
    """Plan `edit` on the file. It sees no BOM or CRLF, and both are put back."""
    plain, after = parsed(path, lambda text: (text, edit(text)))
    before = path.read_bytes().decode() if path.exists() else ""
    if after == plain:
        return Change(path, before, before)
    if "\r\n" in before:
        after = after.replace("\n", "\r\n")
    return Change(path, before, "\ufeff" + after if after and before.startswith("\ufeff") else after)


def edited_json(path: Path, change: Callable[[Settings], None]) -> Change:
    """Plan a change to a JSON object. A file in which nothing would be left is removed."""

    def edit(text: str) -> str:
        settings = _json_object(text)
        changed = copy.deepcopy(settings)
        change(changed)
        if changed == settings:
            return text
        result = jsonc.rewritten(text if text.strip() else "{}\n", changed)
        return "" if result.strip() == "{}" and not path.is_symlink() else result

    return edited(path, edit)


def read_json(path: Path) -> Settings:
    return parsed(path, _json_object)


def _json_object(text: str) -> Settings:
    settings = jsonc.loads(text) if text.strip() else {}
    if not isinstance(settings, dict):
        raise ValueError("it holds no JSON object")
    return settings


def section(settings: Settings, key: str, kind: type[Any] = dict) -> Any:
    """The object or list under `key`, made if it is missing."""
    found = settings.setdefault(key, kind())
    if not isinstance(found, kind):
        raise ValueError(f"{json.dumps(key)} is not {'an object' if kind is dict else 'a list'}")
    return found


def set_entry(settings: Settings, key: str, name: str, entry: Settings | None) -> None:
    """Put `entry` in the table under `key`, keeping fields the user added to it; None takes it out."""
    if entry is not None:
        section(section(settings, key), name).update(entry)
    elif isinstance(settings.get(key), dict) and name in settings[key]:
        del settings[key][name]
        if not settings[key]:
            del settings[key]


def set_member(settings: Settings, key: str, member: str, *, present: bool) -> None:
    """Have `member` in the list under `key`, or not."""
    if present and member not in section(settings, key, list):
        settings[key].append(member)
    elif not present and isinstance(settings.get(key), list) and member in settings[key]:
        settings[key].remove(member)
        if not settings[key]:
            del settings[key]
