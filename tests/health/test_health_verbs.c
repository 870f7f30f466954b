/* health and diff on the command line, and health in the other verbs. */
#include "model/findings.h"
#include "tests/health/health.h"

#define ASK "hwprobectl --root m "

static void expect(const char *command, int status, const char *first_line)
{
    struct result result = run("%s", command);

    ck_assert_str_eq(format("%.*s", (int)strcspn(result.out, "\n"), result.out), first_line);
    ck_assert_int_eq(result.status, status);
}

TEST(each_monitor_gets_its_own_statuses_and_one_line_first)
{
    one_nvidia_card();
    expect(ASK "health", 0, "OK: no faults in 1 accelerator | ok=1 degraded=0 failed=0");
    expect(ASK "health --format npd", 0, "ok");

    kernel_says(XID(109));
    expect(ASK "health", 1,
           "DEGRADED: pci-" NVIDIA " engine_timeout (reset) | ok=0 degraded=1 failed=0");
    expect(ASK "health --format npd", 1, "degraded: pci-" NVIDIA " engine_timeout (reset)");
    assert_contains(run(ASK "health").out,
                    "sudo hwprobectl inhibit -- nvidia-smi --gpu-reset -i " NVIDIA);

    kernel_says(XID(79));
    ck_assert_int_eq(run(ASK "health").status, 2);
    ck_assert_int_eq(run(ASK "health --json").status, 2);
    expect(ASK "health --format=npd", 1, "failed: pci-" NVIDIA " off_the_bus (reboot), and 1 more");
    assert_jq(run(ASK "health --json").out, ".findings[0] | del(.hint)",
              "{\"code\":\"off_the_bus\",\"severity\":\"failed\",\"subject\":\"pci-" NVIDIA "\","
              "\"message\":\"It has fallen off the bus (Xid 79).\",\"action\":\"reboot\","
              "\"since_usec\":2000000,\"count\":1}");
}

TEST(whatever_keeps_it_from_telling_is_3)
{
    machine_base();
    put("old.json", "{\"arch\": \"x86_64\"}");
    assert_refused(run(ASK "health --nonsense"), 3, "--nonsense");
    assert_refused(run(ASK "health extra"), 3, "usage");
    assert_refused(run(ASK "health --format xml"), 3, "nagios or npd");
    assert_refused(run(ASK "helth"), 3, "health");
    assert_refused(run("hwprobectl --root nowhere health --format npd"), 3, "nowhere");
    expect("hwprobectl --profile old.json health", 3,
           "UNKNOWN: this profile says nothing of health");
    assert_refused(run("hwprobectl acknowledge all"), 1,
                   "cannot reach hwprobed: cannot connect to the system bus");
    assert_refused(run(ASK "acknowledge all"), 2, "hwprobed");
}

TEST(a_saved_profile_keeps_its_health)
{
    one_nvidia_card();
    kernel_says(XID(79));
    must(ASK "profile >p.json");
    ck_assert_str_eq(run("hwprobectl --profile p.json --json health").out,
                     run(ASK "--json health").out);
    ck_assert_int_eq(run("hwprobectl --profile p.json check healthy").status, 1);
}

TEST(status_and_report_tell_it_and_advice_avoids_a_failed_device)
{
    one_nvidia_card();
    machine_nvidia_card("0000:02:00.0", 1);
    assert_contains(must(ASK "status"), "Health  ok");
    ck_assert_str_eq(must(ASK "advise device_id"), "pci-" NVIDIA);

    kernel_says(XID(48));
    assert_contains(must(ASK "status"), "Health  failed: pci-" NVIDIA " memory_uncorrected");
    assert_contains(must(ASK "report"), "failed memory_uncorrected");
    ck_assert_str_eq(must(ASK "advise device_id"), "pci-0000:02:00.0");
    kernel_says("NVRM: Xid (PCI:0000:02:00): 48, x");
    ck_assert_str_eq(must(ASK "advise device"), "cpu");
}

TEST(diff_passes_over_what_does_not_last)
{
    const char *card = one_nvidia_card();

    put_in(card, "max_link_width", "16");
    must(ASK "profile >old.json");
    put("m/proc/meminfo", "MemTotal:  15999000 kB\nMemAvailable:  5 kB\n");
    put_in(card, "power/runtime_status", "suspended");
    kernel_says(XID(79));
    ck_assert_str_eq(must(ASK "diff old.json"), "");
    ck_assert_str_eq(must(ASK "diff old.json --json=short"), "[]");
}

TEST(diff_shows_what_has_changed_for_good)
{
    one_nvidia_card();
    machine_nvidia_card("0000:02:00.0", 1);
    must(ASK "profile >old.json");
    machine_unplug("0000:02:00.0");
    put("m/sys/module/nvidia/version", "560.35.03\n");
    put("m/proc/meminfo", "MemTotal:  8000000 kB\n");
    must(ASK "profile >new.json");

    struct result result = run("hwprobectl diff old.json new.json");
    ck_assert_int_eq(result.status, 1);
    assert_contains(result.out, "- machine ram_total_bytes: 16384000000\n");
    assert_contains(result.out, "+ pci-" NVIDIA " driver_version: 560.35.03\n");
    assert_contains(result.out, "- pci-0000:02:00.0 accelerator: NVIDIA GeForce RTX 4090");
    assert_contains(run("hwprobectl diff new.json old.json").out, "+ pci-0000:02:00.0 accelerator");

    put("bad.json", "{");
    assert_refused(run("hwprobectl diff old.json bad.json"), 2, "bad.json");
    assert_refused(run("hwprobectl diff absent.json"), 2, "absent.json");
    assert_refused(run("hwprobectl diff"), 2, "usage");
}

TEST(codes_stay_and_the_docs_give_each_with_its_severity_and_action)
{
    const char *docs = must("cat $SOURCE/docs/health.md"), *codes = "";

    for (const struct finding_row *row = findings + 1; row < findings + FINDING_COUNT; row++) {
        assert_contains(docs, format("| `%s` | %s | %s |", row->code, severity_name(row->severity),
                                     action_name(row->action)));
        codes = format("%s%s\n", codes, row->code);
    }
    put("codes", codes);
    must("sort codes | diff - $SOURCE/tests/promised/findings >&2");
}
