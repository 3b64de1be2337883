"""What a person can do with a recall, logged or not, and with a moment of a session."""

from functools import partial
from pathlib import Path

from hardwon import HardwonError
from hardwon.model.expectations import Lift
from hardwon.model.recall import Recall
from hardwon.model.record import EVERYTHING
from hardwon.model.timeline import Moment
from hardwon_tui.base import BaseScreen
from hardwon_tui.calls import in_thread
from hardwon_tui.dialogs.common import Prompt
from hardwon_tui.dialogs.record_picker import RecordPicker
from hardwon_tui.dialogs.why_not import WhyNotDialog
from hardwon_tui.flows import guards
from hardwon_tui.forms.drafts import Unsaved, values_of


async def expect(screen: BaseScreen, recall: Recall, chosen: str | None, recalled: bool) -> None:
    """Set an expectation. Saying the same again takes it back. If no record is `chosen`, the person picks one."""
    picker = RecordPicker(screen.memory, "Which record should be recalled?", like=recall.prompt)
    if not (record_id := chosen or await screen.app.push_screen_wait(picker)):
        return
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


async def add_record(screen: BaseScreen, moment: Moment) -> None:
    from hardwon_tui.forms import edit_flow, tasks

    task = tasks.adding(screen, lambda record: None)
    await edit_flow.in_form(screen, task, Unsaved(values_of(task.start._replace(**moment.draft())), ""))


async def add_trigger(screen: BaseScreen, moment: Moment) -> None:
    like = " ".join((*moment.errors[:1], moment.text))
    picker = RecordPicker(screen.memory, "Which record should this bring up?", like=like)
    if record_id := await screen.app.push_screen_wait(picker):
        record = await in_thread(lambda: screen.memory.get(record_id))
        await guards.add_trigger(screen, record, moment.triggers())


async def export(screen: BaseScreen, then: Recall, now: Recall | None) -> None:
    from hardwon_tui.replay.export import save

    name, question = f"recall-{then.id or 'today'}.svg", f"A name that ends in .svg or .md, in {Path.cwd()}"
    while typed := await screen.app.push_screen_wait(Prompt("Export this replay", question, name)):
        name = typed
        try:
            await in_thread(partial(save, Path(name), then, now))
        except HardwonError as error:
            question = str(error)
        else:
            screen.app.announce(f"Wrote {name}.")
            return
