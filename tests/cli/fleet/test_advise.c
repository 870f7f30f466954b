/* hwprobectl advise, and hwprobe_advise(). */
#include <sched.h>

#include "client/hwprobe.h"
#include "tests/support/bus.h"
#include "tests/support/machine.h"
#include "tests/support/nvml.h"

#define CGROUPS "m/sys/fs/cgroup"
#define KFD "m/sys/class/kfd/kfd/topology/nodes"
#define SNAPSHOT "hwprobectl --root m advise --json"

/* CPUs N and N + `cores` share a core, for N below `doubled`. */
static void put_cpus(int cores, int doubled)
{
    const char *records = "";

    machine_base();
    for (int cpu = 0; cpu < cores + doubled; cpu++) {
        int core = cpu % cores;

        records = format("%sprocessor\t: %d\nflags\t\t: fpu lm avx2\n\n", records, cpu);
        put_in(format("m/sys/devices/system/cpu/cpu%d/topology", cpu), "thread_siblings_list",
               core < doubled ? format("%d,%d", core, core + cores) : format("%d", core));
    }
    put("m/proc/cpuinfo", records);
    put_in("m/sys/devices/system/cpu", "online", format("0-%d", cores + doubled - 1));
}

/* Also keeps the limits of whoever runs the tests out of a LIVE machine. */
static void put_process(const char *affinity)
{
    put_in("m/proc/self", "status", format("Name:\tserver\nCpus_allowed_list:\t%s", affinity));
    put_in("m/proc/self", "cgroup", "0::/a.slice/b.service");
    put_in("m/proc/self", "mountinfo", "30 24 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 none rw");
    put_folder(CGROUPS "/a.slice/b.service");
}

static const char *live(const char *variables)
{
    return must("env -u CUDA_VISIBLE_DEVICES -u HIP_VISIBLE_DEVICES -u ROCR_VISIBLE_DEVICES "
                "-u GPU_DEVICE_ORDINAL -u CUDA_DEVICE_ORDER " LIVE WITH_NVML
                "%s hwprobectl --local advise --json",
                variables);
}

static const char *put_nvidia(int index, const char *uuid)
{
    const char *bus_id = format("0000:0%d:00.0", index + 1);
    const char *folder = machine_nvidia_card(bus_id, index);

    put_in(nvml_gpu(index, bus_id), "memory", "24000000000");
    must("echo 'GPU UUID: \t %s' >>m/proc/driver/nvidia/gpus/%s/information", uuid, bus_id);
    return folder;
}

static void put_two_nvidias(void)
{
    put_cpus(8, 0);
    put_process("0-7");
    for (int i = 0; i < 2; i++) {
        const char *folder = put_nvidia(i, i ? "GPU-abbb-2" : "GPU-aaaa-1");

        put_in(folder, "numa_node", format("%d", i));
        put_in(folder, "local_cpulist", i ? "4-7" : "0-3");
    }
}

TEST(a_quota_lowers_the_threads_of_the_caller_only)
{
    put_cpus(8, 0);
    put_process("0-7");
    put_in(CGROUPS "/a.slice/b.service", "cpu.max", "400000 100000");

    assert_jq(live(""), "[.device, .dtype, .threads]", "[\"cpu\",\"float32\",4]");
    assert_contains(jq(live(""), ".threads_why"), "400%");
    ck_assert_str_eq(must(LIVE "hwprobectl --local --machine advise threads"), "8");
    ck_assert_str_eq(must(LIVE "hwprobectl --local get n_logical"), "8");
}

TEST(the_least_quota_up_the_tree_counts_rounded_down)
{
    const char *cases[][3] = {
        { "max 100000", "250000 100000", "2" }, { "600000 100000", "150000 50000", "3" },
        { "20000 100000", "max 100000", "1" },  { "9900000 100000", "max 100000", "8" },
        { "rubbish", "100000 0", "8" },
    };

    put_cpus(8, 0);
    put_process("0-7");
    FOREACH (row, cases) {
        put_in(CGROUPS "/a.slice/b.service", "cpu.max", (*row)[0]);
        put_in(CGROUPS "/a.slice", "cpu.max", (*row)[1]);
        assert_jq(must(SNAPSHOT), ".threads", (*row)[2]);
    }
}

