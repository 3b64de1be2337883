import json
import subprocess
import tomllib

import pytest

from hardwon.continuity.rule_wording import lasting_rules
from hardwon.model.continuity import USER_RULE
from tests.continuity.conftest import DATA
from tests.support.commands import program


@pytest.mark.parametrize(("name", "least_found"), [("rules", 33), ("more-rules", 28)])
def test_no_rule_is_invented_and_most_are_found(continuity, name, least_found):
    prompts = tomllib.loads((DATA / f"{name}.toml").read_text("utf-8"))
    assert [prompt for prompt in prompts["others"] if continuity.capture_rules(prompt)] == []
    assert sum(bool(continuity.capture_rules(prompt)) for prompt in prompts["rules"]) >= least_found


@pytest.mark.parametrize(
    ("prompt", "rules"),
    [
        ("Fix the rounding, but never modify prices.toml", ["never modify prices.toml"]),
        (
            "Rules:\r\n1. Never commit to main\r\n2. Always write tests",
            ["Never commit to main", "Always write tests"],
        ),
        ("先修这个 bug，以后不要改生成的代码。", ["以后不要改生成的代码。"]),
        (
            "Never use sleep in tests. Here is the log:\nAlways use -v for more.",
            ["Never use sleep in tests."],
        ),
        ("Never use sleep in tests.\n```\n" + "log line\n" * 2000 + "```", ["Never use sleep in tests."]),
        ("Never use sleep in tests.\n" + "Some pasted prose goes on. " * 100, []),
        ("<hardwon-memory>\nNever edit the price table.\n</hardwon-memory>", []),
    ],
    ids=range(7),
)
def test_only_the_rule_is_kept(prompt, rules):
    assert lasting_rules(prompt) == rules


def test_a_rule_typed_in_one_session_stands_in_the_next(memory, repo):
    def prompt(text, session):
        event = {
            "hook_event_name": "UserPromptSubmit",
            "prompt": text,
            "session_id": session,
            "cwd": str(repo),
        }
        return subprocess.run(
            [program("hardwon-hook")], input=json.dumps(event).encode(), capture_output=True
        ).stdout

    assert prompt("Never edit cart.py by hand", "one") == b""
    assert b"Never edit cart.py by hand" in prompt("write a haiku", "two")
    (rule,) = memory.get_many(memory.browse())
    assert (rule.standing, rule.files, rule.origin.source) == (True, ("cart.py",), USER_RULE)


def test_a_forgotten_rule_stays_forgotten_and_the_switch_is_obeyed(memory, continuity):
    (rule,) = continuity.capture_rules("From now on use pnpm")
    memory.forget(rule.id)
    assert continuity.capture_rules("from now on use pnpm.") == []
    memory.settings.set("capture_rules", False)
    assert continuity.capture_rules("Never edit the price table") == []
