/* xpu-smi, the Intel memory query and udev's hwdb. The samples are made up. */
#include "tests/probe/hardware.h"

#if __has_include(<libdrm/i915_drm.h>)
#include <libdrm/i915_drm.h>
#endif

#define FACTS ".name, .mem_bytes, .driver_version, .runtime_version"

/* Not in the order of the bus. */
static const char table[] =
    "| XPU-SMI            Driver Version: 5.0.21.40     XPU-RT Version: 5.0.21 |\n"
    "| XPU  Name      Persistence-M| Bus-Id        Disp.A | Volatile Uncorr. ECC |\n"
    "|=============================+======================+======================|\n"
    "|   0  P800 PCIe Gen5    On   | 00000000:AB:00.0 N/A |                    0 |\n"
    "| 30%   44C  P0    N/A /  N/A |   1024MiB / 49152MiB |      2%      Default |\n"
    "|                             |      0MiB /    96MiB |             Disabled |\n"
    "+-----------------------------+----------------------+----------------------+\n"
    "|   1  P800 OAM          N/A  | 00000000:01:00.0 N/A |                    0 |\n"
    "| N/A   39C  N/A   88W / 400W |      0MiB / 98304MiB |      0%      Default |\n"
    "|                             |      0MiB /    96MiB |             Disabled |\n"
    "+-----------------------------+----------------------+----------------------+\n"
    "| Processes:                                                                |\n"
    "|    0   N/A  N/A     4242      C   python                          1024MiB |\n";
#define FROM_TABLE                                                                                 \
    "P800 OAM|103079215104|5.0.21.40|5.0.21\nP800 PCIe Gen5|51539607552|5.0.21.40|5.0.21"

static const char intels[] = "| Device ID | Device Information                 |\n"
                             "| 0         | Device Name: Intel(R) Arc(TM) B580 |\n"
                             "|           | PCI BDF Address: 0000:01:00.0      |\n"
                             "|           | Driver Version: 1.3.27642          |\n";

static void two_cards(void)
{
    machine_base();
    machine_pci(SLOT, "2057:3686", "120000", "kunlun");
    machine_pci("0000:ab:00.0", "2057:3686", "120000", "kunlun");
    put_nodes("xpu0 xpu1 xpuctrl");
}

static void program_prints(const char *name, const char *text)
{
    put(format("%s.txt", name), text);
    put_program(format("bin/%s", name), format("cat %s.txt", name));
}

static const char *live(void)
{
    return must(LIVE "hwprobectl --local profile");
}

TEST(the_table_is_joined_by_bus_id)
{
    two_cards();
    program_prints("xpu-smi", table);
    assert_devices(live(), FACTS, FROM_TABLE);
    assert_row(live(), ".accelerator, .gpu_name", "ai_card:kunlun|P800 OAM");

    must("sed -i 's/$/\\r/' xpu-smi.txt");
    assert_devices(live(), FACTS, FROM_TABLE);
}

TEST(the_older_table_has_a_row_a_card)
{
    two_cards();
    program_prints(
        "xpu_smi",
        "| DevID | PCI Addr | Model | INODE | State | UseRate | L3 | Memory |\n"
        "| 0 | 0000:ab:00.0 | R200 | /dev/xpu0 | N | 0 % | 0 / 63 MB | 12 / 32768 MB |\n");
    assert_jq(live(), ".accelerators[1] | " ROW(".name, .mem_bytes"), "R200|34359738368");
}

TEST(the_query_form_is_the_last_resort)
{
    two_cards();
    put("query.txt",
        "Driver Version : 515.58\nXPU-RT Version : N/A\nXPU 00000000:01:00.0\n"
        "    Product Name : P800 OAM\n    Serial Number : SECRET1\n"
        "    Memory Usage\n        Total : 98304 MiB\n    L3 Usage\n        Total : 96 MiB\n");
    put_program("bin/xpu-smi", "[ \"$1\" != -q ] || cat query.txt");
    assert_jq(live(), ".accelerators[0] | " ROW(FACTS), "P800 OAM|103079215104|515.58|-");
}

