#include "cli/snapshot/scrub.h"

#include <fnmatch.h>

#include "cli/diagnose/acs.h"
#include "device/ports.h"
#include "device/scan.h"
#include "model/health.h"
#include "model/metrics.h"
#include "model/profile.h"
#include "util/text.h"

#define UUID_SHAPE "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
#define ALIAS_SHAPE "00000000-0000-0000-0000-xxxxxxxxxxxx"
#define MAC_SHAPE "xx:xx:xx:xx:xx:xx"

/* Lines are named by how they start. Where a driver may add lines, only known ones are kept. */
static const struct file_rule {
    const char *path; /* pattern */
    const char *keep[8];
    const char *keep_with[7]; /* lines that have one of these anywhere are kept too */
    const char *drop[3];
    const char *cut_at;     /* the rest of each line goes */
    const char *zero_after; /* the word after this is zeroed */
    bool words_are_lines;
} rules[] = {
    { "/proc/cmdline",
      { "amd_iommu=", "intel_iommu=", "iommu=", "nomodeset", "--" },
      { "blacklist=", "modeset", ".force_probe=", ".force-probe=", ".runpm=" },
      .words_are_lines = true },
    { "*/modprobe.d/*",
      { "blacklist", "alias" },
      { "modeset=", "force_probe=", "/false", "/true", "runpm=", "DynamicPowerManagement=" } },
    { "*/dkms.conf", { "BUILT_MODULE_NAME" } },
    { "/proc/cpuinfo", .drop = { "Serial", "serial" }, .zero_after = "identification = " },
    { "/proc/version", .cut_at = " (" },
    { "/proc/driver/nvidia/version", { "NVRM" }, .cut_at = " (" },
    { "/proc/driver/nvidia/params",
      { "PreserveVideoMemoryAllocations", "DynamicPowerManagement:" } },
    { "/proc/self/limits", { "Max locked memory", "Max stack size" } },
    { "/proc/self/status", { "CapEff" } },
    { "/proc/self/mounts", { "shm /dev/shm " }, { " /dev/shm " } },
    { "/proc/self/uid_map", { "0 0 4294967295" }, { " 4294967295" } },
    { "/proc/driver/nvidia/gpus/*/information",
      { "Model", "Bus ", "Device Minor", "GPU Excluded", "GPU Firmware", "Video BIOS" } },
    { "/sys/class/kfd/*/properties", .drop = { "unique_id", "hive_id" } },
    /* No line begins so, and none is kept. */
    { "*/serial_number", { "\n" } },
    { "/sys/bus/pci/slots/*", { "\n" } },
    { "*/uevent",
      { "DRIVER=", "DEVNAME=", "PCI_CLASS=", "PCI_ID=", "PCI_SLOT_NAME=", "OF_COMPATIBLE_" } },
};

static bool has_shape(const char *text, const char *shape)
{
    for (; *shape; shape++, text++)
        if (*shape == 'x' ? !*text || !strchr("0123456789abcdefABCDEF", *text) : *text != *shape)
            return false;
    return true;
}

static void zero(char *text, const char *shape)
{
    for (; *shape; shape++, text++)
        if (*shape == 'x')
            *text = '0';
}

void scrub_text(char *text)
{
    for (; *text; text++) {
        if (has_shape(text, ALIAS_SHAPE))
            text += strlen(ALIAS_SHAPE) - 1;
        else if (has_shape(text, UUID_SHAPE))
            zero(text, UUID_SHAPE);
        else if (has_shape(text, MAC_SHAPE))
            zero(text, MAC_SHAPE);
    }
}

int scrub_path(char *path, struct strv *uuids)
{
    const int length = strlen(UUID_SHAPE), digits = 8;

    for (; *path; path++) {
        if (has_shape(path, MAC_SHAPE))
            zero(path, MAC_SHAPE);
        if (!has_shape(path, UUID_SHAPE))
            continue;

        const char *uuid = TEXT("%.*s", length, path);
        size_t index = 0;
        while (index < uuids->count && !streq(uuids->items[index], uuid))
            index++;
        if (index == uuids->count && strv_add(uuids, uuid) < 0)
            return -ENOMEM;
        zero(path, UUID_SHAPE);
        memcpy(path + length - digits, TEXT("%0*zx", digits, index), digits);
    }
    return 0;
}

static bool starts_with_any(const char *line, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (startswith(line, *prefixes))
            return true;
    return false;
}

static bool is_kept(const struct file_rule *rule, const char *line)
{
    for (const char *const *part = rule->keep_with; *part; part++)
        if (strstr(line, *part))
            return true;
    return (!rule->keep[0] || starts_with_any(line, rule->keep)) &&
           !starts_with_any(line, rule->drop);
}

