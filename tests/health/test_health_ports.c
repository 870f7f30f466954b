/* Network ports, each fault with its healthy twins. The daemon runs on a clock of the test's own.
 */
#include "tests/health/health.h"
#include "tests/support/clock.h"
#include "tests/support/spy.h"

#define NIC "0000:05:00.0"
#define SECOND "0000:05:00.1"
#define FUNCTION(bus_id) "m/sys/devices/pci0000:00/" bus_id

static const char *port, *second;

static void two_ports(void)
{
    machine_base();
    new_boot();
    port = machine_rdma_card(NIC, "mlx5_0");
    second = machine_rdma_card(SECOND, "mlx5_1");
    clock_take_over();
}

static void serve_two_ports(void)
{
    two_ports();
    daemon_start(SERVE);
}

static void set(const char *folder, const char *name, const char *value)
{
    put_in(folder, "new", value);
    must("mv %s/new %s/%s", folder, folder, name);
    call("Rescan");
}

#define assert_after(seconds, expected)                                                            \
    do {                                                                                           \
        call("Rescan");                                                                            \
        clock_skip(seconds);                                                                       \
        assert_rescanned(expected);                                                                \
    } while (0)

static void remove_rdma_device(const char *function, const char *name)
{
    must("rm -r m/sys/class/infiniband/%s %s/infiniband", name, function);
}

TEST(a_port_that_stays_down_is_a_finding_until_it_is_back)
{
    serve_two_ports();
    set(port, "state", "1: DOWN");
    assert_after(40, "ok");
    assert_after(21, "degraded: port_down");
    assert_contains(run("hwprobectl health").out, "port_down on pci-" NIC " (mlx5_0)");
    assert_jq(property("Profile"), "[.nics[].health]", "[\"degraded\",\"ok\"]");
    assert_jq(call("ListEvents t 0"), "[.[] | select(.type == \"fault\").new]", "[\"port_down\"]");
    must("hwprobectl check rdma");

    set(second, "state", "2: INIT");
    ck_assert(!exists("run/tags/rdma"));
    set(second, "state", "4: ACTIVE");
    set(port, "state", "4: ACTIVE");
    assert_served("ok");
    ck_assert(exists("run/tags/rdma"));
}

TEST(the_daemon_polls_ports_by_itself)
{
    serve_two_ports();
    subscribe();
    put_in(port, "state", "1: DOWN");
    clock_skip(10);
    assert_contains(await_change(), "Profile");
    assert_jq(property("Profile"), ".nics[0].ports", "[{\"number\":1,\"state\":\"down\"}]");
}

TEST(a_port_is_remembered_by_address_across_boots_and_names_until_it_is_acknowledged)
{
    serve_two_ports();
    put_in(port, "state", "1: DOWN");
    must("cd m/sys/class/infiniband && mv mlx5_0 ibp5s0f0");
    reboot_daemon();
    assert_after(61, "degraded: port_down");

    skip_unless_root();
    must("hwprobectl acknowledge ibp5s0f0");
    reboot_daemon();
    assert_after(61, "ok");
    set(port, "state", "4: ACTIVE");
    set(port, "state", "1: DOWN");
    assert_after(61, "degraded: port_down");
}

TEST(a_port_with_no_cable_a_virtual_function_and_a_switchs_manager_are_not_judged)
{
    two_ports();
    put_in(port, "state", "1: DOWN");
    put_link(FUNCTION(SECOND) "/physfn", "../" NIC);

    const char *manager = machine_rdma_card("0000:06:00.0", "mlx5_2");
    put_in(FUNCTION("0000:06:00.0"), "max_link_width", "2");
    daemon_start(SERVE);
    ck_assert(!exists("run/tags/rdma"));
    put_in(second, "state", "1: DOWN");
    put_in(manager, "state", "1: DOWN");
    assert_after(61, "ok");
    machine_unplug(SECOND);
    machine_unplug("0000:06:00.0");
    assert_after(61, "ok");
}

static void flap(const char *folder, int count)
{
    set(folder, "state", "1: DOWN");
    put_in(folder, "counters/link_downed", format("%d", count));
    put_in(folder, "counters/symbol_error", format("%d", 500 * count));
    set(folder, "state", "4: ACTIVE");
}

TEST(flaps_count_once_each_and_only_when_they_keep_coming)
{
    serve_two_ports();
    flap(port, 1);
    flap(port, 2);
    assert_after(11 * 60, "ok");
    flap(port, 3);
    assert_after(61, "ok");
    /* These came and went between two polls. */
    set(port, "counters/link_downed", "5");
    assert_served("degraded: port_flapping");
    assert_after(11 * 60, "ok");
}

TEST(on_ethernet_the_kernels_count_of_lost_carriers_is_used)
{
    two_ports();
    put_in(port, "link_layer", "Ethernet");
    put_in(port, "gid_attrs/ndevs/0", "eth2");

    const char *netdev = machine_class_device(FUNCTION(NIC), "net", "eth2", NULL);
    put_in(netdev, "carrier_down_count", "40");
    daemon_start(SERVE);
    set(netdev, "carrier_down_count", "41");
    assert_served("ok");
    set(netdev, "carrier_down_count", "43");
    assert_served("degraded: port_flapping");
}

TEST(an_ethernet_port_is_not_asked_again_while_its_interface_is_down)
{
    two_ports();
    put_in(port, "link_layer", "Ethernet");
    put_in(port, "state", "1: DOWN");

    const char *netdev = machine_class_device(FUNCTION(NIC), "net", "eth2", NULL);
    put_in(netdev, "operstate", "down");
    daemon_start(SERVE);
    spy_on(format("%s/state", port));
    assert_after(61, "ok");
    ck_assert_int_eq(spy_opens(), 0);
    put_in(port, "state", "4: ACTIVE");
    set(netdev, "operstate", "up");
    assert_jq(property("Profile"), ".nics[0].ports[0].state", "active");
}

