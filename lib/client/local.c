#include "client/local.h"

#include "client/amend.h"
#include "client/cache.h"
#include "client/helper_path.h"
#include "client/needs.h"
#include "device/drivers.h"
#include "drivers/wsl/windows.h"
#include "host/host.h"
#include "model/profile.h"
#include "model/tags.h"
#include "probe/health/alone.h"

void local_clear(hwprobe *context)
{
    local_meter_clear(&context->meter);
    probe_clear(&context->probe);
    sensors_clear(&context->sensors);
    alone_free(steal(context->health));
    stuck_hardware_clear(&context->stuck);
    shared_config_unref(steal(context->config));
}

static int load_config(hwprobe *context)
{
    if (context->config)
        return 0;

    cleanup(freep) struct shared_config *config = malloc(sizeof *config);
    int r = 0;

    if (!config)
        return -ENOMEM;
    *config = (struct shared_config){ 1, config_defaults() };
    /* A snapshot takes nothing from this machine, not even its configuration. */
    if (context->config_file)
        r = config_load(context->config_file, &context->error, &config->values);
    else if (!context->root_folder)
        r = config_load_leniently(NULL, &context->error, &config->values);
    if (r < 0)
        return r;
    STRV_FOREACH (warning, &config->values.warnings)
        context_warn(context, "%s", warning);
    STRV_FOREACH (mistake, &config->values.mistakes)
        context_warn(context, "skipped %s", mistake);
    context->config = steal(config);
    return 0;
}

int local_prepare(hwprobe *context)
{
    struct probe *probe = &context->probe;

    if (probe->root)
        return 0;

    int r = load_config(context);
    if (r < 0)
        return r;
    probe->config = &context->config->values;
    probe->helper = probe->helper ?: helper_path_find(context->program_runner);
    r = probe->helper ? root_open(context->root_folder, &context->error, &probe->root) : -ENOMEM;
    if (r == 0 && root_is_live(probe->root))
        probe->answers = cache_load_answers();
    return r;
}

static int take_look(hwprobe *context, bool with_sensors, struct look **ret_look)
{
    struct look_request request = {
        .probe = &context->probe,
        .previous_sensors = &context->sensors,
        .config = context->config,
        .root_folder = context->root_folder,
        .with_sensors = with_sensors,
        .runner = context->program_runner,
        .deadline = context->deadline,
    };

    int r = look_take(&request, &context->stuck, &context->error, ret_look);
    STRV_FOREACH (step, &context->stuck.steps)
        context_warn(context, "%s does not answer; going on without it", step);
    return r;
}

int local_find_stuck(hwprobe *context)
{
    cleanup(look_unrefp) struct look *look = NULL;
    struct config *config = &context->config->values;
    bool vendor_tools = config->vendor_tools;

    config->vendor_tools = false;
    int r = root_is_live(context->probe.root) ? take_look(context, true, &look) : 0;
    config->vendor_tools = vendor_tools;
    return r;
}

/* A device that the helper would be asked about has a record among the answers, if an empty one. */
static void warn_of_missing_helper(hwprobe *context)
{
    const struct probe *probe = &context->probe;
    bool is_needed = false;

    DRIVER_FOREACH (driver)
        is_needed |= driver->tool && driver->tool->in_helper &&
                     doc_length(doc_get(probe->answers, driver->tool->topic));
    if (is_needed && access(probe->helper, X_OK) < 0)
        context_warn(context,
                     "cannot run %s (%s), so a GPU's memory and dtypes may be missing; install it, "
                     "or name its folder in HWPROBE_LIBEXEC_DIR",
                     probe->helper, strerror(errno));
}

static bool asks_windows(const hwprobe *context, const char *needs)
{
    return context->python || needs_windows(needs);
}

static int note_mistakes(const struct config *config, json_object *profile)
{
    return config->mistakes.count
               ? doc_set(profile, "config_errors", doc_new_strings(&config->mistakes))
               : 0;
}

static int probe_here(hwprobe *context, const char *needs, json_object **ret_profile)
{
    cleanup(look_unrefp) struct look *look = NULL;
    struct probe *probe = &context->probe;

    probe->skip_windows = !asks_windows(context, needs);

    int r = take_look(context, needs_heat(needs, &probe->config->tags), &look);
    if (r < 0 || (r = sensors_apply(&look->sensors, probe->config, look->profile)) < 0 ||
        (r = note_mistakes(probe->config, look->profile)) < 0 ||
        (r = alone_judge(probe, probe->config, &context->health, look->evidence, look->profile)) <
            0)
        return r;
    DOC_FOREACH (warning, look->warnings)
        context_warn(context, "%s", json_object_get_string(warning));
    if (look->with_sensors) {
        sensors_clear(&context->sensors);
        context->sensors = look->sensors;
        look->sensors = (struct sensors){ 0 };
    }

    doc_replace(&probe->answers, steal(look->probe.answers));
    if (root_is_live(probe->root) && !probe->trust_answers) {
        cache_save_answers(probe->answers);
        warn_of_missing_helper(context);
    }
    probe->trust_answers = true;
    doc_replace(&probe->previous, json_object_get(look->profile));
    *ret_profile = steal(look->profile);
    return 0;
}

static int load_override(hwprobe *context, const char *path, json_object **ret_profile)
{
    cleanup(doc_freep) json_object *profile = NULL;

    int r = profile_load_override(path, &context->error, &profile);
    if (r < 0 || (r = tags_define(profile, &context->config->values.tags)) < 0 ||
        (r = alone_judge(NULL, &context->config->values, &context->health, NULL, profile)) < 0)
        return r;
    *ret_profile = steal(profile);
    return 0;
}

int local_get_profile(hwprobe *context, const char *needs, json_object **ret_profile)
{
    struct error unused;

    context->source = "file";

    int r = load_config(context);
    if (r < 0)
        return r;

    const char *configured = context->local ? NULL : context->config->values.profile;
    if (context->profile_file || configured)
        return load_override(context, context->profile_file ?: configured, ret_profile);

    r = local_prepare(context);
    /* A sandbox may hide the bus, /proc and /sys, and still show what the daemon last wrote. */
    if (r == -ENOMEDIUM && !context->local &&
        profile_load(DAEMON_FOLDER "/profile.json", &unused, ret_profile) == 0)
        return 0;
    context->source = context->root_folder ? "snapshot" : "local";
    return r < 0 ? r : probe_here(context, needs, ret_profile);
}

/* Makes `change` to a copy of the profile, which then takes its place. */
static int amend(hwprobe *context, int (*change)(hwprobe *context, json_object *copy),
                 json_object **profile)
{
    cleanup(doc_freep) json_object *copy = doc_copy(*profile);

    int r = copy ? change(context, copy) : -ENOMEM;
    r = r ?: amend_derive(copy, *profile);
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
    int r = windows_add_devices(&context->probe, profile);

    cache_save_answers(context->probe.answers);
    return r;
}

static int define_tags(hwprobe *context, json_object *profile)
{
    return load_config(context) ?: tags_define(profile, &context->config->values.tags);
}

int local_amend_daemons(hwprobe *context, const char *needs, json_object **profile)
{
    int r = 0;

    /* A system service usually has no way to Windows, but a user's process has. */
    if (asks_windows(context, needs) && is_live_wsl(context, *profile) &&
        local_prepare(context) == 0 && streq(host_os(context->probe.root), "wsl2"))
        r = amend(context, add_windows_devices, profile);
    return r == 0 && context->config_file ? amend(context, define_tags, profile) : r;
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
