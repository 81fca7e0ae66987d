#include "calls.h"

#include "java.h"
#include "process.h"
#include "sampler.h"
#include "signal_stacks.h"
#include "stretches.h"

/* A call shorter than this cannot have slept. */
#define SHORTEST_BLOCK_NS (4 * MICROSECOND)
#define LONGEST_WAIT_CREDIT_NS (100 * SECOND)
/* Asking a device that is already done takes less than this. */
#define DEVICE_CALL_NS (10 * MICROSECOND)

static bool is_outside_program(enum wait_kind kind) { return kind >= FOR_TIMEOUT; }

static struct thread *enter_shim(struct thread *thread, const struct registers *caller) {
    /* A call from no deeper than the last wrapper means that the program jumped out of that one. */
    if (!thread || (thread->phase != IN_PROGRAM && caller->sp < thread->wrapper_sp) || !is_attached()) return NULL;
    thread->wrapper_sp = caller->sp;
    set_phase(thread, IN_SHIM);
    if (thread->sampler.is_held) release_timer(thread);
    if (thread->shuts_out_samples) mend_signal_mask(thread);
    return thread;
}

static int64_t end_stretch(struct thread *thread) {
    if (uses_breakpoints) serve_breakpoints(thread, NULL);
    int64_t now = now_ns();
    update_account(&thread->account, now);
    return settle(&thread->account, now, SPIN_UNTIL_EVEN);
}

/* Good enough for locks, and needs no unwinding. */
static uint64_t site_at(const struct thread *thread, const struct registers *caller) {
    return mix(caller->pc, thread->unwinder.stack_high - caller->sp);
}

void before_waking(const struct registers *caller) {
    struct thread *thread = enter_shim(this_thread, caller);
    if (!thread) return;
    thread->stretch.boundaries += thread->countdown <= 0;
    thread->countdown = thread->stretch.stride;
    start_stretch(thread, site_at(thread, caller), end_stretch(thread));
    set_phase(thread, IN_PROGRAM);
}

static bool call_is_selected(struct thread *thread) {
    return !thread->walk.is_jvms_own_wait && plan_selects(thread->account.plan, thread->walk.place);
}

static struct thread *begin(const struct registers *caller, enum wait_kind kind, int64_t timeout_ns, bool is_lock) {
    struct thread *thread = enter_shim(adopted_thread(), caller);
    if (!thread) return NULL;
    struct account *account = &thread->account;
    walk_from_call(thread, caller, UNTIL_PLACED);
    int64_t now = end_stretch(thread);
    thread->call = (struct call){
        .kind = kind,
        .caller = *caller,
        .site = is_lock ? site_at(thread, caller) : thread->walk.site,
        .plan = account->plan,
        .start_ns = now,
        .start_taken_ns = account->taken_ns,
        .timeout_ns = timeout_ns,
        .is_selected = call_is_selected(thread),
        .is_jvms_own_wait = thread->walk.is_jvms_own_wait,
    };
    /* Only the timeout asked for earns: a shorter one would keep the timer's slack. */
    if (thread->call.is_selected && is_outside_program(kind))
        start_earning(account, now, WHILE_WAITING, even_share(1 << FRACTION_BITS),
                      timeout_ns < 0 ? LONGEST_WAIT_CREDIT_NS : timeout_ns);
    if (region->ticks_interrupt_calls && kind != SPINNING && kind != IN_RUNTIME) hold_timer(thread);
    set_phase(thread, IN_CALL);
    return thread;
}

struct thread *begin_call(const struct registers *caller, enum wait_kind kind, int64_t timeout_ns) {
    return begin(caller, kind, timeout_ns, false);
}

struct thread *begin_lock_wait(const struct registers *caller, enum wait_kind kind, int64_t timeout_ns) {
    return begin(caller, kind, timeout_ns, true);
}

void begin_open_wait(const struct registers *caller, enum wait_kind kind) {
    struct thread *thread = begin_call(caller, kind, NO_TIMEOUT);
    if (!thread) return;
    thread->wrapper_sp = UINTPTR_MAX;
    if (thread->sampler.is_held) release_timer(thread);
}

/* The call's own time, where it was not known beforehand to be worth credit. */
static void earn_in_hindsight(struct thread *thread, int64_t spent_ns) {
    const struct call *call = &thread->call;
    if (call->is_selected && call->plan == thread->account.plan && !is_outside_program(call->kind))
        earn(&thread->account, spent_ns);
}

