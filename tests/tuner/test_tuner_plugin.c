/* The built plugin, loaded by a stand-in for NCCL. */
#include "tests/support/harness.h"

#define PLUGIN "$BUILD/lib/tuner/libnccl-tuner-hwprobe.so"
#define HOST "$BUILD/tests/tuner/tuner-host "
#define SAMPLES "$SOURCE/../shared/tuner-configs"
#define APPLIED "TUNER/ExamplePlugin: Applied config for collType="

enum { OLDEST = 2, NEWEST = 6 };

static struct result ask(int version, const char *words)
{
    return run(HOST PLUGIN " %d %s", version, words);
}

/* Returns the newest version's log. */
static const char *expect_from(int oldest, const char *words, const char *answers)
{
    struct result result = { 0 };

    for (int version = oldest; version <= NEWEST; version++) {
        result = ask(version, words);
        ck_assert_msg(result.status == 0 && streq(result.out, answers),
                      "v%d, %s: status %d and \"%s\", not \"%s\"\n%.1000s", version, words,
                      result.status, result.out, answers, result.err);
    }
    return result.err;
}

static const char *expect(const char *words, const char *answers)
{
    return expect_from(OLDEST, words, answers);
}

static void put_rules(const char *text)
{
    put("nccl_tuner.conf", text);
}

TEST(only_the_five_versions_are_exported_and_only_libc_is_needed)
{
    ck_assert_str_eq(must("nm -D --defined-only " PLUGIN " | cut -d' ' -f3 | xargs"),
                     "ncclTunerPlugin_v2 ncclTunerPlugin_v3 ncclTunerPlugin_v4 ncclTunerPlugin_v5 "
                     "ncclTunerPlugin_v6");
    ck_assert_str_eq(
        must("objdump -p " PLUGIN " | awk '/NEEDED/ && !/san\\.so|ld-linux/ { print $2 }'"),
        "libc.so.6");
}

TEST(wildcards_fit_any_job_and_bounds_are_inclusive)
{
    put_rules("allreduce,8,65536,tree,ll,2,-1,-1,-1,-1\n"
              "allreduce,65537,-1,ring,simple,-1,-1,-1\n");
    const char *log = expect("allreduce:7 allreduce:8 allreduce:65536 allreduce:65537",
                             "- tree/ll/2 tree/ll/2 ring/simple/0");
    expect("ranks=512 nodes=64 pipe_ops=3 reg_buff=1 allreduce:8", "tree/ll/2");
    expect("log=0 allreduce:4000000000", "ring/simple/0");

    assert_contains(log, "INFO TUNER/hwprobe: version " VERSION
                         ", 4 ranks on 1 nodes, rule file nccl_tuner.conf");
    assert_contains(
        log, "INFO TUNER/ExamplePlugin: Loaded 2 tuning configurations from nccl_tuner.conf");
    assert_contains(log,
                    "INFO " APPLIED
                    "allreduce, bytes=8, pipeOps=1, regBuff=0: algo=tree, proto=ll, channels=2");
    assert_contains(log, "algo=ring, proto=simple, channels=default");
    assert_lacks(log, "WARN");
}

TEST(each_collective_has_its_own_rules_and_the_first_match_wins)
{
    put_rules("broadcast,0,-1,ring,ll,1,-1,-1\n"
              "reduce,0,-1,ring,ll128,2,-1,-1\n"
              "allgather,0,-1,ring,simple,3,-1,-1\n"
              "reducescatter,0,-1,ring,ll,4,-1,-1\n"
              "allreduce,0,-1,tree,simple,5,-1,-1\n"
              "allreduce,0,-1,ring,simple,6,1,4\n");
    expect("broadcast:1 reduce:1 allgather:1 reducescatter:1 allreduce:1 sendrecv:1",
           "ring/ll/1 ring/ll128/2 ring/simple/3 ring/ll/4 tree/simple/5 -");
}

