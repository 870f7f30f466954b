/* A feature file for Node Feature Discovery, which makes Kubernetes node labels of it. */
#include <inttypes.h>

#include "cli/fleet/formats.h"
#include "model/health.h"
#include "model/tags.h"
#include "util/text.h"

/* NFD lets subdomains of its own through. Tags have one to themselves, to keep all 63 letters. */
#define PREFIX "hwprobe.feature.node.kubernetes.io/"
#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

enum { LONGEST_LABEL = 63, LARGEST_FILE = 65536, GIGABYTE = 1000000000 };

/* "Intel(R) Arc(TM) A770" becomes "Intel-R-Arc-TM-A770". It may come out empty. */
static char *make_label(char label[LONGEST_LABEL + 1], const char *text)
{
    size_t used = 0;

    for (text += strcspn(text, ALPHANUMERIC); *text && used < LONGEST_LABEL; text++) {
        if (strchr(ALPHANUMERIC "_.", *text))
            label[used++] = *text;
        else if (used && label[used - 1] != '-')
            label[used++] = '-';
    }
    while (used && !strchr(ALPHANUMERIC, label[used - 1]))
        used--;
    label[used] = '\0';
    return label;
}

static void put_label(const struct export *export, const char *name, const char *text)
{
    char label[LONGEST_LABEL + 1];

    if (*make_label(label, text))
        fprintf(export->out, PREFIX "%s=%s\n", name, label);
}

static void put_text(const struct export *export, const char *name, const char *key)
{
    put_label(export, name, doc_string(export->profile, key));
}

static void put_count(const struct export *export, const char *name, int64_t count)
{
    fprintf(export->out, PREFIX "%s=%" PRId64 "\n", name, count);
}

static void put_known(const struct export *export, const char *name, const char *key, int64_t unit)
{
    if (doc_int(export->profile, key))
        put_count(export, name, doc_int(export->profile, key) / unit);
}

/* A trimmed name could be another tag's, so a tag that is no valid label is left out. */
static void put_tag(const struct export *export, const char *tag)
{
    char label[LONGEST_LABEL + 1];

    if (streq(make_label(label, tag), tag))
        fprintf(export->out, "tag." PREFIX "%s=true\n", tag);
    else
        fprintf(export->out, "# Left out, as a label cannot start or end with _: %s\n", tag);
}

/* Of the cards that a job can use now. Their health counts those whose ports are down too. */
static void put_nics(const struct export *export)
{
    json_object *first = NULL, *worst = NULL;
    int64_t count = 0, least_mbps = 0;

    DOC_FOREACH (nic, profile_nics(export->profile)) {
        json_object *port = NULL;

        DOC_FOREACH (each, doc_get(nic, "ports"))
            if (!port && port_is_active(each))
                port = each;

        int64_t mbps = doc_int(port, "rate_mbps");
        if (!worst || (health_of(nic) > MAX(health_of(worst), HEALTH_OK)) ||
            (health_of(worst) == HEALTH_OK && doc_is(nic, "health", "unknown")))
            worst = nic;
        if (!port || !doc_bool(nic, "for_jobs"))
            continue;
        count++;
        first = first ?: nic;
        least_mbps = MIN(least_mbps ?: mbps, mbps ?: least_mbps);
    }
    if (worst)
        put_count(export, "nics", count);
    if (least_mbps)
        put_count(export, "nic_gbps", least_mbps / 1000);
    put_label(export, "nic_kind", doc_string(first, "kind"));
    put_label(export, "nic_health", doc_string(worst, "health"));
}

/* The daemon keeps `healthy` while it cannot tell, so as to stop nothing. It must attract nothing.
 */
static bool is_unproven(json_object *profile, const char *tag)
{
    DOC_FOREACH (definition, doc_get(profile, "tag_definitions"))
        if (startswith(json_object_get_string(definition), "healthy="))
            return false;
    return streq(tag, "healthy") && health_of(profile) != HEALTH_OK;
}

int export_nfd(const struct export *export)
{
    char date[32];

    if (export->expiry &&
        strftime(date, sizeof date, "%FT%TZ", gmtime_r(&export->expiry, &(struct tm){ 0 })))
        fprintf(export->out, "# +expiry-time=%s\n", date);
    put_text(export, "class", "hardware_class");
    put_text(export, "accelerator", "accelerator");
    put_text(export, "board", "board");
    put_text(export, "cpu_model", "cpu_model");
    put_text(export, "gpu_name", "gpu_name");
    put_text(export, "health", "health");
    put_known(export, "cores", "n_physical", 1);
    put_known(export, "ram_gb", "ram_total_bytes", GIGABYTE);
    put_known(export, "gpu_mem_gb", "gpu_mem_bytes", GIGABYTE);
    put_count(export, "gpus", tags_count_usable(export->profile, "gpu"));
    put_count(export, "npus", tags_count_usable(export->profile, "npu"));
    put_nics(export);
    DOC_FOREACH (tag, doc_get(export->profile, "tags"))
        if (!is_unproven(export->profile, json_object_get_string(tag)))
            put_tag(export, json_object_get_string(tag));

    if (ftell(export->out) > LARGEST_FILE)
        return error_set(export->error, -EFBIG,
                         "too many tags: NFD ignores a file of more than %d bytes", LARGEST_FILE);
    return 0;
}
