"""What a harness imports or runs. Nothing here raises, blocks a prompt or exits with an error."""

import json
import os
import sys
from collections.abc import Iterable

#: Seconds to wait for any one lock.
_WAIT = 0.25


def recall(
    prompt: str, cwd: str | os.PathLike[str] = ".", session: str | None = None, files: Iterable[str] = ()
) -> str:
    """The text to hand the agent for this prompt; "" means say nothing."""
    try:
        from hardwon.db.workspace import Workspace
        from hardwon.model.record import Actor
        from hardwon.project.home import default_home
        from hardwon.project.places import Places
        from hardwon.recall import engine

        home = default_home()
        workspace = Workspace(
            home, Places(home).project_at(cwd), actor=Actor("agent", session or ""), wait=_WAIT
        )
        try:
            return engine.recall(workspace, prompt, files, (), session).text
        finally:
            workspace.close()
    except Exception as error:
        from hardwon.project import faults

        faults.note("hook", error)
        return ""


def main() -> None:
    event = json.loads(sys.stdin.buffer.read())
    if text := recall(event["prompt"], event["cwd"], event.get("session_id")):
        print(
            json.dumps(
                {"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": text}}
            )
        )
