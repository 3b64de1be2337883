"""The declaration of fields, and what follows from it."""

import json
from pathlib import Path

import pytest

from hardwon import HardwonError, Memory
from hardwon.agents import tools
from hardwon.db.catalog import fingerprint
from hardwon.model import fields
from hardwon.model.fields import FIELDS, FINDING, LIFE_CYCLE, SHOWN
from hardwon.model.record import Actor, Record
from hardwon.model.review import differences
from hardwon.records.drafting import draft
from hardwon.records.tombstones import text_key
from hardwon.records.validation import content_digest
from hardwon_tui.widgets.record_view import record_blocks
from hardwon_tui.widgets.sheet import as_text
from tests.support.bytes_on_disk import files_holding
from tests.support.commands import hardwon, hardwon_json

AGENT = Actor("agent", "test/1")


def word(field, part=""):
    """A word that only this field or part holds."""
    return f"zq{field.name}{part}".replace("_", "")


def sample(field):
    if field.parts:
        parts = field.parts[:1] if field.one_part else field.parts
        return [{part.name: part.choices[-1] if part.choices else word(field, part.name) for part in parts}]
    if field.choices:
        return "project" if field.name == "scope" else field.choices[-1]
    return [word(field)] if field.many else word(field)


def full(kind):
    return {field.name: sample(field) for field in SHOWN if field.applies_to(kind)} | {"kind": kind}


def write(memory, values):
    return (memory.record if values["kind"] == FINDING else memory.remember)(**values)


def options(values):
    for field in SHOWN:
        value, flag = values.get(field.name), f"--{field.singular or field.name}".replace("_", "-")
        for entry in () if value is None else value if field.many else [value]:
            yield from [flag] if entry is True else [flag, json.dumps(entry) if field.parts else entry]


both_kinds = pytest.mark.parametrize("kind", [FINDING, "pitfall"])


def test_every_field_of_a_record_is_declared_once():
    bookkeeping = (
        "id revision created_at updated_at origin change seen vouched wants_standing undone anchors extra"
    )
    declared = [*(field.name for field in (*FIELDS, *LIFE_CYCLE)), *bookkeeping.split()]
    assert sorted(declared) == sorted(Record._fields)
    for field in FIELDS:
        assert field.many == isinstance(Record._field_defaults[field.name], tuple)
        assert [part.name for part in field.parts] == list(getattr(field.entry_type, "_fields", ()))
        assert not field.identifies or field.search in ("title", "details", "tried")


@both_kinds
def test_every_text_is_shown_searched_compared_exported_and_erased(memory, shop, home, tmp_path, kind):
    record = write(memory, full(kind))
    memory.exchange.export(tmp_path / "all.md")
    views = [
        as_text(record_blocks(record)),
        hardwon(shop, "show", record.id).stdout,
        json.dumps(tools.call(memory, "memory_read", {"record_id": record.id})),
        (tmp_path / "all.md").read_text(encoding="utf-8"),
        repr(differences(Record(), record)),
    ]
    for field in SHOWN:
        for text in filter(None, field.texts(getattr(record, field.name))):
            assert [view for view in views if text not in view] == []
            assert not field.search or [hit.id for hit in memory.search(text)] == [record.id]
    memory.erase(record.id)
    assert [text for text in record.texts() if files_holding(home, text)] == []


@both_kinds
def test_add_and_edit_set_every_field(shop, kind):
    values = full(kind)
    text = values.pop("text", None)
    added = hardwon_json(shop, "add", *filter(None, [text]), *options(values))
    bare = hardwon_json(shop, "add", "Something else", "--kind", kind)
    edited = hardwon_json(shop, "edit", bare["id"], *options(full(kind)))
    for stored in (added, edited):
        assert {name: stored[name] for name in full(kind)} == full(kind)


def test_an_entry_on_the_command_line_is_text_unless_it_is_meant_as_json(shop):
    stored = hardwon_json(
        shop, "add", "--problem", "P", "--fact", '{"port": 80} is sent', "--attempt", "retry"
    )
    assert stored["facts"] == [{"statement": '{"port": 80} is sent', "source": ""}]
    assert hardwon_json(shop, "edit", stored["id"], "--attempt", "")["attempts"] == []
    refused = hardwon(shop, "edit", stored["id"], "--attempt", '{"action": "retry",')
    assert refused.returncode == 1 and "not valid JSON" in refused.stderr


def test_a_field_can_have_a_limit_a_check_one_part_or_be_a_persons(monkeypatch):
    def declare(name, **changes):
        monkeypatch.setitem(fields.BY_NAME, name, fields.BY_NAME[name]._replace(**changes))

    def drafted(**values):
        return draft(Record(problem="P", conclusion="fact"), values, Path())

    declare("symptoms", most=2)
    declare("tags", check=lambda tags: "no spaces." if " " in "".join(tags) else "")
    declare("facts", one_part=True)
    declare("weight", person_only=True)
    for values, refusal in [
        ({"symptoms": ["a", "b", "c"]}, "limit is 2"),
        ({"tags": ["a b"]}, "tags: no spaces"),
        ({"facts": [{"statement": "a", "source": "b"}]}, "exactly one of statement, source"),
        ({"facts": ["a"]}, "exactly one of"),
        ({"weight": 5}, "Only a person"),
    ]:
        with pytest.raises(HardwonError, match=refusal):
            drafted(**values)
    assert drafted(facts=[{"source": "b"}]).to_document()["facts"] == [{"source": "b"}]


