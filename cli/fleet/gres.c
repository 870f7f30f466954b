/* Slurm's gres.conf, and in a comment what slurm.conf has to say about it. */
#include <ctype.h>
#include <inttypes.h>

#include "cli/fleet/cdi.h"
#include "cli/fleet/formats.h"
#include "model/classify.h"
#include "model/instances.h"
#include "runtimes/visible.h"
#include "util/text.h"

enum { WORD_SIZE = 64 };

#define WORD(text) make_word((char[WORD_SIZE]){ 0 }, text)

/* As Slurm's own detection spells a type: "NVIDIA H200" is nvidia_h200. */
static char *make_word(char word[WORD_SIZE], const char *text)
{
    size_t length = 0;

    for (; *text && length < WORD_SIZE - 1; text++)
        if (isalnum((unsigned char)*text) || (length && *text == '-'))
            word[length++] = (char)tolower((unsigned char)*text);
        else if (length && word[length - 1] != '_')
            word[length++] = '_';
    word[length - (length && word[length - 1] == '_')] = '\0';
    return word;
}

#define TYPE_OF(device) type_of((char[WORD_SIZE]){ 0 }, device)

/* The type of a line that only keeps a GPU's number. */
#define PLACEHOLDER "not_for_jobs"

/* The device's own node comes before those that it shares. */
static const char *file_of(json_object *device)
{
    return json_object_get_string(doc_at(doc_get(device, "nodes"), 0)) ?: "";
}

/* Slurm reads brackets and commas as a list of files. */
static bool is_plain_node(const char *path)
{
    for (const char *at = path; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("/_.-", *at))
            return false;
    return startswith(path, "/dev/");
}

static const char *why_left_out(json_object *device)
{

    if (!accelerator_is_usable(device))
        return "it is not usable";
    /* Its line would have the wrong flag, or a node that all the cards share. */
    if (accelerator_is_gpu(device) && doc_get(device, "reason") &&
        !accelerator_has_api(device, "cuda") && !accelerator_has_api(device, "rocm"))
        return "it is not ready to compute";
    if (doc_bool(device, "mig_enabled") && !doc_get(device, "gpu_instance"))
        return "NVML did not describe its MIG instances";
    if (!is_plain_node(file_of(device)) || streq(file_of(device), "/dev/dxg"))
        return "it has no device node of its own";
    /* A job that asks for any GPU must not get the one that only drives a screen. */
    if (accelerator_is_small_gpu(device))
        return "it is a small integrated or virtual GPU";
    return NULL;
}

/* In gpu:TYPE:COUNT a type that starts with a digit could pass for the count. */
static const char *type_of(char type[WORD_SIZE], json_object *device)
{
    const char *name = doc_string(device, "name");

    if (why_left_out(device))
        return PLACEHOLDER;
    if (!isalpha((unsigned char)*make_word(type, name)))
        make_word(type, TEXT("%s %s", cdi_class_of(device), type));
    if (part_is_instance(device))
        make_word(type, TEXT("%.48s %lldgb", type, (doc_int(device, "mem_bytes") + GIB / 2) / GIB));
    return type;
}

/*
 * Slurm counts cores socket by socket. The profile tells a device's socket only where each socket
 * is one NUMA node; their order is that of their lowest CPUs.
 */
static void put_cores(FILE *out, json_object *profile, json_object *device)
{
    int64_t sockets = doc_int(profile, "n_packages"), cores = doc_int(profile, "n_physical");
    struct cpuset local = { 0 };
    int64_t nodes = 0, socket = 0;

    DOC_FOREACH (node, doc_get(profile, "numa"))
        if (doc_get(device, "numa_node") && doc_int(node, "node") == doc_int(device, "numa_node"))
            local = doc_cpuset(node, "cpus");
    DOC_FOREACH (node, doc_get(profile, "numa")) {
        struct cpuset cpus = doc_cpuset(node, "cpus");

        if (!cpuset_count(&cpus))
            continue;
        if (cpuset_count(&cpus) != cpuset_count(&local))
            return;
        nodes++;
        socket += cpuset_next(&cpus, 0) < cpuset_next(&local, 0);
    }
    if (sockets > 1 && nodes == sockets && cores >= sockets && cores % sockets == 0)
        fprintf(out, " Cores=%" PRId64 "-%" PRId64, socket * (cores / sockets),
                (socket + 1) * (cores / sockets) - 1);
}

