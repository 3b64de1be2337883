"""How a session and its moments read, in the app and on the command line."""

from typing import NamedTuple

from hardwon.model.history import PastSession
from hardwon.model.timeline import Moment
from hardwon.text.phrases import counted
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
    #: A word, and its role as in `drawing`.
    label: tuple[str, str]
    text: str
    #: What came of it: an error line, a reason, the records that it brought.
    results: list[tuple[str, str]]
    #: What memory sent, in a few words.
    sent: str


def told(moment: Moment) -> Told:
    label = ("failed", "bad") if moment.failed else _LABELS.get(moment.kind, (moment.kind, "muted"))
    text, role = moment.text, "warning" if moment.kind == "stopped" else "good"
    results = [(error, "bad") for error in moment.errors[:1]] + [(t, role) for t in moment.titles.values()]
    if moment.past and moment.kind == "rejection":
        text, results = moment.past.call, [(moment.text, "warning")] if moment.text else []
    elif moment.kind == "start":
        text, results = "the baseline", []
    elif moment.logged and moment.kind in ("opened", "written", "other"):
        verb = moment.logged.detail.get("verb", moment.logged.action * (moment.kind == "other"))
        named = "; ".join(moment.titles.values()) or text or " ".join(moment.logged.records)
        text, results = f"{verb}: {named}".strip(": ").removeprefix("created: "), []
    return Told(label, text or "(not logged)", results, tally(moment.recall) if moment.recall else "")


def session_counts(session: PastSession) -> str:
    failed = f", {session.failures:,} failed" * bool(session.failures)
    commands = f", {counted(session.commands, 'command')}{failed}" * bool(session.commands)
    return counted(session.prompts, "prompt") + commands
