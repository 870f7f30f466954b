/* Failed reads, pauses, restarts and mistakes, none of which may change a tag. */
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "model/doc.h"
#include "tests/daemon/steady.h"
#include "tests/support/clock.h"
#include "tests/support/spy.h"
#include "tests/support/uevent.h"

#define RADEON "0000:03:00.0"
#define BIG "[Tags]\nbig = gpu_mem>=20G\n"
#define COOL "[Tags]\ncool = thermal<hot\n"

TEST(a_memory_query_that_fails_at_the_start_is_asked_again)
{
    one_card();
    put("nvml/0/memory", "error 999");
    serve("[Poll]\nFastInterval = 20ms\nCheckInterval = 24h\n" BIG);
    ck_assert(has_tag("cuda") && !has_tag("big"));
    put("nvml/0/memory", "25757220864");
    await_tag("big", true);
}

TEST(a_memory_query_that_fails_at_a_reload_drops_no_tag)
{
    one_card();

    struct process *daemon = serve(BIG);
    must("rm nvml/0/memory");
    kill(process_pid(daemon), SIGHUP);
    await_line(daemon, "Reloaded");
    ck_assert_int_eq(stray_changes(), 0);
    ck_assert(has_tag("big"));
}

TEST(a_failed_read_of_cpuinfo_meminfo_or_a_cards_size_changes_nothing)
{
    machine_base();

    const char *card = machine_amd_card(RADEON);
    serve(BIG);
    put("m/proc/cpuinfo", "");
    put("m/proc/meminfo", "");
    put_in(card, "mem_info_vram_total", "");
    put("m/sys/class/kfd/kfd/topology/nodes/1/mem_banks/0/properties", "");
    ck_assert_int_eq(stray_changes(), 0);
    ck_assert_str_eq(call("ListEvents t 0"), "[]");

    put("m/proc/meminfo", "MemTotal: 8000000 kB\n");
    ck_assert_int_eq(stray_changes(), 1);
}

TEST(a_cpuinfo_that_cannot_be_read_at_the_start_is_read_again)
{
    machine_base();
    must("mv m/proc/cpuinfo good && touch m/proc/cpuinfo");
    serve("[Poll]\nInterval = 20ms\n");
    must("mv good m/proc/cpuinfo");
    await_tag("avx2", true);
}

/* Makes the file a FIFO, and returns once a child of the daemon is waiting to read from it. */
static FILE *hold_reader_at(const char *path)
{
    must("mkfifo fifo && mv fifo %s", path);

    FILE *writer = fopen(path, "we");
    ck_assert(writer);
    return writer;
}

static pid_t child_holding(struct process *daemon, const char *name)
{
    return (pid_t)strtol(
        must("while :; do for pid in $(cat /proc/%d/task/*/children); do ls -l /proc/$pid/fd 2>&1 "
             "| grep -q '/%s$' && echo $pid && exit; done; done",
             process_pid(daemon), name),
        NULL, 10);
}

TEST(a_pause_in_the_middle_of_a_scan_is_no_hang)
{
    machine_base();

    const char *name = format("%s/product_name", machine_amd_card(RADEON));
    struct process *daemon = serve(OFTEN);
    FILE *writer = hold_reader_at(name);
    pid_t child = child_holding(daemon, "product_name");

    daemon_pause();
    kill(child, SIGSTOP);
    put(name, "Radeon RX 7900 XTX\n");
    /* The pause itself: longer than a device is given. */
    sleep(6);
    daemon_resume();
    ck_assert_str_eq(property("HardwareClass"), "rocm_discrete");
    kill(child, SIGCONT);
    fputs("Radeon RX 7900 XTX\n", writer);
    fclose(writer);
    ck_assert_int_eq(stray_changes(), 0);
}

