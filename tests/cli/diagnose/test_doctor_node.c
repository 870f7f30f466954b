/* `hwprobectl doctor` on how a server is set up: each fault, its twin, and where it is no fault. */
#include "tests/cli/diagnose/diagnose.h"
#include "tests/support/nvml.h"

#define FIRST "0000:03:00.0"
#define SECOND "0000:04:00.0"
#define NIC "0000:05:00.0"
#define PCI "m/sys/bus/pci/devices/"
#define SWITCH "m/sys/devices/pci0000:00/0000:00:01.0/0000:01:00.0"

static const char *ask(const char *check)
{
    return findings(format("hwprobectl --root m doctor %s", check));
}

/* With `warning` NULL, nothing warns. */
static void expect(const char *check, const char *warning)
{
    const char *warnings = jq(ask(check), "map(select(.result == \"warn\") | .message + .cure)");

    if (warning)
        assert_contains(warnings, warning);
    else
        ck_assert_str_eq(warnings, "[]");
}

static void name_gpu(const char *bus_id, int minor, const char *name)
{
    put(format("m/proc/driver/nvidia/gpus/%s/information", bus_id),
        format("Model: %s\nDevice Minor: %d\n", name, minor));
}

static void gpus(int count, const char *name)
{
    machine_base();
    for (int i = 0; i < count; i++) {
        machine_nvidia_card(i ? SECOND : FIRST, i);
        name_gpu(i ? SECOND : FIRST, i, name);
    }
}

/* Returns the folder of its port. */
static const char *nic(const char *bus_id, const char *name)
{
    const char *card = machine_pci(bus_id, "15b3:101b", "020700", "mlx5_core");
    const char *port = format("%s/ports/1", machine_class_device(card, "infiniband", name, NULL));

    put_in(port, "state", "4: ACTIVE");
    put_in(port, "rate", "200 Gb/sec (4X HDR)");
    put_in(port, "link_layer", "InfiniBand");
    put("m/dev/infiniband/uverbs0", "");
    return port;
}

static void make_guest(void)
{
    must("sed -i 's/fpu/fpu hypervisor/' m/proc/cpuinfo");
}

TEST(a_translating_iommu_matters_between_pcie_peers)
{
    gpus(1, "NVIDIA L40S");
    put_in(PCI FIRST, "iommu_group/type", "DMA-FQ");
    assert_results(ask("iommu"), "skip");

    const char *port = nic(NIC, "mlx5_0");
    expect("iommu", "reaches mlx5_0");
    put_in(port, "state", "1: DOWN");
    assert_results(ask("iommu"), "skip");

    gpus(2, "NVIDIA L40S");
    expect("iommu", "iommu=pt");
    put_in(PCI FIRST, "iommu_group/type", "identity");
    assert_results(ask("iommu"), "pass");
    must("rm " PCI FIRST "/iommu_group/type");
    assert_contains(ask("iommu"), "does not say");
}

TEST(a_translating_iommu_is_right_in_many_places)
{
    static const char *const changes[] = {
        "sed -i 's/fpu/fpu hypervisor/' m/proc/cpuinfo",
        "echo QEMU >m/sys/class/dmi/id/sys_vendor",
        "echo 10 >m/sys/class/dmi/id/chassis_type",
        "echo aarch64 >m/proc/sys/kernel/arch",
        "sed -i 's/L40S/GeForce RTX 4090/' m/proc/driver/nvidia/gpus/*/information",
        "sed -i 's/L40S/A100-SXM4-80GB/' m/proc/driver/nvidia/gpus/*/information",
        "ln -sfn ../../../bus/pci/drivers/vfio-pci m/sys/bus/pci/devices/0000:04:00.0/driver",
    };

    gpus(2, "NVIDIA L40S");
    put_in(PCI FIRST, "iommu_group/type", "DMA");
    put_folder("m/sys/class/dmi/id");
    put_folder("m/sys/bus/pci/drivers/vfio-pci");
    expect("iommu", "(DMA)");
    must("cp -a m kept");
    FOREACH (change, changes) {
        must("rm -r m && cp -a kept m && %s", *change);
        assert_results(ask("iommu"), "skip");
    }
}

/* ACS follows another capability. */
static void put_acs(const char *folder, int control)
{
    unsigned char config[4096] = { [0x100] = 0x01, 0, 0x81, 0x14, [0x148] = 0x0d, 0, 1, 0, 0x5f };

    config[0x14e] = (unsigned char)control;
    put_bytes(format("%s/config", folder), config, sizeof config);
}

