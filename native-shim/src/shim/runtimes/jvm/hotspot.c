/* The frame source for programs on HotSpot. The shim notices the call that creates the JVM and then loads an agent, so
 * the JVM's options and environment stay as the user gave them. */
#include "interpose/calls.h"
#include "loader/imports.h"
#include "loader/modules.h"
#include "points/points.h"
#include "runtimes/jvm/agent_interface.h"
#include "runtimes/runtime.h"
#include "sampling/handler.h"
#include "unwind/walk.h"

#include <dlfcn.h>
#include <sys/prctl.h>

/* Enough to get from a wait through the JDK's classes to the application's. */
enum { FRAMES_TO_PLACE_A_CALL = 32, FRAMES_OF_A_SITE = 12 };

static const struct java_agent *java_agent;
static THREAD_LOCAL void *own_jni; /* while this is a Java thread */
static struct module jvm;
static void *real_create, *real_dlsym;

static bool starts_with(const char *text, const char *start) {
    while (*start && *start == *text) start++, text++;
    return !*start;
}

/* HotSpot names its threads. The VM thread has other jobs too, and is the whole of the serial collector. */
static bool is_collector_thread(void) {
    static const char *const NAMES[] = {"GC Thread", "G1 ", "ZDriver", "ZWorker", "XDriver", "XWorker", "Shenandoah"};
    char name[16] = "";
    KERNEL(SYS_prctl, PR_GET_NAME, name);
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (starts_with(name, NAMES[i])) return true;
    return LOAD(java_agent->is_collecting) && same_text(name, "VM Thread");
}

static void add_java_frames(struct walk *walk, const struct registers *frame, bool interrupted,
                            enum walk_extent extent) {
    void *jni = own_jni;
    bool is_in_jvm = walk->depth && walk->frames[0] >> MODULE_SHIFT == jvm.id;
    if (!jni && interrupted && is_collector_thread()) {
        add_frame(walk, (uint64_t)JAVA_MODULE << MODULE_SHIFT | COLLECTOR_METHOD << JAVA_METHOD_SHIFT);
        walk->is_broken = false;
    }
    /* The JVM's own threads poll for work. */
    walk->is_polling = !jni && !interrupted && is_in_jvm;
    if (!jni || !frame) return;
    struct java_stack stack;
    java_agent->walk(jni, frame, extent == UNTIL_ATTRIBUTED ? FRAMES_TO_PLACE_A_CALL : MAX_JAVA_FRAMES, &stack);
    walk->is_broken = !stack.is_whole;
    /* Sleeps, parks and Object.wait are native methods. Anything else polls for a monitor or the like, also where
     * HotSpot shows no frames at all, as it does under a call from optimised code. */
    walk->is_polling = is_in_jvm && !stack.is_in_native_method;
    for (unsigned i = 0; i < stack.depth; i++) {
        if (i < FRAMES_OF_A_SITE) walk->site = mix(walk->site, stack.frames[i]);
        add_frame(walk, stack.frames[i]);
    }
}

static void set_jni(void *jni) {
    if (adopt_thread()) own_jni = jni;
}

static void load_agent(void *vm, void *jni) {
    static struct java_host host = {NULL,          kernel_call,          set_jni,     point_named,   add_visits,
                                    begin_request, begin_nested_request, end_request, start_request, finish_request};
    host.shared = shared;
    void *walker = first_definition("AsyncGetCallTrace");
    void *library = walker ? REAL(dlopen)(jvm_memory(shared)->agent, RTLD_NOW) : NULL;
    start_java_agent *start = library ? (start_java_agent *)REAL(dlsym)(library, JAVA_AGENT_ENTRY) : NULL;
    const struct java_agent *agent = start ? start(&host, vm, jni, walker) : NULL;
    if (!agent) {
        ADD(jvm_memory(shared)->failed_jvms, 1);
        return;
    }
    find_module((uintptr_t)walker, &jvm);
    allow_faults_in_samples();
    static struct frame_source source = {.add_frames = add_java_frames};
    source.is_generated = agent->is_generated;
    java_agent = agent;
    add_frame_source(&source);
}

static int create_java_vm(void **vm, void **jni, void *arguments) {
    int result = ((int (*)(void **, void **, void *))real_create)(vm, jni, arguments);
    if (result == 0) load_agent(*vm, *jni);
    return result;
}

/* Any other look-up is a tail call, since dlsym goes by its caller's address. */
static void *find_symbol(void *library, const char *name) {
    void *(*real)(void *, const char *) = (void *(*)(void *, const char *))real_dlsym;
    if (!same_text(name, "JNI_CreateJavaVM")) return real(library, name);
    real_create = real(library, name);
    return real_create ? create_java_vm : NULL;
}

static void await_jvm(void) {
    static const struct redirection LINKED = {"JNI_CreateJavaVM", create_java_vm, &real_create};
    static const struct redirection LAUNCHED = {"dlsym", find_symbol, &real_dlsym};
    static bool has_looked;
    /* Only at the start, when no other thread can be calling what is redirected. */
    if (!has_looked && !redirect_imports(&LINKED, 1) && first_definition("JLI_Launch")) redirect_imports(&LAUNCHED, 1);
    has_looked = true;
}

RUNTIME(.follow = await_jvm)
