#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>

#include "daemon/bus/bus.h"
#include "daemon/log.h"
#include "daemon/pipeline/runtime.h"
#include "daemon/settings.h"
#include "daemon/watch/watch.h"
#include "monitor/answers.h"
#include "monitor/cache.h"

#define STATE_FOLDER "/var/lib/hwprobe"

enum { EXIT_MISUSE = 2, CARRY_ON = -1 };

struct daemon {
    struct machine machine;
    struct watchers watchers;
    struct pipeline pipeline;
    struct bus bus;
};

static const char usage[] =
    "Usage: hwprobed [OPTION...]\n"
    "\n"
    "Publishes this machine's hardware on the system bus.\n"
    "\n"
    "  --root DIR         serve the snapshot in DIR\n"
    "  --profile FILE     serve a saved profile\n"
    "  --config FILE      instead of " SYSCONF_DIR "/hwprobe/hwprobe.conf\n"
    "  --runtime-dir DIR  instead of /run/hwprobe\n"
    "  --state-dir DIR    instead of " STATE_FOLDER "; a replay has none by default\n"
    "  --check-config     exit 1, naming the mistake, if a reload would fail\n"
    "  -h, --help\n"
    "  --version\n"
    "\n"
    "See hwprobed(8).\n";

/* Returns an exit status, or CARRY_ON. */
static int parse_options(int argc, char **argv, struct options *options)
{
    static const struct option known[] = {
        { "root", required_argument, NULL, 'r' },
        { "profile", required_argument, NULL, 'p' },
        { "config", required_argument, NULL, 'c' },
        { "runtime-dir", required_argument, NULL, 'd' },
        { "check-config", no_argument, NULL, 'k' },
        { "help", no_argument, NULL, 'h' },
        { "version", no_argument, NULL, 'v' },
        { "state-dir", required_argument, NULL, 's' },
        { 0 },
    };
    const char *override = getenv("HWPROBE_PROFILE");

    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (option == 'r')
            options->root = optarg;
        else if (option == 'p')
            options->profile = optarg;
        else if (option == 'c')
            options->config = optarg;
        else if (option == 'd')
            options->runtime_folder = optarg;
        else if (option == 's')
            options->state_folder = optarg;
        else if (option == 'k')
            options->only_check = true;
        else if (option == 'h' || option == 'v')
            return fputs(option == 'h' ? usage : "hwprobed " VERSION "\n", stdout) < 0;
        else
            return EXIT_MISUSE;
    }
    if (optind < argc)
        return log_failure(EXIT_MISUSE, "Unexpected argument \"%s\"; see --help.", argv[optind]);
    if (options->root && options->profile)
        return log_failure(EXIT_MISUSE, "Give --root or --profile, not both.");
    if (streq(options->runtime_folder, ""))
        return log_failure(EXIT_MISUSE, "--runtime-dir needs a folder.");
    if (!options->root && !options->profile && override && *override)
        options->profile = override;
    if (streq(options->state_folder, ""))
        return log_failure(EXIT_MISUSE, "--state-dir needs a folder.");
    if (!options->state_folder && !options->root && !options->profile)
        options->state_folder = getenv("STATE_DIRECTORY") ?: STATE_FOLDER;
    return CARRY_ON;
}

/* What the last daemon knew, so that a restart wakes no card and changes no tag. */
static void recall(struct daemon *daemon)
{
    const char *folder = daemon->machine.options.runtime_folder;
    json_object *last = daemon->pipeline.last_profile = runtime_read(folder, "profile.json");

    monitor_recall(daemon->machine.monitor, runtime_read(folder, ANSWERS_FILE),
                   json_object_get(last));
}

static void warn(void *userdata, const char *message)
{
    log_line(LOG_WARNING, "%s", message);
}

static int open_monitor(struct machine *machine, struct error *error)
{
    int r =
        monitor_new(machine->options.root, &machine->config, warn, NULL, error, &machine->monitor);

    if (r == 0) {
        machine->monitor->polls = true;
        machine->monitor->runtime_folder = machine->options.runtime_folder;
        machine->monitor->override = machine_override(machine);
    }
    return r;
}