/* Moves a device below a port, and returns that. */
static const char *plug(const char *bus_id, const char *port)
{
    put_acs(port, 0x01);
    must("d=m/sys/devices/pci0000:00/%s p=%s && ln -sr $p " PCI " && cp -r $d $p && rm -r $d && "
         "ln -sfnr $p/${d##*/} " PCI "${d##*/} && "
         "ln -sfnr m/sys/bus/pci/drivers/nvidia $p/${d##*/}/driver",
         bus_id, port);
    return port;
}

TEST(acs_counts_on_the_ports_between_peers)
{
    gpus(2, "NVIDIA L40S");
    assert_results(ask("acs"), "skip");

    const char *port = plug(FIRST, SWITCH "/0000:02:00.0");
    plug(SECOND, SWITCH "/0000:02:01.0");
    put_acs(SWITCH "/..", 0x1d);
    put_acs(SWITCH "/0000:02:02.0", 0x1d);
    assert_results(ask("acs"), "pass");
    put_acs(port, 0x5d);
    assert_results(ask("acs"), "pass");
    put_acs(port, 0x1d);
    assert_results(ask("acs"), "warn");
    expect("acs", "setpci -s 0000:02:00.0 ");

    put_acs(SWITCH "/0000:02:01.0", 0x05);
    expect("acs", "disable_acs_redir=0000:02:00.0;0000:02:01.0");
    put_acs(SWITCH "/0000:02:01.0", 0);

    put_in(port, "power/runtime_status", "suspended");
    assert_contains(ask("acs"), "not woken");
    put_in(port, "power/runtime_status", "active");
    put_folder("m/sys/bus/pci/drivers/vfio-pci/0000:09:00.0");
    assert_results(ask("acs"), "skip");
    must("rm -r m/sys/bus/pci/drivers/vfio-pci");
    make_guest();
    assert_results(ask("acs"), "skip");
}

TEST(acs_that_cannot_be_read_is_no_pass)
{
    gpus(2, "NVIDIA L40S");

    const char *port = plug(FIRST, SWITCH "/0000:02:00.0");
    plug(SECOND, SWITCH "/0000:02:01.0");
    must("truncate -s 64 %s/config", port);
    assert_results(ask("acs"), "skip");
    assert_contains(ask("acs"), "sudo hwprobectl doctor acs");

    /* A capability that names itself as the next. */
    put_bytes(format("%s/config", port), (char[4096]){ [0x100] = 1, 0, 1, 0x10 }, 4096);
    assert_results(ask("acs"), "pass");
}

TEST(gpudirect_takes_a_module_or_dma_buf)
{
    gpus(1, "NVIDIA H100 PCIe");
    put("m/proc/driver/nvidia/version",
        "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.90.07\n");
    assert_results(ask("gpudirect"), "skip");
    nic(NIC, "mlx5_0");
    expect("gpudirect", "needs the open kernel module");
    put("m/sys/module/nvidia_peermem/version", "550.90.07\n");
    assert_results(ask("gpudirect"), "pass");

    must("rm -r m/sys/module/nvidia_peermem");
    put("m/proc/driver/nvidia/version",
        "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  550.90.07\n");
    assert_results(ask("gpudirect"), "pass");
    put("m/proc/sys/kernel/osrelease", "5.4.0-200-generic\n");
    expect("gpudirect", "needs Linux 5.12");
    name_gpu(FIRST, 0, "NVIDIA GeForce RTX 4090");
    assert_results(ask("gpudirect"), "skip");
}

static void put_limits(const char *stack, const char *locked)
{
    put("m/proc/self/limits", format("Max stack size            %s     unlimited     bytes\n"
                                     "Max locked memory         %s     unlimited     bytes\n",
                                     stack, locked));
}

TEST(limits_matter_with_an_rdma_port)
{
    gpus(1, "NVIDIA L40S");
    put_limits("unlimited", "8388608");
    assert_results(ask("limits"), "pass");
    nic(NIC, "mlx5_0");
    expect("limits", "ulimit -s 8192");
    put_limits("8388608", "8388608");
    assert_results(ask("limits"), "warn");
    expect("limits", "only 8192 KiB");

    put("m/proc/self/status", "CapEff:\t0000000000004000\n");
    assert_results(ask("limits"), "pass");
    put("m/proc/self/uid_map", "         0       1000          1\n");
    expect("limits", "only 8192 KiB");
    put_limits("8388608", "68719476736");
    assert_results(ask("limits"), "pass");
    must("rm m/dev/infiniband/uverbs0");
    expect("limits", "--device /dev/infiniband");
}

