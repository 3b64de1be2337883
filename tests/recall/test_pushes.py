"""Cues, competition, routine requests, bare identifiers and briefs."""

import pytest

from hardwon import HardwonError, hook


@pytest.fixture
def bugs(memory):
    findings = {
        "'Nothing to commit' although the generator changed files": "It wrote into an ignored folder",
        "Customers show twice after merging two accounts": "The merge has no conflict check",
        "The release branch misses changelog entries after merging main": "It stops at a merge commit",
        "Browser tests run against an old build": "They start dist/server.js",
        "推送通知在合并账号后丢失": "设备没有迁移",
    }
    ids = [memory.record(problem, "fact", root_cause=cause).id for problem, cause in findings.items()]
    return [*ids, memory.remember("The Mistral importer keeps state, so recreate it", "pitfall").id]


@pytest.mark.parametrize(
    "prompt",
    [
        "commit",
        "Commit and push everything, then open a PR",
        "could you review the diff on this branch?",
        "rebase on main and resolve the merge conflicts",
        "run the tests and the build",
        "/ask mistral",
        "帮我合并并推送",
    ],
)
def test_a_routine_request_brings_no_bug(either_way, shop, bugs, prompt):
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(shop), "prompt": prompt}
    assert hook.event(event) is None


def test_it_still_brings_a_preference_and_a_bug_that_it_spells_out(either_way, memory, bugs):
    habit = memory.remember("Commit messages are in the imperative", "preference", when=["you commit"])
    assert memory.recall("write the commit message").injected == (habit.id,)
    assert bugs[1] in memory.recall("merging two accounts is broken").injected


@pytest.mark.parametrize(
    "prompt", ["PGRST116", "what is pgrst116?", "`maybeSingle`", "errcheck", "x-trace-id"]
)
def test_one_rare_identifier_is_a_sure_match(either_way, memory, stock, prompt):
    stock()
    seen = "Under load the handler fails with PGRST116 and drops x-trace-id; `errcheck` does not notice. "
    record = memory.record(
        "The profile page is empty for new people",
        "fact",
        symptoms=[seen + "Support gets many letters about the empty page every week. " * 8],
        changes=["Call maybeSingle"],
    )
    assert memory.rehearse(prompt, indexed=True).injected == (record.id,)


def test_a_word_in_capitals_is_no_identifier(memory):
    memory.record(
        "Prefetching is slow", "fact", symptoms=["The design is in the README. " + "It is long. " * 40]
    )
    assert "identifier" not in memory.rehearse("look at the README").candidates[0].signals


def test_a_cue_is_found_by_its_words(memory, stock):
    stock()
    record = memory.remember("Pin libfoo to 2.x", when=["a teammate's laptop cannot find the header"])
    recall = memory.recall("my teammate cannot find the header on her laptop")
    assert recall.injected == (record.id,) and recall.candidates[0].matched["when"] == list(record.when)
    assert memory.search("teammate laptop")[0].id == record.id


@pytest.mark.parametrize("others", [0, 260])
def test_a_cue_is_found_by_its_meaning_until_it_is_removed(model, memory, others):
    with memory.batch():
        for number in range(others):
            memory.remember(f"Warehouse {number} ships parcels on weekday {number % 7}")
    record = memory.remember("Take the row lock first", when=["tidying", "we sold more units than we have"])
    assert record.id in memory.recall("we oversold: more items were sold than exist").injected
    memory.edit(record.id, when=[])
    assert record.id not in memory.recall("we oversold: more items were sold than exist").injected


def test_the_same_text_with_other_cues_is_one_record_and_cues_are_limited(memory):
    first = memory.remember("Pin libfoo", when=["the build breaks", "upgrading"])
    again = memory.remember("Pin libfoo", when=["a header is missing", "a new laptop"])
    assert again.id == first.id and len(again.when) == 3
    with pytest.raises(HardwonError, match="3"):
        memory.edit(first.id, when=list("abcd"))


def test_a_record_loses_points_to_a_better_rival(either_way, memory):
    prompt = "thumbnail uploads time out for large videos"
    lesser = memory.record("Thumbnail uploads are blurry", "fact")
    alone = memory.rehearse(prompt).candidates[0]
    memory.record("Thumbnail uploads time out for large videos", "fact")
    beside = next(candidate for candidate in memory.rehearse(prompt).candidates if candidate.id == lesser.id)
    assert beside.signals.get("rivals", 0) < alone.signals.get("rivals", 0)
    assert beside.relevance < alone.relevance - 0.3


def test_a_brief_carries_the_answer(memory):
    memory.record(
        "The nightly invoice export " + "stalls now and then for a long while and " * 8 + "nobody knows why",
        "fact",
        root_cause="A cursor stays open",
        changes=["Close the cursor per page"],
        failed_attempts=["a longer timeout"],
    )
    line = memory.rehearse("invoice export stalls", threshold=0.1, sure_threshold=50).parts[1][1]
    assert all(
        part in line for part in ("Cause: A cursor stays open", "Fix: Close the cursor", "Failed: a longer")
    )
    assert len(line) <= 420 and line.count("\n") == 1
