/* `run` as a command, and the life of its claims. */
#include "tests/cli/run/cards.h"
#include "tests/support/bus.h"

TEST(it_becomes_the_command)
{
    nvidia_cards(1);
    ck_assert_str_eq(
        must("sh -c 'echo $$; exec " CTL "run -- sh -c \"echo \\$\\$\"' | uniq | wc -l"), "1");
    ck_assert_str_eq(must("echo in | " CTL "run -- sh -c 'cat; echo \"$@\"' sh --help -- -j"),
                     "in\n--help -- -j");
    ck_assert_int_eq(run(CTL "run -- sh -c 'exit 7'").status, 7);
    ck_assert_str_eq(must(CTL "run -- ls /proc/self/fd"), must("ls /proc/self/fd"));
    ck_assert_str_eq(must("env --ignore-signal=CHLD " CTL "run -- grep ^Sig[BI] /proc/self/status"),
                     must("env --ignore-signal=CHLD grep ^Sig[BI] /proc/self/status"));
    ck_assert_str_eq(must(CTL "run -- sh -c 'exec cat /proc/$$/task/$$/children'"), "");
}

TEST(its_own_failures_have_the_statuses_of_env)
{
    nvidia_cards(1);
    put("plain", "");
    assert_refused(run(CTL "run -- ./absent"), 127, "cannot run ./absent");
    assert_refused(run(CTL "run -- ./plain"), 126, "Permission denied");
    assert_refused(run(CTL "run --count 0 -- true"), 125, "from 1 to 1024, not \"0\"");
    assert_refused(run(CTL "env --count 0"), 125, "from 1 to 1024");
    assert_refused(run(CTL "run --count=-1 -- true"), 125, "--count");
    assert_refused(run(CTL "run --count 2 -- true"), 125, "too few devices match (1 of 2)");
    assert_refused(run(CTL "run rocm -- true"), 125, "fails rocm");
    assert_refused(run(CTL "run --wait cudaa -- true"), 125, "cudaa");
    assert_refused(run(CTL "run '' -- true"), 125, "empty");
    assert_refused(run(CTL "run cuda true"), 125, "after --");
    assert_refused(run(CTL "run --waiting -- true"), 125, "no option --waiting");
    assert_refused(run(CTL "run --timeout soon -- true"), 125, "soon");
    assert_refused(run("hwprobectl --root absent run -- true"), 125, "absent");
}

/* Leaves a line from each in ./said. */
static void start_twenty(void)
{
    put_program("twenty", "for i in $(seq 20); do " CTL "run -- sh -c '" SAY
                          "; exec sleep 600' & done; wait");

    struct process *all = start("./twenty");
    for (int i = 0; i < 20; i++)
        must("echo '%s' >>said", next_line(all));
}

TEST(twenty_at_once_never_share)
{
    nvidia_cards(12);
    start_twenty();
    ck_assert_str_eq(must("grep -c ^pci said"), "12");
    ck_assert_str_eq(must("grep ^pci said | sort -u | wc -l"), "12");
    ck_assert_str_eq(must("grep -c 'too few devices are free' said"), "8");
}

#define TWENTY_WAIT_FOR_TWO                                                                        \
    "for i in $(seq 20); do " CTL "run --wait --count 2 -- sh -c "                                 \
    "'ids=$(" SAY " | tr , \" \"); mkdir $ids && sleep 0.02 && rmdir $ids && echo done' & "        \
    "done | grep -c done"

TEST(those_that_each_want_two_of_three_all_finish)
{
    nvidia_cards(3);
    ck_assert_str_eq(must(TWENTY_WAIT_FOR_TWO), "20");
}

TEST(another_programs_lock_on_the_folder_only_delays)
{
    nvidia_cards(40);
    await_line(start("flock m sh -c 'echo locked; exec sleep 600'"), "locked");
    start_twenty();
    ck_assert_str_eq(must("grep ^pci said | sort -u | wc -l"), "20");
}

TEST(a_claim_ends_however_the_command_dies)
{
    nvidia_cards(1);

    struct process *holder = hold(CTL "run");
    assert_refused(run(CTL "run -- true"), 125,
                   format(CARD(1) " is claimed by process %d", process_pid(holder)));
    finish(holder, SIGKILL);
    must("for i in $(seq 20); do " CTL "run -- true || exit; done");
}

TEST(a_command_that_closes_its_descriptors_keeps_the_claim)
{
    nvidia_cards(1);

    struct process *holder =
        start(CTL "run -- bash -c 'for fd in $(seq 3 99); do exec {fd}>&-; done; echo closed; "
                  "exec sleep 600 >&- 2>&-'");
    await_line(holder, "closed");
    ck_assert_ptr_null(next_line(holder));
    assert_refused(run(CTL "run -- true"), 125, "claimed");
}

