/* `hwprobectl diff` over many profiles, and against a golden one. */
#include "tests/support/harness.h"

/* Each node has its own UUIDs, minors and a little more or less of RAM. */
static void put_node(int number, const char *change)
{
    must(
        "jq -n --argjson n %d '{arch: \"x86_64\", cpu_flags: [\"avx2\", \"sse2\"],"
        "ram_total_bytes: (1e12 + $n * 1e8), ram_available_bytes: ($n * 1e9),"
        "numa: [{node: 0, cpus: [0], mem_bytes: (5e11 + $n * 1e9)}],"
        "accelerators: [range(1; 4) as $i | {id: \"pci-\\($i)\", bus_id: \"\\($i)\", name: "
        "\"H100\","
        "  pci_id: \"10de:2330\", uuid: \"GPU-\\($n)-\\($i)\", nodes: [\"/dev/nvidia\\($n + $i)\"],"
        "  usable: true, driver: \"nvidia\", driver_version: \"570.1\", pcie_width: 16,"
        "  peers: [\"pci-\\($i %% 3 + 1)\"]}],"
        "nics: [{id: \"pci-9\", name: \"mlx5_0\", pci_id: \"15b3:1021\", firmware: \"28.1\","
        "  ports: [{number: 1, state: \"active\"}]}]} | %s' >%d.json",
        number, change, number);
}

static void put_like_nodes(void)
{
    for (int number = 1; number <= 4; number++)
        put_node(number, ".");
}

static const char *odd_of(const char *change)
{
    put_node(5, change);

    struct result result = run("hwprobectl diff --json 5.json [1-4].json");
    ck_assert_int_eq(result.status, !streq(result.out, "[]"));
    return jq(result.out, "map(\"\\(.subject) \\(.key) \\(.usual) \\(.odd)\") | join(\"; \")");
}

#define ELSEWHERE ".accelerators |= map(.id += \"0\" | .bus_id += \"0\" | .peers[0] += \"0\")"

TEST(like_nodes_are_not_odd_for_what_identifies_them_or_is_unknown)
{
    put_like_nodes();
    ck_assert_str_eq(odd_of("."), "");
    ck_assert_str_eq(odd_of(ELSEWHERE), "");
    ck_assert_str_eq(odd_of("del(.accelerators[0].pcie_width) | .accelerators[1].asleep = true"),
                     "");
    ck_assert_str_eq(must("hwprobectl diff --like 1.json 5.json"), "");
    assert_contains(run("hwprobectl diff 1.json 5.json").out, "uuid");
}

TEST(the_odd_node_is_named_with_what_is_odd)
{
    put_like_nodes();
    assert_contains(odd_of(".ram_total_bytes = 98e10"), "{\"5.json\":980000000000}");
    ck_assert_str_eq(odd_of(".accelerators[1].pcie_width = 8"),
                     "pci-2 pcie_width 16 {\"5.json\":8}");
    ck_assert_str_eq(odd_of(ELSEWHERE " | .accelerators[1].pcie_width = 8"),
                     "pci-2 pcie_width 16 {\"5.json\":8}");
    ck_assert_str_eq(odd_of("del(.accelerators[1])"), "pci-2 accelerator H100 {\"5.json\":null}");
    ck_assert_str_eq(odd_of("del(.accelerators[1].driver)"),
                     "pci-2 driver nvidia {\"5.json\":null}");
    ck_assert_str_eq(odd_of(".nics += [{id: \"pci-8\", name: \"new\"}]"),
                     "pci-8 nic null {\"5.json\":\"new\"}");
    ck_assert_str_eq(odd_of(".nics[0] |= (.firmware = \"27\" | .ports[0].state = \"down\")"),
                     "pci-9 firmware 28.1 {\"5.json\":\"27\"}; "
                     "pci-9 ports.1.state active {\"5.json\":\"down\"}");
    assert_contains(run("hwprobectl diff 1.json 5.json").out, "+ pci-9 firmware: 27\n");
}

TEST(the_text_says_each_thing_once_and_a_broken_file_hides_nothing)
{
    put_like_nodes();
    put_node(5, ".accelerators[].driver_version = \"550.2\" | .cpu_flags = [\"sse2\"]");
    put("6.json", "");

    struct result result = run("hwprobectl diff ?.json");
    assert_refused(result, 2, "6.json");
    assert_contains(result.out, "\n    5.json: -avx2\n");
    assert_contains(result.out,
                    "pci-1 (and 2 more) driver_version: usually 570.1\n    5.json: 550.2");
    assert_lacks(result.out, "pci-2");
}

TEST(a_golden_profile_outvotes_the_rest)
{
    put_like_nodes();
    put_node(5, ".nics[0].firmware = \"29\"");
    assert_jq(run("hwprobectl diff --json --like 5.json 1.json 2.json").out, "map(.usual, .odd)",
              "[\"29\",{\"1.json\":\"28.1\",\"2.json\":\"28.1\"}]");

    struct result result = run("hwprobectl diff --like 5.json 1.json");
    ck_assert_int_eq(result.status, 1);
    ck_assert_str_eq(result.out, "- pci-9 firmware: 29\n+ pci-9 firmware: 28.1");
    ck_assert_str_eq(must("hwprobectl --profile 2.json diff --like 1.json"), "");
    assert_refused(run("hwprobectl diff --like absent.json 1.json"), 2, "absent.json");
}