static int64_t within_timeout(const struct call *call, int64_t waited_ns) {
    return call->timeout_ns < 0 ? waited_ns : min_of(waited_ns, call->timeout_ns);
}

/* Returns the time spent waiting. */
static int64_t close_wait(struct thread *thread, enum wait_kind kind, int64_t now) {
    struct account *account = &thread->account;
    const struct call *call = &thread->call;
    int64_t length = now - call->start_ns;
    int64_t blocked = length < SHORTEST_BLOCK_NS ? 0 : audit(account, call->start_ns).in_call_ns;
    if (kind == SPINNING || kind == IN_RUNTIME) {
        excuse(account, length - call->worked_ns, now);
    } else if (kind == FOR_PEER) {
        if (!call->overtime_start_ns) earn_in_hindsight(thread, length - blocked);
        excuse(account, blocked, now);
    } else {
        if (call->overtime_start_ns)
            count_pause(account, now - call->overtime_start_ns, now);
        else
            earn_in_hindsight(thread, within_timeout(call, length));
        /* A device's runtime may spin, and its samples are dropped. */
        int64_t waited = kind == FOR_DEVICE ? length : within_timeout(call, blocked);
        if (kind == FOR_OUTSIDE && waited) ADD(region->counters.outside_wait_ns, waited);
        sample_wait(thread, kind, waited);
    }
    return blocked;
}

void end_call_answering(struct thread *thread, enum wait_kind kind, struct request request) {
    /* A signal handler of the program's may have looked like a jump out of the call, which then ended there. */
    if (!thread || thread->phase != IN_CALL) return;
    if (thread->sampler.is_held) release_timer(thread);
    set_phase(thread, IN_SHIM);
    struct account *account = &thread->account;
    int64_t now = now_ns();
    update_account(account, now);
    if (kind == FOR_TIMEOUT && is_jvms_own_wait(thread)) kind = FOR_PEER;
    int64_t blocked = close_wait(thread, kind, now);
    if (blocked) check_for_missed_ticks(thread);
    bool has_waited = kind == FOR_DEVICE ? now - thread->call.start_ns > DEVICE_CALL_NS : blocked > 0;
    if (has_waited && request.plan && request.plan == account->plan && thread->call.plan == account->plan)
        account->taken_ns -= max_of(0, thread->call.start_taken_ns - request.taken_ns);
    bool sleeps = is_outside_program(kind) && blocked > (now - thread->call.start_ns) / 2;
    start_stretch(thread, thread->call.site, settle(account, now, sleeps ? SLEEP_UNTIL_EVEN : SPIN_UNTIL_EVEN));
    set_phase(thread, IN_PROGRAM);
}

void end_call_as(struct thread *thread, enum wait_kind kind) { end_call_answering(thread, kind, (struct request){0}); }

struct request request_now(void) {
    const struct thread *thread = this_thread;
    if (!thread) return (struct request){0};
    return (struct request){thread->account.plan,
                            thread->phase == IN_CALL ? thread->call.start_taken_ns : thread->account.taken_ns};
}

int64_t overtime_ns(struct thread *thread) {
    if (!thread || thread->phase != IN_CALL) return 0;
    set_phase(thread, IN_SHIM);
    struct account *account = &thread->account;
    struct call *call = &thread->call;
    int64_t now = now_ns();
    update_account(account, now);
    if (call->overtime_start_ns)
        count_pause(account, now - call->overtime_start_ns, now);
    else
        earn_in_hindsight(thread, within_timeout(call, now - call->start_ns));
    call->overtime_start_ns = now;
    int64_t overtime = min_of(sleep_for_debt_ns(debt_ns(account, now)), LONGEST_NAP_NS);
    set_phase(thread, IN_CALL);
    return overtime;
}

bool extend_deadline(struct thread *thread, const struct timespec *original, struct timespec *extended) {
    int64_t overtime = overtime_ns(thread);
    if (!overtime) return false;
    const struct call *call = &thread->call;
    *extended = timespec_of(nanos_of(original) +
                            max_of(0, call->overtime_start_ns - call->start_ns - call->timeout_ns) + overtime);
    return true;
}

int64_t timeout_until(const struct timespec *deadline) {
    if (!deadline) return NO_TIMEOUT;
    int64_t until = nanos_of(deadline), real = clock_ns(CLOCK_REALTIME);
    return max_of(0, until - (until > real / 2 ? real : now_ns()));
}
