/* One sample and one status for each device, so that sensors, readings, health and `run` agree. */
#include <fcntl.h>
#include <signal.h>

#include "tests/readings/cards.h"
#include "tests/support/clock.h"

#define HERE LIVE "LD_LIBRARY_PATH=$PWD/lib NVML_STAND_IN=$PWD/nvml "
#define CTL HERE "hwprobectl --config c.conf "
#define DAEMON HERE "hwprobed --config c.conf"
#define IMPATIENT "[Probe]\nVendorTimeout = 1s\n"
#define NO_POLLS "[Poll]\nInterval = 24h\nFastInterval = 24h\nCheckInterval = 24h\n"

/* The first has more free memory. */
static void two_linked_cards(const char *config)
{
    machine_base();
    must("mkdir lib && ln -s $BUILD/tests/health/nvml-health.so lib/libnvidia-ml.so.1");
    put_all(busy_geforce(FIRST, 0), "used=1000000000 ecc1=0 nvlink0=1 island=1");
    put_all(busy_geforce(SECOND, 1), "ecc1=0 nvlink0=1 island=1");
    put("c.conf", config);
}

static const char *first_choice(void)
{
    return must(CTL "run --mem 1G cuda -- printenv HWPROBE_DEVICES");
}

static const char *health(void)
{
    return jq(run(CTL "--json health").out, "[.health, (.unchecked | index(\"no_answer\") != "
                                            "null), (.findings[] | .code + \" \" + .subject)]");
}

TEST(without_the_daemon_a_hung_card_is_not_ok_is_picked_last_and_hides_nothing)
{
    static const char *const hangs[] = { "nvml/0/temp", "nvml/0/status" };

    two_linked_cards(IMPATIENT);
    ck_assert_str_eq(first_choice(), "pci-" FIRST);
    assert_contains(must(CTL "health"), "OK: no faults in 2");

    FOREACH (file, hangs) {
        put(*file, "hang");
        ck_assert_str_eq(first_choice(), "pci-" SECOND);

        struct result result = run(CTL "health");
        ck_assert_int_eq(result.status, 3);
        assert_contains(result.out, "UNKNOWN: no answer from pci-" FIRST " ");

        put("nvml/1/ecc1", "1");
        ck_assert_str_eq(health(), "[\"failed\",true,\"memory_uncorrected pci-" SECOND "\"]");
        put("nvml/1/ecc1", "0");
        put(*file, "0");
    }
}

/* The read waits for each card that answers, so that none is caught by the skip twice in a row. */
static void pass_time(void)
{
    clock_skip(3);
    call("Read");
}

static void await_health(const char *expected)
{
    while (!streq(health(), expected))
        pass_time();
}

TEST(a_hung_card_drains_nothing_at_first_fails_after_a_minute_and_comes_back)
{
    two_linked_cards("[Probe]\nVendorTimeout = 30s\n");
    clock_take_over();
    daemon_start(DAEMON);
    unsetenv("HWPROBE_TEST_CLOCK");

    put("nvml/0/temp", "hang");
    await_health("[\"ok\",true]");
    assert_contains(run(CTL "health").out, "UNKNOWN: no answer from pci-" FIRST);
    ck_assert(exists("run/tags/healthy"));
    ck_assert_str_eq(first_choice(), "pci-" SECOND);

    await_health("[\"failed\",false,\"not_responding pci-" FIRST "\"]");
    ck_assert_int_eq(run(CTL "run cuda --count 2 -- true").status, 125);

    put("nvml/0/temp", "40");
    await_health("[\"ok\",false]");
    ck_assert_str_eq(first_choice(), "pci-" FIRST);
}

TEST(the_daemon_sees_one_cards_errors_while_another_hangs)
{
    two_linked_cards(IMPATIENT "[Poll]\nInterval = 50ms\nFastInterval = 50ms\n");
    daemon_start(DAEMON);
    subscribe();

    put("nvml/0/temp", "hang");
    put("nvml/1/ecc1", "1");
    while (!streq(jq(property("Accelerators"), ".[1].health"), "failed"))
        await_change();
    assert_jq(property("Accelerators"), ".[0].health", "ok");
}

