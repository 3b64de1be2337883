import pytest

from tests.support.commands import hardwon, hardwon_json


def test_a_script_lists_inspects_and_decides(shop, memory, agent):
    note = memory.remember("Prices are stored in cents")
    agent.edit(note.id, text="Prices are stored in [/euros]")
    junk = [agent.remember(text).id for text in ("Working on it", "The mascot is a heron")]

    items = hardwon_json(shop, "review")
    assert {(i["record_id"], i["reason"]) for i in items} == {
        (note.id, "changed"),
        *((i, "new") for i in junk),
    }
    assert "+ Prices are stored in [/euros]" in hardwon(shop, "review", "show", note.id).stdout
    assert hardwon_json(shop, "review", "reject", note.id)["count"] == 1
    assert memory.get(note.id).text == note.text

    assert hardwon(shop, "review", "forget", "--all", stdin="n\n").returncode == 1
    assert hardwon_json(shop, "review", "forget", "--all", "--reason", "new", "--yes")["count"] == 2
    assert memory.browse() == [note.id]


def test_preview_then_merge(shop, memory):
    kept = memory.remember("The search index is rebuilt every night", tags=["search"])
    other = memory.remember("The search index is fully rebuilt every night", tags=["cron"])
    memory.recall("when is the search index rebuilt?")

    (shift,) = hardwon_json(shop, "preview", "merge", kept.id, other.id)["shifts"]
    assert shift["lost"] == [other.id]
    assert "loses" in hardwon(shop, "preview", "edit", kept.id, "text=Unrelated", "tags=", "weight=2").stdout
    assert hardwon_json(shop, "preview", "settings", "max_records=1")["shifts"]
    merged = hardwon_json(shop, "merge", kept.id, other.id, "--take", "text=other")
    assert (merged["text"], merged["tags"]) == (other.text, ["search", "cron"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("review --reason odd", "A reason is one of"),
        ("review confirm", "Name the records"),
        ("review dismiss ID", "is not in Review"),
        ("preview settings threshold", "NAME=VALUE"),
        ("preview merge ID", "Preview one of"),
    ],
)
def test_bad_input_is_refused_with_its_cause(shop, memory, arguments, cause):
    note = memory.remember("Prices are stored in cents")
    done = hardwon(shop, *arguments.replace("ID", note.id).split())
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr
