"""Export, import and sharing: python -m tests.benchmarks.exchange [SIZE...]"""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from hardwon import Memory
from hardwon.model.record import Actor
from hardwon.sharing import sync
from hardwon.writing import writer_for
from tests.benchmarks import stores
from tests.benchmarks.timing import each, once, process, row, sizes
from tests.support.commands import program

SHARED = 2000


def command(name, size, cwd, home, *args):
    """A row for one run of `hardwon`, with its processor time and its peak memory."""
    began = time.perf_counter()
    env = os.environ | {"HARDWON_HOME": str(home)}
    child = subprocess.Popen([program("hardwon"), *args], cwd=cwd, env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    note = f"CPU {usage.ru_utime + usage.ru_stime:.1f} s, peak {usage.ru_maxrss / 1024:.0f} MB"
    row(name, size, (time.perf_counter() - began) * 1000, note)


def beside(name, size, project, home, *args):
    """How long an agent's write waits for the lock while `hardwon` runs."""
    waits, env = [], os.environ | {"HARDWON_HOME": str(home)}
    with Memory.open(project, home=home, actor=Actor("agent", "bench")) as other:
        child = subprocess.Popen([program("hardwon"), *args], cwd=project, env=env, stdout=subprocess.DEVNULL)
        while child.poll() is None:
            waits.append(once(lambda: other.remember(f"Written during {name}, number {len(waits)}")))
            time.sleep(0.2)
    assert child.returncode == 0
    row(f"a write during {name}", size, waits, f"longest {max(waits):.0f} ms")


def moving(size, scratch):
    with stores.opened(size) as memory:
        project = memory.project.root
        for suffix in ("json", "jsonl", "md"):
            command(
                f"export .{suffix}", size, project, memory.workspace.home, "export", scratch / f"a.{suffix}"
            )
    command("import, preview", size, project, scratch / "restored", "import", scratch / "a.json", "--dry-run")
    for name in ("import", "import again, changing nothing"):
        command(name, size, project, scratch / "restored", "import", scratch / "a.json", "--yes")
    beside("an import", size, project, scratch / "busy", "import", scratch / "a.json", "--yes")
    beside("its undo", size, project, scratch / "busy", "undo")


def sharing(scratch):
    project, home = scratch / "project", scratch / "home"
    subprocess.run(["git", "init", "-q", project], check=True)
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "why is the total wrong", "cwd": str(project)}

    def prompts(name):
        stdins = [json.dumps(prompt | {"session_id": f"{name} {n}"}) for n in range(21)]
        row(
            name,
            SHARED,
            process([program("hardwon-hook")], stdins, env=os.environ | {"HARDWON_HOME": str(home)}),
        )

    with Memory.open(project, home=home) as memory:
        stores.fill(memory, SHARED)
        ids, workspace = memory.browse(), memory.workspace
        prompts("prompt hook, nothing shared")
        row("share", SHARED, once(lambda: memory.exchange.share(*ids)))
        time.sleep(0.1)  # A file's stamp counts only once it is older than the clock's tick.
        memory.exchange.notice()
        prompts("prompt hook, all shared")
        row(
            "notice no change, as hooks do",
            SHARED,
            each(lambda _: sync.notice(writer_for(workspace), quick=True), ids[:200]),
        )
        row(
            "notice no change, as commands do",
            SHARED,
            each(lambda _: sync.notice(writer_for(workspace)), ids[:30]),
        )
        row("edit a shared record", SHARED, each(lambda id: memory.edit(id, tags=["edited"]), ids[:100]))
    row("take in a fresh clone", SHARED, once(lambda: Memory.open(project, home=scratch / "clone").close()))


if __name__ == "__main__":
    os.environ["HARDWON_SEMANTIC"] = "0"
    for size in sizes((10_000, 100_000)):
        with tempfile.TemporaryDirectory() as folder:
            moving(size, Path(folder))
    with tempfile.TemporaryDirectory() as folder:
        sharing(Path(folder))
