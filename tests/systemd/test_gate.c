/* The helpers behind the units, by themselves. tests/vm has them under systemd. */
#include "tests/health/health.h"

#define GATES "$BUILD/systemd/hwprobe-gates"
#define NODES "$SOURCE/systemd/hwprobe-nvidia-nodes"

TEST(without_a_manager_following_goes_on_and_catching_up_fails)
{
    struct process *follower = start(GATES " follow $PWD");

    await_line(follower, "will retry");
    ck_assert_int_eq(finish(follower, SIGTERM), 128 + SIGTERM);
    assert_refused(run(GATES " catch-up $PWD hwprobe-gate@gpu.service"), 1, "cannot reach systemd");
    assert_refused(run(GATES), 2, "Usage");
}

TEST(a_failed_card_loses_its_working_file_and_only_its_own_date_changes)
{
    one_nvidia_card();
    machine_amd_card(AMD);
    daemon_start(SERVE);
    ck_assert_str_eq(must("ls run/working | xargs"), "pci-" NVIDIA " pci-" AMD);
    must("cp -r run/changed before");

    kernel_says(XID(13));
    assert_rescanned("ok: program_error");
    must("diff -r run/changed before && diff -r run/working run/devices");

    kernel_says(XID(48));
    assert_rescanned("failed: memory_uncorrected program_error");
    ck_assert_str_eq(must("ls run/working"), "pci-" AMD);
    ck_assert(exists("run/devices/pci-" NVIDIA));
    must("cmp run/changed/pci-" AMD " before/pci-" AMD " && "
         "[ $(head -1 run/changed/pci-" NVIDIA ") -gt $(head -1 before/pci-" NVIDIA ") ]");
}

TEST(nodes_are_left_alone_without_nvidia_modprobe)
{
    assert_refused(run("PATH=$PWD/bin " NODES " 0000:01:00.0"), 0, "is not installed");
}

TEST(no_minor_is_guessed_for_a_gpu_that_the_driver_lacks)
{
    put_program("bin/nvidia-modprobe", "touch ran");
    assert_refused(run(NODES " ffff:ff:1f.7"), 1, "ffff:ff:1f.7/information");
    assert_refused(run(NODES), 2, "one PCI address");
    ck_assert(!exists("ran"));
}
