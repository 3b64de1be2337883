from tests.harnesses.drivers.base import KEY, Driver, write
from tests.harnesses.scripted_model import Call


class OpenCode(Driver):
    name, program = "opencode", "opencode"

    def configure(self):
        switched_off = ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        self.env |= {f"OPENCODE_DISABLE_{feature}": "1" for feature in switched_off}
        self.env["PWD"] = str(self.project)
        # Or it would wait for npm to fetch its library for plugins, which ours does not use.
        library = {"dependencies": {"@opencode-ai/plugin": "*"}}
        for folder in (self.home / ".config/opencode", self.project / ".opencode"):
            (folder / "node_modules").mkdir(parents=True)
            write(folder / "package.json", library)
            write(folder / "package-lock.json", {"packages": {"": library}})
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": KEY},
            "models": {"scripted": {"limit": {"context": 200_000, "output": 8_000}}},
        }
        settings = {"provider": {"scripted": provider}, "model": "scripted/scripted", "snapshot": False}
        settings["compaction"] = {"tail_turns": 0}
        write(self.home / ".config/opencode/opencode.json", settings)

    def send(self, prompt, resume):
        # An argument with spaces would reach the model in quotes.
        self.run("opencode", "run", *(["-c"] if resume else []), *prompt.split())

    def compact(self, summary):
        """It compacts at once and goes on by itself, for as long as the context is reported full."""

        def reporting(tokens):
            self.model.reported_tokens = tokens
            return "Filler. " * 400

        self.model.summary = summary
        self.turn("ok", lambda: reporting(950_000), lambda: reporting(100), resume=True)

    def tool(self, name, **arguments):
        return Call(f"hardwon_{name}", arguments)

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def read(self, path):
        return Call("read", {"filePath": str(self.project / path)})

    def create(self, path):
        return Call("write", {"filePath": str(self.project / path), "content": "new\n"})

    def delegate(self, task):
        return Call("task", {"description": "Look", "prompt": task, "subagent_type": "general"})
