/* Devices that are bound and still not well, and values that must not be taken as they stand. */
#include "tests/probe/hardware.h"

static void put_answer(const char *nvml)
{
    put("m/run/hwprobe/answers.json", format("{\"nvml\": [{\"bus_id\": \"" SLOT "\", %s}]}", nvml));
}

static void nvidia_machine(const char *device, const char *module)
{
    fresh_machine();
    put_in(machine_nvidia_card(SLOT, 0), "device", device);
    must("rm -f m/sys/module/nvidia/version");
    put("m/proc/driver/nvidia/version",
        format("NVRM version: NVIDIA UNIX %s  570.144  Release\n", module));
}

static void put_library(const char *folder, const char *name, const char *version)
{
    put(format("m%s/%s.so.%s", folder, name, version), "");
    must("ln -sf %s.so.%s m%s/%s.so.1", name, version, folder, name);
}

TEST(the_proprietary_module_is_blamed_only_from_blackwell_on)
{
    nvidia_machine("0x2b85", "x86_64 Kernel Module");
    assert_devices(probed(), ".usable, .cause", "false|wrong_flavour");
    put_answer("\"status\": 6");
    assert_devices(probed(), ".usable, .cause", "false|wrong_flavour");

    nvidia_machine("0x2b85", "Open Kernel Module for x86_64");
    assert_devices(probed(), ".usable, .cause", "true|-");
    nvidia_machine("0x2684", "x86_64 Kernel Module");
    assert_devices(probed(), ".usable, .cause", "true|-");
    put_answer("\"status\": 6");
    assert_devices(probed(), ".usable, .reason_code, .cause",
                   "false|not_responding|adapter_failed");
}

TEST(switches_need_fabric_manager_and_only_a_host_can_tell)
{
    nvidia_machine("0x2330", "x86_64 Kernel Module");
    put("m/proc/driver/nvidia-nvswitch/devices/0000:05:00.0/information", "");
    assert_devices(probed(), ".cause", "-");
    put_folder("m/run/systemd/system");
    assert_devices(probed(), ".cause", "fabric_manager_stopped");
    assert_contains(must("hwprobectl --root m status"), "nvidia-fabricmanager");
    put("m/sys/fs/cgroup/system.slice/nvidia-fabricmanager.service/cgroup.procs", "812\n");
    assert_devices(probed(), ".usable, .cause, .hint", "true|-|-");
}

TEST(a_newer_libcuda_is_right_while_the_rest_is_the_modules)
{
    static const char *const folders[] = { "/usr/lib64", "/run/opengl-driver/lib",
                                           "/home/kubernetes/bin/nvidia/lib64",
                                           "/run/nvidia/driver/usr/lib/x86_64-linux-gnu" };

    FOREACH (folder, folders) {
        nvidia_machine("0x20b2", "x86_64 Kernel Module");
        put_library(*folder, "libnvidia-ml", "570.144");
        put_library(*folder, "libcuda", "580.95.05");
        assert_devices(probed(), ".reason_code", "-");
        put_library(*folder, "libcuda", "535.183.01");
        assert_devices(probed(), ".reason_code", "version_mismatch");
        put_library(*folder, "libcuda", "580.95.05");
        put_library(*folder, "libnvidia-ml", "580.95.05");
        assert_devices(probed(), ".reason_code", "version_mismatch");
    }
}

TEST(a_driver_in_a_container_is_not_told_to_make_nodes)
{
    nvidia_machine("0x20b2", "x86_64 Kernel Module");
    must("mkdir -p m/run/nvidia/driver/dev && cp m/dev/nvidia* m/run/nvidia/driver/dev");
    assert_devices(probed(), ".usable, .cause", "true|-");
    must("rm m/dev/nvidia*");
    assert_devices(probed(), ".reason_code, .cause", "node_missing|driver_in_container");
    assert_lacks(reason_in(probed()), "nvidia-modprobe");
}

