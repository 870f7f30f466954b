/* What runtimes ask for: UUIDs, indexes, links between cards, NUMA nodes and caches. */
#include "tests/probe/hardware.h"
#include "tests/support/nvml.h"

#define KFD "m/sys/class/kfd/kfd/topology/nodes/"
#define UUID "GPU-5d1e8a26-7b4f-4c09-a3e5-9f3c71d2e4b"

static void three_cards_two_of_them_bridged(void)
{
    machine_base();
    for (int i = 0; i < 3; i++) {
        const char *slot = format("0000:0%d:00.0", i + 1), *gpu = nvml_gpu(i, slot);

        machine_nvidia_card(slot, 2 - i);
        put_in(gpu, "uuid", format(UUID "%d", i));
        put_in(gpu, "nvlink0", i == 1 ? "0" : "1");
        put_in(gpu, "island", i == 1 ? "0" : "1");
    }
}

TEST(nvidia_cards_have_nvmls_uuids_indexes_and_links)
{
    three_cards_two_of_them_bridged();
    assert_devices(must(LIVE WITH_NVML "hwprobectl --local profile"), ".index, .uuid, .peers",
                   "0|" UUID "0|pci-0000:03:00.0\n1|" UUID "1|-\n2|" UUID "2|pci-0000:01:00.0");
}

static void kfd_node(int number, int bus, const char *more)
{
    put(format(KFD "%d/properties", number),
        format("simd_count 8\nsimd_per_cu 2\ngfx_target_version 90010\nlocation_id %d\n%s",
               bus << 8, more));
}

static void two_instincts(void)
{
    machine_base();
    put_nodes("kfd");
    render_node(machine_pci("0000:01:00.0", "1002:740c", "038000", "amdgpu"), 128);
    render_node(machine_pci("0000:02:00.0", "1002:740c", "038000", "amdgpu"), 129);
    put(KFD "0/properties", "simd_count 0\n");
    kfd_node(1, 2, "unique_id 18364758544493064720\n");
    kfd_node(2, 1, "unique_id 0\n");
    put(KFD "1/io_links/0/properties", "type 2\nnode_to 2\n");
}

TEST(amd_cards_are_counted_in_the_kernels_order_and_linked_only_by_xgmi)
{
    two_instincts();
    assert_devices(probed(), ".index, .uuid, .peers", "1|-|-\n0|GPU-fedcba9876543210|-");
    put(KFD "1/io_links/1/properties", "type 11\nnode_to 2\n");
    assert_devices(probed(), ".peers", "-\npci-0000:01:00.0");
}

TEST(a_snapshot_has_a_made_up_uuid_for_each_real_one)
{
    three_cards_two_of_them_bridged();
    must(LIVE WITH_NVML "hwprobectl --local snapshot s");
    ck_assert_int_eq(run("grep -r 9f3c71d2e4b s").status, 1);
    must("hwprobectl --root s profile | diff - s/profile.json >&2");
    assert_jq(must("cat s/profile.json"), "[.accelerators[].uuid | strings] | unique | length",
              "3");

    must("rm -r m s");
    two_instincts();
    must("hwprobectl --root m snapshot s");
    ck_assert_int_eq(run("grep -rE 'fedcba98|18364758' s").status, 1);
    assert_devices(must("hwprobectl --root s profile"), ".uuid", "-\nGPU-0000000000000002");
}

TEST(each_numa_node_has_its_cpus_and_memory)
{
    machine_base();
    assert_jq(probed(), ".numa", "[{\"node\":0,\"cpus\":[0,1],\"mem_bytes\":16384000000}]");

    put("m/sys/devices/system/node/node0/cpulist", "0-3\n");
    put("m/sys/devices/system/node/node0/meminfo", "\nNode 0 MemTotal:  1000 kB\n");
    put("m/sys/devices/system/node/node2/cpulist", "\n");
    assert_jq(probed(), ".numa",
              "[{\"node\":0,\"cpus\":[0,1],\"mem_bytes\":1024000},{\"node\":2,\"cpus\":[]}]");
}

TEST(caches_are_listed_where_the_kernel_gives_their_size)
{
    static const char *const caches[][4] = { { "1", "Data", "48K", "0" },
                                             { "2", "Unified", "", "0" },
                                             { "3", "Unified", "32768K", "0-1" } };

    machine_base();
    assert_jq(probed(), ".caches", "null");
    FOREACH (cache, caches) {
        const char *folder = format("m/sys/devices/system/cpu/cpu0/cache/index%td", cache - caches);

        put_in(folder, "level", (*cache)[0]);
        put_in(folder, "type", (*cache)[1]);
        put_in(folder, "size", (*cache)[2]);
        put_in(folder, "shared_cpu_list", (*cache)[3]);
    }
    assert_jq(probed(), ".caches[] | " ROW(".[]"), "0|1|data|49152|1\n0|3|unified|33554432|2");
}

TEST(newer_generations_add_number_formats_and_fp8_is_a_tag)
{
    static const char *const gpus[][3] = {
        { "6", "0", "fp32 fp16|false" },
        { "7", "5", "fp32 fp16 int8|false" },
        { "8", "6", "fp32 fp16 bf16 tf32 int8|false" },
        { "8", "9", "fp32 fp16 bf16 fp8 tf32 int8|true" },
        { "12", "0", "fp32 fp16 bf16 fp8 tf32 int8 fp4|true" },
    };

    machine_base();
    machine_nvidia_card(SLOT, 0);
    nvml_gpu(0, SLOT);
    FOREACH (gpu, gpus) {
        put("nvml/0/major", (*gpu)[0]);
        put("nvml/0/minor", (*gpu)[1]);
        assert_row(must(LIVE WITH_NVML "hwprobectl --local profile"),
                   ".accelerators[0].dtypes, any(.tags[]; . == \"dtype_fp8\")", (*gpu)[2]);
    }
}

TEST(what_makes_a_node_odd_is_in_its_profile)
{
    machine_base();
    put("m/sys/class/dmi/id/bios_version", "2.4.1\n");
    put_folder("m/sys/devices/system/edac/mc/mc0/dimm0");
    put_folder("m/sys/devices/system/edac/mc/mc0/dimm2");
    put_folder("m/sys/devices/system/edac/mc/mc1/dimm0");
    put_in(machine_amd_card("0000:03:00.0"), "vbios_version", "113-D7020100-102");
    machine_nvidia_card("0000:01:00.0", 0);
    put("m/proc/driver/nvidia/gpus/0000:01:00.0/information", "Video BIOS: \t 96.00.74.00.01\n");
    put_in(nvml_gpu(0, "0000:01:00.0"), "power_limit", "350000");

    const char *json = must(LIVE WITH_NVML "hwprobectl --local profile");
    assert_jq(json, "[.n_dimms, .bios_version, .kernel_version]", "[3,\"2.4.1\",\"6.12.0\"]");
    assert_devices(json, ".firmware, .power_cap_mw", "96.00.74.00.01|350000\n113-D7020100-102|-");
}
