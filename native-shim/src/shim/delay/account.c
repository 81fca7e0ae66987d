/* Earning, pausing and auditing. An audit compares the thread's processor time with the wall clock, which shows every
 * wait and preemption without a list of calls. */
#include "delay/account.h"

/* Below this, reading the thread's processor clock, a system call, costs more than it could mend. */
#define WORTH_AN_AUDIT_NS (20 * MICROSECOND)
/* The kernel's default timer slack is 50 µs, and waking takes some more. */
#define SLEEP_LATENESS_NS (100 * MICROSECOND)
#define PREEMPTED_NS (200 * MICROSECOND)
#define REPORT_EVERY_NS (250 * MICROSECOND)
/* A longer time between two calls of a hurried thread was probably a wait. */
#define LONGEST_HURRIED_WORK_NS (50 * MICROSECOND)
#define LARGEST_ADVANCE_NS (150 * MICROSECOND)
/* A write that waits for a disk may block a few times for its one page. */
enum { SECTORS_PER_DISK_WAIT = 2 };

static _Atomic int64_t spun_by_process_ns, shown_by_process_ns;

/* Whether the wall clock tells how long the thread works. If not, it earns only what an audit has confirmed, since the
 * virtual clock never goes back. */
static bool runs_steadily(const struct account *account) {
    return !account->is_hurried && !is_often_preempted(&account->crowding);
}

static struct processor *this_processor(void) {
    unsigned number = 0;
    KERNEL(SYS_getcpu, &number, NULL, NULL);
    return &shared->processors[number % MAX_PROCESSORS];
}

/* A race between two threads on one processor can only lose the newer value for a moment. */
static void leave_to_processor(struct account *account) {
    struct processor *processor = account->audit.processor;
    account->audit.left_ns = account->taken_ns;
    if (LOAD(processor->taken_ns) < account->taken_ns) STORE(processor->taken_ns, account->taken_ns);
}

/* The threads that ran meanwhile have done the pausing. What this one earned before it was preempted comes on top. */
static void inherit_from_processor(struct account *account, const struct processor *processor, int64_t away_ns) {
    if (!instrument_of(account->plan).speedup || LOAD(shared->plan) != account->plan) return;
    account->taken_ns += clamp(LOAD(processor->taken_ns) - account->audit.left_ns, 0, away_ns);
    raise_virtual_clock(account->taken_ns);
}

static bool had_company(const struct account *account, const struct processor *processor) {
    return max_of(LOAD(processor->seen_ns), LOAD(account->audit.processor->seen_ns)) > account->audit.wall_ns;
}

static void restart_audit(struct account *account, int64_t now, int64_t cpu_ns) {
    STORE(account->audit.processor->seen_ns, now);
    account->audit.wall_ns = now;
    account->audit.cpu_ns = cpu_ns;
    leave_to_processor(account);
    account->audit.assumed_ns = account->audit.credited_ns = 0;
}

void open_account(struct account *account, uint64_t plan, int64_t taken_ns) {
    *account = (struct account){.plan = plan,
                                .taken_ns = taken_ns,
                                .audit.processor = this_processor(),
                                .audit.usage = thread_usage(),
                                .crowding = UNCROWDED};
    restart_audit(account, now_ns(), clock_ns(CLOCK_THREAD_CPUTIME_ID));
}

static void report_counts(struct account *account) {
    struct counters *counters = &shared->counters;
    if (account->selected_ns) ADD(counters->selected_ns, account->selected_ns);
    if (account->paused_ns) ADD(counters->paused_ns, account->paused_ns);
    if (account->overshoot_ns) ADD(counters->overshoot_ns, account->overshoot_ns);
    account->selected_ns = account->paused_ns = account->overshoot_ns = 0;
}

/* A speedup counts as pause taken, which the others then owe. A slowdown is a debt of the thread's own. */
void earn(struct account *account, int64_t selected_ns) {
    if (!selected_ns) return;
    account->selected_ns += selected_ns;
    struct instrument instrument = instrument_of(account->plan);
    account->taken_ns += selected_ns * instrument.speedup / 100;
    account->slowed_ns += selected_ns * instrument.slowdown / 100;
    if (LOAD(shared->plan) == account->plan) raise_virtual_clock(account->taken_ns);
    if (account->selected_ns > REPORT_EVERY_NS) report_counts(account);
}

static int64_t selected_within(struct share share, int64_t elapsed_ns) {
    int64_t early_ns = clamp(share.change_ns, 0, elapsed_ns);
    return (early_ns * share.early + (elapsed_ns - early_ns) * share.late) >> FRACTION_BITS;
}

/* It publishes in baselines too, so that they bear the same cost. A promise has one rate, so it covers the part with
 * the larger share, and the rest comes at the end. */
