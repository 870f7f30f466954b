#include "model/env.h"

#include <inttypes.h>
#include <stdio.h>

#include "model/keys.h"
#include "model/tags.h"
#include "util/text.h"

/* One variable past the kernel's 128 KiB would keep every program of a service from starting. */
enum { LONGEST_VALUE = 64 * KIB };

#define NEEDS_NO_QUOTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.,:-"

/* None may be called PROFILE or LIBEXEC_DIR, which are variables that we read. */
static const struct {
    const char *name;
    const char *key;
} variables[] = {
    { "CLASS", "hardware_class" },
    { "ARCH", "arch" },
    { "HOST_OS", "host_os" },
    { "BOARD", "board" },
    { "CPU_MODEL", "cpu_model" },
    { "CPU_FLAGS_COMMON", "cpu_flags_common" },
    { "N_LOGICAL", "n_logical" },
    { "N_PHYSICAL", "n_physical" },
    { "BIG_CPUS", "big_cpus" },
    { "NUMA_NODES", "numa_nodes" },
    { "RAM_TOTAL_BYTES", "ram_total_bytes" },
    { "ACCELERATOR", "accelerator" },
    { "GPU_NAME", "gpu_name" },
    { "GPU_MEM_BYTES", "gpu_mem_bytes" },
    { "SUPPORTS_BF16", "supports_bf16" },
    { "SUPPORTS_FP16", "supports_fp16" },
    { "THERMAL_STATE", "thermal_state" },
    { "TAGS", "tags" },
};

static int find_value(json_object *profile, const char *key, char value[LONGEST_VALUE])
{
    enum key_type type = key_find(profile_keys, key)->type;

    *value = '\0';
    if (type == KEY_STRINGS) {
        DOC_FOREACH (item, doc_get(profile, key))
            text_append(value, LONGEST_VALUE, " ", json_object_get_string(item));
    } else if (type == KEY_INTS) {
        struct cpuset set = doc_cpuset(profile, key);
        cleanup(freep) char *list = cpuset_format(&set);

        if (!list)
            return -ENOMEM;
        text_copy(value, LONGEST_VALUE, list);
    } else {
        text_copy(value, LONGEST_VALUE, json_object_get_string(doc_get(profile, key)) ?: "");
    }
    return 0;
}

/* Double quotes, because systemd does not read 'a'\''b' as sh does. */
static void assign(FILE *out, const char *name, const char *value)
{
    const char *quote = value[strspn(value, NEEDS_NO_QUOTES)] ? "\"" : "";

    fprintf(out, "%s=%s", name, quote);
    for (; *value; value++) {
        if (strchr("\"\\$`", *value))
            fputc('\\', out);
        fputc(*value, out);
    }
    fprintf(out, "%s\n", quote);
}

char *env_format(json_object *profile)
{
    cleanup(freep) char *value = malloc(LONGEST_VALUE), *text = NULL;
    size_t size;
    int r = 0;

    FILE *out = value ? open_memstream(&text, &size) : NULL;
    if (!out)
        return NULL;
    FOREACH (variable, variables) {
        keep_error(&r, find_value(profile, variable->key, value));
        assign(out, TEXT("HWPROBE_%s", variable->name), value);
    }
    assign(out, "HWPROBE_GPUS", TEXT("%" PRId64, tags_count_usable(profile, "gpu")));
    assign(out, "HWPROBE_NPUS", TEXT("%" PRId64, tags_count_usable(profile, "npu")));

    keep_error(&r, ferror(out) ? -ENOMEM : 0);
    return fclose(out) != 0 || r != 0 ? NULL : steal(text);
}

char *env_format_variables(const struct strv *assignments)
{
    cleanup(freep) char *text = NULL;
    size_t size;

    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    STRV_FOREACH (assignment, assignments) {
        int length = (int)strcspn(assignment, "=");

        assign(out, TEXT("%.*s", length, assignment),
               assignment + length + (assignment[length] != 0));
    }
    return text_stream_close(out, &text);
}
