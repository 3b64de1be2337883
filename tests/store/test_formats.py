"""What any released version stored opens whole."""

import json
import shutil

import pytest

from hardwon import HardwonError, Memory
from hardwon.records import health
from tests.store.write_format import ERASED_TEXT, FORMATS, PROMPT, contents


def within(then, now):
    """`now` without the keys that later versions added."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: within(then[key], value) for key, value in now.items() if key in then}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [within(old, new) for old, new in zip(then, now, strict=True)]
    return now


@pytest.mark.parametrize("version", sorted(folder.name for folder in FORMATS.iterdir()))
def test_a_released_format_opens_whole(version, home, shop):
    shutil.copytree(FORMATS / version / "home", home)
    (project,) = (home / "projects").iterdir()
    with Memory.open(shop) as memory:
        memory.projects.link(project.name, moved=True)

    expected = json.loads((FORMATS / version / "contents.json").read_bytes())
    with Memory.open(shop) as memory:
        assert within(expected, contents(memory)) == expected
        assert all(check.ok for check in health.examine(shop))
        (logged,) = memory.audit("recall")
        assert memory.replay(logged.id).differs
        assert "outlives a killed run" in memory.recall(PROMPT).text
        assert [memory.search(word)[0].record.kind for word in ("整数", "subjects")] == [
            "constraint",
            "preference",
        ]
        assert memory.undo().verb == "edited"
        with pytest.raises(HardwonError, match="erased"):
            memory.remember(ERASED_TEXT)
