"""What all commands share: the help, the reference, tables, completion and what a start loads."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from hardwon_tui.cli.output import table
from hardwon_tui.cli.root import FAMILIES, FIRST
from tests import command_reference
from tests.support.commands import hardwon, program


def test_the_reference_is_current():
    written = command_reference.PAGE.read_text("utf-8")
    assert written == command_reference.page(), "Run `python -m tests.command_reference`."


def test_the_help_opens_with_six_commands_and_lists_each_once(shop):
    listed = re.findall(r"^  ([a-z][a-z-]+)(?:  |$)", hardwon(shop, "--help").stdout, re.MULTILINE)
    assert listed[:6] == list(FIRST)
    assert sorted(listed) == sorted(name for names in FAMILIES.values() for name in names)


@pytest.mark.parametrize("command", ["edit", "review", "export"])
def test_a_commands_help_names_no_types(shop, command):
    shown = hardwon(shop, command, "-h").stdout
    assert "--json" in shown
    assert not re.search(r"<\w+>|BOOL|INTEGER|x>=|Sentinel", shown)


def test_a_mistake_exits_with_2_and_names_the_nearest_command(shop):
    done = hardwon(shop, "serch")
    assert (done.returncode, done.stdout) == (2, "")
    assert "'search'" in done.stderr


def test_plain_output_loads_nothing_heavy(shop, memory):
    note = memory.remember("Use pnpm")
    for args in (["--help"], ["list"], ["show", note.id], ["search", "--type", "history", "pnpm"]):
        done = hardwon(shop, *args, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
        loaded = set(re.findall(r"\| +(\w+)", done.stderr))
        assert "click" in loaded
        assert not loaded & {"rich", "textual", "pydantic", "numpy"}


@pytest.mark.parametrize(
    ("columns", "last_row"),
    [(80, "连接池  [b]bold[/b] and a long tail"), (20, "连接池  [b]bold[/b]…")],
)
def test_a_table_fits_the_terminal_in_cells(monkeypatch, capsys, columns, last_row):
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    table(("ID", "TEXT"), [("a", "two\nlines"), ("连接池", "[b]bold[/b] and a long tail")])
    assert capsys.readouterr().out.splitlines()[1:] == ["a       two lines", last_row]


@pytest.mark.skipif(os.name == "nt" or not shutil.which("bash"), reason="needs bash")
def test_installed_completion_works_and_leaves_the_profile_as_it_was(shop, tmp_path):
    profile, own = tmp_path / "it's me" / ".bashrc", b"# caf\xe9\nalias l=ls"
    profile.parent.mkdir()
    profile.write_bytes(own)
    path = os.pathsep.join([os.path.dirname(program("hardwon")), os.environ["PATH"]])
    env = os.environ | {"HOME": str(profile.parent), "PATH": path}
    for _ in range(2):
        assert hardwon(shop, "--install-completion", "bash", env=env).returncode == 0
    assert profile.read_bytes().startswith(own + b"\n")
    assert profile.read_bytes().count(b"hardwon.sh") == 1
    tab = "COMP_WORDS=(hardwon state up); COMP_CWORD=2; _hardwon_completion hardwon; echo ${COMPREPLY[@]}"
    done = subprocess.run(["bash", "-c", f". ~/.bashrc; {tab}"], env=env, capture_output=True, text=True)
    assert done.stdout == "update\n"


def test_an_unknown_shell_is_refused(shop):
    done = hardwon(shop, "--show-completion", "csh")
    assert (done.returncode, done.stdout) == (1, "")
    assert "bash" in done.stderr


@pytest.mark.skipif(os.name == "nt" or not shutil.which("bash"), reason="needs bash")
def test_completion_is_for_the_shell_that_asks_unless_one_is_named(shop):
    asking = ["bash", "-c", '"$0" --show-completion; true', program("hardwon")]
    done = subprocess.run(asking, capture_output=True, text=True)
    assert done.stdout == hardwon(shop, "--show-completion", "bash").stdout != ""


@pytest.mark.skipif(os.name == "nt", reason="PowerShell's stand-in is a shell script")
def test_powershell_is_asked_for_its_profile_and_nothing_is_written_without_it(shop, tmp_path):
    env, profile = os.environ | {"PATH": str(tmp_path)}, tmp_path / "my profile.ps1"
    missing = hardwon(shop, "--install-completion", "pwsh", env=env)
    assert missing.returncode == 1 and "pwsh is not installed" in missing.stderr
    assert not list(Path.home().iterdir())
    (tmp_path / "pwsh").write_text(f"#!/bin/sh\necho '{profile}'\n")
    (tmp_path / "pwsh").chmod(0o755)
    assert hardwon(shop, "--install-completion", "pwsh", env=env).returncode == 0
    assert "hardwon.ps1" in profile.read_text()


def test_a_groups_help_lists_its_commands(shop):
    assert re.search(r"restore +Bring back an earlier revision", hardwon(shop, "state", "--help").stdout)
