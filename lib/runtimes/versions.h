/* Which driver, build and architecture go together. Data only: versions.c names its sources. */
#pragma once

#include "util/base.h"

/* For a reason that has to say how old these tables are. */
#define VERSIONS_CHECKED "August 2026"

/* A capability of 8.6 is 86, and CUDA 12.8 is 1208. Every table ends with a zeroed row. */

struct cuda_driver {
    int branch;
    int cuda;
};

struct cuda_retirement {
    int below_capability;
    int last_cuda;
};

struct cuda_wheel {
    const char *name;
    const char *torch; /* the releases that have it */
    const char *least_driver;
    const char *x86_64, *aarch64; /* the capabilities that it has code for, as words */
    bool has_ptx;
};

struct rocm_wheel {
    const char *name;
    const char *torch;
    const char *targets; /* as words */
};

/* Code for `sibling` runs on each of `targets`: as it is, or with this override. */
struct rocm_kin {
    const char *targets;
    const char *sibling;
    const char *override;
};

struct pci_range {
    uint16_t first, last;
    int value;
};

extern const struct cuda_driver cuda_drivers[];
extern const struct cuda_retirement cuda_retirements[];
extern const struct cuda_wheel cuda_wheels[];
extern const struct pci_range nvidia_capabilities[];

extern const struct rocm_wheel rocm_wheels[];
extern const struct rocm_kin rocm_kins[];
extern const char rocm_newest_target[];
extern const char amd_targets_without_graphics[];
extern const struct pci_range amd_tiny_gpus[];

extern const struct pci_range intel_xpu_gpus[];
