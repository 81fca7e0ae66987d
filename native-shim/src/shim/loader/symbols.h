/* Finds functions in the loaded libraries. Unlike dlsym it neither allocates nor locks, so a wrapper may use it even
 * when the program's own allocator called that wrapper. */
#pragma once
#include "protocol/basics.h"

#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>

/* NULL if the program is not dynamically linked. */
const struct r_debug *loader_state(void);

/* A loaded library's program headers; NULL if they cannot be found. */
const ElfW(Phdr) * headers_of(const struct link_map *library, size_t *count);

/* The value of a library's dynamic entry, and the table that one points to; 0 if it has none. */
uintptr_t dynamic_value(const struct link_map *library, int64_t tag);
const void *dynamic_table(const struct link_map *library, int64_t tag);

static inline bool is_shim(const struct link_map *library) { return library->l_ld == _DYNAMIC; }
const struct link_map *shim_library(void);
/* The loader itself. What was preloaded comes before it, and what was opened later after it. */
const struct link_map *loader_library(void);

/* The version that one of the library's symbols has or asks for; NULL if it has none. */
const char *version_of(const struct link_map *library, uint32_t symbol);
/* What the loader would give an import of that version. */
void *versioned_definition_in(const struct link_map *library, const char *name, const char *version);

/* These give the default version, as dlsym does. */
void *definition_in(const struct link_map *library, const char *name);
size_t size_of_definition_in(const struct link_map *library, const char *name);
void *definition_in_shim(const char *name);
/* In the first library that has it, the shim aside. */
void *first_definition(const char *name);
/* In the first library after the shim: what the program would have called without us. */
void *next_definition(const char *name);
/* The same, but never NULL: a program may find a wrapper of what its glibc lacks, and that fails with ENOSYS. */
void *callable_definition(const char *name);

#define NEXT_DEFINITION(text)                                                                                          \
    __extension__({                                                                                                    \
        static void *_Atomic cache_;                                                                                   \
        void *found_ = atomic_load_explicit(&cache_, memory_order_relaxed);                                            \
        if (__builtin_expect(!found_, 0))                                                                              \
            atomic_store_explicit(&cache_, found_ = callable_definition(text), memory_order_relaxed);                  \
        found_;                                                                                                        \
    })
#define REAL(name) ((__typeof__(&(name)))NEXT_DEFINITION(#name))
