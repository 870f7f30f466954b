/* The builds that would run on one device, and how well it would serve. */
#pragma once

#include "runtimes/installed.h"

/* What a kind of device is worth, from how much software runs well on it. It is a judgement. */
enum worth {
    WORTH_NOTHING = 0, /* the CPU does as well */
    WORTH_NPU = 1,
    WORTH_SMALL_INTEGRATED = 3,
    WORTH_LARGE_INTEGRATED = 15,
    WORTH_OLD_CARD = 20,
    WORTH_VULKAN_CARD = 40,
    WORTH_CARD = 60,
    WORTH_CUDA = 100,
};

struct plan {
    enum worth worth;
    int64_t speed;          /* to compare devices by; equal for those of one model */
    int capability;         /* 86 for CUDA's 8.6; or 0 */
    const char *backend;    /* NULL: only the vendor's own builds run here */
    const char *torch_type; /* "cuda" of "cuda:0"; NULL if PyTorch stays on the CPU */
    const char *wheel;      /* NULL if PyTorch's index has none */
    const char *variable;   /* NAME=value that the device cannot do without, or NULL */
    const char *variable_why;
    const char *override; /* HSA_OVERRIDE_GFX_VERSION, or NULL */
    bool has_bf16;        /* by its architecture, for a device with no "dtypes" */
    char cuda_max[8];
    char backend_why[TEXT_SIZE], wheel_why[TEXT_SIZE], cuda_max_why[TEXT_SIZE];
    const char *hint;        /* what to install, or NULL */
    const char *unknown_why; /* why its facts may be missing, or NULL */
};
