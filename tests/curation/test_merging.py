import pytest

from hardwon import HardwonError


@pytest.fixture
def findings(memory):
    kept = memory.record(
        "Checkout hangs after a killed run", "inferred", failed_attempts=["raise the timeout"], tags=["cart"]
    )
    other = memory.record(
        "Checkout hangs after a run is killed",
        "verified",
        root_cause="a stale lock file",
        verification="killed it 20 times",
        failed_attempts=["retry"],
    )
    return kept, other


def test_a_merge_joins_lists_fills_gaps_and_is_one_undo(memory, findings):
    kept, other = findings
    merged = memory.curation.merge(kept.id, other.id, {"conclusion": "other"})
    assert (merged.problem, merged.root_cause, merged.conclusion) == (
        kept.problem,
        other.root_cause,
        "verified",
    )
    assert merged.failed_attempts == ("raise the timeout", "retry")
    assert (merged.supersedes, memory.get(other.id).superseded_by) == ((other.id,), kept.id)
    assert memory.recall("checkout hangs after a killed run").injected == (kept.id,)

    memory.undo()
    assert memory.get(kept.id).same_as(kept)
    assert memory.get(other.id).same_as(other)


@pytest.mark.parametrize(
    ("take", "cause"),
    [
        ({"colour": "both"}, "not a field"),
        ({"conclusion": "both"}, "take one of"),
        ({"conclusion": "other", "verification": "kept"}, "needs a verification"),
    ],
)
def test_a_bad_choice_changes_nothing(memory, findings, take, cause):
    with pytest.raises(HardwonError, match=cause):
        memory.curation.merge(findings[0].id, findings[1].id, take)
    assert memory.get_many([record.id for record in findings]) == list(findings)


def test_a_record_is_not_merged_with_itself_or_a_retired_one(memory, findings):
    kept, other = findings
    memory.forget(other.id)
    for other_id, cause in ((kept.id, "two records"), (other.id, "forgotten")):
        with pytest.raises(HardwonError, match=cause):
            memory.curation.merge(kept.id, other_id)


def test_a_standing_rule_still_stands_after_a_merge_into_a_plain_note(memory, decide):
    plain = memory.remember("Never edit the price table")
    memory.remember("Do not edit the price table by hand", "constraint")
    decide("merge")
    assert memory.recall("hello there").injected == (plain.id,)


def test_a_note_merged_into_a_finding_keeps_its_words(memory, findings):
    note = memory.remember("Checkout hangs until cart.lock is deleted", tags=["locks"])
    merged = memory.curation.merge(findings[0].id, note.id)
    assert merged.tags == ("cart", "locks")
    assert note.text in merged.prose()


@pytest.mark.parametrize("decision", ["merge", "keep", "keep-other"])
def test_cleaning_up_a_cluster_leaves_exactly_one(memory, decide, decision):
    for extra in ("", "always ", "still ", "just ", "now also "):
        memory.remember(f"The product search index is {extra}rebuilt every night")
    decide(decision, "duplicate")
    assert len(memory.browse()) == 1
    memory.undo()
    assert len(memory.browse()) == 5
