"""What each harness's transcripts become, in current and older formats."""

import json
from pathlib import Path

import pytest

from tests.support.transcripts import IDS, PROMPT, place, sample

FAILURE = "AssertionError: 0.30000000000000004"


def told(memory):
    return [(e.kind, e.text or e.call or e.files[0], e.failed) for e in memory.past.entries()]


def claude(shop, kind, content, second=0, **more):
    message = {"role": kind, "content": content}
    time = f"2026-02-01T10:00:{second:02}Z"
    return {"type": kind, "message": message, "cwd": str(shop), "sessionId": "s1", "timestamp": time, **more}


def claude_call(shop, command, result, second):
    call = {"type": "tool_use", "id": f"t{second}", "name": "Bash", "input": {"command": command}}
    answer = {"type": "tool_result", "tool_use_id": f"t{second}", "content": result, "is_error": True}
    return claude(shop, "assistant", [call], second), claude(shop, "user", [answer], second)


@pytest.mark.parametrize("harness", IDS)
def test_a_sample_is_read_whole_and_without_what_was_injected(memory, shop, harness):
    place(harness, shop)
    learned = memory.past.learn()
    entries = [entry for entry in memory.past.entries() if not entry.text.startswith("sed ")]
    assert [entry.kind for entry in entries] == ["prompt", "command", "edit", "command", "closing"]
    prompt, failed, edit, passed, closing = entries
    assert (prompt.text, prompt.typed, prompt.session) == (PROMPT, True, f"{harness}/s1")
    assert (failed.text, failed.failed, FAILURE in failed.errors) == ("python3 test_cart.py", True, True)
    assert (edit.files, passed.failed, passed.errors) == (("cart.py",), False, ())
    assert closing.text.startswith("The test failed because")
    assert 1.7988e9 < prompt.time < closing.time < 1.7989e9
    assert (learned.transcripts, learned.skipped_lines, learned.problems) == (1, 0, ())
    assert not memory.past.search("Recalled from project memory")


def test_claude_code_tells_the_persons_words_from_all_others(memory, shop):
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "and keep the tests"}
    lines = [
        claude(shop, "user", "<command-name>/clear</command-name>\n<command-args></command-args>", 1),
        claude(shop, "user", "<local-command-stdout>See ya!</local-command-stdout>", 2),
        claude(shop, "user", [{"type": "text", "text": "Base directory for this skill"}], 3, isMeta=True),
        claude(shop, "user", "Always run the linter", 4, rowSource="harness"),
        claude(shop, "user", "Stop hook feedback:\nalways run the linter", 5),
        claude(shop, "user", "<ide_opened_file>a.py</ide_opened_file>\nrename it", 6),
        claude(shop, "attachment", "", 7, attachment=queued),
        claude(shop, "assistant", [{"type": "text", "text": "API Error"}], 8, isApiErrorMessage=True),
        claude(shop, "user", "This session is being continued. Notes.", 9, isCompactSummary=True),
        claude(shop, "user", "Search the code", 10, isSidechain=True, agentId="a7"),
    ]
    place("claude-code", shop, lines=lines)
    memory.past.learn()
    assert [(e.kind, e.text, e.typed, e.subagent) for e in memory.past.session("claude-code/s1")] == [
        ("prompt", "rename it", True, ""),
        ("prompt", "and keep the tests", True, ""),
        ("summary", "This session is being continued. Notes.", True, ""),
        ("prompt", "Search the code", False, "a7"),
    ]


def test_claude_code_keeps_a_rejection_and_no_call_that_never_ran(memory, shop):
    refusal = (
        "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
    )
    lines = [
        *claude_call(shop, "npm install", refusal + "use pnpm here", 1),
        *claude_call(shop, "git push -f", "PreToolUse:Bash hook error: Never force-push", 2),
        *claude_call(shop, "ls", "<tool_use_error>Sibling tool call errored</tool_use_error>", 3),
    ]
    place("claude-code", shop, lines=lines)
    memory.past.learn()
    assert [(e.kind, e.call, e.text) for e in memory.past.entries()] == [
        ("rejection", "npm install", "use pnpm here")
    ]


def test_a_subagent_and_a_fork_add_no_session(memory, shop):
    path = place("claude-code", shop)
    task = claude(shop, "user", "Search the code", isSidechain=True, agentId="a7")
    (path.with_suffix("") / "subagents").mkdir(parents=True)
    (path.with_suffix("") / "subagents" / "agent-a7.jsonl").write_text(json.dumps(task))
    copies = [
        json.loads(line) | {"forkedFrom": {"sessionId": "s1"}} for line in sample("claude-code", shop, "s2")
    ]
    place("claude-code", shop, "s2", copies)
    memory.past.learn()
    assert [(session.key, session.commands) for session in memory.past.sessions()] == [("claude-code/s1", 2)]
    assert memory.past.search("search the code")[0].entry.subagent == "a7"


