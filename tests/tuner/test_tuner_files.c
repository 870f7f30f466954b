/* Rule files as people save them, and rows that must not become rules. */
#include "tests/support/harness.h"

#define CLEAN "allreduce,1024,134217728,nvls_tree,simple,4,2,16\n"
#define EXPLAIN "hwprobectl tuner explain rules allreduce 1M --ranks 16 --nodes 2"
#define EXPLAINED ": matches: it is for sizes 1K to 128M, 16 ranks, 2 nodes\n"

static void expect_the_clean_rule(const char *what)
{
    struct result result = run(EXPLAIN);

    ck_assert_msg(!*result.err && strstr(result.out, EXPLAINED) &&
                      strstr(result.out, "nvls_tree/simple, 4 channels"),
                  "%s\ngave: %s\n%s", what, result.out, result.err);
}

TEST(saved_and_typed_forms_give_the_same_rule)
{
    static const char *const forms[] = {
        CLEAN,
        "allreduce,1024,134217728,nvls_tree,simple,4,2,16",
        "\xef\xbb\xbf" CLEAN,
        "# a\r\n\r\nallreduce,1024,134217728,nvls_tree,simple,4,2,16\r\n",
        "# a\rallreduce,1024,134217728,nvls_tree,simple,4,2,16\r",
        "allreduce;1024;134217728;nvls_tree;simple;4;2;16;-1;-1\n",
        "sep=;\nallreduce;1024;134.217.728;nvls_tree;simple;4,0;2;16;-1,00\n",
        "allreduce\t1024\t134,217,728\tnvls_tree\tsimple\t4\t2\t16\t\t\n",
        "allreduce,\t1024,\t134217728,\tnvls_tree,\tsimple,\t4,\t2,\t16\n",
        "\"allreduce\",\"1024\",\"134,217,728\",\"nvls_tree\",\"simple\",\"4\",\"2\",\"16\"\n",
        "'allreduce', \u201c1024\u201d, 134217728 ,nvls_tree,\u00a0simple,4,2,16,\u22121\n",
        "AllReduce,1024,134217728,NVLSTree,Simple,4,2,16\n",
        "all_reduce,1k,128M,NVLS_TREE,SIMPLE,4,2,16\n",
        "allreduce,1 KiB,0.125GB,nvls_tree,simple,4.0,2,16,-1.0,\n",
        "  \t# allreduce,0,-1,tree,ll,1,-1,-1\n  " CLEAN,
        "allreduce,1024,134217728,nvls_tree,simple,4,2,16 # one, \"two; three\n",
        "\"# one, two\",,,\n,,,,,,,\nallreduce,1K,128M,nvls_tree,simple,4,2,\"16 # a, b\",,,,,\n",
        "collective_type,min_bytes,max_bytes,algorithm,protocol,channels,nNodes,nRanks,numPipeOps,"
        "regBuff\n" CLEAN,
        "Operation,From,To,Algo,Proto,Channels,Hosts,GPUs\n" CLEAN,
        "coll,min,max,algo,proto,channels,nodes,ranks\nallreduce,1K,128M,nvls_tree,simple,4,2,16,-"
        "1,-1\n",
        "coll,min,max,algo,proto,channels,ranks,nodes\nallreduce,1K,128M,nvls_tree,simple,4,16,2\n",
        ",coll,min,max,algo,proto,channels,nodes,ranks,Notes\n0,allreduce,1K,128M,nvls_tree,simple,"
        "4,2,16,best\n",
    };

    FOREACH (form, forms) {
        put("rules", *form);
        expect_the_clean_rule(*form);
    }
}

TEST(utf_16_gives_the_same_rule)
{
    put("clean", CLEAN);
    must("iconv -f UTF-8 -t UTF-16 clean >rules");
    expect_the_clean_rule("UTF-16");
}

