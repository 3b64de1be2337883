"""The result of looking something over."""

from typing import NamedTuple


class Check(NamedTuple):
    name: str
    ok: bool
    detail: str
