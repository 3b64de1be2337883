"""OpenCode: a plugin (`opencode.js`), and sessions in one SQLite file."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hardwon.agents.harnesses.plugin import PluginHarness
from hardwon.agents.payload import Payload, string, users_words, value
from hardwon.project.harness_files import HarnessFiles
from hardwon.text.shell import patched_paths

if TYPE_CHECKING:
    from hardwon.history.session_log import SessionLog
    from hardwon.model.history import Transcript

_SESSIONS = """
    SELECT id, parent_id, directory, (SELECT count(*) || ' ' || max(time_updated) FROM part WHERE session_id = s.id)
    FROM session s"""
_PARTS = """
    SELECT p.time_created, json_extract(m.data, '$.role'), json_extract(m.data, '$.summary'), p.data
    FROM part p JOIN message m ON m.id = p.message_id WHERE p.session_id = ? ORDER BY m.time_created, m.id, p.id"""
_BOOKKEEPING = r"step-.*|reasoning|snapshot|patch|file|agent|subtask|retry|compaction"


class OpenCode(PluginHarness):
    title, program = "OpenCode", "opencode"
    plugin_folders = "plugins", ".opencode/plugins"
    shell_tools, read_tools, edit_tools = ("bash",), ("read",), ("edit", "multiedit", "write", "apply_patch")
    our_prefix = "hardwon_"

    @property
    def files(self) -> HarnessFiles:  # type: ignore[override]
        return HarnessFiles(
            "XDG_CONFIG_HOME",
            "opencode" if os.environ.get("XDG_CONFIG_HOME") else ".config/opencode",
            variable_names_parent=True,
            rules=("AGENTS.md", "CLAUDE.md"),
            overridden_by={"CLAUDE.md": ("AGENTS.md",)},
            nested_rules=("AGENTS.md",),
            user_rules=("AGENTS.md",),
        )

    def paths(self, arguments: object) -> list[str]:
        return [string(arguments, "filePath"), *patched_paths(string(arguments, "patchText"))]

    def output(self, payload: Payload) -> tuple[str, int | None]:
        code = value(payload, "tool_response", "exit_code")
        return string(payload, "tool_response", "output"), code if isinstance(code, int) else None

    def switched_off(self, worktree: Path) -> list[str]:
        from hardwon.agents.config import entries, files, jsonc

        folders = worktree / ".opencode", worktree, self.files.home()
        return entries.server_disabled(
            [folder / f"opencode.{suffix}" for folder in folders for suffix in ("jsonc", "json")],
            enabled=("mcp", entries.SERVER, "enabled"),
            read=partial(files.parsed, parse=jsonc.loads_loosely),
        )

    def transcripts(self, folders: Sequence[str]) -> Iterator[Transcript]:
        from hardwon.model.history import Transcript

        data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "opencode")
        chosen = os.environ.get("OPENCODE_DB")
        for path in [data / chosen] if chosen else data.glob("opencode*.db"):
            try:
                sessions = list(_rows(path, _SESSIONS)) if path.is_file() else []
            except OSError:  # Reading it as this project's fails again, and is then reported.
                sessions = [("unreadable", None, folders[0], "unreadable")]
            for session, parent, cwd, stamp in sessions:
                if stamp:
                    yield Transcript(str(path), cwd, session, stamp, partial(_lines, path, session, parent))

    def read_line(self, line: Payload, log: SessionLog) -> bool:
        """A line is a part of a message."""
        log.at(line.get("created"))
        match line["type"]:
            case "session":
                log.session, log.subagent = line["parent"] or line["id"], line["id"] if line["parent"] else ""
            case "text" if line["role"] == "user":
                if not (line.get("synthetic") or line.get("ignored")):
                    log.prompt(users_words(line["text"]))
            case "text":
                (log.summary if line["is_summary"] else log.said)(line["text"])
            case "tool":
                log.called(line["callID"], line["tool"], line["state"].get("input"))
                self._read_call(*log.answered(line["callID"]), line["state"], log)
            case kind:
                return bool(re.fullmatch(_BOOKKEEPING, kind))
        return True

    def _read_call(self, tool: str, arguments: Payload, state: Payload, log: SessionLog) -> None:
        if (error := string(state, "error")).startswith("The user rejected permission"):
            log.rejected(self.describe_call(tool, arguments), error.partition("following feedback: ")[2])
        elif state["status"] == "completed" and tool in self.shell_tools:
            # The copy in the metadata has nothing that a plugin added.
            output = string(state, "metadata", "output") or string(state, "output")
            log.command(string(arguments, "command"), output, failed=bool(value(state, "metadata", "exit")))
        elif state["status"] == "completed" and tool in self.edit_tools:
            log.edit(*self.paths(arguments))


def _lines(path: Path, session: str, parent: str | None) -> Iterator[Payload]:
    yield {"type": "session", "id": session, "parent": parent}
    for created, role, summary, part in _rows(path, _PARTS, session):
        yield json.loads(part) | {"created": created, "role": role, "is_summary": summary == 1}


def _rows(path: Path, sql: str, *arguments: str) -> Iterator[Any]:
    """The file is OpenCode's and may be in use, so it is opened read-only and not as a store of ours."""
    import sqlite3

    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            yield from database.execute(sql, arguments)
    except sqlite3.Error as error:
        raise OSError(str(error)) from error


HARNESS = OpenCode("opencode")
