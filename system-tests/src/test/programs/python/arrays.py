"""Spends its time in NumPy, until a file named "stop" appears."""

import os

import numpy

values = numpy.random.default_rng(1).random(100_000)
while not os.path.exists("stop"):
    numpy.sort(values)  # sorts
