"""Every command as a new process, and every tool in a warm one, with the audit trail full."""

import os
import random
import tempfile

from hardwon.agents import tools
from hardwon.model.record import Actor
from hardwon.recall.embeddings.models import locate
from tests.benchmarks import stores
from tests.benchmarks.recall_speed import give_vectors
from tests.benchmarks.timing import each, process, row, sizes
from tests.support.commands import program

RUNS = 5


def time_commands(memory, size, scratch):
    rng = random.Random(size)
    ids, prompts = rng.sample(memory.browse(), 4 * RUNS), stores.prompts(memory, RUNS, seed=5, lengths=(20,))
    recall = memory.recall(prompts[1]).id
    commands = {
        "--help": lambda n: [],
        "list": lambda n: [],
        "show": lambda n: [ids[n]],
        "search": lambda n: prompts[n].split()[:3],
        "recall": lambda n: [prompts[n]],
        "replay": lambda n: [recall],
        "why-not": lambda n: [recall, ids[n]],
        "audit": lambda n: [],
        "add": lambda n: [stores.text(rng, 15)],
        "edit": lambda n: [ids[n], "--tag", "edited"],
        "correct": lambda n: [ids[RUNS + n], "--reason", "wrong", "--new-problem", stores.text(rng, 12)],
        "forget": lambda n: [ids[2 * RUNS + n]],
        "undo": lambda n: [],
        "state": lambda n: [],
        "handoff": lambda n: [f"step {n} is done"],
        "status": lambda n: [],
        "check": lambda n: [],
        "settings": lambda n: [],
        "projects": lambda n: [],
        "review": lambda n: ["--json"],
        "export": lambda n: [f"{scratch}/{n}.json"],
    }
    for name, arguments in commands.items():
        runs = [[program("hardwon"), name, *arguments(n)] for n in range(RUNS)]
        row(f"hardwon {name}", size, [process(run, [""], cwd=memory.project.root)[0] for run in runs])


def time_with_model(memory, size):
    """Each new process that embeds text has to load the model."""
    if not locate(memory.settings.current().model):
        return
    del os.environ["HARDWON_SEMANTIC"]
    give_vectors(memory, size)
    rng = random.Random(size + 2)
    for name in ("add", "search"):
        runs = [[program("hardwon"), name, stores.text(rng, 8)] for _ in range(RUNS)]
        row(
            f"hardwon {name}, with the model",
            size,
            [process(run, [""], cwd=memory.project.root)[0] for run in runs],
        )
    os.environ["HARDWON_SEMANTIC"] = "0"


def time_tools(memory, size):
    rng, agent = random.Random(size + 1), memory.acting_as(Actor("agent", "bench"))
    ids, prompts = rng.sample(memory.browse(), 60), stores.prompts(memory, 20, seed=6, lengths=(20,))
    calls = {
        "memory_search": lambda n: {"query": " ".join(prompts[n].split()[:4])},
        "memory_recall": lambda n: {"query": prompts[n]},
        "memory_read": lambda n: {"record_id": ids[n]},
        "memory_record": lambda n: stores.finding(rng),
        "memory_remember": lambda n: {"atoms": [{"text": stores.text(rng, 15)}]},
        "memory_correct": lambda n: {"record_id": ids[20 + n], "status": "invalidated", "reason": "wrong"},
        "memory_forget": lambda n: {"record_id": ids[40 + n]},
        "memory_audit": lambda n: {},
        "memory_status": lambda n: {},
        "memory_bootstrap": lambda n: {},
        "state_get": lambda n: {},
        "state_update": lambda n: {"next": [f"step {n}"]},
        "state_handoff": lambda n: {"done": f"step {n}"},
    }
    for name, arguments in calls.items():
        row(
            name,
            size,
            each(lambda given, name=name: tools.call(agent, name, given), list(map(arguments, range(20)))),
        )


if __name__ == "__main__":
    os.environ["HARDWON_SEMANTIC"] = "0"
    for size in sizes():
        with stores.opened(size, full_trail=True) as memory, tempfile.TemporaryDirectory() as scratch:
            time_commands(memory, size, scratch)
            time_tools(memory, size)
            time_with_model(memory, size)
