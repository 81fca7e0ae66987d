/* Counts the places that the user has named in Python code. That takes a little Python, which is built into the shim so
 * that a process in a container has it too. This file runs it, and gives it the progress points. Never in a handler. */
#include "points/points.h"

#include "loader/imports.h"
#include "platform/connection.h"
#include "platform/signal_frames.h"
#include "runtimes/python/interpreter.h"

#include <pthread.h>

#define EMBED(name)                                                                                                    \
    __asm__(".pushsection .rodata\n" #name "_py: .incbin \"runtimes/python/" #name ".py\"\n.byte 0\n.popsection");     \
    extern const char name##_py[] __attribute__((visibility("hidden")));
EMBED(named_places)
EMBED(monitoring)
EMBED(rewriting)

/* Objects are only passed on, so no header of Python's is needed. */
typedef void *object;
#define API(result, name, ...) ((result(*)(__VA_ARGS__))definition_in(interpreter.library, #name))

enum { FILE_INPUT = 257, TAKES_TUPLE = 1, FIRST_WITH_MONITORING = 12 };
/* named_places.py has the same list. */
enum action { ASK, VISIT, BEGIN, END, START, FINISH, FOUND, FAIL };

struct method {
    const char *name;
    object (*function)(object self, object arguments);
    int flags;
    const char *help;
};

static int (*parse_arguments)(object, const char *, ...);
static object (*number_object)(unsigned long long);

static void release(object released) { API(void, Py_DecRef, object)(released); }

static void note_problem(struct named_place *place, const char *text) {
    size_t length = 0;
    for (; text[length] && length + 1 < MAX_PLACE_BYTES; length++) place->runtime_problem[length] = text[length];
    place->runtime_problem[length] = 0;
}

/* Returns 0 once the driver that the code was started for has gone. Otherwise it is 1, or a token. */
static object act(object self, object arguments) {
    (void)self;
    unsigned connection, action, index;
    unsigned long long token = 0, result = 1;
    const char *text = "";
    if (!parse_arguments(arguments, "III|Ks", &connection, &action, &index, &token, &text)) return NULL;
    if (!is_connected() || connection != LOAD(connection_number)) return number_object(0);
    struct named_place *place = &shared->places.all[index % MAX_PLACES];
    bool is_passed = action >= VISIT && action <= FINISH;
    int point = is_passed ? point_by_content(place->point, place->kind == PLACE_VISIT ? 0 : POINT_LATENCY) : NO_POINT;
    if (action == VISIT) visit_point(point);
    if (action == BEGIN) begin_request(CALLER, point);
    if (action == END) end_request(CALLER, point);
    if (action == START) result = start_request(CALLER, point) | 1;
    if (action == FINISH) finish_request(CALLER, point, token);
    if (action == FOUND) ADD(place->runtime_copies, 1);
    if (action == FAIL) note_problem(place, text);
    return number_object(result);
}

/* Before monitoring existed, code can only be changed before it runs. An audit event tells when a module is about to,
 * and the next frame that is evaluated is the module's. */
typedef object evaluator(void *state, char *frame, int throws);
static struct {
    object rewrite, original, rewritten;
    evaluator *usual;
} swap;

static void *main_interpreter(void) { return API(void *, PyInterpreterState_Main, void)(); }

static void set_evaluator(evaluator *function) {
    API(void, _PyInterpreterState_SetEvalFrameFunc, void *, evaluator *)(main_interpreter(), function);
}

static object evaluate_rewritten(void *state, char *frame, int throws) {
    const struct python_version *version = interpreter.version;
    if (*(object *)(frame + version->frame.code) != swap.original) return swap.usual(state, frame, throws);
    object code = swap.rewritten;
    swap.original = swap.rewritten = NULL;
    set_evaluator(swap.usual);
    object result = API(object, PyEval_EvalCode, object, object, object)(
        code, *(object *)(frame + version->frame.globals), *(object *)(frame + version->frame.locals));
    release(code);
    return result;
}

static int hear_audit_event(const char *event, object arguments, void *unused) {
    (void)unused;
    if (!same_text(event, "exec") || !swap.rewrite || !API(int, Py_IsInitialized, void)() ||
        API(void *, PyInterpreterState_Get, void)() != main_interpreter())
        return 0;
    object original = API(object, PyTuple_GetItem, object, long)(arguments, 0);
    object code = API(object, PyObject_CallObject, object, object)(swap.rewrite, arguments);
    /* It catches its own errors, so this is the program's, such as a KeyboardInterrupt. */
    if (!code) return -1;
    if (code == original || swap.original) {
        release(code);
        return 0;
    }
    swap.usual = API(evaluator *, _PyInterpreterState_GetEvalFrameFunc, void *)(main_interpreter());
    swap.original = original;
    swap.rewritten = code;
    set_evaluator(evaluate_rewritten);
    return 0;
}

/* One of the source's definitions, or NULL with an exception. It is no module, so the program cannot come across it. */
static object load(const char *source, const char *name) {
    object code = API(object, Py_CompileString, const char *, const char *, int)(source, "<profiler>", FILE_INPUT);
    object names = code ? API(object, Py_BuildValue, const char *, ...)(
                              "{sOss}", "__builtins__", API(object, PyEval_GetBuiltins, void)(), "__name__", "profiler")
                        : NULL;
    object none = names ? API(object, PyEval_EvalCode, object, object, object)(code, names, names) : NULL;
    object found = none ? API(object, PyMapping_GetItemString, object, const char *)(names, name) : NULL;
    release(none);
    release(names);
    release(code);
    return found;
}

static object list_places(void) {
    uint64_t count = min_of((int64_t)LOAD(shared->places.count), MAX_PLACES);
    object list = API(object, PyList_New, long)(0);
    for (const struct named_place *place = shared->places.all; list && place < shared->places.all + count; place++) {
        object entry = API(object, Py_BuildValue, const char *, ...)("(Iyy)", place->kind, place->text, place->point);
        if (entry) API(int, PyList_Append, object, object)(list, entry);
        release(entry);
    }
    return list;
}

/* With the interpreter's lock held. */
static int start_counting(void *unused) {
    (void)unused;
    static struct method action = {"act", act, TAKES_TUPLE, NULL};
    static object counting;
    object (*call)(object, const char *, ...) = API(object, PyObject_CallFunction, object, const char *, ...);
    parse_arguments = API(int, PyArg_ParseTuple, object, const char *, ...);
    number_object = API(object, PyLong_FromUnsignedLongLong, unsigned long long);
    if (counting) release(API(object, PyObject_CallMethod, object, const char *, const char *)(counting, "stop", NULL));

    bool rewrites = interpreter.version->minor < FIRST_WITH_MONITORING;
    object start = load(named_places_py, "start");
    object method = start ? load(rewrites ? rewriting_py : monitoring_py, rewrites ? "Rewriting" : "Monitoring") : NULL;
    object function = method ? API(object, PyCFunction_NewEx, void *, object, object)(&action, NULL, NULL) : NULL;
    counting = function
                   ? call(start, "NINNi", function, LOAD(connection_number), list_places(), method, was_loaded_late)
                   : NULL;
    release(start);
    if (counting && rewrites) {
        bool is_listening = swap.rewrite;
        swap.rewrite = API(object, PyObject_GetAttrString, object, const char *)(counting, "rewrite_module");
        if (!is_listening) API(int, PySys_AddAuditHook, void *, void *)(hear_audit_event, NULL);
    }
    API(void, PyErr_Clear, void)();
    return 0;
}

static void *real_isatty;

/* The interpreter asks this as it opens its streams. It can take a call by then, and has run none of the program. */
static int ask_if_terminal(int descriptor) {
    static atomic_flag is_scheduled = ATOMIC_FLAG_INIT;
    if (is_in_interpreter((uintptr_t)__builtin_return_address(0)) && interpreter.state_of_thread() &&
        !atomic_flag_test_and_set(&is_scheduled))
        API(int, Py_AddPendingCall, void *, void *)(start_counting, NULL);
    return ((int (*)(int))real_isatty)(descriptor);
}

void count_places_from_start(void) {
    static const struct redirection OPENING_STREAMS = {"isatty", ask_if_terminal, &real_isatty};
    if (LOAD(shared->places.count)) redirect_imports(&OPENING_STREAMS, 1);
}

static void *start_on_own_thread(void *unused) {
    if (!API(int, Py_IsInitialized, void)()) return NULL;
    int before = API(int, PyGILState_Ensure, void)();
    start_counting(unused);
    API(void, PyGILState_Release, int)(before);
    return NULL;
}

/* A pending call would wait for the main thread, which may never wake. The new thread must get no signal. */
void count_places_from_now(void) {
    if (!LOAD(shared->places.count)) return;
    pthread_t thread;
    uint64_t mask = change_signal_mask(SIG_BLOCK, UINT64_MAX);
    if (REAL(pthread_create)(&thread, NULL, start_on_own_thread, NULL) == 0) REAL(pthread_detach)(thread);
    change_signal_mask(SIG_SETMASK, mask);
}
