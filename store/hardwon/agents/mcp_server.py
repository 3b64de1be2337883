"""`hardwon-mcp`: the tools over MCP on stdio, and the answers to its harness's hooks in the same process."""

from __future__ import annotations

import argparse
import io
import json
import os
import sys
import warnings
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hardwon.agents import harnesses, mcp_sdk, pending, relay, tools
from hardwon.agents.events import Answer, Notice
from hardwon.agents.instructions import INSTRUCTIONS
from hardwon.agents.payload import fingerprint
from hardwon.agents.pending import Caller
from hardwon.agents.resident import Reply, Resident, refusal
from hardwon.errors import HardwonError
from hardwon.project import faults
from hardwon.project.identity import is_too_wide, locate
from hardwon.text.safe import well_formed

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server
    from mcp.server.session import ServerSession
    from mcp_types import CallToolRequestParams

#: Takes a hook's input and returns its output, for a hook of the type `mcp_tool`.
EVENT_TOOL = "harness_event"
_ROOTS, _ROOTS_SECONDS = "roots", 5


class Connection:
    """One client. Its harness says which folder a call is for; a tool's arguments never can."""

    def __init__(self, harness: str, project: str | None) -> None:
        """With `project`, every call is for that one."""
        self.resident, self.harness = Resident(), harnesses.named(harness)
        self.pinned = project is not None
        named = project or os.environ.get(self.harness.project_variable) or "."
        self.folder = os.path.abspath(os.path.expanduser(named))
        self._listener = relay.Listener(self.notify)
        self._unnamed_session = f"{harness}/{os.urandom(4).hex()}"
        #: The latest event's origin for each session or subagent. The one last heard from comes last.
        self._heard: dict[str, Caller] = {}

    def listen(self) -> None:
        """A hook follows its event's folder, so a server that is tied to one project does not answer it."""
        if not self.pinned:
            self._listener.start()

    def notify(self, notice: Notice) -> Answer:
        if self.pinned:
            notice = notice._replace(cwd=self.folder)
        self._heard.pop(sender := notice.subagent or notice.session, None)
        self._heard[sender] = Caller(notice.cwd, notice.key or self._unnamed_session)
        return self.resident.notify(notice) if notice.events else Answer()

    def answer_hook(self, payload: dict[str, Any], meta: Mapping[str, object]) -> Reply:
        thread = self.harness.call_ids(meta)[1]
        if thread and thread != payload.get("session_id"):  # This route names a subagent in no other way.
            payload = {**payload, "agent_id": thread}
        try:
            answer = self.notify(pending.settle(self.harness.read({"cwd": self.folder, **payload})))
        except Exception as error:
            faults.note("hook", error)
            return Reply("")
        return Reply(json.dumps(self.harness.answer(payload, answer), ensure_ascii=False) if answer else "")

    def caller(self, tool: str, arguments: object, meta: Mapping[str, object]) -> Caller | None:
        """The session that a hook announced for this very call, or that the call names."""
        self.listen()  # The harness's server that listened until now may have ended.
        call_id, thread = self.harness.call_ids(meta)
        own = _project_root(self.folder)
        found = pending.caller(
            tool, fingerprint(arguments), call_id, thread, lambda cwd: _project_root(cwd) == own
        )
        if found:
            found = self._heard[thread] = found._replace(cwd=self.folder) if self.pinned else found
        return self._heard.get(thread) if thread else found

    def caller_among(self, roots: list[Path]) -> Caller:
        """For any other call: the server's own project, by the folders that the client says it has open.

        A server without one goes by its harness's events, as long as they are all from one project.
        """
        launched = Path(self.folder).resolve()
        latest = {_project_root(origin.cwd): origin for origin in list(self._heard.values())}
        if any(map(launched.is_relative_to, roots)) or (not roots and self.has_project()):
            roots = [launched]
        if len(roots) == 1:
            return latest.get(_project_root(roots[0])) or Caller(str(roots[0]), self._unnamed_session)
        if len(latest) == 1:
            return latest.popitem()[1]
        raise HardwonError(
            f"Hardwon cannot tell which project this is: its server was started in {self.folder}. Go on without "
            "it, and tell the user to run `hardwon doctor`, or to start the server with `--project FOLDER`."
        )

    def has_project(self) -> bool:
        """Desktop apps start their servers in the home or the root folder, whatever the user works on."""
        return self.pinned or not is_too_wide(Path(self.folder).resolve())

    def close(self) -> None:
        with suppress(OSError):  # What is left is removed by the next server.
            self._listener.close()
            pending.remove_expired()
        self.resident.close()


def _project_root(folder: str | Path) -> Path:
    """The same for all of a project's folders and worktrees. A session's folder may have gone."""
    return locate(folder)[1] if os.path.isdir(folder) else Path(folder)