TEST(the_callers_own_limit_is_the_one_that_counts)
{
    machine_base();
    nic(NIC, "mlx5_0");
    put("m/proc/self/status", "CapEff:\t0\n");
    assert_contains(findings("ulimit -Sl 16 && " LIVE "hwprobectl doctor limits"), "only 16 KiB");
}

TEST(shared_memory_is_that_of_the_last_mount)
{
    const char *small = "shm /dev/shm tmpfs rw,nosuid,size=65536k,inode64 0 0\n";

    machine_base();
    put("m/proc/self/mounts", small);
    assert_results(ask("limits"), "skip");
    gpus(1, "NVIDIA L40S");
    expect("limits", "only 64 MiB");
    put("m/proc/self/mounts", format("%stmpfs /dev/shm tmpfs rw 0 0\n", small));
    assert_results(ask("limits"), "pass");
}

TEST(nccl_ib_hca_is_read_as_nccl_reads_it)
{
    static const char *const cases[][2] = {
        { "mlx5" },
        { "=mlx5_1:1" },
        { "mlx5_1,mlx5_10" },
        { "^=mlx5_1" },
        { "mlx5_1", "also picks mlx5_10" },
        { "=mlx5", "no active port" },
        { "mlx5_10:2", "no active port" },
        { "^mlx5", "no active port" },
        { ",:", "no active port" },
    };

    machine_base();
    nic(NIC, "mlx5_1");
    nic(SECOND, "mlx5_10");
    FOREACH (row, cases) {
        setenv("NCCL_IB_HCA", (*row)[0], true);
        expect("limits", (*row)[1]);
    }
}

static const char *live_settings(void)
{
    put_program("bin/nvidia-smi", "[ ! -e modes ] || cat modes");
    return findings(LIVE WITH_NVML "hwprobectl doctor settings");
}

TEST(a_power_limit_counts_where_like_cards_differ)
{
    gpus(2, "NVIDIA L40S");
    put_in(nvml_gpu(0, FIRST), "power_limit", "300000");
    put_in(nvml_gpu(1, SECOND), "power_limit", "300000");
    assert_results(live_settings(), "pass");
    put_in("nvml/1", "power_limit", "450000");
    assert_contains(live_settings(), "nvidia-smi -i " FIRST " -pl 450");
    put_in(PCI FIRST, "subsystem_vendor", "0x1043");
    put_in(PCI SECOND, "subsystem_vendor", "0x1462");
    assert_results(live_settings(), "pass");
}

static const char *with_modes(const char *modes)
{
    put("modes", format("0000" FIRST ", %s\nrubbish\n", modes));
    return live_settings();
}

TEST(a_server_card_wants_ecc_and_persistence)
{
    gpus(1, "NVIDIA L40S");
    put_in(nvml_gpu(0, FIRST), "name", "NVIDIA L40S");
    assert_results(with_modes("Enabled, Enabled, Enabled"), "pass");
    assert_results(with_modes("[N/A], [N/A], [N/A]"), "pass");
    assert_contains(with_modes("Enabled, Disabled, Disabled"), "has ECC off, so");
    assert_contains(with_modes("Enabled, Enabled, Disabled"), "after a reboot");
    assert_contains(with_modes("Enabled, Disabled, Enabled"), "until it is reset");
    assert_contains(with_modes("Disabled, Enabled, Enabled"), "nvidia-persistenced");
    assert_results(ask("settings"), "pass");

    put_in("nvml/0", "name", "NVIDIA RTX A6000");
    assert_results(with_modes("Disabled, Disabled, Disabled"), "pass");
}

static void put_bar(const char *card, const char *end)
{
    put(format("%s/resource", card),
        format(
            "0xa0000000 0xa0ffffff 0x40200\n0x4000000000 %s 0x14220c\n0 0 0\n0 0 0\n0 0 0\n0 0 0\n",
            end));
}

TEST(a_small_bar_matters_to_peers_and_to_arc)
{
    gpus(2, "NVIDIA L40S");
    put_in(nvml_gpu(0, FIRST), "name", "NVIDIA L40S");
    put_in(nvml_gpu(1, SECOND), "name", "NVIDIA L40S");
    put_bar(PCI FIRST, "0x47ffffffff");
    assert_results(live_settings(), "pass");
    put_bar(PCI FIRST, "0x400fffffff");
    assert_contains(live_settings(), "BAR of only 256 MiB");
    put_in("nvml/0", "major", "7");
    assert_results(live_settings(), "pass");

    machine_unplug(SECOND);
    put_in(machine_amd_card(SECOND), "mem_info_vis_vram_total", "268435456");
    expect("settings", NULL);
    nic(NIC, "mlx5_0");
    expect("settings", "XTX (pci-" SECOND ") has a BAR");

    put_bar(machine_pci("0000:09:00.0", "8086:e20b", "030000", "xe"), "0x400fffffff");
    expect("settings", "it is slow");
}

