"""The functions of the preloaded profiler, found in this process itself."""

import ctypes
import sys
from typing import Optional

# This kind of call keeps the interpreter's lock, so a progress point never switches threads.
_Mark = ctypes.PYFUNCTYPE(None, ctypes.c_char_p)
_Start = ctypes.PYFUNCTYPE(ctypes.c_uint64, ctypes.c_char_p)
_Finish = ctypes.PYFUNCTYPE(None, ctypes.c_char_p, ctypes.c_uint64)


class Runtime(ctypes.Structure):
    _fields_ = [("progress", _Mark), ("begin", _Mark), ("end", _Mark), ("start", _Start), ("finish", _Finish)]


def _find() -> Optional[Runtime]:
    if sys.platform != "linux":
        return None
    entry = getattr(ctypes.CDLL(None), "rocprofsys_causal_runtime_v1", None)
    if entry is None:
        return None
    entry.restype = ctypes.c_void_p
    address = entry()
    return Runtime.from_address(address) if address else None


RUNTIME = _find()
