"""Whether the documents' front matter is sound, and agrees from one document to the next."""

import posixpath
from collections.abc import Iterator, Mapping
from pathlib import Path

from hardwon.errors import HardwonError
from hardwon.model.sources import DocsReport, Problem
from hardwon.sources import files, walk
from hardwon.sources.catalogue import Card
from hardwon.sources.documents import MARKDOWN, parse_document
from hardwon.sources.grammars import suffix_of
from hardwon.text.redaction import redact

_IN_FORCE = ("current", "accepted")


def check_documents(worktree: Path) -> DocsReport:
    """Read every Markdown file afresh, so that the check needs no index and works in CI."""
    cards: dict[str, Card] = {}
    problems: list[Problem] = []
    for path in sorted(walk.list_files(worktree)):
        if suffix_of(path) in MARKDOWN and (target := files.inside(worktree, path)) and target.exists():
            try:
                cards[path] = parse_document(path, files.read_bytes(target)).card
            except HardwonError as error:
                problems.append(Problem(path, str(error)))
    in_force = {card.title.casefold(): path for path, card in cards.items() if card.status in _IN_FORCE}
    for path, card in cards.items():
        messages = [*card.warnings, *_succession_faults(worktree, path, card, cards)]
        if card.status == "proposal" and (rival := in_force.get(card.title.casefold())):
            messages.append(f"this proposal has the same title as {rival}, which is in force")
        problems += [Problem(path, redact(message), 1) for message in messages]
    bare = tuple(path for path, card in cards.items() if not card.front_matter_lines)
    return DocsReport(len(cards), tuple(sorted(problems)), bare)


def _succession_faults(worktree: Path, path: str, card: Card, cards: Mapping[str, Card]) -> Iterator[str]:
    for relation, names in (("supersedes", card.supersedes), ("is superseded by", card.superseded_by)):
        for name in names:
            other = _find(worktree, path, name)
            if other is None:
                yield f"it {relation} {name}, which does not exist"
            elif other == path:
                yield f"it {relation} itself"
            elif relation == "supersedes" and card.status in _IN_FORCE and other in cards:
                status = cards[other].status
                if status in _IN_FORCE:
                    yield f"it supersedes {other}, which is still {status}"
    if card.superseded_by and card.status in _IN_FORCE:
        yield f"it is superseded, yet its status is {card.status}"


def _find(worktree: Path, path: str, name: str) -> str | None:
    """People name another document from this one's folder or from the root."""
    name = name.replace("\\", "/").partition("#")[0]
    for candidate in (posixpath.join(posixpath.dirname(path), name), name.lstrip("/")):
        if (target := files.inside(worktree, candidate)) and target.is_file():
            return posixpath.normpath(candidate)
    return None
