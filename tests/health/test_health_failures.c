/* Failures of every vendor's devices that only the log, a counter or the past shows. Each has a
 * healthy twin. */
#include "device/drivers.h"
#include "log/vendors.h"
#include "tests/health/with_nvml.h"
#include "tests/readings/cards.h"

#define NPU "0000:c5:00.1"

/* `lines` are parted by newlines. */
static void expect_after(const char *lines, const char *verdict)
{
    char *cursor = format("%s", lines);

    new_boot();
    for (const char *line; (line = text_next_line(&cursor));)
        kernel_says(line);

    const char *got = verdict_of("hwprobectl --root m");
    ck_assert_msg(streq(got, verdict), "\"%s\", not \"%s\", after: %s", got, verdict, lines);
}

static const char *first_finding(const char *filter)
{
    return jq(run("hwprobectl --root m --json health").out, format(".findings[0] | %s", filter));
}

TEST(a_failed_resume_is_a_fault_until_one_works)
{
    machine_base();

    const char *card = machine_amd_card(AMD);
    machine_pci("0000:05:00.0", "8086:2725", "028000", "iwlwifi");
#define NO_POWER ": Unable to change power state from D3cold to D0, device inaccessible"
#define SUSPEND(middle) "PM: suspend entry (deep)\n" middle "PM: suspend exit\n"
#define NOT_RESUMED "amdgpu " AMD ": PM: failed to resume async: error -110\n"
    expect_after("amdgpu " AMD NO_POWER, "failed: resume_failed");
    expect_after("iwlwifi 0000:05:00.0" NO_POWER, "ok");
    expect_after("PM: Device " AMD " failed to resume async: error -5", "failed: resume_failed");
    expect_after(SUSPEND(""), "ok");
    expect_after(SUSPEND(NOT_RESUMED), "failed: resume_failed");
    expect_after(SUSPEND(NOT_RESUMED) SUSPEND(NOT_RESUMED), "failed: resume_failed");
    expect_after(SUSPEND(NOT_RESUMED) SUSPEND(""), "ok");
    expect_after("amdgpu " AMD ": amdgpu: resume of IP block <smu> failed -5\namdgpu " AMD
                 ": amdgpu: SMU is resumed successfully!",
                 "ok");

    put_in(card, "power/runtime_status", "error");
    expect_after("", "failed: resume_failed");
    put_in(card, "power/runtime_status", "active");
    expect_after("", "ok");
}

TEST(a_probe_that_fails_passes_its_first_error_on_and_is_a_fault_except_in_an_npu)
{
    machine_base();
    machine_pci(AMD, "1002:73ae", "038000", NULL);
    machine_pci(NPU, "1022:17f0", "118000", NULL);

    expect_after("amdgpu " AMD ": amdgpu: something failed", "ok");
    expect_after("[drm:psp_hw_init [amdgpu]] *ERROR* PSP firmware loading failed\namdgpu " AMD
                 ": amdgpu: amdgpu_device_ip_init failed\namdgpu: probe of " AMD
                 " failed with error -22",
                 "failed: probe_failed");
    assert_contains(first_finding(".message"), "(PSP firmware loading failed)");

    expect_after("amdxdna " NPU
                 ": Direct firmware load for amdnpu/npu.sbin failed with error -2\namdxdna " NPU
                 ": probe with driver amdxdna failed with error -2",
                 "ok: probe_notice");
    assert_contains(first_finding(".message"), "amdnpu/npu.sbin");

    machine_unplug(AMD);
    machine_amd_card(AMD);
    expect_after("amdgpu: probe of " AMD " failed with error -22", "ok");
}

TEST(the_log_is_read_for_every_driver_that_we_know)
{
    DRIVER_FOREACH (driver) {
        char *cursor =
            format("%s", driver->works_through_vfio || !driver->modules ? "" : driver->modules);

        for (const char *module; (module = text_next_word(&cursor));)
            ck_assert_msg(text_has_word(drivers_that_log, module), "%s is not in drivers_that_log",
                          module);
    }
}

