/* What the calling process may use of a machine that is fine. */
#include <grp.h>

#include "tests/probe/hardware.h"
#include "tests/support/bus.h"
#include "tests/support/spy.h"

#define VERDICT "map(" ROW(".usable, .apis, .reason_code") ")[]"

/* Any group will do that has a name, and that nobody is not in. */
static const struct group *some_group(void)
{
    const struct group *group = getgrnam("render") ?: getgrnam("video") ?: getgrgid(1);

    if (!group)
        skip("this machine has no ordinary group");
    return group;
}

/* The build folder may be closed to other users. */
static void amd_machine_for_others(gid_t gid)
{
    skip_unless_root();
    machine_base();
    machine_amd_card(SLOT);
    must("cp $BUILD/hwprobectl . && chgrp %u m/dev/kfd m/dev/dri/renderD128 && "
         "chmod 660 m/dev/kfd m/dev/dri/renderD128",
         gid);
    daemon_start("hwprobed --root m");
}

TEST(a_missing_group_is_named_with_its_number)
{
    const struct group *group = some_group();

    amd_machine_for_others(group->gr_gid);
    must(LIVE "hwprobectl check rocm");
    must(LIVE AS_NOBODY "./hwprobectl --machine check rocm");
    must(LIVE "setpriv --reuid 65534 --regid 65534 --groups %u ./hwprobectl check rocm",
         group->gr_gid);

    struct result denied = run(LIVE AS_NOBODY "./hwprobectl check rocm");
    assert_refused(denied, 255, format("group %s (gid %u)", group->gr_name, group->gr_gid));
    assert_contains(denied.err, "/dev/dri/renderD128");
    assert_contains(denied.err, format("--group-add %u", group->gr_gid));
    assert_jq(must(LIVE AS_NOBODY "./hwprobectl accelerators --json"), VERDICT,
              "false|-|permission_denied");
    assert_devices(must(LIVE AS_NOBODY "./hwprobectl profile"), ".usable", "true");
    must(LIVE AS_NOBODY "./hwprobectl --root m check rocm");
}

TEST(rocm_needs_both_nodes_and_vulkan_only_the_render_node)
{
    amd_machine_for_others(54321);
    must("chmod 666 m/dev/dri/renderD128");
    assert_jq(must(LIVE AS_NOBODY "./hwprobectl accelerators --json"), VERDICT,
              "true|drm|permission_denied");
    must(LIVE AS_NOBODY "./hwprobectl check drm");
    assert_refused(run(LIVE AS_NOBODY "./hwprobectl check rocm"), 255,
                   "/dev/kfd, which is for group 54321");
}

TEST(a_denial_does_not_keep_the_cause_of_another_trouble)
{
    amd_machine_for_others(54321);
    put("m/opt/rocm/lib/rocblas/library/TensileLibrary_lazy_gfx942.dat", "");
    call("Rescan");

    assert_jq(must(LIVE "hwprobectl accelerators --json"), ".[0].cause", "target_unsupported");
    assert_jq(must(LIVE AS_NOBODY "./hwprobectl accelerators --json"),
              ".[0] | [.reason_code, .cause]", "[\"permission_denied\",null]");
}

TEST(nobody_is_told_to_join_the_root_group)
{
    amd_machine_for_others(0);

    struct result denied = run(LIVE AS_NOBODY "./hwprobectl check rocm");
    assert_refused(denied, 255, "udev rule");
    assert_lacks(denied.err, "usermod");
}

static void nvidia_machine(void)
{
    machine_base();
    machine_nvidia_card(SLOT, 0);
    must("chmod 666 m/dev/nvidia*");
    daemon_start("hwprobed --root m");
}

static void assert_blocked(const char *accelerators)
{
    assert_jq(accelerators, VERDICT, "false|-|blocked_by_cgroup");
    assert_contains(accelerators, "Recreate the container");
    assert_lacks(accelerators, "usermod");
}

