"""What the tests do with any harness."""

import json
import os
import subprocess
import sys
from collections import deque
from pathlib import Path

from hardwon.agents.config.files import read_json

HERE = Path(__file__).parents[1]
KEY = "made-up-key"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))


class Driver:
    #: Where under $TOOLS the program is, if not among the current versions.
    folder = ""
    scope, prompt_hook, has_deny_rules = (), "UserPromptSubmit", False
    settings = staticmethod(read_json)

    def __init__(self, home, project, model):
        self.home, self.project, self.model = home, project, model
        self.env = os.environ | {
            "HOME": str(home),
            "HARDWON_HOME": str(home / "hardwon data"),
            "DO_NOT_TRACK": "1",
        }
        if self.folder:
            self.env["PATH"] = f"{os.environ['TOOLS']}/{self.folder}/node_modules/.bin:{self.env['PATH']}"
        self.configure()

    def run(self, *command, stdin=""):
        done = subprocess.run(
            command, cwd=self.project, env=self.env, input=stdin, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def hardwon(self, *arguments, stdin=""):
        return self.run(str(Path(sys.executable).with_name("hardwon")), *arguments, stdin=stdin)

    def install(self, *flags):
        return self.hardwon("install", self.name, "--yes", *flags)

    def turn(self, prompt, *replies, resume=False):
        """Send one prompt, in a new session unless resumed, and return the requests that the model got."""
        self.model.script, self.model.steps = deque(replies), []
        self.send(prompt, resume)
        return self.model.steps

    def compact(self, summary):
        """Have the next resumed turn start from this summary."""
        self.model.summary = summary
        self.turn("ok", "Filler. " * 400, resume=True)  # dsh refuses a summary that saves nothing.
        self.model.reported_tokens = 950_000
        self.turn("ok", "Filler. " * 400, resume=True)
        self.model.reported_tokens = 100

    def deny_reading(self, name):
        """Add a deny rule to the file that holds the hooks, if that file can have one."""

    def close(self):
        pass
