/* What Prometheus, NFD and Ansible are told of counters, of ports, and of what was not checked. */
#include "tests/health/with_nvml.h"

#define OF_CARD "{accelerator=\"pci-" NVIDIA "\""

static void put_counting_card(void)
{
    const char *gpu = begin();

    put_in(gpu, "uuid", "GPU-1234");
    put_in(gpu, "ecc0", "5000000000");
    put_in(gpu, "ecc1", "0");
    put_in(gpu, "replays", "3");
}

static void assert_counters(const char *metrics)
{
    assert_contains(metrics, "uuid=\"GPU-1234\",index=\"0\",bus_id=\"" NVIDIA "\"} 1\n");
    assert_contains(metrics, "_total counter\nhwprobe_accelerator_ecc_corrected_total" OF_CARD
                             "} 5000000000\n");
    assert_contains(metrics, "_ecc_uncorrected_total" OF_CARD "} 0\n");
    assert_contains(metrics, "_pcie_replays_total" OF_CARD "} 3\n");
    assert_lacks(metrics, "peer_link");
}

TEST(counters_and_the_last_xid_are_exported_with_and_without_the_daemon)
{
    put_counting_card();
    assert_counters(must(ASK " export prometheus"));
    assert_lacks(must(ASK " export prometheus"), "last_xid");

    kernel_says(XID(13));
    kernel_says(XID(79));
    kernel_says(XID(31));
    assert_contains(must(ASK " export prometheus"), "_last_xid" OF_CARD "} 31\n");

    for (int start = 0; start < 2; start++) {
        daemon_start(HERE "hwprobed --state-dir state");
        assert_counters(must("hwprobectl export prometheus"));
        assert_contains(must("hwprobectl export prometheus"), "_last_xid" OF_CARD "} 31\n");
        ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    }
    new_boot();
    daemon_start(HERE "hwprobed --state-dir state");
    assert_lacks(must("hwprobectl export prometheus"), "last_xid");
}

TEST(no_export_says_ok_where_health_says_unknown)
{
    one_nvidia_card();
    const char *metrics = must("hwprobectl --root m export prometheus");
    assert_contains(metrics,
                    "\nhwprobe_health{state=\"unknown\"} 0\nhwprobe_health{state=\"ok\"} 1\n");
    assert_contains(metrics, "\nhwprobe_config_errors 0\n");
    assert_contains(must("hwprobectl --root m export nfd"), "/healthy=true");

    must("hwprobectl --root m profile | jq '.unchecked = [\"no_answer\"] | .config_errors = [\"x\"]"
         "| .accelerators[0].silent = true' >p.json");
    ck_assert_int_eq(run("hwprobectl --profile p.json health").status, 3);
    metrics = must("hwprobectl --profile p.json export prometheus");
    assert_contains(metrics,
                    "\nhwprobe_health{state=\"unknown\"} 1\nhwprobe_health{state=\"ok\"} 0\n");
    assert_contains(metrics, "_accelerator_health" OF_CARD ",state=\"unknown\"} 1\n");
    assert_contains(metrics, "\nhwprobe_unchecked{check=\"no_answer\"} 1\n");
    assert_contains(metrics, "\nhwprobe_config_errors 1\n");
    assert_contains(must("hwprobectl --profile p.json export nfd"), "/health=unknown\n");
    assert_lacks(must("hwprobectl --profile p.json export nfd"), "/healthy");
    assert_jq(must("hwprobectl --profile p.json export ansible"), ".health", "unknown");
}

TEST(an_own_tag_named_healthy_hides_only_the_tag)
{
    one_nvidia_card();
    put("c.conf", "[Tags]\nhealthy = linux\n");
    must("hwprobectl --root m --config c.conf check healthy health=ok");
    kernel_says(XID(79));
    must("hwprobectl --root m --config c.conf check healthy health=failed");
    ck_assert_int_eq(run("hwprobectl --root m --config c.conf check health=ok").status, 1);

    const char *labels = must("hwprobectl --root m --config c.conf export nfd");
    assert_contains(labels, "/health=failed\n");
    assert_contains(labels, "/healthy=true");
}

