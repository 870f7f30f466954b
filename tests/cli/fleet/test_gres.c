/* `export gres`, and what the real slurmd makes of it. */
#include "tests/cli/run/cards.h"

#define GRES "hwprobectl --profile p.json export gres"
#define H200                                                                                       \
    "\"kind\": \"gpu_discrete\", \"usable\": true, \"name\": \"NVIDIA H200\", \"apis\": "          \
    "[\"cuda\"]"

/* Two sockets of two cores, whose CPUs alternate. Minors are not in the order of the bus. */
static void put_server(void)
{
    put("p.json",
        "{\"n_logical\": 8, \"n_physical\": 4, \"n_packages\": 2, \"numa\": ["
        "{\"node\": 0, \"cpus\": [0, 2, 4, 6]}, {\"node\": 1, \"cpus\": [1, 3, 5, 7]},"
        "{\"node\": 2, \"cpus\": []}], \"accelerators\": ["
        "{\"id\": \"a\", " H200 ", \"nodes\": [\"/dev/nvidia1\", \"/dev/nvidiactl\"],"
        " \"numa_node\": 0, \"peers\": [\"c\"]},"
        "{\"id\": \"b\", " H200 ", \"nodes\": [\"/dev/nvidia3\"], \"mig_enabled\": true},"
        "{\"id\": \"c\", " H200 ", \"nodes\": [\"/dev/nvidia0\"], \"numa_node\": 1,"
        " \"peers\": [\"a\"]},"
        "{\"id\": \"d\", " H200 ", \"nodes\": [\"/dev/nvidia2\"]},"
        "{\"id\": \"e\", \"usable\": true, \"name\": \"910B\", \"nodes\": [\"/dev/davinci0\"]}]}");
}

TEST(a_server_gets_sockets_links_and_its_line_for_slurm_conf)
{
    put_server();
    ck_assert_str_eq(
        must(GRES " | grep -v 'type'"),
        "# b is left out: NVML did not describe its MIG instances.\n"
        "# In slurm.conf: GresTypes=gpu,ai_card\n"
        "# On this node's line there: "
        "Gres=gpu:nvidia_h200:3,gpu:not_for_jobs:1,ai_card:ai_card_910b:1\n"
        "Name=gpu Type=nvidia_h200 File=/dev/nvidia1 Cores=0-1 Links=-1,0,1,0 "
        "Flags=nvidia_gpu_env\n"
        "Name=gpu Type=not_for_jobs File=/dev/nvidia3 Links=0,-1,0,0 Flags=nvidia_gpu_env\n"
        "Name=gpu Type=nvidia_h200 File=/dev/nvidia0 Cores=2-3 Links=1,0,-1,0 "
        "Flags=nvidia_gpu_env\n"
        "Name=gpu Type=nvidia_h200 File=/dev/nvidia2 Links=0,0,0,-1 Flags=nvidia_gpu_env\n"
        "Name=ai_card Type=ai_card_910b File=/dev/davinci0");
}

TEST(cores_are_left_out_where_the_socket_is_not_known)
{
    const char *changes[] = { ".n_packages = 1", ".numa[1].cpus = [1, 3]", ".n_packages = 0",
                              ".numa[2].cpus = [8, 9, 10, 11]" };

    FOREACH (change, changes) {
        put_server();
        put("p.json", jq(must("cat p.json"), *change));
        assert_lacks(must(GRES), "Cores");
    }
}

static void put_desktop(void)
{
    machine_base();
    machine_amd_card("0000:03:00.0");
    machine_class_device(machine_pci("0000:00:02.0", "8086:a780", "030000", "i915"), "drm",
                         "renderD129", "dri/renderD129");
    machine_pci("0000:04:00.0", "10de:2684", "030000", NULL);
}

TEST(only_gpus_that_a_job_would_want_are_offered)
{
    put_desktop();
    ck_assert_str_eq(must("hwprobectl --root m export gres | grep -v '^#'"),
                     "Name=gpu Type=radeon_rx_7900_xtx File=/dev/dri/renderD128 Flags=amd_gpu_env");
    assert_contains(must("hwprobectl --root m export gres"),
                    "04:00.0 is left out: it is not usable");
    assert_contains(must("hwprobectl --root $SOURCE/snapshots/gb10 export gres"),
                    "Type=nvidia_gb10 File=/dev/nvidia0 Flags=nvidia_gpu_env");
    assert_contains(must("hwprobectl --root $SOURCE/snapshots/strix-halo export gres"),
                    "File=/dev/dri/renderD128 Flags=amd_gpu_env");
    assert_contains(must("hwprobectl --root $SOURCE/snapshots/arc-desktop export gres"),
                    "Flags=intel_gpu_env");
    ck_assert_str_eq(must("hwprobectl --root $SOURCE/snapshots/bare-xeon export gres"),
                     "# This machine has no device for Slurm.");
}

