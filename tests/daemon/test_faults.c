/* Hostile trees, broken limits, and a world that fails around the daemon. */
#include <stdio.h>
#include <sys/mount.h>

#include "model/doc.h"
#include "tests/support/bus.h"
#include "tests/support/machine.h"

#define CARD "0000:03:00.0"
#define NASTY                                                                                      \
    "a\xff\xc0\xaf\xed\xa0\x80\xef\xbf\xbe\xef\xb7\x90\033[2J\xc2\x9b\a\xe2\x80\xae\xe2\x80\xacz"

/* ASan reserves terabytes of address space, so it cannot run under a cap. */
#ifdef SANITIZED
#define CAPPED ""
#else
#define CAPPED "ulimit -v 200000; "
#endif

static void expect_harmless(const char *text)
{
    put("text", text);
    assert_lacks(text, "\033");
    assert_lacks(text, "\xc2\x9b");
    assert_lacks(text, "\xe2\x80");
    must("iconv -f UTF-8 -t UTF-32 text >/dev/null");
}

TEST(broken_text_breaks_no_property_and_reaches_no_terminal)
{
    static const char *const verbs[] = { "status", "profile", "accelerators", "sensors",
                                         "get cpu_model" };

    machine_base();
    put("m/proc/cpuinfo", "processor: 0\nmodel name: " NASTY "\n");
    put("m/sys/class/dmi/id/product_name", NASTY);
    put_in(machine_zone(0, 45000), "type", NASTY);

    struct process *daemon = daemon_start("hwprobed --root m");
    put_in(machine_pci(CARD, "1002:744c", "030000", NASTY), "product_name", NASTY);
    call("Rescan");
    expect_harmless(await_line(daemon, "was added"));
    expect_harmless(must("busctl --json=short call org.hwprobe.Probe1 /org/hwprobe/Probe1 "
                         "org.freedesktop.DBus.Properties GetAll s org.hwprobe.Probe1"));
    expect_harmless(call("ListEvents t 0"));
    FOREACH (verb, verbs)
        expect_harmless(must("hwprobectl %s", *verb));
    assert_jq(property("Profile"), ".cpu_model | test(\"^a\\uFFFD+\\\\[2J\\uFFFD+z$\")", "true");

    put("p.json", "{\"cpu_model\": \"" NASTY "\\u001b\", \"n_logical\": \"" NASTY "\"}");
    expect_harmless(run("hwprobectl --profile p.json").err);
}

TEST(links_cannot_leave_a_snapshot_and_odd_files_are_only_unknown)
{
    machine_base();
    put("secret", "OUTSIDE");
    put_link("m/sys/class/dmi/id/product_name", must("realpath secret"));
    put_link("m/sys/class/dmi/id/board_name", "../../../../../secret");
    put_link("m/proc/meminfo", "/proc/meminfo");
    put_link("m/sys/devices/system/node", "node");
    put_link("m/sys/bus/pci/devices/0000:09:00.0", "../../../..");
    put_link("m/sys/class/drm/renderD130", "renderD130/device");
    must("mkfifo fifo && ln -f fifo m/proc/sys/kernel/osrelease && mv fifo %s/product_name",
         machine_amd_card(CARD));

    const char *profile = must("hwprobectl --root m profile");
    assert_lacks(profile, "OUTSIDE");
    assert_jq(profile, "[.ram_total_bytes, .n_logical, .numa_nodes, .hardware_class]",
              "[0,2,1,\"rocm_discrete\"]");
}

TEST(no_single_broken_file_stops_the_probe)
{
    machine_base();
    machine_zone(0, 45000);
    machine_amd_card(CARD);
    machine_nvidia_card("0000:01:00.0", 0);
    ck_assert_str_eq(
        must("for file in $(find m -type f); do cp $file saved; "
             "for text in '' '-99999999999999999999\\377 x:y=-1'; do printf -- \"$text\" >$file; "
             "hwprobectl --root m profile >/dev/null || echo $file; done; mv saved $file; done"),
        "");
}

static void expect_limit(const char *arguments, const char *limit)
{
    assert_refused(run(CAPPED "hwprobectl %s profile", arguments), 1, format("limit of %s", limit));
}

TEST(a_machine_past_a_limit_is_refused_by_name)
{
    machine_base();
    put("m/sys/devices/system/cpu/online", "0-8191\n");
    ck_assert_str_eq(must(CAPPED "hwprobectl --root m get n_logical"), "8192");
    put("m/sys/devices/system/cpu/online", "0-99999999999\n");
    expect_limit("--root m", "8192 CPUs");

    machine_base();
    must("truncate -s 20G m/proc/cpuinfo");
    expect_limit("--root m", "64 MiB");

    machine_base();
    must("truncate -s 1025K m/proc/meminfo");
    expect_limit("--root m", "1 MiB");

    machine_base();
    for (int i = 0; i <= LIMIT_ACCELERATORS; i++)
        put_link(format("m/sys/bus/pci/devices/%04x:00:00.0", i), "/card");
    put("m/card/class", "0x120000\n");
    expect_limit("--root m", "1024 accelerators");

    must("rm -r m/sys/bus");
    for (int i = 0; i <= LIMIT_SENSORS; i++)
        put_folder(format("m/sys/class/thermal/thermal_zone%d", i));
    expect_limit("--root m", "4096 sensors");
}

