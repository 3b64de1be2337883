"""The tutorial's commands run, and print what it says that they print."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.manual import ROOT

STEP = re.compile(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.M | re.S)
ID = re.compile(r"\b((?=[a-z]*\d)[a-z0-9]{10})\b")


def find(stated, output, ids):
    """Finds the stated lines in order, and adds to `ids` the real id that each of the page's stands for."""
    lines = iter(output.splitlines())
    for line in stated.splitlines():
        if line == "…":
            continue
        pattern = r"\s+".join(re.escape(word).replace("…", ".*") for word in line.split())
        pattern = ID.sub(lambda shown: f"({ids.get(shown[0], '[a-z0-9]{10}')})", pattern)
        found = next(filter(None, (re.fullmatch(pattern, real.strip()) for real in lines)), None)
        assert found, f"{line}\nis not in\n{output}"
        ids.update(zip(ID.findall(line), found.groups(), strict=True))


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
def test_a_new_user_can_follow_it(tmp_path):
    page = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    steps = STEP.findall(page)
    assert page.count("```text") == sum(bool(stated) for _, stated in steps) > 0

    (Path.home() / ".codex").mkdir()
    (Path.home() / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    env = {name: os.environ[name] for name in ("HOME", "HARDWON_HOME", "HARDWON_SEMANTIC", "HF_HOME")}
    env |= {"PATH": f"{Path(sys.executable).parent}:{os.defpath}", "HF_HUB_OFFLINE": "1", "PYTHONUTF8": "1"}
    folder, ids = tmp_path, {}
    for commands, stated in steps:
        script = ID.sub(lambda shown: ids[shown[0]], commands) + "echo; pwd"
        done = subprocess.run(
            ["sh", "-ec", script], cwd=folder, env=env, input="y\n", capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, (commands, done.stderr)
        find(stated, done.stdout, ids)
        folder = done.stdout.splitlines()[-1]
    assert "hardwon-hook" in (Path.home() / ".codex" / "hooks.json").read_text("utf-8")
