import json
import os
import shlex
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from hardwon.agents import harnesses, install
from hardwon.agents.config import entries, jsonc
from hardwon.agents.round_trips import check_connections
from hardwon.errors import HardwonError
from tests.support.old_settings import use_tool_hooks

THEIR_HOOKS = [
    {"hooks": [{"type": "command", "command": command}]} for command in ("lint.sh", "log-hardwon-hook")
]
CLAUDE = json.dumps(
    {"hooks": {"UserPromptSubmit": THEIR_HOOKS}, "permissions": {"allow": ["Read"]}}, indent=4
)
GEMINI = """\
// my settings
{
\t"url": "http://example.test/*x*/", /* why */
\t"hooks": {
\t\t"BeforeAgent": [
\t\t\t{"hooks": [{"type": "command", "command": "lint.sh"}]} // keep
\t\t]
\t},
\t"name": "José" // last
}
"""
CODEX = (
    '# mine\nmodel = "x"  # fast\n\n[mcp_servers.docs]\ncommand = "docs"\n\n# looks\n[tui]\ntheme = "dark"\n'
)
DSH = "# mine\n-   id: tools   # wide\n    disabled: !!js process.env.OFF\n# the end\n"
EXISTING = [
    ("claude-code", ".claude/settings.json", CLAUDE),
    (
        "claude-code",
        ".claude.json",
        '{\n  "mcpServers": {\n    "docs": {"command": "docs"}\n  },\n  "n": 1.50\n}',
    ),
    ("gemini", ".gemini/settings.json", GEMINI),
    ("codex", ".codex/config.toml", CODEX),
    ("codex", ".codex/config.toml", 'model = "x"\n'),
    ("codex", ".codex/config.toml", 'mcp_servers = {docs = {command = "docs"}}\n'),
    ("codex", ".codex/config.toml", 'mcp_servers.docs.command = "docs"\nmodel = "x"\n'),
    (
        "codex",
        ".codex/config.toml",
        '[mcp_servers.a]\ncommand = "a"\n[tui]\n[mcp_servers.b]\ncommand = "b"\n',
    ),
    ("dsh", ".dsh/cordis.patch.yml", DSH),
    ("dsh", ".dsh/cordis.patch.yml", "# nothing yet\n[]\n"),
    ("dsh", ".dsh/cordis.patch.yml", '[\n {"id": "a", "config": {}}\n]'),
    ("dsh", ".dsh/cordis.patch.yml", "---\n  - id: a\n"),
    ("gemini", ".gemini/settings.json", '{"hooks":{"BeforeAgent":[{"hooks":[]}]},"a":1}\n'),
    ("qwen", ".qwen/settings.json", GEMINI.replace("BeforeAgent", "UserPromptSubmit")),
    (
        "copilot",
        ".copilot/mcp-config.json",
        '{\n  // mine\n  "mcpServers": {"docs": {"command": "docs"}}\n}\n',
    ),
    (
        "cursor",
        ".cursor/hooks.json",
        '{"version": 1, "hooks": {"preToolUse": [{"command": "./audit.sh"}]}}\n',
    ),
]


def apply(name, *, connect, project=None):
    if project:
        project.mkdir(exist_ok=True)
    setup = install.Setup([name], project, connect=connect)
    setup.apply()
    if setup.refusals:
        raise HardwonError(*setup.refusals)
    return setup.changes


def put(path, data):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "windows"]
)
@pytest.mark.parametrize(("name", "file", "text"), EXISTING)
def test_installing_twice_and_uninstalling_gives_back_the_same_bytes(user, name, file, text, saved):
    put(user / file, saved(text))
    before = files(user)

    assert apply(name, connect=True)
    connection = harnesses.named(name).inspect(None)
    assert connection.server or connection.child
    assert not apply(name, connect=True)

    apply(name, connect=False)
    assert files(user) == before
    assert harnesses.named(name).inspect(None) is None


def test_other_settings_mean_the_same_while_ours_are_there(user):
    paths = [put(user / file, text) for _, file, text in (EXISTING[0], EXISTING[2], EXISTING[3], EXISTING[8])]
    for name in harnesses.NAMES:
        apply(name, connect=True)
    claude, gemini, codex, dsh = (path.read_text(encoding="utf-8") for path in paths)

    assert json.loads(claude)["hooks"]["UserPromptSubmit"][:-1] == THEIR_HOOKS
    assert jsonc.loads(gemini)["url"] == "http://example.test/*x*/"
    assert all(comment in gemini for comment in ("// my settings", "/* why */", "// keep", "// last"))
    assert set(tomllib.loads(codex)["mcp_servers"]) == {"docs", "hardwon"}
    assert tomllib.loads(codex)["tui"] == {"theme": "dark"}
    assert dsh.startswith(DSH)
    assert YAML().load(dsh)[1]["insert"][0]["id"] == "hardwon"


