"""OpenCode, Copilot CLI, pi, Qwen Code and Cursor, without the programs. Cursor's inputs follow its manual."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

from hardwon import hook
from hardwon.agents import harnesses
from hardwon.agents.payload import output_events
from hardwon.agents.round_trips import check_connections
from tests.support.installing import problems, put, set_up
from tests.support.transcripts import SAMPLES

FURTHER = ("opencode", "copilot", "pi", "qwen", "cursor")
RULE = "Never force-push"
LOCKED = "error: advisory lock 7411 is held by another migrator"


def from_cursor(shop, event, **fields):
    common = {"conversation_id": "c1", "cursor_version": "3.20.17", "workspace_roots": [str(shop)]}
    return {"hook_event_name": event, **common, **fields}


def learned(memory):
    return [(entry.kind, entry.text or entry.files[0], entry.failed) for entry in memory.past.entries()]


@pytest.fixture
def guarded(memory):
    memory.remember(
        RULE, "constraint", triggers=[{"command": "git push --force"}, {"path": "*.lock"}], guard="block"
    )


@pytest.mark.parametrize("name", FURTHER)
def test_doctor_passes_and_uninstalling_leaves_no_file(user, shop, name):
    set_up(name)
    (check,) = [check for check in check_connections(shop) if check.name == harnesses.named(name).title]
    assert check.ok and "hook" in check.detail and "server" in check.detail
    set_up(name, connect=False)
    assert not [path for path in user.rglob("*") if path.is_file()]


def test_a_plugin_of_the_same_name_is_left_alone_and_an_outdated_one_is_found(user, shop):
    plugin = user / ".pi/agent/extensions/hardwon.js"
    put(plugin, "// mine\n")
    assert "left alone" in set_up("pi") and "nothing" in set_up("pi", connect=False)
    plugin.unlink()
    set_up("pi")
    put(plugin, plugin.read_text().replace("hardwon-hook", "moved"))
    assert "outdated" in problems("pi", shop)


@pytest.mark.parametrize(
    ("name", "file", "text"),
    [
        ("gemini", "~/.gemini/mcp-server-enablement.json", '{"hardwon": {"enabled": false}}'),
        ("gemini", ".gemini/settings.json", '{"mcp": {"excluded": ["hardwon"]}}'),
        ("qwen", ".qwen/settings.json", '{"mcp": {"allowed": ["docs"]}}'),
        ("claude-code", ".claude/settings.json", '{"deniedMcpServers": [{"serverName": "hardwon"}]}'),
        ("codex", ".codex/config.toml", "mcp_servers.hardwon.enabled = false"),
        ("copilot", "~/.copilot/settings.json", '{"disabledMcpServers": ["hardwon"]}'),
        ("opencode", "opencode.jsonc", '{"mcp": {"hardwon": {"enabled": false,},}, /* mine */}'),
        ("pi", ".pi/mcp.json", '{"mcpServers": {"hardwon": {"enabled": false}}}'),
    ],
)
def test_a_server_that_is_switched_off_is_a_problem(user, shop, name, file, text):
    set_up(name)
    assert "tools off" not in problems(name, shop)
    put(user / file[2:] if file.startswith("~") else shop / file, text)
    assert "tools off" in problems(name, shop)


def test_copilot_leaves_the_hook_that_rewrites_prompts_to_a_user_who_has_one(user):
    put(user / ".copilot/hooks/redact.json", '{"hooks": {"userPromptTransformed": [{"bash": "redact"}]}}')
    set_up("copilot")
    ours = json.loads((user / ".copilot/hooks/00-hardwon.json").read_text())["hooks"]
    assert "UserPromptSubmit" in ours and "userPromptTransformed" not in ours


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("bash", '{"command": "git push --force"}'),
        ("apply_patch", "*** Begin Patch\n*** Update File: uv.lock\n"),
    ],
)
def test_copilots_unnamed_events_are_understood(shop, guarded, tool, arguments):
    payload = {"sessionId": "s", "timestamp": 1, "cwd": str(shop), "toolName": tool, "toolArgs": arguments}
    answer = hook.event(payload)
    assert answer["permissionDecision"] == "deny" and RULE in answer["permissionDecisionReason"]


def test_cursor_gets_the_baseline_a_push_a_trigger_and_a_denial(user, shop, memory, finding, guarded):
    def sent(event, **fields):
        return hook.event(from_cursor(shop, event, **fields), "cursor")

    assert RULE in sent("sessionStart")["additional_context"]
    memory.remember("Stop the orphaned worker", triggers=[{"error": "advisory lock 7411"}])
    assert "rewrote the lockfile" in sent("beforeSubmitPrompt", prompt=finding.problem)["additional_context"]
    result = json.dumps({"exitCode": 3, "stdout": "error: advisory lock 7411 is held"})
    after = sent("postToolUse", tool_name="Shell", tool_input={"command": "make"}, tool_output=result)
    assert "orphaned worker" in after["additional_context"]
    assert sent("preToolUse", tool_name="Shell", tool_input={"command": "npm install --force"}) is None
    for tool, arguments in (("Shell", {"command": "git push --force"}), ("Write", {"file_path": "uv.lock"})):
        denial = sent("preToolUse", tool_name=tool, tool_input=arguments)
        assert denial["permission"] == "deny" and RULE in denial["agent_message"]


def test_cursor_gets_each_event_from_one_of_the_hooks_that_it_runs(user, shop, guarded, monkeypatch):
    def answering(name, cwd):
        monkeypatch.chdir(cwd)
        forcing = from_cursor(
            shop, "preToolUse", tool_name="Shell", tool_input={"command": "git push --force"}
        )
        return (hook.event(forcing, name) or {}).get("permission") == "deny"

    assert answering("claude-code", shop)
    set_up("cursor")
    assert answering("cursor", user / ".cursor") and not answering("claude-code", shop)
    set_up("cursor", project=shop)
    assert answering("cursor", shop) and not answering("cursor", user / ".cursor")


def test_cursors_transcripts_are_learned(user, shop, memory):
    def message(role, *blocks):
        return {"role": role, "message": {"content": blocks}}

    folder = re.sub(r"\W+|_", "-", str(shop)).strip("-")
    lines = [
        message(
            "user",
            {"type": "text", "text": "<timestamp>now</timestamp>\n<user_query>\nFix it\n</user_query>"},
        ),
        message("assistant", {"type": "tool_use", "name": "Shell", "input": {"command": "make"}}),
        message(
            "assistant", {"type": "tool_use", "name": "StrReplace", "input": {"path": str(shop / "cart.py")}}
        ),
        message("assistant", {"type": "text", "text": "Fixed."}),
        {"type": "turn_ended"},
    ]
    put(user / f".cursor/projects/{folder}/agent-transcripts/c1/c1.jsonl", lines)
    put(user / f".cursor/projects/{folder}-other/agent-transcripts/c2/c2.jsonl", lines)
    memory.past.learn()
    assert [entry[:2] for entry in learned(memory)] == [
        ("prompt", "Fix it"),
        ("command", "make"),
        ("edit", "cart.py"),
        ("closing", "Fixed."),
    ]


def test_opencodes_database_is_learned_and_a_damaged_one_costs_only_itself(user, shop, memory):
    def call(**state):
        return {
            "type": "tool",
            "tool": "bash",
            "callID": "c",
            "state": {"input": {"command": "make"}, **state},
        }

    refusal = (
        "The user rejected permission to use this specific tool call with the following feedback: use just"
    )
    parts = [
        ("user", {"type": "text", "text": "Build it"}),
        ("user", {"type": "text", "text": "what a plugin added", "synthetic": True}),
        ("assistant", call(status="completed", output="no rule", metadata={"exit": 2})),
        ("assistant", call(status="error", error=refusal)),
    ]
    put(user / ".local/share/opencode/opencode-dev.db", "no database " * 100)
    with closing(sqlite3.connect(user / ".local/share/opencode/opencode.db")) as database, database:
        database.executescript(
            "CREATE TABLE session (id, parent_id, directory); CREATE TABLE message (id, time_created, data);"
            "CREATE TABLE part (id, message_id, session_id, time_created, time_updated, data)"
        )
        database.executemany("INSERT INTO session VALUES (?, NULL, ?)", [("s", str(shop)), ("t", str(user))])
        for n, (role, part) in enumerate(parts):
            database.execute("INSERT INTO message VALUES (?, ?, ?)", (n, n, json.dumps({"role": role})))
            for session in "st":
                row = (n, n, session, 1_798_000_000_000 + n, n, json.dumps(part))
                database.execute("INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)", row)
    (problem,) = memory.past.learn().problems
    assert "opencode-dev.db" in problem
    assert learned(memory) == [
        ("prompt", "Build it", False),
        ("command", "make", True),
        ("rejection", "use just", False),
    ]


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("copilot", ".copilot/session-state/s1/events.jsonl"),
        ("pi", ".pi/agent/sessions/-{dashed}--/s1.jsonl"),
        ("qwen", ".qwen/projects/{dashed}/chats/s1.jsonl"),
    ],
)
def test_a_real_transcript_is_learned_without_what_hardwon_added(user, shop, memory, name, place):
    text = (SAMPLES / f"{name}.jsonl").read_text("utf-8")
    assert "orphaned worker" in text
    dashed = "-" + re.sub(r"[/\\:]", "-", str(shop).lstrip("/"))
    lines = text.replace("/home/dev/shop", json.dumps(str(shop))[1:-1]).splitlines()
    put(user / place.format(dashed=dashed), map(json.loads, lines))
    report = memory.past.learn()
    assert (report.transcripts, report.skipped_lines, report.problems) == (1, 0, ())
    assert learned(memory) == [
        ("prompt", "Migrate the shop", False),
        ("command", "sh migrate.sh", True),
        ("edit", "tax.csv", False),
        ("command", "sh -c true", False),
        ("closing", "The lock was held.", False),
    ]
    assert [line for entry in memory.past.entries() for line in entry.errors] == [LOCKED]


def shell_result(name, code):
    """The fields in which a harness tells a hook that `make` printed LOCKED and ended with this code."""
    summary = f"Command: make\nDirectory: (root)\nOutput: {LOCKED}\nError: (none)\nExit Code: {code}\nSignal: (none)"
    failure = {"hook_event_name": "PostToolUseFailure", "error": summary}
    status = f"\n\nCommand exited with code {code}" if code else ""
    return {
        "opencode": {"tool_response": {"output": LOCKED, "exit_code": code}},
        "pi": {"tool_response": {"output": LOCKED + status, "error": bool(code)}},
        "copilot": {
            "toolResult": {"textResultForLlm": f"{LOCKED}\n<shellId: 0 completed with exit code {code}>"}
        },
        "qwen": {"tool_name": "run_shell_command"}
        | (failure if code else {"tool_response": {"llmContent": summary}}),
    }[name]


def after_tool(name, shop, **fields):
    sent = {"hook_event_name": "PostToolUse", "session_id": "s", "cwd": str(shop), "tool_name": "bash"}
    return harnesses.named(name).read(sent | fields).events


@pytest.mark.parametrize("code", [0, 3])
@pytest.mark.parametrize("name", ["opencode", "copilot", "pi", "qwen"])
def test_a_commands_output_and_exit_code_are_told_apart(shop, name, code):
    events = after_tool(name, shop, tool_input={"command": "make"}, **shell_result(name, code))
    assert [event._replace(text=event.text.strip()) for event in events] == output_events(
        "make", LOCKED, failed=bool(code)
    )


@pytest.mark.parametrize(
    ("name", "tool", "arguments"),
    [
        ("opencode", "edit", {"filePath": "uv.lock"}),
        ("opencode", "apply_patch", {"patchText": "*** Begin Patch\n*** Update File: uv.lock\n"}),
        ("pi", "write", {"path": "@uv.lock"}),
    ],
)
def test_a_guard_sees_the_file_that_a_plugin_is_about_to_edit(shop, guarded, name, tool, arguments):
    sent = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(shop), "tool_name": tool}
    assert RULE in json.dumps(hook.event(sent | {"tool_input": arguments}, name))
