"""A clue: one sign of a lead in one text. Clues with the same key are the same lead."""

from typing import NamedTuple

from hardwon.model.leads import PREFIX


class Clue(NamedTuple):
    #: A lead's kind, or `lint` for an error that is a linter's rule.
    kind: str
    #: What it is about, in a form that other wordings of it share.
    about: str
    #: The line or the sentences in which it was found.
    text: str
    #: Orders the leads that came up equally often. Below 0, it withdraws the lead.
    strength: int
    #: In how many sessions it has to come up.
    least: int = 1
    #: For an error, the part of its line that stays the same. For a revert, what happened, as a heading.
    pattern: str = ""

    @property
    def key(self) -> str:
        from hashlib import blake2b  # The hook reads every failed command, and most have no clue.

        said = f"{self.kind} {self.about}".encode(errors="replace")
        return PREFIX + blake2b(said, digest_size=5).hexdigest()
