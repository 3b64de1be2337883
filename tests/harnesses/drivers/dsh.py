import json
import os
import subprocess

from tests.harnesses.drivers.base import HERE, KEY, Driver, write
from tests.harnesses.scripted_model import Call


class Dsh(Driver):
    name, program, process = "dsh", "dsh", None

    def configure(self):
        self.env |= {
            "DEEPSEEK_BASE_URL": self.model.url,
            "DEEPSEEK_API_KEY": KEY,
            "DSH_TELEMETRY_DISABLED": "1",
        }
        self.env["DSH_HOME"] = str(self.home / ".dsh")
        write(
            self.home / ".dsh/cordis.patch.yml",
            "# Leave something to compact.\n- id: compaction-basic\n  config: {retainTokens: 50}\n"
            f"- insert: [{{id: type-command, name: {json.dumps(str(HERE / 'type_command.mjs'))}}}]\n",
        )

    def send(self, prompt, resume):
        if self.process is None:
            command = [f"{os.environ['TOOLS']}/dsh/bin/python", HERE / "dsh_driver.py"]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self.process = subprocess.Popen(command, cwd=self.project, env=self.env, text=True, **pipes)
        print(json.dumps({"prompt": prompt, "resume": resume}), file=self.process.stdin, flush=True)
        assert self.process.stdout.readline() == "completed\n"

    def close(self):
        if self.process:
            self.process.communicate(timeout=30)
            self.process = None

    def tool(self, name, **arguments):
        return Call(name, arguments)

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def read(self, path):
        return Call("read", {"file_path": path})

    def enter_worktree(self, name):
        folder = self.project / ".worktrees" / name
        self.run("git", "worktree", "add", "-q", folder, "-b", name)
        return folder, Call("working_directory", {"cd": str(folder)})

    def delegate(self, task):
        return Call("subagent", {"description": "Look", "prompt": task, "run_in_background": False})

    def create(self, path):
        return Call("write", {"file_path": path, "content": "new\n"})
