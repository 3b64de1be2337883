"""The record commands, through the installed program."""

import os
from importlib import import_module

import pytest

from hardwon.model.record import Filter
from hardwon_tui.cli.root import FAMILIES
from tests.support.commands import hardwon, hardwon_json


def test_a_records_life_from_a_script(shop):
    first = hardwon_json(
        shop, "add", "--problem", "Checkout hangs on [/lock]", "--failed", "a longer timeout", "-t", "ci"
    )
    assert [hit["id"] for hit in hardwon_json(shop, "search", "chekout")] == [first["id"]]
    assert "a longer timeout" in hardwon(shop, "show", first["id"]).stdout
    assert "Checkout hangs on [/lock]" in hardwon(shop, "list", "--tag", "ci").stdout

    second = hardwon_json(shop, "correct", first["id"], "--reason", "no", "--new-problem", "A dead holder")[
        "replacement_id"
    ]
    assert hardwon_json(shop, "edit", second, "--root-cause", "No liveness check")["revision"] == 2
    assert "Forgot 1 record" in hardwon(shop, "forget", second).stdout
    assert hardwon_json(shop, "list") == []
    assert hardwon_json(shop, "undo") == {"verb": "forgotten", "records": [second]}
    assert {r["status"] for r in hardwon_json(shop, "list", "--status", "any")} == {"active", "corrected"}
    assert [entry["action"] for entry in hardwon_json(shop, "audit", "-n", 2)] == [
        "record-revised",
        "record-forgotten",
    ]


def test_erase_asks_first(shop, memory):
    note = memory.remember("To be erased")
    assert hardwon(shop, "erase", note.id).returncode == 1
    assert memory.browse() == [note.id]
    assert "Erased 1 record" in hardwon(shop, "erase", note.id, stdin="y\n").stdout
    assert memory.browse() == []


def test_one_mistyped_id_forgets_nothing(shop, memory):
    note = memory.remember("Stays")
    done = hardwon(shop, "forget", note.id, note.id[:-1])
    assert (done.returncode, done.stdout, memory.browse()) == (1, "", [note.id])
    assert note.id[:-1] in done.stderr


@pytest.mark.parametrize(
    "args", [("add",), ("add", "x", "--kind", "poem"), ("list", "--status", "odd"), ("settings", "nope", "1")]
)
def test_a_refusal_is_one_line(shop, args):
    done = hardwon(shop, *args)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)


def test_text_is_utf8_and_inert_in_any_locale(shop):
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    note = hardwon_json(shop, "add", "-", stdin="\ufeff连接池 \x1b]0;title\x07 \u202e\r\n", env=env)
    assert note["text"] == "连接池 \x1b]0;title\x07 \u202e"
    for args in (("list",), ("show", note["id"]), ("search", "连接")):
        shown = hardwon(shop, *args, env=env).stdout
        assert "连接池" in shown
        assert not {"\x1b", "\x07", "\u202e"} & set(shown)


def test_relinking_a_project_that_was_not_followed(shop, tmp_path):
    hardwon(shop, "add", "Left behind")
    (tmp_path / "copy").mkdir()
    assert hardwon(tmp_path / "copy", "projects", "relink", "shop").returncode == 0
    assert [(p["name"], p["records"]) for p in hardwon_json(tmp_path / "copy", "projects")] == [("copy", 1)]


@pytest.mark.parametrize("family", FAMILIES)
def test_each_command_is_listed_under_its_module(family):
    group = import_module(f"hardwon_tui.cli.{family}").commands
    assert set(group.commands) == set(FAMILIES[family])


def test_the_shell_completes_commands(shop):
    env = os.environ | {"_HARDWON_COMPLETE": "bash_complete", "COMP_WORDS": "hardwon rep", "COMP_CWORD": "1"}
    assert hardwon(shop, env=env).stdout.split() == ["plain,replay"]


def test_changing_a_setting(shop):
    assert hardwon_json(shop, "settings", "max_records", "5", "--user")["source"] == "user"
    assert hardwon_json(shop, "settings", "max_records", "--unset", "--user")["value"] == 3


def test_restoring_and_redoing(shop, memory):
    note = memory.remember("Prices are cents")
    memory.edit(note.id, text="Prices are euros")
    memory.forget(note.id)
    assert hardwon(shop, "restore", note.id).stdout == f"{note.id} is active, at revision 4.\n"
    assert hardwon_json(shop, "restore", note.id, "--revision", 1)["text"] == "Prices are cents"
    hardwon(shop, "undo")
    assert memory.get(note.id).text == "Prices are euros"
    assert hardwon(shop, "redo").stdout.startswith("Redid")
    assert memory.get(note.id).text == "Prices are cents"


def test_a_correction_names_the_copies_and_sessions_that_it_concerns(shop, memory):
    wrong = memory.remember("The search index is rebuilt every night")
    memory.recall("when is the search index rebuilt?", session="codex/one")
    copy = memory.remember("The search index is fully rebuilt every night")
    said = hardwon(shop, "correct", wrong.id, "--reason", "it is hourly").stdout
    assert copy.id in said.partition("still recalled")[2] and "codex/one" in said


def test_a_search_for_an_id_finds_its_record_if_the_filter_allows(shop, memory):
    note = memory.remember("Prices are cents", tags=["money"])
    assert [hit["id"] for hit in hardwon_json(shop, "search", note.id.upper())] == [note.id]
    assert memory.search(note.id, where=Filter(scope="global")) == []
    memory.forget(note.id)
    assert memory.search(note.id) == []
