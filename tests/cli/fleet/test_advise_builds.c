/* The build that is advised, the choice between unlike devices, and their replay. */
#include "runtimes/visible.h"
#include "tests/support/machine.h"

#define ADVISE "hwprobectl --root m advise --json"
#define BUILD "\"\\(.device) \\(.backend) \\(.torch_wheel) \\(.env | join(\" \"))\""
#define NVIDIA "{\"usable\": true, \"apis\": [\"cuda\"], \"kind\": \"gpu_discrete\", "

static const char *for_devices(const char *devices, const char *options)
{
    put("p.json", format("{\"arch\": \"x86_64\", \"ram_total_bytes\": 16000000000, "
                         "\"accelerators\": [%s]}",
                         devices));
    return must("hwprobectl --profile p.json advise --json %s", options);
}

static void put_vulkan(const char *library)
{
    put("m/usr/lib64/libvulkan.so.1", "");
    put(format("m/usr/lib64/%s", library), "");
    put(format("m/usr/share/vulkan/icd.d/%s.json", library),
        format("{\"ICD\": {\"library_path\": \"%s\"}}", library));
}

static void put_radeon(const char *version)
{
    machine_base();
    machine_amd_card("0000:03:00.0");
    must("sed -i s/110000/%s/ m/sys/class/kfd/kfd/topology/nodes/1/properties", version);
}

TEST(the_wheel_follows_the_driver_and_the_architecture)
{
    const char *cases[][3] = {
        { "sm_61", "580.95.05", "cu126 12.9" },  { "sm_89", "580.95.05", "cu130 13.0" },
        { "sm_89", "535.183.01", "cu126 12.2" }, { "sm_120", "570.86.10", "cu128 12.8" },
        { "sm_37", "470.256.02", "cu118 11.4" }, { "sm_35", "470.256.02", "cpu 11.4" },
        { "sm_130", "700.10", "cu132 13.2" },
    };

    FOREACH (row, cases) {
        const char *advice = for_devices(
            format(NVIDIA "\"target\": \"%s\", \"driver_version\": \"%s\"}", (*row)[0], (*row)[1]),
            "");

        assert_jq(advice, "\"\\(.torch_wheel) \\(.cuda_max)\"", (*row)[2]);
        ck_assert_int_eq(!!strstr(advice, "newer than"), streq((*row)[0], "sm_130"));
    }
}

TEST(a_card_that_nvml_did_not_describe_is_said_to_be_so)
{
    assert_jq(for_devices(NVIDIA "\"pci_id\": \"10de:2335\"}", ""), ".dtype", "bfloat16");
    assert_contains(jq(for_devices(NVIDIA "\"id\": \"a\"}", ""), ".dtype_why"), "hwprobe-worker");
}

TEST(a_small_nvidia_card_hides_no_large_radeon_and_the_need_changes_no_build)
{
    const char *pair = NVIDIA "\"id\": \"n\", \"mem_bytes\": %d000000000}, {\"id\": \"r\", "
                              "\"usable\": true, \"apis\": [\"rocm\"], \"mem_bytes\": 24000000000}";

    assert_jq(for_devices(format(pair, 16), ""), ".device_id + .backend", "ncuda");
    assert_jq(for_devices(format(pair, 16), "--need 20G"), ".backend", "cuda");
    assert_jq(for_devices(format(pair, 2), ""), ".device_id + .backend", "rrocm");
    assert_jq(for_devices(format(pair, 2), "--need 1G"), ".backend", "rocm");
}

TEST(a_partition_is_all_that_a_process_can_have)
{
    const char *card = NVIDIA "\"mem_bytes\": 80, \"partition_mem_bytes\": 10}";

    assert_jq(for_devices(card, ""), ".memory_bytes", "10");
    assert_jq(for_devices(card, "--need 1K"), ".fit", "offload");
}

TEST(the_variable_that_hides_a_device_is_named)
{
    cleanup(doc_freep) json_object *profile =
        json_tokener_parse("{'accelerators': [" NVIDIA "}, " NVIDIA "}]}");
    cleanup(visibles_clear) struct visibles all = { 0 };
    json_object *devices = doc_get(profile, "accelerators");

    setenv("CUDA_VISIBLE_DEVICES", "1", true);
    ck_assert_int_eq(visibles_list(NULL, profile, true, &all), 0);
    ck_assert_str_eq(visibles_hiding(&all, doc_at(devices, 0)), "CUDA_VISIBLE_DEVICES=1");
    ck_assert_ptr_null(visibles_hiding(&all, doc_at(devices, 1)));
}

TEST(an_override_only_where_rocm_needs_it_and_vulkan_where_none_helps)
{
    put_radeon("100301");
    put("m/opt/rocm/lib/rocblas/library/TensileLibrary_lazy_gfx1030.dat", "");
    put_vulkan("libvulkan_radeon.so");
    assert_jq(must(ADVISE), BUILD, "cuda:0 rocm rocm7.2 HSA_OVERRIDE_GFX_VERSION=10.3.0");
    must("sed -i s/100301/100300/ m/sys/class/kfd/kfd/topology/nodes/1/properties");
    assert_jq(must(ADVISE), BUILD, "cuda:0 rocm rocm7.2 ");
    must("sed -i s/100300/80003/ m/sys/class/kfd/kfd/topology/nodes/1/properties");
    assert_jq(must(ADVISE), BUILD, "cpu vulkan cpu ");
}

