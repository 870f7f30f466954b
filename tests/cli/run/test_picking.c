/* Which devices `run` and `env` pick. */
#include "tests/cli/run/cards.h"

static const char *picked(const char *arguments)
{
    return jq(must(CTL "env --json %s", arguments), ".HWPROBE_DEVICES");
}

static void link_cards(int a, int b)
{
    put(format(KFD_NODE "/io_links/%d/properties", a + 1, b),
        format("type 11\nnode_to %d\n", b + 1));
    put(format(KFD_NODE "/io_links/%d/properties", b + 1, a),
        format("type 11\nnode_to %d\n", a + 1));
}

TEST(most_free_memory_comes_first)
{
    machine_base();
    put_in(radeon(0, 10), "gpu_busy_percent", "0");
    put_in(radeon(1, 22), "gpu_busy_percent", "90");
    radeon(2, 16);
    ck_assert_str_eq(picked(""), CARD(2));
    ck_assert_str_eq(picked("--count 2"), CARD(2) "," CARD(3));
    ck_assert_str_eq(picked("rocm 'busy<10'"), CARD(1));
    assert_refused(run(CTL "env --count 2 'free>=20G'"), 125, "it has 16");
}

TEST(a_link_comes_before_a_numa_node_and_that_before_a_little_memory)
{
    machine_base();
    for (int card = 0; card < 4; card++)
        put_in(radeon(card, card ? 23 : 24), "numa_node", card % 2 ? "1" : "0");
    ck_assert_str_eq(picked("--count 2"), CARD(1) "," CARD(3));
    link_cards(1, 2);
    ck_assert_str_eq(picked("--count 2"), CARD(2) "," CARD(3));
    ck_assert_str_eq(picked(""), CARD(1));
}

TEST(no_link_makes_up_for_a_full_card)
{
    machine_base();
    radeon(0, 23);
    radeon(1, 2);
    radeon(2, 22);
    link_cards(0, 1);
    ck_assert_str_eq(picked("--count 2"), CARD(1) "," CARD(3));
}

#define GPU(id, vendor, api, gb, more)                                                             \
    "{\"id\":\"" id "\",\"kind\":\"gpu_discrete\",\"usable\":true,\"vendor\":\"" vendor "\","      \
    "\"apis\":[\"" api "\"],\"mem_bytes\":" #gb "000000000" more "}"

static const char *picked_from(const char *devices, const char *arguments)
{
    put("saved.json", format("{\"accelerators\":[%s]}", devices));
    return jq(must("hwprobectl --profile saved.json env --json %s", arguments), ".HWPROBE_DEVICES");
}

TEST(cards_of_one_vendor_stay_together)
{
    const char *devices = GPU("a", "amd", "rocm", 48, "") "," GPU(
        "b", "nvidia", "cuda", 24, "") "," GPU("c", "nvidia", "cuda", 20, "");

    ck_assert_str_eq(picked_from(devices, ""), "a");
    ck_assert_str_eq(picked_from(devices, "--count 2"), "b,c");
}

TEST(a_card_in_mig_mode_needs_an_instance)
{
    const char *pattern =
        GPU("a", "nvidia", "cuda", 80,
            ",\"mig_enabled\":true,\"mig_instances\":%d") "," GPU("b", "nvidia", "cuda", 8, "");

    ck_assert_str_eq(picked_from(format(pattern, 0), ""), "b");
    ck_assert_str_eq(picked_from(format(pattern, 1), ""), "a");
}

TEST(a_card_that_has_failed_gets_no_work)
{
    machine_base();

    const char *best = radeon(0, 24);
    radeon(1, 8);
    put_in(best, "ras/umc_err_count", "ue: 0\nce: 0");
    ck_assert_str_eq(picked("healthy"), CARD(1));
    put_in(best, "ras/umc_err_count", "ue: 1\nce: 0");
    ck_assert_str_eq(picked(""), CARD(2));
    assert_refused(run(CTL "run --count 2 -- true"), 125, CARD(1) " has failed");
}

TEST(an_unusable_card_is_passed_over_and_explained)
{
    nvidia_cards(2);
    must("rm m/dev/nvidia0");
    ck_assert_str_eq(picked(""), CARD(2));
    assert_refused(run(CTL "env --count 2"), 125, "/dev/nvidia0");
}

TEST(a_machine_without_accelerators_says_so)
{
    machine_base();
    assert_refused(run(CTL "run -- true"), 125, "there are no accelerators");
}

