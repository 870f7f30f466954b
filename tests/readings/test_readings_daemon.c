/* Read() on the bus and in the library, and what asking costs. */
#include "client/hwprobe.h"
#include "tests/readings/cards.h"
#include "tests/support/spy.h"
#include "tests/support/uevent.h"

static void read_until(const char *filter)
{
    while (!streq(jq(call("Read"), filter), "true"))
        usleep(100000);
}

static bool has_children(struct process *daemon)
{
    return *must("cat /proc/%d/task/*/children", (int)process_pid(daemon));
}

/* The stand-in holds a lock on this for as long as its process lives. */
static bool nvml_is_held(void)
{
    return run("flock -n nvml/starts true").status;
}

TEST(the_daemon_reads_only_when_asked_and_once_for_all)
{
    machine_base();

    const char *card = busy_radeon(FIRST, 0, 5, 2);
    spy_on(format("%s/gpu_busy_percent", card));

    struct process *daemon = daemon_start("hwprobed --root m");
    subscribe();
    call("Rescan");
    ck_assert_int_eq(spy_opens(), 0);

    uint64_t began = now_usec(CLOCK_MONOTONIC);
    must("for i in $(seq 30); do busctl call " OBJECT
         " Read & done | grep -c busy_percent | grep -x 30");
    ck_assert_int_le(spy_opens(), 1 + (int)((now_usec(CLOCK_MONOTONIC) - began) / 800000));

    put_in(card, "gpu_busy_percent", "99");
    read_until(".[0].busy_percent == 99");
    ck_assert_int_eq(stray_changes(), 0);
    while (has_children(daemon))
        usleep(100000);
    assert_jq(call("Read"), ".[0] | [.busy_percent, .processes]", "[99,null]");
}

TEST(check_and_find_on_the_bus_go_by_the_readings)
{
    machine_base();
    busy_radeon(FIRST, 0, 95, 24);
    busy_radeon(SECOND, 1, 3, 1);
    daemon_start("hwprobed --root m");
    ck_assert_str_eq(call("Check s 'has(free>=20G)'"), "true");
    ck_assert_str_eq(call("Check s 'count(free>=20G)>=2'"), "false");
    assert_jq(call("Find s 'busy<10'"), "map(contains(\"04\"))", "[true]");
}

TEST(a_card_that_is_plugged_in_is_in_the_next_reading)
{
    machine_base();
    daemon_start("hwprobed --root m");
    ck_assert_str_eq(call("Read"), "[]");
    busy_radeon(FIRST, 0, 5, 2);
    call("Rescan");
    assert_jq(call("Read"), "map(.busy_percent)", "[5]");
    busy_radeon(SECOND, 1, 7, 2);
    machine_unplug(FIRST);
    call("Rescan");
    assert_jq(call("Read"), "map(.busy_percent)", "[7]");
}

TEST(nvml_starts_once_for_readings_and_heat_and_is_let_go_afterwards)
{
    machine_base();

    const char *gpu = busy_geforce(FIRST, 0);
    put("hwprobe.conf", "[Poll]\nInterval=1s\nFastInterval=1s\n");
    daemon_start(LIVE WITH_NVML "hwprobed --config hwprobe.conf");

    /* A lone question lets it go at once. This one is the second of a series. */
    call("Read");
    put_all(gpu, "busy=2");
    read_until(".[0].busy_percent == 2");
    call("Rescan");
    int starts = nvml_starts();
    put_all(gpu, "temp=55 busy=1");
    while (!streq(jq(call("ListSensors"), ".[0].temp_mc"), "55000"))
        assert_jq(live(), ".[0].processes", "[]");
    ck_assert_int_eq(nvml_starts(), starts);
    ck_assert(nvml_is_held());
    while (nvml_is_held())
        usleep(100000);
}

TEST(a_card_that_is_lost_while_it_is_being_read_still_shows_and_is_let_go)
{
    machine_base();

    const char *gpu = busy_geforce(FIRST, 0);
    put("hwprobe.conf", "[Poll]\nInterval=1s\nFastInterval=1s\n");
    daemon_start(LIVE WITH_NVML "hwprobed --config hwprobe.conf");
    call("Read");
    put_all(gpu, "status=15");
    while (!streq(jq(property("Accelerators"), ".[0].reason_code"), "not_responding"))
        call("Read");
    /* Although the questions go on. */
    while (nvml_is_held())
        call("Read");
    assert_jq(call("Read"), ".[0] | keys", "[\"id\",\"lost\"]");
}

TEST(an_unbind_ends_the_worker_although_the_questions_go_on)
{
    skip_unless_uevents();
    machine_base();
    busy_radeon(FIRST, 0, 5, 2);

    int daemon = process_pid(daemon_start("hwprobed --root m"));
    call("Read");

    const char *worker =
        must("grep -lx hwprobe-worker $(printf '/proc/%%s/comm ' $(cat /proc/%d/task/*/children))",
             daemon);
    ck_assert_int_eq(uevent_send("unbind", "pci"), 0);
    while (exists(worker))
        assert_jq(call("Read"), ".[0].busy_percent", "5");
}

