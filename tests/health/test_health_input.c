/* Names, conditions and files as people write them. */
#include "tests/health/with_nvml.h"

#define UUID "5ec4e700-1111-2222-3333-444444444444"

TEST(a_device_has_the_same_names_for_every_verb)
{
    static const char *const names[] = { "01:00.0", "00000000:01:00.0", "PCI-0000:01:00.0",
                                         ("GPU-" UUID), UUID };

    skip_unless_root();
    put_in(begin(), "uuid", "GPU-" UUID);
    daemon_start(HERE "hwprobed --config /dev/null");
    FOREACH (name, names) {
        const char *key = strchr(*name, ':') ? "bus_id" : "uuid";

        must("hwprobectl --machine check 'has(%s=%s) !has(%s!=%s)'", key, *name, key, *name);
        kernel_says(XID(79));
        assert_rescanned("failed: off_the_bus");
        assert_contains(run("hwprobectl acknowledge %s", *name).err, "cleared 1 finding");
    }
    must("hwprobectl --machine check '!has(bus_id=02:00.0)'");
    assert_refused(run("hwprobectl accelerators bus_id!=first"), 2, "needs an address");
}

#define HEADER "collective,min_bytes,max_bytes,algorithm,protocol,channels,nodes,ranks"
#define ROW "allreduce,0,1M,ring,ll,4,-1,-1"

TEST(a_tuner_files_extra_columns_are_remarks_and_a_file_needs_a_rule)
{
    put("r.csv", HEADER ",busbw,who\n" ROW ",42,Ann\n" ROW ",43,Bo\n");
    assert_jq(run("hwprobectl --json tuner check r.csv").out, "[.rules, .findings[].kind]",
              "[2,\"hidden\"]");
    put("r.csv", HEADER ",pipe_ops\n" ROW ",42\n" ROW ",43\n");
    assert_jq(must("hwprobectl --json tuner check r.csv"), "[.rules, .findings[].kind]", "[2]");

    put("r.csv", HEADER "\n");
    struct result result = run("hwprobectl tuner check r.csv");
    ck_assert_int_eq(result.status, 1);
    assert_contains(result.out, "no rule");
}

TEST(the_output_of_health_is_no_profile)
{
    one_nvidia_card();
    must("hwprobectl --root m --json health >h.json && hwprobectl --root m profile >p.json");
    must("hwprobectl --profile p.json class");
    assert_refused(run("hwprobectl --profile h.json class"), 1, "h.json");
}

TEST(curly_quotes_are_quotes)
{
    machine_base();
    machine_amd_card(AMD);
    must("hwprobectl --root m check 'has(name~\u201cRadeon RX\u201d) !has(name~\u2018Radeon "
         "Pro\u2019)'");
}

TEST(a_drop_in_whose_name_is_in_capitals_is_named)
{
    machine_base();
    put("c.conf", "");
    put("c.conf.d/x.conf", "");
    ck_assert_str_eq(run("hwprobectl --root m --config c.conf class").err, "");
    put("c.conf.d/x.CONF", "");
    assert_contains(run("hwprobectl --root m --config c.conf class").err, "x.CONF is not read");
}

TEST(an_event_without_a_time_does_not_end_a_merge)
{
    machine_base();
    put("t.json", "[{\"name\": \"early\", \"ph\": \"i\", \"ts\": null}, {\"name\": \"late\", "
                  "\"ph\": \"i\", \"ts\": 5}]");
    must("hwprobectl --root m record --output out.json --merge t.json -- true");
    must("grep -q '\"late\"' out.json");
}
