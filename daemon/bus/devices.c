#include "daemon/bus/devices.h"

#include "daemon/bus/encode.h"
#include "model/profile.h"
#include "model/vocabulary.h"
#include "runtimes/environment.h"
#include "util/text.h"

static int path_of(json_object *device, char **ret_path)
{
    return sd_bus_path_encode(BUS_DEVICES_PATH, record_id(device), ret_path);
}

/* sd-bus looks each object up several times, also when it lists them all. */
static json_object *index_of(struct device_objects *objects)
{
    json_object *profile = objects->publication->stable;
    int r = 0;

    if (objects->indexed == profile)
        return objects->by_id;
    doc_replace(&objects->by_id, json_object_new_object());
    DOC_FOREACH (device, profile_devices(profile))
        keep_error(&r, doc_set(objects->by_id, record_id(device), json_object_get(device)));
    doc_replace(&objects->indexed, r < 0 ? NULL : json_object_get(profile));
    return objects->by_id;
}

static json_object *device_at(struct device_objects *objects, const char *path)
{
    cleanup(freep) char *id = NULL;

    return sd_bus_path_decode(path, BUS_DEVICES_PATH, &id) > 0 ? doc_get(index_of(objects), id)
                                                               : NULL;
}

/* Firmware marks the PCI card that it booted on. A system on a chip has no choice. */
static bool is_default(json_object *device)
{
    return doc_bool(device, "boot_display") ||
           (accelerator_is_kind(device, "gpu_integrated") && !doc_get(device, "bus_id"));
}

static json_object *new_environment(json_object *device)
{
    cleanup(strv_clear) struct strv variables = { 0 };

    if (accelerator_is_usable(device) && environment_for_one(device, &variables) < 0)
        return NULL;
    return doc_new_strings(&variables);
}

/* The properties that are one key of the device's record. */
static const struct plain {
    const char *name, *key;
} plain_properties[] = {
    { "Id", "id" },     { "Kind", "kind" },     { "Vendor", "vendor" },
    { "Name", "name" }, { "Health", "health" }, { "Reason", "reason_code" },
};

static int get_property(sd_bus *bus, const char *path, const char *interface, const char *name,
                        sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    json_object *device = userdata;

    FOREACH (property, plain_properties)
        if (streq(name, property->name))
            return sd_bus_message_append_basic(reply, 's', doc_string(device, property->key));
    if (streq(name, "Usable"))
        return sd_bus_message_append(reply, "b", accelerator_is_usable(device));
    if (streq(name, "Default"))
        return sd_bus_message_append(reply, "b", is_default(device));
    if (streq(name, "Facts"))
        return encode_record(reply, accelerator_keys, device);

    cleanup(doc_freep) json_object *environment = new_environment(device);
    return environment ? encode_strings(reply, environment) : -ENOMEM;
}

#define PROPERTY(name, type)                                                                       \
    SD_BUS_PROPERTY(name, type, get_property, 0, SD_BUS_VTABLE_PROPERTY_EMITS_CHANGE)

// clang-format off
static const sd_bus_vtable vtable[] = {
    SD_BUS_VTABLE_START(0),
    SD_BUS_PROPERTY("Id", "s", get_property, 0, SD_BUS_VTABLE_PROPERTY_CONST),
    PROPERTY("Kind", "s"),
    PROPERTY("Vendor", "s"),
    PROPERTY("Name", "s"),
    PROPERTY("Health", "s"),
    PROPERTY("Reason", "s"),
    PROPERTY("Usable", "b"),
    PROPERTY("Default", "b"),
    PROPERTY("Environment", "as"),
    PROPERTY("Facts", "a{sv}"),
    SD_BUS_VTABLE_END,
};
// clang-format on

static int find_object(sd_bus *bus, const char *path, const char *interface, void *userdata,
                       void **ret_found, sd_bus_error *error)
{
    *ret_found = device_at(userdata, path);
    return *ret_found != NULL;
}

static int list_objects(sd_bus *bus, const char *prefix, void *userdata, char ***ret_paths,
                        sd_bus_error *error)
{
    json_object *devices =
        profile_devices(((struct device_objects *)userdata)->publication->stable);
    struct strv paths = { calloc(doc_length(devices) + 1, sizeof(char *)) };
    int r = paths.items ? 0 : -ENOMEM;

    DOC_FOREACH (device, devices)
        if (r >= 0 && (r = path_of(device, &paths.items[paths.count])) >= 0)
            paths.count++;
    if (r < 0) {
        strv_clear(&paths);
        return r;
    }
    *ret_paths = paths.items;
    return 0;
}

int device_objects_add(struct device_objects *objects)
{
    int r = sd_bus_add_object_manager(objects->bus, NULL, BUS_PATH);

    if (r >= 0)
        r = sd_bus_add_fallback_vtable(objects->bus, NULL, BUS_DEVICES_PATH, BUS_DEVICE_INTERFACE,
                                       vtable, find_object, objects);
    return r < 0 ? r
                 : sd_bus_add_node_enumerator(objects->bus, NULL, BUS_DEVICES_PATH, list_objects,
                                              objects);
}

void device_objects_clear(struct device_objects *objects)
{
    doc_replace(&objects->indexed, NULL);
    doc_replace(&objects->by_id, NULL);
}

static int signal_change(sd_bus *bus, const char *path, json_object *old, json_object *new)
{
    cleanup(doc_freep) json_object *old_variables = new_environment(old),
                                   *variables = new_environment(new);
    const char *names[ELEMENTS(plain_properties) + 5] = { "Facts" }, **next = names + 1;

    FOREACH (property, plain_properties)
        if (!doc_is(old, property->key, doc_string(new, property->key)))
            *next++ = property->name;
    if (accelerator_is_usable(old) != accelerator_is_usable(new))
        *next++ = "Usable";
    if (is_default(old) != is_default(new))
        *next++ = "Default";
    if (!json_object_equal(old_variables, variables))
        *next = "Environment";
    return sd_bus_emit_properties_changed_strv(bus, path, BUS_DEVICE_INTERFACE, (char **)names);
}

static int signal_device(sd_bus *bus, json_object *old, json_object *new)
{
    cleanup(freep) char *path = NULL;

    if (json_object_equal(old, new))
        return 0;

    int r = path_of(new ?: old, &path);
    if (r < 0)
        return r;
    if (old && new)
        return signal_change(bus, path, old, new);
    return new ? sd_bus_emit_object_added(bus, path) : sd_bus_emit_object_removed(bus, path);
}

int devices_signal_changes(struct device_objects *objects, const struct publication *before)
{
    const struct publication *now = objects->publication;
    int r = 0;

    /* sd-bus looks an object up to say that it has gone. */
    objects->publication = before;
    DOC_FOREACH (device, profile_devices(before->stable))
        if (!profile_find_device(now->stable, record_id(device)))
            keep_error(&r, signal_device(objects->bus, device, NULL));
    objects->publication = now;

    DOC_FOREACH (device, profile_devices(now->stable))
        keep_error(&r,
                   signal_device(objects->bus,
                                 profile_find_device(before->stable, record_id(device)), device));
    return r;
}

int devices_append_paths(sd_bus_message *message, json_object *devices)
{
    int r = sd_bus_message_open_container(message, 'a', "o");

    DOC_FOREACH (device, devices) {
        cleanup(freep) char *path = NULL;

        if (r >= 0 && (r = path_of(device, &path)) >= 0)
            r = sd_bus_message_append_basic(message, 'o', path);
    }
    return r < 0 ? r : sd_bus_message_close_container(message);
}