TEST(a_wedge_at_the_start_outlasts_the_line_that_follows_and_new_xids_count)
{
    one_nvidia_card();
    intel_card(INTEL);
#define WEDGED "i915 " INTEL ": [drm] *ERROR* GT0: Failed to initialize GPU, declaring it wedged!\n"
#define STARTED "[drm] Initialized i915 1.6.0 20201103 for " INTEL " on minor 0\n"
    expect_after(WEDGED STARTED, "failed: wedged");
    expect_after(WEDGED STARTED STARTED, "ok");
    expect_after(XID(151), "failed: reboot_required");
    expect_after(XID(167), "failed: pcie_fatal");
    expect_after(XID(169), "failed: firmware_fault");
    expect_after(XID(168), "ok: driver_notice");
}

TEST(unanswered_messages_count_only_if_they_keep_coming)
{
    machine_base();
    machine_amd_card(AMD);
    expect_after("amdgpu: \\x0a last message was failed ret is 0", "ok");
    for (int i = 0; i < 30; i++)
        kernel_says("amdgpu: \\x0a failed to send message 200 ret is 0");
    assert_replay("degraded: controller_silent");
}

TEST(a_known_cause_gives_its_cure_and_no_reboot)
{
    machine_base();
    machine_pci(AMD, "1002:73ae", "038000", NULL);
    put_folder("m/sys/module/amdgpu");
    put_folder("m/lib/firmware/other");
    expect_after("amdgpu: probe of " AMD " failed with error -2", "failed: probe_failed");
    ck_assert_str_eq(first_finding(".action"), "service");
    assert_contains(first_finding(".hint"), "its firmware is not in /lib/firmware/amdgpu");
}

static bool points_to_firmware(const char *model, const char *flags)
{
    put("m/proc/cpuinfo",
        format("processor\t: 0\nmodel name\t: %s\nflags\t\t: fpu avx2 %s\n", model, flags));
    return strstr(run("hwprobectl --root m check npu").err, "firmware's settings");
}

TEST(an_npu_that_is_not_on_the_bus_points_to_the_firmware)
{
    static const char *const with[] = { "Intel(R) Core(TM) Ultra 7 258V", "AMD Ryzen AI 9 HX 370",
                                        "AMD Ryzen 7 PRO 7840U w/ Radeon 780M Graphics",
                                        "AMD Ryzen 7 8845HS w/ Radeon 780M Graphics" };
    static const char *const without[] = { "13th Gen Intel(R) Core(TM) i5-1340P",
                                           "AMD Ryzen 5 7540U w/ Radeon 740M Graphics",
                                           "AMD Ryzen 9 7940HX with Radeon Graphics",
                                           "AMD Ryzen 7 2700 Eight-Core Processor" };

    machine_base();
    intel_card(INTEL);
    FOREACH (model, with)
        ck_assert_msg(points_to_firmware(*model, "") && !points_to_firmware(*model, "hypervisor"),
                      "%s", *model);
    FOREACH (model, without)
        ck_assert_msg(!points_to_firmware(*model, ""), "%s", *model);
    machine_pci(NPU, "8086:7d1d", "120000", NULL);
    ck_assert(!points_to_firmware(with[0], ""));
}

/* While one process keeps an engine half busy. A busy machine can spoil a sample. */
static void await_half_load(void)
{
    while (!streq(jq(replayed(), ".[0].busy_percent // 0 | . > 25 and . < 75"), "true"))
        continue;
}

TEST(a_load_that_is_absent_or_stuck_is_that_of_the_processes)
{
    machine_base();

    const char *card = busy_radeon(FIRST, 0, 100, 2);
    put_client(100, 3, "dri/renderD128", 1, "");
    put("tick.py", "import os, time\n"
                   "while True:\n"
                   "    with open('next', 'w') as file:\n"
                   "        file.write('drm-driver: any\\ndrm-client-id: 1\\n'\n"
                   "                   f'drm-engine-gfx: {time.monotonic_ns() // 2} ns\\n')\n"
                   "    os.rename('next', 'm/proc/100/fdinfo/3')\n"
                   "    time.sleep(0.002)\n");
    start("python3 tick.py");
    assert_jq(replayed(), ".[0].busy_percent", "100");
    put_all(card, "device=0x15d8");
    await_half_load();
    put_all(card, "gpu_busy_percent=5");
    assert_jq(replayed(), ".[0].busy_percent", "5");
    must("rm %s/gpu_busy_percent", card);
    await_half_load();
}

