/* A stretch starts wherever a goroutine resumes or may wake another. A hurried thread follows only a few of these
 * events, and its audits find the waits. */
#include "runtimes/go/scheduler.h"

#include "delay/stretches.h"
#include "interpose/descriptors.h"
#include "runtimes/go/frames.h"
#include "runtimes/go/pace.h"
#include "sampling/sampler.h"

/* In the runtime's pollDesc. */
enum { DESCRIPTOR_AT = 8 };
/* A pause that lengthens a wait keeps one of Go's processors, so it may last longer than this only while no goroutine
 * is woken. */
#define SURE_HOLD_NS MILLISECOND

static THREAD_LOCAL bool is_between_goroutines;
static THREAD_LOCAL int32_t skipped_last;
static _Atomic uint32_t holders, wakings_while_held;
/* The high half of a site, above its line. */
static _Atomic uint64_t lines_of_sites[1 << 10];

static void leave(struct books *books, const struct g *g) {
    int64_t now = now_ns();
    /* It does not pause, since the goroutine may still hold a channel's lock. The debt outlasts the wait. */
    update_account(&books->account, now);
    struct goroutine *goroutine = goroutine_of(g);
    if (goroutine) {
        goroutine->wait.plan = books->account.plan;
        goroutine->wait.start_ns = now;
        goroutine->wait.taken_ns = books->account.taken_ns;
    }
    books->call = (struct call){.kind = SPINNING, .start_ns = now};
    is_between_goroutines = true;
}

static uint32_t line_of(const struct g *g, uint64_t site) {
    uint64_t key = mix(site, LOAD(shared->table_serial));
    _Atomic uint64_t *slot = &lines_of_sites[key % COUNT_OF(lines_of_sites)];
    uint64_t known = LOAD(*slot);
    if (known >> 32 != key >> 32) {
        known = key >> 32 << 32 | walk_stack(this_unwinder, saved_frame(g), false, WHOLE_STACK)->attribution.line;
        STORE(*slot, known);
    }
    return (uint32_t)known;
}

static enum wait_kind kind_of_wait(const struct goroutine *goroutine, struct standpoint standpoint) {
    if (has_skipped_since(goroutine->wait.start_ns)) return FOR_PEER;
    if (goroutine->wait.cause == AWAITS_DESCRIPTOR) return descriptor_kind(goroutine->wait.descriptor);
    /* time.Sleep has its own books, and the runtime's own timers are none that the program asked for. */
    return goroutine->wait.cause == AWAITS_TIMER && standpoint.roles & GO_AWAITS_PEER ? FOR_TIMEOUT : FOR_PEER;
}

static int64_t hold_processor(struct account *account, int64_t now) {
    if (debt_ns(account, now) <= SURE_HOLD_NS) return now;
    uint32_t wakings = LOAD(wakings_while_held);
    ADD(holders, 1);
    while (debt_ns(account, now) > SURE_HOLD_NS && LOAD(wakings_while_held) == wakings) {
        int64_t before = now;
        KERNEL(SYS_nanosleep, &(struct timespec){.tv_nsec = SURE_HOLD_NS / 4}, NULL);
        now = audit(account, before).now;
        count_pause(account, now - before, now);
        update_account(account, now);
    }
    ADD(holders, UINT32_MAX);
    if (LOAD(wakings_while_held) != wakings) excuse(account, INT64_MAX, now);
    return now;
}

/* Nothing paused the timer or the peer, so the thread owes what it has missed since the goroutine began to wait. */
static int64_t end_outside_wait(struct books *books, const struct g *g, const struct goroutine *goroutine,
                                enum wait_kind kind, int64_t now) {
    struct account *account = &books->account;
    int64_t waited_ns = now - max_of(books->call.start_ns, goroutine->wait.start_ns);
    books->call.kind = kind;
    books->call.caller = saved_frame(g);
    if (account->plan && goroutine->wait.plan == account->plan) {
        account->taken_ns = max_of(account->taken_ns, goroutine->wait.taken_ns);
        const struct walk *walk = walk_stack(this_unwinder, books->call.caller, false, WHOLE_STACK);
        credit_wait(books, walk->attribution, waited_ns, now);
    }
    sample_wait(this_sampler, kind, waited_ns);
    return settle(account, hold_processor(account, now), SLEEP_UNTIL_EVEN);
}