TEST(nagios_counts_a_missing_card_as_failed)
{
    one_nvidia_card();
    machine_amd_card(AMD);
    daemon_start(SERVE);
    assert_contains(must("hwprobectl health"), "| ok=2 degraded=0 failed=0");
    machine_unplug(AMD);
    reboot_daemon();
    assert_contains(run("hwprobectl health").out, "| ok=1 degraded=0 failed=1");
}

TEST(followed_labels_expire_and_are_renewed_until_then)
{
    machine_base();
    daemon_start(SERVE);
    assert_lacks(must("hwprobectl export nfd"), "expiry");

    struct process *exporter = start("hwprobectl export nfd --follow --output labels");
    must("until [ -e labels ]; do sleep 0.05; done");
    finish(exporter, SIGTERM);
    must("left=$(($(date -d \"$(sed -n '1s/^# +expiry-time=\\(.*T.*Z\\)$/\\1/p' labels)\" +%%s) - "
         "$(stat -c %%Y labels))); [ $left -gt 240 ] && [ $left -lt 310 ]");

    start("hwprobectl export nfd --follow --interval 100ms --output often");
    must("until first=$(head -1 often); do sleep 0.05; done;"
         "while [ \"$(head -1 often)\" = \"$first\" ]; do sleep 0.05; done");
}

static void put_nics(void)
{
    must("jq -n '{nics: [[1, \"active\", 400, \"ok\", true], [2, \"active\", 200, \"ok\", true],"
         "[3, \"down\", 10, \"degraded\", true], [4, \"active\", 100, \"ok\", false]] | map({"
         "id: \"n\\(.[0])\", name: \"mlx5_\\(.[0])\", kind: \"infiniband\", health: .[3], "
         "for_jobs: .[4],"
         "ports: [{number: 1, state: .[1], rate_mbps: (.[2] * 1000)}]}), arch: \"x86_64\"}' "
         ">p.json");
}

TEST(network_cards_and_their_ports_are_exported)
{
    put_nics();
    const char *metrics = must("hwprobectl --profile p.json export prometheus");
    assert_contains(
        metrics,
        "_nic_info{nic=\"n4\",name=\"mlx5_4\",kind=\"infiniband\",for_jobs=\"false\"} 1\n");
    assert_contains(metrics, "_nic_health{nic=\"n3\",name=\"mlx5_3\",state=\"degraded\"} 1\n");
    assert_contains(metrics, "_port_active{nic=\"n1\",name=\"mlx5_1\",port=\"1\"} 1\n");
    assert_contains(metrics, "_port_active{nic=\"n3\",name=\"mlx5_3\",port=\"1\"} 0\n");
    assert_contains(metrics, "_second{nic=\"n1\",name=\"mlx5_1\",port=\"1\"} 50000000000\n");
    ck_assert_str_eq(must("hwprobectl --profile p.json export nfd | grep -o '/nic.*' | xargs"),
                     "/nics=2 /nic_gbps=200 /nic_kind=infiniband /nic_health=degraded");

    machine_base();
    assert_lacks(must("hwprobectl --root m export nfd"), "/nic");
}

TEST(a_port_that_defers_is_exported_as_active)
{
    put_nics();
    must("sed -i 's/\"active\"/\"active_defer\"/' p.json");
    assert_contains(must("hwprobectl --profile p.json export prometheus"),
                    "_port_active{nic=\"n1\",name=\"mlx5_1\",port=\"1\"} 1\n");
    assert_contains(must("hwprobectl --profile p.json export nfd"), "/nics=2\n");
}

TEST(promtool_accepts_those_series)
{
    skip_unless_asked("all");
    put_counting_card();
    put_nics();
    kernel_says(XID(13));
    must(ASK " export prometheus | promtool check metrics");
    must("hwprobectl --profile p.json export prometheus | promtool check metrics");
}
