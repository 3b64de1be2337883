"""The manual's examples run, its links lead somewhere, and it gives every setting."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from hardwon.model.settings import Settings
from tests.support.manual import PAGES, ROOT, blocks


@pytest.mark.parametrize("code", blocks("python.md", "python"), ids=lambda code: str(len(code)))
def test_a_python_example_runs(shop, code):
    done = subprocess.run([sys.executable, "-c", code], cwd=shop, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
def test_the_command_line_example_runs(shop):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["sh", "-ec", *blocks("python.md", "sh")], cwd=shop, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "clearing cookies" in done.stdout


def test_the_example_of_the_history_runs(shop, monkeypatch, capsys):
    monkeypatch.chdir(shop)
    exec(*blocks("learn.md", "python"), {})
    assert "no rule" in capsys.readouterr().out


def test_the_settings_example_is_valid(memory, home):
    (home / "settings.toml").write_text(*blocks("settings.md", "toml"), encoding="utf-8")
    assert memory.settings.current() != Settings()


def test_every_setting_is_documented_with_its_default():
    page = (ROOT / "docs" / "settings.md").read_text("utf-8")
    stated = {name: json.loads(value) for name, value in re.findall(r"^\| `(\w+)` \| `(.*?)`", page, re.M)}
    assert stated == json.loads(json.dumps(Settings()._asdict(), default=dict))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], (
                name
            )
