"""Settings as version 0.1.0 wrote them."""

import json

FIELDS = ("hook_event_name", "session_id", "cwd")
TOOL_HOOK = {"type": "mcp_tool", "server": "hardwon", "tool": "harness_event", "timeout": 30}
TOOL_HOOK["input"] = {name: f"${{{name}}}" for name in FIELDS}


def use_tool_hooks(path):
    """Turn our hooks in this file into hooks of the type `mcp_tool`."""
    settings = json.loads(path.read_text())
    for groups in settings["hooks"].values():
        for group in groups:
            group["hooks"] = [
                TOOL_HOOK if "/hardwon-hook" in hook["command"] else hook for hook in group["hooks"]
            ]
    path.write_text(json.dumps(settings, indent=2))
