#include "runtimes/planner.h"

#include "model/classify.h"
#include "runtimes/vendors.h"

/* What each vendor's plugin calls its cards. Kunlun's build of PyTorch answers to "cuda". */
static const struct {
    const char *vendor;
    const char *type;
} torch_types[] = {
    { "kunlun", "cuda" }, { "huawei", "npu" },    { "aws", "xla" }, { "google", "xla" },
    { "intel", "hpu" },   { "cambricon", "mlu" }, { "nec", "ve" },
};

static void plan_vendors_own(json_object *device, struct plan *plan)
{
    const char *vendor = doc_string(device, "vendor");

    *plan = (struct plan){ WORTH_CARD, .torch_type = vendor };
    FOREACH (row, torch_types)
        if (streq(vendor, row->vendor))
            plan->torch_type = row->type;
    TEXT_FORMAT(plan->backend_why, "only a build from its vendor, %s, runs on this card", vendor);
    TEXT_COPY(plan->wheel_why, "this card needs its vendor's build of PyTorch, or plugin for it");
}

static void plan_cpu_wheel(const char *arch, struct plan *plan)
{
    if (!text_has_word("x86_64 aarch64 s390x", arch)) {
        TEXT_FORMAT(plan->wheel_why, "PyTorch's index has no wheel for %s", arch);
        return;
    }
    plan->wheel = "cpu";
    if (!plan->wheel_why[0])
        TEXT_COPY(plan->wheel_why, "PyTorch runs on the CPU here");
}

struct plan plan_for(json_object *device, const char *arch, const struct installed *installed)
{
    const struct planning planning = { device, streq(arch, "unknown") ? "x86_64" : arch,
                                       installed };
    struct plan plan = { .backend = "cpu" };
    bool is_gpu = accelerator_is_gpu(device);

    if (accelerator_has_api(device, "cuda"))
        plan_nvidia(&planning, &plan);
    else if (accelerator_has_api(device, "rocm") || (is_gpu && accelerator_is_from(device, "amd")))
        plan_amd(&planning, &plan);
    else if (accelerator_is_from(device, "intel") && (is_gpu || accelerator_is_kind(device, "npu")))
        plan_intel(&planning, &plan);
    else if (doc_bool(device, "data_center") && !accelerator_is_from(device, "nvidia"))
        plan_vendors_own(device, &plan);
    else if (accelerator_is_kind(device, "gpu_discrete"))
        take_vulkan(&planning, WORTH_OLD_CARD, "its kernel driver offers nothing else", &plan);
    /* The GPUs of other Arm chips are slower than their CPUs. */
    else if (doc_is(device, "driver", "asahi"))
        take_vulkan(&planning, WORTH_LARGE_INTEGRATED, "Linux has no Metal", &plan);

    if (!plan.torch_type)
        plan_cpu_wheel(planning.arch, &plan);
    plan.speed = speed_estimate(device, &plan);
    return plan;
}

bool plan_covers(const struct plan *build, json_object *device, const struct plan *plan,
                 const char *arch)
{
    const struct planning planning = { device, streq(arch, "unknown") ? "x86_64" : arch };

    if (!plan->worth ||
        !streq(build->backend ?: build->torch_type, plan->backend ?: plan->torch_type))
        return false;
    if (streq(build->wheel ?: "", plan->wheel ?: ""))
        return true;
    return plan->capability && cuda_wheel_runs_on(&planning, build->wheel, plan->capability);
}

json_object *plan_named_device(json_object *profile)
{
    cleanup(doc_freep) json_object *device = json_object_new_object();
    json_object *capability = doc_get(profile, "gpu_capability");
    const char *name = doc_string(profile, "accelerator"), *card = startswith(name, "ai_card:");
    const char *api = startswith(name, "cuda_") ? "cuda" : startswith(name, "rocm_") ? "rocm" : "";
    const char *label = doc_string(profile, "gpu_name");
    bool shared = endswith(name, "_shared") || endswith(name, "_unified");
    int r = 0;

    keep_error(&r, doc_set_string(device, "name", *label ? label : name));
    keep_error(&r, doc_set_bool(device, "usable", true));
    keep_error(&r, doc_set_bool(device, "data_center", card));
    keep_error(&r, doc_set_string(device, "vendor", card ?: *api ? "" : "intel"));
    keep_error(&r, doc_set_string(device, "kind", card ? "ai_card" : "gpu_discrete"));
    keep_error(&r, doc_set_string(device, "source", endswith(name, "_unified") ? "tegra" : ""));
    keep_error(&r, doc_set(device, "apis", doc_new_words(api)));
    keep_error(&r, doc_set(device, "dtypes",
                           doc_new_words(doc_bool(profile, "supports_bf16") ? "bf16" : "")));
    keep_error(&r, doc_set_int(device, "mem_bytes", doc_int(profile, "gpu_mem_bytes")));
    keep_error(&r, doc_set_string(device, "mem_kind", shared ? "shared" : "dedicated"));
    if (streq(api, "cuda") && doc_length(capability) == 2)
        keep_error(&r, doc_set_string(device, "target",
                                      TEXT("sm_%d%d", json_object_get_int(doc_at(capability, 0)),
                                           json_object_get_int(doc_at(capability, 1)))));
    return r < 0 ? NULL : steal(device);
}