static int on_reload(sd_event_source *source, const struct signalfd_siginfo *info, void *userdata)
{
    struct daemon *daemon = userdata;
    struct error error = { "" };

    int r = settings_load(&daemon->machine, false, &error);
    if (r < 0)
        return log_failure(0, "Keeping the old settings: %s", error_text(&error, r));
    log_line(LOG_INFO, "Reloaded the settings.");
    daemon->machine.monitor->override = machine_override(&daemon->machine);
    scanner_request(&daemon->pipeline.scanner, SCAN_ALL | NEED_FACTS);
    return 0;
}

static int check_config(struct machine *machine)
{
    struct error error = { "" };

    int r = settings_load(machine, false, &error);
    return r < 0 ? log_failure(EXIT_FAILURE, "%s", error_text(&error, r)) : EXIT_SUCCESS;
}

static int make_loop(struct daemon *daemon)
{
    sigset_t handled;

    sigemptyset(&handled);
    sigaddset(&handled, SIGTERM);
    sigaddset(&handled, SIGINT);
    sigaddset(&handled, SIGHUP);

    sigprocmask(SIG_BLOCK, &handled, NULL);

    /* The kernel then reaps each worker, also one that leaves a driver much later. */
    signal(SIGCHLD, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);

    int r = sd_event_new(&daemon->machine.event);
    sd_event *event = daemon->machine.event;
    if (r < 0 || (r = sd_event_add_signal(event, NULL, SIGTERM, NULL, NULL)) < 0 ||
        (r = sd_event_add_signal(event, NULL, SIGINT, NULL, NULL)) < 0 ||
        (r = sd_event_add_signal(event, NULL, SIGHUP, on_reload, daemon)) < 0 ||
        (r = sd_event_set_watchdog(event, true)) < 0)
        return r;
    return pipeline_init(&daemon->pipeline, &daemon->machine, bus_callbacks(&daemon->bus));
}

static void on_connection(void *watchers, sd_bus *connection)
{
    watch_logind(watchers, connection);
}

static int start(struct daemon *daemon)
{
    struct machine *machine = &daemon->machine;
    struct watchers *watchers = &daemon->watchers;
    struct error error = { "" };

    int r = settings_load(machine, true, &error);
    r = r ?: open_monitor(machine, &error);
    r = r ?: make_loop(daemon);

    if (r < 0)
        return log_failure(r, "%s", error_text(&error, r));
    if ((r = bus_connect(&daemon->bus, &daemon->pipeline)) < 0)
        return r;

    /* Watchers come first, so that nothing falls between them and the first scan. */
    watchers->pipeline = &daemon->pipeline;
    watch_udev(watchers);
    watch_nodes(watchers);
    watch_resume(watchers, daemon->bus.object.bus);
    watch_wedges(watchers);
    if (root_is_live(machine->monitor->root))
        watch_thermal(watchers);
    recall(daemon);
    scanner_request(&daemon->pipeline.scanner, SCAN_ALL);
    return 0;
}

static void daemon_clear(struct daemon *daemon)
{
    pipeline_clear(&daemon->pipeline);
    watch_udev_clear(&daemon->watchers);
    watch_wedges_clear(&daemon->watchers);
    bus_clear(&daemon->bus);
    sd_event_source_unref(daemon->machine.dispatch_timer);
    sd_event_unref(daemon->machine.event);
    watch_thermal_clear(&daemon->watchers);
    closep(&daemon->watchers.dev.fd);
    closep(&daemon->watchers.clock_fd);
    monitor_free(daemon->machine.monitor);
    config_clear(&daemon->machine.config);
}

int main(int argc, char **argv)
{
    cleanup(daemon_clear) struct daemon daemon = {
        .machine.options.runtime_folder = DAEMON_FOLDER,
        .bus = { on_connection, &daemon.watchers },
        .watchers = { .dev.fd = -1, .clock_fd = -1 },
    };

    log_open();
    umask(022);

    int status = parse_options(argc, argv, &daemon.machine.options);
    if (status != CARRY_ON)
        return status;
    if (daemon.machine.options.only_check)
        return check_config(&daemon.machine);
    if (start(&daemon) < 0)
        return EXIT_FAILURE;

    status = sd_event_loop(daemon.machine.event);
    sd_notify(false, "STOPPING=1");
    return status < 0 ? log_failure(EXIT_FAILURE, "The event loop failed: %s", strerror(-status))
                      : status;
}
