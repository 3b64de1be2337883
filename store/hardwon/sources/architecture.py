"""Rules about which code may import which, checked against the worktree."""

import json
import posixpath
import re
import tomllib
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from hardwon.errors import HardwonError
from hardwon.model.sources import ArchitectureReport, Problem, Violation
from hardwon.sources import files, walk
from hardwon.sources.grammars import language_of
from hardwon.sources.imports import Modules, parse_imports

# The second is where the dsh-memory plugin keeps rules of the same shape.
RULE_FILES = (".hardwon/architecture.toml", ".dsh-memory/arch.json")
_KEYS = ("id", "kind", "from", "to", "reason")


class Rule(NamedTuple):
    """Code in `importers` may not import anything in `forbidden`."""

    id: str
    importers: tuple[str, ...]
    forbidden: tuple[str, ...]
    reason: str


def check_architecture(
    worktree: Path, folders: Sequence[str] = (), rule_file: Path | None = None
) -> ArchitectureReport:
    """Check the code at or below the worktree-relative `folders` (default: all of it)."""
    known = (file for name in RULE_FILES if (file := files.inside(worktree, name)) and file.exists())
    rule_file = rule_file or next(known, None)
    rules = read_rules(rule_file) if rule_file else []
    if not rule_file or not rules:
        return ArchitectureReport(0, 0, (), ())
    paths = sorted(walk.list_files(worktree))
    modules = Modules(worktree, paths)
    idle, checked = set(rules), 0
    violations: dict[tuple[str, str, int, str], Violation] = {}
    problems = []
    for path in paths:
        language = language_of(path)
        applying = [
            rule for rule in rules if language and any(_covers(name, path) for name in rule.importers)
        ]
        idle.difference_update(applying)
        if not language or not applying or not any(walk.is_under(path, folder) for folder in folders or [""]):
            continue
        if not (target := files.inside(worktree, path)) or not target.exists():
            continue
        try:
            imports = parse_imports(files.decode_code(files.read_bytes(target)), language)
        except HardwonError as error:
            problems.append(Problem(path, str(error)))
            continue
        checked += 1
        for line, specifier in imports:
            resolved = modules.resolve(path, language, specifier)
            for rule in applying:
                if any(_names(name, specifier) or _covers(name, resolved) for name in rule.forbidden):
                    violation = Violation(rule.id, path, line, specifier, resolved, rule.reason)
                    violations.setdefault((rule.id, path, line, resolved), violation)
    for rule in (rule for rule in rules if rule in idle):
        message = f"rule {rule.id!r} checks nothing: there is no code in {', '.join(rule.importers)}"
        problems.append(Problem(rule_file.name, message))
    return ArchitectureReport(len(rules), checked, tuple(violations.values()), tuple(problems))


def read_rules(path: Path) -> list[Rule]:
    """Refuses a file with any fault in it: a rule passed over would look like a rule obeyed."""
    try:
        text = files.decode(files.read_bytes(path))
        content = json.loads(text) if path.suffix.lower() == ".json" else tomllib.loads(text)
        listed = content.get("rules", None if content else []) if isinstance(content, dict) else None
        if not isinstance(listed, list):
            raise HardwonError("it needs a list called `rules`")
        return [_rule(number, fields) for number, fields in enumerate(listed, 1)]
    except (HardwonError, ValueError, RecursionError) as error:
        raise HardwonError(f"Cannot use the rules in {path}: {error}.") from error


def _rule(number: int, fields: Any) -> Rule:
    if not isinstance(fields, dict):
        raise HardwonError(f"rule {number} is not a table with `from` and `to`")
    if unknown := [key for key in fields if key not in _KEYS]:
        raise HardwonError(
            f"rule {number} has the unknown key {unknown[0]!r}; the keys are {', '.join(_KEYS)}"
        )
    if fields.get("kind", "forbid-import") != "forbid-import":
        raise HardwonError(
            f"rule {number} is of kind {fields['kind']!r}, and the only kind is 'forbid-import'"
        )
    sides = []
    for key in ("from", "to"):
        names = [fields[key]] if isinstance(fields.get(key), str) else fields.get(key)
        if (
            not isinstance(names, list)
            or not names
            or not all(isinstance(n, str) and n.strip() for n in names)
        ):
            raise HardwonError(f"rule {number} needs `{key}`: a list of folders, files or packages")
        sides.append(tuple(posixpath.normpath(name.strip().replace("\\", "/")).strip("/") for name in names))
    return Rule(
        str(fields.get("id") or f"rule-{number}"), sides[0], sides[1], str(fields.get("reason") or "")
    )


def _covers(name: str, path: str) -> bool:
    """Whether a rule's folder, file, glob or dotted module name takes in this path of the project."""
    if not path:
        return False
    if "*" in name:
        return fnmatchcase(path, name) or fnmatchcase(path + "/", name.removesuffix("/**") + "/*")
    stem = posixpath.splitext(path)[0]
    dotted = "." in name and "/" not in name and f"/{name.replace('.', '/')}/" in f"/{stem}/"
    return name in (".", stem) or walk.is_under(path, name) or dotted


def _names(package: str, specifier: str) -> bool:
    """Whether the import is of this package or something in it: `react` is not `react-dom`."""
    package, specifier = (
        re.sub(r"::|[.\\]", "/", name.removeprefix("node:")) for name in (package, specifier)
    )
    return fnmatchcase(specifier, package) if "*" in package else walk.is_under(specifier, package)
