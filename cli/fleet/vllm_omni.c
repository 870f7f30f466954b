/* The profile in the words of vLLM-Omni's own probe, which knows only torch.cuda and the CPU. */
#include "cli/fleet/formats.h"
#include "model/classify.h"
#include "util/text.h"

/* It calls whatever torch.cuda finds cuda_discrete, and would run our names on the CPU. */
static int rename_main_device(json_object *profile)
{
    if (!doc_is(profile, "accelerator", "cuda_shared") &&
        !startswith(doc_string(profile, "accelerator"), "rocm_"))
        return 0;
    return doc_set_string(profile, "accelerator", "cuda_discrete")
               ?: doc_set_string(profile, "hardware_class", "cuda_discrete");
}

/* It takes only NVIDIA's gpu_discrete for a CUDA device, even where the memory is shared. */
static int rename_cuda_devices(json_object *profile)
{
    int r = 0;

    DOC_FOREACH (device, profile_devices(profile))
        if (accelerator_is_from(device, "nvidia") &&
            (accelerator_has_api(device, "cuda") || doc_is(device, "source", "tegra")))
            keep_error(&r, doc_set_string(device, "kind", "gpu_discrete"));
    return r;
}

/* With any other main device it runs on the CPU, and takes these two for the CPU's. */
static int describe_cpu_dtypes(json_object *profile)
{
    if (doc_is(profile, "accelerator", "none") ||
        startswith(doc_string(profile, "accelerator"), "cuda_"))
        return 0;
    return doc_set_bool(profile, "supports_bf16",
                        classify_cpu_supports(profile, "cpu_flags", "bf16"))
               ?: doc_set_bool(profile, "supports_fp16",
                               classify_cpu_supports(profile, "cpu_flags", "fp16"));
}

int export_vllm_omni(const struct export *export)
{
    cleanup(doc_freep) json_object *profile = doc_copy(export->profile);

    if (!profile)
        return -ENOMEM;
    return rename_main_device(profile)    ?: rename_cuda_devices(profile)
           ?: describe_cpu_dtypes(profile) ?: export_put_json(export, profile);
}
