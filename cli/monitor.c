#include <poll.h>

#include "cli/cli.h"
#include "cli/screen.h"
#include "util/number.h"

static void print_event(const struct cli *cli, json_object *event)
{
    time_t seconds = (time_t)(doc_int(event, "realtime_usec") / (int64_t)USEC_PER_SEC);
    char when[32] = "";
    struct tm local;

    /* The library's own notes have no number, and are no results. */
    if (!doc_get(event, "seq")) {
        if (!doc_is(event, "type", "profile_changed"))
            cli_say("%s%s", doc_string(event, "message"),
                    doc_is(event, "type", "daemon_stopped") ? " Waiting for it." : "");
        return;
    }
    if (cli->json) {
        puts(doc_format(event) ?: "{}");
        return;
    }
    if (localtime_r(&seconds, &local))
        strftime(when, sizeof when, "%F %T", &local);
    screen_print(INK_DIM, TEXT("%s %4lld ", when, (long long)doc_int(event, "seq")));
    screen_print(INK_BOLD, TEXT("%-19s ", doc_string(event, "type")));
    printf("%s: %s\n", doc_string(event, "subject"), doc_string(event, "message"));
}

static int run(struct cli *cli)
{
    const char *since = cli_option(cli, "since");
    hwprobe_watch *watch = NULL;
    int64_t seq = 0;

    if (since && (parse_int(since, &seq) < 0 || seq < 0))
        return cli_misuse(
            cli, "--since is the number that monitor prints after an event's time, not \"%s\"",
            since);

    int r = since ? hwprobe_watch_new_since(cli->context, NULL, (uint64_t)seq, &watch)
                  : hwprobe_watch_new(cli->context, &watch);
    if (r == -EOPNOTSUPP)
        return cli_misuse(cli, "%s", hwprobe_message(cli->context));

    while (r >= 0 && fflush(stdout) == 0) {
        hwprobe_record *event;

        r = hwprobe_watch_next(watch, &event);
        if (r == 0)
            poll(&(struct pollfd){ .fd = hwprobe_watch_fd(watch), .events = POLLIN }, 1, -1);
        if (r > 0) {
            print_event(cli, record_doc(event));
            hwprobe_record_free(event);
        }
    }
    hwprobe_watch_free(watch);
    return r < 0 ? cli_error(cli, r) : EXIT_FAILURE;
}

const struct verb verb_monitor = { "monitor", run };
