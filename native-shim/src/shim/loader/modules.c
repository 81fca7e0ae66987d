/* Keeps a list of the loaded modules that a signal handler can search. Each has an id in the shared memory, by which
 * the driver knows its file. */
#include "loader/modules.h"

#include "loader/symbols.h"
#include "platform/connection.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/stat.h>

/* Generated code is in no module, and must not cause a search for every sample. */
#define SEARCH_INTERVAL_NS (2 * MILLISECOND)
/* The driver answers within a millisecond unless the machine is overloaded, or it has been stopped or killed. */
#define LONGEST_WAIT_FOR_DRIVER_NS SECOND
#define LONGEST_WAIT_FOR_SEARCH_NS (50 * MILLISECOND)

static struct module loaded[MAX_MODULES];
static _Atomic uint32_t count, generation = 1, unloading;
static uint32_t initial_count, listed_generation = 1;
static atomic_flag searching = ATOMIC_FLAG_INIT;
static int64_t next_search_ns;
static char path[MAX_PATH_BYTES]; /* belongs to whoever is searching */

/* The list is made anew after each dlclose, when a library's path may lead nowhere or to another file. So its id is
 * remembered, also by whoever is searching, for as long as it stays loaded. */
static struct identified {
    uint64_t fingerprint;
    uint32_t id, generation;
} identified[MAX_MODULES];
static uint32_t identified_count;

static size_t append(size_t length, struct reader *reader, const char *text) {
    for (uint64_t c; length < sizeof path - 1 && read_bytes(reader, (uintptr_t)text++, 1, &c) && c;)
        path[length++] = (char)c;
    path[length] = '\0';
    return length;
}

static void find_path(const char *name, bool is_executable) {
    struct reader reader = {0};
    if (is_executable) {
        path[max_of(0, KERNEL(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1))] = '\0';
        return;
    }
    append(0, &reader, name);
    if (starts_with(path, HANDED_OVER)) {
        path[0] = '\0';
        return;
    }
    long folder_bytes = path[0] == '/' ? 0 : KERNEL(SYS_getcwd, path, sizeof path);
    if (folder_bytes > 0) append(append(folder_bytes - 1, &reader, "/"), &reader, name);
}

/* A file that is rebuilt gets a new id. */
static uint32_t shared_id(uintptr_t start, bool is_executable) {
    struct stat file = {0};
    KERNEL(SYS_newfstatat, AT_FDCWD, is_executable ? "/proc/self/exe" : path, &file, 0);
    uint64_t identity = mix(mix(mix(file.st_dev, is_executable), file.st_ino), nanos_of(&file.st_mtim)) | 1;
    for (uint32_t id = 1; id < MAX_MODULES; id++) {
        struct module_slot *slot = &shared->modules[id];
        uint64_t found = LOAD(slot->identity);
        if (!found && atomic_compare_exchange_strong(&slot->identity, &found, identity)) {
            for (size_t i = 0; file.st_ino && path[i]; i++) slot->path[i] = path[i];
            slot->pid = visible_pid;
            slot->inode = file.st_ino;
            slot->start = was_loaded_late ? start : 0;
            STORE(slot->flags, MODULE_READY | (is_executable ? MODULE_EXECUTABLE : 0));
            atomic_fetch_add(&shared->module_bell, 1);
            KERNEL(SYS_futex, &shared->module_bell, FUTEX_WAKE, 1);
            return id;
        }
        if (found == identity) return id;
    }
    ADD(shared->counters.dropped_modules, 1);
    return 0;
}

/* Its place, and its first page, which holds its headers and its build id. */
static uint64_t fingerprint_of(const struct link_map *library, uintptr_t start) {
    enum { FIRST_PAGE_BYTES = 4096 };
    struct reader reader = {0};
    uint64_t hash = mix((uintptr_t)library, start);
    for (uintptr_t at = start, word; at < start + FIRST_PAGE_BYTES && read_word(&reader, at, &word); at += sizeof word)
        hash = mix(hash, word);
    return hash;
}

static uint32_t identify(const struct link_map *library, uintptr_t start, bool is_executable) {
    uint64_t fingerprint = fingerprint_of(library, start);
    struct identified *entry = identified;
    while (entry < identified + identified_count && entry->fingerprint != fingerprint) entry++;
    if (entry == identified + MAX_MODULES) return 0;
    if (entry == identified + identified_count) {
        find_path(library->l_name, is_executable);
        *entry = (struct identified){.fingerprint = fingerprint, .id = shared_id(start, is_executable)};
        identified_count++;
    }
    entry->generation = LOAD(generation);
    return entry->id;
}

static void forget_unloaded(uint32_t current) {
    for (uint32_t i = identified_count; i-- > 0;)
        if (identified[i].generation < current) identified[i] = identified[--identified_count];
}

static void await_driver(uint32_t first) {
    int64_t end = now_ns() + LONGEST_WAIT_FOR_DRIVER_NS;
    for (uint32_t i = first; i < LOAD(count); i++) {
        _Atomic uint32_t *is_held = &shared->modules[loaded[i].id].is_held;
        while (loaded[i].id && !LOAD(*is_held) && LOAD(shared->holds_modules)) {
            struct timespec left = timespec_of(max_of(0, end - now_ns()));
            KERNEL(SYS_futex, is_held, FUTEX_WAIT, 0, &left);
            if (now_ns() >= end) STORE(shared->holds_modules, 0);
        }
    }
}