TEST(single_node_and_multi_node_jobs_get_their_own_rules)
{
    put_rules("allreduce,0,-1,tree,ll,1,1,8\n"
              "allreduce,0,-1,ring,ll,2,2,16\n"
              "allreduce,0,-1,ring,simple,3,2,-1\n");
    expect("nodes=1 ranks=8 allreduce:1", "tree/ll/1");
    expect("nodes=2 ranks=16 allreduce:1", "ring/ll/2");
    expect("nodes=2 ranks=8 allreduce:1", "ring/simple/3");
    assert_lacks(expect("nodes=1 ranks=4 allreduce:1", "-"), APPLIED);
    expect("nodes=4 ranks=16 allreduce:1", "-");
}

TEST(pipe_ops_and_registered_buffers_match_exactly)
{
    put_rules("allreduce,0,-1,tree,ll,1,-1,-1,2,1\n"
              "allreduce,0,-1,ring,ll,2,-1,-1,2,0\n");
    expect("pipe_ops=1 allreduce:1", "-");
    expect("pipe_ops=2 allreduce:1", "ring/ll/2");
    expect_from(4, "pipe_ops=2 reg_buff=1 allreduce:1", "tree/ll/1");
}

TEST(bad_rows_are_named_and_the_good_ones_still_apply)
{
    put_rules("# %s%n\n"
              "alreduce%s%n,0,-1,tree,ll,1,-1,-1\n"
              "allreduce,0,-1,tree,ll,9999,-1,-1\n"
              "allreduce,0,-1,ring,simple,2,-1,-1\n");
    const char *log = expect("allreduce:1", "ring/simple/2");
    assert_contains(
        log, "WARN TUNER/hwprobe: nccl_tuner.conf: skipped line 2: collective \"alreduce%s%n\"");
    assert_contains(log, "WARN TUNER/hwprobe: nccl_tuner.conf: skipped line 3: channels \"9999\"");
    assert_contains(log, "Loaded 1 tuning configurations");
}

TEST(the_wrong_file_does_not_flood_the_log)
{
    must("seq 5000 >nccl_tuner.conf");
    const char *log = expect_from(NEWEST, "allreduce:1", "-");
    assert_contains(log, "skipped line 100:");
    assert_lacks(log, "skipped line 101:");
    assert_contains(log, "skipped 4900 more lines");
}

TEST(cells_that_nccl_does_not_offer_are_passed_over)
{
    put_rules("allgather,0,-1,pat,simple,1,-1,-1\n"
              "allgather,0,-1,nvls,simple,2,-1,-1\n"
              "allgather,0,9,ring,simple,3,-1,-1\n");
    assert_contains(expect("allgather:1 allgather:10", "ring/simple/3 -"),
                    "Algorithm/protocol combination [nvls][simple] is marked as IGNORE");
    expect_from(3, "offered=0x7f allgather:1", "pat/simple/1");
    assert_contains(expect("offered=0x7f nvls=1 algorithms=6 allgather:1", "nvls/simple/2"),
                    "out of bounds");
}

TEST(version_2_is_never_told_what_it_cannot_run)
{
    put_rules("broadcast,0,-1,tree,simple,1,-1,-1\n"
              "allreduce,1,1,collnet_chain,simple,2,-1,-1\n"
              "allreduce,2,2,nvls,simple,3,-1,-1\n"
              "allreduce,3,3,nvls_tree,simple,4,-1,-1\n"
              "allreduce,4,4,nvls,ll,5,-1,-1\n");
    const char *calls = "broadcast:1 allreduce:1 allreduce:2 allreduce:3 allreduce:4";

    ck_assert_str_eq(ask(2, calls).out, "- - - - -");
    ck_assert_str_eq(ask(2, format("nvls=1 %s", calls)).out, "- - nvls/simple/3 - -");
    ck_assert_str_eq(ask(2, format("nvls=1 nodes=2 %s", calls)).out, "- - - nvls_tree/simple/4 -");
    ck_assert_str_eq(ask(2, format("collnet=1 nodes=2 %s", calls)).out,
                     "- collnet_chain/simple/2 - - -");
}

