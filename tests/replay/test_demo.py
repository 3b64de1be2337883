import pytest

from hardwon.model.record import KINDS, STATUSES
from hardwon.model.review import REASONS
from hardwon_tui.demo import build
from hardwon_tui.demo.tour import DemoApp
from tests.support.commands import hardwon
from tests.support.driving import running


@pytest.fixture(params=["words", "meaning"])
def demo(request, tmp_path):
    if request.param == "meaning":
        request.getfixturevalue("model")
    return build(tmp_path / "demo")


def test_it_has_one_of_everything(demo):
    with demo.open() as memory:
        assert {kind for kind, _ in memory.counts()} == set(KINDS)
        assert {status for _, status in memory.counts()} == set(STATUSES)
        assert {item.reason for item in memory.curation.review()} == set(REASONS) - {"noisy"}
        assert memory.continuity.state().source == "handoff"
        assert memory.sources.search("idempotency key")
        told = next(e for e in memory.audit("recall", None) if demo.ids["webhook_clock"] in e.records)
        assert demo.ids["webhook_body"] in memory.replay(told.id).now.injected
        assert memory.outcome(demo.ids["force_push"]).usage.enforced == 1
        outcome = memory.outcome(demo.ids["dotenv"])
        assert (outcome.before, outcome.since.hit) == ((3, 3), 1)
        assert memory.faults() == []


async def test_the_captions_lead_through_the_story(demo):
    with demo.open() as memory:
        assert demo.ids["dead_holder"] not in memory.replay(demo.recall_id).now.injected
        async with running(DemoApp(memory, demo), (80, 24)) as person:

            async def then_sees(caption):
                await person.notice()
                assert caption in person.sees

            await then_sees("1/8")
            await person.press("2")
            await then_sees("2/8 The top record")
            await person.press("[")
            await then_sees("2/8 The story goes on")
            await person.press("]")
            await person.press("enter")
            await then_sees("It should go: press del.")
            await person.press("delete", "enter", "enter", "enter")
            await then_sees("3/8")
            await person.press("W")
            await person.type("outlives")
            await person.press("enter", "enter")
            await then_sees("4/8")
            await person.press("t", "escape")
            await then_sees("5/8")
            await person.press("3")
            await then_sees("6/8")
            await person.press("c")
            await then_sees("7/8")
            await person.press("2", "V")
            await then_sees("8/8")
        assert memory.rehearse("zsh: command not found: docker-compose", event="output").injected
        then, now = memory.replay(demo.recall_id)
        assert demo.ids["timeout"] in set(then.injected) - set(now.injected)
        assert demo.ids["dead_holder"] in now.injected


def test_it_needs_no_git_and_repeats_its_ids(tmp_path, monkeypatch):
    first = build(tmp_path / "one", 1_790_000_000)
    monkeypatch.setenv("PATH", "")
    assert build(tmp_path / "two", 1_790_000_000).ids == first.ids


def test_the_command_leaves_real_memory_and_existing_folders_alone(home, shop):
    assert hardwon(shop, "demo", "--into", "example").returncode == 0
    assert (shop / "example" / "shop" / "cart" / "lock.py").is_file()
    assert not home.exists()
    assert "Cannot create" in hardwon(shop, "demo", "--into", "example").stderr


async def test_at_80_columns_then_and_now_share_a_column_until_they_differ(demo):
    with demo.open(frozen=True) as memory:
        async with running(memory, (80, 24)) as person:
            await person.press("2", "enter")
            assert "THEN = NOW" in person.sees
            await person.press("delete", "i", "enter", "enter")
            assert "= NOW" not in person.sees
            assert any("injected" in row and "invalidated" in row for row in person.sees.splitlines())


async def test_saying_right_settles_every_item_that_doubts_one_record(demo):
    with demo.open(frozen=True) as memory:
        async with running(memory, (80, 24)) as person:
            await person.press("3")
            for item in memory.curation.review():
                if not item.other_id and person.app.screen.rows.select(item.key):
                    await person.press("c")
        assert {item.reason for item in memory.curation.review() if not item.other_id} == {"ignored"}
