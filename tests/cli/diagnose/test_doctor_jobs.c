/* `hwprobectl doctor` on OpenSHMEM and MPI: scripted launchers first, then the real Open MPI. */
#include "tests/cli/diagnose/diagnose.h"

#define DOCTOR "TMPDIR=$PWD/tmp hwprobectl doctor "

static const char good_job[] =
    "Hello from PE 1 of 2\nHello from PE 0 of 2\nPE 1 received value 100 from PE 0\n"
    "PE 0 received value 101 from PE 1\nPE 1 counted 200 hits\nPE 0 counted 200 hits\n";

static void put_launcher(const char *version, const char *job)
{
    put_folder("tmp");
    put("good", good_job);
    put_program("bin/oshcc", "");
    put_program(
        "bin/oshrun",
        format("[ \"$1\" != --version ] || exec echo 'oshrun (Open MPI) %s'\n%s", version, job));
}

static const char *try_job(const char *job)
{
    put_launcher("5.0.3", job);
    return findings(DOCTOR "openshmem");
}

static void assert_tidy(void)
{
    ck_assert_str_eq(must("ls -A tmp"), "");
}

TEST(status_size_and_values_must_all_be_right)
{
    assert_results(try_job("printf 'binary \\0 noise\\n'; cat good"), "pass pass");
    assert_contains(try_job("cat good; exit 3"), "status 3, although the values were right");
    assert_contains(try_job("sed '1s/of 2/of 20/' good"), "never said \\\"Hello from PE 1 of 2");
    assert_results(try_job("sed s/101/0/ good"), "pass fail");
    assert_results(try_job("sed '$s/200/199/' good"), "pass fail");
    assert_results(try_job(""), "pass fail");
    assert_tidy();
}

TEST(tidying_up_spares_what_a_job_has_mounted)
{
    if (run("unshare -rm mount -t tmpfs none .").status != 0)
        skip("this user may not mount in a namespace of their own");
    put_launcher("5.0.3", "cat good; cd tmp/* && mkdir m && mount -t tmpfs none m && : >m/kept");
    must("unshare -rm sh -c '" DOCTOR "openshmem && cd tmp/* && find . -type f >../../left'");
    ck_assert_str_eq(must("cat left"), "./m/kept");
}

TEST(only_versions_below_five_warn)
{
    put_launcher("4.1.8", "cat good");
    assert_results(findings(DOCTOR "openshmem"), "warn pass");
    put_launcher("10.0.0", "cat good");
    assert_results(findings(DOCTOR "openshmem"), "pass pass");
}

TEST(a_cure_that_does_not_help_is_not_promised)
{
    put_launcher("4.1.4", "cat good; exit 139");
    assert_contains(findings(DOCTOR "openshmem"), "did not help here");
}

TEST(what_is_absent_is_skipped_and_what_is_broken_fails)
{
    put_launcher("5.0.3", "cat good");
    put_program("bin/oshcc", "echo 'job.c: error: oops' >&2; exit 1");
    assert_jq(findings(DOCTOR "openshmem"), ".[1] | [.result, .output[]]",
              "[\"fail\",\"job.c: error: oops\"]");
    assert_contains(findings("TMPDIR=$PWD/none hwprobectl doctor openshmem"), "Set TMPDIR");
    must("rm bin/oshcc && ln -s /bin/echo bin/echo");
    assert_results(findings("PATH=$PWD/bin:$BUILD " DOCTOR "openshmem mpi"), "pass skip skip");
}

TEST(the_job_is_kept_on_this_machine)
{
    put_launcher("5.0.3", "env >seen; echo \"$*\" >>seen; cat good");
    must("SLURM_JOBID=7 OMPI_MCA_btl=tcp OMPI_MCA_osc=sm " DOCTOR "openshmem");

    const char *seen = must("grep -E '^(SLURM|OMPI|--)' seen");
    assert_lacks(seen, "SLURM");
    assert_lacks(seen, "btl=tcp");
    assert_contains(seen, "OMPI_MCA_osc=sm");
    assert_contains(seen, "--host localhost:2");
}

#define NOTE_NETWORK                                                                               \
    "readlink /proc/self/ns/net >net; tail -n +3 /proc/self/net/dev >interfaces; id -u >user; "

