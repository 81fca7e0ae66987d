/* One thread's credit and debt against the virtual clock. Async-signal-safe; only that thread touches its account. */
#pragma once
#include "delay/crowding.h"
#include "delay/shares.h"
#include "delay/virtual_clock.h"
#include "platform/kernel.h"

/* A pause looks at the plan and the heartbeat at least this often. */
#define LONGEST_NAP_NS (5 * MILLISECOND)
/* A call shorter than this cannot have slept. */
#define SHORTEST_BLOCK_NS (4 * MICROSECOND)

struct account {
    uint64_t plan;
    int64_t taken_ns;  /* the pause taken or excused; the thread owes the virtual clock less this */
    int64_t slowed_ns; /* what it owes besides, for a slowdown of its own code */

    /* Credit that is running now: for `length_ns` from `start_ns`, `share` of the time counts as selected. */
    struct {
        int64_t start_ns, length_ns; /* no length: none */
        struct share share;
        enum earning { BY_THE_CLOCK, WHILE_WAITING, IN_ARREARS } kind;
        struct promise promise;
        int64_t slowing, paid_until_ns; /* see slows_each_call; the first is a fraction of the time */
    } running;

    /* The last look at the thread's processor time, and what has been assumed since. */
    struct {
        struct processor *processor;
        int64_t left_ns; /* the pause that it last told that processor of */
        int64_t wall_ns, cpu_ns;
        struct usage usage;
        int64_t assumed_ns, credited_ns, known_blocks;
    } audit;

    struct crowding crowding;

    /* A hurried thread makes too many calls for all to be followed, so it may have blocked at any time. */
    bool is_hurried;
    bool last_wait_was_outside; /* the waits that it skips are taken to be like the last that it followed */
    int64_t disk_wait_ns;       /* found by audits, and not yet sampled */

    int64_t spun_ns; /* processor time burnt in pauses, which the program's clocks must not show */
    int64_t selected_ns, paused_ns, overshoot_ns; /* not yet reported */
};

void open_account(struct account *account, uint64_t plan, int64_t taken_ns);

/* Ends the running credit and takes up the current plan. Everything below assumes that this came first. */
void update_account(struct account *account, int64_t now);

/* BY_THE_CLOCK assumes that the thread keeps running, which the next audit checks. WHILE_WAITING stops at its length.
 * IN_ARREARS spreads out time already spent, so all of it is earned even if it is ended early. */
void start_earning(struct account *account, int64_t now, enum earning kind, struct share share, int64_t length_ns);
void earn(struct account *account, int64_t selected_ns);

int64_t debt_ns(const struct account *account, int64_t now);
/* Time spent waiting for another thread, which has paid its own debt, counts as pause. */
void excuse(struct account *account, int64_t waited_ns, int64_t now);

struct absence {
    int64_t now;        /* when the audit ended */
    int64_t in_call_ns; /* off the processor, in the call that has just ended */
    int64_t span_ns;    /* since the audit before */
    int64_t preempted_ns;
    int64_t hidden_blocks; /* waits in calls that are not interposed */
};

/* Finds out how long the thread was off the processor, and mends the account for what lay outside the call
 * that began at `call_start_ns`: that needs no list of blocking calls. */
struct absence audit(struct account *account, int64_t call_start_ns);
#define NO_CALL INT64_MAX

enum pausing {
    SPIN_UNTIL_EVEN, /* a pause holds its processor, or another thread would just use the time */
    SPIN_ONCE,       /* pays only what is owed now */
    SLEEP_UNTIL_EVEN /* lengthens a wait, which held no processor */
};

/* Returns the time when it is done. */
int64_t settle(struct account *account, int64_t now, enum pausing how);
/* How long to sleep for this debt, leaving the timer's slack to be spun; 0 if it is too small. */
int64_t sleep_for_debt_ns(int64_t debt);
/* Books a pause that has lasted this long. */
void count_pause(struct account *account, int64_t paused_ns, int64_t now);

/* Whether the running credit is a real slowdown, of which a hurried thread pays a part at each call that it skips. In
 * lumps it would leave most requests as they were, and miss what their length does to the other side. */
static inline bool slows_each_call(const struct account *account) { return account->running.slowing > 0; }
void pay_for_skipped_call(struct account *account);

void report_account(struct account *account);
/* The process's processor time without its pauses. It never goes back. */
int64_t process_work_ns(void);
void forget_process_spun(void);
