#include "runtimes/environment.h"

#include <stdio.h>

#include "device/drivers.h"

static int add_joined(struct strv *variables, const char *name, json_object *devices,
                      const char *key)
{
    cleanup(freep) char *text = NULL;
    size_t size;

    FILE *out = open_memstream(&text, &size);
    if (!out)
        return -ENOMEM;
    fprintf(out, "%s=", name);
    DOC_FOREACH (device, devices)
        fprintf(out, "%s%s", device_index ? "," : "", doc_string(device, key));
    return fclose(out) != 0 ? -ENOMEM : strv_add(variables, text);
}

int environment_add_list(struct strv *variables, const char *name, json_object *devices)
{
    return add_joined(variables, name, devices, "runtime_name");
}

const char *environment_dri_prime(char text[TEXT_SIZE], json_object *device)
{
    text_format(text, TEXT_SIZE, "DRI_PRIME=pci-%s", doc_string(device, "bus_id"));
    for (char *mark; (mark = strpbrk(text, ":."));)
        *mark = '_';
    return text;
}

static int add_render_choice(json_object *device, struct strv *variables)
{
    if (!doc_get(device, "bus_id") || !accelerator_has_api(device, "drm") ||
        text_has_word(drivers_find(device)->without_mesa ?: "", doc_string(device, "driver")))
        return 0;
    return strv_add(variables, ENVIRONMENT_DRI_PRIME(device));
}

static int add_part(json_object *parts, json_object *device, json_object *name)
{
    json_object *part = doc_copy(device);

    return doc_append(parts, part)
               ?: doc_set_string(part, "runtime_name", json_object_get_string(name));
}

/* A copy of the device for each thing that the runtime is to show of it. */
static int add_parts(json_object *parts, json_object *device)
{
    /* Only MIG leaves a partitioned card with a UUID that means nothing else. */
    bool is_ambiguous = doc_get(device, "partition_mem_bytes") && !doc_bool(device, "mig_enabled");
    json_object *uuid = is_ambiguous ? NULL : doc_get(device, "uuid");
    int r = 0;

    DOC_FOREACH (name, doc_get(device, "runtime_names"))
        keep_error(&r, add_part(parts, device, name));
    /* Only a device that the vendor's runtime counts has an index. */
    if (doc_get(device, "runtime_names") || !doc_get(device, "index"))
        return r;
    if (!is_ambiguous || !doc_get(device, "instances"))
        return add_part(parts, device, uuid ?: doc_get(device, "index"));

    DOC_FOREACH (instance, doc_get(device, "instances")) {
        cleanup(doc_freep) json_object *index =
            json_object_new_int64(doc_int(device, "index") + (int64_t)instance_index);

        keep_error(&r, add_part(parts, device, index));
    }
    return r;
}

static int add_for_driver(const struct driver *driver, json_object *devices, struct strv *variables)
{
    cleanup(doc_freep) json_object *parts = json_object_new_array();
    int r = 0;

    DOC_FOREACH (device, devices)
        if (accelerator_is_from(device, driver->vendor) && drivers_find(device) == driver)
            keep_error(&r, add_parts(parts, device));
    return r < 0 || !doc_length(parts) ? r : driver->add_variables(parts, variables);
}

int environment_for(json_object *devices, struct strv *variables)
{
    int r = add_joined(variables, "HWPROBE_DEVICES", devices, "id");

    DRIVER_FOREACH (driver)
        if (driver->add_variables)
            keep_error(&r, add_for_driver(driver, devices, variables));
    return keep_error(&r, add_render_choice(doc_at(devices, 0), variables));
}

int environment_for_one(json_object *device, struct strv *variables)
{
    cleanup(doc_freep) json_object *devices = json_object_new_array();

    return doc_append(devices, json_object_get(device)) ?: environment_for(devices, variables);
}
