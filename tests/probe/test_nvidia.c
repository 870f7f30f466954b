/* NVML through its stand-in, and Jetsons. */
#include "tests/probe/hardware.h"
#include "tests/support/bus.h"
#include "tests/support/nvml.h"

#define FACTS ".name, .mem_bytes, .target, .compute_units"
#define RTX_4090 "NVIDIA GeForce RTX 4090|25757220864|sm_89|128"

static const char *live(void)
{
    return must(LIVE WITH_NVML "hwprobectl --local profile");
}

static const char *one_card(void)
{
    machine_base();
    nvml_gpu(0, SLOT);
    return machine_nvidia_card(SLOT, 0);
}

TEST(each_generation_has_its_multiprocessors_and_number_formats)
{
    static const char *const gpus[][4] = {
        { "3", "7", "2496", "13|3 7|false|false" },   { "6", "0", "3584", "56|6 0|true|false" },
        { "6", "1", "3584", "28|6 1|true|false" },    { "7", "5", "2560", "40|7 5|true|false" },
        { "8", "0", "6912", "108|8 0|true|true" },    { "9", "0", "16896", "132|9 0|true|true" },
        { "12", "0", "21760", "170|12 0|true|true" },
    };

    one_card();
    FOREACH (gpu, gpus) {
        put_in("nvml/0", "major", (*gpu)[0]);
        put_in("nvml/0", "minor", (*gpu)[1]);
        put_in("nvml/0", "cores", (*gpu)[2]);
        assert_row(live(), ".gpu_sm_count, .gpu_capability, .supports_fp16, .supports_bf16",
                   (*gpu)[3]);
    }
}

TEST(cards_are_joined_by_bus_id_and_the_largest_is_the_main_one)
{
    machine_base();
    machine_nvidia_card(SLOT, 1);
    machine_nvidia_card("0000:02:00.0", 0);
    put_in(nvml_gpu(0, "0000:02:00.0"), "memory", "51527024640");
    put_in("nvml/0", "name", "NVIDIA RTX 6000 Ada");
    nvml_gpu(1, SLOT);
    assert_devices(live(), ".mem_bytes, .nodes[0]",
                   "25757220864|/dev/nvidia1\n51527024640|/dev/nvidia0");
    assert_row(live(), ".gpu_name", "NVIDIA RTX 6000 Ada");
}

TEST(a_card_that_sleeps_at_boot_is_woken_once)
{
    put_in(one_card(), "power/runtime_status", "suspended");
    daemon_start(LIVE WITH_NVML "hwprobed");
    call("Rescan");
    assert_devices(must("hwprobectl profile"), FACTS ", .asleep", RTX_4090 "|true");
    ck_assert_int_eq(nvml_starts(), 1);
}

TEST(without_a_daemon_a_sleeping_card_is_woken_once_too)
{
    put_in(one_card(), "power/runtime_status", "suspended");
    put_folder("user");
    for (int i = 0; i < 2; i++)
        assert_devices(
            must("XDG_RUNTIME_DIR=$PWD/user " LIVE WITH_NVML "hwprobectl --local profile"), FACTS,
            RTX_4090);
    ck_assert_int_eq(nvml_starts(), 1);
}

TEST(a_gpu_that_only_nvml_sees_is_listed)
{
    skip_if_host_has("/dev/nvidiactl");
    machine_base();
    nvml_gpu(0, SLOT);
    assert_devices(live(), ".id", "");
    ck_assert_int_eq(nvml_starts(), 0);

    put_nodes("nvidiactl nvidia0 nvidia-uvm");
    assert_devices(live(), FACTS ", .apis, .source", RTX_4090 "|cuda|nvml");
    nvml_gpu(1, SLOT);
    assert_devices(live(), ".id", "nvml-1\npci-" SLOT);
}

TEST(under_wsl_nvml_names_the_virtual_adapter)
{
    wsl_machine();
    nvml_gpu(0, SLOT);
    assert_devices(live(), FACTS ", .apis, .nodes", RTX_4090 "|cuda dxg|/dev/dxg");
}

TEST(mig_is_reported_and_is_unusable_with_no_instance)
{
    one_card();
    must("rm nvml/0/cores");
    put_in("nvml/0", "mig", "1");
    put_in("nvml/0", "mig_instances", "3");
    assert_devices(live(), ".mig_enabled, .mig_instances, .compute_units, .hint", "true|3|-|-");
    put_in("nvml/0", "mig_instances", "0");
    assert_devices(live(), ".usable, .mig_instances, (.reason | test(\"mig -cgi\"))",
                   "false|0|true");
}

