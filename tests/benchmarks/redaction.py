"""Redaction in both directions, and its speed.

    python -m tests.benchmarks.redaction [--show] [PATH...]

Each PATH is ordinary text: a file, or a folder of them. Each string of a `.jsonl` or `.jsonl.gz` file is a text,
and any other file is one. `--show` prints each miss and each alteration, which a reader then has to judge.
"""

import gzip
import json
import sys
import time
from collections import Counter
from pathlib import Path

from hardwon.recall.excerpts import bounded
from hardwon.text.redaction import find_secrets, map_strings, redact
from tests.support.made_up_secrets import FORMS, examples, leaks

_TEXT_FILES = (
    ".py",
    ".md",
    ".rst",
    ".txt",
    ".js",
    ".ts",
    ".go",
    ".rs",
    ".yml",
    ".yaml",
    ".toml",
    ".sh",
    ".conf",
)
#: Each is timed in many repeats.
ADVERSARIAL = (
    *(
        "a",
        "key",
        "key ",
        "token=",
        "password: ",
        "password is ",
        'password="',
        "pass.",
        "--password ",
        "密码",
    ),
    *(
        "://",
        "://a:",
        "://a:b@",
        "a:@tcp(",
        "sk-",
        "eyJ",
        "eyJaaaaaaaaaaaaaaaaaaaa.",
        "sk-Zq8vT3mXw9Lp4Rk7Yb2N ",
    ),
    *(
        "mysql -",
        "curl -u ",
        "docker login -u a ",
        " -u a -p ",
        "echo a|sudo -S ",
        "htpasswd -b ",
        "cookie: a=",
        "login 0a1b2c3d4e5f60718293a4b5c in ",
        "key Summer2024 ",
        "a,token\n",
    ),
    *(
        "\\n",
        "\\",
        "\x1b[1m",
        "-----BEGIN PRIVATE " + "KEY-----",
        "-----BEGIN PRIVATE " + "KEY-----\nComment: ",
    ),
)


def caught(name, show):
    tried, missed = 0, Counter()
    for template, secret, text in examples(name, 100, seed=1):
        tried += 1
        if leaks(secret, redacted := redact(text)) and not leaks(secret, text.replace(secret, "")):
            missed[template] += 1
            if show and missed[template] <= 2:
                print(f"  {secret!r} in {redacted!r}")
    print(f"{name} forms: {1 - missed.total() / tried:.2%} of {tried:,} secrets caught")
    if show:
        print(*(f"  {count} {template!r}" for template, count in missed.most_common(15)), sep="\n")


def texts(path):
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.name.endswith((".jsonl", ".jsonl.gz")):
            found = []
            with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8") as lines:
                map_strings(list(map(json.loads, lines)), lambda _, text, found=found: found.append(text))
            yield from found
        elif file.suffix in _TEXT_FILES and file.is_file():
            yield file.read_text("utf-8", "replace")


def altered(path, show):
    count = size = changed = 0
    seen = set()
    for text in texts(path):
        secrets = find_secrets(text)
        count, size, changed = count + 1, size + len(text), changed + bool(secrets)
        for start, end, _ in secrets:
            if show and text[start:end] not in seen:
                print(
                    f"  {text[max(start - 50, 0) : start] + '⟦' + text[start:end][:70] + '⟧' + text[end : end + 12]!r}"
                )
            seen.add(text[start:end])
    print(
        f"{path}: {changed} of {count:,} texts altered, {len(seen)} different values, in {size / 1e6:.1f} MB"
    )


def seconds(text):
    start = time.process_time()
    redact(text)
    return time.process_time() - start


def speed():
    """The slowest at a tenth of a megabyte are timed at a whole one."""
    times = {piece: seconds(piece * (100_000 // len(piece))) for piece in ADVERSARIAL}
    for piece in sorted(times, key=times.get, reverse=True)[:3]:
        whole = seconds(piece * (1_000_000 // len(piece)))
        print(f"{piece!r} repeated: {times[piece]:.2f} s for 100 KB, {whole:.2f} s for 1 MB")
        start = time.process_time()
        bounded(piece * (4_000_000 // len(piece)))
        print(f"  as a prompt of 4 MB: {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    show, paths = "--show" in sys.argv, [Path(path) for path in sys.argv[1:] if path != "--show"]
    for path in paths:
        altered(path, show)
    if not paths:
        for forms in sorted(FORMS.glob("*.tsv")):
            caught(forms.stem, show)
        speed()
