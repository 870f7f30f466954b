/* What looks like a fault and is none, each beside the fault that it looks like. */
#include "health/device_health.h"
#include "tests/health/with_nvml.h"
#include "tests/readings/cards.h"

#define CARD_FOLDER "m/sys/bus/pci/devices/" NVIDIA

static void narrow_the_link(const char *card)
{
    put_widths(card, 4, 16);
    put_widths(put_behind_bridge(card, "0000:00:01.0", "8086:1901"), 4, 16);
}

TEST(an_nvidia_cards_width_is_judged_only_under_load)
{
    begin();
    narrow_the_link(must("realpath --relative-to . " CARD_FOLDER));
    must("ln -sfn ../../../devices/pci0000:00/0000:00:01.0/" NVIDIA " " CARD_FOLDER);
    expect("busy=0", "ok");
    expect("busy=90", "degraded: link_narrow");

    put(CARD_FOLDER "/current_link_speed", "2.5 GT/s PCIe");
    assert_replay("ok");
    put(CARD_FOLDER "/current_link_speed", "16.0 GT/s PCIe");
    assert_replay("degraded: link_narrow");
}

TEST(virtualboxs_port_is_made_up)
{
    narrow_the_link(one_nvidia_card());
    assert_replay("degraded: link_narrow");
    put("m/sys/class/dmi/id/product_name", "VirtualBox\n");
    assert_replay("ok");
}

TEST(a_sleeping_nvlink_is_up)
{
    begin();
    machine_nvidia_card("0000:02:00.0", 1);
    put_all(nvml_gpu(1, "0000:02:00.0"), "nvlink0=1 nvlink1=1");
    expect("nvlink0=1 nvlink1=0 field165=2", "ok");
    expect("nvlink0=1 nvlink1=0 field165=0", "degraded: peer_link_down");

    /* A driver that counts its links gives their states in one call. */
    expect("field91=2 nvlink0=1 nvlink1=2", "ok");
    expect("field91=2 nvlink0=1 nvlink1=0", "degraded: peer_link_down");
}

TEST(a_failed_page_is_believed_beside_a_retired_one_or_from_linux_6_12)
{
    machine_base();

    const char *card = machine_amd_card(AMD);
    put_in(card, "ras/gpu_vram_bad_pages", "0x00000001 : 0x00001000 : F");
    put("m/proc/sys/kernel/osrelease", "6.12.0\n");
    assert_replay("failed: remap_failed");
    put("m/proc/sys/kernel/osrelease", "6.1.0-18-amd64\n");
    assert_replay("ok");
    put_in(card, "ras/gpu_vram_bad_pages",
           "0x00000001 : 0x00001000 : F\n0x00000002 : 0x00001000 : R");
    assert_replay("failed: remap_failed");
}

TEST(a_surprise_link_down_is_excused_in_the_log_too)
{
    const char *fatal =
        "nvidia " NVIDIA ": PCIe Bus Error: severity=Uncorrectable (Fatal), type=Transaction Layer";

    one_nvidia_card();
    kernel_says(fatal);
    kernel_says("nvidia " NVIDIA ":    [ 5] SDES                   (First)");
    assert_replay("ok");
    kernel_says(fatal);
    kernel_says("nvidia " NVIDIA ":    [18] MalfTLP                (First)");
    assert_replay("failed: pcie_fatal");
}

TEST(xid_74_and_109_end_with_a_reset)
{
    const char *gpu = begin();

    put_all(gpu, "energy=900000 field230=0");
    kernel_says(XID(74));
    kernel_says(XID(109));
    put("c.conf", "[Poll]\nInterval = 50ms\nFastInterval = 50ms\nCheckInterval = 50ms\n");
    daemon_start(HERE "hwprobed --config c.conf");
    subscribe();
    put_all(gpu, "energy=950000");
    assert_rescanned("failed: peer_link_failed engine_timeout");
    put_all(gpu, "energy=20");
    await_verdict("ok");
}

TEST(an_integrated_gpu_that_gives_way_to_a_card_is_not_missing)
{
    machine_base();
    new_boot();
    machine_pci("0000:00:02.0", "8086:a780", "030000", "i915");
    daemon_start(SERVE);
    machine_unplug("0000:00:02.0");
    assert_rescanned("failed: missing");

    machine_amd_card(AMD);
    reboot_daemon();
    assert_served("ok");
}

#define HOURS(count) ((int64_t)USEC_PER_SEC * 3600 * (count))
#define SOME_DAY HOURS(480000)

static bool is_open(const struct device_health *health, enum finding finding)
{
    return device_health_find(health, finding) && device_health_find(health, finding)->count;
}

TEST(a_reset_cures_although_the_clock_was_set_back)
{
    cleanup(device_health_clear) struct device_health health = { 0 };

    device_health_raise(&health, FINDING_FIRMWARE_FAULT, NULL, SOME_DAY);
    device_health_age(&health, SOME_DAY - HOURS(2));
    ck_assert(is_open(&health, FINDING_FIRMWARE_FAULT));
    device_health_was_reset(&health, SOME_DAY - HOURS(2) - 1, SOME_DAY - HOURS(2));
    ck_assert(!is_open(&health, FINDING_FIRMWARE_FAULT));
}

/* Three faults, with a boot after each of the first two. */
static bool recurs(int64_t first_boot, int64_t second_boot, int64_t last_fault)
{
    cleanup(device_health_clear) struct device_health health = { 0 };

    device_health_raise(&health, FINDING_OFF_THE_BUS, NULL, first_boot);
    device_health_was_rebooted(&health, first_boot);
    device_health_raise(&health, FINDING_OFF_THE_BUS, NULL, second_boot);
    device_health_was_rebooted(&health, second_boot);
    device_health_raise(&health, FINDING_OFF_THE_BUS, NULL, last_fault);
    return is_open(&health, FINDING_RECURRING);
}

TEST(an_unset_clock_does_not_make_faults_recur)
{
    ck_assert(recurs(SOME_DAY, SOME_DAY + HOURS(1), SOME_DAY + HOURS(2)));
    ck_assert(!recurs(SOME_DAY, SOME_DAY + HOURS(2000), HOURS(1)));
    ck_assert(!recurs(HOURS(1), HOURS(1), HOURS(2)));
}
