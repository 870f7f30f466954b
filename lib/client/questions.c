/* The public questions, and the choice of where each answer comes from. */
#include "client/last_findings.h"
#include "client/local.h"
#include "client/needs.h"
#include "client/readings.h"
#include "client/remote.h"
#include "model/condition.h"
#include "model/selector.h"
#include "monitor/views.h"

/* Takes the result of asking the daemon, and tells whether it is final. A failure is usually a
 * reason to probe. */
static bool daemon_decides(hwprobe *context, int r)
{
    if (r == 0)
        context->source = "daemon";
    if (!context->only_daemon)
        context->error.message[0] = '\0';
    return r == 0 || context->only_daemon;
}

/* `failure` is that of asking the daemon, or 0 if it was not asked. */
static int get_without_daemon(hwprobe *context, int failure, const char *needs,
                              json_object **ret_profile)
{
    int r = local_get_profile(context, needs, ret_profile);

    if (r < 0 || !failure || !streq(context->source, "local"))
        return r;
    return last_findings_add(*ret_profile, failure == -ETIMEDOUT || failure == -ENOBUFS);
}

static int get_profile(hwprobe *context, bool ask_daemon, const char *needs,
                       json_object **ret_profile)
{
    cleanup(doc_freep) json_object *profile = NULL;

    int r = ask_daemon ? remote_get_profile(context, &profile) : 0;

    if (ask_daemon && daemon_decides(context, r))
        r = r ?: local_amend_daemons(context, needs, &profile);
    else
        r = get_without_daemon(context, r, needs, &profile);
    r = r ?: local_try_directml(context, &profile);
    if (r == 0)
        *ret_profile = steal(profile);
    return r;
}

int hwprobe_get_profile(hwprobe *probe, hwprobe_record **ret_profile)
{
    json_object *profile = NULL;

    context_begin(probe);

    int r = get_profile(probe, context_uses_daemon(probe), probe->needs, &profile);
    if (r == 0)
        *ret_profile = doc_record(profile);
    return context_end(probe, r);
}

int hwprobe_get_class(hwprobe *probe, char **ret_class)
{
    cleanup(doc_freep) json_object *property = NULL, *profile = NULL;
    /* A configuration of the caller's own has to be read, and may be refused. */
    bool ask_property = context_uses_daemon(probe) && !probe->config_file;
    int r = 0;

    context_begin(probe);
    if (!ask_property ||
        !daemon_decides(
            probe,
            r = remote_get(probe, (struct bus_call){ .property = "HardwareClass" }, &property)))
        r = get_profile(probe, context_uses_daemon(probe) && !ask_property, "hardware_class",
                        &profile);
    if (r < 0)
        return context_end(probe, r);

    char *name = strdup(json_object_get_string(property) ?: doc_string(profile, "hardware_class"));
    if (name)
        *ret_class = name;
    return context_end(probe, name ? 0 : -ENOMEM);
}

int hwprobe_for_caller(hwprobe *probe, const hwprobe_record *profile, hwprobe_record **ret_profile)
{
    json_object *view = NULL;

    int r = context_for_caller(probe, record_doc(profile), &view);
    if (r == 0)
        *ret_profile = doc_record(view);
    return r;
}

int hwprobe_get_sensors(hwprobe *probe, hwprobe_record **ret_sensors)
{
    cleanup(doc_freep) json_object *profile = NULL;
    json_object *list = NULL;
    int r = 0;

    context_begin(probe);
    if (!context_uses_daemon(probe) ||
        !daemon_decides(probe, r = remote_get(probe, (struct bus_call){ "ListSensors" }, &list))) {
        r = local_get_profile(probe, "thermal_state", &profile);
        list = r < 0 ? NULL : view_sensor_records(probe->monitor);
    }
    return r < 0 ? context_end(probe, r)
                 : context_end_with_list(probe, "sensors", list, ret_sensors);
}

int hwprobe_get_events(hwprobe *probe, hwprobe_record **ret_events)
{
    json_object *list = NULL;

    context_begin(probe);
    if (!context_uses_daemon(probe))
        return error_set(&probe->error, -EOPNOTSUPP,
                         "events come from the daemon, not from a local probe, snapshot or file");

    int r = remote_get(probe, (struct bus_call){ "ListEvents" }, &list);
    return r < 0 ? context_end(probe, r) : context_end_with_list(probe, "events", list, ret_events);
}

int hwprobe_get_profile_sensors(hwprobe *probe, hwprobe_record **ret_sensors)
{
    if (!probe->source || streq(probe->source, "daemon"))
        return hwprobe_get_sensors(probe, ret_sensors);
    context_begin(probe);
    return context_end_with_list(probe, "sensors", view_sensor_records(probe->monitor),
                                 ret_sensors);
}

int hwprobe_check(hwprobe *probe, const hwprobe_record *profile, const char *condition)
{
    cleanup(doc_freep) json_object *readings = NULL;
    json_object *doc = record_doc(profile);

    context_begin(probe);
    condition = condition ?: "";

    int r = readings_for_terms(probe, doc, condition_needs(condition, NULL), &readings)
                ?: condition_check_with_readings(condition, doc, readings, &probe->error);
    return r < 0 ? context_end(probe, r) : r;
}

int hwprobe_select(hwprobe *probe, const hwprobe_record *profile, const char *selector,
                   hwprobe_record **ret_matches)
{
    cleanup(terms_clear) struct terms terms = { 0 };
    cleanup(doc_freep) json_object *readings = NULL;
    json_object *matches = NULL;
    struct error why = { "" };

    context_begin(probe);

    int count = selector_parse(selector ?: "", &why, &terms);
    if (count >= 0 &&
        (count = readings_for_terms(probe, record_doc(profile), terms.needs, &readings)) < 0)
        why = probe->error;
    if (count >= 0)
        count =
            selector_select(&terms, profile_devices(record_doc(profile)), readings, &why, &matches);
    if (count >= 0)
        keep_error(&count, context_end_with_list(probe, "accelerators", matches, ret_matches));
    if (count <= 0)
        probe->error = why;
    return count < 0 ? context_end(probe, count) : count;
}

int hwprobe_get_readings(hwprobe *probe, hwprobe_record **ret_readings)
{
    cleanup(record_freep) hwprobe_record *profile = NULL;
    char *needs = probe->needs;
    bool never_wake = probe->never_wake;

    /* The devices alone, and no card is woken to learn its name. */
    probe->needs = NEEDS_ONLY_READINGS;
    probe->never_wake = true;

    int r = hwprobe_get_profile(probe, &profile);
    probe->needs = needs;
    probe->never_wake = never_wake;
    return r ?: hwprobe_read(probe, profile, HWPROBE_READ_PROCESSES, ret_readings);
}
