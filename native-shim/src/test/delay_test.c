#include "check.h"

#include "delay/account.h"

enum { WHOLE = 1 << FRACTION_BITS, LINE = 7, OTHER_LINE = 8, FUNCTION = 9 };

static struct account account_under(uint64_t plan) {
    struct account account;
    open_account(&account, plan, 0);
    return account;
}

TEST(a_promise_raises_the_clock_smoothly_and_runs_out) {
    uint64_t plan = start_plan(LINE, 0, 50);
    promise_rate(plan, 100, 1000, 0, 400, WHOLE / 2);
    CHECK(virtual_clock_ns(plan, 1200) == 200);
    CHECK(virtual_clock_ns(plan, 9000) == 300);
    CHECK(virtual_clock_ns(start_plan(LINE, 0, 50), 1200) == 0);
}

TEST(a_promise_that_ran_out_is_kept_when_its_slot_is_reused) {
    uint64_t plan = start_plan(LINE, 0, 50);
    struct promise first = promise_rate(plan, 0, 0, 0, 400, WHOLE), second = promise_rate(plan, 0, 500, 0, 400, WHOLE);
    CHECK(first.slot == second.slot && virtual_clock_ns(plan, 500) == 400);
    withdraw_promise(&first);
    CHECK(virtual_clock_ns(plan, 900) == 400 && shared->slots_in_use != 0);
}

TEST(the_plan_ends_with_the_heartbeat) {
    uint64_t plan = start_plan(LINE, 0, 50);
    CHECK(current_plan(shared->deadline_ns - 1) == plan && current_plan(shared->deadline_ns + 1) == 0);
    shared->deadline_ns = INT64_MAX;
    CHECK(current_plan(now_ns()) == 0);
}

TEST(threads_that_all_run_the_line_owe_only_the_difference) {
    uint64_t plan = start_plan(LINE, 0, 50);
    struct account much = account_under(plan), little = account_under(plan), none = account_under(plan);
    earn(&much, 1000);
    earn(&little, 600);
    CHECK(debt_ns(&much, 0) == 0 && debt_ns(&little, 0) == 200 && debt_ns(&none, 0) == 500);
}

TEST(a_wait_excuses_no_more_than_its_length_and_no_more_than_the_debt) {
    uint64_t plan = start_plan(LINE, 0, 100);
    struct account runner = account_under(plan), waiter = account_under(plan);
    earn(&runner, 1000);
    excuse(&waiter, 300, 0);
    CHECK(debt_ns(&waiter, 0) == 700);
    excuse(&waiter, 5000, 0);
    earn(&runner, 100);
    CHECK(debt_ns(&waiter, 0) == 100);
}

TEST(a_control_slows_only_the_thread_that_runs_the_line) {
    uint64_t plan = start_plan(LINE, 0, -20);
    struct account runner = account_under(plan), other = account_under(plan);
    earn(&runner, 1000);
    excuse(&runner, 1000, 0);
    CHECK(debt_ns(&runner, 0) == 200 && debt_ns(&other, 0) == 0 && virtual_clock_ns(plan, 0) == 0);
}

TEST(a_self_test_slows_the_thread_that_runs_the_line_and_the_others_alike) {
    uint64_t plan = start_plan(LINE, 0, 20);
    shared->plans[plan % PLAN_SLOTS].instrument.slowdown = 20;
    struct account runner = account_under(plan), other = account_under(plan);
    earn(&runner, 1000);
    earn(&runner, 1000);
    CHECK(debt_ns(&runner, 0) == 400 && debt_ns(&other, 0) == 400 && virtual_clock_ns(plan, 0) == 400);
}

TEST(settling_lasts_at_least_the_debt_and_clears_it) {
    for (enum pausing how = SPIN_UNTIL_EVEN; how <= SLEEP_UNTIL_EVEN; how++) {
        uint64_t plan = start_plan(LINE, 0, 100);
        shared->clock_floor_ns = 2 * MILLISECOND;
        struct account account = account_under(plan);
        int64_t start = account.audit.wall_ns, end = settle(&account, start, how);
        while (how == SPIN_ONCE && debt_ns(&account, end)) end = settle(&account, end, how); /* if it was preempted */
        CHECK(end - start >= 2 * MILLISECOND && debt_ns(&account, end) == 0);
    }
}

TEST(a_new_plan_forgives_every_debt) {
    struct account account = account_under(start_plan(LINE, 0, 100));
    shared->clock_floor_ns = SECOND;
    start_plan(OTHER_LINE, 0, 100);
    update_account(&account, now_ns());
    CHECK(debt_ns(&account, now_ns()) == 0);
}

static int64_t share_at(struct shares *shares, uint64_t site, uint64_t plan) {
    struct share share;
    return learned_share(shares, site, plan, &share) ? share.late : -1;
}

