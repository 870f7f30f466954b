/* The NPUs whose readings are behind an ioctl, which kernel_stand_in.c answers. */
#include "tests/probe/hardware.h"
#include "tests/readings/cards.h"

#define VALUES ".[0] | del(.id, .claimed, .processes, .processes_hidden)"
#define CTL "OPENED=$PWD/opened " LIVE_WITH_KERNEL "hwprobectl --config /dev/null "

#define BUSY_GAUDI "GAUDI_FREE=30000000000 "
#define BUSY_XDNA "XDNA_COLUMNS='80 40 0 0' "

static const char *readings(const char *variables)
{
    put("opened", "");
    return must("%s " CTL "--json readings", variables);
}

static void assert_opened(const char *nodes)
{
    assert_jq(must("sort -u opened | jq -Rs ."), "split(\"\\n\") - [\"\"] | join(\" \")", nodes);
}

static const char *gaudi(const char *bus_id)
{
    if (!exists("/usr/include/misc/habanalabs.h"))
        skip("the stand-in for Gaudi needs the kernel's misc/habanalabs.h");
    return machine_pci(bus_id, "1da3:1020", "120000", "habanalabs");
}

static const char *gaudi_machine(void)
{
    machine_base();

    const char *card = gaudi(FIRST);
    machine_class_device(card, "accel", "accel3", "accel/accel3");
    return card;
}

static const char *xdna_machine(void)
{
    machine_base();

    const char *npu = machine_pci(FIRST, "1022:17f0", "118000", "amdxdna");
    machine_class_device(npu, "accel", "accel0", "accel/accel0");
    put_all(npu, "power/control=auto power/runtime_status=active power/autosuspend_delay_ms=5000");
    return npu;
}

TEST(a_gaudi_is_asked_through_its_control_node_alone)
{
    gaudi_machine();
    assert_jq(readings(BUSY_GAUDI), VALUES,
              "{\"busy_percent\":37,\"mem_used_bytes\":70000000000,"
              "\"mem_free_bytes\":30000000000,\"power_mw\":250000}");
    assert_opened("/dev/accel/accel_controlD3");
}

TEST(an_empty_gaudi_uses_nothing_and_one_in_reset_is_not_pressed)
{
    gaudi_machine();
    assert_row(readings("GAUDI_FREE=100000004096"), ".[0] | .mem_used_bytes, .mem_free_bytes",
               "0|100000000000");
    assert_row(readings("GAUDI_FREE=900000000000"), ".[0] | .mem_free_bytes, .power_mw",
               "-|250000");
    assert_jq(readings(BUSY_GAUDI "GAUDI_IN_RESET=1"), VALUES, "{}");
}

TEST(under_an_old_kernel_a_gaudi_is_matched_to_its_node_by_address)
{
    machine_base();
    gaudi(FIRST);
    put_nodes("hl0 hl_controlD0 hl1 hl_controlD1");
    put("m/sys/class/habanalabs/hl0/pci_addr", SECOND "\n");
    put("m/sys/class/habanalabs/hl1/pci_addr", FIRST "\n");
    assert_row(readings(BUSY_GAUDI), ".[0] | .busy_percent, .mem_free_bytes", "37|30000000000");
    assert_opened("/dev/hl_controlD1");
}

TEST(a_sleeping_gaudi_is_not_opened)
{
    put_in(gaudi_machine(), "power/runtime_status", "suspended");
    assert_jq(readings(BUSY_GAUDI), VALUES, "{\"asleep\":true}");
    assert_opened("");
}

TEST(an_amd_npu_has_load_power_and_clock)
{
    xdna_machine();
    assert_row(readings(BUSY_XDNA), ".[0] | .busy_percent, .power_mw, .clock_mhz", "30|1234|1800");
    assert_opened("/dev/accel/accel0");
    assert_row(readings("XDNA_COLUMNS='255 0 0 0'"), ".[0] | .busy_percent, .power_mw", "-|1234");
}

TEST(an_amd_npu_whose_driver_measures_nothing_has_only_its_clock)
{
    xdna_machine();
    assert_row(readings("XDNA_COLUMNS="), ".[0] | .busy_percent, .power_mw, .clock_mhz",
               "-|-|1800");
    assert_row(readings(""), ".[0] | .busy_percent, .power_mw, .clock_mhz", "-|-|1800");
}

TEST(a_sleeping_amd_npu_is_not_opened)
{
    put_in(xdna_machine(), "power/runtime_status", "suspended");
    assert_jq(readings(BUSY_XDNA), VALUES, "{\"asleep\":true}");
    assert_opened("");
}

TEST(an_idle_amd_npu_is_left_to_fall_asleep_under_top)
{
    xdna_machine();
    must("XDNA_COLUMNS='0 0 0 0' " CTL "top | grep -m1 'not polled'");
}
