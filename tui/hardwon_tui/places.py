"""Where a link or a key can lead."""

from typing import NamedTuple

#: In the order of their tabs and number keys. `records` is `screens.records.RecordsScreen`, and so on.
SCREENS = ("records", "recalls", "review", "sources", "project")


class Place(NamedTuple):
    """A main screen, and what it should bring into view."""

    screen: str
    record: str = ""
    recall: str = ""
    path: str = ""
    symbol: str = ""
    tag: str = ""
    session: str = ""
    #: The key of an item in Review.
    item: str = ""