TEST(a_signal_to_the_whole_group_that_the_command_outlives_keeps_the_claim)
{
    nvidia_cards(1);
    assert_refused(run("setsid -w " CTL
                       "run -- sh -c 'trap \"\" INT TERM; kill -INT 0; kill 0; " CTL
                       "--machine run -- true'"),
                   125, "claimed");
}

TEST(a_child_that_outlives_the_command_keeps_nothing)
{
    nvidia_cards(1);

    const char *child = must(CTL "run -- sh -c 'sleep 60 >&- 2>&- & echo $!'");
    must(CTL "run -- true && kill %s", child);
}

TEST(claims_hold_between_users_who_can_write_nothing)
{
    skip_unless_root();
    nvidia_cards(2);
    must("cp $BUILD/hwprobectl . && chmod -R a+rX,a-w m");

    const char *before = must("find m | sort");
    hold(AS_NOBODY "./" CTL "run");
    ck_assert_str_eq(must(CTL "run -- sh -c '" SAY "'"), CARD(2));
    hold(CTL "run");
    assert_refused(run(AS_NOBODY "./" CTL "run -- true"), 125, "claimed");
    ck_assert_str_eq(must("find m | sort"), before);
}

TEST(each_tree_has_its_own_claims_by_whatever_path)
{
    nvidia_cards(1);
    must("cp -a m twin && ln -s m link");
    hold(CTL "run");
    must("hwprobectl --root twin run -- true");
    assert_refused(run("hwprobectl --root $PWD/link/ run -- true"), 125, "claimed");
}

TEST(wait_starts_when_a_claim_ends)
{
    nvidia_cards(1);

    struct process *holder = hold(CTL "run"), *waiter = start(CTL "run --wait -- echo started");
    await_line(waiter, "waiting, since too few devices are free");

    struct result late = run(CTL "run --timeout 0.1 -- true");
    assert_contains(late.err, "timed out");
    ck_assert_int_eq(late.status, 125);
    finish(holder, SIGTERM);
    ck_assert_str_eq(next_line(waiter), "started");
}

TEST(wait_starts_when_memory_is_freed)
{
    machine_base();

    const char *card = radeon(0, 4);
    struct process *waiter = start(CTL "run --wait 'free>=20G' -- echo started");
    await_line(waiter, " has 4");
    put_in(card, "mem_info_vram_used", "1000000");
    ck_assert_str_eq(next_line(waiter), "started");
}

TEST(a_run_inside_another_does_not_wait_for_itself)
{
    nvidia_cards(2);
    give_uuids(2);
    assert_refused(run(CTL "run -- sh -c '" CTL "run --wait -- true; exit $?'"), 125,
                   "which this command is a part of");
}

TEST(env_claims_nothing_and_prefers_what_is_unclaimed)
{
    nvidia_cards(2);
    ck_assert_str_eq(must(CTL "env"), must(CTL "env"));
    hold(CTL "run");
    assert_jq(must(CTL "env --json"), ".HWPROBE_DEVICES", CARD(2));
    assert_jq(must(CTL "env --json --count 2"), ".HWPROBE_DEVICES", CARD(2) "," CARD(1));
}

TEST(instances_of_one_card_that_a_scheduler_gave_out_are_claimed_apart)
{
    nvidia_cards(1);
    give_uuids(1);
    hold("env CUDA_VISIBLE_DEVICES=MIG-GPU-000/1/0 " CTL "run");
    ck_assert_str_eq(
        must("CUDA_VISIBLE_DEVICES=MIG-GPU-000/2/0 " CTL "run -- printenv CUDA_VISIBLE_DEVICES"),
        "MIG-GPU-000/2/0");
    assert_refused(run("CUDA_VISIBLE_DEVICES=MIG-GPU-000/1/0 " CTL "run -- true"), 125, "claimed");
}

TEST(with_a_daemon_wait_follows_both_the_claims_and_the_nodes)
{
    skip_if_host_has("/dev/nvidia1");
    nvidia_cards(2);
    must("cp -a m host && rm m/dev/nvidia1");
    daemon_start("hwprobed --root host");

    struct process *holder = hold("env " LIVE "hwprobectl run");
    struct process *waiter = start("env " LIVE "hwprobectl run --wait -- sh -c '" SAY "'");
    await_line(waiter, CARD(1) " is claimed");
    finish(holder, SIGTERM);
    ck_assert_str_eq(next_line(waiter), CARD(1));

    waiter = start("env " LIVE "hwprobectl run --wait --count 2 -- echo started");
    await_line(waiter, "/dev/nvidia1");
    put("m/dev/nvidia1", "");
    ck_assert_str_eq(next_line(waiter), "started");
}
