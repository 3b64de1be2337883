"""An agent's tools for the repository's documents and symbols, and the JSON that they answer with."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hardwon.agents.tools.definition import Json, Tool, choice, fields, flag, integer, text, texts
from hardwon.model.sources import (
    NO_RULES,
    SOURCE_TYPES,
    ArchitectureReport,
    DocsReport,
    IndexReport,
    Problem,
    SourceHit,
    Violation,
)
from hardwon.text.safe import as_data, shorten

if TYPE_CHECKING:
    from hardwon.memory import Memory

# What an answer lists is bounded, because all of it goes into the agent's context.
_LISTED = 50
_LINKS = 5

SEARCH_PARAMETERS = {
    "type": choice(
        ("record", "history", *SOURCE_TYPES),
        "Default: record. history searches past sessions and commits. doc and symbol search the indexed "
        "repository and cite path:line.",
    ),
    "includeDeprecated": flag("Also find deprecated documents."),
}
READ_PARAMETERS = {
    "path": text("A document, or a hit's citation to read just that section."),
    "heading": text("Read only this section; for a PDF, a page number."),
    "maxChars": integer(200, 32_000, default=8000),
    "offset": integer(0, None, "The next_offset of a read that was cut."),
}


def search_sources(memory: Memory, args: Json) -> Json:
    found = memory.sources.search(
        args.get("query", ""),
        type=args["type"],
        limit=args.get("limit", 8),
        deprecated=args.get("includeDeprecated", False),
    )
    return {
        "hits": [_hit(memory, hit) for hit in found.hits],
        **({"notes": list(found.notes)} if found.notes else {}),
    }


def read_document(memory: Memory, args: Json) -> Json:
    excerpt = memory.sources.read(
        args["path"],
        args.get("heading", ""),
        max_chars=args.get("maxChars", 8000),
        offset=args.get("offset", 0),
    )
    return {
        **excerpt._asdict(),
        "title": as_data(excerpt.title),
        "truncated": excerpt.next_offset is not None,
    }


def totals(memory: Memory) -> Json:
    return {"sources": memory.sources.totals()._asdict()}


def index_json(report: IndexReport, most: int | None = None) -> Json:
    return {**report._asdict(), "notes": list(report.notes), **_listed("failures", report.failures, most)}


def docs_json(report: DocsReport, most: int | None = None) -> Json:
    return {
        "ok": not report.problems,
        "documents": report.documents,
        **_listed("problems", report.problems, most),
        **_listed("without_front_matter", report.without_front_matter, most),
    }


def architecture_json(report: ArchitectureReport, most: int | None = None) -> Json:
    return {
        "verdict": report.verdict,
        "rules": report.rules,
        "files": report.files,
        **_listed("violations", report.violations, most),
        **_listed("problems", report.problems, most),
    }


def _listed(name: str, items: Sequence[Problem | Violation | str], most: int | None) -> Json:
    shown = [item if isinstance(item, str) else item._asdict() for item in items[:most]]
    return {
        name: shown,
        **({f"{name}_not_listed": len(items) - len(shown)} if len(shown) < len(items) else {}),
    }


def _hit(memory: Memory, hit: SourceHit) -> Json:
    entry, is_symbol = hit.entry, hit.entry.type == "symbol"
    links = memory.sources.links(entry, _LINKS)
    found = {
        "type": entry.type,
        "citation": hit.citation,
        "path": entry.path,
        "line": 0 if entry.page else hit.line,
        "end_line": 0 if entry.page else entry.end_line,
        "page": entry.page,
        "title": as_data(entry.title),
        "kind": entry.kind,
        "status": entry.status,
        "signature" if is_symbol else "snippet": as_data(hit.snippet),
        "summary": as_data(shorten(entry.summary.partition("\n\n")[0], 300)),
        "score": hit.score,
        "docs" if is_symbol else "symbols": [as_data(f"{e.title} ({e.citation})") for e in links.entries],
        "records": list(links.record_ids),
    }
    return {name: value for name, value in found.items() if value}


def _index_repo(memory: Memory, args: Json) -> Json:
    path = args.get("path") or args.get("root", "")
    report = memory.sources.index(path, reindex=args.get("reindex", False))
    if "watch" in args:
        memory.sources.set_watch(args["watch"], path)
    return index_json(report, _LISTED) | totals(memory)


def _docs_check(memory: Memory, args: Json) -> Json:
    return docs_json(memory.sources.check_docs(), _LISTED)


def _docs_sync(memory: Memory, args: Json) -> Json:
    return memory.sources.propose(**args)._asdict()


def _architecture_check(memory: Memory, args: Json) -> Json:
    report = memory.sources.check_architecture(args.get("directories", ()))
    return architecture_json(report, _LISTED) | ({} if report.rules else {"note": NO_RULES})


TOOLS = (
    Tool(
        "index_repo",
        "Index the project's documents and code symbols for memory_search. Only changed files are read.",
        fields(
            path=text("A folder or one file. Default: the whole project."),
            root=text("Same as path."),
            reindex=flag("Read every file again."),
            watch=flag("Keep it fresh from now on; false stops that."),
        ),
        _index_repo,
    ),
    Tool(
        "docs_check",
        "Check the Markdown documents' front matter, and what they say they supersede.",
        fields(rebuildIndex=flag("Not needed: it always reads what changed.")),
        _docs_check,
        effect="reads",
    ),
    Tool(
        "docs_sync",
        "Propose a change to the documents as a new file for a person to review. Edits no existing file.",
        fields(
            "title",
            title=text(),
            target=text("The document that should change."),
            summary=text(),
            details=text(),
            write=flag("Create the file. Default: only preview it."),
        ),
        _docs_sync,
    ),
    Tool(
        "architecture_check",
        "Check imports against the project's rules in .hardwon/architecture.toml.",
        fields(directories=texts("Default: the whole project.")),
        _architecture_check,
        effect="reads",
    ),
)
