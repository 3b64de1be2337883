"""How a session and its moments read, in the app and on the command line."""

from typing import NamedTuple

from hardwon.model.history import PastSession
from hardwon.model.timeline import Moment
from hardwon.text.phrases import counted
from hardwon_tui.replay.drawing import Span
from hardwon_tui.replay.rows import tally

#: Each kind's word and its role. The others go by their own names.
_LABELS = {
    "prompt": ("prompt", "strong"),
    "start": ("start", "good"),
    "command": ("ran", "muted"),
    "edit": ("edited", "muted"),
    "rejection": ("refused", "warning"),
    "closing": ("said", ""),
    "summary": ("compact", "muted"),
    "stopped": ("stopped", "warning"),
    "opened": ("opened", "good"),
    "written": ("wrote", "good"),
}


class Told(NamedTuple):
    label: Span
    text: str
    #: What came of it: an error line, or the records that it brought.
    result: Span
    #: What memory sent, in a few words.
    sent: str


def told(moment: Moment) -> Told:
    label, text = _LABELS.get(moment.kind, (moment.kind, "muted")), moment.text
    titles = "; ".join(moment.titles.values())
    result = (titles, "warning" if moment.kind == "stopped" else "good")
    if moment.failed or moment.errors:
        label = ("failed", "bad") if moment.failed else label
        result = (moment.errors[0], "bad") if moment.errors else result
    elif moment.past and moment.kind == "rejection":
        text, result = moment.past.call, (moment.text, "warning")
    elif moment.kind == "start":
        text, result = "the baseline", ("", "")
    elif moment.logged and moment.kind in ("opened", "written", "other"):
        verb = moment.logged.detail.get("verb", moment.logged.action if moment.kind == "other" else "created")
        text, result = " ".join(filter(None, (f"({verb})" * (verb != "created"), titles or text))), ("", "")
    return Told(label, text or "(not logged)", result, tally(moment.recall) if moment.recall else "")


def session_counts(session: PastSession) -> str:
    failed = f", {session.failures:,} failed" * bool(session.failures)
    commands = f", {counted(session.commands, 'command')}{failed}" * bool(session.commands)
    return counted(session.prompts, "prompt") + commands
