/* `hwprobectl record`: what the job used, and whether the hardware made it fail. */
#include "tests/cli/record/trace.h"
#include "tests/health/health.h"
#include "tests/support/nvml.h"

#define FIRST "pci-0000:01:00.0"
#define SECOND "pci-0000:02:00.0"
#define CTL LIVE_WITH_LOG WITH_NVML "hwprobectl "
#define RECEIPT "record --summary s.json --output t.json --interval 20ms -- "

/* Each power that the trace shows proves a whole sample of the card. */
#define SAMPLES(gpu)                                                                               \
    "for watts in 301 302 303; do set_to nvml/" #gpu "/power ${watts}000; seen $watts.000; done\n"
#define ON_FIRST "set_to nvml/0/compute \"$$ 5000000000 90\"\n" SAMPLES(0)

/* Dated now, since a notice that is an hour old has cleared. */
#define LOG(bus, xid)                                                                              \
    format("echo \"3,$(wc -l <m/dev/kmsg),%llu,-;NVRM: Xid (PCI:0000:" bus ":00): " #xid           \
           ", words\" >>m/dev/kmsg",                                                               \
           (unsigned long long)now_usec(CLOCK_MONOTONIC))

#define assert_summary(filter, expected) assert_jq(must("cat s.json"), filter, expected)

static void two_cards(void)
{
    one_nvidia_card();
    machine_nvidia_card("0000:02:00.0", 1);
    for (int i = 0; i < 2; i++) {
        const char *gpu = nvml_gpu(i, format("0000:0%d:00.0", i + 1));

        put_in(gpu, "used", "1000000");
        put_in(gpu, "busy", "0");
        put_in(gpu, "compute", "");
        must("truncate -s 0 %s/compute", gpu);
    }
}

/* The process of the test stands for another user's. */
static void give_second_to_another(void)
{
    put(format("m/proc/%d/comm", getpid()), "other\n");
    put("nvml/1/compute", format("%d 9000000000 100", getpid()));
    put("nvml/1/temp", "95");
}

static const char *last_line(const char *script)
{
    put_job(script);
    return strrchr(format("\n%s", run(CTL RECEIPT "job").err), '\n') + 1;
}

TEST(only_the_jobs_own_card_and_memory_are_counted)
{
    two_cards();
    give_second_to_another();
    put("nvml/0/energy", "5000000");
    put("nvml/0/busy", "80");
    put_job(format("set_to nvml/0/compute \"$$ 5000000000 90\n%d 7000000000 5\"\n"
                   "set_to nvml/0/reasons 4; set_to nvml/0/temp 70\n" SAMPLES(
                       0) "set_to nvml/0/energy 5900000; : >nvml/0/compute",
                   getpid()));

    const char *said = run(CTL RECEIPT "job").err;
    assert_contains(said, FIRST ": peak memory 5.0 GB, mean load 80%, 900 J, throttled (power) ");
    assert_contains(said, "peak 70 °C on " FIRST "; throttled 0.");
    assert_lacks(said, SECOND);
    assert_lacks(said, "exit status");
    assert_summary(".devices | map(del(.throttled_seconds))",
                   "[{\"id\":\"" FIRST "\",\"evidence\":\"process\",\"shared\":true,"
                   "\"peak_mem_bytes\":5000000000,\"mean_busy_percent\":80,\"energy_mj\":900000,"
                   "\"peak_temp_mc\":70000,\"findings\":[]}]");
    assert_summary(
        ".seconds as $all | .devices[0].throttled_seconds | map_values(0 < . and . <= $all)",
        "{\"power\":true}");
}

TEST(a_job_without_a_device_is_not_charged_with_anothers)
{
    two_cards();
    give_second_to_another();
    assert_contains(run(CTL "record --summary s.json -- true").err, "peak 40 °C on " FIRST);
    assert_summary("[.exit_status, .devices]", "[0,[]]");
    ck_assert(!exists("t.json"));
}

