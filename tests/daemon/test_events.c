/* The Event signal, ListEvents and hwprobectl monitor. */
#include "tests/support/bus.h"
#include "tests/support/machine.h"

#define CARD "0000:03:00.0"

static void set_memory(int kib)
{
    put("m/proc/meminfo", format("MemTotal: %d kB\n", kib));
    call("Rescan");
}

TEST(each_kind_of_change_has_its_event)
{
    machine_base();
    daemon_start("hwprobed --root m");
    ck_assert_str_eq(call("ListEvents t 0"), "[]");

    daemon_pause();
    machine_amd_card(CARD);
    daemon_resume();
    call("Rescan");
    machine_pci(CARD, "1002:744c", "030000", "vfio-pci");
    call("Rescan");
    machine_unplug(CARD);
    set_memory(1000);

    assert_jq(call("ListEvents t 0"),
              ".[] | [.seq, .type, .subject, .old, .new] | map(tostring) | join(\" \")",
              "1 accelerator_added pci-" CARD "  usable\n"
              "2 class_changed machine x86_cpu rocm_discrete\n"
              "3 accelerator_changed pci-" CARD " usable passthrough\n"
              "4 class_changed machine rocm_discrete x86_cpu\n"
              "5 accelerator_removed pci-" CARD " passthrough \n"
              "6 memory_changed memory 16384000000 1024000");
    assert_jq(call("ListEvents t 4"), "map(.seq)", "[5,6]");
    assert_jq(call("ListEvents t 5"), ".[].instance", property("InstanceId"));
    assert_jq(call("ListEvents t 5"), ".[] | keys | join(\" \")",
              "instance message monotonic_usec new old realtime_usec seq subject type");
}

TEST(monitor_prints_each_event_as_it_comes_and_rides_out_restarts)
{
    machine_base();
    daemon_start("hwprobed --root m");
    set_memory(1000);

    struct process *monitor = start("hwprobectl monitor --json --since 0");
    assert_jq(next_line(monitor), "[.seq, .new]", "[1,\"1024000\"]");
    set_memory(2000);
    assert_jq(next_line(monitor), "[.seq, .new]", "[2,\"2048000\"]");

    daemon_stop(SIGKILL);
    assert_contains(next_line(monitor), "hwprobed is not running");
    bus_stop();
    daemon_start("hwprobed --root m");
    set_memory(3000);
    assert_contains(next_line(monitor), "hwprobed has restarted");

    const char *event = next_line(monitor);
    assert_jq(event, "[.seq, .new]", "[1,\"3072000\"]");
    assert_jq(event, ".instance", property("InstanceId"));
}

TEST(monitor_waits_for_a_daemon_that_is_not_there_yet)
{
    struct process *monitor = start("hwprobectl monitor");

    await_line(monitor, "Waiting for it");
    machine_base();
    daemon_start("hwprobed --root m");
    set_memory(1000);
    assert_contains(await_line(monitor, "memory_changed"), "Memory is now 1.0 MB");
}

TEST(monitor_tries_again_with_a_daemon_that_was_slow_to_answer)
{
    machine_base();
    daemon_start("hwprobed --root m");
    daemon_pause();

    struct process *monitor = start("hwprobectl monitor");
    await_line(monitor, "Waiting for it");
    daemon_resume();
    await_line(monitor, "hwprobed is running");
    set_memory(1000);
    await_line(monitor, "memory_changed");
}

TEST(only_the_last_1024_are_kept_and_a_client_is_told_what_it_missed)
{
    const char *devices = "{}";

    for (int i = 1; i < 520; i++)
        devices = format("%s,{}", devices);
    put("p.json", "{}");
    daemon_start("hwprobed --profile p.json");
    put("p.json", format("{\"accelerators\": [%s]}", devices));
    call("Rescan");
    put("p.json", "{}");
    call("Rescan");

    assert_jq(call("ListEvents t 0"), "[length, .[0].seq, .[-1].seq]", "[1024,17,1040]");

    struct process *monitor = start("hwprobectl monitor --json --since 10");
    assert_contains(next_line(monitor), "Events 11 to 16 are lost");
    assert_jq(next_line(monitor), ".seq", "17");
}

TEST(monitor_refuses_what_it_cannot_do)
{
    machine_base();
    assert_refused(run("hwprobectl monitor --since soon"), 2, "--since");
    assert_refused(run("hwprobectl monitor --root m"), 2, "come from the daemon");
}
