/* A call begins by paying the thread's debt, and ends by deciding what its wait was: time excused, or time that could
 * be sped up. */
#include "interpose/calls.h"

#include "platform/connection.h"
#include "points/breakpoints.h"
#include "sampling/sampler.h"
#include "sampling/signal_stacks.h"
#include "unwind/walk.h"

/* A longer wait is no sign that the skipped calls waited too. */
#define LONGEST_USUAL_WAIT_NS MILLISECOND
#define LONGEST_WAIT_CREDIT_NS (100 * SECOND)
/* Asking a device that is already done takes less than this. */
#define DEVICE_CALL_NS (10 * MICROSECOND)

static bool is_outside_program(enum wait_kind kind) { return kind >= FOR_TIMEOUT; }

struct books *(*adopt_thread)(void);

/* What the thread's samples cannot do for it while it sleeps, or after it has jumped out of a call or a handler. */
static void catch_up(void) {
    release_timer(&this_sampler->timer);
    if (this_signal_stack->shuts_out_samples) mend_signal_mask(this_signal_stack);
    if (this_breakpoints) serve_breakpoints(NULL);
}

void before_waking(const struct registers *caller) {
    pass_boundary(caller);
    if (this_sampler && this_books->phase == IN_PROGRAM && is_connected() && is_current(this_books)) catch_up();
}

enum awaited { EVENT, LOCK, TURN };

static struct books *begin(const struct registers *caller, enum wait_kind kind, int64_t timeout_ns,
                           enum awaited awaited) {
    static const struct walk ANYWHERE = {.is_polling = true};
    struct books *books =
        enter_shim((this_books && is_current(this_books)) || !adopt_thread ? this_books : adopt_thread(), caller);
    if (!books) return NULL;
    catch_up();
    struct account *account = &books->account;
    bool tries_subtree = plan_numbered(LOAD(shared->plan))->target.mark;
    const struct walk *walk =
        awaited == TURN ? &ANYWHERE
                        : walk_stack(this_unwinder, *caller, false, tries_subtree ? WHOLE_STACK : UNTIL_ATTRIBUTED);
    if (awaited == EVENT && !is_outside_program(kind)) books->woke_at = walk->attribution.line;
    int64_t now = end_stretch(books, true);
    books->call = (struct call){
        .kind = kind,
        .caller = *caller,
        .site = awaited == EVENT ? walk->site : site_at(caller),
        .plan = account->plan,
        .start_ns = now,
        .start_taken_ns = account->taken_ns,
        .timeout_ns = timeout_ns,
        .is_selected = !walk->is_polling && plan_selects(account->plan, walk->attribution),
        .is_polling = walk->is_polling,
        .stands_for = 1,
    };
    /* Only the timeout asked for earns: a shorter one would keep the timer's slack. */
    if (books->call.is_selected && is_outside_program(kind))
        start_earning(account, now, WHILE_WAITING, even_share(1 << FRACTION_BITS),
                      timeout_ns < 0 ? LONGEST_WAIT_CREDIT_NS : timeout_ns);
    if (shared->ticks_interrupt_calls && kind != SPINNING && kind != IN_RUNTIME) hold_timer(&this_sampler->timer);
    set_phase(books, IN_CALL);
    return books;
}

struct books *begin_call(const struct registers *caller, enum wait_kind kind, int64_t timeout_ns) {
    return begin(caller, kind, timeout_ns, EVENT);
}

struct books *begin_paced_call(const struct registers *caller, enum wait_kind kind, int64_t timeout_ns) {
    struct books *books = begin(caller, kind, timeout_ns, EVENT);
    if (books) books->call.stands_for = max_of(1, books->calls.stride);
    return books;
}

struct books *begin_lock_wait(const struct registers *caller, enum wait_kind kind, int64_t timeout_ns) {
    return begin(caller, kind, timeout_ns, LOCK);
}

struct books *begin_turn_wait(const struct registers *caller, int64_t timeout_ns) {
    return begin(caller, FOR_PEER, timeout_ns, TURN);
}

void begin_open_wait(const struct registers *caller, enum wait_kind kind) {
    struct books *books = begin_call(caller, kind, NO_TIMEOUT);
    if (!books) return;
    books->wrapper_sp = UINTPTR_MAX;
    release_timer(&this_sampler->timer);
}

/* The call's own time, where it was not known beforehand to be worth credit. */
static void earn_in_hindsight(struct books *books, int64_t spent_ns) {
    const struct call *call = &books->call;
    if (call->is_selected && call->plan == books->account.plan && !is_outside_program(call->kind))
        earn(&books->account, spent_ns);
}

static int64_t within_timeout(const struct call *call, int64_t waited_ns) {
    return call->timeout_ns < 0 ? waited_ns : min_of(waited_ns, call->timeout_ns);
}

