"""Throughput points (progress) and latency points (regions)."""

import functools
import inspect
import sys
from typing import Any, Callable, Optional, TypeVar, cast

from ._runtime import RUNTIME

__all__ = [
    "Region",
    "finish",
    "pop_region",
    "progress",
    "push_region",
    "region",
    "start",
    "start_thread_trace",
    "start_trace",
    "stop_thread_trace",
    "stop_trace",
]

_Result = TypeVar("_Result")
_Function = TypeVar("_Function", bound=Callable[..., Any])


def _label(name: str) -> bytes:
    return name.encode("utf-8", "backslashreplace")


def progress(name: Optional[str] = None) -> None:
    """Counts one visit to a throughput point, which by default is named after the calling line."""
    if RUNTIME is not None:
        if name is None:
            caller = sys._getframe(1)
            name = f"{caller.f_code.co_filename}:{caller.f_lineno}"
        RUNTIME.progress(_label(name))


def push_region(name: str) -> None:
    """Opens a request at a latency point."""
    if RUNTIME is not None:
        RUNTIME.begin(_label(name))


def pop_region(name: str) -> None:
    """Closes the latest open request with this name, if there is one."""
    if RUNTIME is not None:
        RUNTIME.end(_label(name))


def start(name: str) -> int:
    """Starts a request at a latency point, and returns the token that finishes it."""
    return 0 if RUNTIME is None else int(RUNTIME.start(_label(name)))


def finish(name: str, token: int) -> None:
    """Finishes that request, in any task, thread or profiled process of this host."""
    if RUNTIME is not None:
        RUNTIME.finish(_label(name), token)


class Region:
    """A latency point as a context manager or a decorator. Threads may share one."""

    def __init__(self, name: str) -> None:
        self._name = name

    def start(self) -> None:
        push_region(self._name)

    def stop(self) -> None:
        pop_region(self._name)

    def runcall(self, function: Callable[..., _Result], *args: Any, **kwargs: Any) -> _Result:
        with self:
            return function(*args, **kwargs)

    def __enter__(self) -> "Region":
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def __call__(self, function: _Function) -> _Function:
        def timed(*args: Any, **kwargs: Any) -> Any:
            with self:
                return function(*args, **kwargs)

        async def timed_until_done(*args: Any, **kwargs: Any) -> Any:
            with self:
                return await function(*args, **kwargs)

        wrapper = timed_until_done if inspect.iscoroutinefunction(function) else timed
        return cast(_Function, functools.wraps(function)(wrapper))


region = Region


def start_trace() -> None:
    """Accepted for existing scripts: it gates tracing, and leaves experiments as they are."""


stop_trace = start_thread_trace = stop_thread_trace = start_trace