@pytest.mark.parametrize(
    ("name", "file", "added"),
    [
        ("dsh", ".dsh/cordis.patch.yml", "# added later\n- id: other\n"),
        ("codex", ".codex/config.toml", '# added later\n[tui]\ntheme = "dark"\n'),
    ],
)
def test_what_the_user_wrote_below_ours_survives_uninstalling(user, name, file, added):
    apply(name, connect=True)
    put(user / file, (user / file).read_text() + added)
    apply(name, connect=False)
    assert (user / file).read_text() == added


def test_our_handler_is_taken_out_of_a_group_the_user_merged_it_into(user):
    merged = {
        "hooks": [
            *THEIR_HOOKS[0]["hooks"],
            {"type": "command", "command": "'/old place/hardwon-hook' gemini"},
        ]
    }
    path = put(user / ".gemini/settings.json", json.dumps({"hooks": {"BeforeAgent": [merged]}}))
    apply("gemini", connect=True)
    assert "old place" not in path.read_text()
    apply("gemini", connect=False)
    assert json.loads(path.read_text()) == {"hooks": {"BeforeAgent": THEIR_HOOKS[:1]}}


@pytest.mark.parametrize(
    ("name", "file", "data"),
    [
        ("claude-code", ".claude.json", '{"mcpServers": {'),
        ("claude-code", ".claude/settings.json", '{"hooks": []}'),
        ("gemini", ".gemini/settings.json", "[1]"),
        ("gemini", ".gemini/settings.json", "{}".encode("utf-16")),
        ("codex", ".codex/config.toml", "model = "),
        ("codex", ".codex/config.toml", "mcp_servers = 3"),
        ("dsh", ".dsh/cordis.patch.yml", "- id: [a"),
        ("dsh", ".dsh/cordis.patch.yml", "id: a"),
    ],
)
def test_a_file_that_cannot_be_read_stops_every_change(user, name, file, data):
    path = put(user / file, data)
    before = files(user)
    with pytest.raises(HardwonError, match="left alone") as refusal:
        apply(name, connect=True)
    assert str(path) in str(refusal.value)
    assert files(user) == before


@pytest.mark.parametrize("name", [name for name in harnesses.NAMES if name != "dsh"])
def test_a_project_is_connected_without_touching_the_users_settings(user, tmp_path, name):
    project = tmp_path / "shop"
    apply(name, connect=True, project=project)
    assert harnesses.named(name).inspect(project).server
    assert not files(user)
    apply(name, connect=False, project=project)
    assert not files(project)


def test_dsh_serves_the_projects_it_was_installed_for(user, tmp_path):
    shop, blog = tmp_path / "shop", tmp_path / "blog"
    for project in (shop, blog):
        apply("dsh", connect=True, project=project)
    apply("dsh", connect=False, project=shop)
    assert [bool(harnesses.named("dsh").inspect(place)) for place in (shop, blog, None)] == [
        False,
        True,
        False,
    ]


@pytest.mark.skipif(os.name == "nt", reason="links and modes")
def test_a_linked_file_stays_linked_and_keeps_its_mode(user):
    real = put(user / "dotfiles/gemini.json", "{}")
    real.chmod(0o640)
    (user / ".gemini").mkdir()
    (user / ".gemini/settings.json").symlink_to(real)
    apply("gemini", connect=True)
    assert "hardwon-mcp" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o640
    apply("gemini", connect=False)
    assert json.loads(real.read_text()) == {}


def test_a_program_path_with_spaces_and_quotes_stays_one_word(user, monkeypatch):
    monkeypatch.setattr(entries, "program", lambda name: f"/Jo's tools/bin/{name}")
    apply("claude-code", connect=True)
    hook = harnesses.named("claude-code").inspect(None).hooks[0]
    assert shlex.split(hook) == ["/Jo's tools/bin/hardwon-hook", "claude-code"]


