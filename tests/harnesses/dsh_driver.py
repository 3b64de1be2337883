"""Keeps one dsh running, through its Python SDK, and plays the prompts that arrive on stdin as JSON lines."""

import json
import os
import sys

from deepseek_harness import DeepSeekHarness

with DeepSeekHarness(
    cwd=os.getcwd(),
    base_url=os.environ["DEEPSEEK_BASE_URL"],
    api_key=os.environ["DEEPSEEK_API_KEY"],
    initialize_timeout_seconds=90,
    request_timeout_seconds=90,
) as dsh:
    for line in sys.stdin:
        turn = json.loads(line)
        if not turn["resume"]:
            session = dsh.start_session()
        print(session.run(turn["prompt"]).finish_reason, flush=True)
