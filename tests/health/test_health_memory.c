/* What the daemon remembers from one boot to the next. */
#include <sys/mount.h>

#include "tests/health/health.h"

#define SECOND "0000:02:00.0"

/* Boots once with two cards, and shuts down. Returns the second's folder. */
static const char *machine_with_a_past(void)
{
    one_nvidia_card();

    const char *card = machine_nvidia_card(SECOND, 1);
    put("m/etc/machine-id", "0123456789abcdef\n");
    put("m/sys/class/dmi/id/product_name", "Server\n");
    put("m/sys/class/net/eth0/address", "00:11:22:33:44:55\n");
    put("m/sys/class/net/eth0/addr_assign_type", "0\n");
    put_folder("m/sys/class/net/eth0/device");
    daemon_start(SERVE);
    return card;
}

static void shut_down(void)
{
    ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    new_boot();
}

static void expect_after_boot(const char *verdict)
{
    daemon_start(SERVE);
    assert_served(verdict);
}

TEST(a_card_that_is_gone_after_a_boot_is_missing_until_it_is_back)
{
    machine_with_a_past();
    shut_down();
    machine_unplug(SECOND);
    expect_after_boot("failed: missing");

    const char *finding = jq(run("hwprobectl --json health").out, ".findings[0]");
    assert_jq(finding, "[.subject, .action]", "[\"pci-" SECOND "\",\"service\"]");
    assert_contains(finding, "RTX 4090");
    reboot_daemon();
    assert_jq(run("hwprobectl --json health").out, ".findings[0]", finding);

    machine_nvidia_card(SECOND, 1);
    assert_rescanned("ok");
}

TEST(an_acknowledged_card_is_forgotten)
{
    skip_unless_root();
    machine_with_a_past();
    machine_unplug(SECOND);
    assert_rescanned("failed: missing");
    must("hwprobectl acknowledge pci-" NVIDIA);
    assert_served("failed: missing");
    must("hwprobectl acknowledge pci-" SECOND);
    reboot_daemon();
    assert_served("ok");
}

TEST(an_external_a_laptops_or_an_ignored_card_is_not_missed)
{
    put_in(machine_with_a_past(), "removable", "removable");
    call("Rescan");
    kernel_says("NVRM: Xid (PCI:0000:02:00): 79, x");
    machine_unplug(SECOND);
    assert_rescanned("ok");

    shut_down();
    put("c.conf", "[Probe]\nIgnoreDevices = 10de:*\n");
    daemon_start(SERVE " --config c.conf");
    assert_served("ok");

    put("m/sys/class/dmi/id/chassis_type", "10\n");
    reboot_daemon();
    machine_unplug(NVIDIA);
    assert_rescanned("ok");
}

TEST(a_card_replaced_in_its_slot_starts_with_no_faults)
{
    machine_with_a_past();
    kernel_says("NVRM: Xid (PCI:0000:02:00): 79, x");
    assert_rescanned("failed: off_the_bus");
    daemon_pause();
    machine_unplug(SECOND);
    machine_amd_card(SECOND);
    daemon_resume();
    assert_rescanned("ok");
}

static void put_uuid(const char *uuid)
{
    put("m/run/hwprobe/answers.json",
        format("{\"nvml\": [{\"bus_id\": \"" SECOND "\", \"uuid\": \"%s\"}]}", uuid));
}

TEST(a_card_of_the_same_model_is_told_from_the_old_by_its_uuid)
{
    machine_with_a_past();
    put_uuid("GPU-11111111-1111-1111-1111-111111111111");
    kernel_says("NVRM: Xid (PCI:0000:02:00): 79, x");
    assert_rescanned("failed: off_the_bus");
    put_uuid("GPU-22222222-2222-2222-2222-222222222222");
    assert_rescanned("ok");
}

TEST(renumbered_addresses_raise_nothing_but_do_not_hide_a_loss)
{
    machine_with_a_past();
    shut_down();
    machine_unplug(NVIDIA);
    machine_nvidia_card("0000:05:00.0", 0);
    expect_after_boot("ok");

    shut_down();
    machine_unplug(SECOND);
    machine_unplug("0000:05:00.0");
    machine_nvidia_card("0000:07:00.0", 0);
    expect_after_boot("failed: missing");
}

