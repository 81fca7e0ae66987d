/* Finds CPython among the loaded code by its exports, which even a stripped one has, and tells the driver. */
#include "runtimes/python/interpreter.h"

#include "platform/connection.h"
#include "runtimes/runtime.h"

#include <fcntl.h>

enum { COMMAND_BYTES = 4096 };
static const char LOOP[] = "_PyEval_EvalFrameDefault";

static void describe_command(void) {
    uint64_t index = ADD(python_memory(shared)->process_count, 1);
    uint32_t reference;
    char *text = index < MAX_PYTHON_COMMANDS ? claim_text(COMMAND_BYTES, &reference) : NULL;
    if (!text) return;
    long file = KERNEL(SYS_openat, AT_FDCWD, "/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    for (long at = KERNEL(SYS_read, file, text, COMMAND_BYTES - 1); at-- > 0;)
        if (!text[at]) text[at] = '\n';
    KERNEL(SYS_close, file);
    STORE(python_memory(shared)->commands[index], reference);
}

/* A module has another id for each driver. */
static void announce(void) {
    struct module module;
    if (find_module(interpreter.loop_start, &module))
        STORE(python_memory(shared)->is_interpreter[module.id % MAX_MODULES], 1);
    describe_command();
}

static void announce_unknown(const char *version) {
    char *text = python_memory(shared)->unknown_version;
    for (size_t i = 0; i + 1 < PYTHON_VERSION_BYTES && version[i] && version[i] != ' '; i++) text[i] = version[i];
}

static bool find_interpreter(const struct link_map *library) {
    const char *(*version_text)(void) = (const char *(*)(void))definition_in(library, "Py_GetVersion");
    if (!version_text) return false;
    uintptr_t loop = (uintptr_t)definition_in(library, LOOP);
    struct interpreter found = {
        .version = python_version(version_text(), definition_in(library, "_Py_MergeZeroLocalRefcount")),
        .library = library,
        /* An executable that embeds the interpreter may have its own copy. */
        .code_type = (uintptr_t)first_definition("PyCode_Type"),
        .loop_start = loop,
        .loop_end = loop + size_of_definition_in(library, LOOP),
        .state_of_thread = (void *(*)(void))definition_in(library, "PyGILState_GetThisThreadState")};
    if (found.version && found.code_type && found.state_of_thread && loop && find_module(loop, &found.module))
        interpreter = found;
    else
        announce_unknown(version_text());
    return interpreter.version;
}

static void follow_python(void) {
    if (interpreter.version || !first_definition("Py_GetVersion")) return;
    const struct link_map *library = loader_state()->r_map;
    while (library && !find_interpreter(library)) library = library->l_next;
    if (!library) return;
    announce();
    follow_interpreter_lock();
    add_frame_source(&PYTHON_FRAMES);
    if (!was_loaded_late) count_places_from_start();
}

static void attach_to_python(const struct attach_orders *orders) {
    (void)orders;
    if (!interpreter.version) return;
    announce();
    count_places_from_now();
}

RUNTIME(.follow = follow_python, .can_start_late = true, .attach = attach_to_python, .after_fork = forget_lock_waiters)
