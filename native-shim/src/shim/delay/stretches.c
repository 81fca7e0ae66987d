/* A stretch is the code between two calls. This starts and ends stretches, and credits the samples that fall into them.
 */
#include "delay/stretches.h"

#include "unwind/walk.h"

/* Past this many sampling periods, a stretch's own samples say more than its site's average. */
enum { TIMED_PERIODS = 8 };
/* A thread's first samples are too few, so it borrows from the threads that ran the same routine. */
enum { YOUNG_SAMPLES = 32 };
/* A boundary costs about 100 ns, so this many keep the cost near half a percent. */
enum { BOUNDARIES_PER_MS = 48, LARGEST_STRIDE = 1024 };
/* A call costs about 1 µs. A thread is hurried from the first rate on, until it falls to the second. */
enum { HURRIED_CALLS_PER_MS = 24, CALM_CALLS_PER_MS = 12, FOLLOWED_CALLS_PER_MS = 5 };
/* Where calls are too frequent to follow, or hidden from us, all the thread's samples share one site. */
enum { ANY_SITE = 2 };

#define TIME_SLICE_NS (2 * MILLISECOND)
#define PACE_SPAN_NS (10 * MILLISECOND)
#define UNAUDITED_CREDIT_NS (100 * MICROSECOND)
#define WARY_FOR_NS (100 * MILLISECOND)

THREAD_LOCAL struct books *this_books;
static struct shares shares_by_routine;

void forget_routines(void) { forget_shares(&shares_by_routine); }

static bool find_share(struct books *books, uint64_t site, struct share *share) {
    uint64_t plan = books->account.plan;
    return learned_share(&books->shares, site, plan, share) ||
           (books->samples < YOUNG_SAMPLES && learned_share(&shares_by_routine, site, plan, share));
}

static void learn(struct books *books, uint64_t site, struct attribution attribution, int64_t weight_ns,
                  int64_t age_ns) {
    learn_share(&books->shares, site, attribution, weight_ns, age_ns);
    if (books->samples < YOUNG_SAMPLES) learn_share(&shares_by_routine, site, attribution, weight_ns, age_ns);
}

static void earn_by_the_clock(struct books *books, int64_t now) {
    struct share share;
    books->stretch.is_timed = find_share(books, books->stretch.site, &share);
    share.change_ns -= now - books->stretch.start_ns;
    start_earning(&books->account, now, BY_THE_CLOCK, share, books->period_ns * 3 / 2);
}

void start_stretch(struct books *books, uint64_t site, int64_t now) {
    struct stretch *stretch = &books->stretch;
    stretch->site =
        mix(mix(0, books->routine), books->boundaries.stride > 1 || books->account.is_hurried ? ANY_SITE : site);
    stretch->start_ns = now;
    earn_by_the_clock(books, now);
}

static void set_stride(struct pace *pace, int64_t wanted) {
    /* Odd, so that it does not always fall on the same call of a pair. */
    pace->stride = (int32_t)min_of(wanted, LARGEST_STRIDE) | 1;
    pace->countdown = (int32_t)min_of(pace->countdown, pace->stride);
    pace->events = 0;
}

static void choose_strides(struct books *books, int64_t now) {
    int64_t span_ns = now - books->paced_ns, calls_per_ms = books->calls.events * MILLISECOND / max_of(1, span_ns);
    if (span_ns < PACE_SPAN_NS) return;
    books->paced_ns = now;
    set_stride(&books->boundaries, books->boundaries.events * MILLISECOND / span_ns / BOUNDARIES_PER_MS);
    if (books->is_paced_by_runtime) return;
    /* Where a tick would interrupt a call, each has to hold the timer. */
    books->account.is_hurried = !shared->ticks_interrupt_calls &&
                                calls_per_ms > (books->account.is_hurried ? CALM_CALLS_PER_MS : HURRIED_CALLS_PER_MS);
    set_stride(&books->calls, books->account.is_hurried ? calls_per_ms / FOLLOWED_CALLS_PER_MS : 1);
}

