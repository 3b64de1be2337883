"""Puts transcripts where each harness keeps them, under the user's home."""

import json
import re
from hashlib import sha256
from pathlib import Path

from hardwon.history.transcripts import zstd

SAMPLES = Path(__file__).parents[1] / "data" / "transcripts"
PROMPT = "The cart test fails. Find out why and fix it."
IDS = {
    "claude-code": "697c3d36-0a81-4a9d-8f20-275c680ebd15",
    "codex": "01a2d640-c829-7df0-b5bc-5701d90fe418",
    "gemini": "235a8fa8-0049-4b88-90e5-e580b9573c65",
    "dsh": "session-c236a2f010424f6e8dd6bf0822ad7912",
}


def sample(harness, cwd, session="s1", prompt=PROMPT):
    """The lines of a harness's sample, as if it had run in another folder."""
    text = (SAMPLES / f"{harness}.jsonl").read_text("utf-8").replace(IDS[harness], session)
    for old, new in (("/home/dev/shop", str(cwd)), (PROMPT, prompt)):
        text = text.replace(old, json.dumps(new)[1:-1])
    return text.rstrip("\n").split("\n")


def place(harness, cwd, session="s1", lines=None, **changes):
    """Write a transcript, by default the sample. A line is text or a JSON value."""
    lines = sample(harness, cwd, session, **changes) if lines is None else lines
    data = [f"{line if isinstance(line, str) else json.dumps(line)}\n".encode() for line in lines]
    dashed = re.sub(r"[^A-Za-z0-9]", "-", str(cwd))
    path = (
        Path.home()
        / {
            "claude-code": f".claude/projects/{dashed}/{session}.jsonl",
            "codex": f".codex/sessions/2027/01/02/rollout-2027-01-02T11-54-59-{session}.jsonl",
            "gemini": f".gemini/tmp/{sha256(bytes(cwd)).hexdigest()}/chats/session-2027-01-02T11-39-{session}.jsonl",
            "dsh": f".dsh/sessions/-{dashed}--/{session}/session.v4.jsonl.zstd",
        }[harness]
    )
    if harness == "dsh":
        data = [zstd.compress(b"".join(data[start : start + 8])) for start in range(0, len(data), 8)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(data))
    return path