TEST(an_integrated_gpu_or_npu_needs_a_runtime_of_its_own)
{
    machine_base();
    machine_class_device(machine_pci("0000:00:02.0", "8086:64a0", "030000", "xe"), "drm",
                         "renderD128", "dri/renderD128");
    machine_class_device(machine_pci("0000:00:0b.0", "8086:643e", "120000", "intel_vpu"), "accel",
                         "accel0", "accel/accel0");
    put_vulkan("libvulkan_lvp.so");
    assert_jq(must(ADVISE), BUILD, "cpu cpu cpu ");
    assert_contains(must("hwprobectl --root m advise hint"), "Level Zero");
    put("m/usr/lib64/libze_loader.so.1", "");
    put("m/usr/lib64/libze_intel_npu.so.1", "");
    assert_jq(must(ADVISE), BUILD, "cpu openvino cpu GGML_OPENVINO_DEVICE=NPU");
    put_vulkan("libvulkan_intel.so");
    assert_jq(must(ADVISE), BUILD, "cpu vulkan cpu ");
    put("m/usr/lib64/libze_intel_gpu.so.1", "");
    assert_jq(must(ADVISE), BUILD, "xpu:0 sycl xpu ");
}

TEST(ram_counts_zfs_and_keeps_to_its_nodes_and_cgroup)
{
    const char *key = ".ram_bytes / 1024";

    machine_base();
    put("m/proc/spl/kstat/zfs/arcstats", "c_min   4   1024000\nsize   4   1000\n");
    put_in("m/sys/devices/system/node/node1", "cpulist", "");
    for (int node = 0; node < 2; node++)
        put_in(format("m/sys/devices/system/node/node%d", node), "meminfo",
               format("Node %d MemTotal: 8000000 kB\nNode %d MemFree: 5000000 kB", node, node));
    assert_jq(must(ADVISE), key, "12000000");
    put("m/proc/driver/nvidia/gpus/0000:01:00.0/numa_status", "Node:      1\n");
    assert_jq(must(ADVISE), key, "7000000");
    must("rm -r m/proc/driver");
    put("m/proc/spl/kstat/zfs/arcstats", "c_min   4   1024000\nsize   4   3072000\n");
    assert_jq(must(ADVISE), key, "12002000");
    put_in("m/sys/fs/cgroup", "cpuset.mems.effective", "0");
    assert_jq(must(ADVISE), key, "5001000");
    put_in("m/sys/fs/cgroup", "memory.max", "9000");
    put_in("m/sys/fs/cgroup", "memory.current", "8000");
    put_in("m/sys/fs/cgroup", "memory.stat", "file 8000\nactive_file 8000");
    assert_jq(must(ADVISE), ".ram_bytes", "9000");
    put_in("m/sys/fs/cgroup", "memory.stat", "file 8000\nunevictable 8000");
    assert_jq(must(ADVISE), ".ram_bytes", "1000");
}

TEST(cpus_are_those_of_all_threads_whatever_lxcfs_calls_them)
{
    machine_base();
    put_in("m/proc/self", "status", "Threads: 2\nCpus_allowed_list: 1");
    assert_jq(must(ADVISE), ".cpus", "[1]");
    put_in("m/proc/self/task/7", "status", "Cpus_allowed_list: 9");
    assert_jq(must(ADVISE), ".cpus", "[1,9]");
    must("sed -i '/^flags/a physical id\\t: 0\\ncore id\\t: 0' m/proc/cpuinfo");
    assert_jq(must(ADVISE), ".cpus", "[1]");
}

TEST(a_snapshot_replays_the_advice_and_names_nobody)
{
    put_radeon("100100");
    put_vulkan("libvulkan_radeon.so");
    put("m/home/alice/lvp.so", "");
    put("m/etc/vulkan/icd.d/own.json", "{\"ICD\": {\"library_path\": \"/home/alice/lvp.so\"}}");
    put_in("m/proc/self", "cgroup", "0::/alice");
    put_in("m/sys/fs/cgroup/alice", "memory.max", "4000000000");
    must("hwprobectl --root m snapshot s");
    ck_assert_str_eq(must("hwprobectl --root s advise --json"), must(ADVISE));
    assert_lacks(must("find s; grep -r '' s"), "alice");
}

TEST(the_install_script_runs_as_printed)
{
    put_radeon("100301");
    put_program("bin/uv", "#!/bin/sh\necho \"$@\"\n");
    put_program("bin/hwprobectl",
                format("#!/bin/sh\nexec %s --root m \"$@\"\n", must("command -v hwprobectl")));
    must("sed -n '/^```sh/,/^```$/{/^```/d;p}' $SOURCE/docs/runtimes.md >install.sh");
    ck_assert_str_eq(must("PATH=$PWD/bin:$PATH sh install.sh 20G; cat server.env"),
                     "pip install --torch-backend=rocm7.2 torch\nUse llama.cpp's rocm build.\n"
                     "HSA_OVERRIDE_GFX_VERSION=10.3.0");
    assert_refused(run("PATH=$PWD/bin:$PATH sh install.sh 90G"), 1, "nothing has room");
}