TEST(affinity_and_the_nearest_cpuset_choose_the_cpus)
{
    put_cpus(4, 4);
    put_process("1-7");
    assert_jq(must(SNAPSHOT), "[.threads, .cpus]", "[4,[1,2,3,4]]");
    put_in(CGROUPS, "cpuset.cpus.effective", "1,3-5");
    put_in(CGROUPS "/a.slice", "cpuset.cpus.effective", "0,2,6-7");
    assert_jq(must(SNAPSHOT), "[.threads, .cpus]", "[2,[2,7]]");
}

TEST(the_real_affinity_counts_but_not_for_another_machine)
{
    int cpu = sched_getcpu();
    cpu_set_t one;

    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    assert_jq(must("hwprobectl --local advise --json"), "[.threads, .cpus]",
              format("[1,[%d]]", cpu));

    put_cpus(8, 0);
    machine_amd_card("0000:03:00.0");
    must("hwprobectl --root m profile >p.json");
    setenv("ROCR_VISIBLE_DEVICES", "", true);
    assert_jq(must(SNAPSHOT), "[.device, .threads]", "[\"cuda:0\",8]");
    assert_jq(must("hwprobectl --profile p.json advise --json"), "[.device, .threads]",
              "[\"cuda:0\",8]");
}

TEST(memory_is_the_least_room_up_the_tree)
{
    put_cpus(2, 0);
    put_process("0-1");
    put_in(CGROUPS "/a.slice/b.service", "memory.max", "max");
    assert_jq(must(SNAPSHOT), ".memory_bytes", "12288000000");
    put_in(CGROUPS "/a.slice/b.service", "memory.max", "4000000000");
    assert_jq(must(SNAPSHOT), ".memory_bytes", "4000000000");
    put_in(CGROUPS "/a.slice", "memory.high", "8000000000");
    put_in(CGROUPS "/a.slice", "memory.stat", "anon_thp 7\nanon 5000000000\nfile 2000000000");
    assert_jq(must(SNAPSHOT), ".memory_bytes", "3000000000");

    machine_amd_card("0000:03:00.0");
    assert_jq(must(SNAPSHOT), "[.memory_bytes, .ram_bytes]", "[25753026560,3000000000]");
}

TEST(cgroup_v1_in_a_container_that_sees_only_its_own)
{
    put_cpus(8, 0);
    put("m/proc/self/cgroup", "5:cpu,cpuacct:/pods/a\\x2db/job\n4:memory:/pods/a\\x2db\n"
                              "3:cpuset:/\n1:name=systemd:/\n0::/\n");
    put("m/proc/self/mountinfo",
        "1 0 0:1 /pods/a\\134x2db /cg/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
        "2 0 0:2 /pods/a\\134x2db /cg/memory ro - cgroup cgroup rw,memory\n"
        "3 0 0:3 / /cg/cpuset ro - cgroup cgroup rw,cpuset\n");
    put_in("m/cg/cpu,cpuacct/job", "cpu.cfs_quota_us", "-1");
    put_in("m/cg/cpu,cpuacct/job", "cpu.cfs_period_us", "100000");
    put_in("m/cg/cpu,cpuacct", "cpu.cfs_quota_us", "300000");
    put_in("m/cg/cpu,cpuacct", "cpu.cfs_period_us", "100000");
    put_in("m/cg/cpuset", "cpuset.effective_cpus", "4-7");
    put_in("m/cg/memory", "memory.limit_in_bytes", "9223372036854771712");
    assert_jq(must(SNAPSHOT), "[.threads, .cpus, .memory_bytes]", "[3,[4,5,6,7],12288000000]");
    put_in("m/cg/memory", "memory.stat", "hierarchical_memory_limit 2000000000");
    assert_jq(must(SNAPSHOT), ".memory_bytes", "2000000000");
    put_in("m/cg/memory", "memory.limit_in_bytes", "1000000000");
    assert_jq(must(SNAPSHOT), ".memory_bytes", "1000000000");
}

TEST(efficiency_cores_are_left_out_unless_they_are_all_there_is)
{
    put_cpus(6, 2);
    put_in("m/sys/devices/cpu_core", "cpus", "0-1,6-7");
    put_in("m/sys/devices/cpu_atom", "cpus", "2-5");
    assert_jq(must(SNAPSHOT), "[.threads, .cpus]", "[2,[0,1]]");
    must("hwprobectl --root m profile >p.json");
    ck_assert_str_eq(must("hwprobectl --profile p.json advise threads"), "2");

    put_process("3-5");
    assert_jq(must(SNAPSHOT), "[.threads, .cpus]", "[3,[3,4,5]]");
}

