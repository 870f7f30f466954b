/* Staying out of a repair's way. The stand-in for NVML locks nvml/starts while it is loaded. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "monitor/inhibit.h"
#include "tests/health/with_nvml.h"

#define IS_CLOSED "flock -n nvml/starts true"

static void serve_and_poll_often(void)
{
    skip_unless_root();
    begin();
    put("c.conf", "[Poll]\nInterval = 20ms\nFastInterval = 10ms\nCheckInterval = 20ms\n");
    daemon_start(HERE "hwprobed --config c.conf");
}

/* Its command goes on until it is sent a signal. */
static struct process *hold(const char *hwprobectl)
{
    struct process *process = start("%s inhibit -- sh -c 'echo held; exec sleep 600'", hwprobectl);

    await_line(process, "held");
    return process;
}

static bool is_inhibited(void)
{
    call("Rescan");
    return strstr(run("hwprobectl --json health").out, "inhibited");
}

TEST(the_device_is_closed_and_the_daemon_answers_from_what_it_knows)
{
    serve_and_poll_often();

    struct process *export =
        start(HERE "hwprobectl export prometheus --follow --interval 50ms --output p.prom");
    while (nvml_starts() < 3)
        call("Read");

    struct process *repair = hold("hwprobectl");
    int starts = nvml_starts();
    must(IS_CLOSED " && rm m/dev/nvidia*");
    machine_unplug(NVIDIA);
    ck_assert(is_inhibited());
    must(HERE "hwprobectl --machine check cuda healthy && hwprobectl health");
    assert_jq(must(HERE "hwprobectl --json readings"), "[.. | .resting? // empty]", "[true]");
    ck_assert(exists("run/tags/cuda") && exists("run/devices/pci-" NVIDIA));
    ck_assert_int_eq(nvml_starts(), starts);

    ck_assert_int_eq(finish(repair, SIGTERM), 128 + SIGTERM);
    ck_assert(!exists("run/tags/cuda"));
    finish(export, SIGTERM);
}

TEST(it_exits_as_its_command_does_and_scans_afterwards)
{
    skip_unless_root();
    put_in(begin(), "name", "Before");
    daemon_start(HERE "hwprobed --config /dev/null");
    ck_assert_int_eq(run("hwprobectl inhibit -- sh -c 'echo After >nvml/0/name; exit 7'").status,
                     7);
    assert_jq(property("Accelerators"), ".[0].name", "After");

    ck_assert_int_eq(run("hwprobectl inhibit -- ./none").status, 127);
    assert_refused(run("hwprobectl inhibit true"), 125, "usage");
    assert_refused(run(AS_NOBODY "hwprobectl inhibit -- true"), 125, "only root may inhibit");
    ck_assert(!is_inhibited());
}

TEST(the_pause_outlasts_the_daemon_and_ends_with_its_last_holder_however_that_ends)
{
    serve_and_poll_often();

    struct process *first = hold("hwprobectl"), *second = hold("hwprobectl");
    int starts = nvml_starts();
    finish(first, SIGTERM);
    ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    daemon_start(HERE "hwprobed --config c.conf");
    ck_assert(is_inhibited() && exists("run/tags/cuda"));
    ck_assert_int_eq(nvml_starts(), starts);

    subscribe();
    kill(process_pid(second), SIGKILL);
    await_change();
    ck_assert(!is_inhibited());
    ck_assert_int_gt(nvml_starts(), starts);
}

TEST(clients_heed_it_without_a_daemon_and_a_reader_cannot_hold_it)
{
    skip_unless_root();
    skip_unless_namespaces();
    begin();
    put("run/inhibit", "");
    must("flock -s run/inhibit " BESIDE_DAEMON " readings");

    int starts = nvml_starts();
    ck_assert_int_gt(starts, 0);
    must(BESIDE_DAEMON " inhibit -- hwprobectl --local --config /dev/null readings");
    ck_assert_int_eq(nvml_starts(), starts);
}

/* As after `pip install`: no daemon has ever made the runtime folder. */
#define WITH_EMPTY_RUN "unshare -m sh -ec 'mount -t tmpfs run /run; umask 077; . ./script'"

TEST(it_pauses_other_users_clients_where_no_daemon_has_run)
{
    skip_unless_root();
    skip_unless_namespaces();
    begin();
    must("chmod -R a+rwX .");
    put("script", "hwprobectl inhibit -- " AS_NOBODY "hwprobectl --config /dev/null readings\n");
    must(HERE WITH_EMPTY_RUN);
    ck_assert_int_eq(nvml_starts(), 0);

    put("script", AS_NOBODY "hwprobectl --config /dev/null readings\n");
    must(HERE WITH_EMPTY_RUN);
    ck_assert_int_gt(nvml_starts(), 0);
}

/* A process that takes the pause as soon as `go` is closed, and says whether it still has it. */
static void take_and_check(int go, int taken, int check)
{
    struct stat status;
    char byte;

    int fd = read(go, &byte, 1) == 0 ? inhibit_take("run") : -EIO;
    close(taken);
    _exit(read(check, &byte, 1) != 0 || fd < 0 || fstat(fd, &status) < 0 || !status.st_nlink);
}

TEST(repairs_that_start_together_each_hold_the_pause)
{
    enum { ROUNDS = 200, REPAIRS = 8 };

    put_folder("run");
    for (int round = 0; round < ROUNDS; round++) {
        int go[2], taken[2], check[2], status;
        char byte;

        ck_assert(!pipe2(go, O_CLOEXEC) && !pipe2(taken, O_CLOEXEC) && !pipe2(check, O_CLOEXEC));
        for (int i = 0; i < REPAIRS; i++)
            if (fork() == 0 && close(go[1]) == 0 && close(check[1]) == 0)
                take_and_check(go[0], taken[1], check[0]);
        close(taken[1]);
        close(go[1]);
        ck_assert_int_eq(read(taken[0], &byte, 1), 0);
        close(check[1]);
        for (int i = 0; i < REPAIRS; i++)
            ck_assert_msg(wait(&status) > 0 && status == 0, "round %d lost a pause", round);
        close(go[0]);
        close(taken[0]);
        close(check[0]);
    }
}

TEST(a_lone_question_leaves_the_library_closed)
{
    begin();
    put("c.conf", "[Poll]\nInterval = 1h\nCheckInterval = 1h\n");
    daemon_start(HERE "hwprobed --config c.conf");

    int starts = nvml_starts();
    call("Read");
    /* The worker of a series would answer the next one too, and the library would not start again.
     */
    while (nvml_starts() < starts + 2)
        call("Read");
}
