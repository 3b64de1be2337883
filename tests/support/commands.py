"""Runs the installed programs as a user does."""

import json
import subprocess
import sys
from pathlib import Path


def program(name):
    return str(Path(sys.executable).with_name(name))


def hardwon(cwd, *args, stdin="", env=None):
    command = [program("hardwon"), *map(str, args)]
    return subprocess.run(
        command, cwd=cwd, input=stdin, env=env, capture_output=True, encoding="utf-8", timeout=120
    )


def hardwon_json(cwd, *args, **options):
    done = hardwon(cwd, *args, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
