"""Search over MCP beside two other memory servers, in one run, with the same notes and embedding model.

    tests/benchmarks/install-peers.sh
    python -m tests.benchmarks.peers [NAME...]

Needs Linux. Every server gets an empty environment, a throw-away home and no network. The peers run the model
at full precision, as they do by default, and Hardwon runs its quantised default. basic-memory takes minutes to
load its notes.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks import timing
from tests.benchmarks.harnesses import mcp_client
from tests.support.commands import program

PEERS = Path(os.environ.get("PEERS", Path(__file__).parents[2] / ".tools" / "peers"))
NOTES, QUERIES = 300, 100
PARTS = (
    "cache parser timer importer gateway session invoice image webhook schema search mail upload queue login"
)
FAULTS = "stalls leaks crashes duplicates retries overflows deadlocks drifts truncates disconnects"
CAUSES = (
    "the clock is skewed",
    "the pool is exhausted",
    "a header is missing",
    "the disk is full",
    "two workers race",
)


class Server(NamedTuple):
    command: list[str]
    #: Puts the model where the server looks for it, and returns its environment.
    prepare: Callable
    write: Callable
    search: Callable


def prepare_hardwon(home):
    from huggingface_hub.constants import HF_HUB_CACHE

    from hardwon.recall.embeddings.upkeep import download

    download()
    return {"HF_HUB_CACHE": HF_HUB_CACHE}


def copy_model(folder):
    folder.mkdir(parents=True)
    for file in (
        PEERS / "minilm/onnx/model.onnx",
        PEERS / "minilm/vocab.txt",
        *(PEERS / "minilm").glob("*.json"),
    ):
        shutil.copy(file, folder)


def prepare_memory_service(home):
    copy_model(home / ".cache/mcp_memory/onnx_models/all-MiniLM-L6-v2/onnx")
    return {
        "MCP_MEMORY_STORAGE_BACKEND": "sqlite_vec",
        "MCP_MEMORY_USE_ONNX": "1",
        "MCP_MEMORY_ONNX_ALLOW_DOWNLOAD": "0",
        "MCP_MDNS_ENABLED": "false",
        "MCP_QUALITY_SYSTEM_ENABLED": "false",
        # It would drop notes that resemble each other, and then search fewer than the others do.
        "MCP_SEMANTIC_DEDUP_ENABLED": "false",
    }


def prepare_basic_memory(home):
    model, revision = home / "models/models--Qdrant--all-MiniLM-L6-v2-onnx", "0" * 40
    copy_model(model / "snapshots" / revision)
    (model / "refs").mkdir()
    (model / "refs/main").write_text(revision)
    return {
        "BASIC_MEMORY_SEMANTIC_EMBEDDING_CACHE_DIR": str(home / "models"),
        "BASIC_MEMORY_SEMANTIC_EMBEDDING_MODEL": "sentence-transformers/all-MiniLM-L6-v2",
        "BASIC_MEMORY_FORCE_LOCAL": "true",
        "BASIC_MEMORY_AUTO_UPDATE": "false",
        "BASIC_MEMORY_NO_PROMOS": "1",
        "FASTMCP_CHECK_FOR_UPDATES": "off",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }


SERVERS = {
    "hardwon": Server(
        [program("hardwon-mcp")],
        prepare_hardwon,
        lambda title, text: ("memory_remember", {"atoms": [{"text": text}]}),
        lambda query: ("memory_search", {"query": query, "limit": 3}),
    ),
    "mcp-memory-service": Server(
        [str(PEERS / "mcp-memory-service/bin/memory"), "server"],
        prepare_memory_service,
        lambda title, text: ("memory_store", {"content": text}),
        lambda query: ("memory_search", {"query": query, "limit": 3}),
    ),
    "basic-memory": Server(
        [str(PEERS / "basic-memory/bin/bm"), "mcp"],
        prepare_basic_memory,
        lambda title, text: ("write_note", {"title": title, "content": text, "directory": "notes"}),
        lambda query: ("search_notes", {"query": query, "page_size": 3}),
    ),
}


def notes():
    """Titles and texts from a template. They load the servers; they do not measure the quality of ranking."""
    rng = random.Random(0)
    titles = [
        f"{one} {other} {fault}"
        for one in PARTS.split()
        for other in ("worker", "client")
        for fault in FAULTS.split()
    ]
    return [
        (
            title,
            f"The {title} when {rng.choice(CAUSES)}. Restarting did not help; waiting {n} seconds first did.",
        )
        for n, title in enumerate(titles[:NOTES])
    ]


def megabytes(pid):
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status["VmRSS"].split()[0]) / 1024


def measure(name, server, home):
    quiet = {
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "DO_NOT_TRACK": "1",
        "ORT_DISABLE_TELEMETRY": "1",
    }
    env = {
        "HOME": str(home),
        "PATH": "/usr/sbin:/usr/bin:/bin",
        "LANG": "C.UTF-8",
        **quiet,
        **server.prepare(home),
    }
    offline = [
        "unshare",
        "-n" if os.getuid() == 0 else "-rn",
        "sh",
        "-c",
        'ip link set lo up && exec "$@"',
        "sh",
    ]
    (home / "project").mkdir()

    def started():
        return mcp_client(
            [*offline, *server.command], env=env, cwd=home / "project", stderr=subprocess.DEVNULL
        )

    with started() as call:
        timing.row(f"{name}: write", NOTES, timing.each(lambda note: call(*server.write(*note)), notes()))
    queries = [title for title, _ in random.Random(1).sample(notes(), QUERIES + 1)]
    began = time.perf_counter()
    with started() as call:
        call(*server.search(queries.pop()))
        timing.row(f"{name}: start to first result", NOTES, (time.perf_counter() - began) * 1000)
        time.sleep(10)  # for any indexing that it does on start
        found = []
        times = timing.each(
            lambda query: found.append(f"{query} when" in call(*server.search(query))), queries
        )
        tools = call.tools()
        size = len(json.dumps(tools, separators=(",", ":"))) / 1000
        note = f"{megabytes(call.pid):.0f} MB; found {sum(found)} of {QUERIES}; {len(tools)} tools in {size:.1f} KB"
        timing.row(f"{name}: warm search", NOTES, times, note)


if __name__ == "__main__":
    for name in sys.argv[1:] or SERVERS:
        with tempfile.TemporaryDirectory() as scratch:
            measure(name, SERVERS[name], Path(scratch))