TEST(a_real_device_cgroup_is_told_from_a_missing_group)
{
    skip_unless_root();
    nvidia_machine();

    const char *group = format("/sys/fs/cgroup/devices%s/hwprobe-test-%d",
                               must("sed -n 's/^[0-9]*:devices://p' /proc/self/cgroup"), getpid());
    if (run("rm m/dev/nvidia0 && mknod -m 666 m/dev/nvidia0 c 1 7 && "
            "test -e $(dirname %s)/devices.deny && mkdir %s",
            group, group)
            .status)
        skip("it cannot make a node and a version 1 device cgroup here");

    struct result inside =
        run("echo 'c 1:7 rw' >%s/devices.deny && echo $$ >%s/cgroup.procs && " LIVE
            "hwprobectl accelerators --json",
            group, group);
    must("rmdir %s", group);
    assert_blocked(inside.out);
    must(LIVE "hwprobectl check cuda");
}

TEST(eperm_means_the_device_cgroup)
{
    nvidia_machine();
    assert_blocked(
        must("CGROUP_BLOCKS=/dev/nvidiactl " LIVE_WITH_KERNEL "hwprobectl accelerators --json"));
    assert_refused(run("CGROUP_BLOCKS=/dev/nvidiactl " LIVE_WITH_KERNEL "hwprobectl check cuda"),
                   255, "device cgroup blocks /dev/nvidiactl");
}

TEST(a_node_that_was_not_passed_in_is_told_from_both)
{
    skip_if_host_has("/dev/nvidia0");
    nvidia_machine();
    assert_jq(must("hwprobectl accelerators --json"), VERDICT, "false|-|node_missing");
    assert_refused(run("hwprobectl check cuda"), 255, "not passed into this container");
}

TEST(one_gpu_of_two_is_enough)
{
    skip_if_host_has("/dev/nvidia0");
    machine_base();
    machine_nvidia_card(SLOT, 0);
    machine_nvidia_card("0000:02:00.0", 1);
    must("cp -a m host && rm m/dev/nvidia0");
    daemon_start("hwprobed --root host");
    must(LIVE "hwprobectl check cuda");
    assert_refused(run(LIVE "hwprobectl check 'gpus>=2'"), 255, "/dev/nvidia0");
}

TEST(no_node_is_opened)
{
    nvidia_machine();
    spy_on("m/dev/nvidia0");
    spy_on("m/dev/nvidiactl");
    spy_on("m/dev/nvidia-uvm");
    must(LIVE "hwprobectl check cuda");
    ck_assert_int_eq(spy_opens(), 0);
}

static void four_cards(void)
{
    machine_base();
    for (int card = 0; card < 4; card++) {
        const char *render = format("renderD%d", 128 + card);

        machine_class_device(machine_nvidia_card(format("0000:0%d:00.0", card + 1), card), "drm",
                             render, format("dri/%s", render));
    }
    must("cp -a m host");
    daemon_start("hwprobed --root host");
}

TEST(a_variable_that_hides_every_gpu_is_no_yes)
{
    nvidia_machine();
    must("CUDA_VISIBLE_DEVICES=0 " LIVE "hwprobectl check cuda");
    must("CUDA_VISIBLE_DEVICES= " LIVE "hwprobectl --machine check cuda");
    assert_refused(run("CUDA_VISIBLE_DEVICES= " LIVE "hwprobectl check cuda"), 255,
                   "CUDA_VISIBLE_DEVICES= hides");
    assert_jq(must("CUDA_VISIBLE_DEVICES=-1 " LIVE "hwprobectl accelerators --json"), VERDICT,
              "false|-|hidden_by_variable");
}

