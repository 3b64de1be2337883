"""Prints what triggers would have matched in past sessions."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from hardwon.model.outcomes import Trial
from hardwon.text.safe import one_line, shorten
from hardwon_tui.cli.output import optional, say, when

if TYPE_CHECKING:
    from hardwon import Memory

_LISTED = 10


def trials_of(memory: "Memory", change: str, arguments: Sequence[str]) -> list[Trial]:
    """For `preview trigger TRIGGER...`, and for `preview guard ID [TRIGGER...]`."""
    if change == "trigger":
        return memory.trial(arguments)
    record = memory.get(arguments[0])
    triggers = [*record.triggers, *arguments[1:]] or record.likely_guards()
    return memory.trial(memory.draft({"guard": "stop", "triggers": triggers}, record).triggers, guard=True)


def show_edit_trials(memory: "Memory", record_id: str, values: Mapping[str, Any]) -> None:
    """What the record's triggers match, if these values change them or set a guard."""
    if "triggers" in values or values.get("guard", "off") != "off":
        with optional("Its past matches"):
            old = memory.get(record_id)
            new = memory.draft({name: values[name] for name in ("triggers", "guard") if name in values}, old)
            show_trials([trial for trial in memory.trial(new.triggers, guard=new.guarded) if trial.tried])


def show_trials(trials: Sequence[Trial]) -> None:
    for trial in trials:
        say(f"{trial.trigger.describe()}\n  {trial.summary}")
        for text, times, failed, entry in trial.matches[:_LISTED]:
            notes = (f"  {times:,}×" if times > 1 else "") + (f"  {failed:,} failed" if failed else "")
            say(f"  {when(entry.time)}  {shorten(one_line(text), 100)}{notes}")
        if rest := trial.matched - sum(match.times for match in trial.matches[:_LISTED]):
            say(f"  and {rest:,} more")
