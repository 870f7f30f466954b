/* Slurm's gres.conf, and in a comment what slurm.conf has to say about it. */
#include <ctype.h>
#include <inttypes.h>

#include "cli/fleet/formats.h"
#include "model/classify.h"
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

static const char *name_of(json_object *device)
{
    return accelerator_is_gpu(device)           ? "gpu"
           : accelerator_is_kind(device, "npu") ? "npu"
                                                : "ai_card";
}

#define TYPE_OF(device) type_of((char[WORD_SIZE]){ 0 }, device)

/* In gpu:TYPE:COUNT a type that starts with a digit could pass for the count. */
static const char *type_of(char type[WORD_SIZE], json_object *device)
{
    if (!isalpha((unsigned char)*make_word(type, doc_string(device, "name"))))
        make_word(type, TEXT("%s %s", name_of(device), type));
    return type;
}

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
    if (doc_bool(device, "mig_enabled"))
        return "its MIG instances need AutoDetect=nvml";
    if (!is_plain_node(file_of(device)) || streq(file_of(device), "/dev/dxg"))
        return "it has no device node of its own";
    /* A job that asks for any GPU must not get the one that only drives a screen. */
    if (accelerator_is_small_gpu(device))
        return "it is a small integrated or virtual GPU";
    return NULL;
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

/* The profile says who is linked, not how many times. */
static void put_links(FILE *out, json_object *devices, json_object *device)
{
    const char *separator = " Links=";

    DOC_FOREACH (other, devices) {
        if (!accelerator_is_gpu(other))
            continue;
        fprintf(out, "%s%d", separator,
                other == device ? -1 : doc_lists(device, "peers", record_id(other)));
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

static void put_devices(FILE *out, json_object *profile, json_object *devices)
{
    bool linked = false;

    DOC_FOREACH (device, devices)
        linked |= doc_length(doc_get(device, "peers")) > 0;
    DOC_FOREACH (device, devices) {
        fprintf(out, "Name=%s Type=%s File=%s", name_of(device), TYPE_OF(device), file_of(device));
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
        const char *key = TEXT("%s:%s", name_of(device), TYPE_OF(device));

        if (doc_set_int(counts, key, doc_int(counts, key) + 1) < 0)
            return -ENOMEM;
        if (!strstr(names, name_of(device)))
            text_append(names, sizeof names, ",", name_of(device));
    }
    fprintf(out, "# In slurm.conf: GresTypes=%s\n# On this node's line there: Gres=", names);
    json_object_object_foreach (counts, key, count) {
        fprintf(out, "%s%s:%d", separator, key, json_object_get_int(count));
        separator = ",";
    }
    fputc('\n', out);
    return 0;
}

/* The profile is in the order of the bus, by which Slurm numbers devices too. */
int export_gres(const struct export *export)
{
    cleanup(doc_freep) json_object *devices = json_object_new_array();
    int r = 0;

    DOC_FOREACH (device, profile_devices(export->profile)) {
        const char *why = why_left_out(device), *reason = doc_string(device, "reason");

        if (why)
            fprintf(export->out, "# %s is left out: %s.%s%s\n", record_id(device), why,
                    *reason ? " " : "", reason);
        else
            keep_error(&r, doc_append(devices, json_object_get(device)));
    }
    if (!doc_length(devices)) {
        fputs("# This machine has no device for Slurm.\n", export->out);
        return r;
    }
    keep_error(&r, put_slurm_conf(export->out, devices));
    put_devices(export->out, export->profile, devices);
    return r;
}
