/* MIG instances and AMD's partitions. */
#include <signal.h>

#include "tests/cli/run/cards.h"
#include "tests/support/bus.h"
#include "tests/support/nvml.h"

#define MIG_CTL LIVE WITH_NVML "hwprobectl --config /dev/null "
#define UUID(n) "MIG-1234567" #n "-aaaa-bbbb-cccc-dddddddddddd"

static void put_instance(int index, int gpu_instance, int compute_instance, int size_gb,
                         int used_gb)
{
    const char *folder = format("nvml/0/instance%d", index);

    put_in(folder, "uuid", format("MIG-1234567%d-aaaa-bbbb-cccc-dddddddddddd", index));
    put_in(folder, "gpu_instance", format("%d", gpu_instance));
    put_in(folder, "compute_instance", format("%d", compute_instance));
    put_in(folder, "memory", format("%d000000000", size_gb));
    put_in(folder, "used", format("%d000000000", used_gb));
    put_in(folder, "compute", "");
}

/* Card 0 has one instance of 10 GB, and two that share 40 GB of which 2 are in use. Card 1 is
 * whole. */
static void mig_machine(void)
{
    nvidia_cards(2);
    give_uuids(2);
    put_in(nvml_gpu(0, slot_of(0)), "memory", "80000000000");
    nvml_gpu(1, slot_of(1));
    put("nvml/0/mig", "1");
    put("nvml/0/mig_instances", "3");
    put_instance(0, 9, 0, 10, 0);
    put_instance(1, 2, 0, 40, 2);
    put_instance(2, 2, 1, 40, 2);
}

static const char *given(const char *inherited, const char *arguments)
{
    return jq(must("%s " MIG_CTL "env --json %s", inherited, arguments),
              ".HWPROBE_DEVICES + \" \" + .CUDA_VISIBLE_DEVICES");
}

TEST(the_card_stays_one_accelerator_and_shared_memory_counts_once)
{
    mig_machine();
    assert_jq(must(MIG_CTL "--json accelerators"),
              "[length, (.[0].instances[1] | .id, .index, .mem_bytes, .uuid)]",
              "[2,\"" CARD(1) "/1\",1,40000000000,\"" UUID(1) "\"]");
    assert_jq(must(MIG_CTL "--json readings"), ".[0].mem_used_bytes", "2000000000");
}

TEST(a_selector_must_hold_of_one_instance_and_the_job_gets_that_one)
{
    mig_machine();
    ck_assert_str_eq(given("", "'free>=30G'"), CARD(1) "/1 " UUID(1));
    ck_assert_str_eq(given("", "'mem<20G'"), CARD(1) "/0 " UUID(0));
    ck_assert_str_eq(given("", "id=" CARD(1) "/2"), CARD(1) "/2 " UUID(2));
    ck_assert_str_eq(given("", "uuid=" UUID(2)), CARD(1) "/2 " UUID(2));
    ck_assert_str_eq(given("", "--count 2 uuid=GPU-000"),
                     CARD(1) "/1," CARD(1) "/0 " UUID(1) "," UUID(0));
    ck_assert_str_eq(given("", "'id!=" CARD(1) "'"), CARD(2) " GPU-111");
    ck_assert_str_eq(given("", "'uuid!=GPU-000'"), CARD(2) " GPU-111");
    must(MIG_CTL "check 'has(mem<20G free>=10G)'");
    ck_assert_int_eq(run(MIG_CTL "check 'has(mem<20G free>=30G)'").status, 1);
}

TEST(an_instance_that_a_scheduler_gave_is_never_widened)
{
    mig_machine();
    ck_assert_str_eq(given("CUDA_VISIBLE_DEVICES=" UUID(0), ""), CARD(1) "/0 " UUID(0));
    ck_assert_int_eq(run("CUDA_VISIBLE_DEVICES=" UUID(0) " " MIG_CTL "env 'mem>=20G'").status, 125);
    assert_refused(run("CUDA_VISIBLE_DEVICES=" UUID(0) " " MIG_CTL "check 'gpu_mem>=20G'"), 255,
                   "gpu_mem is 10.0 GB");
    assert_jq(must("CUDA_VISIBLE_DEVICES=" UUID(0) " " MIG_CTL "--json advise"),
              "[.device, .memory_bytes, .env]", "[\"cuda:0\",10000000000,[]]");
    assert_jq(must(MIG_CTL "--json advise --need 30G"),
              "[.device, .device_ids[], .env[0]] | join(\" \")",
              "cuda:0 " CARD(1) "/1 CUDA_VISIBLE_DEVICES=" UUID(1));
}