TEST(a_file_past_a_limit_is_refused_by_name)
{
    machine_base();
    expect_limit("--profile /dev/zero", "1 MiB");
    expect_limit("--root m --config /dev/zero", "1 MiB");
    must("jq -n 'reduce range(32) as $i (0; {a: .}) | .n_logical = 1' >p.json && hwprobectl "
         "--profile p.json class");
    must("jq -n 'reduce range(33) as $i (0; {a: .}) | .n_logical = 1' >p.json");
    expect_limit("--profile p.json", "32 levels");
    must("jq -n '{accelerators: [range(1025) | {}]}' >p.json");
    expect_limit("--profile p.json", "1024 accelerators");
    put("p.json", "{\"n_logical\": 4000000000}");
    expect_limit("--profile p.json", "8192 CPUs");
}

TEST(sigkill_at_any_moment_leaves_whole_files)
{
    unsigned seed = 1;

    must("jq -n '{arch: \"aarch64\", accelerators: [range(500) | {}]}' >a.json; echo {} >b.json; "
         "cp a.json p.json");
    for (int round = 0; round < 15; round++) {
        struct process *daemon = daemon_start("hwprobed --profile p.json");

        must("cp %c.json p.json", "ba"[round % 2]);
        kill(process_pid(daemon), SIGHUP);
        /* Not a wait for anything: it picks the moment, around when the change is written. */
        usleep((useconds_t)(80000 + rand_r(&seed) % 80000));
        daemon_stop(SIGKILL);
        assert_jq(must("cat run/profile.json"), ".accelerators | length % 500", "0");
        must(". ./run/env && [ -n \"$HWPROBE_CLASS\" ]");
        must("while busctl status org.hwprobe.Probe1 >/dev/null 2>&1; do :; done");
    }
}

static void expect_service_without_files(const char *complaint)
{
    bus_start();

    struct process *daemon = start("hwprobed --root m --runtime-dir run");
    assert_contains(await_line(daemon, "Cannot write run/"), complaint);
    await_line(daemon, "Ready.");
    ck_assert_str_eq(property("HardwareClass"), "x86_cpu");

    ck_assert_int_eq(mount(NULL, "run", NULL, MS_REMOUNT, "size=1m"), 0);
    call("Rescan");
    ck_assert(exists("run/profile.json") && exists("run/tags/x86_cpu"));
    ck_assert_int_eq(finish(daemon, SIGTERM), 0);
}

TEST(with_run_full_the_bus_still_answers_and_the_files_catch_up)
{
    skip_unless_uevents();
    machine_base();
    put_folder("run");
    ck_assert_int_eq(mount("none", "run", "tmpfs", 0, "size=4k"), 0);
    run("cat /dev/zero >run/filler");
    expect_service_without_files("No space left");
}

TEST(with_run_read_only_the_bus_still_answers_and_the_files_catch_up)
{
    skip_unless_uevents();
    machine_base();
    put_folder("run");
    ck_assert_int_eq(mount("none", "run", "tmpfs", MS_RDONLY, NULL), 0);
    expect_service_without_files("Read-only");
}

/* Starts a Rescan, and returns once its scan is blocked reading `path`, with that end open. */
static struct process *hold_scan_at(const char *path, FILE **ret_writer)
{
    must("rm %s && mkfifo %s", path, path);

    struct process *rescan = start("busctl call " OBJECT " Rescan");
    *ret_writer = fopen(path, "we");
    ck_assert(*ret_writer);
    return rescan;
}

TEST(a_scan_that_dies_keeps_the_last_profile)
{
    FILE *writer;

    machine_base();

    const char *name = format("%s/product_name", machine_amd_card(CARD));
    struct process *daemon = daemon_start(LIVE "hwprobed --config /dev/null");
    subscribe();

    struct process *rescan = hold_scan_at(name, &writer);
    must("kill -KILL $(cat /proc/%d/task/*/children)", process_pid(daemon));
    await_line(rescan, "the process that read the hardware died");
    fclose(writer);
    ck_assert_str_eq(property("HardwareClass"), "rocm_discrete");

    put(name, "Radeon RX 7900 XTX\n");
    ck_assert_int_eq(stray_changes(), 0);
}

TEST(a_device_that_vanishes_in_a_scan_is_never_published_half_read)
{
    FILE *writer;

    machine_base();

    const char *name = format("%s/product_name", machine_amd_card(CARD));
    daemon_start(LIVE "hwprobed --config /dev/null");

    struct process *rescan = hold_scan_at(name, &writer);
    machine_unplug(CARD);
    fclose(writer);
    ck_assert_int_eq(finish(rescan, 0), 0);
    assert_jq(call("ListEvents t 0"), "map(.type)",
              "[\"accelerator_removed\",\"class_changed\",\"fault\",\"health_changed\"]");
}
