"""Captured payloads of each harness, through its module and the handler."""

import json
import re
from fnmatch import fnmatchcase

import pytest

from hardwon import hook
from hardwon.agents import harnesses
from hardwon.agents.config.entries import our_hooks
from hardwon.agents.handler import handle
from tests.support import hooking
from tests.support.hooking import PAYLOADS

HARNESS = {"gemini-cli": "gemini", "dsh-bridge": "dsh", "dsh-plugin": "dsh"}

#: The events in each payload. Any other payload has none.
EVENTS = {
    "start": ["*/SessionStart.startup", "*/SessionStart.resume"],
    "compaction start": ["*/SessionStart.compact"],
    "compaction summary": ["*/PostCompact", "*/compaction-summary"],
    "start task": ["*/SubagentStart"],
    "task": ["*/agent-pre-step.subagent"],
    "prompt": [
        "*/UserPromptSubmit",
        "*/*.slash-command",
        "*/*.echoed-context",
        "*/BeforeAgent",
        "*/agent-pre-step",
    ],
    "command": ["claude-code/PreToolUse.Bash", "*/PreToolUse.bash", "*/BeforeTool.run_shell_command"],
    "closing": ["*/Stop", "*/AfterAgent"],
    "command read": ["codex/PreToolUse.Bash"],
    "output": ["*/PostToolUse.Bash"],
    "failed-output": [
        "*/PostToolUseFailure.Bash",
        "*/PostToolUse.[Bb]ash.failed",
        "*/AfterTool.run_shell_command.failed",
        "*/tools-post-execute.bash.failed",
    ],
    "read": ["*/PostToolUse.[Rr]ead", "*/AfterTool.read_file", "*/tools-post-execute.read"],
    "edit": ["*/PreToolUse.[Ee]dit", "*/PreToolUse.apply_patch", "*/BeforeTool.replace"],
    "edited": [
        "*/PostToolUse.[Ee]dit",
        "*/PostToolUse.apply_patch",
        "*/AfterTool.replace",
        "*/tools-post-execute.edit",
    ],
}
EVERY = sorted(
    path.relative_to(PAYLOADS).as_posix().removesuffix(".json") for path in PAYLOADS.glob("*/*.json")
)


@pytest.fixture
def notice(shop):
    (shop / "cart.py").write_text("def total(items):\n    return sum(items)\n")

    def read(name, /, **changes):
        text = (PAYLOADS / f"{name}.json").read_text(encoding="utf-8")
        payload = json.loads(text.replace("/home/dev/shop", shop.as_posix())) | changes
        return hooking.read(name.partition("/")[0], payload)

    return read


def handled(memory, notice):
    return handle(memory.workspace, notice, lambda chore: chore(memory.workspace)).context


@pytest.fixture
def send(memory, notice):
    return lambda name, /, **changes: handled(memory, notice(name, **changes))


@pytest.mark.parametrize("name", EVERY)
def test_every_captured_payload_is_handled(name, notice, memory, finding):
    expected = [kinds for kinds, patterns in EVENTS.items() if any(fnmatchcase(name, p) for p in patterns)]
    read = notice(name)
    assert [f"failed-{e.kind}" if e.failed else e.kind for e in read.events] == "".join(expected).split()
    assert read.harness == HARNESS.get(name.partition("/")[0], name.partition("/")[0])

    text = handled(memory, read)
    if any(
        event.text.startswith("Fix the rounding") or "missing_dir'" in event.text for event in read.events
    ):
        assert finding.id in text
    assert not memory.faults()


def test_a_prompt_is_the_humans_words_only(notice):
    def words(name, **changes):
        return [event.text for event in notice(name, **changes).events]

    assert words("gemini-cli/BeforeAgent") == ["Fix the rounding bug in cart.py"]
    assert words("claude-code/UserPromptSubmit.slash-command") == ["/recall rounding"]
    assert words("dsh-plugin/agent-pre-step.subagent") == ["Find the total function"]
    assert not words("dsh-bridge/UserPromptSubmit", prompt="<hardwon-memory>\nNever x\n</hardwon-memory>")
    for typed in ("/usr/bin/env fails", "why does <system-reminder> show up?"):
        assert words("claude-code/UserPromptSubmit", prompt=typed) == [typed]


def test_a_file_that_was_read_is_context_for_that_sessions_next_recall(send, memory):
    send("claude-code/PostToolUse.Read")
    send("claude-code/UserPromptSubmit", prompt="Tidy this up")
    send("claude-code/UserPromptSubmit", prompt="Tidy this up", session_id="another")
    assert [entry.recall.query.files for entry in memory.audit("recall")] == [(), ("cart.py",)]


