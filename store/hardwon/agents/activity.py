"""What a notice adds to the history and to the files at hand, as the items that `continuity.activity` stores.

A process that lives for one event sets them aside in the spool, since storing them would double its time.
"""

import os
import time
from pathlib import Path
from typing import Any

from hardwon.agents.events import Event, Notice
from hardwon.db import spool
from hardwon.text.redaction import redact_all
from hardwon.text.safe import ends, well_formed

Item = dict[str, Any]

#: So many entries are stored in the time that one slow event takes.
_MOST_WAITING = 40
_KEPT_CHARACTERS = 30_000
_TEXTS = ("text", "call", "output")


def items(notice: Notice) -> list[Item]:
    """Not redacted. Each is a `read`, or has the fields of a history entry."""
    session = notice._replace(subagent="").key
    common = {"session": session, "subagent": notice.subagent, "time": time.time()}
    return [item | common for event in notice.events if (item := _item(notice, event))]


def set_aside(project_folder: str | Path, notice: Notice, *, with_output: bool = True) -> None:
    """Spool the notice's items, redacted."""
    kept = items(notice)
    if os.path.isfile(notice.transcript):  # The end of the turn reads these from it.
        kept = [item for item in kept if item["kind"] not in ("prompt", "command") or item.get("failed")]
    for item in kept:
        item["output"] = item.get("output", "") if with_output else ""
        # Cut twice: the part of a secret that the first cut leaves is no longer known for one.
        texts = {name: ends(well_formed(item.get(name, "")), 2 * _KEPT_CHARACTERS) for name in _TEXTS}
        item |= {name: ends(text, _KEPT_CHARACTERS) for name, text in redact_all(texts).items()}
        item["files"] = redact_all(list(map(well_formed, item.get("files", ()))))
    if kept:
        spool.put_activity(Path(project_folder), {"session": notice.key, "items": kept})


def is_piling_up(project_folder: str | Path) -> bool:
    return len(spool.waiting(Path(project_folder), spool.ACTIVITY)) >= _MOST_WAITING


def _item(notice: Notice, event: Event) -> Item:
    match event.kind:
        case "read" | "edited":
            return {"kind": "read" if event.kind == "read" else "edit", "files": event.files}
        case "prompt" | "task" if event.text:
            typed = event.kind == "prompt" and not notice.scripted
            return {"kind": "prompt", "text": event.text, "typed": typed}
        case "output" if event.key:
            return {"kind": "command", "text": event.key, "output": event.text, "failed": event.failed}
        case "rejected":
            return {"kind": "rejection", "text": event.text, "call": event.key or " ".join(event.files)}
        case "closing" | "summary" if event.text:
            return {"kind": event.kind, "text": event.text}
    return {}
