#include "stretches.h"

/* Past this many sampling periods, a stretch's own samples say more than its site's average. */
enum { TIMED_PERIODS = 8 };
/* A thread's first samples are too few, so it borrows from the threads that ran the same routine. */
enum { YOUNG_SAMPLES = 32 };
/* A boundary costs about 100 ns, so this many keep the cost near half a percent. */
enum { BOUNDARIES_PER_MS = 48, LARGEST_STRIDE = 1024 };
/* Where calls are too frequent to follow, or hidden from us, all the thread's samples share one site. */
enum { ANY_SITE = 2 };

#define TIME_SLICE_NS (2 * MILLISECOND)
#define WARY_FOR_NS (100 * MILLISECOND)

static struct shares shares_by_routine;

static bool find_share(struct thread *thread, uint64_t site, struct share *share) {
    uint64_t plan = thread->account.plan;
    return learned_share(&thread->shares, site, plan, share) ||
           (thread->sampler.samples < YOUNG_SAMPLES && learned_share(&shares_by_routine, site, plan, share));
}

static void learn(struct thread *thread, uint64_t site, struct place place, int64_t weight_ns, int64_t age_ns) {
    learn_share(&thread->shares, site, place, weight_ns, age_ns);
    if (thread->sampler.samples < YOUNG_SAMPLES) learn_share(&shares_by_routine, site, place, weight_ns, age_ns);
}

static void earn_by_the_clock(struct thread *thread, int64_t now) {
    struct share share;
    thread->stretch.is_timed = find_share(thread, thread->stretch.site, &share);
    share.change_ns -= now - thread->stretch.start_ns;
    start_earning(&thread->account, now, BY_THE_CLOCK, share, thread->sampler.period_ns * 3 / 2);
}

void start_stretch(struct thread *thread, uint64_t site, int64_t now) {
    struct stretch *stretch = &thread->stretch;
    stretch->site = mix(mix(0, (uintptr_t)thread->routine), stretch->stride > 1 ? ANY_SITE : site);
    stretch->start_ns = now;
    thread->account.displaced_ns = 0;
    earn_by_the_clock(thread, now);
}

static void choose_stride(struct thread *thread, int64_t weight_ns) {
    struct stretch *stretch = &thread->stretch;
    int64_t calls = stretch->boundaries * max_of(1, stretch->stride);
    int64_t wanted = calls * MILLISECOND / max_of(weight_ns, MILLISECOND) / BOUNDARIES_PER_MS;
    /* Odd, so that it does not always fall on the same call of a pair. */
    stretch->stride = (int32_t)min_of(wanted, LARGEST_STRIDE) | 1;
    stretch->boundaries = 0;
    thread->countdown = (int32_t)min_of(thread->countdown, stretch->stride);
}

bool sample_stretch(struct thread *thread, struct place place, int64_t weight_ns) {
    struct account *account = &thread->account;
    struct stretch *stretch = &thread->stretch;
    struct absence absence = audit(account, NO_CALL);
    int64_t now = absence.now;
    int64_t selected_ns =
        plan_selects(account->plan, place) ? weight_ns + (stretch->is_timed ? 0 : account->displaced_ns) : 0;
    account->displaced_ns = 0;
    struct share share = even_share(0);
    stretch->start_ns = min_of(now, stretch->start_ns + absence.preempted_ns);
    if (now - stretch->start_ns < TIMED_PERIODS * thread->sampler.period_ns) {
        learn(thread, stretch->site, place, weight_ns, now - stretch->start_ns);
        if (!stretch->is_timed) earn(account, selected_ns);
    } else {
        learn(thread, ANY_SITE, place, weight_ns, 0);
        /* A lump would stall peers that it meets several times a period, in calls that we cannot see. */
        bool spreads = absence.hidden_blocks > 1 && find_share(thread, ANY_SITE, &share);
        /* The clock has covered the time up to here, and the piece after the last sample averages half a period. */
        if (!spreads) earn(account, stretch->is_timed ? selected_ns / 2 : selected_ns);
        stretch->is_timed = false;
    }
    choose_stride(thread, weight_ns);

    /* A debt can wait for the call that is due soon. Samples there land inside the pause and so cost nothing extra,
     * whereas pausing here would have the same work bear more of them. A thread that may lose its processor pays now.
     */
    if (absence.preempted_ns > TIME_SLICE_NS || absence.hidden_blocks)
        stretch->pays_at_once_until_ns = now + WARY_FOR_NS;
    bool defers = stretch->is_timed && now > stretch->pays_at_once_until_ns;
    int64_t resumed = defers ? now : settle(account, now, SPIN_ONCE);
    stretch->start_ns += resumed - now;
    if (stretch->is_timed) earn_by_the_clock(thread, resumed);
    int64_t spread_ns = clamp(absence.span_ns, weight_ns, 4 * weight_ns);
    if (share.late > 0 && spread_ns > 0)
        start_earning(account, resumed, IN_ARREARS, even_share(share.late * weight_ns / spread_ns), spread_ns);
    return resumed != now;
}