TEST(a_gpu_that_hung_once_returns_while_a_sensors_reader_is_still_held)
{
    machine_base();

    const char *name = format("%s/product_name", machine_amd_card(RADEON));
    const char *temp = format("%s/temp", machine_zone(0, 40000));
    clock_take_over();
    struct process *daemon = serve(OFTEN);

    /* The daemon cannot reap a child that another process is tracing. */
    FILE *sensor = hold_reader_at(temp);
    pid_t held = child_holding(daemon, "temp");
    if (ptrace(PTRACE_SEIZE, held, 0, 0) < 0)
        skip("it needs ptrace");
    clock_skip(2);
    await_line(daemon, "thermal_zone0 does not answer");

    FILE *card = hold_reader_at(name);
    clock_skip(5);
    await_line(daemon, "pci-" RADEON " does not answer");
    put(name, "Radeon RX 7900 XTX\n");
    while (*jq(call("Describe"), ".accelerators[0].silent // empty") || !has_tag("rocm"))
        call("Rescan");
    fclose(card);
    fclose(sensor);
    waitpid(held, NULL, __WALL);
}

TEST(slow_gpus_all_get_their_size_for_as_long_as_the_library_makes_progress)
{
    machine_base();
    for (int i = 0; i < 8; i++) {
        machine_nvidia_card(format("0000:0%d:00.0", i + 1), i);
        put_in(nvml_gpu(i, format("0000:0%d:00.0", i + 1)), "status", "slow 450");
    }
    put("c.conf", "[Probe]\nVendorTimeout = 1s\n");
    assert_jq(must(LIVE WITH_NVML "hwprobectl --local --config c.conf profile"),
              ".accelerators | map(.mem_bytes) | unique", "[25757220864]");
}

TEST(a_restart_inside_the_hysteresis_stays_hot)
{
    machine_base();

    const char *zone = machine_zone(0, 85000);
    serve(COOL);
    put_in(zone, "temp", "78500");
    call("Rescan");
    restart();
    ck_assert(!has_tag("cool"));

    put_in(zone, "temp", "60000");
    restart();
    put_in(zone, "temp", "78500");
    restart();
    ck_assert(has_tag("cool"));
}

TEST(a_start_does_not_take_a_slow_library_for_a_cool_gpu)
{
    one_card();
    put("nvml/0/temp", "91");
    serve(COOL);
    ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    must("jq 'del(.alarms)' run/answers.json >a && mv a run/answers.json");
    put("nvml/init", "slow 3500");
    daemon_start(SERVE);
    ck_assert(!has_tag("cool"));
}

TEST(a_hot_gpu_stays_hot_while_its_library_fails)
{
    one_card();
    put("nvml/0/temp", "91");
    serve(OFTEN COOL);
    put("nvml/init", "999");
    let_it_look();
    restart();
    let_it_look();
    ck_assert(!has_tag("cool"));

    put("nvml/0/temp", "40");
    put("nvml/init", "0");
    await_tag("cool", true);
}

static void add_zones(int first, int last)
{
    for (int i = first; i <= last; i++)
        put_folder(format("m/sys/class/thermal/thermal_zone%d", i));
}

TEST(too_many_sensors_are_refused_and_never_read_as_none)
{
    machine_base();
    machine_zone(0, 85000);
    add_zones(1, LIMIT_SENSORS - 1);
    put("c.conf", COOL);
    daemon_start("hwprobed --root m --config c.conf");

    add_zones(LIMIT_SENSORS, LIMIT_SENSORS);
    assert_contains(run("busctl call " OBJECT " Rescan").err, "limit of 4096 sensors");
    assert_contains(run("busctl call " OBJECT " ListSensors").err, "limit of 4096 sensors");
    ck_assert(!has_tag("cool"));

    ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    struct result again = run("hwprobed --root m --runtime-dir fresh");
    assert_contains(again.err, "limit of 4096 sensors");
    ck_assert_int_eq(again.status, 1);
}

TEST(a_wedge_in_a_storm_of_uevents_is_not_lost)
{
    skip_unless_uevents();
    machine_base();
    machine_amd_card(RADEON);

    struct process *daemon = daemon_start("hwprobed --root m");
    subscribe();
    daemon_pause();
    for (int i = 0; i < 100000; i++)
        uevent_send("change", "net");
    ck_assert_int_eq(uevent_send_for("change", "drm", "/devices/pci0000:00/" RADEON "/drm/card0",
                                     "WEDGED=vendor-specific"),
                     0);
    daemon_resume();
    await_line(daemon, "Some uevents were lost");
    await_tag("rocm", false);
    assert_contains(property("Accelerators"), "fwupdmgr");
    assert_lacks(property("Accelerators"), "unbind");
}

