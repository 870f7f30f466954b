/* SYCL, Vulkan or OpenVINO. SYCL, PyTorch and OpenVINO all go through Level Zero. */
#include "runtimes/vendors.h"

static void plan_npu(const struct planning *planning, struct plan *plan)
{
    /* OpenVINO itself often sits in a virtual environment, so only its driver is looked for. */
    if (!planning->installed->level_zero_npu) {
        TEXT_COPY(plan->backend_why, "no Level Zero driver was found for it");
        plan->hint = "Install Intel's NPU driver (intel-level-zero-npu, "
                     "intel-driver-compiler-npu), Level Zero's loader (libze1) and OpenVINO.";
        return;
    }
    plan->worth = WORTH_NPU;
    plan->backend = "openvino";
    plan->variable = "GGML_OPENVINO_DEVICE=NPU";
    plan->variable_why = "llama.cpp's OpenVINO build would take the CPU";
    TEXT_COPY(plan->backend_why, "Level Zero has Intel's driver for this NPU");
}

static void set_wheel(const struct planning *planning, bool listed, struct plan *plan)
{
    plan->torch_type = "xpu";
    if (!streq(planning->arch, "x86_64")) {
        TEXT_FORMAT(plan->wheel_why, "PyTorch's index has no xpu wheel for %s", planning->arch);
        return;
    }
    plan->wheel = "xpu";
    TEXT_FORMAT(plan->wheel_why, "%s%s",
                listed ? "it supports this GPU"
                       : "a guess: the GPU is unknown, or " PAST_THE_TABLES,
                planning->installed->level_zero_gpu ? "" : ", once Level Zero is installed");
}

static void plan_gpu(const struct planning *planning, struct plan *plan)
{
    bool is_card = accelerator_is_kind(planning->device, "gpu_discrete");
    bool has_level_zero = planning->installed->level_zero_gpu;
    enum worth worth = is_card ? WORTH_CARD : WORTH_SMALL_INTEGRATED;
    int listed = pci_range_value(intel_xpu_gpus, planning->device);

    /* Whatever came after Meteor Lake is under xe. What came before is no faster than its CPU. */
    if (!is_card && (listed < 0 || (!listed && !doc_is(planning->device, "driver", "xe"))))
        return;
    if (listed >= 0 && (is_card || has_level_zero)) {
        plan->worth = worth;
        plan->backend = "sycl";
        set_wheel(planning, listed, plan);
    }
    if (plan->worth && has_level_zero) {
        TEXT_COPY(plan->backend_why, "Level Zero has Intel's driver for this GPU");
        return;
    }

    const char *why =
        listed < 0 ? "SYCL's builds leave this GPU out" : "no Level Zero driver was found for it";
    if (!take_vulkan(planning, MIN(worth, WORTH_VULKAN_CARD), why, plan))
        TEXT_FORMAT(plan->backend_why, "%s%s", plan->worth ? "the card's own API, though " : "",
                    why);
    if (listed >= 0 && (is_card || !plan->worth))
        plan->hint = "Install Level Zero with Intel's GPU driver (libze1, libze-intel-gpu1) for "
                     "SYCL and PyTorch, or Mesa's Vulkan driver (mesa-vulkan-drivers) for Vulkan.";
}

void plan_intel(const struct planning *planning, struct plan *plan)
{
    if (accelerator_is_kind(planning->device, "npu"))
        plan_npu(planning, plan);
    else
        plan_gpu(planning, plan);
}
