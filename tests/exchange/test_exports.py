import json
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from tinydb import Query, TinyDB

from hardwon import HardwonError, Memory
from hardwon.model.record import NOTE_KINDS, SCOPES, Actor
from hardwon_tui.demo import build
from tests.support.commands import hardwon, hardwon_json
from tests.support.stores import counts, everything, reasons, titled, write

texts = st.text(min_size=1, max_size=30) | st.sampled_from(["same", 'password = "hunter22"', "}},\n{"])
lists = st.lists(texts, max_size=2)
steps = st.lists(
    st.tuples(
        st.sampled_from(["note", "finding", "edit", "correct", "forget", "restore", "undo", "state"]),
        texts,
        lists,
        st.sampled_from(NOTE_KINDS),
        st.sampled_from(SCOPES),
        st.integers(0, 9),
    ),
    min_size=4,
    max_size=14,
)


def act(memory, verb, text, labels, kind, scope, which):
    ids = [record.id for record in everything(memory)] or [""]
    chosen = ids[which % len(ids)]
    {
        "note": lambda: memory.remember(text, kind, labels, labels, scope),
        "finding": lambda: memory.record(text, "fact", symptoms=labels, attempts=labels, symbols=labels),
        "edit": lambda: memory.edit(chosen, tags=labels, scope=scope, reason=text),
        "correct": lambda: memory.correct(chosen, "corrected", "wrong", new_problem=text),
        "forget": lambda: memory.forget(chosen),
        "restore": lambda: memory.restore(chosen),
        "undo": memory.undo,
        "state": lambda: memory.continuity.update(invariants=[text]),
    }[verb]()


def histories(memory):
    return {record.id: memory.history(record.id) for record in everything(memory)}


@pytest.fixture
def empty(tmp_path, shop):
    """The same project on another machine."""
    with Memory.open(shop, home=tmp_path / "another-home") as opened:
        yield opened


@settings(
    max_examples=15, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
@given(steps, st.sampled_from(["backup.json", "backup.jsonl"]))
def test_export_then_import_is_identical(shop, steps, name):
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory.open(shop, home=Path(folder, "one")) as one,
        Memory.open(shop, home=Path(folder, "two")) as two,
    ):
        for step in steps:
            with suppress(HardwonError):
                act(one, *step)
        file = one.exchange.export(Path(folder, name)).path
        report = two.exchange.import_from(file)

        assert histories(two) == histories(one)
        assert report.outcomes["taken"] == len(everything(one)) and not report.outcomes["unreadable"]
        assert one.exchange.import_from(file).changes == two.exchange.import_from(file).changes == 0
        if name.endswith(".json"):
            assert two.continuity.state().invariants == one.continuity.state().invariants


def test_a_backup_holds_state_expectations_held_changes_anchors_and_the_audit_trail(
    memory, shop, empty, tmp_path
):
    write(shop / "cart.py", "def total(token):\n    return 1\n")
    record = memory.record("Totals drift", "fact", files=["cart.py"], symbols=["total"])
    memory.continuity.update(task={"title": "Gift cards"})
    memory.continuity.hand_off("Half done")
    memory.curation.expectations.add(memory.recall("why is checkout off by a cent"), record.id)
    memory.settings.set("hold_agent_writes", True)
    memory.acting_as(Actor("agent", "s")).edit(record.id, tags=["money"])

    first = memory.exchange.export(tmp_path / "first.json", audit=True).path
    assert counts(empty.exchange.import_from(first)) == {"taken": 1}
    assert empty.exchange.import_from(first).changes == 0
    second = empty.exchange.export(tmp_path / "second.json", audit=True).path

    before, after = (json.loads(file.read_bytes()) for file in (first, second))
    for table in ("records", "history", "expectations", "proposals"):
        assert before[table] == after[table]
    assert len(before["state"]) == len(after["state"]) == 2
    assert empty.continuity.state().progress == memory.continuity.state().progress
    assert empty.audit("recall")[0].recall.prompt == "why is checkout off by a cent"
    assert empty.recall("why is checkout off by a cent").injected == (record.id,)
    assert empty.accept(record.id).tags == ("money",)


