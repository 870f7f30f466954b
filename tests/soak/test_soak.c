/* A few seconds of scripts/soak, and that it notices what it is there to notice. */
#include "tests/support/harness.h"

#ifdef SANITIZED /* ASan would hold freed memory back, and its own tables grow for a while. */
#define SOAK                                                                                       \
    "ASAN_OPTIONS=$ASAN_OPTIONS:quarantine_size_mb=0:malloc_context_size=0 TMPDIR=$PWD "           \
    "python3 -B $SOURCE/tests/soak/soak.py --build $BUILD --slack-kib 2048 --seconds "
#else
#define SOAK                                                                                       \
    "TMPDIR=$PWD python3 -B $SOURCE/tests/soak/soak.py --build $BUILD --slack-kib 512 --seconds "
#endif

static const char *failed_soak(void)
{
    struct result result = run(SOAK "1");

    ck_assert_msg(result.status == 1, "%s%s", result.out, result.err);
    return result.out;
}

TEST(the_daemon_stands_a_short_soak)
{
    struct result result = run(SOAK "4");

    ck_assert_msg(result.status == 0, "%.1500s%.1500s", result.out, result.err);
    assert_contains(result.out, "helpers killed");
}

TEST(a_daemon_that_leaks_fails_it)
{
    put_program("bin/hwprobed",
                "LD_PRELOAD=$LD_PRELOAD:$BUILD/tests/soak/leak.so exec $BUILD/hwprobed \"$@\"");

    const char *out = failed_soak();
    assert_contains(out, "FAULT the daemon's descriptors grew");
    assert_contains(out, "FAULT the daemon's memory grew");
}

TEST(a_signal_about_a_steady_card_fails_it)
{
    /* Once the flood has begun, the first card loses its node. */
    put_program("bin/hwprobed", "( (until grep -qs Xid m/dev/kmsg; do sleep 0.05; done; "
                                "rm m/dev/dri/renderD128) >/dev/null 2>&1 & )\n"
                                "exec $BUILD/hwprobed \"$@\"");

    const char *out = failed_soak();
    assert_contains(out, "FAULT accelerator_changed of pci-0000:01:00.0, which is steady");
    assert_contains(out, "FAULT PropertiesChanged about /org/hwprobe/Probe1/");
    assert_contains(out, "FAULT Find gave 7 of the steady cards");
    assert_contains(out, "FAULT GetManagedObjects does not have pci-0000:01:00.0");
}

/* The verdict on four changes of the slot, told as `events`: pairs of seq and what happened. */
static const char *verdict(const char *events)
{
    put("judge.py",
        format("from verdicts import *\n"
               "told = [dict(seq=seq, type='accelerator_' + what, subject=PLUGGED)\n"
               "        for seq, what in [%s]]\n"
               "told.append(dict(seq=told[-1]['seq'] + 1, type='health_changed', subject=NOISY,\n"
               "                 new='failed'))\n"
               "print(*wrong_events(told, 4))\n",
               events));
    return must("PYTHONPATH=$SOURCE/tests/soak python3 -B judge.py");
}

TEST(a_gap_in_seq_and_events_out_of_turn_fail_it)
{
    ck_assert_str_eq(verdict("(1, 'added'), (2, 'removed'), (3, 'added'), (4, 'removed')"), "");
    ck_assert_str_eq(verdict("(1, 'added'), (2, 'removed'), (4, 'added'), (5, 'removed')"),
                     "seq went from 2 to 4");
    assert_contains(verdict("(1, 'added'), (2, 'added'), (3, 'removed'), (4, 'removed')"),
                    "not in turn");
}