def test_the_turns_that_a_codex_fork_copied_under_new_times_count_once(memory, shop):
    parent, fork = IDS["codex"], "01a2d650-0000-7000-8000-000000000000"
    copied = [line.replace("T11:", "T12:") for line in sample("codex", shop, parent)]
    opening = json.loads(copied[0])
    opening["payload"] |= {"id": fork, "forked_from_id": parent}
    own = [line.replace("01a2d640", "01a2d660") for line in sample("codex", shop, fork, "Once more")[1:]]
    place("codex", shop, parent)
    place("codex", shop, fork, [opening, *copied, *own])
    memory.past.learn()
    prompts = {(entry.session, entry.text) for entry in memory.past.entries("prompt")}
    assert prompts == {(f"codex/{parent}", PROMPT), (f"codex/{fork}", "Once more")}
    assert [session.commands for session in memory.past.sessions()] == [3, 3]


def test_older_codex_transcripts(memory, shop):
    def call(tool, arguments, output):
        key = "input" if isinstance(arguments, str) else "arguments"
        kind, written = (
            ("custom_tool_call", arguments) if key == "input" else ("function_call", json.dumps(arguments))
        )
        return [
            ("response_item", {"type": kind, "name": tool, key: written, "call_id": "c"}),
            ("response_item", {"type": f"{kind}_output", "call_id": "c", "output": output}),
        ]

    moments = [
        ("session_meta", {"id": "s1", "cwd": str(shop), "source": "cli"}),
        ("response_item", {"type": "message", "role": "user", "content": [{"text": "# AGENTS.md"}]}),
        ("event_msg", {"type": "user_message", "message": "# Context\n## My request for Codex:\nbuild it"}),
        ("event_msg", {"type": "agent_message", "message": "Starting."}),
        *call(
            "exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\nerror: no rule\n"
        ),
        *call("write_stdin", {"session_id": 7, "chars": ""}, "Process exited with code 2\nOutput:\n"),
        *call("shell", {"command": ["bash", "-lc", "ls"]}, '{"output":"a","metadata":{"exit_code":0}}'),
        *call("shell_command", {"command": "rm -r out"}, "exec command rejected by user"),
        *call("apply_patch", "*** Update File: src/a.c\n", "Exit code: 0\nOutput:\nSuccess. Updated"),
        ("event_msg", {"type": "agent_message", "message": "Built."}),
        ("compacted", {"message": ""}),
    ]
    lines = [
        {"timestamp": 1.7e9 + n, "type": kind, "payload": body} for n, (kind, body) in enumerate(moments)
    ]
    place("codex", shop, lines=lines)
    memory.past.learn()
    assert told(memory) == [
        ("prompt", "build it", False),
        ("command", "make", True),
        ("command", "ls", False),
        ("rejection", "rm -r out", False),
        ("edit", "src/a.c", False),
        ("closing", "Built.", False),
    ]
    assert memory.past.entries("command")[0].errors == ("error: no rule",)


def test_an_older_gemini_session_is_one_document_in_a_named_folder(memory, shop):
    def call(number, status, response):
        result = [{"functionResponse": {"response": response}}]
        return {"id": number, "name": "run_shell_command", "args": {"command": f"make {number}"}} | {
            "status": status,
            "result": result,
        }

    fields = "Command: make\nDirectory: (root)\nOutput: {}\nError: (none)\nExit Code: {}\nSignal: (none)\n"
    fields += "Background PIDs: (none)\nProcess Group PGID: 12"
    calls = [
        call("a", "success", {"output": fields.format("no rule", 2)}),
        call("b", "success", {"output": fields.format("done", 0)}),
        call("c", "cancelled", {"error": "[Operation Cancelled] Reason: User did not allow tool call"}),
    ]
    messages = [
        {"id": "1", "type": "user", "content": "build it"},
        {"id": "2", "type": "gemini", "content": "Starting.", "toolCalls": calls},
    ]
    home = Path.home() / ".gemini"
    (home / "tmp/shop/chats").mkdir(parents=True)
    (home / "projects.json").write_text(json.dumps({"projects": {str(shop): "shop"}}))
    (home / "tmp/shop/chats/session-1.json").write_text(
        json.dumps({"sessionId": "s1", "messages": messages}, indent=2)
    )
    memory.past.learn()
    assert told(memory) == [
        ("prompt", "build it", False),
        ("command", "make a", True),
        ("command", "make b", False),
        ("rejection", "make c", False),
    ]
    assert [entry.errors for entry in memory.past.entries("command")] == [("no rule",), ()]


@pytest.mark.parametrize("harness", IDS)
def test_a_bad_line_costs_only_itself(memory, shop, harness):
    lines = sample(harness, shop)
    misshapen = {"type": "user", "id": 3, "message": 7, "payload": 7, "toolCalls": 7}
    bad = ["{cut", "[1]", "null", "[" * 100_000, '{"type": "from-the-future", "payload": {}}', misshapen]
    place(harness, shop, lines=[*lines[:6], *bad, "", *lines[6:]])
    assert memory.past.learn().skipped_lines == len(bad)
    assert memory.past.counts()["closing"] == memory.past.counts()["prompt"] == 1


def test_crlf_and_a_byte_order_mark_change_nothing(memory, shop):
    path = place("codex", shop)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert memory.past.learn().skipped_lines == 0
    assert len(memory.past.session("codex/s1")) == 6
