"""What a harness's `read_line` writes to: it turns the moments of one transcript into entries."""

import os
from datetime import UTC, datetime
from typing import Any

from hardwon.model.history import Entry, EntryKind


class SessionLog:
    """A reader sets the attributes as the transcript tells them, and calls a method for each moment."""

    def __init__(self, harness: str, path: str, cwd: str, time: float) -> None:
        self.harness, self.path = harness, path
        #: The harness's own ids, as its hooks give them. For a subagent, `session` is the parent's.
        self.session, self.subagent = os.path.basename(path).partition(".")[0], ""
        #: Where the agent is. Edited paths are relative to it.
        self.cwd = cwd
        #: A program wrote this session's prompts.
        self.scripted = False
        #: For whatever else a reader must carry from line to line.
        self.notes: dict[str, Any] = {}
        #: Each entry with the folder that it happened in, until the caller takes them.
        self.entries: list[tuple[Entry, str]] = []
        self._calls: dict[str, tuple[str, Any]] = {}
        self._last_said: tuple[Entry, str] | None = None
        self._time = time
        self._stamp: Any = None

    @staticmethod
    def text(content: Any) -> str:
        """A message's content, which is a string or a list of blocks, without the model's thoughts."""
        if not isinstance(content, list):
            return content if isinstance(content, str) else ""
        shown = (b for b in content if "text" in b and not b.get("thought") and b.get("type") != "reasoning")
        return "\n".join(block["text"] for block in shown)

    def at(self, stamp: Any) -> None:
        """Set the time: ISO 8601, or seconds or milliseconds since 1970. Anything else leaves it as it was."""
        self._stamp = stamp or self._stamp

    def prompt(self, words: str, *, typed: bool = True) -> None:
        """`words` have been through `users_words`. Any prompt, even an empty one, ends the turn before it."""
        self.end_turn()
        if words:
            self._add("prompt", words, typed=typed and not (self.scripted or self.subagent))

    def said(self, text: str) -> None:
        """The agent's message. It is kept if the turn ends before another message or a call."""
        if text.strip():
            self._last_said = self._entry("closing", text), self.cwd

    def end_turn(self) -> None:
        if self._last_said:
            self.entries.append(self._last_said)
            self._last_said = None

    def called(self, call_id: str, tool: str, arguments: Any) -> None:
        self._calls[call_id], self._last_said = (tool, arguments), None

    def answered(self, call_id: str) -> tuple[str, Any]:
        """The tool and the arguments of the call that a result belongs to, or ("", {})."""
        return self._calls.pop(call_id, ("", {}))

    def command(self, command: str, output: str, *, failed: bool) -> None:
        self._last_said = None
        if command:
            self._add("command", command, output=output, failed=failed)

    def edit(self, *paths: str) -> None:
        self._last_said = None
        if files := tuple(os.path.normpath(os.path.join(self.cwd, path)) for path in paths if path):
            self._add("edit", "", files=files)

    def rejected(self, call: str, reason: str = "") -> None:
        """The person refused a call. A denial by a hook or by a permission rule is no rejection."""
        self._add("rejection", reason, call=call)

    def summary(self, text: str) -> None:
        self.end_turn()
        if text.strip():
            self._add("summary", text)

    def _add(self, kind: EntryKind, text: str, **fields: Any) -> None:
        self.entries.append((self._entry(kind, text, **fields), self.cwd))

    def _entry(self, kind: EntryKind, text: str, **fields: Any) -> Entry:
        stamp = self._stamp
        if isinstance(stamp, int | float):
            self._time = stamp / 1000 if stamp > 1e11 else stamp
        elif isinstance(stamp, str):
            try:
                moment = datetime.fromisoformat(stamp)
                self._time = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
            except ValueError:
                self._stamp = None  # The time of the line before is near enough.
        return Entry(kind, text, f"{self.harness}/{self.session}", self._time, self.subagent, **fields)
