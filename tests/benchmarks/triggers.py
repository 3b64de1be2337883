"""Tool events in a resident process, with many triggers of which a tenth are guards.

python -m tests.benchmarks.triggers [TRIGGERS...]
"""

import os
import tempfile
from pathlib import Path

from hardwon import Memory, hook
from tests.benchmarks import timing

PROGRAMS = ("git", "npm", "make", "docker", "kubectl")
OUTPUT = "".join(f"tests/test_cart.py::test_total_{number} PASSED\n" for number in range(40))
RUNS = 500


def trigger(number):
    return [
        {"command": f"{PROGRAMS[number % 5]} task{number} --wipe{number}"},
        {"path": f"services/part{number}/**/*.sql"},
        {"error": f"E{number}: the widget could not be reached"},
    ][number % 3]


def measure(size, shop):
    with Memory.open(shop) as memory, memory.batch():
        for number in range(size):
            guard = "block" if number % 10 == 0 and "error" not in trigger(number) else "off"
            memory.remember(f"Lesson {number}", triggers=[trigger(number)], guard=guard)

    def send(name, tool, given, **more):
        call = {"tool_name": tool, "tool_input": given, **more}
        return hook.event({"hook_event_name": name, "session_id": "s", "cwd": str(shop), **call})

    def command(number):
        return {"command": f"cd api && pytest tests/test_{number}.py -q 2>&1 | tail -40"}

    def file(number):
        return {"file_path": str(shop / f"src/cart_{number}.py")}

    events = {
        "before a command": lambda n: send("PreToolUse", "Bash", command(n)),
        "its output, 40 lines": lambda n: send(
            "PostToolUse", "Bash", command(n), tool_response={"stdout": OUTPUT}
        ),
        "before an edit": lambda n: send("PreToolUse", "Edit", file(n)),
        "after an edit": lambda n: send("PostToolUse", "Edit", file(n)),
        "a blocked command": lambda _: send("PreToolUse", "Bash", {"command": "git task0 --wipe0"}),
    }
    for name, event in events.items():
        assert bool(event(-1)) is ("blocked" in name), name
        timing.row(name, size, timing.each(event, range(RUNS)))


def main():
    for size in timing.sizes((3, 1_000)):
        with tempfile.TemporaryDirectory() as folder:
            os.environ |= {"HARDWON_HOME": f"{folder}/home", "HARDWON_SEMANTIC": "0"}
            (shop := Path(folder, "shop")).mkdir()
            (shop / "pyproject.toml").touch()
            measure(size, shop)


if __name__ == "__main__":
    main()
