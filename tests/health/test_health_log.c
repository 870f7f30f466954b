/* What lines of the kernel's log amount to, through a replay. */
#include "log/parsers.h"
#include "tests/health/health.h"

#define OF_AMD "amdgpu " AMD ": amdgpu: "
#define OF_XE "xe " INTEL ": [drm] "
#define OF_I915 "i915 " INTEL ": [drm] "
#define LINK_XID "NVRM: Xid (PCI:0000:01:00): 149, "
#define ACTION(to)                                                                                 \
    "NVRM: Xid (PCI:0000:01:00): 154, GPU recovery action changed from 0x1 (x) to " to

static void three_cards(void)
{
    one_nvidia_card();
    machine_amd_card(AMD);
    intel_card(INTEL);
}

static void expect(const char *lines, const char *verdict)
{
    char *cursor = format("%s", lines);

    put("m/dev/kmsg", "");
    for (const char *line; (line = text_next_line(&cursor));)
        kernel_says(line);

    const char *got = verdict_of("hwprobectl --root m");
    ck_assert_msg(streq(got, verdict), "\"%s\", not \"%s\", for: %s", got, verdict, lines);
}

TEST(xids_go_by_their_class)
{
    three_cards();
    expect(XID(13) "\n" XID(31) "\n" XID(43) "\n" XID(45), "ok: program_error");
    expect(XID(63) "\n" XID(92), "ok: memory_corrected");
    expect(XID(94), "ok: memory_contained");
    expect(XID(9999) "\n" XID(7) "\n" XID(790), "ok: driver_notice");
    expect(XID(48), "failed: memory_uncorrected");
    expect(XID(79), "failed: off_the_bus");
    expect(XID(119), "failed: firmware_fault");
    expect(XID(74), "failed: peer_link_failed");
    expect(XID(109), "degraded: engine_timeout");
    expect(XID(54), "degraded: power_cable");
    expect("NVRM: Xid (PCI:0000:01:00 GPU-I:05 GPU-CI:00): 95, pid=1",
           "failed: memory_uncorrected");
    expect(LINK_XID "NETIR  Fatal   XC0 i0 Link 01", "failed: peer_link_failed");
    expect(LINK_XID "NETIR Nonfatal XC0 i0 Link 01", "ok: link_notice");
    expect(ACTION("0x4 (Drain and Reset)"), "failed: reset_required");
    expect(ACTION("0x2 (Node Reboot Required)"), "failed: reboot_required");
    expect(ACTION("0x3 (Drain P2P)"), "degraded: drain_required");
}

TEST(each_vendors_other_lines_and_their_harmless_twins)
{
    three_cards();
    expect("NVRM: GPU " NVIDIA ": RmInitAdapter failed! (0x26:0x56:1)", "failed: start_failed");
    expect("NVRM: The NVIDIA GPU " NVIDIA "\\x0aNVRM: (PCI ID: 10de:2684) installed in this system "
           "has\\x0aNVRM: fallen off the bus and is not responding to commands.",
           "failed: off_the_bus");
    expect("NVRM: The NVIDIA GPU " NVIDIA " (PCI ID: 10de:2684) is not supported", "ok");
    expect("nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 20034, Fatal, x", "failed: switch_failed");
    expect("nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 12028, Non-fatal, x", "ok: link_notice");

    expect(OF_AMD "ring gfx timeout, but soft recovered", "ok: program_error");
    expect(OF_AMD "Ring gfx reset failed\n" OF_AMD "GPU reset(1) succeeded!", "ok: device_reset");
    expect(OF_AMD "GPU reset(1) failed", "failed: wedged");
    expect(OF_AMD "GPU reset end with ret = -62", "failed: wedged");
    expect(OF_AMD "GPU reset end with ret = 0", "ok");
    expect(OF_AMD "Fatal error during GPU init", "ok");
    expect(OF_AMD "{1}socket: 0, die: 0, 1 new uncorrectable hardware errors detected in umc block",
           "failed: hardware_error");
    expect(OF_AMD "{12} 2 uncorrectable hardware errors detected in umc block",
           "failed: hardware_error");
    expect(OF_AMD "{1}socket: 0, die: 0, 0 new uncorrectable hardware errors detected", "ok");
    expect(OF_AMD "device lost from bus!", "failed: off_the_bus");
    expect(OF_AMD "socket: 0, die: 1, 2 new uncorrectable hardware errors detected in umc block",
           "failed: hardware_error");
    expect(OF_AMD "0 uncorrectable hardware errors detected in umc block", "ok");
    expect(OF_AMD "9 correctable hardware errors detected in umc block", "ok: memory_corrected");

    expect(OF_I915 "GPU HANG: ecode 12:1:0, in job [4]", "ok: program_error");
    expect(OF_I915 "*ERROR* GT0: Failed to reset chip", "failed: wedged");
    expect(OF_XE "Tile0: GT0: Engine reset: engine_class=ccs", "ok: device_reset");
    expect(OF_XE "*ERROR* CRITICAL: Xe has declared device " INTEL " as wedged.", "failed: wedged");

    expect("nvidia " NVIDIA ": PCIe Bus Error: severity=Uncorrectable (Fatal), type=x",
           "failed: pcie_fatal");
    expect("nvidia " NVIDIA ": PCIe Bus Error: severity=Uncorrectable (Non-Fatal), type=x",
           "ok: link_notice");
    expect("iwlwifi 0000:09:00.0: PCIe Bus Error: severity=Uncorrected (Fatal), type=x", "ok");
}

