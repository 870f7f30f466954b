/* The export verb: which format, where it goes, and when it is written again. */
#include <signal.h>
#include <sys/stat.h>

#include "cli/fleet/cdi.h"
#include "cli/fleet/formats.h"
#include "cli/health/summary.h"
#include "cli/profile_watch.h"
#include "client/libsystemd.h"
#include "model/env.h"
#include "model/profile.h"
#include "model/tags.h"
#include "util/file.h"

static int export_env(const struct export *export)
{
    return export_put_and_free(export, env_format(export->profile));
}

/* Without the volatile keys, since Ansible caches facts. */
static int export_ansible(const struct export *export)
{
    cleanup(doc_freep) json_object *facts = profile_without_volatile(export->profile);

    int r = doc_set_int(facts, "gpus", tags_count_usable(facts, "gpu"))
                ?: doc_set_int(facts, "npus", tags_count_usable(facts, "npu"));
    return r ?: export_put_json(export, facts);
}

/* One spec after another. Each goes to a file of its own in replace_cdi(). */
static int export_cdi(const struct export *export)
{
    int r = 0;

    FOREACH (class, cdi_classes) {
        cleanup(doc_freep) json_object *spec = NULL;

        if (keep_error(&r, cdi_make_spec(export->profile, *class, &spec)) == 0 && spec)
            r = export_put_json(export, spec);
    }
    return r;
}

static const struct format {
    const char *name;
    int (*put)(const struct export *export);
    enum { NO_HEAT, THERMAL_STATE, READINGS } heat;
    bool is_json;
    uint64_t interval_usec; /* at which --follow writes it with no change, or 0 */
} formats[] = {
    { "env", export_env, THERMAL_STATE },
    { "nfd", export_nfd, NO_HEAT, .interval_usec = 120 * USEC_PER_SEC },
    { "prometheus", export_prometheus, READINGS, .interval_usec = 15 * USEC_PER_SEC },
    { "ansible", export_ansible, NO_HEAT, .is_json = true },
    { "vllm-omni", export_vllm_omni, THERMAL_STATE, .is_json = true },
    { "cdi", export_cdi, NO_HEAT, .is_json = true },
    { "gres", export_gres, NO_HEAT },
};

struct exporter {
    struct cli *cli;
    const struct format *format;
    const char *output; /* NULL for stdout */
    uint64_t interval_usec;
    time_t expiry;             /* of what is written now, or 0 */
    json_object *last_profile; /* without free memory, which changes all the time */
    char *last_text;
};

static void exporter_clear(struct exporter *exporter)
{
    json_object_put(exporter->last_profile);
    free(exporter->last_text);
}

static int render(const struct exporter *exporter, json_object *profile, char **ret_text)
{
    cleanup(doc_freep) json_object *sensors = NULL;
    cleanup(record_freep) hwprobe_record *sample = NULL;
    cleanup(freep) char *text = NULL;
    size_t size;

    bool reads = exporter->format->heat == READINGS;

    /* In this order, the sensors are those of the sample that gave the readings. */
    if (reads && hwprobe_read(exporter->cli->context, doc_record(profile), 0, &sample) < 0)
        cli_say("%s", hwprobe_message(exporter->cli->context));

    int r = reads ? cli_get_sensors(exporter->cli, &sensors) : 0;
    if (r < 0)
        return r;

    FILE *out = open_memstream(&text, &size);
    if (!out)
        return -ENOMEM;
    r = exporter->format->put(&(struct export){
        profile, sensors, &exporter->cli->error, out, doc_get(record_doc(sample), "readings"),
        exporter->expiry, cli_option(exporter->cli, "root") });

    bool failed = ferror(out);
    if (fclose(out) != 0 || failed)
        r = -ENOMEM;
    if (r == 0)
        *ret_text = steal(text);
    return r;
}

static int replace(const char *path, const char *text, struct error *error)
{
    /* Through a link it is the file that is replaced, not the link. */
    cleanup(freep) char *target = realpath(path, NULL);
    sigset_t all, before;
    struct stat status;

    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, -EINVAL, "cannot replace %s: it is not a regular file", path);

    /* Being stopped now would leave the temporary file in the consumer's folder. */
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    int r = file_replace(target ?: path, text);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return r < 0 ? error_set(error, r, "cannot write %s: %s", path, strerror(-r)) : 0;
}

static int remove_file(const char *path, struct error *error)
{
    struct stat status;

    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, -EINVAL, "cannot remove %s: it is not a regular file", path);
    if (unlink(path) < 0 && errno != ENOENT)
        return error_set(error, negative_errno(), "cannot remove %s: %s", path, strerror(errno));
    return 0;
}

/* A spec without a device is an error to its readers, so that file goes. */
static int replace_cdi(const char *output, const char *class, json_object *profile,
                       struct error *error)
{
    cleanup(doc_freep) json_object *spec = NULL;
    cleanup(freep) char *path = NULL, *text = NULL;

    int r = cdi_file_path(output, class, error, &path) ?: cdi_make_spec(profile, class, &spec);
    if (r < 0)
        return r;
    if (spec)
        return (text = doc_format_pretty(spec)) ? replace(path, text, error) : -ENOMEM;
    return remove_file(path, error);
}

