"""Each real harness, with the settings a user would already have, pointed at the scripted model."""

from tests.harnesses.drivers.claude_code import ClaudeCode, OlderClaudeCode, OldestClaudeCode
from tests.harnesses.drivers.codex import Codex, OlderCodex
from tests.harnesses.drivers.copilot import Copilot, CopilotWithClaudesHooks
from tests.harnesses.drivers.dsh import Dsh
from tests.harnesses.drivers.gemini import Gemini
from tests.harnesses.drivers.opencode import OpenCode
from tests.harnesses.drivers.pi import Pi
from tests.harnesses.drivers.qwen import Qwen

DRIVERS = {driver.name: driver for driver in (Dsh, ClaudeCode, Codex, Gemini, OpenCode, Copilot, Pi, Qwen)}
#: Other programs that read the same settings.
READERS = {
    "claude-code 2.1.110": OlderClaudeCode,
    "claude-code 2.0.30": OldestClaudeCode,
    "codex 0.140": OlderCodex,
    "copilot with claude's hooks": CopilotWithClaudesHooks,
}