/* Where the number of links is unknown, a peer has one. */
static int count_links(json_object *device, json_object *other)
{
    json_object *links = doc_get(doc_get(device, "peer_links"), part_card_id(other));

    return links ? json_object_get_int(links) : doc_lists(device, "peers", part_card_id(other));
}

static void put_links(FILE *out, json_object *devices, json_object *device)
{
    const char *separator = " Links=";

    DOC_FOREACH (other, devices) {
        if (!accelerator_is_gpu(other))
            continue;
        fprintf(out, "%s%d", separator, other == device ? -1 : count_links(device, other));
        separator = ",";
    }
}

/* With no flag Slurm sets every vendor's variable, and two of them filter AMD's cards twice. */
static const char *flag_of(json_object *device)
{
    return accelerator_has_api(device, "cuda")    ? "nvidia_gpu_env"
           : accelerator_has_api(device, "rocm")  ? "amd_gpu_env"
           : accelerator_is_from(device, "intel") ? "intel_gpu_env"
                                                  : "no_gpu_env";
}

/* A MIG instance is its card's node together with two capabilities. */
static void put_files(FILE *out, json_object *device)
{
    if (!doc_get(device, "gpu_instance")) {
        fprintf(out, " File=%s", file_of(device));
        return;
    }
    DOC_FOREACH (node, doc_get(device, "nodes"))
        if (is_plain_node(json_object_get_string(node)))
            fprintf(out, "%s%s",
                    node_index ? "," : " MultipleFiles=", json_object_get_string(node));
}

static void put_devices(FILE *out, json_object *profile, json_object *devices)
{
    bool linked = false;

    DOC_FOREACH (device, devices)
        linked |= doc_length(doc_get(device, "peers")) > 0;
    DOC_FOREACH (device, devices) {
        fprintf(out, "Name=%s Type=%s", cdi_class_of(device), TYPE_OF(device));
        put_files(out, device);
        put_cores(out, profile, device);
        if (linked && accelerator_is_gpu(device))
            put_links(out, devices, device);
        if (accelerator_is_gpu(device))
            fprintf(out, " Flags=%s", flag_of(device));
        fputc('\n', out);
    }
}

static int put_slurm_conf(FILE *out, json_object *devices)
{
    cleanup(doc_freep) json_object *counts = json_object_new_object();
    const char *separator = "";
    char names[TEXT_SIZE] = "";

    DOC_FOREACH (device, devices) {
        const char *key = TEXT("%s:%s", cdi_class_of(device), TYPE_OF(device));

        if (doc_set_int(counts, key, doc_int(counts, key) + 1) < 0)
            return -ENOMEM;
        if (!strstr(names, cdi_class_of(device)))
            text_append(names, sizeof names, ",", cdi_class_of(device));
    }
    fprintf(out, "# In slurm.conf: GresTypes=%s\n# On this node's line there: Gres=", names);
    json_object_object_foreach (counts, key, count) {
        fprintf(out, "%s%s:%d", separator, key, json_object_get_int(count));
        separator = ",";
    }
    fputc('\n', out);
    return 0;
}

/* For a GPU that the runtime counts, though it is not a usable one of the profile. */
static json_object *new_placeholder(const char *api, const char *node)
{
    json_object *device = json_object_new_object();

    doc_set_string(device, "kind", "gpu_discrete");

    doc_set(device, "apis", doc_new_words(api));
    doc_set(device, "nodes", doc_new_words(node));
    return device;
}