TEST(a_card_whose_cuda_is_not_ready_is_left_out_with_its_reason)
{
    machine_base();
    machine_nvidia_card("0000:01:00.0", 0);
    machine_class_device("m/sys/bus/pci/devices/0000:01:00.0", "drm", "renderD128",
                         "dri/renderD128");
    assert_contains(must("hwprobectl --root m export gres"), "/dev/nvidia0 Flags=nvidia_gpu_env");

    const char *nodes[] = { "/dev/nvidia0", "/dev/nvidia-uvm" };
    FOREACH (node, nodes) {
        must("mv m%s node", *node);

        const char *gres = must("hwprobectl --root m export gres");
        assert_contains(gres, format("left out: it is not ready to compute. CUDA needs %s", *node));
        assert_lacks(gres, "Name=");
        must("mv node m%s", *node);
    }
}

static void put_awkward_server(void)
{
    put_server();
    put("p.json", jq(must("cat p.json"), ".accelerators[0].name = \"x File=/a\\n#\\\\ 显\" | "
                                         ".accelerators[1].id = \"b\\nName=gpu\" | "
                                         ".accelerators[1].reason = \"r\\nName=gpu\" | "
                                         ".accelerators[3].nodes = [\"/dev/x[0-9]\"]"));
}

TEST(outside_text_adds_no_key_and_no_line)
{
    put_awkward_server();
    ck_assert_str_eq(must(GRES " | grep -v '^#\\|not_for' | cut -d' ' -f2,3"),
                     "Type=x_file_a File=/dev/nvidia1\nType=nvidia_h200 File=/dev/nvidia0\n"
                     "Type=ai_card_910b File=/dev/davinci0");
}

TEST(gres_does_not_follow_hotplug)
{
    assert_refused(run("hwprobectl export gres --follow"), 2, "kills the jobs");
}

/* All that slurmd says of ./gres.conf. It exits 0 after most errors. */
static const char *slurmd(void)
{
    put("slurm.conf",
        format("ClusterName=test\nSlurmctldHost=localhost\nAuthType=auth/none\nCredType=cred/none\n"
               "SlurmdParameters=config_overrides\nSelectType=select/cons_tres\n"
               "ProctrackType=proctrack/pgid\n%s\n"
               "NodeName=node NodeAddr=127.0.0.1 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 %s\n",
               must("grep -o 'GresTypes=.*' gres.conf"), must("grep -o 'Gres=.*' gres.conf")));
    /* It waits for each File, so it gets a /dev with stand-ins that have /dev/null's numbers. */
    put("inside.sh",
        "set -e\nmount -n -t tmpfs none /dev\nmkdir /dev/dri /dev/nvidia-caps\n"
        "for n in null $(grep ^Name gres.conf | grep -oP '/dev/\\K[^ ,]+' | sort -u); do\n"
        "mknod /dev/$n c 1 3; done\n"
        "SLURM_CONF=$PWD/slurm.conf PATH=$PATH:/usr/sbin slurmd -G -N node\n");
    return must("unshare -mn sh inside.sh 2>&1");
}

TEST(slurmd_finds_no_fault)
{
    skip_unless_asked("all");
    skip_unless_root();
    if (run("unshare -mn true").status != 0)
        skip("it needs namespaces of its own");
    put_server();
    must(GRES " --output gres.conf");

    const char *said = slurmd();
    assert_lacks(said, "error");
    assert_contains(said, "File=/dev/nvidia0 Cores=2-3");
    assert_contains(said, "Links=1,0,-1,0");
    assert_contains(said, "Name=ai_card Type=ai_card_910b Count=1");
    must("sed -i s/Links=-1,/Links=x,/ gres.conf");
    assert_contains(slurmd(), "error");

    put_awkward_server();
    must(GRES " --output gres.conf");
    assert_lacks(slurmd(), "error");
    put_desktop();
    must("hwprobectl --root m export gres --output gres.conf");
    assert_lacks(slurmd(), "error");
}

TEST(slurmd_counts_each_partition_and_mig_instance)
{
    const char *instance =
        "{\"id\": \"a/%d\", \"mem_bytes\": 21000000000, \"gpu_instance\": %d, \"nodes\": "
        "[\"/dev/nvidia0\","
        " \"/dev/nvidia-caps/nvidia-cap%d\", \"/dev/nvidia-caps/nvidia-cap%d\"]}";

    skip_unless_asked("all");
    skip_unless_root();
    if (run("unshare -mn true").status != 0)
        skip("it needs namespaces of its own");
    machine_base();
    partitioned_instinct();
    must("hwprobectl --root m export gres --output gres.conf");
    assert_lacks(slurmd(), "error");
    assert_contains(slurmd(), "Index=131 ID=7696487 File=/dev/dri/renderD131");

    put("p.json", format("{\"accelerators\": [{\"id\": \"a\", " H200
                         ", \"mig_enabled\": true, \"instances\": [%s, %s]}]}",
                         format(instance, 0, 1, 12, 13), format(instance, 1, 2, 21, 22)));
    must(GRES " --output gres.conf");
    assert_contains(must("cat gres.conf"), "Gres=gpu:nvidia_h200_20gb:2");
    assert_lacks(slurmd(), "error");
    assert_contains(
        slurmd(), "File=/dev/nvidia0,/dev/nvidia-caps/nvidia-cap21,/dev/nvidia-caps/nvidia-cap22");
}
