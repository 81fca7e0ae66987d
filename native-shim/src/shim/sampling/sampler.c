/* A signal becomes a weight, which is the time that it stands for, and a stack. Both go to the driver, and the weight
 * to the thread's books. */
#include "sampling/sampler.h"

#include "delay/stretches.h"
#include "loader/modules.h"
#include "platform/connection.h"
#include "points/breakpoints.h"
#include "protocol/code_table.h"
#include "unwind/spin_loops.h"
#include "unwind/walk.h"

enum { TICKS_WITHOUT_PERF = 5 };
/* A perf event adds about 12 µs to each wait on a virtual machine, so at the higher rate it costs 2 %. */
enum { OFTEN_PER_SECOND = 1600, SELDOM_PER_SECOND = 1000, POOL_THREADS = 5 };
/* Short bursts of work meet the tick by chance: so many ticks' worth pass unseen once in 20,000 times. */
enum { TELLING_MISSED_TICKS = 10 };
#define PACE_SPAN_NS (100 * MILLISECOND)
#define WAIT_PERIOD_NS MILLISECOND

THREAD_LOCAL struct sampler *this_sampler;

static uint64_t next_random(struct sampler *sampler) {
    return sampler->random = mix(sampler->random, 0x632be59bd9b4e019U);
}

void start_sampler(struct sampler *sampler) {
    *sampler = (struct sampler){.user_ns_since_perf = SECOND,
                                .seen_cpu_ns = this_books->account.audit.cpu_ns,
                                .random = mix(now_ns(), (uintptr_t)sampler)};
    sampler->unreported_wait_ns = (int64_t)(next_random(sampler) % WAIT_PERIOD_NS);
    this_books->samples = 0;
    this_books->period_ns = tick_ns();
    start_timer(&sampler->timer);
}

static void report_sample(struct sampler *sampler, const struct walk *walk, int64_t weight_ns, unsigned flags) {
    if (!(flags & SAMPLE_NEW_CODE) && plan_selects(LOAD(shared->plan), walk->attribution))
        ADD(shared->counters.selected_samples, 1);
    int64_t every = clamp((int64_t)LOAD(shared->report_every), 1, 1000);
    if (every > 1 && next_random(sampler) % every) return;
    if (LOAD(shared->samples_claimed) - LOAD(shared->samples_read) >= RING_SAMPLES) {
        ADD(shared->counters.lost_samples, 1);
        return;
    }
    uint64_t ticket = ADD(shared->samples_claimed, 1);
    struct sample *sample = &shared->samples[ticket % RING_SAMPLES];
    sample->weight_ns = weight_ns * every;
    sample->pid = visible_pid;
    sample->tid = visible_pid ? sampler->timer.tid : 0;
    sample->rank = process_rank;
    /* A wait on a condition gives its lock up. */
    sample->lock = (flags & SAMPLE_WAITING) && this_books->call.kind == FOR_PEER ? 0 : walk->lock;
    sample->woke_at = flags & SAMPLE_DEVICE ? this_books->launch.line : this_books->woke_at;
    sample->kernel = flags & SAMPLE_DEVICE ? this_books->launch.kernel : 0;
    sample->task = walk->task;
    bool spares_perf = sampler->blocks_often && !sampler->misses_ticks;
    if (this_books->launched_ns && !(flags & SAMPLE_DEVICE)) flags |= SAMPLE_BESIDE_DEVICE;
    sample->flags = flags | (spares_perf ? SAMPLE_BLOCKS_OFTEN : 0) | (walk->is_broken ? SAMPLE_BROKEN : 0);
    sample->depth = walk->depth;
    for (unsigned i = 0; i < walk->depth; i++) sample->frames[i] = walk->frames[i];
    STORE(sample->ticket, ticket + 1);
}

void sample_wait(struct sampler *sampler, enum wait_kind kind, int64_t waited_ns) {
    /* A thread that only passes output on, as mpirun's does, waits for nothing that the program needs. */
    if (kind == FOR_OUTSIDE && waited_ns && sampler->works_in_scope) ADD(shared->counters.outside_wait_ns, waited_ns);
    if (waited_ns < WAIT_PERIOD_NS) {
        sampler->unreported_wait_ns += waited_ns;
        if (sampler->unreported_wait_ns < WAIT_PERIOD_NS) return;
        sampler->unreported_wait_ns -= WAIT_PERIOD_NS;
        waited_ns = WAIT_PERIOD_NS;
    }
    const struct walk *walk = walk_stack(this_unwinder, this_books->call.caller, false, WHOLE_STACK);
    report_sample(sampler, walk, waited_ns, kind == FOR_DEVICE ? SAMPLE_DEVICE : SAMPLE_WAITING);
}