/* Returns the time spent waiting. */
static int64_t close_wait(struct books *books, enum wait_kind kind, int64_t now) {
    struct account *account = &books->account;
    const struct call *call = &books->call;
    int64_t length = now - call->start_ns;
    int64_t blocked = length < SHORTEST_BLOCK_NS ? 0 : audit(account, call->start_ns).in_call_ns;
    if (kind == SPINNING || kind == IN_RUNTIME) {
        excuse(account, length - call->worked_ns, now);
    } else if (kind == FOR_PEER) {
        if (!call->overtime_start_ns) earn_in_hindsight(books, length - blocked);
        excuse(account, blocked, now);
    } else {
        if (call->overtime_start_ns)
            count_pause(account, now - call->overtime_start_ns, now);
        else
            earn_in_hindsight(books, within_timeout(call, length));
        /* A device's runtime may spin, and its samples are dropped. */
        int64_t waited = kind == FOR_DEVICE ? length : within_timeout(call, blocked);
        int64_t skipped_ns = waited < LONGEST_USUAL_WAIT_NS ? (call->stands_for - 1) * waited : 0;
        if (call->is_selected && call->plan == account->plan) earn(account, skipped_ns);
        sample_wait(this_sampler, kind, waited + skipped_ns);
    }
    if (blocked && call->stands_for > 1) account->last_wait_was_outside = is_outside_program(kind);
    return blocked;
}

/* A call that has outlasted its driver is no longer followed. */
static bool is_in_call(struct books *books) {
    if (books && books->phase == IN_CALL && !(is_connected() && is_current(books))) set_phase(books, IN_PROGRAM);
    return books && books->phase == IN_CALL;
}

void end_call_answering(struct books *books, enum wait_kind kind, struct exchange exchange) {
    /* A signal handler of the program's may have looked like a jump out of the call, which then ended there. */
    if (!is_in_call(books)) return;
    release_timer(&this_sampler->timer);
    set_phase(books, IN_SHIM);
    struct account *account = &books->account;
    int64_t now = now_ns();
    update_account(account, now);
    if (kind == FOR_TIMEOUT && books->call.is_polling) kind = FOR_PEER;
    int64_t blocked = close_wait(books, kind, now);
    if (blocked) check_for_missed_ticks(this_sampler);
    bool has_waited = kind == FOR_DEVICE ? now - books->call.start_ns > DEVICE_CALL_NS : blocked > 0;
    if (has_waited && exchange.plan && exchange.plan == account->plan && books->call.plan == account->plan)
        account->taken_ns -= max_of(0, books->call.start_taken_ns - exchange.taken_ns);
    bool sleeps = is_outside_program(kind) && blocked > (now - books->call.start_ns) / 2;
    start_stretch(books, books->call.site, settle(account, now, sleeps ? SLEEP_UNTIL_EVEN : SPIN_UNTIL_EVEN));
    set_phase(books, IN_PROGRAM);
}

void end_call_as(struct books *books, enum wait_kind kind) { end_call_answering(books, kind, (struct exchange){0}); }

struct exchange exchange_now(void) {
    const struct books *books = this_books;
    if (!books) return (struct exchange){0};
    return (struct exchange){books->account.plan,
                             books->phase == IN_CALL ? books->call.start_taken_ns : books->account.taken_ns};
}

int64_t overtime_ns(struct books *books) {
    if (!is_in_call(books)) return 0;
    set_phase(books, IN_SHIM);
    struct account *account = &books->account;
    struct call *call = &books->call;
    int64_t now = now_ns();
    update_account(account, now);
    if (call->overtime_start_ns)
        count_pause(account, now - call->overtime_start_ns, now);
    else
        earn_in_hindsight(books, within_timeout(call, now - call->start_ns));
    call->overtime_start_ns = now;
    int64_t overtime = min_of(sleep_for_debt_ns(debt_ns(account, now)), LONGEST_NAP_NS);
    set_phase(books, IN_CALL);
    return overtime;
}

bool extend_deadline(struct books *books, const struct timespec *original, struct timespec *extended) {
    int64_t overtime = overtime_ns(books);
    if (!overtime) return false;
    const struct call *call = &books->call;
    *extended = timespec_of(nanos_of(original) +
                            max_of(0, call->overtime_start_ns - call->start_ns - call->timeout_ns) + overtime);
    return true;
}

int64_t timeout_until(const struct timespec *deadline) {
    if (!deadline) return NO_TIMEOUT;
    int64_t until = nanos_of(deadline), real = clock_ns(CLOCK_REALTIME);
    return max_of(0, until - (until > real / 2 ? real : now_ns()));
}
