"""Each real harness, with the settings a user would already have, pointed at the scripted model."""

import json
import os
import subprocess
import sys
from collections import deque
from pathlib import Path

from hardwon.agents.config.files import read_json
from tests.harnesses.scripted_model import Call

HERE = Path(__file__).parent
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

    def run(self, *command):
        done = subprocess.run(
            command, cwd=self.project, env=self.env, input="", capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def hardwon(self, *arguments):
        return self.run(str(Path(sys.executable).with_name("hardwon")), *arguments)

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


class ClaudeCode(Driver):
    name, program, has_deny_rules = "claude-code", "claude", True

    def configure(self):
        self.env |= {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": KEY}
        self.env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
        permissions = {"defaultMode": "default", "allow": ["Read", "Bash(sh:*)", "EnterWorktree"]}
        write(self.home / ".claude/settings.json", {"permissions": permissions})

    def send(self, prompt, resume):
        self.run("claude", "-p", prompt, *(["-c"] if resume else []))

    def hooks_file(self):
        return (
            self.project / ".claude/settings.local.json"
            if self.scope
            else self.home / ".claude/settings.json"
        )

    def deny_reading(self, name):
        write(
            self.hooks_file(),
            self.settings(self.hooks_file()) | {"permissions": {"deny": [f"Read(**/{name})"]}},
        )

    def enter_worktree(self, name):
        return self.project / ".claude/worktrees" / name, Call("EnterWorktree", {"name": name})

    def compact(self, summary):
        self.model.summary = summary
        self.turn("/compact", resume=True)

    def tool(self, name, **arguments):
        return Call(f"mcp__hardwon__{name}", arguments)

    def shell(self, command):
        return Call("Bash", {"command": command})

    def read(self, path):
        return Call("Read", {"file_path": str(self.project / path)})

    def delegate(self, task):
        return Call("Agent", {"description": "Look", "prompt": task, "run_in_background": False})


class Codex(Driver):
    name, program = "codex", "codex"

    def configure(self):
        self.env["SCRIPTED_KEY"] = KEY
        switched_off = ("apps", "plugins", "remote_plugin", "daemon_auto_start", "daemon_updates")
        write(
            self.home / ".codex/config.toml",
            'model = "gpt-5.5"\nmodel_provider = "scripted"\nsandbox_mode = "workspace-write"\n'
            'check_for_update_on_startup = false\nweb_search = "disabled"\n'
            # Or a busy machine's first request has no tools. Codex starts a slow server a second time.
            "mcp_optional_startup_grace_ms = 60000\n"
            "analytics.enabled = false\nfeedback.enabled = false\n"
            + "".join(f"features.{feature} = false\n" for feature in switched_off)
            + f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{self.model.url}/v1"\n'
            'env_key = "SCRIPTED_KEY"\nwire_api = "responses"\n'
            f'[projects.{json.dumps(str(self.project))}]\ntrust_level = "trusted"\n',
        )

    def hooks_file(self):
        return self.home / ".codex/hooks.json"

    def install(self, *flags):
        """Also take the step that the installer says is left: what a user does on the /hooks screen."""
        said = super().install(*flags)
        assert "/hooks" in said
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        requests = {
            "initialize": {"clientInfo": {"name": "test", "version": "0"}},
            "hooks/list": {"cwds": [str(self.project)]},
        }
        with subprocess.Popen(["codex", "app-server"], env=self.env, text=True, **pipes) as server:
            for method, params in requests.items():
                print(
                    json.dumps({"id": method, "method": method, "params": params}),
                    file=server.stdin,
                    flush=True,
                )
                reply = next(line for line in map(json.loads, server.stdout) if line.get("id") == method)
        with open(self.home / ".codex/config.toml", "a") as config:
            for hook in reply["result"]["data"][0]["hooks"]:
                config.write(
                    f'[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"\n'
                )
        return said

    def send(self, prompt, resume):
        self.run("codex", "exec", *(["resume", "--last"] if resume else []), prompt)

    def tool(self, name, **arguments):
        return Call(name, arguments, "mcp__hardwon")

    def shell(self, command):
        return Call("exec_command", {"cmd": command})

    def read(self, path):
        return self.shell(f"sed -n 1,80p {path}")

    def delegate(self, task):
        return Call("spawn_agent", {"message": task}, "multi_agent_v1")


class Gemini(Driver):
    name, program, prompt_hook, has_deny_rules = "gemini", "gemini", "BeforeAgent", True

    def configure(self):
        self.env |= {"GOOGLE_GEMINI_BASE_URL": self.model.url, "GEMINI_API_KEY": KEY}
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "tools": {"allowed": ["run_shell_command(sh)"]},
        }
        write(self.home / ".gemini/settings.json", "// Gemini CLI allows comments.\n" + json.dumps(settings))
        write(self.home / ".gemini/trustedFolders.json", {str(self.project): "TRUST_FOLDER"})

    def hooks_file(self):
        return self.home / ".gemini/settings.json"

    def deny_reading(self, name):
        write(self.hooks_file(), self.settings(self.hooks_file()) | {"tools": {"exclude": ["read_file"]}})

    def send(self, prompt, resume):
        self.run("gemini", "-m", "gemini-2.5-pro", *(["--resume", "latest"] if resume else []), "-p", prompt)

    def tool(self, name, **arguments):
        return Call(f"mcp_hardwon_{name}", arguments)

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def read(self, path):
        return Call("read_file", {"file_path": path})

    def delegate(self, task):
        return Call("invoke_agent", {"agent_name": "generalist", "prompt": task})


class OlderClaudeCode(ClaudeCode):
    folder = "older"


class OldestClaudeCode(ClaudeCode):
    folder = "oldest"


class OlderCodex(Codex):
    folder = "older"


class Copilot(ClaudeCode):
    """Not connected itself, but it runs the hooks in a project's settings for Claude Code."""

    program, folder, scope, has_deny_rules = "copilot", "older", ("--project",), False

    def configure(self):
        self.env |= {"COPILOT_PROVIDER_BASE_URL": self.model.url, "COPILOT_PROVIDER_TYPE": "anthropic"}
        self.env |= {"COPILOT_PROVIDER_API_KEY": KEY, "COPILOT_MODEL": "scripted", "COPILOT_OFFLINE": "true"}
        write(self.home / ".copilot/config.json", {"trustedFolders": [str(self.project)]})

    def send(self, prompt, resume):
        self.run("copilot", "--no-auto-update", "-p", prompt)

    def read(self, path):
        return Call("view", {"path": str(self.project / path)})


DRIVERS = {driver.name: driver for driver in (Dsh, ClaudeCode, Codex, Gemini)}
#: Other programs that read the same settings.
READERS = {
    "claude-code 2.1.110": OlderClaudeCode,
    "claude-code 2.0.30": OldestClaudeCode,
    "codex 0.140": OlderCodex,
    "copilot": Copilot,
}
