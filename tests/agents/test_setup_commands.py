"""`hardwon install`, `uninstall` and `doctor`, as a user runs them."""

import json

from hardwon import Memory, hook
from hardwon.agents.install import Setup
from tests.support.commands import hardwon


def checks(done):
    return {check["name"]: check for check in json.loads(done.stdout)["checks"]}


def test_install_finds_harnesses_shows_the_change_and_asks(user, shop, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "No harness was found" in hardwon(shop, "install").stderr
    for folder in (".codex", ".gemini"):
        (user / folder).mkdir()
    (user / ".gemini/settings.json").write_text("{broken")

    assert "+[mcp_servers.hardwon]" in hardwon(shop, "install", "--dry-run").stdout
    assert hardwon(shop, "install", "codex", stdin="n\n").returncode == 1
    assert not list((user / ".codex").iterdir())

    for variable, value in {"HARDWON_SEMANTIC": "1", "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": tmp_path}.items():
        monkeypatch.setenv(variable, str(value))
    done = hardwon(shop, "install", "--yes")
    assert all(said in done.stdout for said in ("Codex is connected", "/hooks", "hardwon model fetch"))
    assert done.returncode == 1
    assert "settings.json was left alone" in done.stderr

    assert "Codex is disconnected" in hardwon(shop, "uninstall", "codex", "--yes").stdout
    assert not list((user / ".codex").iterdir())


def test_doctor_runs_each_connection_and_names_what_is_wrong(user, shop, memory):
    Setup(["dsh", "claude-code", "codex", "gemini"], None, connect=True).apply()
    settings = user / ".gemini/settings.json"
    settings.write_text(settings.read_text().replace("hardwon-mcp", "moved-away"))
    hook.recall("anything", cwd=shop / "missing")

    done = hardwon(shop, "doctor", "--json")
    found = checks(done)
    assert done.returncode == 1
    assert [name for name, check in found.items() if not check["ok"]] == ["Codex", "Gemini CLI"]
    assert "/hooks" in found["Codex"]["detail"]
    assert "server failed" in found["Gemini CLI"]["detail"]
    assert "recalled a test record" in found["Claude Code"]["detail"]
    assert "not a folder" in json.loads(done.stdout)["faults"][0]["cause"]
    assert not memory.audit()


def test_doctor_repairs_a_damaged_store(user, shop, memory, finding):
    memory.close()
    memory.workspace.local.database.path.write_bytes(b"garbage" * 1000)
    assert "FAILED" in hardwon(shop, "doctor").stdout
    assert hardwon(shop, "doctor", "--repair").returncode == 0
    with Memory.open(shop) as repaired:
        assert repaired.get(finding.id).problem == finding.problem
