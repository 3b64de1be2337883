"""The process behind the dsh plugin: one JSON object a line each way, for any number of projects.

Its arguments are the roots of the projects to serve; without any, it serves all.
"""

import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from hardwon.agents import slash, tools
from hardwon.agents.events import Answer
from hardwon.agents.harnesses.dsh import HARNESS
from hardwon.agents.instructions import INSTRUCTIONS
from hardwon.agents.payload import string
from hardwon.agents.resident import Reply, Resident, refusal
from hardwon.errors import HardwonError
from hardwon.project import faults
from hardwon.project.identity import locate


class Child:
    def __init__(self, roots: list[str]) -> None:
        self.resident = Resident()
        self._roots = {Path(root) for root in roots}

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        kind = request.get("event")
        if kind == "hello":
            return {
                "instructions": INSTRUCTIONS,
                "tools": tools.definitions(),
                "watched": [*HARNESS.shell_tools, *HARNESS.read_tools, *HARNESS.edit_tools],
                "guarded": [*HARNESS.shell_tools, *HARNESS.edit_tools],
                "command": "Look at or correct the project's memory",
                "hint": " | ".join(slash.COMMANDS),
            }
        notice = HARNESS.read_request(request)
        if kind not in ("tool", "command"):
            answer = self.resident.notify(notice) if notice.events and self._serves(notice.cwd) else Answer()
            return {"text": answer.context} | ({"denial": answer.denial} if answer.denial else {})
        reply = self._run(request, notice.cwd, notice.key)
        return {"error" if reply.refused else "text": reply.text}

    def _run(self, request: dict[str, Any], cwd: str, session: str) -> Reply:
        try:
            if not self._serves(cwd):
                raise HardwonError("Hardwon is not set up for this session's folder. Go on without it.")
            if request["event"] == "tool":
                return self.resident.call(cwd, session, string(request, "name"), request.get("args"))
            with self.resident.memory(cwd) as memory:
                return Reply(slash.run(memory, string(request, "rawInput")))
        except Exception as error:
            return refusal("/memory", error)

    def _serves(self, cwd: str) -> bool:
        """A session without a folder has no project: the folder that dsh was started in is not its own."""
        return os.path.isabs(cwd) and (not self._roots or not self._roots.isdisjoint(locate(cwd)))


def main() -> None:
    child, writing, workers = Child(sys.argv[1:]), threading.Lock(), ThreadPoolExecutor(8)
    wire, sys.stdout = sys.stdout.buffer, sys.stderr

    def serve(line: bytes) -> None:
        reply: dict[str, Any] = {}
        try:
            request = json.loads(line)
            reply["id"] = request["id"]
            reply |= child.answer(request)
        except Exception as error:
            faults.note("hook", error)
        with writing:
            wire.write(json.dumps(reply).encode() + b"\n")
            wire.flush()

    for line in sys.stdin.buffer:
        workers.submit(serve, line)
    finishing = threading.Thread(target=workers.shutdown, daemon=True)
    finishing.start()
    finishing.join(2)
    child.resident.close()
    os._exit(0)  # A tool still at work must not keep the process after dsh.


if __name__ == "__main__":
    main()
