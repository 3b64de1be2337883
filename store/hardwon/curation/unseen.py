"""What others have done to a record since a person last looked at it."""

from collections.abc import Sequence
from typing import NamedTuple

from hardwon.model.record import Record
from hardwon.records import moving

#: A person has seen a preview of what they import.
LOOKING = ("person", "import")
#: A revision with one of these verbs is a side effect, and shows nothing about who has read the record.
MECHANICAL = ("undone", "redone", "linked")


class Unseen(NamedTuple):
    #: The revision that a person last saw, or None if they never saw the record.
    seen: Record | None
    #: The revision that says who is responsible.
    cause: Record


def unseen(history: Sequence[Record], looked_at: int) -> Unseen | None:
    """None if a person knows the record as it is. `looked_at` is the last revision accepted in Review, or 0."""
    record, place = history[-1], len(history) - 1
    later: list[Record] = []
    while place >= 0:
        past = history[place]
        if past.revision != looked_at and _is_move_back(history, place):
            place -= 2
            continue
        if past.revision == looked_at or (
            past.change.actor in LOOKING and past.change.verb not in MECHANICAL
        ):
            if not later or _substance(past) == _substance(record):
                return None
            return Unseen(past, min(later, key=lambda one: one.change.verb in ("linked", "reinforced")))
        if past.change.verb in ("undone", "redone"):  # What was undone never happened.
            place = next((i for i in reversed(range(place)) if history[i].same_as(past)), place - 1)
            continue
        later.append(past)
        place -= 1
    return Unseen(None, history[0]) if record.live else None


def _is_move_back(history: Sequence[Record], place: int) -> bool:
    """An undone move is stored as a second move."""
    verbs = [past.change.verb for past in history[max(place - 1, 0) : place + 1]]
    return verbs == [moving.VERB] * 2 and history[place].scope == history[place - 2].scope


def _substance(record: Record) -> tuple[object, ...]:
    return record.digest(), record.status, record.standing, record.wants_standing, record.scope, record.weight
