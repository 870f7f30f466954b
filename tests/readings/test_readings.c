/* What each driver's files come to. */
#include "model/metrics.h"
#include "tests/probe/hardware.h"
#include "tests/readings/cards.h"
#include "tests/support/spy.h"

#define VALUES ".[0] | del(.id, .claimed, .processes, .processes_hidden)"

TEST(a_radeon_gives_all_its_values)
{
    machine_base();
    put_all(busy_radeon(FIRST, 0, 0, 2), "current_link_speed=16.0 current_link_width=8");
    assert_jq(replayed(), VALUES,
              "{\"busy_percent\":0,\"mem_used_bytes\":2000000000,\"mem_free_bytes\":23753026560,"
              "\"temp_mc\":61000,\"power_mw\":212000,\"power_limit_mw\":327000,\"clock_mhz\":2304,"
              "\"mem_clock_mhz\":1249,\"fan_rpm\":1500,\"fan_percent\":40,\"link_gen\":4,"
              "\"link_width\":8}");
    assert_contains(must("hwprobectl --root m readings"), "0%    1907/24560MiB  61 °C  212/327 W");
    assert_contains(must("hwprobectl --root m status"), "25.7 GB, 2.0 GB in use");
}

TEST(absurd_values_are_left_out_and_the_rest_stay)
{
    machine_base();

    const char *card = busy_radeon(FIRST, 0, 655, 99);
    put_all(card, "hwmon/hwmon0/temp1_input=511000 hwmon/hwmon0/power1_average=1023000000 "
                  "hwmon/hwmon0/fan1_input=65535 hwmon/hwmon0/freq1_input=65535000000 "
                  "hwmon/hwmon0/freq2_input=-1 hwmon/hwmon0/pwm1=x current_link_speed=Unknown "
                  "current_link_width=255");
    assert_jq(replayed(), VALUES, "{\"power_limit_mw\":327000}");

    /* A boost above the cap is real, and needs no temperature beside it. */
    must("rm %s/hwmon/hwmon0/temp1_input", card);
    put_all(card, "hwmon/hwmon0/power1_average=420000000");
    assert_jq(replayed(), ".[0].power_mw", "420000");
}

static const char *causes_with(const char *card, int content, uint64_t bits)
{
    unsigned char table[120] = { 120, 0, 1, (unsigned char)content };

    memcpy(table + 112, &bits, sizeof bits);
    put_bytes(format("%s/gpu_metrics", card), table, sizeof table);
    return jq(replayed(), ".[0].throttled");
}

TEST(a_radeon_says_why_it_is_throttled_but_not_of_a_cool_hotspot)
{
    machine_base();

    const char *card = busy_radeon(FIRST, 0, 99, 2);
    put_all(card, "hwmon/hwmon0/temp2_input=60000 hwmon/hwmon0/temp2_crit=110000");
    ck_assert_str_eq(causes_with(card, 3, 1ULL << 36), "[]");
    ck_assert_str_eq(causes_with(card, 3, 1 | 1 << 16), "[\"power\",\"current\"]");
    ck_assert_str_eq(causes_with(card, 3, UINT64_MAX), "null");
    ck_assert_str_eq(causes_with(card, 4, 1), "null");
    put_all(card, "hwmon/hwmon0/temp2_input=108000");
    ck_assert_str_eq(causes_with(card, 3, 1ULL << 36), "[\"thermal\"]");
}

static const char *link_behind_switch(const char *ids, const char *driver)
{
    const char *port = "m/sys/devices/pci0000:00/0000:00:01.0";
    const char *up = format("%s/0000:01:00.0", port), *down = format("%s/0000:02:00.0", up);
    const char *vendor = format("vendor=0x%.4s", ids);

    must("rm -rf m");
    machine_base();
    put_all(port, "vendor=0x8086 current_link_speed=2.5 current_link_width=4");
    put_all(up, format("%s current_link_speed=16.0 current_link_width=8", vendor));
    put_all(down, format("%s current_link_speed=32.0 current_link_width=16", vendor));

    const char *card = machine_pci(FIRST, ids, "030000", NULL);
    put_all(card, "current_link_speed=32.0 current_link_width=16");
    put_link(format("%s/driver", card), format("/sys/bus/pci/drivers/%s", driver));
    must("mv %s %s && ln -sfn %s/" FIRST " m/sys/bus/pci/devices/" FIRST, card, down, down + 1);
    return jq(replayed(), ".[0] | [.link_gen, .link_width]");
}

