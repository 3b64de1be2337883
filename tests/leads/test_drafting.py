import json
import os
import sys

import pytest

from hardwon import HardwonError
from tests.sources.scripted_endpoint import ScriptedEndpoint

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
DRAFT = {"problem": "gh pr diff has no --stat", "changes": ["Use `--name-only`"], "when": ["sizing a PR"]}

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The stand-in is started by its first line.")


@pytest.fixture
def stand_in(memory, past, tmp_path):
    """Sets `llm_command` to a script, by its full path, and returns the file in which it notes its calls."""
    past.stumble("one", "two")
    past.run("three", f"GH_TOKEN={TOKEN} gh pr diff --stat", "unknown flag: --stat")

    def write(name, options="", answer=DRAFT, status=0):
        script, log = tmp_path / name, tmp_path / "calls"
        script.write_text(
            f"#!{sys.executable}\nimport json, os, sys\n"
            f"print(json.dumps([sys.argv[1:], sys.stdin.read(), os.listdir()]), file=open({str(log)!r}, 'a'))\n"
            f"print('Here it is:', {json.dumps(answer)!r})\nsys.exit({status})\n"
        )
        script.chmod(0o700)
        memory.settings.set("llm_command", f"{script} {options}")
        return log

    return write


def test_a_harness_drafts_once_without_hooks_or_tools_and_the_draft_waits(memory, stand_in):
    log = stand_in("claude", "-p --model small", DRAFT | {"guard": "block", "triggers": [{"command": "git"}]})
    assert not memory.curation.leads()[0].by_model and not log.exists()
    assert (memory.curation.draft_leads(), memory.curation.draft_leads()) == (1, 0)
    options, question, files = json.loads(log.read_text())
    assert options == ["-p", "--safe-mode", "--tools", "", "--no-session-persistence", "--model", "small"]
    assert "unknown flag: --stat" in question and TOKEN not in question and files == []
    (lead,) = memory.curation.leads()
    assert lead.by_model and lead.title == DRAFT["problem"] and memory.browse() == []
    assert lead.draft.guard == "off" and lead.draft.triggers[0].error == "unknown flag: --stat"


@pytest.mark.parametrize(
    ("answer", "status", "cause"),
    [(DRAFT, 3, "status 3"), ({}, 0, "no problem"), ({"problem": {"a": 1}}, 0, "problem")],
)
def test_a_failure_is_told_and_leaves_the_plain_draft(memory, stand_in, answer, status, cause):
    stand_in("model", answer=answer, status=status)
    with pytest.raises(HardwonError, match=cause):
        memory.curation.draft_leads()
    assert not memory.curation.leads()[0].by_model


def test_a_draft_that_changed_after_it_was_read_is_not_accepted(memory, stand_in):
    stand_in("model")
    items = memory.curation.review()
    memory.curation.draft_leads()
    with pytest.raises(HardwonError, match="changed after you read it"):
        memory.curation.decide(items, "accept")


def test_an_endpoint_that_refuses_max_tokens_is_asked_by_the_newer_name(memory, past):
    past.stumble("one", "two")
    assert memory.curation.draft_leads() == 0
    refusal = (400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    with ScriptedEndpoint(lambda asked: refusal if "max_tokens" in asked else json.dumps(DRAFT)) as endpoint:
        memory.settings.set("llm_url", endpoint.url)
        memory.settings.set("llm_model", "thinker")
        assert memory.curation.draft_leads() == 1
    assert endpoint.requests[1]["max_completion_tokens"] > endpoint.requests[0]["max_tokens"]