static void assert_job_is_confined(const char *as, const char *user)
{
    put_launcher("5.0.3", NOTE_NETWORK "cat good");
    assert_results(findings(format("%s env " DOCTOR "openshmem", as)), "pass pass");
    ck_assert_str_ne(must("cat net"), must("readlink /proc/self/ns/net"));
    assert_contains(must("cat interfaces"), "lo:");
    ck_assert_str_eq(must("cat user"), user);
}

TEST(the_job_has_a_network_of_its_own)
{
    if (run("unshare -rn true").status != 0)
        skip("this user may not make a network namespace");
    assert_job_is_confined("", must("id -u"));
    /* As a user with no capabilities. */
    if (run("unshare --map-user=1234 --map-group=1234 true").status == 0)
        assert_job_is_confined("unshare --map-user=1234 --map-group=1234", "1234");
}

/* A user whom its namespace does not map may make no other. */
TEST(a_job_that_cannot_be_confined_runs_only_when_named)
{
    const char *as = run("unshare -U true").status == 0 ? "unshare -U env" : "env";

    if (run("%s unshare -rn true", as).status == 0)
        skip("namespaces cannot be taken away from this user");
    put_launcher("5.0.3", NOTE_NETWORK "cat good");
    machine_base();
    must("ln -s /bin/echo bin/echo");

    const char *all =
        findings(format("%s PATH=$PWD/bin " LIVE "$BUILD/hwprobectl doctor --local", as));
    assert_jq(all, "map(select(.check == \"openshmem\") | .result) | join(\" \")", "pass skip");
    assert_contains(all, "run: hwprobectl doctor openshmem");
    ck_assert(!exists("net"));
    assert_results(findings(format("%s " DOCTOR "openshmem", as)), "pass pass");
}

TEST(a_job_that_hangs_leaves_nothing)
{
    put_launcher("5.0.3", LEAVE_STRAY "sleep 600");
    assert_contains(findings(DOCTOR "openshmem --timeout 4"), "did not end within 4 s");
    assert_no_strays();
    assert_tidy();
}

TEST(an_interrupted_doctor_leaves_nothing)
{
    put_launcher("5.0.3", LEAVE_STRAY "echo >running; sleep 600");
    must("mkfifo running");

    struct process *doctor = start(DOCTOR "openshmem");
    must("cat running");
    ck_assert_int_eq(finish(doctor, SIGTERM), 128 + SIGTERM);
    assert_no_strays();
    assert_tidy();
}

TEST(a_reader_that_leaves_early_leaves_no_folder)
{
    put_launcher("5.0.3", "cat gone; cat good");
    must("mkfifo gone && " DOCTOR "openshmem | { head -n 1; exec <&-; echo >gone; }");
    assert_tidy();
}

static void use_open_mpi(void)
{
    skip_unless_asked("all");
    put_folder("tmp");
}

TEST(open_mpi_passes)
{
    use_open_mpi();
    assert_results(findings(DOCTOR "mpi"), "pass pass");
    assert_jq(findings("OMPI_MCA_osc=^rdma " DOCTOR "openshmem"), ".[1].result", "pass");
    assert_tidy();
}

TEST(open_mpi_fails_when_it_is_set_up_wrongly)
{
    use_open_mpi();

    const char *checks = findings("OMPI_MCA_coll=no_such_component " DOCTOR "mpi");
    assert_results(checks, "pass fail");
    assert_contains(checks, "Hello from PE 0 of 2");
    assert_tidy();
}

TEST(the_finalize_crash_of_open_mpi_4_1_4_is_recognised)
{
    use_open_mpi();
    if (!strstr(must("oshrun --version"), " 4.1.4"))
        skip("this Open MPI is not 4.1.4");

    const char *checks = findings(DOCTOR "openshmem");
    assert_results(checks, "warn fail");
    assert_contains(checks, "crashed in shmem_finalize");
    assert_contains(checks, "export OMPI_MCA_osc=^rdma (with that, the job passed here)");
    assert_tidy();
}

/* To the real library, that is what another MPI's launcher amounts to. */
TEST(a_launcher_that_the_library_cannot_reach_is_recognised)
{
    use_open_mpi();
    put_program("bin/mpirun", "[ \"$1\" != --version ] || exec echo 'Other launcher 1.0'\n"
                              "\"$3\" && \"$3\"");

    const char *checks = findings(DOCTOR "mpi");
    assert_results(checks, "pass fail");
    assert_contains(checks, "mpirun does not belong to the library that mpicc links (Open MPI v");
}
