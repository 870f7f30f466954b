/* scripts/hardware-check against stand-ins for the vendors' tools. Their numbers are made up. */
#include "tests/health/health.h"
#include "tests/readings/cards.h"

#define UUID "GPU-5ec4e700-1111-2222-3333-444444444444"
#define CHECK LIVE_WITH_LOG WITH_NVML "$SOURCE/scripts/hardware-check --installed "

static const char *check(int expected)
{
    struct result result = run("rm -f hardware-check.tar.gz && " CHECK);

    ck_assert_msg(result.status == expected, "status %d: %.2500s%.500s", result.status, result.out,
                  result.err);
    return result.out;
}

/* It prints the fields that it is asked for from the files in smi/N, as nvidia-smi would. */
static void nvidia_smi(void)
{
    put_program("bin/nvidia-smi", "[ \"$2\" = --format=csv,noheader,nounits ] || exit 2\n"
                                  "for gpu in smi/*; do\n"
                                  "  line=\n"
                                  "  for field in $(echo \"${1#--query-gpu=}\" | tr , ' '); do\n"
                                  "    read -r value <$gpu/$field || exit 2\n"
                                  "    line=\"$line, $value\"\n"
                                  "  done\n"
                                  "  echo \"${line#, }\"\n"
                                  "done");
}

static void smi_lists(int number, const char *bus_id)
{
    const char *folder = format("smi/%d", number);

    put_all(folder, format("pci.bus_id=0000%s index=%d uuid=" UUID " driver_version=550.90.07 "
                           "memory.total=24564 memory.used=7629 memory.free=16935 "
                           "utilization.gpu=60 temperature.gpu=41 power.draw=290.52 fan.speed=55 "
                           "enforced.power.limit=450.00 clocks.gr=2520 clocks.mem=10501 "
                           "pcie.link.gen.max=[N/A] pcie.link.width.max=[N/A] compute_cap=8.9 "
                           "pcie.link.gen.current=4 pcie.link.width.current=16 "
                           "mig.mode.current=[N/A]",
                           bus_id, number));
    put_in(folder, "name", "NVIDIA GeForce RTX 4090");
}

static void one_geforce(void)
{
    machine_base();
    put_in(busy_geforce("0000:0a:00.0", 0), "uuid", UUID);
    smi_lists(0, "0000:0A:00.0");
    nvidia_smi();
}

TEST(a_card_that_agrees_passes_and_the_report_names_nobody)
{
    one_geforce();
    put_in("nvml/0", "compute", "4242 1000000 50");
    put_process(4242, "secret-job", "/user.slice/secret-user.service");
    put_in("m/proc/sys/kernel", "hostname", "secret-host");
    put("m/dev/kmsg", "4,1,1,-;NVRM: Xid (PCI:0000:0a:00): 13, pid=4242, name=secret-job, x\n");

    const char *out = check(0);
    assert_contains(
        out, "| 0000:0a:00.0 NVIDIA GeForce RTX 4090 | nvidia-smi | agrees | in 17 values |");
    assert_contains(out, "| uuid | (withheld) | (withheld) | agrees |");
    assert_contains(out, "| hwprobectl --local readings | ");
    assert_contains(out, "| nvidia-smi, for the values above | ");

    must("tar -xf hardware-check.tar.gz");
    assert_contains(out, must("cat hardware-check/report.md"));
    ck_assert_str_eq(must("hwprobectl --root hardware-check/snapshot get gpu_mem_bytes"),
                     "25757220864");
    ck_assert_str_eq(must("zcat hardware-check.tar.gz | grep -aic 'secret\\|5ec4e700' || true"),
                     "0");
    ck_assert_str_eq(must("tar -tvf hardware-check.tar.gz | cut -d' ' -f2 | sort -u"), "0/0");
}

TEST(each_value_that_disagrees_is_named)
{
    one_geforce();
    put_all("smi/0", "uuid=GPU-5ec4e701 driver_version=550.90.08 memory.total=24560 "
                     "memory.used=7000 temperature.gpu=44 power.draw=250 compute_cap=8.6 "
                     "pcie.link.width.current=8");
    put_in("smi/0", "name", "NVIDIA L4");

    const char *out = check(1);
    assert_contains(out, "| DIFFERS | in name, uuid, driver_version, mem_bytes, mem_used_bytes, "
                         "temp_mc, power_mw, link_width, target |");
    assert_contains(out, "| target | sm_89 | sm_86 | DIFFERS |");
    assert_lacks(out, "5ec4e70");
}

