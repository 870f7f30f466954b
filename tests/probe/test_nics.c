/* RDMA and Slingshot cards in the profile, and the links between GPUs. */
#include "tests/support/bus.h"
#include "tests/support/machine.h"
#include "tests/support/nvml.h"

#define FUNCTION(bus_id) "m/sys/devices/pci0000:00/" bus_id
#define KFD "m/sys/class/kfd/kfd/topology/nodes/"

static const char *profile(void)
{
    return must("hwprobectl --root m profile");
}

TEST(each_kind_is_told_and_none_is_an_accelerator)
{
    machine_base();
    machine_pci("0000:09:00.0", "8086:1521", "020000", "igb");
    assert_jq(profile(), "[.nics, (.tags | index(\"rdma\"))]", "[null,null]");

    machine_rdma_card("0000:01:00.0", "a");
    put_in(machine_rdma_card("0000:02:00.0", "b"), "link_layer", "Ethernet");
    put_in(machine_rdma_card("0000:03:00.0", "c"), "../../node_type", "4: RNIC");
    put_in(machine_rdma_card("0000:04:00.0", "d"), "link_layer", "Unknown");
    machine_pci("0000:04:00.0", "1d0f:efa1", "020000", "efa");
    machine_class_device(machine_pci("0000:05:00.0", "17db:0501", "020000", NULL), "net", "hsn0",
                         NULL);
    put_in("m/sys/class/infiniband/rxe0/ports/1", "link_layer", "Ethernet");

    const char *json = profile();
    assert_jq(json, "[.nics[] | .name, .kind] | join(\" \")",
              "a infiniband b roce c iwarp d efa rxe0 roce hsn0 slingshot");
    assert_jq(json, ".nics[0] | [.id, .firmware, .for_jobs, .health, .ports]",
              "[\"pci-0000:01:00.0\",\"28.41.1000\",true,\"ok\",[{\"number\":1,\"state\":"
              "\"active\",\"rate_mbps\":400000}]]");
    assert_jq(json, "[.nics[4].id, .accelerators]", "[\"rdma-rxe0\",[]]");
    must("hwprobectl --root m check rdma");
    assert_contains(must("hwprobectl --root m"), "4 of 5 active");

    put("ignore.conf", "[Probe]\nIgnoreDevices = a 0000:02:00.0\n");
    assert_jq(must("hwprobectl --root m --config ignore.conf profile"), ".nics[0].name", "c");
}

TEST(the_nearest_nics_are_active_and_for_jobs)
{
    machine_base();
    machine_amd_card("0000:03:00.0");
    machine_rdma_card("0000:04:00.0", "mlx5_0");
    put_in(machine_rdma_card("0000:05:00.0", "mlx5_1"), "state", "2: INIT");
    machine_rdma_card("0000:06:00.0", "mlx5_2");
    machine_rdma_card("0000:06:00.1", "mlx5_3");
    put(FUNCTION("0000:06:00.1") "/vpd", "\x82 SN MT2412X01234 VA SMDL=SW_MNG");
    machine_rdma_card("0000:07:00.0", "far");
    must("mkdir m/sys/devices/pci0000:80 && mv " FUNCTION(
        "0000:07:00.0") " m/sys/devices/pci0000:80"
                        " && cd m/sys/class/infiniband && ln -sfn "
                        "../../devices/pci0000:80/*/infiniband/far far"
                        " && ln -sfn ../.. far/device");

    assert_jq(profile(), "[.accelerators[0].nearest_nics, [.nics[].for_jobs]]",
              "[[\"mlx5_0\"],[true,true,true,false,false]]");
    put_in(FUNCTION("0000:04:00.0"), "infiniband/mlx5_0/ports/1/state", "1: DOWN");
    assert_jq(profile(), ".accelerators[0].nearest_nics", "[\"far\"]");
}

