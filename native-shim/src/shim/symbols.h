/* Finds functions in the loaded libraries. Unlike dlsym it neither allocates nor locks, so a wrapper may use it even
 * when the program's own allocator called that wrapper. */
#pragma once
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>

static inline bool same_text(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return *a == *b;
}

/* NULL if the program is not dynamically linked. */
const struct r_debug *loader_state(void);

/* The value of a library's dynamic entry, and the table that one points to; 0 if it has none. */
uintptr_t dynamic_value(const struct link_map *library, int64_t tag);
const void *dynamic_table(const struct link_map *library, int64_t tag);

void *definition_in(const struct link_map *library, const char *name);
/* In the first library that has it, the shim aside. */
void *first_definition(const char *name);
/* In the first library after the shim: what the program would have called without us. */
void *next_definition(const char *name);

static inline void *cached_next_definition(void *_Atomic *cache, const char *name) {
    void *found = atomic_load_explicit(cache, memory_order_relaxed);
    if (__builtin_expect(!found, 0)) atomic_store_explicit(cache, found = next_definition(name), memory_order_relaxed);
    return found;
}

#define REAL(name)                                                                                                     \
    __extension__({                                                                                                    \
        static void *_Atomic cache_;                                                                                   \
        (__typeof__(&(name)))cached_next_definition(&cache_, #name);                                                   \
    })
