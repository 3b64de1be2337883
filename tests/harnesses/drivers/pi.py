from tests.harnesses.drivers.base import KEY, Driver, write
from tests.harnesses.scripted_model import Call


class Pi(Driver):
    name, program = "pi", "pi"

    def configure(self):
        self.env |= {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"}
        provider = {"baseUrl": f"{self.model.url}/v1", "api": "openai-completions", "apiKey": KEY}
        write(
            self.home / ".pi/agent/models.json",
            {"providers": {"scripted": provider | {"models": [{"id": "scripted"}]}}},
        )
        settings = {
            "defaultProvider": "scripted",
            "defaultModel": "scripted",
            "defaultProjectTrust": "always",
        }
        write(self.home / ".pi/agent/settings.json", settings | {"compaction": {"keepRecentTokens": 50}})

    def send(self, prompt, resume):
        self.run("pi", *(["-c"] if resume else []), "-p", prompt)

    def tool(self, name, **arguments):
        return Call(f"mcp__hardwon__{name}", arguments)

    def shell(self, command):
        return Call("bash", {"command": command})

    def read(self, path):
        return Call("read", {"path": path})

    def create(self, path):
        return Call("write", {"path": path, "content": "new\n"})