TEST(a_phone_uses_its_middle_cores_and_not_its_npu)
{
    put("p.json", "{\"arch\": \"aarch64\", \"accelerator\": \"npu:qualcomm\", \"clusters\": ["
                  "{\"cpus\": [7]}, {\"cpus\": [4, 5, 6]}, {\"cpus\": [0, 1, 2, 3]}],"
                  "\"cpu_flags\": [\"bf16\"], \"cpu_flags_common\": []}");
    assert_jq(must("hwprobectl --profile p.json advise --json"),
              "[.device, .dtype, .cpus, .memory_bytes]", "[\"cpu\",\"float32\",[4,5,6,7],null]");
    assert_refused(run("hwprobectl --profile p.json advise memory_bytes"), 1, "unknown");
}

TEST(bfloat16_only_where_native)
{
    put_cpus(2, 0);
    put_process("0-1");
    must("sed -i 's/avx2/avx2 avx512_bf16/' m/proc/cpuinfo");
    assert_jq(live(""), ".dtype", "bfloat16");
    put_nvidia(0, "GPU-1");
    assert_jq(live(""), "[.device, .dtype]", "[\"cuda:0\",\"bfloat16\"]");
    put("nvml/0/major", "7");
    put("nvml/0/minor", "5");
    assert_jq(live(""), "[.device, .dtype]", "[\"cuda:0\",\"float16\"]");
}

TEST(cuda_visible_devices_hides_and_renumbers)
{
    const char *cases[][2] = {
        { "0,1", "cuda:0 pci-0000:01:00.0 0" },
        { "1,0", "cuda:0 pci-0000:02:00.0 4" },
        { "1,7,0", "cuda:0 pci-0000:02:00.0 4" },
        { "GPU-ab", "cuda:0 pci-0000:02:00.0 4" },
        { "", "cpu null 0" },
        { "-1,0", "cpu null 0" },
        { "GPU-a", "cpu null 0" },
        { "GPU-cccc", "cpu null 0" },
    };

    put_two_nvidias();
    FOREACH (row, cases)
        assert_jq(live(format("CUDA_VISIBLE_DEVICES=%s", (*row)[0])),
                  "\"\\(.device) \\(.device_id) \\(.cpus[0])\"", (*row)[1]);
    assert_jq(live("CUDA_VISIBLE_DEVICES="), ".device_why", "CUDA_VISIBLE_DEVICES= leaves no GPU");
}

TEST(the_roomiest_card_wins_and_of_equals_the_nearest)
{
    put_two_nvidias();
    put_process("5-6");
    assert_jq(live(""), "[.device, .cpus]", "[\"cuda:1\",[5,6]]");

    put_process("0-7");
    put("nvml/1/name", "NVIDIA L40");
    put("nvml/1/memory", "48000000000");
    put("nvml/1/cores", "18176");
    assert_jq(live("CUDA_DEVICE_ORDER=PCI_BUS_ID"), "[.device, .memory_bytes, .cpus]",
              "[\"cuda:1\",48000000000,[4,5,6,7]]");
    assert_jq(live(""), "[.device, .device_id]", "[\"cuda:0\",\"pci-0000:02:00.0\"]");
    assert_contains(jq(live(""), ".device_why"), "the index is sure only with env");
    assert_contains(jq(live("CUDA_VISIBLE_DEVICES=1,0"), ".device_why"), "and ask again");
    assert_jq(live(jq(live(""), ".env | join(\" \")")), "[.device, .device_id, .env]",
              "[\"cuda:0\",\"pci-0000:02:00.0\",[]]");
}

TEST(a_sleeping_card_is_not_asked_for_its_uuid)
{
    put_two_nvidias();
    put_in("m/sys/devices/pci0000:00/0000:01:00.0/power", "runtime_status", "suspended");
    put_in("m/sys/devices/pci0000:00/0000:02:00.0/power", "runtime_status", "suspended");
    assert_jq(live("CUDA_VISIBLE_DEVICES=GPU-abbb-2"), "[.device, .device_id, .threads]",
              "[\"cuda:0\",null,8]");
}

TEST(a_mig_instance_is_not_given_the_whole_cards_memory)
{
    put_two_nvidias();
    put("nvml/1/mig", "1");
    put("nvml/1/mig_instances", "2");
    assert_jq(live("CUDA_VISIBLE_DEVICES=MIG-1234"), "[.device, .device_id, .memory_bytes]",
              "[\"cuda:0\",\"pci-0000:02:00.0\",12000000000]");
}