TEST(claims_of_memory_add_up_over_the_instances_that_share_it)
{
    mig_machine();
    must(MIG_CTL "snapshot tree");
    hold("hwprobectl --root tree run --mem 30G");
    assert_refused(run("hwprobectl --root tree run --mem 30G -- true"), 125, "free");
    must("hwprobectl --root tree run --mem 8G id=" CARD(1) "/2 -- true");
}

TEST(a_snapshot_keeps_the_instances_apart_and_not_their_uuids)
{
    mig_machine();
    must(MIG_CTL "snapshot tree");
    ck_assert_int_eq(run("grep -r aaaa-bbbb tree").status, 1);
    assert_jq(must("hwprobectl --root tree --json accelerators"),
              "[.[0].instances[].uuid] | unique | length", "3");
    assert_jq(must("hwprobectl --root tree --json accelerators"), ".[0].instances",
              jq(must("cat tree/profile.json"), ".accelerators[0].instances"));
}

TEST(partitions_are_claimed_singly_and_a_job_on_one_leaves_the_others_free)
{
    machine_base();
    put_in(partitioned_instinct(), "mem_info_vram_used", "40000000000");
    rocm_process(4242, "python", 1, 40);
    hold(CTL "run");
    ck_assert_str_eq(must(CTL "run --count 2 -- printenv HWPROBE_DEVICES ROCR_VISIBLE_DEVICES"),
                     CARD(1) "/2," CARD(1) "/3\n2,3");
    assert_refused(run(CTL "run --count 3 -- true"), 125, CARD(1) "/0 is in use by process 4242");
    assert_jq(must(CTL "--json ps"), "map(.devices[]) | sort | join(\" \")",
              CARD(1) "/0 " CARD(1) "/1");
}

TEST(a_claim_on_a_card_and_one_on_its_instance_are_in_each_others_way)
{
    machine_base();
    radeon(0, 24);
    struct process *holder = hold(CTL "run");

    must("rm -r m/sys m/dev");
    machine_base();
    partitioned_instinct();
    assert_refused(run(CTL "run -- true"), 125, "claimed");
    finish(holder, SIGTERM);

    hold(CTL "run id=" CARD(1) "/3");
    must("rm -r m/sys/class/kfd/kfd/topology/nodes/[234]");
    assert_refused(run(CTL "run -- true"), 125, "claimed");
}

TEST(a_process_that_may_open_one_partition_gets_that_one)
{
    skip_if_host_has("/dev/dri/renderD128");
    machine_base();
    partitioned_instinct();
    must("cp -a m host && cd m/dev/dri && rm renderD128 renderD129 renderD131");
    daemon_start("hwprobed --root host");
    assert_row(must(LIVE "hwprobectl env --json"), ".HWPROBE_DEVICES, .ROCR_VISIBLE_DEVICES",
               CARD(1) "/2|0");
}

TEST(slurm_gets_a_line_for_each_instance)
{
    mig_machine();
    ck_assert_str_eq(
        must(MIG_CTL "export gres | grep ^Name | cut -d ' ' -f 3"),
        "MultipleFiles=/dev/nvidia0,/dev/nvidia-caps/nvidia-cap84,/dev/nvidia-caps/nvidia-cap85\n"
        "MultipleFiles=/dev/nvidia0,/dev/nvidia-caps/nvidia-cap21,/dev/nvidia-caps/nvidia-cap22\n"
        "MultipleFiles=/dev/nvidia0,/dev/nvidia-caps/nvidia-cap21,/dev/nvidia-caps/nvidia-cap23\n"
        "File=/dev/nvidia1");
}

TEST(slurms_lines_are_in_rocms_order_and_a_card_that_is_left_out_keeps_its_number)
{
    machine_base();
    for (int card = 0; card < 4; card++) {
        radeon(card, 24);
        put_in(format("m/sys/bus/pci/devices/%s", slot_of(card)), "product_name", "R");
    }
    for (int card = 0; card < 4; card++)
        kfd_node(card + 1, 3 - card, 0);
    put("ignore.conf", "[Probe]\nIgnoreDevices = 0000:03:00.0 0000:01:00.0\n");
    ck_assert_str_eq(must(CTL "--config ignore.conf export gres | grep ^Name | cut -d ' ' -f 2,3"),
                     "Type=r File=/dev/dri/renderD131\nType=not_for_jobs "
                     "File=/dev/dri/renderD130\nType=r File=/dev/dri/renderD129");
}

TEST(cdi_offers_a_partitioned_card_and_each_partition)
{
    machine_base();
    partitioned_instinct();
    assert_jq(must(CTL "export cdi"),
              "[.devices[] | .name + \"=\" + (.containerEdits.deviceNodes | map(.path[-3:]) | "
              "join(\",\"))] | .[0,4,5]",
              CARD(1) "=128,kfd,129,130,131\n" CARD(1) "_3=131,kfd\nall=128,kfd,129,130,131");
}
