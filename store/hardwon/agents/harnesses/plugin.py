"""Harnesses that take a JavaScript plugin instead of hooks. Installing writes one file and edits no settings.

That file is `plugin.js` and the harness's own script, under a line of paths. It imports nothing of Hardwon's, so
the harness still starts when Hardwon has been moved or removed. It also registers the MCP server.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.agents.harnesses.base import Harness
from hardwon.agents.payload import Payload

if TYPE_CHECKING:
    from hardwon.agents.config.entries import Connection
    from hardwon.agents.config.files import Change

_HEADING = "// Written by `hardwon install`, and removed by `hardwon uninstall`.\n"


class PluginHarness(Harness):
    #: Where it looks for plugins: in its home, and in a project.
    plugin_folders: tuple[str, str]
    subagent_tools = ()
    context_with_result = True

    def is_scripted(self, payload: Payload) -> bool:
        return payload.get("scripted") is True

    def plan(self, project: Path | None, connect: bool) -> list[Change]:
        from hardwon.agents.config import files

        def edit(text: str) -> str:
            if text and not text.startswith(_HEADING):
                if connect:
                    raise ValueError("it is not Hardwon's plugin")
                return text
            return self._source(project) if connect else ""

        return [files.edited(self._plugin(project), edit)]

    def inspect(self, project: Path | None) -> Connection | None:
        from hardwon.agents.config import entries, files

        source = files.parsed(self._plugin(project), str)
        if not source.startswith(_HEADING):
            return None
        if source != self._source(project):
            remedy = f"hardwon install {self.name}{' --project' if project else ''}"
            return entries.Connection(problems=(f"its plugin is outdated: run `{remedy}`",))
        hook = entries.command_hook(self.name, powershell=True)["command"]
        return entries.Connection(entries.server_line(self.name), (hook,))

    def _plugin(self, project: Path | None) -> Path:
        for_user, for_project = self.plugin_folders
        return (project / for_project if project else self.files.home() / for_user) / "hardwon.js"

    def _source(self, project: Path | None) -> str:
        from hardwon.agents.config import entries

        config = {
            "hook": [entries.program("hardwon-hook"), self.name],
            "server": entries.server_line(self.name),
            "seconds": entries.HOOK_SECONDS,
            "before": self.matcher(*self.shell_tools, *self.edit_tools, ours=True),
            "after": self.matcher(*self.shell_tools, *self.read_tools, *self.edit_tools),
            "usersCopy": str(self._plugin(None)) if project else "",
        }
        scripts = [
            Path(__file__).with_name(f"{name}.js").read_text("utf-8") for name in ("plugin", self.name)
        ]
        return "\n".join([f"{_HEADING}const hardwon = {json.dumps(config, indent=2)}\n", *scripts])