TEST(a_load_that_jumps_is_no_difference)
{
    one_geforce();
    must("mv bin/nvidia-smi bin/steady");
    put_program("bin/nvidia-smi", "echo >>runs; [ $(wc -l <runs) -gt 2 ] && watts=300 || watts=20\n"
                                  "echo $watts >smi/0/power.draw; exec steady \"$@\"");
    assert_contains(check(0), "| power_mw | 300000 | 20000 to 300000 | agrees |");
}

TEST(a_card_that_only_one_side_lists_is_a_difference)
{
    one_geforce();
    busy_geforce(FIRST, 1);
    smi_lists(1, SECOND);

    const char *out = check(1);
    assert_contains(out, FIRST
                    " NVIDIA GeForce RTX 4090 | nvidia-smi | DIFFERS | the tool leaves it out");
    assert_contains(out, SECOND " | nvidia-smi | DIFFERS | hwprobe leaves it out");
    assert_contains(out, "0000:0a:00.0 NVIDIA GeForce RTX 4090 | nvidia-smi | agrees");
}

TEST(an_older_nvidia_smi_is_asked_less_and_a_value_that_we_lack_is_no_pass)
{
    one_geforce();
    must("rm smi/0/compute_cap nvml/0/fan");
    assert_contains(check(3), "| incomplete | hwprobe lacks fan_percent |");
}

TEST(without_a_tool_that_answers_a_device_is_unchecked)
{
    machine_base();
    put_program("bin/nvidia-smi", "echo secret-host; exit 9");
    assert_contains(check(3), "nothing was checked");

    busy_geforce(FIRST, 0);
    machine_pci(SECOND, "1e60:2864", "0b4000", NULL);

    const char *out = check(3);
    assert_contains(out, "| none | unchecked | nvidia-smi ended with status 9 |");
    assert_contains(out, "| none | unchecked | no tool to compare with is known |");
    assert_lacks(out, "secret");

    put_program("bin/nvidia-smi", "echo something, else");
    assert_contains(check(3), "| unchecked | nvidia-smi named no PCI device");
}

TEST(an_earlier_report_is_kept)
{
    machine_base();
    put("mine.tar.gz", "mine");
    assert_refused(run(CHECK "mine.tar.gz"), 2, "File exists");
    ck_assert_str_eq(must("cat mine.tar.gz"), "mine");
}

/* JSON with ' for ". */
static void put_json(const char *path, const char *text)
{
    put("quoted", text);
    must("tr \\' '\"' <quoted >%s", path);
}

TEST(a_radeon_is_compared_with_both_of_amds_tools)
{
    machine_base();
    busy_radeon(FIRST, 0, 70, 2);
    put_program("bin/amd-smi", "cat $1.json");
    put_json("static.json",
             "{'gpu_data': [{'gpu': 0, 'bus': {'bdf': '" FIRST "'}, 'asic': {"
             "'market_name': 'AMD Radeon RX 7900 XTX', 'device_id': '0x744c', 'asic_serial': "
             "'0x5EC4E7', 'num_compute_units': 96, 'target_graphics_version': 'gfx1100'}}]}");
    put_json("metric.json",
             "[{'gpu': 0, 'usage': {'gfx_activity': {'value': 72, 'unit': '%'}}, "
             "'power': {'socket_power': {'value': 210, 'unit': 'W'}}, 'temperature': {'edge': "
             "{'value': 61, 'unit': 'C'}, 'hotspot': {'value': 80, 'unit': 'C'}}, 'mem_usage': {"
             "'total_vram': {'value': 24560, 'unit': 'MB'}, 'used_vram': {'value': 1907, 'unit': "
             "'MB'}}}]");
    put_program("bin/rocm-smi", "echo WARNING: something; cat rocm.json");
    put_json(
        "rocm.json",
        "{'card0': {'PCI Bus': '" FIRST "', 'Card Series': 'Radeon RX 7900 XTX', "
        "'Unique ID': 'N/A', 'GFX Version': 'gfx1100', 'VRAM Total Memory (B)': '25753026560', "
        "'VRAM Total Used Memory (B)': '2000000000', 'GPU use (%)': '70', "
        "'Temperature (Sensor edge) (C)': '61.0', 'Max Graphics Package Power (W)': '327.0', "
        "'Average Graphics Package Power (W)': '212.0'}, 'system': {}}");

    const char *out = check(0);
    assert_contains(out, "| amd-smi | agrees | in 9 values |");
    assert_contains(out, "| rocm-smi | agrees | in 8 values |");

    must("sed -i 's/XTX/XT/; s/gfx1100/gfx1101/' static.json && sed -i s/61.0/71.0/ rocm.json");
    out = check(1);
    assert_contains(out, "| amd-smi | DIFFERS | in name, target |");
    assert_contains(out, "| rocm-smi | DIFFERS | in temp_mc |");
}

