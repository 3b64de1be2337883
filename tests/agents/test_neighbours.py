"""Guards hold where a call works or writes, also if its session is in another folder."""

import json

import pytest

from hardwon.project.places import Places
from tests.support.hooking import event, run


@pytest.fixture
def blog(tmp_path, shop, memory):
    triggers = [{"path": "db/prices/**"}, {"command": "git push --force"}]
    memory.remember("Prices are generated", "constraint", triggers=triggers, guard="block")
    (shop / ".hardwon").mkdir(exist_ok=True)
    (folder := tmp_path / "blog").mkdir()
    return folder


def denied(cwd, harness, tool, arguments, **fields):
    fields = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments} | fields
    return "deny" in json.dumps(json.loads(run(event(cwd, **fields), harness) or "{}"))


def test_another_projects_guards_hold_for_what_is_done_in_it(shop, blog):
    """The first call leaves the note that lets later ones take the shortcut."""
    assert not denied(blog, "claude-code", "Bash", {"command": f"git push --force > {shop.as_posix()}/log"})
    assert denied(blog, "claude-code", "Write", {"file_path": str(shop / "db/prices/a.sql")})
    assert denied(blog, "codex", "Bash", {"command": "cd ../shop && rm db/prices/a.sql"})
    assert denied(blog, "opencode", "bash", {"command": "git push --force", "workdir": str(shop)})
    assert not denied(blog, "claude-code", "Write", {"file_path": str(blog / "db/prices/a.sql")})


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cd ../shop && git push --force", True),
        ("git -C ../shop push --force", True),
        ("git push --force && cd ../shop && make", False),
        ("cd ../shop && ls && cd - && git push --force", False),
        ("cd ../shop && cd /tmp && cd - && git push --force", True),
        ("pushd ../shop; ls; popd; git push --force", False),
        ("(cd ../shop; make); git push --force", False),
        ("cd ../shop && make && cd ../blog && git push --force", False),
    ],
)
def test_they_hold_for_the_commands_that_a_cd_takes_there(blog, line, expected):
    assert denied(blog, "claude-code", "Bash", {"command": line}) is expected


def test_writing_in_an_unknown_project_does_not_register_it(home, tmp_path, shop, blog):
    (tmp_path / "stranger/.hardwon").mkdir(parents=True)
    assert not denied(shop, "claude-code", "Write", {"file_path": str(tmp_path / "stranger/a")})
    assert [project.root for project in Places(home).all()] == [shop]


def test_cursor_is_guarded_in_every_root_and_working_directory(shop, blog):
    cursor = {"hook_event_name": "preToolUse", "workspace_roots": [str(blog), str(shop)]}
    removal = {"command": "rm prices/a.sql", "working_directory": str(shop / "db")}
    for cwd in (shop, blog):
        assert denied(cwd, "cursor", "Shell", removal, **cursor)
    (shop / ".hardwon").rmdir()
    assert denied(blog, "cursor", "Write", {"file_path": str(shop / "db/prices/a.sql")}, **cursor)