TEST(a_variable_counts_the_cards_that_can_be_opened_and_only_once)
{
    skip_if_host_has("/dev/nvidia0");
    four_cards();
    must("rm m/dev/nvidia0");
    assert_jq(must("CUDA_VISIBLE_DEVICES=1 " LIVE "hwprobectl accelerators --json cuda"), ".[].id",
              "pci-0000:03:00.0");
    assert_row(must("CUDA_VISIBLE_DEVICES=1 " LIVE "hwprobectl advise --json"),
               ".device, .device_id", "cuda:0|pci-0000:03:00.0");
}

TEST(an_empty_hip_variable_hides_all_from_rocm_and_none_from_vulkan)
{
    machine_base();
    machine_amd_card(SLOT);
    must("HIP_VISIBLE_DEVICES=0 CUDA_VISIBLE_DEVICES= " LIVE "hwprobectl check rocm");
    must("HIP_VISIBLE_DEVICES= " LIVE "hwprobectl check drm");
    assert_refused(run("HIP_VISIBLE_DEVICES= CUDA_VISIBLE_DEVICES=0 " LIVE "hwprobectl check rocm"),
                   255, "HIP_VISIBLE_DEVICES= hides");
}

static void in_a_cgroup(void)
{
    machine_base();
    put("m/proc/self/cgroup", "0::/job\n");
    put("m/proc/self/mountinfo", "1 0 0:1 / /sys/limits rw - cgroup2 cgroup2 rw\n");
}

TEST(ram_and_cores_are_what_the_cgroup_allows)
{
    in_a_cgroup();
    must(LIVE "hwprobectl check 'ram>=16G' cores=2");
    put("m/sys/limits/job/memory.max", "4000000000\n");
    put("m/sys/limits/job/cpu.max", "150000 100000\n");
    must(LIVE "hwprobectl check 'ram>=4G' 'cores>=1' 'ram_total_bytes>=16G' n_physical=2");
    must(LIVE "hwprobectl --machine check 'ram>=16G' cores=2");
    assert_refused(run(LIVE "hwprobectl check 'ram>=8G'"), 255, "ram is 4");
    assert_refused(run(LIVE "hwprobectl check 'cores>=2'"), 255, "cgroup");

    must("rm m/sys/limits/job/*");
    put("m/sys/limits/job/cpuset.cpus.effective", "1\n");
    assert_row(must(LIVE "hwprobectl status --json"),
               ".allowed_cores, .allowed_ram_bytes, .n_physical", "1|-|2");
}

TEST(our_limits_are_no_share_of_a_replayed_machine)
{
    in_a_cgroup();
    put("m/sys/limits/job/memory.max", "4000000000\n");
    must("cp -a m other && echo 'MemTotal: 64000000 kB' >other/proc/meminfo");
    daemon_start("hwprobed --root other");
    must(LIVE "hwprobectl check 'ram>=60G'");
}

TEST(doctor_passes_a_container_with_one_card_of_four_but_not_with_none)
{
    skip_if_host_has("/dev/nvidia0");
    four_cards();
    must("rm -r m/dev/nvidia[013] m/dev/dri");

    const char *said = must(LIVE "hwprobectl doctor access");
    assert_contains(said, "(pci-0000:03:00.0) is usable");
    assert_contains(said, "(pci-0000:04:00.0) was not given");
    assert_contains(must("CUDA_VISIBLE_DEVICES= " LIVE "hwprobectl doctor access; true"), "hidden");
    must("rm m/dev/nvidia2");
    ck_assert_int_eq(run(LIVE "hwprobectl doctor access").status, 1);
}

TEST(a_uuid_hides_no_card_that_it_could_mean_and_every_other)
{
    machine_base();
    machine_nvidia_card(SLOT, 0);
    machine_amd_card("0000:02:00.0");
    must("CUDA_VISIBLE_DEVICES=MIG-1234 " LIVE "hwprobectl check cuda");
    must("CUDA_VISIBLE_DEVICES=GPU-1234 " LIVE "hwprobectl check cuda");
    assert_refused(run("CUDA_VISIBLE_DEVICES=GPU-1234 " LIVE "hwprobectl check rocm"), 255,
                   "hides");
}
