"""What the history keeps and finds, and how erase, link and repair treat it."""

import random

import pytest

from hardwon import HardwonError, Memory
from hardwon.db import registry
from hardwon.model.history import Entry
from hardwon.records import health
from tests.support.bytes_on_disk import files_holding
from tests.support.transcripts import IDS, place

TOKEN = "ghp_" + "Zq8mK2vX9pL4nR7tW1yB5cD3fG6hJ0sA8eUi"
PLAN = "The zephyrblue launch moves to the second week of March"


def command(text, output="", session="codex/s1", **fields):
    return Entry("command", text, session, output=output, **fields)


def texts(hits):
    return [hit.entry.text for hit in hits]


def test_no_secret_reaches_the_file_wherever_a_cut_falls(memory, home):
    body = "\n".join(["MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"] * 9)
    key = f"-----BEGIN {'PRIVATE'} KEY-----\n{body}\n-----END {'PRIVATE'} KEY-----"
    memory.past.add(
        [
            *(Entry("prompt", f"{'a ' * n}{TOKEN} {'b ' * 9000}", "codex/s1") for n in range(480, 500)),
            *(command("deploy", f"error: {'a ' * n}{TOKEN}") for n in range(130, 148)),
            command(f"curl -H 'Authorization: Bearer {TOKEN}' x", key, failed=True),
            Entry("rejection", f"not with {TOKEN}", "codex/s1", call=f"login {TOKEN}"),
        ]
    )
    assert sum(memory.past.counts().values()) == 40
    assert max(len(entry.text) for entry in memory.past.entries()) <= 4001
    assert files_holding(home, TOKEN[:12]) == files_holding(home, "MIIEvQIBAD") == []


def test_errors_at_exit_code_0_count_unless_a_file_was_only_shown(memory):
    memory.past.add(
        [
            command("make | tail", "cc a.c\na.c:3:1: error: no such type"),
            command("cat a.py", "    raise ValueError('failed')"),
            command("ls x* | head", "zsh:1: no matches found: x*"),
        ]
    )
    assert [entry.errors for entry in memory.past.entries()] == [
        ("a.c:3:1: error: no such type",),
        (),
        ("zsh:1: no matches found: x*",),
    ]


def test_the_oldest_entries_make_room(memory):
    memory.settings.set("history_mb", 1)
    words = random.Random(1)
    for day in range(1, 61):
        said = (" ".join(f"w{words.randrange(9999)}" for _ in range(80)) for _ in range(100))
        memory.past.add(Entry("prompt", text, f"codex/{day}", day * 86_400) for text in said)
    days = [session.key for session in memory.past.sessions()]
    assert days[0] == "codex/60" and 4 < len(days) < 20
    assert memory.workspace.past.database.size() < 1_400_000


def test_one_write_trims_a_full_history_only_a_little(memory):
    memory.past.add(command(f"make target{n} {'x ' * 300}", time=n + 1) for n in range(3000))
    memory.settings.set("history_mb", 1)
    memory.past.add([command("make")])
    assert 2000 < memory.past.counts().total() < 3000
    for _ in range(5):
        memory.past.add([command("make")])
    assert 100 < memory.past.counts().total() < 1300


def test_the_starts_of_the_sessions_that_ran_commands(memory):
    assert memory.workspace.past.session_starts() == {}
    prompts = [Entry("prompt", "Build it", f"codex/s{n}", n) for n in (1, 2)]
    commands = [command("make", time=5), command("make", session="dsh/s3", time=7)]
    memory.past.add([*prompts, *commands, Entry("commit", "Start", time=1, commit="a" * 40)])
    assert memory.workspace.past.session_starts() == {"codex/s1": 1, "dsh/s3": 7}


def test_without_log_prompts_none_of_the_users_words_are_kept(memory, shop, home):
    memory.settings.set("log_prompts", False)
    for harness in IDS:
        place(harness, shop, prompt=PLAN)
    memory.past.learn()
    memory.past.add([Entry("summary", PLAN, "codex/s1"), Entry("rejection", PLAN, "codex/s1", call="make")])
    assert memory.past.counts().keys() == {"command", "edit", "closing", "rejection"}
    assert files_holding(home, "zephyrblue") == []