TEST(a_port_that_comes_back_slower_is_a_finding_and_one_that_was_always_slow_is_not)
{
    two_ports();
    put_in(second, "rate", "2.5 Gb/sec (1X SDR)");
    daemon_start(SERVE);
    assert_after(61, "ok");
    set(port, "rate", "200 Gb/sec (2X NDR)");
    assert_after(11, "degraded: port_slow");
    assert_contains(run("hwprobectl health").out, "port 1 runs at 200 Gb/s, down from 400");

    skip_unless_root();
    must("hwprobectl acknowledge " NIC);
    assert_after(61, "ok");
}

TEST(symbol_errors_count_when_they_grow_fast_and_not_when_they_are_old_stuck_or_cleared)
{
    two_ports();
    put_in(port, "counters/symbol_error", "9000");
    put_in(second, "counters/symbol_error", "65535");
    put_in(second, "counters/link_downed", "255");
    daemon_start(SERVE);
    set(port, "counters/symbol_error", "9005");
    set(port, "counters/symbol_error", "0");
    assert_after(61, "ok");
    set(port, "counters/symbol_error", "200");
    assert_served("degraded: port_error_rate");
}

TEST(a_counter_that_was_refused_is_not_read_again)
{
    two_ports();
    put_in(port, "counters/symbol_error", "N/A (no PMA)");
    spy_on(format("%s/counters/symbol_error", port));
    must("hwprobectl --root m health");
    ck_assert_int_eq(spy_opens(), 0);
    daemon_start(SERVE);
    ck_assert_int_eq(spy_opens(), 1);
    set(port, "state", "1: DOWN");
    set(port, "state", "4: ACTIVE");
    assert_after(61, "ok");
    ck_assert_int_eq(spy_opens(), 0);
}

TEST(a_card_that_is_gone_is_missing)
{
    serve_two_ports();
    machine_unplug(NIC);
    reboot_daemon();
    assert_served("failed: missing");
    assert_contains(run("hwprobectl health").out, "ok=0 degraded=0 failed=1");
    /* Release 0.2 reads this list, and knows no NIC. */
    ck_assert_str_eq(must("jq -c .devices state/health.json"), "[]");
    machine_rdma_card(NIC, "mlx5_0");
    assert_rescanned("ok");
}

TEST(a_card_whose_driver_is_late_has_a_minute)
{
    serve_two_ports();
    remove_rdma_device(FUNCTION(SECOND), "mlx5_1");
    reboot_daemon();
    assert_served("ok");
    assert_after(61, "degraded: port_down");
    assert_jq(property("Profile"), "[.nics[].name]", "[\"mlx5_0\"]");
    machine_rdma_card(SECOND, "mlx5_1");
    assert_rescanned("ok");
}

TEST(a_bonds_second_function_and_a_guests_card_are_neither_missing_nor_down)
{
    two_ports();
    machine_rdma_card("0000:06:00.0", "mlx5_2");
    daemon_start(SERVE);
    remove_rdma_device(FUNCTION(SECOND), "mlx5_1");
    must("cd m/sys/class/infiniband && mv mlx5_0 mlx5_bond_0");
    remove_rdma_device(FUNCTION("0000:06:00.0"), "mlx5_2");
    machine_pci("0000:06:00.0", "15b3:1021", "020700", "vfio-pci");
    assert_after(61, "ok");
    reboot_daemon();
    assert_after(61, "ok");
}

TEST(a_fatal_pcie_error_fails_a_card_and_lesser_ones_do_not)
{
    two_ports();
    put_in(FUNCTION(NIC), "aer_dev_nonfatal", "TOTAL_ERR_NONFATAL 2");
    put_in(FUNCTION(NIC), "aer_dev_fatal", "TOTAL_ERR_FATAL 0");
    assert_replay("ok");
    put_in(FUNCTION(NIC), "aer_dev_fatal", "TOTAL_ERR_FATAL 1");
    assert_replay("failed: pcie_fatal");
}

TEST(a_port_that_hangs_holds_up_nothing_else_and_fails_its_card_if_that_lasts)
{
    two_ports();
    machine_amd_card(AMD);
    must("rm m/dev/kmsg");
    daemon_start(LIVE "hwprobed --state-dir state");
    must("mkfifo fifo && mv fifo %s/state", port);
    set(second, "state", "1: DOWN");
    assert_jq(property("Profile"), "[.nics[].ports[].state, .accelerators[].usable]",
              "[\"active\",\"down\",true]");
    assert_contains(run("hwprobectl health").out, "UNKNOWN: no answer from mlx5_0");
    ck_assert(exists("run/tags/rdma"));

    set(second, "state", "4: ACTIVE");
    while (!strstr(verdict_of("hwprobectl"), "failed")) {
        clock_skip(10);
        call("Rescan");
    }
    assert_served("failed: not_responding");
    unsetenv("HWPROBE_TEST_CLOCK");
    assert_jq(must(LIVE "hwprobectl --local profile"), "[.nics[].ports | length]", "[0,1]");
}

/* With nothing else to read, the request that hangs is the only one in the shared worker. */
TEST(when_rescan_returns_the_port_that_hung_in_it_has_been_published)
{
    machine_base();
    port = machine_rdma_card(NIC, "mlx5_0");
    daemon_start(LIVE "hwprobed --state-dir state");
    assert_rescanned("ok");

    must("mkfifo fifo && mv fifo %s/state", port);
    call("Rescan");
    assert_contains(must("cat run/profile.json"), "no_answer");
    assert_served("unknown");
}
