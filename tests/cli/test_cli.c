/* hwprobectl's plain verbs, and its manners. */
#include "tests/support/bus.h"
#include "tests/support/machine.h"

static void build_machine(void)
{
    machine_base();
    machine_zone(0, 45000);
    machine_amd_card("0000:03:00.0");
    machine_pci("0000:c5:00.1", "1022:17f0", "118000", NULL);
}

TEST(values_are_bare_and_options_go_anywhere)
{
    build_machine();
    ck_assert_str_eq(must("hwprobectl --root m class"), "rocm_discrete");
    ck_assert_str_eq(must("hwprobectl class --json --root=m"), "\"rocm_discrete\"");
    ck_assert_str_eq(must("hwprobectl get --root m cpu_model"), "Test CPU");
    ck_assert_str_eq(must("hwprobectl --root m get cpu_flags"), "avx2 f16c fma");
    ck_assert_str_eq(must("hwprobectl --root m get supports_bf16"), "true");
    ck_assert_str_eq(must("hwprobectl --root m get big_cpus --json=short"), "[0,1]");
    ck_assert_str_eq(
        must("hwprobectl --root m describe"),
        "class=rocm_discrete arch=x86_64 host_os=linux cores=2 n_logical=2 ram=16384000000 "
        "accelerator=rocm_discrete gpu_mem=25753026560 thermal=nominal");
}

TEST(status_is_the_default_and_says_why_not)
{
    build_machine();

    const char *screen = must("hwprobectl --root m");
    assert_contains(screen, "       Class  rocm_discrete\n");
    assert_contains(screen, "      Memory  16.3 GB, 12.2 GB available\n");
    assert_contains(screen, "Accelerators  Radeon RX 7900 XTX: usable (rocm drm)\n");
    assert_contains(screen, "AMD XDNA2 NPU: not here\n");
    assert_contains(screen, "sudo modprobe amdxdna");
    assert_contains(screen, "        Heat  nominal, 45.0 °C on acpitz");
    assert_jq(must("hwprobectl --root m status --json"), ".hardware_class", "rocm_discrete");
}

TEST(accelerators_is_a_table_or_an_array)
{
    build_machine();
    ck_assert_str_eq(must("hwprobectl --root m accelerators | head -n 3"),
                     "ID                KIND          NAME                MEMORY   DRIVER  APIS    "
                     "  STATE     HEALTH\n"
                     "pci-0000:03:00.0  gpu_discrete  Radeon RX 7900 XTX  25.7 GB  amdgpu  rocm "
                     "drm  usable    ok\n"
                     "pci-0000:c5:00.1  npu           AMD XDNA2 NPU       shared   -       -       "
                     "  not here  ok");
    assert_jq(must("hwprobectl --root m accelerators --json"), "map(.usable)", "[true,false]");
}

TEST(colour_is_only_for_a_terminal_without_no_color)
{
    build_machine();
    assert_lacks(must("hwprobectl --root m"), "\033");
    assert_contains(must("TERM=xterm script -qec 'hwprobectl --root m' /dev/null"),
                    "\033[1mrocm_discrete");
    assert_lacks(must("TERM=xterm NO_COLOR=0 script -qec 'hwprobectl --root m' /dev/null"), "\033");
}

TEST(the_daemon_is_asked_first_and_the_machine_probed_without_one)
{
    machine_base();
    put("p.json", "{\"arch\": \"riscv64\"}");
    ck_assert_str_eq(must(LIVE "hwprobectl class"), "x86_cpu");
    daemon_start("hwprobed --profile p.json");
    ck_assert_str_eq(must(LIVE "hwprobectl class"), "other_cpu");
    ck_assert_str_eq(must(LIVE "hwprobectl get arch"), "riscv64");
    ck_assert_str_eq(must(LIVE "hwprobectl --local class"), "x86_cpu");
}

TEST(misuse_is_2_and_failure_is_1)
{
    machine_base();
    put_folder("empty");
    assert_refused(run("hwprobectl staus"), 2, "did you mean \"status\"");
    assert_refused(run("hwprobectl --root m get"), 2, "usage: hwprobectl get KEY");
    assert_refused(run("hwprobectl --root m get n_logicl"), 2, "did you mean \"n_logical\"");
    assert_refused(run("hwprobectl --root m class extra"), 2, "usage");
    assert_refused(run("hwprobectl --root m class --timeout 3"), 2,
                   "class has no option --timeout");
    assert_refused(run("hwprobectl class --root"), 2, "--root needs a value");
    assert_refused(run("hwprobectl class --root ''"), 2, "--root needs a value");
    assert_refused(run("hwprobectl class --root m --local"), 2, "only one of");
    assert_refused(run("hwprobectl --root empty class"), 1, "empty is not a snapshot");
    assert_refused(run("hwprobectl --root m profile >/dev/full"), 1, "cannot write");
}

