"""Runs the `hardwon` commands that a page of the manual shows."""

import shlex

from tests.support.commands import hardwon
from tests.support.manual import blocks


def run_commands(folder, page, language, stand_ins=None):
    """Every question is answered with yes. `stand_ins` maps the page's placeholders to real arguments."""
    lines = [line.removeprefix("$ ") for block in blocks(page, language) for line in block.splitlines()]
    commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("hardwon ")]
    assert commands
    for command in commands:
        done = hardwon(folder, *((stand_ins or {}).get(word, word) for word in command), stdin="y\n")
        assert done.returncode == 0, (command, done.stderr)
