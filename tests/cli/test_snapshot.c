/* hwprobectl snapshot: the replay is the machine, and says nothing of its owner. */
#include "tests/probe/hardware.h"
#include "tests/support/nvml.h"

#define UUID "47505500-0001-4abc-9def-444531444234"

static void assert_replays(const char *source, const char *snapshot)
{
    const char *replayed = must("hwprobectl --root %s profile", snapshot);
    const char *but_for_uuids = ".accelerators[] |= (.uuid |= type)";

    ck_assert_str_eq(jq(replayed, but_for_uuids), jq(must("%s profile", source), but_for_uuids));
    ck_assert_str_eq(must("cat %s/profile.json", snapshot), replayed);
    ck_assert_str_eq(must("hwprobectl --root %s sensors --json", snapshot),
                     must("%s sensors --json", source));
}

static void workstation(void)
{
    machine_base();
    machine_nvidia_card(SLOT, 0);
    nvml_gpu(0, SLOT);
    machine_amd_card("0000:03:00.0");
    machine_pci("0000:04:00.0", "10de:1b06", "030000", NULL);
    machine_zone(0, 81000);
}

TEST(this_machine_replays)
{
    const char *steady = "del(.ram_available_bytes, .thermal_state, .accelerators[].asleep)";

    must("hwprobectl --config /dev/null snapshot s");
    assert_jq(must("hwprobectl --root s profile"), steady,
              jq(must("hwprobectl --config /dev/null --local profile"), steady));
    ck_assert_str_eq(must("cat s/proc/sys/kernel/arch"), must("uname -m"));
}

TEST(the_tools_answers_replay_without_the_tools)
{
    workstation();
    must(LIVE WITH_NVML "hwprobectl snapshot s");
    assert_replays(LIVE WITH_NVML "hwprobectl --local", "s");
    assert_row(must("hwprobectl --root s profile"), ".gpu_sm_count, .thermal_state", "128|hot");

    must("hwprobectl --root s snapshot again && diff -r --no-dereference s again");
}

TEST(nothing_that_identifies_the_machine_is_kept)
{
    workstation();
    must("printf 'Serial\\t\\t: SECRET1\\nprocessor 1: identification = SECRET2, machine = "
         "3931\\n' >>m/proc/cpuinfo");
    must("echo 'unique_id 4242SECRET' >>m/sys/class/kfd/kfd/topology/nodes/1/properties");
    must("printf 'GPU UUID: GPU-SECRET3\\n' >>m/proc/driver/nvidia/gpus/" SLOT "/information");
    must("rm -r m/sys/module");
    put("m/proc/driver/nvidia/version",
        "NVRM version: Open Kernel Module 580.65.06 (me@SECRET4)\n");
    put("m/proc/version", "Linux version 6.12.0 (me@SECRET5) #1\n");
    put("m/proc/cmdline", "root=UUID=" UUID " amd_iommu=off password=SECRET6");
    put("m/proc/sys/kernel/hostname", "SECRET7\n");
    put_in("m/sys/class/dmi/id", "product_serial", "SECRET8");
    put_in(platform_device("wifi", NULL, NULL), "uevent", "NAME=SECRET9");
    put_in(platform_device("eth", NULL, NULL), "uevent", "DEVNAME=a4:bb:6d:11:22:33");
    put_in("m/sys/devices/VMBUS:00/" UUID "/0001:00:00.0", "class", "0x020000");
    put_link("m/sys/bus/pci/devices/0001:00:00.0",
             "../../../devices/VMBUS:00/" UUID "/0001:00:00.0");

    must("hwprobectl --root m snapshot s");
    const char *all = must("find s -printf '%%p %%l\\n' && find s -type f -exec cat {} +");
    assert_lacks(all, "SECRET");
    assert_lacks(all, UUID);
    assert_lacks(all, "a4:bb");
    ck_assert_str_eq(must("cat s/proc/cmdline s/sys/bus/pci/devices/0001:00:00.0/class"),
                     "amd_iommu=off\n0x020000");
    assert_replays("hwprobectl --root m", "s");
}

