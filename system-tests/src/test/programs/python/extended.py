"""Goes from Python through C back to Python, until a file named "stop" appears."""

import os

import extension


def callback():
    sum(range(50000))  # called back


def handle():
    extension.churn(callback)


while not os.path.exists("stop"):
    handle()