VALUES = st.recursive(
    st.none() | st.integers(2, 4) | st.sampled_from(["a", "//", '"/*']),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(VALUES, VALUES, st.sampled_from(["\n", " // note, ]\n", " /* } */ "]))
def test_rewritten_json_holds_the_new_value_whatever_its_comments(old, new, line_end):
    text = json.dumps({"a": old}, indent=1).replace("\n", line_end)
    assert jsonc.loads(jsonc.rewritten(text, {"a": new})) == {"a": new}


@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini"])
def test_every_hook_is_a_plain_command(user, name):
    apply(name, connect=True)
    documents = [json.loads(data) for path, data in files(user).items() if path.suffix == ".json"]
    assert {hook.handler["type"] for found in documents for hook in entries.our_hooks(found)} == {"command"}


@pytest.mark.parametrize("connect", [True, False], ids=["install", "uninstall"])
@pytest.mark.parametrize(
    ("name", "file"), [("claude-code", ".claude/settings.local.json"), ("codex", ".codex/hooks.json")]
)
def test_tool_hooks_are_mended_in_every_known_project(
    user, shop, memory, tmp_path, monkeypatch, name, file, connect
):
    apply(name, connect=True, project=shop)
    settings = json.loads((shop / file).read_text())
    settings["hooks"]["UserPromptSubmit"] += THEIR_HOOKS
    put(shop / file, json.dumps(settings))
    use_tool_hooks(shop / file)
    monkeypatch.chdir(user)
    (check,) = [check for check in check_connections(user) if not check.ok]
    assert str(shop / file) in check.detail and f"hardwon install {name}" in check.detail

    apply(name, connect=connect)
    assert json.loads((shop / file).read_text()) == settings


def test_no_hook_of_the_users_changes_its_position_in_codex(user):
    apply("codex", connect=True)
    settings = json.loads((path := user / ".codex/hooks.json").read_text())
    settings["hooks"]["UserPromptSubmit"] += THEIR_HOOKS
    put(path, json.dumps(settings))
    apply("codex", connect=False)
    assert json.loads(path.read_text()) == {"hooks": {"UserPromptSubmit": [{"hooks": []}, *THEIR_HOOKS]}}


@pytest.mark.skipif(os.name == "nt", reason="links and modes")
def test_an_old_claude_code_is_given_no_event_that_it_does_not_know(user, tmp_path, monkeypatch):
    apply("claude-code", connect=True)
    put(tmp_path / "versions/2.1.50", "").chmod(0o700)
    (tmp_path / "claude").symlink_to(tmp_path / "versions/2.1.50")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert harnesses.named("claude-code").inspect(None).unsafe

    apply("claude-code", connect=True)
    events = json.loads((user / ".claude/settings.json").read_text())["hooks"]
    assert "PostCompact" not in events and "SubagentStart" in events
    assert not harnesses.named("claude-code").inspect(None).problems


@pytest.mark.parametrize(
    ("name", "file", "text", "off"),
    [
        ("claude-code", "~/.claude/settings.json", '{"disableAllHooks": true}', True),
        ("claude-code", ".claude/settings.json", '{"disableAllHooks": true}', True),
        ("claude-code", ".claude/settings.local.json", '{"disableAllHooks": false}', False),
        ("codex", "~/.codex/config.toml", "[features]\nhooks = false\n", True),
        ("codex", ".codex/config.toml", "features.codex_hooks = false\n", True),
        ("codex", "~/.codex/config.toml", "[features]\nhooks = true\n", False),
        ("gemini", "~/.gemini/settings.json", '{"hooksConfig": {"enabled": false}}', True),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"disabled": ["hardwon"]}}', True),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"disabled": ["lint"]}}', False),
        ("dsh", "~/.dsh/cordis.patch.yml", "- {id: hardwon, disabled: true}\n", True),
        ("dsh", "~/.dsh/cordis.patch.yml", "- {id: tools, disabled: true}\n", False),
    ],
)
def test_hooks_that_are_switched_off_are_a_problem(user, shop, name, file, text, off):
    path = put(shop / os.path.expanduser(file), text)
    apply(name, connect=True)
    problems = install.connection(harnesses.named(name), None, shop).problems
    assert any(os.path.normpath(path) in problem for problem in problems) is off


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ('"$TOOLS"/hardwon-hook', ""),
        ("echo Welcome; $TOOLS/hardwon-hook", "not JSON"),
        ("/gone/hardwon-hook", "/gone"),
    ],
)
def test_doctor_runs_each_events_hook_in_a_shell(user, shop, monkeypatch, command, cause):
    monkeypatch.setenv("TOOLS", os.path.dirname(entries.program("hardwon-hook")))
    apply("claude-code", connect=True)
    settings = json.loads((path := user / ".claude/settings.json").read_text())
    settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"] = command
    put(path, json.dumps(settings))
    (check,) = [check for check in check_connections(shop) if check.name == "Claude Code"]
    assert check.ok is (not cause) and cause in check.detail
