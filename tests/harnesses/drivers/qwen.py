from tests.harnesses.drivers.base import KEY, Driver, write
from tests.harnesses.scripted_model import Call


class Qwen(Driver):
    name, program, has_deny_rules = "qwen", "qwen", True

    def configure(self):
        self.env |= {
            "OPENAI_BASE_URL": f"{self.model.url}/v1",
            "OPENAI_API_KEY": KEY,
            "OPENAI_MODEL": "scripted",
        }
        settings = {
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "openai"}},
            "memory": {"enableManagedAutoMemory": False},
        }
        write(self.hooks_file(), settings)

    def install(self, *flags):
        said = super().install(*flags)
        if "--project" in flags:
            self.run(*said.split("Run `")[1].partition("`")[0].split())
        return said

    def hooks_file(self):
        return self.home / ".qwen/settings.json"

    def deny_reading(self, name):
        write(
            self.hooks_file(),
            self.settings(self.hooks_file()) | {"permissions": {"deny": [f"Read(**/{name})"]}},
        )

    def send(self, prompt, resume):
        allowed = ("--allowed-tools", "run_shell_command,write_file,edit,agent", "--approval-mode", "default")
        self.run("qwen", *allowed, *(["-c"] if resume else []), "-p", prompt)

    def tool(self, name, **arguments):
        return Call(f"mcp__hardwon__{name}", arguments)

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def read(self, path):
        return Call("read_file", {"file_path": str(self.project / path)})

    def create(self, path):
        return Call("write_file", {"file_path": str(self.project / path), "content": "new\n"})

    def delegate(self, task):
        arguments = {"description": "Look", "prompt": task, "subagent_type": "general-purpose"}
        return Call("agent", arguments | {"run_in_background": False})
