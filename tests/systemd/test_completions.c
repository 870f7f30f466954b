/* The completions, held to what hwprobectl says of itself. */
#include "tests/support/bus.h"
#include "tests/support/machine.h"
#include "util/strv.h"

static const char *const shells[] = { "bash", "zsh" };

static const char *offers(const char *shell, const char *line)
{
    return must("$SOURCE/tests/systemd/complete-%s 'hwprobectl %s' | LC_ALL=C sort -u | xargs",
                shell, line);
}

static const char *verbs(void)
{
    return must("hwprobectl --help | sed -n '/^Options/q; s/^  \\([a-z-]*\\).*/\\1/p' | sort |"
                "xargs");
}

static void assert_offers(const char *shell, const char *line, const char *words)
{
    cleanup(strv_clear) struct strv wanted = { 0 };
    const char *offered = offers(shell, line);

    ck_assert_int_eq(strv_add_words(&wanted, words), 0);
    ck_assert_uint_gt(wanted.count, 0);
    STRV_FOREACH (word, &wanted)
        ck_assert_msg(text_has_word(offered, word), "after \"%s\", %s lacks %s in: %.1000s", line,
                      shell, word, offered);
}

TEST(every_verb_is_offered)
{
    FOREACH (shell, shells) {
        assert_offers(*shell, "", verbs());
        assert_offers(*shell, "--root m --json ", verbs());
    }
}

TEST(every_option_of_every_verb_is_offered)
{
    cleanup(strv_clear) struct strv names = { 0 };

    ck_assert_int_eq(strv_add_words(&names, verbs()), 0);
    STRV_FOREACH (verb, &names) {
        const char *options =
            must("(hwprobectl %s -h | grep -oe '^  --[a-z-]*'; echo --help)", verb);

        FOREACH (shell, shells)
            assert_offers(*shell, format("%s --", verb), options);
    }
}

TEST(an_option_takes_its_own_kind_of_value)
{
    put("some.json", "");
    put_folder("somewhere");
    FOREACH (shell, shells) {
        ck_assert_str_eq(offers(*shell, "--root some"), "somewhere");
        ck_assert_str_eq(offers(*shell, "status --profile=some"), "some.json somewhere");
        ck_assert_str_eq(offers(*shell, "--json="), "off pretty short");
        ck_assert_str_eq(offers(*shell, "health --format "), "nagios npd");
        ck_assert_str_eq(offers(*shell, "wait --timeout "), "");
    }
}

TEST(keys_and_tags_come_from_the_daemon)
{
    machine_base();
    put("tags.conf", "[Tags]\nhuge = ram>=1000G\n");
    daemon_start("hwprobed --root m --config tags.conf");
    FOREACH (shell, shells) {
        assert_offers(*shell, "get ", "hardware_class ram_total_bytes");
        assert_offers(*shell, "wait --timeout 5 avx2 ", "huge cuda gpu_mem");
    }
}

TEST(each_offered_selector_term_and_short_name_is_a_real_one)
{
    machine_base();
    FOREACH (shell, shells) {
        assert_offers(*shell, "get ", "gpus class");
        assert_offers(*shell, "accelerators cuda ", "usable mem capability");
        ck_assert_str_eq(must("for term in %s; do hwprobectl --root m accelerators $term 2>&1 | "
                              "grep 'unknown' && hwprobectl --root m accelerators $term=1 2>&1 | "
                              "grep 'unknown key'; done | grep 'unknown key'; true",
                              offers(*shell, "accelerators ")),
                         "");
    }
}

TEST(run_takes_a_selector_and_then_a_command)
{
    put("some.py", "");
    FOREACH (shell, shells) {
        assert_offers(*shell, "run --count 2 cuda ", "free busy mem");
        assert_offers(*shell, "env ", "rocm free");
        assert_offers(*shell, "run cuda -- hwprobec", "hwprobectl");
        ck_assert_str_eq(offers(*shell, "run cuda -- cat some"), "some.py");
    }
}

TEST(every_format_of_export_is_offered)
{
    const char *formats =
        must("sed -n 's/^    { \"\\([a-z-]*\\)\", export_.*/\\1/p' $SOURCE/cli/fleet/export.c");

    FOREACH (shell, shells)
        assert_offers(*shell, "export ", formats);
}
