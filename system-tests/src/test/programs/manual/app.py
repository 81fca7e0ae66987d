"""The README's Python program. It works until a file named "stop" appears."""

import os


def handle():
    total = 0
    for i in range(20000):
        total += i * i
    return total


while not os.path.exists("stop"):
    handle()