TEST(a_worker_that_was_killed_while_idle_costs_no_sample)
{
    machine_base();

    const char *card = busy_radeon(FIRST, 0, 5, 2);
    struct process *daemon = daemon_start("hwprobed --root m");
    read_until(".[0].busy_percent == 5");
    /* The shell's own kill needs no procps. */
    const char *killed = must("for worker in $(cat /proc/%d/task/*/children); do "
                              "if kill -KILL $worker; then echo $worker; fi; done",
                              (int)process_pid(daemon));
    ck_assert_str_ne(killed, "");
    put_in(card, "gpu_busy_percent", "6");
    read_until(".[0].busy_percent == 6");
}

TEST(a_hung_card_is_silent_and_comes_back)
{
    machine_base();

    const char *file = format("%s/gpu_busy_percent", busy_radeon(FIRST, 0, 5, 2));
    const char *other = busy_radeon(SECOND, 1, 7, 2);
    must("rm %s && mkfifo %s", file, file);
    daemon_start(DAEMON_LIVE);
    assert_jq(call("Read"), "map([.silent, .busy_percent])", "[[true,null],[null,7]]");
    put_all(other, "gpu_busy_percent=8");
    read_until(".[0].silent and .[1].busy_percent == 8");
    must("exec 3>%s; rm %s; echo 6 >%s; echo 1 >&3", file, file, file);
    read_until(".[0].busy_percent == 6");
}

TEST(an_idle_card_is_left_alone_for_long_enough_to_sleep_and_a_busy_one_is_not)
{
    const char *power =
        "power/control=auto power/runtime_status=active power/autosuspend_delay_ms=100";

    machine_base();

    const char *idle = busy_radeon(FIRST, 0, 0, 2);
    put_all(idle, power);
    put_all(busy_radeon(SECOND, 1, 80, 2), power);

    struct process *top = start(CTL_LIVE "--json top --interval 200ms");
    assert_jq(await_line(top, "resting"), "map([.resting, .busy_percent, .mem_used_bytes])",
              "[[true,null,2000000000],[null,80,2000000000]]");
    spy_on(format("%s/gpu_busy_percent", idle));
    spy_on(format("%s/hwmon/hwmon0/temp1_input", idle));
    assert_contains(next_line(top), "resting");
    assert_contains(next_line(top), "resting");
    ck_assert_int_eq(spy_opens(), 0);

    /* It has not slept, so something else is using it. */
    await_line(top, "\"busy_percent\":0");
    put_all(idle, "power/runtime_status=suspended");
    await_line(top, "asleep");
}

static int64_t first_load(hwprobe *probe, size_t expected_processes)
{
    hwprobe_record *sample = NULL;
    int64_t percent = -1;

    ck_assert_msg(hwprobe_get_readings(probe, &sample) == 0, "%s", hwprobe_message(probe));

    const hwprobe_record *reading = hwprobe_record_at(sample, "readings", 0);
    hwprobe_record_int(reading, "busy_percent", &percent);
    ck_assert_uint_eq(hwprobe_record_count(reading, "processes"), expected_processes);
    hwprobe_record_free(sample);
    return percent;
}

TEST(the_library_reads_with_the_daemon_and_without)
{
    hwprobe *probe = NULL;

    machine_base();
    busy_radeon(FIRST, 0, 42, 2);
    put_client(100, 3, "dri/renderD128", 1, "");
    daemon_start("hwprobed --root m");
    setenv("HWPROBE_LIBEXEC_DIR", must("echo $BUILD"), 1);
    ck_assert_int_eq(hwprobe_new(&probe), 0);

    /* The daemon's processes are not the caller's. */
    ck_assert_int_eq(first_load(probe, 0), 42);
    ck_assert_str_eq(hwprobe_source(probe), "daemon");
    ck_assert_int_eq(hwprobe_use_root(probe, "m"), 0);
    ck_assert_int_eq(first_load(probe, 1), 42);
    hwprobe_free(probe);
}

TEST(a_missing_worker_is_named_and_costs_no_value_from_sysfs)
{
    machine_base();
    busy_radeon(FIRST, 0, 42, 2);

    struct result result = run("HWPROBE_LIBEXEC_DIR=/nowhere " CTL_LIVE "--json readings");
    assert_contains(result.err, "/nowhere/hwprobe-worker");
    assert_jq(result.out, ".[0].busy_percent", "42");
}

TEST(a_daemon_without_its_worker_still_reads)
{
    machine_base();
    busy_radeon(FIRST, 0, 42, 2);
    daemon_start("env HWPROBE_LIBEXEC_DIR=/nowhere hwprobed --root m");

    assert_contains(must("busctl call " OBJECT " Read"), "\"busy_percent\" x 42");
}
