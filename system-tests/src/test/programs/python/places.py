"""Passes each place of shop.orders a known number of times, also in a forked and a spawned worker."""

import asyncio
import contextlib
import marshal
import multiprocessing

from shop import orders


async def fetch_together():
    await asyncio.gather(*(orders.fetch() for _ in range(5)))


def outer():
    def inner():
        pass

    inner()


if __name__ == "__main__":
    for _ in range(20):
        assert orders.handle(3) == 9  # in the script
        orders.descend(4)
        outer()
        with contextlib.suppress(KeyError):
            orders.refuse()
    asyncio.run(fetch_together())
    for method in "fork", "spawn":
        worker = multiprocessing.get_context(method).Process(target=orders.descend, args=(2,))
        worker.start()
        worker.join()
    assert orders.Till.add.__doc__ == "It keeps its docstring."
    assert marshal.loads(marshal.dumps(orders.handle.__code__)).co_name == "handle"
    print("unharmed")