TEST(numa_balancing_matters_to_instinct_and_powersave_to_some_drivers)
{
    const char *policy = "m/sys/devices/system/cpu/cpufreq/policy0";

    machine_base();
    put("m/proc/sys/kernel/numa_balancing", "1\n");
    put("m/sys/devices/system/node/online", "0-1\n");
    put("m/sys/devices/system/node/node0/cpulist", "0\n");
    put("m/sys/devices/system/node/node1/cpulist", "1\n");
    put_in(policy, "scaling_governor", "powersave");
    put_in(policy, "scaling_driver", "intel_pstate");

    const char *card = machine_amd_card(FIRST);
    expect("settings", NULL);
    put_in(card, "product_name", "AMD Instinct MI210");
    expect("settings", "kernel.numa_balancing=0");
    put("m/proc/sys/kernel/numa_balancing", "0\n");
    expect("settings", NULL);
    put_in(policy, "scaling_driver", "acpi-cpufreq");
    expect("settings", "-g performance");
    put("m/sys/class/dmi/id/chassis_type", "10\n");
    expect("settings", NULL);
}

TEST(a_nics_link_has_to_carry_its_port)
{
    machine_base();
    nic(NIC, "mlx5_0");
    put_in(PCI NIC, "current_link_speed", "16.0 GT/s PCIe");
    put_in(PCI NIC, "current_link_width", "16");
    expect("settings", NULL);
    put_in(PCI NIC, "current_link_width", "8");
    expect("settings", "port of 200 Gb/s, but its PCIe link (16 GT/s x8) carries under 128");

    /* The same card's link to the other socket. */
    nic(SECOND, "mlx5_1");
    put("m/sys/class/infiniband/mlx5_0/sys_image_guid", "0000:0000:0000:0001\n");
    put("m/sys/class/infiniband/mlx5_1/sys_image_guid", "0000:0000:0000:0001\n");
    expect("settings", NULL);
    put("m/sys/class/infiniband/mlx5_1/sys_image_guid", "0000:0000:0000:0002\n");
    expect("settings", "x8");
    make_guest();
    expect("settings", NULL);
}

TEST(advice_fails_nothing_and_a_snapshot_runs_no_program)
{
    gpus(2, "NVIDIA L40S");
    put_in(PCI FIRST, "iommu_group/type", "DMA");
    assert_jq(ask(""), "map(.check) | join(\" \")", "sleep iommu acs gpudirect limits settings");
    assert_contains(must("hwprobectl --root m doctor"), "1 warn, 0 fail");
}

TEST(a_snapshot_replays_the_advice_and_names_nobody)
{
    gpus(2, "NVIDIA L40S");
    nic(NIC, "mlx5_0");
    put_acs(plug(FIRST, SWITCH "/0000:02:00.0"), 0x1d);
    plug(SECOND, SWITCH "/0000:02:01.0");
    must("printf secret | dd of=" SWITCH "/0000:02:00.0/config bs=1 seek=260 conv=notrunc");
    put_in(PCI FIRST, "iommu_group/type", "DMA");
    put("m/proc/driver/nvidia/version",
        "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.90.07\n");
    put_limits("unlimited", "65536");
    put("m/proc/self/status", "Name:\tsecret\nCapEff:\t4000\n");
    put("m/proc/self/uid_map", "0 secret 1\n");
    put("m/proc/self/mounts",
        "a /home/secret nfs rw 0 0\ntmpfs /dev/shm tmpfs rw,size=65536k 0 0\n");
    put_in(PCI NIC, "current_link_speed", "8.0 GT/s PCIe");
    put_in(PCI NIC, "current_link_width", "8");
    put("m/sys/class/infiniband/mlx5_0/sys_image_guid", "secret\n");

    const char *advice = must("hwprobectl --root m doctor");
    assert_contains(advice, "7 warn");
    ck_assert_str_eq(must("hwprobectl --root m snapshot s && hwprobectl --root s doctor"), advice);
    ck_assert_str_eq(must("grep -ral secret s || true"), "");
}

TEST(no_shipped_snapshot_raises_an_alarm)
{
    assert_lacks(
        must("for s in $SOURCE/snapshots/*/; do hwprobectl --root $s doctor || exit; done"),
        "warn  ");
}
