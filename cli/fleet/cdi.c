#include "cli/fleet/cdi.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/stat.h>

#include "model/classify.h"
#include "model/instances.h"
#include "util/text.h"

/*
 * A runtime drops a whole file whose version it does not know. This is the lowest, and serves while
 * nodes have no hostPath and no name starts with a digit.
 */
#define CDI_VERSION "0.3.0"

const char *const cdi_classes[3] = { "gpu", "npu", "ai_card" };

const char *cdi_class_of(json_object *device)
{
    return accelerator_is_gpu(device)           ? "gpu"
           : accelerator_is_kind(device, "npu") ? "npu"
                                                : "ai_card";
}

/* NVIDIA's driver and WSL's need the host's libraries in the container too. */
static bool nodes_are_enough(json_object *device)
{
    return !accelerator_has_api(device, "cuda") && !accelerator_has_api(device, "dxg") &&
           !doc_is(device, "driver", "nvidia") && !doc_is(device, "source", "tegra");
}

/* The id, as far as a name can hold it. A bad or repeated name would void the whole spec. */
static void name_device(json_object *device, json_object *taken, char name[TEXT_SIZE])
{
    const char *id = record_id(device);
    char *stem = TEXT("%s%.200s", isalpha((unsigned char)*id) ? "" : "id-", id);
    size_t length = strlen(stem);

    for (char *at = stem; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("_.:-", *at))
            *at = '_';
    while (!isalnum((unsigned char)stem[length - 1]))
        stem[--length] = '\0';
    text_format(name, TEXT_SIZE, "%s", stem);
    for (int twin = 2; streq(name, "all") || doc_find(taken, "name", name); twin++)
        text_format(name, TEXT_SIZE, "%s_%d", stem, twin);
}

/* A bare path has the runtime take the numbers and the mode from the host, at each start. */
static int add_nodes(json_object *device, json_object *nodes)
{
    int r = 0;

    DOC_FOREACH (path, doc_get(device, "nodes")) {
        const char *text = json_object_get_string(path);

        if (!startswith(text, "/dev/") || doc_find(nodes, "path", text))
            continue;

        json_object *node = json_object_new_object();
        keep_error(&r, doc_set_string(node, "path", text));
        keep_error(&r, doc_append(nodes, node));
    }
    return r;
}

static int add_entry(json_object *entries, const char *name, json_object *nodes)
{
    json_object *entry = json_object_new_object();

    int r = doc_append(entries, entry) ?: doc_set_string(entry, "name", name);
    r = r ?: doc_set(entry, "containerEdits", json_object_new_object());
    return r ?: doc_set(doc_get(entry, "containerEdits"), "deviceNodes", json_object_get(nodes));
}

/* A card has the nodes of all its partitions, since its own reaches only the first. */
static int add_device(json_object *device, json_object *entries, json_object *all_nodes)
{
    cleanup(doc_freep) json_object *nodes = json_object_new_array();
    char name[TEXT_SIZE];
    int r = add_nodes(device, nodes) ?: add_nodes(device, all_nodes);

    DOC_FOREACH (instance, accelerator_instances(device))
        r = r ?: add_nodes(instance, nodes) ?: add_nodes(instance, all_nodes);
    if (r < 0 || !doc_length(nodes))
        return r;
    name_device(device, entries, name);
    return add_entry(entries, name, nodes);
}

int cdi_make_spec(json_object *profile, const char *class, json_object **ret_spec)
{
    cleanup(doc_freep) json_object *entries = json_object_new_array();
    cleanup(doc_freep) json_object *all_nodes = json_object_new_array(), *spec = NULL;
    int r = 0;

    DOC_FOREACH (device, profile_devices(profile)) {
        if (!accelerator_is_usable(device) || !streq(cdi_class_of(device), class) ||
            !nodes_are_enough(device))
            continue;
        keep_error(&r, add_device(device, entries, all_nodes));
        DOC_FOREACH (instance, accelerator_instances(device))
            keep_error(&r, add_device(instance, entries, all_nodes));
    }
    if (r == 0 && doc_length(entries)) {
        spec = json_object_new_object();
        keep_error(&r, add_entry(entries, "all", all_nodes));
        keep_error(&r, doc_set_string(spec, "cdiVersion", CDI_VERSION));
        keep_error(&r, doc_set_string(spec, "kind", TEXT(CDI_VENDOR "/%s", class)));
        keep_error(&r, doc_set(spec, "devices", steal(entries)));
    }
    if (r == 0)
        *ret_spec = steal(spec);
    return r;
}

const char *cdi_file_ending(const char *path)
{
    return endswith(path, ".json") || endswith(path, ".yaml") ? strrchr(path, '.') : NULL;
}

int cdi_file_path(const char *output, const char *class, struct error *error, char **ret_path)
{
    const char *suffix = streq(class, "gpu") ? "" : TEXT("-%s", class);
    const char *ending = cdi_file_ending(output);
    struct stat status;
    char *path;
    int r;

    if (stat(output, &status) == 0 && S_ISDIR(status.st_mode))
        r = asprintf(&path, "%s/hwprobe%s.json", output, suffix);
    else if (ending)
        r = asprintf(&path, "%.*s%s%s", (int)(ending - output), output, suffix, ending);
    else
        return error_set(error, -EINVAL,
                         "%s is no folder, and container runtimes read only files named *.json or "
                         "*.yaml; give --output one of those",
                         output);
    if (r < 0)
        return -ENOMEM;
    *ret_path = path;
    return 0;
}
