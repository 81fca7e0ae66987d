#include "java.h"

#include "imports.h"
#include "modules.h"
#include "points.h"
#include "process.h"
#include "runtimes.h"
#include "signals.h"
#include "symbols.h"

#include <dlfcn.h>
#include <sys/prctl.h>

/* Enough to get from a wait through the JDK's classes to the application's. */
enum { FRAMES_TO_PLACE_A_CALL = 32, FRAMES_OF_A_SITE = 12 };

const struct java_agent *_Atomic java_agent;
static struct module jvm;
static void *real_create, *real_dlsym;

static void set_jni(void *jni) {
    if (adopted_thread()) this_thread->jni = jni;
}

static void load_agent(void *vm, void *jni) {
    static struct java_host host = {NULL,          kernel_call,          set_jni,    point_named, add_visits,
                                    begin_request, begin_nested_request, end_request};
    host.region = region;
    void *walker = first_definition("AsyncGetCallTrace");
    void *library = walker ? REAL(dlopen)(region->java.agent, RTLD_NOW) : NULL;
    start_java_agent *start = library ? (start_java_agent *)REAL(dlsym)(library, JAVA_AGENT_ENTRY) : NULL;
    const struct java_agent *agent = start ? start(&host, vm, jni, walker) : NULL;
    if (!agent) {
        ADD(region->java.failed_jvms, 1);
        return;
    }
    find_module((uintptr_t)walker, &jvm);
    allow_faults_in_samples();
    STORE(java_agent, agent);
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

/* Before the other constructors, so that every library is still new to redirect_imports. */
__attribute__((constructor(101))) static void await_jvm(void) {
    static const struct redirection LINKED = {"JNI_CreateJavaVM", create_java_vm, &real_create};
    static const struct redirection LAUNCHED = {"dlsym", find_symbol, &real_dlsym};
    if (!attach() || !(first_definition(LINKED.name) || first_definition("JLI_Launch"))) return;
    follow_runtimes();
    if (!redirect_imports(&LINKED, 1)) redirect_imports(&LAUNCHED, 1);
}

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

static void add_java_frame(struct walk *walk, uint64_t code_address) {
    add_frame(walk, &(struct known_address){.code_address = code_address,
                                            .row = walk->is_placing ? row_at(code_address) : NULL});
}

void finish_java_walk(struct walk *walk, const struct registers *frame, bool interrupted, enum walk_extent extent) {
    void *jni = this_thread ? this_thread->jni : NULL;
    bool is_in_jvm = walk->depth && walk->frames[0] >> MODULE_SHIFT == jvm.id;
    if (!jni && interrupted && is_collector_thread()) {
        add_java_frame(walk, (uint64_t)JAVA_MODULE << MODULE_SHIFT | COLLECTOR_METHOD << JAVA_METHOD_SHIFT);
        walk->is_broken = false;
    }
    if (!jni || !frame) return;
    struct java_stack stack;
    java_agent->walk(jni, frame, extent == UNTIL_PLACED ? FRAMES_TO_PLACE_A_CALL : MAX_JAVA_FRAMES, &stack);
    walk->is_broken = !stack.is_whole;
    /* Sleeps, parks and Object.wait are native methods. Anything else polls for a monitor or the like, also where
     * HotSpot shows no frames at all, as it does under a call from optimised code. */
    walk->is_jvms_own_wait = is_in_jvm && !stack.is_in_native_method;
    for (unsigned i = 0; i < stack.depth; i++) {
        if (i < FRAMES_OF_A_SITE) walk->site = mix(walk->site, stack.frames[i]);
        add_java_frame(walk, stack.frames[i]);
    }
}

bool is_jvms_own_wait(const struct thread *thread) {
    if (thread->jni) return thread->call.is_jvms_own_wait;
    return jvm.start <= thread->call.caller.pc && thread->call.caller.pc < jvm.end;
}
