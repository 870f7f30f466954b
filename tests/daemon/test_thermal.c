/* The daemon's polling: prompt, quiet, and harmless to cards that sleep. */
#include "tests/support/bus.h"
#include "tests/support/machine.h"
#include "tests/support/nvml.h"
#include "tests/support/spy.h"

#define CARD "0000:03:00.0"
#define QUICK_POLLS "[Poll]\nInterval = 20ms\nFastInterval = 20ms\nCheckInterval = 20ms\n"

/* A zone beside the one under test, whose reads count the polls. */
static void start_polling(const char *command)
{
    const char *ticker = machine_zone(9, 30000);

    put("quick.conf", QUICK_POLLS);
    daemon_start(format("%s --config quick.conf", command));
    subscribe();
    spy_on(format("%s/temp", ticker));
}

/* Returns once a poll that began after this call has been published. */
static void set_and_poll(const char *zone, const char *millidegrees)
{
    put_in(zone, "temp", millidegrees);
    spy_opens();
    spy_await_opens(3);
}

TEST(nominal_to_hot_and_back_is_one_signal_each_way)
{
    machine_base();

    const char *zone = machine_zone(0, 40000);
    start_polling("hwprobed --root m");
    ck_assert_str_eq(property("ThermalState"), "nominal");

    put_in(zone, "temp", "85000");
    ck_assert_str_eq(await_change(), "Generation ThermalState");
    ck_assert_str_eq(property("ThermalState"), "hot");
    put_in(zone, "temp", "40000");
    ck_assert_str_eq(await_change(), "Generation ThermalState");
    ck_assert_int_eq(stray_changes(), 0);
    assert_jq(
        call("ListEvents t 0"), "map(\"\\(.type) \\(.subject) \\(.old) \\(.new)\")[]",
        "thermal_changed thermal_zone0 nominal hot\nthermal_changed thermal_zone0 hot nominal");
}

TEST(wobbling_around_a_trip_sends_nothing_until_past_the_hysteresis)
{
    machine_base();

    const char *zone = machine_zone(0, 81000);
    start_polling("hwprobed --root m");
    for (int i = 0; i < 6; i++)
        set_and_poll(zone, i % 2 ? "81000" : "79000");
    set_and_poll(zone, "78000");
    ck_assert_int_eq(stray_changes(), 0);

    put_in(zone, "trip_point_1_hyst", "5000");
    set_and_poll(zone, "75000");
    ck_assert_int_eq(stray_changes(), 0);
    put_in(zone, "temp", "74999");
    await_change();
    ck_assert_str_eq(property("ThermalState"), "warm");
}

TEST(one_failed_read_does_not_call_off_an_alarm)
{
    static const char *const steps[][2] = {
        { "0", "hot" }, { "79000", "hot" }, { "0", "hot" }, { "0", "unknown" }, { "79000", "hot" },
    };

    machine_base();

    const char *zone = machine_zone(0, 85000);
    put("c.conf", "[Poll]\nInterval = 24h\nFastInterval = 24h\n");
    daemon_start("hwprobed --root m --config c.conf");
    FOREACH (step, steps) {
        put_in(zone, "temp", (*step)[0]);
        call("Rescan");
        ck_assert_str_eq(property("ThermalState"), (*step)[1]);
    }
}

TEST(polls_are_fast_only_near_a_limit)
{
    machine_base();

    const char *zone = machine_zone(0, 75000);
    put("c.conf", "[Poll]\nInterval = 24h\nFastInterval = 20ms\n");
    daemon_start("hwprobed --root m --config c.conf");
    subscribe();
    put_in(zone, "temp", "85000");
    await_change();
    assert_jq(call("ListSensors"), ".[] | [.id, .temp_mc, .state]",
              "[\"thermal_zone0\",85000,\"hot\"]");
}

/* sd-event keeps its timers in timerfds, and /proc shows when each is due. */
static const char *timers_due_within_a_day(const struct process *daemon)
{
    return must("cat /proc/%d/fdinfo/* | tr -d '(,)' | "
                "awk '/^it_value/ && $2 + $3 > 0 && $2 < 86400 { n++ } END { print n + 0 }'",
                process_pid(daemon));
}

TEST(with_no_sensors_and_no_accelerators_there_is_no_timer)
{
    machine_base();

    struct process *daemon = daemon_start("hwprobed --root m");
    property("Generation");
    ck_assert_str_eq(timers_due_within_a_day(daemon), "0");

    machine_zone(0, 40000);
    call("Rescan");
    property("Generation");
    ck_assert_str_eq(timers_due_within_a_day(daemon), "1");
}