void start_earning(struct account *account, int64_t now, enum earning kind, struct share share, int64_t length_ns) {
    if (length_ns <= 0 || (share.late <= 0 && (share.early <= 0 || share.change_ns <= 0))) return;
    account->running.start_ns = now;
    account->running.length_ns = length_ns;
    account->running.share = share;
    account->running.kind = kind;
    if (kind == BY_THE_CLOCK && account->is_hurried) {
        account->running.slowing = share.late * instrument_of(account->plan).slowdown / 100;
        account->running.paid_until_ns = now;
    }
    if (kind == BY_THE_CLOCK && !runs_steadily(account)) return;
    int64_t early_ns = clamp(share.change_ns, 0, length_ns), percent = instrument_of(account->plan).speedup;
    bool is_early = early_ns == length_ns || (early_ns > 0 && share.early > share.late);
    int64_t rate = (is_early ? share.early : share.late) * percent / 100;
    account->running.promise = promise_rate(account->plan, account->taken_ns, now, is_early ? 0 : early_ns,
                                            is_early ? early_ns : length_ns - early_ns, rate);
}

static void stop_earning(struct account *account, int64_t now) {
    struct share share = account->running.share;
    int64_t length = account->running.length_ns, elapsed = clamp(now - account->running.start_ns, 0, 1000 * SECOND);
    int64_t earned = selected_within(share, account->running.kind == IN_ARREARS ? length : min_of(elapsed, length));
    if (account->running.kind == BY_THE_CLOCK)
        earned = runs_steadily(account) ? crowded_ns(&account->crowding, earned) : 0;
    earn(account, earned);
    withdraw_promise(&account->running.promise);
    account->running.length_ns = 0;
    if (account->running.kind != BY_THE_CLOCK) return;
    account->audit.assumed_ns += selected_within(share, elapsed);
    account->audit.credited_ns += earned;
    if (elapsed > length) audit(account, NO_CALL);
}

void update_account(struct account *account, int64_t now) {
    uint64_t plan = current_plan(now);
    account->running.slowing = 0;
    if (plan != account->plan) {
        withdraw_promise(&account->running.promise);
        account->plan = plan;
        account->taken_ns = account->audit.left_ns = plan ? plan_numbered(plan)->start_clock_ns : 0;
        account->running.length_ns = account->audit.assumed_ns = account->audit.credited_ns = account->selected_ns = 0;
        account->slowed_ns = 0;
    }
    if (account->running.length_ns) stop_earning(account, now);
}

static int64_t owed_to_clock_ns(const struct account *account, int64_t now) {
    if (!account->plan) return 0;
    /* A baseline reads the clock too, so that it bears the same cost. */
    int64_t debt = virtual_clock_ns(account->plan, now) - account->taken_ns;
    struct instrument instrument = instrument_of(account->plan);
    return instrument.speedup || instrument.dilation ? max_of(0, debt) : 0;
}

int64_t debt_ns(const struct account *account, int64_t now) {
    return owed_to_clock_ns(account, now) + max_of(0, account->slowed_ns);
}

void excuse(struct account *account, int64_t waited_ns, int64_t now) {
    account->taken_ns += clamp(waited_ns, 0, owed_to_clock_ns(account, now));
}

/* Waits outside the followed calls. An unknown one is taken to be on a peer. */
static void book_hidden_waits(struct account *account, struct absence absence, int64_t waited_ns, int64_t sectors) {
    if (sectors >= SECTORS_PER_DISK_WAIT * absence.hidden_blocks && !account->is_hurried)
        account->disk_wait_ns += waited_ns;
    else if (!account->is_hurried || !account->last_wait_was_outside)
        excuse(account, waited_ns, absence.now);
}

struct absence audit(struct account *account, int64_t call_start_ns) {
    /* In this order: reading the processor clock is when the kernel notices that a time slice is used up. */
    int64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID), now = now_ns();
    int64_t span = max_of(0, now - account->audit.wall_ns), call_ns = max_of(0, now - call_start_ns);
    int64_t away = clamp(span - (cpu_ns - account->audit.cpu_ns), 0, span);
    struct absence absence = {.now = now, .in_call_ns = min_of(away, call_ns), .span_ns = span};
    int64_t hidden = away - absence.in_call_ns, outside_call = span - min_of(span, call_ns);
    if (hidden < (account->is_hurried ? SHORTEST_BLOCK_NS : WORTH_AN_AUDIT_NS)) hidden = 0;
    account->audit.known_blocks += absence.in_call_ns > 0;

    struct processor *processor = away < WORTH_AN_AUDIT_NS ? account->audit.processor : this_processor();
    int64_t sectors = 0;
    if (hidden) {
        struct usage usage = thread_usage();
        absence.hidden_blocks = max_of(0, usage.blocks - account->audit.usage.blocks - account->audit.known_blocks);
        sectors = usage.sectors - account->audit.usage.sectors;
        account->audit.usage = usage;
        account->audit.known_blocks = 0;
        if (!absence.hidden_blocks) absence.preempted_ns = hidden;
    }
    bool was_displaced = absence.preempted_ns && !had_company(account, processor);
    if (!absence.hidden_blocks)
        note_crowding(&account->crowding, cpu_ns - account->audit.cpu_ns, hidden, was_displaced);
    int64_t assumed = account->audit.assumed_ns;
    earn(account,
         crowded_ns(&account->crowding, assumed - scaled(assumed, hidden, outside_call)) - account->audit.credited_ns);
    if (absence.hidden_blocks)
        book_hidden_waits(account, absence, hidden, sectors);
    else if (hidden && !was_displaced)
        inherit_from_processor(account, processor, hidden);
    account->audit.processor = processor;
    restart_audit(account, now, cpu_ns);
    return absence;
}

