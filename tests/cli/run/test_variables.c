/* The variables that `run` sets, and those that it obeys. */
#include "tests/cli/run/cards.h"
#include "tests/support/bus.h"

#define CUDA ".CUDA_VISIBLE_DEVICES"
#define ROCM ".ROCR_VISIBLE_DEVICES, .HIP_VISIBLE_DEVICES"

static const char *given(const char *inherited, const char *arguments)
{
    return must("%s " CTL "env --json %s", inherited, arguments);
}

static void intel_gpu(const char *slot, const char *ids, int minor)
{
    machine_class_device(machine_pci(slot, ids, "030000", "i915"), "drm",
                         format("renderD%d", minor), format("dri/renderD%d", minor));
}

TEST(run_sets_what_env_prints)
{
    nvidia_cards(2);
    radeon(2, 24);
    ck_assert_str_eq(must("env -i $BUILD/" CTL "run cuda -- /usr/bin/env"), must(CTL "env cuda"));
}

TEST(nvidia_cards_go_by_index_unless_a_card_before_them_may_not_be_counted)
{
    nvidia_cards(3);
    assert_row(given("", "id=" CARD(2)), CUDA ", .CUDA_DEVICE_ORDER", "1|PCI_BUS_ID");
    give_uuids(3);
    assert_row(given("", "--count 2 'index>0'"), CUDA, "1,2");

    put("ignore.conf", "[Probe]\nIgnoreDevices = 0000:02:00.0\n");
    assert_row(given("", "--config ignore.conf --count 2"), CUDA, "0,GPU-222");

    /* CUDA makes a missing node where it has the tool, which a container has not. */
    must("rm m/dev/nvidia1");
    assert_row(given("", "--count 2"), CUDA, "0,1");
    put("m/usr/bin/nvidia-modprobe", "");
    assert_row(given("", "--count 2"), CUDA, "0,GPU-222");
}

TEST(the_callers_variables_are_never_widened)
{
    nvidia_cards(4);
    give_uuids(4);
    assert_row(given("CUDA_VISIBLE_DEVICES=3,2", "--count 2"), CUDA, "3,2");
    assert_row(given("CUDA_VISIBLE_DEVICES=GPU-1", ""), CUDA, "1");
    assert_row(given("CUDA_VISIBLE_DEVICES=", "--machine"), CUDA, "0");
    assert_refused(run("CUDA_VISIBLE_DEVICES=3 " CTL "run --count 2 -- true"), 125,
                   "CUDA_VISIBLE_DEVICES=3 hides");
}

TEST(a_uuid_that_cannot_be_matched_is_passed_on)
{
    nvidia_cards(2);
    assert_row(given("CUDA_VISIBLE_DEVICES=GPU-abc", ""), CUDA, "GPU-abc");
}

TEST(indexes_count_only_what_a_container_was_given)
{
    skip_if_host_has("/dev/nvidia0");
    nvidia_cards(4);
    must("cp -a m host && rm m/dev/nvidia0 m/dev/nvidia2");
    daemon_start("hwprobed --root host");
    assert_row(must(LIVE "hwprobectl env --json id=" CARD(4)), CUDA, "1");
    assert_row(must("CUDA_VISIBLE_DEVICES=1 " LIVE "hwprobectl env --json"),
               CUDA ", .HWPROBE_DEVICES", "1|" CARD(4));
    assert_refused(run(LIVE "hwprobectl env --count 3"), 125, "not passed into this container");
}

TEST(indexes_count_a_card_that_the_configuration_leaves_out)
{
    nvidia_cards(2);
    radeon(2, 24);
    radeon(3, 24);
    put("ignore.conf", "[Probe]\nIgnoreDevices = 0000:01:00.0 0000:03:00.0\n");
    assert_row(given("CUDA_VISIBLE_DEVICES=1", "--config ignore.conf cuda"), CUDA, "1");
    assert_row(given("", "--config ignore.conf rocm"), ROCM, "1|0");
}

TEST(radeons_go_by_uuid_or_else_in_the_order_of_kfd)
{
    machine_base();
    radeon(0, 24);
    radeon(1, 20);
    kfd_node(1, 1, 0);
    kfd_node(2, 0, 0);
    assert_row(given("", ""), ROCM ", .DRI_PRIME", "1|0|pci-0000_01_00_0");
    kfd_node(2, 0, 255);
    assert_row(given("", "--count 2"), ROCM, "GPU-00000000000000ff,0|0,1");
}

TEST(partitions_that_share_a_uuid_go_by_index)
{
    machine_base();
    radeon(0, 20);
    radeon(1, 24);
    for (int node = 0; node < 4; node++)
        kfd_node(node + 1, node / 2, 100 + node / 2);
    assert_row(given("", "id=" CARD(2)), ROCM, "2|0");
    assert_row(given("", "--count 2 id=" CARD(2)), ROCM, "2,3|0,1");
    assert_row(given("ROCR_VISIBLE_DEVICES=1,3 HIP_VISIBLE_DEVICES=1", ""), ROCM, "3|0");
}

TEST(inherited_variables_that_would_count_again_are_replaced)
{
    machine_base();
    radeon(0, 24);
    radeon(1, 24);
    assert_row(given("CUDA_VISIBLE_DEVICES=1 GPU_DEVICE_ORDINAL=1", ""),
               ROCM "," CUDA ", .GPU_DEVICE_ORDINAL", "1|0|0|0");
    assert_row(given("", ""), CUDA ", .GPU_DEVICE_ORDINAL", "-|-");
}

