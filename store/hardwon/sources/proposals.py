"""An agent's suggestion for the documents, as a new file that a person can accept or delete."""

import json
import os
import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from hardwon.errors import HardwonError
from hardwon.model.sources import Proposal
from hardwon.sources import files, walk
from hardwon.text.redaction import redact

_MOST_CHARACTERS = 20_000


def propose(
    worktree: Path,
    title: str,
    *,
    target: str,
    summary: str,
    details: str,
    write: bool,
    folder: str,
    protected: Sequence[str],
) -> Proposal:
    """Draft a proposal in `folder`, and with `write` create it. No existing file is ever changed."""
    for name, value in {"title": title, "target": target, "summary": summary, "details": details}.items():
        if len(value) > _MOST_CHARACTERS:
            raise HardwonError(
                f"The {name} has {len(value):,} characters; the limit is {_MOST_CHARACTERS:,}."
            )
    title, target = (" ".join(redact(line).split()) for line in (title, target))
    if not title:
        raise HardwonError("A proposal needs a title.")
    slug = re.sub(r"[\W_]+", "-", title.lower())[:60].strip("-") or "proposal"
    destination = files.inside(worktree, f"{folder or '.'}/{date.today()}-{slug}.md")
    if destination is None:
        raise HardwonError(f"The proposals folder {folder} leads outside the project.")
    # Judged by where it really leads, and ignoring case as some file systems do.
    path = destination.relative_to(os.path.realpath(worktree)).as_posix()
    for guarded in (".git", *protected):
        if walk.is_under(path.casefold(), guarded.strip("/").casefold()):
            raise HardwonError(f"{path} is protected (by {guarded}), so no proposal can go there.")
    if destination.exists():
        raise HardwonError(f"{path} exists already. Give the new proposal another title.")

    # A JSON string is a YAML string, whatever colons and quotes the title holds.
    front_matter = (
        f"---\ntitle: {json.dumps(title, ensure_ascii=False)}\nstatus: proposal\nkind: proposal\n---"
    )
    blocks = [front_matter, f"# {title}", target and f"Proposes a change to `{target}`."]
    for heading, body in (("Summary", summary), ("Details", details)):
        blocks.append(body.strip() and f"## {heading}\n\n{redact(body).strip()}")
    text = "\n\n".join(filter(None, blocks)) + "\n"
    if write:
        try:
            destination.parent.mkdir(parents=True, exist_ok=True)
            with destination.open("x", encoding="utf-8", errors="replace", newline="") as file:
                file.write(text)
        except OSError as error:
            raise HardwonError(f"{path} cannot be written: {error.strerror}.") from error
    return Proposal(path, text, write)
