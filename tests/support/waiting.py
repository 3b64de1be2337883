import time


def eventually(condition):
    """Wait for what another thread or process does. The limit only keeps a failing test from hanging."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