TEST(an_override_is_named_only_for_a_target_that_rocm_lacks)
{
    machine_base();
    machine_amd_card(SLOT);
    assert_devices(probed(), ".cause, .hint", "-|-");
    put("m/opt/rocm/lib/rocblas/library/TensileLibrary_lazy_gfx1100.dat", "");
    assert_devices(probed(), ".cause, .hint", "-|-");

    must("sed -i 's/version 110000/version 110002/' "
         "m/sys/class/kfd/kfd/topology/nodes/*/properties");
    assert_devices(probed(), ".usable, .cause", "true|target_unsupported");
    assert_contains(jq(probed(), ".accelerators[0].hint"), "HSA_OVERRIDE_GFX_VERSION=11.0.0");
    must(
        "sed -i 's/version 110002/version 80003/' m/sys/class/kfd/kfd/topology/nodes/*/properties");
    assert_devices(probed(), ".cause", "target_unsupported");
    assert_lacks(probed(), "HSA_OVERRIDE");
}

TEST(a_small_bar_troubles_only_an_arc)
{
    const char *lines = "0xf6000000 0xf6ffffff 0x40200\n0x0 0x0 0x0\n0x4000000000 %s 0x14220c\n0x0 "
                        "0x0 0x0\n0x0 0x0 0x0\n0x0 0x0 0x0";

    machine_base();
    const char *arc = machine_pci(SLOT, "8086:56a0", "030000", "i915");
    render_node(arc, 129);
    put_in(arc, "resource", must("printf '%s' 0x400fffffff", lines));
    put_in(machine_amd_card("0000:02:00.0"), "resource", must("printf '%s' 0x400fffffff", lines));
    assert_devices(probed(), ".usable, .cause", "true|small_bar\ntrue|-");
    put_in(arc, "resource", must("printf '%s' 0x43ffffffff", lines));
    assert_devices(probed(), ".cause", "-\n-");
}

static void put_speed(const char *folder, const char *speed, const char *width)
{
    put_in(folder, "max_link_speed", format("%s GT/s PCIe", speed));
    put_in(folder, "max_link_width", width);
}

/* Puts the card at SLOT below a root port, and returns that port's folder. */
static const char *put_behind_port(const char *card)
{
    const char *port = "m/sys/devices/pci0000:00/0000:00:01.0";

    must("mkdir -p %s && mv %s %s/ && ln -sfn ../../../devices/pci0000:00/0000:00:01.0/" SLOT
         " m/sys/bus/pci/devices/" SLOT,
         port, card, port);
    return port;
}

TEST(the_link_is_the_narrowest_on_the_way_to_the_root)
{
    machine_base();
    const char *card = machine_pci(SLOT, "10de:2684", "030000", NULL);
    put_speed(card, "16.0", "16");
    const char *port = put_behind_port(card);

    put_speed(port, "32.0", "16");
    assert_devices(probed(), ".pcie_gen, .pcie_width", "4|16");
    put_speed(port, "8.0", "4");
    assert_devices(probed(), ".pcie_gen, .pcie_width", "3|4");
}

static const char *zone_at(const char *type, const char *degrees)
{
    const char *zone = machine_zone(0, 0);

    put_in(zone, "type", type);
    put_in(zone, "temp", format("%s000", degrees));
    return zone;
}

static void add_trip(const char *zone, const char *type, const char *degrees, const char *cooler)
{
    put_in(zone, "trip_point_7_type", type);
    put_in(zone, "trip_point_7_temp", format("%s000", degrees));
    if (cooler) {
        put_in(zone, "cdev3_trip_point", "7");
        put_in(format("%s/cdev3", zone), "type", cooler);
    }
}

#define assert_heat(expected) assert_jq(probed(), ".thermal_state", expected)

TEST(a_trip_that_drives_a_fan_or_a_notice_is_no_limit)
{
    machine_base();
    const char *zone = zone_at("cpu-thermal", "62");

    add_trip(zone, "passive", "60", NULL);
    assert_heat("hot");
    add_trip(zone, "passive", "60", "pwm-fan");
    assert_heat("nominal");
    add_trip(zone, "passive", "60", "hot-surface-alert");
    assert_heat("nominal");
    add_trip(zone, "passive", "60", "devfreq-gpu");
    assert_heat("hot");
}

TEST(a_hot_trip_is_a_shutdown_under_acpi_and_a_notice_in_a_device_tree)
{
    machine_base();
    add_trip(zone_at("acpitz", "92"), "hot", "90", NULL);
    assert_heat("critical");
    zone_at("cpuss0-thermal", "92");
    assert_heat("hot");
    zone_at("soc", "92");
    put_folder("m/sys/firmware/devicetree/base");
    assert_heat("hot");
}

