"""Commands that list, find and show records."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

import hardwon
from hardwon.errors import HardwonError
from hardwon.model.fields import LIFE_CYCLE, sections
from hardwon.model.outcomes import Outcome
from hardwon.model.record import COUNTS, KINDS, LIVE, SCOPES, SORTS, STATUSES, Filter, Record
from hardwon.text.safe import shorten
from hardwon_tui.cli.output import emit, optional, plain, say, table, when
from hardwon_tui.cli.parsing import Group, json_option
from hardwon_tui.cli.projects import all_projects_option, described, suggest_links, tell_problems
from hardwon_tui.cli.sources import show_hits

if TYPE_CHECKING:
    from hardwon.model.everywhere import Found
    from hardwon.model.exchange import Authorship
from hardwon_tui.projects import place_of, short_names

commands = Group()

status_option = click.option("--status", multiple=True, help=f"{', '.join(STATUSES)} or any. Repeatable.")
kind_option = click.option("--kind", multiple=True, help=f"{', '.join(KINDS)}. Repeatable.")
tag_option = click.option("--tag", "-t", default="", help="Only records with this tag.")
file_option = click.option("--file", "-f", default="", help="Only records that cite a path containing this.")
scope_option = click.option("--scope", default="", help="project or global.")


@commands.command("list")
@status_option
@kind_option
@tag_option
@file_option
@scope_option
@click.option("--sort", default="updated", help=f"{', '.join(SORTS)}.")
@click.option("--limit", "-n", type=click.IntRange(0), help="Default: 50, or all with --json. 0: all.")
@json_option
def list_records(
    status: Sequence[str],
    kind: Sequence[str],
    tag: str,
    file: str,
    scope: str,
    sort: str,
    limit: int | None,
    as_json: bool,
) -> None:
    """List records, newest first. Without --status, those that can be recalled."""
    where = _filter(status, kind, tag, file, scope)
    limit = 50 if limit is None and not as_json else limit or None
    with hardwon.Memory.open() as memory:
        descending = sort in ("updated", "created", *COUNTS)
        ids = memory.browse(where, sort, descending=descending, limit=limit and limit + 1)
        records = memory.get_many(ids[:limit])
        usage = {r.id: memory.usage(r.id, unsent=True) for r in records} if sort in COUNTS else None
        if not records:
            suggest_links(memory, as_json)
    if as_json:
        emit(records)
    elif records:
        keys = [when(r.updated_at) if usage is None else getattr(usage.get(r.id), sort, 0) for r in records]
        table(
            ("ID", "KIND", "STATUS", "UPDATED" if usage is None else sort.upper(), "RECORD"),
            [(*_cells(r)[:3], key, _cells(r)[3]) for r, key in zip(records, keys, strict=True)],
        )
        if len(ids) > len(records):
            say("There are more. --limit 0 lists all.")
    else:
        say(
            'No records yet. Add one with `hardwon add "..."`.'
            if where == Filter()
            else "No record passes that filter."
        )


# What looks like an option and is none of ours, such as --no-cache, is a word to search for.
@commands.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, required=True, metavar="QUERY...")
@status_option
@kind_option
@tag_option
@file_option
@scope_option
@click.option("--limit", "-n", type=click.IntRange(1), default=8, help="Most results.")
@click.option("--type", "among", default="record", help="record, doc, symbol, all of those, or history.")
@click.option("--deprecated", is_flag=True, help="Also find deprecated documents.")
@all_projects_option
@json_option
def search(
    words: Sequence[str],
    status: Sequence[str],
    kind: Sequence[str],
    tag: str,
    file: str,
    scope: str,
    limit: int,
    among: str,
    deprecated: bool,
    all_projects: bool,
    as_json: bool,
) -> None:
    """Search by exact text, words and meaning, with typos forgiven. In the query, status:, kind: and path: filter."""
    if all_projects and among != "record":
        raise HardwonError("--all-projects searches only records. Leave out --type.")
    if among == "history":
        from hardwon_tui.cli import history

        if status or tag or file or scope or len(kind) > 1:
            raise HardwonError("The history is filtered only by one --kind, such as command or commit.")
        history.search(" ".join(words), limit, "".join(kind), as_json)
        return
    query, where = " ".join(words), _filter(status, kind, tag, file, scope)
    with hardwon.Memory.open() as memory:
        text, where = memory.sources.for_records(query, where) if ":" in query else (query, where)
        if all_projects:
            _show_found(memory.everywhere.search(text, limit, where=where), as_json)
            return
        hits = memory.search(text, limit, where=where) if among in ("record", "all") else []
        if not hits:
            suggest_links(memory, as_json)
        if as_json:
            found = [{"type": "record", **plain(hit.record), "score": hit.score} for hit in hits]
            if among != "record":
                from hardwon.agents.tools.sources import search_sources

                asked = {"query": query, "type": among, "limit": limit, "includeDeprecated": deprecated}
                found += search_sources(memory, asked)["hits"]
            emit(found)
            return
        if hits:
            rows = [(f"{hit.score:.2f}", *_cells(hit.record)) for hit in hits]
            table(("SCORE", "ID", "KIND", "STATUS", "RECORD"), rows)
        elif among in ("record", "all"):
            say("No record matches." + " `--status any` also looks at retired ones." * (not status))
        if among != "record":
            show_hits(memory.sources.search(query, type=among, limit=limit, deprecated=deprecated))


@commands.command()
@click.argument("record_id", metavar="ID")
@click.option("--history", is_flag=True, help="List its revisions instead.")
@json_option
def show(record_id: str, history: bool, as_json: bool) -> None:
    """Show one record in full."""
    with hardwon.Memory.open() as memory:
        revisions = memory.history(record_id)
        outcome, shared = Outcome(), None if history else memory.exchange.authorship(record_id)
        with optional("Its outcomes"):
            outcome = memory.outcome(record_id)
    if as_json:
        counts = {**outcome.counts(), "error_before": outcome.before, "error_since": outcome.since}
        emit(revisions if history else plain(revisions[-1]) | {"outcomes": counts, "shared": shared})
    elif history:
        rows = [
            (r.revision, when(r.updated_at), r.change.actor, r.change.verb, r.status, r.change.reason)
            for r in revisions
        ]
        table(("REVISION", "WHEN", "WHO", "WHAT", "STATUS", "WHY"), rows)
    else:
        say(_in_full(revisions[-1], outcome, shared))


def _show_found(found: "Found", as_json: bool) -> None:
    if as_json:
        emit(
            [
                {"type": "record", **plain(hit.record), "score": hit.score, "project": described(project)}
                for project, hit in found.hits
            ]
        )
    elif found.hits:
        names = short_names(located.project for located in found.hits)
        rows = [(place_of(located, names), *_cells(located.hit.record)) for located in found.hits]
        table(("PROJECT", "ID", "KIND", "STATUS", "RECORD"), rows)
    else:
        say("No record matches in any project.")
    tell_problems(found.problems)


def _in_full(record: Record, outcome: Outcome, shared: "Authorship | None") -> str:
    labels = [
        record.id,
        f"standing {record.kind}" if record.standing else record.kind,
        record.status,
        record.scope,
    ]
    origin = " ".join(filter(None, (*record.origin[:2], record.origin.commit[:10], record.origin.source)))
    lines = [
        " · ".join([*labels, f"revision {record.revision}"]),
        f"From {origin}, {when(record.created_at)}",
        *([shared.describe()] if shared else []),
    ]
    lines += ["", record.title]
    usual = Record()
    for heading, fields in (*sections(), ("LINKS", LIFE_CYCLE[1:])):
        rows = [
            f"  {field.name.replace('_', ' '):16}" + text.replace("\n", "\n" + " " * 18)
            for field in fields
            if (value := getattr(record, field.name)) != getattr(usual, field.name)
            for text in field.lines(value)
        ]
        lines += ["", heading.capitalize(), *rows] if rows else []
    rows = [f"  {label.lower():16}{text}" for label, text in outcome.lines()]
    return "\n".join([*lines, "", "Outcomes", *rows] if rows else lines)


def _cells(record: Record) -> tuple[str, str, str, str]:
    return (
        record.id,
        record.kind + " (global)" * (record.scope == "global") + f" ({record.guard}s)" * record.guarded,
        record.status,
        shorten(record.title, 200),
    )


def _filter(statuses: Sequence[str], kinds: Sequence[str], tag: str, file: str, scope: str) -> Filter:
    chosen = (
        ("--status", statuses, (*STATUSES, "any")),
        ("--kind", kinds, KINDS),
        ("--scope", scope and [scope], SCOPES),
    )
    for option, values, allowed in chosen:
        if wrong := [value for value in values or () if value not in allowed]:
            raise HardwonError(f"{option} must be one of {', '.join(allowed)}, not {wrong[0]!r}.")
    wanted = LIVE if not statuses else () if "any" in statuses else tuple(statuses)
    return Filter(wanted, tuple(kinds), tag, file, scope)
