"""Our entries in a harness's settings: the MCP server, and hooks in the layout that most harnesses share."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Callable, Container, Iterable
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

from hardwon.agents.config.files import Change, Settings, edited_json, read_json, section, set_entry
from hardwon.agents.payload import string, value
from hardwon.errors import HardwonError

SERVER = "hardwon"
#: How long a harness lets a hook run. The watchdog ends the hook sooner.
HOOK_SECONDS = 30

_NAMING_HARNESS = "HARDWON_HARNESS_PID=$PPID "
_SHELL_VALUE = r"""(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\;])*"""
#: The variables that a command sets before its program, in a POSIX shell or in PowerShell.
_VARIABLES = rf"(?:(?:env|export|&&)\s+|\w+={_SHELL_VALUE}[;\s]+|\$env:\w+\s*=[^;]*;\s*)*"


class Connection(NamedTuple):
    """What a harness's settings would start, as found in them."""

    server: tuple[str, ...] = ()
    #: The shell command of each event's hook.
    hooks: tuple[str, ...] = ()
    child: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    #: The settings hold something of ours for which a reader may discard them whole.
    unsafe: bool = False


class Hook(NamedTuple):
    """One of our handlers, with its group's position among the event's and its own in the group."""

    event: str
    group: int
    position: int
    matcher: str
    handler: Settings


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


def server_line(harness: str) -> tuple[str, ...]:
    entry = server_entry(harness)
    return (entry["command"], *entry["args"])


def set_server(
    settings: Settings, table: str, entry: Settings | None, rights: Settings | None = None
) -> None:
    """Put our server in the table, or with None take it out. Of an existing one, only the program is renewed.

    `rights` are given once, so that those which the user has since narrowed or removed stay so.
    """
    line = list(server_command(settings, table)) if entry and section(settings, table) else []
    ours = [at for at, word in enumerate(line) if re.search(r"(^|[/\\])hardwon-mcp(\.exe)?$", word)]
    if entry and ours and (ours[0] == 0 or os.path.isabs(line[ours[0]])):
        line[ours[0]] = entry["command"]
        entry = entry | {
            "command": line[0],
            "args": line[1:] + ([] if "--harness" in line else entry["args"]),
        }
    set_entry(settings, table, SERVER, entry)
    if entry and rights and "--harness" not in line:
        settings[table][SERVER] |= rights | settings[table][SERVER]


def server_change(path: Path, harness: str, connect: bool, rights: Settings | None = None) -> Change:
    """The edit of a JSON file that lists servers under `mcpServers`, each with its type."""
    entry = {"type": "stdio", **server_entry(harness)} if connect else None
    return edited_json(path, lambda settings: set_server(settings, "mcpServers", entry, rights))


def server_command(settings: Settings, table: str) -> tuple[str, ...]:
    entry = settings.get(table, {}).get(SERVER, {})
    return (entry["command"], *entry.get("args", ())) if "command" in entry else ()


def server_home(settings: Settings, table: str) -> str:
    """What a command starts with to use the home that the user gave our server, if they gave it one."""
    home = string(settings, table, SERVER, "env", "HARDWON_HOME")
    return f"HARDWON_HOME={shlex.quote(home)} " if os.path.isabs(home) and sys.platform != "win32" else ""


def command_hook(harness: str, *, powershell: bool = False, fail_open: bool = False) -> Settings:
    """With `powershell`, the harness runs hooks in it on Windows, where a quoted path alone is only a string.

    With `fail_open`, the command succeeds even if Hardwon is gone: some harnesses deny a call whose hook fails.
    """
    path = program("hardwon-hook")
    command = shlex.join([path, harness])
    if sys.platform == "win32":  # With its drive left bare, a quoted path is a command in either shell.
        command = f"& {command}" if powershell else path[:3] + shlex.join([path[3:], harness])
    if fail_open:  # The shell now stays between the harness and the hook, so it has to name the harness.
        command = f"{'' if sys.platform == 'win32' else _NAMING_HARNESS}{command}; exit 0"
    return {"type": "command", "command": command, "timeout": HOOK_SECONDS}


def groups(matchers: dict[str, str], handler: Settings) -> dict[str, Settings]:
    """For each event, a group that runs the handler."""
    return {
        event: {"matcher": matcher, "hooks": [handler]} if matcher else {"hooks": [handler]}
        for event, matcher in matchers.items()
    }


def set_hooks(
    settings: Settings, wanted: dict[str, Settings], *, keep_positions: bool = False, variables: str = ""
) -> None:
    """Make our hooks exactly `wanted`, one group an event, and leave everyone else's as they are.

    A group of ours is replaced where it stands, and keeps what the user added to its handler. With
    `keep_positions`, one that goes leaves an empty group behind if others follow it. `variables` go before
    commands that replace hooks which ran inside the server.
    """
    found = our_hooks(settings)
    if not wanted and not found:
        return
    events = section(settings, "hooks")
    missing = {event: _with_additions(group, event, found, variables) for event, group in wanted.items()}
    for event, index in sorted({(hook.event, hook.group) for hook in found}, reverse=True):
        listed = events[event]
        if others := [handler for handler in _handlers(listed[index]) if not _is_ours(handler)]:
            listed[index]["hooks"] = others
        elif event in missing:
            listed[index] = missing.pop(event)
        elif keep_positions and listed[index + 1 :]:
            listed[index] = {"hooks": []}
        else:
            del listed[index]
        if not listed:
            del events[event]
    for event, group in missing.items():
        section(events, event, list).append(group)
    if not events:
        del settings["hooks"]