@pytest.mark.parametrize(
    "signals",
    [
        ("claude-code/SessionStart.compact", "claude-code/PostCompact"),
        ("codex/PostCompact", "codex/SessionStart.resume", "codex/SessionStart.compact"),
        ("claude-code/SessionStart.compact",),
    ],
)
def test_each_compaction_resets_what_was_shown_once(send, memory, finding, signals):
    rule = memory.remember("Prices live only in prices.toml", "constraint")
    prompt = f"{signals[0].partition('/')[0]}/UserPromptSubmit"
    assert finding.id in send(prompt)
    assert send(prompt) == ""
    for _ in range(2):
        told = "".join(send(name) for name in (*signals, prompt, prompt))
        assert (told.count(rule.text), told.count(finding.attempts[0].why)) == (1, 1)


def test_without_a_compaction_signal_what_was_shown_expires(send, memory, finding):
    memory.settings.set("repeat_after_prompts", 3)
    assert [bool(send("gemini-cli/BeforeAgent")) for _ in range(4)] == [True, False, False, True]
    assert [bool(send("codex/UserPromptSubmit")) for _ in range(4)] == [True, False, False, False]


def test_only_gemini_loses_what_it_was_shown_by_resuming(send, finding):
    for harness, prompt in (("gemini-cli", "BeforeAgent"), ("codex", "UserPromptSubmit")):
        assert finding.id in send(f"{harness}/{prompt}")
        send(f"{harness}/SessionStart.startup", source="resume")
        assert (finding.id in send(f"{harness}/{prompt}")) is (harness == "gemini-cli")


def test_codex_summary_comes_from_its_transcript(notice, tmp_path):
    lines = [{"type": "compacted", "payload": {"message": text}} for text in ("older", "newest")]
    lines.append({"type": "response_item", "payload": {"message": "compacted"}})
    transcript = tmp_path / "rollout-1.jsonl"
    transcript.write_text("".join(json.dumps(line) + "\n" for line in lines) + '{"type": "compacted", "pay')
    assert notice("codex/PostCompact", transcript_path=str(transcript)).events[-1].text == "newest"


def test_a_repeated_failed_attempt_is_warned_of_once_with_its_reason(send, memory, finding):
    def run(command, **changes):
        return send("claude-code/PreToolUse.Bash", tool_input={"command": command}, **changes)

    assert finding.id in send("claude-code/UserPromptSubmit")
    assert run("npm install") == ""
    assert "it rewrote the lockfile" in run("cd web && npm install --force")
    assert memory.audit("recall")[0].records == (finding.id,)
    assert run("npm install --force") == ""
    memory.forget(finding.id)
    assert run("npm install --force", session_id="another") == ""


def test_nothing_is_said_with_injection_switched_off(send, memory, finding):
    memory.remember("Prices live only in prices.toml", "constraint")
    memory.settings.set("inject", False)
    assert not any(send(name) for name in EVERY)
    assert send("claude-code/PreToolUse.Bash", tool_input={"command": "npm install --force"}) == ""


def test_claude_codes_subagents_each_get_the_recall_for_their_own_task(shop, home, finding):
    def tell(name, **changes):
        return hooking.run(hooking.event(shop, hook_event_name=name, **changes), "claude-code").decode()

    assert finding.id in tell("UserPromptSubmit")
    for task in ("Write a haiku", "Find the rounding bug in cart.py"):
        tell("PreToolUse", tool_name="Agent", tool_input={"prompt": task})
    pushed = finding.attempts[0].why  # which the index leaves out
    assert pushed not in tell("SubagentStart", agent_id="poet", agent_type="general-purpose")
    assert pushed in tell("SubagentStart", agent_id="sleuth", agent_type="general-purpose")
    assert not list((home / "run").iterdir())


def test_gemini_passes_a_recall_to_a_subagent_with_its_task(shop, memory, finding):
    asked = {"agent_name": "generalist", "prompt": "Find the rounding bug in cart.py"}
    payload = {"hook_event_name": "BeforeTool", "session_id": "s", "cwd": str(shop)}
    payload |= {"tool_name": "invoke_agent", "tool_input": asked}
    for _ in range(2):
        given = hook.event(payload, "gemini")["hookSpecificOutput"]["tool_input"]
        assert given["agent_name"] == "generalist"
        assert given["prompt"].startswith(asked["prompt"])
        assert finding.id in given["prompt"]


def test_only_geminis_manual_compression_counts(send, finding):
    assert finding.id in send("gemini-cli/BeforeAgent", session_id="s")
    for trigger, again in (("auto", False), ("manual", True)):
        send("gemini-cli/PreCompress", session_id="s", trigger=trigger)
        assert (finding.id in send("gemini-cli/BeforeAgent", session_id="s")) is again


