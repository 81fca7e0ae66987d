#include "sampler.h"

#include "modules.h"
#include "process.h"
#include "rings.h"
#include "stretches.h"

/* The calling thread's clocks that advance by whole ticks: all of them, and those in user mode. The kernel encodes
 * them as ~tid << 3 | per-thread flag | which, with tid 0 for the caller. */
enum { TICKED_CLOCK = -4, TICKED_IN_USER_CLOCK = -3 };
enum { TIMER_MARK = 0x63617573, TICKS_WITHOUT_PERF = 5 };

/* A perf event adds about 12 µs to each wait on a virtual machine, so at the higher rate it costs 2 %. */
enum { OFTEN_PER_SECOND = 1600, SELDOM_PER_SECOND = 1000 };
/* Short bursts of work meet the tick by chance: so many ticks' worth pass unseen once in 20,000 times. */
enum { TELLING_MISSED_TICKS = 10 };

#define PACE_SPAN_NS (100 * MILLISECOND)
#define WAIT_PERIOD_NS MILLISECOND

static int64_t tick_ns;

static uint64_t next_random(struct sampler *sampler) {
    return sampler->random = mix(sampler->random, 0x632be59bd9b4e019U);
}

/* Due at once and always, so that even a thread far shorter than a tick has its fair chance of a sample. */
static long set_timer(const struct sampler *sampler, int flags) {
    struct itimerspec every_tick = {.it_interval.tv_nsec = MICROSECOND, .it_value.tv_nsec = MICROSECOND};
    return KERNEL(SYS_timer_settime, sampler->timer, flags, &every_tick, NULL);
}

static void start_timer(struct thread *thread, bool is_user_only) {
    struct sampler *sampler = &thread->sampler;
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL, .sigev_value.sival_int = TIMER_MARK};
    event._sigev_un._tid = thread->tid;
    sampler->is_user_only = is_user_only;
    if (KERNEL(SYS_timer_create, is_user_only ? TICKED_IN_USER_CLOCK : CLOCK_THREAD_CPUTIME_ID, &event,
               &sampler->timer) != 0)
        sampler->timer = -1;
    if (set_timer(sampler, 0) != 0) ADD(region->counters.unsampled_threads, 1);
}

void start_sampler(struct thread *thread) {
    struct timespec tick = {0};
    if (!tick_ns && KERNEL(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &tick) == 0)
        tick_ns = max_of(nanos_of(&tick), MILLISECOND);
    struct sampler *sampler = &thread->sampler;
    *sampler =
        (struct sampler){.period_ns = tick_ns, .user_ns_since_perf = SECOND, .random = mix(now_ns(), thread->tid)};
    sampler->seen_cpu_ns = thread->account.audit.cpu_ns;
    sampler->unreported_wait_ns = (int64_t)(next_random(sampler) % WAIT_PERIOD_NS);
    start_timer(thread, has_unguarded_ring(NULL));
}

void keep_timer_to_user_mode(struct thread *thread) {
    if (thread->sampler.is_user_only) return;
    stop_sampler(thread);
    start_timer(thread, true);
}

void hold_timer(struct thread *thread) {
    if (thread->sampler.is_held || thread->sampler.is_user_only) return;
    thread->sampler.is_held = true;
    KERNEL(SYS_timer_settime, thread->sampler.timer, 0, &(struct itimerspec){0}, NULL);
}

/* A time that is past fires at once, so the ticks that the call took are sampled while it is still on the stack. */
void release_timer(struct thread *thread) {
    thread->sampler.is_held = false;
    set_timer(&thread->sampler, clock_ns(TICKED_CLOCK) > thread->sampler.ticked_ns ? TIMER_ABSTIME : 0);
}

void stop_sampler(struct thread *thread) {
    /* After a fork that bypassed libc, the number may be that of a timer of the program's. */
    if (thread->sampler.timer >= 0 && thread->tid == KERNEL(SYS_gettid))
        KERNEL(SYS_timer_delete, thread->sampler.timer);
    thread->sampler.timer = -1;
}

bool is_sample_signal(const siginfo_t *info) {
    return info->si_code == POLL_IN || (info->si_code == SI_TIMER && info->si_value.sival_int == TIMER_MARK);
}

void walk_from_call(struct thread *thread, const struct registers *caller, enum walk_extent extent) {
    walk_stack(&thread->unwinder, *caller, false, extent, &thread->walk);
}

