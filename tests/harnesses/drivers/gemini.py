import json

from tests.harnesses.drivers.base import KEY, Driver, write
from tests.harnesses.scripted_model import Call


class Gemini(Driver):
    name, program, prompt_hook, has_deny_rules = "gemini", "gemini", "BeforeAgent", True

    def configure(self):
        self.env |= {"GOOGLE_GEMINI_BASE_URL": self.model.url, "GEMINI_API_KEY": KEY}
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "tools": {"allowed": ["run_shell_command(sh)", "write_file"]},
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

    def create(self, path):
        return Call("write_file", {"file_path": path, "content": "new\n"})
