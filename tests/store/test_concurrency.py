import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from hardwon import Memory, hook


def together(shop, code, count):
    prelude = "import sys; from hardwon import Memory; memory = Memory.open('.'); me = sys.argv[1]\n"
    processes = [
        subprocess.Popen([sys.executable, "-c", prelude + code, str(n)], cwd=shop) for n in range(count)
    ]
    assert [process.wait(120) for process in processes] == [0] * count


def test_four_processes_editing_forty_times_end_at_revision_161(memory, shop):
    note = memory.remember("shared")
    together(shop, f"for n in range(40): memory.edit({note.id!r}, tags=[f'{{me}}-{{n}}'])", 4)
    assert memory.get(note.id).revision == 161
    assert len({past.tags for past in memory.history(note.id)}) == 161


def test_processes_that_all_create_the_store_at_once_lose_nothing(shop):
    together(shop, "for n in range(20): memory.remember(f'note {me} {n}')", 4)
    with Memory.open(shop) as memory:
        assert len(memory.browse()) == len(memory.audit("created", 200)) == 80


def test_threads_share_one_memory(memory):
    with ThreadPoolExecutor(4) as pool:
        notes = list(pool.map(lambda n: memory.remember(f"the same {n % 10} text"), range(40)))
    assert sorted(record.seen for record in memory.get_many(list({note.id for note in notes}))) == [4] * 10


def test_kill_9_loses_nothing_acknowledged(shop):
    code = "import sys, pathlib; from tests.store import stress; print(stress.run(pathlib.Path(sys.argv[1]), 3, 20))"
    done = subprocess.run([sys.executable, "-c", code, shop], capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) >= 20


def test_hooks_leave_the_trails_log_unfolded_only_while_it_is_short(shop, home):
    sizes = []
    for number in range(40):
        hook.recall(f"prompt {number}", cwd=shop, session="one")
        sizes.append(sum(log.stat().st_size for log in home.rglob("audit.db-wal")))
    assert sizes[0] > 0
    assert max(sizes) < 300_000
