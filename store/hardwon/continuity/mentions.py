"""The files and folders that a sentence mentions."""

import os
import re
from pathlib import Path

from hardwon.text.paths import cite

_PATH = re.compile(r"(?:\b[A-Za-z]:)?[\w./\\-]+", re.ASCII)
_MOST = 8


def files_in(text: str, worktree: Path) -> tuple[str, ...]:
    """Only those that exist in the worktree: "and/or" and "os.path" look like paths too."""
    words = (word.rstrip(".") for word in _PATH.findall(text))
    named = dict.fromkeys(cite(word, worktree) for word in words if re.search(r"[./\\]", word))
    inside = (path for path in named if path != "." and not path.startswith(("/", "..")) and ":" not in path)
    return tuple(path for path in inside if os.path.exists(worktree / path))[:_MOST]