static size_t apply(const struct file_rule *rule, char *data)
{
    char *cursor = data, *end = data, *found;

    for (char *line; (line = (rule->words_are_lines ? text_next_word : text_next_line)(&cursor));) {
        if (!is_kept(rule, line + strspn(line, " \t")))
            continue;
        if (rule->cut_at && (found = strstr(line, rule->cut_at)))
            *found = '\0';
        if (rule->zero_after && (found = strstr(line, rule->zero_after))) {
            found += strlen(rule->zero_after);
            memset(found, '0', strcspn(found, " ,"));
        }

        /* The separator goes before the line, so as never to run into what is still to be read. */
        size_t length = strlen(line);
        if (end > data)
            *end++ = rule->words_are_lines ? ' ' : '\n';
        end = (char *)memmove(end, line, length) + length;
    }
    if (end > data)
        *end++ = '\n';
    *end = '\0';
    return (size_t)(end - data);
}

/* A card's VPD has its serial number. All that counts is the mark of a switch's manager. */
static size_t scrub_vpd(char *data, size_t size)
{
    size = memmem(data, size, VPD_SWITCH_MANAGER, strlen(VPD_SWITCH_MANAGER))
               ? strlen(VPD_SWITCH_MANAGER)
               : 0;
    memcpy(data, VPD_SWITCH_MANAGER, size);
    return size;
}

/* Of a port's extended capabilities, only ACS is kept: another holds its serial number. */
static void scrub_config(unsigned char *config, size_t size)
{
    unsigned char acs[ACS_SIZE] = { 0 };
    size_t at = acs_find(config, size);

    if (size < EXTENDED_START + ACS_SIZE)
        return;
    if (at)
        memcpy(acs, config + at, ACS_SIZE);
    memset(config + EXTENDED_START, 0, size - EXTENDED_START);
    memcpy(config + EXTENDED_START, acs, ACS_SIZE);
}

size_t scrub_file(const char *path, char *data, size_t size)
{
    if (endswith(path, "/vpd"))
        return scrub_vpd(data, size);
    if (endswith(path, "/config"))
        scrub_config((unsigned char *)data, size);
    FOREACH (rule, rules)
        if (fnmatch(rule->path, path, 0) == 0)
            size = apply(rule, data);
    scrub_text(data);
    return size;
}

/* MIG instances are chosen by UUID, so theirs stay distinct. A partition's is not in the replay. */
static int scrub_instances(json_object *card, const char *key)
{
    int r = 0;

    DOC_FOREACH (instance, doc_get(card, key))
        if (startswith(doc_string(instance, "uuid"), "MIG-"))
            keep_error(
                &r, doc_set_string(instance, "uuid",
                                   TEXT("MIG-00000000-0000-0000-0000-%08x%04zx",
                                        (unsigned)text_hash(record_id(card)), instance_index + 1)));
        else if (doc_get(instance, "uuid"))
            json_object_object_del(instance, "uuid");
    return r;
}

int scrub_answers(json_object *answers, json_object **ret_answers)
{
    static const char *const bookkeeping[] = { "binding", "uuid", "serial" };
    json_object *kept = NULL;
    int r = 0;

    json_object_object_foreach (answers, topic, records) {
        if (!doc_length(records))
            continue;
        kept = kept ?: json_object_new_object();
        keep_error(&r, doc_set(kept, topic, doc_copy(records)));
        DOC_FOREACH (record, doc_get(kept, topic)) {
            keep_error(&r, scrub_instances(record, metrics[METRIC_MIG_DEVICES].key));
            FOREACH (key, bookkeeping)
                if (doc_get(record, *key))
                    json_object_object_del(record, *key);
        }
    }
    *ret_answers = kept;
    return r;
}

static int scrub_findings(json_object *profile)
{
    cleanup(doc_freep) json_object *findings = health_list_findings(profile);
    int r = findings ? 0 : -ENOMEM;

    DOC_FOREACH (finding, findings) {
        json_object *device = profile_find_device(profile, doc_string(finding, "subject"));

        json_object_object_del(finding, "uuid");
        json_object_object_del(finding, "serial");
        json_object_object_del(finding, "slot");
        keep_error(&r, doc_set_known_string(finding, "uuid", doc_string(device, "uuid")));
    }
    return r;
}

int scrub_devices(json_object *profile, json_object **answers)
{
    cleanup(doc_freep) json_object *aliases = json_object_new_array();
    int r = 0;

    DOC_FOREACH (device, profile_devices(profile)) {
        const char *real = doc_string(device, "uuid");
        json_object *record = *real ? json_object_new_object() : NULL;

        keep_error(&r, scrub_instances(device, "instances"));
        if (!*real)
            continue;

        /* In the shape that the runtime's variable takes. */
        const char *alias = TEXT(
            strlen(real) > strlen(UUID_SHAPE) ? "GPU-00000000-0000-0000-0000-%012zx" : "GPU-%016zx",
            device_index + 1);
        keep_error(&r, doc_set_string(device, "uuid", alias));
        keep_error(&r, doc_set_string(record, "id", record_id(device)));
        keep_error(&r, doc_set_string(record, "uuid", alias));
        keep_error(&r, doc_append(aliases, record));
    }
    if (keep_error(&r, scrub_findings(profile)) < 0 || !doc_length(aliases))
        return r;
    *answers = *answers ?: json_object_new_object();
    return doc_set(*answers, ALIASES_TOPIC, steal(aliases));
}
