"""Programs in which halving the target gains a quarter, or nothing. The arguments are a shape and the seconds."""

import concurrent.futures
import sys
import time


def target():
    sum(range(200_000))  # the target


def other():
    sum(range(200_000))


def visit():
    pass


def threads():
    """They take turns at the interpreter's lock, so each one's time counts."""
    return concurrent.futures.ThreadPoolExecutor(2), [target, other] * 4


def processes():
    """The target runs beside a job that is twice as long."""
    return concurrent.futures.ProcessPoolExecutor(2), [twice, target]


def twice():
    other()
    other()


if __name__ == "__main__":
    pool, jobs = globals()[sys.argv[1]]()
    end = time.monotonic() + float(sys.argv[2])
    with pool:
        while time.monotonic() < end:
            concurrent.futures.wait([pool.submit(job) for job in jobs])
            visit()
