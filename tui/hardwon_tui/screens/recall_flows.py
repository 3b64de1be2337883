"""What a person can do with a recall, logged or not: expect, ask why not, export."""

from functools import partial
from pathlib import Path

from hardwon import HardwonError
from hardwon.model.expectations import Lift
from hardwon.model.recall import Recall
from hardwon.model.record import EVERYTHING
from hardwon_tui.base import BaseScreen
from hardwon_tui.calls import in_thread
from hardwon_tui.dialogs.common import Prompt
from hardwon_tui.dialogs.record_picker import RecordPicker
from hardwon_tui.screens.why_not import WhyNotDialog


async def expect(screen: BaseScreen, recall: Recall, record_id: str, recalled: bool) -> None:
    """Set an expectation. Saying the same again takes it back."""
    expectations = screen.memory.curation.expectations
    kept = await in_thread(lambda: expectations.find(recall.query, record_id))
    if kept and kept.recalled == recalled:
        await screen.write(lambda: expectations.remove(kept.id), f"Dropped the expectation of {record_id}.")
    else:
        told = f"{record_id} should {'' if recalled else 'not '}be recalled for prompts like this one."
        await screen.write(lambda: expectations.add(recall, record_id, recalled=recalled), told)


async def why_not(screen: BaseScreen, recall: Recall, record_id: str | None = None) -> Lift | None:
    """Explain why a record was not recalled, and apply the fix that the person chooses.

    Without `record_id` they pick the record. Returns the fix; one that changes a setting is left to the caller.
    """
    ask, shortfalls = screen.app.push_screen_wait, screen.memory.curation.why_not
    chosen = record_id or await ask(RecordPicker(screen.memory, "Why not which record?", where=EVERYTHING))
    if not chosen:
        return None
    why = await in_thread(lambda: shortfalls.explain(recall, chosen))
    lift = await ask(WhyNotDialog(why))
    if lift and lift.kind != "setting":
        await screen.write(lambda: shortfalls.apply(why, lift), f"Done for {chosen}: {lift.description}.")
    return lift


async def export(screen: BaseScreen, then: Recall, now: Recall | None) -> None:
    from hardwon_tui.replay.export import save

    name, question = f"recall-{then.id}.svg", f"A name that ends in .svg or .md, in {Path.cwd()}"
    while typed := await screen.app.push_screen_wait(Prompt("Export this replay", question, name)):
        name = typed
        try:
            await in_thread(partial(save, Path(name), then, now))
        except HardwonError as error:
            question = str(error)
        else:
            screen.app.announce(f"Wrote {name}.")
            return
