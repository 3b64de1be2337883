"""Tells whoever is writing what was redacted from their text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from hardwon.text.phrases import counted

_MOST_NAMED = 8


class Redaction(NamedTuple):
    field: str
    #: A noun, such as `password` or `token`.
    kind: str
    #: For the writer's own program, which may offer to keep it. Never log it.
    value: str

    def __repr__(self) -> str:
        return f"Redaction(field={self.field!r}, kind={self.kind!r})"


_collected: ContextVar[dict[Redaction, None] | None] = ContextVar("redactions", default=None)


@contextmanager
def redactions() -> Iterator[Iterable[Redaction]]:
    """Collect what this thread's writes redact. The innermost block gets it, each redaction once."""
    found: dict[Redaction, None] = {}
    token = _collected.set(found)
    try:
        yield found.keys()
    finally:
        _collected.reset(token)


def report(found: Sequence[Redaction]) -> None:
    """Hand redactions to the enclosing `redactions` block. Without one, log a warning."""
    if (collected := _collected.get()) is not None:
        collected.update(dict.fromkeys(found))
    elif found:
        import logging  # Too slow for the hook's start.

        logging.getLogger("hardwon").warning("%s", describe(found))


def describe(found: Iterable[Redaction]) -> str:
    """A sentence that names each kind and field but no value, or "" if nothing was redacted."""
    counts = Counter((field, kind) for field, kind, _ in found)
    named = [f"{counted(count, kind)} in {field}" for (field, kind), count in counts.items()]
    more = f", and more in {len(named) - _MOST_NAMED} places" if len(named) > _MOST_NAMED else ""
    return f"Redacted {', '.join(named[:_MOST_NAMED])}{more}." if named else ""
