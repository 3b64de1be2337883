"""Runs the installer, and writes and checks the settings that it meets."""

import json

from hardwon.agents import harnesses, install


def set_up(*names, project=None, connect=True):
    """What the user is told, refusals included."""
    setup = install.Setup(names, project, connect=connect)
    return "\n".join(setup.apply() + setup.refusals)


def put(path, content):
    """`content` is text, or objects to write as lines of JSON."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = content if isinstance(content, str) else (f"{json.dumps(line)}\n" for line in content)
    path.write_text("".join(lines))
    return path


def problems(name, shop, project=None):
    return "\n".join(install.connection(harnesses.named(name), project, shop).problems)