TEST(the_link_is_the_slots_and_not_the_one_inside_the_card)
{
    ck_assert_str_eq(link_behind_switch("1002:744c", "amdgpu"), "[4,8]");
    ck_assert_str_eq(link_behind_switch("8086:e20b", "xe"), "[4,8]");
}

TEST(an_apu_has_only_the_ram_that_is_free)
{
    machine_base();
    put_all(machine_pci(FIRST, "1002:1586", "038000", "amdgpu"),
            "mem_info_vram_total=500000000 mem_info_vram_used=100000000 "
            "mem_info_gtt_total=15000000000 mem_info_gtt_used=1000000000");
    assert_jq(replayed(), VALUES, "{\"mem_used_bytes\":1100000000,\"mem_free_bytes\":12688000000}");
}

/* Keeps the file at `prefix` and `factor` times the microseconds that have passed, until the test
 * ends. */
static void count_in(const char *path, const char *prefix, double factor)
{
    put(path, "1\n");
    await_line(
        start("python3 -c 'import os, time\nprint(flush=True)\nwhile True:\n"
              " open(\"%s.new\", \"w\").write(\"%s\" + str(int(time.monotonic() * 1e6 * %g)))\n"
              " os.rename(\"%s.new\", \"%s\"); time.sleep(0.002)'",
              path, prefix, factor, path, path),
        "");
}

/* The writer is a little behind the clock, and far behind when the machine is busy. */
static void expect_soon(const char *filter)
{
    for (int tries = 0; tries < 20; tries++)
        if (streq(jq(replayed(), filter), "true"))
            return;
    ck_abort_msg("never %s: %s", filter, replayed());
}

TEST(an_intel_cards_load_and_power_come_from_two_samples)
{
    machine_base();

    const char *card = machine_pci(FIRST, "8086:e20b", "030000", "xe");
    put_all(card, "tile0/gt0/freq0/act_freq=2850 tile0/gt0/freq0/throttle/status=1 "
                  "tile0/gt0/freq0/throttle/reason_pl1=1 tile0/gt0/freq0/throttle/reason_thermal=0 "
                  "tile0/gt0/gtidle/idle_residency_ms=5000 hwmon/hwmon0/name=xe "
                  "hwmon/hwmon0/energy1_input=0 hwmon/hwmon0/energy2_input=7000000");
    /* Counters that stand still are a snapshot's, and not a card that is never idle. */
    assert_jq(replayed(), VALUES,
              "{\"energy_mj\":7000,\"clock_mhz\":2850,\"throttled\":[\"power\"]}");

    count_in(format("%s/tile0/gt0/gtidle/idle_residency_ms", card), "", 0.00025);
    count_in(format("%s/hwmon/hwmon0/energy2_input", card), "", 120);
    expect_soon(".[0] | .busy_percent > 70 and .busy_percent < 80 and .power_mw > 110000 and "
                ".power_mw < 130000");
}

TEST(i915_is_read_by_its_cards_files_and_not_a_tiles)
{
    machine_base();
    put_all(machine_pci(FIRST, "8086:56a0", "030000", "i915"),
            "drm/card1/gt_act_freq_mhz=2400 drm/card1/gt/gt0/throttle_reason_prochot=1 "
            "drm/card1/gt/gt0/rc6_residency_ms=0 hwmon/hwmon1/name=i915_gt0 "
            "hwmon/hwmon1/energy1_input=1000 hwmon/hwmon2/name=i915 "
            "hwmon/hwmon2/energy1_input=9000 hwmon/hwmon2/power1_max=190000000");
    assert_jq(live(), VALUES,
              "{\"power_limit_mw\":190000,\"energy_mj\":9,\"clock_mhz\":2400,"
              "\"throttled\":[\"thermal\"]}");
}

static void check_intel_memory(const char *ids, const char *driver)
{
    const char *command =
        "CARD_MEMORY=12000000000 " LIVE_WITH_KERNEL "hwprobectl --config /dev/null --json readings";

    fresh_machine();
    machine_class_device(machine_pci(FIRST, ids, "030000", driver), "drm", "renderD128",
                         "dri/renderD128");
    assert_jq(must("CARD_USED=5000000000 %s", command), VALUES,
              "{\"mem_used_bytes\":5000000000,\"mem_free_bytes\":7000000000}");
    /* What a caller without CAP_PERFMON is told. */
    assert_jq(must("CARD_USED=0 %s", command), VALUES, "{}");
}

TEST(an_intel_cards_memory_is_given_unless_the_kernel_hides_it)
{
    check_intel_memory("8086:e20b", "xe");
    check_intel_memory("8086:56a0", "i915");
}

