"""Each batch is one request, and each item a visit.

    PYTHONPATH=PREFIX/lib/python/site-packages rocprof-sys-causal -- python3 batches.py [BATCHES]
"""

import hashlib
import sys

from rocprofsys import user

ITEMS = 4


@user.region("batch")
def process_batch() -> None:
    for _ in range(ITEMS):
        hashlib.sha256(bytes(200_000)).digest()
        user.progress("item")


batches = int(sys.argv[1]) if len(sys.argv) > 1 else 5000
for _ in range(batches):
    process_batch()
print(batches, "batches")
