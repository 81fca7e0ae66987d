/* Finds the shared memory by the number in the environment, and enters the process in its table. */
#include "platform/connection.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

enum state { UNTRIED, CONNECTING, CONNECTED, ALONE };

const long NEEDED_CALLS[] = {SYS_rt_sigreturn, SYS_rt_sigprocmask, SYS_rt_sigaction, SYS_clock_gettime,
                             SYS_getrusage,    SYS_getpid,         SYS_gettid,       -1};
int visible_pid, process_rank = -1;
static _Atomic enum state state;
static long own_pid;
bool was_loaded_late;
_Atomic uint32_t connection_number;
static _Atomic int signal_sources;

/* Programs such as bash define a getenv of their own, which does not work yet. */
const char *variable(const char *name) {
    for (char **entry = environ; *entry; entry++) {
        size_t i = 0;
        while (name[i] && name[i] == (*entry)[i]) i++;
        if (!name[i] && (*entry)[i] == '=') return *entry + i + 1;
    }
    return NULL;
}

const char *parse_number(const char *text, unsigned base, uint64_t *value) {
    for (*value = 0; (*text >= '0' && *text <= '9') || (*text >= 'a' && *text <= 'f'); text++)
        *value = *value * base + hex_digit(*text);
    return text;
}

/* Once the driver has ended, its segment's number may be given to another, hence the token. */
static struct shared *map_shared_memory(const char *address) {
    uint64_t token, id;
    address = parse_number(address, 16, &token);
    if (*address != ':') return NULL;
    parse_number(address + 1, 10, &id);
    struct shmid_ds segment = {0};
    if (KERNEL(SYS_shmctl, id, IPC_STAT, &segment) != 0 || segment.shm_segsz != sizeof(struct shared)) return NULL;
    long memory = KERNEL(SYS_shmat, id, NULL, 0);
    if (memory <= 0) return NULL;
    struct shared *mapped = (struct shared *)memory;
    KERNEL(SYS_madvise, mapped, sizeof *mapped, MADV_DONTDUMP);
    if (mapped->token == token && mapped->version == LAYOUT_VERSION) return mapped;
    KERNEL(SYS_shmdt, mapped);
    return NULL;
}

/* A process lies in one of a few slots after its number. */
static struct process_slot *slot_holding(int wanted, int pid) {
    enum { REACH = 64 };
    for (unsigned i = 0; i < REACH; i++) {
        struct process_slot *slot = &shared->processes[((unsigned)pid + i) % MAX_PROCESSES];
        if (LOAD(slot->pid) == wanted) return slot;
    }
    return NULL;
}

bool is_program_process(int pid) { return slot_holding(pid, pid) != NULL; }

static void register_as(int pid) {
    own_pid = KERNEL(SYS_getpid);
    visible_pid = pid;
    struct process_slot *slot = visible_pid ? slot_holding(visible_pid, visible_pid) : NULL;
    while (visible_pid && !slot && (slot = slot_holding(0, visible_pid))) {
        int32_t unused = 0;
        if (!atomic_compare_exchange_strong(&slot->pid, &unused, visible_pid)) slot = NULL;
    }
    if (slot)
        STORE(slot->rank, process_rank);
    else
        ADD(shared->counters.untracked_processes, 1);
}

void register_process(void) {
    struct stat namespace = {0};
    KERNEL(SYS_newfstatat, AT_FDCWD, "/proc/self/ns/pid", &namespace, 0);
    register_as(namespace.st_ino == shared->pid_namespace ? (int)KERNEL(SYS_getpid) : 0);
}

void announce_spawn(void) {
    if (!is_connected()) return;
    STORE(shared->last_spawn_ns, now_ns());
    if (is_forbidden(SYS_shmat) || is_forbidden(SYS_shmctl)) ADD(shared->counters.sandboxed_processes, 1);
}

/* The list is a hexadecimal digit for every four calls, of a fixed length so that it can be changed in place. */
static char *list_in_environment(void) {
    char *list = (char *)variable(FORBIDDEN_CALLS_VARIABLE);
    size_t length = 0;
    while (list && list[length]) length++;
    return length == SYSTEM_CALLS / 4 ? list : NULL;
}

void list_forbidden_calls(void) {
    char *list = list_in_environment();
    for (long call = 0, digit = 0; list && call < SYSTEM_CALLS; call++) {
        digit = (call % 4 ? digit : 0) | is_forbidden(call) << call % 4;
        list[call / 4] = "0123456789abcdef"[digit];
    }
}

static bool map_unless_forbidden(void) {
    const char *list = list_in_environment(), *address = variable(SHARED_MEMORY_VARIABLE);
    for (long call = 0; list && call < SYSTEM_CALLS; call++)
        if (hex_digit(list[call / 4]) >> call % 4 & 1) forbid(call);
    for (const long *call = NEEDED_CALLS; *call >= 0; call++)
        if (is_forbidden(*call)) return false;
    shared = address ? map_shared_memory(address) : NULL;
    if (shared) register_process();
    return shared;
}

bool connect_to_driver(void) {
    enum state untried = UNTRIED;
    if (LOAD(state) == UNTRIED && environ && atomic_compare_exchange_strong(&state, &untried, CONNECTING))
        STORE(state, map_unless_forbidden() ? CONNECTED : ALONE);
    return is_connected();
}

void connect_late(int pid) {
    register_as(pid);
    atomic_fetch_add(&connection_number, 1);
    atomic_store(&state, CONNECTED);
}

bool is_connected(void) { return LOAD(state) == CONNECTED; }

bool is_alone(void) { return LOAD(state) == ALONE; }

void disconnect(void) { atomic_store(&state, ALONE); }

/* Counted before the look at the state: then either the source sees the end, or the end sees the source. */
bool open_signal_source(void) {
    atomic_fetch_add(&signal_sources, 1);
    if (atomic_load(&state) == CONNECTED) return true;
    close_signal_source();
    return false;
}

void close_signal_source(void) { atomic_fetch_sub(&signal_sources, 1); }

bool has_signal_sources(void) { return atomic_load(&signal_sources) > 0; }

void forget_signal_sources(void) { STORE(signal_sources, 0); }

bool in_borrowed_memory(void) { return own_pid && KERNEL(SYS_getpid) != own_pid; }