TEST(link_errors_and_replays_count_at_a_rate)
{
    const char *gpu = begin();

    put_all(gpu, "nvlink0=1 field161=7 field162=7 field163=7 replays=900");
    put("c.conf", "[Poll]\nInterval = 50ms\nFastInterval = 50ms\nCheckInterval = 50ms\n");
    daemon_start(HERE "hwprobed --config c.conf");
    subscribe();
    put_all(gpu, "field163=50 replays=910");
    assert_rescanned("ok");

    put_all(gpu, "field161=90000");
    await_verdict("degraded: peer_error_rate");
    put_all(gpu, "field162=9");
    await_verdict("degraded: peer_error_rate peer_recovery_rate");
    put_all(gpu, "replays=5000");
    await_verdict("degraded: peer_error_rate peer_recovery_rate pcie_replay_rate");
}

TEST(memory_counts_for_heat_and_margins_give_the_limits)
{
    const char *gpu = begin();

    must("rm -f %s/threshold*", gpu);
    put_all(gpu, "margin=47 field193=-5 field194=-2 field196=0 field82=50 threshold2=90");
    assert_jq(must(ASK " --json sensors"), "map([.label, .hot_mc, .state])",
              "[[\"chip\",87000,\"nominal\"],[\"memory\",90000,\"nominal\"]]");
    put_all(gpu, "field82=91");
    ck_assert_str_eq(must(ASK " get thermal_state"), "hot");
    assert_jq(must(ASK " --json readings"), ".[0].mem_temp_mc", "91000");
}

TEST(a_card_that_worked_and_whose_module_is_gone_has_failed_unless_somebody_chose_that)
{
    one_nvidia_card();
    daemon_start(SERVE);
    assert_served("ok");

    machine_unplug(NVIDIA);
    must("rm -rf m/proc/driver m/sys/module m/sys/bus/pci/drivers/nvidia m/dev/nvidia*");
    machine_pci(NVIDIA, "10de:2684", "030000", NULL);
    put("m/proc/sys/kernel/osrelease", "6.1.0\n");
    put("m/lib/modules/6.1.0/modules.dep", "kernel/other.ko:\n");
    reboot_daemon();
    assert_served("failed: driver_failed");

    put("m/etc/modprobe.d/off.conf", "blacklist nvidia\n");
    assert_rescanned("ok");
}

TEST(cuda_does_not_hold_where_no_process_can_start)
{
    static const char *const cases[][2] = {
        { "fabric_state=2", "fabric_not_ready" },
        { "compute_mode=2", "compute_prohibited" },
        { "mig=1 mig_instances=0", "no_mig_instance" },
    };
    const char *gpu = begin();

    FOREACH (row, cases) {
        put_all(gpu, "fabric_state=3 compute_mode=0 mig=0");
        must(ASK " check cuda");
        put_all(gpu, (*row)[0]);
        ck_assert_int_eq(run(ASK " check cuda").status, 1);
        assert_jq(must(ASK " --json accelerators"), ".[0].cause", (*row)[1]);
    }
}

TEST(the_tag_follows_the_fabric_and_the_compute_mode)
{
    static const char *const steps[] = { "fabric_state=3", "compute_mode=2", "compute_mode=0" };
    const char *gpu = begin();

    put_all(gpu, "fabric_state=2 compute_mode=0");
    put("c.conf", "[Poll]\nInterval = 50ms\nFastInterval = 50ms\n");
    daemon_start(HERE "hwprobed --config c.conf");
    subscribe();
    ck_assert(!exists("run/tags/cuda"));
    FOREACH (step, steps) {
        bool held = exists("run/tags/cuda");

        put_all(gpu, *step);
        while (exists("run/tags/cuda") == held)
            await_change();
    }
    ck_assert(exists("run/tags/cuda"));
}

TEST(an_exclusive_card_with_a_process_is_not_free)
{
    const char *gpu = begin();

    put_all(gpu, "compute_mode=3 used=1000000000 compute= graphics=");
    must(ASK " run 'free>=1G' -- true");
    put_in(gpu, "compute", "77 1000 0");
    ck_assert_int_eq(run(ASK " check 'has(free>=1G)'").status, 1);
    assert_refused(run(ASK " run cuda -- true"), 125, "exclusive mode");
    put_all(gpu, "compute_mode=0");
    must(ASK " run 'free>=1G' -- true");
}
