"""What the user made of the settings outlasts `install` and `uninstall`, and `doctor` sees it."""

import json
import os

import pytest

from hardwon.agents import harnesses
from hardwon.agents.config import entries
from hardwon.agents.round_trips import check_connections
from hardwon.errors import HardwonError
from tests.support.installing import problems, put, set_up
from tests.support.old_settings import use_tool_hooks

posix = pytest.mark.skipif(os.name == "nt", reason="links and a POSIX shell")


@pytest.mark.parametrize(
    ("name", "file", "ours", "theirs"),
    [
        ("qwen", ".qwen/settings.json", '"trust": true', '"trust": false'),
        ("gemini", ".gemini/settings.json", '"trust": true', '"timeout": 5'),
        ("copilot", ".copilot/mcp-config.json", '["*"]', '["memory_search"]'),
        ("codex", ".codex/config.toml", '"approve"', '"prompt"'),
        ("claude-code", ".claude/settings.json", '"mcp__hardwon"', '"mcp__hardwon__memory_search"'),
        ("cursor", ".cursor/mcp.json", '"cursor"]', '"cursor", "--project", "shop"]'),
        ("dsh", ".dsh/cordis.patch.yml", "      config:", "      disabled: true\n      config:"),
        ("copilot", ".copilot/hooks/00-hardwon.json", '"timeout": 30', '"timeout": 30, "env": {"A": "b"}'),
    ],
)
def test_what_the_user_narrowed_stays_when_hardwon_moves(user, monkeypatch, name, file, ours, theirs):
    set_up(name)
    text = (user / file).read_text()
    assert ours in text
    put(user / file, text.replace(ours, theirs))
    monkeypatch.setattr(entries, "program", lambda name: f"/moved/{name}")
    monkeypatch.setattr("sys.executable", "/moved/python")
    set_up(name)
    text = (user / file).read_text()
    assert "/moved/" in text and theirs in text and (ours in theirs or ours not in text)


@posix
@pytest.mark.parametrize(
    ("name", "file", "form"),
    [
        ("claude-code", ".claude/settings.json", "HARDWON_HOME='{}' "),
        ("gemini", ".gemini/settings.json", 'env A=b HARDWON_HOME="{}" '),
        ("cursor", ".cursor/hooks.json", "export HARDWON_HOME='{}'; "),
    ],
)
def test_a_hooks_variables_stay_and_doctor_keeps_out_of_that_home(user, shop, name, file, form):
    set_up(name)
    settings = json.loads((user / file).read_text())
    for hook in entries.our_hooks(settings):
        hook.handler["command"] = form.format(user / "my data") + hook.handler["command"]
    put(user / file, json.dumps({**settings, "hooks": dict(list(settings["hooks"].items())[1:])}))
    set_up(name)
    assert json.loads((user / file).read_text()) == settings
    assert all(check.ok for check in check_connections(shop))
    assert not (user / "my data").exists()


@pytest.mark.parametrize("connect", [True, False])
def test_the_home_folder_is_no_project(user, connect):
    with pytest.raises(HardwonError, match="is no project"):
        set_up("qwen", project=user, connect=connect)


@pytest.mark.parametrize("in_project", [False, True])
@pytest.mark.parametrize(
    ("listed", "off"),
    [
        (["-./extensions/hardwon.js", "+extensions/hardwon.js"], True),
        (["!hard*"], True),
        (["!**/*.js", "+extensions/hardwon.js"], False),
        (["-extensions/other.js", "extensions/hardwon.js"], False),
    ],
)
def test_doctor_sees_pis_exclusions(user, shop, in_project, listed, off):
    set_up("pi", project=(project := shop if in_project else None))
    put(
        (shop / ".pi" if project else user / ".pi/agent") / "settings.json",
        json.dumps({"extensions": listed}),
    )
    assert ("`extensions`" in problems("pi", shop, project)) is off


def test_doctor_names_what_keeps_copilots_hooks_from_working(user, shop):
    set_up("copilot")
    put(user / ".copilot/hooks/mine.json", '{"hooks": {"userPromptTransformed": [{"bash": "cat"}]}}')
    assert "only one answer" in problems("copilot", shop) and "discards" not in problems("copilot", shop)
    set_up("copilot")
    assert not problems("copilot", shop)
    path = user / ".copilot/hooks/00-hardwon.json"
    put(path, json.dumps(json.loads(path.read_text()) | {"disableAllHooks": True}))
    assert f"`disableAllHooks` in {path}" in problems("copilot", shop)


@posix
@pytest.mark.parametrize(("first", "last"), [("cursor", "claude-code"), ("claude-code", "cursor")])
def test_a_server_in_a_linked_file_goes_with_the_last_harness(user, shop, first, last):
    shared = put(shop / ".mcp.json", "{}")
    (shop / ".cursor").mkdir()
    (shop / ".cursor/mcp.json").symlink_to(shared)
    set_up(first, last, project=shop)
    assert harnesses.named(last).title in set_up(first, project=shop, connect=False)
    assert not problems(last, shop, shop) and not harnesses.named(first).inspect(shop).hooks
    set_up(last, project=shop, connect=False)
    assert shared.read_text() == "{}"


@pytest.mark.parametrize(
    ("name", "file", "text"),
    [
        ("gemini", ".gemini/settings.json", "{ }\n"),
        ("claude-code", ".claude.json", '{"mcpServers": {}}'),
        ("cursor", ".cursor/hooks.json", '{"version": 1, "hooks": {}}'),
        ("codex", ".codex/config.toml", ""),
        ("dsh", ".dsh/cordis.patch.yml", "[]\n"),
    ],
)
def test_uninstalling_removes_only_a_file_that_installing_made(user, name, file, text):
    path = put(user / file, text)
    for connect in (True, True, False):
        set_up(name, connect=connect)
    assert path.read_text() == text
    path.unlink()
    for connect in (True, False):
        set_up(name, connect=connect)
    assert not path.exists()


@posix
def test_hooks_that_ran_inside_the_server_keep_its_home(user):
    set_up("claude-code")
    use_tool_hooks(user / ".claude/settings.json")
    servers = json.loads((user / ".claude.json").read_text())
    servers["mcpServers"]["hardwon"]["env"] = {"HARDWON_HOME": "/my data"}
    put(user / ".claude.json", json.dumps(servers))
    set_up("claude-code")
    hooks = harnesses.named("claude-code").inspect(None).hooks
    assert {hook.startswith("HARDWON_HOME='/my data' ") for hook in hooks} == {True}