@pytest.mark.parametrize("scope", ["project", "global"])
def test_erased_text_leaves_the_history_and_is_not_learned_again(shop, home, scope):
    with Memory.open(shop, clock=lambda: 1.9e9) as memory:
        place("codex", shop, prompt=f"Note this. {PLAN}")
        memory.past.learn()
        memory.past.add([command("ls zephyrblue", "ls: cannot access zephyrblue", failed=True)])
        memory.erase(memory.remember(PLAN, scope=scope).id)
        assert files_holding(home, "zephyrblu") == []
        assert memory.past.entries("prompt")[0].text == "Note this. [erased]"

        memory.past.clear()
        place("dsh", shop, prompt="When is zephyrblue due?")
        memory.past.learn()
        memory.past.add([Entry("prompt", PLAN, "codex/s2", 2e9)])
        assert (memory.past.counts()["prompt"], files_holding(home, "zephyrblu")) == (3, [])

        memory.past.add([Entry("prompt", "Paint it zephyrblue", "codex/s2", 2e9)])
        assert texts(memory.past.search("zephyrblue")) == ["Paint it zephyrblue"]


def test_linking_joins_the_histories_less_what_either_erased(memory, shop, tmp_path, home):
    (copy := tmp_path / "copy").mkdir()
    memory.past.add([Entry("prompt", PLAN, "codex/s1", 5), command("make here")])
    with Memory.open(copy) as other:
        other.past.add([command("make there")])
        other.erase(other.remember(PLAN).id)
        other.projects.link(memory.project.id)
    assert sorted(texts(memory.past.search("make"))) == ["make here", "make there"]
    assert files_holding(home, "zephyrblu") == []


@pytest.mark.parametrize("harm", ["overwritten", "cut"])
def test_damage_is_told_spares_the_records_and_is_repaired(shop, harm):
    with Memory.open(shop) as memory:
        memory.remember("Prices are whole cents.")
        memory.past.add(command(f"make target{n} {'x ' * 200}") for n in range(2000))
        path = memory.workspace.past.database.path
    data = path.read_bytes()
    path.write_bytes(
        data[: len(data) // 2] if harm == "cut" else data[:400_000] + b"\xff" * 8192 + data[408_192:]
    )
    with Memory.open(shop) as memory:
        with pytest.raises(HardwonError, match=r"history\.db is damaged"):
            memory.past.entries()
        assert memory.recall("Are prices whole cents?").injected
        assert memory.curation.preview(lambda: memory.remember("Tax is added last.")).examined == 1
    assert [check.name for check in health.examine(shop) if not check.ok] == ["history"]
    assert "entries of the history" in health.repair(shop)[-1]
    assert all(check.ok for check in health.examine(shop))
    with Memory.open(shop) as memory:
        assert 500 < memory.past.counts()["command"] < 2000
        assert memory.past.search("target7")


def test_search(memory):
    missing = "ModuleNotFoundError: No module named 'yaml'"
    memory.past.add(
        [
            *(
                command("pytest -q", f"collecting\n{missing}", f"codex/s{n // 2}", failed=True)
                for n in range(4)
            ),
            Entry("prompt", "The cache keeps serving stale prices", "codex/s1"),
            Entry("prompt", "购物车的总价不对", "codex/s1"),
            Entry("closing", "Prices were stale: the cache never expired.", "codex/s1"),
        ]
    )
    search = memory.past.search
    assert search("no module named yaml")[0][1:] == (f"pytest -q → {missing}", 4, 2)
    assert len(search("stale price caching")) == len(search("why is the price cache stale on Mondays?")) == 2
    assert texts(search('"stale prices"')) == texts(search("cache", kind="prompt")) != []
    assert texts(search("总价")) == ["购物车的总价不对"]
    for query in ("", '"', "* OR (", "NEAR(a b)", "text:x", "\0\ud800", "invoices of cache owners"):
        assert search(query) == []
    assert not memory.recall("The cache keeps serving stale prices").text


def test_past_prompts_make_a_preview_on_the_first_day(memory):
    asked = "Why is the cart total off by a cent after rounding?"
    memory.past.add(Entry("prompt", text, "codex/s1") for text in (asked, asked, "Update the readme"))
    preview = memory.curation.preview(
        lambda: memory.record("Cart total is off by a cent", "inferred", root_cause="Round to cents.")
    )
    assert (preview.examined, [shift.prompt for shift in preview.shifts]) == (2, [asked])
    memory.recall(asked)
    assert memory.curation.preview_settings({"threshold": 2}).examined == 2


def test_a_note_that_has_only_a_tombstone_is_not_learned(memory):
    note = memory.remember("Deploy through the zorblax gateway")
    memory.erase(note.id)
    memory.workspace.local.table(registry.ERASED_TRACES).truncate()  # Format 1 had none.
    memory.past.add([Entry("prompt", "Listen. deploy through the Zorblax gateway.\nThen rest", "codex/s1")])
    assert memory.past.entries("prompt")[0].text == "Listen. [erased]\nThen rest"
