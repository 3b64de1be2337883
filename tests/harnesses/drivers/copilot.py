from tests.harnesses.drivers.base import KEY, Driver, write
from tests.harnesses.scripted_model import Call


class Copilot(Driver):
    name, program = "copilot", "copilot"
    options = ("--allow-tool=shell(sh)", "--allow-tool=write", "--allow-tool=hardwon")

    def configure(self):
        self.env |= {"COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1", "COPILOT_PROVIDER_API_KEY": KEY}
        self.env |= {"COPILOT_MODEL": "scripted", "COPILOT_OFFLINE": "true"}
        # It unpacks itself there, which need not happen for every test.
        self.env["XDG_CACHE_HOME"] = str(self.home.parents[1] / "cache")
        # With -p it leaves out a project's servers otherwise.
        self.env["GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP"] = "true"
        write(self.home / ".copilot/config.json", {"trustedFolders": [str(self.project)]})

    def send(self, prompt, resume):
        self.run(
            "copilot", "--no-auto-update", *self.options, *(["--continue"] if resume else []), "-p", prompt
        )

    def tool(self, name, **arguments):
        return Call(f"hardwon-{name}", arguments)

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def read(self, path):
        return Call("view", {"path": str(self.project / path)})

    def create(self, path):
        return Call("create", {"path": str(self.project / path), "file_text": "new\n"})

    def delegate(self, task):
        return Call(
            "task",
            {"name": "look", "description": "Look", "prompt": task, "agent_type": "explore", "mode": "sync"},
        )

    def hooks_file(self):
        return self.home / ".copilot/settings.json"

    def deny_reading(self, name):
        self.options += ("--deny-tool=read",)


class CopilotWithClaudesHooks(Copilot):
    """Not connected itself, but it runs the hooks in a project's settings for Claude Code."""

    name, scope = "claude-code", ("--project",)

    def hooks_file(self):
        return self.project / ".claude/settings.local.json"