TEST(a_rising_throttle_count_is_hot)
{
    const char *counters = "m/sys/devices/system/cpu/cpu0/thermal_throttle";

    machine_base();
    put_in(counters, "package_throttle_count", "500");
    put("c.conf", "[Poll]\nInterval = 200ms\n");
    daemon_start("hwprobed --root m --config c.conf");
    subscribe();
    ck_assert_str_eq(property("ThermalState"), "nominal");

    put_in(counters, "package_throttle_count", "501");
    await_change();
    await_change();
    assert_jq(call("ListEvents t 0"), "map(.new)", "[\"hot\",\"nominal\"]");
}

static const char *add_laptop_card(const char *state)
{
    static const char *const waking[] = { "config",
                                          "max_link_speed",
                                          "max_link_width",
                                          "hwmon/hwmon4/name",
                                          "hwmon/hwmon4/temp1_input",
                                          "hwmon/hwmon4/temp1_crit" };
    const char *card = machine_amd_card(CARD);

    machine_class_device(card, "hwmon", "hwmon4", NULL);
    put_in(card, "power/runtime_status", state);
    FOREACH (name, waking)
        put_in(card, *name, streq(*name, "max_link_speed") ? "16.0 GT/s PCIe" : "85000");
    FOREACH (name, waking)
        spy_on(format("%s/%s", card, *name));
    spy_on("m/dev/dri/renderD128");
    return card;
}

static void poll_and_rescan(void)
{
    for (int i = 0; i < 3; i++)
        call("Rescan");
}

TEST(a_sleeping_cards_waking_files_are_never_opened)
{
    machine_base();

    const char *card = add_laptop_card("suspended");
    put("quick.conf", QUICK_POLLS);
    daemon_start(LIVE "hwprobed --config quick.conf");
    poll_and_rescan();
    must(LIVE "hwprobectl --local --machine status");
    assert_jq(call("Describe"), ".accelerators[] | [.usable, .asleep]", "[true,true]");
    assert_jq(call("ListSensors"), ".[] | [.state, .asleep, .temp_mc]", "[\"unknown\",true,null]");
    ck_assert_int_eq(spy_opens(), 0);

    subscribe();
    put_in(card, "power/runtime_status", "active");
    while (!strstr(await_change(), "ThermalState"))
        continue;
    ck_assert_int_gt(spy_opens(), 0);
}

TEST(falling_asleep_keeps_the_facts_and_is_no_change_of_the_profile)
{
    machine_base();

    const char *card = add_laptop_card("active");
    daemon_start(LIVE "hwprobed --config /dev/null");
    subscribe();
    ck_assert_str_eq(property("ThermalState"), "hot");

    put_in(card, "power/runtime_status", "suspended");
    call("Rescan");
    ck_assert_str_eq(await_change(), "Generation ThermalState");
    assert_jq(property("Accelerators"), ".[].pcie_gen", "4");

    ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    daemon_start(LIVE "hwprobed --config /dev/null");
    assert_jq(property("Accelerators"), ".[].pcie_gen", "4");
}

TEST(a_card_that_can_suspend_is_left_to_rest_between_reads)
{
    machine_base();

    const char *card = machine_amd_card(CARD);
    const char *chip = machine_class_device(card, "hwmon", "hwmon4", NULL);
    put_in(card, "power/runtime_status", "active");
    put_in(card, "power/control", "auto");
    put_in(chip, "temp1_input", "50000");
    start_polling("hwprobed --root m");

    put_in(chip, "temp1_input", "60000");
    spy_opens();
    spy_await_opens(5);
    poll_and_rescan();
    assert_jq(call("ListSensors"), ".[] | select(.accelerator) | .temp_mc", "50000");

    put_in(card, "power/control", "on");
    call("Rescan");
    assert_jq(call("ListSensors"), ".[] | select(.accelerator) | .temp_mc", "60000");
}

TEST(nvml_wakes_a_sleeping_card_once_and_not_again_after_a_restart)
{
    machine_base();
    put_in(machine_nvidia_card(CARD, 0), "power/runtime_status", "suspended");
    nvml_gpu(0, CARD);
    put("quick.conf", QUICK_POLLS);
    spy_on("m/proc/driver/nvidia/gpus/" CARD "/information");

    for (int start = 0; start < 2; start++) {
        daemon_start(LIVE WITH_NVML "hwprobed --config quick.conf");
        poll_and_rescan();
        assert_jq(property("Profile"), "[.hardware_class, .gpu_sm_count]",
                  "[\"cuda_discrete\",128]");
        ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    }
    ck_assert_int_eq(nvml_starts(), 1);
    ck_assert_int_eq(spy_opens(), 0);
}