static void report_sample(struct thread *thread, int64_t weight_ns, unsigned flags) {
    const struct walk *walk = &thread->walk;
    if (plan_selects(LOAD(region->plan), walk->place)) ADD(region->counters.selected_samples, 1);
    int64_t every = clamp((int64_t)LOAD(region->report_every), 1, 1000);
    if (every > 1 && next_random(&thread->sampler) % every) return;
    if (LOAD(region->samples_claimed) - LOAD(region->samples_read) >= RING_SAMPLES) {
        ADD(region->counters.lost_samples, 1);
        return;
    }
    uint64_t ticket = ADD(region->samples_claimed, 1);
    struct sample *sample = &region->samples[ticket % RING_SAMPLES];
    sample->weight_ns = weight_ns * every;
    sample->pid = visible_pid;
    sample->tid = visible_pid ? thread->tid : 0;
    sample->rank = process_rank;
    bool spares_perf = thread->sampler.blocks_often && !thread->sampler.misses_ticks;
    sample->flags = flags | (spares_perf ? SAMPLE_BLOCKS_OFTEN : 0) | (walk->is_broken ? SAMPLE_BROKEN : 0);
    sample->depth = walk->depth;
    for (unsigned i = 0; i < walk->depth; i++) sample->frames[i] = walk->frames[i];
    STORE(sample->ticket, ticket + 1);
}

void sample_wait(struct thread *thread, enum wait_kind kind, int64_t waited_ns) {
    struct sampler *sampler = &thread->sampler;
    if (waited_ns < WAIT_PERIOD_NS) {
        sampler->unreported_wait_ns += waited_ns;
        if (sampler->unreported_wait_ns < WAIT_PERIOD_NS) return;
        sampler->unreported_wait_ns -= WAIT_PERIOD_NS;
        waited_ns = WAIT_PERIOD_NS;
    }
    walk_from_call(thread, &thread->call.caller, WHOLE_STACK);
    report_sample(thread, waited_ns, kind == FOR_DEVICE ? SAMPLE_DEVICE : SAMPLE_WAITING);
}

void check_for_missed_ticks(struct thread *thread) {
    struct sampler *sampler = &thread->sampler;
    if (thread->account.audit.cpu_ns - sampler->seen_cpu_ns < TELLING_MISSED_TICKS * tick_ns) return;
    sampler->seen_cpu_ns = thread->account.audit.cpu_ns;
    sampler->misses_ticks = true;
    thread->walk.depth = 0;
    thread->walk.place = (struct place){0};
    report_sample(thread, 1, SAMPLE_MISSED_TICKS);
}

static void measure_pace(struct sampler *sampler, int64_t now) {
    if (now - sampler->paced_ns < PACE_SPAN_NS) return;
    int64_t blocks = voluntary_switches(), limit = sampler->blocks_often ? SELDOM_PER_SECOND : OFTEN_PER_SECOND;
    sampler->blocks_often = (blocks - sampler->paced_blocks) * SECOND / (now - sampler->paced_ns) > limit;
    sampler->paced_blocks = blocks;
    sampler->paced_ns = now;
}

static int64_t perf_weight_ns(struct sampler *sampler) {
    sampler->user_ns_since_perf = 0;
    return sampler->period_ns = clamp(LOAD(region->perf_period_ns), 10 * MICROSECOND, SECOND);
}

/* 0 for a tick that perf covers. */
static int64_t tick_weight_ns(struct sampler *sampler) {
    int64_t all = clock_ns(TICKED_CLOCK) - sampler->ticked_ns,
            user = clock_ns(TICKED_IN_USER_CLOCK) - sampler->ticked_in_user_ns;
    bool is_first = sampler->ticked_ns == 0;
    sampler->ticked_ns += all;
    sampler->ticked_in_user_ns += user;
    sampler->user_ns_since_perf += user;
    if (sampler->is_user_only) all = user; /* nothing tells where the rest was spent */
    if (sampler->user_ns_since_perf < TICKS_WITHOUT_PERF * tick_ns) return all - user > tick_ns / 2 ? all - user : 0;
    sampler->period_ns = tick_ns;
    return is_first || all <= 0 ? tick_ns : all; /* the clocks of a main thread include the program before exec */
}