static int deliver(const struct exporter *exporter, const char *text)
{
    int r = 0;

    if (exporter->output && exporter->format->put == export_cdi) {
        FOREACH (class, cdi_classes)
            r = r
                    ?: replace_cdi(exporter->output, *class, exporter->last_profile,
                                   &exporter->cli->error);
        return r;
    }
    if (exporter->output)
        return replace(exporter->output, text, &exporter->cli->error);
    if (!*text && exporter->format->put == export_cdi)
        cli_say("no usable device gets a CDI spec; NVIDIA's need: nvidia-ctk cdi generate");
    /* main() reports a broken stdout. */
    fputs(text, stdout);
    fflush(stdout);
    return 0;
}

/* A copy in which `ok` stands only for what was checked. NULL without memory. */
static json_object *with_unknown_health(json_object *profile)
{
    cleanup(doc_freep) json_object *copy = doc_copy(profile);
    json_object *const lists[] = { profile_devices(copy), profile_nics(copy) };
    const char *unknown = health_name(HEALTH_UNKNOWN);
    int r = health_is_undecided(copy) ? doc_set_string(copy, "health", unknown) : 0;

    FOREACH (list, lists)
        DOC_FOREACH (device, *list)
            if (health_of(device) == HEALTH_OK &&
                (doc_bool(device, "silent") || doc_lists(copy, "unchecked", "daemon")))
                keep_error(&r, doc_set_string(device, "health", unknown));
    return r < 0 ? NULL : steal(copy);
}

/* Writes the export if it has changed, or in any case when it is `due`. */
static int refresh(struct exporter *exporter, bool due)
{
    cleanup(doc_freep) json_object *given = NULL, *profile = NULL, *steady = NULL;
    cleanup(freep) char *text = NULL;

    int r = cli_get_profile(exporter->cli, &given);
    if (r < 0 || !(profile = with_unknown_health(given)) || !(steady = doc_copy(profile)))
        return r ?: -ENOMEM;
    json_object_object_del(steady, "ram_available_bytes");
    if (!due && json_object_equal(steady, exporter->last_profile))
        return 0;
    doc_replace(&exporter->last_profile, steal(steady));

    /* It outlasts one write that is missed, so that a restart of the daemon changes no label. */
    if (due && exporter->output && cli_option(exporter->cli, "follow"))
        exporter->expiry =
            time(NULL) + 1 + (time_t)(exporter->interval_usec / 2 * 5 / USEC_PER_SEC);

    r = render(exporter, profile, &text);
    if (r < 0 || (!due && streq(text, exporter->last_text)))
        return r;
    free(exporter->last_text);
    exporter->last_text = steal(text);
    return deliver(exporter, exporter->last_text);
}

/* No signal tells of a temperature, and the file's age is how its reader knows that we live. */
static uint64_t next_due(const struct exporter *exporter)
{
    return exporter->format->heat == READINGS || (exporter->interval_usec && exporter->output)
               ? now_usec(CLOCK_MONOTONIC) + exporter->interval_usec
               : UINT64_MAX;
}

static void notify_ready(void)
{
    struct error error;

    if (libsystemd_load(&error) < 0)
        cli_say("cannot notify the service manager: %s", error.message);
    else
        sd.notify(true, "READY=1");
}

static int follow(struct exporter *exporter)
{
    cleanup(profile_watch_clear) struct profile_watch changes = PROFILE_WATCH_INIT;

    int r = profile_watch_start(exporter->cli, &changes) ?: refresh(exporter, true);
    if (r == 0 && getenv("NOTIFY_SOCKET"))
        notify_ready();
    for (uint64_t deadline = next_due(exporter); r == 0 && !ferror(stdout);) {
        int woken = profile_watch_wait(&changes, deadline);

        r = woken < 0 ? woken : refresh(exporter, !woken);
        if (!woken)
            deadline = next_due(exporter);
    }
    return r;
}

static int run(struct cli *cli)
{
    const char *name = cli->arguments.items[0], *output = cli_option(cli, "output");
    const char *interval = cli_option(cli, "interval");
    cleanup(exporter_clear) struct exporter exporter = {
        .cli = cli,
        .output = streq(output, "-") ? NULL : output,
    };
    char names[TEXT_SIZE] = "";

    FOREACH (format, formats) {
        text_append(names, sizeof names, ", ", format->name);
        if (streq(format->name, name))
            exporter.format = format;
    }
    if (!exporter.format)
        return cli_misuse(cli, "unknown format \"%s\"; the formats are %s", name, names);
    if (cli->json && !exporter.format->is_json)
        return cli_misuse(cli, "the %s format has no JSON form; see: hwprobectl profile", name);
    if (exporter.format->put == export_gres && cli_option(cli, "follow"))
        return cli_misuse(cli, "gres does not --follow: Slurm kills the jobs of a node whose count "
                               "of devices changes");
    exporter.interval_usec = exporter.format->interval_usec;
    if (interval && (!exporter.interval_usec || !cli_option(cli, "follow")))
        return cli_misuse(cli, "--interval is only for: export prometheus|nfd --follow");
    if (cli_option_time(cli, "interval", "1ms", NULL, &exporter.interval_usec))
        return EXIT_MISUSE;

    int r = hwprobe_need_only(cli->context, exporter.format->heat == NO_HEAT ? "accelerators tags"
                                            : exporter.format->heat == READINGS
                                                ? "accelerators thermal_state readings"
                                                : NULL);
    if (r == 0)
        r = cli_option(cli, "follow") ? follow(&exporter) : refresh(&exporter, true);
    return r < 0 ? cli_error(cli, r) : EXIT_SUCCESS;
}

const struct verb verb_export = { "export", run, .least_arguments = 1, .most_arguments = 1 };
