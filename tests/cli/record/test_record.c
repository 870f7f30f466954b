/* `hwprobectl record`: the command, its processes and the hardware. */
#include <stdio.h>

#include "tests/cli/record/trace.h"
#include "tests/support/bus.h"
#include "tests/support/nvml.h"

/* A script that lasts for six samples. */
#define SETTLE                                                                                     \
    "for n in 1 2 3 4 5 6; do\n"                                                                   \
    "  set_to m/proc/meminfo \"MemTotal: 16000000 kB\nMemAvailable: ${n}000000 kB\"\n"             \
    "  seen $((n * 1024)).000\n"                                                                   \
    "done\n"

TEST(the_command_keeps_its_input_output_and_status)
{
    struct result result = run("echo in | " RECORD "-- sh -c 'cat; exit 7'");

    ck_assert_int_eq(result.status, 7);
    ck_assert_str_eq(result.out, "in");
    assert_trace("command | [.name, .ph, .args.status]", "[\"sh\",\"X\",7]");
    assert_trace("levels(\"available memory\")[0] > 0", "true");
    ck_assert_int_eq(run(RECORD "-- sh -c 'kill -KILL $$'").status, 137);
}

TEST(the_command_inherits_no_descriptor_or_signal_mask_of_ours)
{
    ck_assert_str_eq(must(RECORD "-- ls /proc/self/fd"), must("ls /proc/self/fd"));
    ck_assert_str_eq(must(RECORD "-- grep SigBlk /proc/self/status"),
                     must("grep SigBlk /proc/self/status"));
}

TEST(times_are_on_the_monotonic_clock)
{
    uint64_t before = now_usec(CLOCK_MONOTONIC), real_before = now_usec(CLOCK_REALTIME);
    must(RECORD "-- true");
    uint64_t after = now_usec(CLOCK_MONOTONIC), real_after = now_usec(CLOCK_REALTIME);

    uint64_t start = strtoull(from_trace("command.ts"), NULL, 10);
    uint64_t base = strtoull(from_trace(".baseTimeNanoseconds / 1000 | floor"), NULL, 10);
    ck_assert(before < start && start < after);
    ck_assert(real_before < start + base && start + base < real_after);
}

TEST(a_command_that_cannot_run_leaves_the_old_trace)
{
    assert_refused(run(RECORD "-- ./missing"), 127, "cannot run ./missing");
    ck_assert(!exists("t.json"));
    put("t.json", "old");
    assert_refused(run(RECORD "-- ./t.json"), 126, "Permission denied");
    assert_refused(run(RECORD "--merge ./t.json -- true"), 2, "both --output and --merge");
    ck_assert_str_eq(must("cat t.json"), "old");
}

TEST(mistakes_are_refused_before_the_command_runs)
{
    assert_refused(run("hwprobectl record --merge v.json -- touch ran"), 2, "--output");
    assert_refused(run(RECORD "--summary ./t.json -- touch ran"), 2, "both --output and --summary");
    assert_refused(run(RECORD "--summary no/s.json -- touch ran"), 1, "cannot write no/s.json");
    assert_refused(run(RECORD), 2, "usage");
    assert_refused(run(RECORD "--interval 0 -- touch ran"), 2, "--interval");
    assert_refused(run(RECORD "--profile p.json -- touch ran"), 2, "--profile");
    assert_refused(run(RECORD "--root nowhere -- touch ran"), 1, "nowhere");
    assert_refused(run(RECORD "--output no/t.json -- touch ran"), 1, "cannot write no/t.json");
    ck_assert(!exists("ran"));
}

TEST(descendants_and_orphans_are_slices)
{
    machine_base();
    must("mkdir bin && cp /bin/sh 'bin/a) \"b' && mkfifo gate");
    put_job("RANK=3 'a) \"b' -c 'read x <gate' &\n(sleep 1000 & echo $! >orphan)\n"
            "sleep 1.5; echo >gate; wait; seen 'rank 3'");
    must(RECORD "--root m -- job");

    assert_trace("command as $job | named(\"a) \\\"b\") | "
                 "[inside($job), .args.parent == $job.pid, .args.rank]",
                 "[true,true,3]");
    assert_trace("[slices(\"process\") | select(.args.still_running).args.command]",
                 "[\"sleep 1000\"]");
    assert_trace("[slices(\"process\") | select(.name == \"hwprobectl\")]", "[]");
    must("kill $(cat orphan)");
}

