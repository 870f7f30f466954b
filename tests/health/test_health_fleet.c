/* Health in the exports, and under the engines that drain a node. */
#include <netinet/in.h>
#include <sys/socket.h>

#include "tests/health/health.h"

TEST(each_export_carries_health)
{
    one_nvidia_card();
    assert_contains(must("hwprobectl --root m export nfd"), "/health=ok\n");
    assert_contains(must("hwprobectl --root m export prometheus"), "_health{state=\"failed\"} 0\n");

    kernel_says(XID(79));
    const char *metrics = must("hwprobectl --root m export prometheus");
    assert_contains(metrics, "\nhwprobe_health{state=\"failed\"} 1\n");
    assert_contains(metrics,
                    "_accelerator_health{accelerator=\"pci-" NVIDIA "\",state=\"ok\"} 0\n");
    assert_contains(metrics, "\nhwprobe_finding{subject=\"pci-" NVIDIA "\",code=\"off_the_bus\","
                             "severity=\"failed\",action=\"reboot\"} 1\n");
    assert_contains(must("hwprobectl --root m export nfd"), "/health=failed\n");
    assert_lacks(must("hwprobectl --root m export nfd"), "/healthy");
    assert_jq(must("hwprobectl --root m export ansible"),
              "[.health, .accelerators[0].findings[0].code]", "[\"failed\",\"off_the_bus\"]");
}

TEST(the_command_of_the_problem_detectors_rule_gives_its_statuses)
{
    const char *rule = must("jq -r '.rules[0] | [.path[9:]] + .args | @sh' "
                            "$SOURCE/docs/fleet/hwprobe-npd.json");

    one_nvidia_card();
    daemon_start(SERVE);
    ck_assert_int_eq(run("%s", rule).status, 0);
    kernel_says(XID(79));
    call("Rescan");
    ck_assert_int_eq(run("%s", rule).status, 1);
}

static int free_port(void)
{
    cleanup(closep) int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
    socklen_t size = sizeof address;

    ck_assert(bind(fd, (struct sockaddr *)&address, size) == 0 &&
              getsockname(fd, (struct sockaddr *)&address, &size) == 0);
    return ntohs(address.sin_port);
}

/* Slurm tells nobody of a change, so this asks. */
static void await_node(const char *state_and_reason)
{
    must("for i in $(seq 300); do now=$(sinfo -h -N -o '%%T %%E'); [ \"$now\" = '%s' ] && exit; "
         "sleep 0.1; done; echo \"it stays: $now\" >&2; exit 1",
         state_and_reason);
}

/* Returns once a whole run of the check has begun and ended. */
static void await_check(void)
{
    must(": >checks; for i in $(seq 300); do [ $(wc -l <checks) -ge 2 ] && exit; sleep 0.1; done; "
         "exit 1");
}

static void start_slurm(void)
{
    const char *here = getenv("PWD");

    /* slurmd gives the program an empty environment. */
    put_program("check",
                format("export PATH='%s' SLURM_CONF=%s/slurm.conf DBUS_SYSTEM_BUS_ADDRESS=%s\n"
                       "%s/docs/fleet/hwprobe-slurm-check\necho >>%s/checks\n",
                       getenv("PATH"), here, getenv("DBUS_SYSTEM_BUS_ADDRESS"), getenv("SOURCE"),
                       here));
    put("slurm.conf",
        format("ClusterName=test\nSlurmctldHost=localhost(127.0.0.1)\nSlurmctldPort=%d\n"
               "SlurmdPort=%d\nCommunicationParameters=NoCtldInAddrAny,NoInAddrAny\n"
               "AuthType=auth/none\nCredType=cred/none\nSlurmUser=root\n"
               "ProctrackType=proctrack/pgid\nMailProg=/bin/true\nStateSaveLocation=%s/saved\n"
               "SlurmdSpoolDir=%s/spool\nSlurmctldPidFile=%s/ctld.pid\nSlurmdPidFile=%s/d.pid\n"
               "HealthCheckProgram=%s/check\nHealthCheckInterval=1\n"
               "NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=1\n"
               "PartitionName=one Nodes=node Default=YES\n",
               free_port(), free_port(), here, here, here, here, here));
    put_folder("saved");
    put_folder("spool");
    setenv("SLURM_CONF", format("%s/slurm.conf", here), true);
    start("slurmctld -D >ctld.log 2>&1");
    start("slurmd -D -N node >d.log 2>&1");
    await_node("idle none");
}

TEST(slurm_drains_a_node_and_resumes_only_what_the_check_drained)
{
    skip_unless_asked("all");
    skip_unless_root();
    one_nvidia_card();
    daemon_start(SERVE);
    start_slurm();

    kernel_says(XID(79));
    await_node("drained hwprobe: FAILED: pci-" NVIDIA " off_the_bus (reboot)");

    /* With the daemon away a probe finds nothing wrong, which proves nothing. */
    ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    await_check();
    assert_contains(must("sinfo -h -N -o %%T"), "drained");

    new_boot();
    daemon_start(SERVE);
    await_node("idle none");

    must("scontrol update NodeName=node State=DRAIN Reason='new fans'");
    kernel_says(XID(79));
    call("Rescan");
    await_check();
    must("hwprobectl acknowledge all");
    await_check();
    ck_assert_str_eq(must("sinfo -h -N -o '%%T %%E'"), "drained new fans");
}

TEST(with_no_path_the_slurm_check_finds_the_commands_beside_slurmd)
{
    put_program("slurm/bin/hwprobectl", "#!/bin/sh\necho CRITICAL; exit 2\n");
    put_program("slurm/bin/sinfo", "#!/bin/sh\necho none\n");
    put_program("slurm/bin/scontrol", "#!/bin/sh\necho \"$@\"\n");
    must("mkdir slurm/sbin && cp /bin/sh slurm/sbin/slurmd");
    ck_assert_str_eq(must("env -i SLURMD_NODENAME=n slurm/sbin/slurmd -c "
                          "\"$SOURCE/docs/fleet/hwprobe-slurm-check; exit\""),
                     "update NodeName=n State=DRAIN Reason=hwprobe: CRITICAL");
}