TEST(an_intel_npu_has_load_memory_and_clock)
{
    machine_base();

    const char *npu = machine_pci("0000:00:0b.0", "8086:7d1d", "120000", "intel_vpu");
    put_all(npu, "npu_busy_time_us=5 npu_memory_utilization=4096 npu_current_frequency_mhz=1400");
    assert_jq(live(), VALUES, "{\"busy_percent\":0,\"mem_used_bytes\":4096,\"clock_mhz\":1400}");
    count_in(format("%s/npu_busy_time_us", npu), "", 0.4);
    expect_soon(".[0] | .busy_percent > 35 and .busy_percent < 45");
}

static const char *put_soc_device(const char *name, const char *compatible, const char *driver)
{
    const char *folder = format("m/sys/bus/platform/devices/%s", name);

    put_in(folder, "uevent",
           format("DRIVER=%s\nOF_COMPATIBLE_0=%s\nOF_COMPATIBLE_N=1", driver, compatible));
    put_link(format("%s/driver", folder), format("/sys/bus/platform/drivers/%s", driver));
    put_in(folder, format("devfreq/%s/cur_freq", name), "800000000");
    return folder;
}

TEST(a_jetsons_load_is_in_thousandths)
{
    must("cp -a $SOURCE/snapshots/jetson-orin m");
    put("m/proc/meminfo",
        "MemTotal: 8000000 kB\nMemAvailable: 5000000 kB\nNvMapMemUsed: 1000 kB\n");
    put_all("m/sys/bus/platform/devices/17000000.gpu", "load=437 devfreq/gpu/cur_freq=624750000");
    put_all("m/sys/class/thermal/thermal_zone1", "type=gpu-thermal temp=48500");
    assert_jq(replayed(), VALUES,
              "{\"busy_percent\":43,\"mem_used_bytes\":1024000,\"mem_free_bytes\":5120000000,"
              "\"temp_mc\":48500,\"clock_mhz\":624}");
}

TEST(a_rockchip_npu_gives_the_mean_of_its_cores)
{
    machine_base();
    put_soc_device("fdab0000.npu", "rockchip,rk3588-rknpu", "RKNPU");
    assert_jq(replayed(), VALUES, "{\"clock_mhz\":800}");
    put("m/sys/kernel/debug/rknpu/load", "NPU load:  Core0: 50%, Core1:  0%, Core2:100%,\n");
    assert_jq(replayed(), ".[0].busy_percent", "50");
    put("m/sys/kernel/debug/rknpu/load", "NPU load: 52%\n");
    assert_jq(replayed(), ".[0].busy_percent", "52");
}

TEST(a_mali_has_the_memory_of_its_clients)
{
    machine_base();
    machine_class_device(put_soc_device("fb000000.gpu", "arm,mali-valhall-csf", "panthor"), "drm",
                         "renderD128", "dri/renderD128");
    put_client(10, 3, "dri/renderD128", 1,
               "drm-total-memory:\t9 MiB\ndrm-resident-memory:\t2 MiB\n");
    put_client(11, 3, "dri/renderD128", 2, "drm-resident-memory:\t1024 KiB\n");
    assert_jq(replayed(), VALUES,
              "{\"mem_free_bytes\":12288000000,\"clock_mhz\":800,\"mem_used_bytes\":3145728}");
}

TEST(a_videocores_load_is_the_time_in_its_queues)
{
    machine_base();

    const char *gpu = put_soc_device("fec00000.v3d", "brcm,2712-v3d", "v3d");
    count_in(format("%s/gpu_stats", gpu), "queue timestamp jobs runtime\\nbin 9 1 5\\nrender 9 1 ",
             300);
    expect_soon(".[0] | .busy_percent > 25 and .busy_percent < 35");
}

TEST(a_snapshot_replays_the_readings)
{
    machine_base();
    busy_radeon(FIRST, 0, 5, 2);
    busy_geforce(SECOND, 0);
    must(CTL_LIVE "snapshot copy");
    ck_assert_str_eq(jq(must("hwprobectl --root copy --json readings"), "map(del(.processes))"),
                     jq(live(), "map(del(.processes, .processes_hidden))"));
}

