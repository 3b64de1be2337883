"""A document's status, kind and title: from its front matter, or else from where it lies."""

import re
from typing import Any, NamedTuple

from hardwon.model.sources import DOCUMENT_KINDS, DOCUMENT_STATUSES
from hardwon.text.safe import well_formed

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n((?:.*\n){0,500}?)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)")
_CHANGELOGS = ("changelog", "changes", "history", "news")
_FRONT_MATTER_CHARS = 50_000
_KEY = re.compile(r"""^["']?[\w-]+["']?[ \t]*[:=]""", re.MULTILINE)
# What decision records commonly say instead.
_STATUS_SYNONYMS = {
    "proposed": "proposal",
    "approved": "accepted",
    "active": "current",
    "archived": "history",
    "superseded": "deprecated",
    "obsolete": "deprecated",
    "rejected": "deprecated",
}


class Card(NamedTuple):
    """What the catalogue says of one document."""

    status: str
    kind: str
    title: str = ""
    tags: tuple[str, ...] = ()
    supersedes: tuple[str, ...] = ()
    superseded_by: tuple[str, ...] = ()
    front_matter_lines: int = 0
    warnings: tuple[str, ...] = ()


def card_from_path(path: str) -> Card:
    *folders, name = path.lower().split("/")
    stem = name.partition(".")[0]
    if {"deprecated", "obsolete"} & set(folders):
        return Card("deprecated", "history")
    if {"history", "archive", "archives"} & set(folders) or stem in _CHANGELOGS:
        return Card("history", "history")
    if stem == "readme":
        return Card("current", "readme")
    if "proposals" in folders:
        return Card("proposal", "proposal")
    if {"adr", "adrs", "decisions"} & set(folders):
        return Card("accepted", "decision")
    if stem in ("agents", "claude", "gemini", "contributing") or {"guide", "guides"} & set(folders):
        return Card("current", "guide")
    return Card("current", "reference" if "reference" in folders else "spec")


def read_card(path: str, text: str) -> Card:
    """Front matter overrides the path. What is wrong with it becomes a warning, never a refusal."""
    card = card_from_path(path)
    block = _FRONT_MATTER.match(text)
    if block is None:
        unclosed = text.startswith("---\n") and _KEY.match(text, 4)
        return card._replace(warnings=("its front matter is never closed",)) if unclosed else card
    if not _KEY.search(block[2]):
        return card  # a horizontal rule, and prose
    card = card._replace(front_matter_lines=len(block[0].rstrip("\n").split("\n")))
    try:
        fields = load_fields(block[2], toml=block[1] == "+++")
    except ValueError as error:
        return card._replace(warnings=(f"its front matter cannot be read: {error}",))

    warnings = []
    # A decision record's status may go on: "Superseded by ADR-7".
    status = " ".join(_strings(fields.get("status"))).lower().partition(" ")[0]
    status = _STATUS_SYNONYMS.get(status, status)
    if status and status not in DOCUMENT_STATUSES:
        warnings.append(f"unknown status {status!r}; use one of {', '.join(DOCUMENT_STATUSES)}")
    kind = " ".join(_strings(fields.get("kind"))).lower()
    if kind and kind not in DOCUMENT_KINDS:
        warnings.append(f"unknown kind {kind!r}; use one of {', '.join(DOCUMENT_KINDS)}")
    superseded_by = _strings(fields.get("supersededby"))
    if status not in DOCUMENT_STATUSES:
        status = "deprecated" if superseded_by else card.status
    return card._replace(
        status=status,
        kind=kind if kind in DOCUMENT_KINDS else card.kind,
        title=" ".join(_strings(fields.get("title"))),
        tags=_strings(fields.get("tags")),
        supersedes=_strings(fields.get("supersedes")),
        superseded_by=superseded_by,
        warnings=tuple(warnings),
    )


def load_fields(source: str, *, toml: bool) -> dict[str, Any]:
    """The fields, with `supersededBy`, `superseded_by` and `Superseded-by` spelled alike."""
    import tomllib

    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    if len(source) > _FRONT_MATTER_CHARS:
        raise ValueError(f"it is over the limit of {_FRONT_MATTER_CHARS:,} characters")
    try:
        # The base loader leaves every scalar a string, so a title of "No" or "1.10" stays as typed.
        fields = tomllib.loads(source) if toml else YAML(typ="base").load(source)
    except (YAMLError, RecursionError) as error:
        raise ValueError(getattr(error, "problem", None) or "it is not YAML") from error
    if not isinstance(fields, dict):
        raise ValueError("it is not a list of `key: value` lines")
    return {re.sub(r"[-_ ]", "", str(key).lower()): value for key, value in fields.items()}


def _strings(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value]
    return tuple(
        well_formed(item.strip())
        for item in items
        if isinstance(item, str) and item.strip() not in ("", "null", "~")
    )