def test_stock_tinydb_opens_it_and_what_it_saves_still_imports(memory, empty, tmp_path):
    kept, dropped = memory.remember("价格用整数分"), memory.remember("Dropped")
    for record in (dropped, kept):
        memory.edit(record.id, tags=["money"])
    file = memory.exchange.export(tmp_path / "backup.json").path

    with TinyDB(file) as stock:
        assert {"records", "history", "state", "expectations"} <= stock.tables()
        assert "audit" not in stock.tables()
        assert stock.table("records").get(Query().id == kept.id)["text"] == "价格用整数分"
        stock.table("records").remove(Query().id == dropped.id)
    empty.exchange.import_from(file)
    assert histories(empty) == {kept.id: memory.history(kept.id)}


def test_an_export_is_of_one_moment_while_another_writes(memory, shop, empty, tmp_path):
    with memory.batch():
        last = [memory.remember(f"Note {number}") for number in range(600)][-1]
    with Memory.open(shop) as other:

        def meddle(done, total):
            if not done:
                other.correct(last.id, "corrected", "wrong", new_problem="Its replacement")

        memory.exchange.export(tmp_path / "backup.json", progress=meddle)
    assert counts(empty.exchange.import_from(tmp_path / "backup.json")) == {"taken": 600}
    assert empty.get(last.id) == last and memory.get(last.id).status == "corrected"


def test_an_older_export_revives_nothing_and_a_newer_one_moves_on(memory, empty, tmp_path):
    forgotten, erased, edited = (
        memory.remember(text) for text in ("Forget me", "Zanzibar secret", "Edit me")
    )
    memory.recall("what about the zanzibar secret")
    older = memory.exchange.export(tmp_path / "older.json", audit=True).path
    empty.exchange.import_from(older)
    memory.forget(forgotten.id)
    memory.erase(erased.id)
    memory.edit(edited.id, text="Edited")
    newer = memory.exchange.export(tmp_path / "newer.json").path

    report = memory.exchange.import_from(older)
    assert counts(report) == {"skipped": 2, "present": 1} and not report.changes
    assert "forgotten" in reasons(report, "skipped")[0]
    assert counts(empty.exchange.import_from(newer)) == {"updated": 2}
    assert empty.history(edited.id) == memory.history(edited.id)

    with Memory.open(memory.project.root, home=tmp_path / "third") as third:
        third.exchange.import_from(newer)
        third.exchange.import_from(older)
        assert {record.title for record in everything(third)} == {"Forget me", "Edited"}
        assert "zanzibar" not in str(third.audit(limit=99)).lower()


def test_a_damaged_line_costs_only_itself_and_a_cut_is_named(memory, empty, tmp_path):
    for text in ("One", "Two", "Three", "Four"):
        memory.remember(text)
    file = memory.exchange.export(tmp_path / "backup.json").path
    text = file.read_text("utf-8").replace('"Two"', '"Two').replace('"Three"', "3")
    file.write_text(text[: text.index('"history"')])

    report = empty.exchange.import_from(file)
    assert {record.text for record in everything(empty)} == {"One", "Four"}
    causes = " ".join(reasons(report, "unreadable"))
    assert all(cause in causes for cause in ("not valid JSON", "must be text", "cut short"))


def test_a_backup_writes_to_no_other_table_and_a_newer_format_is_refused(memory, tmp_path):
    hostile = {"records": {}, "share_trust": {"1": {"key": "trusted", "root_commit": ""}}}
    assert counts(memory.exchange.import_from(write(tmp_path / "a.json", hostile))) == {"unreadable": 1}
    assert not memory.exchange.trusted()
    newer = write(tmp_path / "b.json", {"hardwon": {"1": {"format": 2}}, "records": {"1": {"text": "x"}}})
    assert "newer Hardwon" in reasons(memory.exchange.import_from(newer), "unreadable")[0]


