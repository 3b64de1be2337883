"""Which calls a guard denies, and who may set or lift one."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from hardwon import HardwonError, Memory
from hardwon.model.record import Actor
from hardwon.model.triggers import suggested_by
from hardwon.recall import guards, sessions, triggers
from tests.support.commands import hardwon, hardwon_json

PUSH = "git push --force"


def rule(memory, guard="block", trigger=f"command: {PUSH}", text="Never force-push", **fields):
    return memory.remember(text, "constraint", triggers=[trigger], guard=guard, **fields)


def session(memory, key="codex/s"):
    return memory.workspace.acting_as(Actor("agent", key))


def denies(memory, line=PUSH, key="codex/s"):
    return guards.at_command(session(memory, key), line) is not None


@pytest.fixture
def agent(memory):
    return memory.acting_as(Actor("agent", "codex/s"))


def test_a_block_always_denies_with_the_record_as_its_reason(memory):
    record = rule(memory)
    memory.settings.set("inject", False)
    for _ in range(2):
        denial = guards.at_command(session(memory), f"make && {PUSH} origin")
        assert record.text in denial.reason and record.id in denial.notice
    assert not denies(memory, "git push")
    entry = memory.audit("call-stopped")[0]
    assert (entry.records, entry.session, entry.text) == ((record.id,), "codex/s", f"make && {PUSH} origin")
    assert memory.usage(record.id).enforced == 2
    memory.undo()
    assert not denies(memory)


def test_a_stop_denies_once_for_each_context_that_has_not_read_it(memory):
    rule(memory, "stop")
    assert "again" in guards.at_command(session(memory), PUSH).reason
    assert not denies(memory) and triggers.at_command(session(memory), PUSH) == ""
    assert denies(memory, key="codex/s/subagent") and denies(memory, key="codex/t")
    with sessions.editing(memory.trail, "codex/s") as state:
        state.compacted()
    assert [denies(memory), denies(memory)] == [True, False]


def test_of_parallel_calls_one_is_stopped(memory):
    rule(memory, "stop")
    with ThreadPoolExecutor(6) as threads:
        assert sum(threads.map(lambda _: denies(memory), range(6))) == 1


def test_a_stop_without_a_session_lets_the_retry_through_and_comes_back_later(shop):
    now = [1e9]
    with Memory.open(shop, clock=lambda: now[0]) as memory:
        rule(memory, "stop")
        assert [denies(memory, key=""), denies(memory, key="")] == [True, False]
        now[0] += 7200
        assert denies(memory, key="")


def test_a_busy_trail_lets_a_stop_through_and_not_a_block(memory, shop):
    rule(memory)
    rule(memory, "stop", "command: make seed", "Seeding sends mail")
    with Memory.open(shop, wait=0.01) as hurried, memory.trail.database.transaction():
        assert denies(hurried) and not denies(hurried, "make seed")
    assert "stopped call" in memory.faults()[0].where


def test_the_call_is_logged_redacted_or_not_at_all(memory):
    rule(memory)
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    assert denies(memory, f"{PUSH} https://me:{token}@example.invalid/r")
    memory.settings.set("log_prompts", False)
    assert denies(memory)
    unlogged, logged = memory.audit("call-stopped")
    assert unlogged.text == "" and PUSH in logged.text and token not in logged.text


def test_a_global_guard_holds_in_every_project_and_a_local_one_in_its_own(memory, tmp_path):
    rule(memory, scope="global")
    rule(memory, trigger="command: make seed", text="Seeding sends mail")
    (tmp_path / "other").mkdir()
    with memory.open_project(tmp_path / "other") as other:
        assert denies(other) and not denies(other, "make seed")


def test_a_path_is_guarded_behind_a_link_and_not_outside_the_project(memory, shop, tmp_path):
    rule(memory, trigger="path: prices/")
    (shop / "db/prices").mkdir(parents=True)
    (shop / "shortcut").symlink_to("db/prices")
    (tmp_path / "elsewhere").symlink_to(shop)
    for path in (
        shop / "shortcut/eu.csv",
        tmp_path / "elsewhere/db/prices/eu.csv",
        shop / "x/../db/prices/a",
    ):
        assert guards.at_edit(session(memory), [str(shop / "README.md"), str(path)])
    assert not guards.at_edit(session(memory), [str(tmp_path / "prices/eu.csv")])


@pytest.mark.parametrize(
    ("line", "denied"),
    [
        ("echo 1 >> db/prices/eu.csv", True),
        ("cat <<EOF >'db/prices/eu.csv'\n1\nEOF", True),
        ("cd db && sed -Ei 's/1/2/' prices/eu.csv", True),
        ("make | tee db/prices/eu.csv", True),
        ("rm -rf db/prices", True),
        ("git mv db/prices/eu.csv old.csv", True),
        ("sh -c 'cp new.csv db/prices/'", True),
        ("(cd web; make); touch db/prices/us.csv", True),
        ("cp db/prices/eu.csv /tmp", False),
        ("sed -n 1p db/prices/eu.csv > first 2>&1", False),
        ("sort < db/prices/eu.csv", False),
        ("cd /tmp && rm db/prices/eu.csv", False),
        ("git add db/prices", False),
    ],
)
def test_a_command_that_plainly_writes_a_guarded_path_is_denied(memory, line, denied):
    rule(memory, trigger="path: db/prices/**")
    assert denies(memory, line) is denied


def test_a_guard_needs_something_to_deny(memory):
    record = memory.remember(f"Never run `{PUSH}`")
    with pytest.raises(HardwonError, match=f"command or path trigger.*command: {PUSH}"):
        memory.edit(record.id, guard="stop")
    with pytest.raises(HardwonError, match="after the call"):
        memory.edit(record.id, guard="stop", triggers=["error: rejected"])


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Use `pnpm add`, never `npm install <name>`", "command: npm install"),
        ("Don't run git push --force on main.", "command: git push --force"),
        ("Never edit db/prices/** by hand", "path: db/prices/**"),
        ("Run `make gen`; do not edit `api/schema.ts`", "path: api/schema.ts"),
        ("Never force-push", "command: git push --force"),
        ("Never commit with --no-verify", "command: --no-verify"),
    ],
)
def test_what_a_text_forbids_is_suggested_first(text, first):
    assert suggested_by([text])[0].describe() == first


def test_an_agent_cannot_set_a_guard(memory, agent):
    with pytest.raises(HardwonError, match="Only a person"):
        rule(agent)
    with pytest.raises(HardwonError, match="Only a person"):
        agent.correct(rule(memory).id, "confirmed", "Too strict", drop=["guard"])


@pytest.mark.parametrize(
    "change",
    [
        lambda agent, old: agent.forget(old.id),
        lambda agent, old: agent.correct(old.id, "invalidated", "In my way"),
        lambda agent, old: agent.correct(old.id, "corrected", "Vague", new_problem="Push as you like"),
        lambda agent, old: agent.correct(old.id, "confirmed", "Narrower", triggers=["command: git gc"]),
        lambda agent, old: agent.record("Pushing is fine", "fact", supersedes=[old.id]),
        lambda agent, old: agent.edit(old.id, text="Push as you like"),
        lambda agent, old: agent.remember(old.text, "constraint", triggers=["command: git gc"]),
    ],
)
def test_an_agents_change_waits_in_review(memory, agent, change):
    old = rule(memory)
    change(agent, old)
    assert memory.get(old.id) == old and memory.browse() == [old.id]
    assert denies(memory) and not denies(memory, "git gc")
    agent.remember(old.text, "constraint", tags=["git"])  # It must not outdate what waits.
    assert any(item.held and item.record_id == old.id for item in memory.curation.review())
    assert memory.accept(old.id).guard_terms() != old.guard_terms()
    memory.undo()
    assert memory.get(old.id).guard_terms() == old.guard_terms()


def test_an_accepted_replacement_keeps_the_guard(memory, agent):
    old = rule(memory)
    new = agent.record("A forced push lost a day's work", "fact", supersedes=[old.id])
    memory.accept(new.id)
    assert new.id in guards.at_command(session(memory), PUSH).notice


@pytest.mark.parametrize("finding", [False, True])
def test_a_merge_keeps_the_stronger_guard(memory, finding):
    kept = memory.record("A push lost work", "fact") if finding else memory.remember("Pushes can lose work")
    assert memory.curation.merge(kept.id, rule(memory, standing=False).id).guard == "block"


def test_an_agent_cannot_undo_a_record_that_was_since_guarded(memory, agent):
    record = agent.remember("Never force-push", triggers=[f"command: {PUSH}"])
    memory.edit(record.id, guard="block")
    with pytest.raises(HardwonError, match="changed since"):
        agent.undo()
    assert denies(memory)


def test_an_imported_guard_waits_and_so_does_its_lifting(memory, shop, tmp_path, monkeypatch):
    record = rule(memory)
    export, other = tmp_path / "export.json", tmp_path / "other-home"

    def carry():
        export.unlink(missing_ok=True)
        assert hardwon(shop, "export", export).returncode == 0
        with monkeypatch.context() as there:
            there.setenv("HARDWON_HOME", str(other))
            hardwon_json(shop, "import", export, "--yes")

    carry()
    carry()
    with Memory.open(shop, home=other) as there:
        assert not denies(there) and there.get(record.id).revision == 1
        there.accept(record.id)
        assert denies(there)
        memory.edit(record.id, guard="off")
        carry()
        assert denies(there)


def test_a_guard_from_a_trusted_repository_waits_and_so_does_its_lifting(shop, tmp_path, git):
    git(shop, "init")
    git(shop, "commit", "--allow-empty", "-m", "Begin")
    git(tmp_path, "clone", shop, "clone")

    def pulled():
        shutil.copytree(shop / ".hardwon", tmp_path / "clone/.hardwon", dirs_exist_ok=True)
        return Memory.open(tmp_path / "clone", home=tmp_path / "their-home")

    with Memory.open(shop) as ours:
        record, plain = rule(ours), rule(ours, "off", "command: make seed", "Seeding sends mail")
        ours.exchange.share(record.id, plain.id)
        with pulled() as theirs:
            theirs.exchange.trust(True)
            assert theirs.browse() == [plain.id] and not denies(theirs)
            theirs.accept(record.id)
        ours.edit(record.id, guard="off")
        ours.edit(plain.id, guard="block")
        with pulled() as theirs:
            assert denies(theirs) and not denies(theirs, "make seed")
            theirs.accept(record.id), theirs.accept(plain.id)
            assert not denies(theirs) and denies(theirs, "make seed")
