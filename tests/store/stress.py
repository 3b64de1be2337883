"""Writers, readers, hooks and the app on one store, killed at random. Nothing acknowledged may be lost.

`make stress` runs it with 8 writers and 1,000 kills; the tests run a short version.
"""

import asyncio
import multiprocessing
import os
import random
import sys
import tempfile
import time
from pathlib import Path

from hardwon import Memory, hook
from hardwon.errors import Conflict
from hardwon.model.history import Entry
from hardwon.model.record import EVERYTHING
from hardwon.records import health

SESSIONS, GUARDED = "sessions.log", "git push --force"


def write(project, log, counter, seed):
    """Each acknowledged write is told to the log, in one unbuffered line."""
    rng = random.Random(seed)
    with Memory.open(project) as memory, open(log, "ab", buffering=0) as acknowledged:
        while True:
            label = f"w{seed}x{rng.getrandbits(48):x}"
            if (choice := rng.random()) < 0.5:
                written = [memory.remember(f"stress {label}", scope=rng.choice(["project"] * 4 + ["global"]))]
            elif choice < 0.6:
                with memory.batch():
                    written = [memory.remember(f"batch {label} part {n}") for n in range(3)]
            else:
                seen = memory.get(counter)
                try:
                    written = [memory.edit(counter, seen.revision, text=f"count {seen.revision + 1}")]
                except Conflict:
                    continue
            acknowledged.write("".join(f"{r.id} {r.revision} {r.text}\n" for r in written).encode())
            time.sleep(rng.random() / 50)


def work(project, log, counter, seed):
    """A session that fills the history, the leads, its notes and the task state, under a guard."""
    rng = random.Random(seed)
    with Memory.open(project) as memory, open(log.with_name(SESSIONS), "ab", buffering=0) as acknowledged:
        while True:
            label = f"s{seed}x{rng.getrandbits(48):x}"
            session, error = f"dsh/{label}", f"bash: tool{seed}: command not found"
            memory.past.add([Entry("command", f"tool{seed} {label}", session, failed=True, output=error)])
            memory.continuity.harvest(
                f"## Progress\n- Renamed the helper {label} in checkout", session=session
            )
            revision = memory.continuity.update(progress={"summary": label}).revision
            acknowledged.write(f"{label} {revision}\n".encode())
            memory.curation.leads()
            call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": GUARDED}}
            assert "deny" in str(hook.event({**call, "cwd": str(project), "session_id": label}))
            time.sleep(0.02)


def read(project, log, counter, seed):
    with Memory.open(project) as memory:
        while True:
            record = memory.get(counter)
            assert record.text == f"count {record.revision}"
            memory.search("stress batch")
            hook.recall("stress batch part", cwd=project, session=str(seed))
            time.sleep(0.02)


def browse(project, log, counter, seed):
    from hardwon_tui.app import HardwonApp

    async def press_keys():
        rng = random.Random(seed)
        with Memory.open(project) as memory:
            async with HardwonApp(memory).run_test() as pilot:
                while True:
                    await pilot.press(rng.choice("12jjkG"))

    asyncio.run(press_keys())


def run(project, writers, kills, seed=0, others=(read, read, browse, work, work)):
    """Returns how many writes were acknowledged, having checked every one."""
    rng, log = random.Random(seed), project / "acknowledged.log"
    log.touch()
    log.with_name(SESSIONS).touch()
    with Memory.open(project) as memory:
        counter = memory.remember("count 1").id
        memory.remember("Never force-push", triggers=[{"command": GUARDED}], guard="block")
    context = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")
    context.set_forkserver_preload(["hardwon.memory", "filelock"])

    def start(job):
        process = context.Process(target=job, args=(project, log, counter, rng.getrandbits(32)), daemon=True)
        process.start()
        return process

    jobs = [write] * writers + list(others)
    running = [start(job) for job in jobs]
    try:
        for _ in range(kills):
            size, deadline = log.stat().st_size, time.monotonic() + 60
            while log.stat().st_size == size:
                assert time.monotonic() < deadline, "the writers are stuck"
                time.sleep(0.005)
            time.sleep(rng.random() / 10)
            victim = rng.randrange(len(jobs) if rng.random() < 0.3 else writers)
            assert all(process.is_alive() for process in running), "a process crashed by itself"
            running[victim].kill()
            running[victim].join()
            running[victim] = start(jobs[victim])
    finally:
        for process in running:
            process.kill()
            process.join()
    return verify(project, log, counter)


def verify(project, log, counter):
    acknowledged = [line.split(" ", 2) for line in log.read_text().splitlines()]
    with Memory.open(project) as memory:
        counts = memory.history(counter)
        assert [record.text for record in counts] == [f"count {n}" for n in range(1, len(counts) + 1)]
        for record_id, revision, text in acknowledged:
            assert (counts[int(revision) - 1] if record_id == counter else memory.get(record_id)).text == text
        for label, revision in map(str.split, log.with_name(SESSIONS).read_text().splitlines()):
            assert any(label in entry.text for entry in memory.past.session(f"dsh/{label}"))
            assert label in memory.continuity.notes(f"dsh/{label}")[0].text
            assert memory.continuity.state(revision=int(revision)).progress.summary == label
        parts = [
            record for record in memory.get_many(memory.browse(EVERYTHING)) if record.text.startswith("batch")
        ]
        assert len(parts) == 3 * len({record.text.split()[1] for record in parts}), "half of a batch was kept"
    assert [check for check in health.examine(project) if not check.ok] == []
    return len(acknowledged)


if __name__ == "__main__":
    kills = int(sys.argv[1]) if sys.argv[1:] else 1000
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"HARDWON_HOME": f"{folder}/home", "HARDWON_SEMANTIC": "0"}
        print(f"{run(Path(folder), 8, kills):,} acknowledged writes, {kills:,} kills, none lost")
