"""Spends its time on a few known lines, on two threads, until a file named "stop" appears."""

import json
import os
import threading
import zlib

DATA = [{"price": price} for price in range(2000)]
TEXT = json.dumps(DATA).encode()


class Café:
    @staticmethod
    def 計算(
        count,
    ):
        total = 0
        for each in range(count):
            total += each * each % 7  # its own
        return total


def squares(count):
    for each in range(count):
        yield each**2 % 7  # in a generator


def key(item):
    return -item["price"] * 3 % 1001  # called back


def generated(name):
    """Each is freed before the next is made, which then gets the same addresses."""
    exec(compile("for _ in range(20000): pass", os.path.abspath(name), "exec"), {})


def handle():
    Café.計算(20000)
    sum(squares(10000))
    sorted(DATA * 4, key=key)
    json.dumps(DATA)  # the standard library
    zlib.compress(TEXT * 3)  # a native library
    generated("first.py")
    generated("other.py")


def work():
    while not os.path.exists("stop"):
        handle()


if __name__ == "__main__":
    helper = threading.Thread(target=work)
    helper.start()
    open("ready", "w").close()
    work()
    helper.join()
    print("unharmed")