TEST(at_the_start_only_what_is_wrong_in_the_config_is_skipped)
{
    machine_base();
    put("c.conf", "[Poll]\nIntervall = 5\n[Tags]\nroomy = ram>=1G\nbig = cdua\n");
    bus_start();

    struct process *daemon = start("hwprobed --root m --config c.conf --runtime-dir run");
    await_line(daemon, "c.conf:2: Intervall");
    await_line(daemon, "Ready.");
    ck_assert(has_tag("roomy"));
    assert_contains(must("hwprobectl status"), "c.conf:5: big");
    assert_refused(run("hwprobectl --root m --config c.conf class"), 1, "c.conf:2");

    subscribe();
    put("c.conf", "[Tags]\nroomy = ram>=1G\n");
    kill(process_pid(daemon), SIGHUP);
    await_change();
    assert_jq(property("Profile"), ".config_errors", "null");
    ck_assert_int_eq(finish(daemon, SIGTERM), 0);
}

TEST(an_entry_of_ignore_devices_that_matches_nothing_is_logged_once)
{
    machine_base();
    machine_amd_card(RADEON);
    put("c.conf", "[Probe]\nIgnoreDevices = 03:00.0, 09:00.0\n");
    bus_start();

    struct process *daemon = start("hwprobed --root m --config c.conf --runtime-dir run");
    assert_contains(await_line(daemon, "matches no device"), "09:00.0");
    assert_contains(next_line(daemon), "accelerators: 0");
    call("Rescan");
    kill(process_pid(daemon), SIGTERM);
    ck_assert_ptr_null(next_line(daemon));
}

TEST(callers_cannot_make_the_daemon_start_a_library_over_and_over)
{
    one_card();
    serve("[Poll]\nInterval = 24h\nFastInterval = 24h\n");

    int starts = nvml_starts();
    for (int i = 0; i < 8; i++)
        call("Rescan");
    ck_assert_int_eq(nvml_starts(), starts);
}

TEST(deleted_runtime_files_are_put_back)
{
    static const char *const files[] = { "tags/cuda", "env", "profile.json", "answers.json",
                                         ("devices/pci-" CARD) };

    one_card();
    serve("");
    FOREACH (file, files) {
        must("rm run/%s", *file);
        call("Rescan");
        ck_assert_msg(exists(format("run/%s", *file)), "%s stays away", *file);
    }
    must("rm -r run");
    ck_assert_int_eq(stray_changes(), 0);
    ck_assert(has_tag("cuda"));
}

TEST(a_bus_that_stops_reading_is_logged)
{
    must("jq -n '{accelerators: [range(1000) | {}]}' >big.json; echo '{\"n_logical\": 1}' >p.json");

    struct process *daemon = daemon_start("hwprobed --profile p.json"), *bus = bus_start();
    kill(process_pid(bus), SIGSTOP);
    /* The socket holds several megabytes. */
    for (const char *line = ""; !strstr(line, "The bus has stopped reading");) {
        must("mv p.json last.json && cp big.json p.json && mv last.json big.json");
        kill(process_pid(daemon), SIGHUP);
        do
            line = next_line(daemon);
        while (!strstr(line, "override-0999") && !strstr(line, "The bus has"));
    }
    kill(process_pid(bus), SIGCONT);
    await_line(daemon, "The bus reads from us again");
}

TEST(a_tag_with_a_delay_comes_by_itself_and_sits_out_a_dip)
{
    machine_base();

    const char *zone = machine_zone(0, 85000);
    serve("[Poll]\nInterval = 24h\nFastInterval = 24h\n" COOL
          "cool.ComesAfter = 300ms\ncool.GoesAfter = 24h\n");
    put_in(zone, "temp", "40000");
    call("Rescan");
    await_tag("cool", true);

    put_in(zone, "temp", "85000");
    call("Rescan");
    restart();
    ck_assert_str_eq(property("ThermalState"), "hot");
    must("hwprobectl check cool");
}
