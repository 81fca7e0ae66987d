"""Uses each call of the Python binding."""

import asyncio
import contextlib

import rocprofsys
from rocprofsys import user

assert not rocprofsys.is_initialized()
rocprofsys.initialize("every_call.py")
user.stop_trace()
user.stop_thread_trace()
rocprofsys.progress()
user.progress("café")
user.push_region("pushed")
user.pop_region("pushed")
user.pop_region("pushed")
user.start_thread_trace()
user.start_trace()

region = user.Region("region")
region.start()
region.stop()
assert region.runcall(int, "ff", base=16) == 255
with contextlib.suppress(KeyError), region:
    raise KeyError


@user.region("awaited")
async def answer():
    await asyncio.sleep(0)
    return 42


assert asyncio.run(answer()) == 42 and answer.__name__ == "answer"
rocprofsys.finalize()
assert rocprofsys.is_initialized() and rocprofsys.is_finalized()