TEST(without_a_counter_energy_is_the_power_over_time)
{
    two_cards();
    put("nvml/0/power", "100000");
    must("HWPROBE_DEVICES=" FIRST " " CTL RECEIPT "sleep 0.2");
    assert_summary(".devices[0].energy_mj / .seconds / 10000 | round", "10");
}

TEST(what_run_or_slurm_gives_counts_though_no_process_is_seen)
{
    two_cards();
    must(CTL "run id=" SECOND " -- hwprobectl " RECEIPT "true");
    assert_summary("[.devices[] | .id, .evidence]", "[\"" SECOND "\",\"given\"]");

    put_job(SAMPLES(1));
    must(CTL RECEIPT "hwprobectl run id=" SECOND " -- job");
    assert_summary("[.devices[].id]", "[\"" SECOND "\"]");

    must("SLURM_JOB_GPUS=1 CUDA_VISIBLE_DEVICES=1 " CTL RECEIPT "true");
    assert_summary("[.devices[].id]", "[\"" SECOND "\"]");

    give_second_to_another();
    must("CUDA_VISIBLE_DEVICES=0,1 " CTL RECEIPT "true");
    assert_summary("[.devices[].id]", "[\"" FIRST "\"]");
}

TEST(a_job_on_an_instance_is_not_charged_with_the_others_memory)
{
    two_cards();
    must("cd nvml/0; echo 1 >mig; echo 2 >mig_instances; echo 10000000000 >mig_memory");
    put("nvml/0/instance0/uuid", "MIG-0");
    put("nvml/0/instance1/uuid", "MIG-1");
    put("nvml/0/instance0/used", "9000000000");
    put("nvml/0/instance1/used", "1000000");
    put_job("set_to nvml/0/instance1/used 2001000000\n" SAMPLES(0));
    must("HWPROBE_DEVICES=" FIRST "/1 " CTL RECEIPT "job");
    assert_summary("[.devices[] | .id, (.peak_mem_bytes / 1e9 | round)]", "[\"" FIRST "\",2]");
}

TEST(with_the_hosts_pids_a_rise_of_the_totals_tells_the_card)
{
    two_cards();
    put_job(
        "set_to nvml/1/compute '99999999 8000000000 50'; set_to nvml/1/used 8100000000\n" SAMPLES(
            1));
    assert_contains(run(CTL RECEIPT "job").err, "these are the whole device's");
    assert_summary("[.devices[] | .id, .peak_mem_bytes]", "[\"" SECOND "\",8100000000]");
}

TEST(the_last_line_says_whether_the_hardware_did_it)
{
    two_cards();
    ck_assert_str_eq(
        last_line(ON_FIRST "exit 3"),
        "hwprobectl: exit status 3; the hardware is not the likely cause: there was no "
        "fault or reset");
    assert_contains(last_line(ON_FIRST "set_to nvml/0/used 25700000000; exit 1"), "was full");
    assert_contains(last_line(format(ON_FIRST "%s; exit 1", LOG("02", 48))),
                    "not the likely cause: there was no");
    assert_contains(last_line(format(ON_FIRST "%s; exit 1", LOG("01", 13))),
                    "not the likely cause: program_error");

    assert_contains(last_line(format(ON_FIRST "%s; exit 1", LOG("01", 48))),
                    "the hardware is the likely cause: memory_uncorrected on " FIRST);
    assert_summary("[.hardware_at_fault, .devices[].findings[]]",
                   "[\"yes\",\"memory_uncorrected\"]");

    assert_contains(last_line(ON_FIRST "exit 1"), "may be the cause: before it began there was");
    assert_summary("[.hardware_at_fault, .devices[].findings[]]", "[\"maybe\"]");

    must("rm m/dev/kmsg");
    assert_contains(last_line(ON_FIRST "exit 1"), "cannot tell");
}

