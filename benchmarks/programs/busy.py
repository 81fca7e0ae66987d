"""Prints how many rounds of one kind of work it did in a second. The arguments are the kind and the seconds."""

import asyncio
import json
import socket
import sys
import threading
import time
from typing import Callable

DATA = [{"price": price, "name": str(price)} for price in range(50)]
rounds = 0


def visit() -> None:
    global rounds
    rounds += 1


def work(depth: int) -> int:
    return work(depth - 1) if depth else len(json.dumps(DATA)) + sum(each * each for each in range(500))


def compute(end: float) -> None:
    """A stack as deep as a web framework's."""
    while time.monotonic() < end:
        work(40)
        visit()


def threads(end: float) -> None:
    others = [threading.Thread(target=compute, args=(end,)) for _ in range(4)]
    for thread in others:
        thread.start()
    for thread in others:
        thread.join()


def events(end: float) -> None:
    async def talk(connection: socket.socket) -> None:
        reader, writer = await asyncio.open_connection(sock=connection)
        writer.write(b"go\n")
        while time.monotonic() < end and await reader.readline():
            writer.write(json.dumps(DATA).encode() + b"\n")
            visit()
        writer.close()

    async def converse() -> None:
        await asyncio.gather(*map(talk, socket.socketpair()), return_exceptions=True)

    asyncio.run(converse())


KINDS: dict[str, Callable[[float], None]] = {"compute": compute, "threads": threads, "events": events}
seconds = float(sys.argv[2])
KINDS[sys.argv[1]](time.monotonic() + seconds)
print(rounds / seconds)
