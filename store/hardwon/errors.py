"""Refusals. Each message says what failed, on what, and what to try."""


class HardwonError(Exception):
    """Hardwon refused. A refused write stores nothing."""


class NotFound(HardwonError):
    """No record, recall or project has that id."""


class Conflict(HardwonError):
    """Something changed after the caller last read it."""


class Retired(HardwonError):
    """The text belongs to an inactive or erased record, so it is not stored again."""


class StoreBusy(HardwonError):
    """Another process held the store for longer than we wait."""


class StoreDamaged(HardwonError):
    """A file of ours cannot be read."""
