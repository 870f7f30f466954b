/* The source keeps the shape that docs/architecture.md draws. Each rule is also shown a breach. */
#include "model/vocabulary.h"
#include "tests/support/harness.h"

/* Copies the source here, where a test may spoil it. */
static void copy_source(void)
{
    must("cd $SOURCE && cp -r lib daemon klog cli worker docs \"$OLDPWD\"");
}

static const char *includes_against_the_table(void)
{
    return must(
        "grep '^| `\\(lib\\|daemon\\|worker\\|klog\\|cli\\)' docs/architecture.md | tr -d '`' | "
        "while IFS='|' read -r _ folder _ may _; do "
        "grep -rhoE '^#include \"[a-z]+/' $folder | tr -d / | cut -d '\"' -f 2 | sort -u | "
        "grep -vxF \"$(printf '%%s\\n' $may $(basename $folder))\"; done; true");
}

TEST(includes_point_the_way_that_the_architecture_page_draws)
{
    copy_source();
    ck_assert_str_eq(includes_against_the_table(), "");
    put("lib/util/breach.c", "#include \"model/doc.h\"\n");
    ck_assert_str_eq(includes_against_the_table(), "model");
}

/* A module is NAME.c with NAME.h. tsort fails on a circle, and names its members. */
static struct result sort_by_includes(void)
{
    return run("grep -rE '^#include \"' --include='*.[ch]' lib daemon klog cli worker | "
               "sed -E 's|^lib/||; s|\\.[ch]:#include \"| |; s|\\.h\".*||' | tsort >/dev/null");
}

TEST(no_modules_include_each_other)
{
    copy_source();
    ck_assert_str_eq(sort_by_includes().err, "");
    put("lib/util/base.c", "#include \"util/strv.h\"\n");
    assert_contains(sort_by_includes().err, "util/strv");
}

/* A shared header can hide a circle, but the objects cannot. A table may list its rows. */
static struct result sort_by_calls(void)
{
    return run(
        "awk '{ sub(/:.*/, \"\", $1) } $NF ~ /^(driver|verb)_/ { next } "
        "$(NF - 1) == \"U\" { wanted[$1 \" \" $NF] } $(NF - 1) ~ /[TDRB]/ { home[$NF] = $1 } "
        "END { for (pair in wanted) { split(pair, part, \" \"); "
        "if (part[2] in home) print part[1], home[part[2]] } }' symbols | tsort >/dev/null");
}

TEST(no_modules_call_each_other)
{
    /* As the build lists them now: the folders may also hold the objects of deleted files. */
    must("(cd $BUILD && nm -A -g $(jq -r '.[].output | select(test(\"^(lib/lib[a-z]*.a|hwprobed|"
         "hwprobectl)[.@]\"))' compile_commands.json)) >symbols");
    ck_assert_str_eq(sort_by_calls().err, "");
    must("grep -m 1 ' T strv_add$' symbols | sed 's/ T strv_add$/ U root_open/' >breach");
    must("cat breach >>symbols");
    assert_contains(sort_by_calls().err, "root");
}

/* Arm, Intel and Apple also make processors, which are not drivers' business. */
static const char *files_naming_a_vendor(void)
{
    return run("grep -rliwE \"$(printf '%%s|' " VENDOR_NAMES ")nvml|kfd|amdgpu|i915|cuda|rocm\" "
               "lib/util lib/device lib/health lib/monitor daemon klog --include='*.[ch]'; "

               "grep -rlE '/proc/driver/nvidia|/sys/class/kfd|\"nvml[A-Z\"]' lib/model lib/client")
        .out;
}

TEST(vendors_stay_in_their_drivers)
{
    copy_source();
    ck_assert_str_eq(files_naming_a_vendor(), "");
    put("lib/device/breach.c", "bool is_theirs = streq(vendor, \"hailo\");\n");
    ck_assert_str_eq(files_naming_a_vendor(), "lib/device/breach.c");
}