/*
 * Slurm gives a job the place of its line among the GPUs' lines. So each device that the runtime
 * counts before the last one for jobs has a line, and in the runtime's order.
 */
static int add_in_runtime_order(const struct visible *list, const char *api, json_object *lines)
{
    size_t kept = doc_length(lines);
    int r = 0;

    for (size_t i = 0; i < list->count; i++) {
        const struct visible_device *item = &list->items[i];
        cleanup(doc_freep) json_object *device =
            item->device ? json_object_get(item->device) : new_placeholder(api, item->node);
        cleanup(doc_freep) json_object *parts = accelerator_divide(device);

        DOC_FOREACH (part, parts) {
            if ((item->instance && !streq(record_id(part), record_id(item->instance))) ||
                !is_plain_node(file_of(part)) || streq(file_of(part), "/dev/dxg"))
                continue;
            keep_error(&r, doc_append(lines, json_object_get(part)));
            kept = why_left_out(part) ? kept : doc_length(lines);
        }
    }
    if (kept < doc_length(lines))
        json_object_array_del_idx(lines, kept, doc_length(lines) - kept);
    return r;
}

static void put_cautions(FILE *out, json_object *lines)
{
    json_object *first = doc_at(lines, 0);
    bool has_placeholder = false, needs_cgroups = false, has_unlike_cuda = false;

    DOC_FOREACH (line, lines) {
        has_placeholder |= why_left_out(line) != NULL;
        needs_cgroups |= doc_get(line, "gpu_instance") ||
                         (accelerator_is_gpu(line) && !streq(flag_of(line), flag_of(first)));
        has_unlike_cuda |=
            accelerator_has_api(line, "cuda") && !doc_is(line, "name", doc_string(first, "name"));
    }
    if (has_placeholder)
        fputs("# A line of type " PLACEHOLDER
              " keeps the numbers of the lines after it. Have jobs name\n"
              "# their type, or take that GPU from its driver and export again.\n",
              out);
    if (needs_cgroups)
        fputs("# MIG instances, and GPUs of a second vendor, need ConstrainDevices=yes in "
              "cgroup.conf.\n",
              out);
    if (has_unlike_cuda)
        fputs("# The cards differ, so jobs need CUDA_DEVICE_ORDER=PCI_BUS_ID.\n", out);
}

static int list_lines(json_object *profile, struct root *root, json_object *lines)
{
    static const char *const apis[] = { "cuda", "rocm" };
    int r = 0;

    FOREACH (api, apis) {
        cleanup(visible_clear) struct visible list = { 0 };

        r = r ?: visible_list_counted(root, profile, *api, &list);
        r = r ?: add_in_runtime_order(&list, *api, lines);
    }
    DOC_FOREACH (device, profile_devices(profile))
        if (!why_left_out(device) && !accelerator_has_api(device, "cuda") &&
            !accelerator_has_api(device, "rocm"))
            keep_error(&r, doc_append(lines, json_object_get(device)));
    return r;
}

int export_gres(const struct export *export)
{
    cleanup(doc_freep) json_object *lines = json_object_new_array();
    cleanup(doc_freep) json_object *parts = accelerators_divide(profile_devices(export->profile));
    cleanup(root_freep) struct root *root = NULL;

    if (!profile_is_override(export->profile))
        root_open(export->root_folder, NULL, &root);

    int r = list_lines(export->profile, root, lines);
    DOC_FOREACH (part, parts)
        if (why_left_out(part))
            fprintf(export->out, "# %s is left out: %s.%s%s\n", record_id(part), why_left_out(part),
                    doc_get(part, "reason") ? " " : "", doc_string(part, "reason"));
    if (!doc_length(lines)) {
        fputs("# This machine has no device for Slurm.\n", export->out);
        return r;
    }
    put_cautions(export->out, lines);
    keep_error(&r, put_slurm_conf(export->out, lines));
    put_devices(export->out, export->profile, lines);
    return r;
}