/* A pause in the last handler used up part of this period. */
static int64_t without_pause(struct sampler *sampler, int64_t weight_ns) {
    if (!sampler->resumed_cpu_ns) return weight_ns;
    int64_t worked = clock_ns(CLOCK_THREAD_CPUTIME_ID) - sampler->resumed_cpu_ns;
    sampler->resumed_cpu_ns = 0;
    return clamp(worked, 0, weight_ns);
}

/* A jump out of a signal handler, or an exception, can leave a wrapper unfinished. */
static bool wrapper_was_abandoned(const struct thread *thread) {
    const struct walk *walk = &thread->walk;
    return walk->last_sp >= thread->wrapper_sp && (!walk->wrapper_sp || walk->wrapper_sp >= thread->wrapper_sp);
}

/* A runtime that waits for its threads runs tasks meanwhile: code in scope that it called, and that is not its own. */
static bool is_running_task(const struct thread *thread) {
    struct module module;
    return thread->call.kind == IN_RUNTIME && thread->walk.place_pc && find_module(thread->walk.place_pc, &module) &&
           module.start != thread->call.runtime;
}

static bool sample_task(struct thread *thread, int64_t weight_ns, int64_t now) {
    struct account *account = &thread->account;
    struct call *call = &thread->call;
    excuse(account, now - call->start_ns - call->worked_ns - weight_ns, now);
    if (plan_selects(account->plan, thread->walk.place)) earn(account, weight_ns);
    int64_t resumed = settle(account, now, SPIN_ONCE);
    call->worked_ns = resumed - call->start_ns;
    return resumed != now;
}

static void sample_work(struct thread *thread, int64_t weight_ns, int64_t now, bool is_spinning) {
    struct account *account = &thread->account;
    enum phase phase = thread->phase;
    update_account(account, now);
    thread->sampler.samples++;
    /* A loop around the spin hint waits for another thread. */
    if (is_spinning) excuse(account, weight_ns, now);
    bool paused =
        phase == IN_CALL ? sample_task(thread, weight_ns, now) : sample_stretch(thread, thread->walk.place, weight_ns);
    if (paused) thread->sampler.resumed_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    report_account(account);
}

static void sample(struct thread *thread, bool from_perf, const ucontext_t *context, int64_t now) {
    thread->sampler.seen_cpu_ns = thread->account.audit.cpu_ns;
    measure_pace(&thread->sampler, now);
    int64_t weight_ns = from_perf ? perf_weight_ns(&thread->sampler) : tick_weight_ns(&thread->sampler);
    if (!weight_ns) return;
    weight_ns = without_pause(&thread->sampler, weight_ns);

    struct registers interrupted = registers_of(context);
    if (uses_breakpoints && is_at_breakpoint(thread, interrupted.pc)) return;
    /* The shim's own time is nobody's, and it may be using the unwinder. */
    if (thread->phase == IN_SHIM && interrupted.sp < thread->wrapper_sp) return;
    walk_interrupted(&thread->unwinder, context, &thread->walk);
    if (thread->phase != IN_PROGRAM && wrapper_was_abandoned(thread)) set_phase(thread, IN_PROGRAM);
    if (thread->phase == IN_SHIM) return;

    enum wait_kind kind = thread->call.kind;
    bool is_work = thread->phase == IN_PROGRAM || is_running_task(thread);
    if (!is_work && (kind == SPINNING || kind == IN_RUNTIME || kind == FOR_DEVICE)) return;
    bool is_spinning = is_work && was_spinning(context);
    if (is_spinning) thread->walk.place = (struct place){0};
    if (!is_spinning && weight_ns > thread->sampler.period_ns / 20)
        report_sample(thread, weight_ns, from_perf ? SAMPLE_FROM_PERF : 0);
    if (is_work) sample_work(thread, weight_ns, now, is_spinning);
}

void take_sample(struct thread *thread, const siginfo_t *info, const ucontext_t *context) {
    struct sampler *sampler = &thread->sampler;
    int64_t now = now_ns();
    bool from_perf = info->si_code == POLL_IN;
    if (!from_perf && has_unguarded_ring(context)) keep_timer_to_user_mode(thread);
    if (now - LOAD(region->deadline_ns) > SECOND) return;
    /* Signals queue up behind a handler that pauses, and those stand for no work. */
    if (!from_perf || now - sampler->perf_done_ns > sampler->period_ns / 20) sample(thread, from_perf, context, now);
    if (from_perf) sampler->perf_done_ns = now_ns();
}
