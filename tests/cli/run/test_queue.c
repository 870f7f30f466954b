/* The order in which waiters are served. */
#include <signal.h>

#include "tests/cli/run/cards.h"
#include "tests/support/bus.h"

static void radeons(int count)
{
    machine_base();
    for (int card = 0; card < count; card++)
        radeon(card, 24);
}

TEST(a_large_job_is_not_overtaken_by_later_small_ones)
{
    radeons(2);
    struct process *holder = hold(CTL "run"), *large = enqueue("--count 2"),
                   *small = enqueue("--mem 1G");

    assert_refused(run(CTL "run -- true"), 125,
                   "(0 of 1), with 2 jobs ahead: " CARD(1) " is claimed");
    finish(holder, SIGTERM);
    ck_assert_str_eq(next_line(large), CARD(1) "," CARD(2));
    finish(large, SIGKILL);
    ck_assert_str_eq(next_line(small), CARD(1));
}

TEST(a_later_job_goes_first_with_what_no_earlier_one_could_use)
{
    radeons(2);
    hold(CTL "run index=0");
    enqueue("index=0");
    enqueue("--count 3");
    ck_assert_str_eq(must(CTL "run -- sh -c '" SAY "'"), CARD(2));

    /* Only somebody else's job keeps those two off the card, so it is of no use to them. */
    put_in("m/sys/bus/pci/devices/0000:02:00.0", "mem_info_vram_used", "14000000000");
    enqueue("");
    enqueue("--mem 20G");
    ck_assert_str_eq(must(CTL "run --mem 5G -- sh -c '" SAY "'"), CARD(2));
}

TEST(a_waiter_that_is_stopped_holds_nobody_up_and_keeps_its_place)
{
    radeons(1);
    struct process *holder = hold(CTL "run"), *first = enqueue(""), *second = enqueue(""),
                   *third = enqueue("");

    kill(process_pid(first), SIGSTOP);
    finish(holder, SIGTERM);
    ck_assert_str_eq(next_line(second), CARD(1));
    kill(process_pid(first), SIGCONT);
    finish(second, SIGTERM);
    ck_assert_str_eq(next_line(first), CARD(1));
    finish(first, SIGTERM);
    ck_assert_str_eq(next_line(third), CARD(1));
}

TEST(a_waiter_that_is_killed_or_gives_up_holds_nobody_up)
{
    radeons(2);
    hold(CTL "run");
    struct process *killed = enqueue("--count 2"), *behind = enqueue("");

    ck_assert_int_eq(run(CTL "run --timeout 0.1 -- true").status, 125);
    finish(killed, SIGKILL);
    ck_assert_str_eq(next_line(behind), CARD(2));
}

TEST(killing_waiters_by_their_command_line_ends_no_claim)
{
    radeons(1);
    hold("hwprobectl --root $PWD/m run --wait");
    struct process *waiter = start("hwprobectl --root $PWD/m run --wait -- true");

    await_line(waiter, "waiting");
    must("pkill -KILL -f \"^hwprobectl --root $PWD/m run\"");
    ck_assert_int_eq(finish(waiter, 0), 128 + SIGKILL);
    assert_refused(run(CTL "run -- true"), 125, "claimed");
}

TEST(as_a_containers_first_process_the_command_has_no_child_of_ours_to_wait_for)
{
#define CONTAINER "unshare --user --map-root-user --pid --fork --kill-child --mount-proc --net "
    if (run(CONTAINER "true").status != 0)
        skip("no user namespaces");
    radeons(1);
    assert_contains(run(CONTAINER CTL "run -- python3 -c 'import os; os.wait()'").err,
                    "No child processes");

    struct process *holder = hold(CONTAINER CTL "run");
    assert_refused(run(CTL "run -- true"), 125, "in another container");
    struct process *waiter = enqueue("");
    finish(holder, SIGKILL);
    ck_assert_str_eq(next_line(waiter), CARD(1));
}

TEST(a_claim_that_release_0_2_made_still_holds)
{
    radeons(1);
    struct process *old = start("python3 $SOURCE/tests/cli/run/old_claim.py m " CARD(1));

    await_line(old, "claimed");
    assert_refused(run(CTL "run --mem 1G -- true"), 125,
                   format("claimed by process %d", process_pid(old)));
    struct process *waiter = enqueue("");
    finish(old, SIGTERM);
    ck_assert_str_eq(next_line(waiter), CARD(1));
}

TEST(two_hundred_jobs_of_two_users_never_overfill_a_card_and_keep_their_order)
{
    skip_unless_root();
    radeons(8);
    must("cp $BUILD/hwprobectl . && chmod -R a+rX m");
    assert_contains(must("python3 $SOURCE/tests/cli/run/contention.py 1 '" AS_NOBODY "'"),
                    "200 jobs");
}
