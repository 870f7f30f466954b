/* What the config holds once it is read, strictly or leniently. */
#include "model/config.h"
#include "tests/support/machine.h"

static const char *joined(const struct strv *list)
{
    const char *text = "";

    STRV_FOREACH (item, list)
        text = format("%s%s%s", text, *text ? "|" : "", item);
    return text;
}

static struct config loaded(const char *text)
{
    struct config config;
    struct error error = { "" };

    put("c.conf", text);
    ck_assert_msg(config_load_leniently("c.conf", &error, &config) == 0, "%s", error.message);
    return config;
}

TEST(a_lenient_load_skips_only_what_is_wrong)
{
    struct config strict;
    struct error error;

    put_bytes("c.conf.d/1.conf",
              "\x7f"
              "ELF\0\0",
              6);
    put("c.conf.d/2.conf", "[Poll\nFastInterval = 1\n[Tags]\ngood = cdua\nlast = good\n");

    cleanup(config_clear) struct config config =
        loaded("[Poll]\nInterval = soon\nCheckInterval = 5\nrubbish\n"
               "[Probe]\nIgnoreDevices = amd\nIgnoreDevices = nvidia, 'x\n"
               "[Tags]\nbad = cdua\nworse = bad\ngood = gpu\n");
    ck_assert_uint_eq(config.poll_usec, config_defaults().poll_usec);
    ck_assert_uint_eq(config.check_usec, 5 * USEC_PER_SEC);
    ck_assert_uint_eq(config.fast_poll_usec, USEC_PER_SEC);
    ck_assert_str_eq(joined(&config.ignore_devices), "amd");
    ck_assert_str_eq(joined(&config.tags), "good=gpu|last=good");

    put("mistakes", joined(&config.mistakes));
    ck_assert_str_eq(must("tr '|' '\\n' <mistakes | cut -d ' ' -f 1 | xargs"),
                     "c.conf:2: c.conf:4: c.conf:7: c.conf:9: c.conf:10: c.conf.d/1.conf: "
                     "c.conf.d/2.conf:1: c.conf.d/2.conf:4:");
    ck_assert_int_eq(config_load("c.conf", &error, &strict), -EINVAL);
    ck_assert_str_eq(error.message, config.mistakes.items[0]);
    ck_assert_int_eq(config_load_leniently("none.conf", &error, &strict), -ENOENT);
}

TEST(a_file_full_of_mistakes_gives_a_bounded_list)
{
    cleanup(config_clear) struct config config =
        loaded(must("yes rubbish | head -n 5000; echo '[Tags]'; echo 'a = gpu'"));

    ck_assert_uint_eq(config.mistakes.count, 101);
    assert_contains(config.mistakes.items[100], "later mistakes are not listed");
    ck_assert_str_eq(joined(&config.tags), "a=gpu");
}

TEST(expectations_add_up_and_delays_are_separate_for_coming_and_going)
{
    cleanup(config_clear) struct config config =
        loaded("[Health]\nExpect = npu\nExpect =\n"
               "[Tags]\ncool = thermal<hot\ncool.ComesAfter = 2min\nCool.goesafter = 5s\n"
               "big = gpu\nbig.GoesAfter = 1h\nbig.GoesAfter = 0\n"
               "[Health]\nExpect = count(cuda healthy)=8 # all\nExpect = big\n");

    ck_assert_str_eq(joined(&config.mistakes), "");
    ck_assert_str_eq(joined(&config.expectations), "count(cuda healthy)=8|big");
    ck_assert_uint_eq(tag_delays_find(&config.tag_delays, "cool")->comes_usec, 120 * USEC_PER_SEC);
    ck_assert_uint_eq(tag_delays_find(&config.tag_delays, "cool")->goes_usec, 5 * USEC_PER_SEC);
    ck_assert_uint_eq(tag_delays_find(&config.tag_delays, "big")->goes_usec, 0);
}

TEST(what_the_daemon_cannot_follow_or_time_is_refused)
{
    static const char *const mistakes[][2] = {
        { "[Tags]\nidle = has(busy<10)\n", "c.conf:2: idle: busy changes" },
        { "[Tags]\nidle = has(asleep)\n", "without notice" },
        { "[Health]\nExpect = count(free>1G)>1\n", "without notice" },
        { "[Health]\nExpect = cdua\n", "c.conf:2: Expect: unknown tag" },
        { "[Tags]\ncool.ComesAfter = 5\n", "does not define \"cool\"" },
        { "[Tags]\na = gpu\na.ComesAfter = soon\n", "expected a time" },
        { "[Tags]\na = gpu\na.Delay = 5\n", ".ComesAfter or .GoesAfter" },
        { "[Poll]\nColour = 5\n", "unknown key in [Poll]; see" },
    };

    machine_base();
    FOREACH (mistake, mistakes) {
        put("c.conf", (*mistake)[0]);
        assert_refused(run("hwprobectl --root m --config c.conf check gpu"), 255, (*mistake)[1]);
    }
}

TEST(a_device_is_ignored_by_its_address_as_any_tool_prints_it)
{
    static const char *const spellings[] = {
        "1a:06.0",          "00000000:1A:06.0", "0:1a:6.0",
        "pci-1a:06.0",      "pci@0000:1a:06.0", "pci_0000_1a_06_0",
        "pci-0000_1a_06_0", "PCI:26:6:0",       "PCI:26@0:6:0",
        "1a:06.*",          "00000000:1a:*",    "/sys/bus/pci/devices/0000:1a:06.0",
        "[1022:17f0]",      "0x1022:0x17f0",
    };

    machine_base();
    machine_pci("0000:1a:06.0", "1022:17f0", "118000", NULL);
    machine_amd_card("0001:1a:06.0");
    FOREACH (spelling, spellings) {
        put("c.conf", format("[Probe]\nIgnoreDevices = %s\n", *spelling));
        ck_assert_msg(streq(jq(must("hwprobectl --root m --config c.conf profile"),
                               "[.accelerators[].id] | join(\" \")"),
                            "pci-0001:1a:06.0"),
                      "%s", *spelling);
    }
}

TEST(a_command_warns_of_an_entry_that_matches_no_device)
{
    machine_base();
    machine_amd_card("0000:03:00.0");
    put("c.conf", "[Probe]\nIgnoreDevices = 03:00.0\n");
    ck_assert_str_eq(run("hwprobectl --root m --config c.conf class").err, "");
    put("c.conf", "[Probe]\nIgnoreDevices = 03:00.0, 09:00.0\n");
    assert_refused(run("hwprobectl --root m --config c.conf class"), 0,
                   "\"09:00.0\" matches no device");
    assert_refused(run(LIVE "hwprobectl --local --config c.conf class"), 0,
                   "\"09:00.0\" matches no device");
}

TEST(entries_that_match_nothing_are_given_as_they_were_written)
{
    cleanup(config_clear) struct config config =
        loaded("[Probe]\nIgnoreDevices = 00:06.0 00:07.0, AMD nvidai\nIgnoreDevices = 00:07.0\n");
    cleanup(strv_clear) struct strv names = { 0 }, unmatched = { 0 };

    ck_assert_int_eq(strv_add_words(&names, "pci-0000:00:06.0 0000:00:06.0 amd 1002:744c"), 0);
    ck_assert_int_eq(config_unmatched_devices(&config, &names, &unmatched), 0);
    ck_assert_str_eq(joined(&unmatched), "00:07.0|nvidai");
}