TEST(a_line_from_before_the_last_reset_is_history)
{
    three_cards();
    expect(XID(119) "\n" ACTION("0x0 (None)"), "ok");
    expect(XID(119) "\nNVRM: loading NVIDIA UNIX Open Kernel Module for x86_64", "ok");
    expect("NVRM: loading NVIDIA UNIX x86_64 Kernel Module\n" XID(119), "failed: firmware_fault");
    expect(XID(79) "\n" ACTION("0x0 (None)"), "failed: off_the_bus");
    expect(XID(119) "\n" OF_AMD "GPU reset(1) succeeded!", "failed: firmware_fault device_reset");
    expect(OF_AMD "GPU reset(1) failed\n" OF_AMD "GPU reset(2) succeeded!", "ok: device_reset");
    expect(OF_I915 "Failed to reset chip\n[drm] Initialized i915 1.6.0 for " INTEL " on minor 0",
           "ok");
}

TEST(only_an_external_card_is_well_again_when_it_is_found_anew)
{
#define FOUND "pci " NVIDIA ": [10de:2684] type 00 class 0x030000 PCIe Legacy Endpoint"
    const char *card = one_nvidia_card();

    expect(XID(79) "\n" FOUND, "failed: off_the_bus");
    put_in(card, "removable", "removable");
    expect(XID(79) "\n" ACTION("0x2 (Node Reboot Required)") "\n" FOUND, "ok");
    expect(FOUND "\n" XID(79), "failed: off_the_bus");
    expect(XID(79) "\npci " AMD ": [1002:744c] type 00 class 0x030000", "failed: off_the_bus");
}

TEST(a_process_cannot_speak_for_the_driver)
{
    three_cards();
    expect("job[4]: " XID(79), "ok");
    expect("NVRM: Xid (PCI:[4]: segfault at 0000:01:00): 79, x", "ok");
    expect("NVRM: Xid (PCI:0000:01:00): 13, pid=4, name=): 79, x", "ok: program_error");
    expect(LINK_XID "pid=4, name=a Fatal b, RLW Nonfatal XC0", "ok: link_notice");
    expect(LINK_XID "pid=4, name=a Nonfatal b, RLW Fatal XC0", "failed: peer_link_failed");

    put("m/dev/kmsg", "11,1,1,-;" XID(79) "\n" XID(79) "\n 3,2,2,-;" XID(79) "\n");
    assert_replay("ok");
}

