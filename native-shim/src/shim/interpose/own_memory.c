/* Remembers which mappings are ours. Where they alone make mlockall fail, it locks the others one by one. */
#include "interpose/own_memory.h"

#include "loader/forwarding.h"
#include "loader/modules.h"
#include "platform/connection.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* Any beyond these count as the program's. */
static _Atomic uintptr_t starts[4096];
static _Atomic bool locks_new_mappings;

static void replace_start(uintptr_t old, uintptr_t start) {
    enum { REACH = 64 };
    for (size_t i = 0; i < REACH; i++) {
        uintptr_t expected = old;
        if (atomic_compare_exchange_strong(&starts[(mix(0, old | start) + i) % COUNT_OF(starts)], &expected, start))
            return;
    }
}

static long map(size_t bytes, int file) {
    int kind = file == NO_FILE ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK : MAP_SHARED;
    return KERNEL(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE, kind | MAP_NORESERVE, file, 0);
}

/* A mapping that has been unlocked stays so as it grows. */
static long map_unlocked(size_t bytes, int file) {
    long seed = map(1, file);
    if (seed < 0) return seed;
    KERNEL(SYS_munlock, seed, 1);
    long grown = KERNEL(SYS_mremap, seed, 1, bytes, MREMAP_MAYMOVE);
    if (grown < 0) KERNEL(SYS_munmap, seed, 1);
    return grown;
}

void *map_own_memory(size_t bytes) {
    long start = LOAD(locks_new_mappings) ? map_unlocked(bytes, NO_FILE) : map(bytes, NO_FILE);
    if (start <= 0) return NULL;
    /* This also keeps the kernel from joining it to a mapping of the program's. */
    KERNEL(SYS_madvise, start, bytes, MADV_DONTDUMP);
    replace_start(0, start);
    return (void *)start;
}

bool replace_own_memory(void *start, size_t bytes, int file) {
    /* Grown first, so that a failure leaves the old memory where threads may still be reading it. */
    long fresh = map_unlocked(bytes, file);
    if (fresh < 0) return false;
    KERNEL(SYS_madvise, fresh, bytes, MADV_DONTDUMP);
    if (KERNEL(SYS_mremap, fresh, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, start) >= 0) return true;
    KERNEL(SYS_munmap, fresh, bytes);
    return false;
}

void expect_locked_mappings(void) { STORE(locks_new_mappings, true); }

void unmap_own_memory(void *start, size_t bytes) {
    replace_start((uintptr_t)start, 0);
    KERNEL(SYS_munmap, start, bytes);
}

/* How much of a mapping is ours, from its start. The kernel may have joined another to the shim's variables. */
static uintptr_t own_part(uintptr_t start, uintptr_t end) {
    struct module module;
    uintptr_t page = getauxval(AT_PAGESZ);
    if (find_module(start, &module) && module.is_shim)
        return min_of((int64_t)end, (int64_t)((module.end + page - 1) / page * page)) - start;
    bool is_own = start == (uintptr_t)shared;
    for (size_t i = 0; i < COUNT_OF(starts); i++) is_own |= LOAD(starts[i]) == start;
    return is_own ? end - start : 0;
}

enum task { MEASURE_PROGRAMS, LOCK_PROGRAMS, UNLOCK_OWN };

/* Goes through the mappings, whose lines begin "start-end ". Returns the size of the program's; -1 if it is unknown. */
static int64_t for_mappings(enum task task, int lock_flags) {
    long file = KERNEL(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (file < 0) return -1;
    char text[512];
    uintptr_t range[2] = {0};
    int64_t bytes = 0;
    for (long length, field = 0; (length = KERNEL(SYS_read, file, text, sizeof text)) > 0;) {
        for (const char *c = text; c < text + length; c++) {
            if (field < 2 && (*c == '-' || *c == ' '))
                field++;
            else if (field < 2)
                range[field] = range[field] << 4 | (uintptr_t)hex_digit(*c);
            if (*c != '\n') continue;
            uintptr_t own = own_part(range[0], range[1]), programs = range[1] - range[0] - own;
            bytes += (int64_t)programs;
            if (programs && task == LOCK_PROGRAMS) KERNEL(SYS_mlock2, range[0] + own, programs, lock_flags);
            if (own && task == UNLOCK_OWN) KERNEL(SYS_munlock, range[0], own);
            field = (long)(range[0] = range[1] = 0);
        }
    }
    KERNEL(SYS_close, file);
    return bytes;
}

static bool program_fits_limit(void) {
    struct rlimit limit = {0};
    KERNEL(SYS_prlimit64, 0, RLIMIT_MEMLOCK, NULL, &limit);
    return (uint64_t)for_mappings(MEASURE_PROGRAMS, 0) <= limit.rlim_cur;
}

EXPORT int mlockall(int flags) {
    int saved_errno = errno, result = REAL(mlockall)(flags);
    if (!shared) return result;
    if (result == 0 && (flags & MCL_CURRENT)) for_mappings(UNLOCK_OWN, 0);
    if (result != 0 && errno == ENOMEM && program_fits_limit()) {
        errno = saved_errno;
        result = flags & MCL_FUTURE ? REAL(mlockall)(flags & ~MCL_CURRENT) : 0;
        for_mappings(LOCK_PROGRAMS, flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0);
    }
    if (result == 0) STORE(locks_new_mappings, was_loaded_late || (flags & MCL_FUTURE));
    return result;
}