def build(connection: Connection) -> Server[Any]:
    """The event tool is not listed. Hooks can still call it, while a model can neither see nor call it."""
    from importlib.metadata import version

    import mcp_types as types
    from anyio.to_thread import run_sync
    from mcp.server.lowlevel import Server

    async def list_tools(*_: object) -> types.ListToolsResult:
        folder = connection.folder if connection.has_project() else None
        listing = [
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=definition["parameters"],
                annotations=types.ToolAnnotations.model_validate(tool.hints()),
                # Claude Code hides the others behind a search until they are needed.
                _meta={"anthropic/alwaysLoad": True} if tool.name in INSTRUCTIONS else None,
            )
            for tool, definition in tools.listed(folder)
        ]
        # Not sooner: a harness leaves the tools out of its first request if the handshake is slow.
        if folder:
            connection.resident.warm_up(folder)
        return types.ListToolsResult(tools=listing)

    async def reply_to(session: ServerSession, call: types.CallToolRequestParams) -> Reply | None:
        """None if the client must first say what its roots are."""
        meta = call.meta or {}
        if call.name == EVENT_TOOL and connection.harness.has_tool_hooks:
            return await run_sync(connection.answer_hook, call.arguments or {}, meta, abandon_on_cancel=True)
        try:
            if not (caller := connection.caller(call.name, call.arguments, meta)):
                if (roots := [] if connection.pinned else await _roots(session, call)) is None:
                    return None
                caller = connection.caller_among(roots)
        except Exception as error:
            return refusal(call.name, error)
        return await run_sync(
            connection.resident.call, *caller, call.name, call.arguments, abandon_on_cancel=True
        )

    async def call_tool(
        context: Any, call: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if (reply := await reply_to(context.session, call)) is None:
            return types.InputRequiredResult(input_requests={_ROOTS: types.ListRootsRequest()})
        return types.CallToolResult(
            content=[types.TextContent(text=well_formed(reply.text))], is_error=reply.refused
        )

    return Server(
        "hardwon",
        version=version("hardwon"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def _roots(session: ServerSession, call: CallToolRequestParams) -> list[Path] | None:
    """The folders that the client has open, if it offers to say.

    From protocol 2026-07-28 on, a server sends no requests. It asks in a result, for which None stands, and the
    client repeats its call with the answer.
    """
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    import anyio
    from mcp.shared.exceptions import MCPError
    from mcp_types.version import MODERN_PROTOCOL_VERSIONS

    capabilities, listed = session.client_capabilities, None
    if capabilities is None or capabilities.roots is None:
        return []
    if session.protocol_version in MODERN_PROTOCOL_VERSIONS:
        if call.input_responses is None:
            return None
        listed = call.input_responses.get(_ROOTS)
    elif session.can_send_request:
        try:
            with anyio.fail_after(_ROOTS_SECONDS), warnings.catch_warnings():
                # The newest protocol deprecates roots, but clients still use them.
                warnings.simplefilter("ignore")
                listed = await session.list_roots()
        except (MCPError, TimeoutError, ValueError) as error:
            faults.note("asking the MCP client for its roots", error)
    uris = [str(root.uri) for root in getattr(listed, "roots", ())]
    paths = [Path(url2pathname(urlsplit(uri).path)).resolve() for uri in uris]
    return [path for path in dict.fromkeys(paths) if path.is_dir()]


class _Input(io.TextIOWrapper):
    """The client's messages, with half an emoji replaced: a cut leaves it, JSON allows it, and the SDK does not."""

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        line = super().readline(size)
        if "\\ud" in line or "\\uD" in line:
            with suppress(ValueError, RecursionError):  # The SDK reports a line that is not JSON.
                text = json.dumps(json.loads(line), ensure_ascii=False)
                return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") + "\n"
        return line


def _take_input() -> _Input:
    """Standard input, which a child process such as git can then no longer read from."""
    wire = os.dup(sys.stdin.fileno())
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    return _Input(os.fdopen(wire, "rb"), encoding="utf-8", errors="replace")


def main() -> None:
    parser = argparse.ArgumentParser(
        "hardwon-mcp", description="Serve a project's memory over MCP, on stdio."
    )
    parser.add_argument("--project", metavar="FOLDER", help="default: the folder that the session works in")
    parser.add_argument("--harness", default="mcp", help="the client's name in the audit trail")
    options = parser.parse_args()
    connection = Connection(options.harness, options.project)
    if not os.path.isdir(connection.folder):
        parser.error(f"{connection.folder} is not a folder")

    mcp_sdk.load()
    import anyio
    from mcp.server.stdio import stdio_server

    server = build(connection)
    connection.listen()

    async def serve() -> None:
        async with stdio_server(anyio.wrap_file(_take_input())) as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    with faults.noting("hardwon-mcp"), suppress(KeyboardInterrupt):
        try:
            anyio.run(serve)
        except* BrokenPipeError:
            raise HardwonError(
                "The harness hung up before the server had answered, perhaps for starting too slowly."
            ) from None
    connection.close()
    os._exit(0)  # A tool still at work must not keep the process after its harness.