TEST(a_no_blames_the_card_that_should_have_the_api)
{
    machine_base();
    machine_class_device(machine_pci("0000:00:02.0", "8086:a780", "030000", "i915"), "drm",
                         "renderD140", "dri/renderD140");
    radeon(0, 24);
    machine_nvidia_card(slot_of(1), 0);
    must(CTL "run rocm -- true && " CTL "run cuda -- true");
    must("rm m/dev/dri/renderD128 m/dev/nvidia-uvm");
    assert_refused(run(CTL "run rocm -- true"), 125, "/dev/dri/renderD128 is not there");
    assert_refused(run(CTL "run cuda -- true"), 125, "CUDA needs /dev/nvidia-uvm");
    assert_contains(run(CTL "check 'has(rocm)'").err, "on " CARD(1));
}

#define APU(units)                                                                                 \
    "{\"id\":\"apu\",\"kind\":\"gpu_integrated\",\"usable\":true,\"vendor\":\"amd\",\"apis\":"     \
    "[\"rocm\"],\"mem_kind\":\"shared\",\"mem_bytes\":96000000000,\"target\":\"gfx1151\","         \
    "\"compute_units\":" #units "},"

TEST(a_small_integrated_gpu_comes_after_every_card_and_a_large_one_competes)
{
    const char *small =
        APU(2) GPU("a", "amd", "rocm", 8, "") "," GPU("b", "nvidia", "cuda", 12, "");

    ck_assert_str_eq(picked_from(small, "rocm"), "a");
    ck_assert_str_eq(picked_from(small, "--count 2"), "b,a");
    ck_assert_str_eq(picked_from(small, "--count 2 rocm"), "a,apu");
    ck_assert_str_eq(picked_from(APU(40) GPU("a", "amd", "rocm", 1, ""), "rocm"), "apu");
}

TEST(a_sleeping_card_comes_before_one_that_is_awake_and_does_not_say)
{
    machine_base();
    must("rm %s/mem_info_vram_used", radeon(0, 24));
    put_in(radeon(1, 24), "power/runtime_status", "suspended");
    ck_assert_str_eq(picked(""), CARD(2));
}

#define GEFORCE(id, capability, units, gb, more)                                                   \
    GPU(id, "nvidia", "cuda", gb,                                                                  \
        ",\"name\":\"" id "\",\"driver_version\":\"580.65\",\"target\":\"sm_" #capability          \
        "\",\"compute_units\":" #units more)

/* By `run` and by `advise` alike. */
static void assert_ranked_first(const char *devices, const char *id)
{
    ck_assert_str_eq(picked_from(devices, ""), id);
    ck_assert_str_eq(must("hwprobectl --profile saved.json advise device_id"), id);
}

TEST(health_comes_before_speed_and_speed_before_memory)
{
    assert_ranked_first(GEFORCE("3090", 86, 82, 25, "") "," GEFORCE("4090", 89, 128, 24, ""),
                        "4090");
    assert_ranked_first(GEFORCE("4090", 89, 128, 25,
                                ",\"health\":\"degraded\"") "," GEFORCE("3090", 86, 82, 24, ""),
                        "3090");
    assert_ranked_first(GEFORCE("8G", 89, 34, 8, "") "," GEFORCE("16G", 89, 34, 16, ""), "16G");
    assert_ranked_first(GEFORCE("P40", 61, 30, 24, "") "," GEFORCE("5070Ti", 120, 70, 16, ""),
                        "5070Ti");

    const char *advice = run("hwprobectl --profile saved.json --json advise --need 20G").out;
    assert_jq(advice, ".torch_wheel", "cu130");
    assert_contains(jq(advice, ".torch_wheel_why"), "it leaves out P40 with sm_61");
    assert_lacks(jq(advice, ".device_ids"), "P40");
}

TEST(more_direct_links_come_first_and_then_the_nearer_slot)
{
    const char *pattern =
        GPU("a", "amd", "rocm", 64, ",\"pci_path\":\"pci0000:00/0000:00:01.0/a\"%s") "," GPU(
            "b", "amd", "rocm", 64,
            ",\"pci_path\":\"pci0000:80/0000:80:01.0/b\"%s") "," GPU("c", "amd", "rocm", 64,
                                                                     ",\"pci_path\":\"pci0000:00/"
                                                                     "0000:00:02.0/c\"%s");

    ck_assert_str_eq(picked_from(format(pattern, "", "", ""), "--count 2"), "a,c");
    ck_assert_str_eq(
        picked_from(format(pattern, ",\"peers\":[\"b\",\"c\"],\"peer_links\":{\"b\":0,\"c\":1}",
                           ",\"peers\":[\"a\",\"c\"],\"peer_links\":{\"a\":0,\"c\":4}",
                           ",\"peers\":[\"a\",\"b\"],\"peer_links\":{\"a\":1,\"b\":4}"),
                    "--count 2"),
        "b,c");
}
