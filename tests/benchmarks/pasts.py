"""A project with a past of any length: Claude Code transcripts without their long tool output, and a git log.

A session is a list of events in the form that `lead_quality` reads. They are made up, or repeat real ones.
"""

import gzip
import itertools
import json
import random
import re
import subprocess
import time
import zlib
from collections import defaultdict

from tests.benchmarks.stores import text, vocabulary
from tests.support import transcripts

_COMMITS_A_SESSION, _COMMITS_A_REVERT = 7.6, 240
_DAYS = 700
#: A command, how it fails, and the command that gets round that.
_ERRORS = (
    ("{0} build", "bash: {0}: command not found", "npx {0} build"),
    ("{0} sync --{1}", "Error: unknown flag: --{1}", "{0} sync"),
    ("python {0}.py", "ModuleNotFoundError: No module named '{1}'", "uv run python {0}.py"),
    ("make lint", "src/{2}.go:12:3: {3} ({0})\nmake: *** [lint] Error 1", "make lint"),
    ("pytest tests/{2}", "FAILED tests/{2}.py::test_{1} - AssertionError: {3}\n1 failed", "pytest tests/{2}"),
    ("cat {2}.md", "cat: {2}.md: No such file or directory", "ls docs"),
)


def made_up():
    rng, words = random.Random(0), vocabulary()[0]

    def turn():
        rule = f"Next time use {rng.choice(words[:300])}, not {rng.choice(words[:9])}. " * (
            rng.random() < 0.02
        )
        yield {"t": "prompt", "text": rule + text(rng, rng.choice((5, 15, 100)))}
        for _ in range(rng.randrange(5)):
            name = rng.choice(words[:3000])
            yield {"t": "edit", "path": f"src/{name}.py"}
            if rng.random() < 0.85:
                yield {"t": "command", "text": rng.choice(("git diff", f"pytest tests/{name}", f"rg {name}"))}
                continue
            tool = int(rng.paretovariate(0.4)) % 5000
            filled = (words[tool], words[tool + 1], name, text(rng, 8))
            failing, output, working = (part.format(*filled) for part in rng.choice(_ERRORS))
            yield {"t": "command", "text": failing, "out": output, "failed": True}
            yield {"t": "command", "text": working}
        if rng.random() < 0.04:
            yield {"t": "reject", "text": f"Don't {text(rng, 6)}"}
        cause = f"The root cause was that {text(rng, 14)}. " * (rng.random() < 0.03)
        yield {"t": "say", "text": cause + ". ".join(text(rng, 15) for _ in range(7))}
        if rng.random() < 0.025:
            notes = (f"- {text(rng, 10)} because {text(rng, 8)}." for _ in range(80))
            yield {"t": "summary", "text": "Errors and fixes:\n" + "\n".join(notes)}

    while True:
        yield [event for _ in range(rng.randrange(1, 13)) for event in turn()]


def repeated(folder):
    """The sessions of each `*/events.jsonl.gz`, again and again. Each round respells a fifth of the long words."""
    sessions, words = defaultdict(list), vocabulary()[0]
    for path in sorted(folder.glob("*/events.jsonl.gz")):
        for event in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
            sessions[event["session"]].append(event)

    def respelled(said, round_):
        def word(found):
            lot = zlib.crc32(f"{round_}{found[0]}".encode())
            return words[lot // 5 % len(words)] if round_ and lot % 5 == 0 else found[0]

        return re.sub(r"[a-z]{7,}", word, said)

    for round_ in itertools.count():
        for events in sessions.values():
            yield [
                event | {name: respelled(event[name], round_) for name in event.keys() & {"text", "out"}}
                for event in events
            ]


def lines(events, shop, session, began):
    for number, event in enumerate(events):
        kind, said, call = event["t"], event.get("text", ""), f"{session}-{began}-{number}"
        if kind in ("prompt", "summary", "say"):
            messages = [("assistant" if kind == "say" else "user", [{"type": "text", "text": said}])]
        else:
            tool = {"command": "Bash", "read": "Read"}.get(kind, "Edit")
            given = {"command": said} if kind == "command" else {"file_path": event.get("path", "README.md")}
            failed, output = event.get("failed", False), event.get("out", "ok")
            if kind == "reject":
                failed, output = True, f"The user doesn't want to proceed, and the user said:\n{said}"
            elif failed and not output.startswith("Exit code"):
                output = f"Exit code 1\n{output}"
            messages = [
                ("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": given}]),
                (
                    "user",
                    [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}],
                ),
            ]
        for role, content in messages:
            yield {
                "type": role,
                "cwd": str(shop),
                "sessionId": session,
                "timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(began + 7 * number)),
                "isCompactSummary": kind == "summary",
                "message": {"content": content},
            }


def build(shop, count, sessions):
    """Write `count` of the sessions, the last of them today's, and a repository with as long a log."""
    for number, events in zip(range(count), sessions, strict=False):
        session = f"session-{number:05}"
        transcripts.place("claude-code", shop, session, lines(events, shop, session, _time(number, count)))
    subprocess.run(["git", "init", "-q", "-b", "main", shop], check=True)
    log = "".join(_commits(int(count * _COMMITS_A_SESSION)))
    subprocess.run(["git", "fast-import", "--quiet"], input=log.encode(), cwd=shop, check=True)
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=shop, check=True)


def _commits(count):
    rng, subject = random.Random(1), ""
    for number in range(1, count + 1):
        subject = text(rng, 8) if number % _COMMITS_A_REVERT else f'Revert "{subject}"'
        message = f"{subject}\n\n{text(rng, rng.choice((0, 10, 50)))}"
        yield (
            f"commit refs/heads/main\ncommitter Dev <dev@example.com> {_time(number, count)} +0000\n"
            f"data {len(message)}\n{message}\nM 644 inline src/{number % 20}/{number % 400}.py\ndata 6\n{number:6}\n"
        )


def _time(number, count):
    return int(time.time() - 3600 - _DAYS * 86_400 * (1 - number / count))