TEST(each_pe_under_oshrun_is_a_slice)
{
    skip_unless_asked("all");
    put("pe.c", "#include <shmem.h>\n#include <unistd.h>\n"
                "int main(void) { shmem_init(); sleep(2); shmem_finalize(); }\n");
    must("oshcc -o pe pe.c");
    must("OMPI_MCA_osc=^rdma UCX_TLS=sm,self " RECORD
         "-- oshrun --allow-run-as-root --oversubscribe --bind-to none --mca oob_tcp_if_include lo "
         "--mca btl self,vader -n 2 ./pe");
    assert_trace("[named(\"pe\") | [.args.rank, .dur >= 2e6]] | sort", "[[0,true],[1,true]]");
}

TEST(without_a_daemon_heat_becomes_counters_slices_and_instants)
{
    machine_base();
    const char *zone = machine_zone(0, 45000);
    put_job(
        format("set_to %s/temp 87400; seen 87.400; set_to %s/temp 50000; seen 50.000", zone, zone));

    struct result result = run(RECORD "--root m -- job");
    ck_assert_int_eq(result.status, 0);
    assert_contains(result.err, "peak 87 °C on ");
    assert_lacks(result.err, "throttled 0 s");
    assert_trace("levels(first(events.name | select(endswith(\" temperature\"))))", "[45,87.4,50]");
    assert_trace("[named(\"thermal_changed\") | [.ph, .args.new]]",
                 "[[\"i\",\"hot\"],[\"i\",\"nominal\"]]");
    assert_trace("[events | select(.args[\"°C\"]).ts] as $t | [slices(\"thermal\") | "
                 "[.name, .ts == $t[1], .ts + .dur == $t[2]]]",
                 "[[\"hot\",true,true]]");
}

TEST(the_summary_counts_the_run_once_and_claims_nothing_unknown)
{
    char throttled[16], total[16];

    machine_base();
    assert_contains(run(RECORD "--root m -- true").err, "no temperature could be read; ran ");
    machine_zone(0, 45000);
    assert_contains(run(RECORD "--root m -- true").err, "; throttled 0 s of ");

    machine_zone(1, 90000);
    machine_zone(2, 110000);
    const char *line = run(RECORD "--root m -- sleep 0.2").err;
    assert_contains(line, "peak 110 °C");
    ck_assert_int_eq(sscanf(strchr(line, ';'), "; throttled %15s s of %15s s", throttled, total),
                     2);
    ck_assert_str_eq(throttled, total);
    assert_trace("[slices(\"thermal\").name] | sort", "[\"critical\",\"hot\"]");
}

TEST(clocks_come_from_cpufreq_or_else_cpuinfo)
{
    machine_base();
    put("m/proc/cpuinfo", "processor: 0\ncpu MHz: 1000.5\n\nprocessor: 1\ncpu MHz: 2000.5\n");
    must(RECORD "--root m -- true");
    assert_trace("levels(\"CPUs 0-1 mean clock\")", "[1500.5]");

    put("m/sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq", "800000\n");
    put("m/sys/devices/system/cpu/cpu1/cpufreq/scaling_cur_freq", "4200000\n");
    must(RECORD "--root m -- true");
    assert_trace("levels(\"CPUs 0-1 mean clock\")", "[2500]");
    assert_trace("levels(\"CPUs 0-1 top clock\")", "[4200]");
    assert_trace("levels(\"available memory\")", "[12288]");
}

TEST(a_gpu_gives_power_and_its_own_word_on_throttling)
{
    machine_base();
    machine_nvidia_card("0000:01:00.0", 0);
    put_in(nvml_gpu(0, "0000:01:00.0"), "power", "30000");
    put_job("set_to nvml/0/reasons 64; set_to nvml/0/temp 87; set_to nvml/0/power 412500\n"
            "seen 412.500; seen 87.000");

    struct result result = run(LIVE WITH_NVML RECORD "-- job");
    assert_contains(result.err, "peak 87 °C on pci-0000:01:00.0; throttled ");
    assert_trace("levels(\"pci-0000:01:00.0 power\")", "[30,412.5]");
    assert_trace("[slices(\"thermal\").name]", "[\"throttling\"]");
}

TEST(a_sleeping_gpu_is_left_asleep)
{
    machine_base();
    const char *card = machine_nvidia_card("0000:01:00.0", 0);
    put_in(card, "power/runtime_status", "suspended");
    put_in(card, "power/control", "auto");
    nvml_gpu(0, "0000:01:00.0");
    put_job(SETTLE);

    must(LIVE WITH_NVML RECORD "-- job");
    ck_assert_int_eq(nvml_starts(), 0);
    assert_trace("[slices(\"thermal\").name]", "[\"asleep\"]");
}

