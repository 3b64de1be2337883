"""The one way that text reaches a language model: redacted, bounded in time, and only if configured."""

import json
import os
import threading
from typing import Any

from hardwon.errors import HardwonError
from hardwon.model.settings import Settings
from hardwon.text.redaction import redact
from hardwon.text.safe import one_line, shorten, well_formed

_MOST_CHARACTERS = 24_000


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
    """The JSON object in the answer. Models wrap it in code fences, prose or their thinking."""
    answer = ask(settings, instructions, text, timeout=timeout, max_tokens=max_tokens)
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
    response = httpx2.post(
        f"{settings.llm_url.rstrip('/')}/chat/completions",
        headers={"Authorization": f"Bearer {key}"} if key else {},
        json={
            "model": settings.llm_model,
            "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": text}],
            "max_tokens": max_tokens,
        },
        timeout=seconds,
        follow_redirects=True,
    )
    if response.is_error:
        raise HardwonError(f"status {response.status_code}: {response.text[:2000]}")
    try:
        return str(response.json()["choices"][0]["message"]["content"] or "")
    except (ValueError, LookupError, TypeError) as error:
        raise HardwonError("its answer is not a chat completion") from error
