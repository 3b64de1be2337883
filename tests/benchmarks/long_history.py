"""Everything that reads the history, through each interface, with a usual past and with ten times that.

    python -m tests.benchmarks.long_history [SESSIONS ...] [--from FOLDER] [--keep FOLDER]

`--from` names a folder of real sessions to repeat, as for `lead_quality`; otherwise they are made up. `--keep`
builds the project, its transcripts and its home in a folder that stays, and uses those of an earlier run.
The project has 200 records, twenty of them from leads, and a full audit trail. The model is off.
"""

import argparse
import json
import os
import resource
import shutil
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from hardwon import Memory
from tests.benchmarks import pasts, stores
from tests.benchmarks.app import Terminal
from tests.benchmarks.harnesses import mcp_client
from tests.benchmarks.timing import each, once, process, row
from tests.support.commands import program

RUNS = 5
SEARCHES = {
    "a rare word": "regenerate",
    "common words": "git diff",
    "a question": "why does the lint task fail",
}


def processor_time():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


class Bench:
    def __init__(self, folder, size):
        self.shop, self.size = folder / "shop", size
        self.turns = (events for events in pasts.made_up() if len(events) > 20)
        self.session = f"growing-{os.urandom(4).hex()}"

    def time(self, name, call, runs=RUNS, prepare=lambda: ()):
        """A row for `call(*prepare())`, with the processor time of this process and of those that it ran."""
        times, used = [], []
        for _ in range(runs):
            given, began = prepare(), processor_time()
            times.append(once(partial(call, *given)))
            used.append(processor_time() - began)
        row(name, self.size, times, f"CPU {statistics.median(used) * 1000:,.0f} ms")

    def run(self, *command, stdin=""):
        process(command, [stdin], cwd=self.shop)

    def command(self, name, *arguments, runs=RUNS):
        self.time(f"hardwon {name}", partial(self.run, program("hardwon"), *arguments), runs)

    def first_learn(self):
        self.command("learn, the first time", "learn", "--yes", runs=1)
        with Memory.open(self.shop) as memory:
            stores.fill(memory, 180)
            stores.fill_trail(memory)
            for _ in range(20):
                memory.curation.accept_lead(memory.curation.leads(1)[0].id)

    def grow(self):
        """Add some turns to one session, and return its transcript."""
        path = next(Path.home().glob(".claude/projects/*")) / f"{self.session}.jsonl"
        with path.open("a") as file:
            lines = pasts.lines(next(self.turns), self.shop, self.session, time.time() - 900)
            file.writelines(f"{json.dumps(line)}\n" for line in lines)
        return path

    def in_python(self):
        """Each row includes opening the Memory."""

        def timed(name, call, **options):
            def opened(*_):
                with Memory.open(self.shop) as memory:
                    call(memory)

            self.time(name, opened, **options)

        timed("learn, unchanged", lambda memory: memory.past.learn())
        timed("learn, one session grown", lambda memory: memory.past.learn(), prepare=lambda: [self.grow()])
        for name, query in SEARCHES.items():
            timed(f"search, {name}", lambda memory, query=query: memory.past.search(query))
        timed("search, only commits", lambda memory: memory.past.search("the", kind="commit"))
        timed("twenty leads", lambda memory: memory.curation.leads(20))
        timed("Review", lambda memory: memory.curation.review())
        timed("the list of sessions", lambda memory: memory.timeline.sessions())
        recent = f"session-{self.size - 9:05}"
        timed("a session's timeline", lambda memory: memory.timeline.story(memory.timeline.find(recent)))
        timed("a record's outcomes", lambda memory: memory.outcome(self.with_trigger))

    def on_the_command_line(self):
        self.time("floor", partial(self.run, sys.executable, "-c", "import tinydb, apsw, json"))
        self.command("learn, unchanged", "learn", "--yes")
        for name, query in SEARCHES.items():
            self.command(f"search, {name}", "search", "--type", "history", query)
        for name in ("review", "timeline", "timeline last", "status"):
            self.command(name, *name.split())
        self.command("show, with outcomes", "show", self.with_trigger)
        self.command("preview, a trigger", "preview", "trigger", "command: git push")
        self.command("doctor", "doctor", runs=1)
        with tempfile.TemporaryDirectory() as folder:
            self.command("export", "export", f"{folder}/all.json", runs=1)

    def through_the_hook(self, route):
        call = {"tool_name": "Bash", "tool_input": {"command": "just build"}}
        events = {
            "session start": {"hook_event_name": "SessionStart", "source": "startup"},
            "prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "Why does the lint task fail?"},
            "before a command": {"hook_event_name": "PreToolUse", **call},
            "after it": {"hook_event_name": "PostToolUse", **call, "tool_response": {"stdout": "ok"}},
            "a known error": {"hook_event_name": "PostToolUseFailure", **call, "error": self.error},
            "end of a turn": {"hook_event_name": "Stop", "last_assistant_message": "It builds now."},
        }

        def payload(event):
            sent = event | {"session_id": os.urandom(4).hex(), "cwd": str(self.shop)}
            return [
                sent | {"transcript_path": str(self.grow())} if "last_assistant_message" in event else sent
            ]

        def send(sent):
            self.run(program("hardwon-hook"), "claude-code", stdin=json.dumps(sent))

        for name, event in events.items():
            self.time(f"hook, {route}: {name}", send, prepare=partial(payload, event))

    def through_the_server(self):
        with mcp_client([program("hardwon-mcp"), "--harness", "claude-code"], cwd=self.shop) as call:
            for name, query in SEARCHES.items():
                searches = [{"type": "history", "query": query}] * RUNS
                row(f"memory_search, {name}", self.size, each(partial(call, "memory_search"), searches))
            self.through_the_hook("with the server")

    def in_the_app(self):
        with Memory.open(self.shop) as memory:
            reason = memory.curation.review()[0].why[:20]
        began, app = time.perf_counter(), Terminal(self.shop)
        try:
            app.until("1 of 200")
            row("app: start to the first rows", self.size, (time.perf_counter() - began) * 1000)
            row("app: then Review", self.size, app.until(reason, "3"), f"{app.megabytes():.0f} MB")
        finally:
            app.quit()

    def all(self):
        with Memory.open(self.shop) as memory:
            records = memory.get_many(memory.browse())
            triggered = next(record for record in records if any(each.error for each in record.triggers))
            self.with_trigger = triggered.id
            lead = next(lead for lead in memory.curation.leads(20) if lead.kind == "error")
            self.error = f"Exit code 1\n{lead.evidence[0].text}"
            past = memory.workspace.past
            print(f"{past.counts().total():,} entries in {past.database.size() / 1e6:.0f} MB")
        try:
            self.in_python()
            self.on_the_command_line()
            self.through_the_hook("alone")
            self.through_the_server()
            self.in_the_app()
            self.command("erase", "erase", triggered.id, "--yes", runs=1)
            self.command("review, after that", "review", runs=1)
        finally:
            self.grow().unlink()


def measure(folder, size, real):
    bench, learned = Bench(folder, size), folder / "home"
    kept = {name: os.environ[name] for name in ("PATH", "LANG") if name in os.environ}
    os.environ.clear()
    os.environ |= kept | {"HOME": str(folder), "HARDWON_HOME": str(learned), "HARDWON_SEMANTIC": "0"}
    if not bench.shop.exists():
        pasts.build(bench.shop, size, pasts.repeated(real) if real else pasts.made_up())
    if not learned.exists():
        bench.first_learn()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HARDWON_HOME"] = str(shutil.copytree(learned, Path(scratch) / "home"))
        bench.all()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("sessions", nargs="*", type=int, default=(435, 4350))
    parser.add_argument("--from", dest="real", type=Path)
    parser.add_argument("--keep", type=Path)
    asked = parser.parse_args()
    for count in asked.sessions:
        with tempfile.TemporaryDirectory() as temporary:
            measure((asked.keep or Path(temporary)).resolve(), count, asked.real)
