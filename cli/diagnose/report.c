/* `hwprobectl report`: the verb, and the parts that hwprobe knows by itself. */
#include "cli/diagnose/report.h"

#include "cli/diagnose/scrub.h"
#include "cli/topology.h"
#include "model/profile.h"

enum { RECENT_EVENTS = 20 };

static void copy_keys(struct report *report, json_object *to, json_object *from, const char *keys)
{
    char *cursor = TEXT("%s", keys);

    for (const char *key; (key = text_next_word(&cursor));)
        if (doc_get(from, key))
            keep_error(&report->failure, doc_set(to, key, json_object_get(doc_get(from, key))));
}

static void add_os(struct report *report, json_object *system)
{
    cleanup(freep) char *release = NULL;
    char line[TEXT_SIZE] = "";

    if (root_read_text(report->root, "/etc/os-release", &release) < 0)
        root_read_text(report->root, "/usr/lib/os-release", &release);
    if (text_field(release, "PRETTY_NAME", '=', line, sizeof line)) {
        const char *name = line + strspn(line, "\"'");

        report_set(report, system, "os", TEXT("%.*s", (int)strcspn(name, "\"'"), name));
    }
    if (ROOT_READ_LINE(report->root, "/proc/sys/kernel/osrelease", line) == 0)
        report_set(report, system, "kernel", line);
}

static void add_hardware(struct report *report, json_object *machine)
{
    json_object *system = report_section(report, "system");

    report_set(report, system, "hwprobe", VERSION);
    if (machine)
        report_set(report, system, "source",
                   profile_is_override(machine) ? doc_string(machine, "source")
                                                : hwprobe_source(report->cli->context));
    if (report->root)
        add_os(report, system);
    copy_keys(report, system, machine, "hardware_class arch host_os board");
    copy_keys(report, report_section(report, "cpu"), machine,
              "cpu_model n_physical n_logical n_packages numa_nodes clusters cpu_flags "
              "ram_total_bytes ram_available_bytes");
    copy_keys(report, report->doc, report->profile, "accelerators nics");
    report_list(report, "accelerators");
}

static void add_health(struct report *report, json_object *machine)
{
    if (doc_get(machine, "health"))
        copy_keys(report, report_section(report, "health"), machine, "health findings unchecked");
}

static void add_heat(struct report *report, json_object *machine)
{
    json_object *heat = report_section(report, "heat"), *sensors = NULL;

    copy_keys(report, heat, machine, "thermal_state");
    if (machine && cli_get_sensors(report->cli, &sensors) == 0)
        keep_error(&report->failure, doc_set(heat, "sensors", sensors));
}

static void add_events(struct report *report)
{
    cleanup(record_freep) hwprobe_record *record = NULL;
    hwprobe *context = report->cli->context;

    report_list(report, "events");
    if (!streq(hwprobe_source(context), "daemon"))
        report_lack(report, "events", "only hwprobed keeps them");
    else if (hwprobe_get_events(context, &record) < 0)
        report_lack(report, "events", hwprobe_message(context));

    json_object *events = doc_get(record_doc(record), "events");
    DOC_FOREACH (event, events)
        if (event_index + RECENT_EVENTS >= doc_length(events))
            copy_keys(report, doc_append_record(report->doc, "events"), event,
                      "seq realtime_usec type subject message old new");
}

static void add_software(struct report *report)
{
    static const struct {
        const char *progress;
        void (*add)(struct report *report);
    } steps[] = {
        { "Asking the compilers", report_tools },
        { "Asking the vendors' tools", report_runtimes },
        { "Asking the vendors' tools for the topology", report_vendor_topology },
        { "Asking Python", report_python },
        { "Looking for libraries", report_libraries },
        { NULL, report_environment },
    };

    FOREACH (step, steps) {
        outside_progress(step->progress);
        step->add(report);
    }
}

static int run(struct cli *cli)
{
    cleanup(doc_freep) json_object *machine = NULL, *mine = NULL, *doc = json_object_new_object();
    cleanup(root_freep) struct root *root = NULL;
    struct report report = { cli, .doc = doc };
    bool markdown = cli_option(cli, "markdown"), snapshot = cli_option(cli, "root");
    struct error unused;

    if (markdown && cli->json)
        return cli_misuse(cli, "give only one of --markdown and --json");
    if (outside_begin(cli))
        return EXIT_MISUSE;

    /* A broken machine is when a report is wanted most, so only a bad argument stops it. */
    int r = cli_get_profile(cli, &machine) ?: cli_for_caller(cli, machine, &mine);
    if (r < 0 && (snapshot || cli_option(cli, "profile")))
        return cli_error(cli, r);
    if (r < 0)
        report_lack(&report, "hardware_class", cli_reason(cli, r));
    root_open(cli_option(cli, "root"), &unused, &root);
    report.root = root;
    report.profile = mine;

    add_hardware(&report, machine);
    add_health(&report, machine);
    add_heat(&report, machine);
    add_events(&report);
    keep_error(&report.failure, doc_set(doc, "topology", topology_list(mine)));
    /* A snapshot takes nothing from this machine. */
    if (!snapshot)
        add_software(&report);
    report_section(&report, "unavailable");
    outside_end();

    cleanup(doc_freep) json_object *safe = report.failure < 0 ? NULL : scrub(doc);
    if (!safe)
        return cli_fail(cli, "out of memory");
    if (cli->json)
        return cli_print_json(cli, safe);
    report_print(safe, markdown);
    return EXIT_SUCCESS;
}

const struct verb verb_report = { "report", run };