TEST(a_sensor_that_never_moves_is_none)
{
    machine_base();
    zone_at("PMIC-Die", "100");
    assert_lacks(probed(), "critical");
    zone_at("CPU-therm", "100");
    assert_heat("critical");
}

TEST(critical_lies_above_hot_however_close_the_limits_are)
{
    static const char *const shutdowns[] = { "70000", "80000", "81000", "85000", "86000" };

    machine_base();
    FOREACH (shutdown, shutdowns) {
        const char *zone = zone_at("acpitz", "40");

        put_in(zone, "trip_point_7_type", "critical");
        put_in(zone, "trip_point_7_temp", *shutdown);
        assert_jq(must("hwprobectl --root m --json sensors"),
                  format(".[0] | .hot_mc < .critical_mc and .critical_mc <= %s", *shutdown),
                  "true");
    }
}

TEST(cpus_that_lxcfs_has_renumbered_keep_their_flags)
{
    machine_base();
    put("m/sys/devices/system/cpu/online", "8,24\n");
    assert_row(probed(), ".n_logical, (.cpu_flags | index(\"avx2\") != null)", "2|true");
}

TEST(grace_is_no_jetson)
{
    machine_base();
    put("m/sys/devices/soc0/family", "Tegra\n");
    put("m/sys/devices/soc0/soc_id", "36\n");
    assert_jq(probed(), ".accelerators | length", "0");
    put("m/sys/devices/soc0/soc_id", "35\n");
    assert_devices(probed(), ".name", "NVIDIA Orin");
}

TEST(rocm_under_wsl_needs_its_library_and_a_radeon)
{
    wsl_machine();
    put("m/usr/lib/wsl/lib/libdxcore.so", "");
    assert_devices(probed(), ".apis", "dxg");
    put("m/opt/rocm/lib/librocdxg.so.1", "");
    assert_devices(probed(), ".vendor, .apis", "amd|rocm dxg");
    put("m/run/hwprobe/answers.json",
        "{\"windows\": [{\"name\": \"Arc\", \"class\": \"Display\", \"pci_id\": \"8086:56a0\"}]}");
    ck_assert_int_eq(run("hwprobectl --root m check rocm").status, 1);
}

TEST(chipsets_are_integrated_and_a_second_screen_is_no_gpu)
{
    machine_base();
    machine_pci("0000:01:00.0", "1002:5b60", "030000", NULL);
    machine_pci("0000:01:00.1", "1002:5b70", "038000", NULL);
    machine_pci("0000:02:00.0", "1002:791e", "030000", NULL);
    machine_pci("0000:03:00.0", "10de:0863", "030000", NULL);
    machine_pci("0000:04:00.0", "8086:2250", "0b4000", NULL);
    machine_pci("0000:05:00.0", "9999:4001", "038000", NULL);
    machine_pci("0000:06:00.0", "1f4b:0650", "040000", NULL);
    assert_devices(probed(), ".vendor, .kind",
                   "amd|gpu_discrete\namd|gpu_integrated\nnvidia|gpu_integrated\nintel|ai_"
                   "card\nmetax|gpu_discrete\naxera|ai_card");
}

TEST(an_unknown_co_processor_counts_only_with_a_node)
{
    machine_base();
    const char *card = machine_pci(SLOT, "1abc:0001", "0b4000", "theirs");

    assert_jq(probed(), ".accelerators | length", "0");
    machine_class_device(card, "accel", "accel0", "accel/accel0");
    assert_devices(probed(), ".kind, .usable", "ai_card|true");
}

TEST(a_radeon_has_the_name_that_libdrm_gives_its_revision)
{
    machine_base();
    const char *card = machine_amd_card(SLOT);

    must("rm -f %s/product_name", card);
    put_in(card, "device", "0x744c");
    put_in(card, "revision", "0xcc");
    put("m/usr/share/libdrm/amdgpu.ids",
        "1.0.0\n744C,\tC8,\tThe big one\n744C,\tCC,\tThe small one\n");
    assert_devices(probed(), ".name", "The small one");
    put_in(card, "revision", "0x01");
    assert_lacks(probed(), " one");
}
