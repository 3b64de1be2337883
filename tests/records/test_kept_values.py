"""A writer is told what was redacted, and a person can keep a value on purpose."""

import json

import pytest

from hardwon import HardwonError, Memory
from hardwon.agents import tools
from hardwon.model.record import Actor
from tests.support.bytes_on_disk import files_holding
from tests.support.commands import hardwon, hardwon_json
from tests.support.driving import running

DEMO, REAL = ("ghp" + "_" + letters * 6 for letters in ("aB3dE6", "Zx9Yw8"))
TEXT = f"The sandbox accepts {DEMO} from anyone"


def test_python_is_told_without_the_value(memory, caplog):
    with memory.redactions() as found:
        memory.record("Login fails", "fact", symptoms=[TEXT])
    assert [(redaction.field, redaction.value) for redaction in found] == [("symptoms", DEMO)]
    assert caplog.text == ""
    memory.remember(TEXT)
    assert "in text" in caplog.text
    assert DEMO not in caplog.text + repr(list(found))


@pytest.mark.parametrize(
    ("tool", "arguments", "field"),
    [
        ("memory_record", {"problem": "P", "conclusion": "fact", "root_cause": TEXT}, "root_cause"),
        ("memory_remember", {"atoms": ["Plain", TEXT]}, "text"),
        ("state_handoff", {"done": TEXT}, "done"),
    ],
)
def test_an_agent_is_told(memory, tool, arguments, field):
    answer = tools.call(memory, tool, arguments)
    assert field in answer["redacted"]
    assert DEMO not in json.dumps(answer)
    assert "redacted" not in tools.call(memory, "memory_remember", {"atoms": ["Nothing secret"]})


def test_the_command_line_tells_and_keeps_only_the_named_value(shop, home):
    told = hardwon(shop, "add", TEXT)
    assert "Redacted 1" in told.stderr and "--keep" in told.stderr and DEMO not in told.stderr
    stored = hardwon_json(shop, "add", f"Use {DEMO} and never {REAL}", "--keep", DEMO)
    assert stored["text"] == f"Use {DEMO} and never [redacted]"
    assert files_holding(home, REAL) == []


def test_an_agent_cannot_keep_a_value(memory, home):
    agent, note = memory.acting_as(Actor("agent", "s")), memory.remember("A note")
    for attempt in (
        lambda: agent.remember(TEXT, unredacted=[DEMO]),
        lambda: agent.edit(note.id, text=TEXT, unredacted=[DEMO]),
        lambda: agent.correct(note.id, "corrected", "why", new_problem=TEXT, unredacted=[DEMO]),
        lambda: tools.call(memory, "memory_remember", {"atoms": [{"text": TEXT, "unredacted": [DEMO]}]}),
    ):
        with pytest.raises(HardwonError, match="unredacted"):
            attempt()
    assert files_holding(home, DEMO) == []


def test_a_kept_value_lasts_as_long_as_the_text_holds_it(memory):
    agent, note = memory.acting_as(Actor("agent", "s")), memory.remember(TEXT, unredacted=[DEMO, REAL])
    assert agent.edit(note.id, text=f"Use {DEMO} or {REAL}").text == f"Use {DEMO} or [redacted]"
    note = agent.correct(note.id, "corrected", "why", new_problem=TEXT).replacement
    assert note.text == TEXT
    finding = memory.record("The sandbox is open", "fact")
    assert memory.curation.merge(finding.id, note.id).facts[0].statement == TEXT
    assert DEMO not in repr(memory.edit(finding.id, facts=[]))


@pytest.mark.parametrize("name", ["backup.json", "backup.jsonl"])
def test_a_kept_value_comes_back_from_a_backup(memory, shop, tmp_path, monkeypatch, name):
    note = memory.remember(TEXT, unredacted=[DEMO])
    memory.edit(note.id, tags=["sandbox"])
    memory.exchange.export(tmp_path / name)
    monkeypatch.setenv("HARDWON_HOME", str(tmp_path / "new-home"))
    hardwon_json(shop, "import", tmp_path / name, "--yes")
    with Memory.open(shop) as restored:
        assert [past.text for past in restored.history(note.id)] == [TEXT, TEXT]


def test_a_kept_value_survives_its_shared_file(shop, git):
    git(shop, "init")
    note = hardwon_json(shop, "add", TEXT, "--keep", DEMO)
    hardwon_json(shop, "share", note["id"])
    (path,) = (shop / ".hardwon" / "records").glob("*.toml")
    path.write_text(path.read_text(encoding="utf-8") + "\n# touched\n", encoding="utf-8")
    assert hardwon_json(shop, "show", note["id"])["text"] == TEXT
    assert hardwon_json(shop, "review") == []


@pytest.mark.parametrize(
    ("keys", "stored"), [(["enter"], "Use [redacted]"), (["down", "enter"], f"Use {DEMO}")]
)
async def test_the_form_asks_before_it_redacts(memory, keys, stored):
    async with running(memory) as person:
        await person.type(f"aUse {DEMO}")
        await person.press("ctrl+s")
        assert "This looks like a" in person.sees
        await person.press("escape")
        assert memory.browse() == [] and DEMO in person.sees
        await person.press("ctrl+s", *keys)
    assert [note.text for note in memory.get_many(memory.browse())] == [stored]


def test_a_hand_off_tells_of_each_redaction_once(memory):
    with memory.redactions() as found:
        memory.continuity.hand_off("Set DB_PASSWORD=" + "Zq8vT3" + "mXw9Lp")
    assert [redaction.field for redaction in found] == ["done"]
