"""Runs `hardwon-hook` as a harness does."""

import json
import os
import subprocess

from tests.support.commands import program

PROMPT = "Fix the rounding bug in cart.py"


def event(shop, **changes):
    sent = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(shop), "prompt": PROMPT}
    return json.dumps(sent | changes).encode()


def run(data, *arguments, **env):
    command = [program("hardwon-hook"), *arguments]
    done = subprocess.run(command, input=data, capture_output=True, env=os.environ | env, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout
