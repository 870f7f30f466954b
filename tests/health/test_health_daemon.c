/* Health as the daemon follows and publishes it. */
#include <sys/socket.h>
#include <sys/un.h>

#include "log/kmsg.h"
#include "tests/health/health.h"

static void serve_without_polls(void)
{
    put("c.conf", "[Poll]\nCheckInterval = 24h\nInterval = 24h\n");
    daemon_start(SERVE " --config c.conf");
    subscribe();
}

static void await_health(const char *health)
{
    while (!streq(property("Health"), health))
        await_change();
}

TEST(a_line_changes_the_property_the_tag_and_sends_events_with_no_poll)
{
    one_nvidia_card();
    serve_without_polls();
    ck_assert(exists("run/tags/healthy"));

    kernel_says(XID(79));
    ck_assert_str_eq(await_change(), "Accelerators Generation Health Profile Tags");
    ck_assert_str_eq(property("Health"), "failed");
    ck_assert(!exists("run/tags/healthy") && exists("run/tags/cuda"));
    assert_jq(call("ListEvents t 0"), ".[] | [.type, .subject, .old, .new, .action] | join(\" \")",
              "fault pci-" NVIDIA "  off_the_bus reboot\n"
              "health_changed pci-" NVIDIA " ok failed \n"
              "health_changed machine ok failed ");
    ck_assert_int_eq(stray_changes(), 0);
}

TEST(a_programs_own_error_leaves_the_gate_alone)
{
    one_nvidia_card();
    serve_without_polls();
    kernel_says(XID(31));
    ck_assert_str_eq(await_change(), "Accelerators Generation Profile");
    assert_served("ok: program_error");
}

TEST(a_fault_from_before_the_start_is_in_the_first_answer_and_the_events)
{
    one_nvidia_card();
    kernel_says(XID(48));
    serve_without_polls();
    ck_assert_str_eq(property("Generation"), "1");
    assert_served("failed: memory_uncorrected");
    assert_jq(call("ListEvents t 0"), ".[0].new", "memory_uncorrected");
}

TEST(a_flood_is_one_finding_with_a_count_and_costs_no_memory)
{
    const char *resident = "awk '/^RssAnon/ { print $2 }' /proc/%d/status";

    one_nvidia_card();
    put("c.conf", "[Poll]\nCheckInterval = 24h\n");

    pid_t pid = process_pid(daemon_start(SERVE " --config c.conf"));
    long before = strtol(must(resident, pid), NULL, 10);
    subscribe();
    must("seq 200000 | sed 's/.*/3,&,&,-;%s/' >>m/dev/kmsg", XID(13));
    while (!streq(jq(property("Accelerators"), ".[0].findings // [] | map(.count)"), "[200000]"))
        await_change();
    assert_jq(call("ListEvents t 0"), "map(.type)", "[\"fault\"]");
#ifdef SANITIZED
    before += 64 * KIB;
#endif
    ck_assert_int_lt(strtol(must(resident, pid), NULL, 10) - before, 1024);
}

TEST(a_log_that_appears_or_is_replaced_is_followed)
{
    one_nvidia_card();
    must("rm m/dev/kmsg");
    serve_without_polls();
    assert_contains(must("hwprobectl health"), "Not checked: the kernel's log");

    kernel_says(XID(109));
    await_health("degraded");
    assert_lacks(run("hwprobectl health").out, "kernel's log");
    must("echo '3,9,9000000,-;%s' >new && mv new m/dev/kmsg", XID(79));
    await_health("failed");
}

TEST(the_readers_socket_comes_before_the_device_and_its_loss_is_told)
{
    cleanup(closep) int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = { AF_UNIX, "run-klog.socket" };
    const char *said = "3,5,5,-;" XID(79) "\n" KMSG_READ_FROM_LATER "\n";

    one_nvidia_card();
    ck_assert(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
              listen(listener, 1) == 0);
    bus_start();

    struct process *daemon = start(LIVE_WITH_LOG "hwprobed --config /dev/null --runtime-dir run");
    int reader = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    ck_assert_int_eq(write(reader, said, strlen(said)), strlen(said));
    await_line(daemon, "Ready.");
    assert_served("failed: off_the_bus");
    assert_contains(run("hwprobectl health").out, "the start of this boot's kernel log");

    subscribe();
    close(reader);
    while (!strstr(property("Profile"), "\"kernel_log\""))
        await_change();
    assert_served("failed: off_the_bus");
}

