"""The telling parts of a long prompt, such as a pasted log or stack trace."""

import re
import time
from collections import Counter

from hardwon.text.redaction import Secret, find_secrets, marked, redact
from hardwon.text.sentences import sentences as split_sentences

PROMPT_CHARS = 4000
#: Of a longer prompt, only this much of the start and of the end is read.
_READ_CHARS = 2_000_000
#: Less is read, down to this, of a prompt so full of credentials' names that redacting it would take too long.
_LEAST_READ_CHARS, _REDACTING_SECONDS = 32_000, 0.5
_SAMPLES, _SAMPLE_CHARS = 32, 250
_EDGE_CHARS = 1200
_LINE_CHARS = 300
#: A prompt with this many lines, or this long, holds something pasted.
_PASTED_LINES, _PASTED_CHARS = 6, 2000
_SENTENCES, _SHORTEST_SENTENCE = 12, 12
_ALARMS = 3
_ALARM = (
    r"Error(?: \[\w+\])?:|Exception:|ERROR|FATAL|FAILED|CRITICAL|ERR!|\b(?:error|fatal|panic)(?:\[\w+\])?:"
)
# A frame, or an error's name with no message, fits any number of problems.
_MUTE = r"at \S+(?:\(|$)|Traceback |[!-~]+$"
_TIME_STAMP = r"^(?:[\[(]?\d\S*\s+)+"
# Lines of a log differ in their numbers and hashes. Without those, its routine lines are copies.
_NUMBERS = b"0123456789abcdef"


def bounded(prompt: str) -> str:
    """About `PROMPT_CHARS` of a prompt: its start, its end, and the lines between that stand out."""
    if len(prompt) <= PROMPT_CHARS:
        return prompt
    # Before the cuts, which could leave a part of a secret that no longer looks like it.
    text = _redacted(prompt)
    if len(text) <= PROMPT_CHARS:
        return text
    start = text.rfind("\n", _EDGE_CHARS // 2, _EDGE_CHARS) + 1 or _EDGE_CHARS
    end = text.find("\n", -_EDGE_CHARS, -_EDGE_CHARS // 2) + 1 or len(text) - _EDGE_CHARS
    room = PROMPT_CHARS - 2 * _EDGE_CHARS
    middle = "\n".join(_standing_out(_lines(text[start:end]))[:50])[:room]
    return "\n".join((text[:start].rstrip(), middle, text[end:]))


def _redacted(prompt: str) -> str:
    """The whole prompt, or as much of its start and its end as can be read in time."""
    read = _READ_CHARS
    head, tail = _ends(prompt, read)
    while read > _LEAST_READ_CHARS and _is_slow_to_redact(head + tail):
        head, tail = _ends(prompt, read := read // 4)
    if not tail:
        return redact(head)
    # They are read as one, so that a table's rows keep their headings. What lies near the seam may be cut short.
    secrets, start, end = find_secrets(head + tail), len(head) - PROMPT_CHARS, len(head) + 2 * PROMPT_CHARS
    before, after = [one for one in secrets if one.end < start], [one for one in secrets if one.start > end]
    for secret in secrets[len(before) : len(secrets) - len(after)]:
        start, end = min(start, secret.start), max(end, secret.end)
    return marked(head + tail, [*before, Secret(start, end, "seam"), *after])


def _ends(text: str, chars: int) -> tuple[str, str]:
    """About so much of its start and of its end, in whole lines if they are short. A short text is all start."""
    if len(text) <= 2 * chars:
        return text, ""
    cuts = (chars, len(text) - chars)
    first, second = (text.find("\n", at, at + PROMPT_CHARS) + 1 or at for at in cuts)
    return text[:first], text[max(first, second) :]


def _is_slow_to_redact(text: str) -> bool:
    """Judged by samples from all over it. The first round may only have been slow to load the patterns."""
    if len(text) <= 2 * _LEAST_READ_CHARS:
        return False
    stride = len(text) // _SAMPLES
    for offset in (0, stride // 2):
        sample = "\n".join(text[at : at + _SAMPLE_CHARS] for at in range(offset, len(text), stride))
        began = time.thread_time()
        redact(sample)
        if (time.thread_time() - began) * len(text) / len(sample) < _REDACTING_SECONDS:
            return False
    return True


def passages(prompt: str) -> list[str]:
    """Lines that are scored by themselves too, since the rest of a paste would drown them.

    They are its errors, and its first and last line, where people put their question.
    """
    if prompt.count("\n") + 1 < _PASTED_LINES and len(prompt) < _PASTED_CHARS:
        return []
    lines = _lines(prompt)
    unusual = _standing_out(lines)
    chosen = [line for line in unusual[:20] if re.search(_ALARM, line) and not re.match(_MUTE, line)][
        :_ALARMS
    ]
    counts = Counter(map(_shape, lines))
    if len(counts) < len(lines) / 2:  # Among routine lines, any odd one is news.
        chosen += [line for line in unusual[: _ALARMS + 2] if counts[_shape(line)] == 1]
    if chosen:
        chosen += [line for line in (lines[0], lines[-1]) if counts[_shape(line)] == 1]
    return list(dict.fromkeys(re.sub(_TIME_STAMP, "", line) for line in chosen if not re.match(_MUTE, line)))


def sentences(prompt: str) -> list[str]:
    """The sentences of a prompt that has a few. People wrap a problem in chat, or list it among others."""
    if set(prompt.rstrip(".!?")).isdisjoint(".!?。！？\n\\"):  # It saves compiling a pattern.
        return []
    found = [part for part in _split(prompt) if len(part) >= _SHORTEST_SENTENCE]
    return found if 1 < len(found) <= _SENTENCES else []


def _split(text: str) -> list[str]:
    """Text pasted from JSON has its line breaks spelled out."""
    return split_sentences(text.replace("\\n", "\n"))


def _lines(text: str) -> list[str]:
    """A very long line counts as its sentences."""
    found: list[str] = []
    for line in text.splitlines():
        found += [line] if len(line) <= _LINE_CHARS else _split(line)
    return [stripped[:_LINE_CHARS] for line in found if (stripped := line.strip())]


def _standing_out(lines: list[str]) -> list[str]:
    """One line of each shape: errors first, then the rarest, then the earliest."""
    shapes = list(map(_shape, lines))
    counts, examples = Counter(shapes), dict(zip(shapes, lines, strict=True))
    alarm = re.compile(_ALARM).search
    return [examples[s] for s in sorted(counts, key=lambda s: (not alarm(examples[s]), counts[s]))]


def _shape(line: str) -> bytes:
    return line.encode(errors="replace").translate(None, _NUMBERS)