def test_stored_hashes_never_change():
    """The first three were computed by 0.1.0."""
    document = {
        "problem": "Ｉt Hangs",
        "conclusion": "fact",
        "symptoms": ["s"],
        "facts": [{"statement": "f", "source": "o"}],
        "hypotheses": [{"statement": "h"}],
        "attempts": [{"action": "git -C x", "outcome": "failed", "why": "w"}],
        "failed_attempts": ["n"],
        "root_cause": "r",
        "changes": ["c"],
        "verification": "v",
        "constraints": ["k"],
        "files": ["a.py"],
        "symbols": ["y"],
        "tags": ["t"],
    }
    record = Record.from_document(document | {"origin": {}, "change": {}})
    assert (fingerprint(record).hex(), record.digest(), content_digest(record)) == (
        "81b99c20698c42950442dd7c9bf1f6aa",
        1288325241,
        "55ba2fc88ea3b412c316bcca",
    )
    assert text_key(record).hex() == "34e3a66f1bb65d7a9d33e6f43734f644"


@pytest.mark.parametrize(
    "again",
    ["prices  ARE\nwhole Cents", "PRICES ARE WHOLE CENTS!", "Ｐｒｉｃｅｓ are whole cents。"],
)
def test_prose_is_the_same_in_any_case_width_or_spacing(memory, again):
    first = memory.remember("Prices are whole cents.")
    assert memory.remember(again).id == first.id
    memory.erase(first.id)
    with pytest.raises(HardwonError, match="erased"):
        memory.remember(again)


@pytest.mark.parametrize("retire", [Memory.forget, Memory.erase])
def test_retiring_a_text_does_not_bar_its_opposite(memory, retire):
    retire(memory, memory.remember("Clean up with git branch -D").id)
    assert memory.remember("Clean up with git branch -d").live
    with pytest.raises(HardwonError):
        memory.remember("clean UP with git branch -D.")


def test_a_note_written_again_takes_the_choices_that_were_stated(memory):
    agent = memory.acting_as(AGENT)
    agent.remember("Prices are integers", "pitfall", weight=5)
    assert agent.remember("prices are integers").kind == "pitfall"
    assert agent.remember("prices are integers").weight == 5
    assert agent.remember("prices are integers", weight=2).weight == 2
    rule = agent.remember("prices are integers", "constraint")
    assert (rule.kind, rule.standing, rule.seen) == ("constraint", True, 5)
    assert not agent.remember("prices are integers", standing=False).standing


def test_an_agent_can_only_raise_what_a_person_chose_and_is_told(memory):
    rule = memory.remember("Never force-push", "constraint", weight=4)
    atom = {"text": "never force-push", "kind": "fact", "weight": 1, "standing": False}
    (told,) = tools.call(memory, "memory_remember", {"atoms": [atom]})["atoms"]
    assert told["not_changed"] == {"kind": "constraint", "weight": 4, "standing": True}
    tools.call(memory, "memory_remember", {"atoms": [{"text": "never force-push", "weight": 5}]})
    assert memory.get(rule.id).weight == 5


def changed(old, new):
    return {change.field for change in differences(old, new)} - {"supersedes"}


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({"new_problem": "Reworded"}, {"problem"}),
        ({"new_root_cause": "Another cause"}, {"root_cause"}),
        ({"new_problem": "Reworded", "new_changes": ["A fix"], "new_facts": []}, {"problem", "changes"}),
        ({"drop": ["root_cause", "related_files"]}, {"root_cause", "files"}),
        ({"replacement": {"problem": "Reworded", "symptoms": []}}, {"problem", "symptoms"}),
    ],
)
def test_a_correction_keeps_what_it_does_not_mention(memory, parameters, expected):
    old = write(memory, full(FINDING))
    assert changed(old, memory.correct(old.id, "corrected", "why", **parameters).replacement) == expected


def test_a_corrected_note_keeps_its_fields_and_may_become_a_finding(memory):
    old = write(memory, full("pitfall"))
    new = memory.correct(old.id, "superseded", "why", new_problem="Reworded").replacement
    assert changed(old, new) == {"text"}
    finding = memory.correct(new.id, "corrected", "why", new_root_cause="A cause").replacement
    assert (finding.problem, finding.root_cause, finding.tags) == ("Reworded", "A cause", old.tags)
    assert old.current(memory.get) == old
    assert memory.get(old.id).current(memory.get) == finding


def test_an_old_proof_does_not_verify_a_new_cause(memory):
    old = memory.record("It hangs", "verified", root_cause="A lock", verification="20 runs")
    reworded = memory.correct(old.id, "corrected", "why", new_problem="It hangs at boot").replacement
    assert reworded.conclusion == "verified"
    call = {"record_id": reworded.id, "status": "corrected", "reason": "why", "new_root_cause": "The disk"}
    assert tools.call(memory, "memory_correct", call)["replacement_conclusion"] == "inferred"


def test_correcting_with_copies_spares_the_opposite_statement(memory, shop):
    wrong, copy, right = (
        memory.remember(text).id
        for text in (
            "The Dover offset is +2 hours",
            "The Dover tide offset is +2 hours",
            "The Dover offset is -2 hours",
        )
    )
    assert hardwon_json(shop, "correct", wrong, "--reason", "measured", "--copies")["retired"] == [copy]
    assert memory.browse() == [right]


def test_brackets_that_hold_no_range_are_part_of_a_trigger_s_path(memory):
    page = memory.remember("Pages are rendered on the server", triggers=[{"path": "app/[post-id]/*.tsx"}])
    assert memory.rehearse("app/[post-id]/page.tsx", event="edit").injected == (page.id,)
    assert not memory.rehearse("app/other/page.tsx", event="edit").injected
    with pytest.raises(HardwonError, match="negation"):
        memory.edit(page.id, triggers=[{"path": "./!"}])
