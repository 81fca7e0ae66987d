/* What the shim and the agent that it loads into a JVM offer each other. */
#pragma once
#include "platform/kernel.h"
#include "runtimes/jvm/layout.h"

struct java_host {
    struct shared *shared;
    long (*kernel_call)(long number, long a, long b, long c, long d, long e, long f);
    /* Tells one driver from the next, and is 0 while there is none. */
    uint32_t (*connection)(void);
    /* The calling thread runs Java code from now on, or with NULL no longer. */
    void (*set_jni)(void *jni);
    int (*point_named)(const char *name, unsigned flags);
    void (*add_visits)(int point, uint64_t count);
    void (*begin_request)(const struct registers *caller, int point);
    void (*begin_nested_request)(const struct registers *caller, int point);
    void (*end_request)(const struct registers *caller, int point);
    uint64_t (*start_request)(const struct registers *caller, int point);
    void (*finish_request)(const struct registers *caller, int point, uint64_t token);
};

enum { MAX_JAVA_FRAMES = 128 };

struct java_stack {
    unsigned depth;
    bool is_in_native_method, is_whole;
    uint64_t frames[MAX_JAVA_FRAMES]; /* code addresses, innermost first */
};

/* The functions are async-signal-safe, provided that the JVM can handle its own faults meanwhile. */
struct java_agent {
    /* Whether the JVM generated the code there. It may not know of the very newest. */
    bool (*is_generated)(uintptr_t pc);
    /* `frame` is the thread's innermost frame of generated code. */
    void (*walk)(void *jni, const struct registers *frame, unsigned most_frames, struct java_stack *stack);
    /* Of the calling thread, which must be one of the JVM's. */
    void *(*jni_of_thread)(void);
    /* Call it when a connection has ended. The agent then takes its places out of the classes. */
    void (*stop)(void);
    _Atomic bool is_collecting;
};

struct java_start {
    void *vm, *walker;
    void *jni;              /* of the thread that has just created the JVM; NULL if that has long been running */
    const char *class_path; /* the URLs of our jars, with a space between two */
};

/* The agent's only export, called once for each connection. NULL if the JVM is not one that we know. */
typedef const struct java_agent *start_java_agent(const struct java_host *host, const struct java_start *start);
#define JAVA_AGENT_ENTRY "rocprofsys_causal_start_java_agent"
