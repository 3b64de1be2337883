"""Commands that show how recall reasons: `recall`, `replay`, `why-not`, `expect` and `check`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import hardwon
from hardwon.errors import HardwonError
from hardwon.model.recall import REHEARSED_EVENTS, Recall, Replay
from hardwon.text.phrases import counted
from hardwon.text.safe import one_line, shorten
from hardwon_tui.cli.output import console, emit, say, table
from hardwon_tui.cli.parsing import PATH, Group, json_option

commands = Group()

recall_argument = click.argument("recall_id", metavar="RECALL", help="An id from `audit`, or `last`.")
record_argument = click.argument("record_id", metavar="RECORD", help="A record's id.")


@commands.command()
@click.argument("prompt", default="", help="What an agent was asked; - reads it from stdin.")
@click.option("--file", multiple=True, metavar="PATH", help="A file at hand.")
@click.option("--symbol", multiple=True, metavar="NAME", help="A symbol at hand.")
@click.option("--session", default="", help="A session is not given the same record twice.")
@click.option(
    "--event", default="prompt", help=f"One of {', '.join(REHEARSED_EVENTS)}. Only a prompt is logged."
)
@click.option("--indexed", is_flag=True, help="As in a session that has the index. It is not logged.")
@click.option("--dry-run", is_flag=True, help="Do not log it.")
@json_option
def recall(
    prompt: str,
    file: Sequence[str],
    symbol: Sequence[str],
    session: str,
    event: str,
    indexed: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Show what an agent would be told, and why. For a prompt, a command, an edit or an output."""
    dry_run = dry_run or indexed or event != "prompt"
    if not prompt and event != "baseline":
        raise click.BadParameter("give a prompt, or the text of the event.")
    if dry_run and session:
        raise HardwonError("A dry run belongs to no session. Leave out --session or --dry-run.")
    if prompt == "-":
        prompt = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    with hardwon.Memory.open() as memory:
        memory.project.require_on()
        asked = (prompt, file, symbol)
        result = (
            memory.rehearse(*asked, event=event, indexed=indexed)
            if dry_run
            else memory.recall(*asked, session=session)
        )
    if as_json:
        emit(_described(result))
    else:
        from hardwon_tui.replay.export import show

        show(console(), result)


@commands.command()
@click.argument("recall_id", default="last", metavar="[RECALL]", help="An id from `audit`, or `last`.")
@click.option(
    "--format", type=click.Choice(["text", "markdown", "svg"]), default="text", help="What to print."
)
@click.option("--output", "-o", type=PATH, help="Write this .svg or .md file instead.")
@click.option("--force", is_flag=True, help="Overwrite the output file.")
@json_option
def replay(recall_id: str, format: str, output: Path | None, force: bool, as_json: bool) -> None:
    """Show a logged recall beside the same query against today's store."""
    from hardwon_tui.replay import export

    with hardwon.Memory.open() as memory:
        then, now = both = _replayed(memory, recall_id)
    today = now if then.comparable else None
    if output:
        export.save(output, then, today, overwrite=force)
        say(f"Wrote {output}.")
    elif as_json:
        differs = both.differs and then.comparable
        emit({"then": _described(then), "now": today and _described(today), "differs": differs})
    elif format == "text":
        export.show(console(), then, today)
    else:
        sys.stdout.write((export.svg if format == "svg" else export.markdown)(then, today))


@commands.command()
@recall_argument
@record_argument
@json_option
def why_not(recall_id: str, record_id: str, as_json: bool) -> None:
    """Show why a record fell short in a recall, and what would lift it."""
    with hardwon.Memory.open() as memory:
        why = memory.curation.why_not.explain(_replayed(memory, recall_id).then, record_id)
    if as_json:
        lifts = [{**lift._asdict(), "enough": lift.enough} for lift in why.lifts]
        emit({**why._asdict(), "record": why.record.id, "recall": _described(why.recall), "lifts": lifts})
        return
    from hardwon_tui.replay.drawing import explanation, lift_line
    from hardwon_tui.replay.export import styled

    out = console()
    lines = explanation(why, out.width)
    if why.lifts:
        lines += [[], [("WHAT WOULD LIFT IT", "strong")], *map(lift_line, why.lifts)]
    for line in lines:
        out.print(styled(line))


@commands.command()
@recall_argument
@record_argument
@click.option("--not", "unwanted", is_flag=True, help="It should not have been recalled.")
@json_option
def expect(recall_id: str, record_id: str, unwanted: bool, as_json: bool) -> None:
    """Say that a record should have been recalled here. It holds for close rewordings, and is kept as a check."""
    with hardwon.Memory.open() as memory:
        then = _replayed(memory, recall_id).then
        kept = memory.curation.expectations.add(then, record_id, recalled=not unwanted)
    if as_json:
        emit(kept)
    else:
        prompt = shorten(one_line(kept.query.prompt), 60)
        say(f"{kept.id}: {kept.record_id} should {'not ' * unwanted}be recalled for “{prompt}”.")


@commands.command()
@click.argument("expectation_id", metavar="ID", help="An id from `check`.")
@json_option
def unexpect(expectation_id: str, as_json: bool) -> None:
    """Drop an expectation."""
    with hardwon.Memory.open() as memory:
        dropped = memory.curation.expectations.remove(expectation_id)
    if as_json:
        emit(dropped)
    else:
        say(f"Dropped {dropped.id}. `hardwon undo` brings it back.")


@commands.command()
@json_option
def check(as_json: bool) -> None:
    """Run every expectation against today's store. Exits with 1 if one is broken."""
    with hardwon.Memory.open() as memory:
        outcomes = memory.curation.expectations.check()
    broken = [outcome for outcome in outcomes if not outcome.holds]
    if as_json:
        emit([{**kept._asdict(), "holds": holds, "reason": reason} for kept, _, holds, reason in outcomes])
    elif not outcomes:
        say("No expectations yet. Add one with `hardwon expect`, or with + and - on the Recalls screen.")
    else:
        rows = [
            (
                e.id,
                "ok" if holds else "BROKEN",
                e.record_id,
                "in" if e.recalled else "out",
                e.query.prompt[:200],
            )
            for e, _, holds, _ in outcomes
        ]
        table(("ID", "RESULT", "RECORD", "SHOULD BE", "PROMPT"), rows)
        for outcome in broken:
            say(f"{outcome.expectation.id} is broken by {outcome.expectation.record_id}: {outcome.reason}")
        say(f"{counted(len(outcomes), 'expectation')}, {len(broken) or 'none'} broken.")
    if broken:
        sys.exit(1)


def _replayed(memory: "hardwon.Memory", recall_id: str) -> Replay:
    if recall_id == "last":
        newest = memory.audit("recall", 1)
        if not newest:
            raise HardwonError("This project has no recalls yet. Try `hardwon recall PROMPT`.")
        recall_id = newest[0].id
    return memory.replay(recall_id)


def _described(result: Recall) -> dict[str, Any]:
    document = result.to_document()
    del document["parts"]
    document["notes"].pop("vector", None)
    document["candidates"] = [{**c._asdict(), "reason": result.reason(c)} for c in result.candidates]
    return {
        "id": result.id,
        "text": result.text,
        "injected": result.injected,
        "listed": result.listed,
        **document,
    }
