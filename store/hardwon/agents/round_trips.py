"""Checks each connection by running what the harness's settings would run, on a scratch store."""

import json
import logging
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from hardwon.agents.adapters.hooks import EVENT_TOOL
from hardwon.agents.install import HARNESSES, Harness
from hardwon.agents.install.harness import Connection, places
from hardwon.errors import HardwonError
from hardwon.memory import Memory
from hardwon.model.health import Check
from hardwon.project.home import refusing_os_errors

_RULE = "Round trips end where they began"
_SECONDS = 30


def check_connections(worktree: Path) -> list[Check]:
    """A check for each place where a harness is connected. One that is only present gets a hint."""
    checks: list[Check] = []
    for harness in HARNESSES.values():
        found = [check for place in places(worktree) if (check := _check(harness, place))]
        if not found and harness.is_present():
            found = [Check(harness.title, True, f"not connected; `hardwon install {harness.name}` does that")]
        checks += found
    return checks


def _check(harness: Harness, project: Path | None) -> Check | None:
    name = f"{harness.title} (this project)" if project else harness.title
    try:
        connection = harness.connection(project)
        if connection is None:
            return None
        with (
            refusing_os_errors("make a scratch store"),
            tempfile.TemporaryDirectory(prefix="hardwon-doctor-", ignore_cleanup_errors=True) as scratch,
        ):
            times, failures = _travel(harness.name, _Probe(Path(scratch)).routes(harness.name, connection))
    except HardwonError as error:
        return Check(name, False, str(error))
    problems = "; ".join([*connection.problems, *failures])
    return Check(name, not problems, problems or f"recalled a test record: {', '.join(times)}")


def _travel(harness: str, routes: dict[str, Callable[[], str]]) -> tuple[list[str], list[str]]:
    """How long each route that works took, and what went wrong with the others."""
    times, failures = [], []
    for route, trip in routes.items():
        began = time.perf_counter()
        try:
            if _RULE not in trip():
                raise HardwonError("it ran, but recalled nothing")
            times.append(f"{route} {time.perf_counter() - began:.2f} s")
        except Exception as error:
            failures.append(f"its {route} failed ({_cause(error)}): run `hardwon install {harness}`")
    return times, failures


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) or type(error).__name__


class _Probe:
    """A scratch project with one standing rule, which every route must bring back."""

    def __init__(self, scratch: Path) -> None:
        self._project, home = scratch / "project", scratch / "home"
        self._project.mkdir()
        (self._project / ".hardwon").mkdir()
        self._env = os.environ | {"HARDWON_HOME": str(home), "HARDWON_SEMANTIC": "0"}
        self._env.pop("CLAUDE_PROJECT_DIR", None)
        with Memory.open(self._project, home=home) as memory:
            memory.remember(_RULE, "constraint")

    def routes(self, harness: str, connection: Connection) -> dict[str, Callable[[], str]]:
        trips: dict[str, Callable[[], str]] = {}
        if connection.hook:
            trips["hook"] = lambda: self._run(shlex.split(connection.hook), self._event())
        if connection.server:
            call = ("memory_recall", {"query": "ok"}) if harness == "gemini" else (EVENT_TOOL, self._event())
            trips["server"] = partial(self._call_server, connection.server, *call)
        if connection.child:
            request = {**self._event(), "id": 1, "event": "agent/pre-step", "starting": True}
            trips["child process"] = partial(self._run, list(connection.child), request)
        return trips

    def _event(self) -> dict[str, str]:
        session = os.urandom(4).hex()
        return {"hook_event_name": "SessionStart", "session_id": session, "cwd": str(self._project)}

    def _run(self, command: list[str], message: object) -> str:
        done = subprocess.run(
            command,
            input=json.dumps(message) + "\n",
            cwd=self._project,
            env=self._env,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
        )
        if done.returncode:
            raise HardwonError(done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}")
        return done.stdout

    def _call_server(self, command: tuple[str, ...], tool: str, arguments: dict[str, str]) -> str:
        import anyio
        from mcp import Client, StdioServerParameters

        logging.getLogger("client").setLevel(logging.ERROR)  # It warns that the event tool is not listed.

        async def call() -> str:
            server = StdioServerParameters(
                command=command[0], args=list(command[1:]), env=self._env, cwd=self._project
            )
            with anyio.fail_after(_SECONDS):
                async with Client(server) as client:
                    return str((await client.call_tool(tool, arguments)).content)

        return anyio.run(call)