static void resume(struct books *books, const struct g *g) {
    struct account *account = &books->account;
    struct goroutine *goroutine = goroutine_of(g);
    struct standpoint standpoint = standpoint_of(g);
    int64_t now = now_ns(), idle_ns = is_between_goroutines ? now - books->call.start_ns : 0;
    is_between_goroutines = false;
    update_account(account, now);
    bool has_blocked = idle_ns >= SHORTEST_BLOCK_NS && audit(account, books->call.start_ns).in_call_ns > 0;
    if (has_blocked) check_for_missed_ticks(this_sampler);
    enum wait_kind kind = goroutine && idle_ns ? kind_of_wait(goroutine, standpoint) : FOR_PEER;
    if (kind != FOR_PEER && idle_ns >= SHORTEST_BLOCK_NS) {
        now = end_outside_wait(books, g, goroutine, kind, now);
    } else {
        excuse(account, idle_ns, now);
        now = settle(account, now, SPIN_UNTIL_EVEN);
    }
    if (goroutine) {
        if (standpoint.is_new) goroutine->woke_at = 0;
        if (kind == FOR_PEER && standpoint.roles & GO_AWAITS_PEER) goroutine->woke_at = line_of(g, standpoint.site);
        goroutine->wait.cause = AWAITS_PEER;
        goroutine->wait.ended_idleness = has_blocked;
    }
    start_stretch(books, standpoint.site, now);
}

static void signal_peers(struct books *books, const struct g *g, const struct registers *at) {
    if (!g || is_between_goroutines) return;
    start_stretch(books, site_of(g, at), end_stretch(books, false));
}

/* Between two goroutines, it is the timers that wake others. */
static void note_waking(const struct g *woken) {
    struct goroutine *goroutine = goroutine_of(woken);
    if (goroutine) goroutine->wait.cause = is_between_goroutines ? AWAITS_TIMER : AWAITS_PEER;
    if (LOAD(holders)) ADD(wakings_while_held, 1);
}

static void note_descriptor(const struct g *g, uintptr_t poll_record) {
    struct goroutine *goroutine = goroutine_of(g);
    if (!goroutine) return;
    goroutine->wait.cause = AWAITS_DESCRIPTOR;
    goroutine->wait.descriptor = *(const int *)(poll_record + DESCRIPTOR_AT);
}

static void follow_all(struct books *books, enum go_event event, const struct registers *at,
                       const struct switched *saved) {
    const struct g *current = (const struct g *)saved->r14;
    if (event == GO_RESUMES) {
        /* Its one argument is on the stack, and points to the goroutine's saved registers. */
        resume(books, (const struct g *)(((const uintptr_t *)at->sp)[1] - offsetof(struct g, saved_sp)));
    } else if (event == GO_LEAVES) {
        leave(books, current);
    } else if (event == GO_POLLS) {
        note_descriptor(current, saved->left->rax);
    } else {
        signal_peers(books, running_g(current), at);
        if (event == GO_READIES) note_waking((const struct g *)saved->left->rax);
    }
}

static void follow_some(struct books *books) {
    start_stretch(books, 0, end_stretch(books, false));
    if (LOAD(holders)) ADD(wakings_while_held, 1);
}

void follow_scheduler(enum go_event event, const struct registers *at, const struct switched *saved) {
    struct books *books = this_books;
    if (!books || books->phase != (is_between_goroutines ? IN_CALL : IN_PROGRAM)) return;
    books->wrapper_sp = UINTPTR_MAX;
    set_phase(books, IN_SHIM);
    int32_t skipping = pace_events(1 + skipped_last);
    books->is_paced_by_runtime = true;
    books->account.is_hurried = skipping > 0;
    if (!skipping || is_between_goroutines)
        follow_all(books, event, at, saved);
    else if (event != GO_LEAVES)
        follow_some(books);
    paced_countdown = skipped_last = is_between_goroutines || event == GO_LEAVES ? 0 : skipping;
    set_phase(books, is_between_goroutines ? IN_CALL : IN_PROGRAM);
}

void catch_up_with_pace(void) {
    if (!skipped_last || this_books->phase != IN_PROGRAM || review_pace()) return;
    paced_countdown = skipped_last = 0;
    this_books->account.is_hurried = false;
}
