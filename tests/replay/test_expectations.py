import pytest

from hardwon import HardwonError, Memory
from hardwon.model.record import Actor


@pytest.fixture
def expectations(memory):
    return memory.curation.expectations


def test_should_puts_a_record_first_as_a_visible_signal(memory, story, expectations):
    expectations.add(story.recall, story.right)
    first = memory.recall(story.prompt).candidates[0]
    assert (first.id, first.verdict) == (story.right, "injected")
    assert first.matched["expected"] == [story.prompt]
    assert first.score == pytest.approx(sum(first.signals.values()))


def test_should_wins_a_place_when_all_are_taken(memory, story, expectations):
    for place in ("Linux", "macOS", "Windows"):
        memory.remember(f"On {place} the checkout test hangs on the cart lock")
    expectations.add(story.recall, story.right)
    assert story.right in memory.recall(story.prompt).injected


def test_should_not_keeps_a_record_out_at_any_threshold_and_only_there(memory, story, expectations):
    expectations.add(story.recall, story.wrong, recalled=False)
    assert story.wrong not in memory.rehearse(story.prompt, threshold=0).injected
    assert story.wrong in memory.recall("is the timeout too short, since the cart lock hangs?").injected
    assert memory.search(story.prompt)[0].id == story.wrong


@pytest.mark.parametrize(
    ("prompt", "close"),
    [
        ("The CHECKOUT tests are hanging on cart locks!", True),
        ("why does the checkout test keep hanging on the cart lock today?", True),
        ("checkout test hangs", True),
        ("the login test hangs on the session lock", False),
        ("the checkout test fails on the cart total", False),
        ("checkout", False),
        ("ok, go ahead", False),
    ],
)
def test_it_holds_for_close_rewordings_only(memory, story, expectations, prompt, close):
    expectations.add(story.recall, story.right)
    assert (story.right in memory.recall(prompt).injected) is close


def test_meaning_finds_a_rewording_in_other_words(model, memory, expectations):
    record = memory.remember("Run ANALYZE after each bulk load")
    expectations.add(memory.recall("why is product search so slow?"), record.id)
    assert record.id in memory.recall("searching for products takes forever").injected
    assert record.id not in memory.recall("add a colour filter to product search").injected


def test_chinese_prompts(memory, story, expectations):
    expectations.add(memory.recall("结账测试又卡住了"), story.right)
    assert story.right in memory.recall("结账测试又卡住了吗").injected
    assert story.right not in memory.recall("登录页面打不开").injected


def test_the_closest_and_then_the_latest_word_counts(memory, story, expectations):
    longer = story.prompt + " in staging"
    expectations.add(memory.recall(longer), story.right, recalled=False)
    expectations.add(story.recall, story.right)
    assert story.right not in memory.recall(longer).injected
    assert story.right in memory.recall(story.prompt).injected
    expectations.add(story.recall, story.right, recalled=False)
    assert len(expectations.all()) == 2
    assert story.right not in memory.recall(story.prompt).injected


def test_one_undo_and_one_redo_also_after_a_restart(shop, memory, story, expectations):
    kept = expectations.add(story.recall, story.right)
    with Memory.open(shop) as again:
        again.undo()
        assert story.right not in memory.recall(story.prompt).injected
        again.redo()
    assert story.right in memory.recall(story.prompt).injected
    expectations.remove(kept.id)
    assert expectations.all() == []
    memory.undo()
    assert expectations.all() == [kept]


def test_it_is_found_among_many_that_share_its_words(memory, story, expectations):
    expectations.add(story.recall, story.right)
    with memory.batch():
        for number in range(200):
            crowd = memory.rehearse(
                f"checkout test hangs when job{number} runs step{number} of suite{number}"
            )
            expectations.add(crowd, story.other)
    assert set(memory.recall(story.prompt).injected) == {story.right, story.wrong}


def test_a_long_prompt_is_recognised(memory, story, expectations):
    words = [f"word{number}" for number in range(300)]
    expectations.add(memory.recall(" ".join(words)), story.right)
    assert story.right in memory.recall(" ".join(words[20:])).injected


def test_a_check_breaks_when_its_record_is_retired_and_logs_nothing(memory, story, expectations):
    expectations.add(story.recall, story.right)
    expectations.add(story.recall, story.wrong, recalled=False)
    latest = memory.trail.latest()
    assert [outcome.holds for outcome in expectations.check()] == [True, True]
    assert memory.trail.latest() == latest
    memory.forget(story.right)
    broken, held = expectations.check()
    assert (broken.holds, held.holds) == (False, True)
    assert "forgotten" in broken.reason


def test_a_replacement_inherits_should_but_not_should_not(memory, story, expectations):
    expectations.add(story.recall, story.right)
    expectations.add(story.recall, story.wrong, recalled=False)
    heirs = {
        memory.correct(old, "corrected", "checked", new_problem=problem).replacement.id
        for old, problem in ((story.right, "Orphaned pid files"), (story.wrong, story.prompt + " for good"))
    }
    assert set(memory.recall(story.prompt).injected) == heirs
    assert all(outcome.holds for outcome in expectations.check())


def test_refusals_change_nothing(memory, story, expectations):
    rule = memory.remember("Never push to main", "constraint")
    memory.forget(story.other)
    agent = memory.acting_as(Actor("agent", "s")).curation.expectations
    memory.settings.set("log_prompts", False)
    blind = memory.replay(memory.recall(story.prompt).id).then
    for attempt, cause in [
        (lambda: expectations.add(story.recall, "nosuchid"), "No record"),
        (lambda: expectations.add(story.recall, story.other), "forgotten"),
        (lambda: expectations.add(story.recall, rule.id, recalled=False), "standing"),
        (lambda: expectations.add(memory.rehearse("ok thanks"), story.right), "small talk"),
        (lambda: expectations.add(blind, story.right), "log_prompts"),
        (lambda: expectations.remove("x\udcff"), "No expectation"),
        (lambda: agent.add(story.recall, story.right), "Only a person"),
    ]:
        with pytest.raises(HardwonError, match=cause):
            attempt()
    assert expectations.all() == []


def test_erase_takes_the_expectation_and_the_erased_words_along(home, memory, story, expectations):
    secret = memory.remember("The zanzibarmarker host is down")
    recall = memory.recall("is the zanzibarmarker host down or is the invoice numbering broken")
    expectations.add(recall, secret.id)
    expectations.add(recall, story.right)
    memory.erase(secret.id)
    assert [kept.record_id for kept in expectations.all()] == [story.right]
    assert not [path for path in home.rglob("*") if path.is_file() and b"zanzibarmark" in path.read_bytes()]