def set_listed_hooks(settings: Settings, matchers: dict[str, str], handler: Settings | None) -> None:
    """`set_hooks` for a file that has a version, and lists handlers without groups. None takes ours out."""
    if handler:
        settings.setdefault("version", 1)
        set_hooks(settings, {event: handler | ({"matcher": m} if m else {}) for event, m in matchers.items()})
    elif our_hooks(settings):
        set_hooks(settings, {})
        if settings.keys() == {"version"}:
            settings.clear()


def our_hooks(settings: Settings) -> list[Hook]:
    events = settings.get("hooks")
    return [
        Hook(event, index, position, group.get("matcher") or "", handler)
        for event, listed in (events.items() if isinstance(events, dict) else ())
        for index, group in enumerate(listed if isinstance(listed, list) else ())
        for position, handler in enumerate(_handlers(group))
        if _is_ours(handler)
    ]


def connection(
    harness: str, path: Path, server: tuple[str, ...], matchers: dict[str, str], fatal: Container[str] = ()
) -> Connection | None:
    """Our hooks in the file at `path`, held against the events and matchers that it should have.

    The harness discards a file that names one of the `fatal` events.
    """
    hooks = our_hooks(read_json(path))
    if not server and not hooks:
        return None
    commands = tuple(str(hook.handler["command"]) for hook in hooks if "command" in hook.handler)
    unsafe = [f"`{hook.handler['type']}` hooks" for hook in hooks if "command" not in hook.handler]
    unsafe += [f"a {hook.event} hook" for hook in hooks if hook.event in fatal]
    stray = [hook.event for hook in hooks if hook.event not in matchers]
    present = {(hook.event, hook.matcher) for hook in hooks}
    lacking = [f"the {event} hook" for event, matcher in matchers.items() if (event, matcher) not in present]
    lacking += [] if server else ["the MCP server"]
    if unsafe:
        problem = (
            f"{path} has {unsafe[0]} of Hardwon's, for which an older or another reader discards the whole "
            "file, your own hooks and deny rules included"
        )
    elif lacking:
        problem = f"its settings lack {', '.join(lacking)}, or have an outdated one"
    elif stray:
        problem = f"{path} has a {stray[0]} hook of Hardwon's, which is not needed"
    else:
        return Connection(server, commands)
    scope = "" if unsafe else ", with --project if it is for this project"
    problem += f": run `hardwon install {harness}`{scope}"
    return Connection(server, commands, problems=(problem,), unsafe=bool(unsafe))


def without_own_home(command: str) -> str:
    """A hook's command, made to use the home that it is started with and not one that the user wrote into it."""
    command = re.sub(r"\$env:HARDWON_HOME\s*=[^;]*;", "", command)
    return re.sub(rf"\bHARDWON_HOME={_SHELL_VALUE}", 'HARDWON_HOME="$HARDWON_HOME"', command)


def hooks_disabled(paths: Iterable[Path], key: str = "disableAllHooks") -> list[str]:
    """The reason, if the first of these settings that has the key sets it."""
    deciding = next((path for path in paths if key in read_json(path)), None)
    if deciding and read_json(deciding)[key]:
        return [f"`{key}` in {deciding} switches hooks off, so nothing is recalled"]
    return []


def server_disabled(
    paths: Iterable[Path],
    *,
    excluded: Iterable[tuple[str, ...]] = (),
    allowed: tuple[str, ...] = (),
    enabled: tuple[str, ...] = (),
    read: Callable[[Path], Settings] = read_json,
) -> list[str]:
    """Each reason why these settings, of which the first has the last word, keep our server from starting.

    The others are keys: of lists of servers to leave out, of a list of the only ones to start, and of a switch.
    """
    found = {path: read(path) for path in paths}
    causes = [(path, key) for key in excluded for path in found if _lists_us(value(found[path], *key))]
    for key in filter(None, (allowed, enabled)):
        if path := next((path for path in found if value(found[path], *key) is not None), None):
            setting = value(found[path], *key)
            causes += [] if (_lists_us(setting) if key == allowed else setting) else [(path, key)]
    return [f"`{'.'.join(key)}` in {path} switches Hardwon's tools off" for path, key in causes]


def _lists_us(servers: Iterable[object] | None) -> bool:
    """An entry is a name, which may have wildcards, or an object with our name or our command."""
    return any(
        fnmatch(SERVER, server)
        if isinstance(server, str)
        else value(server, "serverName") == SERVER or "hardwon-mcp" in str(value(server, "serverCommand"))
        for server in servers or ()
    )


def _with_additions(group: Settings, event: str, found: list[Hook], variables: str) -> Settings:
    """`group`, with the variables and fields that the user gave this event's hook. A new event takes another's."""
    commands = [hook for hook in found if "command" in hook.handler]
    (new,) = _handlers(group)
    old = next((hook for hook in commands if hook.event == event), commands[0]).handler if commands else new
    own = re.findall(_VARIABLES, old["command"])[0].replace(_NAMING_HARNESS, "")
    variables = own if len(commands) == len(found) else own or variables
    added = {key: item for key, item in old.items() if key not in (*new, "matcher")}
    handler = new | added | {"command": variables + new["command"]}
    return group | {"hooks": [handler]} if "hooks" in group else handler


def _handlers(group: object) -> list[Any]:
    handlers = value(group, "hooks")
    return handlers if isinstance(handlers, list) else [group]


def _is_ours(handler: object) -> bool:
    if not isinstance(handler, dict):
        return False
    if handler.get("type") == "mcp_tool":  # as version 0.1.0 wrote them
        return handler.get("server") == SERVER and handler.get("tool") == "harness_event"
    command = str(handler.get("command"))
    return re.search(r"(?i)(^|[/\\])hardwon-hook(\.exe)?['\"]?( [\w-]+)?(; exit 0)?$", command) is not None
