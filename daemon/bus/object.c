#include "daemon/bus/object.h"

#include "daemon/bus/devices.h"
#include "daemon/bus/encode.h"
#include "daemon/log.h"
#include "host/memory.h"
#include "model/condition.h"
#include "model/health.h"
#include "model/metrics.h"
#include "model/profile.h"
#include "model/selector.h"
#include "model/vocabulary.h"
#include "monitor/inhibit.h"
#include "monitor/views.h"

static const struct publisher *publisher_of(void *userdata)
{
    return &((struct object *)userdata)->pipeline->publisher;
}

static int get_property(sd_bus *bus, const char *path, const char *interface, const char *name,
                        sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    const struct publisher *publisher = publisher_of(userdata);
    const struct publication *now = &publisher->current;

    if (streq(name, "HardwareClass"))
        return sd_bus_message_append_basic(reply, 's', doc_string(now->stable, "hardware_class"));
    if (streq(name, "ThermalState"))
        return sd_bus_message_append_basic(reply, 's', doc_string(now->profile, "thermal_state"));
    if (streq(name, "Health"))
        return sd_bus_message_append_basic(reply, 's', health_name(health_of(now->stable)));
    if (streq(name, "Profile"))
        return encode_record(reply, profile_keys, now->stable);
    if (streq(name, "Accelerators"))
        return encode_records(reply, accelerator_keys, profile_devices(now->stable));
    if (streq(name, "Tags"))
        return encode_strings(reply, doc_get(now->stable, "tags"));
    if (streq(name, "KnownTags"))
        return encode_strings(reply, now->known_tags);
    if (streq(name, "Generation"))
        return sd_bus_message_append_basic(reply, 't', &publisher->generation);
    return sd_bus_message_append_basic(reply, 's', publisher->instance);
}

/* The one read that the bus loop does itself: /proc/meminfo involves no hardware. */
static int refresh_free_memory(const struct publisher *publisher)
{
    cleanup(doc_freep) json_object *memory = json_object_new_object();
    json_object *profile = publisher->current.profile;

    if (profile_is_override(profile))
        return 0;
    return probe_memory(publisher->machine->monitor->root, memory)
               ?: doc_set_known_int(profile, "ram_available_bytes",
                                    doc_int(memory, "ram_available_bytes"));
}

static int describe(sd_bus_message *call, void *userdata, sd_bus_error *error)
{
    const struct publisher *publisher = publisher_of(userdata);
    const char *json =
        refresh_free_memory(publisher) < 0 ? NULL : doc_format(publisher->current.profile);

    return json ? sd_bus_reply_method_return(call, "s", json) : -ENOMEM;
}

/*
 * 0, and if `needs` has them, readings that last until the handler returns. Or else what it should
 * return at once: 1 if it will be called again with the same message, or a negative errno.
 */
static int get_readings(struct object *object, sd_bus_message *call,
                        sd_bus_message_handler_t handler, unsigned needs,
                        json_object **ret_readings)
{
    json_object *profile = object->pipeline->publisher.current.profile;

    if (!(needs & NEEDS_READINGS) || (*ret_readings = object->served))
        return 0;
    if (profile_is_override(profile) || !doc_length(profile_devices(profile))) {
        doc_replace(&object->blank, view_readings(NULL, profile));
        return (*ret_readings = object->blank) ? 0 : -ENOMEM;
    }
    if ((*ret_readings = pipeline_get_readings(object->pipeline)))
        return 0;
    return waiters_add(&object->readers, (struct waiter){ call, 0, handler, object }) ?: 1;
}

void object_serve_readings(struct object *object, json_object *readings)
{
    /* However long the read took, it is the one that they asked for. */
    object->served = readings;
    waiters_release(&object->readers, 0, readings ? NULL : "cannot take readings: out of memory");
    object->served = NULL;
}

