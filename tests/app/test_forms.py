"""Adding, editing and correcting in the form."""

from hardwon import Memory
from hardwon.model.record import Actor, Attempt, Fact, Hypothesis
from tests.support.driving import running


def newest(memory):
    return memory.get(memory.browse(sort="created")[0])


async def test_a_constraint_is_added_standing(memory):
    async with running(memory, (80, 24)) as person:
        await person.type("aNever force-push")
        await person.press("up", "right", "right", "down", "down")
        await person.press("down", "down", "down")
        await person.type("deploy.sh\n\n\ngit\n")
        await person.press("ctrl+s")
        assert "Never force-push" in person.sees
    note = newest(memory)
    assert (note.kind, note.standing, note.files, note.tags) == ("constraint", True, ("deploy.sh",), ("git",))


async def test_a_whole_finding_is_typed_from_top_to_bottom(memory):
    async with running(memory) as person:
        await person.type("aTotals drift")
        await person.press("up", "left", "down")
        await person.type("\noff by 1")
        await person.press("ctrl+j")
        await person.type("cent\n\nfloats\ncode\n\nrounding\n \n\nround()\n\nlate\n\nceil\n\n \nfloat sums")
        await person.type("\nuse ints\n\nfuzzed\nno floats")
        await person.press("ctrl+s")
    finding = newest(memory)
    assert (finding.problem, finding.symptoms) == ("Totals drift", ("off by 1\ncent",))
    assert finding.facts == (Fact("floats", "code"),)
    assert finding.hypotheses == (Hypothesis("rounding", "rejected"),)
    assert (finding.attempts, finding.failed_attempts) == ((Attempt("round()", "failed", "late"),), ("ceil",))
    assert (finding.conclusion, finding.root_cause, finding.verification) == (
        "verified",
        "float sums",
        "fuzzed",
    )
    assert (finding.changes, finding.constraints) == (("use ints",), ("no floats",))


async def test_an_edit_changes_only_what_was_touched(memory):
    symptoms = ["a\x1b[0m\tb\n  c", "two"]
    before = memory.record(
        "Crash", "inferred", symptoms=symptoms, attempts=["retry"], tags=list(map(str, range(50)))
    )
    async with running(memory) as person:
        await person.type("e on start")
        await person.press("ctrl+s")
    assert memory.get(before.id).same_as(before._replace(problem="Crash on start"))


async def test_a_refused_save_keeps_the_draft_and_escape_asks(memory):
    finding = memory.record("Crash", "inferred")
    async with running(memory) as person:
        await person.type("e twice")
        await person.click("verified")
        await person.press("ctrl+s")
        assert "Not saved. A verified finding needs a verification" in person.sees
        await person.press("escape", "enter")
        assert "Crash twice" in person.sees
        await person.press("escape", "y")
        assert "Crash twice" not in person.sees
    assert memory.get(finding.id) == finding


async def test_a_write_that_came_between_is_shown_and_never_overwritten_unasked(memory, stocked, shop):
    async with running(memory) as person:
        await person.type("Ge!")
        with Memory.open(shop, actor=Actor("agent", "s")) as agent:
            agent.edit(stocked.temp, tags=["ci", "runner"])
        await person.press("ctrl+s")
        assert "+ runner" in person.sees
        await person.press("enter")
        assert memory.get(stocked.temp).text.endswith("folder")
        await person.press("ctrl+s", "y")
    saved = memory.get(stocked.temp)
    assert (saved.text, saved.tags) == ("CI jobs share one temp folder!", ("ci", "runner"))


async def test_a_correction_needs_a_change_and_a_reason_and_replaces_the_record(memory, stocked):
    async with running(memory) as person:
        await person.press("G", "C", "ctrl+s")
        assert "says the same" in person.sees
        await person.type(" per branch")
        await person.press("ctrl+s")
        assert "needs a reason" in person.sees
        await person.type("read the config")
        await person.press("ctrl+s")
        old = memory.get(stocked.temp)
        assert person.app.screen.rows.current == old.superseded_by
    new = memory.get(old.superseded_by)
    assert (old.status, old.change.reason) == ("corrected", "read the config")
    assert (new.text, new.tags) == ("CI jobs share one temp folder per branch", ("ci",))


async def test_quitting_asks_only_if_a_draft_would_be_lost(memory):
    async with running(memory) as person:
        await person.type("aTabs are four wide")
        await person.press("ctrl+q", "enter")
        assert person.app.return_code is None and "Tabs are four wide" in person.sees
        await person.press("ctrl+q", "ctrl+q")
        assert person.app.return_code == 0
    async with running(memory) as person:
        await person.press("a", "ctrl+q")
        assert person.app.return_code == 0
