"""The one table of tools that MCP, dsh and `hardwon call` serve."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING

from hardwon.agents.tools import continuity, reading, sources, writing
from hardwon.agents.tools.arguments import checked
from hardwon.agents.tools.definition import Json, Tool
from hardwon.errors import HardwonError
from hardwon.model.record import Actor
from hardwon.model.redactions import describe, redactions
from hardwon.project import faults
from hardwon.project.home import default_home
from hardwon.project.places import Places
from hardwon.project.settings import SettingsFiles
from hardwon.sharing import sync
from hardwon.text.safe import printable, shorten, well_formed

if TYPE_CHECKING:
    from hardwon.memory import Memory

_REFUSAL_CHARS = 4000
_OFF = "Memory is off in this project, by the user's choice: nothing was stored or read. Go on without it."

TOOLS: dict[str, Tool] = {
    tool.name: tool for tool in (*reading.TOOLS, *writing.TOOLS, *sources.TOOLS, *continuity.TOOLS)
}


def listed(folder: str | os.PathLike[str] | None = None) -> list[tuple[Tool, Json]]:
    """The tools that an agent is shown, each with its definition, by the `tools` setting of a project or the user."""
    home, core = default_home(), True
    with faults.noting("listing the tools"):
        place = Places(home).project_at(folder).folder if folder else home
        core = SettingsFiles(home, place).current().tools == "core"
    return [(tool, tool.definition(core=core)) for tool in TOOLS.values() if tool.core or not core]


def definitions(folder: str | os.PathLike[str] | None = None) -> list[Json]:
    """Each listed tool's name, description and parameters, as function-calling APIs take them."""
    return [definition for _, definition in listed(folder)]


def call(memory: Memory, name: str, arguments: object = None) -> Json:
    """Run a tool with an agent's rights, whoever opened `memory`. A refusal says how to fix the call."""
    if name not in TOOLS:
        raise HardwonError(f"There is no tool called {name[:60]!r}. Choose from {', '.join(TOOLS)}.")
    if memory.project.is_off:
        raise HardwonError(_OFF)
    if memory.workspace.actor.kind != "agent":
        memory = memory.acting_as(Actor("agent"))
    try:
        given = checked(TOOLS[name], arguments)
        with redactions():  # What shared files lose is none of this caller's text.
            sync.notice(memory.writer, seconds=1, quick=True)
        with redactions() as found:
            result = TOOLS[name].run(memory, given)
        return (
            result | {"redacted": f"{describe(found)} Only a person can keep such a value."}
            if found
            else result
        )
    except HardwonError as refusal:  # It may quote an argument, however long.
        refusal.args = (printable(shorten(str(refusal), _REFUSAL_CHARS)),)
        raise


def as_text(result: Json) -> str:
    """A result for a model to read: escapes and spaces would only cost it tokens."""
    return well_formed(json.dumps(result, ensure_ascii=False, separators=(",", ":"), default=str))
