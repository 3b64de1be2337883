import json
import subprocess

from tests.harnesses.drivers.base import KEY, Driver, write
from tests.harnesses.scripted_model import Call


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
        self.approve_hooks()
        return said

    def approve_hooks(self):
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

    def create(self, path):
        return Call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+new\n*** End Patch\n")


class OlderCodex(Codex):
    folder = "older"
