"""The places that the user has named, what Python code they mean, and what passing one does.

This runs inside the user's program, often before its interpreter is ready, so it imports only what is built in.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Callable, Optional

# The actions of points.c, and the kinds of places_layout.h.
ASK, VISIT, BEGIN, END, START, FINISH, FOUND, FAIL = range(8)
ACTION_OF_KIND = (VISIT, BEGIN, END, START)
SUSPENDS = 0x20 | 0x80 | 0x200  # a generator, a coroutine, or both
LIBRARY_FOLDERS = (
    "/site-packages/",
    "/dist-packages/",
    "/python%d.%d/" % sys.version_info[:2],
    "/python%d.%dt/" % sys.version_info[:2],
)


class Place:
    def __init__(
        self, act: "Callable[..., int]", connection: int, index: int, kind: int, text: str, point: str
    ) -> None:
        self.act = act
        self.connection = connection
        self.index = index
        self.action = ACTION_OF_KIND[kind]
        self.times_calls = self.action == START
        self.key = "%d %s %s" % (kind, text, point)
        self.text = text
        file, _, line = text.rpartition(":")
        self.line = int(line) if file and line.isdecimal() else 0
        self.file = "/" + file.removeprefix("./").lstrip("/")
        self.last_name = text.rpartition(".")[2]
        self.tokens: dict[int, int] = {}

    def is_in(self, file: str) -> bool:
        return self.line > 0 and ("/" + file).endswith(self.file)

    def names(self, file: str, qualified_name: str) -> bool:
        """A name alone means the user's own function, since libraries have many a run and handle."""
        if "." not in self.text and (file.startswith("<") or any(folder in file for folder in LIBRARY_FOLDERS)):
            return False
        module = file.removeprefix("<frozen ").removesuffix(">").removesuffix(".py").removesuffix("/__init__")
        modules = [module.replace("/", ".")]
        if file == getattr(sys.modules.get("__main__"), "__file__", None):
            modules.append("__main__")
        name = qualified_name.replace(".<locals>", "")
        return any(("." + each + "." + name).endswith("." + self.text) for each in modules)

    def note_found(self) -> None:
        self.act(self.connection, FOUND, self.index)

    def note_problem(self, problem: str) -> None:
        self.act(self.connection, FAIL, self.index, 0, ascii(problem)[1:-1])

    def is_wanted(self) -> bool:
        return self.act(self.connection, ASK, self.index) != 0

    def enter(self, frame: "FrameType") -> bool:
        """Passes the line, or starts the call. False once the profiler has gone."""
        if not self.times_calls:
            return self.act(self.connection, self.action, self.index) != 0
        if self.tokens and self.is_recursion(frame):
            return True
        token = self.tokens[id(frame)] = self.act(self.connection, START, self.index)
        return token != 0

    def leave(self, frame: "FrameType") -> None:
        token = self.tokens.pop(id(frame), 0)
        if token:
            self.act(self.connection, FINISH, self.index, token)

    def is_recursion(self, frame: "FrameType") -> bool:
        caller: "Optional[FrameType]" = None if frame.f_code.co_flags & SUSPENDS else frame.f_back
        while caller is not None and caller.f_code is not frame.f_code:
            caller = caller.f_back
        return caller is not None


def start(
    act: "Callable[..., int]",
    connection: int,
    listed: "list[tuple[int, bytes, bytes]]",
    method: "Callable[[list[Place], bool], object]",
    is_running: int,
) -> object:
    places = [
        Place(act, connection, index, kind, text.decode(errors="replace"), point.decode(errors="replace"))
        for index, (kind, text, point) in enumerate(listed)
    ]
    return method(places, bool(is_running))