TEST(another_model_elsewhere_makes_up_neither_for_one_of_a_set_nor_from_a_guest)
{
    machine_with_a_past();
    shut_down();
    machine_unplug(SECOND);
    machine_amd_card(AMD);
    expect_after_boot("failed: missing");

    shut_down();
    must("rm -r state");
    machine_unplug(NVIDIA);
    expect_after_boot("ok");
    shut_down();
    machine_unplug(AMD);
    machine_nvidia_card(NVIDIA, 0);
    expect_after_boot("ok");

    shut_down();
    machine_unplug(NVIDIA);
    machine_pci("0000:09:00.0", "10de:1c82", "030000", "vfio-pci");
    expect_after_boot("failed: missing");
}

TEST(one_of_a_set_may_be_replaced_in_its_slot_by_a_card_with_another_address)
{
    one_nvidia_card();

    const char *port =
        put_behind_bridge(machine_nvidia_card(SECOND, 1), "0000:00:01.0", "8086:a70d");
    expect_after_boot("ok");
    shut_down();
    machine_unplug(SECOND);
    machine_unplug("0000:00:01.0");
    ck_assert_str_eq(put_behind_bridge(machine_amd_card(AMD), "0000:00:01.0", "8086:a70d"), port);
    expect_after_boot("ok");
}

/* Spares the test the minute: a finding that is open already stays so only if a check sees it. */
static void expect_if_it_lasts(const char *verdict)
{
    expect_after_boot(streq(verdict, "ok") ? "ok" : "unknown");
    ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    put("state/health.json",
        must("jq '.devices[0].findings.driver_failed = {count: 1, level: 1}' state/health.json"));
    expect_after_boot(verdict);
    shut_down();
}

TEST(a_driver_that_an_upgrade_left_behind_is_a_fault_and_a_blacklisted_one_is_not)
{
    one_nvidia_card();
    expect_if_it_lasts("ok");

    machine_unplug(NVIDIA);
    must("rm -rf m/sys/module m/sys/bus/pci/drivers/nvidia m/proc/driver m/dev/nvidia*");
    machine_pci(NVIDIA, "10de:2684", "030000", NULL);
    put("m/proc/sys/kernel/osrelease", "6.8.0-2\n");
    put("m/lib/modules/6.8.0-2/modules.dep", "kernel/fs/xfs/xfs.ko:\n");
    put("m/lib/modules/6.8.0-1/modules.dep", "updates/dkms/nvidia.ko:\n");
    put("m/lib/modules/6.8.0-1/updates/dkms/nvidia.ko", "");
    put("m/usr/lib64/libcuda.so.1", "");
    expect_if_it_lasts("failed: driver_failed");

    put("m/etc/modprobe.d/off.conf", "blacklist nvidia\n");
    expect_if_it_lasts("ok");

    must("rm -r m/etc/modprobe.d");
    machine_unplug(NVIDIA);
    machine_class_device(machine_pci(NVIDIA, "10de:2684", "030000", "nouveau"), "drm", "renderD128",
                         "dri/renderD128");
    expect_if_it_lasts("failed: driver_failed");

    /* On a machine where only nouveau ever had it. */
    must("rm -r state");
    expect_if_it_lasts("ok");
    expect_if_it_lasts("ok");
}

TEST(a_disk_image_on_another_machine_raises_nothing)
{
    static const char *const marks[] = { "etc/machine-id", "sys/class/dmi/id/product_name",
                                         "sys/class/net/eth0/address" };

    machine_with_a_past();
    shut_down();
    machine_unplug(SECOND);
    must("cp -a state image && ! grep -rE '0123456789abcdef|00:11' state");
    FOREACH (mark, marks) {
        must("cp -a image/. state && mv m/%s mark && echo other >m/%s", *mark, *mark);
        expect_after_boot("ok");
        shut_down();
        must("mv mark m/%s", *mark);
    }

    /* A network card whose driver is late says nothing. */
    must("cp -a image/. state && rm -r m/sys/class/net");
    expect_after_boot("failed: missing");
}

