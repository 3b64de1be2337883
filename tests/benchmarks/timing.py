"""Timers and the row format that the benchmarks share."""

import argparse
import statistics
import subprocess
import time

SIZES = (100, 1_000, 10_000, 100_000)


def sizes(default=SIZES):
    """The store sizes named on the command line."""
    parser = argparse.ArgumentParser()
    parser.add_argument("sizes", nargs="*", type=int, default=default)
    return parser.parse_args().sizes


def each(call, inputs):
    """Wall milliseconds of `call(input)` for each input."""
    times = []
    for given in inputs:
        began = time.perf_counter()
        call(given)
        times.append((time.perf_counter() - began) * 1000)
    return times


def once(call):
    return each(lambda _: call(), [None])[0]


def process(command, stdins=("",) * 15, **options):
    """Wall milliseconds of a new process for each standard input."""
    return each(
        lambda stdin: subprocess.run(
            command, input=stdin.encode(), capture_output=True, check=True, **options
        ),
        stdins,
    )


def row(name, size, times, note=""):
    """Print one line: the median and the 95th percentile of a list, or a single time."""
    times = sorted(times) if isinstance(times, list) else [times]
    tail = f"p95 {times[int(len(times) * 0.95)]:9.2f}" if len(times) > 1 else " " * 13
    print(f"{name:44} {size:>9,} {statistics.median(times):10.2f} ms  {tail}  {note}", flush=True)
