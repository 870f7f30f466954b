/* The public calls that make a `hwprobe`, set it up, and tell how the last question went. */
#include "client/bus.h"
#include "client/local.h"
#include "client/record.h"

static int set_string(char **field, const char *value)
{
    char *copy = value ? strdup(value) : NULL;

    if (value && !copy)
        return -ENOMEM;
    free(*field);
    *field = copy;
    return 0;
}

const char *hwprobe_version(void)
{
    return VERSION;
}

int hwprobe_new(hwprobe **ret_probe)
{
    cleanup(hwprobe_freep) hwprobe *context = calloc(1, sizeof *context);
    const char *override = secure_getenv("HWPROBE_PROFILE");

    if (!context || set_string(&context->profile_file, override && *override ? override : NULL) < 0)
        return -ENOMEM;
    *ret_probe = steal(context);
    return 0;
}

void hwprobe_free(hwprobe *probe)
{
    if (!probe)
        return;
    local_clear(probe);
    bus_closep(&probe->bus);
    strv_clear(&probe->warnings);
    free(probe->root_folder);
    free(probe->profile_file);
    free(probe->config_file);
    free(probe->python);
    free(probe->needs);
    free(probe);
}

static int use_source(hwprobe *context, const char *folder, const char *file)
{
    local_clear(context);
    context->local = true;
    context->only_daemon = false;
    return set_string(&context->root_folder, folder) ?: set_string(&context->profile_file, file);
}

int hwprobe_use_daemon(hwprobe *probe)
{
    int r = use_source(probe, NULL, NULL);

    probe->local = false;
    probe->only_daemon = true;
    return r;
}

int hwprobe_use_local(hwprobe *probe)
{
    return use_source(probe, NULL, NULL);
}

int hwprobe_use_root(hwprobe *probe, const char *folder)
{
    return folder ? use_source(probe, folder, NULL) : -EINVAL;
}

int hwprobe_use_file(hwprobe *probe, const char *path)
{
    return path ? use_source(probe, NULL, path) : -EINVAL;
}

int hwprobe_set_config(hwprobe *probe, const char *path)
{
    local_clear(probe);
    return set_string(&probe->config_file, path);
}

int hwprobe_set_timeout(hwprobe *probe, uint64_t usec)
{
    /* So that adding it to the clock cannot overflow. */
    probe->timeout_usec = MIN(usec, (uint64_t)INT64_MAX);
    return 0;
}

int hwprobe_set_autostart(hwprobe *probe, bool autostart)
{
    probe->never_start_daemon = !autostart;
    /* Whoever wants the daemon started also wants it asked. */
    if (autostart)
        probe->silent_until = 0;
    return 0;
}

int hwprobe_set_wake(hwprobe *probe, bool wake)
{
    probe->never_wake = !wake;
    return 0;
}

int hwprobe_set_python(hwprobe *probe, const char *path)
{
    return set_string(&probe->python, path);
}

int hwprobe_need_only(hwprobe *probe, const char *names)
{
    return set_string(&probe->needs, names);
}

const char *hwprobe_source(const hwprobe *probe)
{
    return probe->source ?: "";
}

const char *hwprobe_next_warning(hwprobe *probe)
{
    return probe->warnings_given < probe->warnings.count
               ? probe->warnings.items[probe->warnings_given++]
               : NULL;
}

const char *hwprobe_message(const hwprobe *probe)
{
    return probe->error.message;
}
