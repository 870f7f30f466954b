#include "model/tags_built_in.h"

#include "model/classify.h"
#include "model/vocabulary.h"
#include "util/text.h"

static const char built_in[] = CLASS_NAMES " " ARCH_NAMES " " HOST_OS_NAMES " " CPU_FLAG_NAMES
                                           " " API_NAMES " " VENDOR_NAMES " " FEATURE_TAG_NAMES;

/* What a loaded file's `accelerator` says when it lists no devices to say it. */
static const struct implication {
    const char *prefix;
    const char *tags;
} implied[] = {
    { "cuda_", "gpu cuda nvidia" }, { "rocm_", "gpu rocm amd" }, { "intel_", "gpu intel" },
    { "ai_card:", "ai_card" },      { "npu:", "npu" },
};

static const struct {
    const char *tag, *key, *value;
} states[] = {
    { "healthy", "health", "ok" },
    { "on_ac", "power_supply", "ac" },
    { "on_battery", "power_supply", "battery" },
};

char *tag_defined_by(char *buffer, size_t size, const char *definition)
{
    size_t length = MIN(strcspn(definition, "="), size - 1);

    memcpy(buffer, definition, length);
    buffer[length] = '\0';
    return buffer;
}

bool tag_is_valid(const char *name)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");

    return length > 0 && length <= LIMIT_TAG && !name[length];
}

bool tag_is_built_in(const char *name)
{
    return text_has_word(built_in, name);
}

/* Tags become file names, and a loaded profile can hold any text. */
static int add(struct strv *tags, const char *name)
{
    return tag_is_valid(name) ? strv_add(tags, name) : 0;
}

static int add_all(struct strv *tags, json_object *names)
{
    int r = 0;

    DOC_FOREACH (name, names)
        keep_error(&r, add(tags, json_object_get_string(name)));
    return r;
}

static int add_device(struct strv *tags, json_object *device)
{
    int r = add(tags, accelerator_is_gpu(device) ? "gpu" : doc_string(device, "kind"));

    if (!accelerator_is_from(device, "unknown"))
        keep_error(&r, add(tags, doc_string(device, "vendor")));
    return keep_error(&r, add_all(tags, doc_get(device, "apis")));
}

static const struct implication *find_implied(json_object *profile)
{
    if (profile_is_override(profile) && !classify_main_device(profile))
        FOREACH (row, implied)
            if (startswith(doc_string(profile, "accelerator"), row->prefix))
                return row;
    return NULL;
}

static int add_implied(struct strv *tags, json_object *profile)
{
    const struct implication *row = find_implied(profile);
    const char *colon = strchr(doc_string(profile, "accelerator"), ':');

    return row ? strv_add_words(tags, row->tags) ?: (colon ? add(tags, colon + 1) : 0) : 0;
}

int64_t tags_count_usable(json_object *profile, const char *kind)
{
    const struct implication *row = find_implied(profile);
    int64_t count = 0;

    DOC_FOREACH (device, profile_devices(profile))
        count += accelerator_is_usable(device) && startswith(doc_string(device, "kind"), kind);
    return count ?: row && text_has_word(row->tags, kind);
}

/* On the CPU a format is safe only if every core has it, since threads migrate. */
static bool dtype_is_safe(json_object *profile, const char *dtype)
{
    bool uneven = classify_cpu_supports(profile, "cpu_flags", dtype) &&
                  !classify_cpu_supports(profile, "cpu_flags_common", dtype);

    return doc_bool(profile, TEXT("supports_%s", dtype)) &&
           !(uneven && doc_is(profile, "accelerator", "none"));
}

int tags_add_built_in(struct strv *tags, json_object *profile)
{
    int r = 0;

    keep_error(&r, add(tags, doc_string(profile, "hardware_class")));
    keep_error(&r, add(tags, doc_string(profile, "arch")));
    keep_error(&r, add(tags, doc_string(profile, "host_os")));
    keep_error(&r, add_all(tags, doc_get(profile, "cpu_flags_common")));
    DOC_FOREACH (device, profile_devices(profile))
        if (accelerator_is_usable(device))
            keep_error(&r, add_device(tags, device));
    DOC_FOREACH (nic, profile_nics(profile))
        if (nic_is_active(nic))
            keep_error(&r, add(tags, "rdma"));
    keep_error(&r, add_implied(tags, profile));
    if (dtype_is_safe(profile, "bf16"))
        keep_error(&r, add(tags, "dtype_bf16"));
    if (dtype_is_safe(profile, "fp16"))
        keep_error(&r, add(tags, "dtype_fp16"));
    if (doc_lists(classify_main_device(profile), "dtypes", "fp8"))
        keep_error(&r, add(tags, "dtype_fp8"));
    FOREACH (state, states)
        if (doc_is(profile, state->key, state->value))
            keep_error(&r, add(tags, state->tag));
    return r;
}

int tags_known(json_object *profile, struct strv *ret_tags)
{
    struct strv tags = { 0 };

    int r = strv_add_words(&tags, built_in);
    keep_error(&r, add_all(&tags, doc_get(profile, "tags")));
    DOC_FOREACH (definition, doc_get(profile, "tag_definitions"))
        keep_error(&r, add(&tags, TAG_DEFINED_BY(json_object_get_string(definition))));
    if (r < 0) {
        strv_clear(&tags);
        return r;
    }
    strv_sort_unique(&tags);
    *ret_tags = tags;
    return 0;
}
