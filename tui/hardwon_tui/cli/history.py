"""`hardwon learn`, and searching what it has read."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import click

import hardwon
from hardwon.errors import HardwonError
from hardwon.model.history import Learned, Unread
from hardwon.model.leads import IN_REVIEW
from hardwon.text.phrases import counted
from hardwon.text.safe import one_line, printable, shorten
from hardwon_tui.cli.output import agrees, confirm, emit, plain, progress, say, table, when
from hardwon_tui.cli.parsing import PATH, Group, yes_option

commands = Group()

_LEADS_SHOWN = 10
_NOUNS = {"closing": "closing message", "rejection": "rejected call", "summary": "compaction"}


@commands.command()
@click.argument("path", type=PATH, default=".", help="A folder of the project.")
@yes_option
@click.option("--json", "as_json", is_flag=True, help="Print the leads as JSON.")
@click.option("--clear", is_flag=True, help="Delete the history instead. Records stay.")
def learn(path: Path, yes: bool, as_json: bool, clear: bool) -> None:
    """Read past sessions and commits, and suggest what to record."""
    with hardwon.Memory.open(path) as memory:
        if clear:
            lost = "Sessions that their harness has deleted cannot be learned again."
            confirm(f"Delete the history of {memory.project.name} for good? {lost}", yes)
            memory.past.clear()
            _tell("Deleted the history.")
        else:
            memory.project.require_on()
            if learning := memory.past.survey():
                _announce(memory, learning.unread, commits=learning.has_commits)
                confirm("Read them?", yes)
            _learn(memory, learning.run, anything=bool(learning), as_json=as_json)


def offer(*, ask: bool = True) -> None:
    """After installing: say what there is to learn here and, on a terminal, ask whether to."""
    try:
        with hardwon.Memory.open() as memory:
            if memory.project.is_off or not (learning := memory.past.survey()):
                return
            if ask := ask and sys.stdin.isatty():
                _announce(memory, learning.unread, commits=learning.has_commits)
            if ask and agrees("Read them?"):
                _learn(memory, learning.run, anything=True, as_json=False)
            else:
                say("To start with what this project's past sessions and commits know, run `hardwon learn`.")
    except HardwonError as error:
        _tell(f"{error} `hardwon learn` offers this again.")


def search(query: str, limit: int, kind: str, as_json: bool) -> None:
    with hardwon.Memory.open() as memory:
        hits = memory.past.search(query, limit, kind=kind)
        empty = not (hits or memory.past.counts())
    if as_json:
        emit([{"type": "history", "source": hit.entry.source, **plain(hit)} for hit in hits])
        return
    for entry, excerpt, times, sessions in hits:
        what = "failed command" if entry.failed else entry.kind
        repeats = f" in {counted(sessions, 'session')}" * (sessions > 1)
        say(
            one_line(
                f"{when(entry.time)} · {entry.source} · {what}" + f", {times:,} times{repeats}" * (times > 1)
            )
        )
        say(f"    {excerpt}")
    if not hits:
        advice = " It is empty: `hardwon learn` reads past sessions and commits." * empty
        say(f"Nothing in the history matches.{advice}")


def _learn(memory: "hardwon.Memory", run: Callable[..., Learned], *, anything: bool, as_json: bool) -> None:
    with progress("Reading") as report:
        learned = run(report)
    for problem in learned.problems:
        _tell(f"hardwon: {problem}")
    _tell(_summary(learned) if anything else f"Nothing new to read for {memory.project.name}.")
    try:
        with progress("Drafting leads"):
            memory.curation.draft_leads()
    except HardwonError as error:
        _tell(f"hardwon: The language model drafted no more leads. {error}")
    leads = memory.curation.leads(None if as_json else IN_REVIEW)
    if as_json:
        emit([lead.to_json() for lead in leads])
    elif leads:
        rows = [(lead.kind, lead.sessions or "", shorten(lead.title, 160)) for lead in leads[:_LEADS_SHOWN]]
        table(("KIND", "SESSIONS", "LEAD"), rows)
        more = " More follow as you decide." * (len(leads) == IN_REVIEW)
        say(
            f"{counted(len(leads), 'lead')} to accept or dismiss: Review in the app, or `hardwon review`.{more}"
        )
    else:
        say("No leads yet. `hardwon search --type history WORDS` searches what was read.")


def _announce(memory: "hardwon.Memory", unread: Sequence[Unread], *, commits: bool) -> None:
    _tell(f"For {memory.project.label}, Hardwon will read, and not change:")
    for title, folder, transcripts, size in unread:
        amount = f" ({size / 1e6:,.1f} MB)" * (size >= 50_000)
        _tell(f"  {counted(transcripts, f'{title} transcript')}{amount} in {folder}")
    if commits:
        _tell("  its git log")
    kept = "prompts, commands" if memory.settings.current().log_prompts else "commands"
    _tell(
        f"It keeps {kept}, error lines, edited paths and closing messages, redacted, in {memory.project.folder}."
    )


def _summary(learned: Learned) -> str:
    entries = ", ".join(counted(count, _NOUNS.get(kind, kind)) for kind, count in learned.entries.items())
    read = f"Read {counted(learned.transcripts, 'transcript')} and {counted(learned.commits, 'new commit')}."
    skipped = f" Skipped {counted(learned.skipped_lines, 'unknown or cut line')}." * bool(
        learned.skipped_lines
    )
    return read + f" New: {entries}." * bool(entries) + skipped


def _tell(text: str) -> None:
    """Beside the question and the bar, so that stdout holds only the leads."""
    print(printable(text), file=sys.stderr)
