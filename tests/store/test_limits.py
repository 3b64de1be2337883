"""Input far past each limit is dealt with under a cap on memory and on processor time."""

import subprocess
import sys

import pytest

PRELUDE = """
import resource
from hardwon import HardwonError, Memory, hook
resource.setrlimit(resource.RLIMIT_DATA, (600_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20,) * 2)
memory = Memory.open(".")
note = memory.remember("The walrus migration corrupts invoices")
huge = "token = x; " * 5_000_000
try:
    print({})
except HardwonError as refusal:
    print(refusal)
assert memory.get_many(memory.browse()) == [note]
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs resource limits")
@pytest.mark.parametrize(
    ("call", "printed"),
    [
        ("memory.remember(huge)", "limit is 20,000"),
        ("memory.record('p', 'fact', symptoms=['x' * 19_000] * 1_000_000)", "256 KB"),
        ("memory.remember('t', tags=[''] * 10_000_000)", "256 KB"),
        ("memory.correct(note.id, 'invalidated', huge)", "limit is 20,000"),
        ("memory.get(huge)", "No record"),
        ("memory.recall('the walrus migration corrupts invoices\\n' + huge).text", "corrupts invoices"),
        ("len(memory.search('walrus migration\\n' + huge))", "1"),
        ("repr(hook.recall('hello', files=[huge] * 1000))", "''"),
    ],
)
def test_huge_input(shop, call, printed):
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE.format(call)], cwd=shop, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-2000:]
    assert printed in done.stdout
