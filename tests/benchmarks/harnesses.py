"""The time that Hardwon adds to a prompt and to a tool call, on each harness's route.

    python -m tests.benchmarks.harnesses [RECORDS...]

Each route is driven as its harness drives it, without the harness. Rows with the model need it fetched.
"""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from itertools import count

from hardwon import hook
from hardwon.agents import harnesses
from hardwon.agents.config import entries
from hardwon.agents.harnesses.plugin import PluginHarness
from tests.benchmarks import stores, timing
from tests.benchmarks.recall_speed import give_vectors
from tests.support.commands import program

TOOL_HOOKS = {"gemini": ("BeforeTool", "AfterTool"), "cursor": ("preToolUse", "postToolUse")}


@contextmanager
def piped(command, **options):
    """A function that sends a resident process one JSON line and returns its answer."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as process:
        numbers = count()

        def ask(message, *, answered=True):
            number = next(numbers)
            process.stdin.write(
                json.dumps({**message, "id": number} if answered else message).encode() + b"\n"
            )
            process.stdin.flush()
            while answered and (reply := json.loads(process.stdout.readline())).get("id") != number:
                pass
            return reply if answered else None

        ask.pid = process.pid
        yield ask


@contextmanager
def mcp_client(command, **options):
    """A function that calls a tool. The official client would add its own time to every server's."""
    with piped(command, **options) as ask:
        hello = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "bench", "version": "0"},
        }
        ask({"jsonrpc": "2.0", "method": "initialize", "params": hello})
        ask({"jsonrpc": "2.0", "method": "notifications/initialized"}, answered=False)

        def call(tool, arguments):
            reply = ask(
                {"jsonrpc": "2.0", "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
            )
            assert not reply["result"].get("isError"), reply
            return reply["result"]["content"][0]["text"]

        call.pid = ask.pid
        call.tools = lambda: ask({"jsonrpc": "2.0", "method": "tools/list"})["result"]["tools"]
        yield call


def hook_events(project, prompts):
    run = os.urandom(4).hex()

    def event(name, number, **fields):
        return {"hook_event_name": name, "session_id": f"{run}-{number // 10}", "cwd": project, **fields}

    numbered = list(enumerate(prompts))
    read, command = {"file_path": "cart.py"}, {"command": "pytest -q tests"}
    return {
        "prompt": [event("UserPromptSubmit", n, prompt=prompt) for n, prompt in numbered],
        "file read": [event("PostToolUse", n, tool_name="Read", tool_input=read) for n, _ in numbered],
        "command": [event("PreToolUse", n, tool_name="Bash", tool_input=command) for n, _ in numbered],
        "failed command": [
            event("PostToolUseFailure", n, tool_name="Bash", error=text) for n, text in numbered
        ],
        "session start": [event("SessionStart", 10 * n + 10_000, source="startup") for n, _ in numbered],
    }


def dsh_events(project, prompts):
    def event(name, number, **fields):
        return {"event": name, "session_id": f"s{number // 10}", "cwd": project, **fields}

    def typed(prompt):
        return [{"source": {"kind": "user"}, "content": [{"type": "text", "text": prompt}]}]

    numbered = list(enumerate(prompts))
    read = {"name": "read", "arguments": {"file_path": "cart.py"}}
    command = {"name": "bash", "arguments": {"command": "pytest -q tests"}}
    return {
        "prompt": [event("agent/pre-step", n, messages=typed(prompt)) for n, prompt in numbered],
        "file read": [event("tools/post-execute", n, exec=read, result={}) for n, _ in numbered],
        "command": [event("tools/post-execute", n, exec=command, result={}) for n, _ in numbered],
    }


def turn_events(harness, project, prompts):
    """A prompt, and the two events of a command that matches nothing, in this harness's names."""
    before, after = TOOL_HOOKS.get(harness.name, ("PreToolUse", "PostToolUse"))
    call = {"tool_name": harness.shell_tools[0], "tool_input": {"command": "pytest -q tests"}}
    common = {"session_id": os.urandom(4).hex(), "cwd": project}
    return {
        "prompt": [{**common, "hook_event_name": harness.prompt_hook, "prompt": text} for text in prompts],
        "before a command": [{**common, "hook_event_name": before, **call}] * len(prompts),
        "after it": [{**common, "hook_event_name": after, **call}] * len(prompts),
    }


def hook_command(harness):
    """A plugin starts the hook itself. The others start a shell."""
    if isinstance(harness, PluginHarness):
        return [program("hardwon-hook"), harness.name]
    return [
        *harness.shell(),
        entries.command_hook(harness.name, fail_open=harness.name in ("copilot", "gemini"))["command"],
    ]


def measure(memory, size, with_model):
    project, prompts = str(memory.project.worktree), stores.prompts(memory, 90)
    options = {"cwd": project, "env": os.environ | {"HARDWON_SEMANTIC": str(int(with_model))}}

    def rows(route, events, send):
        for name, messages in events.items():
            if name == "prompt" or not with_model:
                send(messages[-1])
                timing.row(
                    f"{route}: {name}{', with the model' * with_model}", size, timing.each(send, messages)
                )

    def run_hook(event, command=None):
        command = command or [program("hardwon-hook"), "claude-code"]
        return timing.process(command, [json.dumps(event)], **options)

    with piped([sys.executable, "-m", "hardwon.agents.dsh_child"], **options) as ask:
        rows("dsh", dsh_events(project, prompts), ask)
    with mcp_client([program("hardwon-mcp"), "--harness", "claude-code"], **options):
        rows("hardwon-hook, with the server", hook_events(project, prompts[15:45]), run_hook)
    for harness in (each for each in harnesses.every() if each.name not in ("dsh", "claude-code")):
        with mcp_client([program("hardwon-mcp"), "--harness", harness.name], **options):
            send = partial(run_hook, command=hook_command(harness))
            rows(harness.name, turn_events(harness, project, prompts[45:60]), send)
    if not with_model:
        recalls = timing.each(lambda prompt: hook.recall(prompt, project, prompt[:20]), prompts)
        timing.row("hook.recall, in a running process", size, recalls)
    rows("hardwon-hook, alone", hook_events(project, prompts[:15]), run_hook)
    assert not memory.faults(), memory.faults()


def measure_faults(memory, size):
    """How long the command takes to give up."""
    project = memory.project.worktree
    event = json.dumps(hook_events(str(project), ["Why do totals differ?"])["prompt"][0])

    def row(fault, sent=event):
        timing.row(f"hardwon-hook: {fault}", size, timing.process([program("hardwon-hook")], [sent] * 5))

    with memory.trail.database.transaction():
        row("the audit file is locked")
    row("a prompt of 50 MB", event.replace("Why", "<a> token 12 ok\\n" * 3_000_000))
    if hasattr(os, "mkfifo"):
        os.mkfifo(settings := memory.workspace.home / "settings.toml")
        row("a file never answers")
        settings.unlink()


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package is compiled.
    timing.row(
        "floor: import tinydb, apsw, json",
        0,
        timing.process([sys.executable, "-c", "import tinydb, apsw, json"]),
    )
    for size in timing.sizes():
        with stores.opened(size) as memory:
            (memory.project.worktree / "cart.py").write_text("def total(items):\n    return sum(items)\n")
            measure(memory, size, with_model=False)
            if memory.model.status().in_use:
                give_vectors(memory, size)
                measure(memory, size, with_model=True)
            measure_faults(memory, size)


if __name__ == "__main__":
    main()