TEST(a_job_that_dies_before_it_is_seen_still_learns_of_a_lost_card)
{
    machine_base();
    machine_amd_card(AMD);
    assert_contains(
        run("hwprobectl --root m record --summary s.json -- sh -c 'rm m/sys/bus/pci/devices/* "
            "m/sys/class/drm/*; exit 1'")
            .err,
        "the hardware may be the cause: missing on pci-" AMD);
    assert_summary("[.devices, .findings]", "[[],[\"missing\"]]");
}

TEST(the_daemon_tells_of_a_fault_that_the_caller_cannot_read_also_a_second_time)
{
    two_cards();
    must("cp -a m callers && rm callers/dev/kmsg");
    daemon_start(LIVE_WITH_LOG WITH_NVML "hwprobed --state-dir state");

    for (int i = 0; i < 2; i++) {
        put_job(format(ON_FIRST "%s; busctl call " OBJECT " Rescan; exit 1", LOG("01", 94)));
        assert_contains(
            run(LIVE_WITH_LOG WITH_NVML "UMOCKDEV_DIR=$PWD/callers hwprobectl " RECEIPT "job").err,
            "is the likely cause");
        assert_summary("[.hardware_at_fault, .devices[].findings[]]",
                       "[\"yes\",\"memory_contained\"]");
    }
}

TEST(secrets_stay_out_of_the_trace)
{
    put_job("");
    must("MY_TOKEN=sesame-open " RECORD "-- env HF_TOKEN=sesame job --api-key=sesame --password "
         "'open sesame' https://me:sesame@example.org/data 'Authorization: Bearer sesame' "
         "'{\"secret\": \"sesame\"}' sesame-open --use-auth-token --max-tokens 100 --bypass=on "
         "--tokenizer gpt2");
    assert_lacks(must("cat t.json"), "sesame");

    put_job("sh -c 'sleep 0.3; :' sh --key sesame --max-tokens 100 --bypass=on --tokenizer gpt2 &\n"
            "until grep -q gpt2 t.json; do sh -c 'sleep 0.3; :' sh --key sesame gpt2; done; wait");
    must(RECORD "-- job");
    assert_lacks(must("cat t.json"), "sesame");
    assert_contains(must("cat t.json"),
                    "--key <hidden> --max-tokens 100 --bypass=on --tokenizer gpt2");
}

TEST(secrets_that_common_programs_take_without_a_name_are_masked)
{
    static const char *const secret[] = {
        "curl -u me:sesame host",           "curl --user=me:sesame host",
        "sshpass -p sesame scp a b",        "sshpass -psesame ssh host",
        "mysql -u me -psesame -P3306 db",   "wandb login --relogin sesame",
        "docker login -u me -p sesame hub", "sh -c 'wandb login sesame && train'",
    };
    static const char *const harmless[] = { "python -u train.py -p 8 --user me", "mkdir -p out",
                                            "mysql -u me db", "wandb agent sweep" };

    put_job("");
    FOREACH (words, secret) {
        must(RECORD "-- job %s", *words);
        assert_lacks(must("cat t.json"), "sesame");
    }
    FOREACH (words, harmless) {
        must(RECORD "-- job %s", *words);
        assert_contains(must("cat t.json"), *words);
    }
}

TEST(a_radeon_that_rocm_has_only_opened_does_not_count)
{
    machine_base();
    machine_amd_card(AMD);
    const char *zone = machine_zone(0, 40000);

    for (long kib = 2048; kib <= 2048000; kib *= 1000) {
        put_job(format("mkdir -p new.d/fd new.d/fdinfo; ln -s /dev/dri/renderD128 new.d/fd/3\n"
                       "printf 'drm-client-id: 1\\ndrm-memory-vram: %ld KiB\\n' >new.d/fdinfo/3\n"
                       "mv new.d m/proc/$$\n"
                       "for n in 1 2 3; do set_to %s/temp 5${n}000; seen 5$n.000; done\n"
                       "rm -r m/proc/$$; set_to %s/temp 40000",
                       kib, zone, zone));
        must("hwprobectl --root m " RECEIPT "job");
        assert_summary("[.devices[].peak_mem_bytes]", kib == 2048 ? "[]" : "[2097152000]");
    }
}