TEST(a_snapshot_replays_nics_without_their_addresses)
{
    machine_base();

    const char *port = machine_rdma_card("0000:04:00.0", "mlx5_0");
    put_in(port, "gids/0", "fe80:0000:0000:0000:a088:c203:00d1:beef");
    put_in(port, "../../node_guid", "a088:c203:00d1:beef");
    machine_rdma_card("0000:06:00.0", "mlx5_1");
    put(FUNCTION("0000:06:00.0") "/vpd", "\x82 SN MT2412X01234 VA SMDL=SW_MNG");

    must(LIVE "hwprobectl snapshot copy");
    ck_assert_str_eq(jq(must("hwprobectl --root copy profile"), ".nics"), jq(profile(), ".nics"));
    ck_assert_str_eq(run("grep -rlE 'beef|MT2412' copy").out, "");
}

/* As under Hyper-V, each GPU is at location 0 of a domain of its own. */
static void put_instinct(int number, const int links[3])
{
    machine_class_device(
        machine_pci(format("000%d:00:00.0", number), "1002:740c", "038000", "amdgpu"), "drm",
        format("renderD%d", 127 + number), format("dri/renderD%d", 127 + number));
    put(format(KFD "%d/properties", number),
        format("simd_count 8\nlocation_id 0\ndomain %d\n", number));
    for (int other = 1; other <= 3; other++)
        put(format(KFD "%d/io_links/%d/properties", number, other),
            format("type 11\nnode_to %d\nmin_bandwidth %d\nmax_bandwidth %d\n", other,
                   links[other - 1] ? 50000 : 0, 50000 * links[other - 1]));
}

TEST(xgmi_links_are_counted_where_the_kernel_gives_bandwidths)
{
    machine_base();
    put_instinct(1, (int[]){ 0, 4, 0 });
    put_instinct(2, (int[]){ 4, 0, 1 });
    put_instinct(3, (int[]){ 0, 0, 0 });
    daemon_start("hwprobed --root m");

    const char *devices = property("Accelerators");
    assert_jq(devices, ".[0].peer_links", "{\"pci-0002:00:00.0\":4,\"pci-0003:00:00.0\":0}");
    assert_jq(devices, ".[2] | [(.peers | length), .peer_links]", "[2,null]");
    assert_contains(must("hwprobectl topology"), "0001:00:00.0  X     XGMI4 PHB ");

    put("saved.json", must("hwprobectl profile"));
    assert_jq(must("hwprobectl --profile saved.json --json topology"), ".[0].links",
              "[\"X\",\"PHB\",\"PHB\"]");
    put("bad.json", "{\"accelerators\": [{\"peer_links\": {\"a\": \"many\"}}]}");
    assert_refused(run("hwprobectl --profile bad.json topology"), 1, "accelerators[0].peer_links");
}

TEST(nvlinks_are_counted_to_each_gpu_or_to_the_switches)
{
    const char *gpus[2];

    machine_base();
    for (int i = 0; i < 2; i++) {
        const char *bus_id = format("0000:0%d:00.0", i + 1);

        machine_nvidia_card(bus_id, i);
        put_in(gpus[i] = nvml_gpu(i, bus_id), "island", "1");
        for (int link = 0; link < 4; link++) {
            put_in(gpus[i], format("nvlink%d", link), link < 3 ? "1" : "0");
            put_in(gpus[i], format("far_end%d", link), "0000:c0:00.0");
        }
    }
    assert_contains(must(LIVE WITH_NVML "hwprobectl --local topology"), "X     NV3 ");
    put_in(gpus[1], "far_end_type", "2");
    must("rm nvml/1/far_end?");
    assert_contains(must(LIVE WITH_NVML "hwprobectl --local topology"), "NV3   X ");

    put_in(gpus[0], "far_end0", "0000:02:00.0");
    put_in(gpus[0], "far_end1", "0000:02:00.0");
    must(LIVE WITH_NVML "hwprobectl snapshot copy");
    assert_jq(must("hwprobectl --root copy profile"), ".accelerators[0].peer_links[]", "2");
}
