"""The one way that text reaches a language model: redacted, bounded in time, and only if configured."""

import json
import os
import threading
from importlib import import_module
from pathlib import Path
from typing import Any

from hardwon.errors import HardwonError
from hardwon.model.settings import Settings
from hardwon.text.redaction import redact
from hardwon.text.safe import one_line, shorten, well_formed

_MOST_CHARACTERS = 24_000
#: A reasoning model's limit counts its thinking too.
_THINKING_TOKENS = 4_000
#: An agent's program takes a while to start, on top of `llm_timeout`.
_STARTING_SECONDS = 40


def configured(settings: Settings) -> bool:
    return bool(settings.llm_url and settings.llm_model)


def ask(
    settings: Settings, instructions: str, text: str, *, timeout: float | None = None, max_tokens: int = 600
) -> str:
    """The model's answer, redacted too. Any failure is a HardwonError, within `timeout` seconds."""
    if not configured(settings):
        raise HardwonError("No language model is configured: set llm_url and llm_model.")
    seconds = settings.llm_timeout if timeout is None else timeout
    question = redact(well_formed(text))[:_MOST_CHARACTERS]
    outcome: list[str | Exception] = []

    def request() -> None:
        try:
            outcome.append(_complete(settings, redact(instructions), question, seconds, max_tokens))
        except Exception as error:
            outcome.append(error)

    # The client's timeout is for each read, and a server that trickles bytes never trips it.
    thread = threading.Thread(target=request, name="hardwon-language-model", daemon=True)
    thread.start()
    thread.join(seconds)
    if not outcome:
        raise HardwonError(f"The language model did not answer within {seconds:g} s.")
    answer = outcome[0]
    if isinstance(answer, Exception):
        key = os.environ.get(settings.llm_key_env)
        cause = str(answer).replace(key, "[redacted]") if key else str(answer)
        raise HardwonError(f"The language model failed: {shorten(one_line(redact(cause)), 200)}") from None
    return redact(well_formed(answer))


def ask_json(
    settings: Settings, instructions: str, text: str, *, timeout: float | None = None, max_tokens: int = 600
) -> dict[str, Any]:
    return json_in(ask(settings, instructions, text, timeout=timeout, max_tokens=max_tokens))


def ask_command(settings: Settings, instructions: str, text: str) -> str:
    """As `ask`, of `llm_command`. It runs in an empty folder, so that it loads nothing of the project's."""
    import shutil
    import subprocess
    import tempfile

    seconds = settings.llm_timeout + _STARTING_SECONDS
    question = f"{redact(instructions)}\n\n{redact(well_formed(text))[:_MOST_CHARACTERS]}"
    with tempfile.TemporaryDirectory(prefix="hardwon-", ignore_cleanup_errors=True) as folder:
        name, *arguments = _command_line(settings.llm_command, Path(folder))
        if not (program := shutil.which(os.path.expanduser(name))):
            raise HardwonError(f"llm_command names {name!r}, which is not on PATH.")
        try:
            done = subprocess.run(
                [os.path.abspath(program), *arguments],
                input=question,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                cwd=folder,
                timeout=seconds,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise HardwonError(f"The language model did not answer within {seconds:g} s.") from None
        except OSError as error:
            raise HardwonError(f"llm_command could not be started: {error}") from error
    if done.returncode:
        cause = one_line(redact(done.stderr.strip() or done.stdout))[-200:]
        raise HardwonError(f"llm_command exited with status {done.returncode}: {cause}")
    return redact(done.stdout)


def _command_line(setting: str, folder: Path) -> list[str]:
    """A harness's program gets the options that switch its hooks and tools off. Other commands run as written."""
    import shlex

    try:
        name, *given = [word.strip('"') for word in shlex.split(setting, posix=os.name != "nt")]
    except ValueError as error:
        raise HardwonError(f"llm_command is not a command line: {error}.") from error
    # Harnesses are plug-ins that lie above this layer.
    for harness in import_module("hardwon.agents.harnesses").every():
        if Path(name).stem in (harness.name, harness.program):
            if not (options := harness.one_shot(folder)[1:]):
                raise HardwonError(f"llm_command: {harness.title} cannot be started without its tools.")
            return [name, *options, *(word for word in given if word not in ("-p", "--print", "exec"))]
    return [name, *given]


def json_in(answer: str) -> dict[str, Any]:
    """The JSON object in an answer. Models wrap it in code fences, prose or their thinking."""
    answer = answer.rpartition("</think>")[2]
    try:
        value: dict[str, Any] = json.JSONDecoder().raw_decode(answer, answer.index("{"))[0]
    except (ValueError, RecursionError) as error:
        raise HardwonError("The language model's answer is not a JSON object.") from error
    return value


def _complete(settings: Settings, instructions: str, text: str, seconds: float, max_tokens: int) -> str:
    """A plain request. OpenAI's client would add the keys, account and headers in its OPENAI_* variables."""
    import httpx2

    key = os.environ.get(settings.llm_key_env)
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]

    def post(**limit: int) -> httpx2.Response:
        return httpx2.post(
            f"{settings.llm_url.rstrip('/')}/chat/completions",
            headers={"Authorization": f"Bearer {key}"} if key else {},
            json={"model": settings.llm_model, "messages": messages, **limit},
            timeout=seconds,
            follow_redirects=True,
        )

    # Every server knows the older name, and OpenAI's reasoning models refuse it.
    response = post(max_tokens=max_tokens)
    if response.is_client_error and "max_tokens" in response.text:
        response = post(max_completion_tokens=max_tokens + _THINKING_TOKENS)
    if response.is_error:
        raise HardwonError(f"status {response.status_code}: {response.text[:2000]}")
    try:
        return str(response.json()["choices"][0]["message"]["content"] or "")
    except (ValueError, LookupError, TypeError) as error:
        raise HardwonError("its answer is not a chat completion") from error