TEST(help_and_version_go_to_stdout)
{
    assert_contains(must("hwprobectl --help"), "  accelerators ");
    assert_contains(must("hwprobectl wait -h"), "wait CONDITION [--timeout SEC]");
    ck_assert_str_eq(must("hwprobectl --version"), "hwprobectl " VERSION);
    assert_contains(must("hwprobed --help"), "--runtime-dir");
    ck_assert_str_eq(must("hwprobed --version"), "hwprobed " VERSION);
}

#define EACH_VERB                                                                                  \
    "for verb in $(hwprobectl --help | sed -nE '/^Options/q; s/^  ([a-z]+).*/\\1/p'); do "

TEST(each_verb_has_help_that_fits_with_an_example_and_its_manual_page)
{
    ck_assert_str_eq(must(EACH_VERB "echo $verb; done | sort"),
                     must("grep -oE 'X[(][a-z]+' $BUILD/cli/verbs.h | cut -c3- | sort"));
    ck_assert_str_eq(
        must("hwprobectl --help | awk 'length > 80';" EACH_VERB
             "hwprobectl $verb --help >help; awk 'length > 80' help;"
             "grep -qE \"^  (sudo )?hwprobectl $verb\" help || echo $verb has no example;"
             "page=$(sed -n 's/^See \\([a-z-]*\\)(1).*/\\1/p' help);"
             "grep -qE \"[* ]$verb[* ]\" $SOURCE/man/$page.1.scd || echo $verb is not in $page; "
             "done"),
        "");
    assert_contains(must("hwprobectl wait --help"), "CONDITION is terms");
    assert_lacks(must("hwprobectl class --help"), "CONDITION");
    assert_lacks(must("hwprobectl history --help"), "--root");
}

/* The bad --json is refused after the other options, and before anything is done. */
TEST(a_verb_accepts_the_options_that_its_help_explains_and_no_others)
{
    ck_assert_str_eq(
        must(EACH_VERB
             "hwprobectl $verb --help >$verb.help; done;"
             "own=$(cat *.help | grep -oE -- '^  --[a-z-]+' | sort -u | "
             "grep -vwE 'json|machine|local|root|profile|config|python');" EACH_VERB
             "for option in $own; do explained=$(grep -cE -- \"^  $option .* [a-z]\" $verb.help);"
             "refused=$(hwprobectl $verb $option=1 --json=no 2>&1 | grep -c 'has no option');"
             "[ $explained != $refused ] || echo $verb $option; done; done"),
        "");
    assert_contains(must("cat run.help"), "\n  --mem SIZE ");
}

/* The examples' files and commands are not there, and so most fail, but none as a misuse. */
TEST(the_examples_in_help_are_understood)
{
    build_machine();
    put("examples",
        format(
            "%s\n",
            must(EACH_VERB
                 "hwprobectl $verb --help; done | sed -nE "
                 "'s/ (&&|[|]|>)( |>|[a-z]).*//; s/ --follow / /; s/^  (sudo )?hwprobectl //p'")));
    ck_assert_str_eq(
        must("while read -r words; do case $words in "
             "wait*) words=\"$words --timeout 0\";; top) words='top --count 1';;"
             "run*) words=\"run --timeout 0 ${words#run}\";; record*) words=\"${words%%%% -- *} -- "
             "true\";; esac;"
             "eval \"hwprobectl --root m $words\" 2>&1 >/dev/null </dev/null; done <examples | "
             "grep -E 'usage:|has no (option|key)|unknown (verb|key|tag|API|format)|needs a "
             "value|, not \"|"
             "did you mean|is no check'; true"),
        "");
    assert_contains(must("cat examples"), "run --wait --count 2 'cuda mem>=40G' -- ./serve\n");
}

TEST(help_and_the_manual_put_the_verbs_in_the_same_groups)
{
    const char *help = must("hwprobectl --help | sed -nE '1,3d; /^Options/q; /^[A-Z]/p; "
                            "s/^  ([a-z]+).*/\\1/p'");

    assert_contains(help, "Is it free?\nreadings\nps\ntop\n");
    ck_assert_str_eq(must("sed -nE '/^# VERBS/,/^# OPTIONS/{s/^## //p; s/^[*]([a-z]+).*/\\1/p}' "
                          "$SOURCE/man/hwprobectl.1.scd"),
                     help);
}