static struct module describe(uintptr_t bias, const ElfW(Phdr) * headers, size_t header_count, bool stays) {
    struct module module = {.start = UINTPTR_MAX, .bias = bias};
    for (size_t i = 0; i < header_count; i++)
        if (headers[i].p_type == PT_GNU_EH_FRAME) module.unwind_index = bias + headers[i].p_vaddr;
    for (size_t i = 0; i < header_count; i++) {
        uintptr_t start = bias + headers[i].p_vaddr, end = start + headers[i].p_memsz;
        if (headers[i].p_type != PT_LOAD) continue;
        if (start < module.start) module.start = start;
        if (end > module.end) module.end = end;
        if (stays && !(headers[i].p_flags & PF_W) && start <= module.unwind_index && module.unwind_index < end)
            module.tables = (struct reader){start, end, 0};
    }
    return module;
}

static const struct module *lookup(uintptr_t pc, uint32_t among) {
    for (uint32_t i = 0; i < among; i++)
        if (loaded[i].start <= pc && pc < loaded[i].end) return &loaded[i];
    return NULL;
}

static void add(const struct link_map *library, bool is_executable, bool stays) {
    size_t header_count;
    const ElfW(Phdr) *headers = headers_of(library, &header_count);
    if (!headers) return;
    struct module module = describe(library->l_addr, headers, header_count, stays);
    module.id = identify(library, module.start, is_executable);
    module.is_shim = is_shim(library);
    loaded[count] = module;
    STORE(count, count + 1);
}

static void search(const struct link_map *library, bool stays) {
    struct reader reader = {0};
    for (int steps = 0; library && steps < MAX_MODULES && count < MAX_MODULES; steps++, library = library->l_next) {
        if (!can_read(&reader, (uintptr_t)library, sizeof *library)) return;
        if (!lookup((uintptr_t)library->l_ld, count)) add(library, library == loader_state()->r_map, stays);
    }
}

static void list_anew_after_unloading(void) {
    uint32_t current = LOAD(generation);
    if (listed_generation == current) return;
    STORE(count, initial_count);
    search(loader_state()->r_map, false);
    forget_unloaded(current);
    listed_generation = current;
}

static void list_all(void) {
    /* A constructor that ran before ours may have opened libraries, but those come after the loader itself. */
    search(loader_state()->r_map, true);
    while (initial_count < count && loaded[initial_count++].bias != loader_state()->r_ldbase) {
    }
    for (uint32_t i = initial_count; i < count; i++) loaded[i].tables = (struct reader){0};
}

void list_initial_modules(void) {
    list_all();
    await_driver(0);
}

/* A sleep would wipe out what the kernel remembers of a borrowed thread's own. */
static bool await_turn_to_search(void) {
    for (int64_t end = now_ns() + LONGEST_WAIT_FOR_SEARCH_NS; atomic_flag_test_and_set(&searching);) {
        if (now_ns() > end) return false;
        KERNEL(SYS_futex, &unloading, FUTEX_WAIT_PRIVATE, LOAD(unloading),
               &(struct timespec){.tv_nsec = 50 * MICROSECOND});
    }
    return true;
}

bool list_modules_anew(void) {
    if (!await_turn_to_search()) return false;
    STORE(count, 0);
    initial_count = identified_count = 0;
    listed_generation = atomic_fetch_add(&generation, 1) + 1;
    list_all();
    atomic_flag_clear(&searching);
    return true;
}

void list_opened_libraries(void) {
    if (!await_turn_to_search()) return;
    /* Another thread's dlclose may have freed these very addresses, and not yet have said so. */
    if (LOAD(unloading)) atomic_fetch_add(&generation, 1);
    list_anew_after_unloading();
    const struct link_map *library = loader_state()->r_map;
    while (library->l_next) library = library->l_next;
    while (library->l_prev && !lookup((uintptr_t)library->l_ld, count)) library = library->l_prev;
    search(library, false);
    atomic_flag_clear(&searching);
    await_driver(initial_count);
}

void search_for_new_libraries(void) {
    if (LOAD(unloading) || loader_state()->r_state != RT_CONSISTENT || atomic_flag_test_and_set(&searching)) return;
    int64_t now = now_ns();
    list_anew_after_unloading();
    if (now >= next_search_ns) {
        search(loader_state()->r_map, false);
        next_search_ns = now + SEARCH_INTERVAL_NS;
    }
    atomic_flag_clear(&searching);
}

static uint32_t current_count(void) { return listed_generation == LOAD(generation) ? LOAD(count) : initial_count; }

static const struct module *current_module(uintptr_t pc) { return lookup(pc, current_count()); }

bool find_module(uintptr_t pc, struct module *found) {
    const struct module *module = current_module(pc);
    if (!module) {
        search_for_new_libraries();
        module = current_module(pc);
    }
    if (module) *found = *module;
    return module != NULL;
}

bool is_constant(const void *address) {
    const struct module *module = lookup((uintptr_t)address, initial_count);
    return module && (uintptr_t)address - module->tables.start < module->tables.end - module->tables.start;
}

uintptr_t address_in_process(uint64_t code_address) {
    for (uint32_t i = 0, among = current_count(); i < among; i++)
        if (loaded[i].id == code_address >> MODULE_SHIFT)
            return loaded[i].bias + (code_address & ((UINT64_C(1) << MODULE_SHIFT) - 1));
    return 0;
}

uint64_t module_list_version(void) { return (uint64_t)LOAD(generation) << 32 | current_count(); }

uint32_t module_generation(void) { return LOAD(generation); }

bool is_unloading(void) { return LOAD(unloading) != 0; }

EXPORT int dlclose(void *handle) {
    atomic_fetch_add(&unloading, 1);
    int result = REAL(dlclose)(handle);
    atomic_fetch_add(&generation, 1);
    atomic_fetch_sub(&unloading, 1);
    /* Now, before a rebuilt library can be loaded in the place of this one. */
    if (LOAD(count)) search_for_new_libraries();
    return result;
}
