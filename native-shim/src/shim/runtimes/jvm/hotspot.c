/* The frame source for programs on HotSpot. The shim notices the call that creates the JVM and then loads an agent, so
 * the JVM's options and environment stay as the user gave them. A JVM that already runs gets the same agent. */
#include "interpose/calls.h"
#include "loader/imports.h"
#include "loader/modules.h"
#include "points/points.h"
#include "runtimes/jvm/agent_interface.h"
#include "runtimes/runtime.h"
#include "sampling/handler.h"
#include "unwind/walk.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

/* Enough to get from a wait through the JDK's classes to the application's. */
enum { FRAMES_TO_PLACE_A_CALL = 32, FRAMES_OF_A_SITE = 12 };

static const struct java_agent *_Atomic java_agent;
static _Atomic uint32_t agents_connection; /* its numbers for methods mean nothing to another driver */
static THREAD_LOCAL void *own_jni;         /* while this is a Java thread */
static struct module jvm;
static void *real_create, *real_dlsym;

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
    if (LOAD(agents_connection) != LOAD(connection_number) + 1) return;
    void *jni = own_jni;
    /* A thread that was there before the agent has not said that it runs Java code, but its stack shows it. */
    if (!jni && was_loaded_late && frame && java_agent->is_generated(frame->pc)) jni = java_agent->jni_of_thread();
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

static uint32_t connection(void) { return is_connected() ? LOAD(connection_number) + 1 : 0; }

static void start_agent(const char *library, struct java_start start) {
    static struct java_host host = {NULL,        kernel_call,   connection,    set_jni,
                                    point_named, add_visits,    begin_request, begin_nested_request,
                                    end_request, start_request, finish_request};
    static start_java_agent *entry;
    static struct frame_source source = {.add_frames = add_java_frames};
    uint32_t started_for = connection();
    host.shared = shared;
    start.walker = first_definition("AsyncGetCallTrace");
    void *opened = start.walker && !entry ? REAL(dlopen)(library, RTLD_NOW) : NULL;
    if (opened) entry = (start_java_agent *)REAL(dlsym)(opened, JAVA_AGENT_ENTRY);
    const struct java_agent *agent = entry && start.vm ? entry(&host, &start) : NULL;
    if (!agent) {
        ADD(jvm_memory(shared)->failed_jvms, 1);
        return;
    }
    find_module((uintptr_t)start.walker, &jvm);
    allow_faults_in_samples();
    source.is_generated = agent->is_generated;
    bool is_first = !java_agent;
    java_agent = agent;
    if (is_first) add_frame_source(&source);
    STORE(agents_connection, started_for);
    ADD(jvm_memory(shared)->ready_jvms, 1);
    if (started_for != connection()) agent->stop();
}

static int create_java_vm(void **vm, void **jni, void *arguments) {
    int result = ((int (*)(void **, void **, void *))real_create)(vm, jni, arguments);
    if (result == 0)
        start_agent(jvm_memory(shared)->agent,
                    (struct java_start){.vm = *vm, .jni = *jni, .class_path = jvm_memory(shared)->class_path});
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

/* The agent's library, and then our jars. */
struct late_files {
    int count, descriptors[MAX_RUNTIME_FILES];
};

static void *start_late(void *argument) {
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    struct late_files *files = argument;
    char library[64], class_path[64 * MAX_RUNTIME_FILES] = "";
    snprintf(library, sizeof library, HANDED_OVER "%d", files->descriptors[0]);
    for (int i = 1, length = 0; i < files->count; i++)
        length += snprintf(class_path + length, 64, "file:/proc/self/fd/%d ", files->descriptors[i]);
    int (*list_jvms)(void **, int, int *) = (int (*)(void **, int, int *))first_definition("JNI_GetCreatedJavaVMs");
    struct java_start start = {.class_path = class_path};
    int count = 0;
    if (list_jvms) list_jvms(&start.vm, 1, &count);
    REAL(pthread_mutex_lock)(&one_at_a_time);
    start_agent(library, start);
    REAL(pthread_mutex_unlock)(&one_at_a_time);
    for (int i = 0; i < files->count; i++) KERNEL(SYS_close, files->descriptors[i]);
    free(files);
    return NULL;
}

/* On a thread of its own: the agent runs Java code, and the program is waiting for the borrowed thread. */
static void attach_to_jvm(const struct attach_orders *orders) {
    struct late_files *files = orders->runtime_file_count ? calloc(1, sizeof *files) : NULL;
    if (!files) return;
    for (; files->count < orders->runtime_file_count; files->count++)
        files->descriptors[files->count] =
            (int)KERNEL(SYS_fcntl, orders->runtime_files[files->count], F_DUPFD_CLOEXEC, 3);
    pthread_t thread;
    if (REAL(pthread_create)(&thread, NULL, start_late, files) == 0) {
        REAL(pthread_detach)(thread);
        return;
    }
    ADD(jvm_memory(shared)->failed_jvms, 1);
    for (int i = 0; i < files->count; i++) KERNEL(SYS_close, files->descriptors[i]);
    free(files);
}

static void detach_from_jvm(void) {
    if (java_agent) java_agent->stop();
}

RUNTIME(.follow = await_jvm, .attach = attach_to_jvm, .detach = detach_from_jvm)