TEST(intels_tool_of_the_same_name_is_passed_over)
{
    two_cards();
    program_prints("xpu-smi", intels);
    assert_devices(live(), ".usable, .mem_bytes, .driver_version", "true|-|-\ntrue|-|-");
    program_prints("xpu_smi", table);
    assert_devices(live(), FACTS, FROM_TABLE);
}

TEST(a_name_that_may_not_be_run_is_passed_over)
{
    two_cards();
    put("bin/xpu-smi", "");
    program_prints("xpu_smi", table);
    assert_devices(live(), FACTS, FROM_TABLE);
}

TEST(the_tool_is_not_run_without_a_card_or_on_a_snapshot)
{
    put_program("bin/xpu-smi", "touch ran");
    machine_base();
    render_node(machine_pci(SLOT, "8086:e20b", "030000", "xe"), 128);
    live();
    two_cards();
    probed();
    ck_assert(!exists("ran"));
}

TEST(a_broken_tool_costs_only_its_own_facts)
{
    static const char *const scripts[] = {
        "trap '' TERM; sleep 1000",
        "kill -KILL $$",
        "exec cat $BUILD/hwprobe-worker",
        "exec yes",
        "echo '| 0 x N/A | 0000:01:00.0 |'; echo '| | 0MiB / 99999999999999999999MiB |'",
    };

    two_cards();
    put("quick.conf", "[Probe]\nVendorTimeout=1s\n");
    FOREACH (script, scripts) {
        put_program("bin/xpu-smi", *script);
        assert_row(must(LIVE "hwprobectl --local --config quick.conf profile"),
                   ".hardware_class, .gpu_mem_bytes, [.accelerators[].usable]",
                   "ai_server|0|true true");
    }
}

static void check_memory_query(const char *ids, const char *driver)
{
    const char *command = "CARD_MEMORY=12809404416 " LIVE_WITH_KERNEL "hwprobectl --local profile";

    machine_base();
    render_node(machine_pci("0000:00:02.0", "8086:a780", "030000", "i915"), 128);
    const char *card = machine_pci(SLOT, ids, "030000", driver);
    render_node(card, 129);
    assert_devices(must("%s", command), ".mem_bytes, .mem_kind", "-|shared\n12809404416|dedicated");

    /* A kernel that refuses, and a card that sleeps. */
    assert_row(must(LIVE_WITH_KERNEL "hwprobectl --local profile"),
               ".hardware_class, .gpu_mem_bytes", "intel_discrete|0");
    put_in(card, "power/runtime_status", "suspended");
    assert_row(must("%s", command), ".hardware_class, .gpu_mem_bytes", "intel_discrete|0");
}

TEST(xe_gives_an_awake_cards_memory)
{
    check_memory_query("8086:e20b", "xe");
}

TEST(i915_gives_an_awake_cards_memory)
{
#ifndef DRM_I915_QUERY_MEMORY_REGIONS
    skip("it needs a recent libdrm's headers");
#endif
    check_memory_query("8086:56a0", "i915");
}

TEST(hwdb_names_what_nothing_else_does_but_only_live)
{
    if (!strstr(run("systemd-hwdb query pci:v000010DEd00001B06").out, "GTX 1080 Ti"))
        skip("it needs udev's hwdb");
    machine_base();
    machine_pci(SLOT, "10de:1b06", "030000", NULL);
    machine_pci("0000:02:00.0", "10de:fffe", "030000", NULL);
    machine_pci("0000:03:00.0", "8086:7d1d", "120000", NULL);
    assert_devices(live(), ".name",
                   "NVIDIA GeForce GTX 1080 Ti\nNVIDIA GPU 10de:fffe\nIntel NPU (Meteor Lake)");
    assert_jq(probed(), ".accelerators[0].name", "NVIDIA GPU 10de:1b06");
}