TEST(binding_the_driver_again_clears_what_a_reset_cures)
{
    machine_base();
    new_boot();

    const char *card = intel_card(INTEL);
    serve_without_polls();
    kernel_says("i915 " INTEL ": [drm] *ERROR* Failed to reset chip");
    assert_rescanned("failed: wedged");
    must("mv %s/driver driver && mv %s/drm drm", card, card);
    call("Rescan");
    must("mv driver drm %s/", card);
    assert_rescanned("ok");
}

TEST(corrected_errors_count_by_rate)
{
    const char *card = one_nvidia_card();

    put_in(card, "aer_dev_correctable", "TOTAL_ERR_COR 1000000");
    serve_without_polls();
    put_in(card, "aer_dev_correctable", "TOTAL_ERR_COR 1000005");
    assert_rescanned("ok");
    put_in(card, "aer_dev_correctable", "TOTAL_ERR_COR 1005000");
    assert_rescanned("degraded: pcie_error_rate");
}

TEST(a_link_that_stays_narrow_is_noticed_and_may_be_accepted_at_that_width)
{
    const char *card = one_nvidia_card();

    put_widths(put_behind_bridge(card, "0000:00:01.0", "8086:a70d"), 16, 16);
    put_widths(card, 16, 16);
    serve_without_polls();
    put_widths(card, 8, 16);
    call("Rescan");
    await_health("degraded");

    skip_unless_root();
    must("hwprobectl acknowledge " NVIDIA);
    assert_rescanned("ok");
    reboot_daemon();
    assert_served("ok");
    put_widths(card, 4, 16);
    reboot_daemon();
    assert_served("degraded: link_narrow");
}

TEST(only_root_may_acknowledge)
{
    skip_unless_root();
    one_nvidia_card();
    kernel_says(XID(79));
    serve_without_polls();
    must("cp $BUILD/hwprobectl .");

    assert_contains(run(AS_NOBODY "busctl call " OBJECT " Acknowledge s all").err, "denied");
    assert_refused(run(AS_NOBODY "./hwprobectl acknowledge all"), 1, "only root");
    ck_assert_int_eq(run(AS_NOBODY "./hwprobectl health").status, 2);
    assert_refused(run("hwprobectl acknowledge pci-0000:09:00.0"), 1,
                   "unknown device \"pci-0000:09:00.0\"; give an id");
    assert_served("failed: off_the_bus");

    ck_assert_str_eq(call("Acknowledge s all"), "1");
    ck_assert(exists("run/tags/healthy"));
}

TEST(what_was_acknowledged_stays_so_until_it_happens_again)
{
    const char *counter = "m/sys/devices/system/edac/mc/mc0/ue_count";

    skip_unless_root();
    one_nvidia_card();
    kernel_says(XID(79));
    put(counter, "1\n");
    daemon_start(SERVE);
    must("hwprobectl acknowledge all");
    ck_assert_int_eq(daemon_stop(SIGKILL), 128 + SIGKILL);
    daemon_start(SERVE);
    assert_served("ok");

    put(counter, "2\n");
    assert_rescanned("failed: host_memory_uncorrected");
    kernel_says(XID(79));
    assert_rescanned("failed: host_memory_uncorrected off_the_bus");
}

TEST(what_the_hardware_still_says_cannot_be_acknowledged)
{
    skip_unless_root();
    put_bytes(format("%s/config", one_nvidia_card()), "\xff\xff\xff\xff", 4);
    daemon_start(SERVE);
    assert_contains(run("hwprobectl acknowledge all").err,
                    "not_responding on pci-" NVIDIA " was not cleared");
    assert_served("failed: not_responding");
}

TEST(a_sum_that_the_driver_repeats_is_no_new_fault)
{
    const char *sum =
        "amdgpu " AMD ": amdgpu: %d uncorrectable hardware errors detected in umc block";

    skip_unless_root();
    machine_base();
    machine_amd_card(AMD);
    kernel_says(format(sum, 2));
    daemon_start(SERVE);
    must("hwprobectl acknowledge all");
    kernel_says(format(sum, 2));
    assert_rescanned("ok");
    kernel_says(format(sum, 3));
    assert_rescanned("failed: hardware_error");
}