TEST(nvml_errors_become_verdicts)
{
    one_card();
    put_in("nvml/0", "status", "15");
    assert_devices(live(), ".usable, .reason_code", "false|not_responding");
    put_in("nvml/0", "status", "4");
    assert_devices(live(), ".usable, .reason_code", "true|-");
    put_in("nvml", "init", "18");
    assert_devices(live(), ".usable, .reason_code", "true|version_mismatch");
}

TEST(a_broken_library_costs_only_its_own_facts)
{
    static const char *const faults[] = { "hang", "crash", "rubbish" };

    one_card();
    machine_amd_card("0000:03:00.0");
    put("quick.conf", "[Probe]\nVendorTimeout=1s\n");
    FOREACH (fault, faults) {
        put_in("nvml", "init", *fault);
        assert_devices(must(LIVE WITH_NVML "hwprobectl --local --config quick.conf profile"),
                       ".usable, .name, .mem_bytes",
                       "true|NVIDIA GeForce RTX 4090|-\ntrue|Radeon RX 7900 XTX|25753026560");
    }
}

TEST(one_broken_card_does_not_cost_the_one_before_it)
{
    one_card();
    machine_nvidia_card("0000:02:00.0", 1);
    put_in(nvml_gpu(1, "0000:02:00.0"), "cores", "crash");
    assert_devices(live(), ".usable, .compute_units", "true|128\ntrue|-");

    put_in("nvml/1", "cores", "rubbish");
    put_in("nvml/1", "memory", "rubbish");
    assert_devices(live(), FACTS, RTX_4090 "\nNVIDIA GeForce RTX 4090|-|sm_89|-");
}

TEST(a_snapshot_and_a_config_can_each_forbid_the_library)
{
    one_card();
    put("off.conf", "[Probe]\nVendorTools=no\n");
    must(WITH_NVML "hwprobectl --root m profile");
    must(LIVE WITH_NVML "hwprobectl --local --config off.conf profile");
    ck_assert_int_eq(nvml_starts(), 0);
}

#define JETSON ".hardware_class, .gpu_name, .gpu_capability, .supports_bf16, .gpu_mem_bytes"

TEST(a_jetson_is_known_by_its_chip)
{
    static const char *const boards[][3] = {
        { "nvidia,jetson-nano nvidia,tegra210", "nvhost-ctrl-gpu", "NVIDIA Tegra X1|5 3|false" },
        { "nvidia,quill nvidia,tegra186", "nvhost-ctrl-gpu", "NVIDIA Tegra X2|6 2|false" },
        { "nvidia,p2972-0000 nvidia,tegra194", "nvgpu/igpu0/power", "NVIDIA Xavier|7 2|false" },
        { "nvidia,p3767-0005 nvidia,tegra234", "nvgpu/igpu0/ctrl", "NVIDIA Orin|8 7|true" },
    };

    FOREACH (board, boards) {
        fresh_machine();
        put_compatible("m/sys/firmware/devicetree/base", (*board)[0]);
        assert_devices(probed(), ".usable, .reason_code", "false|no_driver");
        put_nodes((*board)[1]);
        assert_row(probed(), JETSON, format("jetson|%s|16384000000", (*board)[2]));
        assert_devices(probed(), ".kind, .apis", "gpu_integrated|cuda");
    }
}

TEST(a_jetson_is_known_in_a_container_that_hides_the_device_tree)
{
    machine_base();
    put("m/sys/devices/soc0/family", "Tegra\n");
    put("m/sys/devices/soc0/soc_id", "25\n");
    assert_row(probed(), JETSON, "jetson|NVIDIA Xavier|7 2|false|16384000000");

    must("rm m/sys/devices/soc0/soc_id");
    put_in(platform_device("17000000.gpu", NULL, "gk20a"), "uevent",
           "OF_COMPATIBLE_0=nvidia,ga10b");
    assert_devices(probed(), ".name, .driver, .reason_code", "NVIDIA Orin|gk20a|node_missing");
}

TEST(thor_is_a_jetson_on_pci_and_grace_hopper_is_none)
{
    machine_base();
    put("m/sys/devices/soc0/family", "Tegra\n");
    const char *gpu = machine_nvidia_card(SLOT, 0);
    must("rm -r m/proc/driver");
    put_in(gpu, "device", "0x2b00");
    assert_row(probed(), JETSON ", (.accelerators | length)",
               "jetson|NVIDIA Thor|11 0|true|16384000000|1");

    put_in(gpu, "device", "0x2342");
    assert_row(probed(), ".hardware_class, (.accelerators | length)", "cuda_discrete|1");
}
