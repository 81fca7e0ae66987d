/* The part of the shared memory for programs on the JVM. */
#pragma once
#include "protocol/layout.h"

#include <stdatomic.h>
#include <stdint.h>

enum {
    /* Java code is a module of its own. An address in it is a method's number above a bytecode index. */
    JAVA_METHOD_SHIFT = 16,
    COLLECTOR_METHOD = 0, /* stands for the garbage collector */
    MAX_JAVA_METHODS = 60000,
    MAX_JVMS = 64,
    JAVA_TEXT_BYTES = 16 << 20,
    JAVA_PATH_BYTES = 4096,
};

/* A text is given by its offset in `text` plus one, and is 0 until it is written. Its fields are lines. */
struct java {
    char agent[JAVA_PATH_BYTES], class_path[JAVA_PATH_BYTES]; /* the driver's: the agent's library, and our jar */
    _Atomic uint64_t jvm_count, compilations, methods_claimed, text_used;
    _Atomic uint64_t ready_jvms, failed_jvms;
    /* The working folder, class path, module path and command. */
    _Atomic uint32_t jvms[MAX_JVMS];
    /* The class's signature, name, descriptor, source file, the class's origin (a URL, "boot" or nothing), and pairs
     * of bytecode index and line. */
    _Atomic uint32_t methods[MAX_JAVA_METHODS];
    char text[JAVA_TEXT_BYTES];
};

_Static_assert(sizeof(struct java) <= PYTHON_MEMORY_AT, "the JVM's part does not fit");
static inline struct java *jvm_memory(struct shared *memory) { return (struct java *)memory->frame_source_memory; }

/* clang-format off */
#define JAVA_LAYOUT(VALUE, SIZE, AT)                                                                                   \
    VALUE(JAVA_MODULE) VALUE(JAVA_METHOD_SHIFT) VALUE(COLLECTOR_METHOD) VALUE(MAX_JAVA_METHODS) VALUE(MAX_JVMS)        \
    VALUE(JAVA_TEXT_BYTES) VALUE(JAVA_PATH_BYTES) AT(java, agent) AT(java, class_path) AT(java, jvm_count)             \
    AT(java, compilations) AT(java, methods_claimed) AT(java, text_used) AT(java, failed_jvms) AT(java, jvms)          \
    AT(java, ready_jvms) AT(java, methods) AT(java, text)
/* clang-format on */
