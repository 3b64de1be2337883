"""Moving records between projects and the global store."""

import pytest

from hardwon import HardwonError, Memory, hook
from hardwon.db.store import Store
from hardwon.model.record import EVERYTHING, Actor
from tests.support.bytes_on_disk import files_holding
from tests.support.commands import hardwon, hardwon_json


@pytest.fixture
def api(tmp_path):
    (tmp_path / "api").mkdir()
    with Memory.open(tmp_path / "api") as opened:
        yield opened


@pytest.fixture
def rule(memory):
    rule = memory.remember("Never force-push", "constraint", triggers=[{"command": "git push --force"}])
    return memory.edit(rule.id, text="Never force-push to zanzibar", guard="block")


def denies(memory):
    call = {"tool_name": "Bash", "tool_input": {"command": "git push --force"}}
    sent = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(memory.project.root), **call}
    return "deny" in str(hook.event(sent))


@pytest.mark.parametrize("start", ["project", "global"])
@pytest.mark.parametrize("to", ["api", "global", "shop"])
def test_a_move_takes_everything_and_is_one_undo(memory, api, rule, start, to):
    rule = memory.edit(rule.id, scope=start)
    if (start, to) in (("project", "shop"), ("global", "global")):
        with pytest.raises(HardwonError, match="there already"):
            memory.move([rule.id], to)
        return
    before, after = (True, start == "global"), (to != "api", to != "shop")
    memory.move([rule.id], to)
    assert (denies(memory), denies(api)) == after
    history = (memory if to == "shop" else api).history(rule.id)
    assert (history[0].text, history[-2], history[-1].change.verb) == ("Never force-push", rule, "moved")
    with Memory.open(memory.project.root) as again:
        assert again.undo() == ("moved", (rule.id,))
    assert (denies(memory), denies(api)) == before
    memory.redo()
    assert (denies(memory), denies(api)) == after
    for _ in range(3):
        memory.undo()
    assert memory.get(rule.id).text == "Never force-push" and not api.browse(EVERYTHING)


def test_what_it_replaced_goes_along_except_to_global(memory, api):
    old = memory.remember("We deploy on Fridays")
    new = memory.supersede([old.id], memory.draft({"kind": "fact", "text": "We deploy on Mondays"}))
    memory.move([new.id], "api")
    assert [record.id for record in api.chain(new.id)] == [old.id, new.id] and not memory.browse(EVERYTHING)
    api.move([new.id], "global")
    assert memory.browse(EVERYTHING) == [new.id]


def test_a_failure_half_way_loses_nothing_and_a_second_try_finishes(memory, api, rule, monkeypatch):
    def fail(*_, **__):
        raise OSError("disk full")

    for owner, name, arrived in ((Store, "put", []), (type(memory.writer), "remember", [rule.id])):
        with monkeypatch.context() as patch, pytest.raises((OSError, HardwonError)):
            patch.setattr(owner, name, fail)
            memory.move([rule.id], "api")
        assert memory.get(rule.id) == rule and api.browse() == arrived
    memory.move([rule.id], "api")
    assert [past.revision for past in api.history(rule.id)] == [1, 2, 3] and not memory.browse()


def test_one_obstacle_stops_the_whole_move(memory, api, rule):
    twin, erased, shared = (memory.remember(f"Totals are {word}") for word in ("exact", "secret", "public"))
    api.remember(twin.text)
    api.erase(api.remember(erased.text).id)
    memory.exchange.share(shared.id)
    for record, cause in ((twin, "already, as"), (erased, "erased"), (shared, "shared through git")):
        with pytest.raises(HardwonError, match=cause):
            memory.move([rule.id, record.id], "api")
    with pytest.raises(HardwonError, match="Only a person"):
        memory.acting_as(Actor("agent")).move([rule.id], "api")
    assert len(memory.browse()) == 4 and len(api.browse()) == 1


def test_erasing_it_there_cleans_the_project_that_it_left(home, memory, api, rule):
    assert denies(memory)
    memory.move([rule.id], "api")
    api.erase(rule.id)
    assert not files_holding(home, "zanzibar")
    with pytest.raises(HardwonError, match="no longer in"):
        memory.undo()


def test_the_command(shop, api, rule):
    assert "No project is called" in hardwon(shop, "move", rule.id, "--to", "nowhere").stderr
    assert hardwon_json(shop, "move", rule.id, "--to", "../api")[0]["guard"] == "block"
    assert api.browse() == [rule.id] and "from shop to api" in hardwon(shop, "audit").stdout
    assert hardwon(shop, "undo").returncode == 0 and not api.browse()
