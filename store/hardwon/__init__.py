"""Project memory for coding agents."""

from typing import TYPE_CHECKING

from hardwon.errors import HardwonError

if TYPE_CHECKING:
    from hardwon.memory import Memory

__all__ = ["HardwonError", "Memory"]


def __getattr__(name: str) -> object:
    # The hook starts anew for each prompt, and pays only for what it uses.
    if name == "Memory":
        from hardwon.memory import Memory

        return Memory
    raise AttributeError(f"module 'hardwon' has no attribute {name!r}")