void introduce_frames(struct sampler *sampler, const struct walk *walk) {
    enum { MOST_INTRODUCTIONS = 10000 }; /* the driver's table may be full */
    unsigned known = 0;
    while (known < walk->depth && row_at(walk->frames[known])) known++;
    if (known == walk->depth || sampler->introductions == MOST_INTRODUCTIONS) return;
    sampler->introductions++;
    report_sample(sampler, walk, 1, SAMPLE_NEW_CODE);
}

void check_for_missed_ticks(struct sampler *sampler) {
    static const struct walk NO_STACK;
    int64_t cpu_ns = this_books->account.audit.cpu_ns;
    if (cpu_ns - sampler->seen_cpu_ns < TELLING_MISSED_TICKS * tick_ns()) return;
    sampler->seen_cpu_ns = cpu_ns;
    sampler->misses_ticks = true;
    report_sample(sampler, &NO_STACK, 1, SAMPLE_MISSED_TICKS);
}

static void measure_pace(struct sampler *sampler, int64_t now) {
    if (now - sampler->paced_ns < PACE_SPAN_NS) return;
    int64_t blocks = thread_usage().blocks, limit = sampler->blocks_often ? SELDOM_PER_SECOND : OFTEN_PER_SECOND;
    /* In a large pool each thread blocks seldom, but all of them together do not. */
    int64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    int64_t pool = sampler->carries_tasks ? 1 : POOL_THREADS;
    int64_t span_ns = min_of(now - sampler->paced_ns, pool * (cpu_ns - sampler->paced_cpu_ns));
    sampler->blocks_often = (blocks - sampler->paced_blocks) * SECOND > limit * span_ns;
    sampler->paced_cpu_ns = cpu_ns;
    sampler->paced_blocks = blocks;
    sampler->paced_ns = now;
}

static int64_t perf_weight_ns(struct sampler *sampler) {
    sampler->user_ns_since_perf = 0;
    return this_books->period_ns = clamp(LOAD(shared->perf_period_ns), 10 * MICROSECOND, SECOND);
}

/* 0 for a tick that perf covers. */
static int64_t tick_weight_ns(struct sampler *sampler) {
    bool is_first = sampler->timer.ticked_ns == 0; /* the clocks of a main thread include the program before exec */
    struct ticks ticks = take_ticks(&sampler->timer);
    int64_t in_kernel_ns = ticks.all_ns - ticks.user_ns;
    sampler->ticked_in_kernel = !is_first && in_kernel_ns > ticks.user_ns;
    sampler->user_ns_since_perf += ticks.user_ns;
    if (sampler->user_ns_since_perf < TICKS_WITHOUT_PERF * tick_ns())
        return in_kernel_ns > tick_ns() / 2 ? in_kernel_ns : 0;
    this_books->period_ns = tick_ns();
    return is_first || ticks.all_ns <= 0 ? tick_ns() : ticks.all_ns;
}

/* The signal comes as the thread leaves the kernel. With neither a call nor a fault, it was there for an interrupt. */
static unsigned kernel_flag(struct sampler *sampler, const ucontext_t *context) {
    if (!sampler->ticked_in_kernel) return 0;
    int64_t faults_before = sampler->page_faults;
    sampler->page_faults = thread_usage().page_faults;
    if (was_in_system_call(context)) return SAMPLE_SYSTEM_CALL;
    return sampler->page_faults > faults_before ? SAMPLE_PAGE_FAULT : 0;
}

/* A pause in the last handler used up part of this period. */
static int64_t without_pause(struct sampler *sampler, int64_t weight_ns) {
    if (!sampler->resumed_cpu_ns) return weight_ns;
    int64_t worked = clock_ns(CLOCK_THREAD_CPUTIME_ID) - sampler->resumed_cpu_ns;
    sampler->resumed_cpu_ns = 0;
    return clamp(worked, 0, weight_ns);
}