TEST(a_line_goes_to_its_own_device_or_to_none)
{
    three_cards();
    machine_nvidia_card("0000:02:00.0", 1);
    kernel_says(XID(79));
    kernel_says("NVRM: Xid (PCI:0000:77:00): 48, x");
    kernel_says("[drm:amdgpu_job_timedout [amdgpu]] *ERROR* ring gfx timeout, signaled seq=1");
    assert_jq(
        must("hwprobectl --root m profile"),
        ".accelerators | map(\"\\(.health) \\(.usable) \\(.findings | length)\") | join(\",\")",
        "failed true 1,ok true 0,ok true 1,ok true 0");

    put("c.conf", "[Probe]\nIgnoreDevices = " NVIDIA "\n");
    ck_assert_str_eq(verdict_of("hwprobectl --root m --config c.conf"), "ok: program_error");
}

TEST(an_endless_line_is_passed_over)
{
    three_cards();
    must("head -c 100000 /dev/zero | tr '\\0' x >m/dev/kmsg && echo '3,0,0,-;%s' >>m/dev/kmsg",
         XID(79));
    kernel_says(XID(13));
    assert_replay("ok: program_error");
}

TEST(a_snapshot_replays_the_log_without_other_lines_or_anybodys_process)
{
    three_cards();
    kernel_says("usb 1-1: SerialNumber: secret");
    kernel_says(LINK_XID "pid=4242, name=secret, job, RLW Fatal XC0");
    kernel_says(OF_I915 "GPU HANG: ecode 12:1:0, in secret [4242]");
    kernel_says(OF_XE "GT0: Timedout job: seqno=1, flags=0x0 in secret [4242]");
    must("hwprobectl --root m snapshot s && hwprobectl --root s profile | diff - s/profile.json");
    ck_assert_str_eq(verdict_of("hwprobectl --root s"), "failed: peer_link_failed program_error");
    ck_assert_str_eq(run("grep -rE 'secret|4242' s").out, "");
}

TEST(the_reader_passes_on_only_what_it_recognises)
{
    one_nvidia_card();
    kernel_says("usb 1-1: SerialNumber: secret");
    kernel_says(XID(79));
    must("echo '14,9,9,-;%s' >>m/dev/kmsg", XID(48));
    ck_assert_str_eq(must(LIVE_WITH_LOG "$BUILD/klog/hwprobe-klog"),
                     "3,1,2000000,-;" XID(79) "\nfirst 0\nlast 9\n" KMSG_READ_FROM_BOOT);
    must("sed -i 1,2d m/dev/kmsg");
    assert_contains(must(LIVE_WITH_LOG "$BUILD/klog/hwprobe-klog"), KMSG_READ_FROM_LATER);
}

static const char *event_of(const struct log_entry *entry)
{
    const struct log_message *parsed = &entry->parsed;

    if (startswith(parsed->detail, "Xid ") || startswith(parsed->detail, "SXid "))
        return parsed->of_machine ? "sxid" : "xid";
    if (!entry->modules)
        return "aer";
    return parsed->finding == FINDING_OFF_THE_BUS        ? "lost"
           : parsed->finding == FINDING_PROGRAM_ERROR    ? "hang"
           : parsed->finding == FINDING_DEVICE_RESET     ? "reset"
           : parsed->finding == FINDING_MEMORY_CORRECTED ? "ecc"
                                                         : "?";
}

TEST(every_collected_line_is_read_as_labelled)
{
    char *rows = format("%s", must("tail -n +2 %s/population/kernel-log.tsv", shared_or_skip()));
    int count = 0;

    for (char *row; (row = text_next_line(&rows)); count++) {
        const char *event = strsep(&row, "\t"), *bus_id = strsep(&row, "\t");
        const char *number = strsep(&row, "\t"), *line = strchr(row, '\t') + 1;
        struct log_entry entry = { 0 };
        bool parsed = log_parse(format("3,1,1,-;%s", line), &entry);

        ck_assert_msg(streq(parsed ? event_of(&entry) : "-", event), "not %s: %s", event, line);
        ck_assert_str_eq(entry.parsed.bus_id[0] ? entry.parsed.bus_id : "-", bus_id);
        ck_assert(streq(number, "-") || text_has_word(entry.parsed.detail, number));
    }
    ck_assert_int_gt(count, 50);
}
