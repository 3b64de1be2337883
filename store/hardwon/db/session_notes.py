"""The statements of each session's compaction summaries. They are not records, and are in no index.

A document has the session as its `key`, a `text`, the `heading` that it stood under, the `time` of its
summary, and `current`: whether the session's latest summary holds it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

Document = Mapping[str, Any]

#: Format 1 wrote one summary's notes in one commit, far quicker than a session is compacted again.
_ONE_SUMMARY_SECONDS = 30


def document(session: str, text: str, heading: str, time: float, *, current: bool) -> dict[str, Any]:
    return {"key": session, "text": text, "heading": heading, "time": time, "current": current}


def from_records(
    records: Iterable[Document], history: Iterable[Document], kept: Collection[str]
) -> tuple[list[dict[str, Any]], set[str], set[str]]:
    """Sort out the records that format 1 harvested and that nobody has touched since, except those `kept`.

    Returns them as session notes, the ids of those that now wait in Review, and the ids of the rest.
    """
    from hardwon.text.lessons import MOST_LESSONS, lessons

    revisions = {r["id"]: [r] for r in records if r["origin"]["actor"] == "harvest" and r["id"] not in kept}
    for past in history:
        revisions.get(past["id"], []).append(past)
    untouched = [versions for versions in revisions.values() if all(map(_untouched, versions))]
    notes = []
    summaries: defaultdict[tuple[str, str, float], list[Document]] = defaultdict(list)
    began: dict[tuple[str, str], float] = {}
    for versions in sorted(untouched, key=lambda versions: versions[0].get("created_at", 0)):
        record, time = versions[0], versions[0].get("created_at", 0)
        source, _, heading = record["origin"]["source"].partition(", under ")
        for session in dict.fromkeys(version["change"]["session"] for version in versions):
            notes.append(document(session, record["text"], heading, time, current=False))
        summary = (record["origin"]["session"], source)
        if time - began.setdefault(summary, time) > _ONE_SUMMARY_SECONDS:
            began[summary] = time
        summaries[(*summary, began[summary])].append(record)
    waiting = {
        found[place]["id"]
        for found in summaries.values()
        for place in lessons((record["text"], record["kind"]) for record in found)[:MOST_LESSONS]
    }
    return notes, waiting, {versions[0]["id"] for versions in untouched} - waiting


def _untouched(revision: Document) -> bool:
    return (
        revision["change"]["actor"] == "harvest"
        and revision["status"] in ("active", "pending")
        and bool(revision.get("text"))
        and not (revision.get("vouched") or revision.get("supersedes"))
    )