/* A jump out of a signal handler, or an exception, can leave a wrapper unfinished. */
static bool wrapper_was_abandoned(const struct books *books, const struct walk *walk) {
    return walk->last_sp >= books->wrapper_sp && (!walk->wrapper_sp || walk->wrapper_sp >= books->wrapper_sp);
}

/* A runtime that waits for its threads runs tasks meanwhile: code in scope that it called, and that is not its own. */
static bool is_running_task(const struct call *call, const struct walk *walk) {
    struct module module;
    return call->kind == IN_RUNTIME && walk->attributed_pc && find_module(walk->attributed_pc, &module) &&
           module.start != call->runtime;
}

/* No wrapper saw it, but the code that waits for a disk is also the code that keeps the kernel busy. */
static void sample_disk_wait(struct sampler *sampler, const struct walk *walk, int64_t now) {
    int64_t waited_ns = this_books->account.disk_wait_ns;
    if (!waited_ns) return;
    this_books->account.disk_wait_ns = 0;
    report_sample(sampler, walk, waited_ns, SAMPLE_WAITING);
    credit_wait(this_books, walk->attribution, waited_ns, now);
}

static void sample(struct sampler *sampler, bool from_perf, const ucontext_t *context, int64_t now) {
    struct books *books = this_books;
    sampler->seen_cpu_ns = books->account.audit.cpu_ns;
    measure_pace(sampler, now);
    int64_t weight_ns = from_perf ? perf_weight_ns(sampler) : tick_weight_ns(sampler);
    if (!weight_ns) return;
    weight_ns = without_pause(sampler, weight_ns);

    struct registers interrupted = registers_of(context);
    /* The shim's own time is nobody's, and it may be using the unwinder. */
    if (is_at_breakpoint(interrupted.pc) || (books->phase == IN_SHIM && interrupted.sp < books->wrapper_sp)) return;
    const struct walk *walk = walk_interrupted(this_unwinder, context);
    if (books->phase != IN_PROGRAM && wrapper_was_abandoned(books, walk)) set_phase(books, IN_PROGRAM);
    if (books->phase == IN_SHIM) return;
    sampler->carries_tasks |= walk->task != 0;

    enum wait_kind kind = books->call.kind;
    bool is_work = books->phase == IN_PROGRAM || is_running_task(&books->call, walk) ||
                   (books->call.is_working_at && books->call.is_working_at(interrupted.pc));
    if (!is_work && (kind == SPINNING || kind == IN_RUNTIME || kind == FOR_DEVICE)) return;
    bool is_spinning = is_work && (walk->is_spinning || was_spinning(context));
    if (!is_spinning && weight_ns > books->period_ns / 20) {
        unsigned flag = from_perf ? SAMPLE_FROM_PERF : kernel_flag(sampler, context);
        report_sample(sampler, walk, crowded_ns(&books->account.crowding, weight_ns), flag);
        if (walk->attribution.function) ADD(shared->counters.work_ns, weight_ns);
        sampler->works_in_scope |= walk->attribution.function != 0;
        if (flag & (SAMPLE_SYSTEM_CALL | SAMPLE_PAGE_FAULT) && books->phase == IN_PROGRAM)
            sample_disk_wait(sampler, walk, now);
    }
    struct attribution attribution = is_spinning ? (struct attribution){0} : walk->attribution;
    if (is_work && credit_sample(books, attribution, weight_ns, now, is_spinning))
        sampler->resumed_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* So that the first sample after a rest does not stand for all of it. */
static void skip_sample(struct sampler *sampler, bool from_perf) {
    if (from_perf) return;
    take_ticks(&sampler->timer);
    sampler->seen_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

void take_sample(struct sampler *sampler, bool from_perf, const ucontext_t *context) {
    int64_t now = now_ns();
    if (!from_perf) watch_for_io_uring(&sampler->timer, context);
    if (now - LOAD(shared->deadline_ns) > SECOND) {
        skip_sample(sampler, from_perf);
        return;
    }
    /* Signals queue up behind a handler that pauses, and those stand for no work. */
    if (!from_perf || now - sampler->perf_done_ns > this_books->period_ns / 20)
        sample(sampler, from_perf, context, now);
    if (from_perf) sampler->perf_done_ns = now_ns();
}
