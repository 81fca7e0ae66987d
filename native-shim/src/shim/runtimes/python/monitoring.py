"""Counts places from Python 3.12 on, which can report events in chosen functions at no cost to the others."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any, Optional

    from named_places import Place

monitoring: "Any" = getattr(sys, "monitoring")
events = monitoring.events
# The others are meant for debuggers, coverage, profilers and optimisers.
UNASSIGNED_TOOLS = (4, 3)
IS_FUNCTION = 1


def arrivals(code: "Any", line: int) -> "set[int]":
    """Where execution comes to the line. A longer statement also returns to its first line, which is no arrival."""
    from opcode import opmap

    found = set()
    first = None
    bytecode = code.co_code
    for index, position in enumerate(code.co_positions()):
        operation = bytecode[2 * index]
        if position[0] != line or operation in (opmap["CACHE"], opmap["RESUME"]):
            continue
        first = first or (operation, position)
        # The compiler copies a loop's test and a finally block. An instruction may have a prefix.
        if (operation, position) == first or operation == opmap["FOR_ITER"]:
            found.add(2 * index)
            if index and bytecode[2 * index - 2] == opmap["EXTENDED_ARG"]:
                found.add(2 * index - 2)
    return found


class Watched:
    def __init__(self, code: "CodeType", calls: "list[Place]", lines: "list[tuple[Place, set[int]]]") -> None:
        self.code = code  # so that its id stays its own
        self.calls = calls
        self.lines = lines


class Monitoring:
    def __init__(self, places: "list[Place]", is_running: bool) -> None:
        self.places = places
        self.watched: dict[int, Watched] = {}
        self.tool = next((tool for tool in UNASSIGNED_TOOLS if monitoring.get_tool(tool) is None), None)
        if self.tool is None:
            for place in places:
                place.note_problem("other tools have taken the free identifiers of sys.monitoring.")
            return
        if any(place.line for place in places):
            import opcode  # noqa: F401  Now, since an import in the middle of another could deadlock.
        monitoring.use_tool_id(self.tool, "rocprof-sys-causal")
        callbacks = {
            events.PY_START: self.on_start,
            events.PY_RESUME: self.on_resume,
            events.LINE: self.on_line,
            events.PY_RETURN: self.on_end,
            events.PY_UNWIND: self.on_end,
        }
        for event, callback in callbacks.items():
            monitoring.register_callback(self.tool, event, callback)
        # Each function reports its first start, and is then left alone unless it holds a place.
        wanted = events.PY_START | (events.PY_UNWIND if any(place.times_calls for place in places) else 0)
        if is_running:
            monitoring.restart_events()
            self.watch_running_code()
        monitoring.set_events(self.tool, wanted | (events.PY_RESUME if is_running else 0))

    def watch_running_code(self) -> None:
        frame: "Optional[FrameType]"
        for frame in sys._current_frames().values():
            while frame is not None:
                self.watch(frame.f_code)
                frame = frame.f_back

    def watch(self, code: "Any") -> "Optional[Watched]":
        if id(code) in self.watched or self.tool is None:
            return self.watched.get(id(code))
        file, name = code.co_filename, code.co_name
        calls, lines = [], []
        for place in self.places:
            if place.last_name == name and code.co_flags & IS_FUNCTION and place.names(file, code.co_qualname):
                calls.append(place)
            # A lambda or a generator expression is part of the statement around it.
            elif place.is_in(file) and (name == "<module>" or not name.startswith("<")):
                offsets = arrivals(code, place.line)
                if offsets:
                    lines.append((place, offsets))
        if not calls and not lines:
            if not self.places[0].is_wanted():
                self.stop()
            return None
        for place in calls + [place for place, _ in lines]:
            place.note_found()
        is_timed = any(place.times_calls for place in calls)
        watched = self.watched[id(code)] = Watched(code, calls, lines)
        monitoring.set_local_events(self.tool, code, (events.LINE if lines else 0) | (events.PY_RETURN * is_timed))
        return watched

    def on_start(self, code: "CodeType", offset: int) -> object:
        watched = self.watched.get(id(code)) or self.watch(code)
        if watched is None or not watched.calls:
            return monitoring.DISABLE
        for place in watched.calls:
            if not place.enter(sys._getframe(1)):
                self.stop()
        return None

    def on_resume(self, code: "CodeType", offset: int) -> object:
        self.watch(code)
        return monitoring.DISABLE

    def on_line(self, code: "CodeType", line: int) -> object:
        frame = sys._getframe(1)
        watched = self.watched.get(id(code))
        result = monitoring.DISABLE
        for place, offsets in watched.lines if watched else ():
            if frame.f_lasti in offsets:
                result = None
                if not place.enter(frame):
                    self.stop()
        return result

    def on_end(self, code: "CodeType", offset: int, outcome: object) -> None:
        watched = self.watched.get(id(code))
        for place in watched.calls if watched else ():
            place.leave(sys._getframe(1))

    def stop(self) -> None:
        tool, self.tool = self.tool, None
        if tool is None:
            return
        monitoring.set_events(tool, 0)
        while self.watched:
            monitoring.set_local_events(tool, self.watched.popitem()[1].code, 0)
        monitoring.free_tool_id(tool)