TEST(a_peripherals_battery_is_left_out_with_its_serial)
{
    const char *battery = "m/sys/devices/hid/power_supply/hid-C02SERIAL-battery";

    machine_base();
    put_in(machine_class_device(battery, "hwmon", "hwmon1", NULL), "name", "hid_C02SERIAL_battery");
    must("hwprobectl --root m snapshot s");
    assert_lacks(must("find s -printf '%%p %%l\\n' -type f -exec cat {} +"), "C02SERIAL");
}

TEST(evidence_that_the_probes_did_not_need_is_kept)
{
    machine_base();
    put_in("m/sys/devices/cpu_core", "cpus", "0-1");
    put_in("m/sys/devices/system/cpu/cpu1", "cpufreq/base_frequency", "2100000");
    machine_pci(SLOT, "8086:1533", "020000", "igb");
    must("hwprobectl --root m snapshot s");
    ck_assert_str_eq(must("cd s/sys && cat devices/system/cpu/cpu1/cpufreq/base_frequency "
                          "bus/pci/devices/" SLOT "/device"),
                     "2100000\n0x1533");
}

TEST(links_stay_inside_and_the_tree_survives_git)
{
    machine_base();
    put_folder("m/sys/devices/system/node/node3");
    put_in("m/sys/firmware/devicetree/other", "model", "Board");
    put_link("m/proc/device-tree", "/sys/firmware/devicetree/other");
    put_link(format("%s/driver", machine_pci(SLOT, "10de:2684", "030000", NULL)),
             "../../../../../../../../nowhere/nouveau");
    must("hwprobectl --root m snapshot s");
    ck_assert_str_eq(must("find s -type l -exec realpath -m {} + | grep -v \"^$(pwd -P)/s/\"; "
                          "find s -lname '/*'"),
                     "");

    must("git init -q s && git -C s add -Af && git -C s checkout-index -a --prefix=../copy/");
    assert_replays("hwprobectl --root m", "copy");
    assert_row(probed(), ".board, .numa_cpu_nodes, .accelerators[0].driver", "Board|3|nouveau");
}

TEST(an_archive_holds_the_same_tree_and_no_owner)
{
    workstation();
    must("hwprobectl --root m snapshot 'a: b.tar.gz' && mkdir s && tar -xf './a: b.tar.gz' -C s");
    assert_replays("hwprobectl --root m", "s");
    ck_assert_str_eq(must("tar -tvf './a: b.tar.gz' | awk '{ print $2 }' | sort -u"), "0/0");
}

TEST(it_never_overwrites)
{
    static const char *const taken[] = { "file", "full", "hidden", "old.tar.gz", "dangling", "m" };

    machine_base();
    put("file", "mine");
    put("full/file", "mine");
    put("hidden/.file", "mine");
    put("old.tar.gz", "mine");
    put_link("dangling", "nowhere");
    must("mkdir copy && cp -a file full hidden old.tar.gz dangling m copy");
    FOREACH (name, taken) {
        assert_refused(run("hwprobectl --root m snapshot %s", *name), 1, "already exists");
        must("diff -r --no-dereference %s copy/%s", *name, *name);
    }
}

TEST(an_empty_folder_may_be_the_target)
{
    machine_base();
    must("mkdir s && cd s && hwprobectl --root ../m snapshot . && test -e proc/cpuinfo");
    assert_replays("hwprobectl --root m", "s");
    ck_assert_str_eq(must("hwprobectl --root m snapshot new/ && ls -A new"), must("ls -A s"));
}

TEST(a_failure_leaves_nothing_behind)
{
    workstation();
    put_folder("out");
    assert_refused(run("hwprobectl --root m snapshot out/no/s"), 1, "No such file");
    assert_refused(run("hwprobectl --root nowhere snapshot out/s"), 1,
                   "cannot open the snapshot nowhere");
    assert_refused(run("hwprobectl --profile p.json snapshot out/s"), 2, "needs a machine");
    assert_refused(run("hwprobectl snapshot ''"), 2, "needs the name");
    assert_refused(run("ulimit -f 1; hwprobectl --root m snapshot out/s"), 1, "File too large");
    assert_refused(run("ulimit -f 1; hwprobectl --root m snapshot out"), 1, "File too large");
    put_program("bin/tar", "echo half >\"$2\"; echo 'No space left' >&2; exit 2");
    assert_refused(run("hwprobectl --root m snapshot out/s.tgz"), 1, "No space left");
    put_program("bin/tar", "kill -TERM $PPID; exit 2");
    ck_assert_int_eq(run("hwprobectl --root m snapshot out/s.tgz").status, 128 + SIGTERM);
    ck_assert_str_eq(must("ls -A out"), "");
}