def test_a_real_audit_trail_passes_and_a_mangled_entry_does_not(empty, tmp_path):
    with build(tmp_path / "demo").open() as demo:
        backup = json.loads(demo.exchange.export(tmp_path / "a.json", audit=True).path.read_bytes())
    recall = next(entry for entry in backup["audit"].values() if entry.get("candidates"))
    recall["candidates"][0]["matched"] = None
    report = empty.exchange.import_from(write(tmp_path / "b.json", backup))
    assert counts(report) == {"taken": len(backup["records"]), "unreadable": 1}
    assert {record.id: record.to_document() for record in everything(empty)} == {
        # An imported guard waits for a person.
        document["id"]: document | ({"status": "pending"} if document.get("guard", "off") != "off" else {})
        for document in backup["records"].values()
    }


def test_lines_written_by_a_script_need_no_ids(memory, tmp_path):
    file = write(
        tmp_path / "notes.jsonl", '{"text": "Use pnpm", "owner": "ops"}\n\n{"id": "../x", "text": "y"}\n'
    )
    assert counts(memory.exchange.import_from(file)) == {"taken": 1, "unreadable": 1}
    assert titled(memory, "pnpm").extra == {"owner": "ops"}
    assert not memory.exchange.import_from(file).changes


def test_markdown_shows_text_as_it_is(memory, tmp_path):
    text = "# Use `a_b` <img src=x> ![i](http://example.invalid) **so**\n1. next\n---\n\x1b[31m"
    memory.record("Totals", "fact", symptoms=[text])
    memory.forget(memory.remember("Gone").id)
    assert memory.exchange.export(tmp_path / "memory.md").records == 1

    page = MarkdownIt().render((tmp_path / "memory.md").read_text("utf-8"))
    assert "# Use `a_b` &lt;img src=x&gt; ![i](http://example.invalid) **so**<br />\n1. next" in page
    assert not any(part in page for part in ("<img", "<ol", "<hr", "\x1b", "Gone"))
    assert "for reading" in reasons(memory.exchange.import_from(tmp_path / "memory.md"), "unreadable")[0]


def test_the_commands_preview_ask_and_report(memory, shop, sample, tmp_path):
    source = sample("iv3*/v1")
    declined = hardwon(shop, "import", source, stdin="n\n")
    assert declined.returncode == 1 and "atoms.jsonl line 14" in declined.stdout and not memory.browse()
    assert "12 taken" in hardwon(shop, "import", source, stdin="y\n").stdout.splitlines()[-1]
    assert hardwon_json(shop, "import", source, "--dry-run")["outcomes"]["present"] == 12

    file = write(tmp_path / "taken.json", "precious")
    assert hardwon(shop, "export", file).returncode == 1 and file.read_text("utf-8") == "precious"
    assert hardwon(shop, "import", file, "--yes").returncode == 1
    assert hardwon_json(shop, "export", file, "--yes")["records"] == 12
    assert ".json, .jsonl or .md" in hardwon(shop, "export", "memory.csv").stderr


def test_a_backups_erasures_hold_in_a_store_that_has_its_own(memory, empty, tmp_path):
    memory.erase(memory.remember("Zanzibar secret").id)
    empty.erase(empty.remember("Timbuktu secret").id)
    backup = memory.exchange.export(tmp_path / "backup.json").path
    empty.exchange.import_from(backup)
    assert not empty.exchange.import_from(backup).changes
    empty.erase(empty.remember("Samarkand secret").id)

    with Memory.open(memory.project.root, home=tmp_path / "third") as third:
        third.exchange.import_from(empty.exchange.export(tmp_path / "both.json").path)
        for store in (empty, third):
            for place in ("Zanzibar", "Timbuktu", "Samarkand"):
                with pytest.raises(HardwonError, match="erased"):
                    store.remember(f"{place} secret")


@pytest.mark.parametrize(("name", "format"), [("a.json", "jsonl"), ("a.jsonl", "json"), ("backup", "jsonl")])
def test_an_export_is_known_by_its_content_whatever_it_is_called(memory, empty, tmp_path, name, format):
    for text in ("entries", "Two"):
        memory.remember(text)
    empty.exchange.import_from(memory.exchange.export(tmp_path / name, format).path)
    assert histories(empty) == histories(memory)