TEST(ignoring_a_card_or_its_sensor_does_not_expose_it_to_nvml)
{
    /* An awake card is asked by the first scan, and then left to suspend. */
    static const char *const settings[][3] = { { "IgnoreSensors = chip", "active", "1" },
                                               { "IgnoreDevices = " CARD, "suspended", "1" } };

    machine_base();
    machine_nvidia_card("0000:01:00.0", 0);
    nvml_gpu(0, "0000:01:00.0");

    const char *card = machine_nvidia_card(CARD, 1);
    nvml_gpu(1, CARD);
    put_in(card, "power/control", "auto");
    FOREACH (setting, settings) {
        must("rm -rf run nvml/starts");
        put_in(card, "power/runtime_status", (*setting)[1]);
        put("c.conf", format("[Probe]\n%s\n", (*setting)[0]));
        daemon_start(LIVE WITH_NVML "hwprobed --config c.conf");
        poll_and_rescan();
        assert_jq(call("ListSensors"), "map(.asleep // empty)", "[]");
        ck_assert_str_eq(format("%d", nvml_starts()), (*setting)[2]);
        ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    }
}

TEST(scans_leave_an_idle_card_to_fall_asleep)
{
    machine_base();

    const char *card = machine_nvidia_card(CARD, 3);
    put_in(card, "power/runtime_status", "active");
    put_in(card, "power/control", "auto");
    put_in(card, "max_link_width", "8");
    put("nvml/init", "18");
    daemon_start(LIVE WITH_NVML "hwprobed --config /dev/null");
    subscribe();

    int starts = nvml_starts();
    spy_on("m/proc/driver/nvidia/gpus/" CARD "/information");
    spy_on(format("%s/max_link_width", card));
    poll_and_rescan();
    ck_assert_int_eq(spy_opens(), 0);
    ck_assert_int_eq(nvml_starts(), starts);
    ck_assert_int_eq(stray_changes(), 0);
}

TEST(a_card_whose_files_hang_is_set_aside_and_hotplug_goes_on)
{
    machine_base();
    machine_nvidia_card("0000:01:00.0", 0);
    must("cd m/proc/driver/nvidia/gpus/* && rm information && mkfifo information");
    daemon_start(LIVE "hwprobed --config /dev/null");
    subscribe();
    assert_jq(property("Accelerators"), ".[].reason_code", "not_responding");

    daemon_pause();
    machine_amd_card(CARD);
    daemon_resume();
    assert_contains(await_change(), "HardwareClass");
}

TEST(a_hung_sensor_costs_only_itself)
{
    machine_base();

    const char *hung = format("%s/temp", machine_zone(0, 40000)), *good = machine_zone(1, 40000);
    put("quick.conf", QUICK_POLLS);
    struct process *daemon = daemon_start(LIVE "hwprobed --config quick.conf");
    subscribe();

    /* Opening a FIFO blocks until somebody writes to it, and nobody does. */
    must("mkfifo fifo && mv fifo %s", hung);
    daemon_pause();
    machine_amd_card(CARD);
    daemon_resume();
    assert_contains(await_change(), "HardwareClass");
    await_line(daemon, "thermal_zone0 does not answer");

    put_in(good, "temp", "85000");
    ck_assert_str_eq(await_change(), "Generation ThermalState");
    assert_jq(call("ListSensors"), "map(.state)", "[\"unknown\",\"hot\"]");
}

TEST(a_hung_tool_delays_no_read_and_no_hotplug)
{
    machine_base();
    machine_nvidia_card("0000:01:00.0", 0);

    const char *gpu = nvml_gpu(0, "0000:01:00.0");
    put("c.conf", QUICK_POLLS "[Probe]\nVendorTimeout = 1h\n");
    daemon_start(LIVE WITH_NVML "hwprobed --config c.conf");
    subscribe();

    /* The tool is stuck for longer than any test runs, so each answer below came without it. */
    daemon_pause();
    put("trap", "hang");
    spy_on("trap");
    must("mv trap %s/power", gpu);
    daemon_resume();
    spy_await_opens(1);
    ck_assert_str_eq(property("HardwareClass"), "cuda_discrete");

    machine_amd_card(CARD);
    while (!strstr(property("Tags"), "rocm"))
        await_change();
    assert_jq(property("Accelerators"), ".[0].mem_bytes", "25757220864");
}

TEST(a_tool_that_hangs_in_a_scan_holds_hotplug_up_only_until_its_deadline)
{
    machine_base();
    put("c.conf", "[Probe]\nVendorTimeout = 300ms\n");
    put("nvml/init", "hang");

    struct process *daemon = daemon_start(LIVE WITH_NVML "hwprobed --config c.conf");
    subscribe();
    daemon_pause();
    machine_nvidia_card("0000:01:00.0", 0);
    machine_amd_card(CARD);
    daemon_resume();
    await_change();
    assert_jq(property("Accelerators"), "map([.usable, .mem_bytes])",
              "[[true,null],[true,25753026560]]");
    await_line(daemon, "nvml does not answer");
}
