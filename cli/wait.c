#include "cli/condition.h"
#include "cli/profile_watch.h"
#include "model/condition.h"

/* However short the timeout, the first look gets this long. */
#define FIRST_LOOK_USEC USEC_PER_SEC

static void give_until(struct cli *cli, uint64_t deadline)
{
    uint64_t now = now_usec(CLOCK_MONOTONIC);

    hwprobe_set_timeout(cli->context, deadline == UINT64_MAX ? 0 : MAX(deadline, now + 1) - now);
}

/* A check that the deadline cuts short is a no, for the last reason that is known. */
static int judge_until(struct cli *cli, uint64_t deadline)
{
    struct error last = cli->error;

    give_until(cli, deadline);

    int judgement = judge_condition(cli);
    if (judgement != -ETIMEDOUT)
        return judgement;
    error_format(&cli->error, "%s", last.message[0] ? last.message : hwprobe_message(cli->context));
    return DOES_NOT_HOLD;
}

static int run(struct cli *cli)
{
    cleanup(profile_watch_clear) struct profile_watch changes = PROFILE_WATCH_INIT;
    const char *timeout = cli_option(cli, "timeout");
    uint64_t start = now_usec(CLOCK_MONOTONIC), usec = 0;

    int status = cli_option_time(cli, "timeout", "0", NULL, &usec);
    if (status)
        return status;

    uint64_t deadline = timeout ? start + usec : UINT64_MAX;
    /* --timeout 0 asks for one whole look, as `check` takes. */
    uint64_t first_deadline = usec ? start + MAX(usec, FIRST_LOOK_USEC) : UINT64_MAX;

    give_until(cli, first_deadline);

    int r = profile_watch_start(cli, &changes);
    if (r < 0)
        return cli_error(cli, r);
    /* No signal tells of free memory. */
    changes.always_poll |= (condition_needs(cli->terms, NULL) & NEEDS_UNANNOUNCED) != 0;

    int judgement = judge_until(cli, first_deadline);
    while (judgement > HOLDS && (r = profile_watch_wait(&changes, deadline)) > 0)
        judgement = judge_until(cli, deadline);
    if (r < 0)
        return cli_fail(cli, "cannot wait: %s", strerror(-r));
    if (judgement > HOLDS)
        error_format(&cli->error, "timed out: %s", cli->error.message);
    return judge_report(cli, judgement, judgement == HOLDS ? EXIT_SUCCESS : EXIT_NO);
}

const struct verb verb_wait = { "wait", run, .most_arguments = SIZE_MAX, .gates = true,
                                .skip_windows = true };