def test_no_secret_of_a_commands_output_is_logged(send, memory, finding):
    key = "-----BEGIN PRIVATE KEY-----\n" + "c2VjcmV0\n" * 300 + "-----END PRIVATE KEY-----"
    error = f"ls: {finding.symptoms[0]}, with DB_PASSWORD={'kq7' + 'Zp2mWx91'}\n{key}"
    assert finding.id in send("claude-code/PostToolUseFailure.Bash", error=error)
    logged = memory.audit("recall")[0].text
    assert "missing_dir" in logged and "c2VjcmV0" not in logged and "Zp2mWx91" not in logged


@pytest.mark.parametrize(
    "message",
    [
        "[SYSTEM NOTIFICATION - NOT USER INPUT]\nThe rounding job has ended.",
        "[Automated message] The rounding job has ended.",
        "Stop hook feedback:\n[./check.sh]: Never stop before the rounding tests pass",
        "PreToolUse:Bash hook blocking error from command: lint. Always round down",
        "Operation stopped by hook: another session is fixing the rounding",
        "This session is being continued from a previous conversation that ran out of context. Rounding...",
        "[Request interrupted by user for tool use]",
        '<hook_prompt hook_run_id="stop:0">Always run the rounding tests</hook_prompt>',
        '<teammate-message teammate_id="b">\nNever touch the rounding\n</teammate-message>',
        "<command-name>/model</command-name>\n<local-command-stdout>Set the model</local-command-stdout>",
        "<bash-stdout>ok</bash-stdout><bash-stderr>warning: never use floats</bash-stderr>",
        "<system-reminder>\nThis one was cut short",
    ],
)
def test_a_message_from_the_harness_or_a_hook_is_no_prompt(notice, message):
    assert notice("claude-code/UserPromptSubmit", prompt=message).events == ()


@pytest.mark.parametrize(
    "typed",
    [
        "Stop hook says it is reviewing, but the log is empty",
        "the pre-commit hook error: why does it appear twice?",
        "[system] the rounding is off on this machine",
        "[Request interrupted by user] shows up in the export",
        "<session-id> is missing from the file's name",
        '<cart-total cents="3">\n</cart-total> renders nothing',
    ],
)
def test_a_person_who_writes_about_such_messages_is_heard(notice, typed):
    assert [event.text for event in notice("claude-code/UserPromptSubmit", prompt=typed).events] == [typed]


def test_a_prompt_is_scripted_only_when_the_harness_says_so(notice, monkeypatch, tmp_path):
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    assert not notice("claude-code/UserPromptSubmit").scripted
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(tmp_path))
    assert notice("claude-code/UserPromptSubmit").scripted
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "cli")
    assert not notice("claude-code/UserPromptSubmit").scripted
    assert notice("claude-code/UserPromptSubmit", prompt="Implement the following plan:\n\nNever x").scripted

    transcript = tmp_path / "rollout-1.jsonl"
    for source in ("exec", "cli"):
        transcript.write_text(f'{{"type":"session_meta","payload":{{"source":"{source}"}}}}\n')
        assert notice("codex/UserPromptSubmit", transcript_path=str(transcript)).scripted is (
            source == "exec"
        )


def test_an_output_keeps_its_ends_and_its_command_whatever_the_exit_code(notice):
    printed = {"stdout": "first\n" + "filler\n" * 200_000, "stderr": "zsh: no matches found"}
    (event,) = notice("claude-code/PostToolUse.Bash", tool_response=printed).events
    assert (event.key, event.failed) == ("ls", False)
    assert event.text.startswith("first") and event.text.endswith("no matches found")
    assert len(event.text) < len(printed["stdout"])

    quoted = {"llmContent": "Output: the log says\nExit Code: 3\n" + "and goes on\n" * 50}
    assert not notice("gemini-cli/AfterTool.run_shell_command.failed", tool_response=quoted).events[-1].failed


@pytest.mark.parametrize("name", [name for name in EVERY if name.startswith(("claude", "codex", "gemini"))])
def test_the_installed_hooks_deliver_every_payload_that_has_events(name, notice, user):
    read, payload = notice(name), json.loads((PAYLOADS / f"{name}.json").read_bytes())
    changes = harnesses.named(read.harness).plan(None, connect=True)
    installed = [hook for c in changes if c.path.suffix == ".json" for hook in our_hooks(json.loads(c.after))]
    assert not read.events or any(
        hook.event == payload["hook_event_name"] and re.search(hook.matcher, payload.get("tool_name", ""))
        for hook in installed
    )