TEST(a_sensor_that_hangs_costs_neither_status_nor_trace)
{
    machine_base();
    machine_nvidia_card("0000:01:00.0", 0);
    nvml_gpu(0, "0000:01:00.0");
    put("long.conf", "[Probe]\nVendorTimeout = 5min\n");
    put_job("set_to nvml/0/temp hang; exit 3");

    ck_assert_int_eq(run(LIVE WITH_NVML RECORD "--config long.conf -- job").status, 3);
    assert_trace("levels(\"pci-0000:01:00.0/chip temperature\")", "[40]");
}

TEST(without_a_daemon_a_lost_device_is_an_instant)
{
    machine_base();
    machine_amd_card("0000:03:00.0");
    must(RECORD "--root m -- rm m/dev/kfd");
    assert_trace("[named(\"class_changed\").args.new]", "[\"x86_cpu\"]");
}

TEST(the_daemons_events_and_sensors_are_recorded_once)
{
    machine_base();
    machine_amd_card("0000:03:00.0");
    machine_zone(77, 61234);
    daemon_start("hwprobed --root m");
    put_job("rm m/dev/kfd; busctl call " OBJECT " Rescan");

    must(RECORD "-- job");
    assert_trace("command as $job | [named(\"class_changed\") | "
                 "[inside($job), .args.seq > 0, .args.new]]",
                 "[[true,true,\"x86_cpu\"]]");
    assert_trace("any(events; .args[\"°C\"] == 61.234)", "true");
}

TEST(recording_goes_on_when_the_daemon_stops)
{
    machine_base();
    const char *zone = machine_zone(0, 45000);
    daemon_start("hwprobed --root m");
    put_job(format("echo ready; seen daemon_stopped\n" SETTLE "set_to %s/temp 90000; seen 90.000",
                   zone));

    struct process *recorder = start(LIVE RECORD "-- job");
    await_line(recorder, "ready");
    daemon_stop(SIGTERM);
    ck_assert_int_eq(finish(recorder, 0), 0);
    assert_trace("[named(\"thermal_changed\").args.new]", "[\"hot\"]");
}

TEST(a_stand_in_profile_does_not_hide_the_hardware)
{
    machine_base();
    machine_zone(0, 66000);
    must("hwprobectl --root m profile >p.json");
    assert_contains(run("HWPROBE_PROFILE=p.json " LIVE RECORD "-- true").err, "peak 66 °C");
}

TEST(signals_are_passed_on)
{
    static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };

    FOREACH (number, numbers) {
        signal(*number, SIG_DFL);
        put_job(format("trap 'exit 42' %d; echo ready; while :; do sleep 0.05; done", *number));

        struct process *recorder = start(RECORD "-- job");
        await_line(recorder, "ready");
        ck_assert_int_eq(finish(recorder, *number), 42);
        assert_trace("command.args.status", "42");
    }
}

TEST(ctrl_c_on_a_terminal_leaves_a_whole_trace_with_its_merge)
{
    signal(SIGINT, SIG_DFL);
    put_job("trap 'echo \"[{\\\"name\\\":\\\"saved\\\"}]\" >v.json; trap - INT; kill -INT $$' INT\n"
            "touch ready; while :; do sleep 0.05 || :; done");

    struct result result =
        run("{ until [ -e ready ]; do sleep 0.02; done; printf '\\003'; } | "
            "SHELL=/bin/sh script -qec 'exec " RECORD "--merge v.json -- job' /dev/null");
    ck_assert_int_eq(result.status, 130);
    assert_trace("[command.args.status, named(\"saved\").name]", "[130,\"saved\"]");
}

TEST(the_trace_is_valid_after_sigkill)
{
    machine_base();
    put_job("seen 12288.000; echo ready; exec sleep 1000");

    struct process *recorder = start(RECORD "--root m -- job");
    await_line(recorder, "ready");
    ck_assert_int_eq(finish(recorder, SIGKILL), 137);
    assert_trace("levels(\"available memory\")", "[12288]");
}

TEST(a_pipe_can_be_the_output_and_a_failed_write_is_a_failure)
{
    assert_jq(must("hwprobectl record --output /dev/stdout -- true | cat"),
              TRACE_WORDS "named(\"true\").ph", "X");

    struct result result = run("hwprobectl record --output /dev/full -- touch ran");
    assert_contains(result.err, "No space left");
    ck_assert_int_eq(result.status, 1);
    ck_assert(exists("ran"));
    ck_assert_int_eq(run("hwprobectl record --output /dev/full -- sh -c 'exit 9'").status, 9);
}