TEST(rocm_counts_in_the_kernels_order_and_hip_within_rocr)
{
    const char *cases[][2] = {
        { "", "pci-0000:04:00.0" },
        { "ROCR_VISIBLE_DEVICES=1", "pci-0000:03:00.0" },
        { "ROCR_VISIBLE_DEVICES=GPU-00000000000000ff", "pci-0000:03:00.0" },
        { "CUDA_VISIBLE_DEVICES=1", "pci-0000:03:00.0" },
        { "GPU_DEVICE_ORDINAL=1", "pci-0000:04:00.0" },
        { "CUDA_VISIBLE_DEVICES=1 HIP_VISIBLE_DEVICES=0", "pci-0000:04:00.0" },
        { "ROCR_VISIBLE_DEVICES=1,0 HIP_VISIBLE_DEVICES=1", "pci-0000:04:00.0" },
        { "ROCR_VISIBLE_DEVICES=1 HIP_VISIBLE_DEVICES=1", "null" },
    };
    const char *node = "simd_count 192\nsimd_per_cu 2\ngfx_target_version 110000";

    put_cpus(2, 0);
    put_process("0-1");
    machine_amd_card("0000:03:00.0");

    const char *second = machine_pci("0000:04:00.0", "1002:744c", "030000", "amdgpu");
    put_in(second, "mem_info_vram_total", "25753026560");
    machine_class_device(second, "drm", "renderD129", "dri/renderD129");
    put_in(KFD "/1", "properties", format("%s\nlocation_id 1024\nunique_id 1", node));
    put_in(KFD "/2", "properties", format("%s\nlocation_id 768\nunique_id 255", node));
    FOREACH (row, cases)
        assert_jq(live((*row)[0]), ".device_id", (*row)[1]);

    assert_jq(live(""), ".env", "[]");
    must("sed -i s/110000/100306/ " KFD "/1/properties && sed -i s/110000/100301/ " KFD
         "/2/properties");
    assert_jq(live(""), "[.device, .device_id] + .env | join(\" \")",
              "cuda:0 pci-0000:03:00.0 HSA_OVERRIDE_GFX_VERSION=10.3.0 ROCR_VISIBLE_DEVICES=1 "
              "HIP_VISIBLE_DEVICES=0");
}

TEST(a_card_that_the_caller_cannot_open_is_explained)
{
    machine_base();
    machine_nvidia_card("0000:01:00.0", 200);
    daemon_start("hwprobed --root m");
    assert_contains(must("hwprobectl advise"), "was not passed into this container");
    ck_assert_str_eq(must("hwprobectl advise device"), "cpu");
    ck_assert_str_eq(must("hwprobectl advise device --machine"), "cuda:0");
}

TEST(a_profile_from_vllm_omni_is_enough)
{
    put("p.json", "{\"n_logical\": 12, \"n_physical\": 6, \"accelerator\": \"cuda_unified\","
                  "\"ram_total_bytes\": 8000, \"ram_available_bytes\": 6000,"
                  "\"gpu_mem_bytes\": 8000, \"supports_bf16\": true}");
    assert_jq(must("hwprobectl --profile p.json advise --json"),
              "[.device, .dtype, .threads, .memory_bytes]", "[\"cuda:0\",\"bfloat16\",6,6000]");
    ck_assert_str_eq(must("hwprobectl --profile p.json advise cpus"), "0-11");
    assert_refused(run("hwprobectl advise thread"), 2, "no key \"thread\"");
}

TEST(the_library_gives_the_same_advice)
{
    hwprobe_record *profile, *advice;
    hwprobe *probe;
    char *json;

    put_cpus(4, 4);
    machine_amd_card("0000:03:00.0");
    ck_assert_int_eq(hwprobe_new(&probe), 0);
    ck_assert_int_eq(hwprobe_use_root(probe, "m"), 0);
    ck_assert_int_eq(hwprobe_get_profile(probe, &profile), 0);
    ck_assert_int_eq(hwprobe_advise(probe, profile, &advice), 0);
    hwprobe_record_free(profile);
    hwprobe_free(probe);

    ck_assert_str_eq(hwprobe_record_string(advice, "api"), "rocm");
    ck_assert_uint_eq(hwprobe_record_count(advice, "cpus"), 4);
    ck_assert_int_eq(hwprobe_record_json(advice, &json), 0);
    ck_assert_str_eq(jq(keep(json), "."), jq(must(SNAPSHOT), "."));
    hwprobe_record_free(advice);
}
