/* The way out of time.Sleep turns into a jump back to its start. Go's timers are coarse, so each goroutine carries what
 * it has slept too much or too little on to its next sleep. */
#include "runtimes/go/sleeps.h"

#include "delay/stretches.h"
#include "runtimes/go/frames.h"
#include "runtimes/go/functions.h"
#include "sampling/sampler.h"

/* An idle scheduler rounds a sleep up to whole milliseconds. Any other lateness was a wait for a processor. */
#define LATENESS_NS (1200 * MICROSECOND)
#define WORTH_A_SLEEP_NS (400 * MICROSECOND)
#define BURST_NS (4 * MILLISECOND)

/* Thousands of goroutines may sleep by turns, and a walk for each would slow them. */
static bool is_selected_site(uint64_t plan, uint64_t site, const struct registers *at) {
    static _Atomic uint64_t answers[1 << 8];
    uint64_t key = mix(mix(site, plan), LOAD(shared->table_serial)) & ~UINT64_C(1);
    _Atomic uint64_t *slot = &answers[key / 2 % COUNT_OF(answers)];
    uint64_t answer = LOAD(*slot);
    if ((answer ^ key) > 1)
        STORE(*slot,
              answer = key | plan_selects(plan, walk_stack(this_unwinder, *at, false, WHOLE_STACK)->attribution));
    return answer & 1;
}

/* The later in a burst, the smaller the chance of a sample and the larger its weight. */
static void sample_sleep(struct books *books, const struct registers *at, int64_t asked_ns, int64_t now) {
    static THREAD_LOCAL int64_t burst_start_ns, in_burst;
    if (now - burst_start_ns > BURST_NS) burst_start_ns = now, in_burst = 0;
    int64_t stands_for = 1 + in_burst++ / 2;
    if (mix(mix(0, now), at->sp) % stands_for) return;
    books->call.kind = FOR_TIMEOUT;
    books->call.caller = *at;
    sample_wait(this_sampler, FOR_TIMEOUT, asked_ns * stands_for);
}

/* NULL unless the thread may keep its books. */
static struct books *enter(int64_t now) {
    struct books *books = this_books;
    if (!books || books->phase != IN_PROGRAM) return NULL;
    books->wrapper_sp = UINTPTR_MAX;
    set_phase(books, IN_SHIM);
    update_account(&books->account, now);
    return books;
}

static void leave(struct books *books, const struct g *g, const struct registers *at) {
    start_stretch(books, site_of(g, at), now_ns());
    set_phase(books, IN_PROGRAM);
}

void begin_sleep(const struct registers *at, const struct switched *saved) {
    const struct g *g = (const struct g *)saved->r14;
    struct goroutine *goroutine = goroutine_of(g);
    int64_t now = now_ns();
    struct books *books = goroutine ? enter(now) : NULL;
    if (!books) return;
    const struct account *account = &books->account;
    struct sleep *sleep = &goroutine->sleep;
    if (account->plan != sleep->plan) sleep->owed_ns = 0;
    sleep->plan = account->plan;
    sleep->start_ns = now;
    sleep->asked_ns = (int64_t)saved->left->rax;
    /* The goroutine takes its thread's debt along. That of a hurried thread may yet be excused. */
    bool takes_debt = !account->is_hurried && !sleep->is_overtime;
    sleep->taken_ns = takes_debt ? account->taken_ns : virtual_clock_ns(account->plan, now);
    sleep->is_selected = account->plan && !sleep->is_overtime && sleep->asked_ns > 0 &&
                         is_selected_site(account->plan, site_of(g, at), at);
    goroutine->wait.ended_idleness = false;
    if (sleep->is_selected)
        promise_rate(account->plan, sleep->taken_ns, now, 0, sleep->asked_ns,
                     ((int64_t)instrument_of(account->plan).speedup << FRACTION_BITS) / 100);
    leave(books, g, at);
}

/* Returns by how much the instrument lengthens the sleep, or shortens it. */
static int64_t credit_sleep(struct account *account, const struct sleep *sleep, int64_t now) {
    struct instrument instrument = instrument_of(account->plan);
    int64_t saved_ns = sleep->asked_ns * instrument.speedup / 100;
    /* There may have been no slot for the promise. */
    int64_t unpromised_ns = max_of(0, sleep->taken_ns + saved_ns - virtual_clock_ns(account->plan, now));
    account->taken_ns += unpromised_ns;
    if (LOAD(shared->plan) == account->plan) raise_virtual_clock(sleep->taken_ns + saved_ns);
    account->selected_ns += sleep->asked_ns;
    report_account(account);
    return sleep->asked_ns * instrument.slowdown / 100 - saved_ns;
}

static void add_up_debt(struct account *account, struct goroutine *goroutine, int64_t now) {
    struct sleep *sleep = &goroutine->sleep;
    if (account->plan != sleep->plan) {
        sleep->plan = account->plan;
        sleep->owed_ns = 0;
        sleep->taken_ns = plan_numbered(account->plan)->start_clock_ns;
        sleep->is_selected = sleep->is_overtime = false;
    }
    if (!account->plan) return;
    int64_t elapsed_ns = now - sleep->start_ns;
    int64_t slept_ns = min_of(elapsed_ns, sleep->asked_ns + (goroutine->wait.ended_idleness ? LATENESS_NS : 0));
    int64_t change_ns = sleep->is_selected ? credit_sleep(account, sleep, now) : sleep->is_overtime ? -slept_ns : 0;
    int64_t missed_ns = scaled(virtual_clock_ns(account->plan, now) - sleep->taken_ns, slept_ns, elapsed_ns);
    sleep->owed_ns = max_of(-2 * LATENESS_NS, sleep->owed_ns + missed_ns + change_ns);
}

/* The caller has made room for one argument, and expects no register to survive but its frame pointer. */
static void sleep_again(const struct registers *at, uint32_t return_offset, struct switched *saved, int64_t length_ns) {
    uintptr_t return_slot = at->sp + return_offset;
    uintptr_t fp = at->fp == return_slot - sizeof at->fp ? *(const uintptr_t *)at->fp : at->fp;
    resume_at(saved, (struct registers){.pc = go_function_at(at->pc), .sp = return_slot, .fp = fp});
    saved->left->rax = (uintptr_t)length_ns;
}

void end_sleep(const struct registers *at, uint32_t return_offset, struct switched *saved) {
    const struct g *g = (const struct g *)saved->r14;
    struct goroutine *goroutine = goroutine_of(g);
    if (!goroutine) return;
    struct sleep *sleep = &goroutine->sleep;
    int64_t now = now_ns();
    /* A sleep that ends early ran on a test's imaginary clock. */
    struct books *books = sleep->asked_ns > 0 && now - sleep->start_ns >= sleep->asked_ns ? enter(now) : NULL;
    if (books) {
        if (!sleep->is_overtime) sample_sleep(books, at, sleep->asked_ns, now);
        add_up_debt(&books->account, goroutine, now);
        leave(books, g, at);
    }
    sleep->asked_ns = 0;
    sleep->is_overtime = books && sleep->owed_ns > WORTH_A_SLEEP_NS;
    if (sleep->is_overtime) sleep_again(at, return_offset, saved, min_of(sleep->owed_ns, LONGEST_NAP_NS));
}
