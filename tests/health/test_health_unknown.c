/* Beside a second fault, health says what it knows, or that it cannot tell. */
#include <signal.h>

#include "tests/health/with_nvml.h"

static void expect_unknown(const char *command, const char *word)
{
    struct result result = run("%s --json health", command);

    ck_assert_msg(result.status == 3, "status %d: %s", result.status, result.out);
    assert_jq(result.out, format(".unchecked | index(\"%s\") != null", word), "true");
}

TEST(a_stopped_daemons_findings_still_count)
{
    skip_unless_namespaces();
    begin();
    daemon_start(HERE "hwprobed --config /dev/null");
    daemon_pause();
    expect_unknown(BESIDE_DAEMON, "daemon");
    must(BESIDE_DAEMON " run cuda -- true");
    daemon_resume();

    subscribe();
    kernel_says(XID(74));
    assert_rescanned("failed: peer_link_failed");
    daemon_pause();
    must("rm m/dev/kmsg");
    ck_assert_str_eq(verdict_of(BESIDE_DAEMON), "failed: peer_link_failed");
    assert_contains(run(BESIDE_DAEMON " run cuda -- true").err, "pci-" NVIDIA " has failed");
    daemon_resume();

    /* Nor does it take a bus. */
    setenv("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=nowhere", true);
    ck_assert_int_eq(run(BESIDE_DAEMON " check healthy").status, 1);
    assert_contains(must(BESIDE_DAEMON " export prometheus"), "hwprobe_health{state=\"failed\"} 1");
}

TEST(root_can_clear_what_a_daemon_that_has_gone_left_behind)
{
    skip_unless_namespaces();
    begin();
    kernel_says(XID(74));
    daemon_start(HERE "hwprobed --config /dev/null");
    ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    must("rm m/dev/kmsg");
    ck_assert_str_eq(verdict_of(BESIDE_DAEMON), "failed: peer_link_failed");

    assert_refused(run(BESIDE_DAEMON " acknowledge 0000:09:00.0"), 1, "cannot reach hwprobed");
    ck_assert_str_eq(verdict_of(BESIDE_DAEMON), "failed: peer_link_failed");
    must(BESIDE_DAEMON " acknowledge " NVIDIA);
    ck_assert_str_eq(verdict_of(BESIDE_DAEMON), "ok");
    ck_assert(!exists("run/tags/healthy"));
}

TEST(a_damaged_state_file_that_cannot_be_moved_is_never_ok)
{
    skip_unless_root();
    skip_unless_namespaces();
    one_nvidia_card();
    put("state/health.json", "{");
    daemon_start("unshare -m sh -c 'mount --bind -o ro state state && exec \"$@\"' sh " SERVE);

    struct result result = run("hwprobectl acknowledge machine");
    ck_assert_int_eq(result.status, 1);
    assert_contains(result.err, "the state file cannot be written");
    expect_unknown("hwprobectl", "state");
}

TEST(a_damaged_state_file_is_kept_aside_and_is_not_ok_until_acknowledged)
{
    skip_unless_root();
    one_nvidia_card();
    put("state/health.json.bad", "the first");
    put("state/health.json", "");
    daemon_start(SERVE);
    expect_unknown("hwprobectl", "state");
    ck_assert_str_eq(must("cat state/health.json.bad"), "the first");
    ck_assert(exists("state/health.json.bad2"));

    reboot_daemon();
    expect_unknown("hwprobectl", "state");
    must("hwprobectl acknowledge machine");
    assert_served("ok");
}

TEST(a_state_folder_that_cannot_be_written_is_not_ok_until_it_can)
{
    one_nvidia_card();
    put("state", "");
    daemon_start(SERVE);
    expect_unknown("hwprobectl", "state");
    must("rm state");
    assert_rescanned("ok");
}

TEST(a_mistake_in_expect_is_not_ok_and_another_mistake_is)
{
    one_nvidia_card();
    put("c.conf", "[Health]\nExpcet = gpus=2\n");
    daemon_start(SERVE " --config c.conf");
    expect_unknown("hwprobectl", "expectations");

    put("c.conf", "[Poll]\nIntreval = 5s\n");
    ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    daemon_start(SERVE " --config c.conf");
    assert_served("ok");
}

static void restart_with_log_from(int seq)
{
    ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    put("m/dev/kmsg", format("6,%d,%d000,-;words\n6,%d,%d001,-;words\n", seq, seq, seq + 1, seq));
    daemon_start(SERVE);
}

TEST(records_that_were_lost_while_the_daemon_was_stopped_are_not_ok)
{
    one_nvidia_card();
    daemon_start(SERVE);
    restart_with_log_from(0);
    restart_with_log_from(2);
    assert_served("ok");
    restart_with_log_from(900);
    expect_unknown("hwprobectl", "lost_kernel_log");
    reboot_daemon();
    assert_served("ok");
}

TEST(a_restart_remembers_how_many_links_were_up)
{
    const char *gpu = begin();

    put_in(gpu, "nvlink0", "1");
    put_in(gpu, "nvlink1", "1");
    for (int round = 0; round < 3; round++) {
        put_in(gpu, "nvlink1", round < 2 ? "1" : "0");
        daemon_start(HERE "hwprobed --config /dev/null");
        assert_served(round < 2 ? "ok" : "degraded: peer_link_down");
        ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    }
}

TEST(a_card_that_is_ignored_for_a_while_keeps_its_failure)
{
    one_nvidia_card();
    kernel_says(XID(79));
    for (int round = 0; round < 3; round++) {
        put("c.conf", round == 1 ? "[Probe]\nIgnoreDevices = " NVIDIA "\n" : "");
        daemon_start(SERVE " --config c.conf");
        assert_served(round == 1 ? "ok" : "failed: off_the_bus");
        ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    }
}

TEST(the_callers_own_expectations_count_beside_the_daemon)
{
    one_nvidia_card();
    daemon_start(SERVE);
    put("c.conf", "[Health]\nExpect = gpus=1\n");
    ck_assert_str_eq(verdict_of("hwprobectl --config c.conf"), "ok");
    put("c.conf", "[Health]\nExpect = gpus=2\n");
    ck_assert_str_eq(verdict_of("hwprobectl --config c.conf"), "failed: expectation_unmet");
    ck_assert_int_eq(run("hwprobectl --config c.conf check healthy").status, 1);
}

TEST(a_stopped_subscriber_costs_only_itself)
{
    must("jq -n '{accelerators: [range(1000) | {}]}' >big.json; echo '{\"n_logical\": 1}' >p.json");
    setenv("HWPROBE_TEST_BUS_BYTES", "1000000", true);

    struct process *daemon = daemon_start("hwprobed --profile p.json");

    /* It never reads. */
    subscribe();
    for (int change = 0; change < 12; change++) {
        /* A call that the old connection had taken fails with it. */
        must("mv p.json last.json && cp big.json p.json && mv last.json big.json");
        kill(process_pid(daemon), SIGHUP);
        await_line(daemon, "override-0999");
        ck_assert_str_eq(must("busctl get-property " OBJECT
                              " Generation || busctl get-property " OBJECT " Generation"),
                         format("t %d", change + 2));
    }
}
