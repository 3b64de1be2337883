"""What the installer knows about any harness, and the parts of their settings that they share."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from hardwon.agents.adapters.hooks import EVENT_TOOL
from hardwon.agents.install.files import Change, Settings, section
from hardwon.errors import HardwonError

SERVER = "hardwon"


class Connection(NamedTuple):
    """What a harness's settings would start, as found in them."""

    server: tuple[str, ...] = ()
    hook: str = ""
    child: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()


class Harness(NamedTuple):
    """Each path is the project's root, or None for the user's own settings."""

    name: str
    title: str
    program: str
    folder: Callable[[], Path]
    plan: Callable[[Path | None, bool], list[Change]]
    inspect: Callable[[Path | None], Connection | None]
    steps_left: Callable[[Path | None], list[str]]

    def is_present(self) -> bool:
        return shutil.which(self.program) is not None or self.folder().is_dir()

    def changes(self, project: Path | None, connect: bool) -> list[Change]:
        with self._refusing_odd_shapes(project):
            return [change for change in self.plan(project, connect) if change.after != change.before]

    def connection(self, project: Path | None) -> Connection | None:
        with self._refusing_odd_shapes(project):
            return self.inspect(project)

    @contextmanager
    def _refusing_odd_shapes(self, project: Path | None) -> Iterator[None]:
        """People edit these files, so any value in them may be of any type."""
        try:
            yield
        except (AttributeError, LookupError, TypeError) as error:
            raise HardwonError(
                f"The settings in {project or self.folder()} were left alone, because an entry for hooks or "
                f"servers has the wrong shape ({error})."
            ) from error


def places(worktree: Path) -> tuple[Path | None, ...]:
    """Where a harness may be connected for this worktree. In the home folder, the two are one."""
    return (None,) if worktree == Path.home() else (None, worktree)


def program(name: str) -> str:
    """The full path of one of our programs: a harness started from the desktop has another PATH."""
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    folders = [sysconfig.get_path("scripts", scheme) for scheme in schemes]
    found = shutil.which(name, path=os.pathsep.join(folders)) or shutil.which(name)
    if found is None:
        raise HardwonError(f"{name} is not installed for {sys.executable}. Install Hardwon again.")
    return Path(found).absolute().as_posix()


def server_entry(harness: str) -> Settings:
    return {"command": program("hardwon-mcp"), "args": ["--harness", harness]}


def server_command(settings: Settings, table: str) -> tuple[str, ...]:
    entry = settings.get(table, {}).get(SERVER, {})
    return (entry["command"], *entry.get("args", ())) if "command" in entry else ()


def hook_command(harness: str) -> str:
    return shlex.join([program("hardwon-hook"), harness])


def resident_handler(*fields: str, timeout: int = 30) -> Settings:
    """A hook that hands these fields of its event, dotted if nested, to the running server."""
    names = ("hook_event_name", "session_id", "cwd", *fields)
    template: Settings = {}
    for name in names:
        parent, _, child = name.rpartition(".")
        (template.setdefault(parent, {}) if parent else template)[child] = f"${{{name}}}"
    return {"type": "mcp_tool", "server": SERVER, "tool": EVENT_TOOL, "input": template, "timeout": timeout}


def group(handler: Settings, matcher: str | None = None) -> Settings:
    return {"matcher": matcher, "hooks": [handler]} if matcher else {"hooks": [handler]}


def set_hooks(settings: Settings, wanted: dict[str, Settings]) -> None:
    """Make our hooks exactly `wanted`, one group an event, and leave everyone else's where they are."""
    if not wanted and not our_handlers(settings):
        return
    events = section(settings, "hooks")
    for event in list(events):
        groups = events[event]
        ours = [entry for entry in groups if _handlers(entry)] if isinstance(groups, list) else []
        if not ours or ours == [wanted.get(event)]:
            continue
        for entry in ours:
            entry["hooks"] = [handler for handler in entry["hooks"] if not _is_ours(handler)]
            if not entry["hooks"]:
                groups.remove(entry)
        if not groups and event not in wanted:
            del events[event]
    for event, entry in wanted.items():
        if entry not in section(events, event, list):
            events[event].append(entry)
    if not events:
        del settings["hooks"]


def our_handlers(settings: Settings) -> dict[str, Settings]:
    """Our handler for each event that has one."""
    events = settings.get("hooks")
    lists = [item for item in events.items() if isinstance(item[1], list)] if isinstance(events, dict) else []
    return {event: handler for event, groups in lists for entry in groups for handler in _handlers(entry)}


def missing_parts(server: tuple[str, ...], settings: Settings, events: list[str], harness: str) -> list[str]:
    absent = [f"the {event} hook" for event in events if event not in our_handlers(settings)]
    absent += [] if server else ["the MCP server"]
    return [f"its settings lack {', '.join(absent)}: run `hardwon install {harness}`"] if absent else []


def _handlers(entry: object) -> list[Settings]:
    handlers = entry.get("hooks") if isinstance(entry, dict) else None
    return [handler for handler in handlers if _is_ours(handler)] if isinstance(handlers, list) else []


def _is_ours(handler: object) -> bool:
    if not isinstance(handler, dict):
        return False
    if handler.get("type") == "mcp_tool":
        return handler.get("server") == SERVER and handler.get("tool") == EVENT_TOOL
    return (
        re.search(r"(?i)(^|[/\\])hardwon-hook(\.exe)?['\"]?( [\w-]+)?$", str(handler.get("command")))
        is not None
    )