TEST(the_other_vendors_gpus_are_hidden)
{
    nvidia_cards(1);
    assert_row(given("", "cuda"), ROCM ", .ZE_AFFINITY_MASK", "-|-|-");
    radeon(1, 24);
    intel_gpu("0000:00:02.0", "8086:a7a0", 140);
    assert_row(given("", "cuda"), CUDA "," ROCM ", .ZE_AFFINITY_MASK", "0||0|9999");
    assert_row(given("", "rocm"), CUDA "," ROCM ", .ZE_AFFINITY_MASK", "|0|0|9999");
    assert_row(given("", "intel"), CUDA "," ROCM ", .ZE_AFFINITY_MASK", "|||0");
}

TEST(level_zero_counts_cards_first_unless_told_otherwise)
{
    machine_base();
    intel_gpu("0000:00:02.0", "8086:a7a0", 128);
    intel_gpu("0000:03:00.0", "8086:56a0", 129);
    assert_row(given("ZE_AFFINITY_MASK=0.1", ""), ".HWPROBE_DEVICES, .ZE_AFFINITY_MASK",
               CARD(3) "|1.1");
    assert_row(given("ZE_AFFINITY_MASK=0 ZE_ENABLE_PCI_ID_DEVICE_ORDER=1", ""),
               ".HWPROBE_DEVICES, .ZE_AFFINITY_MASK", "pci-0000:00:02.0|0");
    given("ZE_AFFINITY_MASK=", "--count 2");
}

TEST(gaudi_goes_by_module)
{
    machine_base();
    for (int card = 0; card < 2; card++) {
        const char *folder = machine_pci(slot_of(card), "1da3:1020", "120000", "habanalabs");

        machine_class_device(folder, "accel", format("accel%d", card),
                             format("accel/accel%d", card));
        put_in(folder, "module_id", card ? "2" : "6");
    }
    assert_row(given("", "--count 2"), ".HABANA_VISIBLE_MODULES, .ZE_AFFINITY_MASK", "2,6|-");
    assert_row(given("HABANA_VISIBLE_MODULES=2,3", ""), ".HWPROBE_DEVICES", CARD(2));
}

TEST(ascend_counts_the_nodes_that_are_there)
{
    machine_base();
    for (int card = 0; card < 3; card++)
        machine_pci(slot_of(card), "19e5:d802", "120000", "devdrv_device_driver");
    must("cd m/dev && touch davinci1 davinci2 davinci_manager devmm_svm hisi_hdc");
    assert_row(given("", "--count 2"), ".ASCEND_RT_VISIBLE_DEVICES", "0,1");
    assert_row(given("ASCEND_RT_VISIBLE_DEVICES=1", ""), ".HWPROBE_DEVICES", CARD(3));
}

TEST(radeons_with_one_unique_id_go_by_index)
{
    machine_base();
    for (int card = 0; card < 3; card++) {
        radeon(card, 24);
        kfd_node(card + 1, card, card < 2 ? 1 : 2);
    }
    assert_row(given("", "--count 3"), ROCM, "0,1,GPU-0000000000000002|0,1,2");
    assert_row(given("ROCR_VISIBLE_DEVICES=1", ""), ROCM, "1|0");

    daemon_start("hwprobed --root m");
    ck_assert_str_eq(
        must("for file in run/devices/*; do . $file; echo $ROCR_VISIBLE_DEVICES; done"),
        "0\n1\nGPU-0000000000000002");
    assert_contains(must("busctl get-property org.hwprobe.Probe1 "
                         "/org/hwprobe/Probe1/devices/pci_2d0000_3a02_3a00_2e0 "
                         "org.hwprobe.Device1 Environment"),
                    "\"ROCR_VISIBLE_DEVICES=1\"");
}

TEST(an_inherited_oneapi_selector_is_heeded_and_replaced)
{
#define SYCL ".HWPROBE_DEVICES, .ZE_AFFINITY_MASK, .ONEAPI_DEVICE_SELECTOR"

    machine_base();
    for (int card = 0; card < 3; card++)
        intel_gpu(slot_of(card), "8086:56a0", 128 + card);
    assert_row(given("ONEAPI_DEVICE_SELECTOR=level_zero:2", ""), SYCL, CARD(3) "|2|level_zero:*");
    assert_row(given("ONEAPI_DEVICE_SELECTOR='*:gpu;!level_zero:0'", ""), SYCL,
               CARD(2) "|1|level_zero:*");
    assert_row(given("ZE_AFFINITY_MASK=1,2 ONEAPI_DEVICE_SELECTOR=level_zero:1", ""), SYCL,
               CARD(3) "|2|level_zero:*");
    assert_row(given("ONEAPI_DEVICE_SELECTOR=level_zero:gpu", ""), SYCL, CARD(1) "|0|-");
    assert_refused(run("ONEAPI_DEVICE_SELECTOR=opencl:cpu " CTL "env"), 125,
                   "ONEAPI_DEVICE_SELECTOR=opencl:cpu hides");
}

TEST(the_override_that_a_card_needs_is_set_unless_the_caller_has_one)
{
    machine_base();
    radeon(0, 24);
    assert_row(given("", ""), ".HSA_OVERRIDE_GFX_VERSION", "-");
    must("sed -i s/110000/100301/ " KFD_NODE "/properties", 1);
    assert_contains(must(CTL "advise env"), "HSA_OVERRIDE_GFX_VERSION=10.3.0");
    ck_assert_str_eq(must(CTL "run -- printenv HSA_OVERRIDE_GFX_VERSION"), "10.3.0");
    ck_assert_str_eq(
        must("HSA_OVERRIDE_GFX_VERSION=1 " CTL "run -- printenv HSA_OVERRIDE_GFX_VERSION"), "1");

    /* It would hit the other card too. */
    radeon(1, 24);
    assert_row(given("", "--count 2"), ".HSA_OVERRIDE_GFX_VERSION", "-");
}
