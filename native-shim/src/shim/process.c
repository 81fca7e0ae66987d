#include "process.h"

#include "calls.h"
#include "imports.h"
#include "modules.h"
#include "points.h"
#include "runtimes.h"
#include "sampler.h"
#include "sandbox.h"
#include "signal_stacks.h"
#include "signals.h"
#include "symbols.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

enum state { UNTRIED, ATTACHING, ATTACHED, ALONE };

struct region *region;
int visible_pid, process_rank = -1;
static _Atomic enum state state;
static long own_pid;

/* Programs such as bash define a getenv of their own, which does not work yet. */
const char *variable(const char *name) {
    for (char **entry = environ; *entry; entry++) {
        size_t i = 0;
        while (name[i] && name[i] == (*entry)[i]) i++;
        if (!name[i] && (*entry)[i] == '=') return *entry + i + 1;
    }
    return NULL;
}

static const char *parse_number(const char *text, unsigned base, uint64_t *value) {
    for (*value = 0; (*text >= '0' && *text <= '9') || (*text >= 'a' && *text <= 'f'); text++)
        *value = *value * base + (*text <= '9' ? *text - '0' : *text - 'a' + 10);
    return text;
}

/* Once the driver has ended, its segment's number may be given to another, hence the token. */
static struct region *map_region(const char *address) {
    uint64_t token, id;
    address = parse_number(address, 16, &token);
    if (*address != ':') return NULL;
    parse_number(address + 1, 10, &id);
    struct shmid_ds segment = {0};
    if (KERNEL(SYS_shmctl, id, IPC_STAT, &segment) != 0 || segment.shm_segsz != sizeof(struct region)) return NULL;
    long memory = KERNEL(SYS_shmat, id, NULL, 0);
    if (memory <= 0) return NULL;
    struct region *mapped = (struct region *)memory;
    KERNEL(SYS_madvise, mapped, sizeof *mapped, MADV_DONTDUMP);
    if (mapped->token == token && mapped->version == LAYOUT_VERSION) return mapped;
    KERNEL(SYS_shmdt, mapped);
    return NULL;
}

/* A process lies in one of a few slots after its number. */
static struct process_slot *slot_holding(int wanted, int pid) {
    enum { REACH = 64 };
    for (unsigned i = 0; i < REACH; i++) {
        struct process_slot *slot = &region->processes[((unsigned)pid + i) % MAX_PROCESSES];
        if (LOAD(slot->pid) == wanted) return slot;
    }
    return NULL;
}

bool is_program_process(int pid) { return slot_holding(pid, pid) != NULL; }

static void register_process(void) {
    struct stat namespace = {0};
    own_pid = KERNEL(SYS_getpid);
    KERNEL(SYS_newfstatat, AT_FDCWD, "/proc/self/ns/pid", &namespace, 0);
    visible_pid = namespace.st_ino == region->pid_namespace ? (int)own_pid : 0;
    struct process_slot *slot = visible_pid ? slot_holding(visible_pid, visible_pid) : NULL;
    while (visible_pid && !slot && (slot = slot_holding(0, visible_pid))) {
        int32_t unused = 0;
        if (!atomic_compare_exchange_strong(&slot->pid, &unused, visible_pid)) slot = NULL;
    }
    if (slot)
        STORE(slot->rank, process_rank);
    else
        ADD(region->counters.untracked_processes, 1);
}

void announce_spawn(void) {
    if (!is_attached()) return;
    STORE(region->last_spawn_ns, now_ns());
    if (is_forbidden(SYS_shmat) || is_forbidden(SYS_shmctl)) ADD(region->counters.sandboxed_processes, 1);
}

static void before_fork(void) {
    before_waking(CALLER);
    announce_spawn();
}

static void after_fork_in_child(void) {
    if (!is_attached()) return;
    register_process();
    forget_process_spun();
    leave_stripe();
    restart_thread_in_child();
}

static bool connect_to_driver(void) {
    const char *address = variable(REGION_VARIABLE);
    /* Only glibc has it. Under another C library we load, and stay out of the way. */
    int (*at_fork)(void (*)(void), void (*)(void), void (*)(void), void *) = next_definition("__register_atfork");
    region = inherit_forbidden_calls() && address && at_fork ? map_region(address) : NULL;
    if (!region) return false;
    find_fast_clock();
    register_process();
    list_initial_modules();
    if (!prepare_threads() || at_fork(before_fork, NULL, after_fork_in_child, NULL) != 0 || !take_sample_signal())
        return false;
    change_signal_mask(SIG_UNBLOCK, SIGNAL_BIT(SAMPLE_SIGNAL));
    catch_overflow_signal();
    return true;
}

bool attach(void) {
    enum state untried = UNTRIED;
    if (LOAD(state) == UNTRIED && environ && atomic_compare_exchange_strong(&state, &untried, ATTACHING)) {
        int saved_errno = errno;
        STORE(state, connect_to_driver() ? ATTACHED : ALONE);
        adopted_thread();
        errno = saved_errno;
    }
    return is_attached();
}

bool is_attached(void) { return LOAD(state) == ATTACHED; }
bool is_alone(void) { return LOAD(state) == ALONE; }

void stop_profiling(void) {
    if (atomic_exchange(&state, ALONE) != ATTACHED) return;
    ADD(region->counters.sandboxed_processes, 1);
    give_up_sample_signal();
    if (this_thread) stop_sampler(this_thread);
}

bool in_borrowed_memory(void) { return own_pid && KERNEL(SYS_getpid) != own_pid; }

__attribute__((constructor)) static void on_load(void) {
    correct_imports_of_wrappers();
    /* Even without a driver, a rank must answer the ranks that have one. */
    if (attach() || variable(EVERY_RANK_VARIABLE)) follow_runtimes();
}

/* The parent may be waiting for this process to end. */
__attribute__((destructor)) static void on_exit_of_process(void) { before_waking(CALLER); }
