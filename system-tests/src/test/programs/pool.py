"""Works in a pool of processes, and marks progress through ctypes, until a file named "stop" appears."""

import ctypes
import multiprocessing
import os


def sum_of_squares(count):
    total = 0
    for number in range(count):
        total += number * number
    return total


if __name__ == "__main__":
    find = ctypes.CDLL(None)._coz_get_counter
    find.restype = ctypes.POINTER(ctypes.c_size_t)
    visits = find(1, b"batch")
    with multiprocessing.Pool(2) as pool:
        while not os.path.exists("stop"):
            assert pool.map(sum_of_squares, [30000, 30000]) == [29999 * 30000 * 59999 // 6] * 2
            visits[0] += 1
    print("the sums agree")
