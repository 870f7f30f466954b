/* What arose, on which card, and how it ended. */
#include "tests/health/health.h"

#define UUID "GPU-8932f937-d72c-4106-c12f-20bd9faed9f6"
#define STORY "map(\"\\(.code) \\(.cleared_by // \"open\")\") | join(\", \")"

static const char *history(const char *arguments)
{
    return must("hwprobectl --json history %s", arguments);
}

static void says(const char *line, const char *verdict)
{
    kernel_says(line);
    while (!streq(verdict_of("hwprobectl"), verdict))
        call("Rescan");
}

static void a_card_in_slot_4(void)
{
    one_nvidia_card();
    put("m/proc/driver/nvidia/gpus/" NVIDIA "/information", "GPU UUID: \t " UUID "\n");
    put("m/sys/bus/pci/slots/4/address", "0000:01:00\n");
    put("m/sys/bus/pci/slots/5/address", "0000:02:00\n");
}

TEST(faults_outlast_boots_with_how_each_ended_and_notices_are_left_out)
{
    skip_unless_root();
    a_card_in_slot_4();
    daemon_start(SERVE);
    assert_jq(history(""), ".", "[]");
    says(XID(13), "ok: program_error");
    says(XID(79), "failed: off_the_bus program_error");
    assert_jq(history(""), STORY, "off_the_bus open");

    ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    daemon_start(SERVE);
    assert_jq(history(""), STORY, "off_the_bus open");
    reboot_daemon();
    assert_jq(call("ListEvents t 0"), "map([.type, .old])",
              "[[\"fault_cleared\",\"off_the_bus\"]]");

    says(XID(74), "failed: peer_link_failed");
    must("SUDO_USER=alice hwprobectl acknowledge " UUID);
    reboot_daemon();
    assert_jq(call("ListEvents t 0"), "length", "0");
    assert_jq(history(""), STORY, "off_the_bus boot, peer_link_failed acknowledged:alice");
    assert_jq(history(UUID), ".[0] | [.subject, .uuid, .slot, .cleared_usec > .since_usec]",
              "[\"pci-" NVIDIA "\",\"" UUID "\",\"4\",true]");
    assert_contains(must(AS_NOBODY "hwprobectl history"), "UUID " UUID ", slot 4");
}

TEST(a_card_that_was_replaced_takes_its_faults_along)
{
    a_card_in_slot_4();
    daemon_start(SERVE);
    says(XID(74), "failed: peer_link_failed");
    put("m/proc/driver/nvidia/gpus/" NVIDIA "/information", "GPU UUID: \t GPU-another\n");
    reboot_daemon();
    assert_jq(history(UUID), STORY, "peer_link_failed removal");
    assert_jq(history("GPU-another"), ".", "[]");
}

static void put_ended(const char *code, int count, int seconds)
{
    const char *line =
        format("{code: \"%s\", subject: \"pci-%s\", since_usec: %d000000}", code, NVIDIA, seconds);

    must("mkdir -p state && jq -nc 'range(%d) | %s | .cleared_usec = .since_usec + 1' "
         ">>state/history.jsonl",
         count, line);
}

TEST(it_is_chosen_by_time_and_device_and_a_damaged_line_costs_only_itself)
{
    one_nvidia_card();
    put("state/history.jsonl", "{\"code\": \"wedg\n[]\n");
    put_ended("wedged", 1, 1700000000);
    daemon_start(SERVE);
    says(XID(74), "failed: peer_link_failed");

    assert_jq(history("01:00.0"), "length", "2");
    assert_jq(history("--since 2023-11-01"), "length", "2");
    assert_jq(history("--since '2023-11-20 09:00'"), STORY, "peer_link_failed open");
    assert_jq(history("--since @1700000001"), "length", "1");
    assert_jq(history("--since 7d"), "length", "1");
    assert_jq(history("machine"), "length", "0");
    assert_refused(run("hwprobectl history --since soon"), 2, "not \"soon\"");
    ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    assert_refused(run("hwprobectl history"), 1, "see: systemctl status hwprobed");
}

TEST(a_damaged_byte_in_a_message_hides_no_fault)
{
    one_nvidia_card();
    put("state/history.jsonl",
        "{\"code\": \"wedged\", \"message\": \"\xff\", \"cleared_usec\": 1}\n");
    put_ended("wedged", 1, 1700000000);
    daemon_start(SERVE);
    assert_jq(history(""), "length", "2");
}

TEST(it_is_bounded_and_a_fault_that_repeats_pushes_out_no_other)
{
    one_nvidia_card();
    put_ended("wedged", 300, 1700000000);
    put_ended("off_the_bus", 32, 1700000001);
    daemon_start(SERVE);
    says(XID(79), "failed: off_the_bus");
    reboot_daemon();
    assert_jq(history(""), "group_by(.code) | map(length)", "[32,224]");
}

TEST(another_machines_disk_brings_no_history_along)
{
    one_nvidia_card();
    put("m/etc/machine-id", "11111111111111111111111111111111\n");
    put_ended("wedged", 1, 1700000000);
    daemon_start(SERVE);
    says(XID(79), "failed: off_the_bus");
    put("m/etc/machine-id", "22222222222222222222222222222222\n");
    reboot_daemon();
    assert_jq(history(""), ".", "[]");
}

TEST(a_missing_card_is_named_for_a_ticket_and_not_in_a_report_or_a_snapshot)
{
    machine_base();
    new_boot();

    const char *card = machine_amd_card(AMD);
    put_in(card, "serial_number", "PCB052715-0073");
    put_in(card, "aer_dev_fatal", "TOTAL_ERR_FATAL 1");
    put("m/sys/bus/pci/slots/RISER7/address", "0000:03:00\n");
    assert_contains(run("hwprobectl --root m health").out, "serial PCB052715-0073, slot RISER7");
    assert_contains(must("hwprobectl --root m accelerators"), "usable  failed");

    put("report", must("hwprobectl --root m --json report"));
    must("hwprobectl --root m snapshot copy && hwprobectl --root copy profile | diff - "
         "copy/profile.json");
    ck_assert_str_eq(run("grep -rlE 'PCB0527|RISER7' report copy").out, "");

    daemon_start(SERVE);
    machine_unplug(AMD);
    reboot_daemon();
    assert_jq(run("hwprobectl --json health").out, ".findings[] | [.code, .serial, .slot]",
              "[\"missing\",\"PCB052715-0073\",\"RISER7\"]");
}

/* As release 0.2 wrote it. */
TEST(an_earlier_releases_open_faults_enter_the_history)
{
    one_nvidia_card();
    put("state/health.json", "{\"version\": 1, \"identity\": {\"boot_id\": \"earlier\"}, "
                             "\"machine\": {\"findings\": {}}, \"devices\": [{\"id\": \"pci-" NVIDIA
                             "\", \"kind\": \"gpu_discrete\", \"bus_id\": \"" NVIDIA
                             "\", \"pci_id\": \"10de:2684\", \"fixed\": 1, \"findings\": "
                             "{\"off_the_bus\": {\"since_usec\": 5, \"count\": 1}, "
                             "\"recurring_fault\": {\"since_usec\": 6, \"count\": 1}}}]}");
    daemon_start(SERVE);
    assert_jq(history(""), STORY, "off_the_bus boot, recurring_fault open");
}
