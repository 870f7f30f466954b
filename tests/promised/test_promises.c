/*
 * What programs rely on can only grow. tests/promised/ lists it; add to those files with each new
 * name, and never take a line out.
 */
#include "model/keys.h"
#include "model/reasons.h"
#include "tests/support/bus.h"
#include "tests/support/machine.h"

/* One line for each member, argument and annotation of our interface, from introspection XML. */
#define MEMBERS(interface)                                                                         \
    "sed -n '/<interface name=\"org.hwprobe." interface "\"/,/<\\/interface>/p' | "                \
    "grep -oE '<(method|signal|property|arg|annotation) [^>]*[^/>]' | tr -d '<'"

static void expect_list(const char *name, const char *command)
{
    struct result compared = run("(%s) | diff -u $SOURCE/tests/promised/%s -", command, name);

    ck_assert_msg(compared.status == 0, "%s%s", compared.out, compared.err);
}

static void expect_in_manual(const char *command)
{
    ck_assert_str_eq(must("for word in $(%s); do "
                          "grep -qF \"*$word*\" $SOURCE/man/org.hwprobe.*.scd || echo $word; done",
                          command),
                     "");
}

TEST(the_library_exports_its_promised_symbols_and_no_others)
{
    expect_list("symbols", "readelf -W --dyn-syms $BUILD/libhwprobe.so | "
                           "awk '$7 ~ /^[0-9]+$/ && $5 != \"LOCAL\" { print $8 }' | sort");
}

TEST(the_library_has_no_way_to_print_or_exit)
{
    put("imports", must("nm -Du $BUILD/libhwprobe.so"));
    must("grep -qw malloc imports");
    ck_assert_str_eq(
        run("grep -wE 'exit|_exit|abort|stdout|stderr|puts|printf|perror' imports").out, "");
}

TEST(the_bus_members_are_the_promised_and_documented_ones)
{
    machine_base();
    daemon_start("hwprobed --root m");
    expect_list("members", "cat $SOURCE/dbus/org.hwprobe.Probe1.xml | " MEMBERS("Probe1"));
    expect_list(
        "members",
        "busctl introspect --xml-interface org.hwprobe.Probe1 /org/hwprobe/Probe1 | " MEMBERS(
            "Probe1"));
}

TEST(a_devices_members_are_the_promised_and_documented_ones)
{
    machine_base();
    machine_amd_card("0000:03:00.0");
    daemon_start("hwprobed --root m");
    expect_list("device_members", "cat $SOURCE/dbus/org.hwprobe.Device1.xml | " MEMBERS("Device1"));
    expect_list("device_members",
                format("busctl introspect --xml-interface org.hwprobe.Probe1 %s | %s",
                       jq(call("Find s gpu"), ".[0]"), MEMBERS("Device1")));
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than the key tables
static const char *list_keys(const char *prefix, const struct key *table)
{
    static const char *const types[] = { "string",  "int",  "int",     "bool",
                                         "strings", "ints", "records", "counts" };
    const char *text = "";

    for (const struct key *key = table; key->name; key++)
        text = format("%s%s.%s %s%s\n%s", text, prefix, key->name, types[key->type],
                      key->flags & KEY_OPTIONAL ? " optional" : "",
                      key->members ? list_keys(key->name, key->members) : "");
    return text;
}

TEST(keys_keep_their_types_and_are_all_in_the_manual)
{
    put("keys", format("%s%s%s", list_keys("profile", profile_keys),
                       list_keys("sensor", sensor_keys), list_keys("event", event_keys)));
    expect_list("keys", "sort -u keys");
    expect_in_manual("sed 's/.*\\.//; s/ .*//' keys");
}

TEST(built_in_tags_stay_known)
{
    machine_base();
    daemon_start("hwprobed --root m");
    put("tags", format("%s\n", jq(property("KnownTags"), ".[]")));
    expect_list("tags", "cat tags");
}

TEST(verbs_and_flags_stay_and_are_all_in_the_manual)
{
    const char *words =
        "hwprobectl --help | grep -oE -- '^  [a-z]+|--[a-z-]+' | tr -d ' ' | sort -u";

    expect_list("commands", words);
    ck_assert_str_eq(must("for word in $(%s); do grep -qF -- \"*$word\" "
                          "$SOURCE/man/hwprobectl*.scd || echo $word; done",
                          words),
                     "");
}

TEST(reason_codes_stay_and_are_all_in_the_manual)
{
    const char *codes = "";

    for (enum reason reason = REASON_NONE + 1; reason < REASON_COUNT; reason++)
        codes = format("%s%s\n", codes, reason_code(reason));
    put("codes", codes);
    expect_list("reasons", "sort codes");
    expect_in_manual("cat codes");
}

TEST(causes_stay_and_are_all_in_the_manual)
{
    const char *codes = "";

    for (enum cause cause = CAUSE_NONE + 1; cause < CAUSE_COUNT; cause++)
        codes = format("%s%s\n", codes, cause_code(cause));
    put("codes", codes);
    expect_list("causes", "sort codes");
    expect_in_manual("cat codes");
}
