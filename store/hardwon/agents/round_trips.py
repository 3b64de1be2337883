"""Checks each connection by running what the harness's settings would run, on a scratch store."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from hardwon.agents import harnesses, install
from hardwon.agents.config.entries import Connection, without_own_home
from hardwon.agents.harnesses.base import Harness
from hardwon.errors import HardwonError
from hardwon.memory import Memory
from hardwon.model.health import Check
from hardwon.project.home import refusing_os_errors

_RULE = "Round trips end where they began"
_SECONDS = 30


def check_connections(worktree: Path) -> list[Check]:
    """A check for each place where a harness is connected. One that is only present gets a hint."""
    checks: list[Check] = []
    here = install.places(worktree)
    for harness in harnesses.every():
        found = [check for place in here if (check := _check(harness, place, worktree))]
        if not found and install.is_present(harness):
            found = [Check(harness.title, True, f"not connected; `hardwon install {harness.name}` does that")]
        checks += found
        for place, unsafe in install.unsafe_connections(harness, worktree).items():
            if place not in here:
                checks.append(Check(f"{harness.title} (another project)", False, "; ".join(unsafe.problems)))
    return checks


def _check(harness: Harness, project: Path | None, worktree: Path) -> Check | None:
    name = f"{harness.title} (this project)" if project else harness.title
    try:
        connection = install.connection(harness, project, worktree)
        if connection is None:
            return None
        with (
            refusing_os_errors("make a scratch store"),
            tempfile.TemporaryDirectory(prefix="hardwon-doctor-", ignore_cleanup_errors=True) as scratch,
        ):
            times, failures = _travel(harness.name, _Probe(Path(scratch), harness).routes(connection))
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

    def __init__(self, scratch: Path, harness: Harness) -> None:
        self._harness = harness
        self._project, home = scratch / "project", scratch / "home"
        self._project.mkdir()
        (self._project / ".hardwon").mkdir()
        self._env = os.environ | {"HARDWON_HOME": str(home), "HARDWON_SEMANTIC": "0"}
        if harness.project_variable:
            self._env[harness.project_variable] = str(self._project)
        with Memory.open(self._project, home=home) as memory:
            memory.remember(_RULE, "constraint")

    def routes(self, connection: Connection) -> dict[str, Callable[[], str]]:
        trips: dict[str, Callable[[], str]] = {}
        for number, command in enumerate(dict.fromkeys(connection.hooks), 1):
            trips["hook" if number == 1 else f"hook {number}"] = partial(self._run_hook, command)
        if connection.server:
            trips["server"] = partial(self._call_server, connection.server)
        if connection.child:
            request = {**self._session(), "id": 1, "event": "agent/pre-step", "starting": True}
            trips["child process"] = partial(self._run, list(connection.child), request)
        return trips

    def _session(self) -> dict[str, str]:
        return {"session_id": os.urandom(4).hex(), "cwd": str(self._project)}

    def _run_hook(self, command: str) -> str:
        """In the harness's shell, and read as the harness reads it: anything else on stdout spoils the answer."""
        prompt = {**self._session(), "hook_event_name": self._harness.prompt_hook, "prompt": _RULE}
        printed = self._run([*self._harness.shell(), without_own_home(command)], prompt)
        try:
            return str(json.loads(printed or "{}"))
        except ValueError:
            raise HardwonError(f"it or its shell printed {printed[:60]!r}, which is not JSON") from None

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

    def _call_server(self, command: tuple[str, ...]) -> str:
        import anyio
        from mcp import Client, StdioServerParameters

        async def call() -> str:
            server = StdioServerParameters(
                command=command[0], args=list(command[1:]), env=self._env, cwd=self._project
            )
            with anyio.fail_after(_SECONDS):
                async with Client(server) as client:
                    return str((await client.call_tool("memory_search", {"query": _RULE})).content)

        return anyio.run(call)
