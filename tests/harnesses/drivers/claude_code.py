from tests.harnesses.drivers.base import KEY, Driver, write
from tests.harnesses.scripted_model import Call


class ClaudeCode(Driver):
    name, program, has_deny_rules = "claude-code", "claude", True

    def configure(self):
        self.env |= {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": KEY}
        self.env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
        permissions = {"defaultMode": "default", "allow": ["Read", "Write", "Bash(sh:*)", "EnterWorktree"]}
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

    def create(self, path):
        return Call("Write", {"file_path": str(self.project / path), "content": "new\n"})


class OlderClaudeCode(ClaudeCode):
    folder = "older"


class OldestClaudeCode(ClaudeCode):
    folder = "oldest"