TEST(a_reboot_cures_twice_and_the_third_time_calls_for_service)
{
    machine_with_a_past();
    for (int i = 0; i < 2; i++) {
        kernel_says(XID(79));
        kernel_says(XID(109));
        assert_rescanned("failed: off_the_bus engine_timeout");
        reboot_daemon();
        assert_served("ok");
    }
    kernel_says(XID(109));
    assert_rescanned("degraded: engine_timeout");
    kernel_says(XID(79));
    call("Rescan");
    reboot_daemon();
    assert_served("failed: recurring_fault");
}

TEST(a_restart_is_no_reboot_and_bad_host_memory_outlasts_both)
{
    machine_with_a_past();
    put("m/sys/devices/system/edac/mc/mc0/ue_count", "1\n");
    call("Rescan");
    kernel_says(XID(79));
    call("Rescan");
    ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    expect_after_boot("failed: host_memory_uncorrected off_the_bus");
    assert_jq(run("hwprobectl --json health").out, ".findings | map(.count)", "[1,1]");

    shut_down();
    put("m/sys/devices/system/edac/mc/mc0/ue_count", "0\n");
    expect_after_boot("failed: host_memory_uncorrected");
}

static void expect_warning(const char *options, const char *warning)
{
    struct process *daemon = start("hwprobed --root m --runtime-dir run %s", options);

    await_line(daemon, warning);
    await_line(daemon, "Ready.");
    assert_served("unknown");
    ck_assert_int_eq(finish(daemon, SIGTERM), 0);
}

TEST(a_damaged_file_costs_a_warning_and_is_kept_aside)
{
    static const char *const texts[] = { "", "{\"version\": 1, \"dev", "[]",
                                         "{\"version\": 1, \"devices\": [7]}",
                                         "{\"version\": 2, \"devices\": []}" };

    one_nvidia_card();
    bus_start();
    FOREACH (text, texts) {
        put("state/health.json", *text);
        expect_warning("--state-dir state", "state/health.json");
        ck_assert_str_eq(must("cat state/health.json.bad && rm state/health.json.bad"), *text);
        ck_assert_str_eq(must("jq .version state/health.json"), "1");
    }
}

TEST(a_folder_that_cannot_be_written_costs_a_warning)
{
    one_nvidia_card();
    bus_start();
    put("file", "");
    expect_warning("--state-dir file/state", "Cannot write file/state/health.json");
}

TEST(a_full_disk_costs_a_warning_leaves_the_old_file_whole_and_is_caught_up)
{
    skip_unless_uevents();
    put_folder("state");
    ck_assert_int_eq(mount("none", "state", "tmpfs", 0, "size=16k"), 0);
    machine_with_a_past();
    shut_down();
    run("cp state/health.json before; cat /dev/zero >state/filler");
    machine_unplug(SECOND);

    struct process *daemon = start(SERVE " --runtime-dir run");
    await_line(daemon, "No space left");
    await_line(daemon, "Ready.");
    assert_served("failed: missing");
    must("cmp before state/health.json && rm state/filler");
    call("Rescan");
    must("grep -q missing state/health.json && test \"$(ls -A state)\" = health.json");
    ck_assert_int_eq(finish(daemon, SIGTERM), 0);
    ck_assert_int_eq(umount("state"), 0);
}

TEST(a_replay_has_no_memory_unless_it_is_given_a_folder)
{
    machine_with_a_past();
    shut_down();
    must("cp state/health.json before");
    machine_unplug(SECOND);
    daemon_start("hwprobed --root m");
    assert_contains(must("hwprobectl health"), "Not checked: missing devices");
    shut_down();
    must("cmp before state/health.json");
}

TEST(nothing_is_written_while_nothing_changes)
{
    machine_base();
    daemon_start(SERVE);
    shut_down();
    ck_assert(!exists("state"));

    machine_with_a_past();
    const char *file = must("stat -c '%%i %%y' state/health.json");
    call("Rescan");
    shut_down();
    ck_assert_str_eq(must("stat -c '%%i %%y' state/health.json"), file);
}
