/*
 * Checked in August 2026 against the documents and source named above each table, not on hardware.
 * What lies past the end of a table is unknown, not unsupported.
 */
#include "runtimes/versions.h"

/* The CUDA 13.1 release notes, tables 2 and 3. Branches 565 and 595 are second-hand. */
const struct cuda_driver cuda_drivers[] = {
    { 450, 1100 }, { 455, 1101 }, { 460, 1102 }, { 465, 1103 }, { 470, 1104 }, { 495, 1105 },
    { 510, 1106 }, { 515, 1107 }, { 520, 1108 }, { 525, 1200 }, { 530, 1201 }, { 535, 1202 },
    { 545, 1203 }, { 550, 1204 }, { 555, 1205 }, { 560, 1206 }, { 565, 1207 }, { 570, 1208 },
    { 575, 1209 }, { 580, 1300 }, { 590, 1301 }, { 595, 1302 }, { 0 },
};

/* The architectures that CUDA 9, 11, 12 and 13 each dropped. */
const struct cuda_retirement cuda_retirements[] = {
    { 30, 800 }, { 35, 1002 }, { 50, 1108 }, { 75, 1209 }, { 0 },
};

/*
 * PyTorch 2.14's RELEASE.md and .ci/manywheel/build_cuda.sh; the first that fits is advised.
 * cu126 outlived cu128, so it comes first. It and cu118 run on any driver of their major version
 * (the CUDA Compatibility guide). cu132 would too, but cu130 spares those drivers newer PTX.
 */
const struct cuda_wheel cuda_wheels[] = {
    { "cu132", "from 2.12", "595", "75 80 86 90 100 120", "80 90 100 110 120", .has_ptx = true },
    { "cu130", "2.9 to 2.14", "580", "75 80 86 90 100 120", "80 90 100 110 120", .has_ptx = true },
    { "cu126", "2.6 to 2.14", "525.60.13", "50 60 70 75 80 86 90", "80 90" },
    { "cu128", "2.7 to 2.11", "525.60.13", "75 80 86 90 100 120", "80 90 100 120" },
    { "cu118", "2.0 to 2.7", "450.80.02", "37 50 60 70 75 80 86 90", "" },
    { 0 },
};

/*
 * nvidia-installer's nvGpus.h and pci.ids, for a card that NVML did not describe. Where a range
 * has several capabilities it has the least, except that the K80 (102d) is told from its kin.
 */
const struct pci_range nvidia_capabilities[] = {
    { 0x06c0, 0x06df, 20 },
    { 0x0dc0, 0x0f06, 20 },
    { 0x102d, 0x102d, 37 },
    { 0x1001, 0x103f, 35 },
    { 0x0fc6, 0x0fff, 30 },
    { 0x1040, 0x109b, 20 },
    { 0x1140, 0x1140, 20 },
    { 0x1180, 0x11ff, 30 },
    { 0x1200, 0x1251, 20 },
    { 0x1280, 0x12ba, 35 },
    { 0x1340, 0x1436, 50 },
    { 0x15c2, 0x15ff, 60 },
    { 0x1613, 0x1676, 50 },
    { 0x1725, 0x172f, 60 },
    { 0x174d, 0x17fd, 50 },
    { 0x1b00, 0x1d56, 61 },
    { 0x1d81, 0x1df6, 70 },
    { 0x1e02, 0x1ff9, 75 },
    { 0x2080, 0x20ff, 80 },
    { 0x2182, 0x21d1, 75 },
    { 0x2200, 0x223f, 86 },
    { 0x2302, 0x23f0, 90 },
    { 0x2414, 0x25fb, 86 },
    { 0x2681, 0x28f8, 89 },
    { 0x2900, 0x29f1, 100 },
    { 0x2b00, 0x2b00, 110 },
    { 0x2b85, 0x2df9, 120 },
    { 0x2e03, 0x2e2a, 121 },
    { 0x2f04, 0x2f58, 120 },
    { 0x3180, 0x323e, 103 },
    { 0 },
};

#define ROCM_7_2_TARGETS                                                                           \
    "gfx900 gfx906 gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1101 gfx1102 gfx1150 gfx1151 "   \
    "gfx1200 gfx1201"

/*
 * The first that fits is advised, with an override too. rocm7.2 is from uv 0.12.5, in
 * crates/uv-torch/src/backend.rs. rocm7.14 has the targets of AMD's own build (ROCm/pytorch#3518).
 */
const struct rocm_wheel rocm_wheels[] = {
    { "rocm7.2", "2.11 to 2.14", ROCM_7_2_TARGETS },
    { "rocm7.14",
      "from 2.14, by the index's URL, since uv 0.12 has no name for it; AMD's own wheels are sure "
      "to have the target",
      ROCM_7_2_TARGETS " gfx1010 gfx1011 gfx1012 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 "
                       "gfx1103 gfx1152 gfx1153" },
    { 0 },
};

/*
 * The generic targets are from LLVM's AMDGPUUsage. Of the overrides, ollama's docs/gpu.mdx has the
 * one for gfx1034; the others are in common use, and AMD supports none. That for gfx1103
 * is left out, since it hangs the GPU (pytorch#179653).
 */
const struct rocm_kin rocm_kins[] = {
    { "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c", "gfx9-generic" },
    { "gfx1010 gfx1011 gfx1012 gfx1013", "gfx10-1-generic" },
    { "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036", "gfx10-3-generic" },
    { "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153", "gfx11-generic" },
    { "gfx1200 gfx1201", "gfx12-generic" },
    { "gfx90c", "gfx900", "9.0.0" },
    { "gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036", "gfx1030", "10.3.0" },
    { "gfx1101 gfx1102", "gfx1100", "11.0.0" },
    { 0 },
};

const char rocm_newest_target[] = "gfx1201";

/* The Instinct cards, which have no Vulkan. */
const char amd_targets_without_graphics[] = "gfx908 gfx90a gfx940 gfx941 gfx942 gfx950 gfx1250";

/* pci.ids: Granite Ridge, Mendocino, Raphael, and what came before Vega. For want of KFD. */
const struct pci_range amd_tiny_gpus[] = {
    { 0x1304, 0x131d, 1 }, { 0x13c0, 0x13c0, 1 }, { 0x1506, 0x1506, 1 },
    { 0x164e, 0x164e, 1 }, { 0x9600, 0x99ff, 1 }, { 0 },
};

/*
 * PyTorch's get_start_xpu, with ids from Linux's pciids.h: Max, Arc A, Lunar Lake, Arrow Lake-H,
 * Meteor Lake-H, Panther Lake and Arc B. Then, as -1, what it leaves out though xe can drive it.
 */
const struct pci_range intel_xpu_gpus[] = {
    { 0x0b69, 0x0bdb, 1 },  { 0x5690, 0x56c2, 1 },  { 0x6420, 0x64b0, 1 },  { 0x7d51, 0x7d51, 1 },
    { 0x7dd1, 0x7dd1, 1 },  { 0x7d55, 0x7d55, 1 },  { 0x7dd5, 0x7dd5, 1 },  { 0xb080, 0xb0ff, 1 },
    { 0xe202, 0xe2ff, 1 },  { 0x4600, 0x46ff, -1 }, { 0x4905, 0x4909, -1 }, { 0x4c80, 0x4c9f, -1 },
    { 0x7d40, 0x7d67, -1 }, { 0x9a40, 0x9af8, -1 }, { 0xa720, 0xa7ff, -1 }, { 0 },
};