int64_t sleep_for_debt_ns(int64_t debt) { return debt > SLEEP_LATENESS_NS * 3 / 2 ? debt - SLEEP_LATENESS_NS : 0; }

void count_pause(struct account *account, int64_t paused_ns, int64_t now) {
    int64_t own = clamp(account->slowed_ns, 0, paused_ns), paid = min_of(paused_ns, debt_ns(account, now));
    account->slowed_ns -= own;
    account->taken_ns += paid - own;
    account->paused_ns += paused_ns;
    account->overshoot_ns += paused_ns - paid;
}

static int64_t pause_thread(struct account *account, int64_t now, int64_t debt, enum pausing how) {
    for (int64_t end = now + uncrowded_ns(&account->crowding, debt) + 1; debt > 0 && (how != SPIN_ONCE || now < end);
         debt = debt_ns(account, now)) {
        int64_t before = now, nap = how == SLEEP_UNTIL_EVEN ? min_of(sleep_for_debt_ns(debt), LONGEST_NAP_NS) : 0;
        if (nap) {
            struct timespec length = timespec_of(nap);
            KERNEL(SYS_nanosleep, &length, NULL);
            account->audit.known_blocks++;
            now = now_ns();
        } else {
            /* Without the spin hint, on which a hypervisor may take the processor away. */
            int64_t until = now + min_of(uncrowded_ns(&account->crowding, debt) + 1, WORTH_AN_AUDIT_NS);
            while (now < until) now = now_ns();
        }
        if (current_plan(now) != account->plan) break;
        if (!nap && now - before > PREEMPTED_NS) {
            now = audit(account, NO_CALL).now;
            continue;
        }
        count_pause(account, nap ? now - before : crowded_ns(&account->crowding, now - before), now);
        if (!nap) leave_to_processor(account);
    }
    return now;
}

int64_t settle(struct account *account, int64_t now, enum pausing how) {
    int64_t debt = debt_ns(account, now);
    if (debt == 0) return now;
    /* Under dilation the clock rises all the time, so there is a debt at every sample. Paying each would leave little
     * work between two samples, whose own cost counts as work. So the thread pays at its calls where it can. */
    if (how == SPIN_ONCE && debt < LONGEST_NAP_NS && instrument_of(account->plan).dilation) return now;
    bool audited = debt > WORTH_AN_AUDIT_NS;
    /* A wait that no audit has found yet may excuse it. */
    if (!audited && account->is_hurried && now > account->audit.wall_ns + SHORTEST_BLOCK_NS) return now;
    if (audited && account->audit.wall_ns != now) {
        now = audit(account, NO_CALL).now;
        debt = debt_ns(account, now);
    }
    int64_t cpu_before = account->audit.cpu_ns, end = pause_thread(account, now, debt, how), spun = end - now;
    if (audited || spun > WORTH_AN_AUDIT_NS) {
        int64_t paused_until = end;
        end = audit(account, how == SLEEP_UNTIL_EVEN ? now : NO_CALL).now;
        /* No baseline bears this audit, so it is paid in advance on the next slowdown. */
        if (instrument_of(account->plan).slowdown) account->slowed_ns -= min_of(end - paused_until, SHORTEST_BLOCK_NS);
        spun = clamp(account->audit.cpu_ns - cpu_before, 0, spun);
    }
    account->spun_ns += spun;
    ADD(spun_by_process_ns, spun);
    update_account(account, end);
    return end;
}

/* It pays in advance, by the wall clock. What the next audit finds to be owed is settled against that. */
void pay_for_skipped_call(struct account *account) {
    int64_t start = now_ns(), now = start;
    if (account->slowed_ns < -LARGEST_ADVANCE_NS || current_plan(now) != account->plan) return;
    int64_t worked_ns = min_of(now - account->running.paid_until_ns, LONGEST_HURRIED_WORK_NS);
    int64_t pause_ns = worked_ns * account->running.slowing >> FRACTION_BITS;
    while (now < start + pause_ns) now = now_ns();
    int64_t spun_ns = min_of(now - start, pause_ns + MICROSECOND);
    account->running.paid_until_ns = now;
    account->running.start_ns += spun_ns;
    account->slowed_ns -= crowded_ns(&account->crowding, spun_ns);
    account->paused_ns += spun_ns;
    account->spun_ns += spun_ns;
    ADD(spun_by_process_ns, spun_ns);
}

void report_account(struct account *account) {
    leave_to_processor(account);
    report_counts(account);
}

int64_t process_work_ns(void) {
    int64_t work = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - LOAD(spun_by_process_ns), shown = LOAD(shown_by_process_ns);
    while (shown < work && !atomic_compare_exchange_weak(&shown_by_process_ns, &shown, work)) {
    }
    return max_of(shown, work);
}

void forget_process_spun(void) {
    STORE(spun_by_process_ns, 0);
    STORE(shown_by_process_ns, 0);
}
