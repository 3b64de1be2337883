"""Runs `hardwon-hook` as a harness does."""

import json
import os
import subprocess
import sys
from pathlib import Path

from hardwon.agents import harnesses
from tests.support.commands import program

PROMPT = "Fix the rounding bug in cart.py"
PAYLOADS = Path(__file__).parents[1] / "data" / "hook-payloads"


def read(folder, payload):
    """The notice for a payload like those in this folder of PAYLOADS."""
    if folder == "dsh-plugin":
        return harnesses.named("dsh").read_request(payload)
    return harnesses.sender(payload).read(payload)


def event(shop, **changes):
    sent = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(shop), "prompt": PROMPT}
    return json.dumps(sent | changes).encode()


def run(data, *arguments, **env):
    command = [program("hardwon-hook"), *arguments]
    done = subprocess.run(command, input=data, capture_output=True, env=os.environ | env, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


def imported_by(data, **env):
    """What the hook prints for this input, and the modules that it loads beyond Python's own start."""
    script = """
import os, sys
before, end = set(sys.modules), os._exit
os._exit = lambda status: (print(*set(sys.modules) - before, file=sys.stderr, flush=True), end(status))
from hardwon.hook import main
main()
"""
    command = [sys.executable, "-c", script, "claude-code"]
    done = subprocess.run(command, input=data, capture_output=True, env=os.environ | env, check=True)
    return done.stdout, set(done.stderr.decode().split())
