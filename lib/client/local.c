#include "client/local.h"

#include "client/needs.h"
#include "drivers/wsl/windows.h"
#include "health/report.h"
#include "host/host.h"
#include "model/profile.h"
#include "model/tags.h"
#include "monitor/cache.h"
#include "monitor/views.h"

void local_clear(hwprobe *context)
{
    monitor_free(steal(context->monitor));
    if (context->config)
        config_clear(context->config);
    free(steal(context->config));
}

static void warn(void *context, const char *message)
{
    context_warn(context, "%s", message);
}

static int load_config(hwprobe *context)
{
    if (context->config)
        return 0;

    cleanup(freep) struct config *config = malloc(sizeof *config);
    int r = config ? config_load_for_client(context->config_file, context->root_folder, warn,
                                            context, &context->error, config)
                   : -ENOMEM;

    if (r == 0)
        context->config = steal(config);
    return r;
}

int local_prepare(hwprobe *context)
{
    int r = load_config(context);

    if (r == 0 && !context->monitor) {
        r = monitor_new(context->root_folder, context->config, warn, context, &context->error,
                        &context->monitor);
        if (r == 0 && monitor_is_live(context->monitor))
            monitor_recall(context->monitor, cache_load(), NULL);
    }
    if (r < 0)
        return r;

    /* A snapshot has only plain files. A worker would double the time that a bare machine takes. */
    context->monitor->workers.isolation = !monitor_is_live(context->monitor) ? ISOLATE_NOTHING
                                          : context->timeout_usec            ? ISOLATE_ALL
                                                                             : ISOLATE_DRIVERS;
    context->monitor->never_wake = context->never_wake;
    return 0;
}

static bool asks_windows(const hwprobe *context, const char *needs)
{
    return context->python || needs_windows(needs);
}

static int scan_here(hwprobe *context, const char *needs, json_object **ret_profile)
{
    struct monitor *monitor = context->monitor;
    bool is_first = !monitor->has_scanned;

    monitor->skip_windows = !asks_windows(context, needs);
    if (needs_readings(needs))
        monitor_keep_workers(monitor, true);
    monitor_request(monitor, NEED_HOST | (is_first ? NEED_FACTS : 0) |
                                 (needs_counters(needs) ? NEED_COUNTERS : 0) |
                                 (needs_heat(needs, &context->config->tags) ? NEED_THERMAL : 0));

    int r = monitor_wait(monitor, context->deadline, &context->error);
    if (r == 0 && monitor_is_live(monitor) && is_first) {
        cleanup(doc_freep) json_object *answers = view_cache(monitor);

        cache_save(answers);
    }

    /* The workers exit meanwhile. */
    r = r ?: view_profile_alone(monitor, ret_profile);
    monitor_reap(monitor);
    return r;
}

/* It takes no monitor, since it has to work where there is no /sys. */
static int load_override(hwprobe *context, const char *path, json_object **ret_profile)
{
    cleanup(doc_freep) json_object *profile = NULL;
    const struct config *config = context->config;
    int r = profile_load_override(path, &context->error, &profile);
    r = r ?: report_devices(NULL, profile);
    r = r ?: tags_define(profile, &config->tags);
    r = r ?: report_expectations(config, profile, (struct moment){ 0 });
    r = r ?: tags_derive(profile);

    if (r == 0)
        *ret_profile = steal(profile);
    return r;
}

int local_get_profile(hwprobe *context, const char *needs, json_object **ret_profile)
{
    struct error unused;

    context->source = "file";

    int r = load_config(context);
    if (r < 0)
        return r;

    const char *configured = context->local ? NULL : context->config->profile;
    if (context->profile_file || configured)
        return load_override(context, context->profile_file ?: configured, ret_profile);

    r = local_prepare(context);
    /* A sandbox may hide the bus, /proc and /sys, and still show what the daemon last wrote. */
    if (r == -ENOMEDIUM && !context->local &&
        profile_load(DAEMON_FOLDER "/profile.json", &unused, ret_profile) == 0)
        return 0;
    context->source = context->root_folder ? "snapshot" : "local";
    return r < 0 ? r : scan_here(context, needs, ret_profile);
}

/* Makes `change` to a copy of the profile, which then takes its place. */
static int amend(hwprobe *context, int (*change)(hwprobe *context, json_object *copy),
                 json_object **profile)
{
    cleanup(doc_freep) json_object *copy = doc_copy(*profile);

    int r = copy ? change(context, copy) : -ENOMEM;
    r = r ?: profile_derive_changed(copy, *profile);
    if (r == 0)
        doc_replace(profile, steal(copy));
    return r;
}

static bool is_live_wsl(const hwprobe *context, json_object *profile)
{
    return doc_is(profile, "host_os", "wsl2") && !context->root_folder &&
           !profile_is_override(profile);
}

static int add_windows_devices(hwprobe *context, json_object *profile)
{
    struct monitor *monitor = context->monitor;
    cleanup(scan_clear) struct scan scan = { monitor->root, .config = context->config,
                                             .answers = monitor->answers };
    int r = windows_add_devices(&scan, profile);
    json_object *records = doc_get(scan.answers, "windows");

    if (records && doc_set(monitor->saved, "windows", json_object_get(records)) == 0)
        cache_save(monitor->saved);
    return r;
}

static int apply_config(hwprobe *context, json_object *profile)
{
    struct moment now = { (int64_t)now_usec(CLOCK_REALTIME) };

    int r = load_config(context);
    r = r ?: tags_define(profile, &context->config->tags);
    return r ?: report_expectations(context->config, profile, now);
}

int local_amend_daemons(hwprobe *context, const char *needs, json_object **profile)
{
    int r = 0;

    /* A system service usually has no way to Windows, but a user's process has. */
    if (asks_windows(context, needs) && is_live_wsl(context, *profile) &&
        local_prepare(context) == 0 && streq(host_os(context->monitor->root), "wsl2"))
        r = amend(context, add_windows_devices, profile);
    return r == 0 && context->config_file ? amend(context, apply_config, profile) : r;
}

static int try_directml(hwprobe *context, json_object *profile)
{
    return windows_try_directml(context->python, profile, &context->error);
}

int local_try_directml(hwprobe *context, json_object **profile)
{
    return context->python && is_live_wsl(context, *profile) ? amend(context, try_directml, profile)
                                                             : 0;
}