TEST(only_a_pass_that_reaches_the_location_earns) {
    static struct shares shares;
    for (int i = 0; i < SHARE_HISTORY; i++) {
        int64_t age_ns = i % 4 ? i * 15 * MICROSECOND : MILLISECOND + i * 30 * MICROSECOND;
        learn_share(&shares, 42, (struct attribution){.function = FUNCTION, .line = i % 4 ? OTHER_LINE : LINE},
                    MILLISECOND, age_ns);
    }
    struct account account = account_under(start_plan(LINE, 0, 100));
    struct share share;
    CHECK(learned_share(&shares, 42, account.plan, &share) && share.early == 0 && share.late == WHOLE);
    int64_t start = now_ns();
    start_earning(&account, start, BY_THE_CLOCK, share, 5 * MILLISECOND);
    update_account(&account, start + 900 * MICROSECOND);
    CHECK(account.taken_ns == 0);
    start_earning(&account, start, BY_THE_CLOCK, share, 5 * MILLISECOND);
    CHECK(virtual_clock_ns(account.plan, start + share.change_ns + 7) == 7);
    update_account(&account, start + 3 * MILLISECOND);
    CHECK(account.taken_ns > 1950 * MICROSECOND && account.taken_ns < 2050 * MICROSECOND);
}

TEST(shares_are_weighted_by_time_and_known_at_once_for_any_plan) {
    static struct shares shares;
    learn_share(&shares, 42, (struct attribution){.function = FUNCTION, .line = LINE, .caller = 3}, 5 * MILLISECOND, 0);
    CHECK(share_at(&shares, 42, start_plan(LINE, 0, 50)) == -1);
    for (int i = 0; i < 3; i++)
        learn_share(&shares, 42, (struct attribution){.function = FUNCTION, .line = OTHER_LINE, .caller = 4},
                    MILLISECOND, 0);
    CHECK(share_at(&shares, 42, start_plan(LINE, 0, 50)) == WHOLE * 5 / 8);
    CHECK(share_at(&shares, 42, start_plan(FUNCTION, 0, 50)) == WHOLE);
    CHECK(share_at(&shares, 42, start_plan(FUNCTION, 4, 50)) == WHOLE * 3 / 8);
    CHECK(share_at(&shares, 44, start_plan(LINE, 0, 50)) == -1);
}

TEST(a_target_may_be_a_set_a_subtree_or_a_lock) {
    struct attribution inside = {FUNCTION, LINE, 0, 3, 6}, outside = {FUNCTION, OTHER_LINE, 0, 0, 1};
    uint64_t plan = start_plan(0, 0, 50);
    CHECK(!plan_selects(plan, inside));
    shared->members[plan % PLAN_SLOTS][0] = 1 << LINE;
    const struct target targets[] = {{.has_members = 1}, {.mark = 2}, {.lock = 3}};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        shared->plans[plan % PLAN_SLOTS].target = targets[i];
        CHECK(plan_selects(plan, inside) && !plan_selects(plan, outside));
    }
}

TEST(passes_of_two_kinds_get_no_average_share) {
    static struct shares shares;
    for (int i = 0; i < SHARE_HISTORY; i++) {
        learn_share(&shares, 42, (struct attribution){.line = i / 4 % 2 ? LINE : OTHER_LINE}, MILLISECOND,
                    i % 4 * MILLISECOND);
        learn_share(&shares, 1 << 20, (struct attribution){.line = i % 4 < 2 ? LINE : OTHER_LINE}, MILLISECOND,
                    i % 4 * MILLISECOND);
    }
    CHECK(share_at(&shares, 42, start_plan(LINE, 0, 50)) == -1);
    CHECK(share_at(&shares, 1 << 20, start_plan(LINE, 0, 50)) == 0);
}

TEST(a_busy_site_outlasts_many_rare_ones) {
    static struct shares shares;
    for (int i = 0; i < 5000; i++) {
        learn_share(&shares, 42, (struct attribution){.function = FUNCTION, .line = LINE}, MILLISECOND, 0);
        learn_share(&shares, next_random(), (struct attribution){.function = FUNCTION, .line = OTHER_LINE}, MILLISECOND,
                    0);
    }
    CHECK(share_at(&shares, 42, start_plan(LINE, 0, 50)) == WHOLE);
}

/* An account that seems to have been preempted for 5 ms since its last audit. */
static struct account preempted_account(void) {
    struct account account = account_under(start_plan(LINE, 0, 100));
    account.audit.wall_ns -= 5 * MILLISECOND;
    account.audit.known_blocks = INT32_MAX;
    shared->clock_floor_ns = SECOND;
    for (size_t i = 0; i < MAX_PROCESSORS; i++) shared->processors[i].seen_ns = 0;
    return account;
}

TEST(a_thread_that_a_stranger_preempted_inherits_no_pause) {
    struct account account = preempted_account();
    audit(&account, NO_CALL);
    CHECK(crowded_ns(&account.crowding, 100) > 150 && account.taken_ns == 0);
}

TEST(a_thread_that_a_peer_preempted_inherits_its_pause) {
    struct account account = preempted_account();
    for (size_t i = 0; i < MAX_PROCESSORS; i++) {
        shared->processors[i].seen_ns = now_ns();
        shared->processors[i].taken_ns = MILLISECOND;
    }
    audit(&account, NO_CALL);
    CHECK(crowded_ns(&account.crowding, 100) == 100 && account.taken_ns == MILLISECOND);
}
