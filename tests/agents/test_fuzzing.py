"""Whatever a harness, a model or a settings file holds, the parsers answer or refuse."""

import copy
import json
import shlex
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest
import tomlkit
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from hardwon import HardwonError
from hardwon.agents import harnesses, shell, tools
from hardwon.agents.config import jsonc
from hardwon.agents.harnesses.plugin import PluginHarness
from hardwon.agents.install import Setup
from hardwon.agents.vitals import vitals
from hardwon.continuity.rule_wording import lasting_rules
from hardwon.continuity.summaries import NOTE_CHARS, statements
from tests.support.hooking import PAYLOADS, read

quick = settings(
    max_examples=120, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
CAPTURED = [(p.parent.name, json.loads(p.read_bytes())) for p in sorted(PAYLOADS.glob("*/*.json"))]
words = st.text(max_size=8) | st.sampled_from(["\0", "//", "/*", "*/", '"', "\\", "..", "a,b"])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=8,
)


def texts(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=25).map("".join)


def spoiled(data, document):
    """A copy with one value, at any depth, replaced."""
    holder = spoilt = copy.deepcopy(document)
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (holder[key] and isinstance(holder[key], dict | list) and data.draw(st.integers(0, 3))):
            holder[key] = data.draw(values)
            return spoilt
        holder = holder[key]


@settings(quick, max_examples=400)
@given(st.data())
def test_a_payload_with_any_value_in_any_field_is_read(data):
    sender, payload = data.draw(st.sampled_from(CAPTURED))
    notice = read(sender, spoiled(data, payload))
    assert all(isinstance(event.text, str) for event in notice.events)


@quick
@given(texts(" ", "git", "sed", "-i", "'", '"', "<<", "EOF", "\n", "&&", "|", ">", "2>&1", "\\", "sudo", "`"))
def test_any_shell_command_is_read(command):
    assert all(shell.actions(command))
    assert shell.looks_failed(command, "") is False
    assert all(Path(name).is_file() for name in shell.files_named(command, "."))


@quick
@given(st.lists(st.text("ab -./=|;&>é", min_size=1, max_size=6), min_size=1, max_size=5))
def test_quoted_arguments_come_back_whole(arguments):
    assert shell.simple_commands(shlex.join(["run", *arguments])) == [["run", *arguments]]


@quick
@given(st.dictionaries(words, values, min_size=1, max_size=4), st.data())
def test_an_edit_of_json_with_comments_means_what_was_asked(document, data):
    remarks = st.sampled_from(["\n", ' // a, "b" }\n', " /* ] , */\n", "\n\n// c\n"])
    text = "".join(line + data.draw(remarks) for line in json.dumps(document, indent=1).split("\n"))
    wanted = spoiled(data, document) | data.draw(st.dictionaries(words, values, max_size=1))
    wanted.pop(data.draw(st.sampled_from([None, *document])), None)
    assert jsonc.rewritten(text, document) == text
    assert jsonc.loads(jsonc.rewritten(text, wanted)) == wanted


@pytest.mark.parametrize(
    "name", [each.name for each in harnesses.every() if not isinstance(each, PluginHarness)]
)
def test_settings_of_any_shape_are_used_or_refused(user, memory, name):
    Setup([name], None, connect=True).apply()
    installed = {path: path.read_bytes() for path in sorted(user.rglob("*")) if path.is_file()}

    def loaded(path):
        readers = {".json": json.loads, ".yml": YAML(typ="safe").load, ".toml": tomllib.loads}
        return readers[path.suffix](path.read_text("utf-8"))

    @settings(quick, max_examples=60)
    @given(st.data())
    def check(data):
        for path, content in installed.items():
            path.write_bytes(content)
        path = data.draw(st.sampled_from(list(installed)))
        document = spoiled(data, loaded(path))
        with suppress(TypeError, ValueError):  # TOML has no null.
            path.write_text((tomlkit if path.suffix == ".toml" else json).dumps(document), encoding="utf-8")
        assert vitals(memory)
        for connect in (True, False):
            setup = Setup([name], None, connect=connect)
            assert not (setup.refusals and setup.changes)

    check()


@settings(quick, max_examples=300)
@given(st.data())
def test_a_tool_answers_in_json_or_refuses(memory, data):
    tool = data.draw(st.sampled_from(list(tools.TOOLS.values())))
    names = st.sampled_from(list(tool.parameters["properties"]))
    arguments = dict.fromkeys(tool.parameters.get("required", ()), "fact")
    with suppress(HardwonError):
        result = tools.call(
            memory, tool.name, arguments | data.draw(st.dictionaries(names, values, max_size=2))
        )
        assert isinstance(json.loads(tools.as_text(result)), dict)


@quick
@given(
    texts(
        *("\n", "- ", "  ", "## ", "1. ", "```", "**", "`", "|", ">", ":", ". ", "<summary>", "<analysis>"),
        *("Errors and fixes", "must use cents in cart.py", "不得修改价格表"),
    )
)
def test_any_summary_gives_short_single_lines(summary):
    for found in statements(summary):
        assert 0 < len(found.text) <= NOTE_CHARS
        assert "\n" not in found.text


@quick
@given(
    texts(
        "never edit ", "the price table", "from now on ", "use ", "以后都用", "\n", ". ", ", ", "?", '"', "`"
    )
)
def test_a_rule_is_always_the_users_own_words(prompt):
    assert all(rule.text in prompt.replace("’", "'") for rule in lasting_rules(prompt))