TEST(a_misspelt_option_is_met_with_one_that_the_verb_has)
{
    assert_refused(run("hwprobectl wait gpu --timout 3"), 255, "did you mean \"timeout\"");
    assert_refused(run("hwprobectl class --jsn"), 2, "did you mean \"json\"");
    assert_refused(run("hwprobectl class --timout 3"), 2, "no option --timout; see --help");
    assert_refused(run("hwprobectl class --verbose"), 2, "no option --verbose; see --help");
    assert_refused(run("hwprobectl class -x"), 2, "no option -x; see --help");
}

TEST(a_selector_picks_among_the_accelerators)
{
    build_machine();
    assert_jq(must("hwprobectl --root m accelerators rocm 'mem>=20G' -j"), "map(.kind)",
              "[\"gpu_discrete\"]");
    assert_jq(must("hwprobectl --root m accelerators '!usable' -j"), "map(.kind)", "[\"npu\"]");
    assert_lacks(must("hwprobectl --root m accelerators npu"), "Radeon");
    assert_refused(run("hwprobectl --root m accelerators 'rocm mem>=80G'"), 0, "mem is 25.7 GB");
    ck_assert_str_eq(must("hwprobectl --root m accelerators cuda --json=short"), "[]");
    assert_refused(run("hwprobectl --root m accelerators cdua"), 2, "did you mean \"cuda\"");
}

TEST(get_takes_the_short_names_of_conditions)
{
    build_machine();
    ck_assert_str_eq(must("for name in gpus npus class ram thermal; do "
                          "hwprobectl --root m get $name; done | xargs"),
                     "1 0 rocm_discrete 16384000000 nominal");
}

TEST(nothing_is_suggested_for_a_name_that_is_far_from_all)
{
    machine_base();
    assert_refused(run("hwprobectl --root m get wavelength"), 2, "unknown key");
    assert_lacks(run("hwprobectl --root m get wavelength").err, "did you mean");
    assert_refused(run("hwprobectl frobnicate"), 2, "unknown verb \"frobnicate\". See");
}

TEST(a_refusal_says_what_to_do)
{
    build_machine();
    assert_refused(run("hwprobectl --root m get vram"), 2, "did you mean \"gpu_mem\"");
    assert_refused(run("hwprobectl --root m record ls -l"), 2, "put -- before the command");
    assert_refused(run("hwprobectl --root m advise 20G"), 2, "--need 20G");
    assert_refused(run("hwprobectl --root m history"), 2, "leave out --root");
    assert_refused(run("hwprobectl --root m class x"), 2, "\"x\" is one argument too many");
    assert_refused(run("hwprobectl --root m top cuda --count 1"), 0,
                   "no accelerator matches \"cuda\"");
}

TEST(available_memory_that_is_unknown_is_not_reported_as_none)
{
    put("p.json", "{\"arch\": \"x86_64\", \"ram_total_bytes\": 8000000000}");
    assert_contains(must("hwprobectl --profile p.json report --python false"), " 8.0 GB\n");
}

TEST(status_shows_the_processors_heat_unless_another_sensor_is_worse)
{
    machine_base();
    put_in(machine_zone(0, 41000), "type", "cpu-thermal");

    const char *radio = machine_zone(1, 55000);
    put_in(radio, "type", "iwlwifi_1");
    assert_contains(must("hwprobectl --root m"), "nominal, 41.0 °C on cpu-thermal");
    put_in(radio, "temp", "85000");
    assert_contains(must("hwprobectl --root m"), "hot, 85.0 °C on iwlwifi_1");
}

/* Goes before a command, which then takes ./etc for /etc. */
#define WITH_ETC "unshare -m sh -c 'mount --bind etc " SYSCONF_DIR " && exec env \"$@\"' - "

TEST(a_mistake_in_the_systems_config_is_skipped_and_shown)
{
    skip_unless_root();
    if (run("unshare -m true").status)
        skip("needs a mount namespace");
    machine_base();
    put("etc/hwprobe/hwprobe.conf", "[Tags]\nsmall = ram<100G\n");
    assert_lacks(must(WITH_ETC LIVE "hwprobectl --local 2>&1"), "skipped");

    put("etc/hwprobe/hwprobe.conf", "[Tags]\nbig = rma>=100G\nsmall = ram<100G\n");
    assert_refused(run(WITH_ETC LIVE "hwprobectl --local check small"), 0, "hwprobe.conf:2");
    assert_contains(must(WITH_ETC LIVE "hwprobectl --local"), "Config  skipped");
    assert_contains(run(WITH_ETC LIVE "hwprobectl --local doctor config").out, "hwprobe.conf:2");
    assert_refused(run("hwprobectl --root m --config etc/hwprobe/hwprobe.conf class"), 1,
                   "hwprobe.conf:2");
}
