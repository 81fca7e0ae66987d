"""Functions of every kind that can be a place."""

import asyncio
import threading

LOCK = threading.Lock()


class Till:
    def add(self, price):
        """It keeps its docstring."""
        return price + 1


def handle(count):
    total = 0
    for price in range(count):  # a loop
        total += max(  # several lines
            Till().add(price),
            0,
        )
    with LOCK:  # a with
        total += sum(1 for _ in range(count))  # a generator
    return total


def descend(depth):
    return depth and descend(depth - 1)


def refuse():
    raise KeyError


async def fetch():
    await asyncio.sleep(0.01)
    await asyncio.sleep(0.01)