/* The keys are those of rocm-smi 7.0.2. */
TEST(rocm_smi_may_lack_a_uuid_end_with_2_or_crash_while_it_is_timed)
{
    machine_base();
    busy_radeon(FIRST, 0, 70, 2);
    put_json("rocm.json", "{'card0': {'Unique ID': '0x0', 'PCI Bus': '" FIRST "', 'Card Series': "
                          "'N/A', 'GFX Version': 'gfx1100'}, 'system': {}}");
    put_program("bin/rocm-smi", "cat rocm.json; exit 2");
    assert_lacks(check(0), "uuid");

    put_program("bin/rocm-smi", "echo >>runs; [ $(wc -l <runs) != 4 ] || exit 139; cat rocm.json");
    assert_contains(check(0), "| rocm-smi, for the values above | 1 of them failed |");

    put_program("bin/rocm-smi", "echo usage: rocm-smi; exit 2");
    assert_contains(check(3), "rocm-smi ended with status 2");
    put_program("bin/rocm-smi", "sed s/0x0/0x10/ rocm.json");
    assert_contains(check(3), "hwprobe lacks uuid");
}

TEST(intels_xpu_smi_is_understood)
{
    machine_base();

    const char *card = machine_pci(FIRST, "8086:e20b", "030000", "xe");
    machine_class_device(card, "drm", "renderD128", "dri/renderD128");
    put_all(format("%s/hwmon/hwmon0", card), "name=xe temp2_input=52000 temp2_label=pkg");
    put_program("bin/xpu-smi", "cat \"./$1$2.json\"");
    put_json("discovery-j.json", "{'device_list': [{'device_id': 0}]}");
    put_json("discovery-d.json", "{'device_name': 'Intel(R) Arc(TM) B580 Graphics', "
                                 "'pci_bdf_address': '" FIRST "', 'pci_device_id': '0xe20b'}");
    put_json(
        "stats-d.json",
        "{'device_level': [{'metrics_type': 'XPUM_STATS_GPU_CORE_TEMPERATURE', 'value': 52.0}]}");
    assert_contains(check(0), "| temp_mc | 52000 | 52000 | agrees |");

    must("sed -i s/e20b/e20c/ discovery-d.json");
    assert_contains(check(1), "| xpu-smi | DIFFERS | in pci_id |");
}

TEST(kunluns_xpu_smi_is_understood)
{
    machine_base();
    machine_pci(FIRST, "2057:3686", "120000", "kunlun");
    put_all("m/dev", "xpu0= xpuctrl=");
    put_program("bin/xpu-smi", "cat ./smi$1");
    put("smi", "| XPU-SMI            Driver Version: 5.0.21.40     XPU-RT Version: 5.0.21 |\n"
               "|   0  P800 OAM          N/A  | 00000000:03:00.0 N/A |                    0 |\n"
               "| N/A   39C  N/A   88W / 400W |    512MiB / 98304MiB |      0%      Default |\n");
    put("smi-q", "Driver Version : 5.0.21.40\nXPU 00000000:03:00.0\n    Product Name : P800 OAM\n"
                 "    Serial Number : SECRET\n    Memory Usage\n        Total : 98304 MiB\n"
                 "    Temperature\n        XPU Current Temp : 39 C\n");

    const char *out = check(0);
    assert_contains(out, "| mem_bytes | 103079215104 | 103079215104 | agrees |");
    assert_contains(out, "| temp_mc | 39000 | 39000 | agrees |");

    must("sed -i s/98304/49152/ smi-q");
    assert_contains(check(1), "| xpu-smi | DIFFERS | in mem_bytes |");
}

TEST(hl_smi_is_understood)
{
    machine_base();

    const char *card = machine_pci(FIRST, "1da3:1020", "120000", "habanalabs");
    machine_class_device(card, "accel", "accel0", "accel/accel0");
    put_all(format("%s/hwmon/hwmon0", card), "name=HL225 temp1_input=30000");
    put_program("bin/hl-smi", "cat answer");
    put("answer", FIRST ", HL-225, N/A, 98304 MiB, 768 MiB, 0 %, 31 C, 90 W\n");

    const char *out = check(3);
    assert_contains(out, "| temp_mc | 30000 | 31000 | agrees |");
    assert_contains(out, "| HL-225 | not comparable |");

    must("sed -i 's/31 C/61 C/' answer");
    assert_contains(check(1), "| hl-smi | DIFFERS | in temp_mc |");
}
