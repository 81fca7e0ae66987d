/* The way out of time.Sleep turns into a jump back to its start. Go's timers are coarse, so each goroutine carries what
 * it has slept too much or too little on to its next sleep. */
#include "runtimes/go/sleeps.h"

#include "delay/stretches.h"
#include "runtimes/go/frames.h"
#include "runtimes/go/functions.h"
#include "sampling/sampler.h"

/* An idle scheduler rounds a sleep up to whole milliseconds. Any more was a wait for a processor. */
#define LATENESS_NS (1200 * MICROSECOND)
#define WORTH_A_SLEEP_NS (400 * MICROSECOND)

void begin_sleep(const struct switched *saved) {
    struct goroutine *goroutine = goroutine_of((const struct g *)saved->r14);
    if (!goroutine) return;
    int64_t now = now_ns();
    uint64_t plan = current_plan(now);
    if (plan != goroutine->sleep.plan) goroutine->sleep.owed_ns = 0;
    goroutine->sleep.plan = plan;
    goroutine->sleep.start_ns = now;
    goroutine->sleep.asked_ns = (int64_t)saved->left->rax;
    goroutine->sleep.start_clock_ns = virtual_clock_ns(plan, now);
}

/* Returns by how much the instrument lengthens the sleep, or shortens it. */
static int64_t credit_sleep(struct books *books, const struct goroutine *goroutine, const struct registers *at,
                            int64_t now) {
    struct account *account = &books->account;
    books->call.kind = FOR_TIMEOUT;
    books->call.caller = *at;
    sample_wait(this_sampler, FOR_TIMEOUT, goroutine->sleep.asked_ns);
    if (!account->plan || !plan_selects(account->plan, walk_stack(this_unwinder, *at, false, WHOLE_STACK)->attribution))
        return 0;
    struct instrument instrument = instrument_of(account->plan);
    int64_t selected_ns = clamp(now - plan_numbered(account->plan)->start_ns, 0, goroutine->sleep.asked_ns);
    int64_t saved_ns = selected_ns * instrument.speedup / 100;
    int64_t clock = virtual_clock_ns(account->plan, now);
    int64_t lead_ns = max_of(0, goroutine->sleep.start_clock_ns + saved_ns - clock);
    account->selected_ns += selected_ns;
    account->taken_ns += lead_ns;
    if (LOAD(shared->plan) == account->plan) raise_virtual_clock(clock + lead_ns);
    report_account(account);
    return selected_ns * instrument.slowdown / 100 - saved_ns;
}

static void settle_sleep(struct books *books, struct goroutine *goroutine, const struct registers *at, int64_t now) {
    uint64_t plan = books->account.plan;
    if (plan != goroutine->sleep.plan) {
        goroutine->sleep.plan = plan;
        goroutine->sleep.owed_ns = 0;
        goroutine->sleep.start_clock_ns = plan_numbered(plan)->start_clock_ns;
        if (goroutine->sleep.is_overtime) return;
    }
    int64_t elapsed_ns = now - goroutine->sleep.start_ns;
    int64_t slept_ns = min_of(elapsed_ns, goroutine->sleep.asked_ns + LATENESS_NS);
    int64_t change_ns = goroutine->sleep.is_overtime ? -slept_ns : credit_sleep(books, goroutine, at, now);
    if (!plan) return;
    int64_t missed_ns = scaled(virtual_clock_ns(plan, now) - goroutine->sleep.start_clock_ns, slept_ns, elapsed_ns);
    goroutine->sleep.owed_ns = max_of(-2 * LATENESS_NS, goroutine->sleep.owed_ns + missed_ns + change_ns);
}

void end_sleep(const struct registers *at, uint32_t return_offset, struct switched *saved) {
    struct goroutine *goroutine = goroutine_of((const struct g *)saved->r14);
    struct books *books = this_books;
    if (!goroutine || !books || books->phase != IN_PROGRAM) return;
    int64_t now = now_ns();
    /* A sleep that ends early ran on a test's imaginary clock. */
    bool has_slept = goroutine->sleep.asked_ns > 0 && now - goroutine->sleep.start_ns >= goroutine->sleep.asked_ns;
    if (has_slept) {
        books->wrapper_sp = UINTPTR_MAX;
        set_phase(books, IN_SHIM);
        update_account(&books->account, now);
        settle_sleep(books, goroutine, at, now);
        start_stretch(books, standpoint_of((const struct g *)saved->r14, *at).site, now_ns());
        set_phase(books, IN_PROGRAM);
    }
    goroutine->sleep.asked_ns = 0;
    goroutine->sleep.is_overtime = has_slept && goroutine->sleep.owed_ns > WORTH_A_SLEEP_NS;
    if (!goroutine->sleep.is_overtime) return;
    /* The caller has made room for one argument, and expects no register to survive but its frame pointer. */
    uintptr_t return_slot = at->sp + return_offset;
    uintptr_t fp = at->fp == return_slot - sizeof fp ? *(const uintptr_t *)at->fp : at->fp;
    resume_at(saved, (struct registers){.pc = go_function_at(at->pc), .sp = return_slot, .fp = fp});
    saved->left->rax = (uintptr_t)min_of(goroutine->sleep.owed_ns, LONGEST_NAP_NS);
}