TEST(version_2_keeps_to_the_users_algorithms_and_protocols)
{
    static const char *const cases[][2] = {
        { "", "tree/ll128/1" },
        { "NCCL_ALGO=Ring", "ring/ll/2" },
        { "NCCL_ALGO=RING,tree", "tree/ll128/1" },
        { "NCCL_ALGO=^Tree", "ring/ll/2" },
        { "NCCL_ALGO=NVLSTree", "-" },
        { "NCCL_PROTO=LL", "ring/ll/2" },
        { "NCCL_PROTO=^LL,LL128", "ring/simple/3" },
        { "NCCL_ALGO=Tree NCCL_PROTO=Simple", "-" },
        { "NCCL_ALGO=,,Rnig", "-" },
        { "NCCL_PROTO='^LL128;allreduce:Simple'", "-" },
    };

    put_rules("allreduce,0,-1,tree,ll128,1,-1,-1\n"
              "allreduce,0,-1,ring,ll,2,-1,-1\n"
              "allreduce,0,-1,ring,simple,3,-1,-1\n");
    FOREACH (row, cases)
        ck_assert_str_eq(must("%s " HOST PLUGIN " 2 allreduce:1", (*row)[0]), (*row)[1]);
    /* Later versions say in their table what is allowed. */
    ck_assert_str_eq(must("NCCL_ALGO='allreduce:tree' " HOST PLUGIN " 3 allreduce:1"),
                     "tree/ll128/1");
}

TEST(the_variable_names_the_file_and_a_missing_one_means_no_rules)
{
    assert_lacks(expect("allreduce:1", "-"), "WARN");

    put_rules("allreduce,0,-1,tree,ll,1,-1,-1\n");
    put("other.conf", "allreduce,0,-1,ring,ll,2,-1,-1\n");
    setenv("NCCL_TUNER_CONFIG_FILE", "other.conf", true);
    expect("allreduce:1", "ring/ll/2");
    setenv("NCCL_TUNER_CONFIG_FILE", "gone.conf", true);
    assert_contains(expect("allreduce:1", "-"), "WARN TUNER/hwprobe: gone.conf: No such file");
}

static void expect_init_to_fail(int status, const char *why)
{
    for (int version = OLDEST; version <= NEWEST; version++) {
        struct result result = ask(version, "allreduce:1");

        ck_assert_int_eq(result.status, status);
        assert_contains(result.err, why);
    }
}

TEST(with_a_digest_a_changed_or_missing_file_fails_init)
{
    put_rules("allreduce,0,-1,tree,ll,1,-1,-1\n");
    setenv("NCCL_TUNER_CONFIG_SHA256", must("sha256sum <nccl_tuner.conf | head -c 64"), true);
    expect("allreduce:1", "tree/ll/1");

    put_rules("allreduce,0,-1,tree,ll,2,-1,-1\n");
    expect_init_to_fail(5, "WARN TUNER/hwprobe: nccl_tuner.conf has the digest");
    must("rm nccl_tuner.conf");
    expect_init_to_fail(2, "WARN TUNER/hwprobe: nccl_tuner.conf: No such file");
}

TEST(what_tuner_env_prints_is_all_that_a_rank_needs)
{
    put("it's here/default.conf", "allreduce,0,-1,tree,ll,7,-1,-1\n");
    put("profile.json", "{\"arch\": \"x86_64\"}");
    ck_assert_str_eq(
        must("set -a; eval \"$(hwprobectl --profile profile.json tuner env \"it's here\")\"; cd /; "
             "LD_LIBRARY_PATH=$BUILD/lib/tuner " HOST "$NCCL_TUNER_PLUGIN 5 allreduce:1"),
        "tree/ll/7");
}

