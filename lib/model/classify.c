#include "model/classify.h"

#include "model/vocabulary.h"
#include "util/number.h"
#include "util/text.h"

enum { LEAST_APU_COMPUTE_UNITS = 32 };

enum rank {
    TEGRA,
    CUDA_DISCRETE,
    CUDA_SHARED,
    ROCM_DISCRETE,
    AI_CARD,
    INTEL_DISCRETE,
    ROCM_SHARED,
    PHONE_NPU,
    NOT_MAIN,
};

/* In order of preference. A name that ends in a colon is followed by the vendor. */
static const struct {
    const char *accelerator;
    const char *class;
} ranks[] = {
    [TEGRA] = { "cuda_unified", "jetson" },
    [CUDA_DISCRETE] = { "cuda_discrete", "cuda_discrete" },
    [CUDA_SHARED] = { "cuda_shared", "cuda_shared" },
    [ROCM_DISCRETE] = { "rocm_discrete", "rocm_discrete" },
    [AI_CARD] = { "ai_card:", "ai_server" },
    [INTEL_DISCRETE] = { "intel_discrete", "intel_discrete" },
    [ROCM_SHARED] = { "rocm_shared", "rocm_shared" },
    [PHONE_NPU] = { "npu:", "npu_phone" },
};

bool profile_is_override(json_object *profile)
{
    return startswith(doc_string(profile, "source"), "override:");
}

bool accelerator_is_gpu(json_object *accelerator)
{
    return startswith(doc_string(accelerator, "kind"), "gpu");
}

int64_t accelerator_memory(json_object *accelerator)
{
    return doc_int(accelerator, "partition_mem_bytes") ?: doc_int(accelerator, "mem_bytes");
}

static enum rank rank_of(json_object *profile, json_object *device)
{
    bool shared = doc_is(device, "mem_kind", "shared");

    /* A Jetson is one whatever the state of its driver. */
    if (doc_is(device, "source", "tegra"))
        return TEGRA;
    if (!accelerator_is_usable(device))
        return NOT_MAIN;
    if (accelerator_has_api(device, "cuda"))
        return shared ? CUDA_SHARED : CUDA_DISCRETE;
    if (accelerator_has_api(device, "rocm") && !shared)
        return ROCM_DISCRETE;
    if (doc_bool(device, "data_center"))
        return AI_CARD;
    if (accelerator_is_from(device, "intel") && accelerator_is_kind(device, "gpu_discrete"))
        return INTEL_DISCRETE;
    if (accelerator_has_api(device, "rocm") &&
        doc_int(device, "compute_units") >= LEAST_APU_COMPUTE_UNITS)
        return ROCM_SHARED;
    if (accelerator_is_kind(device, "npu") && doc_is(profile, "arch", "aarch64") &&
        doc_is(profile, "chassis", "handset"))
        return PHONE_NPU;
    return NOT_MAIN;
}

bool accelerator_is_small_gpu(json_object *accelerator)
{
    return accelerator_is_gpu(accelerator) && !accelerator_is_kind(accelerator, "gpu_discrete") &&
           rank_of(NULL, accelerator) == NOT_MAIN;
}

json_object *classify_main_device(json_object *profile)
{
    json_object *best = NULL;
    enum rank best_rank = NOT_MAIN;

    DOC_FOREACH (device, profile_devices(profile)) {
        enum rank rank = rank_of(profile, device);
        bool roomier = best && doc_int(device, "mem_bytes") > doc_int(best, "mem_bytes");

        if (rank < best_rank || (rank == best_rank && roomier)) {
            best = device;
            best_rank = rank;
        }
    }
    return best;
}

/* sm_90 is [9, 0]. gfx1151 is [11, 5], as torch has it: the last digit is the stepping. */
bool accelerator_capability(json_object *accelerator, int64_t ret_parts[2])
{
    const char *target = doc_string(accelerator, "target");
    const char *digits = startswith(target, "sm_") ?: startswith(target, "gfx") ?: "";
    int major_digits = (int)strlen(digits) - (startswith(target, "gfx") ? 2 : 1);
    int64_t major;
    uint64_t minor;

    if (major_digits < 1 || parse_int(TEXT("%.*s", major_digits, digits), &major) < 0 ||
        parse_hex((char[]){ digits[major_digits], '\0' }, &minor) < 0)
        return false;
    ret_parts[0] = major;
    ret_parts[1] = (int64_t)minor;
    return true;
}

static json_object *new_capability(json_object *device)
{
    cleanup(doc_freep) json_object *capability = json_object_new_array();
    int64_t parts[2];

    if (accelerator_capability(device, parts))
        FOREACH (part, parts)
            if (doc_append(capability, json_object_new_int64(*part)) < 0)
                return NULL;
    return steal(capability);
}

bool classify_cpu_supports(json_object *profile, const char *flags_key, const char *dtype)
{
    if (streq(dtype, "fp16"))
        return doc_is(profile, "arch", "x86_64") || doc_lists(profile, flags_key, "fp16_arith");
    return doc_lists(profile, flags_key, "avx512_bf16") ||
           doc_lists(profile, flags_key, "amx_bf16") || doc_lists(profile, flags_key, "bf16");
}

static bool supports(json_object *profile, json_object *device, const char *dtype)
{
    if (doc_get(device, "dtypes"))
        return doc_lists(device, "dtypes", dtype);
    /* The CPU's bf16 must not vouch for a card that we know nothing about. */
    if (device && !accelerator_is_kind(device, "npu") && streq(dtype, "bf16"))
        return false;
    return classify_cpu_supports(profile, "cpu_flags", dtype);
}

int classify_accelerators(json_object *profile)
{
    json_object *device = classify_main_device(profile);
    const char *name = device ? ranks[rank_of(profile, device)].accelerator : "none";
    const char *vendor = endswith(name, ":") ? doc_string(device, "vendor") : "";
    int r = 0;

    keep_error(&r, doc_set_string(profile, "accelerator", TEXT("%s%s", name, vendor)));
    keep_error(&r, doc_set_string(profile, "gpu_name", doc_string(device, "name")));
    keep_error(&r, doc_set_int(profile, "gpu_mem_bytes", doc_int(device, "mem_bytes")));
    keep_error(&r, doc_set_int(profile, "gpu_sm_count", doc_int(device, "compute_units")));
    keep_error(&r, doc_set(profile, "gpu_capability", new_capability(device)));
    keep_error(&r, doc_set_bool(profile, "supports_bf16", supports(profile, device, "bf16")));
    keep_error(&r, doc_set_bool(profile, "supports_fp16", supports(profile, device, "fp16")));
    return r;
}

bool classify_is_accelerator_name(const char *name)
{
    return text_has_word(MAIN_DEVICE_NAMES, name) || startswith(name, ranks[AI_CARD].accelerator) ||
           startswith(name, ranks[PHONE_NPU].accelerator);
}

const char *classify_profile(json_object *profile)
{
    const char *accelerator = doc_string(profile, "accelerator");

    FOREACH (rank, ranks)
        if (endswith(rank->accelerator, ":") ? startswith(accelerator, rank->accelerator) != NULL
                                             : streq(accelerator, rank->accelerator))
            return rank->class;
    if (doc_is(profile, "arch", "x86_64") || doc_is(profile, "arch", "i686"))
        return "x86_cpu";
    return doc_is(profile, "arch", "aarch64") ? "arm64_cpu" : "other_cpu";
}