static unsigned pick(unsigned *seed, size_t count)
{
    return (unsigned)rand_r(seed) % (unsigned)count; // NOLINT(cert-msc30-c,cert-msc50-cpp)
}

static void add_random_device(unsigned *seed, int number)
{
    static const char *const kinds[][4] = {
        { "10de:2684", "030000", "nvidia", "drm" },
        { "1002:150e", "038000", "amdgpu", "drm" },
        { "8086:e20b", "030000", "xe", "drm" },
        { "1022:17f0", "118000", "amdxdna", "accel" },
        { "1e60:2864", "0b4000", "hailo", "hailo_chardev" },
        { "1a03:2000", "030000", "ast", "drm" },
        { "10de:2342", "030200", "vfio-pci", "drm" },
        { "abcd:0001", "120000", "novel", "accel" },
    };
    const char *const *kind = kinds[pick(seed, ELEMENTS(kinds))];
    const char *card = machine_pci(format("0000:1%d:00.0", number), kind[0], kind[1],
                                   pick(seed, 4) ? kind[2] : NULL);

    if (streq(kind[3], "drm"))
        render_node(card, 130 + number);
    else
        machine_class_device(card, kind[3], format("accel%d", number),
                             format("accel/accel%d", number));
    put_in(card, "power/runtime_status", pick(seed, 3) ? "active" : "suspended");
    put_in(card, "hwmon/hwmon0/temp1_input", format("%u", 30000 + pick(seed, 80000)));
    put_in(card, "config",
           pick(seed, 6) ? "\x02\x10\x0e\x15"
                         : "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff");
    put_folder(format("m/sys/module/%s", kind[2]));
}

/* As captures and hand-made trees are: with files missing, empty, garbled or of the wrong type. */
static void damage(unsigned *seed)
{
    static const char *const ways[] = { "rm -rf \"$f\"", "rm -rf \"$f\"; mkdir \"$f\"",
                                        "rm -rf \"$f\"; touch \"$f\"",
                                        "rm -rf \"$f\"; printf 'x\\377 -1' >\"$f\"",
                                        "rm -rf \"$f\"; ln -s \"${f##*/}\" \"$f\"" };

    must("f=$(find m -mindepth 3 | sort | awk '{ a[NR] = $0 } END { print a[%u %% NR + 1] }'); %s",
         pick(seed, 100000), ways[pick(seed, ELEMENTS(ways))]);
}

/* HWPROBE_TEST_SEEDS=N tries more. A failure leaves the tree, with its seed in ./seed. */
TEST(random_trees_replay)
{
    unsigned seeds = (unsigned)strtoul(getenv("HWPROBE_TEST_SEEDS") ?: "25", NULL, 10);

    for (unsigned first = 0, seed; (seed = first) < seeds; first++) {
        must("rm -rf m s; echo %u >seed", seed);
        workstation();
        put("m/proc/cmdline", pick(&seed, 2) ? "quiet\n" : "quiet iommu=off\n");
        put_folder(pick(&seed, 2) ? "m/lib/firmware" : "m/lib/firmware/amdnpu");
        render_node(platform_device("npu", "rockchip,rk3588-rknpu", "RKNPU"), 129);
        for (int cpu = 0; cpu < 2; cpu++)
            put_in(format("m/sys/devices/system/cpu/cpu%d", cpu), "cpufreq/cpuinfo_max_freq",
                   format("%u", 1000000 + pick(&seed, 900000)));
        for (int i = (int)pick(&seed, 6); i > 0; i--)
            add_random_device(&seed, i);
        for (unsigned i = pick(&seed, 10); i > 0; i--)
            damage(&seed);
        must("hwprobectl --root m snapshot s");
        assert_replays("hwprobectl --root m", "s");
    }
}