TEST(the_samples_of_nccl_and_rccl_give_the_known_results)
{
    static const struct {
        const char *file;
        int rules, ranks, nodes;
        const char *answers;
    } samples[] = {
        { "valid_config_with_wildcards", 15, 4, 1,
          "tree/ll/2 ring/ll128/4 ring/simple/0 ring/simple/0" },
        { "valid_config_without_wildcards", 15, 4, 1,
          "tree/ll/2 ring/ll128/4 ring/simple/6 ring/simple/6" },
        { "singlenode_config", 15, 8, 1, "tree/ll/2 ring/ll128/4 ring/simple/6 ring/simple/6" },
        { "multinode_config", 60, 16, 2, "tree/ll/4 ring/ll128/6 ring/simple/8 ring/simple/8" },
        { "multinode_config", 60, 24, 3, "- - - -" },
        { "no_matching_config", 30, 8, 1, "- - - -" },
        { "unsupported_algo_proto_config", 30, 4, 1, "- - - -" },
        { "incorrect_values_config", 5, 4, 1, "- - - ring/simple/2" },
        { "nccl_tuner", 9, 4, 1, "- - - -" },
    };

    if (run("test -d " SAMPLES).status)
        skip("the samples are not in ../shared/tuner-configs");
    FOREACH (sample, samples) {
        setenv("NCCL_TUNER_CONFIG_FILE", must("echo " SAMPLES "/%s.conf", sample->file), true);

        const char *log = expect(format("ranks=%d nodes=%d allreduce:1024 allreduce:1048576 "
                                        "allreduce:33554432 allreduce:134217728",
                                        sample->ranks, sample->nodes),
                                 sample->answers);
        assert_contains(
            log, format("TUNER/ExamplePlugin: Loaded %d tuning configurations", sample->rules));
        ck_assert_int_eq(!!strstr(log, APPLIED), !streq(sample->answers, "- - - -"));
        ck_assert_int_eq(!!strstr(log, "WARN"), !!startswith(sample->file, "incorrect"));
        ck_assert_int_eq(!!strstr(log, "is marked as IGNORE"),
                         !!startswith(sample->file, "unsupported"));
    }
}

static void load_on_eight_threads(const char *command, int rounds)
{
    must("seq 200 | awk '{ print \"allreduce,\" $1 \",\" $1 \",ring,simple,\" ($1 %% 64 + 1) "
         "\",-1,-1\" }' >nccl_tuner.conf");

    struct result result =
        run("%s threads=8 rounds=%d allreduce:1 allreduce:200 >answers 2>log", command, rounds);
    ck_assert_msg(result.status == 0, "%s", must("grep -v ^INFO log | head -c 1500"));
    ck_assert_str_eq(must("sort answers | uniq -c | xargs"),
                     format("%d ring/simple/2 ring/simple/9", 8 * rounds));
    ck_assert_str_eq(must("grep -c 'Loaded 200 tuning' log"), format("%d", 8 * rounds));
}

TEST(eight_threads_loading_at_once_get_every_rule)
{
    load_on_eight_threads(HOST PLUGIN " 6", 500);
}

/* Built here, because ThreadSanitizer cannot share a process with the build's AddressSanitizer. */
TEST(and_thread_sanitizer_sees_no_race)
{
    const char *compile = "cc -fsanitize=thread -g -O1 -pthread -D_GNU_SOURCE";
    /* Older runtimes cannot cope with the address randomisation of newer kernels. */
    const char *fixed = run("setarch $(uname -m) -R true").status ? "" : "setarch $(uname -m) -R";

    put("empty.c", "int main(void) { return 0; }\n");
    if (run("%s empty.c -o empty && %s ./empty", compile, fixed).status)
        skip("ThreadSanitizer does not work on this machine");

    must("%s $SOURCE/tests/tuner/host.c -o host -ldl", compile);
    must("%s -shared -fPIC -DVERSION='\"0\"' -I$SOURCE/lib -o plugin.so $SOURCE/lib/tuner/*.c "
         "$(printf \"$SOURCE/lib/util/%%s.c \" error file strv text unicode)",
         compile);
    for (int version = OLDEST; version <= NEWEST; version++)
        load_on_eight_threads(
            format("TSAN_OPTIONS=exitcode=66 %s ./host ./plugin.so %d", fixed, version), 10);
}