TEST(a_sleeping_card_is_not_read)
{
    machine_base();

    const char *card = busy_radeon(FIRST, 0, 5, 2);
    put_client(10, 3, "dri/renderD128", 1, "drm-resident-vram:\t1 MiB\n");
    spy_on(format("%s/gpu_busy_percent", card));
    spy_on(format("%s/hwmon/hwmon0/temp1_input", card));
    spy_on("m/proc/10/fdinfo/3");
    put_in(card, "power/runtime_status", "suspended");
    assert_jq(live(), ".", "[{\"id\":\"pci-" FIRST "\",\"asleep\":true,\"claimed\":false}]");
    ck_assert_int_eq(spy_opens(), 0);

    put_in(card, "power/runtime_status", "active");
    assert_jq(live(), ".[0].busy_percent", "5");
    ck_assert_int_ge(spy_opens(), 2);
}

TEST(a_hung_driver_costs_only_its_own_values)
{
    machine_base();

    const char *card = busy_radeon(FIRST, 0, 5, 2);
    busy_radeon(SECOND, 1, 7, 2);
    must("cd %s && rm gpu_busy_percent && mkfifo gpu_busy_percent", card);
    assert_jq(live(), "map([.silent, .busy_percent])", "[[true,null],[null,7]]");
    assert_contains(must(CTL_LIVE "readings"), "not answering");
}

TEST(selectors_and_conditions_go_by_the_readings)
{
    machine_base();
    busy_radeon(FIRST, 0, 95, 24);
    busy_radeon(SECOND, 1, 3, 1);
    assert_jq(must("hwprobectl --root m --json readings 'free>=20G'"), ".[].id", "pci-" SECOND);
    assert_jq(must("hwprobectl --root m --json accelerators 'busy>50'"), ".[].id", "pci-" FIRST);
    must("hwprobectl --root m check 'has(free>=20G busy<10)'");
    ck_assert_int_eq(run("hwprobectl --root m check 'count(busy<10)>=2'").status, 1);
    assert_refused(run("hwprobectl --root m readings 'fre>1'"), 2, "fre");
    assert_jq(must("hwprobectl --root m --json advise"), "[.device_id, .memory_free_bytes]",
              "[\"pci-" SECOND "\",24753026560]");

    struct process *waiter = start("hwprobectl --root m wait 'count(busy<10)>=2'");
    put_all("m/sys/bus/pci/devices/" FIRST, "gpu_busy_percent=0");
    ck_assert_int_eq(finish(waiter, 0), 0);
}

TEST(a_sleeping_card_is_idle_and_empty_and_its_twin_that_is_awake_is_not)
{
    machine_base();

    const char *card = busy_radeon(FIRST, 0, 95, 24);
    ck_assert_int_eq(run("hwprobectl --root m check 'has(free>=20G),has(busy<10)'").status, 1);
    put_all(card, "power/runtime_status=suspended");
    must("hwprobectl --root m wait --timeout 2 'has(rocm free>=20G busy<10)'");
    must("hwprobectl --root m run 'rocm free>=20G' -- true");
    assert_refused(run("hwprobectl --root m run 'free>=30G' -- true"), 125, "free is 25.7 GB");
}

TEST(a_saved_profile_has_no_readings_of_this_machine)
{
    machine_base();
    busy_radeon(FIRST, 0, 95, 24);
    must("hwprobectl --root m profile >p.json");
    assert_jq(must(CTL_LIVE "--profile p.json --json readings"), ".",
              "[{\"id\":\"pci-" FIRST "\"}]");
}

TEST(the_manuals_list_every_key_series_and_cause)
{
    const char *page = must("cat $SOURCE/man/hwprobectl-readings.1.scd");

    for (const struct key *key = reading_keys; key->name; key++)
        assert_contains(page, format("*%s*", key->name));
    READING_METRIC_FOREACH (metric)
        assert_contains(page, format("_accelerator_%s_", metric->export_name));
    FOREACH (cause, throttle_names)
        assert_contains(page, format("_%s_", *cause));
}

TEST(a_metrics_row_gives_a_selector_field_and_a_python_type)
{
    machine_base();
    busy_radeon(FIRST, 0, 99, 2);

    READING_METRIC_FOREACH (metric)
        must("hwprobectl --root m readings '%s=%s'", metric->key,
             metric->form == FORM_CAUSES ? "power"
             : metric->form == FORM_SIZE ? "1G"
                                         : "1");
    assert_jq(must("hwprobectl --root m --json readings 'temp_mc>60000 power_mw=212000'"), "length",
              "1");
    assert_jq(must("hwprobectl --root m --json readings 'temp_mc>61000'"), "length", "0");

    must("$SOURCE/scripts/update-python-types new.py && diff new.py "
         "$SOURCE/python/hwprobe/_tables.py");
    READING_METRIC_FOREACH (metric)
        assert_contains(must("cat new.py"), format(" %s: ", metric->key));
}
