"""What it costs to wait for a card, on a made-up tree."""
import contextlib
import statistics
import subprocess
import time
from collections.abc import Iterator

import readings

SECONDS = 20


def start(tree: str, options: list[str]) -> subprocess.Popen[bytes]:
    """Returns once the job has its card or waits for one. It ends when its stdin is closed."""
    job = subprocess.Popen(
        ["hwprobectl", "--root", tree, "run", "--wait", *options, "--",
         "sh", "-c", "echo started; read -r _"],
        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert job.stdout
    job.stdout.readline()
    return job


@contextlib.contextmanager
def queue(tree: str, cards: int, waiters: int) -> Iterator[list[subprocess.Popen[bytes]]]:
    """A job on each card, and behind them waiters of three sizes."""
    sizes: list[list[str]] = [[], ["--mem", "60G"], ["--count", "2"]]
    jobs = [start(tree, [] if n < cards else sizes[n % 3]) for n in range(cards + waiters)]
    try:
        yield jobs
    finally:
        for job in reversed(jobs):
            job.kill()
            job.communicate()


def waiting_share(tree: str, cards: int, waiters: int) -> float:
    """The share of a core that the waiters take together."""
    with queue(tree, cards, waiters) as jobs:
        before = [readings.cpu_seconds(job.pid) for job in jobs]
        time.sleep(SECONDS)
        return sum(map(readings.spent_since, before, (job.pid for job in jobs))) / SECONDS


def handover_seconds(tree: str, waiters: int) -> tuple[float, float]:
    """From a job's end to the next one's first output: the median and the worst."""
    jobs = [start(tree, ["index=0"]) for _ in range(waiters + 1)]
    times = []
    for job, following in zip(jobs, jobs[1:]):
        assert following.stdout
        began = time.monotonic()
        job.communicate()
        following.stdout.readline()
        times.append(time.monotonic() - began)
    jobs[-1].communicate()
    return statistics.median(times), max(times)