void object_clear(struct object *object)
{
    waiters_release(&object->rescans, UINT64_MAX, "hwprobed is stopping");
    waiters_release(&object->readers, 0, "hwprobed is stopping");
    json_object_put(object->blank);
}

static int check(sd_bus_message *call, void *userdata, sd_bus_error *error)
{
    const struct publisher *publisher = publisher_of(userdata);
    struct error why = { "" };
    json_object *readings = NULL;
    const char *condition;

    int r = sd_bus_message_read(call, "s", &condition);
    if (r < 0 || (r = refresh_free_memory(publisher)) < 0)
        return r;

    r = get_readings(userdata, call, check, condition_needs(condition, NULL), &readings);
    if (r != 0)
        return r;
    r = condition_check_with_readings(condition, publisher->current.profile, readings, &why);
    if (r == -EINVAL)
        return sd_bus_error_set(error, BUS_INTERFACE ".Error.InvalidCondition", why.message);
    return r < 0 ? r : sd_bus_reply_method_return(call, "b", r);
}

static int find(sd_bus_message *call, void *userdata, sd_bus_error *error)
{
    json_object *devices = profile_devices(publisher_of(userdata)->current.profile);
    cleanup(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    cleanup(terms_clear) struct terms selector = { 0 };
    cleanup(doc_freep) json_object *matches = NULL;
    struct error why = { "" };
    json_object *readings = NULL;
    const char *text;

    int r = sd_bus_message_read(call, "s", &text);
    if (r < 0)
        return r;
    r = selector_parse(text, &why, &selector);
    if (r == 0 && (r = get_readings(userdata, call, find, selector.needs, &readings)) != 0)
        return r;
    r = r ?: selector_select(&selector, devices, readings, &why, &matches);
    if (r == -EINVAL)
        return sd_bus_error_set(error, BUS_INTERFACE ".Error.InvalidCondition", why.message);
    if (r < 0 || (r = sd_bus_message_new_method_return(call, &reply)) < 0 ||
        (r = devices_append_paths(reply, matches)) < 0)
        return r;
    return sd_bus_send(NULL, reply, NULL);
}

static int rescan(sd_bus_message *call, void *userdata, sd_bus_error *error)
{
    struct object *object = userdata;
    uint64_t ticket = scanner_take_ticket(&object->pipeline->scanner);

    int r = sd_bus_message_get_expect_reply(call)
                ? waiters_add(&object->rescans, (struct waiter){ call, ticket })
                : 0;
    return r < 0 ? r : 1;
}

/* Not sd-bus's own check, which would also let in the daemon's account and its helpers. */
static bool is_from_root(sd_bus_message *call)
{
    cleanup(sd_bus_creds_unrefp) sd_bus_creds *sender = NULL;
    uid_t uid;

    return sd_bus_query_sender_creds(call, SD_BUS_CREDS_EUID, &sender) >= 0 &&
           sd_bus_creds_get_euid(sender, &uid) >= 0 && uid == 0;
}

static int acknowledge(sd_bus_message *call, void *userdata, sd_bus_error *error)
{
    struct pipeline *pipeline = ((struct object *)userdata)->pipeline;
    struct error why;
    const char *id, *user = "root";

    int r = sd_bus_message_read(call, sd_bus_message_get_signature(call, true), &id, &user);
    if (r < 0)
        return r;
    if (!is_from_root(call))
        return sd_bus_error_set(error, SD_BUS_ERROR_ACCESS_DENIED,
                                "only root may acknowledge a finding; use sudo");
    if ((r = health_updater_acknowledge(&pipeline->updater, id, user)) >= 0)
        return sd_bus_reply_method_return(call, "u", (uint32_t)r);

    error_format(&why,
                 "unknown device \"%.100s\"; give an id that hwprobectl health shows, a bus id, a "
                 "UUID, \"machine\" or \"all\"",
                 id);
    return sd_bus_error_set(error, BUS_INTERFACE ".Error.NoSuchDevice", why.message);
}

static int inhibit(sd_bus_message *call, void *userdata, sd_bus_error *error)
{
    struct machine *machine = publisher_of(userdata)->machine;
    const char *folder = machine->options.runtime_folder;

    if (!is_from_root(call))
        return sd_bus_error_set(error, SD_BUS_ERROR_ACCESS_DENIED,
                                "only root may inhibit; use sudo");

    cleanup(closep) int fd = inhibit_take(folder);
    if (fd < 0)
        return sd_bus_error_set_errnof(error, -fd, "cannot lock %s/inhibit: %s", folder,
                                       strerror(-fd));
    log_line(LOG_NOTICE, "Inhibited for a repair: no device is read until that ends.");
    machine_request(machine, 0);
    return sd_bus_reply_method_return(call, "h", fd);
}

static int reply_records(sd_bus_message *call, const struct key *table, json_object *list)
{
    cleanup(sd_bus_message_unrefp) sd_bus_message *reply = NULL;

    int r = list ? sd_bus_message_new_method_return(call, &reply) : -ENOMEM;
    if (r < 0 || (r = encode_records(reply, table, list)) < 0)
        return r;
    return sd_bus_send(NULL, reply, NULL);
}

static int list_sensors(sd_bus_message *call, void *userdata, sd_bus_error *error)
{
    const struct monitor *monitor = publisher_of(userdata)->machine->monitor;
    const struct stepped *sensors = &monitor->sensors;

    if (sensors->result < 0)
        return sd_bus_error_set(error, BUS_INTERFACE ".Error.ScanFailed",
                                error_text(&sensors->error, sensors->result));

    cleanup(doc_freep) json_object *list = view_sensor_records(monitor);

    return reply_records(call, sensor_keys, list);
}

static int read_devices(sd_bus_message *call, void *userdata, sd_bus_error *error)
{
    json_object *readings = NULL;

    return get_readings(userdata, call, read_devices, NEEDS_READINGS, &readings)
               ?: reply_records(call, reading_keys, readings);
}

static int list_events(sd_bus_message *call, void *userdata, sd_bus_error *error)
{
    cleanup(doc_freep) json_object *list = NULL;
    uint64_t after;

    int r = sd_bus_message_read(call, "t", &after);
    if (r < 0 || (r = publisher_list_events(publisher_of(userdata), after, &list)) < 0)
        return r;
    return reply_records(call, event_keys, list);
}

static int list_history(sd_bus_message *call, void *userdata, sd_bus_error *error)
{
    cleanup(doc_freep) json_object *list =
        history_list(&((struct object *)userdata)->pipeline->updater.history);

    return reply_records(call, finding_keys, list);
}

#define PROPERTY(name, type)                                                                       \
    SD_BUS_PROPERTY(name, type, get_property, 0, SD_BUS_VTABLE_PROPERTY_EMITS_CHANGE)

// clang-format off
static const sd_bus_vtable vtable[] = {
    SD_BUS_VTABLE_START(0),
    PROPERTY("Profile", "a{sv}"),
    PROPERTY("Accelerators", "aa{sv}"),
    PROPERTY("HardwareClass", "s"),
    PROPERTY("ThermalState", "s"),
    PROPERTY("Health", "s"),
    PROPERTY("Tags", "as"),
    PROPERTY("KnownTags", "as"),
    PROPERTY("Generation", "t"),
    SD_BUS_PROPERTY("InstanceId", "s", get_property, 0, SD_BUS_VTABLE_PROPERTY_CONST),
    SD_BUS_METHOD_WITH_NAMES("Describe", "", "", "s", SD_BUS_PARAM(json),
                             describe, SD_BUS_VTABLE_UNPRIVILEGED),
    SD_BUS_METHOD_WITH_NAMES("Check", "s", SD_BUS_PARAM(condition), "b", SD_BUS_PARAM(holds),
                             check, SD_BUS_VTABLE_UNPRIVILEGED),
    SD_BUS_METHOD_WITH_NAMES("Find", "s", SD_BUS_PARAM(selector), "ao", SD_BUS_PARAM(devices),
                             find, SD_BUS_VTABLE_UNPRIVILEGED),
    SD_BUS_METHOD_WITH_NAMES("Acknowledge", "s", SD_BUS_PARAM(id), "u", SD_BUS_PARAM(cleared),
                             acknowledge, SD_BUS_VTABLE_UNPRIVILEGED),
    SD_BUS_METHOD("Rescan", "", "", rescan, SD_BUS_VTABLE_UNPRIVILEGED),
    SD_BUS_METHOD_WITH_NAMES("ListSensors", "", "", "aa{sv}", SD_BUS_PARAM(sensors),
                             list_sensors, SD_BUS_VTABLE_UNPRIVILEGED),
    SD_BUS_METHOD_WITH_NAMES("Read", "", "", "aa{sv}", SD_BUS_PARAM(readings),
                             read_devices, SD_BUS_VTABLE_UNPRIVILEGED),
    SD_BUS_METHOD_WITH_NAMES("ListEvents", "t", SD_BUS_PARAM(after), "aa{sv}", SD_BUS_PARAM(events),
                             list_events, SD_BUS_VTABLE_UNPRIVILEGED),
    SD_BUS_METHOD_WITH_NAMES("ListHistory", "", "", "aa{sv}", SD_BUS_PARAM(findings),
                             list_history, SD_BUS_VTABLE_UNPRIVILEGED),
    SD_BUS_METHOD_WITH_NAMES("AcknowledgeAs", "ss", SD_BUS_PARAM(id) SD_BUS_PARAM(user),
                             "u", SD_BUS_PARAM(cleared), acknowledge, SD_BUS_VTABLE_UNPRIVILEGED),
    SD_BUS_METHOD_WITH_NAMES("Inhibit", "", "", "h", SD_BUS_PARAM(fd),
                             inhibit, SD_BUS_VTABLE_UNPRIVILEGED),
    SD_BUS_SIGNAL_WITH_NAMES("Event", "a{sv}", SD_BUS_PARAM(event), 0),
    SD_BUS_VTABLE_END,
};
// clang-format on

int object_add(struct object *object)
{
    return sd_bus_add_object_vtable(object->bus, NULL, BUS_PATH, BUS_INTERFACE, vtable, object);
}

int object_signal_changes(struct object *object, const struct publication *before)
{
    const struct publication *now = &object->pipeline->publisher.current;
    const struct {
        const char *name;
        json_object *old, *new;
    } values[] = {
        { "Profile", before->stable, now->stable },
        { "Accelerators", profile_devices(before->stable), profile_devices(now->stable) },
        { "HardwareClass", doc_get(before->stable, "hardware_class"),
          doc_get(now->stable, "hardware_class") },
        { "ThermalState", doc_get(before->profile, "thermal_state"),
          doc_get(now->profile, "thermal_state") },
        { "Health", doc_get(before->stable, "health"), doc_get(now->stable, "health") },
        { "Tags", doc_get(before->stable, "tags"), doc_get(now->stable, "tags") },
        { "KnownTags", before->known_tags, now->known_tags },
    };
    const char *names[ELEMENTS(values) + 2] = { 0 };
    size_t count = 0;

    FOREACH (value, values)
        if (!json_object_equal(value->old, value->new))
            names[count++] = value->name;
    names[count] = "Generation";
    return sd_bus_emit_properties_changed_strv(object->bus, BUS_PATH, BUS_INTERFACE,
                                               (char **)names);
}

int object_signal_event(struct object *object, json_object *event)
{
    cleanup(sd_bus_message_unrefp) sd_bus_message *message = NULL;

    int r = sd_bus_message_new_signal(object->bus, &message, BUS_PATH, BUS_INTERFACE, "Event");
    if (r < 0 || (r = encode_record(message, event_keys, event)) < 0)
        return r;
    return sd_bus_send(NULL, message, NULL);
}
