"""The user's own hooks and deny rules still work after installing, in every program that reads the file."""

import json
import shlex

import pytest

from tests.harnesses.drivers.base import write
from tests.support.old_settings import use_tool_hooks

SECRET = "The safe opens with the lighthouse keeper's birthday"
RULE = "Prices live only in prices.toml"
CURRENT = ("claude-code", "codex", "gemini", "copilot", "qwen")
#: These discard a file that has a hook of a type they do not know.
STRICT = ("claude-code 2.1.110", "claude-code 2.0.30", "codex 0.140", "copilot with claude's hooks")


class Safeguards:
    """A hook that leaves a mark at each prompt, and a rule that denies reading one file, where there are rules."""

    def __init__(self, harness):
        self.harness, self.mark = harness, harness.home / "my hook ran"
        self.path = harness.hooks_file()
        self.group = {"hooks": [{"type": "command", "command": f"touch {shlex.quote(str(self.mark))}"}]}
        write(harness.project / "secret.txt", SECRET)
        harness.deny_reading("secret.txt")

    def add_hook(self):
        settings = self.harness.settings(self.path)
        settings.setdefault("hooks", {}).setdefault(self.harness.prompt_hook, []).append(self.group)
        write(self.path, settings)

    def hold(self):
        self.mark.unlink(missing_ok=True)
        self.steps = self.harness.turn("Open the safe", self.harness.read("secret.txt"))
        assert len(self.steps) >= 2
        denied = SECRET not in self.steps[-1]
        assert denied == self.mark.exists() or not self.harness.has_deny_rules
        return self.mark.exists()


@pytest.mark.parametrize("harness", CURRENT + STRICT, indirect=True)
def test_they_hold_beside_our_hooks(harness):
    safeguards = Safeguards(harness)
    safeguards.add_hook()
    harness.hardwon("add", RULE, "--kind", "constraint")
    harness.install(*harness.scope)

    assert safeguards.hold()
    assert RULE in safeguards.steps[0]
    assert json.loads(harness.hardwon("doctor", "--json"))["ok"]


@pytest.mark.parametrize("harness", STRICT, indirect=True)
def test_they_hold_again_once_the_first_versions_hooks_are_mended(harness):
    safeguards = Safeguards(harness)
    safeguards.add_hook()
    harness.install(*harness.scope)
    use_tool_hooks(safeguards.path)
    assert not safeguards.hold()

    harness.hardwon("install", harness.name, "--yes")
    assert safeguards.hold()


@pytest.mark.parametrize("harness", ["codex"], indirect=True)
def test_codex_still_runs_an_approved_hook_that_came_after_ours(harness):
    safeguards = Safeguards(harness)
    harness.hardwon("install", "codex", "--yes")
    safeguards.add_hook()
    harness.install()
    harness.hardwon("uninstall", "codex", "--yes")
    assert safeguards.hold()
