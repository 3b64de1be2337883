"""`hardwon-mcp`: the tools over MCP on stdio, and Claude Code's and Codex's hooks in the same process."""

from __future__ import annotations

import argparse
import gc
import os
from typing import TYPE_CHECKING, Any

from hardwon.agents import tools
from hardwon.agents.adapters import hooks
from hardwon.agents.instructions import INSTRUCTIONS
from hardwon.agents.resident import Reply, Resident
from hardwon.project import faults

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server


class Connection:
    """One client, tied to the folder given at launch. Nothing that it sends can name another project."""

    def __init__(self, folder: str, harness: str) -> None:
        self.resident = Resident()
        self.folder, self._harness = folder, harness
        # A tool call does not say which session made it, so it counts for the one last heard from.
        self._session = f"{harness}/{os.urandom(4).hex()}"

    def call(self, name: str, arguments: dict[str, Any] | None, thread: object) -> Reply:
        if name != hooks.EVENT_TOOL or self._harness not in ("claude-code", "codex"):
            return self.resident.call(self.folder, self._session, name, arguments)
        payload = arguments or {}
        # Codex names a subagent only by the thread that its call comes from.
        if thread and thread != payload.get("session_id"):
            payload = {**payload, "agent_id": thread}
        try:
            notice = hooks.read(payload, self._harness)
        except Exception as error:
            faults.note("hook", error)
            return Reply("")
        self._session = notice.key or self._session
        return Reply(hooks.answer(payload, self.resident.notify(self.folder, notice)))


def build(connection: Connection) -> Server[Any]:
    """The event tool is not listed. Hooks can still call it, while a model can neither see nor call it."""
    from importlib.metadata import version

    import mcp_types as types
    from anyio.to_thread import run_sync
    from mcp.server.lowlevel import Server

    listing = types.ListToolsResult(
        tools=[
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=tool.parameters,
                annotations=types.ToolAnnotations(read_only_hint=True) if tool.read_only else None,
                # Claude Code hides the others behind a search until they are needed.
                _meta={"anthropic/alwaysLoad": True} if tool.name in INSTRUCTIONS else None,
            )
            for tool in tools.TOOLS.values()
        ]
    )

    async def list_tools(*_: object) -> types.ListToolsResult:
        # Not sooner: a harness leaves the tools out of its first request if the handshake is slow.
        connection.resident.warm_up(connection.folder)
        return listing

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        thread = (call.meta or {}).get("threadId")
        reply = await run_sync(connection.call, call.name, call.arguments, thread, abandon_on_cancel=True)
        return types.CallToolResult(content=[types.TextContent(text=reply.text)], is_error=reply.refused)

    return Server(
        "hardwon",
        version=version("hardwon"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        "hardwon-mcp", description="Serve one project's memory over MCP, on stdio."
    )
    parser.add_argument("--project", metavar="FOLDER", help="default: the folder that it is started in")
    parser.add_argument("--harness", default="mcp", help="the client's name in the audit trail")
    options = parser.parse_args()
    folder = os.path.abspath(
        os.path.expanduser(options.project or os.environ.get("CLAUDE_PROJECT_DIR") or ".")
    )
    if not os.path.isdir(folder):
        parser.error(f"{folder} is not a folder")

    connection = Connection(folder, options.harness)

    # The SDK builds hundreds of classes on import, and the first prompt is waiting.
    gc.disable()
    import anyio
    from mcp.server.stdio import stdio_server

    server = build(connection)
    gc.freeze()
    gc.enable()

    async def serve() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    try:
        anyio.run(serve)
    except KeyboardInterrupt:
        pass
    except Exception as error:
        faults.note("hardwon-mcp", error)
    connection.resident.close()
    os._exit(0)  # A tool still at work must not keep the process after its harness.
