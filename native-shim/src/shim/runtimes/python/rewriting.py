"""Counts places before Python 3.12, where tracing would slow every function.

A module with a place is compiled again from its source, with a call added at the place. Nothing is written to disk.
"""

import _ast
import _io  # type: ignore[import]
import _warnings
import builtins
import gc
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any, Iterator

    from named_places import Place

HOOK = "__rocprofsys_causal__"
# The code still runs where there is no hook, as in a worker that it was sent to.
CALL = "try: " + HOOK + "(%r, %r)\nexcept NameError: pass"
FUNCTIONS = (_ast.FunctionDef, _ast.AsyncFunctionDef)
LOOPS = (_ast.For, _ast.AsyncFor, _ast.While)
IGNORE_WARNINGS = ("ignore", None, Warning, None, 0)


def compile_quietly(source: "Any", file: str, flags: int = 0) -> "Any":
    """The program has had its warnings already."""
    filters: "Any" = getattr(sys.modules.get("warnings"), "filters", _warnings.filters)
    filters.insert(0, IGNORE_WARNINGS)
    try:
        return compile(source, file, "exec", flags, dont_inherit=True)
    finally:
        filters.remove(IGNORE_WARNINGS)


def nested(code: "CodeType") -> "Iterator[CodeType]":
    yield code
    for constant in code.co_consts:
        if isinstance(constant, type(code)):
            yield from nested(constant)


def children(node: "Any") -> "Iterator[Any]":
    for name in node._fields:
        value = getattr(node, name, None)
        yield from (each for each in (value if isinstance(value, list) else [value]) if isinstance(each, _ast.AST))


def statement(source: str, line: int) -> "Any":
    node = compile_quietly(source, "", _ast.PyCF_ONLY_AST).body[0]
    left = [node]
    while left:
        each = left.pop()
        each.lineno = each.end_lineno = line
        each.col_offset = each.end_col_offset = 0
        left.extend(children(each))
    return node


def must_stay_first(node: "Any") -> bool:
    if isinstance(node, _ast.Expr):
        return isinstance(node.value, _ast.Constant) and isinstance(node.value.value, str)
    return isinstance(node, _ast.ImportFrom) and node.module == "__future__"


class Editor:
    """Adds the calls to one file's syntax tree."""

    def __init__(self, file: str, places: "list[Place]") -> None:
        self.file = file
        self.places = places
        self.found: "list[Place]" = []

    def edit(self, node: "Any", prefix: str, counted: "list[Place]") -> None:
        """`counted` has the lines that an earlier statement of this function has taken."""
        is_scope = isinstance(node, (*FUNCTIONS, _ast.ClassDef))
        if is_scope:
            prefix, counted = prefix + node.name + ".", []
        for name in node._fields:
            block = getattr(node, name, None)
            if isinstance(block, list) and block and isinstance(block[0], _ast.AST):
                block[:] = [new for old in block for new in self.edited(old, prefix, counted)]
        for place in self.places if isinstance(node, FUNCTIONS) else ():
            if place.last_name == node.name and place.names(self.file, prefix[:-1]):
                self.edit_function(node, place)

    def edited(self, node: "Any", prefix: str, counted: "list[Place]") -> "list[Any]":
        if isinstance(node, _ast.expr):
            return [node]
        is_countable = isinstance(node, _ast.stmt) and not must_stay_first(node)
        here = [place for place in self.places if is_countable and place.line == node.lineno and place not in counted]
        counted += here
        self.found += here
        self.edit(node, prefix, counted)
        if isinstance(node, LOOPS):
            node.body[:0] = [statement(CALL % (place.key, True), node.lineno) for place in here]
        return [statement(CALL % (place.key, True), node.lineno) for place in here] + [node]

    def edit_function(self, node: "Any", place: "Place") -> None:
        self.found.append(place)
        first = int(must_stay_first(node.body[0]))
        if place.times_calls:
            guard = statement("try: pass\nfinally: pass", node.lineno)
            guard.body = node.body[first:] or guard.body
            guard.finalbody = [statement(CALL % (place.key, False), node.lineno)]
            node.body[first:] = [guard]
        node.body.insert(first, statement(CALL % (place.key, True), node.lineno))


class Rewriting:
    def __init__(self, places: "list[Place]", is_running: bool) -> None:
        self.places = places
        self.by_key = {place.key: place for place in places}
        self.swapped: "list[tuple[Any, CodeType]]" = []
        if is_running:
            self.rewrite_functions()

    def pass_place(self, key: str, enters: bool) -> None:
        place = self.by_key.get(key)
        if place is None:
            return
        if not enters:
            place.leave(sys._getframe(1))
        elif not place.enter(sys._getframe(1)):
            self.stop()

    def candidates(self, code: "CodeType") -> "list[Place]":
        names = {each.co_name for each in nested(code)}
        return [place for place in self.places if place.is_in(code.co_filename) or place.last_name in names]

    def recompile(self, file: str, places: "list[Place]") -> "tuple[CodeType, CodeType, list[Place]]":
        """The file's code as it is and with the calls, and the places that it holds."""
        with _io.FileIO(file) as opened:
            source = opened.read()
        tree = compile_quietly(source, file, _ast.PyCF_ONLY_AST)
        editor = Editor(file, places)
        editor.edit(tree, "", [])
        return compile_quietly(source, file), compile_quietly(tree, file), editor.found

    def take(self, found: "list[Place]") -> None:
        setattr(builtins, HOOK, self.pass_place)
        for place in found:
            place.note_found()

    def rewrite_module(self, code: "CodeType") -> "CodeType":
        """For code that is about to be executed."""
        places = self.candidates(code) if self.places and getattr(code, "co_name", "") == "<module>" else []
        if not places:
            return code
        try:
            original, rewritten, found = self.recompile(code.co_filename, places)
            if found and original != code:
                raise ValueError("it is not what its source file compiles to")
        except Exception as error:
            self.note_failure(code, places, error)
            return code
        if found:
            self.take(found)
        return rewritten if found else code

    def note_failure(self, code: "CodeType", places: "list[Place]", error: Exception) -> None:
        for place in places:
            if place.line or place.names(code.co_filename, place.last_name):
                place.note_problem("%s cannot be compiled again (%s)." % (code.co_filename, error))

    def rewrite_functions(self) -> None:
        by_file: "dict[str, list[Any]]" = {}
        for each in gc.get_objects():
            if type(each) is type(nested) and self.candidates(each.__code__):
                by_file.setdefault(each.__code__.co_filename, []).append(each)
        for file, functions in by_file.items():
            places = [place for place in self.places if place.is_in(file) or not place.line]
            try:
                original, rewritten, found = self.recompile(file, places)
            except Exception as error:
                self.note_failure(functions[0].__code__, self.candidates(functions[0].__code__), error)
                continue
            replacements = {old: new for old, new in zip(nested(original), nested(rewritten)) if old != new}
            for function in functions:
                if function.__code__ in replacements:
                    self.take(found)
                    self.swapped.append((function, function.__code__))
                    function.__code__ = replacements[function.__code__]

    def stop(self) -> None:
        self.places, self.by_key = [], {}
        while self.swapped:
            function, code = self.swapped.pop()
            function.__code__ = code
