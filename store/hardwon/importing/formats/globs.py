"""The path triggers for a rule that its file scopes by globs, or by the subfolder that it lies in."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from hardwon.model.fields import BY_NAME
from hardwon.model.triggers import Trigger, problem_with

_EVERY_FILE = ("*", "**", "**/*", "**/**")
#: A glob in a list that commas separate. Those within braces are its own.
_LISTED = re.compile(r"(?:\{[^{}]*\}|[^,])+")
_CHOICE = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_CHOICES = 200


def listed(values: Iterable[str]) -> list[str]:
    """The globs of a front matter, which need not be valid YAML. Empty if they take in every file."""
    texts = [re.sub(r"^\[(?=\s*['\"*])(.*)\]$", r"\1", re.split(r"\s+#", text)[0]) for text in values]
    globs = [glob for text in texts for part in _LISTED.findall(text) if (glob := part.strip("\"' "))]
    return [] if any(glob in _EVERY_FILE for glob in globs) else globs


def triggers(globs: list[str], folder: str) -> list[dict[str, str]]:
    """A glob that no trigger can express, such as a negation, stays in the note's text alone."""
    plain = [choice.removeprefix("./") for glob in globs for choice in islice(_expanded(glob), _MOST_CHOICES)]
    sound = [glob for glob in plain if not problem_with([Trigger(path=glob)])]
    if folder:
        spelled = re.sub(r"[\[\]*?]|^[!#]", r"\\\g<0>", folder)  # A folder's name is no glob.
        below = [_inside(folder, glob) for glob in sound] if globs else ["**"]
        sound = [f"{spelled}/{glob}" for glob in below]
    paths = [path for path in dict.fromkeys(sound) if not problem_with([Trigger(path=path)])]
    return [{"path": path} for path in paths[: BY_NAME["triggers"].most]]


def _inside(folder: str, glob: str) -> str:
    """The glob from the folder on."""
    if glob.startswith(f"{folder}/"):
        return glob.removeprefix(f"{folder}/")
    return glob.lstrip("/") if "/" in glob.rstrip("/") else f"**/{glob}"


def _expanded(glob: str) -> Iterator[str]:
    pending = [glob]
    while pending:
        if found := _CHOICE.search(text := pending.pop()):
            choices = reversed(found[1].split(","))
            pending += [text[: found.start()] + choice.strip() + text[found.end() :] for choice in choices]
        else:
            yield text