static bool sample_stretch(struct books *books, struct attribution attribution, int64_t weight_ns) {
    struct account *account = &books->account;
    struct stretch *stretch = &books->stretch;
    struct absence absence = audit(account, NO_CALL);
    int64_t now = absence.now;
    int64_t selected_ns = plan_selects(account->plan, attribution) ? crowded_ns(&account->crowding, weight_ns) : 0;
    struct share share = even_share(0);
    stretch->start_ns = min_of(now, stretch->start_ns + absence.preempted_ns);
    if (now - stretch->start_ns < TIMED_PERIODS * books->period_ns) {
        learn(books, stretch->site, attribution, weight_ns, now - stretch->start_ns);
        if (!stretch->is_timed) earn(account, selected_ns);
    } else {
        learn(books, ANY_SITE, attribution, weight_ns, 0);
        /* A lump would stall peers that it meets several times a period, in calls that we cannot see. */
        bool spreads = absence.hidden_blocks > 1 && find_share(books, ANY_SITE, &share);
        /* The clock has covered the time up to here, and the piece after the last sample averages half a period. */
        if (!spreads) earn(account, stretch->is_timed ? selected_ns / 2 : selected_ns);
        stretch->is_timed = false;
    }
    choose_strides(books, now);

    /* A debt can wait for the call that is due soon. Samples there land inside the pause and so cost nothing extra,
     * whereas pausing here would have the same work bear more of them. A thread that may lose its processor pays now.
     */
    if (absence.preempted_ns > TIME_SLICE_NS || absence.hidden_blocks)
        stretch->pays_at_once_until_ns = now + WARY_FOR_NS;
    bool defers = stretch->is_timed && now > stretch->pays_at_once_until_ns;
    int64_t resumed = defers ? now : settle(account, now, SPIN_ONCE);
    stretch->start_ns += resumed - now;
    if (stretch->is_timed) earn_by_the_clock(books, resumed);
    int64_t spread_ns = clamp(absence.span_ns, weight_ns, 4 * weight_ns);
    if (share.late > 0 && spread_ns > 0)
        start_earning(account, resumed, IN_ARREARS,
                      even_share(share.late * crowded_ns(&account->crowding, weight_ns) / spread_ns), spread_ns);
    return resumed != now;
}

/* The time between a runtime's tasks is a wait for other threads. */
static bool sample_task(struct books *books, struct attribution attribution, int64_t weight_ns, int64_t now) {
    struct account *account = &books->account;
    struct call *call = &books->call;
    excuse(account, now - call->start_ns - call->worked_ns - weight_ns, now);
    if (plan_selects(account->plan, attribution)) earn(account, crowded_ns(&account->crowding, weight_ns));
    int64_t resumed = settle(account, now, SPIN_ONCE);
    call->worked_ns = resumed - call->start_ns;
    return resumed != now;
}

void credit_wait(struct books *books, struct attribution attribution, int64_t waited_ns, int64_t now) {
    update_account(&books->account, now);
    if (plan_selects(books->account.plan, attribution)) earn(&books->account, waited_ns);
}

bool credit_sample(struct books *books, struct attribution attribution, int64_t weight_ns, int64_t now,
                   bool is_spinning) {
    update_account(&books->account, now);
    books->samples++;
    if (is_spinning) excuse(&books->account, weight_ns, now);
    bool paused = books->phase == IN_CALL ? sample_task(books, attribution, weight_ns, now)
                                          : sample_stretch(books, attribution, weight_ns);
    report_account(&books->account);
    return paused;
}

struct books *enter_shim(struct books *books, const struct registers *caller) {
    /* A call from no deeper than the last wrapper means that the program jumped out of that one. */
    if (!books || (books->phase != IN_PROGRAM && caller->sp < books->wrapper_sp) || !is_connected() ||
        !is_current(books))
        return NULL;
    books->wrapper_sp = caller->sp;
    set_phase(books, IN_SHIM);
    return books;
}

int64_t end_stretch(struct books *books, bool may_block) {
    struct account *account = &books->account;
    int64_t now = now_ns();
    update_account(account, now);
    /* The audit confirms the credit, and leaves it to the thread that will have the processor next. It also keeps the
     * waits of skipped calls from being taken for the next call's. */
    int64_t unaudited_ns = now - account->audit.wall_ns;
    if ((account->audit.assumed_ns && unaudited_ns > UNAUDITED_CREDIT_NS) ||
        (may_block && account->is_hurried && unaudited_ns > SHORTEST_BLOCK_NS))
        now = audit(account, NO_CALL).now;
    return settle(account, now, SPIN_UNTIL_EVEN);
}

void slow_down(const struct registers *caller) {
    struct books *books = enter_shim(this_books, caller);
    if (!books) return;
    pay_for_skipped_call(&books->account);
    set_phase(books, IN_PROGRAM);
}

uint64_t site_at(const struct registers *caller) { return mix(caller->pc, this_unwinder->stack_high - caller->sp); }

void pass_boundary(const struct registers *caller) {
    struct books *books = enter_shim(this_books, caller);
    if (!books) return;
    start_stretch(books, site_at(caller), end_stretch(books, false));
    set_phase(books, IN_PROGRAM);
}