TEST(a_bad_row_is_skipped_and_the_cause_is_named)
{
    static const char *const rows[][2] = {
        { "alreduce,0,1,ring,ll,1,-1,-1", "collective \"alreduce\" is not broadcast, reduce," },
        { "allreduce,0,1,rign,ll,1,-1,-1", "algorithm \"rign\" is not tree, ring," },
        { "allreduce,0,1,ring,ll12,1,-1,-1", "protocol \"ll12\" is not ll, ll128 or simple" },
        { "allreduce,abc,1,ring,ll,1,-1,-1", "min_bytes \"abc\" is not a size" },
        { "allreduce,0,-2,ring,ll,1,-1,-1", "max_bytes \"-2\" is not a size" },
        { "allreduce,0,12X,ring,ll,1,-1,-1", "max_bytes \"12X\" is not a size" },
        { "allreduce,0,0.1K,ring,ll,1,-1,-1", "max_bytes \"0.1K\" is not a whole number" },
        { "allreduce,0,64.000,ring,ll,1,-1,-1",
          "max_bytes \"64.000\" could have decimals or thousands" },
        { "allreduce,0,4.29E+09,ring,ll,1,-1,-1", "max_bytes \"4.29E+09\" may have been rounded" },
        { "allreduce,0,18446744073709551616,ring,ll,1,-1,-1",
          "max_bytes \"18446744073709551616\" has too many digits" },
        { "allreduce,0,16777216T,ring,ll,1,-1,-1", "max_bytes \"16777216T\" is too large" },
        { "allreduce,0,65,536,ring,ll,1,-1,-1", "algorithm \"536\"" },
        { "allreduce,0,1,ring,ll,-5,-1,-1", "channels \"-5\" is neither -1 nor from 0 to 112" },
        { "allreduce,0,1,ring,ll,113,-1,-1", "channels \"113\" is neither" },
        { "allreduce,0,1,ring,ll,1,4294967297,-1", "nodes \"4294967297\" is neither" },
        { "allreduce,0,1,ring,ll,1,-1,1K", "ranks \"1K\" is not a whole number" },
        { "allreduce,0,1,ring,ll,1,-1,-1,-1,2", "reg_buff \"2\" is neither" },
        { "allreduce,0,1,ring,ll,1,-1,-1,#REF!,1", "pipe_ops \"#REF!\" is not a whole number" },
        { "allreduce,0,1,ring,ll,,-1,-1,-1", "channels is empty" },
        { "allreduce,0,1,ring,ll,1,-1", "it has 7 columns" },
        { "allreduce,0,1,ring,ll,1,-1,-1,-1,-1,5", "it has 11 columns" },
        { "allreduce,\"0,1,ring,ll,1,-1,-1", "a quote is not closed" },
        { "Our rules\033[2J", "\"Our rules\ufffd[2J\" has no commas, semicolons or tabs" },
    };

    FOREACH (row, rows) {
        put("rules", format("# first\r\n\n%s\n" CLEAN, (*row)[0]));

        struct result result = run("hwprobectl tuner check rules");
        assert_contains(result.out, format("rules:3: bad row: %s", (*row)[1]));
        assert_contains(result.out, "rules: 1 rule, 1 problem");
        ck_assert_int_eq(result.status, 1);
    }
}

TEST(rows_under_a_header_that_cannot_be_followed_are_not_guessed_at)
{
    static const char *const headers[][2] = {
        { "coll,min,max,algo,proto,channels,ranks,hosts",
          "the header has an unknown column \"hosts\"" },
        { "coll,min,max,algo,proto,channels,ranks,ranks", "the header names ranks twice" },
        { "coll,min,max,algo,proto,nodes,ranks", "the header has no column channels" },
    };

    FOREACH (header, headers) {
        put("rules", format("%s\n" CLEAN, (*header)[0]));
        ck_assert_str_eq(run("hwprobectl tuner check rules").out,
                         format("rules:1: bad row: %s\nrules:2: bad row: it is under the bad "
                                "header on line 1\nrules: 0 rules, 2 problems",
                                (*header)[1]));
    }
}

TEST(what_is_no_rule_file_is_refused)
{
    put_bytes("binary", "PK\3\4\0\0", 6);
    must("yes '#' | head -c 16777216 >largest && cp largest huge && echo >>huge");

    assert_refused(run("hwprobectl tuner check gone"), 1, "gone: No such file");
    assert_refused(run("hwprobectl tuner check ."), 1, "Is a directory");
    assert_refused(run("hwprobectl tuner check binary"), 1, "binary: not a text file");
    assert_refused(run("hwprobectl tuner check huge"), 1, "huge: larger than the limit of 16 MiB");
    assert_contains(run("hwprobectl tuner check largest").out, "largest: 0 rules, 1 problem");
}

TEST(the_digest_is_that_of_sha256sum_at_every_edge_of_a_block)
{
    static const int sizes[] = { 0, 1, 55, 56, 63, 64, 65, 119, 120, 128, 100000 };

    FOREACH (size, sizes) {
        must("yes '# \u00e9\r' | head -c %d >rules", *size);
        assert_jq(run("hwprobectl tuner check --json rules").out, ".sha256",
                  must("sha256sum <rules | head -c 64"));
    }
}