TEST(a_card_that_was_lost_since_the_last_poll_is_never_picked)
{
    two_linked_cards(NO_POLLS);
    clock_take_over();
    daemon_start(DAEMON);
    unsetenv("HWPROBE_TEST_CLOCK");
    ck_assert_str_eq(first_choice(), "pci-" FIRST);

    put("nvml/0/status", "15");
    clock_skip(1);
    ck_assert_str_eq(first_choice(), "pci-" SECOND);
    ck_assert_int_eq(run(CTL "run cuda --count 2 -- true").status, 125);
}

TEST(one_scrape_has_one_temperature_and_a_busy_card_that_could_suspend_is_polled)
{
    two_linked_cards("");
    put_all("m/sys/bus/pci/devices/" FIRST, "power/control=auto power/runtime_status=active");
    clock_take_over();
    daemon_start(DAEMON);
    unsetenv("HWPROBE_TEST_CLOCK");

    put("nvml/0/temp", "99");
    ck_assert_str_eq(
        must(CTL "export prometheus | grep 'temperature_celsius{.*" FIRST "' | sed 's/.* //'"),
        "99\n99");

    /* One fast poll later, and not a minute. */
    subscribe();
    put("nvml/0/ecc1", "1");
    clock_skip(5);
    while (!streq(property("Health"), "failed"))
        await_change();
}

TEST(a_radeon_that_throttles_for_heat_is_hot)
{
    static const struct {
        uint64_t causes;
        const char *state;
    } cases[] = { { 1, "warm" }, { 1ULL << 36, "hot" } };
    unsigned char table[120] = { 120, 0, 1, 3 };

    machine_base();

    const char *card = busy_radeon(FIRST, 0, 99, 2);
    put_all(card, "hwmon/hwmon0/temp2_input=108000 hwmon/hwmon0/temp2_crit=110000");
    FOREACH (row, cases) {
        memcpy(table + 112, &row->causes, sizeof row->causes);
        put_bytes(format("%s/gpu_metrics", card), table, sizeof table);
        ck_assert_str_eq(must("hwprobectl --root m get thermal_state"), row->state);
    }
}

TEST(a_sentinel_is_no_power)
{
    machine_base();

    const char *card = busy_radeon(FIRST, 0, 99, 2);
    assert_jq(must("hwprobectl --root m --json sensors"), ".[0].power_mw", "212000");
    put_all(card, "hwmon/hwmon0/power1_average=4294967295");
    assert_jq(must("hwprobectl --root m --json sensors"), ".[0].power_mw", "null");
    assert_jq(replayed(), ".[0].power_mw", "null");
}

TEST(a_hung_card_on_a_machine_without_sensors_holds_nobody)
{
    machine_base();

    const char *config =
        format("%s/config", machine_pci(FIRST, "1f4b:0650", "040000", "axcl_host"));
    put_all("m/dev", "axcl_host= ax_mmb_dev= msg_userdev=");
    assert_jq(must(CTL_LIVE "--json accelerators"), "map(.usable)", "[true]");

    must("rm -f %s && mkfifo %s", config, config);
    cleanup(closep) int writer = open(config, O_RDWR | O_CLOEXEC);
    ck_assert_int_ge(writer, 0);
    assert_jq(must(CTL_LIVE "--json accelerators"), "map(.cause)", "[\"driver_hangs\"]");
}

TEST(a_library_that_is_slow_to_start_gives_readings_and_drains_nothing)
{
    two_linked_cards(NO_POLLS);
    daemon_start(DAEMON);
    subscribe();

    put("nvml/init", "slow 3000");
    struct result result = run("hwprobectl --json readings");
    assert_jq(result.out, "map(.busy_percent)", "[64,64]");
    ck_assert_str_eq(result.err, "");
    put("nvml/init", "0");
    ck_assert_int_eq(stray_changes(), 0);
}

TEST(a_cold_question_starts_the_library_once)
{
    two_linked_cards("");
    assert_jq(must(CTL "--json readings"), "map(.busy_percent)", "[64,64]");
    ck_assert_int_eq(nvml_starts(), 1);
    first_choice();
    ck_assert_int_eq(nvml_starts(), 2);
}
