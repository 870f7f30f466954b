/* ROCm or Vulkan. PyTorch's wheels carry their own ROCm; other builds use the installed one. */
#include "runtimes/vendors.h"

enum { LEAST_COMPUTE_UNITS = 8, LARGE_COMPUTE_UNITS = 32 };

#define INSTALL_VULKAN                                                                             \
    "Install Mesa's Vulkan driver and the loader (mesa-vulkan-drivers, or vulkan-radeon)."

static bool is_past_the_tables(const char *target)
{
    uint64_t number, newest;

    return parse_hex(startswith(target, "gfx") ?: "", &number) == 0 &&
           parse_hex(startswith(rocm_newest_target, "gfx"), &newest) == 0 && number > newest;
}

static const struct rocm_wheel *find_wheel(const char *target)
{
    for (const struct rocm_wheel *wheel = rocm_wheels; wheel->name; wheel++)
        if (rocm_fit(wheel->targets, target) != ROCM_LACKING || is_past_the_tables(target))
            return wheel;
    return NULL;
}

/* `here` is how the installed ROCm fits. It decides about the override, which would hit both. */
static void set_wheel(const struct planning *planning, enum rocm_fit here, struct plan *plan)
{
    const char *target = doc_string(planning->device, "target");
    const struct rocm_wheel *wheel = streq(planning->arch, "x86_64") ? find_wheel(target) : NULL;
    const char *override = wheel ? rocm_override(wheel->targets, target) : NULL;

    if (!wheel || (override && here == ROCM_NATIVE)) {
        /* What the installed ROCm runs, a PyTorch that was built against it runs too. */
        plan->torch_type = here == ROCM_NATIVE ? "cuda" : NULL;
        TEXT_FORMAT(plan->wheel_why, "no wheel for %s in PyTorch's index has code for %s%s",
                    planning->arch, target,
                    plan->torch_type ? "; use AMD's, or your distribution's" : "");
        return;
    }
    plan->torch_type = "cuda";
    plan->wheel = wheel->name;
    plan->override = plan->override ?: override;
    TEXT_FORMAT(plan->wheel_why, "%s; torch %s",
                !*target                     ? "a guess: the card's target is unknown"
                : is_past_the_tables(target) ? TEXT("a guess: %s is " PAST_THE_TABLES, target)
                : plan->override ? TEXT("it runs on %s with the override in env", target)
                                 : TEXT("it has code for %s", target),
                wheel->torch);
}

static void take_installed_rocm(const struct planning *planning, enum rocm_fit fit,
                                struct plan *plan)
{
    const struct rocm *rocm = &planning->installed->rocm;
    const char *target = doc_string(planning->device, "target");

    plan->backend = "rocm";
    plan->override = rocm_override(rocm->targets, target);
    TEXT_FORMAT(plan->backend_why, "ROCm %s%sis installed, %s", rocm->version,
                rocm->version[0] ? " " : "",
                fit == ROCM_NATIVE     ? TEXT("and has code for %s", target)
                : fit == ROCM_OVERRIDE ? TEXT("and runs on %s with the override in env", target)
                                       : "though its files do not show code for this device");
}

/* How the installed ROCm fits. If its files do not say, it is taken to be like the wheels. */
static enum rocm_fit find_fit(const struct planning *planning)
{
    const char *target = doc_string(planning->device, "target");
    enum rocm_fit fit = rocm_fit(planning->installed->rocm.targets, target);

    if (!accelerator_has_api(planning->device, "rocm") ||
        (fit == ROCM_UNKNOWN && !find_wheel(target)))
        return ROCM_LACKING;
    return fit;
}

static void explain_no_rocm(const struct planning *planning, enum rocm_fit fit, struct plan *plan)
{
    const char *target = doc_string(planning->device, "target");

    TEXT_COPY(plan->backend_why, !accelerator_has_api(planning->device, "rocm")
                                     ? "ROCm cannot reach this device"
                                 : fit != ROCM_LACKING ? "no installed ROCm was found"
                                 : planning->installed->rocm.targets[0]
                                     ? TEXT("the installed ROCm has no code for %s", target)
                                     : TEXT("ROCm's usual builds have no code for %s", target));
}

static void plan_large(const struct planning *planning, enum worth worth, struct plan *plan)
{
    enum rocm_fit fit = find_fit(planning);

    if (planning->installed->rocm.installed && fit != ROCM_LACKING)
        take_installed_rocm(planning, fit, plan);
    else
        explain_no_rocm(planning, fit, plan);
    if (accelerator_has_api(planning->device, "rocm"))
        set_wheel(planning, fit, plan);
    if (plan->torch_type || streq(plan->backend, "rocm"))
        plan->worth = worth;
    if (streq(plan->backend, "rocm") ||
        take_vulkan(planning, MIN(worth, WORTH_VULKAN_CARD), TEXT("%s", plan->backend_why), plan))
        return;

    if (fit != ROCM_LACKING) {
        plan->backend = "rocm";
        plan->worth = worth;
        TEXT_COPY(plan->backend_why, "the kernel offers ROCm, though no installed one was found");
        plan->hint = "Install ROCm, unless the build brings its own, as PyTorch's wheels do.";
    } else if (plan->wheel) {
        plan->hint = "Install a newer ROCm.";
    } else if (!doc_is(planning->device, "driver", "radeon") &&
               !doc_bool(planning->device, "data_center")) {
        plan->hint = INSTALL_VULKAN;
    }
}

/* Vulkan comes first: few of these are in ROCm's builds, and ollama leaves them out of its own. */
static void plan_small(const struct planning *planning, struct plan *plan)
{
    enum rocm_fit fit = find_fit(planning);

    if (take_vulkan(planning, WORTH_SMALL_INTEGRATED, "the GPU is a small integrated one", plan))
        return;
    if (fit == ROCM_NATIVE || fit == ROCM_OVERRIDE) {
        plan->worth = WORTH_SMALL_INTEGRATED;
        take_installed_rocm(planning, fit, plan);
        set_wheel(planning, fit, plan);
        return;
    }
    TEXT_COPY(plan->backend_why, "no Vulkan driver was found for it");
    plan->hint = INSTALL_VULKAN;
}

void plan_amd(const struct planning *planning, struct plan *plan)
{
    json_object *device = planning->device;
    int64_t units = doc_int(device, "compute_units");

    if (!accelerator_has_api(device, "rocm") && !accelerator_has_api(device, "drm"))
        return;
    if (!accelerator_is_kind(device, "gpu_integrated") || units >= LARGE_COMPUTE_UNITS) {
        /* An Instinct MI300A shares RAM too, but that RAM is HBM. */
        bool slow = doc_is(device, "mem_kind", "shared") && !doc_bool(device, "data_center");

        plan_large(planning, slow ? WORTH_LARGE_INTEGRATED : WORTH_CARD, plan);
    } else if (units ? units >= LEAST_COMPUTE_UNITS : !pci_range_value(amd_tiny_gpus, device)) {
        plan_small(planning, plan);
    }
}
