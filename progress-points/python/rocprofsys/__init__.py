"""Progress points for rocprof-sys-causal. Without the profiler they do nothing."""

from . import user
from .user import progress

__all__ = ["finalize", "initialize", "is_finalized", "is_initialized", "progress", "user"]

_initialized = False
_finalized = False


def initialize(command: object = None) -> None:
    """Accepted for existing scripts: the launcher starts the profiler before Python runs."""
    global _initialized
    _initialized = True


def finalize() -> None:
    """Accepted for existing scripts: every experiment is saved as soon as it ends."""
    global _finalized
    _finalized = True


def is_initialized() -> bool:
    """Whether initialize() was called."""
    return _initialized


def is_finalized() -> bool:
    """Whether finalize() was called."""
    return _finalized
